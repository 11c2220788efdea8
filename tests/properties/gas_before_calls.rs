//! A call that forwards all gas has its `GAS` directly before it, as in solc's code. The bundlers of
//! ERC-4337 reject validation code that uses `GAS` in any other way.

use std::fs;

use ferrosol::Options;
use serde_json::json;

const CALLS: [&str; 4] = ["call", "callcode", "delegatecall", "staticcall"];

/// Checks every `GAS` in the builds of a source that reads the gas only for calls. Returns their
/// number, which is zero if the source does not compile.
fn count_checked(name: &str, source: &str) -> usize {
    let mut count = 0;
    for runs in [None, Some(1), Some(200)] {
        let settings = json!({
            "optimizer": { "enabled": runs.is_some(), "runs": runs.unwrap_or(200) },
            "debug": { "debugInfo": [] },
        });
        let request = crate::request("Solidity", source, settings, &["evm.assembly"]);
        let output = crate::to_json(&crate::try_compile(&request, Options::default()));
        let Some(contracts) = output["contracts"]["main"].as_object() else {
            continue;
        };
        for contract in contracts.values() {
            let assembly = contract["evm"]["assembly"].as_str().unwrap_or_default();
            let lines: Vec<&str> = assembly.lines().map(str::trim).collect();
            for &[_, next] in lines.array_windows().filter(|[line, _]| *line == "gas") {
                assert!(
                    CALLS.contains(&next),
                    "{name} with {runs:?} has `gas {next}`"
                );
                count += 1;
            }
        }
    }
    count
}

#[test]
fn the_programs_of_the_execution_tests_keep_them_together() {
    let mut count = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/execute")).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        if !source.contains("gasleft") && !source.contains("gas()") {
            count += count_checked(&path.display().to_string(), &source);
        }
    }
    assert!(count > 100, "only {count} calls have been checked");
}

/// The calls differ in their gas and agree in all that follows, which invites sharing from the call
/// on.
#[test]
fn shared_code_does_not_start_between_them() {
    let function = |index: usize| {
        let gas = if index.is_multiple_of(2) {
            "gas()"
        } else {
            "50000"
        };
        format!(
            "function f{index}(address a) external {{ assembly {{
                sstore({index}, a)
                let ok := call({gas}, a, 0, 0, {index}, 0, 32)
                sstore(100, add(mload(0), ok)) sstore(101, caller()) sstore(102, timestamp())
            }} }}"
        )
    };
    let functions: String = (0..8).map(function).collect();
    let source = format!("contract C {{ {functions} }}");
    assert!(count_checked("the relays", &source) > 0);
}
