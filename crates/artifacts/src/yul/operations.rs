//! Prints single instructions as Yul.

use std::fmt::Write;

use ferrosol_ir::{EvmVersion, Failure, InstData, Module, Op, Opcode, U256};

use super::{ObjectScope, string_literal};

/// Larger numbers are printed in hexadecimal.
const MAX_DECIMAL_LITERAL: u32 = 1023;

pub(super) fn literal(word: &U256) -> String {
    if *word <= U256::from(MAX_DECIMAL_LITERAL) {
        word.to_string()
    } else {
        format!("{word:#x}")
    }
}

fn failure_statement(failure: Failure) -> String {
    match failure {
        Failure::Empty | Failure::Bare => "revert(0, 0)".to_owned(),
        Failure::Panic(code) => format!("panic({code:#04x})"),
        Failure::Bubble => "pass_on_failure()".to_owned(),
    }
}

/// Defines the functions that [`failure_statement`] calls, if the module needs them.
pub(super) fn write_failure_helpers(module: &Module, out: &mut String) {
    let mut panics = false;
    let mut bubbles = false;
    for function in &module.functions {
        for inst in function.placed_insts() {
            if let Op::Guard(failure) | Op::Fail(failure) = inst.op {
                panics |= matches!(failure, Failure::Panic(_));
                bubbles |= failure == Failure::Bubble;
            }
        }
    }
    if panics {
        out.push_str("function panic(code) {\n");
        _ = writeln!(out, "mstore(0, {:#x})", Failure::PANIC_SELECTOR);
        out.push_str("mstore(32, code)\nrevert(28, 36)\n}\n");
    }
    if bubbles {
        out.push_str("function pass_on_failure() {\n");
        out.push_str("returndatacopy(0, 0, returndatasize())\nrevert(0, returndatasize())\n}\n");
    }
}

/// The address that lies `offset` bytes into the heap.
fn heap_address(scope: &ObjectScope, offset: u32) -> String {
    let base = scope.program.objects[scope.id].heap_base.unwrap_or(0);
    if !scope.is_memory_safe {
        (base + offset).to_string()
    } else if offset == 0 {
        format!("memoryguard({base})")
    } else {
        format!("add(memoryguard({base}), {offset})")
    }
}

/// An expression for the instruction's results, or a statement if it has none. `args` has the text
/// of each operand.
pub(super) fn instruction_text(scope: &ObjectScope, inst: &InstData, args: &[String]) -> String {
    let program = scope.program;
    let operands = args.join(", ");
    let data_name = |data| string_literal(&scope.data_name(data));
    let immutable_name = |symbol| string_literal(&scope.objects.immutable_key(symbol));
    match inst.op {
        Op::Evm(Opcode::PrevRandao) if scope.evm_version < EvmVersion::Paris => {
            "difficulty()".to_owned()
        }
        Op::Evm(opcode) => format!("{}({operands})", opcode.name()),
        Op::Call(callee) => format!("{}({operands})", scope.function_name(callee)),
        Op::Guard(failure) => format!("if {operands} {{ {} }}", failure_statement(failure)),
        Op::Fail(failure) => failure_statement(failure),
        Op::Mark | Op::DebugEnd(_) => String::new(),
        Op::DebugValue(_) => operands,
        Op::HeapStart(offset) => heap_address(scope, offset),
        Op::DataOffset(data) => format!("dataoffset({})", data_name(data)),
        Op::DataSize(data) => format!("datasize({})", data_name(data)),
        Op::LoadImmutable(symbol) => format!("loadimmutable({})", immutable_name(symbol)),
        Op::SetImmutable(symbol) => {
            let name = immutable_name(symbol);
            format!("setimmutable({}, {name}, {})", args[0], args[1])
        }
        Op::LinkSymbol(symbol) => {
            format!("linkersymbol({})", string_literal(&program.symbols[symbol]))
        }
        Op::Verbatim(blob) => {
            let builtin = format!("verbatim_{}i_{}o", args.len(), inst.results.len());
            let code = const_hex::encode(&program.blobs[blob]);
            let separator = if args.is_empty() { "" } else { ", " };
            format!("{builtin}(hex\"{code}\"{separator}{operands})")
        }
        Op::Checked(..)
        | Op::AssumeRange(_)
        | Op::Reclaim
        | Op::Object(_)
        | Op::Alloc
        | Op::FreePointer
        | Op::MappingSlot
        | Op::DataSlot
        | Op::Marker(_) => {
            unreachable!("only word-level code is printed")
        }
    }
}
