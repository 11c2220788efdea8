//! Reports variables that are used before they are assigned, results that are never given a value,
//! and unreachable code.
//!
//! [`walk`] analyzes one function. It must know which callees can return, which [`returns`] solves
//! for the whole call graph. [`diagnostics`] turns the results into messages.
//!
//! Overrides can change the control flow of an inherited function: a virtual callee may return in
//! one contract and always revert in another. To save time, inherited functions are analyzed again
//! only for the contracts in which an override can have such an effect.

mod diagnostics;
mod returns;
mod walk;

use ferrosol_source::Phase;
use ferrosol_syntax::ast::FunctionKind;
use rustc_hash::FxHashSet;

use self::diagnostics::FlowReporter;
use self::returns::ProgramFlow;
pub(super) use self::returns::solve;
use crate::hir::{ContractId, FunctionId, Program};
use crate::report::Reporter;

/// Checks every function, and returns those that never return in the contract that declares them.
pub(super) fn check(program: &Program, report: &mut Reporter) -> FxHashSet<FunctionId> {
    let declarations = &program.declarations;
    report.phase = Phase::ControlFlow;
    let mut reporter = FlowReporter::new(program, report);

    // Modifiers are analyzed as a part of each function that uses them.
    let is_function = |id: &FunctionId| declarations.functions[*id].kind != FunctionKind::Modifier;
    let functions: Vec<FunctionId> = declarations
        .functions
        .indices()
        .filter(is_function)
        .collect();
    let as_declared = solve(program, None, &functions);

    let flow_changers: FxHashSet<ContractId> = declarations
        .contracts
        .indices()
        .filter(|&id| has_flow_changing_override(program, id, &as_declared))
        .collect();
    let needs_own_analysis = |id: ContractId| {
        let linearization = &declarations.contracts[id].linearization;
        linearization
            .iter()
            .any(|base| flow_changers.contains(base))
    };

    for &id in &functions {
        let owner = declarations.functions[id].scope.contract;
        if !owner.is_some_and(needs_own_analysis) {
            reporter.report_function(id, &as_declared[&id]);
        }
    }
    for (derived, contract) in declarations.contracts.iter_enumerated() {
        if !needs_own_analysis(derived) {
            continue;
        }
        let members = contract
            .linearization
            .iter()
            .flat_map(|&base| &declarations.contracts[base].functions);
        let members: Vec<FunctionId> = members.copied().filter(is_function).collect();
        let in_derived = solve(program, Some(derived), &members);
        for id in members {
            reporter.report_function(id, &in_derived[&id]);
        }
    }

    as_declared
        .iter()
        .filter(|(_, flow)| !flow.can_return())
        .map(|(&id, _)| id)
        .collect()
}

/// Whether the contract overrides a modifier, or overrides a function such that only one of the two
/// versions can return.
fn has_flow_changing_override(
    program: &Program,
    contract: ContractId,
    as_declared: &ProgramFlow,
) -> bool {
    let declarations = &program.declarations;
    let can_return = |id: FunctionId| as_declared.get(&id).map(|flow| flow.can_return());
    declarations.contracts[contract]
        .functions
        .iter()
        .any(|&id| {
            let function = &declarations.functions[id];
            if function.syntax.overrides.is_none() {
                return false;
            }
            let mut overridden =
                declarations.overridden(contract, function.name, function.parameters);
            overridden.any(|base| {
                function.kind == FunctionKind::Modifier || can_return(base) != can_return(id)
            })
        })
}
