//! The line of source that is shown under a message.

use std::fmt;

use ferrosol_source::{SourceFile, Span};

use super::{Paint, Style};

/// The most characters shown on either side of the marked text, and of the marked text itself.
const MAX_CONTEXT: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    /// Counted from one, as is `column`.
    pub(super) line: usize,
    pub(super) column: usize,
    before: String,
    marked: String,
    after: String,
    /// Whether the marked text goes on in the next line.
    continues: bool,
}

impl Excerpt {
    pub(super) fn new(file: &SourceFile<'_>, span: Span) -> Excerpt {
        let position = file.position(span.start);
        let (before, rest) = file
            .text
            .split_at(file.text.floor_char_boundary(span.start as usize));
        let (marked, after) =
            rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(span.start) as usize));
        let continues = marked.contains('\n');
        Excerpt {
            line: position.line + 1,
            column: position.column + 1,
            before: up_to_line_break(before.chars().rev())
                .chars()
                .rev()
                .collect(),
            marked: up_to_line_break(marked.chars()),
            after: if continues {
                String::new()
            } else {
                up_to_line_break(after.chars())
            },
            continues,
        }
    }

    /// The blank margin that is as wide as the line number.
    pub(super) fn margin(&self) -> String {
        " ".repeat(self.line.ilog10() as usize + 1)
    }

    pub(super) fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        style: Style,
        mark: Paint,
    ) -> fmt::Result {
        let frame = |label: &dyn fmt::Display| style.paint(Paint::Frame, &format!("{label} |"));
        let blank = frame(&self.margin());
        let indent: String = self
            .before
            .chars()
            .map(|c| if c == '\t' { c } else { ' ' })
            .collect();
        let underline = match self.continues {
            true => "^ (from here, over several lines)".to_owned(),
            false => "^".repeat(self.marked.chars().count().max(1)),
        };
        writeln!(f, "{blank}")?;
        writeln!(
            f,
            "{} {}{}{}",
            frame(&self.line),
            self.before,
            style.paint(mark, &self.marked),
            self.after
        )?;
        writeln!(f, "{blank} {indent}{}", style.paint(mark, &underline))
    }
}

/// Control characters are replaced, so that a source file cannot drive the terminal.
fn up_to_line_break(characters: impl Iterator<Item = char>) -> String {
    let visible = |c: char| {
        if c.is_control() && c != '\t' {
            char::REPLACEMENT_CHARACTER
        } else {
            c
        }
    };
    let mut line = characters
        .take_while(|c| !matches!(c, '\n' | '\r'))
        .map(visible);
    let mut text: String = line.by_ref().take(MAX_CONTEXT).collect();
    if line.next().is_some() {
        text.push_str(" ... ");
    }
    text
}
