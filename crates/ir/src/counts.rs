//! How often pieces of source text ran in a profile, and what that says of a block's ways out.
//!
//! A count is the sum over all callers. So it is compared only with counts from the same function's text, and code
//! that has been inlined stands for its call.

use ferrosol_source::Span;
use ferrosol_target::U256;
use rustc_hash::FxHashMap;

use crate::{Block, Cfg, Function, Origin, Site, Terminator};

/// The share of a way that the profile never took, since other calls may.
const UNSEEN: f32 = 0.002;

#[derive(Debug, Default)]
pub struct Counts {
    pub spans: FxHashMap<Span, f32>,
    /// The calls of every selector of the contract, and those that matched none.
    pub selectors: FxHashMap<U256, f32>,
    pub unmatched: f32,
}

impl Counts {
    /// A weight for each edge, if the profile tells them apart.
    pub(crate) fn of_edges(
        &self,
        function: &Function,
        cfg: &Cfg,
        block: Block,
    ) -> Option<Vec<f32>> {
        let data = &function.blocks[block];
        let weights: Vec<f32> = match &data.terminator {
            Terminator::Switch { cases, .. }
                if cases.iter().all(|case| self.selectors.contains_key(case)) =>
            {
                cases
                    .iter()
                    .map(|case| self.selectors[case])
                    .chain([self.unmatched])
                    .collect()
            }
            Terminator::Branch { edges, .. } => {
                let all = *self.spans.get(&data.origin.span)?;
                let own = |target: Block| {
                    (cfg.predecessors(target).len() == 1)
                        .then(|| self.of_block(function, target, data.origin))?
                };
                match edges
                    .each_ref()
                    .map(|edge| own(edge.target).map(|count| count.min(all)))
                {
                    [Some(then), Some(otherwise)] => vec![then, otherwise],
                    [Some(then), None] => vec![then, all - then],
                    [None, Some(otherwise)] => vec![all - otherwise, otherwise],
                    [None, None] => return None,
                }
            }
            _ => return None,
        };
        let total: f32 = weights.iter().sum();
        (total > 0.0).then(|| {
            weights
                .iter()
                .map(|weight| weight / total + UNSEEN)
                .collect()
        })
    }

    /// A block runs no more often than any text in it.
    fn of_block(&self, function: &Function, block: Block, branch: Origin) -> Option<f32> {
        let count = |mut origin: Origin| {
            while origin.site != branch.site {
                origin = (origin.site != Site::ROOT).then(|| function.sites[origin.site].call)?;
            }
            self.spans
                .get(&origin.span)
                .copied()
                .filter(|_| !origin.span.contains(branch.span))
        };
        let origins = function
            .block_insts(block)
            .map(|inst| inst.origin)
            .chain([function.blocks[block].origin]);
        origins.filter_map(count).reduce(f32::min)
    }
}
