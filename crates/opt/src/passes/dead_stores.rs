//! Removes the stores that nothing can read.
//!
//! In memory, each of the 128 low bytes is followed through the whole function, and the heap as one
//! place; within a block, single words of the heap are too. Storage is left to `dead_storage_stores`.

use ferrosol_ir::{Cfg, InstData, Op, Opcode};
use smallvec::SmallVec;

use crate::analysis::live_memory::{self, touches_memory, transfer};
use crate::analysis::memory::{self, Area, Region};
use crate::body::{Body, Context};

/// The most overwritten places that are remembered at once.
const CAPACITY: usize = 16;

pub(crate) fn run(body: &mut Body, context: &Context) {
    let cfg = Cfg::new(&body.function);
    if !body.function.is_measured() {
        in_memory(body, &cfg, context);
    }
    super::dead_storage_stores::run(body, context);
}

fn in_memory(body: &mut Body, cfg: &Cfg, context: &Context) {
    let function = &body.function;
    let is_plain_store = |op: Op| {
        matches!(
            op,
            Op::Evm(
                Opcode::MStore
                    | Opcode::MStore8
                    | Opcode::CallDataCopy
                    | Opcode::CodeCopy
                    | Opcode::MCopy
            )
        )
    };
    if !function.placed_insts().any(|inst| is_plain_store(inst.op)) {
        return;
    }
    let access = |inst: &InstData| {
        memory::access(function, context, inst.op, &inst.args, |value| {
            body.is_heap_pointer(value)
        })
    };
    let at_ends = live_memory::at_block_ends(body, cfg, context, Area::ALL);

    let mut dead: Vec<ferrosol_ir::Inst> = Vec::new();
    for &block in &cfg.order {
        let mut live = at_ends[block];
        // What the rest of the block overwrites before reading it, and what it reads of the heap if nothing later does.
        let mut overwritten: SmallVec<[Region; CAPACITY]> = SmallVec::new();
        let mut reads: Option<SmallVec<[Region; CAPACITY]>> = (!live.high).then(SmallVec::new);
        for &id in function.blocks[block]
            .insts
            .iter()
            .rev()
            .filter(|&&id| touches_memory(&function.insts[id], context))
        {
            let inst = &function.insts[id];
            let access = access(&function.insts[id]);
            if let Some(written) = access.write.filter(|_| is_plain_store(inst.op)) {
                let is_unread = || {
                    written.area.low & live.low == 0
                        && reads.as_ref().is_some_and(|reads| {
                            !reads.iter().any(|read| read.may_overlap(&written))
                        })
                };
                if !written.area.meets(live)
                    || is_unread()
                    || overwritten.iter().any(|later| later.covers(&written))
                {
                    dead.push(id);
                    continue;
                }
                overwritten.extend((overwritten.len() < CAPACITY).then_some(written));
            }
            if let Some(read) = access.read {
                overwritten.retain(|later| !later.may_overlap(&read));
                reads = reads.filter(|reads| reads.len() < CAPACITY);
                for reads in reads.iter_mut() {
                    reads.push(read);
                }
            }
            live = transfer(&access).live_before(live);
        }
    }
    if !dead.is_empty() {
        dead.sort_unstable();
        for block in body.function.blocks.iter_mut() {
            block.insts.retain(|inst| dead.binary_search(inst).is_err());
        }
    }
}
