//! `--combined-json`: the selected outputs of all contracts in one object.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;
use ferrosol::{Output, Release};
use serde::Serialize;
use serde_json::value::RawValue;

use super::all_contracts;

/// The names that the flag accepts, which are also the keys in the JSON.
const KEYS: [(&str, Artifact); 18] = [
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

/// Parses one name of the flag's list. Before solc 0.8.10, `compact-format` selects the compact
/// syntax tree. ferrosol has no other, so that name is accepted and has no effect.
pub(super) fn key_parser() -> PossibleValuesParser {
    let keys = KEYS.iter().map(|&(key, _)| PossibleValue::new(key));
    PossibleValuesParser::new(keys.chain([PossibleValue::new("compact-format").hide(true)]))
}

/// The end of `--help`. py-solc-x reads the keys from a line of exactly this form.
pub(crate) fn help() -> String {
    format!(
        "Every output in one JSON object:\n  --combined-json {}",
        KEYS.map(|(key, _)| key).join(",")
    )
}

/// The entries of [`KEYS`] that the user has named.
pub(super) fn selected(names: &[String]) -> Vec<(&'static str, Artifact)> {
    KEYS.into_iter()
        .filter(|(key, _)| names.iter().any(|name| name == key))
        .collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CombinedJson<'o> {
    /// The outputs of each contract, by its qualified name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    contracts: BTreeMap<String, BTreeMap<&'static str, &'o RawValue>>,
    /// The names of the sources, if some output refers to them by index.
    #[serde(skip_serializing_if = "Option::is_none")]
    source_list: Option<Vec<&'o str>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    sources: BTreeMap<&'o str, SourceTree<'o>>,
    version: String,
}

#[derive(Serialize)]
struct SourceTree<'o> {
    #[serde(rename = "AST")]
    ast: &'o RawValue,
    id: u32,
}

/// Builds the combined object for the outputs that `names` selects.
pub(super) fn to_json(names: &[String], output: &Output, release: Release) -> Result<String> {
    let selected = selected(names);
    let is_selected = |wanted| selected.iter().any(|&(_, artifact)| artifact == wanted);

    let mut contracts = BTreeMap::new();
    for contract in all_contracts(output) {
        let mut members = BTreeMap::new();
        for &(key, artifact) in &selected {
            if let Some(json) = contract.artifacts.json(artifact)
                && json.get() != "null"
            {
                members.insert(key, json);
            }
        }
        contracts.insert(contract.qualified_name(), members);
    }

    let mut sources = BTreeMap::new();
    if is_selected(Ast) {
        for (file, source) in &output.sources {
            if let Some(ast) = &source.ast {
                let ast = serde_json::from_str(ast)?;
                sources.insert(file.as_str(), SourceTree { ast, id: source.id });
            }
        }
    }

    let refers_to_sources = [Ast, Creation(SourceMap), Runtime(SourceMap)]
        .into_iter()
        .any(is_selected);
    let source_list =
        refers_to_sources.then(|| output.sources.keys().map(String::as_str).collect());
    let version = ferrosol::long_version(release);
    let combined = CombinedJson {
        contracts,
        source_list,
        sources,
        version,
    };
    Ok(serde_json::to_string(&combined)?)
}
