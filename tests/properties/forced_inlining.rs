//! `@custom:inline always` is obeyed, or the compiler says why not.

use ferrosol::Options;
use serde_json::{Value, json};

/// A contract whose function `f` calls `g{depth}`. Each `g` but `g0` is tagged `always` and returns
/// `body`, in which `below` stands for the previous `g`.
fn call_chain(depth: usize, body: &str) -> String {
    let levels = crate::join(depth, "\n", |below| {
        let level = below + 1;
        let body = body.replace("below", &format!("g{below}"));
        format!(
            "/// @custom:inline always
            function g{level}(uint x) internal returns (uint) {{ return {body}; }}"
        )
    });
    format!(
        "// SPDX-License-Identifier: MIT
        pragma solidity ^0.8.0;
        contract C {{
            uint total;
            /// @custom:inline never
            function g0(uint x) internal returns (uint) {{ return total += x; }}
            {levels}
            function f(uint x) external returns (uint) {{ return g{depth}(x); }}
        }}"
    )
}

fn compile(source: &str, optimizer: &Value) -> Value {
    let request = crate::request(
        "Solidity",
        source,
        json!({ "optimizer": optimizer }),
        &["ssa"],
    );
    crate::to_json(&crate::try_compile(&request, Options::default()))
}

/// Asserts that the output has exactly one diagnostic, with this severity and this text in it.
#[track_caller]
fn assert_diagnostic(output: &Value, severity: &str, text: &str) {
    let [only] = &output["errors"].as_array().unwrap()[..] else {
        panic!("{}", output["errors"])
    };
    assert_eq!(only["severity"], severity, "{only}");
    assert!(only["message"].as_str().unwrap().contains(text), "{only}");
}

#[test]
fn every_call_is_inlined() {
    for (depth, body, innermost_calls) in [
        (7, "below(x) ^ below(x / 2)", 128),
        (100, "below(x + total) + 1", 1),
    ] {
        let output = compile(&call_chain(depth, body), &json!({ "enabled": true }));
        let text = output["contracts"]["main"]["C"]["ssa"].as_str().unwrap();
        let calls: Vec<&str> = text.lines().filter(|line| line.contains("= @g")).collect();
        assert_eq!(calls.len(), innermost_calls);
        assert!(calls.iter().all(|call| call.contains("@g0")), "{calls:?}");
    }
}

#[test]
fn too_many_copies_are_rejected() {
    // At this depth the count of instructions does not fit in a machine word.
    let output = compile(
        &call_chain(80, "below(x) ^ below(x / 2)"),
        &json!({ "enabled": true }),
    );
    assert_diagnostic(&output, "error", "limit of 100000 instructions");
}

#[test]
fn a_function_that_stays_a_call_gets_a_warning() {
    for (body, optimizer, reason) in [
        (
            "x == 0 ? below(1) : g1(x - 1)",
            json!({ "enabled": true }),
            "it is recursive",
        ),
        (
            "below(x)",
            json!({ "enabled": false }),
            "the optimizer is off",
        ),
        (
            "below(x)",
            json!({ "enabled": true, "details": { "inliner": false } }),
            "turn inlining off",
        ),
    ] {
        assert_diagnostic(
            &compile(&call_chain(1, body), &optimizer),
            "warning",
            reason,
        );
    }
}

/// Compiles a contract that has `item` as a member, with `tag` in its doc comment.
fn compile_tagged(tag: &str, item: &str) -> Value {
    let members = format!("uint total;\n/// {tag}\n{item}");
    let source = call_chain(0, "").replace("uint total;", &members);
    compile(&source, &json!({ "enabled": true }))
}

#[test]
fn a_tag_without_effect_gets_a_warning() {
    let function = "function h() external {}";
    for (tag, item, advice) in [
        (
            "@custom:inline alwys",
            function,
            "Write `always` or `never` after it",
        ),
        (
            "@custom:inline",
            function,
            "Write `always` or `never` after it",
        ),
        (
            "@custom:inline never\n/// Does nothing.",
            function,
            "nothing else up to the next tag",
        ),
        (
            "@custom:specialize always",
            function,
            "Write `never` after it",
        ),
        (
            "@custom:inline never",
            "modifier m() { _; }",
            "Put it on a function",
        ),
        (
            "@custom:inline never",
            "constructor() {}",
            "Put it on a function",
        ),
        (
            "@custom:specialize never",
            "uint public count;",
            "Put it on a function",
        ),
    ] {
        assert_diagnostic(&compile_tagged(tag, item), "warning", advice);
    }
}

#[test]
fn a_valid_or_unrelated_tag_gets_no_warning() {
    for tag in [
        "@custom:inline never \r",
        "@custom:specialize never\n/// @dev Does nothing.",
        "@custom:inlined yes",
    ] {
        let output = compile_tagged(tag, "function h() external {}");
        assert_eq!(output["errors"], Value::Null, "{tag}");
    }
}
