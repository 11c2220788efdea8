//! Which bytes of memory may still be read at the end of each block.
//!
//! Each of the 128 bytes below the heap is tracked alone, and the heap as one place. A byte is live
//! if some path may read it before surely overwriting it. A path that reverts counts too.

use ferrosol_ir::{Block, Cfg, InstData, Spaces};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, Transfer};
use super::memory::{self, Access};
use crate::body::{Body, Context};
use crate::summary::Area;

/// Whether an instruction, or the function that it calls, may read or write memory.
pub(crate) fn touches_memory(inst: &InstData, context: &Context) -> bool {
    let effects = context.effects(inst.op);
    (effects.reads | effects.writes).contains(Spaces::MEMORY)
}

/// The transfer function of one access. No write covers the whole heap, so none kills it.
// RENAME gen_kill
pub(crate) fn transfer(access: &Access) -> Transfer<Area> {
    let overwritten_low_bytes = match access.write {
        Some(region) if access.overwrites => region.certain_low_bytes(),
        _ => 0,
    };
    Transfer {
        read: access.read.map_or(Area::NONE, |region| region.area),
        overwritten: Area {
            low: overwritten_low_bytes,
            high: false,
        },
    }
}

/// The bytes that are live at the end of each block. `at_return` is what the caller may read.
// RENAME live_out
pub(crate) fn at_block_ends(
    body: &Body,
    cfg: &Cfg,
    context: &Context,
    at_return: Area,
) -> IndexVec<Block, Area> {
    let function = &body.function;
    let is_heap_pointer = |value| body.is_heap_pointer(value);
    let mut transfers: IndexVec<Block, Transfer<Area>> =
        index_vec![Transfer::default(); function.blocks.len()];
    // No edge leads to the entry, so what it reads is live at the end of no block.
    for &block in cfg.order.iter().filter(|&&block| block != Block::ENTRY) {
        for inst in function.block_insts(block) {
            if touches_memory(inst, context) {
                let access =
                    memory::access(function, context, inst.op, &inst.args, is_heap_pointer);
                transfers[block] = transfers[block].then(transfer(&access));
            }
        }
    }
    liveness::live_at_ends(function, cfg, &transfers, at_return, Area::NONE)
}
