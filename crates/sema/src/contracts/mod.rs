//! The rules for a contract as a whole: what it may declare twice, what it must implement, and what
//! kind of contract may hold what.

mod overrides;

use ferrosol_source::{FileId, Phase, Span, code};
use ferrosol_syntax::ast::{ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::U256;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::overrides::Hierarchy;
use crate::hir::{
    Contract, ContractId, Declarations, ExternalFunction, ExternalTarget, Scope, VariableKind,
};
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;
use crate::{Context, Findings};

pub(crate) fn check<'a>(context: Context<'_, 'a>, order: &[FileId], findings: &mut Findings<'a>) {
    let report = &mut findings.report;
    let declarations = context.declarations;
    report.phase = Phase::ContractLevel;
    for &file in order {
        report.subject = declarations.units[file].syntax.span;
        for symbols in context.names.files.overloads(file) {
            distinct_overloads(declarations, symbols, report);
        }
    }
    let hierarchy = Hierarchy::new(declarations);
    let check_one = |index| {
        let id = ContractId::new(index);
        let contract = &declarations.contracts[id];
        let mut report = Reporter::new(Phase::ContractLevel, contract.syntax.span);
        distinct_members(context, id, &mut report);
        hierarchy.check(context, id, &mut report);
        base_arguments(context, id, &mut report);
        kind_rules(declarations, contract, &mut report);
        external_clashes(declarations, contract, &mut report);
        coder_compatibility(declarations, contract, &mut report);
        storage_rules(declarations, id, &mut report);
        receive_rules(declarations, id, &mut report);
        report
    };
    let reports: Vec<_> = context.monitor.spread(|| {
        (0..declarations.contracts.len())
            .into_par_iter()
            .map(check_one)
            .collect()
    });
    for found in reports {
        report.absorb(found);
    }
    findings
        .notes
        .extend(context.options.annotate.then(|| hierarchy.notes(context)));
}

/// Reports functions or events of one name that a call could not tell apart.
fn distinct_overloads<'a>(
    declarations: &Declarations<'a>,
    symbols: &[Symbol<'a>],
    report: &mut Reporter,
) {
    if symbols.len() < 2 {
        return;
    }
    let mut first_with: FxHashMap<Vec<Ty>, Option<Symbol>> = FxHashMap::default();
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
            .map(|&ty| declarations.as_seen_outside(ty))
            .collect();
        if let Some(first) = first_with
            .entry(key)
            .or_insert(Some(symbol))
            .take_if(|first| *first != symbol)
        {
            let message = "Another declaration has this name and the same parameter types.";
            report
                .declaration_error(code, declarations.span_of(first), message)
                .note(declarations.span_of(symbol), "It is here.");
        }
    }
}

fn distinct_members<'a>(context: Context<'_, 'a>, id: ContractId, report: &mut Reporter) {
    let declarations = context.declarations;
    let contract = &declarations.contracts[id];
    for (kind, code) in [
        (FunctionKind::Constructor, code::MULTIPLE_CONSTRUCTORS),
        (FunctionKind::Fallback, code::MULTIPLE_FALLBACKS),
        (FunctionKind::Receive, code::MULTIPLE_RECEIVES),
    ] {
        let special = contract
            .by_name
            .get("")
            .into_iter()
            .flatten()
            .map(|&id| declarations.functions[id].syntax);
        for function in special.filter(|function| function.kind == kind).skip(1) {
            report.declaration_error(
                code,
                function.span,
                "A contract has at most one function of this kind.",
            );
        }
    }
    for symbols in context.names.contracts[id]
        .values()
        .filter(|symbols| symbols.len() > 1)
    {
        let counts = |symbol: &Symbol<'a>| {
            matches!(symbol, Symbol::Event(_))
                || declarations
                    .scope_of(*symbol)
                    .and_then(|scope| scope.contract)
                    == Some(id)
        };
        distinct_overloads(
            declarations,
            &symbols.iter().copied().filter(counts).collect::<Vec<_>>(),
            report,
        );
    }
}

/// Each base constructor gets its arguments exactly once.
fn base_arguments(context: Context, id: ContractId, report: &mut Reporter) {
    let declarations = context.declarations;
    let contract = &declarations.contracts[id];
    let mut given: FxHashMap<ContractId, Span> = FxHashMap::default();
    for &heir in &contract.linearization {
        let own = &declarations.contracts[heir];
        let scope = Scope {
            file: own.file,
            contract: Some(heir),
        };
        let constructor = own.constructor.map(|id| declarations.functions[id].syntax);
        let siblings = constructor.map_or(Siblings::NONE, Siblings::of_function);
        let in_header = constructor
            .iter()
            .flat_map(|constructor| constructor.modifiers)
            .filter_map(|call| {
                let named =
                    context
                        .names
                        .path_among(declarations, scope, siblings, call.path.segments)?;
                let Symbol::Contract(base) = named else {
                    return None;
                };
                if call.arguments.is_none() && heir == id {
                    report.declaration_error(
                        code::BASE_CALL_WITHOUT_ARGUMENTS,
                        call.span,
                        "Give the base its arguments in parentheses, or leave it out.",
                    );
                }
                call.arguments.map(|_| (base, call.span))
            });
        let in_list = own
            .bases
            .iter()
            .zip(own.syntax.bases)
            .filter(|(_, call)| call.arguments.is_some_and(|it| !it.is_empty()));
        let calls: Vec<_> = in_header
            .chain(in_list.map(|(&base, call)| (base, call.span)))
            .collect();
        for (base, span) in calls
            .into_iter()
            .filter(|call| declarations.contracts[call.0].constructor.is_some())
        {
            let earlier = *given.entry(base).or_insert(span);
            if earlier != span {
                let is_here =
                    contract.syntax.span.contains(earlier) || contract.syntax.span.contains(span);
                let message = format!(
                    "`{}` is given constructor arguments twice.",
                    declarations.contracts[base].name
                );
                let at = if is_here {
                    earlier
                } else {
                    contract.syntax.span
                };
                report
                    .declaration_error(code::BASE_ARGUMENTS_GIVEN_TWICE, at, message)
                    .note(span, "It is also given them here.");
            }
        }
    }
    if contract.kind == ContractKind::Contract && !contract.syntax.is_abstract {
        for base in contract.linearization[1..]
            .iter()
            .filter(|&base| !given.contains_key(base))
        {
            if !declarations.constructor_parameters(*base).is_empty() {
                let name = declarations.contracts[*base].name;
                let message = format!(
                    "The constructor of `{name}` needs arguments. Give them, or mark this contract `abstract`."
                );
                report.type_error(code::BASE_ARGUMENTS_MISSING, contract.syntax.span, message);
            }
        }
    }
}

fn kind_rules(declarations: &Declarations, contract: &Contract, report: &mut Reporter) {
    let span = contract.syntax.span;
    match contract.kind {
        ContractKind::Interface if contract.syntax.is_abstract => {
            report.type_error(
                code::ABSTRACT_INTERFACE,
                span,
                "An interface is abstract by nature. Remove `abstract`.",
            );
        }
        ContractKind::Library if contract.syntax.is_abstract => {
            _ = report.type_error(
                code::ABSTRACT_LIBRARY,
                span,
                "A library cannot be abstract.",
            )
        }
        _ => {}
    }
    if contract.kind == ContractKind::Library {
        if !contract.bases.is_empty() {
            report.type_error(code::LIBRARY_INHERITS, span, "A library cannot inherit.");
        }
        for variable in contract
            .variables
            .iter()
            .map(|&id| &declarations.variables[id])
        {
            if variable.kind != VariableKind::Constant {
                report.type_error(
                    code::LIBRARY_STATE_VARIABLE,
                    variable.syntax.span,
                    "A library has no state. Make the variable `constant`.",
                );
            }
        }
    }
    let pays_fallback = contract
        .fallback
        .is_some_and(|id| declarations.functions[id].mutability == Mutability::Payable);
    if pays_fallback && contract.receive.is_none() && !contract.interface.is_empty() {
        report.warning(
            code::PAYABLE_FALLBACK_WITHOUT_RECEIVE,
            span,
            "Plain transfers of Ether reach the fallback function. Add `receive()` to handle them.",
        );
    }
}

fn span_of(declarations: &Declarations, function: &ExternalFunction) -> Span {
    match function.target {
        ExternalTarget::Function(id) => declarations.functions[id].syntax.span,
        ExternalTarget::Getter(id) => declarations.variables[id].syntax.span,
    }
}

/// No two functions may share a signature without overriding, or a selector without sharing a signature.
fn external_clashes<'a>(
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
            report
                .type_error(
                    code::FUNCTION_SELECTOR_COLLISION,
                    contract.syntax.span,
                    message,
                )
                .fatal();
        }
    }
    for base in contract
        .linearization
        .iter()
        .map(|&id| &declarations.contracts[id])
    {
        let functions = base
            .functions
            .iter()
            .filter_map(|&id| declarations.functions[id].external.as_ref());
        for function in functions.chain(
            base.variables
                .iter()
                .filter_map(|&id| declarations.variables[id].getter.as_ref()),
        ) {
            let offered = by_selector[&function.selector];
            if offered.signature == function.signature
                && !declarations.same_outside(offered.parameters, function.parameters)
            {
                let message = format!(
                    "Another function is also `{}` to callers. Rename one.",
                    function.signature
                );
                report.type_error(
                    code::EXTERNAL_SIGNATURE_CLASH,
                    span_of(declarations, function),
                    message,
                );
            }
        }
    }
}

fn coder_compatibility(declarations: &Declarations, contract: &Contract, report: &mut Reporter) {
    if !declarations.units[contract.file].abi_coder_v1 || contract.kind == ContractKind::Library {
        return;
    }
    let needs_v2 = contract.interface.iter().find(|function| {
        !declarations.units[span_of(declarations, function).file].abi_coder_v1
            && !function
                .parameters
                .iter()
                .chain(function.returns)
                .all(|ty| ty.fits_coder_v1(false))
    });
    if let Some(function) = needs_v2 {
        let message = format!(
            "The inherited `{}` needs ABI coder v2. Remove `pragma abicoder v1`.",
            function.signature
        );
        report
            .type_error(
                code::INHERITED_FUNCTION_NEEDS_CODER_V2,
                contract.syntax.span,
                message,
            )
            .fatal();
    }
}

fn storage_rules(declarations: &Declarations, id: ContractId, report: &mut Reporter) {
    let contract = &declarations.contracts[id];
    if let Some(layout) = contract
        .syntax
        .layout
        .filter(|_| contract.syntax.is_abstract)
    {
        report.type_error(
            code::LAYOUT_ON_ABSTRACT_CONTRACT,
            layout.span,
            "Only the contract that is deployed can choose where storage starts.",
        );
    }
    for (&base, named) in contract.bases.iter().zip(contract.syntax.bases) {
        if declarations.contracts[base].syntax.layout.is_some() {
            report.type_error(
                code::LAYOUT_INHERITED,
                named.span,
                "A contract with `layout at` cannot be inherited.",
            );
        }
    }
    for kind in [VariableKind::Storage, VariableKind::Transient] {
        let mut bounds = declarations
            .state_variables(id, kind)
            .map(|id| declarations.storage_bound(declarations.variables[id].ty));
        if bounds
            .try_fold(U256::ZERO, |total, slots| total.checked_add(slots?))
            .is_none()
        {
            report.type_error(
                code::STORAGE_TOO_LARGE,
                contract.syntax.span,
                "The state variables need more slots than storage has.",
            );
        }
    }
}

fn receive_rules(declarations: &Declarations, id: ContractId, report: &mut Reporter) {
    let contract = &declarations.contracts[id];
    let receive = contract
        .receive
        .map(|id| &declarations.functions[id])
        .filter(|it| it.scope.contract == Some(id));
    if let Some(function) = receive {
        let syntax = function.syntax;
        if contract.kind == ContractKind::Library {
            report.declaration_error(
                code::LIBRARY_RECEIVE,
                syntax.span,
                "A library cannot receive Ether.",
            );
        }
        if function.mutability != Mutability::Payable {
            report.declaration_error(
                code::RECEIVE_NOT_PAYABLE,
                syntax.span,
                "Mark `receive` as `payable`.",
            );
        }
        if function.visibility != Visibility::External {
            report.declaration_error(
                code::RECEIVE_NOT_EXTERNAL,
                syntax.span,
                "Mark `receive` as `external`.",
            );
        }
        if !function.returns.is_empty() {
            report.declaration_error(
                code::RECEIVE_RESULTS,
                syntax.returns.span,
                "`receive` returns nothing.",
            );
        }
        if !function.parameters.is_empty() {
            report.declaration_error(
                code::RECEIVE_PARAMETERS,
                syntax.parameters.span,
                "`receive` takes no parameters.",
            );
        }
    }
}
