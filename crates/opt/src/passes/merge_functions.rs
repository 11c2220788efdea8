//! Makes all calls to functions with equal code go to one of them.
//!
//! Needs compact functions, in which equal code has equal tables. Callees are merged before their
//! callers are compared. A function pointer is an id, and not an address, so pointers stay distinct.

use std::hash::{Hash, Hasher};

use ferrosol_ir::{CallGraph, FuncId, Function, Op};
use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHasher};

use crate::body::Body;

pub(crate) fn run(bodies: &mut IndexVec<FuncId, Body>) {
    let graph = CallGraph::from_callees(bodies.iter().map(|body| body.function.callees().collect()).collect());
    let mut standing_for: IndexVec<FuncId, FuncId> = bodies.indices().collect();
    let mut by_hash: FxHashMap<u64, FuncId> = FxHashMap::default();
    for id in graph.bottom_up().filter(|id| id.index() > 0 || graph.is_recursive(*id)).chain(bodies.indices().take(1)) {
        bodies[id].function.map_ops(|op| if let Op::Call(callee) = op { Op::Call(standing_for[callee]) } else { op });
        let first = *by_hash.entry(fingerprint(&bodies[id].function)).or_insert(id);
        if first != id && !graph.is_recursive(id) && same_code(&bodies[first].function, &bodies[id].function) {
            standing_for[id] = first;
            let (frequency, unsafe_memory) =
                (bodies[id].function.frequency, bodies[id].function.attributes.unsafe_memory);
            bodies[first].function.frequency += frequency;
            bodies[first].function.attributes.unsafe_memory |= unsafe_memory;
        }
    }
}

fn fingerprint(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    function.insts.iter().for_each(|inst| (inst.op, &inst.args).hash(&mut hasher));
    function.values.indices().for_each(|value| function.as_constant(value).hash(&mut hasher));
    hasher.finish()
}

fn same_code(a: &Function, b: &Function) -> bool {
    a.values == b.values
        && a.result_count == b.result_count
        && a.values.indices().all(|value| a.as_constant(value) == b.as_constant(value))
        && a.insts.iter().map(|inst| (inst.op, &inst.args)).eq(b.insts.iter().map(|inst| (inst.op, &inst.args)))
        && a.blocks
            .iter()
            .map(|it| (&it.params, &it.insts, &it.terminator))
            .eq(b.blocks.iter().map(|it| (&it.params, &it.insts, &it.terminator)))
}
