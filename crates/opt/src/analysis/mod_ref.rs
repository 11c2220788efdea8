//! Mod/ref summaries: the places that a call to a function may read, and those that it may change.
//!
//! A summary names places without the values that address them, so it holds at every call. A client that tracks
//! memory or storage through a function, such as load forwarding or an SSA form of either, asks whether a call's
//! [`Places`] meet those of one access.

use ferrosol_ir::{Block, Cfg, Function, InstData, Op, Opcode, Spaces, Terminator};
use oxc_index::{IndexVec, index_vec};

use super::live_memory;
use super::liveness::{self, Transfer};
use super::memory::{self, Area};
use super::storage::Slots;
use crate::body::{Body, Context};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Places {
    pub memory: Area,
    /// In storage or in transient storage. The function's effects tell which.
    pub slots: Slots,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ModRef {
    /// Where the content at the call may be read.
    pub read: Places,
    /// What may have changed when the call returns.
    pub written: Places,
}

impl ModRef {
    pub(crate) const UNKNOWN: ModRef = {
        let all = Places {
            memory: Area::ALL,
            slots: Slots::ALL,
        };
        ModRef {
            read: all,
            written: all,
        }
    };

    pub(crate) fn of(body: &Body, cfg: &Cfg, context: &Context) -> ModRef {
        let function = &body.function;
        let mut summary = ModRef::default();
        let mut low_bytes: IndexVec<Block, Transfer<u128>> =
            index_vec![Transfer::default(); function.blocks.len()];
        for &block in &cfg.order {
            // The caller never sees what a block writes if that block ends the call.
            let returns = function.blocks[block].terminator != Terminator::Unreachable;
            for inst in function.block_insts(block) {
                let access = memory::access(function, context, inst.op, &inst.args, |value| {
                    body.is_heap_pointer(value)
                });
                let Transfer { read, overwritten } = live_memory::transfer(&access);
                low_bytes[block] = low_bytes[block].then(Transfer {
                    read: read.low,
                    overwritten: overwritten.low,
                });
                summary.read.memory.high |= read.high;

                let slots = SlotAccess::of(function, context, inst);
                summary.read.slots = summary.read.slots.union(slots.read);
                if returns {
                    let mut written = access.write.map_or(Area::NONE, |region| region.area);
                    // An object takes over the bytes past the free memory pointer.
                    written.high |= matches!(inst.op, Op::Object(_));
                    summary.written.memory = summary.written.memory.union(written);
                    summary.written.slots = summary.written.slots.union(slots.written);
                }
            }
        }
        // A low byte counts as read only if some path reads it before writing it.
        let live = liveness::live_at_ends(function, cfg, &low_bytes, 0, 0);
        summary.read.memory.low = low_bytes[Block::ENTRY].live_before(live[Block::ENTRY]);
        summary
    }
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
                let summary = &context.summaries[callee].mod_ref;
                return SlotAccess {
                    read: summary.read.slots,
                    written: summary.written.slots,
                };
            }
            Op::Evm(Opcode::SLoad | Opcode::SStore | Opcode::TLoad | Opcode::TStore) => {
                Slots::of(function, inst.args[0])
            }
            _ => Slots::ALL,
        };
        let within = |spaces: Spaces| {
            if spaces.intersects(Spaces::STORAGE | Spaces::TRANSIENT) {
                touched
            } else {
                Slots::default()
            }
        };
        SlotAccess {
            read: within(inst.op.effects().reads),
            written: within(inst.op.effects().writes),
        }
    }
}
