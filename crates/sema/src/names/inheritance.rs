//! Orders the bases of each contract, and brings their members into its scope.
//!
//! **Needs:** imports are resolved. **Ensures:** unless a fatal error is reported, each contract
//! has its direct bases and its linearization, and each base has a smaller id than the contract.
//! That rules out cycles, and lets later steps visit bases first by visiting contracts in id order.
//!
//! # Algorithm
//!
//! The order is the C3 linearization of Barrett et al., "A Monotonic Superclass Linearization for
//! Dylan" (OOPSLA 1996). Solidity lists bases from the most basic to the most derived, which is the
//! reverse of the paper's order.
//!
//! A contract's linearization is the contract itself, followed by a merge of several lists: the
//! linearization of each direct base, and the list of the direct bases. The merge repeatedly takes
//! the first head of a list that is in the tail of no list. If there is none, the lists contradict
//! each other.
//!
//! ```text
//! contract A {}   contract B is A {}   contract C is A {}   contract D is B, C {}
//!
//! result      lists
//! D           [C A] [B A] [C B]
//! D C         [A]   [B A] [B]      A is in a tail, so B is next
//! D C B       [A]   [A]   []
//! D C B A
//! ```

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{FunctionKind, Visibility};
use oxc_index::index_vec;

use super::{NameTables, Symbol, report_clash};
use crate::hir::{ContractId, Declarations, FunctionId, Scope};
use crate::report::Reporter;

/// Resolves the inheritance of every contract. It stops at the first contract whose bases cannot
/// be found or ordered, which is a fatal error. That contract and the later ones get no bases.
pub(crate) fn resolve_inheritance<'a>(
    declarations: &mut Declarations<'a>,
    names: &mut NameTables<'a>,
    report: &mut Reporter,
) {
    report.phase = Phase::ResolveNames;
    for id in declarations.contracts.indices() {
        let span = declarations.contracts[id].syntax.span;
        report.subject = span;
        let Some(bases) = resolve_direct_bases(declarations, names, id, report) else {
            return;
        };
        let Some(linearization) = linearize(declarations, id, &bases) else {
            let message = "The bases cannot be put in one order. \
                           List them from the most basic to the most derived.";
            report
                .type_error(code::LINEARIZATION_IMPOSSIBLE, span, message)
                .fatal();
            return;
        };

        for &base in &linearization[1..] {
            inherit_members(declarations, names, id, base, report);
        }
        let fallback = find_most_derived(declarations, &linearization, FunctionKind::Fallback);
        let receive = find_most_derived(declarations, &linearization, FunctionKind::Receive);

        let contract = &mut declarations.contracts[id];
        contract.bases = bases;
        contract.linearization = linearization;
        contract.fallback = fallback;
        contract.receive = receive;
    }
}

/// Resolves the names after `is`. Returns `None` after a fatal error.
fn resolve_direct_bases<'a>(
    declarations: &Declarations<'a>,
    names: &NameTables<'a>,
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
        let error = match names.resolve_path(declarations, scope, path.segments) {
            Some(Symbol::Contract(base)) if base < id => {
                bases.push(base);
                continue;
            }
            Some(Symbol::Contract(_)) => {
                let message = "Define a base before what inherits it.";
                report.type_error(code::BASE_DEFINED_LATER, path.span, message)
            }
            Some(_) => {
                let message = "Only a contract or an interface can be inherited.";
                report.type_error(code::BASE_NOT_CONTRACT, path.span, message)
            }
            None => {
                let message = "No single declaration has this name.";
                let known = names.files.iter(contract.file).map(|(name, _)| name);
                report
                    .declaration_error(code::PATH_NOT_FOUND_OR_AMBIGUOUS, path.span, message)
                    .suggest(path.segments[0].text, known)
            }
        };
        error.fatal();
        return None;
    }
    Some(bases)
}

/// The contract and all its bases, from the most derived, or `None` if no order is consistent.
fn linearize(
    declarations: &Declarations,
    id: ContractId,
    bases: &[ContractId],
) -> Option<Vec<ContractId>> {
    if bases.is_empty() {
        return Some(vec![id]);
    }
    let direct: Vec<ContractId> = bases.iter().rev().copied().collect();
    let mut lists: Vec<&[ContractId]> = direct
        .iter()
        .map(|&base| &declarations.contracts[base].linearization[..])
        .collect();
    lists.push(&direct);
    merge(id, lists)
}

/// The C3 merge of `lists`, preceded by `id`. The lists may hold only ids below `id`.
fn merge(id: ContractId, mut lists: Vec<&[ContractId]>) -> Option<Vec<ContractId>> {
    // Counting the tails that hold each contract saves a search of all tails for each candidate.
    let mut tail_count = index_vec![0_u32; id.index()];
    for list in &lists {
        for &base in list.iter().skip(1) {
            tail_count[base] += 1;
        }
    }

    let mut order = vec![id];
    while lists.iter().any(|list| !list.is_empty()) {
        let mut heads = lists.iter().filter_map(|list| list.first().copied());
        let next = heads.find(|&head| tail_count[head] == 0)?;
        order.push(next);
        for list in &mut lists {
            if list.first() != Some(&next) {
                continue;
            }
            *list = &list[1..];
            if let Some(&head) = list.first() {
                tail_count[head] -= 1;
            }
        }
    }
    Some(order)
}

/// The first function of the given kind along a linearization.
fn find_most_derived(
    declarations: &Declarations,
    linearization: &[ContractId],
    kind: FunctionKind,
) -> Option<FunctionId> {
    linearization
        .iter()
        .flat_map(|&contract| &declarations.contracts[contract].functions)
        .copied()
        .find(|&function| declarations.functions[function].kind == kind)
}

/// Adds the internal and public members that `base` itself declares to the table of `derived`.
fn inherit_members<'a>(
    declarations: &Declarations<'a>,
    names: &mut NameTables<'a>,
    derived: ContractId,
    base: ContractId,
    report: &mut Reporter,
) {
    let mut table = std::mem::take(&mut names.contracts[derived]);
    for (&name, symbols) in &names.contracts[base] {
        // A table lists a contract's own names before those that it inherits.
        if !declarations.is_declared_in(symbols[0], base) {
            break;
        }
        for &inherited in symbols {
            let is_visible = matches!(
                declarations.visibility(inherited),
                Visibility::Internal | Visibility::Public
            );
            if !is_visible || !declarations.is_declared_in(inherited, base) {
                continue;
            }
            if let Err(existing) = declarations.try_declare(&mut table, name, inherited)
                && !may_override(declarations, existing, inherited)
            {
                let span = declarations.span_of(existing);
                let other = declarations.span_of(inherited);
                report_clash(code::INHERITED_NAME_CLASH, name, span, other, report);
            }
        }
    }
    names.contracts[derived] = table;
}

/// Whether two members that cannot overload each other are an attempt to override. That is no
/// clash of names, and is left to the override checker.
fn may_override<'a>(
    declarations: &Declarations<'a>,
    existing: Symbol<'a>,
    inherited: Symbol<'a>,
) -> bool {
    if declarations.is_modifier(inherited) {
        return declarations.is_modifier(existing);
    }
    matches!(
        (existing, inherited),
        (Symbol::Variable(_), Symbol::Function(_))
    ) && declarations.visibility(existing) == Visibility::Public
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids<const N: usize>(indices: [usize; N]) -> [ContractId; N] {
        indices.map(ContractId::new)
    }

    #[test]
    fn the_shared_base_of_a_diamond_comes_last() {
        let [a, b, c, d] = ids([0, 1, 2, 3]);
        let order = merge(d, vec![&[c, a], &[b, a], &[c, b]]);
        assert_eq!(order, Some(vec![d, c, b, a]));
    }

    #[test]
    fn a_base_listed_after_its_derived_contract_has_no_order() {
        // `contract B is A {}` and `contract C is B, A {}`.
        let [a, b, c] = ids([0, 1, 2]);
        assert_eq!(merge(c, vec![&[a], &[b, a], &[a, b]]), None);
    }
}
