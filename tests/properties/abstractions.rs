//! The abstractions of the next language cost no more gas than the same code written by hand.

use crate::choices::build;
use crate::count_occurrences;

const PRELUDE: &str = "pragma experimental next;
import {fold} from std.array;
import {Wad, wad} from std.decimal;
import {Ord} from std.ops;
import {Option} from std.option;
function numbers(uint x) pure returns (uint[] memory all) {
    all = new uint[](20);
    for (uint i; i < 20; ++i) all[i] = (x * i) % 7;
}";

/// A source with `definitions` at file level, and a contract whose function `f` has this body.
fn program(definitions: &str, body: &str) -> String {
    format!(
        "{PRELUDE} {definitions}
        contract C {{ function f(uint x) external view returns (uint) {{ {body} }} }}"
    )
}

/// Asserts that the abstraction adds at most 2% to the gas of `f`.
#[track_caller]
fn assert_free(with_abstraction: &str, by_hand: &str) {
    for runs in [200, 1_000_000] {
        let with = build(with_abstraction, runs).gas("f");
        let without = build(by_hand, runs).gas("f");
        assert!(
            with * 100 <= without * 102,
            "{with} against {without} with {runs} runs"
        );
    }
}

#[test]
fn generic_functions_are_free() {
    let body =
        "{ top = all[0]; for (uint i = 1; i < all.length; ++i) if (all[i] > top) top = all[i]; }";
    let generic =
        format!("function best<T>(T[] memory all) pure returns (T top) where T: Ord {body}");
    let plain = format!("function best(uint[] memory all) pure returns (uint top) {body}");
    let call = "return best(numbers(x));";
    assert_free(&program(&generic, call), &program(&plain, call));
}

#[test]
fn traits_are_free() {
    let with_trait = "type Rate is uint;
        trait Fee<P> { function fee(P p, uint x) pure returns (uint); }
        impl Fee<Rate> {
            function fee(Rate p, uint x) pure returns (uint) { return x * Rate.unwrap(p) / 100; }
        }
        function fees<P>(P p, uint[] memory all) pure returns (uint sum) where P: Fee {
            for (uint i; i < all.length; ++i) sum += Fee.fee(p, all[i]);
        }";
    let plain = "function fees(uint p, uint[] memory all) pure returns (uint sum) {
        for (uint i; i < all.length; ++i) sum += all[i] * p / 100;
    }";
    assert_free(
        &program(with_trait, "return fees(Rate.wrap(x), numbers(x));"),
        &program(plain, "return fees(x, numbers(x));"),
    );
}

#[test]
fn lambdas_are_free() {
    let with_lambda = "return fold(numbers(x), x, lam (uint sum, uint item) pure returns (uint) {
        return sum + item * item;
    });";
    let with_loop = "uint[] memory all = numbers(x);
        for (uint i; i < all.length; ++i) { uint item = all[i]; x += item * item; }
        return x;";
    assert_free(&program("", with_lambda), &program("", with_loop));
}

#[test]
fn options_are_free() {
    let with_option = "function find(uint[] memory all, uint x) pure returns (Option<uint>) {
        for (uint i; i < all.length; ++i) if (all[i] == x) return Option.Some(i);
        return Option.None;
    }";
    let with_flag = "function find(uint[] memory all, uint x) pure returns (bool, uint) {
        for (uint i; i < all.length; ++i) if (all[i] == x) return (true, i);
        return (false, 0);
    }";
    assert_free(
        &program(with_option, "return find(numbers(x), 4).unwrapOr(x);"),
        &program(
            with_flag,
            "(bool found, uint index) = find(numbers(x), 4); return found ? index : x;",
        ),
    );
}

#[test]
fn decimals_are_free() {
    let with_decimals = "Wad sum = Wad.wrap(x);
        for (uint i; i < x; ++i) sum = sum * 1.05 wad + 2 wad;
        return Wad.unwrap(sum);";
    let with_integers = "uint sum = x;
        for (uint i; i < x; ++i) sum = sum * 1.05e18 / 1e18 + 2e18;
        return sum;";
    assert_free(&program("", with_decimals), &program("", with_integers));
}

#[test]
fn an_element_in_code_is_cheap() {
    let gas = |result: &str| {
        let source = format!(
            "{PRELUDE} contract C {{
                uint[] code table = numbers(3);
                function f(uint x) external view returns (uint) {{ return {result}; }}
            }}"
        );
        build(&source, 200).gas("f")
    };
    let with = gas("table[x]");
    let without = gas("x");
    assert!(with < without + 60, "{with} against {without}");
}

#[test]
fn a_computed_table_gives_the_same_code_as_a_literal() {
    let runtime = |value: &str| {
        let definitions = format!(
            "function squares() pure returns (uint16[4] memory all) {{
                for (uint16 i; i < 4; ++i) all[i] = i * i + 300;
            }}
            uint16[4] constant T = {value};"
        );
        build(&program(&definitions, "return T[x];"), 200).runtime
    };
    assert_eq!(
        runtime("squares()"),
        runtime("[uint16(300), 301, 304, 309]")
    );
}

#[test]
fn equal_instances_are_emitted_once() {
    let definitions = "type A is uint; type B is uint;
        /// @custom:inline never
        function pick<T>(uint x, T a, T b) pure returns (T) {
            return uint(keccak256(abi.encode(x, 0xabcdef12))) % 7 > 2 ? a : b;
        }";
    let body = "return A.unwrap(pick(x, A.wrap(x), A.wrap(block.number)))
        ^ B.unwrap(pick(~x, B.wrap(block.timestamp), B.wrap(x)));";
    let runtime = build(&program(definitions, body), 200).runtime;
    assert_eq!(count_occurrences(&runtime, &[0xab, 0xcd, 0xef, 0x12]), 1);
}
