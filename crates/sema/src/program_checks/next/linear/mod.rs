//! Checks that each value of a linear type is used exactly once on every path that returns.
//!
//! Needs: checked bodies, before instantiation.
//!
//! Ensures: no linear value is dropped, used twice, or created outside the file of its type.
//!
//! Two rules establish this. By [`confinement`], a linear value is always either in a local
//! variable or being passed from one piece of internal code to another. By [`moves`], each value is
//! moved out of its variable exactly once. A path that reverts is exempt, so [`exits`] must never
//! claim that a call cannot return if some override lets it.

mod confinement;
mod exits;
mod moves;

use std::collections::BTreeSet;

use ferrosol_source::{ErrorCode, Phase, Span};
use rustc_hash::FxHashSet;

use self::exits::CallExits;
use crate::hir::{Declarations, FunctionId, Program};
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};

/// An error that has not been reported yet. Errors are ordered by their place in the source.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LinearError {
    span: Span,
    code: ErrorCode,
    message: String,
}

impl LinearError {
    fn new(code: ErrorCode, span: Span, message: impl Into<String>) -> Self {
        LinearError {
            span,
            code,
            message: message.into(),
        }
    }
}

/// Checks the whole program. `diverging` has the functions that never return in the contract that
/// declares them.
pub(super) fn check(program: &Program, diverging: &FxHashSet<FunctionId>, report: &mut Reporter) {
    if !declares_linear_type(&program.declarations) {
        return;
    }
    let mut exits = CallExits::new(program, diverging);
    let mut errors = check_functions(program, &mut exits);

    for initializer in program.initializers.iter().flatten() {
        errors.extend(moves::check_expr(program, &exits, initializer));
    }
    for call in program.base_arguments.iter().copied().flatten() {
        for argument in call.arguments {
            errors.extend(moves::check_expr(program, &exits, argument));
        }
    }

    for LinearError {
        span,
        code,
        message,
    } in errors
    {
        report
            .type_error(code, span, message)
            .during(Phase::ControlFlow);
    }
}

fn declares_linear_type(declarations: &Declarations) -> bool {
    declarations
        .enums
        .iter()
        .any(|declared| declared.syntax.is_linear)
        || declarations
            .value_types
            .iter()
            .any(|declared| declared.syntax.is_linear)
}

/// Checks every body. Checking a function also reveals whether it can halt, which affects its
/// callers, so this repeats until no further function is found to halt.
fn check_functions<'a>(
    program: &Program<'a>,
    exits: &mut CallExits<'_, 'a>,
) -> BTreeSet<LinearError> {
    loop {
        let mut errors = BTreeSet::new();
        let mut has_changed = false;
        for (id, body) in program.bodies.iter_enumerated() {
            let Some(body) = body else { continue };
            let checked = moves::check_function(program, exits, id, body);
            errors.extend(checked.errors);
            if checked.can_halt {
                has_changed |= exits.add_halting(id);
            }
        }
        if !has_changed {
            return errors;
        }
    }
}

/// Whether the type is linear, or is a tuple with a linear component.
fn holds_linear<'a>(declarations: &Declarations<'a>, ty: Ty<'a>) -> bool {
    match *ty {
        TyKind::Tuple(components) => components
            .iter()
            .flatten()
            .any(|&component| holds_linear(declarations, component)),
        _ => declarations.is_linear(ty),
    }
}
