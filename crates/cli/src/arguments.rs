//! The command line. Its flags have solc's names.

use clap::Parser;

use crate::outputs::{self, Outputs};
use crate::request::Request;
use crate::tools::Tool;
use crate::usage;

/// A Solidity and Yul compiler.
#[derive(Debug, Parser)]
#[command(
    name = "ferrosol",
    arg_required_else_help = true,
    disable_version_flag = true,
    args_conflicts_with_subcommands = true,
    args = usage::unsupported_flags(),
    after_help = outputs::combined_help()
)]
pub(crate) struct Arguments {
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
    pub error_codes: bool,
    /// Colour diagnostics, also in a pipe
    #[arg(long, conflicts_with = "no_color")]
    pub color: bool,
    /// Never colour diagnostics
    #[arg(long)]
    pub no_color: bool,
    /// solc has these two for Yul, each with one possible value.
    #[arg(long, value_parser = ["evm"], hide = true, conflicts_with = "target")]
    machine: Option<String>,
    #[arg(long, value_parser = ["evm"], hide = true)]
    yul_dialect: Option<String>,

    #[command(flatten)]
    pub request: Request,
    #[command(flatten)]
    pub outputs: Outputs,
}
