//! `cargo xtask proofs`: points the prover at real contracts and generated programs.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub(crate) struct Proofs {}

impl Proofs {
    pub(crate) fn run(&self) -> Result<()> {
        bail!("`cargo xtask proofs` is not built yet")
    }
}
