//! The compiler's outputs, in the formats that solc gives them.
//!
//! Each output is a pure function of the typed tree, the IR or the bytecode. Nothing here reads
//! files or knows which outputs were selected. JSON keys are sorted, as solc's are, except in the
//! AST: maps sort theirs, and serialized structs declare their fields in alphabetical order.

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

const WORD_BYTES: usize = 32;

/// Finished JSON text. When it becomes part of a larger document, it is copied without parsing.
pub type Json = Box<RawValue>;

/// Serializes a value. Panics if one of its maps has keys other than strings or numbers.
pub fn json(value: &(impl Serialize + ?Sized)) -> Json {
    serde_json::value::to_raw_value(value).expect("outputs have only keys that JSON can hold")
}
