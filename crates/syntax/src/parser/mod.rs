//! A recursive-descent parser for Solidity and Yul.
//!
//! It looks two tokens ahead, and further only to tell type arguments from a comparison. This file
//! has the parser's state and its primitives, and each submodule has one part of the grammar.
//!
//! | Method | What it does |
//! |---|---|
//! | `at_*` | Tests the current token and consumes nothing |
//! | `eat*` | Consumes a construct if it is next, and returns whether it was |
//! | `take_*` | Consumes what the caller has already recognized, and cannot fail |
//! | `parse_*` | Parses a construct that starts at the current token |
//! | `make_*` | Builds a node and gives it the next id |
//!
//! Tools key their data on solc's node ids and source ranges, so both are reproduced, oddities
//! included. A node gets its id when it is complete. Where solc builds a node and then drops it, an
//! id is skipped. The order of the calls of `next_id` is therefore part of the output.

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
use crate::lexer::{self, Grammar, Lexer};
use crate::limits::{MAX_CHAIN, MAX_NESTING};
use crate::token::{Token, TokenKind};
use crate::yul::Dialect;
use crate::{Feature, Parsed, Target};

/// Proof that a fatal diagnostic has been recorded.
pub(crate) struct Abandoned;

type ParseResult<T> = Result<T, Abandoned>;

/// A buffer for items that are then copied to the arena.
type SmallList<T> = smallvec::SmallVec<[T; 4]>;

/// What one link of a chain takes from the depth budget, which is [`MAX_CHAIN`].
const CHAIN_COST: u32 = 1;
/// What one level of nesting takes from the depth budget.
const NESTING_COST: u32 = MAX_CHAIN / MAX_NESTING;

/// The state of parsing one file.
pub(crate) struct Parser<'a, 'm> {
    arena: &'m Member<'a>,
    file: FileId,
    text: &'a str,
    target: Target,
    /// The grammar of the file. Within inline assembly, the lexer uses Yul's instead.
    grammar: Grammar,
    dialect: Dialect,
    lexer: Lexer<'a>,
    /// The current token, which has not been consumed.
    token: Token,
    /// Where the last consumed token ends.
    previous_end: u32,
    last_id: u32,
    /// The depth budget that is spent on the path from the root to the current node.
    depth: u32,
    /// The budget that is spent on the path to the deepest descendant of the current node so far.
    deepest: u32,
    /// Whether `_` is the placeholder statement here.
    in_modifier: bool,
    /// Within the code of a Yul object that has `@use-src`, the sources that it lists.
    debug_sources: Option<Vec<i32>>,
    /// The lambdas that have been parsed so far.
    lambdas: Vec<&'a Function<'a>>,
    /// Each `address view` and `address pure` so far.
    invalid_address_types: Vec<Span>,
    diagnostics: Vec<Diagnostic>,
    /// Scratch space for the text of NatSpec comments, kept to save allocations.
    doc_buffer: String,
}

impl<'a, 'm> Parser<'a, 'm> {
    pub(crate) fn new(
        arena: &'m Member<'a>,
        file: FileId,
        text: &'a str,
        target: Target,
        grammar: Grammar,
    ) -> Self {
        let mut lexer = Lexer::new(text, grammar);
        Parser {
            arena,
            file,
            text,
            target,
            dialect: Dialect {
                target,
                in_object: grammar == Grammar::Yul,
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
            invalid_address_types: Vec::new(),
            grammar,
            diagnostics: Vec::new(),
            doc_buffer: String::new(),
        }
    }

    /// Parses the whole file with `root`.
    pub(crate) fn run<T: Copy>(
        mut self,
        root: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> Parsed<'a, T> {
        let result = root(&mut self);
        let has_errors = self.diagnostics.iter().any(Diagnostic::is_error);
        let tree = match result {
            Ok(tree) if !has_errors => Some(self.alloc(tree)),
            _ => None,
        };
        Parsed {
            tree,
            diagnostics: self.diagnostics,
        }
    }

    #[inline]
    fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    #[inline]
    fn alloc_slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    #[inline]
    fn next_id(&mut self) -> NodeId {
        self.last_id += 1;
        NodeId(self.last_id)
    }

    fn is_next(&self) -> bool {
        self.grammar == Grammar::Next
    }

    fn has_feature(&self, feature: Feature) -> bool {
        feature.is_available(self.target.release, self.is_next())
    }

    /// Reports a fatal error at the current token if the release lacks `feature`.
    fn require_feature(&mut self, feature: Feature, code: ErrorCode) -> ParseResult<()> {
        if self.has_feature(feature) {
            Ok(())
        } else {
            Err(self.fatal(code, feature.unavailable_message(self.target.release)))
        }
    }

    // Tokens.

    /// Consumes the current token.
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

    /// Reads the current token again from `previous_end`, with the given grammar.
    fn relex_as(&mut self, grammar: Grammar) {
        self.lexer.restart(self.previous_end, grammar);
        self.token = self.lexer.next_token();
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Whether the current token is the contextual keyword `word`, which is an identifier
    /// elsewhere.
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

    /// Checks the kind of the current token, without consuming it.
    #[inline]
    fn require(&mut self, kind: TokenKind) -> ParseResult<()> {
        if self.at(kind) {
            Ok(())
        } else {
            Err(self.expected(code::UNEXPECTED_TOKEN, kind.description()))
        }
    }

    /// Checks the kind of the current token, and consumes it.
    #[inline]
    fn expect(&mut self, kind: TokenKind) -> ParseResult<()> {
        self.require(kind)?;
        self.advance();
        Ok(())
    }

    /// Consumes the contextual keyword `word`.
    fn expect_word(&mut self, word: &str, code: ErrorCode) -> ParseResult<()> {
        if !self.at_word(word) {
            return Err(self.expected(code, &format!("`{word}`")));
        }
        self.advance();
        Ok(())
    }

    /// The text of the current token. It is empty for an illegal token that splits a character.
    fn token_text(&self) -> &'a str {
        self.text.get(self.token_span().range()).unwrap_or("")
    }

    #[inline]
    fn token_span(&self) -> Span {
        Span::new(self.file, self.token.start, self.token.end)
    }

    /// The range from `start` to the end of the last consumed token.
    #[inline]
    fn span_from(&self, start: Span) -> Span {
        Span {
            end: self.previous_end,
            ..start
        }
    }

    // Names, lists, strings and NatSpec comments.

    /// Consumes the current token, whatever its kind, and returns its text and span.
    fn take_ident(&mut self) -> Ident<'a> {
        let ident = Ident {
            text: self.token_text(),
            span: self.token_span(),
        };
        self.advance();
        ident
    }

    fn parse_ident(&mut self) -> ParseResult<Ident<'a>> {
        self.require(TokenKind::Ident)?;
        Ok(self.take_ident())
    }

    fn parse_optional_ident(&mut self) -> Option<Ident<'a>> {
        self.at(TokenKind::Ident).then(|| self.take_ident())
    }

    fn parse_path(&mut self) -> ParseResult<Path<'a>> {
        let segments = self.parse_separated(TokenKind::Dot, Self::parse_ident)?;
        Ok(Path {
            id: self.next_id(),
            span: self.span_from(segments[0].span),
            segments,
        })
    }

    /// One or more items with a separator between them.
    fn parse_separated<T: Copy>(
        &mut self,
        separator: TokenKind,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<&'a [T]> {
        let mut items = SmallList::new();
        items.push(item(self)?);
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(self.alloc_slice(&items))
    }

    /// Any number of items with commas between them, and the token that closes the list.
    fn parse_list<T: Copy>(
        &mut self,
        close: TokenKind,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<&'a [T]> {
        let mut items = SmallList::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(TokenKind::Comma) {
                return Err(self.expected(
                    code::UNEXPECTED_TOKEN,
                    &format!("`,` or {}", close.description()),
                ));
            }
            items.push(item(self)?);
        }
        Ok(self.alloc_slice(&items))
    }

    /// Any number of items between braces.
    fn parse_braced<T: Copy>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<&'a [T]> {
        self.expect(TokenKind::LBrace)?;
        let mut items = SmallList::new();
        while !self.eat(TokenKind::RBrace) {
            items.push(item(self)?);
        }
        Ok(self.alloc_slice(&items))
    }

    /// Consumes the current token, which is a string of this kind, and returns its decoded bytes.
    fn take_string(&mut self, kind: StringKind) -> &'a [u8] {
        let token = self.token_text();
        self.advance();
        if kind == StringKind::Plain && !token.contains('\\') {
            return &token.as_bytes()[1..token.len() - 1];
        }
        let mut bytes = Vec::with_capacity(token.len());
        lexer::decode_string(token, kind, &mut bytes);
        self.alloc_slice(&bytes)
    }

    /// Consumes a string that names something. Bytes that are not valid UTF-8 become replacement
    /// characters.
    fn take_string_as_text(&mut self, kind: StringKind) -> &'a str {
        let bytes = self.take_string(kind);
        str::from_utf8(bytes)
            .unwrap_or_else(|_| self.arena.alloc_str(&String::from_utf8_lossy(bytes)))
    }

    fn parse_plain_string(&mut self) -> ParseResult<&'a str> {
        self.require(TokenKind::String(StringKind::Plain))?;
        Ok(self.take_string_as_text(StringKind::Plain))
    }

    /// The text of the NatSpec comment before the current token, if it has any.
    #[inline]
    fn doc_text(&mut self) -> Option<&'a str> {
        let range = self.lexer.doc.clone()?;
        self.doc_buffer.clear();
        lexer::write_doc_text(&self.text[range], &mut self.doc_buffer);
        (!self.doc_buffer.is_empty()).then(|| &*self.arena.alloc_str(&self.doc_buffer))
    }

    /// Makes a node of the NatSpec comment before the current token, unless it is empty.
    fn take_doc(&mut self) -> Option<Doc<'a>> {
        let text = self.doc_text()?;
        let range = self.lexer.doc.take()?;
        Some(Doc {
            id: self.next_id(),
            span: Span::new(self.file, range.start as u32, range.end as u32),
            text,
        })
    }

    /// Like [`Self::take_doc`], for a place where older releases ignore the comment and give it no
    /// id.
    fn take_doc_if_available(&mut self, feature: Feature) -> Option<Doc<'a>> {
        if self.has_feature(feature) {
            self.take_doc()
        } else {
            None
        }
    }

    // Depth.

    /// Parses a child of the current node, at the given cost in depth.
    #[inline]
    fn descend<T>(
        &mut self,
        cost: u32,
        child: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        let deepest_sibling = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += cost;
        self.deepen(cost)?;
        let child = with_stack(|| child(self));
        self.depth -= cost;
        self.deepest = self.deepest.max(deepest_sibling);
        child
    }

    /// Accounts for a new node above everything that was parsed since the last descent.
    ///
    /// A left-associative chain such as `a + b + c` is parsed in a loop, so its tree grows at the
    /// top. Each new node moves all earlier ones further from the root.
    #[inline]
    fn deepen(&mut self, cost: u32) -> ParseResult<()> {
        self.deepest += cost;
        if self.deepest <= MAX_CHAIN {
            Ok(())
        } else {
            Err(self.report_too_deep())
        }
    }

    #[cold]
    fn report_too_deep(&mut self) -> Abandoned {
        let message = format!(
            "The code is too deep here: the limit is {MAX_NESTING} levels of nesting, or \
             {MAX_CHAIN} links in a chain of operators or `else if`. \
             Move a part of it into a variable or a function."
        );
        self.fatal(code::NESTING_LIMIT, message)
    }

    // Diagnostics.

    #[cold]
    fn report(&mut self, kind: ErrorType, code: ErrorCode, span: Span, message: impl Into<String>) {
        self.diagnostics
            .push(Diagnostic::new(Phase::Parse, kind, code, span, message));
    }

    /// Reports an error at the current token. Parsing continues.
    fn error(&mut self, code: ErrorCode, message: impl Into<String>) {
        self.report(ErrorType::Parser, code, self.token_span(), message);
    }

    /// Reports an error after which the file is abandoned.
    #[cold]
    fn fatal_at(&mut self, code: ErrorCode, span: Span, message: impl Into<String>) -> Abandoned {
        self.diagnostics
            .push(Diagnostic::new(Phase::Parse, ErrorType::Parser, code, span, message).fatal());
        Abandoned
    }

    fn fatal(&mut self, code: ErrorCode, message: impl Into<String>) -> Abandoned {
        self.fatal_at(code, self.token_span(), message)
    }

    /// Reports the fatal error that the current token is not what the grammar needs here.
    #[cold]
    fn expected(&mut self, code: ErrorCode, wanted: &str) -> Abandoned {
        let text = self.token_text();
        let found = match self.token.kind {
            TokenKind::Illegal(error) => return self.fatal(code, error.message()),
            TokenKind::End | TokenKind::String(_) => self.token.kind.description().to_owned(),
            TokenKind::Number => "a number".to_owned(),
            TokenKind::Reserved => format!("the reserved word `{text}`"),
            TokenKind::Ident => format!("`{text}`"),
            _ if text.starts_with(char::is_alphabetic) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        self.fatal(code, format!("Expected {wanted} here, but found {found}."))
    }

    /// Consumes a specifier that a declaration may have only once. The first one is kept.
    fn take_specifier<T>(&mut self, slot: &mut Option<T>, value: T, code: ErrorCode, what: &str) {
        if slot.is_some() {
            self.report_repeated(code, what);
        }
        slot.get_or_insert(value);
        self.advance();
    }

    #[cold]
    fn report_repeated(&mut self, code: ErrorCode, what: &str) {
        self.error(
            code,
            format!("This declaration already has {what}. Keep only one."),
        );
    }
}
