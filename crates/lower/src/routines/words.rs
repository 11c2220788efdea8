//! Values of value type in their three forms: on the stack, as a word of memory or the ABI, and
//! packed into storage. And the conversions between types.

use ferrosol_ir::{Failure, IntType, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{CallKind, FunctionType, Location, Ty, TyKind};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use super::{Code, Coder, Routine};

/// What a value type is, to code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// Also addresses and contracts.
    Int(IntType),
    /// In the high bits.
    Bytes {
        bits: usize,
    },
    Bool,
    Enum {
        count: usize,
    },
    ExternalFunction,
}

impl<'a> Code<'_, 'a> {
    pub(crate) fn width(&self, ty: Ty<'a>) -> usize {
        self.declarations.width(ty)
    }

    pub(crate) fn total_width(&self, types: &[Ty<'a>]) -> usize {
        types.iter().map(|&ty| self.width(ty)).sum()
    }

    /// A declared type as code sees it. Those in bodies are bare already.
    pub(crate) fn bare(&self, ty: Ty<'a>) -> Ty<'a> {
        if self.declarations.has_next {
            self.declarations.types.bare(ty)
        } else {
            ty
        }
    }

    pub(crate) fn in_memory(&self, ty: Ty<'a>) -> Ty<'a> {
        self.declarations.types.with_location(ty, Location::Memory)
    }

    /// Deals out the words of a list of values.
    pub(crate) fn split<'v>(
        &self,
        types: impl IntoIterator<Item = Ty<'a>>,
        mut words: &'v [Value],
    ) -> impl Iterator<Item = (Ty<'a>, &'v [Value])> {
        let declarations = self.declarations;
        types.into_iter().map(move |ty| {
            (
                ty,
                words
                    .split_off(..declarations.width(ty))
                    .expect("a value has all its words"),
            )
        })
    }

    pub(crate) fn scalar(&self, ty: Ty<'a>) -> Scalar {
        let unsigned = |bits| {
            Scalar::Int(IntType {
                signed: false,
                bits,
            })
        };
        match *self.declarations.underlying(ty) {
            TyKind::Int { signed, bits } | TyKind::Fixed { signed, bits, .. } => {
                Scalar::Int(IntType { signed, bits })
            }
            TyKind::Address { .. } | TyKind::Contract(_) => unsigned(160),
            TyKind::FixedBytes(size) => Scalar::Bytes {
                bits: 8 * usize::from(size),
            },
            TyKind::Bool => Scalar::Bool,
            TyKind::Enum(id) => Scalar::Enum {
                count: self.declarations.enums[id].syntax.variants.len(),
            },
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            }) => Scalar::ExternalFunction,
            _ => unsigned(256),
        }
    }

    /// Whether every word is a clean value of the type.
    pub(crate) fn fills_word(&self, ty: Ty<'a>) -> bool {
        ty.is_value_type()
            && matches!(
                self.scalar(ty),
                Scalar::Int(IntType { bits: 256, .. }) | Scalar::Bytes { bits: 256 }
            )
    }

    /// One type for all those that code treats alike, so that they share routines.
    pub(crate) fn canonical(&self, ty: Ty<'a>) -> Ty<'a> {
        let types = &self.declarations.types;
        let ty = self.bare(ty);
        let location = ty.location().map(|at| {
            if ty.is_in_storage() {
                Location::STORED
            } else {
                at.as_pointer()
            }
        });
        match (*self.declarations.underlying(ty), location) {
            (TyKind::Slice(array), _) => self.canonical(array),
            (TyKind::Bytes(_) | TyKind::String(_), Some(location)) => Ty::bytes(location),
            (
                TyKind::Array {
                    element, length, ..
                },
                Some(location),
            ) => types.array(self.canonical(element), length, location),
            (TyKind::Struct(..), Some(location)) => types.with_location(ty, location),
            (TyKind::Address { .. } | TyKind::Contract(_), _) => Ty::ADDRESS,
            (TyKind::Int { bits: 256, .. } | TyKind::FixedBytes(32), _) => Ty::UINT256,
            _ => self.declarations.underlying(ty),
        }
    }

    pub(super) fn wrap_to(&self, ty: IntType, word: Value) -> Value {
        match ty {
            IntType { bits: 256, .. } => word,
            IntType { signed: true, bits } => {
                self.op(Opcode::SignExtend, &[self.value(bits / 8 - 1), word])
            }
            IntType { bits, .. } => self.and(low_mask(bits.into()), word),
        }
    }

    /// The one word that stands for the same value. For an external function, its word in memory.
    pub(crate) fn clean(&self, ty: Ty<'a>, word: Value) -> Value {
        match self.scalar(ty) {
            Scalar::Int(ty) => self.wrap_to(ty, word),
            Scalar::Bytes { bits } => self.and(!low_mask(256 - bits), word),
            Scalar::ExternalFunction => self.and(!low_mask(64), word),
            Scalar::Bool => self.iszero(self.iszero(word)),
            Scalar::Enum { count } => {
                self.fail_if(self.gt(word, count - 1), Failure::ENUM_RANGE);
                word
            }
        }
    }

    /// A word from outside, which must be clean. Coder v1 takes any word, and cleans it.
    pub(super) fn validate(&self, ty: Ty<'a>, word: Value, coder: Coder) -> Value {
        let is_dirty = match self.scalar(ty) {
            Scalar::Enum { .. } if coder.lax => return self.clean(Ty::UINT8, word),
            _ if coder.lax || self.fills_word(ty) => return self.clean(ty, word),
            Scalar::Int(IntType {
                signed: false,
                bits,
            }) => self.shr(bits, word),
            Scalar::Int(ty) => self.sub(word, self.wrap_to(ty, word)),
            Scalar::Bytes { bits } => self.shl(bits, word),
            Scalar::ExternalFunction => self.shl(192, word),
            Scalar::Bool => self.gt(word, 1),
            Scalar::Enum { count } => self.gt(word, count - 1),
        };
        self.fail_if(is_dirty, Failure::Empty);
        word
    }

    /// The clean word that holds a value in memory and in the ABI.
    pub(crate) fn as_word(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        match *value {
            _ if matches!(*ty, TyKind::Data(_)) => self.boxed(value),
            [address, selector] => self.shl(
                64,
                self.or(self.shl(32, address), self.and(u32::MAX, selector)),
            ),
            _ => self.clean(ty, value[0]),
        }
    }

    /// The value that a clean word holds.
    pub(super) fn of_word(&self, ty: Ty<'a>, word: Value) -> Values {
        match self.scalar(ty) {
            _ if matches!(*ty, TyKind::Data(_)) => self.unboxed(ty, word),
            _ if ty.is_in_code() && ty.is_dynamically_sized() => self.whole_slice(ty, word),
            Scalar::ExternalFunction => {
                smallvec![self.shr(96, word), self.and(u32::MAX, self.shr(64, word))]
            }
            _ => smallvec![word],
        }
    }

    pub(super) fn storage_bits(&self, ty: Ty<'a>) -> usize {
        8 * usize::from(self.declarations.storage_bytes(ty))
    }

    /// A value in the lowest bits of a word, as many as it has in storage, with zeros above.
    pub(super) fn as_packed(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let bits = self.storage_bits(ty);
        match self.scalar(ty) {
            Scalar::Bytes { .. } => self.shr(256 - bits, value[0]),
            Scalar::ExternalFunction => self.shr(64, self.as_word(ty, value)),
            Scalar::Int(_) => self.and(low_mask(bits), value[0]),
            Scalar::Bool | Scalar::Enum { .. } => self.clean(ty, value[0]),
        }
    }

    /// The value in the lowest bits of a word, whatever lies above.
    pub(super) fn of_packed(&self, ty: Ty<'a>, word: Value) -> Values {
        let bits = self.storage_bits(ty);
        match self.scalar(ty) {
            Scalar::Bytes { .. } | Scalar::ExternalFunction => {
                self.of_word(ty, self.shl(256 - bits, word))
            }
            Scalar::Int(ty @ IntType { signed: true, .. }) => smallvec![self.wrap_to(ty, word)],
            _ => smallvec![self.and(low_mask(bits), word)],
        }
    }

    pub(crate) fn convert(&self, value: &[Value], from: Ty<'a>, to: Ty<'a>) -> Values {
        match (*from, *to) {
            _ if from == to => Values::from_slice(value),
            (TyKind::Tuple(sources), TyKind::Tuple(targets)) => {
                let parts = self
                    .split(sources.iter().copied().flatten(), value)
                    .zip(targets.iter().flatten());
                parts
                    .flat_map(|((from, value), &to)| self.convert(value, from, to))
                    .collect()
            }
            (_, TyKind::Pointer(target)) => {
                smallvec![self.pointer_to(&self.convert(value, from, target))]
            }
            (TyKind::Pointer(target), _) => {
                self.convert(&self.pointed_at(target, value[0]), target, to)
            }
            _ if to.location() == Some(Location::Slice) && from.location() != to.location() => {
                self.whole_slice(to, self.convert(value, from, self.in_memory(to))[0])
            }
            (TyKind::StringLiteral(bytes), TyKind::FixedBytes(_)) => {
                smallvec![self.value(ferrosol_sema::left_aligned(bytes))]
            }
            (TyKind::StringLiteral(bytes), _) => smallvec![self.string_literal(bytes)],
            (TyKind::Rational { .. }, TyKind::FixedBytes(size)) => {
                smallvec![self.shl(256 - 8 * usize::from(size), value[0])]
            }
            (TyKind::UserValue(_), _) | (_, TyKind::UserValue(_))
                if self.shared.options.semantics.wrapping_cleans =>
            {
                smallvec![self.clean(to, value[0])]
            }
            (TyKind::Rational { .. }, _)
            | (TyKind::UserValue(_) | TyKind::Function(_), _)
            | (_, TyKind::UserValue(_)) => Values::from_slice(value),
            (TyKind::Fixed { .. }, _) | (_, TyKind::Fixed { .. }) => self.refuse_fixed_point(),
            (_, TyKind::FixedBytes(size)) if from.is_reference() => {
                smallvec![self.leading_bytes(self.canonical(from), value, size)]
            }
            _ if from.is_value_type() => smallvec![self.convert_scalar(value[0], from, to)],
            _ => match (from.location(), to.location()) {
                (Some(Location::Slice), Some(Location::Memory)) => {
                    smallvec![self.copy_slice(to, value)]
                }
                (
                    Some(Location::Storage { .. } | Location::Code { .. }),
                    Some(Location::Memory),
                ) => self.run(Routine::LoadObject(self.canonical(from)), value, 1),
                (Some(Location::Calldata), Some(Location::Memory)) => {
                    smallvec![self.copy_from_calldata(self.canonical(to), value)]
                }
                _ => Values::from_slice(value),
            },
        }
    }

    pub(crate) fn refuse_fixed_point(&self) -> Values {
        let span = self.builder().origin.span;
        self.shared.registry.refuse(
            span,
            "Fixed-point numbers cannot be computed with. Use scaled integers.",
        );
        self.zeros(1)
    }

    fn convert_scalar(&self, word: Value, from: Ty<'a>, to: Ty<'a>) -> Value {
        match (self.scalar(from), self.scalar(to)) {
            (Scalar::Int(source), Scalar::Int(target)) => self.wrap_to(
                if target.bits > source.bits {
                    source
                } else {
                    target
                },
                word,
            ),
            (Scalar::Bytes { bits }, Scalar::Bytes { bits: target }) => {
                self.and(!low_mask(256 - bits.min(target)), word)
            }
            (Scalar::Bytes { bits }, _) => self.shr(256 - bits, word),
            (_, Scalar::Bytes { bits }) => self.shl(256 - bits, word),
            _ => self.clean(to, self.clean(from, word)),
        }
    }

    /// `bytesN(b)`: the first bytes of `b`, padded with zeros.
    fn leading_bytes(&self, from: Ty<'a>, value: &[Value], size: u8) -> Value {
        let (length, word) = match self.space(from) {
            Some(Location::Calldata) => (value[1], self.calldataload(value[0])),
            Some(Location::Code { .. }) => (value[1], self.code_word(value[0])),
            Some(Location::Memory) if let [start, length] = *value => (length, self.mload(start)),
            Some(Location::Memory) => (self.mload(value[0]), self.mload(self.add(value[0], 32))),
            _ => {
                let head = self.sload(value[0]);
                let length = self.run1(Routine::BytesLength, &[head]);
                (
                    length,
                    self.choose(
                        self.and(1, head),
                        1,
                        || smallvec![self.sload(self.data_slot(value[0]))],
                        || smallvec![head],
                    )[0],
                )
            }
        };
        let kept = self.choose(
            self.lt(length, size),
            1,
            || smallvec![self.first_bytes(word, length)],
            || smallvec![word],
        );
        self.clean(Ty::fixed_bytes(size), kept[0])
    }

    /// The first `count` bytes of a word, of which there are at most 32.
    pub(super) fn first_bytes(&self, word: Value, count: Value) -> Value {
        self.and(word, self.not(self.shr(self.shl(3, count), U256::MAX)))
    }
}
