//! Diagnostics as the user gets them: with file names and excerpts, in JSON and as text.

mod excerpt;

use std::fmt;

use excerpt::Excerpt;
use ferrosol_ir::InternalError;
use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Severity, Sources, Span, code};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// The most errors, and the most warnings, that one compilation reports.
const MAX_PER_SEVERITY: usize = 256;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub kind: ErrorType,
    /// solc's code for the same fault.
    pub code: Option<u16>,
    pub text: String,
    pub location: Option<Location>,
    /// Other places that explain it.
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub file: String,
    /// A byte offset, as is `end`. Both are -1 where a message is about the file as a whole.
    pub start: i64,
    pub end: i64,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    #[serde(flatten)]
    pub location: Option<Location>,
    #[serde(rename = "message")]
    pub text: String,
}

/// How a message is written as text. The default gives `formattedMessage`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Uses ANSI colours.
    pub color: bool,
    pub error_codes: bool,
    /// Starts with `Error` in place of the error's type, as solc's command line does.
    pub by_severity: bool,
}

/// The roles of coloured text, as ANSI colour numbers.
#[derive(Clone, Copy)]
enum Paint {
    Error = 31,
    Warning = 33,
    Frame = 34,
    Note = 36,
}

impl Style {
    fn paint(self, paint: Paint, text: &str) -> String {
        if self.color {
            format!("\x1b[1;{}m{text}\x1b[0m", paint as u8)
        } else {
            text.to_owned()
        }
    }
}

impl Location {
    fn new(sources: &Sources<'_>, span: Span) -> Option<Location> {
        let source = sources.get(span.file)?;
        let file = source.name.to_owned();
        Some(match span.start as usize > source.text.len() {
            true => Location {
                file,
                start: -1,
                end: -1,
                excerpt: None,
            },
            false => Location {
                file,
                start: span.start.into(),
                end: span.end.into(),
                excerpt: Some(Excerpt::new(source, span)),
            },
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, style: Style, mark: Paint) -> fmt::Result {
        let arrow = style.paint(Paint::Frame, "-->");
        let Some(excerpt) = &self.excerpt else {
            return writeln!(f, "{arrow} {}", self.file);
        };
        writeln!(
            f,
            "{}{arrow} {}:{}:{}:",
            excerpt.margin(),
            self.file,
            excerpt.line,
            excerpt.column
        )?;
        excerpt.write(f, style, mark)
    }
}

impl Message {
    /// A message about no place in the sources.
    pub fn general(kind: ErrorType, text: impl Into<String>) -> Message {
        Message {
            kind,
            code: None,
            text: text.into(),
            location: None,
            notes: Vec::new(),
        }
    }

    pub(crate) fn internal(error: &InternalError) -> Message {
        Message::general(
            ErrorType::Internal,
            format!("{error}. This is a fault of the compiler; please report it."),
        )
    }

    /// Places each diagnostic in its file, and leaves out those past the limit for their severity.
    pub(crate) fn from_diagnostics(
        sources: &Sources<'_>,
        diagnostics: Vec<Diagnostic>,
    ) -> Vec<Message> {
        let mut errors = 0;
        let mut warnings = 0;
        let limited = diagnostics.into_iter().filter_map(|diagnostic| {
            // As in solc, the notice about warnings is itself one of them.
            let (count, limit, code, noun) = match diagnostic.is_error() {
                true => (
                    &mut errors,
                    MAX_PER_SEVERITY,
                    code::TOO_MANY_ERRORS,
                    "errors",
                ),
                false => (
                    &mut warnings,
                    MAX_PER_SEVERITY - 1,
                    code::TOO_MANY_WARNINGS,
                    "warnings",
                ),
            };
            *count += 1;
            if *count <= limit {
                return Some(Message::placed(sources, diagnostic));
            }
            (*count == limit + 1).then(|| {
                let text =
                    format!("Only the first {limit} {noun} are shown. Fix them to see the rest.");
                Message {
                    code: Some(code.number()),
                    ..Message::general(ErrorType::Warning, text)
                }
            })
        });
        limited.collect()
    }

    fn placed(sources: &Sources<'_>, diagnostic: Diagnostic) -> Message {
        let Diagnostic {
            kind,
            code,
            message,
            span,
            notes,
            ..
        } = diagnostic;
        let notes = notes.into_iter().map(|note| Note {
            location: Location::new(sources, note.span),
            text: note.message,
        });
        Message {
            kind,
            code: code.map(ErrorCode::number),
            text: message,
            location: Location::new(sources, span),
            notes: notes.collect(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.kind.severity() == Severity::Error
    }

    /// The message with its excerpts, in solc's layout.
    pub fn display(&self, style: Style) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mark = if self.is_error() {
                Paint::Error
            } else {
                Paint::Warning
            };
            let title = if style.by_severity && self.is_error() {
                "Error"
            } else {
                self.kind.name()
            };
            let code = self
                .code
                .filter(|_| style.error_codes)
                .map(|code| format!(" ({code})"))
                .unwrap_or_default();
            writeln!(
                f,
                "{} {}",
                style.paint(mark, &format!("{title}{code}:")),
                self.text
            )?;
            self.location
                .iter()
                .try_for_each(|location| location.write(f, style, mark))?;
            for note in &self.notes {
                writeln!(f, "{} {}", style.paint(Paint::Note, "Note:"), note.text)?;
                note.location
                    .iter()
                    .try_for_each(|location| location.write(f, style, Paint::Note))?;
            }
            writeln!(f)
        })
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("component", "general")?;
        if let Some(code) = self.code {
            map.serialize_entry("errorCode", &code.to_string())?;
        }
        map.serialize_entry(
            "formattedMessage",
            &self.display(Style::default()).to_string(),
        )?;
        map.serialize_entry("message", &self.text)?;
        if !self.notes.is_empty() {
            map.serialize_entry("secondarySourceLocations", &self.notes)?;
        }
        let severity = match self.kind.severity() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        };
        map.serialize_entry("severity", severity)?;
        if let Some(location) = &self.location {
            map.serialize_entry("sourceLocation", location)?;
        }
        map.serialize_entry("type", self.kind.name())?;
        map.end()
    }
}
