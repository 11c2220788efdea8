//! Fits runtime code to the size limit by lowering `runs`, the weight of gas against size. As gas
//! weighs less, the coldest code is the first to be made smaller.
//!
//! This is how an object could be fitted to a limit of 24,576 bytes:
//!
//! ```text
//! runs   bytes
//! 5000   31,000   As requested. It is too large.
//!  200   19,000   Compact code fits, so the answer lies between the two.
//! 1000   23,100   It fits.
//! 2236   26,400   Too large.
//! 1495   24,300   It fits, and is taken.
//! ```
//!
//! If compact code is too large as well, the same search goes on below its `runs`.

use ferrosol_ir::tuning::passes::inline::MAX_STACK_HEIGHT;
use ferrosol_ir::tuning::search::{COMPACT_RUNS, HIGH_EFFORT_FIT_STEPS, NORMAL_FIT_STEPS};
use ferrosol_opt::OptimizerSettings;

use super::bisection::greatest_fitting_weight;
use crate::backend::evm::attempts::{Attempt, ObjectCompiler, is_deployable_size};
use crate::input::Effort;

/// The value of `runs` that gives the smallest code.
const MIN_RUNS: u64 = 1;

/// Finds the fastest code whose instructions take at most `room` bytes. Code that cannot be made to
/// fit is left compact.
pub(super) fn shrink_to_fit(
    compiler: &ObjectCompiler,
    first: Attempt,
    room: usize,
    effort: Effort,
) -> Attempt {
    if compiler.fits(&first, room) {
        return first;
    }
    // What a shift of memory has forced on the first attempt may not be needed at lower `runs`.
    let requested = OptimizerSettings {
        conserves_stack: false,
        max_stack_height: MAX_STACK_HEIGHT,
        ..first.settings.clone()
    };
    let with_runs = |runs: u64| OptimizerSettings {
        runs,
        ..requested.clone()
    };
    let steps = match effort {
        Effort::Normal => NORMAL_FIT_STEPS,
        Effort::High => HIGH_EFFORT_FIT_STEPS,
    };
    let data_bytes = requested.evm_version.code_size_limit() - room;

    let mut too_large = first;
    for runs in [COMPACT_RUNS, MIN_RUNS] {
        if runs >= too_large.settings.runs {
            continue;
        }
        let size = too_large.assembly.estimated_code_size() + data_bytes;
        if runs == MIN_RUNS && !is_deployable_size(size, &requested) {
            break;
        }
        let Ok(attempt) = compiler.compile(&with_runs(runs)) else {
            break;
        };
        if compiler.fits(&attempt, room) {
            let bounds = (runs as f32, too_large.settings.runs as f32);
            let faster = greatest_fitting_weight(compiler, bounds, steps, room, |runs| {
                with_runs(runs as u64)
            });
            return faster.unwrap_or(attempt);
        }
        if runs == COMPACT_RUNS {
            too_large = attempt;
        }
    }
    too_large
}
