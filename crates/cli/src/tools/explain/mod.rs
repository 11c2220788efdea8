//! `ferrosol explain`: writes the explorer, a single HTML page that embeds its style, script and
//! data.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ferrosol::Artifact;
use ferrosol_explorer::ExplorerPage;

use super::project::ProjectArguments;
use crate::files;

/// The arguments of `ferrosol explain`.
#[derive(Debug, clap::Args)]
pub(crate) struct ExplainCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// Where the page is written
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

impl ExplainCommand {
    /// Writes the page.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let workload = self.project.workload()?;
        workload.print_settings(out)?;
        let mut page = ExplorerPage::default();
        for unit in &workload.units {
            let output = unit.compile([Artifact::Explanation])?;
            for contract in &unit.contracts {
                let artifacts = contract.artifacts_in(&output);
                if let Some(json) = artifacts.and_then(|found| found.json(Artifact::Explanation)) {
                    page.add(contract.to_string(), json)?;
                }
            }
        }
        let html = page.into_html();
        let html = html.context("the sources have no contract with code")?;
        files::write(&self.output, html)?;
        writeln!(out, "Wrote {}", self.output.display())?;
        Ok(ExitCode::SUCCESS)
    }
}
