//! Statements.

use ferrosol_sema::hir::yul::Suffix;
use ferrosol_sema::hir::{AssemblyReference, Referent};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::*;

use super::Writer;
use super::declarations::Role;

impl<'a> Writer<'_, 'a> {
    /// Leaves the node open.
    pub(super) fn block(&mut self, block: &Block<'a>) -> &mut Self {
        self.open(
            if block.is_unchecked {
                "UncheckedBlock"
            } else {
                "Block"
            },
            block.id,
            block.span,
        );
        self.within(block.id, |it| {
            _ = it.list("statements", block.statements, Self::statement)
        })
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &Stmt<'a>) {
        let id = statement.id;
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => self.block(block),
            StmtKind::Declare { variables, value } => {
                self.open("VariableDeclarationStatement", id, span)
                    .optional("initialValue", value, Self::expr);
                self.list("assignments", variables, |it, variable| {
                    it.or_null(variable.as_ref(), |it, variable| _ = it.own_id(variable.id))
                });
                let mut roles = std::iter::once(Role::Leading);
                self.list("declarations", variables, |it, variable| {
                    it.or_null(variable.as_ref(), |it, variable| {
                        it.variable(variable, roles.next().unwrap_or(Role::Other))
                    })
                })
            }
            StmtKind::Expr(expr) => self
                .open("ExpressionStatement", id, span)
                .child("expression", expr),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => self
                .open("IfStatement", id, span)
                .child("condition", condition)
                .optional("trueBody", Some(then), Self::statement)
                .optional("falseBody", otherwise, Self::statement),
            StmtKind::While { condition, body } | StmtKind::DoWhile { condition, body } => {
                let kind = if let StmtKind::While { .. } = statement.kind {
                    "WhileStatement"
                } else {
                    "DoWhileStatement"
                };
                self.open(kind, id, span)
                    .child("condition", condition)
                    .optional("body", Some(body), Self::statement)
            }
            StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                self.open("ForStatement", id, span);
                if self.analyzed.is_some() {
                    let is_simple = self.annotation(id).is_constant;
                    self.since(22, |it| it.flag("isSimpleCounterLoop", is_simple));
                }
                self.within(id, |it| {
                    it.optional("initializationExpression", init, Self::statement)
                        .optional("condition", condition, Self::expr);
                    it.optional("loopExpression", step, Self::statement)
                        .optional("body", Some(body), Self::statement);
                })
            }
            StmtKind::Continue => self.open("Continue", id, span),
            StmtKind::Break => self.open("Break", id, span),
            StmtKind::Throw => self.open("Throw", id, span),
            StmtKind::Placeholder => self.open("PlaceholderStatement", id, span),
            StmtKind::Return(value) => {
                let results = self.analyzed.and(self.results);
                self.open("Return", id, span)
                    .optional("expression", value, Self::expr)
                    .optional("functionReturnParameters", results, |it, list| {
                        _ = it.own_id(list)
                    })
            }
            StmtKind::Emit(call) => self
                .open("EmitStatement", id, span)
                .child("eventCall", call),
            StmtKind::Revert(call) => self
                .open("RevertStatement", id, span)
                .child("errorCall", call),
            StmtKind::Try { call, clauses } => {
                self.open("TryStatement", id, span)
                    .key("externalCall")
                    .expr_as(call, true);
                self.list("clauses", clauses, |it, clause| {
                    it.open("TryCatchClause", clause.id, clause.span)
                        .text("errorName", clause.error_name.map_or("", |name| name.text));
                    it.within(clause.id, |it| {
                        clause
                            .parameters
                            .inspect(|list| _ = it.parameters("parameters", list, Role::Other));
                        it.key("block").block(&clause.block).close();
                    })
                    .close();
                })
            }
            StmtKind::Assembly(assembly) => self.assembly(statement, assembly),
            StmtKind::Match { values, arms } => self
                .open("MatchStatement", id, span)
                .list("values", values, Self::expr)
                .list("arms", arms, |it, arm| {
                    it.open("MatchArm", arm.id, arm.span)
                        .within(arm.id, |it| {
                            it.list("patterns", arm.patterns, Self::pattern)
                                .key("body")
                                .block(&arm.block)
                                .close()
                        })
                        .close()
                }),
        }
        .optional("documentation", statement.doc, |it, doc| _ = it.string(doc))
        .close();
    }

    fn pattern(&mut self, pattern: &Pattern<'a>) {
        let id = pattern.id;
        let span = pattern.span;
        match pattern.kind {
            PatternKind::Any => self.open("WildcardPattern", id, span),
            PatternKind::Name(variable) => self.open("NamePattern", id, span).optional(
                "declaration",
                Some(variable),
                |it, variable| it.variable(variable, Role::Other),
            ),
            PatternKind::Literal(literal) => self
                .open("LiteralPattern", id, span)
                .child("literal", literal),
            PatternKind::Variant {
                ref enumeration,
                variant,
                fields,
            } => self
                .open("VariantPattern", id, span)
                .optional("enum", Some(enumeration), Self::path)
                .text("memberName", variant.text)
                .list("fields", fields, Self::pattern),
        }
        .typed(id, true)
        .close();
    }

    fn assembly(&mut self, statement: &Stmt<'a>, assembly: &Assembly<'a>) -> &mut Self {
        let evm_version = self.target.evm_version.name();
        self.open("InlineAssembly", statement.id, statement.span)
            .text("evmVersion", evm_version)
            .key("AST")
            .yul_block(&assembly.block);
        if !assembly.flags.is_empty() {
            self.list("flags", assembly.flags, |it, flag| _ = it.string(flag));
        }
        let mut references: Vec<AssemblyReference> = self
            .analyzed
            .into_iter()
            .flat_map(|it| it.annotations.within_assembly(statement.span))
            .copied()
            .collect();
        // solc sorts them by name, and then as text.
        references.sort_by_cached_key(|it| {
            let declaration = if let Referent::Node(file, id) = it.referent {
                self.numbering.node(file, id)
            } else {
                0
            };
            (
                self.source_text(it.span),
                declaration,
                format!("{}:", it.span.start),
            )
        });
        self.list("externalReferences", references, |it, reference| {
            let suffix = reference
                .suffix
                .map(|suffix| ["slot", "offset", "length", "address", "selector"][suffix as usize]);
            it.raw("{")
                .key("declaration")
                .referent(reference.referent, "")
                .key("src")
                .location(reference.span)
                .key("valueSize")
                .integer(1);
            it.flag("isOffset", reference.suffix == Some(Suffix::Offset))
                .flag("isSlot", reference.suffix == Some(Suffix::Slot));
            it.optional("suffix", suffix, |it, suffix| _ = it.string(suffix))
                .close();
        })
    }
}
