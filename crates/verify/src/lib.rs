//! Matches deployed bytecode with its sources.

mod compiler;
mod trailer;

pub use crate::compiler::Compiler;
use crate::trailer::Trailer;

/// The compiler that code names in its trailer.
pub fn compiler_of(code: &[u8]) -> Option<Compiler> {
    Trailer::find(code)?.compiler
}
