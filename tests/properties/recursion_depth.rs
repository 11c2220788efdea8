//! A recursion gets as deep as its live variables allow, under every setting.
//!
//! Each call goes so deep that one more word in its frame would overflow the stack. Some of solc's
//! builds overflow before that, so these cases cannot be execution tests.

use ferrosol_chain::{Chain, Status};
use ferrosol_target::{EvmVersion, U256};
use serde_json::json;

use crate::{BYTECODE, calldata, deploy, encode_words};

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

fn to_words(numbers: &[u64]) -> Vec<U256> {
    numbers.iter().map(|&number| U256::from(number)).collect()
}

fn check(via_ir: bool, optimize: bool, stack_reach: Option<u8>) {
    let source = include_str!("recursion_depth.sol");
    let settings = json!({ "viaIR": via_ir, "optimizer": { "enabled": optimize } });
    let request = crate::request("Solidity", source, settings, &[BYTECODE]);
    let output = crate::compile_with_reach(&request, stack_reach);
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = deploy(&mut chain, &output, "C");

    for (name, arguments, results) in CALLS {
        let signature = format!("{name}({})", vec!["uint256"; arguments.len()].join(","));
        let outcome = chain
            .call(address, calldata(&signature, &to_words(arguments)))
            .outcome;
        let case =
            format!("{name} with viaIR {via_ir}, optimizer {optimize} and reach {stack_reach:?}");
        assert_eq!(outcome.status, Status::Success, "{case}");
        assert_eq!(outcome.output, encode_words(&to_words(results)), "{case}");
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
