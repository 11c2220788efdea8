//! The choices that the source makes with a keyword, such as a visibility or a built-in type.

/// The keyword that declares a [`super::Contract`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractKind {
    /// `contract C { .. }`
    Contract,
    /// `interface I { .. }`
    Interface,
    /// `library L { .. }`
    Library,
}

/// What a [`super::Function`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// An ordinary function or a lambda.
    Function,
    /// `constructor(..)`
    Constructor,
    /// `fallback(..)`
    Fallback,
    /// `receive()`
    Receive,
    /// `modifier m(..)`
    Modifier,
}

/// From where a member can be used. The variants are ordered from the most restrictive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Visibility {
    /// Visible in its own contract only.
    Private,
    /// Visible in derived contracts too.
    Internal,
    /// Callable both directly and through the ABI.
    Public,
    /// Callable through the ABI only.
    External,
}

/// What a function may do to the state. The variants are ordered from the most restrictive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mutability {
    /// Neither reads nor writes state.
    Pure,
    /// Reads state, but does not write it.
    View,
    /// May write state, and rejects ether. It has no keyword.
    NonPayable,
    /// May write state, and accepts ether.
    Payable,
}

/// Where the data of a variable is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocationKeyword {
    /// Kept from one transaction to the next.
    Storage,
    /// Storage that is cleared at the end of the transaction.
    Transient,
    /// Kept for the duration of one call.
    Memory,
    /// The read-only input of the call.
    Calldata,
    /// Read-only data within the bytecode (`next` only).
    Code,
    /// A view of a part of memory (`next` only).
    Slice,
}

impl LocationKeyword {
    /// The word that names the location in the source.
    pub fn keyword(self) -> &'static str {
        match self {
            LocationKeyword::Storage => "storage",
            LocationKeyword::Transient => "transient",
            LocationKeyword::Memory => "memory",
            LocationKeyword::Calldata => "calldata",
            LocationKeyword::Code => "code",
            LocationKeyword::Slice => "slice",
        }
    }
}

/// When a variable can be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableMutability {
    /// Neither `constant` nor `immutable`.
    Mutable,
    /// Assigned during construction, and then stored in the code.
    Immutable,
    /// Defined by a compile-time expression.
    Constant,
}

/// The built-in types that have a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elementary {
    /// `bool`
    Bool,
    /// `address` or `address payable`.
    Address {
        /// Whether `payable` follows the keyword.
        payable: bool,
    },
    /// `intN` or `uintN`.
    Int {
        /// Whether it is `int` rather than `uint`.
        signed: bool,
        /// The width: a multiple of 8, up to 256.
        bits: u16,
    },
    /// `fixedMxN` or `ufixedMxN`.
    Fixed {
        /// Whether it is `fixed` rather than `ufixed`.
        signed: bool,
        /// The width: a multiple of 8, up to 256.
        bits: u16,
        /// The number of decimal places, up to 80.
        decimals: u8,
    },
    /// `bytes1` to `bytes32`, with the length in bytes.
    FixedBytes(u8),
    /// The dynamic array `bytes`.
    Bytes,
    /// `string`
    String,
}

/// The prefix of a string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringKind {
    /// `"..."`
    Plain,
    /// `unicode"..."`
    Unicode,
    /// `hex"..."`
    Hex,
}

/// A unit that multiplies the number before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denomination {
    /// The smallest amount of currency.
    Wei,
    /// 10^9 wei.
    Gwei,
    /// 10^18 wei.
    Ether,
    /// The base unit of time.
    Seconds,
    /// 60 seconds.
    Minutes,
    /// 60 minutes.
    Hours,
    /// 24 hours.
    Days,
    /// 7 days.
    Weeks,
    /// A unit that parses, but that the type checker rejects.
    Years,
}
