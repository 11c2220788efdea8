//! Files, their licence, and the directives `pragma`, `import` and `using`.

use ferrosol_source::{ErrorType, Span, code};
use ferrosol_target::Release;

use super::variables::VariableRole;
use super::{ParseResult, Parser};
use crate::Feature;
use crate::ast::{
    AttachedFunctions, BinaryOp, Ident, Import, ImportKind, ImportedSymbol, Item, Path, Pragma,
    SourceUnit, StringKind, Using,
};
use crate::token::TokenKind;
use crate::version_range::VersionRange;

const LICENSE_MARK: &str = "SPDX-License-Identifier:";

/// The operators that `using` can define.
const CLASSIC_OPERATORS: &[&str] = &[
    "|", "&", "^", "~", "+", "-", "*", "/", "%", "==", "!=", "<", ">", "<=", ">=",
];
/// The operators that the `next` language adds to those.
const NEXT_OPERATORS: &[&str] = &["<<", ">>", "**", "[]", "[]="];

impl<'a> Parser<'a, '_> {
    pub(crate) fn parse_source_unit(&mut self) -> ParseResult<SourceUnit<'a>> {
        let start = self.token_span();
        let mut items = Vec::new();
        let mut licenses = Vec::new();
        loop {
            // Only comments between top-level items can state the licence.
            let gap = self.previous_end as usize..self.token.start as usize;
            find_licenses(&self.text.as_bytes()[gap], &mut licenses);
            if self.at(TokenKind::End) {
                break;
            }
            items.push(self.parse_file_item()?);
        }
        let license = self.choose_license(&licenses);
        let items = self.alloc_slice(&items);
        let lambdas = self.alloc_slice(&self.lambdas);
        Ok(SourceUnit {
            id: self.next_id(),
            span: start.to(self.token_span()),
            license,
            items,
            is_next: self.is_next(),
            lambdas,
            invalid_address_types: self.alloc_slice(&self.invalid_address_types),
        })
    }

    fn parse_file_item(&mut self) -> ParseResult<Item<'a>> {
        match self.token.kind {
            TokenKind::Type => {
                self.require_feature(Feature::VALUE_TYPES, code::EXPECTED_TOP_LEVEL_ITEM)?
            }
            TokenKind::Using => {
                self.require_feature(Feature::USING_AT_FILE_LEVEL, code::EXPECTED_TOP_LEVEL_ITEM)?
            }
            TokenKind::Event => {
                self.require_feature(Feature::FILE_LEVEL_EVENTS, code::EXPECTED_TOP_LEVEL_ITEM)?
            }
            _ => {}
        }
        match self.token.kind {
            TokenKind::Pragma => self.parse_pragma(),
            TokenKind::Import => self.parse_import(),
            TokenKind::Abstract
            | TokenKind::Contract
            | TokenKind::Interface
            | TokenKind::Library => self.parse_contract(),
            TokenKind::Function => self.parse_function_item(),
            TokenKind::Trait => self.parse_trait_item(),
            TokenKind::Impl => self.parse_impl_item(),
            _ => match self.parse_common_item()? {
                Some(item) => Ok(item),
                None if self.at_type() && self.peek() != [TokenKind::End] => {
                    self.parse_variable_item(VariableRole::File)
                }
                None => Err(self.expected(
                    code::EXPECTED_TOP_LEVEL_ITEM,
                    "a pragma, an import, a contract or another declaration",
                )),
            },
        }
    }

    /// Returns the file's licence if it has exactly one valid SPDX line, and reports any other
    /// case.
    fn choose_license(&mut self, licenses: &[&'a [u8]]) -> Option<&'a str> {
        let is_name = |name: &[u8]| {
            !name.is_empty()
                && name
                    .iter()
                    .all(|byte| byte.is_ascii_alphanumeric() || b" ()+.-".contains(byte))
        };
        let (kind, code, message) = match *licenses {
            [name] if is_name(name) => return str::from_utf8(name).ok(),
            [_] => (
                ErrorType::Parser,
                code::INVALID_LICENSE,
                "The SPDX licence may hold only letters, digits, spaces and `()+.-`.",
            ),
            [] => (
                ErrorType::Warning,
                code::MISSING_LICENSE,
                "This file states no licence. Add a comment such as \
                 `// SPDX-License-Identifier: MIT`, with `UNLICENSED` for closed source.",
            ),
            _ => (
                ErrorType::Parser,
                code::MULTIPLE_LICENSES,
                "This file has several SPDX lines. Join the licences with `AND` or `OR`.",
            ),
        };
        self.report(kind, code, Span::whole_file(self.file), message);
        None
    }

    /// Parses a pragma. Only `pragma solidity` is interpreted here.
    fn parse_pragma(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        self.advance();
        let is_named = self.at(TokenKind::Ident);
        let mut tokens = Vec::new();
        loop {
            match self.token.kind {
                TokenKind::String(kind) => tokens.push(self.take_string_as_text(kind)),
                TokenKind::Illegal(error) => {
                    self.error(code::ILLEGAL_TOKEN_IN_PRAGMA, error.message());
                    self.advance();
                }
                _ => tokens.push(self.take_ident().text),
            }
            if self.at(TokenKind::Semicolon) || self.at(TokenKind::End) {
                break;
            }
        }
        self.expect(TokenKind::Semicolon)?;
        let span = self.span_from(start);
        if let ["solidity", range @ ..] = &tokens[..] {
            self.check_version(span, range)?;
        }
        let pragma = Pragma {
            id: self.next_id(),
            span,
            is_named,
            tokens: self.alloc_slice(&tokens),
        };
        Ok(Item::Pragma(self.alloc(pragma)))
    }

    /// Abandons a file that is written for another release, in which its syntax may mean something
    /// else.
    fn check_version(&mut self, span: Span, tokens: &[&str]) -> ParseResult<()> {
        let Some(range) = VersionRange::parse(tokens) else {
            let message =
                "This is not a version range. Write one such as `^0.8.20` or `>=0.8.4 <0.9.0`.";
            return Err(self.fatal_at(code::INVALID_VERSION_RANGE, span, message));
        };
        let release = self.target.release;
        if range.allows(release) {
            return Ok(());
        }
        let advice = match range.newest_release() {
            Some(newest) => format!("Set FERROSOL_SOLC_VERSION={newest}, or widen the range."),
            None => format!(
                "It can stand in for 0.8.0 to {} only: \
                 0.7 and older are out of its scope, and need solc.",
                Release::LATEST
            ),
        };
        Err(self.fatal_at(
            code::VERSION_MISMATCH,
            span,
            format!("This pragma excludes solc {release}, which ferrosol acts as. {advice}"),
        ))
    }

    fn parse_import(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        self.advance();
        let mut names = None;
        if !self.at_import_path() {
            names = Some(self.parse_imported_names()?);
            self.expect_word("from", code::EXPECTED_FROM)?;
            if !self.at_import_path() {
                return Err(self.expected(code::EXPECTED_IMPORT_PATH, "a path in quotes"));
            }
        }

        let is_standard = !self.at(TokenKind::String(StringKind::Plain));
        let path = if is_standard {
            self.parse_module_name()?
        } else {
            self.parse_plain_string()?
        };
        // Without names before the path, `as name` may follow it.
        let kind = match names {
            Some(names) => names,
            None => self
                .parse_alias()?
                .map_or(ImportKind::All, ImportKind::Module),
        };
        if path.is_empty() {
            return Err(self.fatal(code::EMPTY_IMPORT_PATH, "This import names no file."));
        }
        self.expect(TokenKind::Semicolon)?;

        let import = Import {
            id: self.next_id(),
            span: self.span_from(start),
            path,
            is_standard,
            kind,
        };
        Ok(Item::Import(self.alloc(import)))
    }

    fn at_import_path(&self) -> bool {
        self.at(TokenKind::String(StringKind::Plain)) || (self.is_next() && self.at_word("std"))
    }

    /// Parses the name of a module of the standard library, such as `std.vec`.
    fn parse_module_name(&mut self) -> ParseResult<&'a str> {
        let names: Vec<&str> = self
            .parse_separated(TokenKind::Dot, Self::parse_ident)?
            .iter()
            .map(|name| name.text)
            .collect();
        Ok(self.arena.alloc_str(&names.join(".")))
    }

    /// Parses `* as m` or `{a, b as c}`.
    fn parse_imported_names(&mut self) -> ParseResult<ImportKind<'a>> {
        if self.eat(TokenKind::Binary(BinaryOp::Mul)) {
            self.expect(TokenKind::As)?;
            return self.parse_ident().map(ImportKind::Module);
        }
        if !self.eat(TokenKind::LBrace) {
            return Err(self.expected(code::MALFORMED_IMPORT, "a path in quotes, `*` or `{`"));
        }
        let symbols = self.parse_separated(TokenKind::Comma, |parser| {
            Ok(ImportedSymbol {
                name: parser.parse_ident()?,
                id: parser.next_id(),
                alias: parser.parse_alias()?,
            })
        })?;
        self.expect(TokenKind::RBrace)?;
        Ok(ImportKind::Symbols(symbols))
    }

    fn parse_alias(&mut self) -> ParseResult<Option<Ident<'a>>> {
        if !self.eat(TokenKind::As) {
            return Ok(None);
        }
        Ok(Some(self.parse_ident()?))
    }

    pub(super) fn parse_using(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        self.advance();
        let attached = if self.at(TokenKind::LBrace) {
            self.require_feature(Feature::USING_LISTS, code::UNEXPECTED_TOKEN)?;
            self.advance();
            let functions =
                self.parse_separated(TokenKind::Comma, Self::parse_attached_function)?;
            self.expect(TokenKind::RBrace)?;
            AttachedFunctions::Functions(functions)
        } else {
            AttachedFunctions::Library(self.parse_path()?)
        };
        self.expect(TokenKind::For)?;
        let target = if self.eat(TokenKind::Binary(BinaryOp::Mul)) {
            None
        } else {
            Some(self.parse_type_name()?)
        };
        let global = self.at_word("global") && self.eat(TokenKind::Ident);
        self.expect(TokenKind::Semicolon)?;
        let using = Using {
            id: self.next_id(),
            span: self.span_from(start),
            attached,
            target,
            is_global: global,
        };
        Ok(Item::Using(self.alloc(using)))
    }

    /// Parses an entry of `using {..}`: a function, and the operator that it defines, if any.
    fn parse_attached_function(&mut self) -> ParseResult<(Path<'a>, Option<&'a str>)> {
        let path = self.parse_path()?;
        if !self.at(TokenKind::As) {
            return Ok((path, None));
        }
        self.require_feature(Feature::OPERATORS, code::UNEXPECTED_TOKEN)?;
        self.advance();
        Ok((path, Some(self.parse_definable_operator()?)))
    }

    fn parse_definable_operator(&mut self) -> ParseResult<&'a str> {
        // The indexing operators consist of several tokens.
        if self.is_next() && self.eat(TokenKind::LBracket) {
            self.expect(TokenKind::RBracket)?;
            let is_assignment = self.eat(TokenKind::Assign);
            return Ok(if is_assignment { "[]=" } else { "[]" });
        }

        let extra = if self.is_next() { NEXT_OPERATORS } else { &[] };
        let operator = self.token_text();
        if !CLASSIC_OPERATORS.contains(&operator) && !extra.contains(&operator) {
            let operators = [CLASSIC_OPERATORS, extra].concat().join(" ");
            let message = format!("Only these operators can be defined: {operators}");
            self.error(code::OPERATOR_NOT_DEFINABLE, message);
        }
        self.advance();
        Ok(operator)
    }
}

/// Collects the licences named in the comments between two items.
fn find_licenses<'a>(mut comments: &'a [u8], licenses: &mut Vec<&'a [u8]>) {
    while let Some(mark) = memchr::memmem::find(comments, LICENSE_MARK.as_bytes()) {
        let rest = comments[mark + LICENSE_MARK.len()..].trim_ascii_start();
        let ends_at = |&at: &usize| matches!(rest[at..], [b'\n' | b'\r', ..] | [b'*', b'/', ..]);
        let Some(end) = (0..rest.len()).find(ends_at) else {
            return;
        };
        licenses.push(rest[..end].trim_ascii_end());
        comments = &rest[end..];
    }
}
