//! A recursion gets as deep as its live variables allow, under every setting.
//!
//! Each call goes so deep that one more word in its frame would overflow the stack. That is deeper than some of solc's
//! builds go, so these are not execution tests.

use ferrosol::Options;
use ferrosol_chain::{ACCOUNTS, Chain, Status, Transaction};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::json;

/// Each function, with its arguments and its results.
const CALLS: [(&str, &[u64], &[u64]); 11] = [
    ("deadLocals", &[990], &[990]),
    ("unusedResults", &[990], &[990]),
    ("manyArguments", &[990, 1, 2, 3], &[991]),
    ("subexpressions", &[490], &[41_405]),
    ("slots", &[490], &[490]),
    ("fields", &[490], &[220_255]),
    ("neededOnlyToRevert", &[490], &[490]),
    ("byPointer", &[490], &[120_295]),
    ("rewrittenSum", &[330], &[56_595]),
    ("invariants", &[330], &[]),
    ("aboveRecursion", &[1008], &[1008]),
];

fn encode(numbers: &[u64]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|&number| U256::from(number).to_be_bytes::<32>())
        .collect()
}

fn check(via_ir: bool, optimize: bool, stack_reach: Option<u8>) {
    let settings = json!({
        "viaIR": via_ir,
        "optimizer": { "enabled": optimize },
        "outputSelection": { "*": { "*": ["evm.bytecode.object"] } },
    });
    let sources = json!({ "main": { "content": include_str!("recursion_depth.sol") } });
    let request = json!({ "language": "Solidity", "sources": sources, "settings": settings });
    let output = crate::compile(
        &request,
        Options {
            stack_reach,
            ..Options::default()
        },
    );
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = chain
        .deploy(crate::code(&output, "main", "C"))
        .created
        .unwrap();

    for (name, arguments, results) in CALLS {
        let signature = format!("{name}({})", vec!["uint256"; arguments.len()].join(","));
        let data = [&keccak256(signature)[..4], &encode(arguments)].concat();
        let outcome = chain
            .run(&Transaction {
                sender: ACCOUNTS[0],
                to: Some(address),
                value: U256::ZERO,
                data,
            })
            .outcome;
        let case =
            format!("{name} with viaIR {via_ir}, optimizer {optimize} and reach {stack_reach:?}");
        assert_eq!(outcome.status, Status::Success, "{case}");
        assert_eq!(outcome.output, encode(results), "{case}");
    }
}

#[test]
fn frames_hold_only_live_variables() {
    for via_ir in [false, true] {
        for optimize in [false, true] {
            check(via_ir, optimize, None);
            check(via_ir, optimize, Some(3));
        }
    }
}
