//! The command line. Its flags have solc's names.

use clap::Parser;

use crate::outputs::Outputs;
use crate::request::Request;
use crate::tools::Tool;

/// A Solidity and Yul compiler.
#[derive(Debug, Parser)]
#[command(
    name = "ferrosol",
    arg_required_else_help = true,
    disable_version_flag = true,
    args_conflicts_with_subcommands = true
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub tool: Option<Tool>,
    /// Print the solc release that ferrosol stands in for, and its own version
    #[arg(long)]
    pub version: bool,

    /// Put the addresses of `--libraries` into hex files, in place
    #[arg(long)]
    pub link: bool,
    /// Write the standard library into a folder
    #[arg(long, value_name = "FOLDER")]
    pub export_std: Option<std::path::PathBuf>,
    /// Print completions for a shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,

    #[command(flatten)]
    pub request: Request,
    #[command(flatten)]
    pub outputs: Outputs,

    /// Show solc's code beside each diagnostic
    #[arg(long)]
    pub error_codes: bool,
    /// Never colour diagnostics
    #[arg(long)]
    pub no_color: bool,
}
