//! `cargo xtask dist`: builds the packages of a release.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub(crate) struct Dist {}

impl Dist {
    pub(crate) fn run(&self) -> Result<()> {
        bail!("`cargo xtask dist` is not built yet")
    }
}
