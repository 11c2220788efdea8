//! `ferrosol explain`: writes the explorer, a single HTML page that embeds its style, script and
//! data.

mod graph;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ferrosol::Artifact;

use super::project::ProjectArguments;
use crate::files;

const PAGE: &str = include_str!("../../../explorer/page.html");
const STYLE: &str = include_str!("../../../explorer/style.css");
/// The files share one scope. All but the last only declare things.
const SCRIPT: &str = concat!(
    include_str!("../../../explorer/data.js"),
    include_str!("../../../explorer/costs.js"),
    include_str!("../../../explorer/view.js"),
    include_str!("../../../explorer/address.js"),
    include_str!("../../../explorer/dom.js"),
    include_str!("../../../explorer/list.js"),
    include_str!("../../../explorer/panes.js"),
    include_str!("../../../explorer/tables.js"),
    include_str!("../../../explorer/passes.js"),
    include_str!("../../../explorer/graph.js"),
    include_str!("../../../explorer/main.js"),
);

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
    /// Writes the page. Its first data element lists the contracts, and each further one holds a
    /// contract's explanation and the drawings of its functions.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let project = self.project.load()?;
        let output = project.compile([Artifact::Explanation])?;
        let mut names = Vec::new();
        let mut elements = String::new();
        for contract in &project.contracts {
            let artifacts = contract.artifacts_in(&output);
            let Some(json) = artifacts.and_then(|artifacts| artifacts.json(Artifact::Explanation))
            else {
                continue;
            };
            // An interface or an abstract contract has no code, and its explanation is `null`.
            let Some(graphs) = serde_json::from_str::<Option<graph::ContractGraphs>>(json.get())?
            else {
                continue;
            };
            let drawings = serde_json::to_string(&graphs.draw_all())?;
            elements += &data_element(&format!("[{},{drawings}]", json.get()));
            names.push(contract.to_string());
        }
        ensure!(!names.is_empty(), "the sources have no contract with code");

        let names = data_element(&serde_json::to_string(&names)?);
        let page =
            format!("{PAGE}<style>{STYLE}</style>\n{names}{elements}<script>{SCRIPT}</script>\n");
        files::write(&self.output, page)?;
        writeln!(out, "Wrote {}", self.output.display())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Embeds JSON in the page.
fn data_element(json: &str) -> String {
    // In JSON, `<` occurs only within strings, where it can be escaped. Without it, no source text
    // can end the element or start an HTML comment.
    format!(
        "<script type=\"application/json\">{}</script>\n",
        json.replace('<', "\\u003c")
    )
}
