//! The guide to the next language agrees with the compiler.

use std::collections::BTreeSet;

use serde_json::json;

const GUIDE: &str = include_str!("../../docs/next.md");

#[test]
fn every_example_compiles() {
    let examples: Vec<&str> = GUIDE
        .split("```solidity\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(examples.len() >= 12);
    for example in examples {
        let source = format!("pragma experimental next;\n{example}");
        let mut request = crate::request("Solidity", &source, json!({}), &["*"]);
        request["settings"]["outputSelection"]["*"][""] = json!(["ast"]);
        crate::compile(&request);
    }
}

/// Finds ferrosol's own error codes, which have five digits, wherever they follow `prefix`.
fn codes_after(prefix: &str, text: &str) -> BTreeSet<u32> {
    text.split(prefix)
        .filter_map(|rest| rest.get(..5)?.parse().ok())
        .filter(|&code| code > 20_000)
        .collect()
}

#[test]
fn the_documented_codes_are_those_that_are_tested() {
    let mut documented = codes_after("(", GUIDE);
    documented.extend(codes_after("| ", include_str!("../../docs/limits.md")));

    let mut tests = String::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/codes")).unwrap() {
        tests += &std::fs::read_to_string(entry.unwrap().path()).unwrap();
    }
    assert_eq!(documented, codes_after("// case: ", &tests));
}
