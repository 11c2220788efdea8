//! Interned types. The data location is part of the type.
//!
//! Equal types are one pointer, so comparing and hashing are cheap. Addresses differ from run to
//! run: types have no order, and no output may follow the order of a table keyed by them.

mod interner;

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use ferrosol_source::FileId;
use ferrosol_syntax::ast::Mutability;
use ferrosol_target::U256;
pub use interner::Types;

use crate::hir::{ContractId, EnumId, StructId, ValueTypeId};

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
    Function(&'a FunctionType<'a>),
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
    /// `a[i:j]` of the given calldata array.
    Slice(Ty<'a>),
    /// Of an expression with no value or several. `None` is a gap on the left of an assignment.
    Tuple(&'a [Option<Ty<'a>>]),
    StringLiteral(&'a [u8]),
    /// The type of an expression that names a type.
    Meta(Ty<'a>),
    Super(ContractId),
    Module(FileId),
    /// Of something whose fault has been reported. It silences the errors that would follow.
    Error,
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
            TyKind::Slice(array) => array.location(),
            _ => None,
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
