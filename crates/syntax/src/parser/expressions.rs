//! Expressions, by precedence climbing.
//!
//! A statement may have to read the first operand of an expression to find out that it is not a
//! declaration. The functions with a parameter `first` continue from that operand, if it is given.

use ferrosol_source::{Span, code};

use super::generics::LEFT_ANGLE;
use super::{CHAIN_COST, NESTING_COST, ParseResult, Parser, SmallList};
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

/// How tightly an operator binds. A higher number binds more tightly.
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
    pub(super) fn make_expr(&mut self, span: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr {
            id: self.next_id(),
            span,
            kind,
        }
    }

    pub(super) fn parse_expr(&mut self) -> ParseResult<Expr<'a>> {
        self.descend(NESTING_COST, |parser| parser.parse_expr_from(None))
    }

    /// Parses an expression and moves it to the arena.
    pub(super) fn parse_boxed_expr(&mut self) -> ParseResult<&'a Expr<'a>> {
        self.parse_expr().map(|expr| self.alloc(expr))
    }

    /// Parses an optional expression, which is absent if the token `end` is next.
    pub(super) fn parse_expr_unless_at(
        &mut self,
        end: TokenKind,
    ) -> ParseResult<Option<&'a Expr<'a>>> {
        if self.at(end) {
            Ok(None)
        } else {
            self.parse_boxed_expr().map(Some)
        }
    }

    /// Parses an expression at the lowest precedence: that of assignments and `?:`.
    pub(super) fn parse_expr_from(&mut self, first: Option<Expr<'a>>) -> ParseResult<Expr<'a>> {
        let left = self.parse_binary(0, first)?;
        let op = match self.token.kind {
            TokenKind::Assign => None,
            TokenKind::Compound(op) => Some(op),
            TokenKind::Question => return self.parse_conditional(self.alloc(left)),
            _ => return Ok(left),
        };
        self.advance();
        let target = self.alloc(left);
        let value = self.parse_boxed_expr()?;
        Ok(self.make_expr(
            left.span.to(value.span),
            ExprKind::Assign { op, target, value },
        ))
    }

    fn parse_conditional(&mut self, condition: &'a Expr<'a>) -> ParseResult<Expr<'a>> {
        self.advance();
        let then = self.parse_boxed_expr()?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.descend(CHAIN_COST, |parser| parser.parse_expr_from(None))?;
        let otherwise = self.alloc(otherwise);
        Ok(self.make_expr(
            condition.span.to(otherwise.span),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            },
        ))
    }

    /// Parses a chain of binary operators whose precedence is at least `min_precedence`.
    fn parse_binary(
        &mut self,
        min_precedence: u8,
        first: Option<Expr<'a>>,
    ) -> ParseResult<Expr<'a>> {
        let mut left = self.parse_unary(first)?;
        while let TokenKind::Binary(op) = self.token.kind
            && precedence(op) >= min_precedence
        {
            self.advance();
            self.deepen(CHAIN_COST)?;
            // Only `**` groups to the right.
            let right_precedence = precedence(op) + u8::from(op != BinaryOp::Pow);
            let right = self.descend(CHAIN_COST, |parser| {
                parser.parse_binary(right_precedence, None)
            })?;
            let kind = ExprKind::Binary {
                op,
                left: self.alloc(left),
                right: self.alloc(right),
            };
            left = self.make_expr(left.span.to(right.span), kind);
        }
        Ok(left)
    }

    pub(super) fn parse_unary(&mut self, first: Option<Expr<'a>>) -> ParseResult<Expr<'a>> {
        if let Some(first) = first {
            return self.parse_postfix(first);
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
            _ => {
                let primary = self.parse_primary()?;
                return self.parse_postfix(primary);
            }
        };
        let start = self.token_span();
        self.advance();
        let operand = self.descend(NESTING_COST, |parser| parser.parse_unary(None))?;
        Ok(self.make_expr(
            start.to(operand.span),
            ExprKind::Unary {
                op,
                operand: self.alloc(operand),
            },
        ))
    }

    /// Parses the member accesses, subscripts, calls and other suffixes that follow `expr`.
    fn parse_postfix(&mut self, mut expr: Expr<'a>) -> ParseResult<Expr<'a>> {
        loop {
            let kind = match self.token.kind {
                TokenKind::Dot => ExprKind::Member {
                    object: self.alloc(expr),
                    member: self.parse_member_name()?,
                },
                TokenKind::LBracket => self.parse_subscript()?.apply_to(self.alloc(expr)),
                TokenKind::LParen => self.parse_call(self.alloc(expr))?,
                // Any other brace opens the block of a `try` or the body of a contract.
                TokenKind::LBrace if self.peek() == [TokenKind::Ident, TokenKind::Colon] => {
                    let (values, names) = self.parse_named_arguments()?;
                    ExprKind::CallOptions {
                        callee: self.alloc(expr),
                        values,
                        names,
                    }
                }
                LEFT_ANGLE
                    if matches!(expr.kind, ExprKind::Ident(_) | ExprKind::Member { .. })
                        && self.at_type_arguments() =>
                {
                    ExprKind::Instance {
                        generic: self.alloc(expr),
                        arguments: self.parse_type_arguments()?,
                    }
                }
                TokenKind::Ident if self.is_next() => self.parse_suffixed(expr)?,
                TokenKind::Increment => {
                    return Ok(self.parse_postfix_update(UnaryOp::PostIncrement, expr));
                }
                TokenKind::Decrement => {
                    return Ok(self.parse_postfix_update(UnaryOp::PostDecrement, expr));
                }
                _ => return Ok(expr),
            };
            self.deepen(CHAIN_COST)?;
            expr = self.make_expr(self.span_from(expr.span), kind);
        }
    }

    /// Parses the user-defined suffix after a literal, as in `1.5 usd`.
    fn parse_suffixed(&mut self, literal: Expr<'a>) -> ParseResult<ExprKind<'a>> {
        if !matches!(
            literal.kind,
            ExprKind::Number { unit: None, .. } | ExprKind::Bool(_) | ExprKind::String { .. }
        ) {
            let message = format!(
                "Put an operator or `;` before `{0}`. \
                 If it is a suffix, it follows one literal only: write `{0}(..)`.",
                self.token_text()
            );
            return Err(self.fatal(code::SUFFIX_AFTER_NON_LITERAL, message));
        }
        let suffix = self.parse_primary()?;
        Ok(ExprKind::Suffixed {
            literal: self.alloc(literal),
            suffix: self.alloc(suffix),
        })
    }

    /// Consumes the `++` or `--` after `operand`.
    fn parse_postfix_update(&mut self, op: UnaryOp, operand: Expr<'a>) -> Expr<'a> {
        self.advance();
        self.make_expr(
            self.span_from(operand.span),
            ExprKind::Unary {
                op,
                operand: self.alloc(operand),
            },
        )
    }

    /// Parses a dot and the name after it. The keyword `address` is a valid name here.
    pub(super) fn parse_member_name(&mut self) -> ParseResult<Ident<'a>> {
        self.advance();
        match self.token.kind {
            TokenKind::Elementary(Elementary::Address { .. }) => Ok(self.take_ident()),
            _ => self.parse_ident(),
        }
    }

    pub(super) fn parse_subscript(&mut self) -> ParseResult<Subscript<'a>> {
        self.advance();
        let index = if self.at(TokenKind::Colon) {
            None
        } else {
            self.parse_expr_unless_at(TokenKind::RBracket)?
        };
        let subscript = if self.eat(TokenKind::Colon) {
            Subscript::Slice(index, self.parse_expr_unless_at(TokenKind::RBracket)?)
        } else {
            Subscript::Index(index)
        };
        self.expect(TokenKind::RBracket)?;
        Ok(subscript)
    }

    pub(super) fn parse_call(&mut self, callee: &'a Expr<'a>) -> ParseResult<ExprKind<'a>> {
        self.expect(TokenKind::LParen)?;
        if !self.at(TokenKind::LBrace) {
            return Ok(ExprKind::Call {
                callee,
                arguments: self.parse_list(TokenKind::RParen, Self::parse_expr)?,
                names: &[],
            });
        }
        let (arguments, names) = self.parse_named_arguments()?;
        self.expect(TokenKind::RParen)?;
        Ok(ExprKind::Call {
            callee,
            arguments,
            names,
        })
    }

    /// Parses `{a: x, b: y}`, and returns the values and the names.
    fn parse_named_arguments(&mut self) -> ParseResult<(&'a [Expr<'a>], &'a [Ident<'a>])> {
        self.advance();
        let mut names = SmallList::new();
        let values = self.parse_list(TokenKind::RBrace, |parser| {
            names.push(parser.parse_ident()?);
            parser.expect(TokenKind::Colon)?;
            let value = parser.parse_expr()?;
            if parser.at(TokenKind::Comma) && parser.peek() == [TokenKind::RBrace] {
                parser.error(
                    code::TRAILING_COMMA_IN_ARGUMENTS,
                    "No argument follows this comma. Remove it.",
                );
                parser.advance();
            }
            Ok(value)
        })?;
        Ok((values, self.alloc_slice(&names)))
    }

    pub(super) fn parse_primary(&mut self) -> ParseResult<Expr<'a>> {
        let start = self.token_span();
        let kind = match self.token.kind {
            TokenKind::Ident | TokenKind::Type => ExprKind::Ident(self.take_ident().text),
            TokenKind::Number => self.parse_number(),
            TokenKind::Bool(value) => {
                self.advance();
                ExprKind::Bool(value)
            }
            TokenKind::String(kind) => self.parse_strings(kind)?,
            TokenKind::Elementary(elementary) => {
                ExprKind::Type(self.parse_bare_elementary_type(elementary))
            }
            TokenKind::LParen => {
                self.advance();
                ExprKind::Tuple(self.parse_list(TokenKind::RParen, Self::parse_component)?)
            }
            TokenKind::LBracket => self.parse_array()?,
            TokenKind::Comptime => ExprKind::Comptime(self.parse_condition()?),
            TokenKind::Lambda => ExprKind::Lambda(self.parse_lambda()?),
            TokenKind::New => {
                self.advance();
                let ty = self.parse_type_name()?;
                return Ok(self.make_expr(start.to(ty.span), ExprKind::New(ty)));
            }
            TokenKind::Mutability(Mutability::Payable) => return self.parse_payable(),
            TokenKind::Illegal(error) => {
                return Err(self.fatal(code::ILLEGAL_TOKEN, error.message()));
            }
            _ => return Err(self.expected(code::EXPECTED_EXPRESSION, "an expression")),
        };
        Ok(self.make_expr(self.span_from(start), kind))
    }

    /// A component of a tuple, which may be left out.
    pub(super) fn parse_component(&mut self) -> ParseResult<Option<&'a Expr<'a>>> {
        if self.at(TokenKind::Comma) {
            Ok(None)
        } else {
            self.parse_expr_unless_at(TokenKind::RParen)
        }
    }

    fn parse_array(&mut self) -> ParseResult<ExprKind<'a>> {
        self.advance();
        let mut elements = SmallList::new();
        self.parse_list(TokenKind::RBracket, |parser| {
            match parser.token.kind {
                TokenKind::Comma | TokenKind::RBracket => parser.error(
                    code::MISSING_ARRAY_ELEMENT,
                    "An element of the array is missing here.",
                ),
                _ => elements.push(parser.parse_expr()?),
            }
            Ok(())
        })?;
        Ok(ExprKind::Array(self.alloc_slice(&elements)))
    }

    /// Parses the callee of `payable(x)`.
    fn parse_payable(&mut self) -> ParseResult<Expr<'a>> {
        let start = self.token_span();
        self.advance();
        self.require(TokenKind::LParen)?;
        // solc's range includes the opening parenthesis.
        let span = start.to(self.token_span());
        let ty = self.make_type(
            span,
            TypeNameKind::Elementary(Elementary::Address { payable: true }),
        );
        Ok(self.make_expr(span, ExprKind::Type(ty)))
    }

    fn parse_number(&mut self) -> ExprKind<'a> {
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

    /// Parses adjacent string literals of one kind, which are joined.
    fn parse_strings(&mut self, kind: StringKind) -> ParseResult<ExprKind<'a>> {
        let mut bytes = self.take_string(kind);
        if self.at(TokenKind::String(kind)) {
            let mut joined = bytes.to_vec();
            while self.at(TokenKind::String(kind)) {
                joined.extend_from_slice(self.take_string(kind));
            }
            bytes = self.alloc_slice(&joined);
        }
        match self.token.kind {
            TokenKind::Illegal(error) => {
                Err(self.fatal(code::ILLEGAL_TOKEN_AFTER_STRING, error.message()))
            }
            _ => Ok(ExprKind::String { kind, bytes }),
        }
    }
}
