//! The one cost model: what a choice costs in deposited bytes plus gas over a contract's life.

use ferrosol_target::{Opcode, Spaces};
use oxc_index::{IndexVec, index_vec};

use crate::{Block, Cfg, FuncId, Function, Loops, Op, Terminator};

/// Gas for each byte of deployed code.
const DEPOSIT_PER_BYTE: f32 = 200.0;
/// Gas for each byte of a transaction's data.
const CALLDATA_PER_BYTE: f32 = 16.0;
/// Projects ask for millions of runs, where one gas would buy kilobytes. Up to this many count in full.
const FULL_RUNS: f32 = 200.0;
/// What any further runs add at most: to the weight of gas in general, and to that in the dispatcher, whose growth is small.
const FURTHER_RUNS: [f32; 2] = [300.0, 8000.0];
/// The rounds that a loop is taken to run.
const LOOP_ROUNDS: f32 = 8.0;
/// That of four nested loops.
const MAX_LOOP_FREQUENCY: f32 = LOOP_ROUNDS * LOOP_ROUNDS * LOOP_ROUNDS * LOOP_ROUNDS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostModel {
    per_byte: f32,
    per_gas: f32,
    per_dispatch_gas: f32,
}

impl CostModel {
    pub fn runtime(runs: u64) -> CostModel {
        let full = (runs as f32).min(FULL_RUNS);
        let further = (runs as f32 - FULL_RUNS).max(0.0);
        let [per_gas, per_dispatch_gas] =
            FURTHER_RUNS.map(|most| full + most * further / (further + 4.0 * most));
        CostModel {
            per_byte: DEPOSIT_PER_BYTE,
            per_gas,
            per_dispatch_gas,
        }
    }

    /// For choosing how a switch finds its case, and what the dispatcher does for all its targets.
    pub fn for_dispatch(self) -> CostModel {
        CostModel {
            per_gas: self.per_dispatch_gas,
            ..self
        }
    }

    /// Creation code runs once and pays no deposit.
    pub fn creation() -> CostModel {
        CostModel {
            per_byte: CALLDATA_PER_BYTE,
            per_gas: 1.0,
            per_dispatch_gas: 1.0,
        }
    }

    /// The price of code of `bytes` that takes `gas` and runs `frequency` times in a call.
    pub fn price(self, bytes: f32, gas: f32, frequency: f32) -> f32 {
        self.per_byte * bytes + self.per_gas * gas * frequency
    }
}

/// Which blocks lead only to a revert. `always_reverts` says so of callees.
pub fn reverting_blocks(
    function: &Function,
    cfg: &Cfg,
    always_reverts: impl Fn(FuncId) -> bool,
) -> IndexVec<Block, bool> {
    let mut reverting = index_vec![false; function.blocks.len()];
    for &block in cfg.order.iter().rev() {
        reverting[block] = match &function.blocks[block].terminator {
            Terminator::Return(_) => false,
            Terminator::Unreachable => {
                function
                    .block_insts(block)
                    .next_back()
                    .is_none_or(|last| match last.op {
                        Op::Call(callee) => always_reverts(callee),
                        Op::Verbatim(_) | Op::Evm(Opcode::ReturnDataCopy) => false,
                        op => op.effects().writes.contains(Spaces::REVERT),
                    })
            }
            terminator => terminator.edges().iter().all(|edge| reverting[edge.target]),
        };
    }
    reverting
}

/// How often each block is expected to run in one call of its function: branches are even, loops
/// are hot, and a way that only reverts is never taken. A profile says better where it can.
pub fn block_frequencies(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    reverting: &IndexVec<Block, bool>,
) -> IndexVec<Block, f32> {
    let mut frequency: IndexVec<Block, f32> = index_vec![0.0; function.blocks.len()];
    frequency[Block::ENTRY] = 1.0;
    for &block in &cfg.order {
        let edges = function.blocks[block].terminator.edges();
        let leaves = |target: Block| {
            loops
                .around(block)
                .next()
                .is_some_and(|header| !loops.contains(header, target))
        };
        let counted = function
            .counts
            .as_ref()
            .and_then(|counts| counts.of_edges(function, cfg, block));
        let weight = |index: usize| match (edges[index].target, &counted) {
            (target, _) if reverting[target] => 0.0,
            (_, Some(weights)) => weights[index],
            (target, None) if leaves(target) => 1.0,
            _ => LOOP_ROUNDS - 1.0,
        };
        let total: f32 = (0..edges.len()).map(weight).sum();
        if cfg.is_loop_header(block) {
            let leaving: f32 = (0..edges.len())
                .filter(|&index| leaves(edges[index].target))
                .map(weight)
                .sum();
            let rounds = if counted.is_some() && leaving > 0.0 {
                total / leaving
            } else {
                LOOP_ROUNDS
            };
            frequency[block] = (frequency[block] * rounds).min(MAX_LOOP_FREQUENCY);
        }
        for (index, edge) in edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| total > 0.0 && !cfg.is_back_edge(block, edge.target))
        {
            frequency[edge.target] += frequency[block] * weight(index) / total;
        }
    }
    frequency
}
