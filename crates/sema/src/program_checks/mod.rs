//! The checks that need every body's typed tree.

mod cycles;
mod dispatch;
mod flow;
mod linear;
mod lost_writes;
mod mutability;
mod returns;
mod stages;

use ferrosol_source::{Phase, Span, code};
use ferrosol_target::U256;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

pub(crate) use self::cycles::among_constants;
use crate::check::Accesses;
use crate::hir::{ContractId, ErrorId, ExternalFunction, FunctionId, Program};
use crate::report::Reporter;

/// Gives whether the other checks may follow.
pub(crate) fn check_bodies(
    program: &Program,
    accesses: &IndexVec<FunctionId, Accesses>,
    report: &mut Reporter,
) -> bool {
    report.subject = Span::NONE;
    cycles::among_constants(program, report);
    if report.failed_by(Phase::PostTypeCheck) {
        return false;
    }
    let reverting = returns::check(program, report);
    linear::check(program, &reverting, report);
    mutability::check(program, accesses, report);
    true
}

/// Needs what each contract reaches.
pub(crate) fn check_contracts(program: &Program, report: &mut Reporter) {
    (report.phase, report.subject) = (Phase::PostTypeContractLevel, Span::NONE);
    cycles::among_contracts(program, report);
    for id in program.reach.indices() {
        error_selectors(program, id, report);
        storage_end(program, id, report);
    }
    dispatch::check(program, report);
    stages::check(program, report);
    lost_writes::check(program, report);
    runtime_code(program, report);
}

impl Program<'_> {
    /// The errors that a contract declares, inherits or can raise.
    pub fn errors_of(&self, id: ContractId) -> std::collections::BTreeSet<ErrorId> {
        let contracts = &self.declarations.contracts;
        let declared = contracts[id]
            .linearization
            .iter()
            .flat_map(|&base| &contracts[base].errors);
        declared.chain(&self.reach[id].errors).copied().collect()
    }
}

fn error_selectors(program: &Program, id: ContractId, report: &mut Reporter) {
    let mut signatures = FxHashMap::default();
    for error in program
        .errors_of(id)
        .into_iter()
        .map(|id| &program.declarations.errors[id])
    {
        let other = *signatures
            .entry(ExternalFunction::selector_of(error.signature))
            .or_insert(error.signature);
        if other != error.signature {
            report.type_error(
                code::ERROR_SELECTOR_COLLISION,
                error.syntax.name.span,
                format!("This error has the selector of `{other}`. Rename one."),
            );
        }
    }
}

fn storage_end(program: &Program, id: ContractId, report: &mut Reporter) {
    let contract = &program.declarations.contracts[id];
    let slots = program.declarations.state_slots(id);
    match (
        contract.base_slot.checked_add(slots),
        contract.syntax.layout,
    ) {
        (None, Some(layout)) => {
            _ = report.type_error(
                code::LAYOUT_PAST_END_OF_STORAGE,
                layout.base_slot.span,
                "From this slot the variables run past the end of storage.",
            )
        }
        (Some(end), layout) if U256::MAX - end <= U256::ONE << 64 => {
            let message = "The variables end so near the end of storage that little room is left to add more.";
            report.warning(
                code::LAYOUT_NEAR_END_OF_STORAGE,
                layout.map_or(contract.syntax.span, |layout| layout.span),
                message,
            );
        }
        _ => {}
    }
}

/// Warns where `runtimeCode` is read of a contract whose constructor could deploy something else.
fn runtime_code(program: &Program, report: &mut Reporter) {
    let contracts = &program.declarations.contracts;
    let all = program
        .function_uses
        .iter()
        .chain(&program.initializer_uses)
        .chain(&program.base_argument_uses);
    for &(id, span) in all.flat_map(|uses| &uses.runtime_codes) {
        if contracts[id]
            .linearization
            .iter()
            .filter_map(|&base| contracts[base].constructor)
            .any(|id| program.function_uses[id].has_assembly)
        {
            report
                .warning(
                    code::RUNTIME_CODE_WITH_CONSTRUCTOR_ASSEMBLY,
                    span,
                    "The constructor has assembly, and so may deploy other code than this.",
                )
                .during(Phase::StaticAnalysis);
        }
    }
}
