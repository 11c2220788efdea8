//! Checks, before any pass runs, that every function which is marked to be inlined can be.
//!
//! Such a function is copied to each of its calls whatever that costs, so a chain of them can grow
//! the code exponentially. The final size is a sum along the call graph, so it is known without
//! making a single copy.

use ferrosol_ir::{CallGraph, FuncId, Function, Inlining, Program};
use ferrosol_source::{Diagnostic, ErrorType, Phase};
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::names;
use crate::settings::OptimizerSettings;

/// The most instructions that forced inlining may add to one object. The largest deployable
/// contract has about a tenth as many.
const MAX_ADDED_INSTRUCTIONS: u64 = 100_000;

/// Returns a warning for each function that is marked `@custom:inline always` but stays a call, or
/// an error if the copies would be too large.
pub fn check_forced_inlining(
    program: &Program,
    settings: &OptimizerSettings,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let is_marked = |id: FuncId| program.functions[id].attributes.inlining == Inlining::Always;
    if !program.functions.indices().any(is_marked) {
        return Ok(Vec::new());
    }
    let graph = CallGraph::new(&program.functions);

    let mut is_forced = index_vec![false; program.functions.len()];
    // This is a set because several contracts may each have an instance of one declaration.
    let mut ignored = IndexSet::new();
    for id in program.functions.indices().filter(|&id| is_marked(id)) {
        if let Some(reason) = reason_not_inlined(id, &graph, settings) {
            ignored.insert((program.functions[id].span, reason));
        } else {
            is_forced[id] = true;
        }
    }
    check_growth(program, &graph, &is_forced)?;

    ignored.sort_by_key(|&(span, _)| (span.file, span.start));
    let mut warnings = Vec::new();
    for (span, reason) in ignored {
        let message = format!(
            "This function is marked `@custom:inline always`, but is not inlined, because {reason}."
        );
        warnings.push(Diagnostic::uncoded(
            Phase::CodeGeneration,
            ErrorType::Warning,
            span,
            message,
        ));
    }
    Ok(warnings)
}

fn reason_not_inlined(
    id: FuncId,
    graph: &CallGraph,
    settings: &OptimizerSettings,
) -> Option<&'static str> {
    if !settings.optimize {
        Some("the optimizer is off")
    } else if !settings.passes.includes(names::INLINE) {
        Some("the optimizer's settings turn inlining off")
    } else if graph.is_recursive(id) {
        Some("it is recursive")
    } else {
        None
    }
}

/// Checks that the forced copies add at most [`MAX_ADDED_INSTRUCTIONS`] to each object.
fn check_growth(
    program: &Program,
    graph: &CallGraph,
    is_forced: &IndexVec<FuncId, bool>,
) -> Result<(), Diagnostic> {
    let own_sizes: IndexVec<FuncId, u64> = program
        .functions
        .iter()
        .map(|function| function.placed_insts().count() as u64)
        .collect();
    let forced_callees = |id: FuncId| {
        graph.callees[id]
            .iter()
            .copied()
            .filter(|&callee| is_forced[callee])
    };
    let mut inlined_sizes = index_vec![0; own_sizes.len()];
    for id in graph.bottom_up() {
        let callee_sizes = forced_callees(id).map(|callee| inlined_sizes[callee]);
        inlined_sizes[id] = callee_sizes.fold(own_sizes[id], u64::saturating_add);
    }

    // A function that no object reaches is optimized too, so it counts as a root of its own.
    let mut is_reached = index_vec![false; own_sizes.len()];
    let entries = program.objects.iter().map(|object| object.entry);
    for root in entries.chain(graph.bottom_up().rev()) {
        if is_reached[root] {
            continue;
        }
        let reached = graph.reachable_from([root]);
        let remaining = reached.iter().copied().filter(|&id| !is_forced[id]);
        let size_before: u64 = reached.iter().map(|&id| own_sizes[id]).sum();
        let size_after = remaining
            .clone()
            .map(|id| inlined_sizes[id])
            .fold(0, u64::saturating_add);
        if size_after.saturating_sub(size_before) > MAX_ADDED_INSTRUCTIONS {
            let largest = remaining
                .flat_map(forced_callees)
                .max_by_key(|&id| inlined_sizes[id]);
            let largest = largest.expect("only forced inlining adds instructions");
            return Err(too_large_error(&program.functions[largest]));
        }
        for id in reached {
            is_reached[id] = true;
        }
    }
    Ok(())
}

fn too_large_error(largest: &Function) -> Diagnostic {
    let message = format!(
        "Inlining the functions marked `@custom:inline always` would add more than the limit of \
         {MAX_ADDED_INSTRUCTIONS} instructions to a contract. Remove the tag from `{}`, or from \
         what it calls.",
        largest.name
    );
    Diagnostic::uncoded(
        Phase::CodeGeneration,
        ErrorType::Compiler,
        largest.span,
        message,
    )
}
