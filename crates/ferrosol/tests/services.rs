//! The compiler with services that its caller supplies, and with none.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrosol::{
    Artifact, CacheKey, CacheStore, CodePart, Input, Machine, NoFiles, Output, OutputSelection,
    Services,
};
use serde_json::json;

const SOURCE: &str = "contract C { uint public immutable x = block.number; }";
const RUNTIME_CODE: Artifact = Artifact::Runtime(CodePart::Object);

/// A cache in memory that counts how it is used.
#[derive(Default)]
struct MemoryStore {
    entries: Mutex<HashMap<CacheKey, Vec<u8>>>,
    hits: AtomicUsize,
    writes: AtomicUsize,
}

impl CacheStore for MemoryStore {
    fn open(&self) -> Option<u128> {
        Some(0)
    }

    fn read(&self, key: CacheKey) -> Option<Vec<u8>> {
        let content = self.entries.lock().unwrap().get(&key)?.clone();
        self.hits.fetch_add(1, Ordering::Relaxed);
        Some(content)
    }

    fn write(&self, key: CacheKey, content: Vec<u8>) {
        self.entries.lock().unwrap().insert(key, content);
        self.writes.fetch_add(1, Ordering::Relaxed);
    }
}

impl MemoryStore {
    fn compile(&self, input: &Input) -> Output {
        let services = Services {
            cache: Some(self),
            ..Services::default()
        };
        ferrosol::compile_with(input, &NoFiles, services)
    }

    /// Asserts that the output is that of a cold build, and returns how many entries were written.
    #[track_caller]
    fn rebuild(&self, input: &Input) -> usize {
        let writes_before = self.writes();
        let output = self.compile(input);
        assert!(!output.has_errors(), "{:?}", output.errors);
        assert_eq!(output.to_json(), compile_without_services(input).to_json());
        self.writes() - writes_before
    }

    fn hits(&self) -> usize {
        self.hits.load(Ordering::Relaxed)
    }

    fn writes(&self) -> usize {
        self.writes.load(Ordering::Relaxed)
    }
}

fn request(target: Machine, outputs: &[Artifact]) -> Input {
    let mut input = Input::default();
    input.sources.insert("C.sol".into(), SOURCE.into());
    input.settings.target = target;
    input.settings.output_selection = OutputSelection::everywhere(outputs.iter().copied());
    input
}

fn compile_without_services(input: &Input) -> Output {
    ferrosol::compile_with(input, &NoFiles, Services::default())
}

#[test]
fn a_store_in_memory_gives_a_hit_with_the_output_of_a_cold_build() {
    let outputs = [
        RUNTIME_CODE,
        Artifact::Runtime(CodePart::SourceMap),
        Artifact::Runtime(CodePart::ImmutableReferences),
    ];
    let mut input = request(Machine::Evm, &outputs);
    let store = MemoryStore::default();

    let cold = store.compile(&input);
    let code = cold.contracts["C.sol"]["C"].text(RUNTIME_CODE).unwrap();
    assert!(!code.is_empty());
    assert_eq!((store.hits(), store.writes()), (0, 2));

    // Another file changes the ids of the file and the immutable, but not the key.
    input
        .sources
        .insert("A.sol".into(), "type T is uint;".into());
    let warm = store.compile(&input);
    assert_eq!((store.hits(), store.writes()), (2, 2));
    assert_eq!(warm.to_json(), compile_without_services(&input).to_json());

    input.settings.optimizer.enabled = true;
    store.compile(&input);
    assert_eq!((store.hits(), store.writes()), (2, 4));
}

/// A request for the optimized code of `source`, with its source maps.
fn optimized_request(source: &str) -> Input {
    let parts = [CodePart::Object, CodePart::SourceMap];
    let outputs = [parts.map(Artifact::Creation), parts.map(Artifact::Runtime)].concat();
    let mut input = request(Machine::Evm, &outputs);
    input.sources.insert("C.sol".into(), source.into());
    input.settings.optimizer.enabled = true;
    input
}

#[test]
fn an_edit_reaches_only_the_objects_whose_instructions_depend_on_it() {
    let text = "0123456789".repeat(30);
    let mut source = format!(
        "function double(uint x) pure returns (uint) {{ return 2 * x; }}
        function unused(uint x) pure returns (uint) {{ return 5 * x; }}
        contract Made {{
            uint immutable a = block.number;
            uint immutable b = block.timestamp;
            function f() external view returns (uint) {{ return double(a) - b; }}
            function g() external pure returns (string memory) {{ return '{text}'; }}
        }}
        contract Maker {{ function make() external returns (Made) {{ return new Made(); }} }}"
    );
    let store = MemoryStore::default();
    assert_eq!(store.rebuild(&optimized_request(&source)), 4);

    for (old, new, compiled) in [
        ("return double", "return /* A comment. */ double", 0),
        ("5 * x", "x + 55", 0),
        ("2 * x", "3 * x", 1),
        ("double(a) - b", "double(b) - a", 1),
        ("9'", "8'", 1),
        ("block.number", "block.chainid", 1),
    ] {
        source = source.replace(old, new);
        assert_eq!(
            store.rebuild(&optimized_request(&source)),
            compiled,
            "{new}"
        );
    }
}

/// Without the optimizer, the branches that coverage tools count follow the order of the source.
#[test]
fn a_moved_function_is_compiled_again_only_without_the_optimizer() {
    let [f, g] = ["f", "g"].map(|name| {
        format!("function {name}(uint x) external {{ if (x > 1) {{ if (x > 2) n = x; }} }}")
    });
    for (optimize, compiled) in [(true, 0), (false, 1)] {
        let store = MemoryStore::default();
        let build = |first: &str, second: &str| {
            let mut input =
                optimized_request(&format!("contract C {{ uint n; {first} {second} }}"));
            input.settings.optimizer.enabled = optimize;
            store.rebuild(&input)
        };
        build(&f, &g);
        assert_eq!(build(&g, &f), compiled);
    }
}

/// The reach of the stack is part of an attempt's key, but not of its object's.
#[test]
fn an_attempt_that_an_entry_lacks_is_compiled() {
    let mut input = optimized_request(
        "contract C {
            function g(uint a, uint b) internal pure returns (uint) { return a * b + a; }
            function f(uint a, uint b, uint c) external pure returns (uint) {
                return g(a, b) + g(b, c) + g(c, a);
            }
        }",
    );
    let store = MemoryStore::default();
    store.rebuild(&input);
    input.options.stack_reach = Some(2);
    assert_eq!(store.rebuild(&input), 2);
    assert_eq!(store.hits(), 2);
    assert_eq!(store.rebuild(&input), 0);
}

#[test]
fn code_that_follows_one_profile_is_not_used_for_another() {
    let getters = (0..12).map(|index| format!("uint public v{index};"));
    let source = format!("contract C {{ {} }}", getters.collect::<String>());
    let hash = const_hex::encode_prefixed(ferrosol_target::keccak256(&source));
    let mut input = optimized_request(&source);

    let store = MemoryStore::default();
    for (hot, compiled) in [("v3()", 2), ("v3()", 0), ("v7()", 1)] {
        let files = json!({"C.sol": {"keccak256": hash, "counts": []}});
        let contracts = json!({"C.sol:C": {"calls": {hot: 1000}, "sources": files}});
        let profile = json!({"version": 1, "contracts": contracts});
        input.settings.optimizer.profile = serde_json::from_value(profile).unwrap();
        assert_eq!(store.rebuild(&input), compiled, "{hot}");
    }
}

#[test]
fn a_wasm_module_without_a_toolchain_is_an_error() {
    let output = compile_without_services(&request(Machine::Stylus, &[Artifact::Wasm]));
    let error = output.errors.iter().find(|message| message.is_error());
    assert!(error.unwrap().text.starts_with("Wasm needs LLVM's tools"));
    assert!(output.contracts.is_empty());
}

#[test]
fn llvm_text_needs_neither_a_toolchain_nor_the_evm_assembler() {
    let mut input = request(Machine::Ewasm, &[Artifact::Llvm]);
    input.options.timings = true;
    input.settings.optimizer.enabled = true;
    let output = compile_without_services(&input);
    let text = output.contracts["C.sol"]["C"].text(Artifact::Llvm).unwrap();
    assert!(text.starts_with("target triple = \"wasm32-unknown-unknown\""));
    assert!(!output.timings.steps.contains_key("assemble"));

    let mut input = request(Machine::Evm, &[RUNTIME_CODE]);
    input.options.timings = true;
    let output = compile_without_services(&input);
    assert!(output.timings.steps.contains_key("assemble"));
}
