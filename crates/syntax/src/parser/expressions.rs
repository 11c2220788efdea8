//! Expressions.
//!
//! A function that takes `first` goes on from that operand, if a statement had to read it already.

use ferrosol_source::{Span, code};

use super::generics::OPEN;
use super::{LEVEL, LINK, List, Parse, Parser};
use crate::ast::{
    BinaryOp, Elementary, Expr, ExprKind, Ident, Mutability, StringKind, TypeNameKind, UnaryOp,
};
use crate::token::TokenKind;

/// What stands between square brackets.
#[derive(Clone, Copy)]
pub(super) enum Subscript<'a> {
    Index(Option<&'a Expr<'a>>),
    Slice(Option<&'a Expr<'a>>, Option<&'a Expr<'a>>),
}

impl<'a> Subscript<'a> {
    pub(super) fn apply_to(self, base: &'a Expr<'a>) -> ExprKind<'a> {
        match self {
            Subscript::Index(index) => ExprKind::Index { base, index },
            Subscript::Slice(start, end) => ExprKind::Slice { base, start, end },
        }
    }
}

fn precedence(op: BinaryOp) -> u8 {
    match op {
        BinaryOp::Or => 0,
        BinaryOp::And => 1,
        BinaryOp::Eq | BinaryOp::Ne => 2,
        BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => 3,
        BinaryOp::BitOr => 4,
        BinaryOp::BitXor => 5,
        BinaryOp::BitAnd => 6,
        BinaryOp::Shl | BinaryOp::Shr | BinaryOp::UnsignedShr => 7,
        BinaryOp::Add | BinaryOp::Sub => 8,
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod => 9,
        BinaryOp::Pow => 10,
    }
}

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn expr_node(&mut self, span: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr {
            id: self.id(),
            span,
            kind,
        }
    }

    pub(super) fn expr(&mut self) -> Parse<Expr<'a>> {
        self.descend(LEVEL, |parser| parser.expr_from(None))
    }

    pub(super) fn boxed_expr(&mut self) -> Parse<&'a Expr<'a>> {
        self.expr().map(|expr| self.alloc(expr))
    }

    pub(super) fn expr_unless_at(&mut self, end: TokenKind) -> Parse<Option<&'a Expr<'a>>> {
        if self.at(end) {
            Ok(None)
        } else {
            self.boxed_expr().map(Some)
        }
    }

    pub(super) fn expr_from(&mut self, first: Option<Expr<'a>>) -> Parse<Expr<'a>> {
        let left = self.binary(0, first)?;
        let op = match self.token.kind {
            TokenKind::Assign => None,
            TokenKind::Compound(op) => Some(op),
            TokenKind::Question => return self.conditional(self.alloc(left)),
            _ => return Ok(left),
        };
        self.advance();
        let target = self.alloc(left);
        let value = self.boxed_expr()?;
        Ok(self.expr_node(
            left.span.to(value.span),
            ExprKind::Assign { op, target, value },
        ))
    }

    fn conditional(&mut self, condition: &'a Expr<'a>) -> Parse<Expr<'a>> {
        self.advance();
        let then = self.boxed_expr()?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self
            .descend(LINK, |parser| parser.expr_from(None))
            .map(|expr| self.alloc(expr))?;
        Ok(self.expr_node(
            condition.span.to(otherwise.span),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            },
        ))
    }

    fn binary(&mut self, weakest: u8, first: Option<Expr<'a>>) -> Parse<Expr<'a>> {
        let mut left = self.unary(first)?;
        while let TokenKind::Binary(op) = self.token.kind
            && precedence(op) >= weakest
        {
            self.advance();
            self.deepen(LINK)?;
            // Only `**` groups to the right.
            let weakest_on_right = precedence(op) + u8::from(op != BinaryOp::Pow);
            let right = self.descend(LINK, |parser| parser.binary(weakest_on_right, None))?;
            let kind = ExprKind::Binary {
                op,
                left: self.alloc(left),
                right: self.alloc(right),
            };
            left = self.expr_node(left.span.to(right.span), kind);
        }
        Ok(left)
    }

    pub(super) fn unary(&mut self, first: Option<Expr<'a>>) -> Parse<Expr<'a>> {
        if let Some(first) = first {
            return self.postfix(first);
        }
        let op = match self.token.kind {
            TokenKind::Binary(BinaryOp::Add) => {
                return Err(self.fatal(code::UNARY_PLUS, "There is no unary `+`. Remove it."));
            }
            TokenKind::Binary(BinaryOp::Sub) => UnaryOp::Neg,
            TokenKind::Not => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::BitNot,
            TokenKind::Delete => UnaryOp::Delete,
            TokenKind::Increment => UnaryOp::PreIncrement,
            TokenKind::Decrement => UnaryOp::PreDecrement,
            _ => return self.primary().and_then(|primary| self.postfix(primary)),
        };
        let start = self.here();
        self.advance();
        let operand = self.descend(LEVEL, |parser| parser.unary(None))?;
        Ok(self.expr_node(
            start.to(operand.span),
            ExprKind::Unary {
                op,
                operand: self.alloc(operand),
            },
        ))
    }

    fn postfix(&mut self, mut expr: Expr<'a>) -> Parse<Expr<'a>> {
        loop {
            let kind = match self.token.kind {
                TokenKind::Dot => ExprKind::Member {
                    object: self.alloc(expr),
                    member: self.member_name()?,
                },
                TokenKind::LBracket => self.subscript()?.apply_to(self.alloc(expr)),
                TokenKind::LParen => self.call(self.alloc(expr))?,
                // Any other brace opens the block of a `try` or the body of a contract.
                TokenKind::LBrace if self.peek() == [TokenKind::Ident, TokenKind::Colon] => {
                    let (values, names) = self.named_arguments()?;
                    ExprKind::CallOptions {
                        callee: self.alloc(expr),
                        values,
                        names,
                    }
                }
                OPEN if matches!(expr.kind, ExprKind::Ident(_) | ExprKind::Member { .. })
                    && self.at_type_arguments() =>
                {
                    ExprKind::Instance {
                        generic: self.alloc(expr),
                        arguments: self.type_arguments()?,
                    }
                }
                TokenKind::Ident if self.is_next() => self.suffixed(expr)?,
                TokenKind::Increment => return Ok(self.count(UnaryOp::PostIncrement, expr)),
                TokenKind::Decrement => return Ok(self.count(UnaryOp::PostDecrement, expr)),
                _ => return Ok(expr),
            };
            self.deepen(LINK)?;
            expr = self.expr_node(self.since(expr.span), kind);
        }
    }

    fn suffixed(&mut self, literal: Expr<'a>) -> Parse<ExprKind<'a>> {
        if !matches!(
            literal.kind,
            ExprKind::Number { unit: None, .. } | ExprKind::Bool(_) | ExprKind::String { .. }
        ) {
            let message = format!(
                "Put an operator or `;` before `{0}`. If it is a suffix, it follows one literal only: write `{0}(..)`.",
                self.token_text()
            );
            return Err(self.fatal(code::SUFFIX_AFTER_NON_LITERAL, message));
        }
        let suffix = self.primary()?;
        Ok(ExprKind::Suffixed {
            literal: self.alloc(literal),
            suffix: self.alloc(suffix),
        })
    }

    fn count(&mut self, op: UnaryOp, operand: Expr<'a>) -> Expr<'a> {
        self.advance();
        self.expr_node(
            self.since(operand.span),
            ExprKind::Unary {
                op,
                operand: self.alloc(operand),
            },
        )
    }

    /// Takes a dot and the name after it.
    pub(super) fn member_name(&mut self) -> Parse<Ident<'a>> {
        self.advance();
        match self.token.kind {
            TokenKind::Elementary(Elementary::Address { .. }) => Ok(self.take_ident()),
            _ => self.ident(),
        }
    }

    pub(super) fn subscript(&mut self) -> Parse<Subscript<'a>> {
        self.advance();
        let index = if self.at(TokenKind::Colon) {
            None
        } else {
            self.expr_unless_at(TokenKind::RBracket)?
        };
        let subscript = if self.eat(TokenKind::Colon) {
            Subscript::Slice(index, self.expr_unless_at(TokenKind::RBracket)?)
        } else {
            Subscript::Index(index)
        };
        self.expect(TokenKind::RBracket).map(|()| subscript)
    }

    pub(super) fn call(&mut self, callee: &'a Expr<'a>) -> Parse<ExprKind<'a>> {
        self.expect(TokenKind::LParen)?;
        if !self.at(TokenKind::LBrace) {
            return Ok(ExprKind::Call {
                callee,
                arguments: self.list(TokenKind::RParen, Self::expr)?,
                names: &[],
            });
        }
        let (arguments, names) = self.named_arguments()?;
        self.expect(TokenKind::RParen)?;
        Ok(ExprKind::Call {
            callee,
            arguments,
            names,
        })
    }

    fn named_arguments(&mut self) -> Parse<(&'a [Expr<'a>], &'a [Ident<'a>])> {
        self.advance();
        let mut names = List::new();
        let values = self.list(TokenKind::RBrace, |parser| {
            names.push(parser.ident()?);
            parser.expect(TokenKind::Colon)?;
            let value = parser.expr()?;
            if parser.at(TokenKind::Comma) && parser.peek() == [TokenKind::RBrace] {
                parser.error(
                    code::TRAILING_COMMA_IN_ARGUMENTS,
                    "No argument follows this comma. Remove it.",
                );
                parser.advance();
            }
            Ok(value)
        })?;
        Ok((values, self.slice(&names)))
    }

    pub(super) fn primary(&mut self) -> Parse<Expr<'a>> {
        let start = self.here();
        let kind = match self.token.kind {
            TokenKind::Ident | TokenKind::Type => ExprKind::Ident(self.take_ident().text),
            TokenKind::Number => self.number(),
            TokenKind::Bool(value) => {
                self.advance();
                ExprKind::Bool(value)
            }
            TokenKind::String(kind) => self.strings(kind)?,
            TokenKind::Elementary(elementary) => {
                ExprKind::Type(self.bare_elementary_type(elementary))
            }
            TokenKind::LParen => {
                self.advance();
                ExprKind::Tuple(self.list(TokenKind::RParen, Self::component)?)
            }
            TokenKind::LBracket => self.array()?,
            TokenKind::Comptime => ExprKind::Comptime(self.condition()?),
            TokenKind::Lambda => ExprKind::Lambda(self.lambda()?),
            TokenKind::New => {
                self.advance();
                let ty = self.type_name()?;
                return Ok(self.expr_node(start.to(ty.span), ExprKind::New(ty)));
            }
            TokenKind::Mutability(Mutability::Payable) => return self.payable(),
            TokenKind::Illegal(fault) => {
                return Err(self.fatal(code::ILLEGAL_TOKEN, fault.message()));
            }
            _ => return Err(self.expected(code::EXPECTED_EXPRESSION, "an expression")),
        };
        Ok(self.expr_node(self.since(start), kind))
    }

    /// A component of a tuple, which may be left out.
    pub(super) fn component(&mut self) -> Parse<Option<&'a Expr<'a>>> {
        if self.at(TokenKind::Comma) {
            Ok(None)
        } else {
            self.expr_unless_at(TokenKind::RParen)
        }
    }

    fn array(&mut self) -> Parse<ExprKind<'a>> {
        self.advance();
        let mut elements = List::new();
        self.list(TokenKind::RBracket, |parser| {
            match parser.token.kind {
                TokenKind::Comma | TokenKind::RBracket => parser.error(
                    code::MISSING_ARRAY_ELEMENT,
                    "An element of the array is missing here.",
                ),
                _ => elements.push(parser.expr()?),
            }
            Ok(())
        })?;
        Ok(ExprKind::Array(self.slice(&elements)))
    }

    fn payable(&mut self) -> Parse<Expr<'a>> {
        let start = self.here();
        self.advance();
        self.require(TokenKind::LParen)?;
        // solc's range takes in the parenthesis.
        let span = start.to(self.here());
        let ty = self.type_node(
            span,
            TypeNameKind::Elementary(Elementary::Address { payable: true }),
        );
        Ok(self.expr_node(span, ExprKind::Type(ty)))
    }

    fn number(&mut self) -> ExprKind<'a> {
        let text = self.take_ident().text;
        let TokenKind::Unit(unit) = self.token.kind else {
            return ExprKind::Number { text, unit: None };
        };
        self.advance();
        ExprKind::Number {
            text,
            unit: Some(unit),
        }
    }

    fn strings(&mut self, kind: StringKind) -> Parse<ExprKind<'a>> {
        let mut bytes = self.take_string(kind);
        if self.at(TokenKind::String(kind)) {
            let mut joined = bytes.to_vec();
            while self.at(TokenKind::String(kind)) {
                joined.extend_from_slice(self.take_string(kind));
            }
            bytes = self.slice(&joined);
        }
        match self.token.kind {
            TokenKind::Illegal(fault) => {
                Err(self.fatal(code::ILLEGAL_TOKEN_AFTER_STRING, fault.message()))
            }
            _ => Ok(ExprKind::String { kind, bytes }),
        }
    }
}
