//! Small checks on a contract as a whole: its error selectors, its storage, and its runtime code.

use ferrosol_source::{Phase, code};
use ferrosol_target::U256;
use rustc_hash::FxHashMap;

use crate::hir::{ContractId, ErrorId, ExternalFunction, Program};
use crate::report::Reporter;

/// A contract whose variables leave no more than 2^64 slots free at the end of storage gets a
/// warning, as in solc.
const STORAGE_HEADROOM_BITS: usize = 64;

/// The selectors of the errors that have been hashed so far. Many contracts share an error.
pub(super) type ErrorSelectors = FxHashMap<ErrorId, u32>;

/// Rejects two errors of one contract that have the same selector but different signatures.
pub(super) fn check_error_selectors(
    program: &Program,
    contract: ContractId,
    selectors: &mut ErrorSelectors,
    report: &mut Reporter,
) {
    let mut signatures = FxHashMap::default();
    for id in program.errors_of(contract) {
        let error = &program.declarations.errors[id];
        let selector = *selectors
            .entry(id)
            .or_insert_with(|| ExternalFunction::selector_of(error.signature));
        let other = *signatures.entry(selector).or_insert(error.signature);
        if other != error.signature {
            report.type_error(
                code::ERROR_SELECTOR_COLLISION,
                error.syntax.name.span,
                format!("This error has the selector of `{other}`. Rename one."),
            );
        }
    }
}

/// Rejects state variables that run past the end of storage, and warns if they come close to it.
pub(super) fn check_storage_end(program: &Program, id: ContractId, report: &mut Reporter) {
    let contract = &program.declarations.contracts[id];
    let layout = contract.syntax.layout;
    let slots = program.declarations.state_slots(id);
    let Some(end) = contract.base_slot.checked_add(slots) else {
        // Only `layout at` can make the base slot large enough to overflow.
        if let Some(layout) = layout {
            report.type_error(
                code::LAYOUT_PAST_END_OF_STORAGE,
                layout.base_slot.span,
                "From this slot the variables run past the end of storage.",
            );
        }
        return;
    };
    let is_near_end = U256::MAX - end <= U256::ONE << STORAGE_HEADROOM_BITS;
    if is_near_end && !report.has_failed_by(Phase::PostTypeContractLevel) {
        let span = layout.map_or(contract.syntax.span, |layout| layout.span);
        report.warning(
            code::LAYOUT_NEAR_END_OF_STORAGE,
            span,
            "The variables end so near the end of storage that little room is left to add more.",
        );
    }
}

/// Warns about `type(C).runtimeCode` if a constructor of `C` has assembly, which could return
/// different code.
pub(super) fn check_runtime_code(program: &Program, report: &mut Reporter) {
    let contracts = &program.declarations.contracts;
    for &(id, span) in program.all_uses().flat_map(|uses| &uses.runtime_codes) {
        let mut constructors = contracts[id]
            .linearization
            .iter()
            .filter_map(|&base| contracts[base].constructor);
        if constructors.any(|constructor| program.function_uses[constructor].has_assembly) {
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
