//! Argument promotion for storage: where callers already have what a callee would compute again,
//! they pass it. Users know the pass as `pass-slots`.
//!
//! [`hashes`] does that for the slots of mappings, and [`loads`] for the contents of slots.
//!
//! ```text
//! before                              after
//!   slot = mapping_slot id, 3           slot = mapping_slot id, 3
//!   last = sload slot                   last = sload slot
//!   ...                                 ...
//!   @accrue(id)                         @accrue(id, slot, last)
//!
//! fn @accrue(id) {                    fn @accrue(id, slot, last) {
//!   slot = mapping_slot id, 3           next = add 1, last
//!   last = sload slot                   sstore slot, next
//!   next = add 1, last
//!   sstore slot, next
//! ```
//!
//! Callers come first, so a value can be handed down a chain of calls. `signatures` then drops the
//! parameters that have no use left. Alias analysis knows nothing about a parameter, so this runs
//! after `simplify` has forwarded what it can.
//!
//! Needs: no unreachable block holds code.

mod hashes;
mod loads;

use ferrosol_ir::tuning::passes::pass_slots::{ARGUMENT_BYTES, ARGUMENT_GAS};
use ferrosol_ir::{Block, FuncId, Function, Inst, Op, Value};
use oxc_index::{IndexVec, index_vec};

use self::hashes::HashPromoter;
use self::loads::LoadPromoter;
use crate::body::{Bodies, PassContext, call_graph};

/// One call in an object.
#[derive(Clone, Copy)]
struct Call {
    caller: FuncId,
    block: Block,
    inst: Inst,
}

/// Promotes the hashes and loads that are worth it, and returns the functions that have got
/// parameters.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) -> Vec<FuncId> {
    let graph = call_graph(bodies);
    let calls = find_calls(bodies);
    let mut hashes = HashPromoter::new(context);
    let mut loads = LoadPromoter::new(context);
    let mut changed = Vec::new();
    for id in graph.bottom_up().rev() {
        // A value that is kept for a later call would take a word at every level of a recursion.
        let calls = &calls[id];
        let is_near_recursion = calls
            .iter()
            .any(|call| graph.reaches_recursion(call.caller));
        let function = &bodies[id].function;
        let is_fixed = function.attributes.is_entry_point
            || function.attributes.never_specialize
            || function.is_measured();
        if calls.is_empty() || is_near_recursion || is_fixed {
            continue;
        }
        let parameter_count = function.parameters().len();
        hashes.promote_all(id, calls, bodies);
        loads.promote_all(id, calls, bodies);
        if bodies[id].function.parameters().len() > parameter_count {
            changed.push(id);
        }
    }
    changed
}

/// The calls to each function.
fn find_calls(bodies: &Bodies) -> IndexVec<FuncId, Vec<Call>> {
    let mut calls = index_vec![Vec::new(); bodies.len()];
    for (caller, body) in bodies.iter_enumerated() {
        for (block, data) in body.function.blocks.iter_enumerated() {
            for &inst in &data.insts {
                if let Op::Call(callee) = body.function.insts[inst].op {
                    calls[callee].push(Call {
                        caller,
                        block,
                        inst,
                    });
                }
            }
        }
    }
    calls
}

/// What a call passes for a value of its callee, if that is a parameter.
fn argument_for(value: Value, callee: &Function, caller: &Function, call: Inst) -> Option<Value> {
    let mut parameters = callee.parameters().iter();
    let index = parameters.position(|&parameter| parameter == value)?;
    Some(caller.insts[call].args[index])
}

/// The price of one more argument at each of the calls to a function.
fn argument_price(callee: &Function, calls: &[Call], context: &PassContext) -> f32 {
    let bytes = ARGUMENT_BYTES * calls.len() as f32;
    context.model.price(bytes, ARGUMENT_GAS, callee.frequency)
}
