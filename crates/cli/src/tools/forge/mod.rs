//! `ferrosol forge`: runs forge with ferrosol as its compiler.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};

/// The arguments of `ferrosol forge`.
#[derive(Debug, clap::Args)]
pub(crate) struct ForgeCommand {}

impl ForgeCommand {
    pub(super) fn run(&self, _: &mut dyn Write) -> Result<ExitCode> {
        bail!("`ferrosol forge` is not built yet")
    }
}
