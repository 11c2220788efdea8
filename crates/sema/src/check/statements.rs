//! Checks blocks and statements, and builds their typed tree.

use ferrosol_source::{ErrorCode, Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, FunctionKind, Mutability};
use smallvec::SmallVec;

use super::usage::CallInputs;
use super::{Checker, ExprUsage, VariableContext};
use crate::hir::{Block, Builtin, Expr, ExprKind, LocalId, Stmt, StmtKind};
use crate::ty::{CallableKind, Ty, TyKind};

/// The context of the statement that is being checked, and facts collected from the body so far.
#[derive(Default)]
pub(super) struct BodyState {
    in_loop: bool,
    in_unchecked: bool,
    /// The variables that `try` and `catch` declare.
    pub clause_variables: Vec<Span>,
    /// The named parameters of the function types in the header and the body so far.
    pub function_type_parameters: Vec<Span>,
    /// The span of the second argument of `require`, where an error may be constructed.
    pub permitted_error_call: Option<Span>,
    /// The number of temporaries that the body has used so far.
    pub temporaries: usize,
}

/// Returns the variables that `statements` declare directly, without those of nested blocks.
fn declared_variables<'a>(
    statements: impl IntoIterator<Item = &'a ast::Stmt<'a>>,
) -> impl Iterator<Item = &'a ast::Variable<'a>> {
    statements
        .into_iter()
        .flat_map(|statement| match statement.kind {
            ast::StmtKind::Declare { variables, .. } => variables.iter().flatten(),
            _ => [].iter().flatten(),
        })
}

/// The `i` of a loop with `i < n` and `i++`, which cannot overflow unless the body assigns to it.
fn simple_counter(condition: Option<&Expr>, step: Option<&Expr>) -> Option<LocalId> {
    match (condition?.kind, step?.kind) {
        (
            ExprKind::Binary {
                op: ast::BinaryOp::Lt,
                left:
                    &Expr {
                        kind: ExprKind::Local(id),
                        ..
                    },
                ..
            },
            ExprKind::IncDec {
                op: ast::BinaryOp::Add,
                target:
                    &Expr {
                        kind: ExprKind::Local(stepped),
                        ..
                    },
                ..
            },
        ) => (id == stepped).then_some(id),
        _ => None,
    }
}

impl<'a> Checker<'_, 'a> {
    /// Checks a block, in a new scope for the variables that it declares.
    pub(super) fn check_block(&mut self, block: &'a ast::Block<'a>) -> Block<'a> {
        let outer = self.body.in_unchecked;
        if block.is_unchecked && outer {
            self.report.syntax_error(
                code::NESTED_UNCHECKED,
                block.span,
                "This is within an `unchecked` block already.",
            );
        }
        self.body.in_unchecked |= block.is_unchecked;
        self.open_block(declared_variables(block.statements), true);
        let statements: SmallVec<[Stmt; 8]> = block
            .statements
            .iter()
            .map(|statement| self.check_statement(statement))
            .collect();
        self.locals.close_block();
        self.body.in_unchecked = outer;
        Block {
            span: block.span,
            unchecked: block.is_unchecked,
            statements: self.alloc_slice(&statements),
        }
    }

    /// Checks the body of a branch or a loop, which may not be a bare declaration.
    fn check_nested_statement(
        &mut self,
        statement: &'a ast::Stmt<'a>,
        is_loop: bool,
    ) -> &'a Stmt<'a> {
        if matches!(statement.kind, ast::StmtKind::Declare { .. }) {
            self.report.syntax_error(
                code::DECLARATION_OUTSIDE_BLOCK,
                statement.span,
                "Put braces around this declaration.",
            );
            self.bind_variables(declared_variables([statement]), true);
        }
        let outer = self.body.in_loop;
        self.body.in_loop |= is_loop;
        let checked = self.check_statement(statement);
        self.body.in_loop = outer;
        self.alloc(checked)
    }

    fn check_statement(&mut self, statement: &'a ast::Stmt<'a>) -> Stmt<'a> {
        with_stack(|| self.check_statement_kind(statement))
    }

    /// Dispatches on the form of a statement.
    fn check_statement_kind(&mut self, statement: &'a ast::Stmt<'a>) -> Stmt<'a> {
        let span = statement.span;
        // An empty block stands in for a statement that has an error.
        let nothing = StmtKind::Block(Block {
            span,
            unchecked: false,
            statements: &[],
        });
        let kind = match statement.kind {
            ast::StmtKind::Block(ref block) => StmtKind::Block(self.check_block(block)),
            ast::StmtKind::Declare { variables, value } => {
                self.check_local_declaration(span, variables, value)
            }
            ast::StmtKind::Expr(expr) => {
                StmtKind::Expr(self.check_expression_statement(span, expr))
            }
            ast::StmtKind::If {
                condition,
                then,
                otherwise,
            } => StmtKind::If {
                condition: self.check_as(condition, Ty::BOOL),
                then: self.check_nested_statement(then, false),
                otherwise: otherwise.map(|otherwise| self.check_nested_statement(otherwise, false)),
            },
            ast::StmtKind::While { condition, body } => StmtKind::Loop {
                init: None,
                condition: Some(self.check_as(condition, Ty::BOOL)),
                step: None,
                body: self.check_nested_statement(body, true),
            },
            ast::StmtKind::DoWhile { body, condition } => StmtKind::DoWhile {
                condition: self.check_as(condition, Ty::BOOL),
                body: self.check_nested_statement(body, true),
            },
            ast::StmtKind::For {
                init,
                condition,
                step,
                body,
            } => self.check_for(statement.id, init, condition, step, body),
            ast::StmtKind::Continue => {
                self.require_loop(code::CONTINUE_OUTSIDE_LOOP, span);
                StmtKind::Continue
            }
            ast::StmtKind::Break => {
                self.require_loop(code::BREAK_OUTSIDE_LOOP, span);
                StmtKind::Break
            }
            ast::StmtKind::Return(value) => StmtKind::Return(self.check_return(span, value)),
            ast::StmtKind::Throw => {
                let message = "`throw` is gone. Use `revert()`.";
                self.report.syntax_error(code::THROW_REMOVED, span, message);
                nothing
            }
            ast::StmtKind::Emit(call) => self.check_emit_or_revert(call, true).unwrap_or(nothing),
            ast::StmtKind::Revert(call) => {
                self.check_emit_or_revert(call, false).unwrap_or(nothing)
            }
            ast::StmtKind::Try { call, clauses } => self.check_try(call, clauses),
            ast::StmtKind::Assembly(assembly) => self
                .check_assembly(statement, assembly)
                .map_or(nothing, StmtKind::Assembly),
            ast::StmtKind::Match { values, arms } => self.next_match_statement(span, values, arms),
            ast::StmtKind::Placeholder => self.check_placeholder(span),
        };
        Stmt { span, kind }
    }

    /// Reports `code` unless the current statement is inside a loop.
    fn require_loop(&mut self, code: ErrorCode, span: Span) {
        if !self.body.in_loop {
            self.report
                .syntax_error(code, span, "This belongs inside a loop.");
        }
    }

    /// Checks the `_` of a modifier, which stands for the body of the modified function.
    fn check_placeholder(&mut self, span: Span) -> StmtKind<'a> {
        if self.body.in_unchecked {
            let message = "`_` cannot stand in an `unchecked` block.";
            self.report
                .syntax_error(code::PLACEHOLDER_IN_UNCHECKED, span, message);
        }
        self.uses.placeholders += 1;
        StmtKind::Placeholder
    }

    /// Checks an expression whose value is not used, and warns if that looks like a mistake.
    fn check_expression_statement(&mut self, span: Span, expr: &'a ast::Expr<'a>) -> &'a Expr<'a> {
        let operand = self.check_read(expr);
        if operand.ty().rational().is_some()
            && self.declarations.mobile_type(operand.ty()).is_none()
        {
            self.report.type_error(
                code::STATEMENT_NUMBER_WITHOUT_TYPE,
                expr.span,
                "No type holds this number.",
            );
        }
        match operand.called {
            // As in solc, parentheses around a call silence these warnings.
            _ if !matches!(expr.kind, ast::ExprKind::Call { .. }) => {}
            Some(CallableKind::LowLevel(_)) => {
                self.report.warning(
                    code::LOW_LEVEL_CALL_RESULT_UNUSED,
                    span,
                    "The call may fail unnoticed. Check its result.",
                );
            }
            Some(CallableKind::Builtin(Builtin::Send)) => {
                self.report.warning(
                    code::SEND_RESULT_UNUSED,
                    span,
                    "The transfer may fail unnoticed. Check its result.",
                );
            }
            _ => {}
        }
        if operand.is_constant && !operand.ty().is_error() {
            self.report
                .warning(
                    code::STATEMENT_WITHOUT_EFFECT,
                    span,
                    "This statement does nothing.",
                )
                .during(Phase::StaticAnalysis);
        }
        self.alloc(operand.expr)
    }

    /// Checks the type of a local variable, a parameter or a result.
    pub(super) fn check_local(&mut self, variable: &'a ast::Variable<'a>, ty: Ty<'a>) {
        self.check_variable_type(variable, ty);
        if let Some(location) = ty.location() {
            self.next_check_placement(variable.span, ty, location);
        }
        self.warn_if_huge(variable, ty);
    }

    pub(super) fn declare_local(&mut self, variable: &'a ast::Variable<'a>, ty: Ty<'a>) -> LocalId {
        self.check_local(variable, ty);
        self.locals.activate(variable, ty)
    }

    /// Checks a statement that declares one variable or a tuple of them.
    fn check_local_declaration(
        &mut self,
        span: Span,
        variables: &'a [Option<ast::Variable<'a>>],
        value: Option<&'a ast::Expr<'a>>,
    ) -> StmtKind<'a> {
        let types: SmallVec<[_; 4]> = variables
            .iter()
            .map(|variable| {
                Some(self.resolve_variable_type(variable.as_ref()?, VariableContext::LOCAL))
            })
            .collect();
        let target = if let [Some(single)] = types[..] {
            single
        } else {
            self.declarations.types.tuple(&types)
        };
        let value = match value {
            Some(value) => {
                let operand = self.check_expr(value, ExprUsage::Expect(target));
                let fits = self.check_initialized_locals(span, operand.ty(), variables, &types);
                fits.then(|| self.alloc(self.convert(operand.expr, target)))
            }
            None => {
                // Only a single variable can be declared without a value.
                if let [Some(variable)] = variables {
                    self.check_uninitialized_local(span, variable, target);
                }
                None
            }
        };

        // No variable of a statement is visible in the type of another.
        let locals: SmallVec<[_; 4]> = variables
            .iter()
            .zip(&types)
            .map(|(variable, ty)| Some(self.locals.activate(variable.as_ref()?, (*ty)?)))
            .collect();
        StmtKind::Declare {
            locals: self.alloc_slice(&locals),
            value,
        }
    }

    fn check_uninitialized_local(
        &mut self,
        span: Span,
        variable: &'a ast::Variable<'a>,
        ty: Ty<'a>,
    ) {
        if matches!(*ty, TyKind::Mapping { .. }) {
            let message = "A local mapping must point to one in storage.";
            self.report
                .type_error(code::UNINITIALIZED_MAPPING, span, message);
        }
        self.check_local(variable, ty);
    }

    /// Checks a `return`, and returns its value converted to the function's results.
    fn check_return(
        &mut self,
        span: Span,
        value: Option<&'a ast::Expr<'a>>,
    ) -> Option<&'a Expr<'a>> {
        let function = &self.declarations.functions[self.function?];
        let Some(value) = value else {
            if !function.returns.is_empty() {
                self.report.type_error(
                    code::RETURN_VALUE_MISSING,
                    span,
                    "Give `return` the function's results.",
                );
            }
            return None;
        };
        let operand = self.check_expr(
            value,
            ExprUsage::Expect(self.declarations.types.results(function.returns)),
        );
        // Returning a value counts as a use of the named results.
        let first = function.parameters.len();
        self.locals.is_used.raw[first..first + function.returns.len()].fill(true);
        let given = operand.ty().components().len();
        let wanted = function.returns.len();
        let is_tuple = matches!(*operand.ty(), TyKind::Tuple(_));
        if function.kind == FunctionKind::Modifier {
            self.report.type_error(
                code::RETURN_VALUE_IN_MODIFIER,
                span,
                "A modifier returns nothing.",
            );
        } else if given != wanted && !operand.ty().is_error() {
            let message = format!("The function has {wanted} results, and this gives {given}.");
            self.report.type_error(
                if is_tuple {
                    code::RETURN_TUPLE_LENGTH
                } else {
                    code::RETURN_VALUE_COUNT
                },
                span,
                message,
            );
        } else {
            let converted = self.coerce(
                &operand,
                self.declarations.types.results(function.returns),
                if is_tuple {
                    code::RETURN_TUPLE_TYPE
                } else {
                    code::RETURN_VALUE_TYPE
                },
            );
            return Some(self.alloc(converted));
        }
        None
    }

    /// Checks `emit E(..)` or `revert E(..)`. Returns `None` after an error.
    fn check_emit_or_revert(
        &mut self,
        call: &'a ast::Expr<'a>,
        is_emit: bool,
    ) -> Option<StmtKind<'a>> {
        let ast::ExprKind::Call {
            callee,
            arguments,
            names,
        } = call.kind
        else {
            return None;
        };
        let (callee, operands) = self.check_callee_and_arguments(callee, arguments, names, None);
        if let Some(callable) = callee.ty().callable() {
            self.annotate_type(call.id, self.declarations.types.results(callable.returns));
        }
        match callee
            .ty()
            .callable()
            .map(|callable| (callable, callable.kind))
        {
            Some((callable, CallableKind::Event(event))) if is_emit => {
                self.uses.events.push(event);
                self.require_mutability(Mutability::NonPayable, call.span);
                return Some(StmtKind::Emit {
                    event,
                    arguments: self
                        .bind_arguments(call.span, &callee, callable, &operands, names)?,
                });
            }
            Some((callable, CallableKind::Error(error))) if !is_emit => {
                self.uses.errors.push(error);
                return Some(StmtKind::Revert {
                    error,
                    arguments: self
                        .bind_arguments(call.span, &callee, callable, &operands, names)?,
                });
            }
            _ => {}
        }

        // An error in the call itself takes precedence over the wrong kind of callee.
        let site = CallInputs::positional(&operands);
        let result = self.apply_callee(call.span, callee, CallInputs { names, ..site });
        if !result.ty().is_error() {
            let (code, message) = if is_emit {
                (code::EMIT_NOT_EVENT, "`emit` takes an event.")
            } else {
                (code::REVERT_NOT_ERROR, "`revert` takes an error.")
            };
            self.report.type_error(code, callee.span(), message);
        }
        None
    }

    /// Checks a `for` loop, and annotates whether its counter provably cannot overflow.
    fn check_for(
        &mut self,
        id: ast::NodeId,
        init: Option<&'a ast::Stmt<'a>>,
        condition: Option<&'a ast::Expr<'a>>,
        step: Option<&'a ast::Stmt<'a>>,
        body: &'a ast::Stmt<'a>,
    ) -> StmtKind<'a> {
        self.open_block(declared_variables(init), true);
        let init = init.map(|init| {
            let init = self.check_statement(init);
            self.alloc(init)
        });
        let condition = condition.map(|condition| self.check_as(condition, Ty::BOOL));
        let step = step.and_then(|step| match self.check_statement(step).kind {
            StmtKind::Expr(expr) => Some(expr),
            _ => None,
        });

        let counter = simple_counter(condition, step);
        let writes_before_body = counter.map(|local| self.locals.writes[local]);
        let body = self.check_nested_statement(body, true);
        let is_simple_counter_loop =
            counter.is_some_and(|local| writes_before_body == Some(self.locals.writes[local]));
        self.annotate(id, |_| crate::hir::Annotation {
            is_constant: is_simple_counter_loop,
            ..Default::default()
        });
        self.locals.close_block();
        StmtKind::Loop {
            init,
            condition,
            step,
            body,
        }
    }

    /// Checks each variable that receives a component of `value`. Returns whether all components
    /// convert to the declared `types`.
    fn check_initialized_locals(
        &mut self,
        span: Span,
        value: Ty<'a>,
        variables: &'a [Option<ast::Variable<'a>>],
        types: &[Option<Ty<'a>>],
    ) -> bool {
        let given = value.components();
        let mut fits = given.len() == types.len() && !value.is_error();
        if given.len() != types.len() && !value.is_error() {
            let message = format!(
                "There are {} variables for {} values.",
                types.len(),
                given.len()
            );
            self.report
                .type_error(code::DECLARATION_VALUE_COUNT, span, message);
        }
        for ((variable, &to), &from) in variables.iter().zip(types).zip(&given) {
            let (Some(variable), Some(to), Some(from)) = (variable, to, from) else {
                continue;
            };
            self.check_local(variable, to);
            if !self.declarations.converts_implicitly(from, to) {
                fits = false;
                let code = match self.fraction_type(from) {
                    None => code::INITIALIZER_TYPE,
                    Some(fixed) if fixed == to => code::INITIALIZER_NEEDS_EXPLICIT_CONVERSION,
                    Some(_) => code::INITIALIZER_IS_FRACTION,
                };
                let message = self.mismatch_message(from, to);
                self.report.type_error(code, span, message);
            }
        }
        fits
    }
}
