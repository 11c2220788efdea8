//! Limits how much larger high `runs` make an object through inlining.
//!
//! Without a limit, a contract of many similar functions would fill the size limit, and a factory
//! that fits with solc's code would no longer have room for it. A plain cut-off would give all the
//! bytes to the calls that happen to come first. So gas weighs less and less as the allowance is
//! used up, and later calls are still inlined if they are worth more than the earlier ones.

use ferrosol_ir::tuning::passes::inline::MIN_GROWTH_ALLOWANCE_BYTES;
use ferrosol_ir::tuning::search::COMPACT_RUNS;

use crate::body::FunctionSummaries;
use crate::settings::OptimizerSettings;

/// The bytes that an object may gain over its compact form.
#[derive(Clone, Copy)]
pub(crate) struct GrowthAllowance {
    total_bytes: f32,
    used_bytes: f32,
    /// The factor on the weight of gas that gives compact code.
    min_discount: f32,
}

impl GrowthAllowance {
    /// `summaries` are those of the object's functions before any is inlined by cost.
    pub(crate) fn new(summaries: &FunctionSummaries, settings: &OptimizerSettings) -> Self {
        let object_bytes: f32 = summaries.iter().map(|summary| summary.bytes).sum();
        GrowthAllowance {
            total_bytes: MIN_GROWTH_ALLOWANCE_BYTES + settings.max_growth * object_bytes,
            used_bytes: 0.0,
            min_discount: (COMPACT_RUNS as f32 / settings.runs as f32).min(1.0),
        }
    }

    /// The factor on the weight of gas for the next decision.
    pub(super) fn discount(self) -> f32 {
        let left = (1.0 - self.used_bytes / self.total_bytes).max(0.0);
        (left * left).max(self.min_discount)
    }

    pub(super) fn charge(&mut self, added_bytes: f32) {
        self.used_bytes += added_bytes.max(0.0);
    }
}
