//! Compares the outputs that do not depend on code with solc's, over solc's cases and the projects.

use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::answers::{ensure_compiled, members};
use crate::test_bed;
use crate::workspace::{self, LATEST_RELEASE};

const CONTRACT_OUTPUTS: [&str; 6] = [
    "abi",
    "evm.methodIdentifiers",
    "storageLayout",
    "transientStorageLayout",
    "devdoc",
    "userdoc",
];
/// The share of files whose AST must be equal. All other outputs must be equal in every file.
const MIN_EQUAL_TREES: f64 = 0.995;

struct NamedRequest {
    name: String,
    request: Value,
}

pub(super) fn check(_: &Path) -> Result<()> {
    let mut solc = workspace::start_solc()?;
    let mut files = 0_u32;
    let mut unequal_trees = 0_u32;
    let mut unequal_contracts = 0_u32;
    for NamedRequest { name, request } in requests()? {
        let expected = solc.compile(&request)?;
        if ensure_compiled(&expected).is_err() {
            continue;
        }
        let found = workspace::ask_ferrosol(&request, LATEST_RELEASE)?;
        for (file, _) in members(&expected["sources"]) {
            files += 1;
            for (section, count) in [
                ("sources", &mut unequal_trees),
                ("contracts", &mut unequal_contracts),
            ] {
                let theirs = &expected[section][file];
                let ours = &found[section][file];
                if theirs != ours {
                    *count += 1;
                    println!("{name} {file} {}", first_difference(theirs, ours, section));
                }
            }
        }
    }

    let equal_trees = 1.0 - f64::from(unequal_trees) / f64::from(files);
    println!(
        "{files} files: the AST is equal in {:.2}%; the other outputs differ in {unequal_contracts}",
        100.0 * equal_trees
    );
    ensure!(
        files > 0 && equal_trees >= MIN_EQUAL_TREES && unequal_contracts == 0,
        "too many outputs differ"
    );
    Ok(())
}

fn requests() -> Result<Vec<NamedRequest>> {
    let selection = json!({ "*": { "*": CONTRACT_OUTPUTS, "": ["ast"] } });
    let mut requests = Vec::new();
    let mut add = |name: &str, sources: Map<String, Value>, remappings: &Value| {
        let mut settings = json!({ "outputSelection": selection });
        if !remappings.is_null() {
            settings["remappings"] = remappings.clone();
        }
        let request = json!({ "language": "Solidity", "sources": sources, "settings": settings });
        requests.push(NamedRequest {
            name: name.to_owned(),
            request,
        });
    };

    for suite in ["execute", "diagnose"] {
        for line in test_bed::conformance_cases(suite)?.lines() {
            let case: Value = serde_json::from_str(line)?;
            if case["language"] == "Yul" || !case["excluded"].is_null() {
                continue;
            }
            let sources = members(&case["sources"])
                .map(|(file, text)| (file.clone(), json!({ "content": text })));
            add(
                case["name"].as_str().unwrap_or_default(),
                sources.collect(),
                &Value::Null,
            );
        }
    }

    // There is only one release of solc to compare with, so the projects' pragmas must admit it.
    let pragma = Regex::new("pragma solidity [^;]*;")?;
    for project in test_bed::projects()? {
        let mut sources = Map::new();
        for (file, source) in members(&project.request["sources"]) {
            let text = source["content"].as_str().unwrap_or_default();
            let text = pragma.replace_all(text, "pragma solidity ^0.8.0;");
            sources.insert(file.clone(), json!({ "content": text }));
        }
        add(
            &project.name,
            sources,
            &project.request["settings"]["remappings"],
        );
    }
    Ok(requests)
}

/// Describes the first place where two unequal values differ. In the AST, the path starts at the
/// innermost node.
fn first_difference(expected: &Value, found: &Value, path: &str) -> String {
    if let (Value::Object(theirs), Value::Object(ours)) = (expected, found) {
        for key in theirs.keys().chain(ours.keys()) {
            if theirs.get(key) != ours.get(key) {
                let owner = expected["nodeType"].as_str().unwrap_or(path);
                return first_difference(&expected[key], &found[key], &format!("{owner}.{key}"));
            }
        }
    }
    if let (Value::Array(theirs), Value::Array(ours)) = (expected, found)
        && theirs.len() == ours.len()
        && let Some((theirs, ours)) = theirs
            .iter()
            .zip(ours)
            .find(|(theirs, ours)| theirs != ours)
    {
        return first_difference(theirs, ours, path);
    }
    format!(
        "{path}: solc has {:.200}, ferrosol {:.200}",
        expected.to_string(),
        found.to_string()
    )
}
