//! `ferrosol forge`: runs forge with ferrosol as its compiler.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::terminal;

/// The arguments of `ferrosol forge`. All of them are forge's, `--help` too.
#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct ForgeCommand {
    /// The arguments of forge
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl ForgeCommand {
    /// Ends the process as forge ends, and so returns only an error.
    pub(super) fn run(&self, _: &mut dyn Write) -> Result<ExitCode> {
        let compiler = std::env::current_exe().context("cannot find ferrosol's own binary")?;
        let finished = ferrosol_forge::run(&compiler, &self.arguments)?;
        for version in &finished.unknown_releases {
            terminal::print_note(format_args!(
                "Warning: ferrosol cannot stand in for solc {version}, so forge has used solc.\n"
            ));
        }
        if finished.withheld_runs && !finished.status.success() {
            terminal::print_note(
                "Note: `ferrosol forge` resumes only its own runs. If a plain forge has run this \
                 script last, resume it with a plain forge, or run it again without `--resume`.\n",
            );
        }
        ferrosol_forge::exit_like(finished.status)
    }
}
