//! What the guided fuzzer finds, and what it must not report.

use ferrosol_compare::{Build, Campaign, Seed, World};
use ferrosol_target::{U256, keccak256};

use crate::{EVM_VERSION, Findings, builds, builds_with_fault, call, deployment};

const LENDING: &str = include_str!("contracts/Lending.sol");
const NO_SOLVENCY_CHECKS: [(&str, &str); 2] = [
    (
        r#"require(isSolvent(terms, account), "cannot borrow");"#,
        "",
    ),
    (
        r#"require(isSolvent(terms, account), "cannot release");"#,
        "",
    ),
];

#[test]
fn a_lending_market_without_solvency_checks_differs() {
    let contracts = builds_with_fault(LENDING, &NO_SOLVENCY_CHECKS);
    for seed in 0..3 {
        let findings = Findings::with(&contracts, &[], seed, Campaign::DEFAULT_SEQUENCES);
        assert!(findings.differing().contains(&"borrow"), "seed {seed}");
        for divergence in findings.result.divergences {
            let script = divergence.script;
            let is_loan = divergence.function.starts_with("borrow");
            let is_forged = script.to_string().contains("set slot");
            assert!(!is_loan || !is_forged, "{script}");
            assert!(!is_loan || script.steps.len() <= 7, "{script}");
            assert!(
                World::new(&contracts, EVM_VERSION)
                    .confirm(script)
                    .is_some()
            );
        }
    }
}

#[test]
fn creation_code_and_an_abi_are_enough() {
    let mut contracts = builds_with_fault(LENDING, &NO_SOLVENCY_CHECKS);
    for build in &mut contracts[0].builds {
        *build = Build {
            creation: build.creation.clone(),
            ..Build::default()
        };
    }
    assert!(Findings::of(&contracts).differing().contains(&"borrow"));
}

#[test]
fn a_bound_that_is_off_by_one_differs() {
    for (old, new) in [
        ("pool.owed <= pool.lent", "pool.owed < pool.lent"),
        ("ratio < 1e18", "ratio <= 1e18"),
    ] {
        let contracts = builds_with_fault(LENDING, &[(old, new)]);
        assert_ne!(Findings::of(&contracts).differing(), [""; 0], "{new}");
    }
}

#[test]
fn the_operand_of_a_comparison_becomes_an_argument() {
    let source = "contract C {
        bytes32 secret = keccak256(abi.encode(address(this)));
        function open(bytes32 key) external view returns (uint) { return key == secret ? 1 : 0; }
    }";
    let contracts = builds_with_fault(source, &[("? 1", "? 2")]);
    assert_eq!(Findings::of(&contracts).differing(), ["open"]);
}

#[test]
fn an_earlier_result_becomes_an_argument() {
    let source = "contract C {
        mapping(bytes32 => uint) amounts;
        function place(uint amount) external returns (bytes32 id) {
            id = keccak256(abi.encode(amount, msg.sender));
            amounts[id] = 7;
        }
        function take(bytes32 id) external view returns (uint) { return amounts[id] * 3; }
    }";
    let contracts = builds_with_fault(source, &[("* 3", "* 4")]);
    assert_eq!(Findings::of(&contracts).differing(), ["take"]);
}

#[test]
fn contracts_are_deployed_together() {
    // Only a real peer makes this call with the right word.
    let source = "contract Peer { function ping() external { C(msg.sender).pong(keccak256(abi.encode(this))); } }
    contract C {
        mapping(bytes32 => uint) seen;
        bool isBusy;
        function pong(bytes32 word) external { if (isBusy) seen[word] = 1; }
        function isPeer(Peer other) external returns (uint) {
            isBusy = true;
            other.ping();
            isBusy = false;
            return seen[keccak256(abi.encode(other))] * 3;
        }
    }";
    let contracts = builds_with_fault(source, &[("* 3", "* 4")]);
    assert_eq!(Findings::of(&contracts).differing(), ["isPeer"]);
}

#[test]
fn a_stand_in_calls_back() {
    let source = "interface Hook { function run() external; }
    contract C {
        bool isBusy;
        function enter(Hook hook) external { require(!isBusy); isBusy = true; hook.run(); isBusy = false; }
    }";
    let contracts = builds_with_fault(source, &[("require(!isBusy);", "")]);
    assert_eq!(Findings::of(&contracts).differing(), ["enter"]);
}

#[test]
fn the_functions_of_a_library_are_called() {
    let source = "library L {
        struct Pair { uint8 low; uint8 high; }
        function sum(Pair memory pair) external pure returns (uint) { return pair.low | pair.high; }
        function reset(Pair storage pair) external { pair.high = 5; }
    }";
    Findings::of(&builds(source)).assert_fully_tested();
    let contracts = builds_with_fault(source, &[("low | pair", "low ^ pair"), ("= 5", "= 6")]);
    assert_eq!(Findings::of(&contracts).differing(), ["reset", "sum"]);
}

#[test]
fn a_seed_leads_where_no_search_can() {
    let password = 0x5ec2_e75e_c2e7_u64;
    let hash = const_hex::encode(keccak256(U256::from(password).to_be_bytes::<32>()));
    let source = format!(
        "contract C {{
            mapping(bytes32 => uint) rates;
            function unlock(uint password) external {{ rates[keccak256(abi.encode(password))] = 1; }}
            function pay(uint8 amount) external view returns (uint) {{ return rates[0x{hash}] * amount; }}
        }}"
    );
    let contracts = builds_with_fault(&source, &[("* amount", "* (amount | 1)")]);
    Findings::with(&contracts, &[], 0, 20).assert_no_difference();

    let mut world = World::new(&contracts, EVM_VERSION);
    world.origin = Some("test_unlock".to_owned());
    for step in [deployment(), call("unlock(uint256)", &[password])] {
        world.execute(&step, None).unwrap();
    }
    let calls = vec![call("pay(uint8)", &[1])];
    let findings = Findings::with(&contracts, &[Seed { world, calls }], 0, 20);
    assert_eq!(findings.differing(), ["pay"]);
    let script = findings.result.divergences[0].script.to_string();
    assert!(
        script.starts_with("the state after test_unlock\n"),
        "{script}"
    );
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let contracts = builds(&format!(
        "{LENDING} contract Other is Lending {{ uint public x; }}"
    ));
    let run = |seed| format!("{:?}", Findings::with(&contracts, &[], seed, 10).reports);
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn gas_and_the_bytes_of_code_are_no_difference() {
    let source = "contract Child { uint public x = 1; function f(uint y) external { x += y * y; } }
    contract C {
        bytes32 immutable domain = keccak256(abi.encode(keccak256(type(Child).creationCode), 1));
        uint public left;
        function domainOf() external view returns (bytes32) { return domain; }
        function measure() external { left = gasleft(); }
        function size() external view returns (uint) { return address(this).code.length; }
        function length() external pure returns (uint) { return type(Child).creationCode.length; }
        function end() external view returns (uint r) { assembly { r := add(codesize(), 1) } }
        function hash() external view returns (bytes32) { return address(this).codehash; }
        function code() external pure returns (bytes memory) { return type(Child).runtimeCode; }
        function make(bytes32 salt) external returns (Child) { return new Child{salt: salt}(); }
        function predict(bytes32 salt) external view returns (address) {
            bytes32 codeHash = keccak256(type(Child).creationCode);
            return address(uint160(uint(keccak256(abi.encodePacked(hex\"ff\", this, salt, codeHash)))));
        }
        function spend(uint8 rounds) external returns (bool ok) {
            (ok,) = address(this).call{gas: 100 * uint(rounds)}(abi.encodeCall(this.domainOf, ()));
        }
    }";
    let findings = Findings::with(&builds(source), &[], 0, 40);
    findings.assert_no_difference();
    for signature in ["measure()", "code()", "make(bytes32)"] {
        assert!(findings.function(signature).is_reached(), "{signature}");
    }
    for signature in [
        "size()",
        "length()",
        "end()",
        "hash()",
        "predict(bytes32)",
        "domainOf()",
    ] {
        let function = findings.function(signature);
        assert!(
            !function.is_reached() && function.inconclusive_calls > 0,
            "{function:?}"
        );
    }
}

#[test]
fn the_cheap_search_counts_calls_and_finds_a_plain_fault() {
    let source = "contract C { uint public sum; function add(uint8 x) external { sum += x; } }";
    let campaign = Campaign {
        evm_version: EVM_VERSION,
        seed: 0,
        sequences: 2,
        calls_per_sequence: 24,
    };
    let run = |replacements: &[(&str, &str)]| {
        let contract = builds_with_fault(source, replacements).remove(0);
        let builds: Vec<&Build> = contract.builds.iter().collect();
        ferrosol_compare::run(&contract.interface, &builds, &campaign)
    };
    assert_eq!(run(&[]).unwrap().calls, 48);
    assert_eq!(run(&[("+=", "=")]).unwrap_err().function, "add(uint8)");
}

#[test]
fn a_length_at_the_limit_of_the_heap_is_no_difference() {
    let source = "contract C { function f(bytes calldata data) external returns (uint) {
        assembly { mstore(0x40, 0x100) }
        return abi.decode(data, (bytes)).length;
    } }";
    let contracts = builds_with_fault(source, &[("0x100", "0x1000")]);
    let mut world = World::new(&contracts, EVM_VERSION);
    world.execute(&deployment(), None).unwrap();
    let near_limit = call("f(bytes)", &[32, 64, 32, u64::MAX - 2048]);
    assert!(matches!(world.execute(&near_limit, None), Ok(None)));
}

#[test]
fn a_constructor_finds_no_forged_storage() {
    let source = "contract C {
        struct Pair { uint first; uint second; }
        mapping(uint => Pair) pairs;
        event Seen();
        constructor() { Pair memory pair = pairs[1]; if (pair.second == 7) emit Seen(); }
        function f() external {}
    }";
    // Only one of the builds loads the field that is never read.
    Findings::with(&builds(source), &[], 0, 200).assert_no_difference();
}

#[test]
fn code_that_runs_only_behind_a_proxy_is_reached() {
    let source = "contract C {
        address immutable self = address(this);
        uint s;
        function f() external { require(address(this) != self, \"direct\"); s = 1; }
    }";
    Findings::of(&builds(source)).assert_fully_tested();
    assert_eq!(
        Findings::of(&builds_with_fault(source, &[("s = 1", "s = 2")])).differing(),
        ["f"]
    );
}

#[test]
fn a_difference_in_a_callback_is_blamed_on_the_function_that_has_it() {
    let source = "interface Hook { function run() external; }
    contract C {
        uint s;
        function enter(Hook hook) external { hook.run(); }
        function set() external { s = 1; }
    }";
    let contracts = builds_with_fault(source, &[("s = 1", "s = 2")]);
    assert_eq!(Findings::of(&contracts).differing(), ["set"]);
}
