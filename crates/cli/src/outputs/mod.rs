//! The flags that choose outputs, and the three ways to give them: as text, as files, and as one JSON object.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;
use ferrosol::{Artifacts, Input, Language, Output};
use serde_json::{Map, Value, json};

use crate::files;

/// An output that has a flag: the flag, its help, the heading above it, and the end of its file's name.
type Flag = (Artifact, &'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const FLAGS: [Flag; 19] = [
    (Llvm, "emit-llvm", "The runtime code of a Wasm target as LLVM IR", "LLVM IR:", ".ll"),
    (Wasm, "wasm", "The runtime module of a Wasm target, and its deployer", "Wasm module:", ".wasm"),
    (Ssa, "emit-ssa", "The optimized SSA form", "SSA:", ".ssa"),
    (Assembly, "asm", "The instructions, with labels", "EVM assembly:", ".evm"),
    (LegacyAssembly, "asm-json", "The instructions as JSON", "EVM assembly:", "_evm.json"),
    (GasEstimates, "gas", "Upper bounds on gas", "Gas estimation:", "_gas.json"),
    (Creation(Opcodes), "opcodes", "The creation code as opcodes", "Opcodes:", ".opcode"),
    (Creation(Object), "bin", "The creation code in hex", "Binary:", ".bin"),
    (Runtime(Object), "bin-runtime", "The runtime code in hex", "Binary of the runtime part:", ".bin-runtime"),
    (Ir, "ir", "The code as Yul, before optimization", "IR:", ".yul"),
    (IrOptimized, "ir-optimized", "The code as Yul, after optimization", "Optimized IR:", "_opt.yul"),
    (MethodIdentifiers, "hashes", "The selector of each function", "Function signatures:", ".signatures"),
    (Metadata, "metadata", "The metadata", "Metadata:", "_meta.json"),
    (Abi, "abi", "The ABI", "Contract JSON ABI", ".abi"),
    (StorageLayout, "storage-layout", "The layout of storage", "Contract Storage Layout:", "_storage.json"),
    (TransientStorageLayout, "transient-storage-layout", "The layout of transient storage", "Contract Transient Storage Layout:", "_transient_storage.json"),
    (Devdoc, "devdoc", "The documentation for developers", "Developer Documentation", ".docdev"),
    (Userdoc, "userdoc", "The documentation for users", "User Documentation", ".docuser"),
    (Ast, "ast-compact-json", "The syntax tree of each file", "JSON AST (compact format):", "_json.ast"),
];

/// The outputs of `--combined-json`.
const COMBINED: [(&str, Artifact); 18] = [
    ("abi", Abi),
    ("asm", LegacyAssembly),
    ("ast", Ast),
    ("bin", Creation(Object)),
    ("bin-runtime", Runtime(Object)),
    ("devdoc", Devdoc),
    ("function-debug", Creation(FunctionDebugData)),
    ("function-debug-runtime", Runtime(FunctionDebugData)),
    ("generated-sources", Creation(GeneratedSources)),
    ("generated-sources-runtime", Runtime(GeneratedSources)),
    ("hashes", MethodIdentifiers),
    ("metadata", Metadata),
    ("opcodes", Creation(Opcodes)),
    ("srcmap", Creation(SourceMap)),
    ("srcmap-runtime", Runtime(SourceMap)),
    ("storage-layout", StorageLayout),
    ("transient-storage-layout", TransientStorageLayout),
    ("userdoc", Userdoc),
];

#[derive(Debug)]
pub(crate) struct Outputs {
    flags: Vec<Flag>,
    combined: Vec<(&'static str, Artifact)>,
    folder: Option<PathBuf>,
    overwrite: bool,
    pretty: bool,
}

impl Args for Outputs {
    fn augment_args(command: Command) -> Command {
        let switch =
            |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
        let others = [
            Arg::new("combined-json")
                .long("combined-json")
                .value_name("NAMES")
                .value_delimiter(',')
                .value_parser(COMBINED.map(|entry| entry.0))
                .help("These outputs in one JSON object"),
            Arg::new("output-dir")
                .long("output-dir")
                .short('o')
                .value_name("PATH")
                .value_parser(value_parser!(PathBuf))
                .help("Write a file for each output to this folder"),
            switch("overwrite", "Replace the files that are there"),
            switch("pretty-json", "Indent JSON"),
        ];
        command.args(
            FLAGS.map(|flag| switch(flag.1, flag.2)).into_iter().chain(others).map(|arg| arg.help_heading("Outputs")),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Outputs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Outputs, clap::Error> {
        let is_combined = |name| {
            matches.get_many::<String>("combined-json").is_some_and(|mut names| names.any(|given| given == name))
        };
        Ok(Outputs {
            flags: FLAGS.into_iter().filter(|flag| matches.get_flag(flag.1)).collect(),
            combined: COMBINED.into_iter().filter(|entry| is_combined(entry.0)).collect(),
            folder: matches.get_one("output-dir").cloned(),
            overwrite: matches.get_flag("overwrite"),
            pretty: matches.get_flag("pretty-json"),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|outputs| *self = outputs)
    }
}

impl Outputs {
    /// An object gives its code even if nothing is asked for.
    fn flags(&self, language: Language) -> Vec<Flag> {
        let is_deployer = |flag: &Flag| flag.0 == Creation(Object) && self.flags.iter().any(|it| it.0 == Wasm);
        let is_default = |flag: &Flag| {
            language != Language::Solidity && self.flags.is_empty() && matches!(flag.0, Assembly | Creation(Object))
        };
        FLAGS.into_iter().filter(|flag| self.flags.contains(flag) || is_default(flag) || is_deployer(flag)).collect()
    }

    pub(crate) fn artifacts(&self, language: Language) -> impl Iterator<Item = Artifact> {
        self.flags(language).into_iter().map(|flag| flag.0).chain(self.combined.iter().map(|entry| entry.1))
    }

    pub(crate) fn write(&self, output: &Output, input: &Input, out: &mut impl Write) -> Result<()> {
        // Each with what it belongs to, the name of its file, and its heading.
        let mut pieces: Vec<(String, String, &str, String)> = Vec::new();
        let flags = self.flags(input.language);
        if !self.combined.is_empty() {
            pieces.push((
                String::new(),
                "combined.json".to_owned(),
                "",
                self.json(&self.combine(output, input)?.to_string())?,
            ));
        }
        for (_, _, _, heading, ending) in flags.iter().filter(|flag| flag.0 == Ast) {
            for (file, tree) in output.sources.iter().filter_map(|(file, source)| Some((file, source.ast.as_ref()?))) {
                pieces.push((
                    file.clone(),
                    format!("{}{ending}", Path::new(file).file_name().unwrap_or_default().display()),
                    heading,
                    self.json(tree)?,
                ));
            }
        }
        for (owner, name, artifacts) in contracts(output) {
            for &(artifact, _, _, heading, ending) in &flags {
                let Some(json) = artifacts.json(artifact) else { continue };
                let text = match artifact {
                    MethodIdentifiers => serde_json::from_str::<BTreeMap<String, String>>(json.get())?
                        .iter()
                        .map(|(signature, selector)| format!("{selector}: {signature}\n"))
                        .collect(),
                    _ => artifacts.text(artifact).map_or_else(|| self.json(json.get()), Ok)?,
                };
                // The name of a Yul object is any text, and must not lead out of the folder.
                pieces.push((owner.clone(), format!("{}{ending}", name.replace(['/', '\\'], "_")), heading, text));
            }
        }
        if let Some(folder) = &self.folder {
            let file = |(_, name, _, text): (_, String, _, String)| {
                let bytes = if name.ends_with(".wasm") { const_hex::decode(text)? } else { text.into_bytes() };
                Ok((folder.join(name), bytes))
            };
            return self.write_files(folder, pieces.into_iter().map(file).collect::<Result<_>>()?);
        }
        for group in pieces.chunk_by(|a, b| a.0 == b.0) {
            if !group[0].0.is_empty() {
                writeln!(out, "\n======= {} =======", group[0].0)?;
            }
            group.iter().try_for_each(|(_, _, heading, text)| {
                writeln!(out, "{}", format!("{heading}\n{text}").trim_start_matches('\n'))
            })?;
        }
        Ok(())
    }

    pub(crate) fn write_files(&self, folder: &Path, files: Vec<(PathBuf, impl AsRef<[u8]>)>) -> Result<()> {
        for (index, (path, _)) in files.iter().enumerate().filter(|_| !self.overwrite) {
            ensure!(!path.exists(), "`{}` exists; give `--overwrite` to replace it", path.display());
            ensure!(
                files[..index].iter().all(|other| other.0 != *path),
                "two contracts would both be written to `{}`",
                path.display()
            );
        }
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
        files.iter().try_for_each(|(path, text)| files::write(path, text))
    }

    fn json(&self, text: &str) -> Result<String> {
        Ok(if self.pretty { serde_json::to_string_pretty(&parse(text)?)? } else { text.to_owned() })
    }

    fn combine(&self, output: &Output, input: &Input) -> Result<Value> {
        let mut combined = json!({ "contracts": {}, "version": ferrosol::long_version(input.options.release) });
        for (owner, _, artifacts) in contracts(output) {
            let given = self.combined.iter().filter_map(|&(key, artifact)| Some((key, artifacts.json(artifact)?)));
            combined["contracts"][owner] = given
                .map(|(key, json)| Ok((key.to_owned(), parse(json.get())?)))
                .collect::<Result<Map<_, _>>>()?
                .into();
        }
        if self.combined.iter().any(|entry| matches!(entry.1, Ast | Creation(SourceMap) | Runtime(SourceMap))) {
            combined["sourceList"] = output.sources.keys().cloned().collect();
        }
        for (file, source) in output.sources.iter().filter(|_| self.combined.iter().any(|entry| entry.1 == Ast)) {
            combined["sources"][file] =
                json!({ "AST": source.ast.as_deref().map(parse).transpose()?, "id": source.id });
        }
        Ok(combined)
    }
}

/// The depth of a tree is bounded by the parser, and not by JSON's usual limit.
fn parse(text: &str) -> Result<Value> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    Ok(serde::Deserialize::deserialize(&mut deserializer)?)
}

/// Each contract with its full name and its own.
fn contracts(output: &Output) -> impl Iterator<Item = (String, &str, &Artifacts)> {
    output.contracts.iter().flat_map(|(file, contracts)| {
        contracts.iter().map(move |(name, artifacts)| (format!("{file}:{name}"), name.as_str(), artifacts))
    })
}
