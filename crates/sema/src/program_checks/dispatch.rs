//! Refuses a virtual or `super` call whose target takes or gives its data in another location than the caller expects.
//!
//! Needs: what each contract reaches.
//! Ensures: in a contract that can be deployed, a name resolves to a function with the types that it was checked with.
//!
//! The rules for overrides leave two ways to break this. `super` can reach an external function of an unrelated base,
//! whose locations are free. And releases before 0.8.14 let any override change them.

use rustc_hash::FxHashSet;

use ferrosol_source::code;

use crate::hir::Program;
use crate::report::Reporter;

pub(super) fn check(program: &Program, report: &mut Reporter) {
    let declarations = &program.declarations;
    let mut reported = FxHashSet::default();
    for contract in program.reach.indices() {
        if !declarations.is_deployable(contract) {
            continue;
        }
        for &(named, span) in program
            .reached_uses(contract)
            .into_iter()
            .flat_map(|uses| &uses.overridable)
        {
            let expected = &declarations.functions[named.declared()];
            let target = &declarations.functions[declarations.resolve(contract, named)];
            let agrees =
                target.parameters == expected.parameters && target.returns == expected.returns;
            if !agrees && reported.insert(span) {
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
