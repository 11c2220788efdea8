//! The compiler's outputs in solc's shapes. Each is a pure function of the typed tree or of the bytecode.

pub mod abi;
pub mod ast;
pub mod code;
pub mod ethdebug;
pub mod metadata;
pub mod natspec;
mod numbering;
pub mod storage_layout;
pub mod yul;

pub use numbering::Numbering;
use serde::Serialize;
use serde_json::value::RawValue;

/// A finished piece of JSON, which is copied and never parsed when it becomes part of another.
pub type Json = Box<RawValue>;

/// Renders a value whose maps all have strings or numbers as keys.
pub fn json(value: &(impl Serialize + ?Sized)) -> Json {
    serde_json::value::to_raw_value(value).expect("outputs have only keys that JSON can hold")
}
