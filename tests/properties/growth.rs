//! Programs that a naive compiler would expand exponentially get small code that works.

use ferrosol_chain::{Chain, Status};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

use crate::{BYTECODE, bytecode, calldata, contract, deploy, function, repeat_numbered};

fn compile(source: &str, optimize: bool, via_ir: bool, output: &str) -> Value {
    let settings = json!({
        "optimizer": { "enabled": optimize },
        "viaIR": via_ir,
        "experimental": true,
    });
    crate::compile(&crate::request("Solidity", source, settings, &[output]))
}

/// Asserts that under every setting the code has at most `max_bytes`, and `f(1)` is `expected`.
fn check(source: &str, max_bytes: usize, expected: U256) {
    for (optimize, via_ir) in [(false, false), (false, true), (true, false), (true, true)] {
        let output = compile(source, optimize, via_ir, BYTECODE);
        let size = bytecode(&output, "C").len();
        assert!(
            size <= max_bytes,
            "{size} bytes with optimizer {optimize}, viaIR {via_ir}"
        );

        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = deploy(&mut chain, &output, "C");
        let outcome = chain
            .call(address, calldata("f(uint256)", &[U256::ONE]))
            .outcome;
        assert_eq!(outcome.status, Status::Success);
        assert_eq!(outcome.output, expected.to_be_bytes_vec());
    }
}

#[test]
fn a_table_of_hashes_is_folded() {
    let table = repeat_numbered("bytes32 constant Z@ = keccak256(abi.encode(Z#, Z#));", 64);
    let root = (0..64).fold([0; 32], |hash, _| keccak256([hash, hash].concat()));
    let source = format!(
        "bytes32 constant Z0 = 0; {table} {}",
        function("r = uint(Z64);")
    );
    check(&source, 400, U256::from_be_bytes(root));
}

#[test]
fn arithmetic_is_folded_beside_assembly_and_where_it_wraps() {
    let table = repeat_numbered("uint constant K@ = K# * K# + 1;", 200);
    let last = (0..200).fold(U256::from(3), |word, _| {
        word.wrapping_mul(word).wrapping_add(U256::ONE)
    });
    let body = "assembly { mstore(x, 0) } unchecked { r = K200; } if (x == 0) r = K200;";
    check(
        &format!("uint constant K0 = 3; {table} {}", function(body)),
        24_000,
        last,
    );
}

#[test]
fn calls_that_fold_leave_no_trace_of_their_inlining() {
    let functions = repeat_numbered(
        "function g@() pure returns (uint) { return g#() + g#(); }",
        100,
    );
    let source = format!(
        "function g0() pure returns (uint) {{ return 1; }} {functions} {}",
        function("r = g100();")
    );
    let code = bytecode(&compile(&source, true, false, BYTECODE), "C");
    assert!(code.len() < 200, "{} bytes", code.len());
}

#[test]
fn modifiers_with_two_placeholders_share_the_body() {
    let declared = repeat_numbered("modifier m#() { if (s > #) { _; } else { s++; _; } }", 60);
    let applied = repeat_numbered("m#", 60);
    let members = format!(
        "uint s; {declared}
        function f(uint x) external {applied} returns (uint) {{ return s + x; }}"
    );
    check(&contract(&members), 20_000, U256::from(61));
}

#[test]
fn a_long_chain_of_calls_is_checked() {
    let functions = repeat_numbered("function g#() pure { g@(); }", 40_000);
    let source = format!(
        "{functions} function g40000() pure {{}} {}",
        function("g0();")
    );
    assert_eq!(
        compile(&source, false, false, "abi")["contracts"]["main"]["C"]["abi"][0]["name"],
        "f"
    );
}

#[test]
fn ethdebug_lists_the_innermost_inlined_calls() {
    let declared = repeat_numbered("modifier m#() { s = #; _; }", 50);
    let applied = repeat_numbered("m#", 50);
    let source = contract(&format!(
        "uint s; {declared} function f() external {applied} {{ s = 99; }}"
    ));
    let output = compile(&source, false, true, "evm.deployedBytecode.ethdebug");
    let instructions =
        &output["contracts"]["main"]["C"]["evm"]["deployedBytecode"]["ethdebug"]["instructions"];
    let lengths = instructions
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|instruction| Some(instruction["context"]["gather"].as_array()?.len()));
    assert_eq!(lengths.max(), Some(2 * 32));
}
