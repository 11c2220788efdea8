//! The ways in which a token can be malformed, and their messages.

/// Why a token is illegal. [`LexError::message`] explains each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LexError {
    StrayCharacter,
    ByteOrderMark,
    InvisibleCharacter,
    DetachedPrefix,
    UnterminatedComment,
    UnterminatedString,
    InvalidEscape,
    NonAsciiInString,
    InvalidHexString,
    MisplacedHexSeparator,
    MissingHexDigit,
    LeadingZero,
    EmptyExponent,
    LetterAfterNumber,
    UnbalancedTextDirection,
}

impl LexError {
    /// The error for a character that cannot start a token.
    pub(crate) fn of_stray(character: Option<char>) -> LexError {
        match character {
            Some('\u{feff}') => LexError::ByteOrderMark,
            Some('\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}') => LexError::InvisibleCharacter,
            Some(other) if other.is_whitespace() || other.is_control() => {
                LexError::InvisibleCharacter
            }
            _ => LexError::StrayCharacter,
        }
    }

    pub(crate) fn message(self) -> &'static str {
        match self {
            LexError::StrayCharacter => {
                "This character may stand only in a comment or a `unicode` string."
            }
            LexError::ByteOrderMark => {
                "Here is a byte order mark. Save the file as UTF-8 without one."
            }
            LexError::InvisibleCharacter => {
                "Here is an invisible character, such as a no-break space. Use a plain space."
            }
            LexError::DetachedPrefix => {
                "`hex` and `unicode` are string prefixes: put a quote directly after them."
            }
            LexError::UnterminatedComment => "This comment never ends. Close it with `*/`.",
            LexError::UnterminatedString => {
                "This string is still open at the end of its line. Add the closing quote."
            }
            LexError::InvalidEscape => {
                r#"Unknown escape. Use one of \\ \' \" \n \r \t \xNN \uNNNN."#
            }
            LexError::NonAsciiInString => {
                "A plain string holds only printable ASCII. \
                 Use an escape, or write `unicode\"...\"`."
            }
            LexError::InvalidHexString => {
                "A hex string holds whole bytes, of two hexadecimal digits each."
            }
            LexError::MisplacedHexSeparator => {
                "In a hex string, `_` may stand only between two bytes."
            }
            LexError::MissingHexDigit => "`0x` needs a hexadecimal digit after it.",
            LexError::LeadingZero => {
                "A number cannot start with `0`, as there are no octal numbers. Remove the zero."
            }
            LexError::EmptyExponent => "This exponent has no digits.",
            LexError::LetterAfterNumber => {
                "A letter follows this number directly. Separate the two with a space."
            }
            LexError::UnbalancedTextDirection => {
                "The Unicode direction marks here are unbalanced, \
                 and could make code read differently than it runs."
            }
        }
    }
}
