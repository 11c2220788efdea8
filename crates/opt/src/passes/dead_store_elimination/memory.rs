//! Dead store elimination for memory.
//!
//! Across blocks, liveness is known for each of the 128 bytes below the heap, and for the heap as a
//! whole. Within a block, a backward walk also tells single regions of the heap apart.
//!
//! A function alone must assume that its caller reads everything. Once all the calls are known,
//! [`run_across_calls`] goes through the callers first, and so knows what is live at each return.

use ferrosol_ir::tuning::passes::dead_stores::MAX_TRACKED_REGIONS;
use ferrosol_ir::{Cfg, FuncId, Inst, Module, Op, Opcode};
use oxc_index::index_vec;
use smallvec::SmallVec;

use crate::analysis::live_memory::{self, gen_kill, touches_memory};
use crate::analysis::memory::{self, MemoryRegion, MemorySet};
use crate::body::{AnalyzedBody, Bodies, PassContext, call_graph};
use crate::passes::edit::remove_insts;

type Regions = SmallVec<[MemoryRegion; MAX_TRACKED_REGIONS]>;

pub(super) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    if !has_removable_store(body) {
        return;
    }
    let dead = find_dead_stores(body, context, MemorySet::ALL, |_, _| {});
    remove_insts(&mut body.function, dead);
}

/// Removes the stores that neither their own function nor any of its callers reads, and returns the
/// functions that have changed.
pub(crate) fn run_across_calls(bodies: &mut Bodies, context: &PassContext) -> Vec<FuncId> {
    let graph = call_graph(bodies);
    let mut live_at_returns = index_vec![MemorySet::NONE; bodies.len()];
    let mut changed = Vec::new();
    for id in graph.bottom_up().rev() {
        // The callers of a recursive function have not all been visited yet.
        let at_return = if id == Module::ENTRY || graph.is_recursive(id) {
            MemorySet::ALL
        } else {
            live_at_returns[id]
        };
        let body = &mut bodies[id];
        if graph.callees[id].is_empty() && !has_removable_store(body) {
            continue;
        }
        let dead = find_dead_stores(body, context, at_return, |callee, live| {
            live_at_returns[callee] = live_at_returns[callee] | live;
        });
        if !dead.is_empty() {
            remove_insts(&mut body.function, dead);
            changed.push(id);
        }
    }
    changed
}

/// The dead stores of a function whose caller may read `at_return`. `visit_call` is told what is
/// live after each call.
fn find_dead_stores(
    body: &AnalyzedBody,
    context: &PassContext,
    at_return: MemorySet,
    mut visit_call: impl FnMut(FuncId, MemorySet),
) -> Vec<Inst> {
    let function = &body.function;
    // `MSIZE` sees every store to memory, even one whose value is never read.
    if function.is_measured() {
        for callee in function.callees() {
            visit_call(callee, MemorySet::ALL);
        }
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let live_at_ends = live_memory::live_out(body, &cfg, context, at_return);

    let mut dead = Vec::new();
    for &block in &cfg.reverse_postorder {
        let mut later = LaterAccesses::at_block_end(live_at_ends[block]);
        for &inst in function.blocks[block].insts.iter().rev() {
            let data = &function.insts[inst];
            if let Op::Call(callee) = data.op {
                visit_call(callee, later.live);
            }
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
    dead
}

fn has_removable_store(body: &AnalyzedBody) -> bool {
    let mut insts = body.function.placed_insts();
    insts.any(|inst| is_removable_store(inst.op))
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
        // A store is most often overwritten soon, so the farthest region makes room.
        if self.overwritten.len() == MAX_TRACKED_REGIONS {
            self.overwritten.remove(0);
        }
        self.overwritten.push(written);
    }

    fn add_read(&mut self, read: MemoryRegion) {
        self.overwritten.retain(|later| !later.may_overlap(&read));
        match &mut self.reads {
            Some(reads) if reads.len() < MAX_TRACKED_REGIONS => reads.push(read),
            _ => self.reads = None,
        }
    }
}
