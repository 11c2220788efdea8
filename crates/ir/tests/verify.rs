//! Each rule of the verifier rejects code that breaks it.

use expect_test::expect;
use ferrosol_ir::text::parse_module;
use ferrosol_ir::{Level, verify};

fn verdict(body: &str) -> String {
    let module = parse_module(&format!("fn @f(x) {{\n{}\n}}", body.replace('|', "\n"))).unwrap();
    verify(&module.functions, Level::Word).map_or_else(
        |error| format!("{}: {}\n", error.place, error.message),
        |()| "valid\n".into(),
    )
}

#[test]
fn each_rule_has_its_message() {
    let bodies = [
        "y = add x, z | z = caller | ret",
        "branch x, a, b | a: | y = caller | jump b | b: | sstore y, y | ret",
        "y = add x | ret",
        "y = @f(x) | ret",
        "jump a(x) | a: | ret",
        "ret x",
        "stop | ret",
        "pop x | ret",
        "y = alloc 32 | ret",
        "start: | jump start",
        "switch x, 1: a, 1: a, default: a | a: | ret",
        "branch x, a, b | a: | jump b | b: | jump a",
        "ret | dead: | y = add y | ret y",
    ];
    expect![[r#"
        b0 `v1 = add v0, v2`: v2 is not defined on every path to here
        b2 `sstore v1, v1`: v1 is not defined on every path to here
        b0 `v1 = add v0`: the number of operands must be 2
        b0 `v1 = @f0(v0)`: the number of results must be 0
        b0 `jump b1(v0)`: the number of arguments on an edge must be 0
        b0 `ret v0`: the number of results must be 0
        b0 `stop`: it halts, so only `unreachable` may follow
        b0 `pop v0`: the opcode belongs to the back end
        b0 `v1 = alloc 32`: it is not at the word level
        b0 `jump b0`: it jumps to the entry
        b0 `switch v0, 1: b1, 1: b1, default: b1`: a case is repeated
        b2 `jump b1`: it closes a loop that has more than one entry
        valid
    "#]]
    .assert_eq(&bodies.map(verdict).concat());
}
