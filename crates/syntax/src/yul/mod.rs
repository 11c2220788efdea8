//! Yul, inline and as a language of its own.

pub mod ast;
pub(crate) mod debug_comments;
mod dialect;

pub use dialect::{Dialect, YulBuiltin};
