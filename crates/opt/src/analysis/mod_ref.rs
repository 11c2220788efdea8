//! Mod/ref analysis: the places that a call to a function may read, and those that it may change.
//!
//! A summary names places without the values that address them, so it holds at every call. A pass
//! that tracks memory or storage through a function, such as load forwarding, asks whether the
//! places of a call intersect those of one access.

use ferrosol_ir::{Block, Cfg, Function, InstData, Op, Opcode, Spaces, Terminator};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, Transfer};
use super::{live_memory, memory};
use crate::body::{Body, Context};
use crate::summary::{Area, ModRef, Slots};

/// Computes a function's summary from its code and from the summaries of its callees.
pub(super) fn analyze(body: &Body, cfg: &Cfg, context: &Context) -> ModRef {
    let function = &body.function;
    let is_heap_pointer = |value| body.is_heap_pointer(value);
    let mut summary = ModRef::default();
    let mut low_transfers: IndexVec<Block, Transfer<u128>> =
        index_vec![Transfer::default(); function.blocks.len()];

    for &block in &cfg.order {
        // The caller never sees what a block writes if that block ends the call.
        let halts = function.blocks[block].terminator == Terminator::Unreachable;
        for inst in function.block_insts(block) {
            let access = memory::access(function, context, inst.op, &inst.args, is_heap_pointer);
            let slots = SlotAccess::of(function, context, inst);

            let Transfer { read, overwritten } = live_memory::transfer(&access);
            let low_transfer = Transfer {
                read: read.low,
                overwritten: overwritten.low,
            };
            low_transfers[block] = low_transfers[block].then(low_transfer);
            summary.read.memory.high |= read.high;
            summary.read.slots = summary.read.slots.union(slots.read);

            if !halts {
                let mut written = access.write.map_or(Area::NONE, |region| region.area);
                // An object takes over the bytes past the free memory pointer.
                written.high |= matches!(inst.op, Op::Object(_));
                summary.written.memory = summary.written.memory.union(written);
                summary.written.slots = summary.written.slots.union(slots.written);
            }
        }
    }

    // A byte below the heap counts as read only if some path reads it before writing it.
    let live = liveness::live_at_ends(function, cfg, &low_transfers, 0, 0);
    summary.read.memory.low = low_transfers[Block::ENTRY].live_before(live[Block::ENTRY]);
    summary
}

/// The slots that one instruction may touch.
struct SlotAccess {
    read: Slots,
    written: Slots,
}

impl SlotAccess {
    fn of(function: &Function, context: &Context, inst: &InstData) -> SlotAccess {
        let touched = match inst.op {
            Op::Call(callee) => {
                let callee = &context.summaries[callee].mod_ref;
                return SlotAccess {
                    read: callee.read.slots,
                    written: callee.written.slots,
                };
            }
            Op::Evm(Opcode::SLoad | Opcode::SStore | Opcode::TLoad | Opcode::TStore) => {
                Slots::of(function, inst.args[0])
            }
            _ => Slots::ALL,
        };
        let slots_in = |spaces: Spaces| {
            let has_slots = spaces.intersects(Spaces::STORAGE | Spaces::TRANSIENT);
            if has_slots { touched } else { Slots::NONE }
        };
        let effects = inst.op.effects();
        SlotAccess {
            read: slots_in(effects.reads),
            written: slots_in(effects.writes),
        }
    }
}
