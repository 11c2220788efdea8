//! `ferrosol explain`: writes the explorer, one page that holds its own style, script and data.

mod graph;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ferrosol::Artifact;
use serde_json::to_string;

use super::project::ProjectArguments;
use crate::files;

const PAGE: &str = include_str!("../../../explorer/page.html");
const STYLE: &str = include_str!("../../../explorer/style.css");
/// The files share one scope, and only the last runs anything.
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

#[derive(Debug, clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    project: ProjectArguments,
    /// Where the page is written
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

impl Explain {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let project = self.project.load()?;
        let output = project.compile([Artifact::Explanation])?;
        let mut names = Vec::new();
        let mut elements = String::new();
        for (file, name) in &project.contracts {
            let contract = output
                .contracts
                .get(file)
                .and_then(|contracts| contracts.get(name));
            let Some(json) = contract.and_then(|contract| contract.json(Artifact::Explanation))
            else {
                continue;
            };
            // An interface or an abstract contract has no code.
            let Some(code) = serde_json::from_str::<Option<graph::Code>>(json.get())? else {
                continue;
            };
            elements += &data_element(&format!(
                "[{},{}]",
                json.get(),
                to_string(&code.drawings())?
            ));
            names.push(format!("{file}:{name}"));
        }
        ensure!(!names.is_empty(), "the sources have no contract with code");
        let names = data_element(&to_string(&names)?);
        files::write(
            &self.output,
            format!("{PAGE}<style>{STYLE}</style>\n{names}{elements}<script>{SCRIPT}</script>\n"),
        )?;
        writeln!(out, "Wrote {}", self.output.display())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn data_element(json: &str) -> String {
    // JSON has `<` only within strings, and without it no text can end the element or start a comment.
    format!(
        "<script type=\"application/json\">{}</script>\n",
        json.replace('<', "\\u003c")
    )
}
