//! Compiles the contracts that deployed code may belong to.

use alloy_json_abi::Param;
use anyhow::{Result, bail, ensure};
use ferrosol::{
    Address, Artifact, Artifacts, CodePart, Input, NoFiles, Output, OutputSelection, Style,
};
use ferrosol_compare::source_map::SourceRange;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::declarations::{Declarations, NodeId};
use crate::template::{CodeKind, Template};

/// Contracts that are built together.
#[derive(Clone)]
pub struct Candidates {
    /// The settings, and the text of all sources.
    pub input: Input,
    /// The file and the name of each contract.
    pub contracts: Vec<(String, String)>,
}

/// The result of compiling [`Candidates`].
pub(crate) struct Rebuild {
    pub input: Input,
    pub output: Output,
    pub declarations: Declarations,
    /// The runtime code and the creation code of each candidate that has code.
    pub pieces: Vec<Piece>,
}

/// The runtime code or the creation code of a contract.
pub(crate) struct Piece {
    pub file: String,
    pub name: String,
    /// The contract in the syntax tree.
    pub node: NodeId,
    pub kind: CodeKind,
    pub template: Template,
}

/// A line of a source file.
#[derive(Debug, Serialize)]
pub struct SourceLine {
    /// The source unit name.
    pub file: String,
    /// The number of the line, from 1.
    pub line: usize,
    /// The line, without the space around it.
    pub text: String,
}

impl Candidates {
    /// Sets the address of the library `file:Name`.
    pub(crate) fn link(&mut self, library: &str, address: Address) {
        let (file, name) = library.rsplit_once(':').unwrap_or(("", library));
        let in_file = self.input.settings.libraries.entry(file.to_owned());
        in_file.or_default().insert(name.to_owned(), address);
    }
}

impl Piece {
    /// The contract's name as `file:Name`.
    pub(crate) fn contract(&self) -> String {
        format!("{}:{}", self.file, self.name)
    }
}

impl Rebuild {
    pub(crate) fn new(candidates: Candidates) -> Result<Rebuild> {
        let mut input = candidates.input;
        input.settings.output_selection = selection(&candidates.contracts);
        let output = ferrosol::compile(&input, &NoFiles);
        ensure_compiled(&output)?;

        let declarations = Declarations::new(&output)?;
        let mut pieces = Vec::new();
        for (file, name) in candidates.contracts {
            let in_file = output.contracts.get(&file);
            let artifacts = in_file.and_then(|contracts| contracts.get(&name));
            let Some((artifacts, node)) = artifacts.zip(declarations.contract(&file, &name)) else {
                bail!("there is no contract `{name}` in `{file}`");
            };
            for kind in CodeKind::BOTH {
                let template = Template::new(artifacts, kind)?;
                if !template.bytes.is_empty() {
                    pieces.push(Piece {
                        file: file.clone(),
                        name: name.clone(),
                        node,
                        kind,
                        template,
                    });
                }
            }
        }
        Ok(Rebuild {
            declarations,
            input,
            output,
            pieces,
        })
    }

    /// The source map of a piece, which is empty unless it is code for the EVM.
    pub(crate) fn source_map(&self, piece: &Piece) -> String {
        let artifact = piece.kind.artifact(CodePart::SourceMap);
        self.artifacts(piece).text(artifact).unwrap_or_default()
    }

    /// The parameters of the constructor of a piece's contract.
    pub(crate) fn constructor_parameters(&self, piece: &Piece) -> Vec<Param> {
        let abi: Vec<Value> = self
            .artifacts(piece)
            .parse(Artifact::Abi)
            .unwrap_or_default();
        let constructor = abi.iter().find(|entry| entry["type"] == "constructor");
        let parameters = constructor.and_then(|entry| Vec::deserialize(&entry["inputs"]).ok());
        parameters.unwrap_or_default()
    }

    /// The line on which a range starts.
    pub(crate) fn source_line(&self, range: SourceRange) -> Option<SourceLine> {
        let mut sources = self.output.sources.iter();
        let (file, _) = sources.find(|(_, source)| source.id as usize == range.source)?;
        let given = self
            .input
            .sources
            .get(file)
            .and_then(|source| source.content.as_deref());
        let text = given.or_else(|| standard_module(file))?;
        let lines_before = text.get(..range.start)?.matches('\n').count();
        Some(SourceLine {
            file: file.clone(),
            line: lines_before + 1,
            text: text.lines().nth(lines_before)?.trim().to_owned(),
        })
    }

    /// The candidates that build only the contract of one piece again.
    pub(crate) fn only(&self, piece: &Piece) -> Candidates {
        Candidates {
            input: self.input.clone(),
            contracts: vec![(piece.file.clone(), piece.name.clone())],
        }
    }

    fn artifacts(&self, piece: &Piece) -> &Artifacts {
        &self.output.contracts[&piece.file][&piece.name]
    }
}

/// The text of a module of the standard library, which is part of the compiler.
pub(crate) fn standard_module(name: &str) -> Option<&'static str> {
    let mut modules = ferrosol::STANDARD_LIBRARY.iter();
    modules
        .find(|(module, _)| *module == name)
        .map(|(_, text)| *text)
}

/// Selects the syntax tree of every file, and the code of the given contracts.
fn selection(contracts: &[(String, String)]) -> OutputSelection {
    let mut wanted = vec![Artifact::Abi];
    for kind in CodeKind::BOTH {
        wanted.extend(Template::PARTS.map(|part| kind.artifact(part)));
        wanted.push(kind.artifact(CodePart::SourceMap));
    }
    let mut selection = OutputSelection::everywhere([Artifact::Ast]);
    for (file, name) in contracts {
        let in_file = selection.0.entry(file.clone()).or_default();
        in_file.insert(name.clone(), wanted.iter().copied().collect());
    }
    selection
}

fn ensure_compiled(output: &Output) -> Result<()> {
    let style = Style {
        color: false,
        error_codes: false,
        by_severity: true,
    };
    let errors = output.errors.iter().filter(|message| message.is_error());
    let text: String = errors
        .map(|error| error.display(style).to_string())
        .collect();
    ensure!(text.is_empty(), "the build has failed\n{}", text.trim_end());
    Ok(())
}
