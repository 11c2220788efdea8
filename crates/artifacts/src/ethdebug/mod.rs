//! Debugging data in the ethdebug format.
//!
//! A [`program()`] describes each instruction of some bytecode by a *context*: its source range, and
//! where the variables are after it has run. It refers by id to sources, which the [`compilation`]
//! lists, and to types and pointer templates, which the [`resources`] list.

mod pointers;
mod program;
mod symbols;
mod types;

use ferrosol_sema::hir::{Declarations, VariableKind};
use ferrosol_sema::ty::Ty;
use ferrosol_source::{Sources, Span};
use ferrosol_target::{U256, keccak256};
use serde::Serialize;
use serde_json::{Value, json};

use self::pointers::TemplateTable;
pub use self::program::program;
pub use self::symbols::DebugSymbols;
use self::types::TypeTable;
use crate::Numbering;

/// The draft of the format that solc 0.8.39 writes too.
const FORMAT_VERSION: &str = "0.1.0-draft.2";

/// The kinds of state variable that live in slots, each with ethdebug's name for its location.
const SLOT_LOCATIONS: [(VariableKind, &str); 2] = [
    (VariableKind::Storage, "storage"),
    (VariableKind::Transient, "transient"),
];

/// A span, in the form that ethdebug gives it.
#[derive(Serialize)]
struct SourceRangeJson {
    range: OffsetAndLength,
    source: SourceReference,
}

#[derive(Serialize)]
struct OffsetAndLength {
    length: u32,
    offset: u32,
}

#[derive(Serialize)]
struct SourceReference {
    id: u32,
    r#type: &'static str,
}

impl SourceRangeJson {
    fn new(span: Span, numbering: &Numbering) -> SourceRangeJson {
        SourceRangeJson {
            range: OffsetAndLength {
                length: span.end - span.start,
                offset: span.start,
            },
            source: SourceReference {
                id: numbering.source_index(span.file),
                r#type: "source",
            },
        }
    }
}

/// What is needed to name a type or a declaration.
#[derive(Clone, Copy)]
struct Naming<'s, 'a> {
    declarations: &'s Declarations<'a>,
    numbering: &'s Numbering,
}

impl<'a> Naming<'_, 'a> {
    /// The key of a type in the resources. It is the type's `typeIdentifier` in the AST.
    fn type_key(self, ty: Ty<'a>) -> String {
        self.declarations
            .type_identifier(ty, &|file, node| self.numbering.node_id(file, node))
    }
}

/// Writes a number as a string, since a JSON number cannot hold every word.
fn hex(number: U256) -> String {
    format!("{number:#04x}")
}

/// The types of all variables, and the pointer templates of those in slots. Yul has no `symbols`.
pub fn resources(compilation: Value, symbols: Option<&DebugSymbols>) -> Value {
    let mut types = serde_json::Map::new();
    let mut pointers = serde_json::Map::new();
    if let Some(symbols) = symbols {
        let naming = symbols.naming;
        types = TypeTable::build(naming, symbols.variable_types());
        for (kind, location) in SLOT_LOCATIONS {
            pointers.extend(TemplateTable::build(naming, kind, location));
        }
    }
    let stamp = json!({ "schema": "ethdebug/format/info/resources", "version": FORMAT_VERSION });
    json!({ "compilation": compilation, "ethdebug": stamp, "pointers": pointers, "types": types })
}

/// Lists the sources that programs refer to. Its id is a hash of their names and texts.
pub fn compilation(sources: &Sources, numbering: &Numbering, language: &str) -> Value {
    let mut hashed = String::new();
    let mut entries = Vec::new();
    for &file in numbering.files_by_name() {
        let source = &sources[file];
        hashed.extend([source.name, "\0", source.text, "\0"]);
        entries.push(json!({
            "id": numbering.source_index(file),
            "path": source.name,
            "contents": source.text,
            "language": language,
        }));
    }
    json!({
        "id": const_hex::encode(keccak256(hashed)),
        "compiler": { "name": "ferrosol", "version": env!("CARGO_PKG_VERSION") },
        "sources": entries,
    })
}
