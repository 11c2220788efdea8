//! Checks that the constructor of each base gets its arguments exactly once.
//!
//! Any contract of the linearization can give them, in either of two places:
//!
//! ```text
//! contract B is A(1) {}                     in the inheritance list
//! contract B is A { constructor() A(1) {} } in the header of the constructor
//! ```

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::ContractKind;
use rustc_hash::FxHashMap;

use crate::CheckContext;
use crate::hir::{Contract, ContractId, Scope};
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;

/// A place that gives arguments to the constructor of a base.
struct BaseArgumentSite {
    base: ContractId,
    span: Span,
}

/// Reports the bases of `id` that get their arguments twice, or that need some and get none.
pub(super) fn check(context: CheckContext, id: ContractId, report: &mut Reporter) {
    let declarations = context.declarations;
    let contract = &declarations.contracts[id];
    let mut first_calls: FxHashMap<ContractId, Span> = FxHashMap::default();
    for &caller in &contract.linearization {
        let mut calls = find_calls_in_header(context, caller, id, report);
        add_calls_in_list(&declarations.contracts[caller], &mut calls);
        for call in calls {
            let base = &declarations.contracts[call.base];
            if base.constructor.is_none() {
                continue;
            }
            let first = *first_calls.entry(call.base).or_insert(call.span);
            if first != call.span {
                report_second_call(contract, base.name, first, call.span, report);
            }
        }
    }

    // Only a contract that can be deployed has to give all arguments.
    if contract.kind != ContractKind::Contract || contract.syntax.is_abstract {
        return;
    }
    for &base in &contract.linearization[1..] {
        if !first_calls.contains_key(&base) && !declarations.constructor_parameters(base).is_empty()
        {
            let name = declarations.contracts[base].name;
            let message = format!(
                "The constructor of `{name}` needs arguments. \
                 Give them, or mark this contract `abstract`."
            );
            report.type_error(code::BASE_ARGUMENTS_MISSING, contract.syntax.span, message);
        }
    }
}

/// The calls in the header of the constructor of `caller`.
///
/// A base without parentheses is an error. It is reported only if `caller` is the contract that is
/// being `checked`, and not again for each derived contract.
fn find_calls_in_header(
    context: CheckContext,
    caller: ContractId,
    checked: ContractId,
    report: &mut Reporter,
) -> Vec<BaseArgumentSite> {
    let CheckContext {
        declarations,
        names,
        ..
    } = context;
    let contract = &declarations.contracts[caller];
    let Some(constructor) = contract.constructor else {
        return Vec::new();
    };
    let constructor = declarations.functions[constructor].syntax;
    let scope = Scope {
        file: contract.file,
        contract: Some(caller),
    };
    let siblings = Siblings::of_function(constructor);

    let mut calls = Vec::new();
    for invocation in constructor.modifiers {
        let symbol =
            names.resolve_path_among(declarations, scope, siblings, invocation.path.segments);
        let Some(Symbol::Contract(base)) = symbol else {
            continue;
        };
        let span = invocation.span;
        if invocation.arguments.is_some() {
            calls.push(BaseArgumentSite { base, span });
        } else if caller == checked {
            let message = "Give the base its arguments in parentheses, or leave it out.";
            report.declaration_error(code::BASE_CALL_WITHOUT_ARGUMENTS, span, message);
        }
    }
    calls
}

/// Adds the calls in the inheritance list of `caller`. Empty parentheses do not count there.
fn add_calls_in_list(caller: &Contract, calls: &mut Vec<BaseArgumentSite>) {
    for (&base, invocation) in caller.bases.iter().zip(caller.syntax.bases) {
        if let Some([_, ..]) = invocation.arguments {
            let span = invocation.span;
            calls.push(BaseArgumentSite { base, span });
        }
    }
}

fn report_second_call(
    contract: &Contract,
    base_name: &str,
    first: Span,
    second: Span,
    report: &mut Reporter,
) {
    // If both calls are in bases, the mistake is this contract's, for combining them.
    let whole = contract.syntax.span;
    let has_own_call = whole.contains(first) || whole.contains(second);
    let span = if has_own_call { first } else { whole };
    let message = format!("`{base_name}` is given constructor arguments twice.");
    report
        .declaration_error(code::BASE_ARGUMENTS_GIVEN_TWICE, span, message)
        .note(second, "It is also given them here.");
}
