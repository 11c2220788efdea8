//! Splits text into lines, and reads the tokens of one line.

use std::fmt;

use ferrosol_source::{FileId, Span};
use rustc_hash::FxHashMap;

use super::mnemonic::is_word_character;
use crate::{FuncId, U256};

/// The first error in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The number of the line, counted from 1.
    pub line: usize,
    /// The line's place in its file, or [`Span::NONE`] if the text has no file.
    pub span: Span,
    /// What was expected, or what is wrong.
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;
/// What each name that has been defined stands for.
pub(super) type NameTable<'a, Id> = FxHashMap<&'a str, Id>;

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

/// The lines of a text that are neither empty nor only a comment.
pub(super) fn split_lines(text: &str, file: Option<FileId>) -> Vec<LineCursor<'_>> {
    let mut lines = Vec::new();
    let mut line_end = 0;
    for (whole_line, number) in text.split_inclusive('\n').zip(1..) {
        line_end += whole_line.len();
        let rest = whole_line.trim();
        let start = line_end - whole_line.trim_start().len();
        let span = match file {
            Some(file) => Span::new(file, start as u32, (start + rest.len()) as u32),
            None => Span::NONE,
        };
        let line = LineCursor { rest, number, span };
        if !line.is_at_end() {
            lines.push(line);
        }
    }
    lines
}

/// The part of a line that has not been read yet. It never starts with white space.
#[derive(Clone, Copy)]
pub(super) struct LineCursor<'a> {
    pub rest: &'a str,
    /// The line's number, counted from 1.
    number: usize,
    pub span: Span,
}

impl<'a> LineCursor<'a> {
    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError {
            line: self.number,
            span: self.span,
            message: message.into(),
        }
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        self.error(format!("expected {what}, found `{}`", self.rest))
    }

    /// Whether nothing but a comment is left.
    pub(super) fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    /// Requires the end of the line.
    pub(super) fn finish(&self) -> Result<()> {
        if self.is_at_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    /// Skips `symbol` if it comes next, and returns whether it did.
    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(symbol) else {
            return false;
        };
        self.rest = rest.trim_start();
        true
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    pub(super) fn peek_word(&self) -> &'a str {
        let end = self.rest.find(|character| !is_word_character(character));
        &self.rest[..end.unwrap_or(self.rest.len())]
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    /// Reads the next word and converts it. If that fails, the error says that `what` was expected.
    pub(super) fn word_as<T>(
        &mut self,
        what: &str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(what));
        }
        let meaning = read(word).ok_or_else(|| self.expected(what))?;
        self.eat(word);
        Ok(meaning)
    }

    pub(super) fn word(&mut self) -> Result<&'a str> {
        self.word_as("a name", Some)
    }

    /// Reads a decimal or hexadecimal number, which may be negative.
    pub(super) fn constant(&mut self) -> Result<U256> {
        let negative = self.eat("-");
        let word: U256 = self.word_as("a number", |word| word.parse().ok())?;
        Ok(if negative { word.wrapping_neg() } else { word })
    }

    pub(super) fn bytes(&mut self) -> Result<Box<[u8]>> {
        self.word_as("hexadecimal bytes", |word| const_hex::decode(word).ok())
            .map(Vec::into_boxed_slice)
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let quoted = self
            .rest
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'));
        let read = quoted.and_then(|(escaped, rest)| Some((unescape(escaped)?, rest)));
        let (string, rest) = read.ok_or_else(|| self.expected("a string"))?;
        self.rest = rest.trim_start();
        Ok(string)
    }

    /// Requires the number that an object, a blob or a symbol must have, since they come in order.
    pub(super) fn expect_index(&mut self, index: usize) -> Result<()> {
        let is_index = |word: &str| (word.parse() == Ok(index)).then_some(());
        self.word_as(&format!("the number {index}"), is_index)
    }

    /// Reads `@` and the name of a function.
    pub(super) fn callee(&mut self, functions: &NameTable<FuncId>) -> Result<FuncId> {
        self.expect("@")?;
        self.word_as("a function that is defined", |name| {
            functions.get(name).copied()
        })
    }

    /// Reads items with commas between them, up to a closing parenthesis or the end of the line.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut more = !self.is_at_end() && !self.rest.starts_with(')');
        while more {
            items.push(item(self)?);
            more = self.eat(",");
        }
        Ok(items)
    }

    /// Reads a list in parentheses, which may be left out if it is empty.
    pub(super) fn parenthesized_list<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }

    /// Tries to read `prefix` and then `symbol`. If either fails, nothing is consumed.
    pub(super) fn try_prefix<T>(
        &mut self,
        symbol: &str,
        prefix: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        let mut ahead = *self;
        let found = prefix(&mut ahead).ok()?;
        if !ahead.eat(symbol) {
            return None;
        }
        *self = ahead;
        Some(found)
    }

    /// Binds a name that this line introduces, which must be new.
    pub(super) fn define<Id>(
        &self,
        names: &mut NameTable<'a, Id>,
        name: &'a str,
        id: Id,
    ) -> Result<()> {
        match names.insert(name, id) {
            Some(_) => Err(self.error(format!("`{name}` is defined twice"))),
            None => Ok(()),
        }
    }
}

/// Decodes a string in which `%` and two hex digits stand for a byte.
fn unescape(escaped: &str) -> Option<String> {
    let mut pieces = escaped.split('%');
    let mut bytes: Vec<u8> = pieces.next()?.into();
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    String::from_utf8(bytes).ok()
}
