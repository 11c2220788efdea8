//! The outputs that are JSON in Standard JSON and lines of text on the command line.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use ferrosol::{Artifact, Artifacts};
use ferrosol_target::keccak256;
use serde::Deserialize;

use crate::link;

#[derive(Deserialize)]
struct AbiEntry {
    r#type: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    inputs: Vec<Parameter>,
    #[serde(default)]
    anonymous: bool,
}

#[derive(Deserialize)]
struct Parameter {
    r#type: String,
    components: Option<Vec<Parameter>>,
}

/// The types as a signature has them, in parentheses.
fn type_list(parameters: &[Parameter]) -> String {
    let spell = |parameter: &Parameter| match &parameter.components {
        Some(components) => parameter
            .r#type
            .replacen("tuple", &type_list(components), 1),
        None => parameter.r#type.clone(),
    };
    format!(
        "({})",
        parameters.iter().map(spell).collect::<Vec<_>>().join(",")
    )
}

/// The selectors of the functions, and then those of the errors and events. An anonymous event has none.
pub(super) fn hashes(artifacts: &Artifacts) -> Result<String> {
    let mut text = String::new();
    let functions: BTreeMap<String, String> = artifacts
        .parse(Artifact::MethodIdentifiers)
        .unwrap_or_default();
    for (signature, selector) in functions {
        writeln!(text, "{selector}: {signature}")?;
    }
    // The compiler bounds the nesting of structs, at more than JSON's usual limit.
    let mut abi = serde_json::Deserializer::from_str(
        artifacts
            .json(Artifact::Abi)
            .context("there is no ABI")?
            .get(),
    );
    abi.disable_recursion_limit();
    let entries = Vec::<AbiEntry>::deserialize(&mut abi)?;
    for (kind, heading, selector_bytes) in [
        ("error", "Error signatures:", 4),
        ("event", "Event signatures:", 32),
    ] {
        let of_kind = entries
            .iter()
            .filter(|entry| entry.r#type == kind && !entry.anonymous);
        let mut signatures: Vec<String> = of_kind
            .map(|entry| entry.name.clone() + &type_list(&entry.inputs))
            .collect();
        signatures.sort();
        signatures.dedup();
        if !signatures.is_empty() {
            writeln!(text, "\n{heading}")?;
        }
        for signature in signatures {
            writeln!(
                text,
                "{}: {signature}",
                const_hex::encode(&keccak256(&signature)[..selector_bytes])
            )?;
        }
    }
    Ok(text)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Estimates {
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

/// A contract without code has no estimates.
pub(super) fn gas(artifacts: &Artifacts) -> Result<String> {
    let estimates: Estimates = artifacts.parse(Artifact::GasEstimates).unwrap_or_default();
    let mut text = String::new();
    if let Some(CreationCost {
        execution_cost,
        code_deposit_cost,
        total_cost,
    }) = estimates.creation
    {
        writeln!(
            text,
            "construction:\n   {execution_cost} + {code_deposit_cost} = {total_cost}"
        )?;
    }
    if !estimates.external.is_empty() {
        writeln!(text, "external:")?;
    }
    for (signature, cost) in &estimates.external {
        writeln!(
            text,
            "   {}:\t{cost}",
            if signature.is_empty() {
                "fallback"
            } else {
                signature
            }
        )?;
    }
    Ok(text)
}

#[derive(Deserialize)]
struct Extent {
    start: usize,
}

/// What follows unlinked code: for each placeholder in turn, a comment that names its library.
pub(super) fn link_hints(artifacts: &Artifacts, references: Artifact) -> String {
    let by_file: BTreeMap<String, BTreeMap<String, Vec<Extent>>> =
        artifacts.parse(references).unwrap_or_default();
    let mut hints = BTreeMap::new();
    for (file, libraries) in &by_file {
        for (name, extents) in libraries {
            let hint = link::hint(&format!("{file}:{name}"));
            hints.extend(extents.iter().map(|extent| (extent.start, hint.clone())));
        }
    }
    if hints.is_empty() {
        return String::new();
    }
    format!("\n\n{}", hints.into_values().collect::<Vec<_>>().join("\n"))
}
