//! The Wasm back end: word-level IR in, a module for Ewasm or Stylus out.
//!
//! An object goes through these steps:
//!
//! 1. `module` and `function` translate it to LLVM IR in text form, and append the routines of
//!    `runtime`, which implement the EVM's operations.
//! 2. `build` has LLVM's tools optimize, compile and link that text. This crate runs no process
//!    itself: its caller supplies the tools as a [`Toolchain`].
//! 3. `image` adds the metadata and the room for immutables, and compresses the module for Stylus.
//! 4. [`nitro`] checks that a Stylus chain would accept the result.
//!
//! A word that is known to fit 64 bits is *narrow*, and is an `i64`. Any other word is *wide*: it
//! lies in a slot of its function's frame, and a routine works on it through its address. That
//! takes a few bytes of code at each use, where LLVM would expand an `i256` operation to hundreds,
//! and it needs no Wasm locals. The routines are inlined only in hot loops.

mod build;
mod costs;
mod debug_lines;
mod function;
mod hot;
mod image;
mod immutables;
mod module;
pub mod nitro;
mod pipeline;
mod runtime;
mod toolchain;
mod unit;

pub use build::{BuiltModule, block_costs, build};
use ferrosol_source::Span;
pub use image::{Image, stylus_program, with_arguments};
pub use immutables::{Immutables, store_immutables};
pub use module::llvm_text;
pub use pipeline::Pipeline;
pub use toolchain::{LlvmTool, MIN_LLVM_VERSION, NoToolchain, Toolchain};
pub use unit::TranslationUnit;

/// The size of a word of the EVM.
const WORD_BYTES: usize = 32;

/// The environment that runs a module, and gives it storage, calls and the facts of the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// The Ethereum Environment Interface, a proposal for running Wasm on Ethereum.
    Ewasm,
    /// Arbitrum's environment, in which Wasm programs run beside EVM contracts.
    Stylus,
}

/// The reason why a module cannot be built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The code that causes the error, or [`Span::NONE`] if it is about the module as a whole.
    pub span: Span,
    /// Complete sentences for the user.
    pub message: String,
}

impl Error {
    /// The error for code that needs the address of a library which the settings do not give.
    pub fn unlinked(span: Span, library: &str) -> Error {
        let message = format!(
            "A Wasm module cannot be linked later. Give the address of `{library}` in `libraries`."
        );
        Error { span, message }
    }

    /// An error that belongs to no place in the sources.
    pub fn general(message: impl Into<String>) -> Error {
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
