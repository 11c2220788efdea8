//! Diagnostics as the user gets them: with file names and excerpts, as JSON and as text.

mod excerpt;
mod style;

use std::fmt;

use ferrosol_ir::InternalError;
use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Severity, Sources, Span, code};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use self::excerpt::Excerpt;
pub use self::style::Style;
use self::style::TextRole;

/// The most errors that one compilation reports.
const MAX_ERRORS: usize = 256;
/// The same for warnings. As in solc, the notice that more were left out is the 256th.
const MAX_WARNINGS: usize = 255;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// solc's category for it, which also decides its severity.
    pub kind: ErrorType,
    /// The number that solc gives to the same problem, if it has one.
    pub code: Option<u16>,
    /// What is wrong, without the location.
    pub text: String,
    /// The source text that it is about. A message about the settings has none.
    pub location: Option<Location>,
    /// Other places that help to explain it.
    pub notes: Vec<Note>,
}

/// A range of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// The name of the source unit.
    pub file: String,
    /// The offset of the first byte, or -1 if the message is about the file as a whole.
    pub start: i64,
    /// The offset after the last byte, or -1 with `start`.
    pub end: i64,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

/// A remark that belongs to a [`Message`], such as where a name was declared before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// The source text that the remark is about, if there is any.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The remark itself.
    #[serde(rename = "message")]
    pub text: String,
}

impl Location {
    /// Returns `None` for a span that lies in no file.
    fn new(sources: &Sources<'_>, span: Span) -> Option<Location> {
        let source = sources.get(span.file)?;
        let file = source.name.to_owned();
        let is_whole_file = span.start as usize > source.text.len();
        if is_whole_file {
            return Some(Location {
                file,
                start: -1,
                end: -1,
                excerpt: None,
            });
        }
        Some(Location {
            file,
            start: span.start.into(),
            end: span.end.into(),
            excerpt: Some(Excerpt::new(source, span)),
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, style: Style, role: TextRole) -> fmt::Result {
        let arrow = style.paint(TextRole::Gutter, "-->");
        let file = &self.file;
        let Some(excerpt) = &self.excerpt else {
            return writeln!(f, "{arrow} {file}");
        };
        let margin = excerpt.margin();
        writeln!(
            f,
            "{margin}{arrow} {file}:{}:{}:",
            excerpt.line, excerpt.column
        )?;
        excerpt.write(f, style, role)
    }
}

impl Message {
    /// A message that is about no place in the sources.
    pub fn general(kind: ErrorType, text: impl Into<String>) -> Message {
        Message {
            kind,
            code: None,
            text: text.into(),
            location: None,
            notes: Vec::new(),
        }
    }

    /// Whether it makes the compilation fail.
    pub fn is_error(&self) -> bool {
        self.kind.severity() == Severity::Error
    }

    /// The message as text with its excerpts, in solc's layout.
    pub fn display(&self, style: Style) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, style))
    }

    /// The report of a panic in the compiler.
    pub(crate) fn internal(error: &InternalError) -> Message {
        let text = format!("{error}. This is a bug in the compiler; please report it.");
        Message::general(ErrorType::Internal, text)
    }

    /// Locates each diagnostic in its file. Those past the limit for their severity are replaced by
    /// one notice.
    pub(crate) fn from_diagnostics(
        sources: &Sources<'_>,
        diagnostics: Vec<Diagnostic>,
    ) -> Vec<Message> {
        let mut errors = MessageQuota::new(MAX_ERRORS, code::TOO_MANY_ERRORS, "errors");
        let mut warnings = MessageQuota::new(MAX_WARNINGS, code::TOO_MANY_WARNINGS, "warnings");
        let mut messages = Vec::new();
        for diagnostic in diagnostics {
            let quota = if diagnostic.is_error() {
                &mut errors
            } else {
                &mut warnings
            };
            if quota.seen < quota.limit {
                messages.push(Message::from_diagnostic(sources, diagnostic));
            } else if quota.seen == quota.limit {
                messages.push(quota.notice());
            }
            quota.seen += 1;
        }
        messages
    }

    fn from_diagnostic(sources: &Sources<'_>, diagnostic: Diagnostic) -> Message {
        let notes = diagnostic.notes.into_iter().map(|note| Note {
            location: Location::new(sources, note.span),
            text: note.message,
        });
        Message {
            kind: diagnostic.kind,
            code: diagnostic.code.map(ErrorCode::number),
            text: diagnostic.message,
            location: Location::new(sources, diagnostic.span),
            notes: notes.collect(),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, style: Style) -> fmt::Result {
        let role = if self.is_error() {
            TextRole::Error
        } else {
            TextRole::Warning
        };
        writeln!(f, "{} {}", style.paint(role, &self.title(style)), self.text)?;
        if let Some(location) = &self.location {
            location.write(f, style, role)?;
        }
        for note in &self.notes {
            writeln!(f, "{} {}", style.paint(TextRole::Note, "Note:"), note.text)?;
            if let Some(location) = &note.location {
                location.write(f, style, TextRole::Note)?;
            }
        }
        writeln!(f)
    }

    /// What comes before the text, such as `TypeError (9574):`.
    fn title(&self, style: Style) -> String {
        let name = if style.by_severity && self.is_error() {
            "Error"
        } else {
            self.kind.name()
        };
        match self.code {
            Some(code) if style.error_codes => format!("{name} ({code}):"),
            _ => format!("{name}:"),
        }
    }
}

/// Counts the diagnostics of one severity against their limit.
struct MessageQuota {
    seen: usize,
    limit: usize,
    /// The code of the notice that the limit has been passed.
    notice_code: ErrorCode,
    /// What the notice calls the diagnostics.
    plural: &'static str,
}

impl MessageQuota {
    fn new(limit: usize, notice_code: ErrorCode, plural: &'static str) -> MessageQuota {
        MessageQuota {
            seen: 0,
            limit,
            notice_code,
            plural,
        }
    }

    fn notice(&self) -> Message {
        let MessageQuota { limit, plural, .. } = self;
        let text = format!("Only the first {limit} {plural} are shown. Fix them to see the rest.");
        Message {
            code: Some(self.notice_code.number()),
            ..Message::general(ErrorType::Warning, text)
        }
    }
}

/// Writes an entry of `errors` in Standard JSON, with its keys in alphabetical order as in solc.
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
