//! `match` and its patterns (`next` only).

use ferrosol_source::code;

use super::{NESTING_COST, ParseResult, Parser};
use crate::ast::{Arm, BinaryOp, Path, Pattern, PatternKind, StmtKind, TypeNameKind, Variable};
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_match_statement(&mut self) -> ParseResult<StmtKind<'a>> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let values = self.parse_separated(TokenKind::Comma, Self::parse_expr)?;
        self.expect(TokenKind::RParen)?;
        Ok(StmtKind::Match {
            values,
            arms: self.parse_braced(Self::parse_arm)?,
        })
    }

    fn parse_arm(&mut self) -> ParseResult<Arm<'a>> {
        let start = self.token_span();
        let patterns = if self.eat(TokenKind::Default) {
            &[]
        } else if !self.eat(TokenKind::Case) {
            return Err(self.expected(code::UNEXPECTED_TOKEN, "`case`, `default` or `}`"));
        } else if self.at(TokenKind::LParen) {
            self.parse_patterns()?
        } else {
            let pattern = self.parse_pattern()?;
            self.alloc_slice(&[pattern])
        };
        let block = self.parse_block()?;
        Ok(Arm {
            id: self.next_id(),
            span: self.span_from(start),
            patterns,
            block,
        })
    }

    /// Parses a list of patterns in parentheses.
    fn parse_patterns(&mut self) -> ParseResult<&'a [Pattern<'a>]> {
        self.advance();
        let patterns = self.parse_separated(TokenKind::Comma, |parser| {
            parser.descend(NESTING_COST, Self::parse_pattern)
        })?;
        self.expect(TokenKind::RParen)?;
        Ok(patterns)
    }

    fn parse_pattern(&mut self) -> ParseResult<Pattern<'a>> {
        let start = self.token_span();
        let kind = match self.token.kind {
            TokenKind::Number | TokenKind::Bool(_) => {
                let literal = self.parse_primary()?;
                PatternKind::Literal(self.alloc(literal))
            }
            TokenKind::Binary(BinaryOp::Sub) if self.peek() == [TokenKind::Number] => {
                let negated = self.parse_unary(None)?;
                PatternKind::Literal(self.alloc(negated))
            }
            TokenKind::Ident => self.parse_named_pattern()?,
            _ => {
                let wanted = "a pattern: `E.V(..)`, a name, `_`, a number or a boolean";
                return Err(self.expected(code::EXPECTED_PATTERN, wanted));
            }
        };
        Ok(Pattern {
            id: self.next_id(),
            span: self.span_from(start),
            kind,
        })
    }

    /// Parses a pattern that starts with a name: `_`, a new variable, or a variant of an enum.
    fn parse_named_pattern(&mut self) -> ParseResult<PatternKind<'a>> {
        let names = self.parse_separated(TokenKind::Dot, Self::parse_ident)?;
        let (&name, qualifiers) = names.split_last().expect("a path has a name");
        let Some(last_qualifier) = qualifiers.last() else {
            if name.text == "_" {
                return Ok(PatternKind::Any);
            }
            let ty = self.make_type(name.span, TypeNameKind::Implied);
            let mut variable = Variable::unnamed(self.next_id(), ty);
            variable.name = Some(name);
            return Ok(PatternKind::Name(self.alloc(variable)));
        };

        let enumeration = Path {
            id: self.next_id(),
            span: qualifiers[0].span.to(last_qualifier.span),
            segments: qualifiers,
        };
        let mut fields: &[_] = &[];
        if self.at(TokenKind::LParen) {
            fields = self.parse_patterns()?;
        }
        Ok(PatternKind::Variant {
            enumeration,
            variant: name,
            fields,
        })
    }
}
