//! An answer that is written while it is made has the text of one that is collected first.

use ferrosol::{Input, NoFiles};
use serde_json::{Value, json};

/// Compiles a request in both ways, and returns the answer.
#[track_caller]
fn answer(language: &str, sources: Value, settings: Value) -> Value {
    let request = json!({ "language": language, "sources": sources, "settings": settings });
    let input = Input::from_json(request.to_string().as_bytes()).unwrap();
    let mut streamed = Vec::new();
    ferrosol::compile_and_write(&input, &NoFiles, &mut streamed).unwrap();
    let collected = ferrosol::compile(&input, &NoFiles).to_json();
    assert_eq!(String::from_utf8(streamed).unwrap(), collected);
    serde_json::from_str(&collected).unwrap()
}

/// The contracts are declared in another order than that of their names.
fn sources() -> Value {
    json!({
        "a.sol": { "content": "import 'z.sol'; contract Y is Z {} contract X { Y y = new Y(); }" },
        "empty \"file\".sol": { "content": "" },
        "z.sol": { "content": "contract Z { function f() public { uint unused; } }" },
    })
}

#[test]
fn contracts_messages_and_asts() {
    let outputs = json!(["abi", "metadata", "evm.bytecode", "evm.deployedBytecode"]);
    let settings = json!({ "outputSelection": { "*": { "*": outputs, "": ["ast"] } } });
    let answer = answer("Solidity", sources(), settings);
    assert!(answer["contracts"]["a.sol"]["X"]["metadata"].is_string());
    assert_eq!(answer["errors"][0]["severity"], "warning");
    assert_eq!(answer["sources"]["z.sol"]["ast"]["nodeType"], "SourceUnit");
}

#[test]
fn contracts_without_outputs_are_left_out() {
    let settings = json!({ "outputSelection": { "a.sol": { "Y": ["abi"] } } });
    let contracts = &answer("Solidity", sources(), settings)["contracts"];
    assert_eq!(contracts.as_object().unwrap().len(), 1);
    assert_eq!(contracts["a.sol"].as_object().unwrap().len(), 1);
    assert!(answer("Solidity", sources(), json!({}))["contracts"].is_null());
}

#[test]
fn syntax_alone() {
    let selection = json!({ "*": { "": ["ast"] } });
    let settings = json!({ "stopAfter": "parsing", "outputSelection": selection });
    assert!(answer("Solidity", sources(), settings)["sources"]["a.sol"]["ast"].is_object());
}

#[test]
fn errors_and_other_languages() {
    let settings = || json!({ "outputSelection": { "*": { "*": ["evm.bytecode.object"] } } });
    for broken in ["contract {", "contract C { uint x = y; }"] {
        let sources = json!({ "c.sol": { "content": broken } });
        assert_eq!(
            answer("Solidity", sources, settings())["sources"],
            json!({})
        );
    }
    let sources = json!({ "c.yul": { "content": "{ sstore(0, 1) }" } });
    assert!(answer("Yul", sources, settings())["contracts"]["c.yul"].is_object());
}
