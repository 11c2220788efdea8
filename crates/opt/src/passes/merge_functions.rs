//! Makes all calls to functions with equal code go to one of them.
//!
//! Compares the functions' tables, which `compact` has made equal for equal code. Callees are merged before their
//! callers are compared. A function pointer is an id, and not an address, so pointers stay distinct.
//! Each function may be specialized for its own calls, so the one that stays knows only what held of both.
//!
//! Code that stands for two places in the source loses its spans, and then belongs to the call that reaches it. A stack
//! trace could not name a line within it, so such functions are merged only if their statements cannot fail.

use std::hash::{Hash, Hasher};

use ferrosol_ir::{CallGraph, FuncId, Function, InstData, Op, Origin, Site, Spaces};
use ferrosol_source::Span;
use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHasher};

use crate::analysis::{Fact, Summary};
use crate::body::Body;

pub(crate) fn run(bodies: &mut IndexVec<FuncId, Body>, summaries: &mut IndexVec<FuncId, Summary>) {
    let graph = CallGraph::from_callees(
        bodies
            .iter()
            .map(|body| body.function.callees().collect())
            .collect(),
    );
    let mut standing_for: IndexVec<FuncId, FuncId> = bodies.indices().collect();
    let mut by_hash: FxHashMap<u64, FuncId> = FxHashMap::default();
    for id in graph
        .bottom_up()
        .filter(|id| id.index() > 0 || graph.is_recursive(*id))
        .chain(bodies.indices().take(1))
    {
        bodies[id].function.map_ops(|op| {
            if let Op::Call(callee) = op {
                Op::Call(standing_for[callee])
            } else {
                op
            }
        });
        let first = *by_hash
            .entry(fingerprint(&bodies[id].function))
            .or_insert(id);
        if first == id
            || graph.is_recursive(id)
            || !bodies[first].function.has_same_code(&bodies[id].function)
        {
            continue;
        }
        let [kept, other] = bodies
            .raw
            .get_disjoint_mut([first.index(), id.index()])
            .expect("the ids differ");
        if !have_same_spans(&kept.function, &other.function) {
            if has_failing_statement(&kept.function, summaries)
                || has_failing_statement(&other.function, summaries)
            {
                continue;
            }
            erase_spans(&mut kept.function);
        }
        standing_for[id] = first;
        take_over_calls(kept, other);
        // Its general form may do something else with the other's arguments.
        summaries[first].prepared = None;
    }
}

/// For two functions with the same code.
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

/// What has the span of the whole function is no statement. It checks the arguments of a call from outside.
fn has_failing_statement(function: &Function, summaries: &IndexVec<FuncId, Summary>) -> bool {
    let may_fail = |inst: &InstData| {
        let effects = if let Op::Call(callee) = inst.op {
            summaries[callee].effects
        } else {
            inst.op.effects()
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

fn take_over_calls(kept: &mut Body, other: &Body) {
    // Every field is named, so that a new kind of knowledge cannot be missed here.
    let Body {
        function,
        parameters,
        results,
        calls,
        heap_pointers,
        small_values,
        stale,
        is_changed,
        starts_object: _,
    } = kept;
    let either = |a: &[Fact], b: &[Fact]| a.iter().zip(b).map(|(a, b)| a.union(b)).collect();
    (*parameters, *results) = (
        either(parameters, &other.parameters),
        either(results, &other.results),
    );
    heap_pointers.intersect_with(&other.heap_pointers);
    small_values.intersect_with(&other.small_values);
    (*calls, *stale, *is_changed) = (None, *stale || other.stale, true);
    function.frequency += other.function.frequency;
    function.attributes.add_hazards(other.function.attributes);
    function.attributes.memory = function
        .attributes
        .memory
        .max(other.function.attributes.memory);
}

fn fingerprint(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    function.attributes.is_entry_point.hash(&mut hasher);
    for inst in function.insts.iter() {
        (inst.op, &inst.args).hash(&mut hasher);
    }
    for value in function.values.indices() {
        function.as_constant(value).hash(&mut hasher);
    }
    hasher.finish()
}
