//! Yul blocks and objects.

use std::collections::BTreeSet;

use ferrosol_source::{ErrorCode, ErrorType, Span, code};
use ferrosol_target::U256;

use super::{LEVEL, List, Parse, Parser};
use crate::ast::StringKind;
use crate::lexer::Language;
use crate::token::TokenKind;
use crate::yul::ast::{
    Block, Case, Child, Expr, For, Function, Ident, Literal, LiteralKind, Object, Stmt, StmtKind,
};
use crate::yul::debug_comments;

/// What encloses a statement, as far as `break`, `continue`, `leave` and `function` care.
#[derive(Clone, Copy, Default)]
struct Enclosure {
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
    pub(super) fn inline_yul(&mut self) -> Parse<Block<'a>> {
        self.switch_to(Language::Yul);
        let block = self.yul_block(Enclosure::default())?;
        self.switch_to(self.language);
        Ok(block)
    }

    pub(crate) fn yul_file(&mut self) -> Parse<Object<'a>> {
        let object = if self.at(TokenKind::LBrace) {
            let sources = self.listed_sources();
            let code = self.object_code(sources)?;
            Object {
                span: code.span,
                name: "object",
                code,
                children: &[],
            }
        } else {
            self.object(&mut BTreeSet::new())?
        };
        self.require(TokenKind::End).map(|()| object)
    }

    /// `taken` holds the names of the enclosing object and of its earlier children.
    fn object(&mut self, taken: &mut BTreeSet<&'a str>) -> Parse<Object<'a>> {
        let start = self.here();
        let sources = self.listed_sources();
        self.expect_word("object", code::YUL_EXPECTED_OBJECT)?;
        let name = self.object_name(taken)?;
        self.expect(TokenKind::LBrace)?;
        self.expect_word("code", code::YUL_EXPECTED_CODE)?;
        let code = self.object_code(sources)?;
        let mut taken = BTreeSet::from([name]);
        let mut children = Vec::new();
        while !self.eat(TokenKind::RBrace) {
            children.push(if self.at_word("object") {
                Child::Object(self.descend(LEVEL, |parser| parser.object(&mut taken))?)
            } else {
                self.data(&mut taken)?
            });
        }
        Ok(Object {
            span: self.since(start),
            name,
            code,
            children: self.slice(&children),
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
    fn listed_sources(&mut self) -> Option<Vec<i32>> {
        let (span, comment) = self.debug_comment()?;
        match debug_comments::listed_sources(comment)? {
            Ok(sources) => Some(sources),
            Err((code, message)) => {
                self.report(ErrorType::Syntax, code, span, message);
                None
            }
        }
    }

    fn object_code(&mut self, sources: Option<Vec<i32>>) -> Parse<Block<'a>> {
        self.debug_sources = sources;
        self.check_debug_comment();
        let code = self.yul_block(Enclosure::default());
        self.debug_sources = None;
        code
    }

    #[cold]
    pub(super) fn check_debug_comment(&mut self) {
        let Some((span, comment)) = self.debug_comment() else {
            return;
        };
        let Some(sources) = &self.debug_sources else {
            return;
        };
        for (code, message) in debug_comments::faults(comment, sources) {
            self.report(ErrorType::Syntax, code, span, message);
        }
    }

    fn data(&mut self, taken: &mut BTreeSet<&'a str>) -> Parse<Child<'a>> {
        if !self.at_word("data") {
            return Err(self.expected(code::YUL_EXPECTED_OBJECT_PART, "`data`, `object` or `}`"));
        }
        self.advance();
        let name = self.object_name(taken)?;
        match self.token.kind {
            TokenKind::String(kind) => Ok(Child::Data {
                name,
                bytes: self.take_string(kind),
            }),
            _ => Err(self.expected(code::UNEXPECTED_TOKEN, "a string")),
        }
    }

    fn expect_word(&mut self, word: &str, code: ErrorCode) -> Parse<()> {
        if !self.at_word(word) {
            return Err(self.expected(code, &format!("`{word}`")));
        }
        self.advance();
        Ok(())
    }

    fn object_name(&mut self, taken: &mut BTreeSet<&'a str>) -> Parse<&'a str> {
        let span = self.here();
        let name = self.plain_string()?;
        if name.is_empty() {
            self.report(
                ErrorType::Parser,
                code::YUL_EMPTY_OBJECT_NAME,
                span,
                "An object or data section needs a name.",
            );
        } else if !taken.insert(name) {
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

    fn yul_block(&mut self, within: Enclosure) -> Parse<Block<'a>> {
        let start = self.here();
        let statements = self.descend(LEVEL, |parser| {
            parser.braced(|parser| parser.yul_statement(within))
        })?;
        Ok(Block {
            span: self.since(start),
            statements,
        })
    }

    fn yul_statement(&mut self, within: Enclosure) -> Parse<Stmt<'a>> {
        let start = self.here();
        let kind = match self.token.kind {
            TokenKind::LBrace => StmtKind::Block(self.yul_block(within)?),
            TokenKind::Let => {
                self.advance();
                let names = self.separated(TokenKind::Comma, Self::yul_variable)?;
                let value = self
                    .eat(TokenKind::YulAssign)
                    .then(|| self.boxed_yul_expr())
                    .transpose()?;
                StmtKind::Let { names, value }
            }
            TokenKind::If => {
                self.advance();
                StmtKind::If {
                    condition: self.boxed_yul_expr()?,
                    body: self.yul_block(within)?,
                }
            }
            TokenKind::Switch => self.switch(within)?,
            TokenKind::For => self.yul_loop(within)?,
            TokenKind::Function => self.yul_function(within)?,
            TokenKind::Break => self.loop_exit(StmtKind::Break, within),
            TokenKind::Continue => self.loop_exit(StmtKind::Continue, within),
            TokenKind::Leave => {
                if !within.in_function {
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
            _ => self.call_or_assignment()?,
        };
        Ok(Stmt {
            span: self.since(start),
            kind,
        })
    }

    fn loop_exit(&mut self, kind: StmtKind<'a>, within: Enclosure) -> StmtKind<'a> {
        let keyword = self.take_ident();
        let code = match within.loop_part {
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

    fn switch(&mut self, within: Enclosure) -> Parse<StmtKind<'a>> {
        self.advance();
        let value = self.boxed_yul_expr()?;
        let mut cases = List::<Case>::new();
        while let keyword @ (TokenKind::Case | TokenKind::Default) = self.token.kind {
            if cases.last().is_some_and(|case| case.value.is_none()) {
                let code = if keyword == TokenKind::Case {
                    code::YUL_CASE_AFTER_DEFAULT
                } else {
                    code::YUL_REPEATED_DEFAULT
                };
                return Err(self.fatal(code, "Nothing may follow the `default` of a switch."));
            }
            let start = self.here();
            self.advance();
            let value = match (keyword == TokenKind::Case)
                .then(|| self.yul_operand())
                .transpose()?
            {
                None => None,
                Some(Expr::Literal(literal)) => Some(literal),
                Some(_) => {
                    return Err(self.fatal(
                        code::YUL_CASE_NOT_LITERAL,
                        "The value of a `case` must be a literal.",
                    ));
                }
            };
            let body = self.yul_block(within)?;
            cases.push(Case {
                span: self.since(start),
                value,
                body,
            });
        }
        if cases.is_empty() {
            return Err(self.expected(code::YUL_SWITCH_WITHOUT_CASES, "`case` or `default`"));
        }
        Ok(StmtKind::Switch {
            value,
            cases: self.slice(&cases),
        })
    }

    fn yul_loop(&mut self, within: Enclosure) -> Parse<StmtKind<'a>> {
        let part = |part| Enclosure {
            loop_part: Some(part),
            ..within
        };
        self.advance();
        let parts = For {
            init: self.yul_block(part(LoopPart::Init))?,
            condition: self.yul_expr()?,
            step: self.yul_block(part(LoopPart::Step))?,
            body: self.yul_block(part(LoopPart::Body))?,
        };
        Ok(StmtKind::For(self.alloc(parts)))
    }

    fn yul_function(&mut self, within: Enclosure) -> Parse<StmtKind<'a>> {
        if within.loop_part == Some(LoopPart::Init) {
            let message = "The first block of a `for` loop cannot define a function. Move it before the loop.";
            self.report(
                ErrorType::Syntax,
                code::YUL_FUNCTION_IN_LOOP_INIT,
                self.here(),
                message,
            );
        }
        self.advance();
        let name = self.new_yul_name()?;
        self.expect(TokenKind::LParen)?;
        let mut parameters = List::new();
        while !self.eat(TokenKind::RParen) {
            parameters.push(self.yul_variable()?);
            if !self.at(TokenKind::RParen) {
                self.expect(TokenKind::Comma)?;
            }
        }
        let returns = if self.eat(TokenKind::Arrow) {
            self.separated(TokenKind::Comma, Self::yul_variable)?
        } else {
            &[]
        };
        let body = self.yul_block(Enclosure {
            in_function: true,
            loop_part: None,
        })?;
        Ok(StmtKind::Function(self.alloc(Function {
            name,
            parameters: self.slice(&parameters),
            returns,
            body,
        })))
    }

    fn new_yul_name(&mut self) -> Parse<Ident<'a>> {
        let name = self.ident()?;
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

    fn yul_variable(&mut self) -> Parse<Ident<'a>> {
        let name = self.new_yul_name()?;
        self.reject_type_suffix(name.span).map(|()| name)
    }

    fn reject_type_suffix(&mut self, start: Span) -> Parse<()> {
        if self.eat(TokenKind::Colon) {
            let message = "Every Yul value is a word. Remove the type.";
            self.report(
                ErrorType::Parser,
                code::YUL_TYPE_ANNOTATION,
                start.to(self.here()),
                message,
            );
            self.new_yul_name()?;
        }
        Ok(())
    }

    fn call_or_assignment(&mut self) -> Parse<StmtKind<'a>> {
        let mut operand = self.yul_operand()?;
        match self.token.kind {
            TokenKind::LParen => {
                return self
                    .yul_call(operand)
                    .map(|call| StmtKind::Expr(self.alloc(call)));
            }
            TokenKind::Comma | TokenKind::YulAssign => {}
            _ => {
                return Err(self.expected(
                    code::YUL_EXPECTED_CALL_OR_ASSIGNMENT,
                    "the `(` of a call or the `:=` of an assignment",
                ));
            }
        }
        let mut names = List::new();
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
            operand = self.yul_operand()?;
        }
        self.expect(TokenKind::YulAssign)?;
        Ok(StmtKind::Assign {
            names: self.slice(&names),
            value: self.boxed_yul_expr()?,
        })
    }

    fn boxed_yul_expr(&mut self) -> Parse<&'a Expr<'a>> {
        self.yul_expr().map(|expr| self.alloc(expr))
    }

    fn yul_expr(&mut self) -> Parse<Expr<'a>> {
        match self.yul_operand()? {
            callee @ Expr::Ident(_) if self.at(TokenKind::LParen) => self.yul_call(callee),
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

    fn yul_call(&mut self, callee: Expr<'a>) -> Parse<Expr<'a>> {
        let Expr::Ident(callee) = callee else {
            return Err(self.fatal(code::YUL_LITERAL_CALLED, "A literal cannot be called."));
        };
        self.advance();
        let arguments = self.descend(LEVEL, |parser| {
            parser.list(TokenKind::RParen, Self::yul_expr)
        })?;
        Ok(Expr::Call {
            span: self.since(callee.span),
            callee,
            arguments,
        })
    }

    /// A name or a literal.
    fn yul_operand(&mut self) -> Parse<Expr<'a>> {
        let span = self.here();
        let kind = match self.token.kind {
            TokenKind::Ident => return Ok(Expr::Ident(self.take_ident())),
            TokenKind::String(kind @ (StringKind::Plain | StringKind::Hex)) => {
                LiteralKind::String(self.take_string(kind))
            }
            TokenKind::Number => self.yul_number()?,
            TokenKind::Bool(value) => {
                self.advance();
                LiteralKind::Bool(value)
            }
            TokenKind::Illegal(fault) => {
                return Err(self.fatal(code::YUL_ILLEGAL_TOKEN, fault.message()));
            }
            _ => return Err(self.expected(code::YUL_EXPECTED_OPERAND, "a name or a literal")),
        };
        self.reject_type_suffix(span)?;
        Ok(Expr::Literal(self.alloc(Literal { span, kind })))
    }

    fn yul_number(&mut self) -> Parse<LiteralKind<'a>> {
        let text = self.token_text();
        let (digits, radix) = text
            .strip_prefix("0x")
            .map_or((text, 10), |digits| (digits, 16));
        if !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(self.fatal(
                code::YUL_INVALID_NUMBER,
                "A number in Yul has only digits: no `_`, fraction or exponent.",
            ));
        }
        self.advance();
        let short = u64::from_str_radix(digits, radix).map(U256::from);
        Ok(LiteralKind::Number(
            short
                .or_else(|_| U256::from_str_radix(digits, radix.into()))
                .ok(),
        ))
    }
}
