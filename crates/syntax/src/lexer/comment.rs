//! Comments, and the text of NatSpec comments.

use super::{Lexer, newline_length, starts_with_line_break};
use crate::lex_error::LexError;

const BLANKS: [char; 2] = [' ', '\t'];
const NEWLINES: [char; 2] = ['\n', '\r'];

impl Lexer<'_> {
    /// Skips the comment that starts here. If it is NatSpec, records its range in `doc`.
    pub(super) fn skip_comment(&mut self) -> Result<(), LexError> {
        let start = self.offset;
        if self.at_line_doc() {
            self.doc = Some(start..self.skip_line_docs());
            return Ok(());
        }
        if self.peek_byte(1) == b'/' {
            let is_plain = self.skip_line();
            return if is_plain {
                Ok(())
            } else {
                self.check_text_direction(start)
            };
        }

        let is_doc = self.peek_byte(2) == b'*' && !matches!(self.peek_byte(3), b'*' | b'/');
        let inside = &self.rest()[2..];
        let ends_comment = |&slash: &usize| slash > 0 && inside[slash - 1] == b'*';
        let Some(slash) = memchr::memchr_iter(b'/', inside).find(ends_comment) else {
            self.offset = self.text.len();
            return Err(LexError::UnterminatedComment);
        };
        self.offset += 2 + slash;
        if is_doc {
            self.doc = Some(start..self.offset + 1);
        } else {
            self.check_text_direction(start)?;
        }
        self.offset += 1;
        Ok(())
    }

    /// Whether exactly three slashes start here. Four make an ordinary comment.
    fn at_line_doc(&self) -> bool {
        self.rest().starts_with(b"///") && self.peek_byte(3) != b'/'
    }

    /// Skips `///` comments on consecutive lines, and returns the end of their range.
    fn skip_line_docs(&mut self) -> usize {
        loop {
            self.skip_line();
            let line_end = self.offset;
            self.offset += newline_length(self.rest());
            let line_start = self.offset;
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            if !self.at_line_doc() {
                // solc counts the line break as part of the comment unless an indent follows.
                return if self.offset == line_start {
                    line_start
                } else {
                    line_end
                };
            }
        }
    }

    /// Moves to the next line break. Returns whether the text up to the next LF or CR is ASCII
    /// without another kind of line break.
    fn skip_line(&mut self) -> bool {
        let rest = self.rest();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        // No early exit, so that the loop is vectorized.
        let is_plain = line.iter().fold(true, |plain, &byte| {
            plain & (byte < 0x80) & (byte != 0x0b) & (byte != 0x0c)
        });
        let unusual_break = if is_plain {
            None
        } else {
            (0..line.len()).find(|&at| starts_with_line_break(&line[at..]))
        };
        self.offset += unusual_break.unwrap_or(line.len());
        is_plain
    }
}

/// Appends the text of a NatSpec comment to `text` as solc gives it to tools: without comment marks
/// and empty lines.
pub(crate) fn write_doc_text(comment: &str, text: &mut String) {
    match comment
        .strip_prefix("/**")
        .and_then(|rest| rest.strip_suffix("*/"))
    {
        Some(inside) => write_block_doc_text(inside, text),
        None => write_line_doc_text(comment, text),
    }
}

fn write_line_doc_text(comment: &str, text: &mut String) {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', comment.as_bytes()).chain([comment.len()]);
    let mut lines = ends
        .map(|end| &comment[std::mem::replace(&mut start, end + 1)..end])
        .filter_map(|line| line.trim_start_matches(BLANKS).strip_prefix("///"));
    text.push_str(lines.next().unwrap_or("").trim_start_matches(BLANKS));
    for line in lines.filter(|line| !line.is_empty()) {
        text.push('\n');
        text.push_str(line);
    }
}

fn write_block_doc_text(inside: &str, text: &mut String) {
    let mut rest = inside.trim_start_matches(BLANKS);
    while let Some(line_end) = memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
        text.push_str(&rest[..line_end]);
        rest = rest[line_end..].trim_start_matches([' ', '\t', '\n', '\r']);
        // A row of stars is kept whole, and joins the line before.
        if rest.is_empty() || rest == "*" || rest.starts_with("**") {
            continue;
        }
        rest = rest.strip_prefix('*').unwrap_or(rest);
        if !text.is_empty() && !rest.starts_with(NEWLINES) {
            text.push('\n');
        }
    }
    text.push_str(rest);
}
