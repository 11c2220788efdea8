//! The choices of the cost model, as they show in the size and the gas of whole contracts.

use ferrosol_chain::{Address, Chain, Status};
use ferrosol_target::{EvmVersion, Instruction, Opcode, U256, instructions, keccak256};
use serde_json::json;

use crate::{BYTECODE, calldata, count_occurrences, deploy, join};

/// A deployed contract `C`, optimized and without metadata.
pub(crate) struct OptimizedContract {
    pub runtime: Vec<u8>,
    chain: Chain,
    address: Address,
}

impl OptimizedContract {
    /// The computation gas of a successful call to a function that takes one word.
    pub(crate) fn gas(&mut self, name: &str) -> u64 {
        let data = calldata(&format!("{name}(uint256)"), &[U256::from(3)]);
        let receipt = self.chain.call(self.address, data);
        assert_eq!(receipt.outcome.status, Status::Success, "{name}");
        receipt.gas.compute
    }
}

pub(crate) fn build(source: &str, runs: u64) -> OptimizedContract {
    let settings = json!({
        "optimizer": { "enabled": true, "runs": runs },
        "metadata": { "appendCBOR": false },
    });
    let output = crate::compile(&crate::request("Solidity", source, settings, &[BYTECODE]));
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = deploy(&mut chain, &output, "C");
    OptimizedContract {
        runtime: chain.code(address),
        chain,
        address,
    }
}

/// A contract with the members `common`, and `count` functions named `f0`, `f1` and so on.
fn contract(count: usize, common: &str, body: impl Fn(usize) -> String) -> String {
    let functions = join(count, "\n", |index| {
        format!(
            "function f{index}(uint x) external returns (uint) {{ {} }}",
            body(index)
        )
    });
    format!("contract C {{ {common} {functions} }}")
}

#[test]
fn dispatch_over_many_functions_costs_about_as_much_as_over_few() {
    let mean = |count: usize, runs: u64| {
        let source = contract(count, "", |index| format!("return x ^ {index};"));
        let mut built = build(&source, runs);
        let total: u64 = (0..count)
            .map(|index| built.gas(&format!("f{index}")))
            .sum();
        total / count as u64
    };
    let few = mean(8, 1_000_000);
    let many = mean(100, 1_000_000);
    assert!(many <= few + 25, "{many} against {few}");
    assert!(mean(100, 1) > many + 100);
}

#[test]
fn few_runs_give_the_smallest_code_and_many_the_cheapest_calls() {
    let common = "function scale(uint x, uint mode) internal pure returns (uint) {
        unchecked {
            for (uint i; i < 4; i++) x = mode == 0
                ? (x * 3) ^ (x >> 5) ^ (x << 9)
                : (x / 7 + mode) ^ (x % 11) * (x >> 3);
        }
        return x;
    }";
    let source = contract(4, common, |index| format!("return scale(x, {index});"));
    let mut small = build(&source, 1);
    let mut fast = build(&source, 1_000_000);
    assert!(small.runtime.len() < fast.runtime.len());
    assert!(fast.gas("f0") < small.gas("f0") * 2 / 3);
}

#[test]
fn a_contract_just_past_the_size_limit_is_made_to_fit() {
    let common = "mapping(uint => uint) m;
        function mix(uint x, uint y) internal returns (uint) { return m[x] += y / (x | 1); }";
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

/// Whether two instructions in a row leave the stack as it was.
fn cancel_out(first: Instruction, second: Instruction) -> bool {
    match first {
        Instruction::Push { .. } | Instruction::Dup(_) => second == Instruction::Op(Opcode::Pop),
        Instruction::Swap(_) => second == first,
        _ => false,
    }
}

#[test]
fn no_push_is_popped_and_no_swap_undone() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/counts")).unwrap() {
        let path = entry.unwrap().path();
        let code = build(&std::fs::read_to_string(&path).unwrap(), 200).runtime;
        let decoded: Vec<_> = instructions(&code).collect();
        for &[(offset, first), (_, second)] in decoded.array_windows() {
            assert!(!cancel_out(first, second), "{} at {offset}", path.display());
        }
    }
}

#[test]
fn a_long_constant_is_kept_once_unless_gas_weighs_more() {
    let word = keccak256("long");
    let source = contract(4, "", |index| {
        format!("return (x ^ 0x{}) >> {index};", const_hex::encode(word))
    });
    let copies = |runs: u64| count_occurrences(&build(&source, runs).runtime, &word);
    assert_eq!([copies(1), copies(1_000_000)], [1, 4]);
}
