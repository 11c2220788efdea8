//! The `try` statement and its clauses.

use super::{Checker, Role};
use crate::hir::{Callee, ClauseKind, ExprKind, LocalId, StmtKind, TryClause};
use crate::names::Siblings;
use crate::ty::Ty;
use ferrosol_source::code;
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast;
use ferrosol_target::Opcode;

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_try(
        &mut self,
        call: &'a ast::Expr<'a>,
        clauses: &'a [ast::TryClause<'a>],
    ) -> StmtKind<'a> {
        let operand = self.check_read(call);
        let is_call = matches!(call.kind, ast::ExprKind::Call { .. });
        let is_external = is_call
            && matches!(
                operand.expr.kind,
                ExprKind::Call {
                    callee: Callee::External { .. }
                        | Callee::Library { .. }
                        | Callee::Create { .. },
                    ..
                }
            );
        if !is_external && !operand.ty().is_error() {
            let code = if is_call
                && !matches!(
                    operand.expr.kind,
                    ExprKind::Convert(_) | ExprKind::Struct(_)
                ) {
                code::TRY_NOT_EXTERNAL_CALL
            } else {
                code::TRY_NOT_CALL
            };
            self.report.type_error(
                code,
                call.span,
                "`try` takes an external call or a contract creation.",
            );
        }
        let mut checked: Vec<TryClause> = Vec::new();
        for clause in clauses {
            let variables = clause.parameters.map_or(&[][..], |list| list.variables);
            self.open_block(variables.iter(), true);
            self.siblings = Siblings::of_clause(variables);
            let types = self.variable_types(
                variables,
                Role::Parameter {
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
            let kind = match (checked.is_empty(), is_external) {
                (_, false) => ClauseKind::Any,
                (true, _) => self.check_success_clause(clause, types, operand.ty()),
                (false, _) => self.check_catch_clause(clause, types, &checked),
            };
            checked.push(TryClause {
                kind,
                locals: self.alloc_slice(&locals),
                block: self.check_block(&clause.block),
            });
            self.locals.close_block();
        }
        StmtKind::Try {
            call: self.alloc(operand.expr),
            clauses: self.alloc_slice(&checked),
        }
    }

    pub(super) fn check_success_clause(
        &mut self,
        clause: &ast::TryClause<'a>,
        types: &[Ty<'a>],
        results: Ty<'a>,
    ) -> ClauseKind {
        let (Some(list), results) = (clause.parameters, results.components()) else {
            return ClauseKind::Success;
        };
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
        ClauseKind::Success
    }

    pub(super) fn check_catch_clause(
        &mut self,
        clause: &ast::TryClause<'a>,
        types: &[Ty<'a>],
        earlier: &[TryClause],
    ) -> ClauseKind {
        let (kind, parameter, [repeated, mistyped, too_old]) =
            match clause.error_name.map(|name| name.text) {
                None => (
                    ClauseKind::Any,
                    Ty::BYTES_MEMORY,
                    [
                        code::DUPLICATE_LOW_LEVEL_CATCH,
                        code::LOW_LEVEL_CATCH_PARAMETERS,
                        code::LOW_LEVEL_CATCH_NEEDS_BYZANTIUM,
                    ],
                ),
                Some("Error") => (
                    ClauseKind::Error,
                    Ty::STRING_MEMORY,
                    [
                        code::DUPLICATE_CATCH_ERROR,
                        code::CATCH_ERROR_PARAMETERS,
                        code::NAMED_CATCH_NEEDS_BYZANTIUM,
                    ],
                ),
                Some("Panic") => (
                    ClauseKind::Panic,
                    Ty::UINT256,
                    [
                        code::DUPLICATE_CATCH_PANIC,
                        code::CATCH_PANIC_PARAMETERS,
                        code::NAMED_CATCH_NEEDS_BYZANTIUM,
                    ],
                ),
                Some(_) => {
                    self.report.type_error(
                        code::UNKNOWN_CATCH_CLAUSE,
                        clause.span,
                        "Only `Error` and `Panic` can be caught by name.",
                    );
                    return ClauseKind::Success;
                }
            };
        if kind == ClauseKind::Panic {
            self.require_feature(
                Feature::CATCH_PANIC,
                code::UNKNOWN_CATCH_CLAUSE,
                clause.span,
            );
        }
        if earlier.iter().any(|other| other.kind == kind) {
            self.report
                .type_error(repeated, clause.span, "An earlier clause catches the same.");
        }
        if kind != ClauseKind::Any || !types.is_empty() {
            if types != [parameter] {
                let message = format!("This clause takes one `{}`.", self.show(parameter));
                self.report.type_error(mistyped, clause.span, message);
            }
            if !self.options.target.evm_version.has(Opcode::ReturnDataSize) {
                self.report.type_error(
                    too_old,
                    clause.span,
                    "Reading the reason needs `evmVersion` byzantium or later.",
                );
            }
        }
        kind
    }
}
