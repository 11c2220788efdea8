//! Dead store elimination for memory.
//!
//! Across blocks, liveness is known for each of the 128 bytes below the heap, and for the heap as a
//! whole. Within a block, a backward walk also tells single regions of the heap apart.

use ferrosol_ir::tuning::passes::dead_stores::MAX_TRACKED_REGIONS;
use ferrosol_ir::{Cfg, Op, Opcode};
use smallvec::SmallVec;

use crate::analysis::live_memory::{self, gen_kill, touches_memory};
use crate::analysis::memory::{self, MemoryRegion, MemorySet};
use crate::body::{AnalyzedBody, PassContext};
use crate::passes::edit::remove_insts;

type Regions = SmallVec<[MemoryRegion; MAX_TRACKED_REGIONS]>;

pub(super) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &body.function;
    if !function
        .placed_insts()
        .any(|inst| is_removable_store(inst.op))
    {
        return;
    }
    let cfg = Cfg::new(function);
    // The caller may read anything after a return.
    let live_at_ends = live_memory::live_out(body, &cfg, context, MemorySet::ALL);

    let mut dead = Vec::new();
    for &block in &cfg.reverse_postorder {
        let mut later = LaterAccesses::at_block_end(live_at_ends[block]);
        for &inst in function.blocks[block].insts.iter().rev() {
            let data = &function.insts[inst];
            if !touches_memory(data, context) {
                continue;
            }
            let is_heap_pointer = |value| body.is_heap_pointer(value);
            let access = memory::access(function, context, data.op, &data.args, is_heap_pointer);

            if let Some(written) = access.write
                && is_removable_store(data.op)
            {
                if later.is_dead(&written) {
                    dead.push(inst);
                    continue;
                }
                later.add_overwrite(written);
            }
            if let Some(read) = access.read {
                later.add_read(read);
            }
            later.live = gen_kill(&access).live_before(later.live);
        }
    }
    remove_insts(&mut body.function, dead);
}

/// Whether the operation writes all of its region, has no other effect, and cannot fail.
fn is_removable_store(op: Op) -> bool {
    use Opcode::{CallDataCopy, CodeCopy, MCopy, MStore, MStore8};
    matches!(
        op,
        Op::Evm(MStore | MStore8 | CallDataCopy | CodeCopy | MCopy)
    )
}

/// What the code after a point in a block does with memory.
struct LaterAccesses {
    /// What may be read on some path from here.
    live: MemorySet,
    /// Regions that the rest of the block overwrites before it reads them.
    overwritten: Regions,
    /// Every region that the rest of the block reads. `None` if that does not cover all later reads
    /// of the heap, because another block may read it or the list has grown too long.
    reads: Option<Regions>,
}

impl LaterAccesses {
    fn at_block_end(live: MemorySet) -> LaterAccesses {
        let reads = if live.heap {
            None
        } else {
            Some(Regions::new())
        };
        LaterAccesses {
            live,
            overwritten: Regions::new(),
            reads,
        }
    }

    /// Whether nothing reads what a store at this point writes.
    fn is_dead(&self, written: &MemoryRegion) -> bool {
        !written.area.intersects(self.live)
            || self.is_apart_from_all_reads(written)
            || self.overwritten.iter().any(|later| later.covers(written))
    }

    fn is_apart_from_all_reads(&self, written: &MemoryRegion) -> bool {
        let Some(reads) = &self.reads else {
            return false;
        };
        written.area.low & self.live.low == 0 && !reads.iter().any(|read| read.may_overlap(written))
    }

    fn add_overwrite(&mut self, written: MemoryRegion) {
        if self.overwritten.len() < MAX_TRACKED_REGIONS {
            self.overwritten.push(written);
        }
    }

    fn add_read(&mut self, read: MemoryRegion) {
        self.overwritten.retain(|later| !later.may_overlap(&read));
        match &mut self.reads {
            Some(reads) if reads.len() < MAX_TRACKED_REGIONS => reads.push(read),
            _ => self.reads = None,
        }
    }
}
