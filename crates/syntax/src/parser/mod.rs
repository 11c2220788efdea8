//! Recursive descent, with two tokens of lookahead, and more only to tell type arguments from a comparison.
//!
//! Tools key their data on solc's node ids and ranges, so both are reproduced, oddities included. An id
//! is drawn when a node is complete; where solc builds a node and drops it, an id is skipped.

mod declarations;
mod directives;
mod expressions;
mod generics;
mod patterns;
mod statements;
mod types;
mod variables;
mod yul;

use bumpalo_herd::Member;
use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, FileId, Phase, Span, code, with_stack};

use crate::ast::{Doc, Function, Ident, NodeId, Path, StringKind};
use crate::lexer::{self, Language, Lexer};
use crate::limits::{MAX_CHAIN, MAX_NESTING};
use crate::token::{Token, TokenKind};
use crate::yul::Dialect;
use crate::{Feature, Parsed, Target};

/// Proof that a fatal diagnostic has been recorded.
pub(crate) struct Abandoned;

type Parse<T> = Result<T, Abandoned>;

/// Items on their way to the arena.
type List<T> = smallvec::SmallVec<[T; 4]>;

/// What a link of a chain and a level of nesting take from a budget of [`MAX_CHAIN`].
const LINK: u32 = 1;
const LEVEL: u32 = MAX_CHAIN / MAX_NESTING;

pub(crate) struct Parser<'a, 'm> {
    arena: &'m Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
    language: Language,
    dialect: Dialect,
    lexer: Lexer<'a>,
    token: Token,
    previous_end: u32,
    last_id: u32,
    /// The budget spent on the way to the node being parsed, and to the deepest node within it so far.
    depth: u32,
    deepest: u32,
    in_modifier: bool,
    /// Within the code of a Yul object that has `@use-src`, the sources that it lists.
    debug_sources: Option<Vec<i32>>,
    lambdas: Vec<&'a Function<'a>>,
    diagnostics: Vec<Diagnostic>,
    doc_buffer: String,
}

impl<'a, 'm> Parser<'a, 'm> {
    pub(crate) fn new(
        arena: &'m Member<'a>,
        file: FileId,
        text: &'a str,
        target: Target,
        language: Language,
    ) -> Self {
        let mut lexer = Lexer::new(text, language);
        Parser {
            arena,
            file,
            text,
            target,
            dialect: Dialect {
                target,
                in_object: language == Language::Yul,
            },
            token: lexer.next_token(),
            lexer,
            previous_end: 0,
            last_id: 0,
            depth: 0,
            deepest: 0,
            in_modifier: false,
            debug_sources: None,
            lambdas: Vec::new(),
            language,
            diagnostics: Vec::new(),
            doc_buffer: String::new(),
        }
    }

    pub(crate) fn run<T: Copy>(
        mut self,
        root: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parsed<'a, T> {
        let tree = if self.text.len() > i32::MAX as usize {
            Err(self.fatal_at(
                code::NESTING_LIMIT,
                Span::whole_file(self.file),
                "A source file must be smaller than 2 GiB.",
            ))
        } else {
            root(&mut self)
        };
        let is_sound = !self.diagnostics.iter().any(Diagnostic::is_error);
        Parsed {
            tree: tree.ok().filter(|_| is_sound).map(|tree| self.alloc(tree)),
            diagnostics: self.diagnostics,
        }
    }

    #[inline]
    fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    #[inline]
    fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    #[inline]
    fn id(&mut self) -> NodeId {
        self.last_id += 1;
        NodeId(self.last_id)
    }

    fn is_next(&self) -> bool {
        self.language == Language::Next
    }

    fn has(&self, feature: Feature) -> bool {
        feature.is_available(self.target.release, self.is_next())
    }

    /// Stops at the current token if the release lacks `feature`.
    fn require_feature(&mut self, feature: Feature, code: ErrorCode) -> Parse<()> {
        if self.has(feature) {
            Ok(())
        } else {
            Err(self.fatal(code, feature.refusal(self.target.release)))
        }
    }

    // Tokens.

    #[inline]
    fn advance(&mut self) {
        self.previous_end = self.token.end;
        self.token = self.lexer.next_token();
        if self.debug_sources.is_some() {
            self.check_debug_comment();
        }
    }

    /// The kinds of the tokens after the current one.
    fn peek<const N: usize>(&self) -> [TokenKind; N] {
        let mut lexer = self.lexer.clone();
        std::array::from_fn(|_| lexer.next_token().kind)
    }

    /// Reads the current token again, in another language.
    fn switch_to(&mut self, language: Language) {
        self.lexer.restart(self.previous_end, language);
        self.token = self.lexer.next_token();
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Whether the current token is a word that is a keyword in this place only.
    fn at_word(&self, word: &str) -> bool {
        self.at(TokenKind::Ident) && self.token_text() == word
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn require(&mut self, kind: TokenKind) -> Parse<()> {
        if self.at(kind) {
            Ok(())
        } else {
            Err(self.expected(code::UNEXPECTED_TOKEN, kind.description()))
        }
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parse<()> {
        self.require(kind)?;
        self.advance();
        Ok(())
    }

    /// Empty for an illegal token that splits a character.
    fn token_text(&self) -> &'a str {
        self.text.get(self.here().range()).unwrap_or("")
    }

    #[inline]
    fn here(&self) -> Span {
        Span::new(self.file, self.token.start, self.token.end)
    }

    /// From `start` to the end of the last token taken.
    #[inline]
    fn since(&self, start: Span) -> Span {
        Span {
            end: self.previous_end,
            ..start
        }
    }

    // Small phrases.

    fn take_ident(&mut self) -> Ident<'a> {
        let ident = Ident {
            text: self.token_text(),
            span: self.here(),
        };
        self.advance();
        ident
    }

    fn ident(&mut self) -> Parse<Ident<'a>> {
        self.require(TokenKind::Ident)?;
        Ok(self.take_ident())
    }

    fn optional_ident(&mut self) -> Option<Ident<'a>> {
        self.at(TokenKind::Ident).then(|| self.take_ident())
    }

    fn path(&mut self) -> Parse<Path<'a>> {
        let segments = self.separated(TokenKind::Dot, Self::ident)?;
        Ok(Path {
            id: self.id(),
            span: self.since(segments[0].span),
            segments,
        })
    }

    /// One or more items with a separator between them.
    fn separated<T: Copy>(
        &mut self,
        by: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<&'a [T]> {
        let mut items = List::new();
        items.push(item(self)?);
        while self.eat(by) {
            items.push(item(self)?);
        }
        Ok(self.slice(&items))
    }

    /// Any number of items with commas between them, and the token that closes the list.
    fn list<T: Copy>(
        &mut self,
        close: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<&'a [T]> {
        let mut items = List::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(TokenKind::Comma) {
                return Err(self.expected(
                    code::UNEXPECTED_TOKEN,
                    &format!("`,` or {}", close.description()),
                ));
            }
            items.push(item(self)?);
        }
        Ok(self.slice(&items))
    }

    /// Any number of items between braces.
    fn braced<T: Copy>(&mut self, mut item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<&'a [T]> {
        self.expect(TokenKind::LBrace)?;
        let mut items = List::new();
        while !self.eat(TokenKind::RBrace) {
            items.push(item(self)?);
        }
        Ok(self.slice(&items))
    }

    /// Takes the current token, which is a string of this kind.
    fn take_string(&mut self, kind: StringKind) -> &'a [u8] {
        let token = self.token_text();
        self.advance();
        if kind == StringKind::Plain && !token.contains('\\') {
            return &token.as_bytes()[1..token.len() - 1];
        }
        let mut bytes = Vec::with_capacity(token.len());
        lexer::decode_string(token, kind, &mut bytes);
        self.slice(&bytes)
    }

    /// Takes a string that names something. Escapes that make it invalid UTF-8 leave replacement characters.
    fn take_string_as_text(&mut self, kind: StringKind) -> &'a str {
        let bytes = self.take_string(kind);
        str::from_utf8(bytes)
            .unwrap_or_else(|_| self.arena.alloc_str(&String::from_utf8_lossy(bytes)))
    }

    fn plain_string(&mut self) -> Parse<&'a str> {
        self.require(TokenKind::String(StringKind::Plain))?;
        Ok(self.take_string_as_text(StringKind::Plain))
    }

    /// The text of the NatSpec comment before the current token, if it has any.
    #[inline]
    fn doc_text(&mut self) -> Option<&'a str> {
        let range = self.lexer.doc.clone()?;
        self.doc_buffer.clear();
        lexer::doc_text(&self.text[range], &mut self.doc_buffer);
        (!self.doc_buffer.is_empty()).then(|| &*self.arena.alloc_str(&self.doc_buffer))
    }

    fn doc(&mut self) -> Option<Doc<'a>> {
        let text = self.doc_text()?;
        let range = self.lexer.doc.take()?;
        Some(Doc {
            id: self.id(),
            span: Span::new(self.file, range.start as u32, range.end as u32),
            text,
        })
    }

    /// The same where older releases read no comment, and so give it no node id.
    fn doc_since(&mut self, feature: Feature) -> Option<Doc<'a>> {
        if self.has(feature) { self.doc() } else { None }
    }

    // Depth.

    /// Parses a child of the current node, at the given cost in depth.
    #[inline]
    fn descend<T>(&mut self, cost: u32, child: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let deepest_sibling = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += cost;
        self.deepen(cost)?;
        let child = with_stack(|| child(self));
        self.depth -= cost;
        self.deepest = self.deepest.max(deepest_sibling);
        child
    }

    /// Accounts for a new node above everything parsed since the last descent.
    #[inline]
    fn deepen(&mut self, cost: u32) -> Parse<()> {
        self.deepest += cost;
        if self.deepest <= MAX_CHAIN {
            Ok(())
        } else {
            Err(self.too_deep())
        }
    }

    #[cold]
    fn too_deep(&mut self) -> Abandoned {
        let message = format!(
            "The code is too deep here: the limit is {MAX_NESTING} levels of nesting, or {MAX_CHAIN} links in a chain \
             of operators or `else if`. Move a part of it into a variable or a function."
        );
        self.fatal(code::NESTING_LIMIT, message)
    }

    // Diagnostics.

    #[cold]
    fn report(&mut self, kind: ErrorType, code: ErrorCode, span: Span, message: impl Into<String>) {
        self.diagnostics
            .push(Diagnostic::new(Phase::Parse, kind, code, span, message));
    }

    /// Reports an error at the current token, and goes on.
    fn error(&mut self, code: ErrorCode, message: impl Into<String>) {
        self.report(ErrorType::Parser, code, self.here(), message);
    }

    #[cold]
    fn fatal_at(&mut self, code: ErrorCode, span: Span, message: impl Into<String>) -> Abandoned {
        self.diagnostics
            .push(Diagnostic::new(Phase::Parse, ErrorType::Parser, code, span, message).fatal());
        Abandoned
    }

    fn fatal(&mut self, code: ErrorCode, message: impl Into<String>) -> Abandoned {
        self.fatal_at(code, self.here(), message)
    }

    #[cold]
    fn expected(&mut self, code: ErrorCode, wanted: &str) -> Abandoned {
        let text = self.token_text();
        let found = match self.token.kind {
            TokenKind::Illegal(fault) => return self.fatal(code, fault.message()),
            TokenKind::End | TokenKind::String(_) => self.token.kind.description().to_owned(),
            TokenKind::Number => "a number".to_owned(),
            TokenKind::Reserved => format!("the reserved word `{text}`"),
            TokenKind::Ident => format!("`{text}`"),
            _ if text.starts_with(char::is_alphabetic) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        self.fatal(code, format!("Expected {wanted} here, but found {found}."))
    }

    /// Takes a specifier, of which a declaration may have only one.
    fn specifier<T>(&mut self, slot: &mut Option<T>, value: T, code: ErrorCode, what: &str) {
        if slot.is_some() {
            self.repeated(code, what);
        }
        slot.get_or_insert(value);
        self.advance();
    }

    #[cold]
    fn repeated(&mut self, code: ErrorCode, what: &str) {
        self.error(
            code,
            format!("This declaration already has {what}. Keep only one."),
        );
    }
}
