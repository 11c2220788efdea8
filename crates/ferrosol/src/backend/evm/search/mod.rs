//! Iterative compilation: searches for the settings of one runtime object by compiling it again.
//!
//! The optimizer works on IR and can only estimate the final code. So three questions are answered
//! with the real back end as the judge, in this order:
//!
//! 1. [`fit`] finds the greatest `runs`, up to those asked for, whose code keeps to the size limit.
//! 2. [`profile`] finds the greatest weight of the profiled code that keeps to the profile's budget.
//! 3. At high effort, [`decisions`] reverses single decisions of the optimizer where that pays.
//!
//! Each search counts steps and not time, so its result is reproducible.

mod bisection;
mod decisions;
mod fit;
mod profile;

use std::sync::Arc;

use ferrosol_ir::ProfileCounts;

use super::attempts::{Attempt, ObjectCompiler};
use crate::input::Effort;

/// Returns the best attempt that the searches find, starting from `first`. `data_bytes` follow the
/// object's instructions, and count towards the size limit.
pub(super) fn improve(
    compiler: &ObjectCompiler,
    first: Attempt,
    data_bytes: usize,
    counts: Option<&Arc<ProfileCounts>>,
) -> Attempt {
    let optimizer = &compiler.prepared.session.settings().optimizer;
    let effort = optimizer.effort.unwrap_or_default();
    let limit = first.settings.evm_version.code_size_limit();
    let room = limit.saturating_sub(data_bytes);

    let mut best = fit::shrink_to_fit(compiler, first, room, effort);
    let fits = compiler.fits(&best, room);
    let mut max_size = if fits { room } else { usize::MAX };

    if let Some(counts) = counts {
        let size = compiler.exact_size(&best);
        let growth = size.saturating_mul(optimizer.profile_growth_percent()) / 100;
        max_size = max_size.min(size.saturating_add(growth));
        best = profile::apply(compiler, best, counts, max_size);
    }
    if effort == Effort::High && fits {
        best = decisions::search(compiler, best, max_size);
    }
    best
}
