//! Function merging: makes all calls to functions with equal code go to one of them. Users know the
//! pass as `merge-functions`.
//!
//! It compares the functions' tables, which [`super::compact`] has made equal for equal code.
//! Callees are merged before their callers are compared. A function pointer is an id and not an
//! address, so pointers stay distinct. Each function may have been specialized for its own calls,
//! so the one that stays keeps only the facts that held of both.
//!
//! Code that stands for two places in the source loses its spans, and then belongs to the call that
//! reaches it. A stack trace could not name a line within it, so such functions are merged only if
//! their statements cannot fail.

use std::hash::{Hash, Hasher};

use ferrosol_ir::{FuncId, Function, InstData, Module, Op, Origin, PortableHasher, Site, Spaces};
use ferrosol_source::Span;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::LatticeValue;
use crate::body::{AnalyzedBody, Bodies, FunctionSummaries, call_graph};

/// Redirects the calls within an object. The functions that lose their callers stay in `bodies`.
pub(crate) fn run(bodies: &mut Bodies, summaries: &mut FunctionSummaries) {
    let graph = call_graph(bodies);
    let mut representatives: IndexVec<FuncId, FuncId> = bodies.indices().collect();
    let mut first_with_hash: FxHashMap<u64, FuncId> = FxHashMap::default();

    // The entry comes last, after all that it calls.
    let others = graph
        .bottom_up()
        .filter(|&id| id != Module::ENTRY || graph.is_recursive(id));
    for id in others.chain([Module::ENTRY]) {
        bodies[id].function.map_ops(|op| match op {
            Op::Call(callee) => Op::Call(representatives[callee]),
            _ => op,
        });

        let first = *first_with_hash
            .entry(hash_code(&bodies[id].function))
            .or_insert(id);
        if first == id || graph.is_recursive(id) {
            continue;
        }
        let [kept, duplicate] = bodies
            .raw
            .get_disjoint_mut([first.index(), id.index()])
            .expect("the ids differ");
        if try_merge(kept, duplicate, summaries) {
            representatives[id] = first;
            // Its unspecialized form may do something else with the duplicate's arguments.
            summaries[first].prepared = None;
        }
    }
}

/// Makes `kept` stand for `duplicate` as well, if it can.
fn try_merge(
    kept: &mut AnalyzedBody,
    duplicate: &AnalyzedBody,
    summaries: &FunctionSummaries,
) -> bool {
    if !kept.function.has_same_code(&duplicate.function) {
        return false;
    }
    if !have_same_spans(&kept.function, &duplicate.function) {
        if has_failing_statement(&kept.function, summaries)
            || has_failing_statement(&duplicate.function, summaries)
        {
            return false;
        }
        erase_spans(&mut kept.function);
    }
    merge_facts(kept, duplicate);
    true
}

/// Whether two functions with the same code also come from the same source text.
fn have_same_spans(a: &Function, b: &Function) -> bool {
    a.span == b.span
        && a.sites == b.sites
        && a.insts
            .iter()
            .zip(&b.insts)
            .all(|(a, b)| a.origin == b.origin)
        && a.blocks
            .iter()
            .zip(&b.blocks)
            .all(|(a, b)| a.origin == b.origin)
}

/// Whether a statement of the function may revert or make an external call. An instruction with the
/// span of the whole function is not a statement: it checks the arguments of an external call.
fn has_failing_statement(function: &Function, summaries: &FunctionSummaries) -> bool {
    let may_fail = |inst: &InstData| {
        let effects = match inst.op {
            Op::Call(callee) => summaries[callee].effects,
            op => op.effects(),
        };
        effects
            .writes
            .intersects(Spaces::REVERT | Spaces::RETURN_DATA)
    };
    function
        .placed_insts()
        .any(|inst| inst.origin.span != function.span && may_fail(inst))
}

fn erase_spans(function: &mut Function) {
    function.span = Span::NONE;
    function.sites.truncate(1);
    function.sites[Site::ROOT].callee = Span::NONE;
    for inst in &mut function.insts {
        inst.origin = Origin::NONE;
    }
    for block in &mut function.blocks {
        block.origin = Origin::NONE;
    }
}

/// Weakens what is known of `kept` to what holds at the calls to either function.
fn merge_facts(kept: &mut AnalyzedBody, duplicate: &AnalyzedBody) {
    // Every field is named, so that a new kind of fact cannot be missed here.
    let AnalyzedBody {
        function,
        parameters,
        results,
        calls,
        heap_pointers,
        small_values,
        is_stale,
        has_outdated_summary,
        starts_object: _,
    } = kept;
    *parameters = join_facts(parameters, &duplicate.parameters);
    *results = join_facts(results, &duplicate.results);
    *calls = None;
    heap_pointers.intersect_with(&duplicate.heap_pointers);
    small_values.intersect_with(&duplicate.small_values);
    *is_stale |= duplicate.is_stale;
    *has_outdated_summary = true;

    let other_attributes = duplicate.function.attributes;
    function.frequency += duplicate.function.frequency;
    function.attributes.add_hazards(other_attributes);
    function.attributes.memory = function.attributes.memory.max(other_attributes.memory);
}

fn join_facts(left: &[LatticeValue], right: &[LatticeValue]) -> Vec<LatticeValue> {
    left.iter()
        .zip(right)
        .map(|(left, right)| left.join(right))
        .collect()
}

/// A hash that is equal for functions with the same code.
fn hash_code(function: &Function) -> u64 {
    let mut hasher = PortableHasher::default();
    function.attributes.is_entry_point.hash(&mut hasher);
    for inst in &function.insts {
        (inst.op, &inst.args).hash(&mut hasher);
    }
    for value in function.values.indices() {
        function.as_constant(value).hash(&mut hasher);
    }
    hasher.finish()
}
