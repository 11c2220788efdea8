//! What the next language adds costs no more than the same code written out.

use crate::choices::build;

const HEAD: &str = "pragma experimental next;
import {fold} from std.array; import {Wad, wad} from std.decimal; import {Ord} from std.ops; import {Option} from std.option;
function numbers(uint x) pure returns (uint[] memory all) { all = new uint[](20); for (uint i; i < 20; ++i) all[i] = (x * i) % 7; }";

fn contract(definitions: &str, body: &str) -> String {
    format!(
        "{HEAD} {definitions} contract C {{ function f(uint x) external view returns (uint) {{ {body} }} }}"
    )
}

#[track_caller]
fn assert_free(abstract_version: (&str, &str), written_out: (&str, &str)) {
    for runs in [200, 1_000_000] {
        let [with, without] = [abstract_version, written_out]
            .map(|(definitions, body)| (build(&contract(definitions, body), runs).gas)("f"));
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
    assert_free(
        (
            &format!("function best<T>(T[] memory all) pure returns (T top) where T: Ord {body}"),
            "return best(numbers(x));",
        ),
        (
            &format!("function best(uint[] memory all) pure returns (uint top) {body}"),
            "return best(numbers(x));",
        ),
    );
}

#[test]
fn traits_are_free() {
    let with_trait = "type Rate is uint; trait Fee<P> { function fee(P p, uint x) pure returns (uint); }
        impl Fee<Rate> { function fee(Rate p, uint x) pure returns (uint) { return x * Rate.unwrap(p) / 100; } }
        function fees<P>(P p, uint[] memory all) pure returns (uint sum) where P: Fee { for (uint i; i < all.length; ++i) sum += Fee.fee(p, all[i]); }";
    let plain = "function fees(uint p, uint[] memory all) pure returns (uint sum) { for (uint i; i < all.length; ++i) sum += all[i] * p / 100; }";
    assert_free(
        (with_trait, "return fees(Rate.wrap(x), numbers(x));"),
        (plain, "return fees(x, numbers(x));"),
    );
}

#[test]
fn lambdas_are_free() {
    assert_free(
        (
            "",
            "return fold(numbers(x), x, lam (uint sum, uint item) pure returns (uint) { return sum + item * item; });",
        ),
        (
            "",
            "uint[] memory all = numbers(x); for (uint i; i < all.length; ++i) { uint item = all[i]; x += item * item; } return x;",
        ),
    );
}

#[test]
fn options_are_free() {
    let search = "(uint[] memory all, uint x) pure returns";
    let each = "for (uint i; i < all.length; ++i) if (all[i] == x)";
    assert_free(
        (
            &format!(
                "function find{search} (Option<uint>) {{ {each} return Option.Some(i); return Option.None; }}"
            ),
            "return find(numbers(x), 4).unwrapOr(x);",
        ),
        (
            &format!(
                "function find{search} (bool, uint) {{ {each} return (true, i); return (false, 0); }}"
            ),
            "(bool found, uint index) = find(numbers(x), 4); return found ? index : x;",
        ),
    );
}

#[test]
fn decimals_are_free() {
    assert_free(
        (
            "",
            "Wad sum = Wad.wrap(x); for (uint i; i < x; ++i) sum = sum * 1.05 wad + 2 wad; return Wad.unwrap(sum);",
        ),
        (
            "",
            "uint sum = x; for (uint i; i < x; ++i) sum = sum * 1.05e18 / 1e18 + 2e18; return sum;",
        ),
    );
}

#[test]
fn an_element_in_code_is_cheap() {
    let gas = |result: &str| {
        let source = format!(
            "{HEAD} contract C {{ uint[] code table = numbers(3); function f(uint x) external view returns (uint) {{ return {result}; }} }}"
        );
        (build(&source, 200).gas)("f")
    };
    let with = gas("table[x]");
    let without = gas("x");
    assert!(with < without + 60, "{with} against {without}");
}

#[test]
fn a_computed_table_is_as_a_written_one() {
    let squares = "function squares() pure returns (uint16[4] memory all) { for (uint16 i; i < 4; ++i) all[i] = i * i + 300; }";
    let [computed, written] = ["squares()", "[uint16(300), 301, 304, 309]"].map(|value| {
        build(
            &contract(
                &format!("{squares} uint16[4] constant T = {value};"),
                "return T[x];",
            ),
            200,
        )
        .runtime
    });
    assert_eq!(computed, written);
}

#[test]
fn equal_instances_are_emitted_once() {
    let definitions = "type A is uint; type B is uint;
        /// @custom:inline never
        function pick<T>(uint x, T a, T b) pure returns (T) { return uint(keccak256(abi.encode(x, 0xabcdef12))) % 7 > 2 ? a : b; }";
    let body = "return A.unwrap(pick(x, A.wrap(x), A.wrap(block.number))) ^ B.unwrap(pick(~x, B.wrap(block.timestamp), B.wrap(x)));";
    let runtime = build(&contract(definitions, body), 200).runtime;
    assert_eq!(
        runtime
            .windows(4)
            .filter(|bytes| *bytes == [0xab, 0xcd, 0xef, 0x12])
            .count(),
        1
    );
}
