//! The guide to the next language agrees with the compiler.

use std::collections::BTreeSet;

use ferrosol::Options;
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
        let sources =
            json!({ "main": { "content": format!("pragma experimental next;\n{example}") } });
        let settings = json!({ "outputSelection": { "*": { "*": ["*"], "": ["ast"] } } });
        crate::compile(
            &json!({ "language": "Solidity", "sources": sources, "settings": settings }),
            Options::default(),
        );
    }
}

#[test]
fn the_codes_that_it_lists_are_those_that_are_tested() {
    let codes = |text: &str, mark: &str| -> BTreeSet<u32> {
        text.split(mark)
            .filter_map(|rest| rest.get(..5)?.parse().ok())
            .filter(|&code| code > 20_000)
            .collect()
    };
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/codes")).unwrap();
    let tests: String = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert_eq!(
        &codes(GUIDE, "(") | &codes(include_str!("../../docs/limits.md"), "| "),
        codes(&tests, "// case: ")
    );
}
