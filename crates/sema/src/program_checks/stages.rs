//! Keeps writes to `code` within construction, and `code` pointers out of storage until it is over.

use ferrosol_source::{Span, code};
use rustc_hash::FxHashSet;

use crate::hir::{ContractId, ExternalTarget, FunctionId, Program, Uses};
use crate::report::Reporter;

pub(super) fn check(program: &Program, report: &mut Reporter) {
    let declarations = &program.declarations;
    let mut reported = FxHashSet::default();
    for contract in declarations
        .contracts
        .indices()
        .filter(|&id| declarations.has_next && declarations.is_deployable(id))
    {
        let function = |target| {
            if let ExternalTarget::Function(id) = target {
                Some((Some(id), &program.function_uses[id]))
            } else {
                None
            }
        };
        let at_run_time = find(
            program,
            contract,
            program.entry_points(contract).filter_map(function),
            |uses| uses.writes_code,
        );
        let in_construction = find(
            program,
            contract,
            program
                .construction_uses(contract)
                .into_iter()
                .map(|uses| (None, uses)),
            |uses| uses.stores_code_pointer,
        );
        let faults = [
            (
                at_run_time,
                code::CODE_WRITTEN_AFTER_DEPLOYMENT,
                "Code cannot change once it is deployed, and this write can run then. Call it only from the constructor.",
            ),
            (
                in_construction,
                code::CODE_POINTER_STORED_IN_CONSTRUCTOR,
                "Until the constructor ends, `code` data has no address to store. Store the pointer in a later call.",
            ),
        ];
        for (found, code, message) in faults {
            if let Some((span, chain)) = found.filter(|found| reported.insert(found.0)) {
                let in_function = |id: FunctionId| &declarations.functions[id];
                chain.into_iter().map(in_function).fold(
                    report.type_error(code, span, message),
                    |entry, it| {
                        entry.note(
                            it.syntax
                                .name
                                .map_or(it.syntax.parameters.span, |name| name.span),
                            "It is reached through this function.",
                        )
                    },
                );
            }
        }
    }
}

/// The nearest place that `wanted` finds in the code that `roots` reach, with the calls that lead there, from the last.
fn find<'p>(
    program: &'p Program,
    contract: ContractId,
    roots: impl Iterator<Item = (Option<FunctionId>, &'p Uses)>,
    wanted: fn(&Uses) -> Option<Span>,
) -> Option<(Span, Vec<FunctionId>)> {
    // Each with the index of its caller.
    let mut reached: Vec<(Option<FunctionId>, &Uses, Option<usize>)> =
        roots.map(|(id, uses)| (id, uses, None)).collect();
    let mut seen: FxHashSet<FunctionId> = reached.iter().filter_map(|it| it.0).collect();
    for next in 0.. {
        let uses = reached.get(next)?.1;
        if let Some(span) = wanted(uses) {
            return Some((
                span,
                std::iter::successors(Some(next), |&index| reached[index].2)
                    .filter_map(|index| reached[index].0)
                    .collect(),
            ));
        }
        let named = uses
            .calls
            .iter()
            .chain(&uses.modifiers)
            .map(|&named| program.declarations.resolve(contract, named));
        let callees = named.chain(
            program.reach[contract]
                .pointers
                .iter()
                .copied()
                .filter(|_| uses.calls_pointer),
        );
        reached.extend(
            callees
                .filter(|&id| seen.insert(id))
                .map(|id| (Some(id), &program.function_uses[id], Some(next))),
        );
    }
    None
}
