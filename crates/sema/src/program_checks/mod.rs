//! The whole-program checks, which need the typed tree of every body.
//!
//! They run in two groups. [`check_bodies`] runs before generic code is instantiated.
//! [`check_contracts`] runs afterwards, once it is known what each contract reaches.
//!
//! The checks of the opt-in `next` language are all in [`next`]. They do not run unless some file
//! has `pragma experimental next`.

mod contracts;
mod control_flow;
mod cycles;
mod dispatch;
mod mutability;
mod next;

use ferrosol_source::{Phase, Span};
use oxc_index::IndexVec;

pub(crate) use self::cycles::check_constant_cycles;
use self::next::NextChecks;
use crate::check::StateAccess;
use crate::hir::{FunctionId, Program};
use crate::report::Reporter;

/// Checks constants, control flow and mutability. Returns whether [`check_contracts`] may run.
pub(crate) fn check_bodies(
    program: &Program,
    accesses: &IndexVec<FunctionId, Vec<StateAccess>>,
    report: &mut Reporter,
) -> bool {
    report.subject = Span::NONE;
    cycles::check_constant_cycles(program, report);
    if report.has_failed_by(Phase::PostTypeCheck) {
        return false;
    }

    let diverging = control_flow::check(program, report);
    if let Some(next) = NextChecks::if_enabled(program) {
        next.check_bodies(&diverging, report);
    }
    mutability::check(program, accesses, report);
    true
}

/// Checks each contract together with all the code that it reaches.
pub(crate) fn check_contracts(program: &Program, report: &mut Reporter) {
    report.phase = Phase::PostTypeContractLevel;
    report.subject = Span::NONE;
    cycles::check_embedded_contracts(program, report);
    let mut selectors = contracts::ErrorSelectors::default();
    for id in program.reachable.indices() {
        contracts::check_error_selectors(program, id, &mut selectors, report);
        contracts::check_storage_end(program, id, report);
    }
    dispatch::check(program, report);
    if let Some(next) = NextChecks::if_enabled(program) {
        next.check_contracts(report);
    }
    contracts::check_runtime_code(program, report);
}
