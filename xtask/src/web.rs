//! `cargo xtask web`: builds the compiler for JavaScript, and the playground.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub(crate) struct Web {}

impl Web {
    pub(crate) fn run(&self) -> Result<()> {
        bail!("`cargo xtask web` is not built yet")
    }
}
