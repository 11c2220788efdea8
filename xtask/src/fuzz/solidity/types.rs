//! The types of generated programs, and the conversions by which any value type serves for any other.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Uint(usize),
    Int(usize),
    Bool,
    Address,
    Fixed(usize),
    Enum,
    /// The user-defined value type.
    Price,
    Bytes,
    String,
    Array(Box<Ty>, Option<usize>),
    /// With its number and its fields.
    Struct(usize, Vec<Ty>),
    Mapping(Box<Ty>, Box<Ty>),
}

pub(super) const WORD: Ty = Ty::Uint(256);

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

    /// Whether the type or a part of it passes the test.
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

    /// Whether solc's legacy generator can copy it from there to storage.
    pub(super) fn legacy_stores_from(&self, location: Location) -> bool {
        let of_structs =
            |ty: &Ty| matches!(ty, Ty::Array(element, _) if matches!(**element, Ty::Struct(..)));
        let of_references = |ty: &Ty| matches!(ty, Ty::Array(element, _) if !element.is_value());
        location == Location::Storage
            || !self.has(if location == Location::Memory {
                of_structs
            } else {
                of_references
            })
    }

    pub(super) fn declared(&self, location: Location) -> String {
        if self.is_value() {
            self.to_string()
        } else {
            format!("{self} {}", format!("{location:?}").to_lowercase())
        }
    }

    /// A `uint256` that depends on all of a value.
    pub(super) fn to_word(&self, value: &str) -> String {
        match self {
            Ty::Uint(256) => value.to_owned(),
            Ty::Uint(_) | Ty::Enum => format!("uint256({value})"),
            Ty::Int(_) => format!("uint256(int256({value}))"),
            Ty::Bool => format!("uint256({value} ? 1 : 0)"),
            Ty::Address => format!("uint256(uint160({value}))"),
            Ty::Fixed(bytes) => format!("uint256(uint{}({value}))", 8 * bytes),
            Ty::Price => format!("uint256(int256(Price.unwrap({value})))"),
            _ => format!("uint256(keccak256(abi.encode({value})))"),
        }
    }

    /// The value of a value type that a `uint256` stands for.
    pub(super) fn of_word(&self, word: &str) -> String {
        match self {
            Ty::Uint(256) => word.to_owned(),
            Ty::Int(_) => format!("{self}(int256({word}))"),
            Ty::Bool => format!("({word} % 2 == 1)"),
            Ty::Address => format!("address(uint160({word}))"),
            Ty::Fixed(bytes) => format!("{self}(uint{}({word}))", 8 * bytes),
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
            Ty::Fixed(bytes) => write!(f, "bytes{bytes}"),
            Ty::Enum => f.write_str("Kind"),
            Ty::Price => f.write_str("Price"),
            Ty::Bytes => f.write_str("bytes"),
            Ty::String => f.write_str("string"),
            Ty::Array(element, length) => {
                write!(
                    f,
                    "{element}[{}]",
                    length.map(|length| length.to_string()).unwrap_or_default()
                )
            }
            Ty::Struct(number, _) => write!(f, "S{number}"),
            Ty::Mapping(key, value) => write!(f, "mapping({key} => {value})"),
        }
    }
}
