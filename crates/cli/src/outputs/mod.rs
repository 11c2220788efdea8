//! The flags that select outputs, and the printing or writing of those outputs.
//!
//! Scripts split solc's text at its headings and find its files by name, so ferrosol uses the same
//! headings and file names.

mod combined;
mod flags;
mod listings;
mod report;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;
use ferrosol::{Artifacts, Input, Language, Output};

pub(crate) use self::combined::help as combined_help;
pub(crate) use self::flags::flag_named;
use self::flags::{FLAGS, OutputFlag, SelectedArtifacts};
use self::report::OutputReport;

/// The number of spaces by which `--pretty-json` indents.
const DEFAULT_INDENT: u8 = 2;

/// The flags that say which outputs are wanted, and where and how they are written.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Outputs")]
pub(crate) struct OutputArguments {
    #[command(flatten)]
    selected: SelectedArtifacts,
    /// These outputs in one JSON object; the names are listed below
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = combined::key_parser(), hide_possible_values = true)]
    combined_json: Vec<String>,
    /// Write a file for each output to this folder
    #[arg(long, short, value_name = "PATH")]
    output_dir: Option<PathBuf>,
    /// Replace existing files
    #[arg(long)]
    pub overwrite: bool,
    /// Indent JSON
    #[arg(long)]
    pretty_json: bool,
    /// Indent JSON by this many spaces
    #[arg(long, value_name = "N")]
    json_indent: Option<u8>,
}

impl OutputArguments {
    /// The flags that are given or implied, in printing order.
    fn effective_flags(&self, language: Language) -> Vec<OutputFlag> {
        let mut selected = self.selected.0.clone();
        if selected.contains(&Wasm) {
            // A module is of no use without the code that deploys it.
            selected.push(Creation(Object));
        }
        if selected.is_empty() && self.combined_json.is_empty() {
            selected = match language {
                Language::Solidity => Vec::new(),
                Language::Yul => vec![IrOptimized, Creation(Object), Assembly],
                Language::Ssa => vec![Creation(Object), Assembly],
            };
        }
        FLAGS
            .iter()
            .copied()
            .filter(|flag| selected.contains(&flag.artifact))
            .collect()
    }

    /// What the compiler must produce: the selected outputs, and those needed to print them.
    pub(crate) fn needed_artifacts(&self, language: Language) -> Vec<Artifact> {
        let combined = combined::selected(&self.combined_json);
        let mut artifacts: Vec<Artifact> = combined.iter().map(|&(_, artifact)| artifact).collect();
        if !artifacts.is_empty() {
            // The combined object lists every contract, but the compiler lists only those that
            // have some output.
            artifacts.push(MethodIdentifiers);
        }
        for flag in self.effective_flags(language) {
            artifacts.push(flag.artifact);
            match flag.artifact {
                Creation(Object) => artifacts.push(Creation(LinkReferences)),
                Runtime(Object) => artifacts.push(Runtime(LinkReferences)),
                MethodIdentifiers => artifacts.push(Abi),
                _ => {}
            }
        }
        artifacts
    }

    /// Prints the answer to a request in Standard JSON.
    pub(crate) fn write_standard_json(&self, output: &Output, out: &mut impl Write) -> Result<()> {
        match self.indent() {
            Some(indent) => out.write_all(indent_json(&output.to_json(), indent).as_bytes())?,
            None => output.write_json(out)?,
        }
        writeln!(out)?;
        Ok(())
    }

    /// Whether JSON is printed with indentation.
    pub(crate) fn is_indented(&self) -> bool {
        self.indent().is_some()
    }

    /// Prints the selected outputs, or writes them to the output folder.
    pub(crate) fn write(&self, output: &Output, input: &Input, out: &mut impl Write) -> Result<()> {
        let flags = self.effective_flags(input.language);
        let mut report = OutputReport::new(self.output_dir.as_deref(), self.indent());
        if !self.combined_json.is_empty() {
            let json = combined::to_json(&self.combined_json, output, input.options.release)?;
            report.add_combined_json(&json);
        }
        report.add_shared_outputs(output, &flags);
        if input.language == Language::Solidity {
            report.add_contracts(output, &flags)?;
        } else {
            report.add_objects(output, flags, input.settings.target)?;
        }
        report.finish(self.overwrite, out)
    }

    /// The number of spaces for each level of JSON, or `None` for compact JSON.
    fn indent(&self) -> Option<u8> {
        self.json_indent
            .or(self.pretty_json.then_some(DEFAULT_INDENT))
    }
}

/// Indents JSON as text, since a syntax tree can be too deep for a recursive parser.
fn indent_json(json: &str, indent: u8) -> String {
    let spaces = " ".repeat(indent.into());
    let mut indented = jsonformat::format(json, jsonformat::Indentation::Custom(&spaces));
    indented.truncate(indented.trim_end().len());
    indented
}

/// A contract or a Yul object in the compiler's output.
struct ListedContract<'o> {
    file: &'o str,
    name: &'o str,
    artifacts: &'o Artifacts,
}

impl ListedContract<'_> {
    fn qualified_name(&self) -> String {
        format!("{}:{}", self.file, self.name)
    }
}

/// Lists the contracts, ordered by file and then by name.
fn all_contracts(output: &Output) -> Vec<ListedContract<'_>> {
    let mut listed = Vec::new();
    for (file, contracts) in &output.contracts {
        for (name, artifacts) in contracts {
            listed.push(ListedContract {
                file,
                name,
                artifacts,
            });
        }
    }
    listed
}
