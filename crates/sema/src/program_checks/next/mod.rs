//! The whole-program checks of the opt-in `next` language, which `docs/next.md` describes.
//!
//! They only report diagnostics, and [`NextChecks::if_enabled`] is the only way to reach them. A
//! reader who cares about classic Solidity alone can skip this module.

mod code_writes;
mod linear;
mod lost_writes;

use ferrosol_source::Phase;
use rustc_hash::FxHashSet;

use crate::hir::{FunctionId, Program};
use crate::report::Reporter;

/// The checks for a program in which some file has `pragma experimental next`.
pub(super) struct NextChecks<'p, 'a> {
    program: &'p Program<'a>,
}

impl<'p, 'a> NextChecks<'p, 'a> {
    /// Returns `None` for a program that is entirely classic Solidity.
    pub(super) fn if_enabled(program: &'p Program<'a>) -> Option<Self> {
        program
            .declarations
            .has_next
            .then_some(NextChecks { program })
    }

    /// Runs the checks that precede instantiation. `diverging` has the functions that never return
    /// in the contract that declares them.
    pub(super) fn check_bodies(&self, diverging: &FxHashSet<FunctionId>, report: &mut Reporter) {
        linear::check(self.program, diverging, report);
    }

    /// Runs the checks that need instantiated code and what each contract reaches.
    pub(super) fn check_contracts(&self, report: &mut Reporter) {
        code_writes::check(self.program, report);
        // After an earlier error, instantiation has been skipped or is incomplete.
        if !report.has_failed_by(Phase::Mutability) {
            lost_writes::check(self.program, report);
        }
    }
}
