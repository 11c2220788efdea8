//! The `try` statement and its clauses.

use ferrosol_source::{ErrorCode, code};
use ferrosol_syntax::{Feature, ast};
use ferrosol_target::Opcode;

use super::{Checker, TypedOperand, VariableContext};
use crate::hir::{ClauseKind, ExprKind, LocalId, StmtKind, TryClause};
use crate::names::Siblings;
use crate::ty::{CallableKind, Ty};

/// One form of catch clause, with the codes that solc gives for its errors.
#[derive(Clone, Copy)]
struct CatchForm<'a> {
    kind: ClauseKind,
    /// The type of the one parameter that the clause takes.
    parameter: Ty<'a>,
    duplicate: ErrorCode,
    wrong_parameters: ErrorCode,
    needs_byzantium: ErrorCode,
}

impl CatchForm<'_> {
    /// Returns the form of `catch name(..)`, or of the low-level `catch` if there is no name.
    fn named(name: Option<&str>) -> Option<Self> {
        Some(match name {
            None => CatchForm {
                kind: ClauseKind::Any,
                parameter: Ty::BYTES_MEMORY,
                duplicate: code::DUPLICATE_LOW_LEVEL_CATCH,
                wrong_parameters: code::LOW_LEVEL_CATCH_PARAMETERS,
                needs_byzantium: code::LOW_LEVEL_CATCH_NEEDS_BYZANTIUM,
            },
            Some("Error") => CatchForm {
                kind: ClauseKind::Error,
                parameter: Ty::STRING_MEMORY,
                duplicate: code::DUPLICATE_CATCH_ERROR,
                wrong_parameters: code::CATCH_ERROR_PARAMETERS,
                needs_byzantium: code::NAMED_CATCH_NEEDS_BYZANTIUM,
            },
            Some("Panic") => CatchForm {
                kind: ClauseKind::Panic,
                parameter: Ty::UINT256,
                duplicate: code::DUPLICATE_CATCH_PANIC,
                wrong_parameters: code::CATCH_PANIC_PARAMETERS,
                needs_byzantium: code::NAMED_CATCH_NEEDS_BYZANTIUM,
            },
            Some(_) => return None,
        })
    }
}

impl<'a> Checker<'_, 'a> {
    /// Checks a `try` statement. Its first clause is the one for success, and the others are
    /// `catch` clauses.
    pub(super) fn check_try(
        &mut self,
        call: &'a ast::Expr<'a>,
        clauses: &'a [ast::TryClause<'a>],
    ) -> StmtKind<'a> {
        let operand = self.check_read(call);
        let mut checked: Vec<TryClause> = Vec::new();
        let mut parameter_types = Vec::new();
        for clause in clauses {
            let variables = clause.parameters.map_or(&[][..], |list| list.variables);
            self.open_block(variables.iter(), true);
            self.siblings = Siblings::of_clause(variables);
            let types = self.resolve_variable_types(
                variables,
                VariableContext::Parameter {
                    storage: false,
                    calldata: false,
                },
            );
            self.siblings = Siblings::NONE;
            let locals: Vec<LocalId> = variables
                .iter()
                .zip(types)
                .map(|(variable, &ty)| self.declare_local(variable, ty))
                .collect();
            self.body
                .clause_variables
                .extend(variables.iter().map(|variable| variable.span));
            parameter_types.push(types);
            checked.push(TryClause {
                kind: ClauseKind::Success,
                locals: self.alloc_slice(&locals),
                block: self.check_block(&clause.block),
            });
            self.locals.close_block();
        }

        // As in solc, the errors in the blocks come before those in the heads of the clauses.
        if self.check_tried_call(call, &operand) {
            self.check_success_clause(&clauses[0], parameter_types[0], operand.ty());
            for (index, clause) in clauses.iter().enumerate().skip(1) {
                let earlier = &checked[..index];
                checked[index].kind =
                    self.check_catch_clause(clause, parameter_types[index], earlier);
            }
        }
        StmtKind::Try {
            call: self.alloc(operand.expr),
            clauses: self.alloc_slice(&checked),
        }
    }

    /// Checks that the variables of `returns (..)` have exactly the types of the `results` of the
    /// call.
    fn check_success_clause(
        &mut self,
        clause: &ast::TryClause<'a>,
        types: &[Ty<'a>],
        results: Ty<'a>,
    ) {
        let Some(list) = clause.parameters else {
            return;
        };
        let results = results.components();
        if results.len() != types.len() {
            self.report.type_error(
                code::TRY_RESULT_COUNT,
                clause.span,
                format!(
                    "The call has {} results, and {} are declared.",
                    results.len(),
                    types.len()
                ),
            );
        }
        for ((variable, &ty), result) in list
            .variables
            .iter()
            .zip(types)
            .zip(results.into_iter().flatten())
        {
            if ty != result {
                let message = format!(
                    "Declare this as `{}`, as the call returns it.",
                    self.show(result)
                );
                self.report
                    .type_error(code::TRY_RESULT_TYPE, variable.span, message);
            }
        }
    }

    /// Checks the name and the parameter `types` of a `catch` clause, and that no `earlier` clause
    /// is of the same kind.
    fn check_catch_clause(
        &mut self,
        clause: &ast::TryClause<'a>,
        types: &[Ty<'a>],
        earlier: &[TryClause],
    ) -> ClauseKind {
        let Some(form) = CatchForm::named(clause.error_name.map(|name| name.text)) else {
            let message = "Only `Error` and `Panic` can be caught by name.";
            self.report
                .type_error(code::UNKNOWN_CATCH_CLAUSE, clause.span, message);
            // No other catch clause has this kind, so none is reported as a duplicate of it.
            return ClauseKind::Success;
        };
        let CatchForm {
            kind, parameter, ..
        } = form;
        if kind == ClauseKind::Panic {
            self.require_feature(
                Feature::CATCH_PANIC,
                code::UNKNOWN_CATCH_CLAUSE,
                clause.span,
            );
        }
        if earlier.iter().any(|other| other.kind == kind) {
            self.report.type_error(
                form.duplicate,
                clause.span,
                "An earlier clause catches the same.",
            );
        }
        if kind != ClauseKind::Any || !types.is_empty() {
            if types != [parameter] {
                let message = format!("This clause takes one `{}`.", self.show(parameter));
                self.report
                    .type_error(form.wrong_parameters, clause.span, message);
            }
            if !self.options.target.evm_version.has(Opcode::ReturnDataSize) {
                self.report.type_error(
                    form.needs_byzantium,
                    clause.span,
                    "Reading the reason needs `evmVersion` byzantium or later.",
                );
            }
        }
        kind
    }

    /// Returns whether the expression after `try` is an external call or a creation, or else
    /// reports it.
    fn check_tried_call(&mut self, call: &ast::Expr<'a>, operand: &TypedOperand<'a>) -> bool {
        // A call in parentheses does not count.
        let called = match call.kind {
            ast::ExprKind::Call { .. } => operand.called,
            _ => None,
        };
        // A creation whose `new` has side effects is not a plain call in the typed tree.
        let is_external = !matches!(operand.expr.kind, ExprKind::Sequence { .. })
            && matches!(
                called,
                Some(CallableKind::External | CallableKind::Library | CallableKind::Creation(_))
            );
        if !is_external && !operand.ty().is_error() {
            let code = match called {
                Some(_) => code::TRY_NOT_EXTERNAL_CALL,
                None => code::TRY_NOT_CALL,
            };
            self.report.type_error(
                code,
                call.span,
                "`try` takes an external call or a contract creation.",
            );
        }
        is_external
    }
}
