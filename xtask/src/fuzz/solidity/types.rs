//! The types of generated programs, and conversions from every value type to every other.

use std::fmt;

/// A Solidity type. The size of an integer is in bits.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Uint(usize),
    Int(usize),
    Bool,
    Address,
    /// `bytesN`, with its size in bytes.
    FixedBytes(usize),
    /// The prelude's enum `Kind`.
    Enum,
    /// The prelude's user-defined value type.
    Price,
    Bytes,
    String,
    /// An array, with its length if that is static.
    Array(Box<Ty>, Option<usize>),
    /// A struct, with the number in its name and the types of its fields.
    Struct(usize, Vec<Ty>),
    Mapping(Box<Ty>, Box<Ty>),
}

pub(super) const WORD: Ty = Ty::Uint(256);

/// Where the data of a variable lives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Location {
    Stack,
    Storage,
    Memory,
    Calldata,
}

impl Ty {
    pub(super) fn is_value(&self) -> bool {
        !matches!(
            self,
            Ty::Bytes | Ty::String | Ty::Array(..) | Ty::Struct(..) | Ty::Mapping(..)
        )
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self, Ty::Uint(_) | Ty::Int(_))
    }

    /// Whether the type passes the test, or the type of an element or a field at any depth does.
    pub(super) fn has(&self, test: fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Array(inner, _) | Ty::Mapping(_, inner) => inner.has(test),
                Ty::Struct(_, fields) => fields.iter().any(|field| field.has(test)),
                _ => false,
            }
    }

    pub(super) fn has_mapping(&self) -> bool {
        self.has(|ty| matches!(ty, Ty::Mapping(..)))
    }

    /// Whether a state variable of this type may be public. Each struct within it must have a field
    /// of a value type and no mapping, so that its getter certainly has something to return.
    pub(super) fn allows_getter(&self) -> bool {
        !self.has(|ty| match ty {
            Ty::Struct(_, fields) => ty.has_mapping() || !fields.iter().any(Ty::is_value),
            _ => false,
        })
    }

    /// Whether `abi.encodePacked` accepts it.
    pub(super) fn is_packable(&self) -> bool {
        !self.has(|ty| matches!(ty, Ty::Struct(..)) || ty.is_array_of_references())
    }

    /// Whether solc's legacy code generator can copy a value of this type from `source` to storage.
    pub(super) fn legacy_stores_from(&self, source: Location) -> bool {
        match source {
            Location::Storage => true,
            Location::Memory => !self.has(Ty::is_array_of_structs),
            Location::Calldata | Location::Stack => !self.has(Ty::is_array_of_references),
        }
    }

    fn is_array_of_structs(&self) -> bool {
        matches!(self, Ty::Array(element, _) if matches!(**element, Ty::Struct(..)))
    }

    fn is_array_of_references(&self) -> bool {
        matches!(self, Ty::Array(element, _) if !element.is_value())
    }

    /// How many reference types are nested here. It is zero for a value type.
    pub(super) fn nesting(&self) -> usize {
        match self {
            Ty::Array(inner, _) | Ty::Mapping(_, inner) => 1 + inner.nesting(),
            Ty::Struct(_, fields) => 1 + fields.iter().map(Ty::nesting).max().unwrap_or(0),
            _ => usize::from(!self.is_value()),
        }
    }

    /// The type as a declaration spells it, with a data location if it needs one.
    pub(super) fn declared(&self, location: Location) -> String {
        if self.is_value() {
            self.to_string()
        } else {
            format!("{self} {}", format!("{location:?}").to_lowercase())
        }
    }

    /// A `uint256` expression that depends on every part of `value`, which is of this type.
    pub(super) fn to_word(&self, value: &str) -> String {
        match self {
            Ty::Uint(256) => value.to_owned(),
            Ty::Uint(_) | Ty::Enum => format!("uint256({value})"),
            Ty::Int(_) => format!("uint256(int256({value}))"),
            Ty::Bool => format!("uint256({value} ? 1 : 0)"),
            Ty::Address => format!("uint256(uint160({value}))"),
            Ty::FixedBytes(bytes) => format!("uint256(uint{}({value}))", 8 * bytes),
            Ty::Price => format!("uint256(int256(Price.unwrap({value})))"),
            _ => format!("uint256(keccak256(abi.encode({value})))"),
        }
    }

    /// Converts the `uint256` expression `word` to this type, which must be a value type.
    pub(super) fn of_word(&self, word: &str) -> String {
        match self {
            Ty::Uint(256) => word.to_owned(),
            Ty::Int(_) => format!("{self}(int256({word}))"),
            Ty::Bool => format!("({word} % 2 == 1)"),
            Ty::Address => format!("address(uint160({word}))"),
            Ty::FixedBytes(bytes) => format!("{self}(uint{}({word}))", 8 * bytes),
            Ty::Enum => format!("Kind({word} % 3)"),
            Ty::Price => format!("Price.wrap(int64(int256({word})))"),
            _ => format!("{self}({word})"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Uint(bits) => write!(f, "uint{bits}"),
            Ty::Int(bits) => write!(f, "int{bits}"),
            Ty::Bool => f.write_str("bool"),
            Ty::Address => f.write_str("address"),
            Ty::FixedBytes(bytes) => write!(f, "bytes{bytes}"),
            Ty::Enum => f.write_str("Kind"),
            Ty::Price => f.write_str("Price"),
            Ty::Bytes => f.write_str("bytes"),
            Ty::String => f.write_str("string"),
            Ty::Array(element, None) => write!(f, "{element}[]"),
            Ty::Array(element, Some(length)) => write!(f, "{element}[{length}]"),
            Ty::Struct(number, _) => write!(f, "S{number}"),
            Ty::Mapping(key, value) => write!(f, "mapping({key} => {value})"),
        }
    }
}
