//! Frees the memory that each iteration of a loop allocates, where escape analysis shows that no
//! address of it outlives the iteration. Users know the pass as `reclaim`.
//!
//! The pass reads the free memory pointer in front of such a loop, and puts an [`Op::Reclaim`] on
//! each back edge. [`remove_redundant`] later drops those that have nothing left to free, and
//! [`super::place_objects`] turns the others into stores.
//!
//! Needs: no unreachable block holds code, and `simplify` has not yet split up the allocations.

use ferrosol_ir::tuning::passes::reclaim::MAX_LOOPS_PER_FUNCTION;
use ferrosol_ir::{Block, Cfg, Function, Inst, Loops, MemoryModel, Op, Value};
use rustc_hash::FxHashSet;

use super::edit::{create_inst, split_edge};
use crate::analysis::{escape, memory};
use crate::body::{AnalyzedBody, PassContext};

/// Inserts an [`Op::Reclaim`] into each loop whose iterations leave only garbage behind.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    if function.blocks.len() == 1 || function.attributes.memory != MemoryModel::Bounded {
        return;
    }
    let cfg = Cfg::new(function);
    for header in find_reclaimable_loops(function, &cfg, context) {
        let (latches, entries): (Vec<Block>, Vec<Block>) = cfg
            .predecessors(header)
            .iter()
            .partition(|&&source| cfg.is_back_edge(source, header));
        let [entry] = entries[..] else {
            continue;
        };
        let load = insert_on_edge(function, entry, header, Op::FreePointer, &[]);
        let pointer_at_entry = function.insts[load].result();
        for latch in latches {
            insert_on_edge(function, latch, header, Op::Reclaim, &[pointer_at_entry]);
        }
    }
}

/// The headers of the loops that allocate, and whose allocations die with each iteration.
fn find_reclaimable_loops(function: &Function, cfg: &Cfg, context: &PassContext) -> Vec<Block> {
    let loops = Loops::new(cfg);
    let headers = cfg
        .reverse_postorder
        .iter()
        .filter(|&&block| cfg.is_loop_header(block));
    let mut reclaimable = Vec::new();
    for &header in headers.take(MAX_LOOPS_PER_FUNCTION) {
        let blocks: Vec<Block> = cfg
            .reverse_postorder
            .iter()
            .copied()
            .filter(|&block| loops.contains(header, block))
            .collect();
        if blocks
            .iter()
            .any(|&block| block_allocates(function, block, context))
            && escape::iteration_allocates_only_garbage(function, &blocks, context)
        {
            reclaimable.push(header);
        }
    }
    reclaimable
}

fn block_allocates(function: &Function, block: Block, context: &PassContext) -> bool {
    function
        .block_insts(block)
        .any(|inst| memory::allocates(function, context, inst))
}

/// Creates an instruction in a new block on the first edge from `from` to `to`.
fn insert_on_edge(function: &mut Function, from: Block, to: Block, op: Op, args: &[Value]) -> Inst {
    let inst = create_inst(function, op, args, function.blocks[from].origin);
    let middle = split_edge(function, from, to);
    function.blocks[middle].insts.push(inst);
    inst
}

/// Removes each [`Op::Reclaim`] whose loop has been unrolled or has stopped allocating.
pub(crate) fn remove_redundant(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    if !function.placed_insts().any(|inst| inst.op == Op::Reclaim) {
        return;
    }
    body.is_stale = true;

    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut allocating_loops: FxHashSet<Block> = FxHashSet::default();
    for &block in &cfg.reverse_postorder {
        if block_allocates(function, block, context) {
            allocating_loops.extend(loops.enclosing(block));
        }
    }

    for (block, data) in function.blocks.iter_mut_enumerated() {
        let innermost = loops.enclosing(block).next();
        if !innermost.is_some_and(|header| allocating_loops.contains(&header)) {
            data.insts
                .retain(|&inst| function.insts[inst].op != Op::Reclaim);
        }
    }
}
