//! Orders each contract's bases by C3 linearization, and brings their names into it.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{FunctionKind, Visibility};
use oxc_index::index_vec;

use super::{Names, Symbol, report_clash};
use crate::hir::{ContractId, Declarations, Scope};
use crate::report::Reporter;

/// Stops at the first fault, which is fatal.
pub(crate) fn inherit<'a>(
    declarations: &mut Declarations<'a>,
    names: &mut Names<'a>,
    report: &mut Reporter,
) {
    report.phase = Phase::ResolveNames;
    for id in declarations.contracts.indices() {
        report.subject = declarations.contracts[id].syntax.span;
        let Some(bases) = direct_bases(declarations, names, id, report) else {
            return;
        };
        let Some(linearization) = linearize(declarations, id, &bases) else {
            let message = "The bases cannot be put in one order. List them from the most basic to the most derived.";
            report
                .type_error(code::LINEARIZATION_IMPOSSIBLE, report.subject, message)
                .fatal();
            return;
        };
        for &base in linearization[1..].iter() {
            inherit_names(declarations, names, id, base, report);
        }
        let special = |kind: FunctionKind| {
            let mut all = linearization
                .iter()
                .flat_map(|&base| &declarations.contracts[base].functions)
                .copied();
            all.find(|&function| declarations.functions[function].kind == kind)
        };
        let fallback = special(FunctionKind::Fallback);
        let receive = special(FunctionKind::Receive);
        let contract = &mut declarations.contracts[id];
        (contract.bases, contract.linearization) = (bases, linearization);
        (contract.fallback, contract.receive) = (fallback, receive);
    }
}

fn direct_bases<'a>(
    declarations: &Declarations<'a>,
    names: &Names<'a>,
    id: ContractId,
    report: &mut Reporter,
) -> Option<Vec<ContractId>> {
    let contract = &declarations.contracts[id];
    let scope = Scope {
        file: contract.file,
        contract: None,
    };
    let mut bases = Vec::new();
    for path in contract.syntax.bases.iter().map(|base| &base.path) {
        let entry = match names.path(declarations, scope, path.segments) {
            Some(Symbol::Contract(base)) if base < id => {
                bases.push(base);
                continue;
            }
            Some(Symbol::Contract(_)) => report.type_error(
                code::BASE_DEFINED_LATER,
                path.span,
                "Define a base before what inherits it.",
            ),
            Some(_) => report.type_error(
                code::BASE_NOT_CONTRACT,
                path.span,
                "Only a contract or an interface can be inherited.",
            ),
            None => report
                .declaration_error(
                    code::PATH_NOT_FOUND_OR_AMBIGUOUS,
                    path.span,
                    "No single declaration has this name.",
                )
                .suggest(
                    path.segments[0].text,
                    names.files.iter(contract.file).map(|(name, _)| name),
                ),
        };
        entry.fatal();
        return None;
    }
    Some(bases)
}

fn linearize(
    declarations: &Declarations,
    id: ContractId,
    bases: &[ContractId],
) -> Option<Vec<ContractId>> {
    let direct: Vec<ContractId> = bases.iter().rev().copied().collect();
    let mut lists: Vec<&[ContractId]> = direct
        .iter()
        .map(|&base| &declarations.contracts[base].linearization[..])
        .collect();
    lists.push(&direct);
    // How many lists hold each contract behind their head.
    let mut waiting = index_vec![0_u32; if bases.is_empty() { 0 } else { id.index() }];
    lists
        .iter()
        .flat_map(|list| list.iter().skip(1))
        .for_each(|&base: &ContractId| waiting[base] += 1);
    let mut order = vec![id];
    while lists.iter().any(|list| !list.is_empty()) {
        let next = *lists
            .iter()
            .filter_map(|list| list.first())
            .find(|&&head| waiting[head] == 0)?;
        order.push(next);
        for list in lists.iter_mut().filter(|list| list.first() == Some(&next)) {
            *list = &list[1..];
            list.first().inspect(|&&head| waiting[head] -= 1);
        }
    }
    Some(order)
}

fn inherit_names<'a>(
    declarations: &Declarations<'a>,
    names: &mut Names<'a>,
    id: ContractId,
    base: ContractId,
    report: &mut Reporter,
) {
    let mut table = std::mem::take(&mut names.contracts[id]);
    let is_own = |symbol| {
        declarations
            .scope_of(symbol)
            .and_then(|scope| scope.contract)
            == Some(base)
    };
    // A table lists a contract's own names before those that it inherits.
    for (&name, symbols) in names.contracts[base]
        .iter()
        .take_while(|(_, symbols)| is_own(symbols[0]))
    {
        for &symbol in symbols.iter().filter(|&&symbol| is_own(symbol)) {
            if !matches!(
                declarations.visibility(symbol),
                Visibility::Internal | Visibility::Public
            ) {
                continue;
            }
            let Err(other) = declarations.try_declare(&mut table, name, symbol) else {
                continue;
            };
            let overrides = match (other, symbol) {
                _ if declarations.is_modifier(symbol) => declarations.is_modifier(other),
                (Symbol::Variable(_), Symbol::Function(_)) => {
                    declarations.visibility(other) == Visibility::Public
                }
                _ => false,
            };
            if !overrides {
                report_clash(
                    code::INHERITED_NAME_CLASH,
                    name,
                    declarations.span_of(other),
                    declarations.span_of(symbol),
                    report,
                )
                .during(Phase::RegisterDeclarations);
            }
        }
    }
    names.contracts[id] = table;
}
