//! Conversions between types, including the copies to memory that a change of location implies.

use ferrosol_ir::{Value, Values};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use super::words::Scalar;
use super::{Routine, TypedEmitter};

impl<'a> TypedEmitter<'_, 'a> {
    /// Converts a value. The type checker has already decided that the conversion is allowed.
    pub(crate) fn convert(&self, value: &[Value], from: Ty<'a>, to: Ty<'a>) -> Values {
        match (*from, *to) {
            _ if from == to => Values::from_slice(value),
            (TyKind::Tuple(sources), TyKind::Tuple(targets)) => {
                let parts = self
                    .split_values(sources.iter().copied().flatten(), value)
                    .zip(targets.iter().flatten());
                parts
                    .flat_map(|((from, value), &to)| self.convert(value, from, to))
                    .collect()
            }

            // The pointers and slices of `next`.
            (_, TyKind::Pointer(target)) => {
                smallvec![self.pack_reference(&self.convert(value, from, target))]
            }
            (TyKind::Pointer(target), _) => {
                self.convert(&self.unpack_reference(target, value[0]), target, to)
            }
            _ if to.location() == Some(DataLocation::Slice) && from.location() != to.location() => {
                self.whole_slice(to, self.convert(value, from, self.in_memory(to))[0])
            }

            // Literals, and the types that keep their representation.
            (TyKind::StringLiteral(bytes), TyKind::FixedBytes(_)) => {
                smallvec![self.value(left_aligned(bytes))]
            }
            (TyKind::StringLiteral(bytes), _) => smallvec![self.string_literal(bytes)],
            (TyKind::Rational { .. }, TyKind::FixedBytes(size)) => {
                smallvec![self.shl(256 - 8 * usize::from(size), value[0])]
            }
            (TyKind::UserValue(_), _) | (_, TyKind::UserValue(_))
                if self.semantics().wrapping_cleans =>
            {
                smallvec![self.clean(to, value[0])]
            }
            (TyKind::Rational { .. }, _)
            | (TyKind::UserValue(_) | TyKind::Function(_), _)
            | (_, TyKind::UserValue(_)) => Values::from_slice(value),

            (TyKind::Fixed { .. }, _) | (_, TyKind::Fixed { .. }) => self.reject_fixed_point(),
            (_, TyKind::FixedBytes(size)) if from.is_reference() => {
                smallvec![self.leading_bytes(self.canonical(from), value, size)]
            }
            _ if from.is_value_type() => smallvec![self.convert_scalar(value[0], from, to)],
            _ => self.change_location(value, from, to),
        }
    }

    /// Converts a reference. Only a change of location to memory makes a copy here.
    fn change_location(&self, value: &[Value], from: Ty<'a>, to: Ty<'a>) -> Values {
        match (from.location(), to.location()) {
            (Some(DataLocation::Slice), Some(DataLocation::Memory)) => {
                smallvec![self.copy_slice(to, value)]
            }
            (
                Some(DataLocation::Storage { .. } | DataLocation::Code { .. }),
                Some(DataLocation::Memory),
            ) => self.call_routine(Routine::LoadObject(self.canonical(from)), value, 1),
            (Some(DataLocation::Calldata), Some(DataLocation::Memory)) => {
                smallvec![self.copy_from_calldata(self.canonical(to), value)]
            }
            _ => Values::from_slice(value),
        }
    }

    /// Reports a computation with fixed-point numbers, and returns a placeholder for its result.
    pub(crate) fn reject_fixed_point(&self) -> Values {
        let span = self.builder().origin.span;
        self.shared.registry.report_unimplemented(
            span,
            "Fixed-point numbers cannot be computed with. Use scaled integers.",
        );
        self.zeros(1)
    }

    /// Converts between two value types of one word.
    fn convert_scalar(&self, word: Value, from: Ty<'a>, to: Ty<'a>) -> Value {
        match (self.scalar(from), self.scalar(to)) {
            (Scalar::Int(source), Scalar::Int(target)) => {
                // The word may be dirty, so widening must extend it from the width of the source.
                let narrower = if target.bits > source.bits {
                    source
                } else {
                    target
                };
                self.wrap_to(narrower, word)
            }
            (Scalar::Bytes { bits }, Scalar::Bytes { bits: target }) => {
                self.and(!low_mask(256 - bits.min(target)), word)
            }
            (Scalar::Bytes { bits }, _) => self.shr(256 - bits, word),
            (_, Scalar::Bytes { bits }) => self.shl(256 - bits, word),
            _ => self.clean(to, self.clean(from, word)),
        }
    }

    /// Emits `bytesN(b)`: the first `size` bytes of `b`, padded with zeros.
    fn leading_bytes(&self, from: Ty<'a>, value: &[Value], size: u8) -> Value {
        let (length, word) = match self.physical_location_of(from) {
            Some(DataLocation::Calldata) => (value[1], self.calldataload(value[0])),
            Some(DataLocation::Code { .. }) => (value[1], self.code_word(value[0])),
            Some(DataLocation::Memory) if let [start, length] = *value => {
                (length, self.mload(start))
            }
            Some(DataLocation::Memory) => {
                (self.mload(value[0]), self.mload(self.add(value[0], 32)))
            }
            _ => {
                let head = self.sload(value[0]);
                let length = self.length_of(head);
                let load_data = || self.sload(self.data_slot(value[0]));
                (
                    length,
                    self.if_else_value(self.is_long(head), load_data, || head),
                )
            }
        };
        let is_short = self.lt(length, size);
        let padded = self.if_else_value(is_short, || self.first_bytes(word, length), || word);
        self.clean(Ty::fixed_bytes(size), padded)
    }
}
