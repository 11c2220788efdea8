//! The commands that study code and do not just build it.

mod compare;
mod explain;
mod gas;
mod profile;
mod project;
mod tune;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Tool {
    /// Run ferrosol's build and solc's on the same calls, and show where they differ or what is saved
    Compare(compare::Compare),
    /// Show the most gas that each function can take, as a formula
    Gas(gas::Gas),
    /// Write a page that shows source, IR and opcodes side by side, and what the optimizer did
    Explain(explain::Explain),
    /// Replay calls, and write a profile for the optimizer
    Profile(profile::Profile),
    /// Find the optimizer settings under which each contract costs least
    Tune(tune::Tune),
}

impl Tool {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Tool::Compare(compare) => compare.run(out),
            Tool::Gas(gas) => gas.run(out),
            Tool::Explain(explain) => explain.run(out),
            Tool::Profile(profile) => profile.run(out),
            Tool::Tune(tune) => tune.run(out),
        }
    }
}
