//! The parts of `evm.bytecode` and `evm.deployedBytecode`.

mod assembly;
mod disassembly;
mod source_map;

use std::collections::BTreeMap;

pub use assembly::AssemblyPrinter;
pub use disassembly::opcodes;
use ferrosol_evm::{Bytecode, SymbolReference};
use ferrosol_ir::SymbolId;
use ferrosol_source::Span;
use ferrosol_target::keccak256;
use oxc_index::IndexVec;
use serde::Serialize;
pub use source_map::source_map;

use crate::{Json, WORD_BYTES, json};

/// The name of each library and of each immutable.
pub type SymbolNames = IndexVec<SymbolId, String>;

const ADDRESS_BYTES: usize = 20;
/// How much of the hash of a library's name its placeholder shows.
const PLACEHOLDER_HASH_BYTES: usize = 17;

/// The 40 characters that stand in hex code for the address of the library `file:Name`.
pub fn placeholder(library: &str) -> String {
    let hash = const_hex::encode(&keccak256(library)[..PLACEHOLDER_HASH_BYTES]);
    format!("__${hash}$__")
}

/// The code in hex, with a placeholder for each library that is not linked.
pub fn object(code: &Bytecode, symbols: &SymbolNames) -> Json {
    let mut hex = const_hex::encode(&code.bytes);
    for &SymbolReference { symbol, offset } in &code.link_references {
        let digits = 2 * offset..2 * (offset + ADDRESS_BYTES);
        hex.replace_range(digits, &placeholder(&symbols[symbol]));
    }
    Json::from_text(["\"", &hex, "\""].concat())
}

/// Bytes of the code that can differ between two deployments of the same program.
#[derive(Serialize)]
struct ReferenceRange {
    length: usize,
    start: usize,
}

/// Where each library's address goes, by file and then by name.
pub fn link_references(code: &Bytecode, symbols: &SymbolNames) -> Json {
    let mut files: BTreeMap<&str, BTreeMap<&str, Vec<ReferenceRange>>> = BTreeMap::new();
    for &SymbolReference { symbol, offset } in &code.link_references {
        let library = &symbols[symbol];
        let (file, name) = library.rsplit_once(':').unwrap_or(("", library));
        let ranges = files.entry(file).or_default().entry(name).or_default();
        ranges.push(ReferenceRange {
            length: ADDRESS_BYTES,
            start: offset,
        });
    }
    json(&files)
}

/// Where each immutable's value goes, under the key that `key` gives it.
pub fn immutable_references(code: &Bytecode, key: impl Fn(SymbolId) -> String) -> Json {
    let mut immutables: BTreeMap<String, Vec<ReferenceRange>> = BTreeMap::new();
    for &SymbolReference { symbol, offset } in &code.immutable_references {
        immutables
            .entry(key(symbol))
            .or_default()
            .push(ReferenceRange {
                length: WORD_BYTES,
                start: offset,
            });
    }
    json(&immutables)
}

/// Where the trailers lie, which hold the hashes of metadata.
pub fn trailer_references(code: &Bytecode) -> Json {
    let ranges = code.trailers.iter().map(|trailer| ReferenceRange {
        length: trailer.len(),
        start: trailer.start,
    });
    json(&ranges.collect::<Vec<_>>())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionDebugData {
    entry_point: usize,
    id: Option<u64>,
    parameter_slots: usize,
    return_slots: usize,
}

/// Lists the functions that have an address in the code. `declared_at` gives the AST id of the
/// function that is declared at a span.
pub fn function_debug_data(code: &Bytecode, declared_at: impl Fn(Span) -> Option<u64>) -> Json {
    let mut functions = BTreeMap::new();
    for function in &code.functions {
        let id = declared_at(function.span);
        let mut name = match id {
            Some(id) => format!("@{}_{id}", function.name),
            None => function.name.to_string(),
        };
        // Several functions can have one name, such as the copies of one source function.
        if functions.contains_key(&name) {
            name = format!("{name}_at_{}", function.offset);
        }
        let data = FunctionDebugData {
            entry_point: function.offset,
            id,
            parameter_slots: function.parameter_count,
            return_slots: function.result_count,
        };
        functions.insert(name, data);
    }
    json(&functions)
}
