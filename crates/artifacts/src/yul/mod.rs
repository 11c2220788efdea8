//! `ir` and `irOptimized`: word-level IR as a Yul object that behaves the same.

mod control;
mod operations;

use std::fmt::Write;

use ferrosol_ir::{Data, EvmVersion, FuncId, Module, ObjectId, Program, SymbolId};
use indexmap::IndexSet;

/// What the text needs of the other objects.
pub trait Objects {
    fn module(&self, object: ObjectId) -> &Module;
    /// The bytes that end an object.
    fn trailer(&self, object: ObjectId) -> Vec<u8>;
    /// A name that no other immutable has.
    fn immutable_key(&self, symbol: SymbolId) -> String;
}

pub fn text(
    program: &Program,
    root: ObjectId,
    objects: &dyn Objects,
    evm_version: EvmVersion,
) -> String {
    let mut out = String::new();
    object(
        program,
        (root, &program.objects[root].name),
        objects,
        evm_version,
        &mut out,
    );
    indented(&out)
}

/// The names within one object.
struct Scope<'s> {
    program: &'s Program,
    objects: &'s dyn Objects,
    module: &'s Module,
    own: (ObjectId, &'s str),
    data: &'s IndexSet<Data>,
    evm_version: EvmVersion,
    /// Whether a compiler may take the memory below the heap for itself.
    is_guarded: bool,
}

impl Scope<'_> {
    fn data_name(&self, data: Data) -> String {
        match (data, self.data.get_index_of(&data)) {
            (Data::Object(id), Some(index)) => {
                format!("{}_{index}", identifier(&self.program.objects[id].name))
            }
            (Data::Blob(_), Some(index)) => format!("data_{index}"),
            (_, None) => self.own.1.to_owned(),
        }
    }

    fn function_name(&self, id: FuncId) -> String {
        format!(
            "{}_{}",
            identifier(&self.module.functions[id].name),
            id.index()
        )
    }
}

fn identifier(name: &str) -> String {
    let kept = name
        .split('(')
        .next()
        .unwrap_or_default()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let kept: String = kept.collect();
    if kept.starts_with(|c: char| c.is_ascii_alphabetic()) && !kept.starts_with("verbatim") {
        kept
    } else {
        format!("f{kept}")
    }
}

fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| {
        if (byte.is_ascii_graphic() || byte == b' ') && !matches!(byte, b'"' | b'\\') {
            char::from(byte).to_string()
        } else {
            format!("\\x{byte:02x}")
        }
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn object(
    program: &Program,
    own: (ObjectId, &str),
    objects: &dyn Objects,
    evm_version: EvmVersion,
    out: &mut String,
) {
    let module = objects.module(own.0);
    let data = program.used_data(own.0, module);
    let is_guarded = !module
        .functions
        .iter()
        .any(|function| function.attributes.unsafe_memory);
    let scope = Scope {
        program,
        objects,
        module,
        own,
        data: &data,
        evm_version,
        is_guarded,
    };
    _ = writeln!(out, "object {} {{\ncode {{", quoted(own.1));
    for id in module.functions.indices() {
        control::function(&scope, id, out);
    }
    operations::failures(&scope, out);
    out.push_str("}\n");
    for &child in &data {
        match child {
            Data::Object(id) => object(
                program,
                (id, &scope.data_name(child)),
                objects,
                evm_version,
                out,
            ),
            Data::Blob(id) => {
                _ = writeln!(
                    out,
                    "data \"{}\" hex\"{}\"",
                    scope.data_name(child),
                    const_hex::encode(&program.blobs[id])
                )
            }
        }
    }
    let pinned = program.objects[own.0]
        .pinned
        .iter()
        .filter(|pinned| !data.contains(*pinned))
        .filter_map(|data| {
            if let Data::Blob(id) = data {
                Some(&program.blobs[*id][..])
            } else {
                None
            }
        });
    let trailer = [pinned.collect::<Vec<_>>().concat(), objects.trailer(own.0)].concat();
    if !trailer.is_empty() {
        _ = writeln!(
            out,
            "data \".metadata\" hex\"{}\"",
            const_hex::encode(trailer)
        );
    }
    out.push_str("}\n");
}

fn indented(text: &str) -> String {
    const MAX_DEPTH: usize = 40;
    let mut depth = 0;
    let indent = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let line = format!("{}{line}\n", "    ".repeat(MAX_DEPTH.min(depth)));
        depth += usize::from(line.ends_with("{\n"));
        line
    };
    text.lines().map(indent).collect()
}
