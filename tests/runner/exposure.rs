//! Lists what the exposure analysis finds for each external function of `C`. The verdict is read
//! from the attributes of the function's entry point in the IR.

use anyhow::{Context, Result};
use serde_json::json;

use crate::data_file::DataFile;
use crate::request::{compile, ensure_compiled, request};

pub(crate) fn run(file: &DataFile) -> Result<String> {
    let mut request = request(&file.input, &["ssa", "evm.methodIdentifiers"]);
    // No optional pass runs, so entry points with equal code stay apart.
    request["settings"]["optimizer"] = json!({ "enabled": true, "passes": [] });
    let output = compile(&request, None);
    ensure_compiled(&output)?;

    let contract = &output["contracts"]["main"]["C"];
    let signatures = contract["evm"]["methodIdentifiers"].as_object().unwrap();
    let mut names: Vec<&str> = signatures
        .keys()
        .map(|signature| signature.split('(').next().unwrap())
        .collect();
    names.sort_by_key(|name| file.input.find(&format!("function {name}(")));

    let ssa = contract["ssa"].as_str().unwrap();
    let mut found = String::new();
    for name in names {
        let header = ssa.lines().find(|line| starts_entry_point(line, name));
        let header = header.with_context(|| format!("{name} has no entry point"))?;
        found += &format!("{name}: {}\n", verdict(header));
    }
    Ok(found)
}

fn starts_entry_point(line: &str, name: &str) -> bool {
    let rest = line.strip_prefix(&format!("fn @{name}"));
    rest.is_some_and(|rest| rest.starts_with(['_', '(']) && rest.contains("() inline_never"))
}

fn verdict(header: &str) -> &'static str {
    if header.contains("unsafe_memory") {
        "exposed, with the heap at 0x80"
    } else if header.contains("_memory") {
        "exposed"
    } else {
        "bounded"
    }
}
