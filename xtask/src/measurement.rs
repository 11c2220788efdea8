//! What the tasks that compare compilers by their figures have in common.

use std::path::{Path, PathBuf};

/// The command-line options that name the compilers to measure.
#[derive(clap::Args)]
pub(crate) struct Contenders {
    /// The compiler to measure
    #[arg(long, default_value = "target/release/ferrosol")]
    pub compiler: PathBuf,
    /// Other compilers that take `--standard-json`
    #[arg(long = "peer", value_name = "PEER")]
    pub peers: Vec<PathBuf>,
}

impl Contenders {
    /// The compiler to measure, followed by its peers.
    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.compiler).chain(&self.peers)
    }
}

/// The name of a compiler or of an input in a table.
pub(crate) fn label(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// Splits `FILE@0.8.N` into the path and the release of solc. The release may be empty.
pub(crate) fn split_release(input: &str) -> (&str, &str) {
    input.split_once('@').unwrap_or((input, ""))
}

pub(crate) fn geometric_mean(ratios: &[f64]) -> f64 {
    let sum_of_logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (sum_of_logarithms / ratios.len() as f64).exp()
}

#[test]
fn opposite_ratios_cancel_in_the_geometric_mean() {
    assert!((geometric_mean(&[0.25, 4.0, 8.0]) - 2.0).abs() < 1e-12);
}
