//! Branch probabilities from a profile.
//!
//! The count of a piece of source text is the sum over all its callers. So it is compared only with
//! counts from the text of the same function, and code that has been inlined stands for its call.

use crate::tuning::cost::MIN_EDGE_PROBABILITY;
use crate::{Block, Cfg, Edge, Function, Origin, ProfileCounts, Site, Terminator, U256};

/// A weight for each edge out of a block, if the function has a profile that tells them apart.
pub(super) fn edge_weights(function: &Function, cfg: &Cfg, block: Block) -> Option<Vec<f32>> {
    let counts = function.counts.as_deref()?;
    let data = &function.blocks[block];
    let mut weights = match &data.terminator {
        Terminator::Switch { cases, .. } => dispatch_counts(counts, cases)?,
        Terminator::Branch { edges, .. } => {
            branch_counts(counts, function, cfg, edges, data.origin)?
        }
        _ => return None,
    };
    let total: f32 = weights.iter().sum();
    for weight in &mut weights {
        *weight = *weight / total + MIN_EDGE_PROBABILITY;
    }
    (total > 0.0).then_some(weights)
}

/// The count of each edge of a switch, if all its cases are selectors.
fn dispatch_counts(counts: &ProfileCounts, cases: &[U256]) -> Option<Vec<f32>> {
    let case_counts = cases.iter().map(|case| counts.selectors.get(case).copied());
    case_counts.chain([Some(counts.unmatched)]).collect()
}

/// The count of each edge of a branch. If only one is known, the other edge gets the rest.
fn branch_counts(
    counts: &ProfileCounts,
    function: &Function,
    cfg: &Cfg,
    [if_true, if_false]: &[Edge; 2],
    branch: Origin,
) -> Option<Vec<f32>> {
    let total = *counts.spans.get(&branch.span)?;
    let edge_count = |edge: &Edge| {
        // The count of a block with several predecessors says nothing about one edge.
        if cfg.predecessors(edge.target).len() != 1 {
            return None;
        }
        Some(block_count(counts, function, edge.target, branch)?.min(total))
    };
    match (edge_count(if_true), edge_count(if_false)) {
        (Some(taken), Some(not_taken)) => Some(vec![taken, not_taken]),
        (Some(taken), None) => Some(vec![taken, total - taken]),
        (None, Some(not_taken)) => Some(vec![total - not_taken, not_taken]),
        (None, None) => None,
    }
}

/// The count of a branch's target. A block runs no more often than any text in it.
fn block_count(
    counts: &ProfileCounts,
    function: &Function,
    block: Block,
    branch: Origin,
) -> Option<f32> {
    let count_of = |mut origin: Origin| {
        // Code that was inlined into the branch's function stands for its call.
        while origin.site != branch.site {
            if origin.site == Site::ROOT {
                return None;
            }
            origin = function.sites[origin.site].call;
        }
        // Text that contains the branch runs on both of its edges.
        if origin.span.contains(branch.span) {
            return None;
        }
        counts.spans.get(&origin.span).copied()
    };
    let origins = function.block_insts(block).map(|inst| inst.origin);
    origins
        .chain([function.blocks[block].origin])
        .filter_map(count_of)
        .reduce(f32::min)
}
