//! Statements.
//!
//! A declaration and an expression can start alike: `a.b[2] x;` declares a variable, and `a.b[2] =
//! x;` assigns to one. The parser reads the common prefix as an [`AmbiguousPhrase`], looks at the
//! token after it, and then builds either a type or an expression from it.

use ferrosol_source::{ErrorType, Span, code};

use super::expressions::Subscript;
use super::generics::LEFT_ANGLE;
use super::variables::VariableRole;
use super::{CHAIN_COST, NESTING_COST, ParseResult, Parser, SmallList};
use crate::Feature;
use crate::ast::{
    Assembly, Block, Expr, ExprKind, Ident, Path, Stmt, StmtKind, StringKind, TryClause, TypeName,
    TypeNameKind,
};
use crate::token::TokenKind;

/// Whether a simple statement is a declaration or an expression, with the part of it that had to be
/// parsed to find out.
enum StatementStart<'a> {
    Declaration(Option<&'a TypeName<'a>>),
    Expression(Option<Expr<'a>>),
}

/// A phrase such as `a.b[1][2]` or `uint[2]`. It is a type if a name or a data location follows,
/// and otherwise an expression.
struct AmbiguousPhrase<'a> {
    /// The first name, or the elementary type.
    head: Expr<'a>,
    members: SmallList<Ident<'a>>,
    /// Each subscript, with the range from the head to its closing bracket.
    subscripts: SmallList<(Subscript<'a>, Span)>,
}

/// The kind of a statement, and the span with which its source range ends.
///
/// The end is not always the last token: solc leaves the semicolon out of most ranges.
type KindAndEnd<'a> = (StmtKind<'a>, Span);

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_block(&mut self) -> ParseResult<Block<'a>> {
        self.parse_block_in(false)
    }

    /// Parses a block. `in_block` tells whether it stands directly in another block, which is the
    /// only place where it may be `unchecked`.
    fn parse_block_in(&mut self, in_block: bool) -> ParseResult<Block<'a>> {
        let start = self.token_span();
        if self.at(TokenKind::Unchecked) && !in_block {
            self.error(
                code::UNCHECKED_OUTSIDE_BLOCK,
                "An `unchecked` block must stand within an ordinary block. Put braces around it.",
            );
        }
        let unchecked = self.eat(TokenKind::Unchecked);
        let statements = self.parse_braced(|parser| {
            parser.descend(NESTING_COST, |parser| parser.parse_statement(true))
        })?;
        Ok(Block {
            id: self.next_id(),
            span: self.span_from(start),
            is_unchecked: unchecked,
            statements,
        })
    }

    /// Parses the body of a branch or a loop, at the given cost in depth.
    fn parse_branch(&mut self, cost: u32) -> ParseResult<&'a Stmt<'a>> {
        let statement = self.descend(cost, |parser| parser.parse_statement(false))?;
        Ok(self.alloc(statement))
    }

    fn parse_statement(&mut self, in_block: bool) -> ParseResult<Stmt<'a>> {
        let start = self.token_span();
        let doc = self.doc_text();
        let (kind, end) = match self.token.kind {
            TokenKind::LBrace | TokenKind::Unchecked => {
                let block = self.parse_block_in(in_block)?;
                return Ok(Stmt {
                    id: block.id,
                    span: block.span,
                    doc,
                    kind: StmtKind::Block(block),
                });
            }
            TokenKind::If => self.parse_if_statement()?,
            TokenKind::While => {
                let condition = self.parse_condition()?;
                let body = self.parse_branch(NESTING_COST)?;
                (StmtKind::While { condition, body }, body.span)
            }
            TokenKind::Do => self.parse_do_statement()?,
            TokenKind::For => self.parse_for_statement()?,
            TokenKind::Try => (self.parse_try_statement()?, self.span_from(start)),
            TokenKind::Assembly => (self.parse_assembly()?, self.span_from(start)),
            TokenKind::Match => (self.parse_match_statement()?, self.span_from(start)),
            _ => {
                let parsed = self.parse_statement_before_semicolon()?;
                self.expect(TokenKind::Semicolon)?;
                parsed
            }
        };
        Ok(Stmt {
            id: self.next_id(),
            span: start.to(end),
            doc,
            kind,
        })
    }

    /// Parses a statement that ends in a semicolon, up to that semicolon.
    fn parse_statement_before_semicolon(&mut self) -> ParseResult<KindAndEnd<'a>> {
        let kind = match self.token.kind {
            TokenKind::Continue => StmtKind::Continue,
            TokenKind::Break => StmtKind::Break,
            TokenKind::Throw => StmtKind::Throw,
            TokenKind::Return => {
                self.advance();
                let value = self.parse_expr_unless_at(TokenKind::Semicolon)?;
                return Ok((
                    StmtKind::Return(value),
                    value.map_or(self.token_span(), |value| value.span),
                ));
            }
            TokenKind::Emit => {
                let call = self.parse_emit_or_revert_call()?;
                return Ok((StmtKind::Emit(call), call.span));
            }
            _ if self.at_word("revert") && self.peek() == [TokenKind::Ident] => {
                self.require_feature(Feature::CUSTOM_ERRORS, code::UNEXPECTED_TOKEN)?;
                let call = self.parse_emit_or_revert_call()?;
                return Ok((StmtKind::Revert(call), call.span));
            }
            _ if self.in_modifier && self.at_word("_") => StmtKind::Placeholder,
            _ => return self.parse_simple_statement(),
        };
        Ok((kind, self.take_ident().span))
    }

    /// Skips a keyword, and reads the expression in parentheses after it.
    pub(super) fn parse_condition(&mut self) -> ParseResult<&'a Expr<'a>> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let condition = self.parse_boxed_expr()?;
        self.expect(TokenKind::RParen)?;
        Ok(condition)
    }

    fn parse_if_statement(&mut self) -> ParseResult<KindAndEnd<'a>> {
        let condition = self.parse_condition()?;
        let then = self.parse_branch(NESTING_COST)?;
        let mut otherwise = None;
        if self.eat(TokenKind::Else) {
            // A long `else if` chain is common, so it does not count as nesting.
            otherwise = Some(self.parse_branch(CHAIN_COST)?);
        }
        Ok((
            StmtKind::If {
                condition,
                then,
                otherwise,
            },
            otherwise.unwrap_or(then).span,
        ))
    }

    fn parse_do_statement(&mut self) -> ParseResult<KindAndEnd<'a>> {
        self.advance();
        let body = self.parse_branch(NESTING_COST)?;
        self.require(TokenKind::While)?;
        let condition = self.parse_condition()?;
        let semicolon = self.token_span();
        self.expect(TokenKind::Semicolon)?;
        Ok((StmtKind::DoWhile { body, condition }, semicolon))
    }

    fn parse_for_statement(&mut self) -> ParseResult<KindAndEnd<'a>> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let mut init = None;
        if !self.at(TokenKind::Semicolon) {
            let start = self.token_span();
            let (kind, end) = self.descend(CHAIN_COST, Self::parse_simple_statement)?;
            init = Some(self.make_header_statement(start.to(end), kind));
        }
        self.expect(TokenKind::Semicolon)?;
        let condition = self.parse_expr_unless_at(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon)?;
        let step = self.parse_expr_unless_at(TokenKind::RParen)?;
        let step = step.map(|step| self.make_header_statement(step.span, StmtKind::Expr(step)));
        self.expect(TokenKind::RParen)?;
        let body = self.parse_branch(NESTING_COST)?;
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

    /// Builds the node for the first or third part of the header of a `for` loop.
    fn make_header_statement(&mut self, span: Span, kind: StmtKind<'a>) -> &'a Stmt<'a> {
        let id = self.next_id();
        self.alloc(Stmt {
            id,
            span,
            doc: None,
            kind,
        })
    }

    fn parse_try_statement(&mut self) -> ParseResult<StmtKind<'a>> {
        self.advance();
        let call = self.parse_boxed_expr()?;
        let mut clauses = SmallList::new();
        // The success clause and at least one `catch` clause are required.
        while clauses.len() < 2 || self.at(TokenKind::Catch) {
            let start = self.token_span();
            let (error_name, has_parameters) = if clauses.is_empty() {
                (None, self.eat(TokenKind::Returns))
            } else {
                self.expect(TokenKind::Catch)?;
                let has_parameters = !self.at(TokenKind::LBrace);
                (self.parse_optional_ident(), has_parameters)
            };
            let mut parameters = None;
            if has_parameters {
                let may_be_empty = error_name.is_some();
                parameters =
                    Some(self.parse_parameter_list(VariableRole::Parameter, may_be_empty)?);
            }
            let block = self.parse_block()?;
            clauses.push(TryClause {
                id: self.next_id(),
                span: self.span_from(start),
                error_name,
                parameters,
                block,
            });
        }
        Ok(StmtKind::Try {
            call,
            clauses: self.alloc_slice(&clauses),
        })
    }

    fn parse_assembly(&mut self) -> ParseResult<StmtKind<'a>> {
        self.advance();
        let dialect = self.token_span();
        if self.at(TokenKind::String(StringKind::Plain)) && self.parse_plain_string()? != "evmasm" {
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
            flags = self.parse_separated(TokenKind::Comma, Self::parse_plain_string)?;
            self.expect(TokenKind::RParen)?;
        }
        let block = self.parse_inline_yul()?;
        Ok(StmtKind::Assembly(self.alloc(Assembly { flags, block })))
    }

    /// Skips `emit` or `revert`, and reads the call after it.
    fn parse_emit_or_revert_call(&mut self) -> ParseResult<&'a Expr<'a>> {
        self.advance();
        if !self.at(TokenKind::Ident) {
            return Err(self.expected(code::EXPECTED_EVENT_NAME, "the name of an event"));
        }
        let path = self.parse_ambiguous_path()?;
        let callee = self.phrase_to_expr(&path);
        let kind = self.parse_call(self.alloc(callee))?;
        let call = self.make_expr(self.span_from(callee.span), kind);
        Ok(self.alloc(call))
    }

    /// A declaration of variables, or an expression.
    fn parse_simple_statement(&mut self) -> ParseResult<KindAndEnd<'a>> {
        if self.at(TokenKind::LParen) {
            return self.parse_tuple_statement();
        }
        match self.parse_statement_start()? {
            StatementStart::Expression(first) => self.parse_expression_statement(first),
            StatementStart::Declaration(ty) => {
                let variable = self.parse_variable(VariableRole::Local, ty)?;
                let mut value = None;
                if self.eat(TokenKind::Assign) {
                    value = Some(self.parse_boxed_expr()?);
                }
                let kind = StmtKind::Declare {
                    variables: self.alloc_slice(&[Some(variable)]),
                    value,
                };
                Ok((kind, value.map_or(variable.span, |value| value.span)))
            }
        }
    }

    fn parse_expression_statement(
        &mut self,
        first: Option<Expr<'a>>,
    ) -> ParseResult<KindAndEnd<'a>> {
        let expr = self.parse_expr_from(first)?;
        Ok((StmtKind::Expr(self.alloc(expr)), expr.span))
    }

    /// Parses a statement that starts with a parenthesis. The first component that is present tells
    /// whether it is a declaration or an expression.
    fn parse_tuple_statement(&mut self) -> ParseResult<KindAndEnd<'a>> {
        let start = self.token_span();
        self.advance();
        let mut gaps = 0;
        while self.eat(TokenKind::Comma) {
            gaps += 1;
        }
        match self.parse_statement_start()? {
            StatementStart::Expression(first) => {
                let first = self.parse_expr_from(first)?;
                let components =
                    self.parse_rest_of_tuple(gaps, self.alloc(first), Self::parse_boxed_expr)?;
                let tuple = self.make_expr(self.span_from(start), ExprKind::Tuple(components));
                self.parse_expression_statement(Some(tuple))
            }
            StatementStart::Declaration(ty) => {
                let first = self.parse_variable(VariableRole::Local, ty)?;
                let variables = self.parse_rest_of_tuple(gaps, first, |parser| {
                    parser.parse_variable(VariableRole::Local, None)
                })?;
                self.expect(TokenKind::Assign)?;
                let value = self.parse_boxed_expr()?;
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

    /// Parses the components after `first`, and the closing parenthesis. `gaps` is the number of
    /// components that were left out before `first`.
    fn parse_rest_of_tuple<T: Copy>(
        &mut self,
        gaps: usize,
        first: T,
        item: fn(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<&'a [Option<T>]> {
        let mut components = SmallList::from_elem(None, gaps);
        components.push(Some(first));
        while !self.eat(TokenKind::RParen) {
            self.expect(TokenKind::Comma)?;
            let is_gap = self.at(TokenKind::Comma) || self.at(TokenKind::RParen);
            components.push(if is_gap { None } else { Some(item(self)?) });
        }
        Ok(self.alloc_slice(&components))
    }

    /// Parses as little as is needed to tell a declaration from an expression.
    fn parse_statement_start(&mut self) -> ParseResult<StatementStart<'a>> {
        let follows_type = |kind| matches!(kind, TokenKind::Ident | TokenKind::Location(_));
        let next = match self.token.kind {
            TokenKind::Mapping | TokenKind::Function => {
                return Ok(StatementStart::Declaration(None));
            }
            TokenKind::Ident | TokenKind::Elementary(_) => self.peek::<1>()[0],
            _ => return Ok(StatementStart::Expression(None)),
        };
        match next {
            TokenKind::Dot | TokenKind::LBracket => {}
            LEFT_ANGLE if self.is_next() && self.at(TokenKind::Ident) => {}
            TokenKind::Mutability(_) if !self.at(TokenKind::Ident) => {
                return Ok(StatementStart::Declaration(None));
            }
            _ if follows_type(next) => return Ok(StatementStart::Declaration(None)),
            _ => return Ok(StatementStart::Expression(None)),
        }
        // Two tokens were not enough to decide.
        let mut phrase = self.parse_ambiguous_path()?;
        while self.at(TokenKind::LBracket) {
            self.deepen(NESTING_COST)?;
            let subscript = self.parse_subscript()?;
            phrase
                .subscripts
                .push((subscript, self.span_from(phrase.head.span)));
        }

        let is_type = follows_type(self.token.kind)
            || (phrase.subscripts.is_empty() && self.at_declared_type_arguments());
        if is_type {
            Ok(StatementStart::Declaration(Some(
                self.phrase_to_type(&phrase)?,
            )))
        } else {
            Ok(StatementStart::Expression(Some(
                self.phrase_to_expr(&phrase),
            )))
        }
    }

    fn parse_ambiguous_path(&mut self) -> ParseResult<AmbiguousPhrase<'a>> {
        let start = self.token_span();
        let kind = match self.token.kind {
            TokenKind::Elementary(elementary) => {
                ExprKind::Type(self.parse_bare_elementary_type(elementary))
            }
            _ => ExprKind::Ident(self.take_ident().text),
        };
        let mut phrase = AmbiguousPhrase {
            head: self.make_expr(start, kind),
            members: SmallList::new(),
            subscripts: SmallList::new(),
        };
        while self.at(TokenKind::Dot) && matches!(kind, ExprKind::Ident(_)) {
            self.deepen(CHAIN_COST)?;
            phrase.members.push(self.parse_member_name()?);
            // solc builds a node for each name here, and drops it later.
            self.next_id();
        }
        Ok(phrase)
    }

    fn phrase_to_expr(&mut self, phrase: &AmbiguousPhrase<'a>) -> Expr<'a> {
        let mut expr = phrase.head;
        for &member in &phrase.members {
            expr = self.make_expr(
                expr.span.to(member.span),
                ExprKind::Member {
                    object: self.alloc(expr),
                    member,
                },
            );
        }
        for &(subscript, span) in &phrase.subscripts {
            expr = self.make_expr(span, subscript.apply_to(self.alloc(expr)));
        }
        expr
    }

    fn phrase_to_type(&mut self, phrase: &AmbiguousPhrase<'a>) -> ParseResult<&'a TypeName<'a>> {
        let mut ty = match phrase.head.kind {
            ExprKind::Type(elementary) => self.make_type(phrase.head.span, elementary.kind),
            _ => self.phrase_to_named_type(phrase)?,
        };
        for &(subscript, span) in &phrase.subscripts {
            let length = match subscript {
                Subscript::Index(length) => length,
                Subscript::Slice(start, _) => {
                    let message = "An array type takes one length, and not a range.";
                    self.report(
                        ErrorType::Parser,
                        code::RANGE_AS_ARRAY_LENGTH,
                        span,
                        message,
                    );
                    start
                }
            };
            ty = self.make_type(
                span,
                TypeNameKind::Array {
                    element: ty,
                    length,
                },
            );
        }
        self.parse_array_suffixes(ty)
    }

    /// Builds the type that the dotted names of a phrase refer to, without its subscripts.
    fn phrase_to_named_type(
        &mut self,
        phrase: &AmbiguousPhrase<'a>,
    ) -> ParseResult<&'a TypeName<'a>> {
        let head = Ident {
            text: &self.text[phrase.head.span.range()],
            span: phrase.head.span,
        };
        let mut segments = phrase.members.clone();
        segments.insert(0, head);
        let span = head.span.to(segments[segments.len() - 1].span);
        let path = Path {
            id: self.next_id(),
            span,
            segments: self.alloc_slice(&segments),
        };
        if self.at(LEFT_ANGLE) {
            return self.parse_declared_type(path);
        }
        Ok(self.make_type(span, TypeNameKind::Named(path)))
    }
}
