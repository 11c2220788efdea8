//! Checks the Stylus host itself, with a program that ferrosol has not compiled.
//!
//! The program is the Rust contract in `tools/stylus-sdk`. On the host it must do what its twin in
//! Solidity does on the EVM.

use anyhow::{Result, ensure};
use ferrosol::Options;
use ferrosol_chain::{Address, StorageSlot, Transaction, TransactionOutcome};
use ferrosol_target::{EvmVersion, U256};
use serde_json::json;

use super::WordCall;

/// The contract in `tools/stylus-sdk`, written in Solidity.
const TWIN: &str = "contract C {
    mapping(address => uint256) totals;
    event Added(address indexed sender, uint256 total);
    function add(uint256 amount) external payable returns (uint256 total) {
        total = totals[msg.sender] += amount + msg.value;
        emit Added(msg.sender, total);
    }
    function facts(address other) external view returns (uint256, uint256, uint256, bytes32) {
        return (address(this).balance, block.timestamp, block.chainid, other.codehash);
    }
    function relay(address to, uint256 word) external returns (bytes32) {
        (bool succeeded, bytes memory data) = to.call(abi.encode(word));
        require(succeeded);
        return keccak256(data);
    }
}";

/// Each call, with the wei that it sends.
const CALLS: [(WordCall, u64); 5] = [
    (WordCall("add(uint256)", [7, 0, 0]), 5),
    (WordCall("add(uint256)", [9, 0, 0]), 0),
    (WordCall("facts(address)", [2, 0, 0]), 0),
    (WordCall("relay(address,uint256)", [3, 99, 0]), 0),
    (WordCall("unknown()", [0; 3]), 0),
];

/// Everything that can be observed of the calls.
#[derive(Debug, PartialEq)]
struct Observations {
    outcomes: Vec<TransactionOutcome>,
    storage: Vec<StorageSlot>,
}

/// `module` is the Wasm that the Rust contract compiles to.
pub(super) fn compare_with_twin(module: &[u8]) -> Result<()> {
    let expected = run_calls(&compile_twin()?);
    let found = run_calls(&ferrosol::stylus_program(module));
    ensure!(
        expected == found,
        "the EVM gives {expected:x?}\nand the host {found:x?}"
    );
    println!(
        "{} calls give the same results, logs and storage",
        CALLS.len()
    );
    Ok(())
}

/// Returns the deployed code.
fn compile_twin() -> Result<Vec<u8>> {
    let request = json!({
        "language": "Solidity",
        "sources": { "C": { "content": TWIN } },
        "settings": { "outputSelection": { "*": { "*": ["evm.deployedBytecode.object"] } } },
    });
    let answer = crate::compile(&request, Options::default())?;
    let code = &answer["contracts"]["C"]["C"]["evm"]["deployedBytecode"]["object"];
    Ok(const_hex::decode(code.as_str().unwrap_or_default())?)
}

fn run_calls(code: &[u8]) -> Observations {
    let mut chain = ferrosol_hosts::chain(EvmVersion::Osaka);
    let address = Address::repeat_byte(0xc0);
    chain.install(address, code);
    let mut outcomes = Vec::new();
    for (call, value) in CALLS {
        let receipt = chain.run(&Transaction {
            to: Some(address),
            value: U256::from(value),
            ..call.transaction()
        });
        outcomes.push(receipt.outcome);
    }
    Observations {
        outcomes,
        storage: chain.storage(),
    }
}
