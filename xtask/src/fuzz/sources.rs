//! Makes the `sources` of a request from a program's text: its own files, and those that it
//! imports from npm packages.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::workspace;

/// The name of the first source.
pub(super) const MAIN: &str = "main";

/// Splits `text` into files, and adds all that they import, directly or not.
pub(super) fn collect(text: &str) -> Result<Value> {
    let mut files = split(text);
    let mut pending: Vec<String> = files
        .iter()
        .flat_map(|(name, content)| imports(name, content))
        .collect();
    while let Some(name) = pending.pop() {
        // One of the program's own files is missing if the reducer has dropped it.
        if files.contains_key(&name) || !is_from_package(&name) {
            continue;
        }
        let path = workspace::path("xtask/contracts/node_modules").join(&name);
        let content = std::fs::read_to_string(path).with_context(|| {
            format!(
                "cannot read {name}: run `npm install --no-package-lock --prefix xtask/contracts`"
            )
        })?;
        pending.extend(imports(&name, &content));
        files.insert(name, content);
    }
    Ok(files
        .into_iter()
        .map(|(name, content)| (name, json!({ "content": content })))
        .collect())
}

/// Whether a source belongs to an npm package. The names of a program's own files have no folder.
pub(super) fn is_from_package(name: &str) -> bool {
    name.contains('/')
}

/// Splits the text at each line `// file: NAME`, and returns the content of each name.
fn split(text: &str) -> BTreeMap<String, String> {
    let mut files: BTreeMap<String, String> = BTreeMap::from([(MAIN.to_owned(), String::new())]);
    let mut name = MAIN;
    for line in text.split_inclusive('\n') {
        match line.strip_prefix("// file: ") {
            Some(next) => name = next.trim(),
            None => files.entry(name.to_owned()).or_default().push_str(line),
        }
    }
    files
}

/// The names of the sources that a file imports. Each import must be on a line of its own.
fn imports(importer: &str, content: &str) -> Vec<String> {
    let directives = content.lines().filter(|line| line.starts_with("import "));
    directives
        .filter_map(|line| line.split(['"', '\'']).nth(1))
        .map(|path| resolve(importer, path))
        .collect()
}

/// The name of the source that `importer` means by the import path `path`.
fn resolve(importer: &str, path: &str) -> String {
    if !path.starts_with('.') {
        return path.to_owned();
    }
    let mut segments: Vec<&str> = importer.split('/').collect();
    segments.pop();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

#[test]
fn splits_files_and_resolves_relative_imports() {
    let expected =
        json!({ "main": { "content": "import \"b\";\n" }, "b": { "content": "error E();\n" } });
    assert_eq!(
        collect("import \"b\";\n// file: b\nerror E();\n").unwrap(),
        expected
    );
    assert_eq!(
        imports(
            "p/q/r.sol",
            "import {A} from \"../s/t.sol\";\nimport './u.sol';"
        ),
        ["p/s/t.sol", "p/q/u.sol"]
    );
}
