//! Inline assembly. The nodes of Yul have no ids.

use ferrosol_sema::hir::yul::Suffix;
use ferrosol_sema::hir::{AssemblyReference, Referent};
use ferrosol_source::Span;
use ferrosol_syntax::ast as solidity;
use ferrosol_syntax::yul::ast::{Block, Case, Expr, Ident, Literal, LiteralKind, Stmt, StmtKind};
use ferrosol_target::Release;

use super::AstWriter;

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn open_inline_assembly(
        &mut self,
        statement: &solidity::Stmt<'a>,
        assembly: &solidity::Assembly<'a>,
    ) {
        self.open("InlineAssembly", statement.id, statement.span);
        self.word("evmVersion", self.target.evm_version.name());
        self.key("AST").yul_block(&assembly.block);
        if !assembly.flags.is_empty() {
            self.list("flags", assembly.flags, |writer, flag| writer.string(flag));
        }
        let references = self.external_references(statement.span);
        self.list("externalReferences", references, Self::external_reference);
    }

    /// The uses of Solidity's declarations in an assembly block. solc sorts them by name and then
    /// as JSON text, so the offset 100 comes before the offset 99.
    fn external_references(&self, block: Span) -> Vec<AssemblyReference> {
        let Some(analyzed) = self.analyzed else {
            return Vec::new();
        };
        let mut references: Vec<_> = analyzed
            .annotations
            .within_assembly(block)
            .copied()
            .collect();
        references.sort_by_cached_key(|reference| {
            let declaration = match reference.referent {
                Referent::Node(file, id) => self.numbering.node_id(file, id),
                Referent::Builtin => 0,
            };
            let name = self.source_text(reference.span);
            (name, declaration, format!("{}:", reference.span.start))
        });
        references
    }

    fn external_reference(&mut self, reference: AssemblyReference) {
        self.raw("{");
        self.key("declaration").referent(reference.referent, "");
        self.key("src").location(reference.span);
        self.key("valueSize").integer(1);
        self.flag("isOffset", reference.suffix == Some(Suffix::Offset));
        self.flag("isSlot", reference.suffix == Some(Suffix::Slot));
        self.optional("suffix", reference.suffix.map(suffix_text), Self::string);
        self.close();
    }

    #[inline(always)]
    fn open_yul(&mut self, node_type: &str, span: Span) {
        self.raw("{\"nodeType\":\"").raw(node_type);
        self.yul_locations(span);
    }

    /// Ends the node's type, and writes its location under both of its keys.
    fn yul_locations(&mut self, span: Span) {
        self.raw("\",\"src\":");
        let start = self.out.len();
        self.location(span);
        let location = start..self.out.len();
        if self.is_at_least(Release(21)) {
            self.key("nativeSrc").out.extend_from_within(location);
        }
    }

    fn yul_block(&mut self, block: &Block<'a>) {
        self.open_yul("YulBlock", block.span);
        self.list("statements", block.statements, Self::yul_statement);
        self.close();
    }

    fn yul_statement(&mut self, statement: &Stmt<'a>) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => return self.yul_block(block),
            StmtKind::Let { names, value } => {
                self.open_yul("YulVariableDeclaration", span);
                self.yul_typed_names("variables", names);
                self.optional("value", value, Self::yul_expr);
            }
            StmtKind::Assign { names, value } => {
                self.open_yul("YulAssignment", span);
                self.list("variableNames", names, Self::yul_identifier);
                self.key("value").yul_expr(value);
            }
            StmtKind::Expr(expr) => {
                self.open_yul("YulExpressionStatement", span);
                self.key("expression").yul_expr(expr);
            }
            StmtKind::If {
                condition,
                ref body,
            } => {
                self.open_yul("YulIf", span);
                self.key("condition").yul_expr(condition);
                self.key("body").yul_block(body);
            }
            StmtKind::Switch { value, cases } => {
                self.open_yul("YulSwitch", span);
                self.key("expression").yul_expr(value);
                self.list("cases", cases, Self::yul_case);
            }
            StmtKind::For(parts) => {
                self.open_yul("YulForLoop", span);
                self.key("condition").yul_expr(&parts.condition);
                self.key("pre").yul_block(&parts.init);
                self.key("post").yul_block(&parts.step);
                self.key("body").yul_block(&parts.body);
            }
            StmtKind::Function(function) => {
                self.open_yul("YulFunctionDefinition", span);
                self.word("name", function.name.text);
                self.key("body").yul_block(&function.body);
                self.yul_typed_names("parameters", function.parameters);
                self.yul_typed_names("returnVariables", function.returns);
            }
            StmtKind::Break => self.open_yul("YulBreak", span),
            StmtKind::Continue => self.open_yul("YulContinue", span),
            StmtKind::Leave => self.open_yul("YulLeave", span),
        }
        self.close();
    }

    fn yul_case(&mut self, case: &Case<'a>) {
        self.open_yul("YulCase", case.span);
        self.key("body").yul_block(&case.body);
        match case.value {
            Some(literal) => self.key("value").yul_literal(literal),
            None => self.word("value", "default"),
        }
        self.close();
    }

    /// Writes a list of declared names, unless it is empty.
    fn yul_typed_names(&mut self, key: &str, names: &[Ident<'a>]) {
        if names.is_empty() {
            return;
        }
        self.list(key, names, |writer, name| {
            writer.open_yul("YulTypedName", name.span);
            writer.word("name", name.text);
            writer.word("type", "");
            writer.close();
        });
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
                self.open_yul("YulFunctionCall", span);
                self.key("functionName").yul_identifier(callee);
                self.list("arguments", arguments, Self::yul_expr);
                self.close();
            }
        }
    }

    fn yul_identifier(&mut self, name: &Ident<'a>) {
        self.open_yul("YulIdentifier", name.span);
        self.word("name", name.text);
        self.close();
    }

    fn yul_literal(&mut self, literal: &Literal<'a>) {
        self.open_yul("YulLiteral", literal.span);
        self.word("type", "");
        match literal.kind {
            LiteralKind::Bool(_) => {
                self.word("kind", "bool");
                self.text("value", self.source_text(literal.span));
            }
            LiteralKind::Number(_) => {
                self.word("kind", "number");
                self.text("value", self.source_text(literal.span));
            }
            LiteralKind::String(bytes) => {
                self.word("kind", "string");
                if self.is_at_least(Release(5)) {
                    self.word("hexValue", &const_hex::encode(bytes));
                }
                self.optional("value", str::from_utf8(bytes).ok(), Self::string);
            }
        }
        self.close();
    }
}

fn suffix_text(suffix: Suffix) -> &'static str {
    match suffix {
        Suffix::Slot => "slot",
        Suffix::Offset => "offset",
        Suffix::Length => "length",
        Suffix::Address => "address",
        Suffix::Selector => "selector",
    }
}
