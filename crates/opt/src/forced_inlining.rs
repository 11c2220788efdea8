//! Checks, before any pass runs, that every function which is marked to be inlined can be.
//!
//! Such a function is copied to each of its calls whatever that costs, so a few of them can double the code many times
//! over. The size that they come to is a sum along the call graph, and is known without making a single copy.

use ferrosol_ir::{CallGraph, FuncId, Inlining, Program};
use ferrosol_source::{Diagnostic, ErrorType, Phase};
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::Settings;
use crate::pipeline::INLINE;

/// The most instructions that forced inlining may add to one object. The largest contract has about a tenth as many.
const MAX_ADDED_INSTRUCTIONS: usize = 100_000;

/// Gives a warning for each function that stays a call despite its mark, or an error if the copies would be too large.
pub fn check_forced_inlining(
    program: &Program,
    settings: &Settings,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let is_marked = |id: FuncId| program.functions[id].attributes.inlining == Inlining::Always;
    if !program.functions.indices().any(is_marked) {
        return Ok(Vec::new());
    }
    let graph = CallGraph::new(&program.functions);
    let obstacle = |id: FuncId| {
        if !settings.optimize {
            Some("the optimizer is off")
        } else if !settings.passes.includes(INLINE) {
            Some("the optimizer's settings turn inlining off")
        } else {
            graph.is_recursive(id).then_some("it is recursive")
        }
    };
    let is_forced: IndexVec<FuncId, bool> = program
        .functions
        .indices()
        .map(|id| is_marked(id) && obstacle(id).is_none())
        .collect();
    check_growth(program, &graph, &is_forced)?;

    // Several contracts may each have an instance of one declaration.
    let marked = program.functions.indices().filter(|&id| is_marked(id));
    let mut ignored: IndexSet<_> = marked
        .filter_map(|id| Some((program.functions[id].span, obstacle(id)?)))
        .collect();
    ignored.sort_by_key(|&(span, _)| (span.file, span.start));
    let warning = |(span, reason)| {
        let message = format!(
            "This function is marked `@custom:inline always`, but is not inlined, because {reason}."
        );
        Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::Warning, span, message)
    };
    Ok(ignored.into_iter().map(warning).collect())
}

fn check_growth(
    program: &Program,
    graph: &CallGraph,
    is_forced: &IndexVec<FuncId, bool>,
) -> Result<(), Diagnostic> {
    let own: IndexVec<FuncId, usize> = program
        .functions
        .iter()
        .map(|it| it.placed_insts().count())
        .collect();
    let forced_callees = |id: FuncId| {
        graph.callees[id]
            .iter()
            .copied()
            .filter(|&callee| is_forced[callee])
    };
    let mut expanded = index_vec![0; own.len()];
    for id in graph.bottom_up() {
        expanded[id] = forced_callees(id)
            .map(|callee| expanded[callee])
            .fold(own[id], usize::saturating_add);
    }

    // A function that no object reaches is optimized too.
    let mut is_reached = index_vec![false; own.len()];
    let entries = program.objects.iter().map(|object| object.entry);
    for root in entries.chain(graph.bottom_up().rev()) {
        if is_reached[root] {
            continue;
        }
        let reached = graph.reachable_from([root]);
        let remaining = || reached.iter().copied().filter(|&id| !is_forced[id]);
        let before: usize = reached.iter().map(|&id| own[id]).sum();
        let after = remaining()
            .map(|id| expanded[id])
            .fold(0, usize::saturating_add);
        if after.saturating_sub(before) > MAX_ADDED_INSTRUCTIONS {
            let largest = remaining()
                .flat_map(forced_callees)
                .max_by_key(|&id| expanded[id]);
            let function =
                &program.functions[largest.expect("only forced inlining adds instructions")];
            let message = format!(
                "Inlining the functions marked `@custom:inline always` would add more than the limit of \
                 {MAX_ADDED_INSTRUCTIONS} instructions to a contract. Remove the tag from `{}`, or from what it calls.",
                function.name
            );
            return Err(Diagnostic::uncoded(
                Phase::CodeGeneration,
                ErrorType::Compiler,
                function.span,
                message,
            ));
        }
        for id in reached {
            is_reached[id] = true;
        }
    }
    Ok(())
}
