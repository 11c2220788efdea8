//! The IR's text as an input language.

use ferrosol::Options;
use ferrosol_chain::Chain;
use ferrosol_target::EvmVersion;
use serde_json::{Value, json};

use crate::{BYTECODE, calldata, deploy};

/// Compiles with the verifiers on. The output may have errors.
fn compile(language: &str, text: &str, optimize: bool) -> Value {
    let settings = json!({ "optimizer": { "enabled": optimize } });
    let request = crate::request(language, text, settings, &[BYTECODE, "ssa"]);
    let options = Options {
        verify: true,
        ..Options::default()
    };
    crate::to_json(&crate::try_compile(&request, options))
}

#[test]
fn printed_ssa_compiles_to_code_with_the_same_behaviour() {
    let source = r#"contract D { uint public immutable x = 7; }
        contract C {
            D immutable d = new D();
            function f() external view returns (uint, string memory) {
                return (
                    d.x(),
                    "some text that takes more than two words, and so is kept as data after the code"
                );
            }
        }"#;
    let run = |output: &Value| {
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = deploy(&mut chain, output, "C");
        chain.call(address, calldata("f()", &[])).outcome.output
    };
    for (optimize_first, optimize_second) in [(false, true), (true, true), (true, false)] {
        let original = compile("Solidity", source, optimize_first);
        let ssa = original["contracts"]["main"]["C"]["ssa"].as_str().unwrap();
        let result = run(&compile("SSA", ssa, optimize_second));
        assert_eq!(result[31], 7);
        assert_eq!(result, run(&original));
    }
}

#[test]
fn an_error_is_reported_at_its_line() {
    let cases = [
        (
            "fn @main() {\n  sstore 0\n  ret\n}",
            "sstore 0",
            "number of operands must be 2",
        ),
        (
            "fn @main() {\n  sstore 0, x\n  ret\n}",
            "sstore 0, x",
            "a value that is defined",
        ),
        (
            "fn @main() {\n  c = caller\n  branch c, a, b\n\
             a:\n  x = gas\n  jump b\nb:\n  sstore 0, x\n  ret\n}",
            "sstore 0, x",
            "not defined on every path",
        ),
        (
            "fn @main() {\n  x = data_size.blob3\n  ret\n}",
            "x = data_size.blob3",
            "no such object or blob",
        ),
        (
            "fn @main(x) {\n  ret\n}",
            "fn @main(x) {",
            "takes and returns nothing",
        ),
        (
            "object 0 \"A\" @a object1\nobject 1 \"B\" @a object0\nfn @a() {\n  ret\n}",
            "fn @a() {",
            "embeds itself",
        ),
    ];
    for (text, line, message) in cases {
        let error = &compile("SSA", text, true)["errors"][0];
        let start = error["sourceLocation"]["start"].as_u64().unwrap() as usize;
        let end = error["sourceLocation"]["end"].as_u64().unwrap() as usize;
        assert_eq!(&text[start..end], line, "{error}");
        assert!(
            error["message"].as_str().unwrap().contains(message),
            "{error}"
        );
    }
}
