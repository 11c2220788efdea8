//! A contract's bytes depend on its own sources and settings alone.

use std::num::NonZeroUsize;

use ferrosol::Options;
use serde_json::{Value, json};

struct NamedSource {
    name: String,
    text: String,
}

/// The Solidity execution tests that need no settings or further files.
fn execution_tests() -> Vec<NamedSource> {
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/execute")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().display().to_string();
        if !name.ends_with(".sol") {
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap();
        if !text.contains("// settings:") && !text.contains("// file:") {
            sources.push(NamedSource { name, text });
        }
    }
    sources
}

/// Returns the bytecode and metadata of the contracts in `selected_file`, which may be `*`.
fn build<'s>(
    sources: impl IntoIterator<Item = &'s NamedSource>,
    selected_file: &str,
    optimize: bool,
    jobs: usize,
) -> Value {
    // The request is built as text, since a JSON value would not keep the order of the sources.
    let members: Vec<String> = sources
        .into_iter()
        .map(|source| {
            format!(
                "{}:{}",
                json!(source.name),
                json!({ "content": source.text })
            )
        })
        .collect();
    let settings = json!({
        "optimizer": { "enabled": optimize },
        "outputSelection": { selected_file: { "*": [crate::BYTECODE, "metadata"] } },
    });
    let request = format!(
        r#"{{ "language": "Solidity", "settings": {settings}, "sources": {{ {} }} }}"#,
        members.join(",")
    );

    let options = Options {
        jobs: NonZeroUsize::new(jobs),
        ..Options::default()
    };
    let output = ferrosol::compile_json(request.as_bytes(), options, &ferrosol::NoFiles);
    assert!(!output.has_errors(), "{:?}", output.errors);
    serde_json::to_value(&output.contracts).unwrap()
}

#[test]
fn threads_order_and_other_files_change_nothing() {
    let sources = execution_tests();
    assert!(sources.len() > 3);
    for optimize in [false, true] {
        // These use `assert!`, because `assert_eq!` would print all the bytecode.
        let together = build(&sources, "*", optimize, 1);
        for jobs in [1, 2, 7] {
            let reversed = build(sources.iter().rev(), "*", optimize, jobs);
            assert!(reversed == together, "with {jobs} threads");
        }
        for source in &sources {
            let name = &source.name;
            let alone = build([source], "*", optimize, 2);
            assert!(alone[name] == together[name], "{name} alone");
        }
    }
}

#[test]
fn files_that_the_selection_does_not_reach_are_only_parsed() {
    let files = [
        ("a.sol", "contract A { function f() external {} }"),
        (
            "using.sol",
            "struct S { uint x; } library L {} using L for S global;
            using {g} for uint; function g(uint) {}",
        ),
        (
            "wrong.sol",
            "using Missing for uint; contract W is Unknown { uint x = true; }",
        ),
        (
            "next.sol",
            "pragma experimental next; import {Option} from std.option;
            function id<T>(T x) pure returns (T) { return x; }",
        ),
    ];
    let sources = files.map(|(name, text)| NamedSource {
        name: name.to_owned(),
        text: text.to_owned(),
    });
    assert!(build(&sources, "a.sol", true, 1) == build(&sources[..1], "*", true, 1));
}
