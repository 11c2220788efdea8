//! Which bytes of memory may still be read at the end of each block.
//!
//! Each of the 128 low bytes is followed by itself, and the heap as one place. A byte is live if any path may read it,
//! also one that reverts, unless that path surely overwrites it first.

use std::ops::BitOr;

use ferrosol_ir::{Block, Cfg, InstData, Spaces};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, Places, Transfer};
use super::memory::{self, Access, Area};
use crate::body::{Body, Context};

impl BitOr for Area {
    type Output = Area;

    fn bitor(self, other: Area) -> Area {
        self.union(other)
    }
}

impl Places for Area {
    fn without(self, other: Area) -> Area {
        Area {
            low: self.low & !other.low,
            high: self.high && !other.high,
        }
    }
}

pub(crate) fn touches_memory(inst: &InstData, context: &Context) -> bool {
    let effects = context.effects(inst.op);
    (effects.reads | effects.writes).contains(Spaces::MEMORY)
}

pub(crate) fn transfer(access: &Access) -> Transfer<Area> {
    let low = match access.write {
        Some(region) if access.overwrites => region.certain_low_bytes(),
        _ => 0,
    };
    Transfer {
        read: access.read.map_or(Area::NONE, |region| region.area),
        overwritten: Area { low, high: false },
    }
}

/// `at_return` is what the caller may read.
pub(crate) fn at_block_ends(
    body: &Body,
    cfg: &Cfg,
    context: &Context,
    at_return: Area,
) -> IndexVec<Block, Area> {
    let function = &body.function;
    let mut transfers: IndexVec<Block, Transfer<Area>> =
        index_vec![Transfer::default(); function.blocks.len()];
    // No edge leads to the entry, so what it reads is live at the end of no block.
    for &block in cfg.order.iter().filter(|&&block| block != Block::ENTRY) {
        for inst in function
            .block_insts(block)
            .filter(|inst| touches_memory(inst, context))
        {
            let access = memory::access(function, context, inst.op, &inst.args, |value| {
                body.is_heap_pointer(value)
            });
            transfers[block] = transfers[block].then(transfer(&access));
        }
    }
    liveness::live_at_ends(function, cfg, &transfers, at_return, Area::NONE)
}
