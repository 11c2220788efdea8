//! The calls that `compare` and `profile` start from. Replays of forge's tests are tested in the
//! crate `ferrosol-replay`, and with forge itself by `cargo xtask check replay`.

use serde_json::json;

use crate::{Folder, assert_contains};

/// No generated call can guess the password, so only a set-up opens the safe.
const SAFE: &str = r#"
contract Safe {
    bool isOpen;
    function open(string calldata password) external {
        require(keccak256(bytes(password)) == keccak256("sesame"));
        isOpen = true;
    }
    function take(uint8 amount) external view returns (uint256) {
        require(isOpen);
        return amount > 100 ? 1 : 2;
    }
}"#;

const COMPARE: &str = "compare Safe.sol --no-solc --sequences 3";

fn safe_with(calls: &serde_json::Value) -> Folder {
    Folder::with(&[("Safe.sol", SAFE), ("calls.json", &calls.to_string())])
}

fn open(contract: &str, password: &str) -> serde_json::Value {
    json!([{ "deploy": contract, "as": "safe" }, { "to": "safe", "function": "open", "args": [password] }])
}

#[test]
fn fuzzing_goes_on_from_the_set_up() {
    let folder = safe_with(&open("Safe", "sesame"));
    assert_contains(&folder.run(COMPARE).out, "open(string): not reached");
    let with = folder.run(&format!("{COMPARE} --setup calls.json"));
    assert_contains(&with.out, "open(string): tested");
    assert_contains(&with.out, "take(uint8): tested");
}

#[test]
fn a_call_of_the_set_up_that_fails_is_named() {
    let run = safe_with(&open("Safe", "barley")).run(&format!("{COMPARE} --setup calls.json"));
    assert_contains(&run.out, "calls.json: entry 2 fails 1 of 1 times");
    assert_eq!(run.status, Some(3));
}

#[test]
fn a_difference_in_the_set_up_is_shown() {
    let folder = safe_with(&open("Safe.abi", "sesame"));
    folder.ok("--bin --abi -o . Safe.sol");
    folder.write(
        "Safe.sol",
        &folder.read("Safe.sol").replace("= true", "= false"),
    );
    folder.ok("--bin -o other Safe.sol");
    let run = folder.run(
        "compare --bytecode Safe.bin other/Safe.bin --abi Safe.abi --setup calls.json --fail-fast",
    );
    assert_eq!(run.status, Some(1), "{}", run.err);
    assert_contains(&run.out, "open(string): DIFFERENT in storage");
    assert_contains(&run.out, "sesame");
}

#[test]
fn a_set_up_that_cannot_run_is_refused() {
    let command = format!("{COMPARE} --setup calls.json");
    safe_with(&open("Vault", "sesame")).assert_fails(&command, "deploys `Vault`");
    safe_with(&json!([{ "to": "safe" }])).assert_fails(&command, "entry 1");
    safe_with(&json!([{ "call": "safe" }])).assert_fails(&command, "cannot read `calls.json`");
}

#[test]
fn tests_need_a_foundry_project() {
    let folder = safe_with(&json!([]));
    for tool in [COMPARE, "profile Safe.sol"] {
        folder.assert_fails(&format!("{tool} --tests"), "no Foundry project");
        folder.assert_fails(&format!("{tool} --fuzz-cases 2"), "--tests");
        folder.assert_fails(&format!("{tool} -- --match-test a"), "--tests");
    }
    folder.assert_fails("profile Safe.sol", "--calls");
}
