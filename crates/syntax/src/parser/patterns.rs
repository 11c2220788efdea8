//! `match` and its patterns.

use ferrosol_source::code;

use super::{LEVEL, Parse, Parser};
use crate::ast::{Arm, BinaryOp, Path, Pattern, PatternKind, StmtKind, TypeNameKind, Variable};
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    pub(super) fn match_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let values = self.separated(TokenKind::Comma, Self::expr)?;
        self.expect(TokenKind::RParen)?;
        Ok(StmtKind::Match {
            values,
            arms: self.braced(Self::arm)?,
        })
    }

    fn arm(&mut self) -> Parse<Arm<'a>> {
        let start = self.here();
        let patterns = if self.eat(TokenKind::Default) {
            &[]
        } else if !self.eat(TokenKind::Case) {
            return Err(self.expected(code::UNEXPECTED_TOKEN, "`case`, `default` or `}`"));
        } else if self.at(TokenKind::LParen) {
            self.patterns()?
        } else {
            self.pattern().map(|pattern| self.slice(&[pattern]))?
        };
        let block = self.block()?;
        Ok(Arm {
            id: self.id(),
            span: self.since(start),
            patterns,
            block,
        })
    }

    fn patterns(&mut self) -> Parse<&'a [Pattern<'a>]> {
        self.advance();
        let patterns = self.separated(TokenKind::Comma, |parser| {
            parser.descend(LEVEL, Self::pattern)
        })?;
        self.expect(TokenKind::RParen).map(|()| patterns)
    }

    fn pattern(&mut self) -> Parse<Pattern<'a>> {
        let start = self.here();
        let kind = match self.token.kind {
            TokenKind::Number | TokenKind::Bool(_) => self
                .primary()
                .map(|it| PatternKind::Literal(self.alloc(it)))?,
            TokenKind::Binary(BinaryOp::Sub) if self.peek() == [TokenKind::Number] => self
                .unary(None)
                .map(|it| PatternKind::Literal(self.alloc(it)))?,
            TokenKind::Ident => match self.separated(TokenKind::Dot, Self::ident)? {
                [name] if name.text == "_" => PatternKind::Any,
                &[name] => {
                    let ty = self.type_node(name.span, TypeNameKind::Implied);
                    let variable = Variable {
                        name: Some(name),
                        ..Variable::unnamed(self.id(), ty)
                    };
                    PatternKind::Name(self.alloc(variable))
                }
                segments => {
                    let (&variant, segments) = segments.split_last().expect("a path has a name");
                    let enumeration = Path {
                        id: self.id(),
                        span: start.to(segments[segments.len() - 1].span),
                        segments,
                    };
                    let fields = if self.at(TokenKind::LParen) {
                        self.patterns()?
                    } else {
                        &[]
                    };
                    PatternKind::Variant {
                        enumeration,
                        variant,
                        fields,
                    }
                }
            },
            _ => {
                return Err(self.expected(
                    code::EXPECTED_PATTERN,
                    "a pattern: `E.V(..)`, a name, `_`, a number or a boolean",
                ));
            }
        };
        Ok(Pattern {
            id: self.id(),
            span: self.since(start),
            kind,
        })
    }
}
