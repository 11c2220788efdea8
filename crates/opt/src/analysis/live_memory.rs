//! Which bytes of memory may still be read at the end of each block.
//!
//! Each of the 128 bytes below the heap is tracked alone, and the heap as one place. A byte is live
//! if some path may read it before surely overwriting it. A path that reverts counts too.

use ferrosol_ir::{Block, Cfg, Inst, InstData, Op, Spaces};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, GenKill};
use super::memory::{self, MemoryAccess};
use crate::body::{AnalyzedBody, PassContext};
use crate::summary::MemorySet;

/// Whether an instruction, or the function that it calls, may read or write memory.
pub(crate) fn touches_memory(inst: &InstData, context: &PassContext) -> bool {
    let effects = context.effects(inst.op);
    (effects.reads | effects.writes).contains(Spaces::MEMORY)
}

/// The transfer function of one access. No write covers the whole heap, so none kills it.
pub(crate) fn gen_kill(access: &MemoryAccess) -> GenKill<MemorySet> {
    let overwritten_low_bytes = match access.write {
        Some(region) if access.must_write => region.certain_low_bytes(),
        _ => 0,
    };
    GenKill {
        read: access.read.map_or(MemorySet::NONE, |region| region.area),
        overwritten: MemorySet {
            low: overwritten_low_bytes,
            heap: false,
        },
    }
}

/// The bytes that are live at the end of each block. `at_return` is what the caller may read.
pub(crate) fn live_out(
    body: &AnalyzedBody,
    cfg: &Cfg,
    context: &PassContext,
    at_return: MemorySet,
) -> IndexVec<Block, MemorySet> {
    let function = &body.function;
    let is_heap_pointer = |value| body.is_heap_pointer(value);
    let mut transfers: IndexVec<Block, GenKill<MemorySet>> =
        index_vec![GenKill::default(); function.blocks.len()];
    // No edge leads to the entry, so what it reads is live at the end of no block.
    for &block in cfg
        .reverse_postorder
        .iter()
        .filter(|&&block| block != Block::ENTRY)
    {
        for inst in function.block_insts(block) {
            if touches_memory(inst, context) {
                let access =
                    memory::access(function, context, inst.op, &inst.args, is_heap_pointer);
                transfers[block] = transfers[block].then(gen_kill(&access));
            }
        }
    }
    liveness::live_out(function, cfg, &transfers, at_return, MemorySet::NONE)
}

/// Each call in a function, with the bytes that are live just before it. The function's own caller
/// is taken to read everything.
pub(crate) fn live_before_calls(
    body: &AnalyzedBody,
    cfg: &Cfg,
    context: &PassContext,
) -> Vec<(Inst, MemorySet)> {
    let function = &body.function;
    let is_heap_pointer = |value| body.is_heap_pointer(value);
    let live_at_ends = live_out(body, cfg, context, MemorySet::ALL);
    let mut calls = Vec::new();
    for &block in &cfg.reverse_postorder {
        let mut live = live_at_ends[block];
        for &inst in function.blocks[block].insts.iter().rev() {
            let data = &function.insts[inst];
            let access = memory::access(function, context, data.op, &data.args, is_heap_pointer);
            live = gen_kill(&access).live_before(live);
            if let Op::Call(_) = data.op {
                calls.push((inst, live));
            }
        }
    }
    calls
}
