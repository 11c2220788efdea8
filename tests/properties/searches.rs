//! The searches that compile a contract several times: for `runs`, and at high effort.

use ferrosol::Options;
use ferrosol_chain::{Chain, Status};
use ferrosol_target::{EvmVersion, U256};
use serde_json::{Value, json};

use crate::{BYTECODE, calldata, compile, deploy, join, request, try_compile};

/// A contract of `count` functions that share helpers, so that inlining trades bytes for gas.
fn ledger(count: usize, members: &str) -> String {
    let functions = join(count, "\n", |index| {
        format!(
            "function f{index}(uint x) external returns (uint) {{
                return book(x, x ^ {index}) ^ book(x >> 1, x | {index}) ^ scale(x + {index});
            }}"
        )
    });
    format!(
        "contract C {{
            mapping(uint => uint) balances;
            function scale(uint x) internal pure returns (uint) {{ return x * 997 / 1000 + x % 7; }}
            function book(uint x, uint y) internal returns (uint) {{
                return balances[x] += scale(y) / (x | 1) + scale(x);
            }}
            {functions}
            {members}
        }}"
    )
}

fn optimizer_request(source: &str, optimizer: Value) -> Value {
    let settings = json!({ "optimizer": optimizer, "metadata": { "appendCBOR": false } });
    request("Solidity", source, settings, &[BYTECODE, "metadata"])
}

struct Measured {
    runtime: Vec<u8>,
    /// The computation gas and the output of a call to `f0`.
    gas: u64,
    output: Vec<u8>,
}

fn measure(source: &str, runs: u64, effort: &str) -> Measured {
    let optimizer = json!({ "enabled": true, "runs": runs, "effort": effort });
    let output = compile(&optimizer_request(source, optimizer));
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = deploy(&mut chain, &output, "C");
    let receipt = chain.call(address, calldata("f0(uint256)", &[U256::from(12_345)]));
    assert_eq!(receipt.outcome.status, Status::Success);
    Measured {
        runtime: chain.code(address),
        gas: receipt.gas.compute,
        output: receipt.outcome.output.to_vec(),
    }
}

#[test]
fn more_runs_keep_buying_gas_with_bytes() {
    let source = ledger(60, "");
    let [compact, fast] = [200, 5_000].map(|runs| measure(&source, runs, "normal"));
    assert!(fast.gas < compact.gas);
    assert!(fast.runtime.len() > compact.runtime.len() * 6 / 5);
    assert_eq!(fast.output, compact.output);
}

#[test]
fn only_high_effort_lets_a_contract_grow_far() {
    let source = ledger(60, "");
    let size = |runs: u64, effort: &str| measure(&source, runs, effort).runtime.len();
    let normal = size(1_000_000, "normal");
    let compact = size(200, "normal");
    assert!(normal < compact * 2, "{normal} against {compact}");
    assert!(size(1_000_000, "high") > normal);
}

#[test]
fn a_test_contract_stays_compact_at_any_runs() {
    for cheatcodes in [
        "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D",
        r#"address(uint160(uint256(keccak256("hevm cheat code"))))"#,
        r#"address(bytes20(uint160(uint256(keccak256("hevm cheat code")))))"#,
    ] {
        let member = format!(
            "address constant VM = {cheatcodes};
            function failed() external view returns (bool) {{ return VM.code.length == 0; }}"
        );
        let source = ledger(20, &member);
        let [compact, fast] = [200, 1_000_000].map(|runs| measure(&source, runs, "normal"));
        assert_eq!(fast.runtime, compact.runtime, "{cheatcodes}");
    }
}

#[test]
fn high_effort_finds_smaller_code_and_finds_it_again() {
    let members = "struct Order { address maker; uint96 amount; string note; }
        Order[] orders;
        function add(Order memory order) external { orders.push(order); }
        function list() external view returns (Order[] memory) { return orders; }
        function note(uint index) external view returns (string memory) {
            return string.concat(orders[index].note, orders[0].note);
        }";
    let source = ledger(3, members);
    let normal = measure(&source, 1, "normal");
    let high = measure(&source, 1, "high");
    assert!(high.runtime.len() < normal.runtime.len());
    assert_eq!(high.output, normal.output);
    assert_eq!(measure(&source, 1, "high").runtime, high.runtime);
}

#[test]
fn the_metadata_records_the_effort() {
    let optimizer = json!({ "enabled": true, "effort": "high" });
    let output = compile(&optimizer_request("contract C {}", optimizer));
    let text = output["contracts"]["main"]["C"]["metadata"]
        .as_str()
        .unwrap();
    let metadata: Value = serde_json::from_str(text).unwrap();
    assert_eq!(metadata["settings"]["optimizer"]["effort"], "high");
}

#[test]
fn a_setting_for_a_search_that_cannot_run_is_refused() {
    let high_effort = json!({ "enabled": true, "effort": "high" });
    for (settings, reason) in [
        (
            json!({ "optimizer": { "effort": "high" } }),
            "optimizer is off",
        ),
        (
            json!({ "optimizer": high_effort, "target": "stylus" }),
            "code for the EVM",
        ),
        (
            json!({ "optimizer": { "enabled": true, "effort": "most" } }),
            "`high`",
        ),
        (
            json!({ "optimizer": { "enabled": true, "profileGrowth": 5 } }),
            "without a profile",
        ),
    ] {
        let request = request("Solidity", "contract C {}", settings, &[BYTECODE]);
        let output = try_compile(&request, Options::default());
        assert!(output.has_errors(), "{request}");
        assert!(
            output.errors[0].text.contains(reason),
            "{:?}",
            output.errors
        );
    }
}
