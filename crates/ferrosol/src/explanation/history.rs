//! How the code came to be: what each pass changed in each function, and what was decided why.

use ferrosol_evm::StackLayout;
use ferrosol_ir::{CallGraph, FuncId, Function, Inlining, Op, Origin};
use ferrosol_opt::{Decision, JournalEntries};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::NamedFunctions;
use super::places::SourceTables;

/// Lists the changes that the passes made to each lowered function, in the order of the functions.
pub(super) fn histories(
    entries: &JournalEntries,
    lowered: &NamedFunctions,
    tables: &mut SourceTables,
) -> Vec<Json> {
    let functions = &lowered.module.functions;
    let mut changes: IndexVec<FuncId, Vec<Json>> = index_vec![Vec::new(); functions.len()];
    for change in &entries.changes {
        if let Some(&id) = lowered.ids.get(&*change.function) {
            changes[id].push(json!({ "pass": change.pass, "difference": change.diff }));
        }
    }

    let mut histories = Vec::new();
    for (function, changes) in functions.iter().zip(changes) {
        histories.push(json!({
            "name": &*function.name,
            "place": tables.place(function.span),
            "changes": changes,
        }));
    }
    histories
}

/// Lists the decisions about code that has a place in the sources, without repeats.
pub(super) fn decisions(
    entries: &JournalEntries,
    lowered: &NamedFunctions,
    finished: &NamedFunctions,
    layouts: &IndexVec<FuncId, StackLayout>,
    tables: &mut SourceTables,
) -> Vec<Json> {
    let mut decisions = entries.decisions.clone();
    for rejection in entries.rejections.values() {
        // If a function is gone, its code has moved into its callers, which have made decisions of
        // their own.
        if finished.ids.contains_key(&*rejection.function) {
            decisions.push(rejection.clone());
        }
    }
    let lowered_calls = CallGraph::new(&lowered.module.functions);
    for (function, layout) in finished.module.functions.iter().zip(layouts) {
        decisions.extend(spills(function, layout));
        decisions.extend(calls_never_inlined(
            function,
            lowered,
            finished,
            &lowered_calls,
        ));
    }

    let mut seen = FxHashSet::default();
    let mut described = Vec::new();
    for decision in &decisions {
        let span = decision.origin.span;
        let function = &*decision.function;
        if span.is_none() || !seen.insert((span, function, decision.topic, &decision.text)) {
            continue;
        }
        described.push(json!({
            "place": tables.place(span),
            "code": tables.excerpt(span),
            "history": lowered.ids[function],
            "topic": decision.topic,
            "text": decision.text,
        }));
    }
    described
}

/// Explains each value that the back end keeps in memory.
fn spills(function: &Function, layout: &StackLayout) -> Vec<Decision> {
    let whole_function = Origin {
        span: function.span,
        ..Origin::NONE
    };
    let mut decisions = Vec::new();
    for &value in &layout.spilled {
        let (origin, subject) = if value == layout.return_address {
            (whole_function, "The return address")
        } else if let Some(inst) = function.definition(value) {
            (inst.origin, "A value that is computed here")
        } else {
            (whole_function, "A parameter or a variable")
        };
        let text = format!("{subject} is kept in memory, because the stack is too deep for it.");
        decisions.push(Decision::new(function, origin, "spills", text));
    }
    decisions
}

/// Explains the calls that the inliner never considers, and so has not put in the journal.
fn calls_never_inlined(
    function: &Function,
    lowered: &NamedFunctions,
    finished: &NamedFunctions,
    lowered_calls: &CallGraph,
) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for inst in function.placed_insts() {
        let Op::Call(callee) = inst.op else { continue };
        let lowered_id = lowered.ids[&*finished.module.functions[callee].name];
        let callee = &lowered.module.functions[lowered_id];
        // The user has not written the compiler's own routines, and cannot change them.
        if callee.span.is_none() {
            continue;
        }
        let reason = if lowered_calls.is_recursive(lowered_id) {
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
