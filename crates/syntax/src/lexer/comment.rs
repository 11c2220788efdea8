//! Comments, and the text of NatSpec comments.

use super::{Fault, Lexer, newline_length, starts_with_line_break};

const BLANKS: [char; 2] = [' ', '\t'];
const NEWLINES: [char; 2] = ['\n', '\r'];

impl Lexer<'_> {
    pub(super) fn comment(&mut self) -> Result<(), Fault> {
        let start = self.at;
        if self.at_line_doc() {
            self.doc = Some(start..self.line_docs());
            return Ok(());
        }
        if self.byte(1) == b'/' {
            let is_plain = self.skip_line();
            return if is_plain {
                Ok(())
            } else {
                self.check_text_direction(start)
            };
        }

        let is_doc = self.byte(2) == b'*' && !matches!(self.byte(3), b'*' | b'/');
        let inside = &self.rest()[2..];
        let Some(slash) =
            memchr::memchr_iter(b'/', inside).find(|&at| at > 0 && inside[at - 1] == b'*')
        else {
            self.at = self.text.len();
            return Err(Fault::OpenComment);
        };
        self.at += 2 + slash;
        if is_doc {
            self.doc = Some(start..self.at + 1);
        } else {
            self.check_text_direction(start)?;
        }
        self.at += 1;
        Ok(())
    }

    fn at_line_doc(&self) -> bool {
        self.rest().starts_with(b"///") && self.byte(3) != b'/'
    }

    /// Skips `///` comments on consecutive lines, and gives the end of their range.
    fn line_docs(&mut self) -> usize {
        loop {
            self.skip_line();
            let line_end = self.at;
            self.at += newline_length(self.rest());
            let line_start = self.at;
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            if !self.at_line_doc() {
                // solc counts the line break as part of the comment unless an indent follows.
                return if self.at == line_start {
                    line_start
                } else {
                    line_end
                };
            }
        }
    }

    /// Moves to the next line break, and tells whether the line was ordinary ASCII.
    fn skip_line(&mut self) -> bool {
        let rest = self.rest();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        // No early exit, so that the loop is vectorized.
        let is_plain = line.iter().fold(true, |plain, &byte| {
            plain & (byte < 0x80) & (byte != 0x0b) & (byte != 0x0c)
        });
        let rare_break = if is_plain {
            None
        } else {
            (0..line.len()).find(|&at| starts_with_line_break(&line[at..]))
        };
        self.at += rare_break.unwrap_or(line.len());
        is_plain
    }
}

/// Writes the text of a NatSpec comment, without its marks and empty lines, as solc gives it to tools.
pub(crate) fn doc_text(comment: &str, text: &mut String) {
    match comment
        .strip_prefix("/**")
        .and_then(|rest| rest.strip_suffix("*/"))
    {
        Some(inside) => block_doc_text(inside, text),
        None => line_doc_text(comment, text),
    }
}

fn line_doc_text(comment: &str, text: &mut String) {
    let mut lines = comment
        .split(NEWLINES)
        .filter_map(|line| line.trim_start_matches(BLANKS).strip_prefix("///"));
    text.push_str(lines.next().unwrap_or("").trim_start_matches(BLANKS));
    for line in lines.filter(|line| !line.is_empty()) {
        text.push('\n');
        text.push_str(line);
    }
}

fn block_doc_text(inside: &str, text: &mut String) {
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
