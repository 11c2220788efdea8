//! The values that are live where each block starts. Each is followed upwards from its uses, so the
//! work is in proportion to the live ranges.

use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{Block, Cfg, Function, Terminator, Value};

/// In ascending order, and without the block's own parameters.
pub type LiveIn = IndexVec<Block, SmallVec<[Value; 8]>>;

/// `return_address` is defined at the entry and used by each return. Values that are `free` to make again are never live.
pub fn live_in(
    function: &Function,
    cfg: &Cfg,
    return_address: Value,
    is_free: impl Fn(Value) -> bool,
) -> LiveIn {
    live_in_up_to(usize::MAX, function, cfg, return_address, is_free)
}

/// As [`live_in`], but a block lists only its first `max_count` values, so that the work is linear in the function.
///
/// A value is not followed past a block that is full. If values are numbered in the order of their definitions, those
/// that fill the block are live wherever that search would have led, so a list that is not full is complete.
pub fn live_in_up_to(
    max_count: usize,
    function: &Function,
    cfg: &Cfg,
    return_address: Value,
    is_free: impl Fn(Value) -> bool,
) -> LiveIn {
    let mut live: LiveIn = index_vec![SmallVec::new(); function.blocks.len()];
    if cfg.order.len() == 1 {
        return live;
    }
    let mut home = index_vec![Block::ENTRY; function.values.len() + 1];
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in &cfg.order {
        let data = &function.blocks[block];
        for value in data.params.iter().copied().chain(
            function
                .block_insts(block)
                .flat_map(|inst| inst.results.iter()),
        ) {
            home[value] = block;
        }
        let returns = matches!(data.terminator, Terminator::Return(_)).then_some(return_address);
        let used = function
            .block_insts(block)
            .flat_map(|inst| inst.args.iter().copied())
            .chain(data.terminator.uses())
            .chain(returns);
        uses.extend(
            used.filter(|&value| home[value] != block && !is_free(value))
                .map(|value| (value, block)),
        );
    }
    uses.sort_unstable();
    let mut pending = Vec::new();
    for (value, block) in uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if block != home[value]
                && live[block].last() != Some(&value)
                && live[block].len() < max_count
            {
                live[block].push(value);
                pending.extend(cfg.predecessors(block));
            }
        }
    }
    live
}
