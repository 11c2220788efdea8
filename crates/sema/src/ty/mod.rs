//! Interned types. The data location is part of the type.
//!
//! Equal types are the same pointer, so comparing and hashing them is cheap. Addresses differ from
//! run to run, so types have no order, and no output may follow the iteration order of a table that
//! is keyed by them.
//!
//! The rules that depend on declarations, such as conversions, are methods of
//! [`Declarations`](crate::hir::Declarations).

mod bindings;
mod builtin;
mod callable;
mod elementary;
mod interner;
mod operators;
mod properties;
mod rational;

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use ferrosol_source::FileId;
use ferrosol_syntax::ast::{Mutability, NodeId};
use ferrosol_target::U256;

pub(crate) use self::bindings::{TypeBindings, TypeList};
pub use self::builtin::Builtin;
pub use self::callable::{Callable, CallableKind, GivenOptions};
pub use self::interner::Types;
pub(crate) use self::operators::is_bitwise;
pub use self::operators::{OperatorAdvice, is_comparison, is_shift, operator_text};
pub(crate) use self::properties::{ExpandedSize, SizeBound, StructProperties, TypeFlags};
pub use self::rational::Rational;
use crate::ids::{ContractId, EnumId, ParameterId, StructId, TraitId, ValueTypeId};

/// The placeholder length of an array whose real length is a constant that has not been evaluated
/// yet. Analysis runs again once the constant is known.
pub(crate) const PENDING_LENGTH: U256 = U256::from_limbs([u64::MAX, 0, u64::MAX, 0]);

/// A handle to an interned [`TyKind`], to which it dereferences. [`Types`] creates them.
#[derive(Clone, Copy, Debug)]
pub struct Ty<'a>(&'a TyKind<'a>);

/// Where the data of a reference type is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataLocation {
    /// The contract's persistent storage.
    Storage {
        /// True for a local, parameter or result: assigning to it rebinds it. Assigning to any
        /// other storage value copies the data.
        pointer: bool,
    },
    /// The memory of the current call.
    Memory,
    /// The read-only input of the current call.
    Calldata,
    /// The contract's deployed code. Only the `next` language has this location.
    Code {
        /// True for a read-only reference. False for a state variable or a part of one: assigning
        /// to that copies the data.
        pointer: bool,
    },
    /// A view of elements in memory, represented by a start and a length (`next` only).
    Slice,
}

impl DataLocation {
    /// The location of a state variable or a part of one, as opposed to a storage pointer.
    pub const STORED: DataLocation = DataLocation::Storage { pointer: false };

    /// Returns the location of the elements or fields of a container at this location.
    pub fn of_parts(self) -> DataLocation {
        match self {
            DataLocation::Storage { .. } => DataLocation::STORED,
            DataLocation::Slice => DataLocation::Memory,
            _ => self,
        }
    }

    /// Whether a container at this location holds a part with the location `part` inline, rather
    /// than through a pointer.
    pub(crate) fn holds(self, part: DataLocation) -> bool {
        std::mem::discriminant(&self.of_parts()) == std::mem::discriminant(&part)
    }

    /// Returns the location of a local variable that refers to data at this location.
    pub fn as_pointer(self) -> DataLocation {
        match self {
            DataLocation::Storage { .. } => DataLocation::Storage { pointer: true },
            DataLocation::Code { .. } => DataLocation::Code { pointer: true },
            _ => self,
        }
    }
}

/// The structure of a type. Besides the types that variables can have, it covers expressions that
/// exist only at compile time, such as literals and the names of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TyKind<'a> {
    /// `bool`.
    Bool,
    /// `address` or `address payable`.
    Address {
        /// Whether Ether can be sent to it with `transfer` and `send`.
        payable: bool,
    },
    /// `intN` or `uintN`.
    Int {
        /// True for `intN`.
        signed: bool,
        /// A multiple of 8, from 8 to 256.
        bits: u16,
    },
    /// `fixedMxN` or `ufixedMxN`.
    Fixed {
        /// True for `fixedMxN`.
        signed: bool,
        /// The `M`: the total width.
        bits: u16,
        /// The `N`: the number of decimal places.
        decimals: u8,
    },
    /// `bytesN`, with `N` from 1 to 32.
    FixedBytes(u8),
    /// A contract, interface or library.
    Contract(ContractId),
    /// An enum whose variants carry no data.
    Enum(EnumId),
    /// A user-defined value type without type arguments.
    UserValue(ValueTypeId),
    /// An internal or external function that is a value at run time.
    Function(FunctionType<'a>),
    /// The dynamically sized `bytes`.
    Bytes(DataLocation),
    /// `string`.
    String(DataLocation),
    /// `T[n]` or `T[]`.
    Array {
        /// An element of reference type has the array's location, and is not a storage pointer.
        element: Ty<'a>,
        /// `None` for a dynamic array.
        length: Option<U256>,
        /// Where the elements are kept.
        location: DataLocation,
    },
    /// A declared struct or an instance of a generic one.
    Struct(StructId, DataLocation),
    /// A mapping, which is always in storage.
    Mapping {
        /// A key of reference type is in memory.
        key: Ty<'a>,
        /// A value of reference type is at [`DataLocation::STORED`].
        value: Ty<'a>,
    },
    /// An enum with data, identified by the struct that represents it as a tuple in the ABI.
    DataEnum(StructId),
    /// A user-defined type over a reference type, or one with type arguments.
    Wrapper {
        /// The declaration of the type.
        id: ValueTypeId,
        /// The type arguments, normalized like those of a struct instance.
        arguments: &'a [Ty<'a>],
        /// The underlying type, with the arguments substituted.
        inner: Ty<'a>,
    },
    /// An element or field that refers to data elsewhere. No expression has this type.
    Pointer(Ty<'a>),
    /// A type parameter, within the generic declaration that introduces it.
    Parameter(ParameterId),
    /// A trait. An expression that names one has the type `TypeOf(Trait(..))`.
    Trait(TraitId),
    /// The result of `a[i:j]` on the given calldata array.
    Slice(Ty<'a>),
    /// The type of an expression with no value or several. `None` is a gap on the left of an
    /// assignment.
    Tuple(&'a [Option<Ty<'a>>]),
    /// A string or hex literal, with its bytes.
    StringLiteral(&'a [u8]),
    /// The type of an expression that names a type.
    TypeOf(Ty<'a>),
    /// The bases of a contract. The expression `super` has the type `TypeOf(Super(..))`.
    Super(ContractId),
    /// The alias of an imported file.
    Module(FileId),
    /// A number computed exactly from literals.
    Rational {
        /// The exact value.
        value: Rational<'a>,
        /// For a hexadecimal literal with two digits for each byte, the `N` of the `bytesN` to
        /// which it converts.
        hex_bytes: Option<u8>,
    },
    /// Something that can be called but is not a value at run time. See [`Ty::callable`].
    Special(Callable<'a>),
    /// The name of a modifier, with the types of its parameters.
    Modifier(&'a [Ty<'a>]),
    /// A built-in object such as `msg`. solc calls these magic variables.
    Magic(Magic),
    /// The result of `type(T)`.
    TypeInfo(Ty<'a>),
    /// A dynamically sized result of an external call, which cannot be read before Byzantium.
    Inaccessible,
    /// The type of something whose error has been reported. It suppresses follow-on errors.
    Error,
}

/// A built-in object, or a custom error with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Magic {
    /// `block`.
    Block,
    /// `msg`.
    Message,
    /// `tx`.
    Transaction,
    /// `abi`.
    Abi,
    /// A custom error applied to its arguments, as in `require(ok, E(1))`.
    Error,
    /// `builtin`, whose members reach the built-ins even where declarations shadow them.
    Builtins,
}

/// The type of a function value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType<'a> {
    /// Whether the value is a position in this code, or an address with a selector.
    pub kind: CallKind,
    /// The parameter types, in order.
    pub parameters: &'a [Ty<'a>],
    /// The result types, in order.
    pub returns: &'a [Ty<'a>],
    /// The most that a call may do to the state.
    pub mutability: Mutability,
}

/// How a function is called. Only internal and external functions are values at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// By a jump within the contract's code.
    Internal,
    /// By a message call.
    External,
}

impl<'a> Ty<'a> {
    /// Like dereferencing, but the result lives as long as the arena.
    pub fn kind(self) -> &'a TyKind<'a> {
        self.0
    }

    /// Returns where a value of reference type is kept, or `None` for any other type.
    pub fn location(self) -> Option<DataLocation> {
        match *self.0 {
            TyKind::Bytes(location)
            | TyKind::String(location)
            | TyKind::Array { location, .. }
            | TyKind::Struct(_, location) => Some(location),
            TyKind::Mapping { .. } => Some(DataLocation::Storage { pointer: true }),
            TyKind::Slice(inner) | TyKind::Wrapper { inner, .. } => inner.location(),
            _ => None,
        }
    }

    /// Strips any [`TyKind::Wrapper`] around the type.
    pub fn unwrapped(self) -> Ty<'a> {
        if let TyKind::Wrapper { inner, .. } = *self {
            inner.unwrapped()
        } else {
            self
        }
    }

    /// Whether this is the type of something that has already been reported.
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

    /// Whether the data is in storage, be it a state variable or a storage pointer.
    pub fn is_in_storage(self) -> bool {
        matches!(self.location(), Some(DataLocation::Storage { .. }))
    }

    /// Whether assigning to a place of this type copies into storage.
    pub fn is_storage_place(self) -> bool {
        self.location() == Some(DataLocation::Storage { pointer: false })
    }

    /// Whether the data is in the contract's code.
    pub fn is_in_code(self) -> bool {
        matches!(self.location(), Some(DataLocation::Code { .. }))
    }

    /// Whether assigning to a place of this type copies into storage or code.
    pub fn is_copied_into(self) -> bool {
        matches!(
            self.location(),
            Some(DataLocation::Storage { pointer: false } | DataLocation::Code { pointer: false })
        )
    }

    /// Whether the data cannot be modified through a value of this type.
    pub fn is_read_only(self) -> bool {
        matches!(
            self.location(),
            Some(DataLocation::Calldata | DataLocation::Code { pointer: true })
        )
    }

    /// Whether the type is `bytes` or `string`.
    pub fn is_byte_string(self) -> bool {
        matches!(*self, TyKind::Bytes(_) | TyKind::String(_))
    }

    /// Whether the length is part of the value rather than of the type.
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

    /// Strips all array dimensions from the type.
    pub fn innermost_element(self) -> Ty<'a> {
        match *self {
            TyKind::Array { element, .. } => element.innermost_element(),
            _ => self,
        }
    }

    /// Returns the value of a number literal's type.
    pub fn rational(self) -> Option<Rational<'a>> {
        match *self {
            TyKind::Rational { value, .. } => Some(value),
            _ => None,
        }
    }

    /// Whether a variable can be declared with the type.
    pub fn is_nameable(self) -> bool {
        self.is_value_type()
            || matches!(*self, TyKind::DataEnum(_) | TyKind::Parameter(_))
            || (self.location().is_some() && !matches!(*self, TyKind::Slice(_)))
    }

    /// Returns the struct that remains after stripping arrays, mappings and wrappers.
    pub fn innermost_struct(self) -> Option<StructId> {
        self.layers().find_map(|layer| match *layer {
            TyKind::Struct(id, _) => Some(id),
            _ => None,
        })
    }

    /// Like [`Self::innermost_struct`], but also finds the tuple struct of a data enum.
    pub(crate) fn innermost_aggregate(self) -> Option<StructId> {
        self.layers().find_map(|layer| match *layer {
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => Some(id),
            _ => None,
        })
    }

    /// Iterates over the type itself and then its element, mapped or wrapped type, recursively. It
    /// does not enter structs.
    pub(crate) fn layers(self) -> impl Iterator<Item = Ty<'a>> {
        std::iter::successors(Some(self), |outer| match **outer {
            TyKind::Array { element: inner, .. }
            | TyKind::Mapping { value: inner, .. }
            | TyKind::Wrapper { inner, .. } => Some(inner),
            _ => None,
        })
    }

    /// Whether the getter of a struct returns a field of this type.
    pub fn is_in_getter(self) -> bool {
        !matches!(
            *self.unwrapped(),
            TyKind::Mapping { .. } | TyKind::Array { .. }
        )
    }

    /// Returns the components of a tuple. Any other type is its own single component.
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
            TyKind::Struct(..) | TyKind::DataEnum(_) => false,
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

/// Maps a syntax node to the id that it has in the AST output.
pub type NodeNumbers<'f> = &'f dyn Fn(FileId, NodeId) -> u64;

/// Spells a mutability as the ABI does, including the default, `nonpayable`.
pub fn mutability_keyword(mutability: Mutability) -> &'static str {
    match mutability {
        Mutability::Pure => "pure",
        Mutability::View => "view",
        Mutability::NonPayable => "nonpayable",
        Mutability::Payable => "payable",
    }
}
