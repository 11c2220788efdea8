//! Liveness of SSA values: which are live at the start of each block.
//!
//! Each value is followed upwards from its uses to its definition. So there is no iteration to a
//! fixed point, and the work is in proportion to the total length of the live ranges.

use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{Block, Cfg, Function, Terminator, Value};

/// For each block, the values that are live at its start, in ascending order. The block's own
/// parameters are not among them.
pub type LiveIn = IndexVec<Block, SmallVec<[Value; 8]>>;

/// Finds the values that are live at the start of each block.
///
/// `return_address` is an extra value that the entry defines and each return uses. A value that
/// `is_rematerializable` is never live, since it is made again at each use.
pub fn live_in(
    function: &Function,
    cfg: &Cfg,
    return_address: Value,
    is_rematerializable: impl Fn(Value) -> bool,
) -> LiveIn {
    live_in_up_to(
        usize::MAX,
        function,
        cfg,
        return_address,
        is_rematerializable,
    )
}

/// Like [`live_in`], but a block lists only its first `max_count` values, so that the work is
/// linear in the size of the function.
///
/// A value is not followed past a block whose list is full. Suppose that values are numbered in the
/// order of their definitions. Then those that fill the list are live wherever that search would
/// have led, so a list that is not full is complete.
pub fn live_in_up_to(
    max_count: usize,
    function: &Function,
    cfg: &Cfg,
    return_address: Value,
    is_rematerializable: impl Fn(Value) -> bool,
) -> LiveIn {
    let mut live: LiveIn = index_vec![SmallVec::new(); function.blocks.len()];
    if cfg.reverse_postorder.len() == 1 {
        return live;
    }

    // In reverse postorder, each definition comes before its uses.
    let mut defining_block = index_vec![Block::ENTRY; function.values.len() + 1];
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in &cfg.reverse_postorder {
        for value in function.block_definitions(block) {
            defining_block[value] = block;
        }
        for value in block_uses(function, block, return_address) {
            if defining_block[value] != block && !is_rematerializable(value) {
                uses.push((value, block));
            }
        }
    }

    // The values are taken in ascending order. That keeps the lists sorted, and puts the current
    // value last in each list that has it already.
    uses.sort_unstable();
    let mut worklist = Vec::new();
    for (value, using_block) in uses {
        worklist.push(using_block);
        while let Some(block) = worklist.pop() {
            let list = &mut live[block];
            if block != defining_block[value]
                && list.last() != Some(&value)
                && list.len() < max_count
            {
                list.push(value);
                worklist.extend(cfg.predecessors(block));
            }
        }
    }
    live
}

/// Every use of a value in a block, with repeats.
fn block_uses(
    function: &Function,
    block: Block,
    return_address: Value,
) -> impl Iterator<Item = Value> {
    let terminator = &function.blocks[block].terminator;
    let implicit_use = match terminator {
        Terminator::Return(_) => Some(return_address),
        _ => None,
    };
    let operands = function
        .block_insts(block)
        .flat_map(|inst| inst.args.iter().copied());
    operands.chain(terminator.uses()).chain(implicit_use)
}
