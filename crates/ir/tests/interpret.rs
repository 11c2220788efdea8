//! The interpreter computes what the EVM would, and tells right changes of code from wrong ones.

use ferrosol_ir::interpret::{Budget, Ending, Input, compare, run};
use ferrosol_ir::text::parse_module;
use ferrosol_ir::{Module, U256};

/// `|` stands for a line break.
fn module(body: &str) -> Module {
    parse_module(&format!("fn @f(x) -> 1 {{\n{}\n}}", body.replace('|', "\n"))).unwrap()
}

fn ending(body: &str, argument: u64) -> Ending {
    let input = Input { arguments: vec![U256::from(argument)], ..Input::default() };
    let functions = module(body).functions;
    run(&functions, &functions[Module::ENTRY], &input, Budget::default()).ending
}

fn agree(before: &str, after: &str) -> bool {
    compare(&module(before), &module(after), 100).is_ok_and(|binding| binding > 0)
}

#[test]
fn recursion_and_checked_arithmetic() {
    let factorial =
        "branch x, more, one | one: | ret 1 | more: | n = sub x, 1 | r = @f(n) | p = checked_mul.u8 x, r | ret p";
    assert_eq!(ending(factorial, 5), Ending::Results(vec![U256::from(120)]));
    assert_eq!(ending(factorial, 6), Ending::Revert([&[0x4e, 0x48, 0x7b, 0x71][..], &[0; 31], &[0x11]].concat()));
}

#[test]
fn memory_is_bytes() {
    assert_eq!(
        ending("mstore 0, x | mstore8 29, 7 | mcopy 0, 29, 3 | return 0, 3", 0x0102),
        Ending::Success(vec![7, 1, 2])
    );
    assert_eq!(ending("return -1, 0", 0), Ending::Success(vec![]));
    assert_eq!(ending("returndatacopy 0, 1, 0 | ret 0", 0), Ending::Invalid);
}

#[test]
fn budgets_end_a_run() {
    assert_eq!(ending("jump again | again: | jump again", 0), Ending::OutOfSteps);
    assert_eq!(ending("y = @f(x) | ret y", 0), Ending::OutOfSteps);
    assert_eq!(ending("y = mload -1 | ret y", 0), Ending::OutOfMemory);
}

#[test]
fn right_changes_agree() {
    assert!(agree("sstore 1, x | y = sload 1 | ret y", "sstore 1, x | ret x"));
    assert!(agree("y = sload x | sstore x, y | ret 0", "ret 0"));
    assert!(agree("sstore 1, x | log0 0, 0 | revert 0, 0", "fail.empty"));
    assert!(agree("y = mapping_slot x, 3 | ret y", "mstore 0, x | mstore 32, 3 | y = keccak256 0, 64 | ret y"));
}

#[test]
fn wrong_changes_differ() {
    let call = "ok = call 0, 1, 0, 0, 0, 0, 0";
    assert!(!agree(&format!("sstore 1, x | {call} | y = sload 1 | ret y"), &format!("sstore 1, x | {call} | ret x")));
    assert!(!agree(&format!("sstore 1, x | {call} | sstore 1, 2 | ret 0"), &format!("{call} | sstore 1, 2 | ret 0")));
    assert!(!agree(&format!("{call} | t = timestamp | ret t"), &format!("t = timestamp | {call} | ret t")));
    assert!(!agree("sstore x, 1 | sstore 2, 3 | y = sload x | ret y", "sstore x, 1 | sstore 2, 3 | ret 1"));
    assert!(!agree("y = lt x, 123456 | ret y", "y = lt x, 123457 | ret y"));
}
