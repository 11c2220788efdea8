//! Estimates how often each block runs.

use ferrosol_target::{Opcode, Spaces};
use oxc_index::{IndexVec, index_vec};

use super::{heuristics, profile};
use crate::tuning::cost::MAX_LOOP_FREQUENCY;
use crate::{Block, Cfg, FuncId, Function, Loops, Op, Terminator};

/// The blocks from which every path ends in a revert. `always_reverts` says that of callees.
pub fn reverting_blocks(
    function: &Function,
    cfg: &Cfg,
    always_reverts: impl Fn(FuncId) -> bool,
) -> IndexVec<Block, bool> {
    let ends_in_revert = |block: Block| {
        let Some(last) = function.block_insts(block).next_back() else {
            return true;
        };
        match last.op {
            Op::Call(callee) => always_reverts(callee),
            // These may revert, but need not.
            Op::Verbatim(_) | Op::Evm(Opcode::ReturnDataCopy) => false,
            op => op.effects().writes.contains(Spaces::REVERT),
        }
    };
    let mut reverting = index_vec![false; function.blocks.len()];
    for &block in cfg.reverse_postorder.iter().rev() {
        reverting[block] = match &function.blocks[block].terminator {
            Terminator::Return(_) => false,
            Terminator::Unreachable => ends_in_revert(block),
            terminator => terminator.edges().iter().all(|edge| reverting[edge.target]),
        };
    }
    reverting
}

/// How often each block is expected to run in one call of its function.
///
/// A profile gives the probabilities of edges where it can, and heuristics do elsewhere. An edge that
/// leads only to a revert is never taken. `changes_world` says whether a callee may call a contract,
/// log or store.
pub fn block_frequencies(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    reverting: &IndexVec<Block, bool>,
    changes_world: impl Fn(FuncId) -> bool,
) -> IndexVec<Block, f32> {
    let mut frequencies: IndexVec<Block, f32> = index_vec![0.0; function.blocks.len()];
    frequencies[Block::ENTRY] = 1.0;
    let trip_counts = heuristics::trip_counts(function, cfg, loops, reverting, changes_world);
    for &block in &cfg.reverse_postorder {
        let edges = function.blocks[block].terminator.edges();
        let profiled = profile::edge_weights(function, cfg, block);
        let innermost_loop = loops.enclosing(block).next();
        let is_exit = |index: usize| {
            innermost_loop.is_some_and(|header| !loops.contains(header, edges[index].target))
        };
        let trip_count = innermost_loop.map_or(1.0, |header| trip_counts[header]);
        let has_exit = (0..edges.len()).any(is_exit);
        let weight = |index: usize| {
            if reverting[edges[index].target] {
                0.0
            } else if let Some(weights) = &profiled {
                weights[index]
            } else if !has_exit {
                heuristics::edge_weight(function, block, index)
            } else if is_exit(index) {
                1.0
            } else {
                trip_count - 1.0
            }
        };
        let total_weight: f32 = (0..edges.len()).map(weight).sum();

        // Back edges are not followed. Instead, a header is scaled by the number of iterations.
        if cfg.is_loop_header(block) {
            let exit_weight: f32 = (0..edges.len())
                .filter(|&index| is_exit(index))
                .map(weight)
                .sum();
            let iterations = if profiled.is_some() && exit_weight > 0.0 {
                total_weight / exit_weight
            } else {
                trip_count
            };
            frequencies[block] = (frequencies[block] * iterations).min(MAX_LOOP_FREQUENCY);
        }

        for (index, edge) in edges.iter().enumerate() {
            if total_weight > 0.0 && !cfg.is_back_edge(block, edge.target) {
                frequencies[edge.target] += frequencies[block] * weight(index) / total_weight;
            }
        }
    }
    frequencies
}
