//! Iterative compilation: searches for the settings of one runtime object by compiling it again.
//!
//! The optimizer works on IR and can only estimate the final code. So three questions are answered
//! with the real back end as the judge, in this order:
//!
//! 1. [`fit`] finds the greatest `runs`, up to those asked for, whose code keeps to the size limit.
//! 2. At high effort, [`decisions`] reverses single decisions of the optimizer where that pays.
//! 3. [`profile`] finds the greatest weight of the profiled code that keeps to the profile's budget,
//!    which counts from the result so far. Step 2 then runs again, with the profile's frequencies.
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
    let max_size = if fits { room } else { usize::MAX };
    let search_decisions = |attempt: Attempt, max_size: usize| match effort {
        Effort::High if fits => decisions::search(compiler, attempt, max_size),
        _ => attempt,
    };
    best = search_decisions(best, max_size);

    if let Some(counts) = counts {
        let size = compiler.exact_size(&best);
        let growth = size.saturating_mul(optimizer.profile_growth_percent()) / 100;
        let max_size = max_size.min(size.saturating_add(growth));
        best = profile::apply(compiler, best, counts, max_size);
        best = search_decisions(best, max_size);
    }
    best
}
