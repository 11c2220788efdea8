//! Files, their licence, and the directives `pragma`, `import` and `using`.

use ferrosol_source::{ErrorType, Span, code};
use ferrosol_target::Release;

use super::variables::VariableRole;
use super::{Parse, Parser};
use crate::Feature;
use crate::ast::{
    Attached, BinaryOp, Ident, Import, ImportKind, ImportedSymbol, Item, Path, Pragma, SourceUnit,
    StringKind, Using,
};
use crate::token::TokenKind;
use crate::version_range::VersionRange;

const LICENSE_MARK: &str = "SPDX-License-Identifier:";

impl<'a> Parser<'a, '_> {
    pub(crate) fn source_unit(&mut self) -> Parse<SourceUnit<'a>> {
        let start = self.here();
        let mut items = Vec::new();
        let mut licenses = Vec::new();
        loop {
            find_licenses(
                &self.text.as_bytes()[self.previous_end as usize..self.token.start as usize],
                &mut licenses,
            );
            if self.at(TokenKind::End) {
                break;
            }
            items.push(self.file_item()?);
        }
        let license = self.license(&licenses);
        let items = self.slice(&items);
        let lambdas = self.slice(&self.lambdas);
        Ok(SourceUnit {
            id: self.id(),
            span: start.to(self.here()),
            license,
            items,
            is_next: self.is_next(),
            lambdas,
        })
    }

    fn file_item(&mut self) -> Parse<Item<'a>> {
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
            TokenKind::Pragma => self.pragma(),
            TokenKind::Import => self.import(),
            TokenKind::Abstract
            | TokenKind::Contract
            | TokenKind::Interface
            | TokenKind::Library => self.contract(),
            TokenKind::Function => self.function_item(),
            TokenKind::Trait => self.trait_item(),
            TokenKind::Impl => self.impl_item(),
            _ => match self.common_item()? {
                Some(item) => Ok(item),
                None if self.at_type() && self.peek() != [TokenKind::End] => {
                    self.variable_item(VariableRole::File)
                }
                None => Err(self.expected(
                    code::EXPECTED_TOP_LEVEL_ITEM,
                    "a pragma, an import, a contract or another declaration",
                )),
            },
        }
    }

    fn license(&mut self, licenses: &[&'a [u8]]) -> Option<&'a str> {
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
                "This file states no licence. Add a comment such as `// SPDX-License-Identifier: MIT`, with \
                 `UNLICENSED` for closed source.",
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

    fn pragma(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        self.advance();
        let is_named = self.at(TokenKind::Ident);
        let mut tokens = Vec::new();
        loop {
            match self.token.kind {
                TokenKind::String(kind) => tokens.push(self.take_string_as_text(kind)),
                TokenKind::Illegal(fault) => {
                    self.error(code::ILLEGAL_TOKEN_IN_PRAGMA, fault.message());
                    self.advance();
                }
                _ => tokens.push(self.take_ident().text),
            }
            if self.at(TokenKind::Semicolon) || self.at(TokenKind::End) {
                break;
            }
        }
        self.expect(TokenKind::Semicolon)?;
        let span = self.since(start);
        if let ["solidity", range @ ..] = &tokens[..] {
            self.check_version(span, range)?;
        }
        let pragma = Pragma {
            id: self.id(),
            span,
            is_named,
            tokens: self.slice(&tokens),
        };
        Ok(Item::Pragma(self.alloc(pragma)))
    }

    /// Stops at a file for another release, whose syntax may mean something else.
    fn check_version(&mut self, span: Span, tokens: &[&str]) -> Parse<()> {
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
                "It can stand in for 0.8.0 to {} only: 0.7 and older are out of its scope, and need solc.",
                Release::LATEST
            ),
        };
        Err(self.fatal_at(
            code::VERSION_MISMATCH,
            span,
            format!("This pragma excludes solc {release}, which ferrosol acts as. {advice}"),
        ))
    }

    fn import(&mut self) -> Parse<Item<'a>> {
        const STRING: TokenKind = TokenKind::String(StringKind::Plain);
        let start = self.here();
        self.advance();
        let at_path =
            |parser: &Self| parser.at(STRING) || (parser.is_next() && parser.at_word("std"));
        let names = (!at_path(self))
            .then(|| self.imported_names())
            .transpose()?;
        if names.is_some() {
            if !self.at_word("from") {
                return Err(self.expected(code::EXPECTED_FROM, "`from`"));
            }
            self.advance();
            if !at_path(self) {
                return Err(self.expected(code::EXPECTED_IMPORT_PATH, "a path in quotes"));
            }
        }
        let is_standard = !self.at(STRING);
        let path = if is_standard {
            self.module_name()?
        } else {
            self.plain_string()?
        };
        let kind = names.map_or_else(
            || Ok(self.alias()?.map_or(ImportKind::All, ImportKind::Module)),
            Ok,
        )?;
        if path.is_empty() {
            return Err(self.fatal(code::EMPTY_IMPORT_PATH, "This import names no file."));
        }
        self.expect(TokenKind::Semicolon)?;
        let import = Import {
            id: self.id(),
            span: self.since(start),
            path,
            is_standard,
            kind,
        };
        Ok(Item::Import(self.alloc(import)))
    }

    fn module_name(&mut self) -> Parse<&'a str> {
        let names: Vec<&str> = self
            .separated(TokenKind::Dot, Self::ident)?
            .iter()
            .map(|name| name.text)
            .collect();
        Ok(self.arena.alloc_str(&names.join(".")))
    }

    fn imported_names(&mut self) -> Parse<ImportKind<'a>> {
        if self.eat(TokenKind::Binary(BinaryOp::Mul)) {
            self.expect(TokenKind::As)?;
            return self.ident().map(ImportKind::Module);
        }
        if !self.eat(TokenKind::LBrace) {
            return Err(self.expected(code::MALFORMED_IMPORT, "a path in quotes, `*` or `{`"));
        }
        let symbols = self.separated(TokenKind::Comma, |parser| {
            Ok(ImportedSymbol {
                name: parser.ident()?,
                id: parser.id(),
                alias: parser.alias()?,
            })
        })?;
        self.expect(TokenKind::RBrace)?;
        Ok(ImportKind::Symbols(symbols))
    }

    fn alias(&mut self) -> Parse<Option<Ident<'a>>> {
        self.eat(TokenKind::As).then(|| self.ident()).transpose()
    }

    pub(super) fn using(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        self.advance();
        let attached = if self.at(TokenKind::LBrace) {
            self.require_feature(Feature::USING_LISTS, code::UNEXPECTED_TOKEN)?;
            self.advance();
            let functions = self.separated(TokenKind::Comma, Self::attached_function)?;
            self.expect(TokenKind::RBrace)?;
            Attached::Functions(functions)
        } else {
            Attached::Library(self.path()?)
        };
        self.expect(TokenKind::For)?;
        let target = if self.eat(TokenKind::Binary(BinaryOp::Mul)) {
            None
        } else {
            Some(self.type_name()?)
        };
        let global = self.at_word("global") && self.eat(TokenKind::Ident);
        self.expect(TokenKind::Semicolon)?;
        let using = Using {
            id: self.id(),
            span: self.since(start),
            attached,
            target,
            global,
        };
        Ok(Item::Using(self.alloc(using)))
    }

    fn attached_function(&mut self) -> Parse<(Path<'a>, Option<&'a str>)> {
        const DEFINABLE: [&str; 15] = [
            "|", "&", "^", "~", "+", "-", "*", "/", "%", "==", "!=", "<", ">", "<=", ">=",
        ];
        let path = self.path()?;
        if !self.at(TokenKind::As) {
            return Ok((path, None));
        }
        self.require_feature(Feature::OPERATORS, code::UNEXPECTED_TOKEN)?;
        self.advance();
        if self.is_next() && self.eat(TokenKind::LBracket) {
            self.expect(TokenKind::RBracket)?;
            return Ok((
                path,
                Some(if self.eat(TokenKind::Assign) {
                    "[]="
                } else {
                    "[]"
                }),
            ));
        }
        let further: &[&str] = if self.is_next() {
            &["<<", ">>", "**", "[]", "[]="]
        } else {
            &[]
        };
        if !DEFINABLE
            .iter()
            .chain(further)
            .any(|operator| *operator == self.token_text())
        {
            self.error(
                code::OPERATOR_NOT_DEFINABLE,
                format!(
                    "Only these operators can be defined: {}",
                    [&DEFINABLE, further].concat().join(" ")
                ),
            );
        }
        Ok((path, Some(self.take_ident().text)))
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
