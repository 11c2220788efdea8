//! `ferrosol compare`, on contracts and on copies of them with a bug.

use serde_json::Value;

use crate::{BINARY, Folder, Run, assert_contains, parse_json};

const INCONCLUSIVE: Option<i32> = Some(3);

const BANK: &str = "contract C {
    mapping(address => uint) public held;
    uint public deposits;
    function deposit(uint64 amount) external { held[msg.sender] += amount; deposits += 1; }
    function fee(uint amount) external pure returns (uint) { return amount >> 4; }
    function total(uint[] calldata all) external pure returns (uint sum) {
        for (uint i; i < all.length; i++) sum ^= all[i];
    }
}";

/// No generated call can get past the check in `open`.
const SAFE: &str = "contract C {
    uint public opened;
    function open(uint key) external {
        if (key ^ (key >> 7) == 0x1234567890abcdef1234) opened = key;
    }
}";

/// A loan needs a market that the owner has listed, and funds and collateral in it.
const LENDER: &str = "
interface Token {
    function transfer(address to, uint amount) external returns (bool);
    function transferFrom(address from, address to, uint amount) external returns (bool);
}
interface Oracle { function price() external view returns (uint); }
struct Market { Token loan; Token collateral; Oracle oracle; uint ratio; }
contract C {
    address immutable owner = msg.sender;
    mapping(uint => bool) allowedRatios;
    mapping(bytes32 => bool) listed;
    mapping(bytes32 => uint) funds;
    mapping(bytes32 => mapping(address => uint)) pledged;
    mapping(bytes32 => mapping(address => uint)) owed;

    function allow(uint ratio) external {
        require(msg.sender == owner && ratio < 1e18);
        allowedRatios[ratio] = true;
    }
    function list(Market calldata m) external {
        require(allowedRatios[m.ratio]);
        listed[keccak256(abi.encode(m))] = true;
    }
    function supply(Market calldata m, uint amount) external {
        funds[idOf(m)] += amount;
        require(m.loan.transferFrom(msg.sender, address(this), amount));
    }
    function pledge(Market calldata m, uint amount) external {
        pledged[idOf(m)][msg.sender] += amount;
        require(m.collateral.transferFrom(msg.sender, address(this), amount));
    }
    function borrow(Market calldata m, uint amount) external {
        bytes32 id = idOf(m);
        require(amount > 0);
        funds[id] -= amount;
        owed[id][msg.sender] += amount;
        require(isSolvent(m, id));
        require(m.loan.transfer(msg.sender, amount));
    }
    function idOf(Market calldata m) private view returns (bytes32 id) {
        id = keccak256(abi.encode(m));
        require(listed[id]);
    }
    function isSolvent(Market calldata m, bytes32 id) private view returns (bool) {
        uint worth = pledged[id][msg.sender] * m.oracle.price() / 1e18;
        return worth * m.ratio / 1e18 >= owed[id][msg.sender];
    }
}";

/// Compares an unoptimized build of `original` with an optimized build of `changed`.
fn compare_sources(original: &str, changed: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("a/C.sol", original), ("b/C.sol", changed)]);
    folder.ok("--bin --abi -o a a/C.sol");
    folder.ok("--bin --optimize -o b b/C.sol");
    let builds = "--bytecode a/C.bin b/C.bin --abi a/C.abi";
    let flags = flags.replace("--prove", "--prove --cache-dir cache");
    folder.run(&format!("compare {builds}{flags}"))
}

#[track_caller]
fn assert_status(run: &Run, status: Option<i32>) {
    assert_eq!(run.status, status, "{}{}", run.out, run.err);
}

#[test]
fn calls_that_reach_every_branch_pass() {
    let run = compare_sources(BANK, BANK, "");
    run.assert_success();
    assert_contains(&run.out, "deposit(uint64): tested (");
    assert_contains(&run.out, "gas of fee(uint256)");
    assert!(!run.out.contains(": proved"), "{}", run.out);
}

#[test]
fn a_branch_that_no_call_reaches_is_inconclusive() {
    assert_status(&compare_sources(SAFE, SAFE, ""), INCONCLUSIVE);
    compare_sources(SAFE, SAFE, " --min-coverage 50").assert_success();
    compare_sources(SAFE, SAFE, " --prove").assert_success();
}

#[test]
fn a_missed_branch_is_named_by_its_line() {
    let run = Folder::with(&[("C.sol", SAFE)]).run("compare C.sol");
    assert_status(&run, INCONCLUSIVE);
    assert_contains(&run.out, "missed at C.sol:6");
}

#[test]
fn a_function_in_which_no_call_succeeds_never_passes_as_tested() {
    let locked = SAFE
        .replace("if (", "require(")
        .replace(") opened", "); opened");
    let run = compare_sources(&locked, &locked, " --min-coverage 0");
    assert_status(&run, INCONCLUSIVE);
    assert_contains(&run.out, "open(uint256): not reached");
}

#[test]
fn a_proof_says_whether_it_has_bounds() {
    let run = compare_sources(BANK, BANK, " --sequences 1 --prove");
    run.assert_success();
    assert_contains(&run.out, "deposit(uint64): proved\n");
    assert_contains(&run.out, "total(uint256[]): proved within bounds (");
}

#[test]
fn a_deleted_solvency_check_is_found_by_calls_and_by_the_prover() {
    let insolvent = LENDER.replace("require(isSolvent(m, id));", "");
    for flags in ["", " --sequences 0 --prove"] {
        let run = compare_sources(LENDER, &insolvent, flags);
        assert_status(&run, Some(1));
        assert_contains(
            &run.out,
            "borrow((address,address,address,uint256),uint256): DIFFERENT",
        );
    }
}

#[test]
fn both_builds_read_the_same_gas() {
    let meter = "contract C { function left() external view returns (uint) { return gasleft(); } }";
    let run = compare_sources(meter, meter, " --sequences 1");
    run.assert_success();
    assert_contains(&run.out, "gas of left()");
}

#[test]
fn a_difference_that_no_call_can_show_does_not_pass_as_tested() {
    // The calls all read the same gas, so to them both functions return zero.
    let original = "contract C {
        function f() external view returns (uint) {
            uint before = gasleft();
            unchecked { return (before - gasleft()) * 2; }
        }
    }";
    let changed = original.replace("* 2", "* 3");
    assert_status(&compare_sources(original, &changed, ""), Some(0));
    assert_status(
        &compare_sources(original, &changed, " --prove"),
        INCONCLUSIVE,
    );
}

#[test]
fn a_bug_that_needs_earlier_calls_gets_the_shortest_sequence() {
    let changed = BANK.replace("deposits += 1", "deposits += deposits == 2 ? 2 : 1");
    let run = compare_sources(BANK, &changed, "");
    run.fails_with("DIFFERENT in storage");
    // The deployment and three deposits are all that it takes.
    let count = |text: &str| run.out.matches(text).count();
    assert_eq!(count("deposit(uint64) at"), 3, "{}", run.out);
    assert_eq!(count(" from "), 4, "{}", run.out);
}

#[test]
fn the_solver_finds_what_generated_calls_miss() {
    let changed = SAFE.replace("opened = key", "opened = 1");
    assert_status(&compare_sources(SAFE, &changed, ""), INCONCLUSIVE);
    compare_sources(SAFE, &changed, " --prove").fails_with("open(uint256): DIFFERENT in storage");
}

#[test]
fn a_function_that_only_one_build_has_is_found() {
    let changed = SAFE.replace(
        "uint public opened;",
        "uint public opened; function x() external {}",
    );
    compare_sources(SAFE, &changed, " --prove").fails_with("DIFFERENT");
}

#[test]
fn given_builds_are_named_after_their_files() {
    let run = compare_sources(BANK, &BANK.replace("return amount >> 4;", "revert();"), "");
    run.fails_with("b/C.bin against a/C.bin");
    run.fails_with("a/C.bin: Success");
    run.fails_with("b/C.bin: Revert");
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
    let mut command = folder.command(BINARY, "compare src --solc");
    let run = Run::of(command.arg(BINARY));
    run.assert_success();
    assert_contains(&run.out, "gas of l()");
    // The library is on the chain too, and a reference that is not solc must not pass for it.
    assert_contains(&run.out, "vendor/L.sol:L: ferrosol against ferrosol");
    folder.assert_fails("compare src --solc no-such-compiler", "no-such-compiler");
}

#[test]
fn without_solc_the_unoptimized_build_is_the_reference() {
    let folder = Folder::with(&[("C.sol", BANK)]);
    for arguments in ["compare C.sol", "compare C.sol --no-solc"] {
        let printed = folder.ok(arguments);
        assert_contains(&printed, "ferrosol's own unoptimized build");
        assert_contains(&printed, "C.sol:C: ferrosol against unoptimized");
    }
    folder.assert_fails("compare C.sol --no-optimize", "there is no second build");
}

#[test]
fn the_report_has_the_verdicts_and_the_hashes_of_both_builds() {
    let folder = Folder::with(&[("C.sol", SAFE)]);
    assert_status(
        &folder.run("compare C.sol --report report.json"),
        INCONCLUSIVE,
    );
    let report = parse_json(&folder.read("report.json"));
    assert_eq!(report["status"], "inconclusive");

    let contract = &report["contracts"][0];
    let functions = contract["functions"].as_array().unwrap();
    let is_open = |function: &&Value| function["signature"] == "open(uint256)";
    let open = functions.iter().find(is_open).unwrap();
    assert_eq!(open["verdict"], "tested");
    assert!(open["branches"]["reached"].as_u64() < open["branches"]["total"].as_u64());

    for (index, flags) in ["", " --optimize"].into_iter().enumerate() {
        folder.ok(&format!("--bin --overwrite -o out C.sol{flags}"));
        let code = const_hex::decode(folder.read("out/C.bin")).unwrap();
        let hash = const_hex::encode_prefixed(ferrosol_target::keccak256(code));
        assert_eq!(contract["builds"][index]["creationHash"], hash);
    }
}

#[test]
fn a_run_that_compared_nothing_is_inconclusive() {
    let endless = "contract C { fallback() external payable { while (true) {} } }";
    for flags in ["--calls 0", "--calls 5"] {
        let run = compare_sources(endless, endless, &format!(" --sequences 1 {flags}"));
        assert_status(&run, INCONCLUSIVE);
        assert_contains(&run.out, "fallback: not reached");
    }
}

#[cfg(unix)]
mod with_scripts {
    use super::*;
    use crate::project::write_program;

    fn write_script(folder: &Folder, name: &str, body: &str) {
        write_program(folder, name, &format!("#!/bin/sh\n{body}\n"));
    }

    /// Two functions that are equal, but only for a reason that takes a solver to see.
    fn folder_with_hard_proof() -> Folder {
        let with_body = |body| {
            format!(
                "contract C {{ function f(uint8 a, uint8 b) external pure returns (uint8) {{ unchecked {{ return {body}; }} }} }}"
            )
        };
        let (sum, by_bits) = (with_body("a + b"), with_body("(a | b) + (a & b)"));
        let folder = Folder::with(&[("a/C.sol", &sum), ("b/C.sol", &by_bits)]);
        folder.ok("--bin --abi -o a a/C.sol");
        folder.ok("--bin -o b b/C.sol");
        write_script(&folder, "silent", "while read -r line; do :; done");
        folder
    }

    const PROVE: &str =
        "compare --sequences 1 --cache-dir cache --bytecode a/C.bin b/C.bin --abi a/C.abi --prove";

    #[test]
    fn a_solver_that_never_answers_is_stopped() {
        let run =
            folder_with_hard_proof().run(&format!("{PROVE} --solver ./silent --solver-time 1"));
        assert_contains(&run.out, "no proof: ");
        assert!(!run.out.contains("f(uint8,uint8): proved"), "{}", run.out);
    }

    #[test]
    fn a_proof_is_kept_until_the_code_changes() {
        let folder = folder_with_hard_proof();
        let without_solver = format!("{PROVE} --solver ./silent --solver-time 1");
        assert_contains(&folder.ok(PROVE), "f(uint8,uint8): proved");
        assert_contains(&folder.ok(&without_solver), "f(uint8,uint8): proved");

        folder.ok("--bin --optimize --overwrite -o a a/C.sol");
        assert_contains(&folder.run(&without_solver).out, "no proof: ");
    }

    #[test]
    fn only_the_contract_that_is_too_deep_for_solc_gets_another_reference() {
        let folder = Folder::with(&[("C.sol", "contract Deep {} contract Flat {}")]);
        let error = r#"{"errors": [{"severity": "error", "message": "The stack is too deep."}]}"#;
        let body = format!(
            "cat > request\n\
             if grep -q '\"Deep\"' request; then echo '{error}'; \
             else '{BINARY}' --standard-json < request; fi"
        );
        write_script(&folder, "solc", &body);
        let printed = folder.ok("compare C.sol --solc ./solc");
        assert_contains(
            &printed,
            "solc stops at `C.sol:Deep` with \"stack too deep\"",
        );
        assert_contains(&printed, "C.sol:Deep: ferrosol against unoptimized");
        assert_contains(&printed, "C.sol:Flat: ferrosol against ferrosol");
    }
}
