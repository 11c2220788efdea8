//! `ferrosol compare`, on a contract and on copies of it with a bug.

use crate::{BINARY, Folder, Run, assert_contains};

const BANK: &str = "contract C {
    mapping(address => uint) public held;
    uint public deposits;
    function deposit(uint64 amount) external { held[msg.sender] += amount; deposits += 1; }
    function fee(uint amount) external pure returns (uint) { return amount >> 4; }
    function total(uint[] calldata all) external pure returns (uint sum) {
        for (uint i; i < all.length; i++) sum ^= all[i];
    }
}";

/// Compares the unoptimized `BANK` with an optimized build of `changed`.
fn compare_with_bank(changed: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("a/C.sol", BANK), ("b/C.sol", changed)]);
    folder.ok("--bin --abi -o a a/C.sol");
    folder.ok("--bin --optimize -o b b/C.sol");
    folder.run(&format!(
        "compare --sequences 3 --bytecode a/C.bin b/C.bin --abi a/C.abi{flags}"
    ))
}

#[test]
fn both_builds_read_the_same_gas() {
    let folder = Folder::with(&[(
        "C.sol",
        "contract C { function left() external view returns (uint) { return gasleft(); } }",
    )]);
    folder.ok("--bin --abi -o a C.sol");
    folder.ok("--bin --optimize -o b C.sol");
    let run = folder.run("compare --sequences 1 --bytecode a/C.bin b/C.bin --abi a/C.abi");
    run.assert_success();
    assert_contains(&run.out, "no difference in");
}

#[test]
fn a_bug_that_needs_earlier_calls_gets_the_shortest_sequence() {
    let run = compare_with_bank(
        &BANK.replace("deposits += 1", "deposits += deposits == 2 ? 2 : 1"),
        "",
    );
    run.fails_with("DIFFERENT in storage");
    // The deployment and three deposits are all that it takes.
    let count = |text: &str| run.out.matches(text).count();
    assert_eq!(count("deposit(uint64) at"), 3, "{}", run.out);
    assert_eq!(count(" from "), 4, "{}", run.out);
}

#[test]
fn a_project_is_built_with_the_named_compiler_and_its_remappings() {
    let files = [
        (
            "src/D.sol",
            "import 'bank/C.sol'; import '@x/L.sol';
            contract D is C { function l() external { L.f(); } }",
        ),
        ("lib/bank/src/C.sol", BANK),
        ("vendor/L.sol", "library L { function f() external {} }"),
        ("remappings.txt", "@x/=vendor/\r\n"),
    ];
    let folder = Folder::with(&files);
    let mut command = folder.command(BINARY, "compare --sequences 2 src --solc");
    let run = Run::of(command.arg(BINARY));
    run.assert_success();
    assert_contains(&run.out, "no difference in");
    assert!(
        run.out.ends_with("1 agree, 0 differ, 0 not deployed\n"),
        "{}",
        run.out
    );
    folder.assert_fails(
        "compare src --solc no-such-compiler",
        "cannot start `no-such-compiler`",
    );
}

#[test]
fn a_run_that_compared_nothing_is_inconclusive() {
    let folder = Folder::with(&[(
        "C.sol",
        "contract C { fallback() external payable { while (true) {} } }",
    )]);
    folder.ok("--bin --abi -o a C.sol");
    for flags in ["--calls 0", "--calls 5"] {
        let run = folder.run(&format!(
            "compare --sequences 1 {flags} --bytecode a/C.bin a/C.bin --abi a/C.abi"
        ));
        assert_eq!(run.status, Some(3), "{}{}", run.out, run.err);
        assert!(
            run.out
                .ends_with("0 agree, 0 differ, 0 not deployed, 1 inconclusive\n"),
            "{}",
            run.out
        );
        assert!(!run.out.contains("no difference"), "{}", run.out);
    }
}
