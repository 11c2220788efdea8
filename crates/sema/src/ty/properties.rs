//! The properties of a type that depend on the structs in it. `typing::properties` computes them.

use ferrosol_target::U256;

use super::{Ty, TyKind};
use crate::ids::StructId;

/// A type with fewer slots than this fits in every location, so its size needs no check.
const LARGE_TYPE_SLOTS: u64 = 1 << 20;

bitflags::bitflags! {
    /// What a type contains, at any depth.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct TypeFlags: u16 {
        /// A struct that refers to itself, directly or not.
        const CYCLE = 1;
        /// A data enum that contains such a cycle.
        const RECURSIVE_ENUM = 1 << 1;
        /// A mapping.
        const MAPPING = 1 << 2;
        /// A value of internal function type.
        const INTERNAL_FUNCTION = 1 << 3;
        /// A dynamic array, `bytes` or `string`.
        const DYNAMIC_SIZE = 1 << 4;
        /// A part that takes at least [`LARGE_TYPE_SLOTS`] slots.
        const LARGE_PART = 1 << 5;
        /// A pointer to data in code.
        const CODE_POINTER = 1 << 6;
        /// Any other pointer, or a field that is declared with `memory`.
        const NON_CODE_POINTER = 1 << 7;
        /// A type parameter.
        const TYPE_PARAMETER = 1 << 8;
        /// The error type, or an array length that has not been evaluated yet.
        const UNKNOWN = 1 << 9;
        /// A mapping whose key cannot be hashed.
        const BAD_KEY = 1 << 10;
        /// A data enum that contains a mapping.
        const MAPPING_IN_ENUM = 1 << 11;
        /// Any pointer at all.
        const POINTER = 1 << 12;
        /// An enum with data.
        const DATA_ENUM = 1 << 13;
    }
}

/// What is computed once for each struct and then cached.
#[derive(Clone, Copy)]
pub(crate) struct StructProperties {
    /// What the fields contain.
    pub flags: TypeFlags,
    /// How much space a value takes.
    pub size: SizeBound,
    /// How long the struct's signature is.
    pub expanded: ExpandedSize,
}

/// The size of a struct's text in a signature, where every nested struct is written out in full.
/// It is zero for a recursive struct.
#[derive(Clone, Copy, Default)]
pub(crate) struct ExpandedSize {
    /// The number of fields at all levels.
    pub fields: u32,
    /// The deepest nesting of structs.
    pub depth: u32,
}

/// The size of a type, computed without regard to packing.
#[derive(Clone, Copy)]
pub(crate) struct SizeBound {
    /// An upper bound on the storage slots that a value takes. `None` means 2^256 or more.
    pub slots: Option<U256>,
    /// The number of words in the ABI encoding, if that is static.
    pub words: u64,
}

impl SizeBound {
    /// The size of everything other than a struct, a data enum or a static array.
    pub(crate) const ONE: SizeBound = SizeBound {
        slots: Some(U256::ONE),
        words: 1,
    };

    /// Measures `ty`, and asks `of_struct` for the size of the struct in it.
    pub(crate) fn of(ty: Ty, of_struct: &mut dyn FnMut(StructId) -> SizeBound) -> SizeBound {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => of_struct(id),
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => {
                let SizeBound { slots, words } = SizeBound::of(element, of_struct);
                SizeBound {
                    slots: slots.and_then(|slots| slots.checked_mul(length)),
                    words: words.saturating_mul(length.saturating_to()),
                }
            }
            _ => SizeBound::ONE,
        }
    }

    /// Whether the type might exceed the size limit of some location.
    pub(crate) fn is_large(self) -> bool {
        self.slots
            .is_none_or(|slots| slots >= U256::from(LARGE_TYPE_SLOTS))
    }
}
