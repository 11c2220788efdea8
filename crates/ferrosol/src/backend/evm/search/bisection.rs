//! Bisection for the greatest weight on gas whose code is still small enough.

use ferrosol_opt::OptimizerSettings;

use crate::backend::evm::attempts::{Attempt, ObjectCompiler};

/// Bisects on a logarithmic scale between two weights, which are not tried themselves. Returns the
/// attempt of the greatest weight that has at most `max_size` bytes, if there has been one.
///
/// Size grows with the weight only roughly. Where it does not, a greater weight may be missed, but
/// what is returned always fits.
pub(super) fn greatest_fitting_weight(
    compiler: &ObjectCompiler,
    (mut low, mut high): (f32, f32),
    steps: usize,
    max_size: usize,
    settings_for: impl Fn(f32) -> OptimizerSettings,
) -> Option<Attempt> {
    let mut best = None;
    for _ in 0..steps {
        // This is the geometric mean. Unlike a power, a square root is rounded alike on every
        // platform.
        let weight = (low * high).sqrt();
        match compiler.compile(&settings_for(weight)) {
            Ok(attempt) if compiler.fits(&attempt, max_size) => {
                low = weight;
                best = Some(attempt);
            }
            _ => high = weight,
        }
    }
    best
}
