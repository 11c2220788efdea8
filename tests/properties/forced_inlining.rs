//! `@custom:inline always` is obeyed, or the compiler says why not.

use ferrosol::{NoFiles, Options};
use serde_json::{Value, json};

/// A contract whose function `f` calls `g{depth}`. Each `g` but the first is marked, and returns `body`, in which
/// `below` stands for the one before it.
fn chain(depth: usize, body: &str) -> String {
    let mut source =
        "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\ncontract C { uint total;\n"
            .to_owned();
    source += "/// @custom:inline never\nfunction g0(uint x) internal returns (uint) { return total += x; }\n";
    for level in 1..=depth {
        let body = body.replace("below", &format!("g{}", level - 1));
        source += "/// @custom:inline always\n";
        source +=
            &format!("function g{level}(uint x) internal returns (uint) {{ return {body}; }}\n");
    }
    source + &format!("function f(uint x) external returns (uint) {{ return g{depth}(x); }} }}")
}

fn compile(source: &str, optimizer: &Value) -> Value {
    let settings = json!({ "optimizer": optimizer, "outputSelection": { "*": { "*": ["ssa"] } } });
    let request = json!({ "language": "Solidity", "sources": { "main": { "content": source } }, "settings": settings });
    let output =
        ferrosol::compile_json(request.to_string().as_bytes(), Options::default(), &NoFiles);
    serde_json::from_str(&output.to_json()).unwrap()
}

/// The only diagnostic, with its severity.
fn diagnostic(output: &Value) -> String {
    let [only] = &output["errors"].as_array().unwrap()[..] else {
        panic!("{}", output["errors"])
    };
    format!(
        "{}: {}",
        only["severity"].as_str().unwrap(),
        only["message"].as_str().unwrap()
    )
}

#[test]
fn every_call_is_inlined() {
    for (depth, body, innermost_calls) in [
        (7, "below(x) ^ below(x / 2)", 128),
        (100, "below(x + total) + 1", 1),
    ] {
        let output = compile(&chain(depth, body), &json!({ "enabled": true }));
        let text = output["contracts"]["main"]["C"]["ssa"].as_str().unwrap();
        let calls: Vec<&str> = text.lines().filter(|line| line.contains("= @g")).collect();
        assert_eq!(calls.len(), innermost_calls);
        assert!(calls.iter().all(|call| call.contains("@g0")), "{calls:?}");
    }
}

#[test]
fn too_many_copies_are_refused() {
    // At this depth the count of instructions does not fit in a machine word.
    let output = compile(
        &chain(80, "below(x) ^ below(x / 2)"),
        &json!({ "enabled": true }),
    );
    let found = diagnostic(&output);
    assert!(
        found.starts_with("error") && found.contains("limit of 100000 instructions"),
        "{found}"
    );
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
        let found = diagnostic(&compile(&chain(1, body), &optimizer));
        assert!(
            found.starts_with("warning") && found.contains(reason),
            "{found}"
        );
    }
}

#[test]
fn a_tag_without_effect_gets_a_warning() {
    let optimizer = json!({ "enabled": true });
    let tagged = |tag: &str, item: &str| {
        compile(
            &chain(0, "").replace("uint total;", &format!("uint total;\n/// {tag}\n{item}")),
            &optimizer,
        )
    };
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
        let found = diagnostic(&tagged(tag, item));
        assert!(
            found.starts_with("warning") && found.contains(advice),
            "{tag}: {found}"
        );
    }
    for tag in [
        "@custom:inline never \r",
        "@custom:specialize never\n/// @dev Does nothing.",
        "@custom:inlined yes",
    ] {
        assert_eq!(tagged(tag, function)["errors"], Value::Null, "{tag}");
    }
}
