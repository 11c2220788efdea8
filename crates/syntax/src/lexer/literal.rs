//! Numbers and strings.

use super::{CLASSES, Fault, Lexer, WORD, newline_length, starts_with_line_break};
use crate::ast::StringKind;
use crate::token::TokenKind;

impl Lexer<'_> {
    /// Misplaced underscores are let through, for the syntax checks to explain.
    pub(super) fn number(&mut self) -> Result<(), Fault> {
        if self.eat(b'0') {
            if self.eat(b'x') {
                if !self.byte(0).is_ascii_hexdigit() {
                    return Err(Fault::HexDigit);
                }
                self.skip_while(|byte| byte.is_ascii_hexdigit() || byte == b'_');
                return self.number_end();
            }
            if self.byte(0).is_ascii_digit() {
                return Err(Fault::Octal);
            }
        }
        self.digits();
        if self.byte(0) == b'.' && matches!(self.byte(1), b'0'..=b'9' | b'_') {
            self.at += 1;
            self.eat(b'_');
            self.digits();
        }
        if self.eat(b'e') || self.eat(b'E') {
            if self.eat(b'_') {
                self.digits();
                return Ok(());
            }
            self.eat(b'-');
            if !self.byte(0).is_ascii_digit() {
                return Err(Fault::Exponent);
            }
            self.digits();
        }
        self.number_end()
    }

    fn digits(&mut self) {
        if self.byte(0).is_ascii_digit() {
            self.skip_while(|byte| byte.is_ascii_digit() || byte == b'_');
        }
    }

    fn number_end(&self) -> Result<(), Fault> {
        if CLASSES[usize::from(self.byte(0))] == WORD {
            Err(Fault::NumberEnd)
        } else {
            Ok(())
        }
    }

    /// Reads a string, after its prefix if it has one.
    pub(super) fn string(&mut self, kind: StringKind) -> Result<TokenKind, Fault> {
        self.string_contents(kind, &mut |_| {})
            .map(|()| TokenKind::String(kind))
    }

    fn string_contents(
        &mut self,
        kind: StringKind,
        sink: &mut impl FnMut(u8),
    ) -> Result<(), Fault> {
        let start = self.at;
        let quote = self.byte(0);
        if !self.eat(b'"') && !self.eat(b'\'') {
            return Err(Fault::DetachedPrefix);
        }
        let mut after_hex_byte = false;
        while self.byte(0) != quote {
            if self.at == self.text.len() {
                return Err(Fault::OpenString);
            }
            if kind != StringKind::Hex {
                self.character(kind, sink)?;
            } else if self.eat(b'_') {
                if !std::mem::take(&mut after_hex_byte) || self.byte(0) == quote {
                    return Err(Fault::HexSeparator);
                }
            } else {
                sink(self.hex_digits(2).ok_or(Fault::HexString)? as u8);
                after_hex_byte = true;
            }
        }
        if kind == StringKind::Unicode {
            self.check_text_direction(start)?;
        }
        self.at += 1;
        Ok(())
    }

    fn character(&mut self, kind: StringKind, sink: &mut impl FnMut(u8)) -> Result<(), Fault> {
        let byte = self.byte(0);
        let is_printable = matches!(byte, b' '..=b'~');
        if !is_printable && starts_with_line_break(self.rest()) {
            return Err(Fault::OpenString);
        }
        self.at += 1;
        match byte {
            b'\\' => return self.escape(sink).ok_or(Fault::Escape),
            _ if is_printable || kind == StringKind::Unicode => sink(byte),
            _ => return Err(Fault::StringCharacter),
        }
        Ok(())
    }

    fn escape(&mut self, sink: &mut impl FnMut(u8)) -> Option<()> {
        let letter = *self.rest().first()?;
        self.at += newline_length(self.rest()).max(1);
        match letter {
            b'\n' | b'\r' => {}
            b'\\' | b'\'' | b'"' => sink(letter),
            b'n' => sink(b'\n'),
            b'r' => sink(b'\r'),
            b't' => sink(b'\t'),
            b'x' => sink(self.hex_digits(2)? as u8),
            b'u' => {
                // UTF-8 by hand, since a surrogate is allowed here and is no `char`.
                let point = self.hex_digits(4)?;
                let tail = |shift: u32| 0x80 | (point >> shift & 0x3f) as u8;
                match point {
                    0..0x80 => sink(point as u8),
                    0x80..0x800 => [0xc0 | (point >> 6) as u8, tail(0)]
                        .into_iter()
                        .for_each(sink),
                    _ => [0xe0 | (point >> 12) as u8, tail(6), tail(0)]
                        .into_iter()
                        .for_each(sink),
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads exactly `count` hexadecimal digits, or nothing.
    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let digits = self.rest().get(..count)?;
        let value = digits.iter().try_fold(0, |value, &digit| {
            Some(value << 4 | char::from(digit).to_digit(16)?)
        })?;
        self.at += count;
        Some(value)
    }
}

/// Appends the bytes that a well-formed string token stands for.
pub(crate) fn decode_string(token: &str, kind: StringKind, bytes: &mut Vec<u8>) {
    let mut lexer = Lexer::new(token, super::Language::Solidity);
    lexer.skip_while(|byte| byte.is_ascii_lowercase());
    let outcome = lexer.string_contents(kind, &mut |byte| bytes.push(byte));
    debug_assert_eq!(outcome, Ok(()), "the token was checked when it was read");
}
