//! Yul, inline and as a language of its own.

pub mod ast;
mod dialect;

pub use dialect::{Builtin, Dialect};
