//! What the cost model chooses, seen in the size and the gas of whole contracts.

use ferrosol::Options;
use ferrosol_chain::{Chain, Status};
use ferrosol_target::{EvmVersion, Opcode, U256, keccak256};
use serde_json::json;

pub(crate) struct Built {
    pub runtime: Vec<u8>,
    pub gas: Box<dyn FnMut(&str) -> u64>,
}

/// Each function takes one word.
pub(crate) fn build(source: &str, runs: u64) -> Built {
    let settings = json!({ "optimizer": { "enabled": true, "runs": runs }, "metadata": { "appendCBOR": false }, "outputSelection": { "*": { "C": ["evm.bytecode.object"] } } });
    let output = crate::compile(
        &json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings }),
        Options::default(),
    );
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = chain
        .deploy(crate::code(&output, "main", "C"))
        .created
        .unwrap();
    let runtime = chain.code(address);
    let gas = move |name: &str| {
        let receipt = chain.call(
            address,
            [
                &keccak256(format!("{name}(uint256)"))[..4],
                &U256::from(3).to_be_bytes::<32>(),
            ]
            .concat(),
        );
        assert_eq!(receipt.outcome.status, Status::Success, "{name}");
        receipt.gas.compute
    };
    Built {
        runtime,
        gas: Box::new(gas),
    }
}

fn contract(count: usize, common: &str, body: impl Fn(usize) -> String) -> String {
    let functions: String = (0..count)
        .map(|index| {
            format!(
                "function f{index}(uint x) external returns (uint) {{ {} }}\n",
                body(index)
            )
        })
        .collect();
    format!("contract C {{ {common} {functions} }}")
}

#[test]
fn dispatch_over_many_functions_costs_about_as_much_as_over_few() {
    let mean = |count: usize, runs: u64| {
        let mut built = build(
            &contract(count, "", |index| format!("return x ^ {index};")),
            runs,
        );
        (0..count)
            .map(|index| (built.gas)(&format!("f{index}")))
            .sum::<u64>()
            / count as u64
    };
    let few = mean(8, 1_000_000);
    let many = mean(100, 1_000_000);
    assert!(many <= few + 25, "{many} against {few}");
    assert!(mean(100, 1) > many + 100);
}

#[test]
fn few_runs_give_the_smallest_code_and_many_the_cheapest_calls() {
    let common = "function scale(uint x, uint mode) internal pure returns (uint) {
        unchecked { for (uint i; i < 4; i++) x = mode == 0 ? (x * 3) ^ (x >> 5) ^ (x << 9) : (x / 7 + mode) ^ (x % 11) * (x >> 3); } return x; }";
    let source = contract(4, common, |index| format!("return scale(x, {index});"));
    let [mut small, mut fast] = [1, 1_000_000].map(|runs| build(&source, runs));
    assert!(small.runtime.len() < fast.runtime.len());
    assert!((fast.gas)("f0") < (small.gas)("f0") * 2 / 3);
}

#[test]
fn a_contract_just_past_the_size_limit_is_made_to_fit() {
    let common = "mapping(uint => uint) m; function mix(uint x, uint y) internal returns (uint) { return m[x] += y / (x | 1); }";
    let source = |count: usize| {
        contract(count, common, |index| {
            format!("return mix(x, x ^ {index}) ^ mix(x >> 1, x | {index});")
        })
    };
    let size = |count: usize, runs: u64| build(&source(count), runs).runtime.len();
    let limit = EvmVersion::Osaka.code_size_limit();
    let fitting = (200..600)
        .step_by(20)
        .take_while(|&count| size(count, 1) <= limit - 100)
        .last()
        .unwrap();
    assert!(
        size(fitting / 2, 1_000_000) * 2 > limit,
        "the test needs code that would not fit as it is"
    );
    assert!(size(fitting, 1_000_000) <= limit);
    assert!(size(2 * fitting, 1_000_000) > size(2 * fitting, 1));
}

#[test]
fn no_push_is_popped_and_no_swap_undone() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/counts")).unwrap() {
        let code = build(
            &std::fs::read_to_string(entry.unwrap().path()).unwrap(),
            200,
        )
        .runtime;
        let offsets = std::iter::successors(Some(0), |&offset| {
            Some(offset + 1 + Opcode::operand_length(code[offset]))
                .filter(|&next| next < code.len())
        });
        let opcodes: Vec<u8> = offsets.map(|offset| code[offset]).collect();
        let is_idle = |pair: &[u8]| {
            matches!(pair, [0x5f..=0x8f, 0x50])
                || matches!(pair, &[first @ 0x90..=0x9f, second] if first == second)
        };
        assert!(!opcodes.windows(2).any(is_idle));
    }
}

#[test]
fn a_long_constant_is_kept_once_unless_gas_weighs_more() {
    let word = keccak256("long");
    let source = contract(4, "", |index| {
        format!("return (x ^ 0x{}) >> {index};", const_hex::encode(word))
    });
    let copies = |runs: u64| {
        build(&source, runs)
            .runtime
            .windows(32)
            .filter(|bytes| *bytes == word)
            .count()
    };
    assert_eq!([copies(1), copies(1_000_000)], [1, 4]);
}
