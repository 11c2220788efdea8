//! Inline assembly. Its nodes have no ids.

use ferrosol_source::Span;
use ferrosol_syntax::yul::ast::*;

use super::Writer;

impl<'a> Writer<'_, 'a> {
    fn yul(&mut self, kind: &str, span: Span) -> &mut Self {
        self.raw("{\"nodeType\":\"")
            .raw(kind)
            .raw("\",\"src\":")
            .location(span)
            .since(21, |it| it.key("nativeSrc").location(span))
    }

    pub(super) fn yul_block(&mut self, block: &Block<'a>) {
        self.yul("YulBlock", block.span)
            .list("statements", block.statements, Self::yul_statement)
            .close();
    }

    fn yul_names(&mut self, key: &str, names: &[Ident<'a>]) -> &mut Self {
        if names.is_empty() {
            self
        } else {
            self.list(key, names, |it, name| {
                it.yul("YulTypedName", name.span)
                    .text("name", name.text)
                    .text("type", "")
                    .close()
            })
        }
    }

    fn yul_identifier(&mut self, name: &Ident<'a>) {
        self.yul("YulIdentifier", name.span)
            .text("name", name.text)
            .close();
    }

    fn yul_statement(&mut self, statement: &Stmt<'a>) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => return self.yul_block(block),
            StmtKind::Let { names, value } => self
                .yul("YulVariableDeclaration", span)
                .yul_names("variables", names)
                .optional("value", value, Self::yul_expr),
            StmtKind::Assign { names, value } => self
                .yul("YulAssignment", span)
                .list("variableNames", names, Self::yul_identifier)
                .optional("value", Some(value), Self::yul_expr),
            StmtKind::Expr(expr) => self.yul("YulExpressionStatement", span).optional(
                "expression",
                Some(expr),
                Self::yul_expr,
            ),
            StmtKind::If {
                condition,
                ref body,
            } => self
                .yul("YulIf", span)
                .optional("condition", Some(condition), Self::yul_expr)
                .optional("body", Some(body), Self::yul_block),
            StmtKind::Switch { value, cases } => self
                .yul("YulSwitch", span)
                .optional("expression", Some(value), Self::yul_expr)
                .list("cases", cases, |it, case| {
                    it.yul("YulCase", case.span)
                        .optional("body", Some(&case.body), Self::yul_block)
                        .key("value");
                    match case.value {
                        Some(literal) => it.yul_literal(literal),
                        None => _ = it.string("default"),
                    }
                    it.close();
                }),
            StmtKind::For(parts) => {
                self.yul("YulForLoop", span).optional(
                    "condition",
                    Some(&parts.condition),
                    Self::yul_expr,
                );
                for (key, block) in [
                    ("pre", &parts.init),
                    ("post", &parts.step),
                    ("body", &parts.body),
                ] {
                    self.key(key).yul_block(block);
                }
                self
            }
            StmtKind::Function(function) => {
                self.yul("YulFunctionDefinition", span)
                    .text("name", function.name.text)
                    .optional("body", Some(&function.body), Self::yul_block);
                self.yul_names("parameters", function.parameters)
                    .yul_names("returnVariables", function.returns)
            }
            StmtKind::Break => self.yul("YulBreak", span),
            StmtKind::Continue => self.yul("YulContinue", span),
            StmtKind::Leave => self.yul("YulLeave", span),
        }
        .close();
    }

    fn yul_expr(&mut self, expr: &Expr<'a>) {
        match *expr {
            Expr::Literal(literal) => self.yul_literal(literal),
            Expr::Ident(ref name) => self.yul_identifier(name),
            Expr::Call {
                span,
                ref callee,
                arguments,
            } => {
                self.yul("YulFunctionCall", span)
                    .optional("functionName", Some(callee), Self::yul_identifier)
                    .list("arguments", arguments, Self::yul_expr)
                    .close();
            }
        }
    }

    fn yul_literal(&mut self, literal: &Literal<'a>) {
        let written = self.source_text(literal.span);
        self.yul("YulLiteral", literal.span).text("type", "");
        match literal.kind {
            LiteralKind::Bool(_) => self.text("kind", "bool").text("value", written),
            LiteralKind::Number(_) => self.text("kind", "number").text("value", written),
            LiteralKind::String(bytes) => self
                .text("kind", "string")
                .since(5, |it| it.text("hexValue", &const_hex::encode(bytes)))
                .optional("value", str::from_utf8(bytes).ok(), |it, value| {
                    _ = it.string(value)
                }),
        }
        .close();
    }
}
