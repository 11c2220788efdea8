//! Numbers and strings.

use super::{BYTE_CLASSES, Lexer, WORD, newline_length, starts_with_line_break};
use crate::ast::StringKind;
use crate::lex_error::LexError;
use crate::token::TokenKind;

impl Lexer<'_> {
    /// Reads a number. Misplaced underscores are accepted here, so that a later check can explain
    /// them.
    pub(super) fn scan_number(&mut self) -> Result<(), LexError> {
        if self.eat(b'0') {
            if self.eat(b'x') {
                if !self.peek_byte(0).is_ascii_hexdigit() {
                    return Err(LexError::MissingHexDigit);
                }
                self.skip_while(|byte| byte.is_ascii_hexdigit() || byte == b'_');
                return self.check_number_end();
            }
            if self.peek_byte(0).is_ascii_digit() {
                return Err(LexError::LeadingZero);
            }
        }
        // The integer part, the fraction and the exponent are each optional here.
        self.skip_digits();
        if self.peek_byte(0) == b'.' && matches!(self.peek_byte(1), b'0'..=b'9' | b'_') {
            self.offset += 1;
            self.eat(b'_');
            self.skip_digits();
        }
        if self.eat(b'e') || self.eat(b'E') {
            if self.eat(b'_') {
                self.skip_digits();
                return Ok(());
            }
            self.eat(b'-');
            if !self.peek_byte(0).is_ascii_digit() {
                return Err(LexError::EmptyExponent);
            }
            self.skip_digits();
        }
        self.check_number_end()
    }

    fn skip_digits(&mut self) {
        if self.peek_byte(0).is_ascii_digit() {
            self.skip_while(|byte| byte.is_ascii_digit() || byte == b'_');
        }
    }

    /// Rejects a letter directly after a number.
    fn check_number_end(&self) -> Result<(), LexError> {
        if BYTE_CLASSES[usize::from(self.peek_byte(0))] == WORD {
            Err(LexError::LetterAfterNumber)
        } else {
            Ok(())
        }
    }

    /// Reads a string. Its prefix, if it has one, has been read.
    pub(super) fn scan_string(&mut self, kind: StringKind) -> Result<TokenKind, LexError> {
        self.scan_string_contents(kind, &mut |_| {})?;
        Ok(TokenKind::String(kind))
    }

    /// Reads a string from quote to quote, and passes each decoded byte to `sink`.
    fn scan_string_contents(
        &mut self,
        kind: StringKind,
        sink: &mut impl FnMut(u8),
    ) -> Result<(), LexError> {
        let start = self.offset;
        let quote = self.peek_byte(0);
        if !self.eat(b'"') && !self.eat(b'\'') {
            return Err(LexError::DetachedPrefix);
        }
        let mut after_hex_byte = false;
        while self.peek_byte(0) != quote {
            if self.offset == self.text.len() {
                return Err(LexError::UnterminatedString);
            }
            if kind != StringKind::Hex {
                self.scan_character(kind, sink)?;
            } else if self.eat(b'_') {
                if !after_hex_byte || self.peek_byte(0) == quote {
                    return Err(LexError::MisplacedHexSeparator);
                }
                after_hex_byte = false;
            } else {
                sink(self.scan_hex_digits(2).ok_or(LexError::InvalidHexString)? as u8);
                after_hex_byte = true;
            }
        }
        if kind == StringKind::Unicode {
            self.check_text_direction(start)?;
        }
        self.offset += 1;
        Ok(())
    }

    /// Reads one byte or one escape sequence of a plain or `unicode` string.
    fn scan_character(
        &mut self,
        kind: StringKind,
        sink: &mut impl FnMut(u8),
    ) -> Result<(), LexError> {
        let byte = self.peek_byte(0);
        let is_printable = matches!(byte, b' '..=b'~');
        if !is_printable && starts_with_line_break(self.rest()) {
            return Err(LexError::UnterminatedString);
        }
        self.offset += 1;
        match byte {
            b'\\' => return self.scan_escape(sink).ok_or(LexError::InvalidEscape),
            _ if is_printable || kind == StringKind::Unicode => sink(byte),
            _ => return Err(LexError::NonAsciiInString),
        }
        Ok(())
    }

    /// Reads what follows a backslash. Returns `None` if it is not a valid escape.
    fn scan_escape(&mut self, sink: &mut impl FnMut(u8)) -> Option<()> {
        let letter = *self.rest().first()?;
        self.offset += newline_length(self.rest()).max(1);
        match letter {
            b'\n' | b'\r' => {}
            b'\\' | b'\'' | b'"' => sink(letter),
            b'n' => sink(b'\n'),
            b'r' => sink(b'\r'),
            b't' => sink(b'\t'),
            b'x' => sink(self.scan_hex_digits(2)? as u8),
            b'u' => encode_utf8(self.scan_hex_digits(4)?, sink),
            _ => return None,
        }
        Some(())
    }

    /// Reads exactly `count` hexadecimal digits, or nothing.
    fn scan_hex_digits(&mut self, count: usize) -> Option<u32> {
        let digits = self.rest().get(..count)?;
        let value = digits.iter().try_fold(0, |value, &digit| {
            Some(value << 4 | char::from(digit).to_digit(16)?)
        })?;
        self.offset += count;
        Some(value)
    }
}

/// Encodes a code point below 2^16. `char` cannot do this, because `\u` may name a surrogate.
fn encode_utf8(point: u32, sink: &mut impl FnMut(u8)) {
    let continuation = |shift: u32| 0x80 | (point >> shift & 0x3f) as u8;
    match point {
        0..0x80 => sink(point as u8),
        0x80..0x800 => {
            sink(0xc0 | (point >> 6) as u8);
            sink(continuation(0));
        }
        _ => {
            sink(0xe0 | (point >> 12) as u8);
            sink(continuation(6));
            sink(continuation(0));
        }
    }
}

/// Appends the bytes that a well-formed string token stands for.
pub(crate) fn decode_string(token: &str, kind: StringKind, bytes: &mut Vec<u8>) {
    let mut lexer = Lexer::new(token, super::Grammar::Solidity);
    lexer.skip_while(|byte| byte.is_ascii_lowercase());
    let outcome = lexer.scan_string_contents(kind, &mut |byte| bytes.push(byte));
    debug_assert_eq!(outcome, Ok(()), "the token was checked when it was read");
}
