//! Spends a budget of bytes on the code that a profile has seen run.

use std::sync::Arc;

use ferrosol_ir::ProfileCounts;
use ferrosol_ir::tuning::search::{PROFILE_STEPS, PROFILE_WEIGHTS};
use ferrosol_opt::OptimizerSettings;

use super::bisection::greatest_fitting_weight;
use crate::backend::evm::attempts::{Attempt, ObjectCompiler};

/// Finds the code that follows a profile with the greatest weight on gas, and has at most
/// `max_size` bytes. The bytes that are saved on code that never runs are thus spent on the rest.
pub(super) fn apply(
    compiler: &ObjectCompiler,
    plain: Attempt,
    counts: &Arc<ProfileCounts>,
    max_size: usize,
) -> Attempt {
    let with_weight = |profile_weight: f32| OptimizerSettings {
        counts: Some(counts.clone()),
        profile_weight,
        ..plain.settings.clone()
    };
    let profiled = greatest_fitting_weight(
        compiler,
        PROFILE_WEIGHTS,
        PROFILE_STEPS,
        max_size,
        with_weight,
    );
    profiled.unwrap_or(plain)
}
