//! The Wasm back end: word-level IR in, a module for Ewasm or Stylus out, by way of LLVM's text form and its tools.
//!
//! A word that is known to fit 64 bits is an `i64`. Any other lies in a slot of its function's frame, and a routine works
//! on it by its address. That is a few bytes at each use, where LLVM would expand `i256` to hundreds, and it needs no
//! locals. Only in hot loops are the routines inlined.

mod costs;
mod function;
mod hot;
mod image;
mod immutables;
mod llvm;
mod module;
pub mod nitro;
mod operations;
mod pipeline;
mod runtime;
mod slots;

use ferrosol_source::Span;
pub use image::{Image, stylus_program, with_arguments};
pub use immutables::{Immutables, store_immutables};
pub use llvm::{Built, Llvm};
pub use module::{Unit, llvm_text};
pub use pipeline::Pipeline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Ewasm,
    Stylus,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
}

impl Error {
    pub fn unlinked(span: Span, library: &str) -> Error {
        Error {
            span,
            message: format!(
                "A Wasm module cannot be linked later. Give the address of `{library}` in `libraries`."
            ),
        }
    }

    fn general(message: impl Into<String>) -> Error {
        Error {
            span: Span::NONE,
            message: message.into(),
        }
    }
}

impl From<wasmparser::BinaryReaderError> for Error {
    fn from(error: wasmparser::BinaryReaderError) -> Error {
        Error::general(format!("The module cannot be read: {error}."))
    }
}
