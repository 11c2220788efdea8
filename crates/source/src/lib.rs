//! Files, spans and diagnostics: what every stage needs to point at the user's text, and to account for its steps.

pub mod code;
mod diagnostic;
mod file;
mod monitor;
mod span;
mod stack;

pub use code::ErrorCode;
pub use diagnostic::{Diagnostic, ErrorType, Note, Phase, Severity};
pub use file::{FileId, Position, SourceFile, Sources};
pub use monitor::{InternalError, Monitor, Timings};
pub use span::Span;
pub use stack::{STACK_BYTES, with_stack};
