//! Checks each function against its declared state mutability, and suggests a stricter one.
//!
//! The type checker has already listed what each body does to the state, and calls count with the
//! declared mutability of their callee. This module adds the accesses of the modifiers.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};
use oxc_index::IndexVec;

use crate::check::StateAccess;
use crate::hir::{Body, Declarations, Function, FunctionId, FunctionRole, Program};
use crate::report::Reporter;
use crate::ty::mutability_keyword;

/// An operation, or a whole modifier, with the mutability that it requires.
struct Requirement {
    mutability: Mutability,
    span: Span,
    is_modifier: bool,
}

pub(super) fn check(
    program: &Program,
    accesses: &IndexVec<FunctionId, Vec<StateAccess>>,
    report: &mut Reporter,
) {
    let declarations = &program.declarations;
    report.phase = Phase::Mutability;
    for (id, function) in declarations.functions.iter_enumerated() {
        // A modifier declares no mutability, so it is checked wherever it is used.
        if function.kind == FunctionKind::Modifier {
            continue;
        }
        let Some(body) = &program.bodies[id] else {
            continue;
        };

        let mut needed = Mutability::Pure;
        for requirement in requirements(id, body, accesses) {
            needed = needed.max(requirement.mutability);
            if requirement.mutability > function.mutability {
                report_violation(declarations, function, &requirement, report);
            }
        }
        if needed < function.mutability && may_suggest_stricter(function, body) {
            report.warning(
                code::MUTABILITY_CAN_BE_RESTRICTED,
                function.syntax.span,
                format!("This function can be `{}`.", mutability_keyword(needed)),
            );
        }
    }
}

/// Lists the requirements of a function's modifiers, followed by those of its own code.
fn requirements(
    id: FunctionId,
    body: &Body,
    accesses: &IndexVec<FunctionId, Vec<StateAccess>>,
) -> impl Iterator<Item = Requirement> {
    let of_modifiers = body.modifiers.iter().map(|call| {
        let needed = accesses[call.modifier.declared()]
            .iter()
            .map(|access| access.mutability)
            .max();
        Requirement {
            mutability: needed.unwrap_or(Mutability::Pure),
            span: call.span,
            is_modifier: true,
        }
    });
    let own = accesses[id].iter().map(|access| Requirement {
        mutability: access.mutability,
        span: access.span,
        is_modifier: false,
    });
    of_modifiers.chain(own)
}

/// Reports a requirement that exceeds the function's declared mutability.
fn report_violation(
    declarations: &Declarations,
    function: &Function,
    requirement: &Requirement,
    report: &mut Reporter,
) {
    let span = requirement.span;
    if requirement.mutability == Mutability::NonPayable {
        let declared = mutability_keyword(function.mutability);
        report.type_error(
            code::STATE_MODIFIED_IN_VIEW,
            span,
            format!("This can change the state, but the function is `{declared}`."),
        );
    } else if function.mutability == Mutability::Pure {
        report.type_error(
            code::STATE_READ_IN_PURE,
            span,
            "This reads the state, but the function is `pure`. Mark it `view`.",
        );
    } else if function.visibility >= Visibility::Public
        && !declarations.is_in_library(function.scope)
    {
        // Internal and library functions cannot be `payable`, so they may always read `msg.value`.
        let code = if requirement.is_modifier {
            code::MODIFIER_READS_MSG_VALUE
        } else {
            code::MSG_VALUE_IN_NON_PAYABLE
        };
        report.type_error(
            code,
            span,
            "This reads `msg.value`. Mark the function `payable`.",
        );
    }
}

/// Whether the function's own body alone should decide its mutability. That is not so if it may be
/// overridden, implements a trait, accepts Ether or is an empty stub.
fn may_suggest_stricter(function: &Function, body: &Body) -> bool {
    function.kind == FunctionKind::Function
        && !function.is_virtual
        && function.role == FunctionRole::Ordinary
        && function.mutability != Mutability::Payable
        && !body.block.statements.is_empty()
}
