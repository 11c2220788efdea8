//! Splits text into tokens.
//!
//! The parser asks for one token at a time, because inline assembly changes the rules in the middle
//! of a file. A malformed token is an ordinary token that carries its [`LexError`]. It ends where
//! the error was noticed, which may be within a multi-byte character.

mod comment;
mod literal;

use std::ops::Range;

pub(crate) use comment::write_doc_text;
pub(crate) use literal::decode_string;

use crate::ast::{BinaryOp, StringKind};
use crate::lex_error::LexError;
use crate::token::{Token, TokenKind};

/// The language whose keywords and identifiers the lexer recognizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grammar {
    Solidity,
    /// Solidity with `pragma experimental next`.
    Next,
    Yul,
}

/// A position in a file. It is cheap to clone, which is how the parser looks ahead.
#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    /// The next byte to read.
    offset: usize,
    grammar: Grammar,
    /// Whether the last token was a dot. The keywords of `next` are ordinary names there, so that
    /// `account.code` keeps its meaning.
    is_after_dot: bool,
    /// The range of the last NatSpec comment before the latest token.
    pub(crate) doc: Option<Range<usize>>,
}

/// The class of the bytes that an identifier consists of.
const WORD: u8 = 1;
/// The class of the dot, which is part of an identifier in Yul only.
const DOT: u8 = 2;
/// The class of the bytes of an identifier that no keyword has: capital letters, `_` and `$`.
const NOT_IN_KEYWORDS: u8 = 4;

/// The class of each byte, as a bit mask.
const BYTE_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_lowercase() || byte.is_ascii_digit() {
            classes[byte as usize] = WORD;
        } else if byte.is_ascii_uppercase() || byte == b'_' || byte == b'$' {
            classes[byte as usize] = WORD | NOT_IN_KEYWORDS;
        }
        byte += 1;
    }
    classes[b'.' as usize] = DOT;
    classes
};

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\t' | b'\r')
}

const QUOTES: [char; 2] = ['"', '\''];

/// A quick test that saves most files from being lexed twice: whether the word `experimental` is
/// followed anywhere by `next` or by a comment.
fn may_enable_next(text: &str) -> bool {
    const KEYWORD: &str = "experimental";
    memchr::memmem::find_iter(text.as_bytes(), KEYWORD).any(|start| {
        let rest = text[start + KEYWORD.len()..].trim_start();
        let rest = rest.trim_start_matches(QUOTES);
        rest.starts_with("next") || rest.starts_with('/')
    })
}

impl Grammar {
    /// The grammar of a Solidity file. `pragma experimental next` holds for the whole file,
    /// wherever it stands.
    pub(crate) fn of_file(text: &str) -> Grammar {
        if !may_enable_next(text) {
            return Grammar::Solidity;
        }
        let mut lexer = Lexer::new(text, Grammar::Solidity);
        let mut window = [""; 3];
        while window != ["pragma", "experimental", "next"] {
            let token = lexer.next_token();
            if matches!(token.kind, TokenKind::End | TokenKind::Illegal(_)) {
                return Grammar::Solidity;
            }
            let word = text[token.start as usize..token.end as usize].trim_matches(QUOTES);
            window = [window[1], window[2], word];
        }
        Grammar::Next
    }
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, grammar: Grammar) -> Self {
        Lexer {
            text,
            offset: 0,
            grammar,
            is_after_dot: false,
            doc: None,
        }
    }

    /// Moves to `offset` and continues from there with the given grammar.
    pub(crate) fn restart(&mut self, offset: u32, grammar: Grammar) {
        self.offset = offset as usize;
        self.grammar = grammar;
    }

    /// Skips white space and comments, and reads one token. At the end of the text it returns
    /// [`TokenKind::End`] every time.
    pub(crate) fn next_token(&mut self) -> Token {
        self.doc = None;
        loop {
            self.skip_while(is_space);
            let start = self.offset;
            let outcome = match (self.peek_byte(0), self.peek_byte(1)) {
                (b'/', b'/' | b'*') => match self.skip_comment() {
                    Ok(()) => continue,
                    Err(error) => Err(error),
                },
                (b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', _) => self.scan_word(),
                (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => {
                    self.scan_number().map(|()| TokenKind::Number)
                }
                (b'"' | b'\'', _) => self.scan_string(StringKind::Plain),
                _ if start >= self.text.len() => Ok(TokenKind::End),
                _ => self.scan_punctuation(),
            };
            self.is_after_dot = matches!(outcome, Ok(TokenKind::Dot));
            return Token {
                kind: outcome.unwrap_or_else(TokenKind::Illegal),
                start: start as u32,
                end: self.offset as u32,
            };
        }
    }

    /// The byte that is `ahead` bytes after the next one, or zero past the end of the text.
    #[inline]
    fn peek_byte(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.offset + ahead)
            .copied()
            .unwrap_or(0)
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    #[inline]
    fn skip_while(&mut self, mut accepts: impl FnMut(u8) -> bool) {
        let rest = self.rest();
        self.offset += rest
            .iter()
            .position(|&byte| !accepts(byte))
            .unwrap_or(rest.len());
    }

    /// Consumes the next byte if it is `byte`, and returns whether it was.
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek_byte(0) == byte;
        self.offset += usize::from(found);
        found
    }

    /// Reads an identifier, a keyword, or a string with a prefix.
    fn scan_word(&mut self) -> Result<TokenKind, LexError> {
        let start = self.offset;
        let classes = if self.grammar == Grammar::Yul {
            WORD | DOT
        } else {
            WORD
        };
        let mut classes_seen = 0;
        self.skip_while(|byte| {
            let class = BYTE_CLASSES[usize::from(byte)];
            classes_seen |= class;
            class & classes != 0
        });
        if classes_seen & NOT_IN_KEYWORDS != 0 {
            return Ok(TokenKind::Ident);
        }
        match (&self.text[start..self.offset], self.grammar) {
            ("hex", _) => self.scan_string(StringKind::Hex),
            ("unicode", Grammar::Solidity | Grammar::Next) => self.scan_string(StringKind::Unicode),
            (word, Grammar::Next) if !self.is_after_dot => Ok(TokenKind::of_next_word(word)),
            (word, Grammar::Solidity | Grammar::Next) => Ok(TokenKind::of_solidity_word(word)),
            (word, Grammar::Yul) => Ok(TokenKind::of_yul_word(word)),
        }
    }

    /// Reads the longest operator or punctuation mark that starts here.
    fn scan_punctuation(&mut self) -> Result<TokenKind, LexError> {
        let first = self.peek_byte(0);
        self.offset += 1;
        // A guard consumes its byte when it matches, so the order of the arms matters.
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
            b'<' if self.eat(b'<') => self.scan_operator(BinaryOp::Shl),
            b'<' => TokenKind::Binary(BinaryOp::Lt),
            b'>' if self.eat(b'=') => TokenKind::Binary(BinaryOp::Ge),
            b'>' if !self.eat(b'>') => TokenKind::Binary(BinaryOp::Gt),
            b'>' if self.eat(b'>') => self.scan_operator(BinaryOp::UnsignedShr),
            b'>' => self.scan_operator(BinaryOp::Shr),
            b'+' if self.eat(b'+') => TokenKind::Increment,
            b'+' => self.scan_operator(BinaryOp::Add),
            b'-' if self.eat(b'-') => TokenKind::Decrement,
            b'-' if self.eat(b'>') => TokenKind::Arrow,
            b'-' => self.scan_operator(BinaryOp::Sub),
            b'*' if self.eat(b'*') => TokenKind::Binary(BinaryOp::Pow),
            b'*' => self.scan_operator(BinaryOp::Mul),
            b'/' => self.scan_operator(BinaryOp::Div),
            b'%' => self.scan_operator(BinaryOp::Mod),
            b'&' if self.eat(b'&') => TokenKind::Binary(BinaryOp::And),
            b'&' => self.scan_operator(BinaryOp::BitAnd),
            b'|' if self.eat(b'|') => TokenKind::Binary(BinaryOp::Or),
            b'|' => self.scan_operator(BinaryOp::BitOr),
            b'^' => self.scan_operator(BinaryOp::BitXor),
            _ => {
                let rest = self.text.get(self.offset - 1..).unwrap_or("");
                return Err(LexError::of_stray(rest.chars().next()));
            }
        })
    }

    /// Finishes an operator that is a compound assignment if `=` follows it.
    fn scan_operator(&mut self, op: BinaryOp) -> TokenKind {
        if self.eat(b'=') {
            TokenKind::Compound(op)
        } else {
            TokenKind::Binary(op)
        }
    }

    /// Checks that the Unicode direction marks in the text since `start` are balanced.
    ///
    /// U+202A, U+202B, U+202D and U+202E each open an embedding or override, and U+202C closes one.
    /// In UTF-8 they are `e2 80 aa` to `e2 80 ae`. One that stays open would make an editor reorder
    /// the code after it.
    fn check_text_direction(&mut self, start: usize) -> Result<(), LexError> {
        let bytes = &self.text.as_bytes()[start..self.offset];
        let mut open = 0usize;
        for offset in memchr::memchr_iter(0xe2, bytes) {
            match bytes[offset + 1..] {
                [0x80, 0xaa | 0xab | 0xad | 0xae, ..] => open += 1,
                [0x80, 0xac, ..] if open > 0 => open -= 1,
                [0x80, 0xac, ..] => {
                    self.offset = start + offset;
                    return Err(LexError::UnbalancedTextDirection);
                }
                _ => {}
            }
        }
        if open == 0 {
            Ok(())
        } else {
            Err(LexError::UnbalancedTextDirection)
        }
    }
}

/// Whether `bytes` starts with anything that an editor may show as the end of a line: LF, VT, FF,
/// CR, U+0085, U+2028 or U+2029.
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
