//! Debugging data in ethdebug's format. A context describes the state after its instruction has run.

mod program;
mod symbols;

use ferrosol_source::{Sources, Span};
pub use program::program;
use serde::Serialize;
use serde_json::{Value, json};
pub use symbols::Symbols;

use crate::Numbering;

/// The draft of the format that solc 0.8.39 writes too.
const VERSION: &str = "0.1.0-draft.2";

/// A stretch of source text.
#[derive(Serialize)]
struct Range {
    range: Extent,
    source: Reference,
}

#[derive(Serialize)]
struct Extent {
    length: u32,
    offset: u32,
}

#[derive(Serialize)]
struct Reference {
    id: u32,
    r#type: &'static str,
}

fn range(span: Span, numbering: &Numbering) -> Range {
    Range {
        range: Extent {
            length: span.end - span.start,
            offset: span.start,
        },
        source: Reference {
            id: numbering.source_index(span.file),
            r#type: "source",
        },
    }
}

/// The types and the pointer templates that programs refer to.
pub fn resources(compilation: Value, symbols: Option<&Symbols>) -> Value {
    let (types, pointers) = symbols.map(Symbols::tables).unwrap_or_default();
    let stamp = json!({ "schema": "ethdebug/format/info/resources", "version": VERSION });
    json!({ "compilation": compilation, "ethdebug": stamp, "pointers": pointers, "types": types })
}

/// The sources that the ids in programs stand for.
pub fn compilation(sources: &Sources, numbering: &Numbering, language: &str) -> Value {
    let mut files: Vec<_> = sources
        .iter_enumerated()
        .map(|(id, file)| (numbering.source_index(id), file))
        .collect();
    files.sort_unstable_by_key(|file| file.0);
    let id = const_hex::encode(ferrosol_target::keccak256(
        files
            .iter()
            .flat_map(|file| [file.1.name, "\0", file.1.text, "\0"])
            .collect::<String>(),
    ));
    let sources: Vec<Value> = files
        .into_iter()
        .map(|(id, file)| json!({ "id": id, "path": file.name, "contents": file.text, "language": language }))
        .collect();
    json!({ "id": id, "compiler": { "name": "ferrosol", "version": env!("CARGO_PKG_VERSION") }, "sources": sources })
}
