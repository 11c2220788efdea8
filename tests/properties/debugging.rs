//! What ethdebug says of a local variable is true of the running code.

use std::collections::BTreeSet;

use ferrosol_chain::{Chain, TraceStep};
use ferrosol_target::{EvmVersion, U256};
use serde_json::{Value, json};

use crate::{BYTECODE, calldata, deploy};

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
        BYTECODE,
        "evm.deployedBytecode.ethdebug",
        "ethdebug.resources",
    ];
    let settings = json!({ "experimental": true, "optimizer": { "enabled": optimize } });
    let request = crate::request("Solidity", SOURCE, settings, &outputs);
    crate::compile_with_reach(&request, Some(stack_reach))
}

fn runtime_program(output: &Value) -> &Value {
    &output["contracts"]["main"]["C"]["evm"]["deployedBytecode"]["ethdebug"]
}

/// The text that a context's `code` refers to. It is empty if there is no range.
fn source_text(code: &Value) -> &'static str {
    let offset = code["range"]["offset"].as_u64().unwrap_or(0) as usize;
    let length = code["range"]["length"].as_u64().unwrap_or(0) as usize;
    &SOURCE[offset..offset + length]
}

/// Follows a pointer to a stack slot, or to the memory of a spilled variable.
fn read_pointer(pointer: &Value, step: &TraceStep) -> U256 {
    if let Some(depth) = pointer["slot"].as_u64() {
        return step.stack[step.stack.len() - 1 - depth as usize];
    }
    let offset = pointer["offset"].as_u64().unwrap() as usize;
    U256::from_be_slice(&step.memory[offset..offset + 32])
}

/// Lists the variables of a context as `name=value`, each followed by a space.
fn show_locals(context: &Value, step: &TraceStep) -> String {
    let mut text = String::new();
    for variable in context["variables"].as_array().into_iter().flatten() {
        let name = variable["identifier"].as_str().unwrap();
        let value = read_pointer(&variable["pointer"], step);
        text += &format!("{name}={value} ");
    }
    text
}

#[test]
fn every_local_in_scope_is_found_with_its_value() {
    for stack_reach in [16, 3] {
        let output = build(false, stack_reach);
        let instructions = runtime_program(&output)["instructions"].as_array().unwrap();
        let mut chain = Chain::new(EvmVersion::Osaka);
        let address = deploy(&mut chain, &output, "C");

        let mut seen = BTreeSet::new();
        for step in chain.trace(address, calldata("f(uint256)", &[U256::from(5)])) {
            let instruction = instructions
                .iter()
                .find(|instruction| instruction["offset"] == step.offset);
            let context = &instruction.unwrap()["context"];
            seen.insert((source_text(&context["code"]), show_locals(context, &step)));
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
fn inlined_code_names_its_call_and_state_variables_have_pointers() {
    let output = build(true, 16);
    let program = runtime_program(&output);
    let mut contexts = program["instructions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|instruction| &instruction["context"]);
    let inlined = contexts
        .find(|context| source_text(&context["code"]) == "2 * n")
        .unwrap();
    assert_eq!(source_text(&inlined["gather"][1]["code"]), "twice(x)");

    let small = &program["context"]["variables"][0];
    let list = &program["context"]["variables"][1];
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
