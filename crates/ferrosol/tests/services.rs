//! The compiler with services that its caller supplies, and with none.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrosol::{
    Artifact, CacheKey, CacheStore, CodePart, Input, Machine, NoFiles, Output, OutputSelection,
    Services,
};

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
    assert_eq!((store.hits(), store.writes()), (0, 1));

    // Another file changes the ids of the file and the immutable, but not the key.
    input
        .sources
        .insert("A.sol".into(), "type T is uint;".into());
    let warm = store.compile(&input);
    assert_eq!((store.hits(), store.writes()), (1, 1));
    assert_eq!(warm.to_json(), compile_without_services(&input).to_json());

    input.settings.optimizer.enabled = true;
    store.compile(&input);
    assert_eq!((store.hits(), store.writes()), (1, 2));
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
