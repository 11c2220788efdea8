//! The parts of `evm.bytecode` and `evm.deployedBytecode`.

mod assembly;
mod disassembly;

mod source_map;

use std::collections::BTreeMap;

pub use assembly::Listing;
pub use disassembly::opcodes;
use ferrosol_evm::{Bytecode, SymbolReference};
use ferrosol_ir::SymbolId;
use ferrosol_source::Span;
use ferrosol_target::keccak256;
use oxc_index::IndexVec;
use serde::Serialize;
pub use source_map::source_map;

use crate::{Json, json};

/// The name of each library and immutable.
pub type Symbols = IndexVec<SymbolId, String>;

const ADDRESS_BYTES: usize = 20;
const WORD_BYTES: usize = 32;

/// The 40 characters that stand in hex code for the address of the library `file:Name`.
pub fn placeholder(library: &str) -> String {
    format!("__${}$__", const_hex::encode(&keccak256(library)[..17]))
}

/// The code in hex, with a placeholder for each library that is not linked.
pub fn object(code: &Bytecode, symbols: &Symbols) -> Json {
    let mut hex = const_hex::encode(&code.bytes);
    for &SymbolReference { symbol, offset } in &code.link_references {
        hex.replace_range(
            2 * offset..2 * (offset + ADDRESS_BYTES),
            &placeholder(&symbols[symbol]),
        );
    }
    json(&hex)
}

#[derive(Serialize)]
struct Extent {
    length: usize,
    start: usize,
}

/// Where each library's address goes, by file and then by name.
pub fn link_references(code: &Bytecode, symbols: &Symbols) -> Json {
    let mut files: BTreeMap<&str, BTreeMap<&str, Vec<Extent>>> = BTreeMap::new();
    for &SymbolReference { symbol, offset } in &code.link_references {
        let (file, name) = symbols[symbol]
            .rsplit_once(':')
            .unwrap_or(("", &symbols[symbol]));
        let extents = files.entry(file).or_default().entry(name).or_default();
        extents.push(Extent {
            length: ADDRESS_BYTES,
            start: offset,
        });
    }
    json(&files)
}

/// Where each immutable's value goes, under the key that `key` gives it.
pub fn immutable_references(code: &Bytecode, key: impl Fn(SymbolId) -> String) -> Json {
    let mut immutables: BTreeMap<String, Vec<Extent>> = BTreeMap::new();
    for &SymbolReference { symbol, offset } in &code.immutable_references {
        immutables.entry(key(symbol)).or_default().push(Extent {
            length: WORD_BYTES,
            start: offset,
        });
    }
    json(&immutables)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionDebugData {
    entry_point: usize,
    id: Option<u64>,
    parameter_slots: usize,
    return_slots: usize,
}

/// The functions that have an address. `declared_at` gives the AST id of the function with a span.
pub fn function_debug_data(code: &Bytecode, declared_at: impl Fn(Span) -> Option<u64>) -> Json {
    let mut functions = BTreeMap::new();
    for function in &code.functions {
        let id = declared_at(function.span);
        let mut name = id.map_or_else(
            || function.name.to_string(),
            |id| format!("@{}_{id}", function.name),
        );
        if functions.contains_key(&name) {
            name = format!("{name}_at_{}", function.offset);
        }
        let parameter_slots = function.parameter_count;
        let return_slots = function.result_count;
        functions.insert(
            name,
            FunctionDebugData {
                entry_point: function.offset,
                id,
                parameter_slots,
                return_slots,
            },
        );
    }
    json(&functions)
}
