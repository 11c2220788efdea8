//! Finds functions and events that are declared twice.

use ferrosol_source::code;
use ferrosol_syntax::ast::FunctionKind;
use rustc_hash::FxHashMap;

use crate::CheckContext;
use crate::hir::{ContractId, Declarations};
use crate::names::Symbol;
use crate::report::Reporter;
use crate::ty::Ty;

/// Reports functions or events of one name that a call could not tell apart.
pub(super) fn check_overloads<'a>(
    declarations: &Declarations<'a>,
    symbols: &[Symbol<'a>],
    report: &mut Reporter,
) {
    if symbols.len() < 2 {
        return;
    }
    // The first declaration with each list of parameter types. It is taken out when it is reported,
    // so that each list gives at most one error.
    let mut first_by_parameters: FxHashMap<Vec<Ty>, Option<Symbol>> = FxHashMap::default();
    for &symbol in symbols {
        let (code, parameters) = match symbol {
            Symbol::Function(id) if !declarations.is_modifier(symbol) => (
                code::DUPLICATE_FUNCTION,
                declarations.functions[id].parameters,
            ),
            Symbol::Event(id) => (code::DUPLICATE_EVENT, declarations.events[id].parameters),
            _ => continue,
        };
        let key = parameters
            .iter()
            .map(|&ty| declarations.external_view(ty))
            .collect();
        let first = first_by_parameters.entry(key).or_insert(Some(symbol));
        if let Some(first) = first.take_if(|first| *first != symbol) {
            let message = "Another declaration has this name and the same parameter types.";
            report
                .declaration_error(code, declarations.span_of(first), message)
                .note(declarations.span_of(symbol), "It is here.");
        }
    }
}

/// Reports the duplicates among the members of a contract.
pub(super) fn check_members(context: CheckContext, id: ContractId, report: &mut Reporter) {
    let declarations = context.declarations;
    check_special_functions(declarations, id, report);

    for symbols in context.names.contracts[id].values() {
        if symbols.len() < 2 {
            continue;
        }
        // An inherited function with the same parameters is overridden, but an event cannot be.
        let candidates: Vec<Symbol> = symbols
            .iter()
            .copied()
            .filter(|&symbol| {
                matches!(symbol, Symbol::Event(_)) || declarations.is_declared_in(symbol, id)
            })
            .collect();
        check_overloads(declarations, &candidates, report);
    }
}

/// Reports each constructor, fallback function and receive function after the first of its kind.
fn check_special_functions(declarations: &Declarations, id: ContractId, report: &mut Reporter) {
    let Some(unnamed) = declarations.contracts[id].functions_by_name.get("") else {
        return;
    };
    for (kind, code) in [
        (FunctionKind::Constructor, code::MULTIPLE_CONSTRUCTORS),
        (FunctionKind::Fallback, code::MULTIPLE_FALLBACKS),
        (FunctionKind::Receive, code::MULTIPLE_RECEIVES),
    ] {
        let functions = unnamed.iter().map(|&id| declarations.functions[id].syntax);
        for function in functions.filter(|function| function.kind == kind).skip(1) {
            let message = "A contract has at most one function of this kind.";
            report.declaration_error(code, function.span, message);
        }
    }
}
