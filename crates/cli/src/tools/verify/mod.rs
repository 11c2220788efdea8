//! `ferrosol verify-contract`: matches deployed bytecode with its sources.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};

/// The arguments of `ferrosol verify-contract`.
#[derive(Debug, clap::Args)]
pub(crate) struct VerifyCommand {}

impl VerifyCommand {
    pub(super) fn run(&self, _: &mut dyn Write) -> Result<ExitCode> {
        bail!("`ferrosol verify-contract` is not built yet")
    }
}
