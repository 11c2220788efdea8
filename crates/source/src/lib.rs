//! Files, spans and diagnostics: what every stage needs to point at the user's text.

mod diagnostic;
mod file;
mod span;

pub use diagnostic::{Diagnostic, ErrorType, Note, Phase, Severity};
pub use file::{FileId, Position, SourceFile, Sources};
pub use span::Span;
