//! The interpreter computes what the EVM would, and tells right changes of code from wrong ones.

use ferrosol_ir::interpret::{Budget, Ending, RunInput, compare, run};
use ferrosol_ir::text::parse_module;
use ferrosol_ir::{Module, U256};

/// `|` stands for a line break.
fn module(body: &str) -> Module {
    parse_module(&format!(
        "fn @f(x) -> 1 {{\n{}\n}}",
        body.replace('|', "\n")
    ))
    .unwrap()
}

fn ending(body: &str, argument: u64) -> Ending {
    let input = RunInput {
        arguments: vec![U256::from(argument)],
        ..RunInput::default()
    };
    let functions = module(body).functions;
    run(
        &functions,
        &functions[Module::ENTRY],
        &input,
        Budget::default(),
    )
    .ending
}

fn agree(before: &str, after: &str) -> bool {
    compare(&module(before), &module(after), 100).is_ok_and(|compared| compared > 0)
}

#[test]
fn recursion_and_checked_arithmetic() {
    let factorial = "branch x, more, one | one: | ret 1 | more: | n = sub x, 1 | r = @f(n) | p = checked_mul.u8 x, r | ret p";
    assert_eq!(ending(factorial, 5), Ending::Results(vec![U256::from(120)]));
    assert_eq!(
        ending(factorial, 6),
        Ending::Revert([&[0x4e, 0x48, 0x7b, 0x71][..], &[0; 31], &[0x11]].concat())
    );
}

#[test]
fn memory_is_bytes() {
    assert_eq!(
        ending(
            "mstore 0, x | mstore8 29, 7 | mcopy 0, 29, 3 | return 0, 3",
            0x0102
        ),
        Ending::Success(vec![7, 1, 2])
    );
    assert_eq!(ending("return -1, 0", 0), Ending::Success(vec![]));
    assert_eq!(ending("returndatacopy 0, 1, 0 | ret 0", 0), Ending::Invalid);
}

#[test]
fn budgets_end_a_run() {
    assert_eq!(
        ending("jump again | again: | jump again", 0),
        Ending::OutOfSteps
    );
    assert_eq!(ending("y = @f(x) | ret y", 0), Ending::OutOfSteps);
    assert_eq!(ending("y = mload -1 | ret y", 0), Ending::OutOfMemory);
}

#[test]
fn right_changes_agree() {
    assert!(agree(
        "sstore 1, x | y = sload 1 | ret y",
        "sstore 1, x | ret x"
    ));
    assert!(agree(
        "sstore 1, 2 | y = sload x | sstore x, y | ret 0",
        "sstore 1, 2 | ret 0"
    ));
    assert!(agree("sstore 1, x | log0 0, 0 | revert 0, 0", "fail.empty"));
    assert!(agree(
        "y = mapping_slot x, 3 | ret y",
        "mstore 0, x | mstore 32, 3 | y = keccak256 0, 64 | ret y"
    ));
}

#[test]
fn wrong_changes_differ() {
    let call = "ok = call 0, 1, 0, 0, 0, 0, 0";
    assert!(!agree(
        &format!("sstore 1, x | {call} | y = sload 1 | ret y"),
        &format!("sstore 1, x | {call} | ret x")
    ));
    assert!(!agree(
        &format!("sstore 1, x | {call} | sstore 1, 2 | ret 0"),
        &format!("{call} | sstore 1, 2 | ret 0")
    ));
    assert!(!agree(
        &format!("{call} | t = timestamp | ret t"),
        &format!("t = timestamp | {call} | ret t")
    ));
    assert!(!agree(
        "sstore x, 1 | sstore 2, 3 | y = sload x | ret y",
        "sstore x, 1 | sstore 2, 3 | ret 1"
    ));
    assert!(!agree(
        "y = lt x, 123456 | ret y",
        "y = lt x, 123457 | ret y"
    ));
}

#[test]
fn a_static_call_fails_at_its_first_store() {
    assert!(!agree("y = sload x | sstore x, y | ret 0", "ret 0"));
    assert!(!agree("tstore 1, x | fail.panic01", "fail.panic01"));
}

#[test]
fn objects_may_go_or_change_their_order() {
    let pair = "p = object.1 | q = object.2 | mstore p, x | mstore q, p | r = add 32, q | mstore r, 7 | ret q";
    let swapped = "q = object.2 | p = object.1 | mstore p, x | mstore q, p | r = add 32, q | mstore r, 7 | ret q";
    assert!(agree(&format!("unused = object.3 | {pair}"), swapped));
    assert!(!agree(pair, &swapped.replace("mstore p, x", "mstore p, 1")));
}

#[test]
fn freeing_live_memory_is_a_difference() {
    for allocation in ["alloc 32", "object.1"] {
        let with = |freeing| {
            format!("s = free_pointer | p = {allocation} | mstore p, x | {freeing} | ret y")
        };
        assert!(agree(
            &with("y = mload p"),
            &with("y = mload p | reclaim s")
        ));
        assert!(!agree(
            &with("y = mload p"),
            &with("reclaim s | y = mload p")
        ));
    }
}

#[test]
fn an_object_takes_over_unallocated_memory() {
    let with =
        |store| format!("p = free_pointer | mstore p, x | o = object.1 | {store} | return p, 32");
    assert!(!agree(&with("mstore p, x"), &with("mstore o, 1")));
}

/// The problem with code that starts a call, where any broken promise is one.
fn problem(body: &str) -> Option<&'static str> {
    let text = format!(
        "fn @main() {{\nmstore 64, 128\nx = calldataload 0\n{}\n}}",
        body.replace('|', "\n")
    );
    let module = parse_module(&text).unwrap();
    compare(&module, &module, 50)
        .err()
        .map(|difference| difference.problem)
}

#[test]
fn broken_promises_are_failures() {
    let broken = Some("the code breaks a promise");
    let seen = Some("the code sees freed memory or an object's address");
    assert_eq!(problem("p = object.1 | mstore p, x | return p, 32"), None);
    assert_eq!(problem("y = within.u8 x | sstore 0, y | stop"), broken);
    assert_eq!(
        problem("p = object.1 | q = object.1 | r = add 32, p | mstore r, x | stop"),
        broken
    );
    assert_eq!(
        problem("s = free_pointer | p = object.1 | reclaim s | mstore p, x | stop"),
        broken
    );
    assert_eq!(problem("p = object.1 | mstore p, x | return 128, 32"), seen);
    assert_eq!(problem("p = object.1 | mstore 0, p | return 0, 32"), seen);
    assert_eq!(
        problem("p = alloc 32 | mstore p, x | reclaim p | return p, 32"),
        seen
    );
}
