//! The outputs that are JSON in Standard JSON and lines of text on the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result};
use ferrosol::{Artifact, Artifacts, CodePart};
use ferrosol_target::keccak256;
use serde::Deserialize;

use crate::link;

const SELECTOR_BYTES: usize = 4;
const TOPIC_BYTES: usize = 32;

/// The part of an ABI entry that `--hashes` needs.
///
/// `alloy-json-abi` cannot take its place, because it rejects an array length of 2^64 or more,
/// which the result of a getter can have.
#[derive(Deserialize)]
struct HashedAbiEntry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<HashedParameter>,
    #[serde(default)]
    anonymous: bool,
}

#[derive(Deserialize)]
struct HashedParameter {
    /// For a struct this is `tuple`, followed by any array dimensions.
    r#type: String,
    components: Option<Vec<HashedParameter>>,
}

impl HashedAbiEntry {
    fn signature(&self) -> String {
        format!("{}{}", self.name, type_list(&self.inputs))
    }
}

impl HashedParameter {
    fn canonical_type(&self) -> String {
        match &self.components {
            Some(components) => self.r#type.replacen("tuple", &type_list(components), 1),
            None => self.r#type.clone(),
        }
    }
}

/// The canonical types in parentheses, as a signature has them.
fn type_list(parameters: &[HashedParameter]) -> String {
    let types: Vec<String> = parameters
        .iter()
        .map(HashedParameter::canonical_type)
        .collect();
    format!("({})", types.join(","))
}

/// The text of `--hashes`: the selectors of the functions and errors, and the topics of the events.
/// An anonymous event has no topic, and is left out.
pub(super) fn hashes(artifacts: &Artifacts) -> Result<String> {
    let mut text = String::new();
    let functions: BTreeMap<String, String> = artifacts
        .parse(Artifact::MethodIdentifiers)
        .unwrap_or_default();
    for (signature, selector) in functions {
        writeln!(text, "{selector}: {signature}")?;
    }

    let mut errors = BTreeSet::new();
    let mut events = BTreeSet::new();
    for entry in parse_abi(artifacts)? {
        if entry.r#type == "error" {
            errors.insert(entry.signature());
        } else if entry.r#type == "event" && !entry.anonymous {
            events.insert(entry.signature());
        }
    }
    write_hashes(&mut text, "Error signatures:", &errors, SELECTOR_BYTES)?;
    write_hashes(&mut text, "Event signatures:", &events, TOPIC_BYTES)?;
    Ok(text)
}

fn parse_abi(artifacts: &Artifacts) -> Result<Vec<HashedAbiEntry>> {
    let json = artifacts.json(Artifact::Abi).context("there is no ABI")?;
    let mut deserializer = serde_json::Deserializer::from_str(json.get());
    // The compiler limits how deeply structs nest, and its limit is higher than serde_json's.
    deserializer.disable_recursion_limit();
    Ok(Vec::deserialize(&mut deserializer)?)
}

/// Appends a section that lists each signature with the first `length` bytes of its hash.
fn write_hashes(
    text: &mut String,
    heading: &str,
    signatures: &BTreeSet<String>,
    length: usize,
) -> Result<()> {
    if !signatures.is_empty() {
        writeln!(text, "\n{heading}")?;
    }
    for signature in signatures {
        let hash = const_hex::encode(&keccak256(signature)[..length]);
        writeln!(text, "{hash}: {signature}")?;
    }
    Ok(())
}

/// The part of `evm.gasEstimates` that `--gas` prints.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedEstimates {
    creation: Option<CreationCost>,
    external: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreationCost {
    execution_cost: String,
    code_deposit_cost: String,
    total_cost: String,
}

/// The text of `--gas`. It is empty for a contract without code.
pub(super) fn gas(artifacts: &Artifacts) -> Result<String> {
    let estimates: PrintedEstimates = artifacts.parse(Artifact::GasEstimates).unwrap_or_default();
    let mut text = String::new();
    if let Some(cost) = estimates.creation {
        writeln!(text, "construction:")?;
        writeln!(
            text,
            "   {} + {} = {}",
            cost.execution_cost, cost.code_deposit_cost, cost.total_cost
        )?;
    }
    if !estimates.external.is_empty() {
        writeln!(text, "external:")?;
    }
    for (signature, cost) in &estimates.external {
        let name = if signature.is_empty() {
            "fallback"
        } else {
            signature
        };
        writeln!(text, "   {name}:\t{cost}")?;
    }
    Ok(text)
}

/// Where a placeholder lies in the code, as `linkReferences` gives it.
#[derive(Deserialize)]
struct PlaceholderOffset {
    start: usize,
}

/// The comments that follow unlinked code: one for each placeholder, in the order of the code. The
/// text is empty unless `artifact` is bytecode with placeholders.
pub(super) fn link_hints(artifacts: &Artifacts, artifact: Artifact) -> String {
    let references = match artifact {
        Artifact::Creation(CodePart::Object) => Artifact::Creation(CodePart::LinkReferences),
        Artifact::Runtime(CodePart::Object) => Artifact::Runtime(CodePart::LinkReferences),
        _ => return String::new(),
    };
    let by_file: BTreeMap<String, BTreeMap<String, Vec<PlaceholderOffset>>> =
        artifacts.parse(references).unwrap_or_default();
    let mut hints_by_offset = BTreeMap::new();
    for (file, libraries) in &by_file {
        for (name, offsets) in libraries {
            let hint = link::hint(&format!("{file}:{name}"));
            for offset in offsets {
                hints_by_offset.insert(offset.start, hint.clone());
            }
        }
    }
    if hints_by_offset.is_empty() {
        return String::new();
    }
    let hints: Vec<String> = hints_by_offset.into_values().collect();
    format!("\n\n{}", hints.join("\n"))
}
