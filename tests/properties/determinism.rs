//! A contract's bytes depend on its own sources and settings alone.

use std::num::NonZeroUsize;

use ferrosol::Options;
use serde_json::{Value, json};

/// The programs among the execution tests that need no settings of their own.
fn programs() -> Vec<(String, String)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/execute"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let programs = entries.map(|path| {
        (
            path.file_name().unwrap().display().to_string(),
            std::fs::read_to_string(path).unwrap(),
        )
    });
    programs
        .filter(|(name, text)| {
            name.ends_with(".sol") && !text.contains("// settings:") && !text.contains("// file:")
        })
        .collect()
}

fn build<'p>(
    programs: impl Iterator<Item = &'p (String, String)>,
    selected: &str,
    optimize: bool,
    jobs: usize,
) -> Value {
    let sources: Vec<String> = programs
        .map(|(name, text)| format!("{}:{}", json!(name), json!({ "content": text })))
        .collect();
    let settings = json!({ "optimizer": { "enabled": optimize }, "outputSelection": { selected: { "*": ["evm.bytecode.object", "metadata"] } } });
    let request = format!(
        r#"{{ "language": "Solidity", "settings": {settings}, "sources": {{ {} }} }}"#,
        sources.join(",")
    );
    let output = ferrosol::compile_json(
        request.as_bytes(),
        Options {
            jobs: NonZeroUsize::new(jobs),
            ..Options::default()
        },
        &ferrosol::NoFiles,
    );
    assert!(!output.has_errors(), "{:?}", output.errors);
    serde_json::to_value(&output.contracts).unwrap()
}

#[test]
fn threads_order_and_other_files_change_nothing() {
    let programs = programs();
    assert!(programs.len() > 3);
    for optimize in [false, true] {
        let together = build(programs.iter(), "*", optimize, 1);
        for jobs in [1, 2, 7] {
            assert!(
                build(programs.iter().rev(), "*", optimize, jobs) == together,
                "with {jobs} threads"
            );
        }
        for program @ (name, _) in &programs {
            assert!(
                build([program].into_iter(), "*", optimize, 2)[name] == together[name],
                "{name} alone"
            );
        }
    }
}

#[test]
fn files_that_the_selection_does_not_reach_are_only_parsed() {
    let programs = [
        ("a.sol", "contract A { function f() external {} }"),
        ("using.sol", "struct S { uint x; } library L {} using L for S global; using {g} for uint; function g(uint) {}"),
        ("wrong.sol", "using Missing for uint; contract W is Unknown { uint x = true; }"),
        ("next.sol", "pragma experimental next; import {Option} from std.option; function id<T>(T x) pure returns (T) { return x; }"),
    ]
    .map(|(name, text)| (name.to_owned(), text.to_owned()));
    assert!(build(programs.iter(), "a.sol", true, 1) == build(programs[..1].iter(), "*", true, 1));
}
