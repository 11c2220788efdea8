//! Yul blocks and objects.

use std::collections::BTreeSet;

use ferrosol_source::{ErrorType, Span, code};
use ferrosol_target::U256;

use super::{NESTING_COST, ParseResult, Parser, SmallList};
use crate::ast::StringKind;
use crate::lexer::Grammar;
use crate::token::TokenKind;
use crate::yul::ast::{
    Block, Case, Expr, For, Function, Ident, Literal, LiteralKind, Object, ObjectChild, Stmt,
    StmtKind,
};
use crate::yul::debug_comments;

/// What encloses a statement. It decides whether `break`, `continue`, `leave` and `function` are
/// allowed.
#[derive(Clone, Copy, Default)]
struct JumpContext {
    in_function: bool,
    loop_part: Option<LoopPart>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LoopPart {
    Init,
    Step,
    Body,
}

impl<'a> Parser<'a, '_> {
    /// Parses the block of an `assembly` statement, with the lexer switched to Yul.
    pub(super) fn parse_inline_yul(&mut self) -> ParseResult<Block<'a>> {
        self.relex_as(Grammar::Yul);
        let block = self.parse_yul_block(JumpContext::default())?;
        self.relex_as(self.grammar);
        Ok(block)
    }

    pub(crate) fn parse_yul_file(&mut self) -> ParseResult<Object<'a>> {
        let object = if self.at(TokenKind::LBrace) {
            let sources = self.parse_listed_sources();
            let code = self.parse_object_code(sources)?;
            Object {
                span: code.span,
                name: "object",
                code,
                children: &[],
            }
        } else {
            self.parse_object(&mut BTreeSet::new())?
        };
        self.require(TokenKind::End)?;
        Ok(object)
    }

    /// Parses an object. `used_names` holds the names of the enclosing object and of its earlier
    /// children.
    fn parse_object(&mut self, used_names: &mut BTreeSet<&'a str>) -> ParseResult<Object<'a>> {
        let start = self.token_span();
        let sources = self.parse_listed_sources();
        self.expect_word("object", code::YUL_EXPECTED_OBJECT)?;
        let name = self.parse_object_name(used_names)?;
        self.expect(TokenKind::LBrace)?;
        self.expect_word("code", code::YUL_EXPECTED_CODE)?;
        let code = self.parse_object_code(sources)?;
        let mut used_names = BTreeSet::from([name]);
        let mut children = Vec::new();
        while !self.eat(TokenKind::RBrace) {
            children.push(if self.at_word("object") {
                ObjectChild::Object(
                    self.descend(NESTING_COST, |parser| parser.parse_object(&mut used_names))?,
                )
            } else {
                self.parse_data(&mut used_names)?
            });
        }
        Ok(Object {
            span: self.span_from(start),
            name,
            code,
            children: self.alloc_slice(&children),
        })
    }

    /// The NatSpec comment before the current token, which is where debug tags stand.
    fn debug_comment(&mut self) -> Option<(Span, &'a str)> {
        let range = self.lexer.doc.clone()?;
        Some((
            Span::new(self.file, range.start as u32, range.end as u32),
            self.doc_text()?,
        ))
    }

    /// The sources that `@use-src` lists before an object.
    fn parse_listed_sources(&mut self) -> Option<Vec<i32>> {
        let (span, comment) = self.debug_comment()?;
        match debug_comments::listed_sources(comment)? {
            Ok(sources) => Some(sources),
            Err(error) => {
                self.report(ErrorType::Syntax, error.code, span, error.message);
                None
            }
        }
    }

    /// Parses the code of an object. If the object lists `sources`, its debug comments are checked.
    fn parse_object_code(&mut self, sources: Option<Vec<i32>>) -> ParseResult<Block<'a>> {
        self.debug_sources = sources;
        self.check_debug_comment();
        let code = self.parse_yul_block(JumpContext::default());
        self.debug_sources = None;
        code
    }

    /// Checks the `@src` and `@ast-id` tags before the current token.
    #[cold]
    pub(super) fn check_debug_comment(&mut self) {
        let Some((span, comment)) = self.debug_comment() else {
            return;
        };
        let Some(sources) = &self.debug_sources else {
            return;
        };
        for error in debug_comments::find_errors(comment, sources) {
            self.report(ErrorType::Syntax, error.code, span, error.message);
        }
    }

    fn parse_data(&mut self, used_names: &mut BTreeSet<&'a str>) -> ParseResult<ObjectChild<'a>> {
        if !self.at_word("data") {
            return Err(self.expected(code::YUL_EXPECTED_OBJECT_PART, "`data`, `object` or `}`"));
        }
        self.advance();
        let name = self.parse_object_name(used_names)?;
        match self.token.kind {
            TokenKind::String(kind) => Ok(ObjectChild::Data {
                name,
                bytes: self.take_string(kind),
            }),
            _ => Err(self.expected(code::UNEXPECTED_TOKEN, "a string")),
        }
    }

    fn parse_object_name(&mut self, used_names: &mut BTreeSet<&'a str>) -> ParseResult<&'a str> {
        let span = self.token_span();
        let name = self.parse_plain_string()?;
        if name.is_empty() {
            self.report(
                ErrorType::Parser,
                code::YUL_EMPTY_OBJECT_NAME,
                span,
                "An object or data section needs a name.",
            );
        } else if !used_names.insert(name) {
            let message =
                format!("\"{name}\" already names the enclosing object or one of its parts.");
            self.report(
                ErrorType::Parser,
                code::YUL_DUPLICATE_OBJECT_NAME,
                span,
                message,
            );
        }
        Ok(name)
    }

    fn parse_yul_block(&mut self, context: JumpContext) -> ParseResult<Block<'a>> {
        let start = self.token_span();
        let statements = self.descend(NESTING_COST, |parser| {
            parser.parse_braced(|parser| parser.parse_yul_statement(context))
        })?;
        Ok(Block {
            span: self.span_from(start),
            statements,
        })
    }

    fn parse_yul_statement(&mut self, context: JumpContext) -> ParseResult<Stmt<'a>> {
        let start = self.token_span();
        let kind = match self.token.kind {
            TokenKind::LBrace => StmtKind::Block(self.parse_yul_block(context)?),
            TokenKind::Let => self.parse_let()?,
            TokenKind::If => {
                self.advance();
                StmtKind::If {
                    condition: self.parse_boxed_yul_expr()?,
                    body: self.parse_yul_block(context)?,
                }
            }
            TokenKind::Switch => self.parse_switch(context)?,
            TokenKind::For => self.parse_yul_loop(context)?,
            TokenKind::Function => self.parse_yul_function(context)?,
            TokenKind::Break => self.parse_loop_exit(StmtKind::Break, context),
            TokenKind::Continue => self.parse_loop_exit(StmtKind::Continue, context),
            TokenKind::Leave => {
                if !context.in_function {
                    self.report(
                        ErrorType::Syntax,
                        code::YUL_LEAVE_OUTSIDE_FUNCTION,
                        start,
                        "`leave` needs a Yul function to leave.",
                    );
                }
                self.advance();
                StmtKind::Leave
            }
            _ => self.parse_call_or_assignment()?,
        };
        Ok(Stmt {
            span: self.span_from(start),
            kind,
        })
    }

    fn parse_let(&mut self) -> ParseResult<StmtKind<'a>> {
        self.advance();
        let names = self.parse_separated(TokenKind::Comma, Self::parse_yul_variable)?;
        let mut value = None;
        if self.eat(TokenKind::YulAssign) {
            value = Some(self.parse_boxed_yul_expr()?);
        }
        Ok(StmtKind::Let { names, value })
    }

    /// Consumes `break` or `continue`, and checks that it stands in the body of a loop.
    fn parse_loop_exit(&mut self, kind: StmtKind<'a>, context: JumpContext) -> StmtKind<'a> {
        let keyword = self.take_ident();
        let code = match context.loop_part {
            Some(LoopPart::Body) => return kind,
            Some(LoopPart::Init) => code::YUL_JUMP_IN_LOOP_INIT,
            Some(LoopPart::Step) => code::YUL_JUMP_IN_LOOP_STEP,
            None => code::YUL_JUMP_OUTSIDE_LOOP,
        };
        let message = format!(
            "`{}` may stand only in the body of a `for` loop.",
            keyword.text
        );
        self.report(ErrorType::Syntax, code, keyword.span, message);
        kind
    }

    fn parse_switch(&mut self, context: JumpContext) -> ParseResult<StmtKind<'a>> {
        self.advance();
        let value = self.parse_boxed_yul_expr()?;
        let mut cases = SmallList::<Case>::new();
        while let keyword @ (TokenKind::Case | TokenKind::Default) = self.token.kind {
            if cases.last().is_some_and(|case| case.value.is_none()) {
                let code = if keyword == TokenKind::Case {
                    code::YUL_CASE_AFTER_DEFAULT
                } else {
                    code::YUL_REPEATED_DEFAULT
                };
                return Err(self.fatal(code, "Nothing may follow the `default` of a switch."));
            }
            let start = self.token_span();
            self.advance();
            let mut value = None;
            if keyword == TokenKind::Case {
                let Expr::Literal(literal) = self.parse_yul_operand()? else {
                    let message = "The value of a `case` must be a literal.";
                    return Err(self.fatal(code::YUL_CASE_NOT_LITERAL, message));
                };
                value = Some(literal);
            }
            let body = self.parse_yul_block(context)?;
            cases.push(Case {
                span: self.span_from(start),
                value,
                body,
            });
        }
        if cases.is_empty() {
            return Err(self.expected(code::YUL_SWITCH_WITHOUT_CASES, "`case` or `default`"));
        }
        Ok(StmtKind::Switch {
            value,
            cases: self.alloc_slice(&cases),
        })
    }

    fn parse_yul_loop(&mut self, context: JumpContext) -> ParseResult<StmtKind<'a>> {
        let part = |part| JumpContext {
            loop_part: Some(part),
            ..context
        };
        self.advance();
        let parts = For {
            init: self.parse_yul_block(part(LoopPart::Init))?,
            condition: self.parse_yul_expr()?,
            step: self.parse_yul_block(part(LoopPart::Step))?,
            body: self.parse_yul_block(part(LoopPart::Body))?,
        };
        Ok(StmtKind::For(self.alloc(parts)))
    }

    fn parse_yul_function(&mut self, context: JumpContext) -> ParseResult<StmtKind<'a>> {
        if context.loop_part == Some(LoopPart::Init) {
            let message = "The first block of a `for` loop cannot define a function. \
                           Move it before the loop.";
            self.report(
                ErrorType::Syntax,
                code::YUL_FUNCTION_IN_LOOP_INIT,
                self.token_span(),
                message,
            );
        }
        self.advance();
        let name = self.parse_new_yul_name()?;
        self.expect(TokenKind::LParen)?;
        let mut parameters = SmallList::new();
        while !self.eat(TokenKind::RParen) {
            parameters.push(self.parse_yul_variable()?);
            if !self.at(TokenKind::RParen) {
                self.expect(TokenKind::Comma)?;
            }
        }
        let returns = if self.eat(TokenKind::Arrow) {
            self.parse_separated(TokenKind::Comma, Self::parse_yul_variable)?
        } else {
            &[]
        };
        let body = self.parse_yul_block(JumpContext {
            in_function: true,
            loop_part: None,
        })?;
        Ok(StmtKind::Function(self.alloc(Function {
            name,
            parameters: self.alloc_slice(&parameters),
            returns,
            body,
        })))
    }

    /// Parses a name that is being declared, which must not be that of a built-in function.
    fn parse_new_yul_name(&mut self) -> ParseResult<Ident<'a>> {
        let name = self.parse_ident()?;
        if self.dialect.builtin(name.text).is_some() {
            let message = format!(
                "`{}` is a built-in function. Choose another name.",
                name.text
            );
            self.report(
                ErrorType::Parser,
                code::YUL_BUILTIN_AS_NAME,
                name.span,
                message,
            );
        }
        Ok(name)
    }

    fn parse_yul_variable(&mut self) -> ParseResult<Ident<'a>> {
        let name = self.parse_new_yul_name()?;
        self.reject_type_suffix(name.span)?;
        Ok(name)
    }

    /// Reports and skips a type annotation such as `:u256`, if one follows.
    fn reject_type_suffix(&mut self, start: Span) -> ParseResult<()> {
        if self.eat(TokenKind::Colon) {
            let span = start.to(self.token_span());
            self.parse_new_yul_name()?;
            let message = "Every Yul value is a word. Remove the type.";
            self.report(ErrorType::Parser, code::YUL_TYPE_ANNOTATION, span, message);
        }
        Ok(())
    }

    fn parse_call_or_assignment(&mut self) -> ParseResult<StmtKind<'a>> {
        let mut operand = self.parse_yul_operand()?;
        match self.token.kind {
            TokenKind::LParen => {
                let call = self.parse_yul_call(operand)?;
                return Ok(StmtKind::Expr(self.alloc(call)));
            }
            TokenKind::Comma | TokenKind::YulAssign => {}
            _ => {
                return Err(self.expected(
                    code::YUL_EXPECTED_CALL_OR_ASSIGNMENT,
                    "the `(` of a call or the `:=` of an assignment",
                ));
            }
        }
        // `operand` is the first target of an assignment.
        let mut names = SmallList::new();
        loop {
            let Expr::Ident(name) = operand else {
                return Err(self.fatal(
                    code::YUL_LITERAL_ASSIGNED,
                    "A literal cannot be assigned to.",
                ));
            };
            if self.dialect.builtin(name.text).is_some() {
                return Err(self.fatal(
                    code::YUL_BUILTIN_ASSIGNED,
                    format!(
                        "`{}` is a built-in function, and not a variable.",
                        name.text
                    ),
                ));
            }
            names.push(name);
            if !self.eat(TokenKind::Comma) {
                break;
            }
            operand = self.parse_yul_operand()?;
        }
        self.expect(TokenKind::YulAssign)?;
        Ok(StmtKind::Assign {
            names: self.alloc_slice(&names),
            value: self.parse_boxed_yul_expr()?,
        })
    }

    fn parse_boxed_yul_expr(&mut self) -> ParseResult<&'a Expr<'a>> {
        self.parse_yul_expr().map(|expr| self.alloc(expr))
    }

    fn parse_yul_expr(&mut self) -> ParseResult<Expr<'a>> {
        match self.parse_yul_operand()? {
            callee @ Expr::Ident(_) if self.at(TokenKind::LParen) => self.parse_yul_call(callee),
            Expr::Ident(name) if self.dialect.builtin(name.text).is_some() => {
                let message = format!(
                    "`{0}` is a built-in function. Call it, as in `{0}(...)`.",
                    name.text
                );
                Err(self.fatal_at(code::YUL_BUILTIN_NOT_CALLED, name.span, message))
            }
            operand => Ok(operand),
        }
    }

    fn parse_yul_call(&mut self, callee: Expr<'a>) -> ParseResult<Expr<'a>> {
        let Expr::Ident(callee) = callee else {
            return Err(self.fatal(code::YUL_LITERAL_CALLED, "A literal cannot be called."));
        };
        self.advance();
        let arguments = self.descend(NESTING_COST, |parser| {
            parser.parse_list(TokenKind::RParen, Self::parse_yul_expr)
        })?;
        Ok(Expr::Call {
            span: self.span_from(callee.span),
            callee,
            arguments,
        })
    }

    /// A name or a literal.
    fn parse_yul_operand(&mut self) -> ParseResult<Expr<'a>> {
        let span = self.token_span();
        let kind = match self.token.kind {
            TokenKind::Ident => return Ok(Expr::Ident(self.take_ident())),
            TokenKind::String(kind @ (StringKind::Plain | StringKind::Hex)) => {
                LiteralKind::String(self.take_string(kind))
            }
            TokenKind::Number => self.parse_yul_number()?,
            TokenKind::Bool(value) => {
                self.advance();
                LiteralKind::Bool(value)
            }
            TokenKind::Illegal(error) => {
                return Err(self.fatal(code::YUL_ILLEGAL_TOKEN, error.message()));
            }
            _ => return Err(self.expected(code::YUL_EXPECTED_OPERAND, "a name or a literal")),
        };
        self.reject_type_suffix(span)?;
        Ok(Expr::Literal(self.alloc(Literal { span, kind })))
    }

    fn parse_yul_number(&mut self) -> ParseResult<LiteralKind<'a>> {
        let text = self.token_text();
        let (digits, radix) = match text.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None => (text, 10),
        };
        if !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(self.fatal(
                code::YUL_INVALID_NUMBER,
                "A number in Yul has only digits: no `_`, fraction or exponent.",
            ));
        }
        self.advance();
        // Most numbers fit in 64 bits, and those are faster to parse.
        let value = match u64::from_str_radix(digits, radix) {
            Ok(small) => Some(U256::from(small)),
            Err(_) => U256::from_str_radix(digits, radix.into()).ok(),
        };
        Ok(LiteralKind::Number(value))
    }
}
