//! A piece of code, instruction by instruction.
//!
//! This is by far the largest output, so each instruction is written as text as soon as it is made. Keys are sorted.

use ferrosol_evm::{Bytecode, SourceMapEntry, VariableLocations};
use ferrosol_source::Span;
use ferrosol_target::Opcode;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::symbols::{LocalPointer, Variable};
use super::{Range, Symbols, VERSION, range};
use crate::{Json, Numbering};

/// The most inlined calls that one instruction lists, from the innermost. Without a limit, the output for a chain of
/// calls would be quadratic in its length.
const MAX_INLINED_CALLS: usize = 32;

#[derive(Serialize)]
struct Program<'p, 's, 'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Value>,
    contract: Value,
    environment: &'p str,
    ethdebug: Value,
    instructions: Instructions<'p, 's, 'a>,
}

struct Instructions<'p, 's, 'a> {
    code: &'p Bytecode,
    numbering: &'p Numbering,
    symbols: Option<&'p Symbols<'s, 'a>>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    context: Context<'a>,
    offset: usize,
    operation: Operation,
}

#[derive(Serialize)]
struct Context<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<Range>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gather: Vec<Remark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<Variable<'a, LocalPointer>>,
}

#[derive(Serialize)]
struct Remark {
    code: Range,
    remark: &'static str,
}

#[derive(Serialize)]
struct Operation {
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<[String; 1]>,
    mnemonic: String,
}

/// `environment` is `create` or `call`. Yul has no `symbols`.
pub fn program(
    code: &Bytecode,
    (name, span): (&str, Span),
    environment: &str,
    numbering: &Numbering,
    symbols: Option<&Symbols>,
) -> Json {
    let variables = symbols
        .map(|symbols| symbols.state_variables(span))
        .unwrap_or_default();
    crate::json(&Program {
        context: (!variables.is_empty()).then(|| json!({ "variables": variables })),
        contract: json!({ "name": name, "definition": range(span, numbering) }),
        environment,
        ethdebug: json!({ "schema": "ethdebug/format/program", "version": VERSION }),
        instructions: Instructions {
            code,
            numbering,
            symbols,
        },
    })
}

impl Serialize for Instructions<'_, '_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Bytecode {
            bytes, source_map, ..
        } = self.code;
        let described = Opcode::offsets(bytes)
            .zip(source_map)
            .zip(self.code.variable_locations());
        serializer.collect_seq(described.map_while(|((offset, entry), locals)| {
            Some(Instruction {
                operation: self.operation(offset)?,
                context: self.context(entry, &locals),
                offset,
            })
        }))
    }
}

impl<'a> Instructions<'_, '_, 'a> {
    fn operation(&self, offset: usize) -> Option<Operation> {
        let byte = self.code.bytes[offset];
        let operand = self
            .code
            .bytes
            .get(offset + 1..offset + 1 + Opcode::operand_length(byte))?;
        let arguments = (!operand.is_empty()).then(|| [const_hex::encode_prefixed(operand)]);
        Some(Operation {
            arguments,
            mnemonic: Opcode::mnemonic(byte)?,
        })
    }

    fn context(&self, entry: &SourceMapEntry, locals: &VariableLocations) -> Context<'a> {
        let range_of = |span: Span| (!span.is_none()).then(|| range(span, self.numbering));
        let mut gather = Vec::new();
        for call in self.code.inlined_calls(entry).take(MAX_INLINED_CALLS) {
            for (remark, span) in [("inlined code", call.callee), ("inlined at", call.call)] {
                gather.extend(range_of(span).map(|code| Remark { code, remark }));
            }
        }
        // The format asks for at least two contexts.
        if gather.len() < 2 {
            gather.clear();
        }
        let variables = self
            .symbols
            .map(|symbols| symbols.locals(locals))
            .unwrap_or_default();
        Context {
            code: range_of(entry.span),
            gather,
            variables,
        }
    }
}
