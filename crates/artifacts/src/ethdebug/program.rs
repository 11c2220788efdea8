//! The description of one piece of bytecode, instruction by instruction.
//!
//! This is by far the largest output, so each instruction is serialized as soon as it is made.
//! The fields of each struct are in alphabetical order, so that the keys come out sorted.

use ferrosol_evm::{Bytecode, SourceMapEntry, VariableLocations};
use ferrosol_source::Span;
use ferrosol_target::{Instruction, instructions};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::symbols::{DebugSymbols, LocalPointer, VariableJson};
use super::{FORMAT_VERSION, SourceRangeJson};
use crate::{Json, Numbering};

/// The most inlined calls that one instruction lists, from the innermost. Without a limit, the
/// output for a chain of calls would be quadratic in its length.
const MAX_INLINED_CALLS: usize = 32;

#[derive(Serialize)]
struct ProgramJson<'p, 's, 'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Value>,
    contract: Value,
    environment: &'p str,
    ethdebug: Value,
    instructions: LazyInstructions<'p, 's, 'a>,
}

/// Serializes as a list of [`InstructionJson`], which never exists in memory as a whole.
struct LazyInstructions<'p, 's, 'a> {
    code: &'p Bytecode,
    numbering: &'p Numbering,
    symbols: Option<&'p DebugSymbols<'s, 'a>>,
}

#[derive(Serialize)]
struct InstructionJson<'a> {
    context: ContextJson<'a>,
    offset: usize,
    operation: OperationJson,
}

/// What holds after an instruction has run.
#[derive(Serialize)]
struct ContextJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<SourceRangeJson>,
    /// Further contexts that hold as well: the function and the call site of each inlined call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gather: Vec<RemarkJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<VariableJson<'a, LocalPointer>>,
}

#[derive(Serialize)]
struct RemarkJson {
    code: SourceRangeJson,
    remark: &'static str,
}

#[derive(Serialize)]
struct OperationJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<[String; 1]>,
    mnemonic: String,
}

/// Describes the code of the contract that has this name and is declared at this span.
/// `environment` is `create` or `call`. Yul has no `symbols`.
pub fn program(
    code: &Bytecode,
    (name, span): (&str, Span),
    environment: &str,
    numbering: &Numbering,
    symbols: Option<&DebugSymbols>,
) -> Json {
    let variables = match symbols {
        Some(symbols) => symbols.state_variables(span),
        None => Vec::new(),
    };
    crate::json(&ProgramJson {
        context: (!variables.is_empty()).then(|| json!({ "variables": variables })),
        contract: json!({ "name": name, "definition": SourceRangeJson::new(span, numbering) }),
        environment,
        ethdebug: json!({ "schema": "ethdebug/format/program", "version": FORMAT_VERSION }),
        instructions: LazyInstructions {
            code,
            numbering,
            symbols,
        },
    })
}

impl Serialize for LazyInstructions<'_, '_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The source map ends with the code, so the data after it is not described.
        let mapped = instructions(&self.code.bytes).zip(&self.code.source_map);
        let described = mapped.zip(self.code.variable_locations()).map_while(
            |(((offset, instruction), entry), locals)| {
                Some(InstructionJson {
                    operation: self.operation(offset, instruction)?,
                    context: self.context(entry, &locals),
                    offset,
                })
            },
        );
        serializer.collect_seq(described)
    }
}

impl<'a> LazyInstructions<'_, '_, 'a> {
    /// Returns `None` for an unknown opcode or a truncated push, which ends the list.
    fn operation(&self, offset: usize, instruction: Instruction) -> Option<OperationJson> {
        if let Instruction::Unknown(_) = instruction {
            return None;
        }
        let operand = self
            .code
            .bytes
            .get(offset + 1..offset + instruction.size())?;
        Some(OperationJson {
            arguments: (!operand.is_empty()).then(|| [const_hex::encode_prefixed(operand)]),
            mnemonic: instruction.to_string(),
        })
    }

    fn context(&self, entry: &SourceMapEntry, locals: &VariableLocations) -> ContextJson<'a> {
        let mut gather = Vec::new();
        for call in self.code.inlined_calls(entry).take(MAX_INLINED_CALLS) {
            for (remark, span) in [("inlined code", call.callee), ("inlined at", call.call)] {
                if let Some(code) = self.source_range(span) {
                    gather.push(RemarkJson { code, remark });
                }
            }
        }
        // The format requires a `gather` to have at least two contexts.
        if gather.len() < 2 {
            gather.clear();
        }

        let variables = match self.symbols {
            Some(symbols) => symbols.local_variables(locals),
            None => Vec::new(),
        };
        ContextJson {
            code: self.source_range(entry.span),
            gather,
            variables,
        }
    }

    fn source_range(&self, span: Span) -> Option<SourceRangeJson> {
        (!span.is_none()).then(|| SourceRangeJson::new(span, self.numbering))
    }
}
