//! `--combined-json`: the chosen outputs of all contracts in one object.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use ferrosol::Artifact::{self, *};
use ferrosol::CodePart::*;
use ferrosol::{Output, Release};
use serde::Serialize;
use serde_json::value::RawValue;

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

/// Before 0.8.10, `compact-format` chooses the form of the syntax tree that is the only one here.
pub(super) fn key_parser() -> PossibleValuesParser {
    let keys = KEYS.iter().map(|&(key, _)| PossibleValue::new(key));
    PossibleValuesParser::new(keys.chain([PossibleValue::new("compact-format").hide(true)]))
}

/// The end of `--help`. py-solc-x reads the keys from a line of just this shape.
pub(crate) fn help() -> String {
    format!(
        "Every output in one JSON object:\n  --combined-json {}",
        KEYS.map(|(key, _)| key).join(",")
    )
}

pub(super) fn chosen(keys: &[String]) -> Vec<(&'static str, Artifact)> {
    KEYS.into_iter()
        .filter(|(key, _)| keys.iter().any(|given| given == key))
        .collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Combined<'o> {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    contracts: BTreeMap<String, BTreeMap<&'static str, &'o RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_list: Option<Vec<&'o str>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    sources: BTreeMap<&'o str, Source<'o>>,
    version: String,
}

#[derive(Serialize)]
struct Source<'o> {
    #[serde(rename = "AST")]
    ast: &'o RawValue,
    id: u32,
}

pub(super) fn json(keys: &[String], output: &Output, release: Release) -> Result<String> {
    let chosen = chosen(keys);
    let mut contracts = BTreeMap::new();
    for (file, name, artifacts) in super::contracts(output) {
        let members = chosen
            .iter()
            .filter_map(|&(key, artifact)| Some((key, artifacts.json(artifact)?)));
        contracts.insert(
            format!("{file}:{name}"),
            members.filter(|(_, json)| json.get() != "null").collect(),
        );
    }
    let mut sources = BTreeMap::new();
    if chosen.iter().any(|&(_, artifact)| artifact == Ast) {
        for (file, source) in &output.sources {
            if let Some(ast) = &source.ast {
                sources.insert(
                    file.as_str(),
                    Source {
                        ast: serde_json::from_str(ast)?,
                        id: source.id,
                    },
                );
            }
        }
    }
    let refers_to_sources = chosen
        .iter()
        .any(|key| matches!(key.1, Ast | Creation(SourceMap) | Runtime(SourceMap)));
    let source_list =
        refers_to_sources.then(|| output.sources.keys().map(String::as_str).collect());
    Ok(serde_json::to_string(&Combined {
        contracts,
        source_list,
        sources,
        version: ferrosol::long_version(release),
    })?)
}
