//! `ferrosol explain`: writes the explorer, one page that holds its own style, script and data.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ferrosol::Artifact;

use super::project::ProjectArguments;
use crate::files;

const PAGE: &str = include_str!("../../explorer/page.html");
const STYLE: &str = include_str!("../../explorer/style.css");
const SCRIPT: &str = concat!(include_str!("../../explorer/graph.js"), include_str!("../../explorer/explorer.js"));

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
        let element = |(file, name): &(String, String)| {
            let json = output.contracts.get(file)?.get(name)?.json(Artifact::Explanation)?.get();
            // JSON has `<` only within strings, and without it no text can end the element or start a comment.
            let data = format!("[{},{json}]", serde_json::json!(format!("{file}:{name}"))).replace('<', "\\u003c");
            (json != "null").then(|| format!("<script type=\"application/json\">{data}</script>\n"))
        };
        let elements: Vec<String> = project.contracts.iter().filter_map(element).collect();
        ensure!(!elements.is_empty(), "the sources have no contract with code");
        let rest = format!("<style>{STYLE}</style>\n{}<script>{SCRIPT}</script>\n", elements.concat());
        files::write(&self.output, [PAGE, &rest].concat())?;
        writeln!(out, "Wrote {}", self.output.display())?;
        Ok(ExitCode::SUCCESS)
    }
}
