//! Where gas formulas are exact.

use ferrosol::Options;
use ferrosol_chain::Chain;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::json;

/// The estimate of `f(uint256)`, and the most gas that it takes on these arguments.
fn estimated_and_measured(body: &str, optimize: bool, evm_version: EvmVersion, arguments: &[u64]) -> (String, String) {
    let source = format!("contract C {{ event E(uint); function f(uint x) external returns (uint r) {{ {body} }} }}");
    let selection = json!({ "*": { "C": ["evm.bytecode.object", "evm.gasEstimates"] } });
    let settings =
        json!({ "evmVersion": evm_version.name(), "optimizer": { "enabled": optimize }, "outputSelection": selection });
    let request = json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings });
    let (output, mut chain) = (crate::compile(&request, Options::default()), Chain::new(evm_version));
    let address = chain.deploy(crate::code(&output, "main", "C")).created.unwrap();
    let gas = |&x: &u64| {
        chain.call(address, [&keccak256("f(uint256)")[..4], &U256::from(x).to_be_bytes::<32>()].concat()).gas.total
    };
    let estimate = output["contracts"]["main"]["C"]["evm"]["gasEstimates"]["external"]["f(uint256)"].as_str().unwrap();
    (estimate.to_owned(), arguments.iter().map(gas).max().unwrap().to_string())
}

#[test]
fn without_loops_and_state_the_bound_is_the_dearest_path() {
    let bodies = [
        "unchecked { r = x + 1; if (x & 1 == 1) r *= x; if (x & 2 == 2) r ^= r >> 7; emit E(r); }",
        // One way takes more gas, and the other more memory.
        "if (x == 0) { assembly { mstore(4000, x) r := keccak256(4000, 32) } } else { unchecked { r = x * x * x / 7 % (x | 1); } } emit E(r);",
        "uint[3] memory a; if (x == 1) a = [x, x, x]; r = uint(keccak256(abi.encode(a, x)));",
    ];
    for (body, optimize) in bodies.into_iter().flat_map(|body| [(body, false), (body, true)]) {
        let (estimated, measured) = estimated_and_measured(body, optimize, EvmVersion::Osaka, &[0, 1, 2, 3]);
        assert_eq!(estimated, measured, "{body} {optimize}");
    }
}

#[test]
fn state_has_the_prices_of_its_fork() {
    let body = "assembly { sstore(x, 1) r := add(add(sload(add(x, 1)), balance(x)), extcodesize(add(x, 1))) }";
    for version in [EvmVersion::Byzantium, EvmVersion::Istanbul, EvmVersion::Berlin, EvmVersion::Osaka] {
        let (estimated, measured) = estimated_and_measured(body, true, version, &[1000]);
        assert_eq!(estimated, measured, "{version:?}");
    }
}

#[test]
fn only_a_constant_formula_is_a_finite_estimate() {
    let estimate = |body| estimated_and_measured(body, true, EvmVersion::Osaka, &[1]).0;
    assert!(estimate("for (uint i; i < 1000; ++i) r += x;").parse::<u64>().is_ok());
    assert_eq!(estimate("for (uint i; i < x; ++i) r += x;"), "infinite");
}
