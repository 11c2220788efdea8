//! Makes sure that each linear value is used exactly once on every path that returns.
//!
//! Needs: checked bodies, before instantiation.
//! Ensures: no linear value is dropped, used twice, or made without its own file's consent.
//!
//! Two rules give that. By `confinement`, a linear value is only ever in a local variable or on its way from one
//! piece of internal code to another. By `moves`, each variable gives up each value exactly once. A path that reverts
//! is excused, so `exits` must be right about which calls cannot return, whatever overrides them.

mod confinement;
mod exits;
mod moves;

use std::collections::BTreeSet;

use ferrosol_source::{ErrorCode, Phase, Span};
use rustc_hash::FxHashSet;

use self::exits::Exits;
use self::moves::Walk;
use crate::hir::{Declarations, FunctionId, Program};
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};

/// An error: its place, its code and its message.
type Fault = (Span, ErrorCode, String);

/// `reverting` are the functions that never return in the contract that declares them.
pub(super) fn check(program: &Program, reverting: &FxHashSet<FunctionId>, report: &mut Reporter) {
    let declarations = &program.declarations;
    if !declarations.enums.iter().any(|it| it.syntax.is_linear)
        && !declarations
            .value_types
            .iter()
            .any(|it| it.syntax.is_linear)
    {
        return;
    }
    let mut exits = Exits::new(program, reverting);
    let mut faults = check_functions(program, &mut exits);

    let initializers = program.initializers.iter().flatten().copied();
    let base_arguments = program
        .base_arguments
        .iter()
        .copied()
        .flatten()
        .flat_map(|call| call.arguments);
    faults.extend(
        initializers.flat_map(|initializer| Walk::outside_functions(program, &exits, initializer)),
    );
    faults.extend(
        base_arguments.flat_map(|argument| Walk::outside_functions(program, &exits, argument)),
    );
    for (span, code, message) in faults {
        report
            .type_error(code, span, message)
            .during(Phase::ControlFlow);
    }
}

/// A walk also finds out whether its function can halt, which its callers depend on. So this runs to a fixed point.
fn check_functions<'a>(program: &Program<'a>, exits: &mut Exits<'_, 'a>) -> BTreeSet<Fault> {
    loop {
        let mut faults = BTreeSet::new();
        let mut has_changed = false;
        for (id, body) in program.bodies.iter_enumerated() {
            let Some(body) = body else { continue };
            let outcome = Walk::function(program, exits, id, body);
            faults.extend(outcome.faults);
            if outcome.can_halt {
                has_changed |= exits.add_halting(id);
            }
        }
        if !has_changed {
            return faults;
        }
    }
}

/// Whether the type is linear, or is a tuple with a linear component.
fn holds_linear<'a>(declarations: &Declarations<'a>, ty: Ty<'a>) -> bool {
    match *ty {
        TyKind::Tuple(components) => components
            .iter()
            .flatten()
            .any(|&part| holds_linear(declarations, part)),
        _ => declarations.is_linear(ty),
    }
}
