//! Statements, and the patterns of `match`.

use ferrosol_source::with_stack;
use ferrosol_syntax::ast::{
    Arm, Block, Expr, Pattern, PatternKind, Stmt, StmtKind, TryClause, Variable,
};
use ferrosol_target::Release;

use super::{AstWriter, TypeText, VariableNodeKind, text_or_empty};

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn block(&mut self, block: &Block<'a>) {
        self.open_block(block);
        self.close();
    }

    fn open_block(&mut self, block: &Block<'a>) {
        let node_type = if block.is_unchecked {
            "UncheckedBlock"
        } else {
            "Block"
        };
        self.open(node_type, block.id, block.span);
        self.in_scope(block.id, |writer| {
            writer.list("statements", block.statements, Self::statement)
        });
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.open_statement(statement));
        self.optional("documentation", statement.doc, Self::string);
        self.close();
    }

    fn open_statement(&mut self, statement: &Stmt<'a>) {
        let Stmt { id, span, .. } = *statement;
        match statement.kind {
            StmtKind::Block(ref block) => self.open_block(block),
            StmtKind::Declare { variables, value } => {
                self.open("VariableDeclarationStatement", id, span);
                self.optional("initialValue", value, Self::expr);
                self.declared_variables(variables);
            }
            StmtKind::Expr(expr) => {
                self.open("ExpressionStatement", id, span);
                self.key("expression").expr(expr);
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.open("IfStatement", id, span);
                self.key("condition").expr(condition);
                self.key("trueBody").statement(then);
                self.optional("falseBody", otherwise, Self::statement);
            }
            StmtKind::While { condition, body } => {
                self.open("WhileStatement", id, span)
                    .condition_and_body(condition, body);
            }
            StmtKind::DoWhile { condition, body } => {
                self.open("DoWhileStatement", id, span)
                    .condition_and_body(condition, body);
            }
            StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                self.open("ForStatement", id, span);
                if self.analyzed.is_some() && self.is_at_least(Release(22)) {
                    // For a loop, analysis records this fact in `is_constant`.
                    self.flag("isSimpleCounterLoop", self.annotation(id).is_constant);
                }
                self.in_scope(id, |writer| {
                    writer.optional("initializationExpression", init, Self::statement);
                    writer.optional("condition", condition, Self::expr);
                    writer.optional("loopExpression", step, Self::statement);
                    writer.key("body").statement(body);
                });
            }
            StmtKind::Continue => _ = self.open("Continue", id, span),
            StmtKind::Break => _ = self.open("Break", id, span),
            StmtKind::Throw => _ = self.open("Throw", id, span),
            StmtKind::Placeholder => _ = self.open("PlaceholderStatement", id, span),
            StmtKind::Return(value) => {
                self.open("Return", id, span);
                self.optional("expression", value, Self::expr);
                if self.analyzed.is_some() {
                    self.optional(
                        "functionReturnParameters",
                        self.return_parameters,
                        Self::node_id,
                    );
                }
            }
            StmtKind::Emit(call) => {
                self.open("EmitStatement", id, span);
                self.key("eventCall").expr(call);
            }
            StmtKind::Revert(call) => {
                self.open("RevertStatement", id, span);
                self.key("errorCall").expr(call);
            }
            StmtKind::Try { call, clauses } => {
                self.open("TryStatement", id, span);
                self.key("externalCall").tried_expr(call);
                self.list("clauses", clauses, Self::try_clause);
            }
            StmtKind::Assembly(assembly) => self.open_inline_assembly(statement, assembly),
            StmtKind::Match { values, arms } => {
                self.open("MatchStatement", id, span);
                self.list("values", values, Self::expr);
                self.list("arms", arms, Self::match_arm);
            }
        }
    }

    fn condition_and_body(&mut self, condition: &Expr<'a>, body: &Stmt<'a>) {
        self.key("condition").expr(condition);
        self.key("body").statement(body);
    }

    /// Writes the ids of the variables and then their nodes, with `null` for each gap in a tuple.
    fn declared_variables(&mut self, variables: &[Option<Variable<'a>>]) {
        self.list("assignments", variables, |writer, variable| {
            writer.or_null(variable.as_ref().map(|variable| variable.id), Self::node_id);
        });
        let mut role = VariableNodeKind::FirstInStatement;
        self.list("declarations", variables, |writer, variable| {
            writer.or_null(variable.as_ref(), |writer, variable| {
                writer.variable(variable, role);
                role = VariableNodeKind::Other;
            });
        });
    }

    fn try_clause(&mut self, clause: &TryClause<'a>) {
        self.open("TryCatchClause", clause.id, clause.span);
        self.word("errorName", text_or_empty(clause.error_name));
        self.in_scope(clause.id, |writer| {
            if let Some(parameters) = &clause.parameters {
                writer.parameters("parameters", parameters, VariableNodeKind::Other);
            }
            writer.key("block").block(&clause.block);
        });
        self.close();
    }

    fn match_arm(&mut self, arm: &Arm<'a>) {
        self.open("MatchArm", arm.id, arm.span);
        self.in_scope(arm.id, |writer| {
            writer.list("patterns", arm.patterns, Self::pattern);
            writer.key("body").block(&arm.block);
        });
        self.close();
    }

    fn pattern(&mut self, pattern: &Pattern<'a>) {
        let Pattern { id, span, .. } = *pattern;
        match pattern.kind {
            PatternKind::Any => _ = self.open("WildcardPattern", id, span),
            PatternKind::Name(variable) => {
                self.open("NamePattern", id, span);
                self.key("declaration")
                    .variable(variable, VariableNodeKind::Other);
            }
            PatternKind::Literal(literal) => {
                self.open("LiteralPattern", id, span);
                self.key("literal").expr(literal);
            }
            PatternKind::Variant {
                ref enumeration,
                variant,
                fields,
            } => {
                self.open("VariantPattern", id, span);
                self.key("enum").path(enumeration);
                self.word("memberName", variant.text);
                self.list("fields", fields, Self::pattern);
            }
        }
        self.type_of(id, TypeText::WithLocation);
        self.close();
    }
}
