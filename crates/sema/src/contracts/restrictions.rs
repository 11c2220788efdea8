//! Restrictions on libraries and interfaces, on storage, and on the functions that receive ether.

use ferrosol_source::code;
use ferrosol_syntax::ast::{ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::U256;

use crate::hir::{Contract, ContractId, Declarations, Function, VariableKind};
use crate::report::Reporter;

/// Reports what an interface or a library may not have.
pub(super) fn check_kind(declarations: &Declarations, contract: &Contract, report: &mut Reporter) {
    match contract.kind {
        ContractKind::Interface if contract.syntax.is_abstract => {
            let message = "An interface is abstract by nature. Remove `abstract`.";
            report.type_error(code::ABSTRACT_INTERFACE, contract.syntax.span, message);
        }
        ContractKind::Library => check_library(declarations, contract, report),
        ContractKind::Interface | ContractKind::Contract => {}
    }
}

fn check_library(declarations: &Declarations, library: &Contract, report: &mut Reporter) {
    let span = library.syntax.span;
    if library.syntax.is_abstract {
        let message = "A library cannot be abstract.";
        report.type_error(code::ABSTRACT_LIBRARY, span, message);
    }
    if !library.bases.is_empty() {
        report.type_error(code::LIBRARY_INHERITS, span, "A library cannot inherit.");
    }
    for &id in &library.variables {
        let variable = &declarations.variables[id];
        if variable.kind != VariableKind::Constant {
            let message = "A library has no state. Make the variable `constant`.";
            report.type_error(code::LIBRARY_STATE_VARIABLE, variable.syntax.span, message);
        }
    }
}

/// Warns of a payable fallback function without a receive function. A contract with no external
/// functions, such as a proxy, is exempt.
pub(super) fn check_payable_fallback(
    declarations: &Declarations,
    contract: &Contract,
    report: &mut Reporter,
) {
    let is_payable = contract
        .fallback
        .is_some_and(|id| declarations.functions[id].mutability == Mutability::Payable);
    if is_payable && contract.receive.is_none() && !contract.interface.is_empty() {
        let message =
            "Plain transfers of Ether reach the fallback function. Add `receive()` to handle them.";
        let span = contract.syntax.span;
        report.warning(code::PAYABLE_FALLBACK_WITHOUT_RECEIVE, span, message);
    }
}

/// Checks where `layout at` stands, and that the state variables fit in storage.
pub(super) fn check_storage(declarations: &Declarations, id: ContractId, report: &mut Reporter) {
    let contract = &declarations.contracts[id];
    if contract.syntax.is_abstract
        && let Some(layout) = contract.syntax.layout
    {
        let message = "Only the contract that is deployed can choose where storage starts.";
        report.type_error(code::LAYOUT_ON_ABSTRACT_CONTRACT, layout.span, message);
    }
    for (&base, invocation) in contract.bases.iter().zip(contract.syntax.bases) {
        if declarations.contracts[base].syntax.layout.is_some() {
            let message = "A contract with `layout at` cannot be inherited.";
            report.type_error(code::LAYOUT_INHERITED, invocation.span, message);
        }
    }
    for kind in [VariableKind::Storage, VariableKind::Transient] {
        if total_slots(declarations, id, kind).is_none() {
            let message = "The state variables need more slots than storage has.";
            report.type_error(code::STORAGE_TOO_LARGE, contract.syntax.span, message);
        }
    }
}

/// An upper bound on the slots that the variables of one kind take, or `None` if it exceeds a word.
fn total_slots(declarations: &Declarations, id: ContractId, kind: VariableKind) -> Option<U256> {
    let mut total = U256::ZERO;
    for variable in declarations.state_variables(id, kind) {
        let slots = declarations.storage_bound(declarations.variables[variable].ty)?;
        total = total.checked_add(slots)?;
    }
    Some(total)
}

/// Checks each receive function that the contract itself declares.
pub(super) fn check_receive_functions(
    declarations: &Declarations,
    contract: &Contract,
    report: &mut Reporter,
) {
    for &id in &contract.functions {
        let function = &declarations.functions[id];
        if function.kind == FunctionKind::Receive {
            check_receive_header(contract, function, report);
        }
    }
}

fn check_receive_header(contract: &Contract, function: &Function, report: &mut Reporter) {
    let syntax = function.syntax;
    if contract.kind == ContractKind::Library {
        let message = "A library cannot receive Ether.";
        report.declaration_error(code::LIBRARY_RECEIVE, syntax.span, message);
    }
    if function.mutability != Mutability::Payable {
        let message = "Mark `receive` as `payable`.";
        report.declaration_error(code::RECEIVE_NOT_PAYABLE, syntax.span, message);
    }
    if function.visibility != Visibility::External {
        let message = "Mark `receive` as `external`.";
        report.declaration_error(code::RECEIVE_NOT_EXTERNAL, syntax.span, message);
    }
    if !function.returns.is_empty() {
        let message = "`receive` returns nothing.";
        report
            .declaration_error(code::RECEIVE_RESULTS, syntax.returns.span, message)
            .fatal();
    }
    if !function.parameters.is_empty() {
        let message = "`receive` takes no parameters.";
        report
            .declaration_error(code::RECEIVE_PARAMETERS, syntax.parameters.span, message)
            .fatal();
    }
}
