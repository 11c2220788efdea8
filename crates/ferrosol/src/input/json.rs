//! Reads a request in the dialect of JSON that solc accepts.
//!
//! Beyond strict JSON, a request may have a byte order mark, comments, raw tabs and line feeds in
//! strings, and `null` in place of a section.

use ferrosol_source::ErrorType;
use serde::{Deserialize, Deserializer};

use super::{Input, decode_text};
use crate::message::Message;

impl Input {
    /// Reads a request in Standard JSON. The error is the message to answer the request with.
    pub fn from_json(request: &[u8]) -> Result<Input, Box<Message>> {
        let invalid = |reason: &dyn std::error::Error| {
            let text = format!("The request is not valid: {reason}.");
            Box::new(Message::general(ErrorType::Json, text))
        };
        let text = decode_text(request).map_err(|error| invalid(&error))?;
        // Tools send megabytes of strict JSON, so the text is converted only if that fails.
        let input = match serde_json::from_str(&text) {
            Err(error) if error.is_syntax() => serde_json::from_str(&to_strict(&text)),
            strict => strict,
        };
        input.map_err(|error| invalid(&error))
    }
}

/// Replaces each comment by white space, and escapes the tabs and line feeds in strings.
fn to_strict(text: &str) -> String {
    let mut strict = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = if first == '"' {
            let length = string_length(rest);
            strict.push_str(&rest[..length].replace('\t', "\\t").replace('\n', "\\n"));
            length
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            // A comment without an end is left for the parser to report.
            let Some(length) = comment_length(rest) else {
                return strict + rest;
            };
            // What follows keeps its line and column, for the parser's messages.
            for byte in rest[..length].bytes() {
                strict.push(if byte == b'\n' { '\n' } else { ' ' });
            }
            length
        } else {
            strict.push(first);
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    strict
}

/// The length of the string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return offset + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

/// The length of the comment that `text` starts with, if it ends.
fn comment_length(text: &str) -> Option<usize> {
    match text.strip_prefix("/*") {
        Some(body) => body.find("*/").map(|end| end + "/**/".len()),
        None => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
    }
}

/// Deserializes a section, and takes `null` for its default.
pub(super) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::to_strict;

    #[test]
    fn comments_end_where_they_should_and_do_not_start_in_strings() {
        for (relaxed, strict) in [
            ("1/*/\n*/2", "1   \n  2"),
            ("1// \"\r2//", "1    \r2  "),
            (r#""a\"//b\\"//c"#, r#""a\"//b\\"   "#),
            ("\"é\t\n\"\t", "\"é\\t\\n\"\t"),
            ("1 /* open", "1 /* open"),
            ("\"open\\", "\"open\\"),
        ] {
            assert_eq!(to_strict(relaxed), strict);
        }
    }
}
