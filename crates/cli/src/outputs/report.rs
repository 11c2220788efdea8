//! Arranges the outputs as solc does: as text with titles and headings, or as named files.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::Object;
use ferrosol::{Artifacts, Machine, Output};

use super::flags::OutputFlag;
use super::{ListedContract, all_contracts, indent_json, listings};
use crate::files::{self, NamedFile};

/// Collects the outputs, so that the files are checked and written before anything is printed.
pub(super) struct OutputReport<'a> {
    /// Where files go. Without a folder, everything is printed.
    folder: Option<&'a Path>,
    json_indent: Option<u8>,
    files: Vec<NamedFile>,
    printed: String,
}

impl<'a> OutputReport<'a> {
    /// Starts an empty report. JSON stays compact unless `json_indent` is given.
    pub(super) fn new(folder: Option<&'a Path>, json_indent: Option<u8>) -> OutputReport<'a> {
        OutputReport {
            folder,
            json_indent,
            files: Vec::new(),
            printed: String::new(),
        }
    }

    /// Writes the files, and then prints the text.
    pub(super) fn finish(self, overwrite: bool, out: &mut impl Write) -> Result<()> {
        if let Some(folder) = self.folder {
            files::write_all(folder, &self.files, overwrite)?;
        }
        out.write_all(self.printed.as_bytes())?;
        Ok(())
    }

    /// Adds the object of `--combined-json`.
    pub(super) fn add_combined_json(&mut self, json: &str) {
        self.add("combined.json".to_owned(), "", self.format_json(json), "\n");
    }

    /// Adds the outputs that belong to a source file or to the whole compilation.
    pub(super) fn add_shared_outputs(&mut self, output: &Output, flags: &[OutputFlag]) {
        for flag in flags {
            if flag.artifact == Ast {
                self.add_syntax_trees(output, flag);
            } else if let Some(json) = output.shared.json(flag.artifact) {
                let heading = format!("{}\n", flag.heading);
                let text = self.format_json(json.get());
                self.add(flag.file_suffix.to_owned(), &heading, text, "\n");
            }
        }
    }

    fn add_syntax_trees(&mut self, output: &Output, flag: &OutputFlag) {
        if self.folder.is_none() {
            self.printed += &format!("{}\n\n", flag.heading);
        }
        let stems = FileStems::new(output.sources.keys().map(|file| last_segment(file)));
        for (file, source) in &output.sources {
            if let Some(tree) = &source.ast {
                let file_name = stems.choose(last_segment(file), file) + flag.file_suffix;
                self.add(file_name, &title(file), self.format_json(tree), "");
            }
        }
    }

    /// Adds the outputs of each Solidity contract.
    pub(super) fn add_contracts(&mut self, output: &Output, flags: &[OutputFlag]) -> Result<()> {
        let needs_title = |flag: &OutputFlag| match flag.artifact {
            // Gas estimates are printed even when there is a folder.
            GasEstimates => true,
            Ast | EthdebugResources | EthdebugCompilation => false,
            // Yul alone is printed without titles, so that it can be piped to another command.
            Ir | IrOptimized => false,
            _ => self.folder.is_none(),
        };
        let has_titles = flags.iter().any(needs_title);

        let contracts = all_contracts(output);
        let stems = FileStems::new(contracts.iter().map(|contract| contract.name));
        for contract in &contracts {
            let qualified_name = contract.qualified_name();
            if has_titles {
                self.printed += &title(&qualified_name);
            }
            let stem = stems.choose(contract.name, &qualified_name);
            for flag in flags {
                self.add_contract_output(contract.artifacts, flag, &stem)?;
            }
        }
        Ok(())
    }

    fn add_contract_output(
        &mut self,
        artifacts: &Artifacts,
        flag: &OutputFlag,
        stem: &str,
    ) -> Result<()> {
        let file_name = format!("{stem}{}", flag.file_suffix);
        let heading = format!("{}\n", flag.heading);
        match flag.artifact {
            GasEstimates => self.printed += &(heading + &listings::gas(artifacts)?),
            // The file of signatures contains its heading too.
            MethodIdentifiers => {
                self.add(file_name, "", heading + &listings::hashes(artifacts)?, "")
            }
            artifact => {
                if let Some(text) = self.artifact_text(artifacts, artifact) {
                    let hints = listings::link_hints(artifacts, artifact);
                    self.add_artifact(artifact, file_name, &heading, text + &hints)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the outputs of each Yul or SSA object.
    pub(super) fn add_objects(
        &mut self,
        output: &Output,
        mut flags: Vec<OutputFlag>,
        target: Machine,
    ) -> Result<()> {
        // For an object, the source comes first and the bytecode second. The sort is stable.
        flags.sort_by_key(|flag| match flag.artifact {
            IrOptimized => 0,
            Creation(Object) => 1,
            _ => 2,
        });
        let machine = if target == Machine::Evm {
            "EVM"
        } else {
            "Wasm"
        };
        for ListedContract {
            file,
            name,
            artifacts,
        } in all_contracts(output)
        {
            if self.folder.is_none() && !flags.is_empty() {
                self.printed += &title(&format!("{file} ({machine})"));
            }
            // The name of an object can be any text, and must not lead out of the folder.
            let stem = name.replace(['/', '\\', ':'], "_");
            for flag in &flags {
                if let Some(text) = self.artifact_text(artifacts, flag.artifact) {
                    let file_name = format!("{stem}{}", flag.file_suffix);
                    let heading = format!("\n{}\n", flag.object_heading());
                    self.add_artifact(flag.artifact, file_name, &heading, text)?;
                }
            }
        }
        Ok(())
    }

    /// An output as it is shown: a JSON string as plain text, and any other value as JSON.
    fn artifact_text(&self, artifacts: &Artifacts, artifact: Artifact) -> Option<String> {
        let json = artifacts.json(artifact)?;
        let text = artifacts.text(artifact);
        Some(text.unwrap_or_else(|| self.format_json(json.get())))
    }

    fn add_artifact(
        &mut self,
        artifact: Artifact,
        file_name: String,
        heading: &str,
        text: String,
    ) -> Result<()> {
        if artifact == Wasm && self.folder.is_some() {
            // A module is printed in hex, but its file is binary.
            let content = const_hex::decode(text)?;
            self.files.push(NamedFile {
                name: file_name,
                content,
            });
        } else {
            self.add(file_name, heading, text, "\n");
        }
        Ok(())
    }

    /// Adds `text` as a file or, if there is no folder, prints it between `before` and `after`.
    fn add(&mut self, file_name: String, before: &str, text: String, after: &str) {
        if self.folder.is_some() {
            self.files.push(NamedFile {
                name: file_name,
                content: text.into_bytes(),
            });
        } else {
            self.printed.extend([before, &text, after]);
        }
    }

    fn format_json(&self, json: &str) -> String {
        match self.json_indent {
            Some(indent) => indent_json(json, indent),
            None => json.to_owned(),
        }
    }
}

/// Chooses how the names of output files start, for all contracts or for all sources.
struct FileStems<'n> {
    /// How many of them have each short name.
    counts: BTreeMap<&'n str, usize>,
}

impl<'n> FileStems<'n> {
    fn new(short_names: impl Iterator<Item = &'n str>) -> FileStems<'n> {
        let mut counts = BTreeMap::new();
        for name in short_names {
            *counts.entry(name).or_default() += 1;
        }
        FileStems { counts }
    }

    /// The short name if it is unique, and otherwise the full name without punctuation.
    fn choose(&self, short_name: &str, full_name: &str) -> String {
        if self.counts[short_name] == 1 {
            short_name.to_owned()
        } else {
            full_name.replace(['/', '\\', ':', '.'], "_")
        }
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
