//! The compiler's outputs, in the formats that solc gives them.
//!
//! Each output is a pure function of the typed tree, the IR or the bytecode. Nothing here reads
//! files or knows which outputs were selected. JSON keys are sorted, as solc's are, except in the
//! AST: maps sort theirs, and serialized structs declare their fields in alphabetical order.

pub mod abi;
pub mod ast;
pub mod code;
pub mod ethdebug;
mod json;
pub mod metadata;
pub mod natspec;
mod numbering;
pub mod storage_layout;
pub mod yul;

pub use self::json::{Json, json};
pub use self::numbering::Numbering;

const WORD_BYTES: usize = 32;
