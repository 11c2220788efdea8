//! Properties of the compiler that one data file cannot state, because they need generated
//! programs, several builds, or a trace of the running code.

mod abi;
mod abstractions;
mod artifacts;
mod attribution;
mod choices;
mod debugging;
mod determinism;
mod forced_inlining;
mod formulas;
mod gas_before_calls;
mod growth;
mod guide;
mod imports;
mod known_bugs;
mod limits;
mod recorded_outputs;
mod recursion_depth;
mod searches;
mod shuffles;
mod ssa;
mod stack_height;
mod wasm;
mod wasm_parts;

use ferrosol::{NoFiles, Options, Output};
use ferrosol_chain::{Address, Chain};
use ferrosol_target::{U256, keccak256};
use serde_json::{Value, json};

const BYTECODE: &str = "evm.bytecode.object";

/// A request with one source, `main`, that selects `outputs` for every contract.
fn request(language: &str, source: &str, mut settings: Value, outputs: &[&str]) -> Value {
    settings["outputSelection"] = json!({ "*": { "*": outputs } });
    json!({
        "language": language,
        "sources": { "main": { "content": source } },
        "settings": settings,
    })
}

/// Compiles a request that may have errors.
fn try_compile(request: &Value, options: Options) -> Output {
    ferrosol::compile_json(request.to_string().as_bytes(), options, &NoFiles)
}

fn to_json(output: &Output) -> Value {
    serde_json::from_str(&output.to_json()).unwrap()
}

/// Compiles a request that must have no errors, with the verifiers on.
fn compile(request: &Value) -> Value {
    compile_with_reach(request, None)
}

/// Like [`compile`], but `DUP` and `SWAP` reach only `stack_reach` words, which forces spills.
fn compile_with_reach(request: &Value, stack_reach: Option<u8>) -> Value {
    let options = Options {
        verify: true,
        stack_reach,
        ..Options::default()
    };
    let output = try_compile(request, options);
    assert!(!output.has_errors(), "{:?}\n{request}", output.errors);
    to_json(&output)
}

/// The creation code of a contract or Yul object in the source `main`.
fn bytecode(output: &Value, name: &str) -> Vec<u8> {
    let hex = &output["contracts"]["main"][name]["evm"]["bytecode"]["object"];
    const_hex::decode(hex.as_str().unwrap()).unwrap()
}

fn deploy(chain: &mut Chain, output: &Value, name: &str) -> Address {
    let receipt = chain.deploy(bytecode(output, name));
    receipt.created.expect("the constructor succeeds")
}

fn encode_words(words: &[U256]) -> Vec<u8> {
    words.iter().flat_map(U256::to_be_bytes::<32>).collect()
}

fn calldata(signature: &str, arguments: &[U256]) -> Vec<u8> {
    [&keccak256(signature)[..4], &encode_words(arguments)].concat()
}

fn count_occurrences(code: &[u8], bytes: &[u8]) -> usize {
    code.windows(bytes.len())
        .filter(|window| *window == bytes)
        .count()
}

/// Joins `item(0)` to `item(count - 1)`.
fn join(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    let items: Vec<String> = (0..count).map(item).collect();
    items.join(separator)
}

/// Repeats a template on `count` lines. `#` stands for the line's index, and `@` for the next one.
fn repeat_numbered(template: &str, count: usize) -> String {
    join(count, "\n", |index| {
        template
            .replace('#', &index.to_string())
            .replace('@', &(index + 1).to_string())
    })
}

/// The source of a contract `C` with these members.
fn contract(members: &str) -> String {
    format!("contract C {{ {members} }}")
}

/// The source of a contract `C` whose function `f` has this body, a parameter `x` and a result `r`.
fn function(body: &str) -> String {
    contract(&format!(
        "function f(uint x) external returns (uint r) {{ {body} }}"
    ))
}
