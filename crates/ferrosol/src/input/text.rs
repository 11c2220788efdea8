//! From the bytes of a file to its text.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8};

/// Why some bytes are not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodingError {
    /// The first line with a fault, counted from 1.
    pub line: usize,
}

/// The text of any file but a source. It is UTF-8, unless a byte order mark says that it is UTF-16, as Windows
/// PowerShell writes it. The mark is no part of the text.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, EncodingError> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if !has_errors {
        return Ok(text);
    }
    if encoding == UTF_8 {
        return Err(EncodingError::after(
            &bytes[..Encoding::utf8_valid_up_to(bytes)],
        ));
    }
    let valid = text
        .split(char::REPLACEMENT_CHARACTER)
        .next()
        .unwrap_or_default();
    Err(EncodingError::after(valid.as_bytes()))
}

/// The text of a source file. Every byte is kept, since hashes and source maps refer to the file as it is.
pub fn decode_source(bytes: Vec<u8>) -> Result<String, EncodingError> {
    String::from_utf8(bytes).map_err(|error| {
        EncodingError::after(&error.as_bytes()[..error.utf8_error().valid_up_to()])
    })
}

impl EncodingError {
    fn after(valid: &[u8]) -> EncodingError {
        EncodingError {
            line: valid.split(|&byte| byte == b'\n').count(),
        }
    }
}

impl fmt::Display for EncodingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {} is not valid UTF-8; save the file as UTF-8",
            self.line
        )
    }
}

impl std::error::Error for EncodingError {}
