//! Finds the places to edit in a source file, by the compiler's own AST.

use std::ops::Range;

use anyhow::{Context, Result};
use ferrosol::{Options, Release};
use serde_json::{Value, json};

/// One file of a request, with its AST.
pub(super) struct ParsedFile {
    pub name: String,
    pub text: String,
    ast: Value,
}

impl ParsedFile {
    pub(super) fn new(request: &Value, name: &str, release: Release) -> Result<ParsedFile> {
        let source = &request["sources"][name];
        let text = source["content"].as_str().context("a source has no text")?;

        let mut settings = json!({
            "stopAfter": "parsing",
            "outputSelection": {"*": {"": ["ast"]}},
        });
        if let Some(remappings) = request["settings"].get("remappings") {
            settings["remappings"] = remappings.clone();
        }
        let request =
            json!({"language": "Solidity", "sources": {name: source}, "settings": settings});
        let options = Options {
            release,
            ..Options::default()
        };
        let mut answer = crate::compile(&request, options)?;
        Ok(ParsedFile {
            name: name.to_owned(),
            text: text.to_owned(),
            ast: answer["sources"][name]["ast"].take(),
        })
    }

    /// All nodes of these types.
    pub(super) fn nodes(&self, types: &[&str]) -> Vec<&Value> {
        nodes_within(&self.ast, types)
    }

    /// The text with another in place of a range.
    pub(super) fn replaced(&self, range: Range<usize>, replacement: &str) -> String {
        let mut text = self.text.clone();
        text.replace_range(range, replacement);
        text
    }
}

/// The nodes of these types that `root` is or contains.
pub(super) fn nodes_within<'v>(root: &'v Value, types: &[&str]) -> Vec<&'v Value> {
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => {
                if types.iter().any(|&wanted| value["nodeType"] == wanted) {
                    found.push(value);
                }
                pending.extend(members.values());
            }
            _ => {}
        }
    }
    found
}

/// The bytes of a node, which the AST gives as `start:length:file`.
pub(super) fn range_of(node: &Value) -> Range<usize> {
    let location = node["src"].as_str().expect("a node has a location");
    let mut numbers = location.split(':').map(str::parse::<usize>);
    let (Some(Ok(start)), Some(Ok(length))) = (numbers.next(), numbers.next()) else {
        panic!("`{location}` is no location");
    };
    start..start + length
}

/// The names of a request's sources.
pub(super) fn file_names(request: &Value) -> Result<Vec<String>> {
    let sources = request["sources"].as_object().context("no sources")?;
    Ok(sources.keys().cloned().collect())
}
