//! What counts as a branch, and when one counts as reached.

use ferrosol_compare::{Coverage, FunctionReport, Step, World};

use crate::{EVM_VERSION, Findings, builds, builds_with_fault, call, deployment};

/// Makes the calls to a contract `C` with these members, and reports on its function `f`.
fn report_after(members: &str, calls: &[Step]) -> FunctionReport {
    let contracts = builds(&format!("contract C {{ {members} }}"));
    let mut world = World::new(&contracts, EVM_VERSION);
    let mut coverage = Coverage::new(&contracts);
    for step in [&[deployment()], calls].concat() {
        world.execute(&step, Some(&mut coverage)).unwrap();
    }
    let mut functions = coverage.report(0).functions.into_iter();
    functions
        .find(|function| function.signature.starts_with("f("))
        .unwrap()
}

/// The branches that calls of `f(uint256)` reach, and the number of all, in both builds together.
fn branches_after(members: &str, arguments: &[u64]) -> (usize, usize) {
    let calls: Vec<Step> = arguments
        .iter()
        .map(|&x| call("f(uint256)", &[x]))
        .collect();
    let branches = report_after(members, &calls).branches.unwrap();
    (branches.reached, branches.total)
}

#[test]
fn ordinary_contracts_are_covered_in_full() {
    for source in [
        include_str!("contracts/Token.sol"),
        include_str!("contracts/Vault.sol"),
        include_str!("contracts/Auction.sol"),
        include_str!("contracts/Lending.sol"),
    ] {
        Findings::of(&builds(source)).assert_fully_tested();
    }
}

#[test]
fn a_condition_has_two_branches_in_each_build() {
    let members = "uint s; function f(uint x) external { if (x > 5) s = x; }";
    assert_eq!(branches_after(members, &[]), (0, 4));
    assert_eq!(branches_after(members, &[1, 2]), (2, 4));
    assert_eq!(branches_after(members, &[1, 6]), (4, 4));
}

#[test]
fn a_requirement_is_a_branch_and_an_overflow_check_is_not() {
    assert_eq!(
        branches_after("uint s; function f(uint x) external { s += x; }", &[]),
        (0, 0)
    );
    assert_eq!(
        branches_after("function f(uint x) external { require(x != 9); }", &[1]),
        (2, 4)
    );
}

#[test]
fn a_function_has_only_the_branches_that_it_can_reach() {
    let members = "uint s;
        function set(uint x) internal { if (x > 5) s = x; }
        function f(uint x) external { set(x); }
        function g(uint x) external { if (x == 77) s = 1; set(x); }";
    assert_eq!(branches_after(members, &[]), (0, 4));
    // Another function's calls do not count, even where the code is shared.
    let report = report_after(
        members,
        &[call("g(uint256)", &[1]), call("g(uint256)", &[6])],
    );
    assert_eq!(report.branches.unwrap().reached, 0);
}

#[test]
fn a_revert_hides_the_writes_of_a_branch() {
    let members = "uint s; uint t;
        function f(uint x) external { if (x > 5) s = x; require(x + t != 6, \"six\"); }";
    assert_eq!(branches_after(members, &[1, 6]), (6, 8));
    assert_eq!(branches_after(members, &[1, 6, 7]), (8, 8));
}

#[test]
fn a_function_is_reached_by_failing_only_if_it_always_fails() {
    let calls = [call("f(uint256)", &[0])];
    assert!(report_after("function f(uint) external { revert(); }", &calls).is_reached());
    assert!(!report_after("function f(uint x) external { require(x > 0); }", &calls).is_reached());
}

#[test]
fn a_branch_that_no_call_finds_stays_missed() {
    let source = "contract C { uint s; function f(uint x) external {
        if (keccak256(abi.encode(x)) == bytes32(uint(12345))) s = 1;
    } }";
    let findings = Findings::with(&builds(source), &[], 0, 30);
    let branches = findings.function("f(uint256)").branches.as_ref().unwrap();
    assert_eq!((branches.reached, branches.total), (2, 4));
    let range = branches.missed[0].range.unwrap();
    assert!(source[range.start..][..range.length].contains("12345"));
}

#[test]
fn the_branches_behind_an_unknown_jump_are_unknown() {
    let members = "function() internal hook; uint s;
        function a() internal { if (s > 1) s = 0; }
        function set() external { hook = a; }
        function f(uint) external { hook(); }";
    let branches = report_after(members, &[call("f(uint256)", &[0])]).branches;
    assert!(branches.is_none_or(|branches| branches.reached < branches.total));
}

#[test]
fn a_branch_that_an_earlier_test_rules_out_is_not_counted() {
    let members =
        "uint s; function f(uint x) external { if (x == 65) { if (x < 64) s = 1; s += 2; } }";
    assert_eq!(branches_after(members, &[0, 65]), (4, 4));
}

#[test]
fn a_result_that_the_caller_ignores_counts_only_if_the_builds_agree_on_it() {
    let source = "contract C {
        function f() external pure returns (uint) { return 1; }
        function g() external view { this.f(); }
    }";
    let successes = |replacements: &[(&str, &str)]| {
        let contracts = builds_with_fault(source, replacements);
        let mut world = World::new(&contracts, EVM_VERSION);
        let mut coverage = Coverage::new(&contracts);
        for step in [deployment(), call("g()", &[])] {
            world.execute(&step, Some(&mut coverage)).unwrap();
        }
        coverage.report(0).functions[1].successes
    };
    assert_eq!(successes(&[]), 1);
    assert_eq!(successes(&[("return 1", "return 2")]), 0);
}

#[test]
fn an_assertion_and_a_test_for_an_exact_length_are_branches() {
    for check in ["assert(x != 77)", "require(x + msg.data.length != 77)"] {
        let members = format!("function f(uint x) external {{ {check}; }}");
        assert_eq!(branches_after(&members, &[1]), (2, 4), "{check}");
        assert_eq!(branches_after(&members, &[1, 41, 77]), (4, 4), "{check}");
    }
}
