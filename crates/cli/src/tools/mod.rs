//! The subcommands, which analyse or run the code that they build.

mod compare;
mod explain;
mod forge;
mod gas;
mod profile;
mod project;
mod tune;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use ferrosol_replay::is_function_named;

/// A subcommand with its arguments.
#[derive(Debug, clap::Subcommand)]
pub(crate) enum Tool {
    /// Run forge with ferrosol in place of every 0.8 release of solc
    Forge(forge::ForgeCommand),
    /// Run ferrosol's build and solc's on the same calls, and show differences or savings
    Compare(compare::CompareCommand),
    /// Show an upper bound on the gas of each function, as a formula
    Gas(gas::GasCommand),
    /// Write a page that shows source, IR and opcodes side by side, and what the optimizer did
    Explain(explain::ExplainCommand),
    /// Replay calls, and write a profile for the optimizer
    Profile(profile::ProfileCommand),
    /// Find the optimizer settings under which each contract costs least
    Tune(tune::TuneCommand),
    /// Check that deployed bytecode was built from these sources
    VerifyContract(verify::VerifyCommand),
}

impl Tool {
    /// Runs the tool, which prints its report to `out`.
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Tool::Forge(forge) => forge.run(out),
            Tool::Compare(compare) => compare.run(out),
            Tool::Gas(gas) => gas.run(out),
            Tool::Explain(explain) => explain.run(out),
            Tool::Profile(profile) => profile.run(out),
            Tool::Tune(tune) => tune.run(out),
            Tool::VerifyContract(verify) => verify.run(out),
        }
    }
}
