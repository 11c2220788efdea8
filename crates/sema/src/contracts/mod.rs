//! The rules for a contract as a whole: what it may declare, what it must implement, and how it
//! may inherit.
//!
//! These checks need the types of all declarations, but no function body. Contracts are checked in
//! parallel. None of the rules belongs to the `next` language.

mod base_arguments;
mod duplicates;
mod hierarchy;
mod interface;
mod overrides;
mod restrictions;

use ferrosol_source::{FileId, Phase};
use rayon::prelude::*;

use self::hierarchy::Hierarchy;
use crate::hir::ContractId;
use crate::report::Reporter;
use crate::{CheckContext, CheckOutput};

/// Checks every contract, and the overloads at the top level of each file in `order`.
pub(crate) fn check<'a>(
    context: CheckContext<'_, 'a>,
    order: &[FileId],
    findings: &mut CheckOutput<'a>,
) {
    let report = &mut findings.report;
    let declarations = context.declarations;
    report.phase = Phase::ContractLevel;
    for &file in order {
        report.subject = declarations.units[file].syntax.span;
        for symbols in context.names.files.overloads(file) {
            duplicates::check_overloads(declarations, symbols, report);
        }
    }

    let hierarchy = Hierarchy::new(declarations);
    let contract_reports: Vec<Reporter> = context.monitor.run_parallel(|| {
        (0..declarations.contracts.len())
            .into_par_iter()
            .map(|index| check_contract(context, &hierarchy, ContractId::new(index)))
            .collect()
    });
    for contract_report in contract_reports {
        report.absorb(contract_report);
    }

    if context.options.annotate {
        findings.annotations.push(hierarchy.annotate(context));
    }
}

/// Runs all checks on one contract. Their order is the order of the diagnostics.
fn check_contract<'a>(
    context: CheckContext<'_, 'a>,
    hierarchy: &Hierarchy<'a>,
    id: ContractId,
) -> Reporter {
    let declarations = context.declarations;
    let contract = &declarations.contracts[id];
    let mut report = Reporter::new(Phase::ContractLevel, contract.syntax.span);
    duplicates::check_members(context, id, &mut report);
    restrictions::check_receive_functions(declarations, contract, &mut report);
    overrides::check(context, hierarchy, id, &mut report);
    base_arguments::check(context, id, &mut report);
    restrictions::check_kind(declarations, contract, &mut report);
    restrictions::check_payable_fallback(declarations, contract, &mut report);
    interface::check_clashes(declarations, contract, &mut report);
    interface::check_abi_coder(declarations, contract, &mut report);
    restrictions::check_storage(declarations, id, &mut report);
    report
}
