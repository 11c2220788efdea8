//! Proofs about small pieces of bytecode. These tests run Z3, which must be on the path.

mod assembler;

use std::time::Duration;

use ferrosol_compare::{AbiFunction, Build, Contract, Interface};
use ferrosol_prover::{ProofResult, ProofTask, other_calldata, prove};
use ferrosol_target::EvmVersion;
use serde_json::json;

use self::assembler::{assemble, creation_code};

const WORDS: &[&str] = &["uint256", "uint256", "uint256"];
/// A call to `x` without data, which leaves nothing on the stack.
const CALL: &str = "pop(call(gas(), x, 0, 0, 0, 0, 0))";
const STATIC_CALL: &str = "pop(staticcall(gas(), x, 0, 0, 0, 0))";

/// A contract with one function `f`, and with these two runtime codes.
fn contract(types: &[&str], texts: [&str; 2]) -> Contract {
    let inputs: Vec<_> = types.iter().map(|ty| json!({ "type": ty })).collect();
    let abi = json!([{ "type": "function", "name": "f", "inputs": inputs }]);
    let builds = texts.map(|text| Build {
        creation: creation_code("", &assemble(text)),
        runtime: Some(assemble(text)),
        ..Build::default()
    });
    Contract {
        name: "C.sol:C".to_owned(),
        interface: Interface::from_json(&abi).unwrap(),
        builds: builds.to_vec(),
        is_library: false,
    }
}

fn task<'a>(contract: &'a Contract, function: &'a AbiFunction) -> ProofTask<'a> {
    ProofTask {
        contracts: std::slice::from_ref(contract),
        contract: 0,
        function,
        evm_version: EvmVersion::Cancun,
        time_limit: Duration::from_secs(120),
        solver: "z3".as_ref(),
    }
}

#[track_caller]
fn check_entry(contract: &Contract, function: &AbiFunction, expected: &str) {
    let verdict = match prove(&task(contract, function)).unwrap() {
        ProofResult::Proved => "proved".to_owned(),
        ProofResult::ProvedWithinBounds(bounds) => format!("within: {bounds}"),
        ProofResult::Different(divergence) => format!("different: {}", divergence.mismatch.what),
        ProofResult::Unconfirmed(reason) => format!("unconfirmed: {reason}"),
        ProofResult::Undecided(reason) => format!("undecided: {reason}"),
    };
    assert!(verdict.starts_with(expected), "{verdict}");
}

#[track_caller]
fn check_with(types: &[&str], first: &str, second: &str, expected: &str) {
    for texts in [[first, second], [second, first]] {
        let contract = contract(types, texts);
        check_entry(&contract, &contract.interface.functions[0], expected);
    }
}

/// Checks how the verdict on `f` starts, with the builds in either order.
#[track_caller]
fn check(first: &str, second: &str, expected: &str) {
    check_with(WORDS, first, second, expected);
}

/// Code that stores to slot 0 only if the condition holds.
fn store_if(condition: &str) -> String {
    format!("jumpi(end, iszero({condition})); sstore(0, not(sload(0))); end:")
}

#[test]
fn the_solver_proves_what_the_normal_forms_do_not() {
    check(
        "sstore(0, add(and(x, y), or(x, y)))",
        "sstore(0, add(x, y))",
        "proved",
    );
    check(
        &store_if("and(and(lt(x, y), lt(y, z)), lt(z, x))"),
        "",
        "proved",
    );
}

#[test]
fn a_difference_on_rare_inputs_is_found() {
    let conditions = [
        "eq(x, 0x123456789abcdef)",
        "and(eq(mul(x, y), 1000000), gt(x, y))",
        "eq(div(mul(x, sload(1)), add(sload(2), 1000)), 77777)",
        "eq(sload(add(caller(), 1)), add(timestamp(), 5))",
        "and(eq(callvalue(), 9), eq(selfbalance(), 20))",
    ];
    for condition in conditions {
        check(&store_if(condition), "", "different: storage");
    }
}

#[test]
fn everything_that_can_be_seen_is_compared() {
    check("revert(0, 0)", "invalid()", "different");
    check("revert(0, 1)", "revert(0, 2)", "different");
    check(
        "mstore(0, x); return(0, 32)",
        "mstore(0, y); return(0, 32)",
        "different",
    );
    check("log1(0, 0, x)", "log1(0, 0, y)", "different: a log");
    check("log0(0, 0)", "", "different: a log");
    check(CALL, STATIC_CALL, "different");
    check(CALL, "pop(call(gas(), x, 1, 0, 0, 0, 0))", "different");
    check(CALL, "pop(call(gas(), x, 0, 0, 1, 0, 0))", "different");
    check(CALL, "pop(call(2300, x, 0, 0, 0, 0, 0))", "unconfirmed");
    let contract = contract(WORDS, ["tstore(0, x)", "tstore(0, y)"]);
    let result = prove(&task(&contract, &contract.interface.functions[0])).unwrap();
    assert!(matches!(
        result,
        ProofResult::Different(_) | ProofResult::Unconfirmed(_)
    ));
}

#[test]
fn slots_may_be_the_same() {
    check(
        "sstore(x, 1); sstore(y, 2)",
        "sstore(y, 2); sstore(x, 1)",
        "different: storage",
    );
    check(
        "sstore(x, 1); sstore(y, 1)",
        "sstore(y, 1); sstore(x, 1)",
        "proved",
    );
    check(
        "sstore(x, sload(x)); sstore(0, 1)",
        "sstore(0, 1)",
        "proved",
    );
}

#[test]
fn mappings_are_apart_unless_key_and_slot_are_the_same() {
    let store = |key, slot, word| {
        format!("mstore(0, {key}); mstore(32, {slot}); sstore(keccak256(0, 64), {word});")
    };
    let in_both_orders = |a: String, b: String, expected| {
        check(&format!("{a}{b}"), &format!("{b}{a}"), expected);
    };
    in_both_orders(store("x", 0, 1), store("y", 1, 2), "proved");
    in_both_orders(store("x", 0, 1), store("y", 0, 2), "different: storage");
    in_both_orders(store("x", 0, 1), store("7", 0, 2), "different: storage");

    let element = "mstore(0, 0); sstore(add(keccak256(0, 32), x), 3);".to_owned();
    in_both_orders(
        element,
        store("y", 1, 2),
        "within: indices of storage arrays",
    );
}

#[test]
fn a_callee_can_change_storage_unless_the_call_is_static() {
    let load_before = |call| format!("sload(0); {call}; sstore(1, top)");
    let load_after = |call| format!("{call}; sstore(1, sload(0))");
    check(&load_before(CALL), &load_after(CALL), "different: storage");
    check(
        &load_before(STATIC_CALL),
        &load_after(STATIC_CALL),
        "proved",
    );
}

#[test]
fn a_callee_can_see_storage() {
    for call in [CALL, STATIC_CALL] {
        let [before, after] = [
            format!("sstore(0, 1); {call}"),
            format!("{call}; sstore(0, 1)"),
        ];
        let contract = contract(WORDS, [&before, &after]);
        let result = prove(&task(&contract, &contract.interface.functions[0])).unwrap();
        assert!(matches!(
            result,
            ProofResult::Different(_) | ProofResult::Unconfirmed(_)
        ));
    }
    check(&format!("sstore(0, 1); {CALL}"), CALL, "different: storage");
}

#[test]
fn a_short_answer_leaves_the_output_area_as_it_was() {
    let call = "pop(staticcall(gas(), x, 0, 0, 0, 64));";
    let with_dirt = |dirt, rest| format!("mstore(32, {dirt}); {call} {rest}; return(0, 64)");
    check(&with_dirt(1, ""), &with_dirt(2, ""), "different");
    let size_check = "jumpi(full, gt(returndatasize(), 63)); revert(0, 0); full:";
    check(
        &with_dirt(1, size_check),
        &with_dirt(2, size_check),
        "proved",
    );
}

#[test]
fn a_loop_is_bounded_only_if_its_condition_is_open() {
    let count_down = |start| {
        format!(
            "{start}; again:; jumpi(end, iszero(dup1)); log0(0, 0); \
             1; swap1; sub(); jump(again); end:"
        )
    };
    check(&count_down("100"), &count_down("add(50, 50)"), "proved");
    check(&count_down("x"), &count_down("x"), "within: a loop");
    check(
        &count_down("x"),
        &count_down("and(x, 3)"),
        "different: a log",
    );
}

#[test]
fn whatever_is_left_out_is_a_bound() {
    let same = |code: &str, expected| check(code, code, expected);
    same("mstore(x, 1)", "within: the words that other lengths");
    same("mstore(and(x, 7), 1)", "proved");
    same(
        &format!("{CALL}; returndatacopy(0, 0, returndatasize())"),
        "within: return data",
    );
    same(
        "calldatacopy(0, 0, calldatasize())",
        "within: calldata that is copied",
    );
    same("sstore(0, gas())", "within: `gasleft()`");
    check(
        "sstore(0, 1); revert(0, 1)",
        "revert(0, 1)",
        "within: the call is not a static call",
    );
    check("sstore(0, 1); revert(0, 0)", "revert(0, 0)", "proved");
}

#[test]
fn only_the_allocation_panic_may_stand_for_a_lack_of_memory() {
    let panic = |code| format!("mstore(0, 0x4e487b71); mstore(32, {code}); revert(28, 36)");
    check(
        "mstore(shl(60, 1), 1)",
        &panic(0x41),
        "within: no array in memory",
    );
    check("mstore(shl(60, 1), 1)", &panic(0x11), "unconfirmed");
    check("mstore(0, 1)", &panic(0x41), "different");
}

#[test]
fn a_branch_that_the_facts_cannot_express_is_no_loop() {
    for condition in [
        "lt(x, add(x, and(y, 1)))",
        "lt(sub(y, signextend(30, y)), not(128))",
    ] {
        let guarded = format!("jumpi(out, gt(y, 7)); {}; out:", store_if(condition));
        check(&guarded, "", "different: storage");
    }
}

#[test]
fn only_the_indices_of_arrays_are_taken_to_be_small() {
    let namespace =
        "mstore(0, x); sstore(and(keccak256(0, 32), not(255)), 1); pop(sload(keccak256(0, 64)));";
    check(
        &format!("{namespace} log0(0, 0)"),
        namespace,
        "different: a log",
    );
    let [store, load] = ["sstore(x, 1);", "mstore(0, sload(shl(200, 1)));"];
    check(
        &format!("{store}{load} return(0, 32)"),
        &format!("{load}{store} return(0, 32)"),
        "different",
    );
}

#[test]
fn a_computed_length_takes_several_values() {
    for length in ["sub(x, 100)", "div(x, 1000000)"] {
        let log = format!("jumpi(out, lt(x, 100)); log0(0, {length});");
        let rare = store_if(&format!("eq({length}, 1)"));
        check(
            &format!("{log} out:"),
            &format!("{log} {rare}; out:"),
            "different: storage",
        );
    }
    let copy = "calldatacopy(0, 0, calldatasize());";
    check(
        copy,
        &format!("{copy}{}", store_if("eq(calldatasize(), 68)")),
        "different: storage",
    );
}

#[test]
fn rejected_offsets_are_covered_only_if_both_builds_reject_them() {
    let copy = "calldatacopy(0, add(36, x), calldataload(add(4, x)))";
    let checked = format!("jumpi(fine, lt(x, shl(64, 1))); revert(0, 0); fine:; {copy}");
    for (texts, is_covered) in [
        ([&*checked, &*checked], true),
        ([&*checked, copy], false),
        ([copy, &*checked], false),
    ] {
        let contract = contract(&["bytes"], texts);
        let result = prove(&task(&contract, &contract.interface.functions[0])).unwrap();
        let ProofResult::ProvedWithinBounds(bounds) = result else {
            panic!("{result:?}")
        };
        assert_eq!(bounds.to_string().contains("or the call ends"), is_covered);
    }
}

#[test]
fn every_entry_of_a_jump_table_is_followed() {
    let jump = |target| {
        format!(
            "jump(and(shr(mul(and(x, 1), 16), or(shl(16, {target}), even)), 0xffff)); \
             odd:; log0(0, 0); even:"
        )
    };
    check(&jump("odd"), &jump("odd"), "proved");
    check(&jump("odd"), &jump("even"), "different: a log");
}

#[test]
fn each_build_may_return_its_own_code_for_a_contract() {
    let child = contract(&[], ["stop()", "invalid()"]);
    let returns =
        |byte| format!("mstore(0, 32); mstore(32, 1); mstore8(64, {byte}); return(0, 96)");
    for (bytes, is_proved) in [([0, 0xfe], true), ([0xfe, 0], false)] {
        let [first, second] = bytes.map(returns);
        let contracts = [contract(WORDS, [&first, &second]), child.clone()];
        let mut task = task(&contracts[0], &contracts[0].interface.functions[0]);
        task.contracts = &contracts;
        assert_eq!(matches!(prove(&task), Ok(ProofResult::Proved)), is_proved);
    }
}

#[test]
fn gas_is_used_between_two_readings() {
    check(
        "sstore(0, sub(gas(), gas()))",
        "sstore(0, shl(1, sub(gas(), gas())))",
        "unconfirmed",
    );
}

#[test]
fn a_getter_must_not_write() {
    let mut contract = contract(WORDS, ["", "sstore(0, sload(0))"]);
    contract.interface.functions[0].changes_state = false;
    check_entry(
        &contract,
        &contract.interface.functions[0],
        "unconfirmed: only one build writes",
    );
}

#[test]
fn code_must_fit_the_size_limit() {
    let long = "stop();".repeat(30_000);
    let contract = contract(WORDS, ["", &long]);
    let result = prove(&task(&contract, &contract.interface.constructor)).unwrap();
    assert!(matches!(
        result,
        ProofResult::Different(_) | ProofResult::Unconfirmed(_)
    ));
}

#[test]
fn endless_work_is_undecided() {
    check("", "again:; jump(again)", "undecided: a path runs too many");
    let chain = "mstore(0, x); again:; mstore(0, keccak256(0, 32)); jump(again)";
    check(
        chain,
        chain,
        "undecided: it computes a word in too many steps",
    );

    let copies = "calldatacopy(0, 0, 100000); again:; mcopy(1, 0, 100000); jump(again)";
    let contract = contract(WORDS, [copies; 2]);
    let mut task = task(&contract, &contract.interface.functions[0]);
    task.time_limit = Duration::from_millis(200);
    assert!(matches!(prove(&task), Ok(ProofResult::Undecided(_))));
}

#[test]
fn a_difference_behind_a_proxy_is_found() {
    let [first, second] =
        [1, 2].map(|word| format!("jumpi(end, eq(address(), top)); log1(0, 0, {word}); end:"));
    let contract = with_immutable(["address()"; 2], [&first, &second]);
    check_entry(
        &contract,
        &contract.interface.functions[0],
        "different: a log",
    );
}

#[test]
fn bounds_that_leave_only_reverts_prove_nothing() {
    let code = "0; again:; jumpi(end, eq(20, dup1)); jumpi(next, sload(dup1)); next:; \
                add(1, top); jump(again); end:";
    check(
        code,
        code,
        "undecided: every path within the bounds reverts",
    );
}

#[test]
fn what_is_not_modelled_is_undecided() {
    for code in ["sstore(0, msize())", "extcodecopy(x, 0, 0, 1)", "jump(x)"] {
        check(code, code, "undecided");
    }
}

#[test]
fn dynamic_arguments_take_several_lengths() {
    let length = "calldataload(add(4, x))";
    let copy = format!("calldatacopy(0, add(36, x), {length}); log0(0, {length});");
    check_with(
        &["bytes"],
        &copy,
        &copy,
        "within: bytes and string arguments",
    );
    let rare = copy.clone() + &store_if(&format!("eq({length}, 33)"));
    check_with(&["bytes"], &copy, &rare, "different: storage");
    check_with(&["bytes"], "sstore(0, x)", "sstore(0, x)", "proved");
    check_with(&["bytes"], "sstore(0, x)", "sstore(0, 32)", "within: ");
}

#[test]
fn calldata_of_any_size_is_covered() {
    check(&store_if("eq(calldatasize(), 37)"), "", "different");
    for size in [0, 3, 4, 9] {
        let contract = contract(
            WORDS,
            [&store_if(&format!("eq(calldatasize(), {size})")), ""],
        );
        check_entry(&contract, &other_calldata(), "different");
    }
}

/// Both builds start by pushing an immutable, which their constructors compute.
fn with_immutable(values: [&str; 2], uses: [&str; 2]) -> Contract {
    let texts = uses.map(|text| format!("0; {text}"));
    let mut contract = contract(&[], [&texts[0], &texts[1]]);
    contract.interface.functions[0].changes_state = false;
    for (build, value) in contract.builds.iter_mut().zip(values) {
        let runtime = build.runtime.as_ref().unwrap();
        build.creation = creation_code(&format!("mstore(1, {value})"), runtime);
        let places = std::iter::once(1..33).collect();
        build
            .runtime_layout
            .immutables
            .insert("i".to_owned(), places);
    }
    contract
}

#[test]
fn immutables_are_what_the_constructor_can_make_them() {
    let plain = "mstore(0, top); return(0, 32)";
    let masked = "mstore(0, and(0xff, top)); return(0, 32)";
    for (value, expected) in [
        ("and(callvalue(), 0xff)", "proved"),
        ("callvalue()", "different"),
    ] {
        let mut contract = with_immutable([value; 2], [plain, masked]);
        check_entry(&contract, &contract.interface.functions[0], expected);
        // Creation code alone gives the same verdict.
        for build in &mut contract.builds {
            *build = Build {
                creation: build.creation.clone(),
                ..Build::default()
            };
        }
        check_entry(&contract, &contract.interface.functions[0], expected);
    }
}

#[test]
fn constructors_must_agree_on_immutables() {
    let getter = "mstore(0, top); return(0, 32)";
    for (value, expected) in [
        ("add(1, callvalue())", "proved"),
        ("callvalue()", "different"),
    ] {
        let contract = with_immutable(["add(callvalue(), 1)", value], [getter; 2]);
        check_entry(&contract, &contract.interface.constructor, expected);
    }
}

#[test]
fn a_constructor_must_return_the_code_that_is_proved() {
    let mut contract = contract(WORDS, ["sstore(0, 1)"; 2]);
    contract.builds[1].creation = creation_code("", &assemble("sstore(0, 2)"));
    check_entry(&contract, &contract.interface.constructor, "unconfirmed");
}

#[test]
fn the_time_limit_and_a_missing_solver_are_reported() {
    let contract = contract(WORDS, [""; 2]);
    let mut task = task(&contract, &contract.interface.functions[0]);
    task.time_limit = Duration::ZERO;
    assert!(matches!(prove(&task), Ok(ProofResult::Undecided(_))));
    task.solver = "no-such-solver".as_ref();
    assert!(prove(&task).is_err());
}
