//! Files, spans and diagnostics, with which every stage points at the user's text.
//!
//! The crate also has two services that all stages share: timing and panic reports ([`Monitor`]),
//! and stack growth for deep recursion ([`with_stack`]).

pub mod code;
mod diagnostic;
mod file;
mod monitor;
mod span;
mod stack;

pub use code::ErrorCode;
pub use diagnostic::{Diagnostic, ErrorType, Note, Phase, Severity};
pub use file::{FileId, LineColumn, SourceFile, Sources};
pub use monitor::{InternalError, Monitor, Timings};
pub use span::Span;
pub use stack::{STACK_BYTES, with_stack};
