//! Splits text into tokens, one at a time, because inline assembly changes the rules midway.
//!
//! A malformed token is an ordinary token that carries its [`Fault`]. It ends where the fault was
//! noticed, which may be within a character.

mod comment;
mod literal;

use std::ops::Range;

pub(crate) use comment::doc_text;
pub(crate) use literal::decode_string;

use crate::ast::{BinaryOp, StringKind};
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Character,
    ByteOrderMark,
    Invisible,
    DetachedPrefix,
    OpenComment,
    OpenString,
    Escape,
    StringCharacter,
    HexString,
    HexSeparator,
    HexDigit,
    Octal,
    Exponent,
    NumberEnd,
    TextDirection,
}

impl Fault {
    fn of_stray(character: Option<char>) -> Fault {
        match character {
            Some('\u{feff}') => Fault::ByteOrderMark,
            Some('\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}') => Fault::Invisible,
            Some(other) if other.is_whitespace() || other.is_control() => Fault::Invisible,
            _ => Fault::Character,
        }
    }

    pub(crate) fn message(self) -> &'static str {
        match self {
            Fault::Character => "This character may stand only in a comment or a `unicode` string.",
            Fault::ByteOrderMark => {
                "Here is a byte order mark. Save the file as UTF-8 without one."
            }
            Fault::Invisible => {
                "Here is an invisible character, such as a no-break space. Use a plain space."
            }
            Fault::DetachedPrefix => {
                "`hex` and `unicode` are string prefixes: put a quote directly after them."
            }
            Fault::OpenComment => "This comment never ends. Close it with `*/`.",
            Fault::OpenString => {
                "This string is still open at the end of its line. Add the closing quote."
            }
            Fault::Escape => r#"Unknown escape. Use one of \\ \' \" \n \r \t \xNN \uNNNN."#,
            Fault::StringCharacter => {
                "A plain string holds only printable ASCII. Use an escape, or write `unicode\"...\"`."
            }
            Fault::HexString => "A hex string holds whole bytes, of two hexadecimal digits each.",
            Fault::HexSeparator => "In a hex string, `_` may stand only between two bytes.",
            Fault::HexDigit => "`0x` needs a hexadecimal digit after it.",
            Fault::Octal => {
                "A number cannot start with `0`, as there are no octal numbers. Remove the zero."
            }
            Fault::Exponent => "This exponent has no digits.",
            Fault::NumberEnd => {
                "A letter follows this number directly. Separate the two with a space."
            }
            Fault::TextDirection => {
                "The Unicode direction marks here are unbalanced, and could make code read differently than it runs."
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Solidity,
    /// Solidity with `pragma experimental next`.
    Next,
    Yul,
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    language: Language,
    is_after_dot: bool,
    /// The last NatSpec comment before the latest token.
    pub(crate) doc: Option<Range<usize>>,
}

const WORD: u8 = 1;
const DOT: u8 = 2;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' {
            classes[byte as usize] = WORD;
        }
        byte += 1;
    }
    classes[b'.' as usize] = DOT;
    classes
};

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r')
}

impl Language {
    /// That of a Solidity file. The pragma holds for all of the file, wherever it stands.
    pub(crate) fn of_file(text: &str) -> Language {
        let may_ask = |at: usize| {
            let rest = text[at + "experimental".len()..]
                .trim_start()
                .trim_start_matches(['"', '\'']);
            rest.starts_with("next") || rest.starts_with('/')
        };
        if !memchr::memmem::find_iter(text.as_bytes(), "experimental").any(may_ask) {
            return Language::Solidity;
        }
        let mut lexer = Lexer::new(text, Language::Solidity);
        let mut last = [""; 3];
        while last != ["pragma", "experimental", "next"] {
            let token = lexer.next_token();
            if matches!(token.kind, TokenKind::End | TokenKind::Illegal(_)) {
                return Language::Solidity;
            }
            last = [
                last[1],
                last[2],
                text[token.start as usize..token.end as usize].trim_matches(['"', '\'']),
            ];
        }
        Language::Next
    }
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, language: Language) -> Self {
        Lexer {
            text,
            at: 0,
            language,
            is_after_dot: false,
            doc: None,
        }
    }

    /// Goes on from `offset` in another language.
    pub(crate) fn restart(&mut self, offset: u32, language: Language) {
        self.at = offset as usize;
        self.language = language;
    }

    pub(crate) fn next_token(&mut self) -> Token {
        self.doc = None;
        loop {
            self.skip_while(is_space);
            let start = self.at;
            let outcome = match (self.byte(0), self.byte(1)) {
                (b'/', b'/' | b'*') => match self.comment() {
                    Ok(()) => continue,
                    Err(fault) => Err(fault),
                },
                (b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', _) => self.word(),
                (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number().map(|()| TokenKind::Number),
                (b'"' | b'\'', _) => self.string(StringKind::Plain),
                _ if start >= self.text.len() => Ok(TokenKind::End),
                _ => self.punctuation(),
            };
            self.is_after_dot = outcome == Ok(TokenKind::Dot);
            return Token {
                kind: outcome.unwrap_or_else(TokenKind::Illegal),
                start: start as u32,
                end: self.at as u32,
            };
        }
    }

    /// The byte so far ahead, or zero past the end.
    #[inline]
    fn byte(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.at + ahead)
            .copied()
            .unwrap_or(0)
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    fn skip_while(&mut self, accepts: impl Fn(u8) -> bool) {
        let rest = self.rest();
        self.at += rest
            .iter()
            .position(|&byte| !accepts(byte))
            .unwrap_or(rest.len());
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte(0) == byte;
        self.at += usize::from(found);
        found
    }

    fn word(&mut self) -> Result<TokenKind, Fault> {
        let start = self.at;
        let classes = if self.language == Language::Yul {
            WORD | DOT
        } else {
            WORD
        };
        self.skip_while(|byte| CLASSES[usize::from(byte)] & classes != 0);
        match (&self.text[start..self.at], self.language) {
            ("hex", _) => self.string(StringKind::Hex),
            ("unicode", Language::Solidity | Language::Next) => self.string(StringKind::Unicode),
            (word, Language::Next) if !self.is_after_dot => Ok(TokenKind::of_next_word(word)),
            (word, Language::Solidity | Language::Next) => Ok(TokenKind::of_solidity_word(word)),
            (word, Language::Yul) => Ok(TokenKind::of_yul_word(word)),
        }
    }

    fn punctuation(&mut self) -> Result<TokenKind, Fault> {
        let first = self.byte(0);
        self.at += 1;
        Ok(match first {
            b'(' => TokenKind::LParen,
            b')' => TokenKind::RParen,
            b'[' => TokenKind::LBracket,
            b']' => TokenKind::RBracket,
            b'{' => TokenKind::LBrace,
            b'}' => TokenKind::RBrace,
            b';' => TokenKind::Semicolon,
            b',' => TokenKind::Comma,
            b'.' => TokenKind::Dot,
            b'?' => TokenKind::Question,
            b'~' => TokenKind::Tilde,
            b':' if self.eat(b'=') => TokenKind::YulAssign,
            b':' => TokenKind::Colon,
            b'=' if self.eat(b'=') => TokenKind::Binary(BinaryOp::Eq),
            b'=' if self.eat(b'>') => TokenKind::DoubleArrow,
            b'=' => TokenKind::Assign,
            b'!' if self.eat(b'=') => TokenKind::Binary(BinaryOp::Ne),
            b'!' => TokenKind::Not,
            b'<' if self.eat(b'=') => TokenKind::Binary(BinaryOp::Le),
            b'<' if self.eat(b'<') => self.operator(BinaryOp::Shl),
            b'<' => TokenKind::Binary(BinaryOp::Lt),
            b'>' if self.eat(b'=') => TokenKind::Binary(BinaryOp::Ge),
            b'>' if !self.eat(b'>') => TokenKind::Binary(BinaryOp::Gt),
            b'>' if self.eat(b'>') => self.operator(BinaryOp::UnsignedShr),
            b'>' => self.operator(BinaryOp::Shr),
            b'+' if self.eat(b'+') => TokenKind::Increment,
            b'+' => self.operator(BinaryOp::Add),
            b'-' if self.eat(b'-') => TokenKind::Decrement,
            b'-' if self.eat(b'>') => TokenKind::Arrow,
            b'-' => self.operator(BinaryOp::Sub),
            b'*' if self.eat(b'*') => TokenKind::Binary(BinaryOp::Pow),
            b'*' => self.operator(BinaryOp::Mul),
            b'/' => self.operator(BinaryOp::Div),
            b'%' => self.operator(BinaryOp::Mod),
            b'&' if self.eat(b'&') => TokenKind::Binary(BinaryOp::And),
            b'&' => self.operator(BinaryOp::BitAnd),
            b'|' if self.eat(b'|') => TokenKind::Binary(BinaryOp::Or),
            b'|' => self.operator(BinaryOp::BitOr),
            b'^' => self.operator(BinaryOp::BitXor),
            _ => {
                return Err(Fault::of_stray(
                    self.text
                        .get(self.at - 1..)
                        .and_then(|rest| rest.chars().next()),
                ));
            }
        })
    }

    /// An operator that has a form with `=`.
    fn operator(&mut self, op: BinaryOp) -> TokenKind {
        if self.eat(b'=') {
            TokenKind::Compound(op)
        } else {
            TokenKind::Binary(op)
        }
    }

    /// Checks that the text since `start` closes each direction override that it opens, and no other.
    fn check_text_direction(&mut self, start: usize) -> Result<(), Fault> {
        let bytes = &self.text.as_bytes()[start..self.at];
        let mut open = 0usize;
        for offset in memchr::memchr_iter(0xe2, bytes) {
            match bytes[offset + 1..] {
                [0x80, 0xaa | 0xab | 0xad | 0xae, ..] => open += 1,
                [0x80, 0xac, ..] if open > 0 => open -= 1,
                [0x80, 0xac, ..] => {
                    self.at = start + offset;
                    return Err(Fault::TextDirection);
                }
                _ => {}
            }
        }
        if open == 0 {
            Ok(())
        } else {
            Err(Fault::TextDirection)
        }
    }
}

/// Whether `bytes` starts with anything that an editor may show as the end of a line.
fn starts_with_line_break(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0x0a..=0x0d, ..] | [0xc2, 0x85, ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]
    )
}

/// The length of the LF, CR or CRLF that `bytes` starts with, or zero.
fn newline_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}
