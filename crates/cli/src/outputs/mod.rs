//! The flags that choose outputs, and the outputs themselves, printed or in files.
//!
//! Scripts cut solc's text apart by its headings and find its files by name, so both are kept here.

mod combined;
mod flags;
mod listings;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;
use ferrosol::{Artifacts, Input, Language, Machine, Output};

pub(crate) use self::combined::help as combined_help;
pub(crate) use self::flags::flag_named;
use self::flags::{Chosen, FLAGS, Flag};
use crate::files;

const DEFAULT_INDENT: u8 = 2;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Outputs")]
pub(crate) struct Outputs {
    #[command(flatten)]
    chosen: Chosen,
    /// These outputs in one JSON object; the names are listed below
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = combined::key_parser(), hide_possible_values = true)]
    combined_json: Vec<String>,
    /// Write a file for each output to this folder
    #[arg(long, short, value_name = "PATH")]
    output_dir: Option<PathBuf>,
    /// Replace the files that are there
    #[arg(long)]
    pub overwrite: bool,
    /// Indent JSON
    #[arg(long)]
    pretty_json: bool,
    /// Indent JSON by so many spaces
    #[arg(long, value_name = "N")]
    json_indent: Option<u8>,
}

/// Collects the outputs, so that the files are checked and written before anything is printed.
#[derive(Default)]
struct Report {
    has_folder: bool,
    files: Vec<(String, Vec<u8>)>,
    printed: String,
}

impl Report {
    /// Without a folder, the text is printed between `before` and `after`.
    fn add(&mut self, file_name: String, [before, after]: [&str; 2], text: String) {
        if self.has_folder {
            self.files.push((file_name, text.into_bytes()));
        } else {
            self.printed.extend([before, &text, after]);
        }
    }
}

impl Outputs {
    fn flags(&self, language: Language) -> Vec<Flag> {
        let mut chosen = self.chosen.0.clone();
        if chosen.contains(&Wasm) {
            // A module is of no use without its deployer.
            chosen.push(Creation(Object));
        }
        if chosen.is_empty() && self.combined_json.is_empty() {
            chosen = match language {
                Language::Solidity => Vec::new(),
                Language::Yul => vec![IrOptimized, Creation(Object), Assembly],
                Language::Ssa => vec![Creation(Object), Assembly],
            };
        }
        FLAGS
            .iter()
            .copied()
            .filter(|flag| chosen.contains(&flag.artifact))
            .collect()
    }

    /// What the compiler is asked for.
    pub(crate) fn artifacts(&self, language: Language) -> Vec<Artifact> {
        let mut artifacts: Vec<_> = combined::chosen(&self.combined_json)
            .into_iter()
            .map(|key| key.1)
            .collect();
        if !artifacts.is_empty() {
            // The combined object lists every contract, and the compiler only those that have an output.
            artifacts.push(MethodIdentifiers);
        }
        for flag in self.flags(language) {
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

    pub(crate) fn write_standard_json(&self, output: &Output, out: &mut impl Write) -> Result<()> {
        if self.indent().is_some() {
            out.write_all(self.format(&output.to_json()).as_bytes())?;
        } else {
            output.write_json(out)?;
        }
        Ok(writeln!(out)?)
    }

    pub(crate) fn write(&self, output: &Output, input: &Input, out: &mut impl Write) -> Result<()> {
        let flags = self.flags(input.language);
        let mut report = Report {
            has_folder: self.output_dir.is_some(),
            ..Report::default()
        };
        if !self.combined_json.is_empty() {
            let json = combined::json(&self.combined_json, output, input.options.release)?;
            report.add("combined.json".to_owned(), ["", "\n"], self.format(&json));
        }
        for flag in &flags {
            if flag.artifact == Ast {
                self.add_trees(&mut report, output, flag);
            } else if let Some(json) = output.shared.json(flag.artifact) {
                report.add(
                    flag.ending.to_owned(),
                    [&format!("{}\n", flag.heading), "\n"],
                    self.format(json.get()),
                );
            }
        }
        if input.language == Language::Solidity {
            self.add_contracts(&mut report, output, &flags)?;
        } else {
            self.add_objects(&mut report, output, flags, input.settings.target)?;
        }
        if let Some(folder) = &self.output_dir {
            files::write_all(folder, &report.files, self.overwrite)?;
        }
        Ok(out.write_all(report.printed.as_bytes())?)
    }

    fn add_trees(&self, report: &mut Report, output: &Output, flag: &Flag) {
        if !report.has_folder {
            report.printed += &format!("{}\n\n", flag.heading);
        }
        let stems = file_stems(
            output
                .sources
                .keys()
                .map(|file| (file.clone(), last_segment(file)))
                .collect(),
        );
        for ((file, source), stem) in output.sources.iter().zip(stems) {
            if let Some(tree) = &source.ast {
                report.add(stem + flag.ending, [&title(file), ""], self.format(tree));
            }
        }
    }

    fn add_contracts(&self, report: &mut Report, output: &Output, flags: &[Flag]) -> Result<()> {
        // Yul alone is printed without titles, so that it can be piped on.
        let needs_title = |flag: &Flag| match flag.artifact {
            GasEstimates => true,
            Ast | EthdebugResources | EthdebugCompilation | Ir | IrOptimized => false,
            _ => !report.has_folder,
        };
        let has_titles = flags.iter().any(needs_title);
        let stems = file_stems(
            contracts(output)
                .map(|(file, name, _)| (format!("{file}:{name}"), name))
                .collect(),
        );
        for ((file, name, artifacts), stem) in contracts(output).zip(stems) {
            if has_titles {
                report.printed += &title(&format!("{file}:{name}"));
            }
            for flag in flags {
                let file_name = format!("{stem}{}", flag.ending);
                let heading = format!("{}\n", flag.heading);
                let hints = match flag.artifact {
                    Creation(Object) => listings::link_hints(artifacts, Creation(LinkReferences)),
                    Runtime(Object) => listings::link_hints(artifacts, Runtime(LinkReferences)),
                    _ => String::new(),
                };
                match flag.artifact {
                    GasEstimates => report.printed += &(heading + &listings::gas(artifacts)?),
                    MethodIdentifiers => {
                        report.add(file_name, ["", ""], heading + &listings::hashes(artifacts)?)
                    }
                    artifact => self.add_artifact(
                        report,
                        artifacts,
                        artifact,
                        file_name,
                        [&heading, &hints],
                    )?,
                }
            }
        }
        Ok(())
    }

    fn add_objects(
        &self,
        report: &mut Report,
        output: &Output,
        mut flags: Vec<Flag>,
        target: Machine,
    ) -> Result<()> {
        flags.sort_by_key(|flag| {
            [IrOptimized, Creation(Object)].map(|first| flag.artifact != first)
        });
        let machine = if target == Machine::Evm {
            "EVM"
        } else {
            "Wasm"
        };
        for (file, name, artifacts) in contracts(output) {
            if !report.has_folder && !flags.is_empty() {
                report.printed += &title(&format!("{file} ({machine})"));
            }
            for flag in &flags {
                // The name of an object is any text, and must not lead out of the folder.
                let file_name = name.replace(['/', '\\', ':'], "_") + flag.ending;
                let heading = format!("\n{}\n", flag.object_heading());
                self.add_artifact(report, artifacts, flag.artifact, file_name, [&heading, ""])?;
            }
        }
        Ok(())
    }

    fn add_artifact(
        &self,
        report: &mut Report,
        artifacts: &Artifacts,
        artifact: Artifact,
        file_name: String,
        [heading, footnote]: [&str; 2],
    ) -> Result<()> {
        let Some(json) = artifacts.json(artifact) else {
            return Ok(());
        };
        let text = artifacts
            .text(artifact)
            .unwrap_or_else(|| self.format(json.get()));
        if artifact == Wasm && report.has_folder {
            report.files.push((file_name, const_hex::decode(text)?));
        } else {
            report.add(file_name, [heading, "\n"], text + footnote);
        }
        Ok(())
    }

    fn indent(&self) -> Option<u8> {
        self.json_indent
            .or(self.pretty_json.then_some(DEFAULT_INDENT))
    }

    /// Indents JSON as text, since a syntax tree can be too deep for a parser that recurses.
    fn format(&self, json: &str) -> String {
        let Some(indent) = self.indent() else {
            return json.to_owned();
        };
        let spaces = " ".repeat(indent.into());
        let mut indented = jsonformat::format(json, jsonformat::Indentation::Custom(&spaces));
        indented.truncate(indented.trim_end().len());
        indented
    }
}

fn title(subject: &str) -> String {
    format!("\n======= {subject} =======\n")
}

fn last_segment(source_name: &str) -> &str {
    source_name
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(source_name)
}

/// For each full and short name, the start of its files' names: the short one, unless another has it too.
fn file_stems(names: Vec<(String, &str)>) -> Vec<String> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, short) in &names {
        *uses.entry(short).or_default() += 1;
    }
    let stem = |(full, short): (String, &str)| {
        if uses[short] == 1 {
            short.to_owned()
        } else {
            full.replace(['/', '\\', ':', '.'], "_")
        }
    };
    names.into_iter().map(stem).collect()
}

/// Each contract with its file and its name.
fn contracts(output: &Output) -> impl Iterator<Item = (&str, &str, &Artifacts)> {
    output.contracts.iter().flat_map(|(file, contracts)| {
        contracts
            .iter()
            .map(move |(name, artifacts)| (file.as_str(), name.as_str(), artifacts))
    })
}
