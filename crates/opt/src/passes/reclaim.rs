//! Frees what each iteration of a loop allocates, where escape analysis shows that nothing refers to it any more.
//!
//! Needs a tidy function whose allocations have not been simplified. Puts an [`Op::Reclaim`] on each back edge of
//! such a loop. [`super::place`] later makes a store of those that still have something to free.

use ferrosol_ir::{Block, Cfg, Function, Loops, MemoryModel, Op, Value, Values};
use rustc_hash::FxHashSet;

use crate::analysis::{escape, memory};
use crate::body::{Body, Context};

/// Each loop costs a pass over the function's values, so a function gets a limited number of them.
const MAX_LOOPS: usize = 48;

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    if function.blocks.len() == 1 || function.attributes.memory != MemoryModel::Bounded {
        return;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut chosen = Vec::new();
    for &header in cfg
        .order
        .iter()
        .filter(|&&block| cfg.is_loop_header(block))
        .take(MAX_LOOPS)
    {
        let blocks: Vec<Block> = cfg
            .order
            .iter()
            .copied()
            .filter(|&block| loops.contains(header, block))
            .collect();
        let mut insts = blocks.iter().flat_map(|&block| function.block_insts(block));
        if insts.any(|inst| memory::allocates(function, context, inst))
            && escape::iteration_leaves_garbage(function, &blocks, context)
        {
            chosen.push(header);
        }
    }
    for header in chosen {
        let (latches, entries): (Vec<Block>, Vec<Block>) = cfg
            .predecessors(header)
            .iter()
            .partition(|&&from| cfg.is_back_edge(from, header));
        let [entry] = entries[..] else { continue };
        let start = insert_on_edge(function, entry, header, Op::FreePointer, &[]);
        for latch in latches {
            insert_on_edge(function, latch, header, Op::Reclaim, &start);
        }
    }
}

/// Puts an instruction in a new block on the first edge between two blocks, and gives its results.
fn insert_on_edge(
    function: &mut Function,
    from: Block,
    to: Block,
    op: Op,
    args: &[Value],
) -> Values {
    let origin = function.blocks[from].origin;
    let inst = function.add_inst(
        op,
        Values::from_slice(args),
        op.arity().map_or(0, |arity| arity.1),
        origin,
    );
    let middle = super::loops::split_edge(function, from, to);
    function.blocks[middle].insts.push(inst);
    function.insts[inst].results.iter().collect()
}

/// Drops each reclaim whose loop has been unrolled, or no longer allocates.
pub(crate) fn drop_idle(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    if !function.placed_insts().any(|inst| inst.op == Op::Reclaim) {
        return;
    }
    body.stale = true;
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut allocating: FxHashSet<Block> = FxHashSet::default();
    for &block in &cfg.order {
        if function
            .block_insts(block)
            .any(|inst| memory::allocates(function, context, inst))
        {
            allocating.extend(loops.around(block));
        }
    }
    for (block, data) in function.blocks.iter_mut_enumerated() {
        if !loops
            .around(block)
            .next()
            .is_some_and(|header| allocating.contains(&header))
        {
            data.insts
                .retain(|&inst| function.insts[inst].op != Op::Reclaim);
        }
    }
}
