//! Input at each limit of `docs/limits.md` is accepted, and input past it gets an error that names
//! the limit. `stack_height` tests the limit of the EVM's stack, and `growth` that of ethdebug.

use ferrosol::{Input, NoFiles, Options, Output};
use serde_json::json;

use crate::{BYTECODE, contract, function, repeat_numbered};

const NEXT: &str = "pragma experimental next;";

fn build(source: &str) -> Output {
    let mut request = crate::request("Solidity", source, json!({}), &["abi", BYTECODE]);
    request["settings"]["outputSelection"]["*"][""] = json!(["ast"]);
    crate::try_compile(&request, Options::default())
}

fn errors(source: &str) -> Vec<String> {
    let errors = build(source)
        .errors
        .into_iter()
        .filter(|message| message.is_error());
    errors.map(|message| message.text).collect()
}

/// Asserts that `source(accepted)` compiles, and that the first error of `source(rejected)`
/// contains `message`.
#[track_caller]
fn check(source: impl Fn(usize) -> String, accepted: usize, rejected: usize, message: &str) {
    assert_eq!(errors(&source(accepted)), [""; 0]);
    let found = errors(&source(rejected));
    assert!(
        found.first().is_some_and(|text| text.contains(message)),
        "{found:?}"
    );
}

#[test]
fn the_size_of_a_file() {
    // Zeros take no memory until they are written.
    let text = String::from_utf8(vec![0; (1 << 30) + 1]).unwrap();
    let mut input = Input::default();
    input.sources.insert("main".into(), text.into());
    let output = ferrosol::compile(&input, &NoFiles);
    assert!(output.errors[0].text.contains("at most 1 GiB"));
}

#[test]
fn nesting() {
    let nest = |open: &str, inner: &str, close: &str, depth: usize| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    let sources: [&dyn Fn(usize) -> String; 4] = [
        &|n| function(&format!("r = {};", nest("(", "x", ")", n))),
        &|n| function(&nest("{", "r = x;", "}", n)),
        &|n| {
            function(&format!(
                "assembly {{ r := {} }}",
                nest("not(", "x", ")", n)
            ))
        },
        &|n| contract(&format!("{} m;", nest("mapping(uint => ", "uint", ")", n))),
    ];
    for source in sources {
        check(source, 1015, 1025, "1024 levels");
    }
}

#[test]
fn chains() {
    let bodies: [fn(usize) -> String; 3] = [
        |n| format!("r = x{};", " | x".repeat(n)),
        |n| format!("if (x > 0{}) r = 1;", " && x > 1".repeat(n)),
        |n| format!("{} r = 2;", "if (x == 0) r = 1; else ".repeat(n)),
    ];
    for body in bodies {
        check(|n| function(&body(n)), 8100, 8193, "8192 links");
    }
}

#[test]
fn number_literals() {
    check(
        |n| function(&format!("r = {} * 0;", "9".repeat(n))),
        10_000,
        10_001,
        "10,000 digits",
    );
    check(
        |n| function(&format!("r = (1 << {n}) >> {n};")),
        4_095,
        4_096,
        "4096 bits",
    );
}

#[test]
fn structs_within_structs() {
    check(
        |n| {
            format!(
                "struct S0 {{ uint a; }} {}",
                repeat_numbered("struct S@ { S# a; }", n - 1)
            )
        },
        255,
        256,
        "255 deep",
    );
}

#[test]
fn types_in_the_abi() {
    let offered = |link: &str, n| {
        let structs = repeat_numbered(link, n);
        format!(
            "struct S0 {{ uint a; }} {structs}
            interface I {{ function f(S{n} calldata s) external; }}"
        )
    };
    check(
        |n| offered("struct S@ { S#[] a; S#[] b; }", n),
        14,
        15,
        "65,536 fields",
    );
    check(
        |n| offered("struct S@ { S#[] a; }", n - 1),
        255,
        256,
        "255 structs deep",
    );
}

#[test]
fn constants_that_name_constants() {
    let constants = |n| {
        format!(
            "uint constant K0 = 1; {}",
            repeat_numbered("uint constant K@ = K# + 1;", n - 1)
        )
    };
    check(constants, 255, 256, "256 others");
    check(
        |n| format!("{} struct S {{ uint[K{}] a; }}", constants(n), n - 1),
        32,
        33,
        "32 others",
    );
}

#[test]
fn contracts_that_create_contracts() {
    let factories = |n| {
        format!(
            "contract K0 {{}} {}",
            repeat_numbered("contract K@ { constructor() { new K#(); } }", n - 1)
        )
    };
    check(factories, 255, 256, "256 deep");
}

#[test]
fn embedded_code() {
    let factory = "contract K@ { constructor() { new K#(); } function f() external { new K#(); } }";
    let factories = |n| format!("contract K0 {{}} {}", repeat_numbered(factory, n));
    check(factories, 12, 20, "16 MiB");
    // The size itself would overflow here.
    check(factories, 1, 100, "16 MiB");
}

#[test]
fn messages_and_suggestions() {
    let functions = repeat_numbered("function f#() { totl = #; }", 300);
    let output = build(&format!(
        "uint constant total = 1; contract C {{ {} }}",
        functions.replace("()", "() external")
    ));
    let count = |text| {
        output
            .errors
            .iter()
            .filter(|message| message.text.contains(text))
            .count()
    };
    assert_eq!(count("is not declared"), 256);
    assert_eq!(count("Only the first 256 errors"), 1);
    assert_eq!(count("Did you mean `total`?"), 20);

    let output = build(&repeat_numbered("function f#() pure { uint unused; }", 300));
    assert_eq!(output.errors.len(), 256);
    assert!(
        output.errors[255]
            .text
            .contains("Only the first 255 warnings")
    );
}

#[test]
fn copies_of_generic_code() {
    let in_a_chain = |n| {
        let links = repeat_numbered("function f@<T>(T x) pure { f#(x); }", n - 1);
        format!(
            "{NEXT} function f0<T>(T x) pure {{}} {links} function g() pure {{ f{}(true); }}",
            n - 1
        )
    };
    check(in_a_chain, 64, 65, "64 in a chain");
    let in_all = |n| {
        format!(
            "{NEXT} function f(comptime uint n) pure {{}} function g() pure {{ {} }}",
            repeat_numbered("f(#);", n)
        )
    };
    check(in_all, 50_000, 50_001, "50000 in all");
}

#[test]
fn types_defined_through_types() {
    let links = |n: usize| {
        (1..n)
            .map(|index| format!("type T{} is T{index}[];", index - 1))
            .collect::<String>()
    };
    check(
        |n| format!("{NEXT} {} type T{} is uint[];", links(n), n - 1),
        64,
        65,
        "64 others",
    );
}

#[test]
fn words_of_an_enum() {
    let source = |n| {
        let payload = vec!["uint"; n - 1].join(", ");
        format!("{NEXT} enum E {{ Wide({payload}) }} function f(E e) pure {{ e; }}")
    };
    check(source, 256, 257, "256 words");
}

#[test]
fn combinations_in_a_match() {
    let source = |n| {
        format!(
            "{NEXT} function f(uint x) pure {{ match (x) {{ {} default {{}} }} }}",
            repeat_numbered("case # {}", n)
        )
    };
    check(source, 2_000, 4_000, "too many combinations");
}

#[test]
fn one_evaluation() {
    let evaluated = |body: &str, n| {
        format!(
            "{NEXT} function f(uint n) pure returns (uint r) {{ {body} }} uint constant K = f({n});"
        )
    };
    let hashes = "bytes memory data = new bytes(1 << 20);
        for (uint i; i < n; i++) r ^= uint(keccak256(data));";
    check(|n| evaluated(hashes, n), 2, 100, "10000000 steps");
    check(
        |n| evaluated("r = new bytes(n << 20).length;", n),
        15,
        16,
        "16 MiB",
    );
    check(
        |n| evaluated("if (n > 0) r = f(n - 1);", n),
        1_000,
        1_030,
        "1024 nested calls",
    );
}

#[test]
fn nested_evaluations() {
    let source = |n: usize| {
        let links = repeat_numbered(
            "function f#() pure returns (uint) { return comptime(f@()); }",
            n,
        );
        format!("{NEXT} {links} function f{n}() pure returns (uint) {{ return 1; }}")
    };
    check(source, 256, 257, "256 evaluations");
}
