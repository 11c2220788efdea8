//! Static branch prediction: guesses how code runs from its shape alone.
//!
//! A wrong guess costs gas or bytes, and cannot change what a program does.

use ferrosol_target::{Opcode, Spaces};
use oxc_index::{IndexVec, index_vec};

use crate::tuning::cost::{EQUALITY_ODDS, HEAVY_LOOP_ITERATIONS, LOOP_ITERATIONS, NONZERO_ODDS};
use crate::{Block, Cfg, FuncId, Function, Loops, Op, Terminator};

/// How often the header of each loop runs when the loop is entered once.
///
/// A loop that only computes, over the bytes of a string for example, runs many times. One that
/// calls a contract, logs or stores is too expensive for that, and usually goes over a short batch.
/// Internal calls count for what they do, so that inlining does not change the estimate.
pub(super) fn trip_counts(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    reverting: &IndexVec<Block, bool>,
    changes_world: impl Fn(FuncId) -> bool,
) -> IndexVec<Block, f32> {
    let is_heavy = |op: Op| match op {
        Op::Call(callee) => changes_world(callee),
        _ => op.effects().writes.intersects(Spaces::OUTSIDE),
    };
    let mut counts = index_vec![LOOP_ITERATIONS; function.blocks.len()];
    for &block in &cfg.reverse_postorder {
        if loops.depth(block) > 0
            && !reverting[block]
            && function.block_insts(block).any(|inst| is_heavy(inst.op))
        {
            for header in loops.enclosing(block) {
                counts[header] = HEAVY_LOOP_ITERATIONS;
            }
        }
    }
    counts
}

/// The weight of one edge out of a block, relative to its other edges.
///
/// Two words are more often different than equal. As a special case, an amount, an address or a
/// length is more often something than zero.
pub(super) fn edge_weight(function: &Function, block: Block, index: usize) -> f32 {
    let Terminator::Branch { mut condition, .. } = function.blocks[block].terminator else {
        return 1.0;
    };
    let mut is_taken_if_true = index == 0;
    while let Some(inst) = function.definition(condition)
        && inst.op == Op::Evm(Opcode::IsZero)
    {
        is_taken_if_true = !is_taken_if_true;
        condition = inst.args[0];
    }
    if !is_taken_if_true {
        return 1.0;
    }

    use Opcode::{And, Eq, Gt, Lt, Or, SGt, SLt};
    match function.definition(condition).map(|inst| inst.op) {
        Some(Op::Evm(Eq)) => EQUALITY_ODDS,
        // These mostly give truth values, of which nothing is known.
        Some(Op::Evm(Lt | Gt | SLt | SGt | And | Or) | Op::Call(_)) => 1.0,
        _ => NONZERO_ODDS,
    }
}
