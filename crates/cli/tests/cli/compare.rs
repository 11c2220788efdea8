//! `ferrosol compare`, on a contract and on copies of it with a fault.

use crate::{BINARY, Folder, Run};

const BANK: &str = "contract C {
    mapping(address => uint) public held;
    uint public deposits;
    function deposit(uint64 amount) external { held[msg.sender] += amount; deposits += 1; }
    function fee(uint amount) external pure returns (uint) { return amount >> 4; }
    function total(uint[] calldata all) external pure returns (uint sum) { for (uint i; i < all.length; i++) sum ^= all[i]; }
}";

fn against(changed: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("a/C.sol", BANK), ("b/C.sol", changed)]);
    folder.ok("--bin --abi -o a a/C.sol");
    folder.ok("--bin --optimize -o b b/C.sol");
    folder.run(&format!(
        "compare --sequences 3 --bytecode a/C.bin b/C.bin --abi a/C.abi{flags}"
    ))
}

#[test]
fn equal_code_is_proved_where_it_has_no_loop() {
    let run = against(BANK, " --prove");
    assert!(run.succeeded, "{}{}", run.out, run.err);
    for line in [
        "no difference in 300 calls",
        "gas of fee(uint256)",
        "deposit(uint64): proved equivalent",
        "total(uint256[]): undecided",
    ] {
        assert!(run.out.contains(line), "{}", run.out);
    }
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
    assert!(
        run.succeeded && run.out.contains("gas of left()"),
        "{}{}",
        run.out,
        run.err
    );
}

#[test]
fn a_fault_that_needs_history_gets_the_shortest_sequence() {
    let run = against(
        &BANK.replace("deposits += 1", "deposits += deposits == 2 ? 2 : 1"),
        "",
    );
    run.fails_with("DIFFERENT in storage");
    assert_eq!(
        (
            run.out.matches("deposit(uint64) from").count(),
            run.out.matches(" from ").count()
        ),
        (3, 4),
        "{}",
        run.out
    );
}

#[test]
fn the_solver_finds_what_random_calls_miss() {
    let changed = BANK.replace(
        "return amount >> 4;",
        "return amount ^ (amount >> 7) == 0x1234567890abcdef1234 ? 0 : amount >> 4;",
    );
    assert!(against(&changed, "").succeeded);
    against(&changed, " --prove").fails_with("fee(uint256): DIFFERENT in the result");
}

#[test]
fn a_project_is_built_with_the_named_compiler_and_its_remappings() {
    let files = [
        (
            "src/D.sol",
            "import 'bank/C.sol'; import '@x/L.sol'; contract D is C { function l() external { L.f(); } }",
        ),
        ("lib/bank/src/C.sol", BANK),
        ("vendor/L.sol", "library L { function f() external {} }"),
        ("remappings.txt", "@x/=vendor/\r\n"),
    ];
    let folder = Folder::with(&files);
    let run = Run::of(
        folder
            .command(BINARY, "compare --sequences 2 src --solc")
            .arg(BINARY),
    );
    assert!(
        run.succeeded
            && run.out.contains("gas of l()")
            && run.out.ends_with("1 agree, 0 differ, 0 not deployed\n"),
        "{}{}",
        run.out,
        run.err
    );
    folder
        .run("compare src --solc no-such-compiler")
        .fails_with("cannot start `no-such-compiler`");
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

#[test]
fn given_builds_go_by_the_names_of_their_files() {
    let header = against(BANK, "").out.lines().nth(1).unwrap().to_owned();
    assert_eq!(
        header.split_whitespace().collect::<Vec<_>>(),
        ["a/C.bin", "b/C.bin", "saved"]
    );
    let run = against(&BANK.replace("return amount >> 4;", "revert();"), "");
    run.fails_with("a/C.bin: Success");
    run.fails_with("b/C.bin: Revert");
}

#[cfg(unix)]
#[test]
fn a_solver_that_never_answers_is_stopped() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[
        (
            "C.sol",
            "contract C { function f() external {} function g() external {} }",
        ),
        ("silent", "#!/bin/sh\nwhile read -r line; do :; done\n"),
    ]);
    std::fs::set_permissions(
        folder.path().join("silent"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    folder.ok("--bin --abi -o a C.sol");
    let report = folder
        .ok("compare --sequences 1 --bytecode a/C.bin a/C.bin --abi a/C.abi --prove --solver ./silent --solver-time 1");
    assert_eq!(
        report
            .matches("undecided: the solver ran out of time")
            .count(),
        2,
        "{report}"
    );
}
