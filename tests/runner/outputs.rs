//! Snapshots of the outputs that `// outputs:` lists, for every contract and source.
//!
//! `// reach: N` lets `DUP` and `SWAP` reach only that deep, so that a small function spills.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::data_file::{DataFile, directive};
use crate::request::{compile, compile_with_solc, ensure_compiled, is_judged_by_solc, request};

/// The outputs that must equal solc's, when solc is at hand. The others describe ferrosol's own
/// code.
const SAME_AS_SOLC: &[&str] = &[
    "abi",
    "ast",
    "devdoc",
    "evm.methodIdentifiers",
    "storageLayout",
    "transientStorageLayout",
    "userdoc",
];

/// A JSON value that is no longer than this is printed on one line.
const MAX_LINE: usize = 160;

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let names = file.list("outputs")?;
    let reach = directive(&file.input, "reach").map(str::parse);
    let output = compile(&request(&file.input, &names), reach.transpose()?);
    ensure_compiled(&output)?;

    let mut judged = names.clone();
    judged.retain(|name| SAME_AS_SOLC.contains(name));
    if !judged.is_empty()
        && is_judged_by_solc(&file.input)
        && let Some(reference) = compile_with_solc(&request(&file.input, &judged))?
    {
        let ours = snapshot(&output, &judged);
        let theirs = snapshot(&reference, &judged);
        let difference = similar::TextDiff::from_lines(&theirs, &ours);
        let mut report = difference.unified_diff();
        ensure!(ours == theirs, "{}", report.header("solc", "ferrosol"));
    }
    Ok(snapshot(&output, &names))
}

fn snapshot(output: &Value, names: &[&str]) -> String {
    let contracts = members(&output["contracts"]).flat_map(|(_, file)| members(file));
    let mut text = String::new();
    for (owner, artifacts) in contracts.chain(members(&output["sources"])) {
        for name in names {
            let pointer = format!("/{}", name.replace('.', "/"));
            if let Some(artifact) = artifacts.pointer(&pointer) {
                text += &format!("{owner} {name}:\n{}\n", render(name, artifact).trim_end());
            }
        }
    }
    text
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn render(name: &str, artifact: &Value) -> String {
    match artifact.as_str() {
        Some(text) if name == "metadata" => indented(&serde_json::from_str(text).unwrap(), ""),
        Some(text) => text.to_owned(),
        None => indented(artifact, ""),
    }
}

/// Prints JSON with one member to a line, except that short values stay whole.
fn indented(value: &Value, indent: &str) -> String {
    let whole = value.to_string();
    if whole.len() <= MAX_LINE {
        return whole;
    }
    let inner = format!("{indent}  ");
    match value {
        Value::Array(items) => {
            let line = |item| format!("{inner}{}", indented(item, &inner));
            let lines: Vec<String> = items.iter().map(line).collect();
            format!("[\n{}\n{indent}]", lines.join(",\n"))
        }
        Value::Object(fields) => {
            let line = |(key, item)| format!("{inner}\"{key}\": {}", indented(item, &inner));
            let lines: Vec<String> = fields.iter().map(line).collect();
            format!("{{\n{}\n{indent}}}", lines.join(",\n"))
        }
        _ => whole,
    }
}
