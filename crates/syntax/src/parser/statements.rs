//! Statements.

use ferrosol_source::{ErrorType, Span, code};

use super::expressions::Subscript;
use super::generics::OPEN;
use super::variables::VariableRole;
use super::{LEVEL, LINK, List, Parse, Parser};
use crate::Feature;
use crate::ast::{
    Assembly, Block, Expr, ExprKind, Ident, Path, Stmt, StmtKind, StringKind, TryClause, TypeName,
    TypeNameKind,
};
use crate::token::TokenKind;

/// How a simple statement starts, with as much as had to be read to find out.
enum Opening<'a> {
    Declaration(Option<&'a TypeName<'a>>),
    Expression(Option<Expr<'a>>),
}

/// `a.b[1][2]` or `uint[2]`: a type if a name or a data location follows, and otherwise an expression.
struct Ambiguous<'a> {
    head: Expr<'a>,
    members: List<Ident<'a>>,
    /// Each with the range from the head to its closing bracket.
    subscripts: List<(Subscript<'a>, Span)>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Parse<Block<'a>> {
        self.block_in(false)
    }

    fn block_in(&mut self, in_block: bool) -> Parse<Block<'a>> {
        let start = self.here();
        if self.at(TokenKind::Unchecked) && !in_block {
            self.error(
                code::UNCHECKED_OUTSIDE_BLOCK,
                "An `unchecked` block must stand within an ordinary block. Put braces around it.",
            );
        }
        let unchecked = self.eat(TokenKind::Unchecked);
        let statements =
            self.braced(|parser| parser.descend(LEVEL, |parser| parser.statement(true)))?;
        Ok(Block {
            id: self.id(),
            span: self.since(start),
            unchecked,
            statements,
        })
    }

    /// The body of a branch or a loop.
    fn branch(&mut self, cost: u32) -> Parse<&'a Stmt<'a>> {
        self.descend(cost, |parser| parser.statement(false))
            .map(|statement| self.alloc(statement))
    }

    fn statement(&mut self, in_block: bool) -> Parse<Stmt<'a>> {
        let start = self.here();
        let doc = self.doc_text();
        let (kind, end) = match self.token.kind {
            TokenKind::LBrace | TokenKind::Unchecked => {
                let block = self.block_in(in_block)?;
                return Ok(Stmt {
                    id: block.id,
                    span: block.span,
                    doc,
                    kind: StmtKind::Block(block),
                });
            }
            TokenKind::If => self.if_statement()?,
            TokenKind::While => {
                let condition = self.condition()?;
                let body = self.branch(LEVEL)?;
                (StmtKind::While { condition, body }, body.span)
            }
            TokenKind::Do => self.do_statement()?,
            TokenKind::For => self.for_statement()?,
            TokenKind::Try => (self.try_statement()?, self.since(start)),
            TokenKind::Assembly => (self.assembly()?, self.since(start)),
            TokenKind::Match => (self.match_statement()?, self.since(start)),
            _ => {
                let parsed = self.statement_before_semicolon()?;
                self.expect(TokenKind::Semicolon)?;
                parsed
            }
        };
        Ok(Stmt {
            id: self.id(),
            span: start.to(end),
            doc,
            kind,
        })
    }

    /// This and the functions below give a statement's kind, and the span with which its range ends.
    fn statement_before_semicolon(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        let kind = match self.token.kind {
            TokenKind::Continue => StmtKind::Continue,
            TokenKind::Break => StmtKind::Break,
            TokenKind::Throw => StmtKind::Throw,
            TokenKind::Return => {
                self.advance();
                let value = self.expr_unless_at(TokenKind::Semicolon)?;
                return Ok((
                    StmtKind::Return(value),
                    value.map_or(self.here(), |value| value.span),
                ));
            }
            TokenKind::Emit => return self.signal().map(|call| (StmtKind::Emit(call), call.span)),
            _ if self.at_word("revert") && self.peek() == [TokenKind::Ident] => {
                self.require_feature(Feature::CUSTOM_ERRORS, code::UNEXPECTED_TOKEN)?;
                return self
                    .signal()
                    .map(|call| (StmtKind::Revert(call), call.span));
            }
            _ if self.in_modifier && self.at_word("_") => StmtKind::Placeholder,
            _ => return self.simple_statement(),
        };
        Ok((kind, self.take_ident().span))
    }

    /// Skips a keyword, and reads the expression in parentheses after it.
    pub(super) fn condition(&mut self) -> Parse<&'a Expr<'a>> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let condition = self.boxed_expr()?;
        self.expect(TokenKind::RParen).map(|()| condition)
    }

    fn if_statement(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        let condition = self.condition()?;
        let then = self.branch(LEVEL)?;
        let otherwise = self
            .eat(TokenKind::Else)
            .then(|| self.branch(LINK))
            .transpose()?;
        Ok((
            StmtKind::If {
                condition,
                then,
                otherwise,
            },
            otherwise.unwrap_or(then).span,
        ))
    }

    fn do_statement(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        self.advance();
        let body = self.branch(LEVEL)?;
        self.require(TokenKind::While)?;
        let condition = self.condition()?;
        let semicolon = self.here();
        self.expect(TokenKind::Semicolon)?;
        Ok((StmtKind::DoWhile { body, condition }, semicolon))
    }

    fn for_statement(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let mut init = None;
        if !self.at(TokenKind::Semicolon) {
            let start = self.here();
            let (kind, end) = self.descend(LINK, Self::simple_statement)?;
            init = Some(self.header_statement(start.to(end), kind));
        }
        self.expect(TokenKind::Semicolon)?;
        let condition = self.expr_unless_at(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon)?;
        let step = self.expr_unless_at(TokenKind::RParen)?;
        let step = step.map(|step| self.header_statement(step.span, StmtKind::Expr(step)));
        self.expect(TokenKind::RParen)?;
        let body = self.branch(LEVEL)?;
        Ok((
            StmtKind::For {
                init,
                condition,
                step,
                body,
            },
            body.span,
        ))
    }

    fn header_statement(&mut self, span: Span, kind: StmtKind<'a>) -> &'a Stmt<'a> {
        let id = self.id();
        self.alloc(Stmt {
            id,
            span,
            doc: None,
            kind,
        })
    }

    fn try_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let call = self.boxed_expr()?;
        let mut clauses = List::new();
        while clauses.len() < 2 || self.at(TokenKind::Catch) {
            let start = self.here();
            let (error_name, has_parameters) = if clauses.is_empty() {
                (None, self.eat(TokenKind::Returns))
            } else {
                self.expect(TokenKind::Catch)?;
                let has_parameters = !self.at(TokenKind::LBrace);
                (self.optional_ident(), has_parameters)
            };
            let parameters = has_parameters
                .then(|| self.parameter_list(VariableRole::Parameter, error_name.is_some()))
                .transpose()?;
            let block = self.block()?;
            clauses.push(TryClause {
                id: self.id(),
                span: self.since(start),
                error_name,
                parameters,
                block,
            });
        }
        Ok(StmtKind::Try {
            call,
            clauses: self.slice(&clauses),
        })
    }

    fn assembly(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let dialect = self.here();
        if self.at(TokenKind::String(StringKind::Plain)) && self.plain_string()? != "evmasm" {
            return Err(self.fatal_at(
                code::UNKNOWN_ASSEMBLY_DIALECT,
                dialect,
                "The only dialect of assembly is \"evmasm\". Leave the string out.",
            ));
        }
        let mut flags: &[_] = &[];
        if self.at(TokenKind::LParen) {
            self.require_feature(Feature::ASSEMBLY_FLAGS, code::UNEXPECTED_TOKEN)?;
            self.advance();
            flags = self.separated(TokenKind::Comma, Self::plain_string)?;
            self.expect(TokenKind::RParen)?;
        }
        let block = self.inline_yul()?;
        Ok(StmtKind::Assembly(self.alloc(Assembly { flags, block })))
    }

    /// Skips `emit` or `revert`, and reads the call after it.
    fn signal(&mut self) -> Parse<&'a Expr<'a>> {
        self.advance();
        if !self.at(TokenKind::Ident) {
            return Err(self.expected(code::EXPECTED_EVENT_NAME, "the name of an event"));
        }
        let path = self.ambiguous_path()?;
        let callee = self.as_expression(&path);
        let kind = self.call(self.alloc(callee))?;
        let call = self.expr_node(self.since(callee.span), kind);
        Ok(self.alloc(call))
    }

    /// A declaration of variables, or an expression.
    fn simple_statement(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        if self.at(TokenKind::LParen) {
            return self.tuple_statement();
        }
        match self.opening()? {
            Opening::Expression(first) => self.expression_statement(first),
            Opening::Declaration(ty) => {
                let variable = self.variable(VariableRole::Local, ty)?;
                let value = self
                    .eat(TokenKind::Assign)
                    .then(|| self.boxed_expr())
                    .transpose()?;
                let kind = StmtKind::Declare {
                    variables: self.slice(&[Some(variable)]),
                    value,
                };
                Ok((kind, value.map_or(variable.span, |value| value.span)))
            }
        }
    }

    fn expression_statement(&mut self, first: Option<Expr<'a>>) -> Parse<(StmtKind<'a>, Span)> {
        let expr = self.expr_from(first)?;
        Ok((StmtKind::Expr(self.alloc(expr)), expr.span))
    }

    /// A statement that starts with a parenthesis. The first component that is present tells its kind.
    fn tuple_statement(&mut self) -> Parse<(StmtKind<'a>, Span)> {
        let start = self.here();
        self.advance();
        let mut gaps = 0;
        while self.eat(TokenKind::Comma) {
            gaps += 1;
        }
        match self.opening()? {
            Opening::Expression(first) => {
                let first = self.expr_from(first)?;
                let components = self.rest_of_tuple(gaps, self.alloc(first), Self::boxed_expr)?;
                let tuple = self.expr_node(self.since(start), ExprKind::Tuple(components));
                self.expression_statement(Some(tuple))
            }
            Opening::Declaration(ty) => {
                let first = self.variable(VariableRole::Local, ty)?;
                let variables = self.rest_of_tuple(gaps, first, |parser| {
                    parser.variable(VariableRole::Local, None)
                })?;
                self.expect(TokenKind::Assign)?;
                let value = self.boxed_expr()?;
                Ok((
                    StmtKind::Declare {
                        variables,
                        value: Some(value),
                    },
                    value.span,
                ))
            }
        }
    }

    fn rest_of_tuple<T: Copy>(
        &mut self,
        gaps: usize,
        first: T,
        item: fn(&mut Self) -> Parse<T>,
    ) -> Parse<&'a [Option<T>]> {
        let mut components = List::from_elem(None, gaps);
        components.push(Some(first));
        while !self.eat(TokenKind::RParen) {
            self.expect(TokenKind::Comma)?;
            let is_gap = self.at(TokenKind::Comma) || self.at(TokenKind::RParen);
            components.push(if is_gap { None } else { Some(item(self)?) });
        }
        Ok(self.slice(&components))
    }

    fn opening(&mut self) -> Parse<Opening<'a>> {
        let follows_type = |kind| matches!(kind, TokenKind::Ident | TokenKind::Location(_));
        let next = match self.token.kind {
            TokenKind::Mapping | TokenKind::Function => return Ok(Opening::Declaration(None)),
            TokenKind::Ident | TokenKind::Elementary(_) => self.peek::<1>()[0],
            _ => return Ok(Opening::Expression(None)),
        };
        match next {
            TokenKind::Dot | TokenKind::LBracket => {}
            OPEN if self.is_next() && self.at(TokenKind::Ident) => {}
            TokenKind::Mutability(_) if !self.at(TokenKind::Ident) => {
                return Ok(Opening::Declaration(None));
            }
            _ if follows_type(next) => return Ok(Opening::Declaration(None)),
            _ => return Ok(Opening::Expression(None)),
        }
        let mut phrase = self.ambiguous_path()?;
        while self.at(TokenKind::LBracket) {
            self.deepen(LEVEL)?;
            phrase
                .subscripts
                .push((self.subscript()?, self.since(phrase.head.span)));
        }
        Ok(
            if follows_type(self.token.kind)
                || (phrase.subscripts.is_empty() && self.at_declared_type_arguments())
            {
                Opening::Declaration(Some(self.as_type(&phrase)?))
            } else {
                Opening::Expression(Some(self.as_expression(&phrase)))
            },
        )
    }

    fn ambiguous_path(&mut self) -> Parse<Ambiguous<'a>> {
        let start = self.here();
        let kind = match self.token.kind {
            TokenKind::Elementary(elementary) => {
                ExprKind::Type(self.bare_elementary_type(elementary))
            }
            _ => ExprKind::Ident(self.take_ident().text),
        };
        let mut phrase = Ambiguous {
            head: self.expr_node(start, kind),
            members: List::new(),
            subscripts: List::new(),
        };
        while self.at(TokenKind::Dot) && matches!(kind, ExprKind::Ident(_)) {
            self.deepen(LINK)?;
            phrase.members.push(self.member_name()?);
            self.id();
        }
        Ok(phrase)
    }

    fn as_expression(&mut self, phrase: &Ambiguous<'a>) -> Expr<'a> {
        let mut expr = phrase.head;
        for &member in &phrase.members {
            expr = self.expr_node(
                expr.span.to(member.span),
                ExprKind::Member {
                    object: self.alloc(expr),
                    member,
                },
            );
        }
        for &(subscript, span) in &phrase.subscripts {
            expr = self.expr_node(span, subscript.apply_to(self.alloc(expr)));
        }
        expr
    }

    fn as_type(&mut self, phrase: &Ambiguous<'a>) -> Parse<&'a TypeName<'a>> {
        let Expr { span, kind, .. } = phrase.head;
        let mut ty = if let ExprKind::Type(elementary) = kind {
            self.type_node(span, elementary.kind)
        } else {
            let mut segments = phrase.members.clone();
            segments.insert(
                0,
                Ident {
                    text: &self.text[span.range()],
                    span,
                },
            );
            let span = span.to(segments[segments.len() - 1].span);
            let path = Path {
                id: self.id(),
                span,
                segments: self.slice(&segments),
            };
            if self.at(OPEN) {
                self.declared_type(path)?
            } else {
                self.type_node(span, TypeNameKind::Named(path))
            }
        };
        for &(subscript, span) in &phrase.subscripts {
            let (Subscript::Index(length) | Subscript::Slice(length, _)) = subscript;
            if matches!(subscript, Subscript::Slice(..)) {
                self.report(
                    ErrorType::Parser,
                    code::RANGE_AS_ARRAY_LENGTH,
                    span,
                    "An array type takes one length, and not a range.",
                );
            }
            ty = self.type_node(
                span,
                TypeNameKind::Array {
                    element: ty,
                    length,
                },
            );
        }
        self.arrays_of(ty)
    }
}
