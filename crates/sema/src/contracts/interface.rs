//! Checks the external interface of a contract: the functions and getters that others can call.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::ContractKind;
use rustc_hash::FxHashMap;

use crate::hir::{Contract, Declarations, ExternalFunction, ExternalTarget};
use crate::report::Reporter;

/// Reports functions that the dispatcher could not tell apart: two signatures with one selector,
/// or two functions with one signature of which neither overrides the other.
pub(super) fn check_clashes<'a>(
    declarations: &Declarations<'a>,
    contract: &Contract<'a>,
    report: &mut Reporter,
) {
    let mut by_selector: FxHashMap<u32, &ExternalFunction> = FxHashMap::default();
    for function in &contract.interface {
        if let Some(other) = by_selector.insert(function.selector, function) {
            let message = format!(
                "`{}` and `{}` have the same selector. Rename one.",
                other.signature, function.signature
            );
            let span = contract.syntax.span;
            report
                .type_error(code::FUNCTION_SELECTOR_COLLISION, span, message)
                .fatal();
        }
    }

    // The interface has one function for each signature. Different types can have the same name in
    // the ABI, as a contract type and `address` do, so the others are not always overridden by it.
    for &base in &contract.linearization {
        for function in declarations.own_external_functions(base) {
            let chosen = by_selector[&function.selector];
            if chosen.signature == function.signature
                && !declarations.same_external_types(chosen.parameters, function.parameters)
            {
                let signature = function.signature;
                let message =
                    format!("Another function is also `{signature}` to callers. Rename one.");
                let span = declaration_span(declarations, function);
                report.type_error(code::EXTERNAL_SIGNATURE_CLASH, span, message);
            }
        }
    }
}

/// Reports a contract that uses ABI coder v1 but inherits a function that needs v2.
pub(super) fn check_abi_coder(
    declarations: &Declarations,
    contract: &Contract,
    report: &mut Reporter,
) {
    if !declarations.units[contract.file].abi_coder_v1 || contract.kind == ContractKind::Library {
        return;
    }
    for function in &contract.interface {
        // A function from a file with coder v1 is checked where it is declared.
        let file = declaration_span(declarations, function).file;
        let mut types = function.parameters.iter().chain(function.returns);
        if declarations.units[file].abi_coder_v1 || types.all(|ty| ty.fits_coder_v1(false)) {
            continue;
        }
        let signature = function.signature;
        let message =
            format!("The inherited `{signature}` needs ABI coder v2. Remove `pragma abicoder v1`.");
        let span = contract.syntax.span;
        report
            .type_error(code::INHERITED_FUNCTION_NEEDS_CODER_V2, span, message)
            .fatal();
        return;
    }
}

fn declaration_span(declarations: &Declarations, function: &ExternalFunction) -> Span {
    match function.target {
        ExternalTarget::Function(id) => declarations.functions[id].syntax.span,
        ExternalTarget::Getter(id) => declarations.variables[id].syntax.span,
    }
}
