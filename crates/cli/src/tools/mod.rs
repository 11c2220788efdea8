//! The commands that study code and do not just build it.

mod compare;
mod gas;
mod project;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Tool {
    /// Run ferrosol's build and solc's on the same calls, and show where they differ or what is saved
    Compare(compare::Compare),
/// Show the most gas that each function can take, as a formula
Gas(gas::Gas),
}

impl Tool {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Tool::Compare(compare) => compare.run(out),
Tool::Gas(gas) => gas.run(out),
        }
    }
}
