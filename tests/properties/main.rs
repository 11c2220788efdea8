//! Properties that hold for every seed.

mod abi;
mod abstractions;
mod attribution;
mod choices;
mod debugging;
mod determinism;
mod forced_inlining;
mod formulas;
mod growth;
mod guide;
mod known_bugs;
mod limits;
mod recursion_depth;
mod shuffles;
mod ssa;
mod stack_height;
mod wasm;

use ferrosol::{NoFiles, Options};
use serde_json::Value;

fn compile(request: &Value, options: Options) -> Value {
    let output = ferrosol::compile_json(
        request.to_string().as_bytes(),
        Options {
            verify: true,
            ..options
        },
        &NoFiles,
    );
    assert!(!output.has_errors(), "{:?}\n{request}", output.errors);
    serde_json::from_str(&output.to_json()).unwrap()
}

fn code(output: &Value, file: &str, name: &str) -> Vec<u8> {
    const_hex::decode(
        output["contracts"][file][name]["evm"]["bytecode"]["object"]
            .as_str()
            .unwrap(),
    )
    .unwrap()
}

/// Repeats a template, with 0, 1 and so on in place of `#`, and the number after that in place of `@`.
fn chain(template: &str, count: usize) -> String {
    let link = |index: usize| {
        template
            .replace('#', &index.to_string())
            .replace('@', &(index + 1).to_string())
    };
    (0..count).map(link).collect::<Vec<_>>().join("\n")
}

fn contract(members: &str) -> String {
    format!("contract C {{ {members} }}")
}

fn function(body: &str) -> String {
    contract(&format!(
        "function f(uint x) external returns (uint r) {{ {body} }}"
    ))
}
