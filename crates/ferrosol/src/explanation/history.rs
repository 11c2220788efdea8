//! How the code came to be: what each pass changed in each function, and the decisions on the way.

use ferrosol_evm::Layout;
use ferrosol_ir::{CallGraph, FuncId, Function, Inlining, Op, Origin};
use ferrosol_opt::{Decision, Entries};
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};
use serde_json::{Value as Json, json};

use super::Stage;
use super::places::Places;

/// One for each lowered function, in their order.
pub(super) fn histories(entries: &Entries, lowered: &Stage, places: &mut Places) -> Vec<Json> {
    let mut changes: IndexVec<FuncId, Vec<Json>> =
        index_vec![Vec::new(); lowered.module.functions.len()];
    for change in &entries.changes {
        if let Some(&id) = lowered.ids.get(&*change.function) {
            changes[id].push(json!({ "pass": change.pass, "difference": change.difference }));
        }
    }
    let describe = |(function, changes): (&Function, Vec<Json>)| json!({ "name": &*function.name, "place": places.of(function.span), "changes": changes });
    lowered
        .module
        .functions
        .iter()
        .zip(changes)
        .map(describe)
        .collect()
}

/// The decisions about code that has a place in the sources, each said once.
pub(super) fn decisions(
    entries: &Entries,
    lowered: &Stage,
    finished: &Stage,
    layouts: &IndexVec<FuncId, Layout>,
    places: &mut Places,
) -> Vec<Json> {
    let mut decisions = entries.decisions.clone();
    // If a function is gone, its code has moved into its callers, which have made decisions of their own.
    decisions.extend(
        entries
            .refusals
            .values()
            .filter(|it| finished.ids.contains_key(&*it.function))
            .cloned(),
    );
    let graph = CallGraph::new(&lowered.module.functions);
    for (function, layout) in finished.module.functions.iter().zip(layouts) {
        decisions.extend(spills(function, layout));
        decisions.extend(calls_never_inlined(function, lowered, finished, &graph));
    }

    let placed = decisions
        .iter()
        .filter(|decision| !decision.origin.span.is_none());
    let distinct: IndexSet<_> = placed
        .map(|it| (it.origin.span, &*it.function, it.topic, &it.text))
        .collect();
    let mut described = Vec::new();
    for (span, function, topic, text) in distinct {
        described.push(json!({
            "place": places.of(span),
            "code": places.excerpt(span),
            "history": lowered.ids[function],
            "topic": topic,
            "text": text,
        }));
    }
    described
}

fn spills(function: &Function, layout: &Layout) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for &value in &layout.spilled {
        let whole = Origin {
            span: function.span,
            ..Origin::NONE
        };
        let (origin, what) = if value == layout.return_address {
            (whole, "The return address")
        } else if let Some(inst) = function.definition(value) {
            (inst.origin, "A value that is computed here")
        } else {
            (whole, "A parameter or a variable")
        };
        let text = format!("{what} is kept in memory, because the stack is too deep for it.");
        decisions.push(Decision::new(function, origin, "spills", text));
    }
    decisions
}

/// The calls that the inliner is never offered. `graph` is of the lowered functions.
fn calls_never_inlined(
    function: &Function,
    lowered: &Stage,
    finished: &Stage,
    graph: &CallGraph,
) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for inst in function.placed_insts() {
        let Op::Call(callee) = inst.op else { continue };
        let id = lowered.ids[&*finished.module.functions[callee].name];
        let callee = &lowered.module.functions[id];
        let reason = if callee.span.is_none() {
            continue;
        } else if graph.is_recursive(id) {
            "it is recursive"
        } else if callee.attributes.inlining == Inlining::Never {
            "it is marked `@custom:inline never`"
        } else {
            continue;
        };
        let text = format!("`{}` is not inlined: {reason}.", callee.name);
        decisions.push(Decision::new(function, inst.origin, "inlining", text));
    }
    decisions
}
