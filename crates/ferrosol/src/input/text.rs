//! Decodes the bytes of a file as text.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8};

/// The error for bytes that are not valid in their encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodingError {
    /// The first line that is not valid, counted from one.
    pub line: usize,
}

/// Decodes any file but a source. It is UTF-8, unless a byte order mark says that it is UTF-16, as
/// Windows PowerShell writes it. The mark is not part of the text.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, EncodingError> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if !has_errors {
        return Ok(text);
    }
    let valid = if encoding == UTF_8 {
        &bytes[..Encoding::utf8_valid_up_to(bytes)]
    } else {
        let mut parts = text.split(char::REPLACEMENT_CHARACTER);
        parts.next().unwrap_or_default().as_bytes()
    };
    Err(EncodingError::after_valid_part(valid))
}

/// Decodes a source file, which must be UTF-8. Every byte is kept, even a byte order mark, since
/// hashes and source maps refer to the file as it is.
pub fn decode_source(bytes: Vec<u8>) -> Result<String, EncodingError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid_length = error.utf8_error().valid_up_to();
        EncodingError::after_valid_part(&error.as_bytes()[..valid_length])
    })
}

impl EncodingError {
    fn after_valid_part(valid: &[u8]) -> EncodingError {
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
