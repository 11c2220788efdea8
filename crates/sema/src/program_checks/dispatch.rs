//! Rejects a virtual or `super` call whose target has other data locations than the caller expects.
//!
//! Needs: what each contract reaches.
//!
//! Ensures: in a deployable contract, every name resolves to a function with exactly the types that
//! the call was checked against.
//!
//! The rules for overrides alone do not ensure this. `super` can reach an external function of an
//! unrelated base, whose locations are unconstrained. And releases before 0.8.14 let any override
//! change the locations.

use rustc_hash::FxHashSet;

use ferrosol_source::code;

use crate::hir::Program;
use crate::report::Reporter;

pub(super) fn check(program: &Program, report: &mut Reporter) {
    let declarations = &program.declarations;
    let mut reported = FxHashSet::default();
    for contract in program.reachable.indices() {
        if !declarations.is_deployable(contract) {
            continue;
        }
        let reached = program.reached_uses(contract);
        for &(named, span) in reached.iter().flat_map(|uses| &uses.overridable) {
            let expected = &declarations.functions[named.declared()];
            let target = &declarations.functions[declarations.resolve(contract, named)];
            let has_same_types =
                target.parameters == expected.parameters && target.returns == expected.returns;
            if !has_same_types && reported.insert(span) {
                let message = format!(
                    "In `{}` this runs a function with other data locations. Give both functions the same ones.",
                    declarations.contracts[contract].name
                );
                report
                    .type_error(code::OVERRIDE_CHANGES_PARAMETER_LOCATION, span, message)
                    .note(target.syntax.span, "That function is here.");
            }
        }
    }
}
