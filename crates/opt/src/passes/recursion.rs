//! Specialization of a recursive function on the arguments that it passes on unchanged. It is part
//! of the pass that users know as `specialize`.
//!
//! If a function is alone on its cycle of calls, all other callers have been seen before it. What
//! holds of an argument at their calls then holds at every depth, by induction, if each call of the
//! function to itself passes the parameter on in the same place. A sort thus knows its comparison.

use ferrosol_ir::{CallGraph, FuncId, Function, Op};

use crate::analysis::LatticeValue;

/// Reduces `facts`, which hold of the arguments of the calls from outside the cycle of the
/// recursive function `id`, to what holds at every call.
pub(crate) fn keep_invariant_facts(
    id: FuncId,
    function: &Function,
    graph: &CallGraph,
    facts: &mut [LatticeValue],
) {
    for inst in function.placed_insts() {
        let Op::Call(callee) = inst.op else {
            continue;
        };
        if callee == id {
            let passed = inst.args.iter().zip(function.parameters());
            for (fact, (argument, parameter)) in facts.iter_mut().zip(passed) {
                if argument != parameter {
                    *fact = LatticeValue::ANY;
                }
            }
        }
    }
    // Another function on the cycle may be yet to come, with any arguments.
    let mut callees = graph.callees[id].iter();
    if callees.any(|&callee| callee != id && graph.is_recursive(callee)) {
        facts.fill(LatticeValue::ANY);
    }
}
