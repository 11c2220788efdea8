//! The three representations of a value type, and the changes between them.
//!
//! - On the stack, the bits that the type does not use may be *dirty*, since assembly can set them.
//!   An external function takes two words there: its address and its selector.
//! - In memory and in the ABI, a value is one *clean* word. Numbers are aligned to the right, and
//!   `bytesN` and external functions to the left.
//! - In storage, a value is *packed*: it takes only as many bytes as its type needs.

use ferrosol_ir::{Failure, IntType, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{CallKind, DataLocation, FunctionType, Ty, TyKind};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use super::{Coder, TypedEmitter};

/// The shift between a selector in the high four bytes of a word and one in the low four.
pub(crate) const SELECTOR_SHIFT: usize = 256 - 32;
/// The shift between a `bytes1`, in the high byte of a word, and the low byte.
pub(super) const BYTE_SHIFT: usize = 256 - 8;

/// How a value type is laid out in its word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// An integer, an address or a contract.
    Int(IntType),
    /// `bytesN`, in the high bits of the word.
    Bytes {
        bits: usize,
    },
    Bool,
    /// An enum with `count` members.
    Enum {
        count: usize,
    },
    /// From the high end: 160 bits of address, 32 bits of selector and 64 zero bits.
    ExternalFunction,
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the number of words that a value takes on the stack.
    pub(crate) fn width(&self, ty: Ty<'a>) -> usize {
        self.declarations.stack_width(ty)
    }

    pub(crate) fn total_width(&self, types: &[Ty<'a>]) -> usize {
        types.iter().map(|&ty| self.width(ty)).sum()
    }

    /// Strips the wrapper types of `next` from a declared type. The types in bodies have none.
    pub(crate) fn bare(&self, ty: Ty<'a>) -> Ty<'a> {
        if self.declarations.has_next {
            self.declarations.types.erase_wrappers(ty)
        } else {
            ty
        }
    }

    pub(crate) fn in_memory(&self, ty: Ty<'a>) -> Ty<'a> {
        self.declarations
            .types
            .with_location(ty, DataLocation::Memory)
    }

    /// Splits the words of consecutive values, and pairs each value with its type.
    pub(crate) fn split_values<'v>(
        &self,
        types: impl IntoIterator<Item = Ty<'a>>,
        mut words: &'v [Value],
    ) -> impl Iterator<Item = (Ty<'a>, &'v [Value])> {
        let declarations = self.declarations;
        types.into_iter().map(move |ty| {
            let value = words.split_off(..declarations.stack_width(ty));
            (ty, value.expect("a value has all its words"))
        })
    }

    /// Classifies a type. One that is not a value type counts as a full word.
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

    pub(super) fn is_enum(&self, ty: Ty<'a>) -> bool {
        matches!(self.scalar(ty), Scalar::Enum { .. })
    }

    /// Returns whether every word is a clean value of the type.
    pub(crate) fn fills_word(&self, ty: Ty<'a>) -> bool {
        ty.is_value_type()
            && matches!(
                self.scalar(ty),
                Scalar::Int(IntType { bits: 256, .. }) | Scalar::Bytes { bits: 256 }
            )
    }

    /// Returns one representative for all types that need the same code, so that they share
    /// routines. For example, `string` becomes `bytes`, and a contract becomes `address`.
    pub(crate) fn canonical(&self, ty: Ty<'a>) -> Ty<'a> {
        let types = &self.declarations.types;
        let ty = self.bare(ty);
        let location = ty.location().map(|location| {
            if ty.is_in_storage() {
                DataLocation::STORED
            } else {
                location.as_pointer()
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

    /// Truncates a word to an integer type, and extends it to 256 bits again.
    pub(super) fn wrap_to(&self, ty: IntType, word: Value) -> Value {
        match ty {
            IntType { bits: 256, .. } => word,
            IntType { signed: true, bits } => {
                self.op(Opcode::SignExtend, &[self.value(bits / 8 - 1), word])
            }
            IntType { bits, .. } => self.low_bits(bits.into(), word),
        }
    }

    /// Cleans the unused bits of a word. An enum cannot be cleaned, and panics if it is out of
    /// range. An external function must be in its one-word form.
    pub(crate) fn clean(&self, ty: Ty<'a>, word: Value) -> Value {
        match self.scalar(ty) {
            Scalar::Int(ty) => self.wrap_to(ty, word),
            Scalar::Bytes { bits } => self.and(!low_mask(256 - bits), word),
            Scalar::ExternalFunction => self.and(!low_mask(64), word),
            Scalar::Bool if self.fits_in_bits(word, 1) => word,
            Scalar::Bool => self.iszero(self.iszero(word)),
            Scalar::Enum { count } => {
                self.fail_if(self.gt(word, count - 1), Failure::ENUM_RANGE);
                word
            }
        }
    }

    /// Reverts unless a word of ABI input is clean. Coder v1 accepts any word, and cleans it.
    pub(super) fn validate(&self, ty: Ty<'a>, word: Value, coder: Coder) -> Value {
        let is_dirty = match self.scalar(ty) {
            Scalar::Enum { .. } if coder.is_v1 => return self.clean(Ty::UINT8, word),
            _ if coder.is_v1 || self.fills_word(ty) => return self.clean(ty, word),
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

    /// Returns the clean word that represents a value in memory and in the ABI.
    pub(crate) fn value_to_word(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if let TyKind::DataEnum(_) = *ty {
            return self.box_variant(value);
        }
        if let [address, selector] = *value {
            let joined = self.or(self.shl(32, address), self.and(u32::MAX, selector));
            return self.shl(64, joined);
        }
        self.clean(ty, value[0])
    }

    /// Returns the value on the stack that a clean word represents.
    pub(super) fn word_to_value(&self, ty: Ty<'a>, word: Value) -> Values {
        if let TyKind::DataEnum(_) = *ty {
            self.unbox_variant(ty, word)
        } else if ty.is_in_code() && ty.is_dynamically_sized() {
            self.whole_slice(ty, word)
        } else if self.scalar(ty) == Scalar::ExternalFunction {
            let address = self.shr(96, word);
            let selector = self.and(u32::MAX, self.shr(64, word));
            smallvec![address, selector]
        } else {
            smallvec![word]
        }
    }

    pub(super) fn storage_bits(&self, ty: Ty<'a>) -> usize {
        8 * usize::from(self.declarations.storage_bytes(ty))
    }

    /// Returns the storage representation of a value in the low bits of a word, with zeros above.
    pub(super) fn pack(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let bits = self.storage_bits(ty);
        match self.scalar(ty) {
            Scalar::Bytes { .. } => self.shr(256 - bits, value[0]),
            Scalar::ExternalFunction => self.shr(64, self.value_to_word(ty, value)),
            Scalar::Int(_) => self.low_bits(bits, value[0]),
            Scalar::Bool | Scalar::Enum { .. } => self.clean(ty, value[0]),
        }
    }

    /// Returns the value whose storage representation is in the low bits of a word. The higher bits
    /// are ignored.
    pub(super) fn unpack(&self, ty: Ty<'a>, word: Value) -> Values {
        let bits = self.storage_bits(ty);
        match self.scalar(ty) {
            Scalar::Bytes { .. } | Scalar::ExternalFunction => {
                self.word_to_value(ty, self.shl(256 - bits, word))
            }
            Scalar::Int(ty @ IntType { signed: true, .. }) => smallvec![self.wrap_to(ty, word)],
            _ => smallvec![self.and(low_mask(bits), word)],
        }
    }

    /// Keeps the first `count` bytes of a word and zeroes the rest. `count` must be at most 32.
    pub(super) fn first_bytes(&self, word: Value, count: Value) -> Value {
        self.and(word, self.not(self.shr(self.shl(3, count), U256::MAX)))
    }
}
