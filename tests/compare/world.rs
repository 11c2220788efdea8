//! Scripts that run on both builds.

use std::collections::BTreeMap;

use ferrosol_chain::Address;
use ferrosol_compare::{Answer, Callback, Contract, Script, StateChange, Step, Store, World};
use ferrosol_target::U256;

use crate::{
    EVM_VERSION, Findings, builds, builds_with_fault, call, deployed, deployment, transaction,
};

/// Runs the steps, and returns the word that the last one gives in both builds.
fn result_of(source: &str, steps: &[Step]) -> U256 {
    let contracts = builds(source);
    let mut world = World::new(&contracts, EVM_VERSION);
    let mut last = None;
    for step in steps {
        last = world.execute(step, None).unwrap();
    }
    U256::from_be_slice(&last.unwrap()[0].outcome.output)
}

/// Deploys `C` and calls `f()`. Both must give a verdict.
fn first_mismatch(contracts: &[Contract]) -> Option<&'static str> {
    let mut world = World::new(contracts, EVM_VERSION);
    for step in [deployment(), call("f()", &[])] {
        match world.execute(&step, None) {
            Ok(receipts) => assert!(receipts.is_some()),
            Err(mismatch) => return Some(mismatch.what),
        }
    }
    None
}

#[test]
fn immutables_are_compared_after_every_creation() {
    let source = "contract Child { int8 public immutable low = -3; }
        contract C { bytes4 public immutable tag = 0x11223344;
        function f() external { new Child(); } }";
    assert_eq!(first_mismatch(&builds(source)), None);
    for fault in [("0x11223344", "0x11223345"), ("-3", "-4")] {
        let contracts = builds_with_fault(source, &[fault]);
        assert_eq!(first_mismatch(&contracts), Some("an immutable"));
    }
}

#[test]
fn a_new_contract_may_hold_what_comes_from_code() {
    let source = "contract Child { bytes32 public immutable given;
            constructor(bytes32 hash) { given = hash; } }
        contract C {
            bytes32 public immutable hash = keccak256(type(Child).creationCode);
            uint public immutable size = type(Child).creationCode.length;
            function() immutable pointer = make;
            function make() internal { new Child(hash); }
            function f() external { pointer(); } }";
    assert_eq!(first_mismatch(&builds(source)), None);
}

#[test]
fn a_function_that_only_the_first_build_has_is_called() {
    let extra = "function reset() external { n = 0; }";
    let source = format!("contract C {{ uint n; {extra} function f() external {{ n++; }} }}");
    Findings::of(&builds(&source)).assert_no_difference();
    let contracts = builds_with_fault(&source, &[(extra, "")]);
    assert!(Findings::of(&contracts).differing().contains(&"reset"));
}

#[test]
fn every_kind_of_effect_is_compared() {
    let template = "contract Child {} contract Other { fallback() external {} }
        contract Taker { constructor(uint) {} }
        contract C { event E(uint x); uint s; uint transient t;
        constructor() payable {}
        function f() external returns (uint r) { BODY } }";
    for (old, new, what) in [
        ("r = 1;", "r = 2;", "the result"),
        ("revert(\"a\");", "revert(\"b\");", "the result"),
        ("emit E(1);", "emit E(2);", "a log"),
        (
            "msg.sender.call(\"a\");",
            "msg.sender.call(\"b\");",
            "an outgoing call",
        ),
        ("new Child();", "", "a creation"),
        ("new Child();", "new Other();", "the created contract"),
        ("new Taker(1);", "new Taker(2);", "a constructor's input"),
        ("s = 1;", "", "storage"),
        ("t = 1;", "t = 2;", "transient storage"),
        ("t = 1;", "", "transient storage"),
        (
            "selfdestruct(payable(msg.sender));",
            "selfdestruct(payable(0));",
            "a balance",
        ),
    ] {
        let source = template.replace("BODY", old);
        assert_eq!(first_mismatch(&builds(&source)), None);

        let contracts = builds_with_fault(&source, &[(old, new)]);
        let funding = Step::Set(StateChange {
            balances: vec![(deployed(), U256::ONE)],
            ..StateChange::default()
        });
        let mut world = World::new(&contracts, EVM_VERSION);
        for step in [deployment(), funding] {
            world.execute(&step, None).unwrap();
        }
        assert_eq!(
            world.execute(&call("f()", &[]), None).unwrap_err().what,
            what
        );
    }
}

#[test]
fn a_script_sets_immutables_storage_and_the_block() {
    let source = "contract C { uint immutable rate; uint s; constructor(uint r) { rate = r; }
        function f() external view returns (uint) { return rate + s + block.timestamp; } }";
    let install = Step::Install {
        contract: "main:C".to_owned(),
        address: deployed(),
        immutables: BTreeMap::from([("main:C.rate".to_owned(), U256::from(100))]),
    };
    let set = Step::Set(StateChange {
        storage: vec![Store {
            address: deployed(),
            slot: U256::ZERO,
            word: U256::from(20),
        }],
        timestamp: Some(3),
        ..StateChange::default()
    });
    assert_eq!(
        result_of(source, &[install, set, call("f()", &[])]),
        U256::from(123)
    );
}

#[test]
fn an_answer_writes_calls_back_and_returns() {
    let source = "contract C { uint s; uint t;
        function bump() external { t = 20; }
        function f() external returns (uint) {
            (, bytes memory data) = address(0x1234).call(\"\");
            return s + t + abi.decode(data, (uint));
        } }";
    let mut outer = transaction("f()", &[]);
    outer.answers.push(Answer {
        to: Address::left_padding_from(&[0x12, 0x34]),
        succeeds: true,
        output: U256::from(3).to_be_bytes_vec(),
        stores: vec![Store {
            address: deployed(),
            slot: U256::ZERO,
            word: U256::from(100),
        }],
        callbacks: vec![Callback {
            to: deployed(),
            data: transaction("bump()", &[]).data,
        }],
    });
    let step = Step::Call {
        to: deployed(),
        call: outer,
    };
    assert_eq!(result_of(source, &[deployment(), step]), U256::from(123));
}

#[test]
fn a_difference_is_reduced_to_the_steps_that_it_needs() {
    let source = "contract C { uint count; uint other;
        function noise(uint x) external { other = x; }
        function step(uint) external { count += 1; } }";
    let contracts = builds_with_fault(source, &[("+= 1", "+= count == 1 ? 2 : 1")]);
    let noise = call("noise(uint256)", &[8]);
    let step = call("step(uint256)", &[9]);
    let script = Script {
        origin: None,
        steps: vec![
            deployment(),
            noise.clone(),
            step.clone(),
            noise.clone(),
            step,
            noise,
        ],
    };

    let world = World::new(&contracts, EVM_VERSION);
    let reduced = world.confirm(script.clone()).unwrap().script.steps;
    let simple = call("step(uint256)", &[0]);
    assert_eq!(reduced, [deployment(), simple.clone(), simple]);
    assert!(
        World::new(&builds(source), EVM_VERSION)
            .confirm(script)
            .is_none()
    );
}

#[test]
fn running_out_of_gas_differs_only_from_a_cheap_success() {
    let source =
        "contract C { uint s; function f(uint n) external { while (n != 0) { s++; n--; } } }";
    let run = |replacements: &[(&str, &str)], rounds| {
        let contracts = builds_with_fault(source, replacements);
        let mut world = World::new(&contracts, EVM_VERSION);
        world.execute(&deployment(), None).unwrap();
        world.execute(&call("f(uint256)", &[rounds]), None)
    };
    assert!(matches!(run(&[], u64::MAX), Ok(None)));
    assert!(run(&[("n--;", "")], 1).is_err());
}
