//! Interned types. The data location is part of the type.
//!
//! Equal types are one pointer, so comparing and hashing are cheap. Addresses differ from run to
//! run: types have no order, and no output may follow the order of a table keyed by them.

mod callable;
mod conversion;
mod display;
mod elementary;
mod facts;
mod generics;
mod interner;
mod operators;
mod rational;
mod traits;

use std::hash::{Hash, Hasher};
use std::ops::Deref;

pub use callable::{Callable, CallableKind, Options};
pub use display::{NodeNumbers, mutability_keyword};
pub(crate) use facts::{Facts, Has};
use ferrosol_source::FileId;
use ferrosol_syntax::ast::Mutability;
use ferrosol_target::U256;
pub(crate) use generics::{Bindings, Substitution};
pub use interner::Types;
pub use operators::{Refusal, is_comparison, is_shift, operator_text};
pub use rational::Rational;
pub(crate) use traits::Operation;

use crate::hir::{ContractId, EnumId, ParameterId, StructId, TraitId, ValueTypeId};

#[derive(Clone, Copy, Debug)]
pub struct Ty<'a>(&'a TyKind<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A `pointer` is a local, parameter or result: assigning to it rebinds it. Assigning to any
    /// other storage value copies.
    Storage {
        pointer: bool,
    },
    Memory,
    Calldata,
    /// A `pointer` is read-only. Any other is a state variable or a part of one, and assigning to it copies.
    Code {
        pointer: bool,
    },
    /// A start and a length over elements in memory.
    Slice,
}

impl Location {
    pub const STORED: Location = Location::Storage { pointer: false };

    /// Where the parts of a container lie.
    pub fn of_parts(self) -> Location {
        match self {
            Location::Storage { .. } => Location::STORED,
            Location::Slice => Location::Memory,
            _ => self,
        }
    }

    /// Whether a container here holds a part that lies at `part`, and does not point to it.
    pub(crate) fn holds(self, part: Location) -> bool {
        std::mem::discriminant(&self.of_parts()) == std::mem::discriminant(&part)
    }

    /// The location of a variable that refers to data here.
    pub fn as_pointer(self) -> Location {
        match self {
            Location::Storage { .. } => Location::Storage { pointer: true },
            Location::Code { .. } => Location::Code { pointer: true },
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TyKind<'a> {
    Bool,
    Address {
        payable: bool,
    },
    Int {
        signed: bool,
        bits: u16,
    },
    Fixed {
        signed: bool,
        bits: u16,
        decimals: u8,
    },
    FixedBytes(u8),
    Contract(ContractId),
    Enum(EnumId),
    UserValue(ValueTypeId),
    Function(FunctionType<'a>),
    Bytes(Location),
    String(Location),
    /// An element of reference type has the array's location, and is no pointer.
    Array {
        element: Ty<'a>,
        length: Option<U256>,
        location: Location,
    },
    Struct(StructId, Location),
    Mapping {
        key: Ty<'a>,
        value: Ty<'a>,
    },
    /// An enum with data, by the struct that is its tuple in the ABI.
    Data(StructId),
    /// A user-defined type over a reference type, or one with type arguments. They are as in a struct.
    Wrapper {
        id: ValueTypeId,
        arguments: &'a [Ty<'a>],
        inner: Ty<'a>,
    },
    /// A part of a container that refers to data elsewhere. No expression has this type.
    Pointer(Ty<'a>),
    Parameter(ParameterId),
    /// What the name of a trait stands for: its type is `TypeOf(Trait(..))`.
    Trait(TraitId),
    /// `a[i:j]` of the given calldata array.
    Slice(Ty<'a>),
    /// Of an expression with no value or several. `None` is a gap on the left of an assignment.
    Tuple(&'a [Option<Ty<'a>>]),
    StringLiteral(&'a [u8]),
    /// The type of an expression that names a type.
    TypeOf(Ty<'a>),
    /// What `super` names: its type is `TypeOf(Super(..))`.
    Super(ContractId),
    Module(FileId),
    /// A number computed exactly from literals.
    Rational {
        value: Rational<'a>,
        /// Of a hexadecimal literal with two digits for each byte: the `N` of the `bytesN` that it may be.
        hex_bytes: Option<u8>,
    },
    /// Something that can be called but is no value: see [`Ty::callable`].
    Special(Callable<'a>),
    Modifier(&'a [Ty<'a>]),
    Magic(Magic),
    /// `type(T)`.
    TypeInfo(Ty<'a>),
    /// A dynamic result of an external call, which cannot be read before Byzantium.
    Inaccessible,
    /// Of something whose fault has been reported. It silences the errors that would follow.
    Error,
}

/// A built-in object, or a custom error with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Magic {
    Block,
    Message,
    Transaction,
    Abi,
    Error,
    /// `builtin`, whose members are the built-ins, whatever hides their names.
    Builtins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType<'a> {
    pub kind: CallKind,
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub mutability: Mutability,
}

/// How a function is called. Only internal and external functions are values at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    Internal,
    External,
}

impl<'a> Ty<'a> {
    pub fn kind(self) -> &'a TyKind<'a> {
        self.0
    }

    /// Where a value of reference type lives.
    pub fn location(self) -> Option<Location> {
        match *self.0 {
            TyKind::Bytes(location)
            | TyKind::String(location)
            | TyKind::Array { location, .. }
            | TyKind::Struct(_, location) => Some(location),
            TyKind::Mapping { .. } => Some(Location::Storage { pointer: true }),
            TyKind::Slice(inner) | TyKind::Wrapper { inner, .. } => inner.location(),
            _ => None,
        }
    }

    /// What a user-defined type over a reference type stands for; any other type is itself.
    pub fn unwrapped(self) -> Ty<'a> {
        if let TyKind::Wrapper { inner, .. } = *self {
            inner.unwrapped()
        } else {
            self
        }
    }

    pub fn is_error(self) -> bool {
        self == Ty::ERROR
    }

    /// Whether a variable of the type holds the value itself.
    pub fn is_value_type(self) -> bool {
        matches!(
            *self.unwrapped(),
            TyKind::Pointer(_)
                | TyKind::Bool
                | TyKind::Address { .. }
                | TyKind::Int { .. }
                | TyKind::Fixed { .. }
                | TyKind::FixedBytes(_)
                | TyKind::Contract(_)
                | TyKind::Enum(_)
                | TyKind::UserValue(_)
                | TyKind::Function(_)
        )
    }

    /// Whether the type is an array, `bytes`, `string`, struct or slice.
    pub fn is_reference(self) -> bool {
        self.location().is_some() && !matches!(*self.unwrapped(), TyKind::Mapping { .. })
    }

    pub fn is_in_storage(self) -> bool {
        matches!(self.location(), Some(Location::Storage { .. }))
    }

    /// Whether assigning to a place of this type copies into storage.
    pub fn is_storage_place(self) -> bool {
        self.location() == Some(Location::Storage { pointer: false })
    }

    pub fn is_in_code(self) -> bool {
        matches!(self.location(), Some(Location::Code { .. }))
    }

    /// Whether assigning to a place of this type copies into storage or code.
    pub fn is_copied_into(self) -> bool {
        matches!(
            self.location(),
            Some(Location::Storage { pointer: false } | Location::Code { pointer: false })
        )
    }

    pub fn is_read_only(self) -> bool {
        matches!(
            self.location(),
            Some(Location::Calldata | Location::Code { pointer: true })
        )
    }

    /// Whether the type is `bytes` or `string`.
    pub fn is_byte_string(self) -> bool {
        matches!(*self, TyKind::Bytes(_) | TyKind::String(_))
    }

    /// Whether each value has a length of its own.
    pub fn is_dynamically_sized(self) -> bool {
        matches!(
            *self.unwrapped(),
            TyKind::Bytes(_)
                | TyKind::String(_)
                | TyKind::Array { length: None, .. }
                | TyKind::Slice(_)
        )
    }

    /// The element type of an array, `bytes`, `string` or slice.
    pub fn element(self) -> Option<Ty<'a>> {
        match *self {
            TyKind::Bytes(_) | TyKind::String(_) => Some(Ty::fixed_bytes(1)),
            TyKind::Array { element, .. } => Some(element),
            TyKind::Slice(array) => array.element(),
            _ => None,
        }
    }

    /// What is left of the type without its array brackets.
    pub fn innermost_element(self) -> Ty<'a> {
        match *self {
            TyKind::Array { element, .. } => element.innermost_element(),
            _ => self,
        }
    }

    pub fn rational(self) -> Option<Rational<'a>> {
        match *self {
            TyKind::Rational { value, .. } => Some(value),
            _ => None,
        }
    }

    /// Whether a variable can be declared with the type.
    pub fn is_nameable(self) -> bool {
        self.is_value_type()
            || matches!(*self, TyKind::Data(_) | TyKind::Parameter(_))
            || (self.location().is_some() && !matches!(*self, TyKind::Slice(_)))
    }

    /// The struct that is left of the type without its arrays and mappings.
    pub fn innermost_struct(self) -> Option<StructId> {
        self.layers().find_map(|layer| {
            if let TyKind::Struct(id, _) = *layer {
                Some(id)
            } else {
                None
            }
        })
    }

    /// The same, or the tuple of a data enum.
    pub(crate) fn linked_struct(self) -> Option<StructId> {
        self.layers().find_map(|layer| {
            if let TyKind::Struct(id, _) | TyKind::Data(id) = *layer {
                Some(id)
            } else {
                None
            }
        })
    }

    /// The type itself, then the elements, mapped values or wrapped types within it, down to a type that has none.
    pub(crate) fn layers(self) -> impl Iterator<Item = Ty<'a>> {
        std::iter::successors(Some(self), |outer| match **outer {
            TyKind::Array { element: inner, .. }
            | TyKind::Mapping { value: inner, .. }
            | TyKind::Wrapper { inner, .. } => Some(inner),
            _ => None,
        })
    }

    /// Whether the getter of a struct gives a field of this type.
    pub fn is_in_getter(self) -> bool {
        !matches!(
            *self.unwrapped(),
            TyKind::Mapping { .. } | TyKind::Array { .. }
        )
    }

    /// The components of a tuple; any other type is its own only one.
    pub fn components(self) -> smallvec::SmallVec<[Option<Ty<'a>>; 4]> {
        match *self {
            TyKind::Tuple(components) => components.into(),
            _ => smallvec::smallvec![Some(self)],
        }
    }

    /// Whether ABI coder v1, and so packed encoding, can handle the type.
    pub fn fits_coder_v1(self, in_library: bool) -> bool {
        match *self.unwrapped() {
            _ if in_library && self.is_in_storage() => true,
            TyKind::Struct(..) | TyKind::Data(_) => false,
            TyKind::Array { element, .. } => {
                element.fits_coder_v1(in_library) && !element.is_dynamically_sized()
            }
            _ => true,
        }
    }
}

impl<'a> Deref for Ty<'a> {
    type Target = TyKind<'a>;

    fn deref(&self) -> &TyKind<'a> {
        self.0
    }
}

impl PartialEq for Ty<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Ty<'_> {}

impl Hash for Ty<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
