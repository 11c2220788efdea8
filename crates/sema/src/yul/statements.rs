//! Checks Yul's blocks, function definitions and statements.

use ferrosol_source::{Diagnostic, ErrorCode, Phase, Span, code, with_stack};
use ferrosol_syntax::yul::ast::{self, Ident};
use oxc_index::IndexSlice;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::analyzer::{YulAnalyzer, YulBinding};
use crate::hir::yul::{Case, Code, Expr, FuncId, Function, Stmt, StmtKind, YulVariable};

impl<'a> YulAnalyzer<'_, 'a> {
    /// Checks an outermost block. Returns `None` after an error.
    pub(super) fn check_code(mut self, block: &ast::Block<'a>) -> Option<Code<'a>> {
        let checkpoint = self.surroundings.report().len();
        let statements = self.check_block(block);
        if self.has_clash {
            self.surroundings
                .report()
                .retract(checkpoint, needs_distinct_names);
        }
        if self.has_errors {
            return None;
        }
        let functions = self.arena.alloc_slice_copy(&self.functions.raw);
        Some(Code {
            span: block.span,
            statements,
            functions: IndexSlice::from_slice(functions),
            variable_count: self.variable_count,
        })
    }

    fn check_block(&mut self, block: &ast::Block<'a>) -> &'a [Stmt<'a>] {
        self.in_new_scope(|analyzer| analyzer.check_statements(block))
    }

    /// Checks the statements of a block in the current scope. Function definitions go to
    /// `self.functions`, and are not among the returned statements.
    fn check_statements(&mut self, block: &ast::Block<'a>) -> &'a [Stmt<'a>] {
        // A function is visible in its whole block, even before its definition.
        let mut next_function = self.functions.next_idx();
        for statement in block.statements {
            if let ast::StmtKind::Function(function) = statement.kind {
                self.declare_function(function, statement.span);
            }
        }

        self.open_blocks.push(block.statements);
        let mut checked: SmallVec<[Stmt; 8]> = SmallVec::new();
        for statement in block.statements {
            let span = statement.span;
            if let ast::StmtKind::Function(function) = statement.kind {
                self.check_function(next_function, function, span);
                self.functions[next_function].follows = checked.last().map(|last| last.span);
                next_function += 1;
            } else if let Some(kind) = with_stack(|| self.check_statement(statement)) {
                checked.push(Stmt { span, kind });
            }
        }
        self.open_blocks.pop();
        self.arena.alloc_slice_copy(&checked)
    }

    /// Gives a function its id and its name. [`Self::check_function`] fills in the rest.
    fn declare_function(&mut self, function: &ast::Function<'a>, span: Span) {
        let name = function.name.text;
        let id = self.functions.push(Function {
            span,
            follows: None,
            name,
            parameters: &[],
            returns: &[],
            statements: &[],
        });
        let binding = YulBinding::Function {
            id,
            parameter_count: function.parameters.len(),
            return_count: function.returns.len(),
        };
        // solc reports an error in the name at the whole definition.
        self.declare(Ident { text: name, span }, span, binding);
    }

    fn check_function(&mut self, id: FuncId, function: &ast::Function<'a>, span: Span) {
        let outer_blocks = std::mem::take(&mut self.open_blocks);
        self.function_depth += 1;
        self.in_new_scope(|analyzer| {
            let parameters = analyzer.declare_variables(function.parameters, span);
            let returns = analyzer.declare_variables(function.returns, span);
            let statements = analyzer.check_block(&function.body);
            let checked = &mut analyzer.functions[id];
            checked.parameters = parameters;
            checked.returns = returns;
            checked.statements = statements;
        });
        self.function_depth -= 1;
        self.open_blocks = outer_blocks;
    }

    /// Checks one statement. Returns `None` for a function definition, which does nothing where it
    /// stands.
    fn check_statement(&mut self, statement: &ast::Stmt<'a>) -> Option<StmtKind<'a>> {
        let span = statement.span;
        Some(match statement.kind {
            ast::StmtKind::Block(ref block) => StmtKind::Block(self.check_block(block)),
            ast::StmtKind::Let { names, value } => self.check_let(names, value, span),
            ast::StmtKind::Assign { names, value } => self.check_assignment(names, value, span),
            ast::StmtKind::Expr(expr) => self.check_expression_statement(expr, span),
            ast::StmtKind::If {
                condition,
                ref body,
            } => StmtKind::If {
                condition: self.arena.alloc(self.check_single_value(condition)),
                body: self.check_block(body),
            },
            ast::StmtKind::Switch { value, cases } => self.check_switch(value, cases, span),
            ast::StmtKind::For(parts) => self.in_new_scope(|analyzer| analyzer.check_loop(parts)),
            ast::StmtKind::Function(_) => return None,
            ast::StmtKind::Break => StmtKind::Break,
            ast::StmtKind::Continue => StmtKind::Continue,
            ast::StmtKind::Leave => StmtKind::Leave,
        })
    }

    fn check_let(
        &mut self,
        names: &[Ident<'a>],
        value: Option<&ast::Expr<'a>>,
        span: Span,
    ) -> StmtKind<'a> {
        // The value comes first, because the new variables are not in scope within it.
        let code = code::YUL_DECLARATION_VALUE_COUNT;
        let value = value.map(|value| self.check_value_count(value, names.len(), code, span));
        for name in names {
            if let Some(other) = self.surroundings.declaration_of(name.text) {
                let message = format!(
                    "`{}` is already declared outside the assembly block.",
                    name.text
                );
                self.declaration_error(code::ASSEMBLY_SHADOWS_DECLARATION, name.span, message)
                    .during(Phase::ResolveNames)
                    .note(other, "It is declared here.");
            }
        }
        let variables = self.declare_variables(names, span);
        StmtKind::Let { variables, value }
    }

    fn check_assignment(
        &mut self,
        names: &[Ident<'a>],
        value: &ast::Expr<'a>,
        span: Span,
    ) -> StmtKind<'a> {
        if names.len() > 1 {
            let mut seen = FxHashSet::default();
            for name in names {
                if !seen.insert(name.text) {
                    let message = format!("`{}` is assigned twice.", name.text);
                    self.declaration_error(code::YUL_VARIABLE_ASSIGNED_TWICE, span, message);
                }
            }
        }

        let code = code::YUL_ASSIGNMENT_VALUE_COUNT;
        let value = self.check_value_count(value, names.len(), code, span);
        let mut targets: SmallVec<[YulVariable; 2]> = SmallVec::new();
        for &name in names {
            if let Some(target) = self.resolve_variable(name, true) {
                targets.push(target);
            }
        }
        StmtKind::Assign {
            targets: self.arena.alloc_slice_copy(&targets),
            value,
        }
    }

    /// Checks the right-hand side of the statement at `span`, which needs `wanted` values.
    fn check_value_count(
        &mut self,
        expr: &ast::Expr<'a>,
        wanted: usize,
        code: ErrorCode,
        span: Span,
    ) -> &'a Expr<'a> {
        let (checked, count) = self.check_expr(expr);
        if count != wanted {
            let message = format!("This gives {count} values where {wanted} are needed.");
            self.declaration_error(code, span, message);
        }
        self.arena.alloc(checked)
    }

    fn check_expression_statement(&mut self, expr: &ast::Expr<'a>, span: Span) -> StmtKind<'a> {
        // An unused result is reported only if the expression has no error of its own.
        let had_errors = std::mem::take(&mut self.has_errors);
        let (checked, count) = self.check_expr(expr);
        if count > 0 && !self.has_errors {
            let message = "The result is not used. Assign it, or drop it with `pop`.";
            self.type_error(code::YUL_UNUSED_RESULT, span, message);
        }
        self.has_errors |= had_errors;
        StmtKind::Expr(self.arena.alloc(checked))
    }

    /// Checks a loop. The variables of its first block go into the current scope, so that the other
    /// parts see them.
    fn check_loop(&mut self, parts: &ast::For<'a>) -> StmtKind<'a> {
        let init = self.check_statements(&parts.init);
        let condition = self.arena.alloc(self.check_single_value(&parts.condition));
        let body = self.check_block(&parts.body);
        let step = self.check_block(&parts.step);
        StmtKind::For {
            init,
            condition,
            step,
            body,
        }
    }

    fn check_switch(
        &mut self,
        value: &ast::Expr<'a>,
        cases: &[ast::Case<'a>],
        span: Span,
    ) -> StmtKind<'a> {
        if let [ast::Case { value: None, .. }] = cases {
            let message = "This switch has only a default. Use a plain block.";
            self.warn(code::YUL_SWITCH_WITH_ONLY_DEFAULT, span, message);
        }
        let value = self.arena.alloc(self.check_single_value(value));

        let mut checked = Vec::new();
        let mut default = None;
        let mut seen = FxHashSet::default();
        for case in cases {
            let Some(literal) = case.value else {
                default = Some(self.check_block(&case.body));
                continue;
            };
            let word = self.check_literal(literal);
            if let Some(word) = word
                && !seen.insert(word)
            {
                let message = "An earlier case has this value.";
                self.declaration_error(code::YUL_DUPLICATE_CASE, case.span, message);
            }
            checked.push(Case {
                word: word.unwrap_or_default(),
                span: case.span,
                body: self.check_block(&case.body),
            });
        }
        StmtKind::Switch {
            value,
            cases: self.arena.alloc_slice_copy(&checked),
            default,
        }
    }
}

/// Whether solc gives this diagnostic only for code in which no name is declared twice. It collects
/// all declarations first, and checks nothing else if that fails.
fn needs_distinct_names(diagnostic: &Diagnostic) -> bool {
    let is_clash = matches!(
        diagnostic.code,
        Some(code::YUL_VARIABLE_ALREADY_DECLARED | code::YUL_FUNCTION_ALREADY_DECLARED)
    );
    diagnostic.phase == Phase::TypeCheck && !is_clash
}
