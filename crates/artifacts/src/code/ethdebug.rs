//! A program in ethdebug's format: each instruction with its offset and its source range.

use ferrosol_evm::Bytecode;
use ferrosol_source::{Sources, Span};
use ferrosol_target::Opcode;
use serde_json::{Value, json};

use crate::{Json, Numbering};

fn code_context(span: Span, numbering: &Numbering) -> Value {
    json!({ "source": { "id": numbering.source_index(span.file) }, "range": { "offset": span.start, "length": span.end - span.start } })
}

/// `environment` is `create` or `call`.
pub fn program(code: &Bytecode, (name, span): (&str, Span), environment: &str, numbering: &Numbering) -> Json {
    let mut offset = 0;
    let instruction = |entry: &ferrosol_evm::MapEntry| {
        let byte = *code.bytes.get(offset)?;
        let operand = code
            .bytes
            .get(offset + 1..offset + 1 + if (0x60..0x80).contains(&byte) { usize::from(byte - 0x5f) } else { 0 })?;
        let mnemonic = match byte {
            0x5f..=0x7f => format!("PUSH{}", byte - 0x5f),
            0x80..=0x8f => format!("DUP{}", byte - 0x7f),
            0x90..=0x9f => format!("SWAP{}", byte - 0x8f),
            _ => Opcode::from_byte(byte)?.name().to_uppercase(),
        };
        let mut instruction = json!({ "offset": offset, "operation": { "mnemonic": mnemonic } });
        if !operand.is_empty() {
            instruction["operation"]["arguments"] = json!([const_hex::encode_prefixed(operand)]);
        }
        if !entry.span.is_none() {
            instruction["context"] = json!({ "code": code_context(entry.span, numbering) });
        }
        offset += 1 + operand.len();
        Some(instruction)
    };
    let instructions: Vec<Value> = code.source_map.iter().map_while(instruction).collect();
    crate::json(
        &json!({ "contract": { "name": name, "definition": code_context(span, numbering) }, "environment": environment, "instructions": instructions }),
    )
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
