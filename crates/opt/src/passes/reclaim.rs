//! Decides what becomes of each [`Op::Reclaim`], which lowering puts at the end of a loop's round.

use ferrosol_ir::{Block, Cfg, Function, InstData, Loops, Op, Opcode, U256};
use rustc_hash::FxHashSet;

use crate::analysis::memory::{self, Region};
use crate::body::{Body, Context};

/// Drops those in loops that allocate nothing, or that call a function which may keep what it allocates.
/// Must run before anything is inlined.
pub(crate) fn check(body: &mut Body, context: &Context) {
    let leaks = |inst: &InstData| matches!(inst.op, Op::Call(callee) if context.summaries[callee].leaks_memory);
    drop_unless(&mut body.function, context, &leaks);
}

/// Makes a store of each that still has something to give back.
pub(crate) fn settle(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    body.stale |= function.placed_insts().any(|inst| inst.op == Op::Reclaim);
    drop_unless(function, context, &|_| false);
    for inst in function.insts.indices().filter(|&inst| function.insts[inst].op == Op::Reclaim).collect::<Vec<_>>() {
        let address = function.constant(U256::from(Op::FREE_POINTER));
        function.insts[inst].op = Opcode::MStore.into();
        function.insts[inst].args.insert(0, address);
    }
}

fn drop_unless(function: &mut Function, context: &Context, forbids: &dyn Fn(&InstData) -> bool) {
    if !function.placed_insts().any(|inst| inst.op == Op::Reclaim) {
        return;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let loops_with = |test: &dyn Fn(&InstData) -> bool| -> FxHashSet<Block> {
        cfg.order
            .iter()
            .filter(|&&block| function.block_insts(block).any(test))
            .flat_map(|&block| loops.around(block))
            .collect()
    };
    let allocates = |inst: &InstData| match inst.op {
        Op::Call(callee) => context.summaries[callee].allocates,
        op => {
            op != Op::Reclaim
                && memory::access(function, context, op, &inst.args, |_| false).write == Some(Region::free_pointer())
        }
    };
    let (allocating, forbidden) = (loops_with(&allocates), loops_with(forbids));
    for (block, data) in function.blocks.iter_mut_enumerated() {
        if !loops
            .around(block)
            .next()
            .is_some_and(|header| allocating.contains(&header) && !forbidden.contains(&header))
        {
            data.insts.retain(|&inst| function.insts[inst].op != Op::Reclaim);
        }
    }
}
