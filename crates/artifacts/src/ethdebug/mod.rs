//! Debugging data in ethdebug's format. A context describes the state after its instruction has run.

mod symbols;

use ferrosol_evm::{Bytecode, Whereabouts};
use ferrosol_source::{Sources, Span};
use ferrosol_target::Opcode;
use serde_json::{Value, json};
pub use symbols::Symbols;

use crate::{Json, Numbering};

/// The draft of the format that solc 0.8.39 writes too.
const VERSION: &str = "0.1.0-draft.2";

fn range(span: Span, numbering: &Numbering) -> Value {
    let source = json!({ "id": numbering.source_index(span.file), "type": "source" });
    json!({ "source": source, "range": { "offset": span.start, "length": span.end - span.start } })
}

/// `environment` is `create` or `call`. Yul has no `symbols`.
pub fn program(
    code: &Bytecode,
    (name, span): (&str, Span),
    environment: &str,
    numbering: &Numbering,
    symbols: Option<&Symbols>,
) -> Json {
    let mut offset = 0;
    let instruction = |(entry, locals): (&ferrosol_evm::MapEntry, Whereabouts)| {
        let byte = *code.bytes.get(offset)?;
        let operand = code.bytes.get(offset + 1..offset + 1 + Opcode::operand_length(byte))?;
        let mnemonic = Opcode::mnemonic(byte)?;
        let mut context = serde_json::Map::new();
        context.extend((!entry.span.is_none()).then(|| ("code".to_owned(), range(entry.span, numbering))));
        let chain =
            code.inlined_calls(entry).flat_map(|call| [("inlined code", call.callee), ("inlined at", call.call)]);
        let chain = chain
            .filter(|link| !link.1.is_none())
            .map(|(remark, span)| json!({ "remark": remark, "code": range(span, numbering) }));
        context.extend(
            Some(chain.collect::<Vec<_>>())
                .filter(|chain| chain.len() > 1)
                .map(|chain| ("gather".to_owned(), chain.into())),
        );
        context.extend(
            symbols
                .map(|it| it.locals(&locals))
                .filter(|all| !all.is_empty())
                .map(|all| ("variables".to_owned(), all.into())),
        );
        let mut instruction = json!({ "offset": offset, "operation": { "mnemonic": mnemonic }, "context": context });
        if !operand.is_empty() {
            instruction["operation"]["arguments"] = json!([const_hex::encode_prefixed(operand)]);
        }
        offset += 1 + operand.len();
        Some(instruction)
    };
    let mut program = json!({
        "contract": { "name": name, "definition": range(span, numbering) },
        "environment": environment,
        "ethdebug": { "schema": "ethdebug/format/program", "version": VERSION },
        "instructions": code.source_map.iter().zip(code.locals()).map_while(instruction).collect::<Vec<_>>(),
    });
    if let Some(variables) = symbols.map(|symbols| symbols.state_variables(span)).filter(|all| !all.is_empty()) {
        program["context"] = json!({ "variables": variables });
    }
    crate::json(&program)
}

/// The types and the pointer templates that programs refer to.
pub fn resources(compilation: Value, symbols: Option<&Symbols>) -> Value {
    let (types, pointers) = symbols.map(Symbols::tables).unwrap_or_default();
    let stamp = json!({ "schema": "ethdebug/format/info/resources", "version": VERSION });
    json!({ "compilation": compilation, "ethdebug": stamp, "pointers": pointers, "types": types })
}

/// The sources that the ids in programs stand for.
pub fn compilation(sources: &Sources, numbering: &Numbering, language: &str) -> Value {
    let mut files: Vec<_> = sources.iter_enumerated().map(|(id, file)| (numbering.source_index(id), file)).collect();
    files.sort_unstable_by_key(|file| file.0);
    let id = const_hex::encode(ferrosol_target::keccak256(
        files.iter().flat_map(|file| [file.1.name, "\0", file.1.text, "\0"]).collect::<String>(),
    ));
    let sources: Vec<Value> = files
        .into_iter()
        .map(|(id, file)| json!({ "id": id, "path": file.name, "contents": file.text, "language": language }))
        .collect();
    json!({ "id": id, "compiler": { "name": "ferrosol", "version": env!("CARGO_PKG_VERSION") }, "sources": sources })
}
