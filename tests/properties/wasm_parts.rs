//! In a Wasm build, the EVM back end compiles exactly those objects that are EVM code.

use ferrosol::Options;
use serde_json::{Value, json};

use crate::wasm::has_llvm;
use crate::{BYTECODE, bytecode, compile, count_occurrences, join, repeat_numbered, request};

fn stylus(language: &str, source: &str) -> Value {
    let settings = json!({ "target": "stylus", "optimizer": { "enabled": true } });
    compile(&request(language, source, settings, &[BYTECODE]))
}

#[test]
fn a_constructor_that_never_deploys_can_hold_other_code() {
    if !has_llvm() {
        return;
    }
    let source = "
        contract Probe { function id() external pure returns (uint256) { return 0xabcdef01; } }
        contract Lens {
            constructor() {
                bytes memory code = type(Probe).runtimeCode;
                assembly { revert(add(code, 32), mload(code)) }
            }
        }";
    let code = bytecode(&stylus("Solidity", source), "Lens");
    assert_eq!(count_occurrences(&code, &[0xab, 0xcd, 0xef, 0x01]), 1);
}

#[test]
fn a_constructor_with_verbatim_is_not_rejected_for_the_optimizer_s_sake() {
    if !has_llvm() {
        return;
    }
    // Reusing these products would keep more values alive than the stack can reach.
    let store = |slot: usize| {
        let offset = 32 * (slot % 20);
        format!(
            "sstore({slot}, mul(calldataload({offset}), calldataload({})))",
            offset + 1
        )
    };
    let source = format!(
        r#"object "C" {{
            code {{
                verbatim_0i_0o(hex"5b5b5b")
                {}
                datacopy(0, dataoffset("Program"), datasize("Program"))
                return(0, datasize("Program"))
            }}
            object "Program" {{ code {{ sstore(0, 1) }} }}
        }}"#,
        join(40, "\n", store)
    );
    let code = bytecode(&stylus("Yul", &source), "C");
    assert!(count_occurrences(&code, &[0x5b; 3]) > 0);
}

#[test]
fn modules_that_double_at_each_level_are_rejected_before_any_is_built() {
    let link = "contract C@ { constructor() { new C#(); } function f() external { new C#(); } }";
    let source = format!("contract C0 {{}} {}", repeat_numbered(link, 24));
    let request = request(
        "Solidity",
        &source,
        json!({ "target": "ewasm" }),
        &["irOptimized"],
    );
    let output = crate::try_compile(&request, Options::default());
    assert!(
        output
            .errors
            .iter()
            .any(|error| error.text.contains("16 MiB"))
    );
}
