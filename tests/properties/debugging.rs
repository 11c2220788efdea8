//! What ethdebug says of a local variable is true of the running code.

use std::collections::BTreeSet;

use ferrosol::Options;
use ferrosol_chain::Chain;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

const SOURCE: &str = "contract C {
    uint8 small; uint16[] list;
    function twice(uint n) internal pure returns (uint) { return 2 * n; }
    function f(uint x) external returns (uint r) {
        uint unused = 7;
        uint y = twice(x);
        for (uint i; i < 2; i++) { uint square = i * i; r += square + y; }
        small = 1;
    }
}";

fn build(optimize: bool, stack_reach: u8) -> Value {
    let outputs = [
        "evm.bytecode.object",
        "evm.deployedBytecode.ethdebug",
        "ethdebug.resources",
    ];
    let settings = json!({ "experimental": true, "optimizer": { "enabled": optimize }, "outputSelection": { "*": { "*": outputs } } });
    let request = json!({ "language": "Solidity", "sources": { "main": { "content": SOURCE } }, "settings": settings });
    crate::compile(
        &request,
        Options {
            stack_reach: Some(stack_reach),
            ..Options::default()
        },
    )
}

fn text(range: &Value) -> &'static str {
    &SOURCE[range["range"]["offset"].as_u64().unwrap_or(0) as usize..]
        [..range["range"]["length"].as_u64().unwrap_or(0) as usize]
}

#[test]
fn every_local_in_scope_is_found_with_its_value() {
    for stack_reach in [16, 3] {
        let output = build(false, stack_reach);
        let instructions = output["contracts"]["main"]["C"]["evm"]["deployedBytecode"]["ethdebug"]
            ["instructions"]
            .as_array()
            .unwrap();
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = chain
            .deploy(crate::code(&output, "main", "C"))
            .created
            .unwrap();
        let trace = chain.trace(
            address,
            [
                &keccak256("f(uint256)")[..4],
                &U256::from(5).to_be_bytes::<32>(),
            ]
            .concat(),
        );
        let mut seen = BTreeSet::new();
        for step in trace {
            let context = &instructions
                .iter()
                .find(|it| it["offset"] == step.offset)
                .unwrap()["context"];
            let show = |variable: &Value| {
                let number = |key: &str| {
                    variable["pointer"][key]
                        .as_u64()
                        .map(|number| number as usize)
                };
                let word = number("slot").map_or_else(
                    || U256::from_be_slice(&step.memory[number("offset").unwrap()..][..32]),
                    |depth| step.stack[step.stack.len() - 1 - depth],
                );
                format!("{}={word} ", variable["identifier"].as_str().unwrap())
            };
            seen.insert((
                text(&context["code"]),
                context["variables"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(show)
                    .collect::<String>(),
            ));
        }
        for (code, locals) in [
            ("2 * n", "n=5 "),
            ("square + y", "x=5 r=10 unused=7 y=10 i=1 square=1 "),
            ("small = 1", "x=5 r=21 unused=7 y=10 "),
        ] {
            assert!(seen.contains(&(code, locals.to_owned())), "{seen:#?}");
        }
    }
}

#[test]
fn inlined_code_names_its_call_and_state_has_its_places() {
    let output = build(true, 16);
    let program = &output["contracts"]["main"]["C"]["evm"]["deployedBytecode"]["ethdebug"];
    let mut contexts = program["instructions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["context"]);
    let inlined = contexts
        .find(|context| text(&context["code"]) == "2 * n")
        .unwrap();
    assert_eq!(text(&inlined["gather"][1]["code"]), "twice(x)");

    let [small, list] = [0, 1].map(|index| &program["context"]["variables"][index]);
    assert_eq!(
        small["pointer"],
        json!({ "location": "storage", "slot": "0x00", "offset": 31, "length": 1 })
    );
    let resources = &output["ethdebug"]["resources"];
    assert_eq!(
        resources["types"][list["type"]["id"].as_str().unwrap()]["kind"],
        "array"
    );
    assert_eq!(
        resources["pointers"][list["pointer"]["in"]["template"].as_str().unwrap()]["expect"],
        json!(["slot"])
    );
}
