//! The IR's text as an input language.

use ferrosol::Options;
use ferrosol_chain::Chain;
use ferrosol_target::{EvmVersion, keccak256};
use serde_json::{Value, json};

fn answer(language: &str, text: &str, optimize: bool) -> Value {
    let settings = json!({ "optimizer": { "enabled": optimize }, "outputSelection": { "*": { "*": ["evm.bytecode.object", "ssa"] } } });
    let request = json!({ "language": language, "sources": { "main": { "content": text } }, "settings": settings });
    let options = Options {
        verify: true,
        ..Options::default()
    };
    serde_json::from_str(
        &ferrosol::compile_json(request.to_string().as_bytes(), options, &ferrosol::NoFiles)
            .to_json(),
    )
    .unwrap()
}

#[test]
fn what_is_printed_compiles_to_code_that_does_the_same() {
    let source = "contract D { uint public immutable x = 7; }
        contract C { D immutable d = new D(); function f() external view returns (uint, string memory) { return (d.x(), \"some text that takes more than two words, and so is kept as data after the code\"); } }";
    let run = |answer: &Value| {
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = chain
            .deploy(crate::code(answer, "main", "C"))
            .created
            .unwrap();
        chain
            .call(address, keccak256("f()")[..4].to_vec())
            .outcome
            .output
    };
    for (first, second) in [(false, true), (true, true), (true, false)] {
        let original = answer("Solidity", source, first);
        let again = answer(
            "SSA",
            original["contracts"]["main"]["C"]["ssa"].as_str().unwrap(),
            second,
        );
        assert_eq!((run(&again)[31], run(&again)), (7, run(&original)));
    }
}

#[test]
fn a_fault_is_told_at_its_line() {
    let faults = [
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
            "fn @main() {\n  c = caller\n  branch c, a, b\na:\n  x = gas\n  jump b\nb:\n  sstore 0, x\n  ret\n}",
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
    for (text, line, message) in faults {
        let error = &answer("SSA", text, true)["errors"][0];
        let [start, end] =
            ["start", "end"].map(|key| error["sourceLocation"][key].as_u64().unwrap() as usize);
        assert!(
            &text[start..end] == line && error["message"].as_str().unwrap().contains(message),
            "{error}"
        );
    }
}
