//! The cost model, which prices every choice as deposited bytes plus gas over a contract's life,
//! and the estimate of how often each block runs.

mod profile;

use ferrosol_target::{Opcode, Spaces};
use oxc_index::{IndexVec, index_vec};

use crate::tuning::cost::{
    FULL_WEIGHT_RUNS, LOOP_ITERATIONS, MAX_EXTRA_DISPATCH_RUNS, MAX_EXTRA_RUNS, MAX_LOOP_FREQUENCY,
    RUNS_SATURATION,
};
use crate::{Block, Cfg, FuncId, Function, Loops, Op, Terminator};

/// The gas for each byte of deployed code.
const DEPOSIT_PER_BYTE: f32 = 200.0;
/// The gas for each byte of a transaction's data that is not zero.
const CALLDATA_PER_BYTE: f32 = 16.0;

/// The exchange rate between bytes of code and gas at run time, for one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostModel {
    per_byte: f32,
    per_gas: f32,
    /// Takes the place of `per_gas` in [`CostModel::for_dispatch`].
    per_dispatch_gas: f32,
}

impl CostModel {
    /// The model for deployed code that is expected to be called `runs` times.
    pub fn runtime(runs: u64) -> CostModel {
        CostModel {
            per_byte: DEPOSIT_PER_BYTE,
            per_gas: saturate_runs(runs, MAX_EXTRA_RUNS),
            per_dispatch_gas: saturate_runs(runs, MAX_EXTRA_DISPATCH_RUNS),
        }
    }

    /// The model for creation code, which runs once and pays no deposit.
    pub fn creation() -> CostModel {
        CostModel {
            per_byte: CALLDATA_PER_BYTE,
            per_gas: 1.0,
            per_dispatch_gas: 1.0,
        }
    }

    /// The variant that chooses how a switch finds its case, and what the dispatcher does for all
    /// its targets. It values gas more, because such code grows only a little.
    pub fn for_dispatch(self) -> CostModel {
        CostModel {
            per_gas: self.per_dispatch_gas,
            ..self
        }
    }

    /// The price of code that has `bytes`, takes `gas`, and runs `frequency` times in a call.
    pub fn price(self, bytes: f32, gas: f32, frequency: f32) -> f32 {
        self.per_byte * bytes + self.per_gas * gas * frequency
    }
}

/// The weight of one gas. It equals `runs` at first, and then approaches a limit.
fn saturate_runs(runs: u64, max_extra: f32) -> f32 {
    let full = (runs as f32).min(FULL_WEIGHT_RUNS);
    let further = (runs as f32 - FULL_WEIGHT_RUNS).max(0.0);
    full + max_extra * further / (further + RUNS_SATURATION * max_extra)
}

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
/// A profile gives the probabilities of edges where it can. Elsewhere, the edges of a branch are
/// equally likely, and a loop runs [`LOOP_ITERATIONS`] times. An edge that leads only to a revert
/// is never taken.
pub fn block_frequencies(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    reverting: &IndexVec<Block, bool>,
) -> IndexVec<Block, f32> {
    let mut frequencies: IndexVec<Block, f32> = index_vec![0.0; function.blocks.len()];
    frequencies[Block::ENTRY] = 1.0;
    for &block in &cfg.reverse_postorder {
        let edges = function.blocks[block].terminator.edges();
        let profiled = profile::edge_weights(function, cfg, block);
        let innermost_loop = loops.enclosing(block).next();
        let is_exit = |index: usize| {
            innermost_loop.is_some_and(|header| !loops.contains(header, edges[index].target))
        };
        let weight = |index: usize| {
            if reverting[edges[index].target] {
                0.0
            } else if let Some(weights) = &profiled {
                weights[index]
            } else if is_exit(index) {
                1.0
            } else {
                LOOP_ITERATIONS - 1.0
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
                LOOP_ITERATIONS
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
