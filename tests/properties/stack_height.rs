//! Code without recursion never overflows the EVM's stack: either it fits, or it is rejected.

use ferrosol::Options;
use ferrosol_chain::{Address, Chain, Status};
use ferrosol_target::{EvmVersion, Instruction, Opcode, U256, instructions};
use serde_json::{Value, json};

use crate::{BYTECODE, join};

/// A function whose callers use only the last result.
const SIX_RESULTS: &str = "function six(n) -> a, b, c, d, e, next {
    a := gas() b := gas() c := gas() d := gas() e := gas() next := add(n, 1)
}";
const SKIP_FIVE: &str = "{ let a, b, c, d, e, next := six(x) x := next }";

/// No optional pass runs, so that the back end gets the program as it is written.
fn request(source: &str, optimize: bool) -> Value {
    let settings = json!({ "optimizer": { "enabled": optimize, "passes": [] } });
    crate::request("Yul", source, settings, &[BYTECODE])
}

/// Runs `statements` with `x` set to each case's input, and expects that case's output in `x`.
fn check(statements: &str, cases: &[(u64, U256)]) {
    let source = format!("{{ let x := calldataload(0) {statements} mstore(0, x) return(0, 32) }}");
    for (optimize, stack_reach) in [(true, None), (false, None), (true, Some(3))] {
        let output = crate::compile_with_reach(&request(&source, optimize), stack_reach);
        let address = Address::repeat_byte(9);
        let mut chain = Chain::new(EvmVersion::Osaka);
        chain.install(address, &crate::bytecode(&output, "object"));

        let settings = format!("optimizer {optimize}, reach {stack_reach:?}");
        for &(input, expected) in cases {
            let outcome = chain
                .call(address, U256::from(input).to_be_bytes_vec())
                .outcome;
            assert_eq!(outcome.status, Status::Success, "{settings}");
            assert_eq!(outcome.output, expected.to_be_bytes_vec(), "{settings}");
        }
    }
}

/// Compiles a Yul object, and counts how often an opcode occurs in its code.
fn count_opcode(request: &Value, opcode: Opcode) -> usize {
    let code = crate::bytecode(&crate::compile(request), "object");
    instructions(&code)
        .filter(|&(_, instruction)| instruction == Instruction::Op(opcode))
        .count()
}

#[test]
fn unused_results_do_not_pile_up() {
    check(
        &format!("{SIX_RESULTS} {}", SKIP_FIVE.repeat(250)),
        &[(4, U256::from(254))],
    );
}

#[test]
fn unused_results_do_not_pile_up_beneath_joins() {
    let step = "{
        let a, b, c, d, e, next := six(tload(0))
        tstore(0, next)
        if callvalue() { tstore(1, 1) }
    }";
    check(
        &format!("{SIX_RESULTS} {} x := tload(0)", step.repeat(250)),
        &[(0, U256::from(250))],
    );
}

#[test]
fn a_constant_passes_beneath_junk() {
    let word = U256::MAX / U256::from(7);
    for calls in 1..12 {
        let constant = format!("sstore({word}, {word}) log1(0, 0, {word}) x := {word}");
        let statements = format!(
            "{SIX_RESULTS} switch x case 0 {{ {constant} }} default {{ {} }}",
            SKIP_FIVE.repeat(calls)
        );
        check(&statements, &[(0, word), (1, U256::from(1 + calls))]);
    }
}

#[test]
fn a_long_chain_of_calls_is_spilled() {
    // Each of 300 functions keeps three values and its return address across its call.
    let link = |index: usize| {
        let inner = format!("f{}(n)", index + 1);
        format!(
            "function f{index}(n) -> y {{
                let a := tload(1) let b := tload(2) let c := {inner}
                y := add(add(a, b), add(n, c))
            }}"
        )
    };
    let functions = join(300, " ", link);
    let statements =
        format!("{functions} function f300(n) -> y {{}} tstore(1, 10) tstore(2, 20) x := f0(x)");
    check(&statements, &[(3, U256::from(300 * 33))]);
}

#[test]
fn more_live_values_than_the_stack_holds_are_spilled() {
    let nested = join(1100, " ", |index| {
        format!("let v{index} := add(tload(0), 1) tstore(0, v{index})")
    });
    let summed = join(1100, " ", |index| format!("x := add(x, v{})", 1099 - index));
    check(
        &format!("{nested} {summed}"),
        &[(0, U256::from(1100 * 1101 / 2))],
    );
}

/// Declares `count` variables that hold `x`, `x + 1` and so on.
fn declare_variables(count: usize) -> String {
    join(count, " ", |index| {
        format!("let v{index} := add(x, {index})")
    })
}

/// Sets `x` to a sum of `count` variables that depends on their order. [`weighted_sum`] computes
/// the same in Rust.
fn sum_variables(count: usize) -> String {
    let terms = join(count, " ", |index| {
        format!("x := add(x, mul(v{index}, {}))", index + 1)
    });
    format!("x := 0 {terms}")
}

fn weighted_sum(values: &[u64]) -> U256 {
    let terms = values.iter().zip(1..).map(|(value, weight)| value * weight);
    U256::from(terms.sum::<u64>())
}

#[test]
fn a_loop_carries_many_values() {
    const COUNT: usize = 90;
    let update = |index: usize| {
        format!(
            "if and(v{}, 1) {{ v{index} := add(v{index}, and(v{}, 255)) }}",
            (index + 1) % COUNT,
            (index * 7 + 1) % COUNT
        )
    };
    let repeated = format!(
        "for {{ let i := 0 }} lt(i, 3) {{ i := add(i, 1) }} {{ {} }}",
        join(COUNT, " ", update)
    );

    let mut values: Vec<u64> = (5..).take(COUNT).collect();
    for index in (0..COUNT).cycle().take(3 * COUNT) {
        if values[(index + 1) % COUNT] & 1 == 1 {
            values[index] += values[(index * 7 + 1) % COUNT] & 255;
        }
    }
    check(
        &format!(
            "{} {repeated} {}",
            declare_variables(COUNT),
            sum_variables(COUNT)
        ),
        &[(5, weighted_sum(&values))],
    );
}

#[test]
fn a_loop_rotates_more_values_than_the_stack_holds() {
    const COUNT: usize = 1100;
    let shift = join(COUNT - 1, " ", |index| {
        format!("v{index} := v{}", index + 1)
    });
    let rotation = format!("let first := v0 {shift} v{} := first", COUNT - 1);
    let repeated = format!("for {{ let i := 0 }} lt(i, 3) {{ i := add(i, 1) }} {{ {rotation} }}");

    let mut values: Vec<u64> = (5..).take(COUNT).collect();
    values.rotate_left(3);
    check(
        &format!(
            "{} {repeated} {}",
            declare_variables(COUNT),
            sum_variables(COUNT)
        ),
        &[(5, weighted_sum(&values))],
    );
}

#[test]
fn many_arguments_come_back_in_reverse() {
    const COUNT: usize = 120;
    let names = |prefix: &str| join(COUNT, ", ", |index| format!("{prefix}{index}"));
    let reversal = join(COUNT, " ", |index| {
        format!("r{index} := a{}", COUNT - 1 - index)
    });
    let function = format!(
        "function reverse({}) -> {} {{ {reversal} }}",
        names("a"),
        names("r")
    );
    let call = format!("{0} := reverse({0})", names("v"));

    let values: Vec<u64> = (7..7 + COUNT as u64).rev().collect();
    check(
        &format!(
            "{function} {} {call} {}",
            declare_variables(COUNT),
            sum_variables(COUNT)
        ),
        &[(7, weighted_sum(&values))],
    );
}

#[test]
fn a_recursion_with_many_live_values_keeps_its_values() {
    const COUNT: usize = 110;
    let recursion = "let inner := 0 if x { inner := f(sub(x, 1)) }";
    let function = format!(
        "function f(n) -> y {{ {} {recursion} {} y := add(x, inner) }}",
        declare_variables(COUNT),
        sum_variables(COUNT)
    );
    // Inside the function, the parameter takes the place of `x`, since Yul forbids shadowing.
    let function = function.replace('x', "n");

    let level = |first: u64| weighted_sum(&(first..).take(COUNT).collect::<Vec<_>>());
    check(
        &format!("{function} x := f(x)"),
        &[(2, level(0) + level(1) + level(2))],
    );
}

#[test]
fn a_tall_stack_that_is_used_from_the_top_is_not_spilled() {
    let tall = |count: usize, first: &str| {
        let loads = join(count, " ", |index| {
            format!("let v{index} := sload({index}) if callvalue() {{ log0(0, 0) }}")
        });
        let stores = join(count, " ", |index| {
            format!("sstore({index}, v{})", count - 1 - index)
        });
        format!("{{ {first} {loads} {stores} }}")
    };
    let spills = |source: &str| count_opcode(&request(source, true), Opcode::MStore) > 0;
    assert!(!spills(&tall(200, "")));
    assert!(spills(&tall(400, "")));
    assert!(!spills(&tall(400, r#"verbatim_0i_0o(hex"5b")"#)));
}

#[test]
fn the_optimizer_is_not_why_verbatim_is_rejected() {
    // Reusing the first 20 loads for the second 20 would keep them all live, and nothing may be
    // spilled around `verbatim`.
    for load in ["calldataload", "sload", "mload"] {
        let logs = join(20, " ", |index| {
            format!("log1(0, 0, {load}({}))", 1000 + 32 * index)
        });
        let source = format!(r#"{{ verbatim_0i_0o(hex"5b") {logs} {logs} }}"#);
        let mut request = request(&source, true);
        request["settings"]["optimizer"] = json!({ "enabled": true });
        assert_eq!(count_opcode(&request, Opcode::Log1), 40);
    }
}

#[test]
fn more_arguments_than_the_stack_holds_are_rejected() {
    let parameters = join(1030, ", ", |index| format!("a{index}"));
    let arguments = join(1030, ", ", |_| "1".to_owned());
    let source =
        format!("{{ function wide({parameters}) {{ sstore(a0, a1029) }} wide({arguments}) }}");
    let output = crate::try_compile(&request(&source, true), Options::default()).to_json();
    assert!(output.contains("may need more than the 1024 words of the EVM's stack"));
}
