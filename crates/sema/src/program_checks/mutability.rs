//! Holds each function to the mutability that it declares.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use oxc_index::IndexVec;

use crate::check::Accesses;
use crate::hir::{FunctionId, FunctionRole, Program};
use crate::report::Reporter;
use crate::ty::mutability_keyword;

pub(super) fn check(
    program: &Program,
    accesses: &IndexVec<FunctionId, Accesses>,
    report: &mut Reporter,
) {
    let declarations = &program.declarations;
    report.phase = Phase::Mutability;
    let most = |id: FunctionId| {
        accesses[id]
            .iter()
            .map(|access| access.0)
            .max()
            .unwrap_or(Mutability::Pure)
    };
    for (id, function) in declarations
        .functions
        .iter_enumerated()
        .filter(|(_, it)| it.kind != FunctionKind::Modifier)
    {
        let Some(body) = &program.bodies[id] else {
            continue;
        };
        let of_modifiers = body
            .modifiers
            .iter()
            .map(|call| (most(call.modifier.declared()), call.span, true));
        let mut needed = Mutability::Pure;
        for (needs, span, in_modifier) in of_modifiers.chain(
            accesses[id]
                .iter()
                .map(|&(needs, span)| (needs, span, false)),
        ) {
            needed = needed.max(needs);
            let declared = mutability_keyword(function.mutability);
            let takes_ether = function.visibility >= Visibility::Public
                && !declarations.is_library(function.scope);
            match needs {
                _ if needs <= function.mutability => {}
                Mutability::NonPayable => {
                    _ = report.type_error(
                        code::STATE_MODIFIED_IN_VIEW,
                        span,
                        format!("This can change the state, but the function is `{declared}`."),
                    )
                }
                _ if function.mutability == Mutability::Pure => {
                    _ = report.type_error(
                        code::STATE_READ_IN_PURE,
                        span,
                        "This reads the state, but the function is `pure`. Mark it `view`.",
                    )
                }
                _ if takes_ether => {
                    _ = report.type_error(
                        if in_modifier {
                            code::MODIFIER_READS_MSG_VALUE
                        } else {
                            code::MSG_VALUE_IN_NON_PAYABLE
                        },
                        span,
                        "This reads `msg.value`. Mark the function `payable`.",
                    )
                }
                _ => {}
            }
        }
        let may_tighten = function.kind == FunctionKind::Function
            && !function.is_virtual
            && function.role == FunctionRole::Declared
            && function.mutability != Mutability::Payable;
        if may_tighten && needed < function.mutability && !body.block.statements.is_empty() {
            report.warning(
                code::MUTABILITY_CAN_BE_RESTRICTED,
                function.syntax.span,
                format!("This function can be `{}`.", mutability_keyword(needed)),
            );
        }
    }
}
