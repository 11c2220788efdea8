//! The line of source that is shown under a message, with the span underlined.

use std::fmt;

use ferrosol_source::{SourceFile, Span};

use super::style::{Style, TextRole};

/// The most characters that are shown of the marked text, and on either side of it.
const MAX_SHOWN_CHARS: usize = 100;

/// The first line of a span, cut into three parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    /// The line and the column of the span's start, both counted from one.
    pub line: usize,
    pub column: usize,
    before: String,
    marked: String,
    after: String,
    /// Whether the span goes on in the next line.
    is_multiline: bool,
}

impl Excerpt {
    pub(super) fn new(file: &SourceFile<'_>, span: Span) -> Excerpt {
        let start = file.text.floor_char_boundary(span.start as usize);
        let (before, rest) = file.text.split_at(start);
        let length = rest.floor_char_boundary(span.end.saturating_sub(span.start) as usize);
        let (marked, after) = rest.split_at(length);

        let is_multiline = marked.contains('\n');
        let after = if is_multiline { "" } else { after };
        let reversed_before = up_to_line_break(before.chars().rev());
        let position = file.position(span.start);
        Excerpt {
            line: position.line + 1,
            column: position.column + 1,
            before: reversed_before.chars().rev().collect(),
            marked: up_to_line_break(marked.chars()),
            after: up_to_line_break(after.chars()),
            is_multiline,
        }
    }

    /// As many spaces as the line number has digits.
    pub(super) fn margin(&self) -> String {
        " ".repeat(self.line.ilog10() as usize + 1)
    }

    /// Writes three lines: an empty one, the source, and the underline.
    pub(super) fn write(
        &self,
        f: &mut fmt::Formatter,
        style: Style,
        role: TextRole,
    ) -> fmt::Result {
        let blank_gutter = style.paint(TextRole::Gutter, &format!("{} |", self.margin()));
        let numbered_gutter = style.paint(TextRole::Gutter, &format!("{} |", self.line));
        let marked = style.paint(role, &self.marked);

        // Tabs are kept, so that the underline is aligned whatever their width is.
        let blank_out = |character| if character == '\t' { '\t' } else { ' ' };
        let indent: String = self.before.chars().map(blank_out).collect();
        let underline = if self.is_multiline {
            "^ (from here, over several lines)".to_owned()
        } else {
            "^".repeat(self.marked.chars().count().max(1))
        };

        writeln!(f, "{blank_gutter}")?;
        writeln!(f, "{numbered_gutter} {}{marked}{}", self.before, self.after)?;
        writeln!(
            f,
            "{blank_gutter} {indent}{}",
            style.paint(role, &underline)
        )
    }
}

/// Takes the characters before the first line break, and shortens them if they are too many.
/// Control characters are replaced, so that a source file cannot drive the terminal.
fn up_to_line_break(characters: impl Iterator<Item = char>) -> String {
    let mut text = String::new();
    let line = characters.take_while(|character| !matches!(character, '\n' | '\r'));
    for (index, character) in line.enumerate() {
        if index == MAX_SHOWN_CHARS {
            text.push_str(" ... ");
            break;
        }
        if character.is_control() && character != '\t' {
            text.push(char::REPLACEMENT_CHARACTER);
        } else {
            text.push(character);
        }
    }
    text
}
