//! Snapshots of the outputs that `// outputs:` lists, for every contract and source.
//!
//! `// reach: N` lets `DUP` and `SWAP` reach only that deep, so that a small function spills.

use anyhow::Result;
use serde_json::Value;

use crate::data_file::{DataFile, directive};
use crate::request::{compile, ensure_compiled, request};

/// A JSON value that is no longer than this is printed on one line.
const MAX_LINE: usize = 100;

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let names = file.list("outputs")?;
    let reach = directive(&file.input, "reach").map(str::parse);
    let output = compile(&request(&file.input, &names), reach.transpose()?);
    ensure_compiled(&output)?;

    let contracts = members(&output["contracts"]).flat_map(|(_, file)| members(file));
    let mut found = String::new();
    for (owner, artifacts) in contracts.chain(members(&output["sources"])) {
        for name in &names {
            let pointer = format!("/{}", name.replace('.', "/"));
            if let Some(artifact) = artifacts.pointer(&pointer) {
                found += &format!("{owner} {name}:\n{}\n", render(artifact).trim_end());
            }
        }
    }
    Ok(found)
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn render(artifact: &Value) -> String {
    match artifact.as_str() {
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
