//! Mod/ref analysis: the places that a call to a function may read, and those that it may change.
//!
//! A summary names places without the values that address them, so it holds at every call. A pass
//! that tracks memory or storage through a function, such as load forwarding, asks whether the
//! places of a call intersect those of one access.

use ferrosol_ir::{Block, Cfg, FuncId, Function, InstData, Op, Opcode, Spaces, Terminator};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, GenKill};
use super::{live_memory, memory};
use crate::body::{AnalyzedBody, Bodies, FunctionSummaries, PassContext, call_graph};
use crate::summary::{MemorySet, ModRef, SlotSet};

/// Brings the mod/ref summaries of an object's functions up to date, callees first. Those of
/// recursive functions stay as they are.
pub(crate) fn update_all(
    bodies: &Bodies,
    summaries: &mut FunctionSummaries,
    context: &PassContext,
) {
    let graph = call_graph(bodies);
    let mut is_updated: IndexVec<FuncId, bool> = index_vec![false; bodies.len()];
    for id in graph.bottom_up().filter(|&id| !graph.is_recursive(id)) {
        is_updated[id] = bodies[id].has_outdated_summary
            || graph.callees[id].iter().any(|&callee| is_updated[callee]);
        if !is_updated[id] {
            continue;
        }
        let cfg = Cfg::new(&bodies[id].function);
        summaries[id].mod_ref = analyze(&bodies[id], &cfg, &context.with_summaries(summaries));
    }
}

/// Computes a function's summary from its code and from the summaries of its callees.
pub(super) fn analyze(body: &AnalyzedBody, cfg: &Cfg, context: &PassContext) -> ModRef {
    let function = &body.function;
    let is_heap_pointer = |value| body.is_heap_pointer(value);
    let mut summary = ModRef::default();
    let mut low_transfers: IndexVec<Block, GenKill<u128>> =
        index_vec![GenKill::default(); function.blocks.len()];

    for &block in &cfg.reverse_postorder {
        // The caller never sees what a block writes if that block ends the call.
        let halts = function.blocks[block].terminator == Terminator::Unreachable;
        for inst in function.block_insts(block) {
            let access = memory::access(function, context, inst.op, &inst.args, is_heap_pointer);
            let slots = SlotAccess::of(function, context, inst);

            let GenKill { read, overwritten } = live_memory::gen_kill(&access);
            let low_transfer = GenKill {
                read: read.low,
                overwritten: overwritten.low,
            };
            low_transfers[block] = low_transfers[block].then(low_transfer);
            summary.read.memory.heap |= read.heap;
            summary.read.slots = summary.read.slots.union(slots.read);

            if !halts {
                let mut written = access.write.map_or(MemorySet::NONE, |region| region.area);
                // An object takes over the bytes past the free memory pointer.
                written.heap |= matches!(inst.op, Op::Object(_));
                summary.written.memory = summary.written.memory.union(written);
                summary.written.slots = summary.written.slots.union(slots.written);
            }
        }
    }

    // A byte below the heap counts as read only if some path reads it before writing it.
    let live = liveness::live_out(function, cfg, &low_transfers, 0, 0);
    summary.read.memory.low = low_transfers[Block::ENTRY].live_before(live[Block::ENTRY]);
    summary
}

/// The slots that one instruction may touch.
struct SlotAccess {
    read: SlotSet,
    written: SlotSet,
}

impl SlotAccess {
    fn of(function: &Function, context: &PassContext, inst: &InstData) -> SlotAccess {
        let touched = match inst.op {
            Op::Call(callee) => {
                let callee = &context.summaries[callee].mod_ref;
                return SlotAccess {
                    read: callee.read.slots,
                    written: callee.written.slots,
                };
            }
            Op::Evm(Opcode::SLoad | Opcode::SStore | Opcode::TLoad | Opcode::TStore) => {
                SlotSet::of(function, inst.args[0])
            }
            _ => SlotSet::ALL,
        };
        let slots_in = |spaces: Spaces| {
            let has_slots = spaces.intersects(Spaces::STORAGE | Spaces::TRANSIENT);
            if has_slots { touched } else { SlotSet::NONE }
        };
        let effects = inst.op.effects();
        SlotAccess {
            read: slots_in(effects.reads),
            written: slots_in(effects.writes),
        }
    }
}
