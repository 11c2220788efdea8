//! The top level of the command line. A flag that solc also has keeps solc's name.
//!
//! The doc comments on the fields of clap's structs are the text of `--help`.

use std::io::IsTerminal;

use clap::Parser;
use ferrosol::Style;

use crate::outputs::{self, OutputArguments};
use crate::request::RequestArguments;
use crate::tools::Tool;
use crate::{environment, unsupported};

/// A Solidity and Yul compiler.
#[derive(Debug, Parser)]
#[command(
    name = "ferrosol",
    arg_required_else_help = true,
    disable_version_flag = true,
    args_conflicts_with_subcommands = true,
    args = unsupported::hidden_flags(),
    after_help = outputs::combined_help()
)]
pub(crate) struct CommandLine {
    #[command(subcommand)]
    pub tool: Option<Tool>,
    /// Print the solc release that ferrosol stands in for, and its own version
    #[arg(long)]
    pub version: bool,
    /// Print the licence
    #[arg(long, conflicts_with = "version")]
    pub license: bool,

    /// Put the addresses of `--libraries` into hex files, in place
    #[arg(long)]
    pub link: bool,
    /// Write the standard library into a folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "inputs")]
    pub export_std: Option<std::path::PathBuf>,
    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", conflicts_with = "inputs")]
    pub completions: Option<clap_complete::Shell>,

    /// Show solc's code beside each diagnostic
    #[arg(long)]
    error_codes: bool,
    /// Colour diagnostics, also in a pipe
    #[arg(long, conflicts_with = "no_color")]
    color: bool,
    /// Never colour diagnostics
    #[arg(long)]
    no_color: bool,
    // solc has the next two flags for Yul. Each has only one valid value, so nothing reads them.
    #[arg(long, value_parser = ["evm"], hide = true, conflicts_with = "target")]
    machine: Option<String>,
    #[arg(long, value_parser = ["evm"], hide = true)]
    yul_dialect: Option<String>,

    #[command(flatten)]
    pub request: RequestArguments,
    #[command(flatten)]
    pub outputs: OutputArguments,
}

impl CommandLine {
    /// How diagnostics are printed. By default they have colour only on a terminal.
    pub(crate) fn diagnostic_style(&self) -> Style {
        let supports_color =
            std::io::stderr().is_terminal() && environment::variable("NO_COLOR").is_none();
        Style {
            color: self.color || (supports_color && !self.no_color),
            error_codes: self.error_codes,
            by_severity: true,
        }
    }
}
