//! Single instructions as Yul.

use ferrosol_ir::{EvmVersion, Failure, InstData, Op, Opcode, U256};

use super::{Scope, quoted};

pub(super) fn literal(word: &U256) -> String {
    if *word < U256::from(1024) {
        word.to_string()
    } else {
        format!("{word:#x}")
    }
}

fn failure(failure: Failure) -> String {
    match failure {
        Failure::Empty | Failure::Bare => "revert(0, 0)".to_owned(),
        Failure::Panic(code) => format!("panic({code:#04x})"),
        Failure::Bubble => "pass_on_failure()".to_owned(),
    }
}

/// Defines the functions that failures call.
pub(super) fn failures(scope: &Scope, out: &mut String) {
    let all = || {
        scope
            .module
            .functions
            .iter()
            .flat_map(|function| function.placed_insts())
            .filter_map(|inst| {
                if let Op::Guard(it) | Op::Fail(it) = inst.op {
                    Some(it)
                } else {
                    None
                }
            })
    };
    if all().any(|failure| matches!(failure, Failure::Panic(_))) {
        *out += &format!(
            "function panic(code) {{\nmstore(0, {:#x})\nmstore(32, code)\nrevert(28, 36)\n}}\n",
            Failure::PANIC_SELECTOR
        );
    }
    if all().any(|failure| failure == Failure::Bubble) {
        *out += "function pass_on_failure() {\nreturndatacopy(0, 0, returndatasize())\nrevert(0, returndatasize())\n}\n";
    }
}

/// An expression, or for a guard a statement.
pub(super) fn expression(scope: &Scope, inst: &InstData, args: &[String]) -> String {
    let program = scope.program;
    let all = args.join(", ");
    match inst.op {
        Op::Evm(Opcode::PrevRandao) if scope.evm_version < EvmVersion::Paris => {
            "difficulty()".to_owned()
        }
        Op::Evm(opcode) => format!("{}({all})", opcode.name()),
        Op::Call(callee) => format!("{}({all})", scope.function_name(callee)),
        Op::Guard(kind) => format!("if {all} {{ {} }}", failure(kind)),
        Op::Mark | Op::DebugEnd(_) => String::new(),
        Op::DebugValue(_) => all,
        Op::Fail(kind) => failure(kind),
        Op::HeapStart(offset) => match program.objects[scope.own.0].heap_base.unwrap_or(0) {
            base if !scope.is_guarded => (base + offset).to_string(),
            base if offset == 0 => format!("memoryguard({base})"),
            base => format!("add(memoryguard({base}), {offset})"),
        },
        Op::DataOffset(data) => format!("dataoffset({})", quoted(&scope.data_name(data))),
        Op::DataSize(data) => format!("datasize({})", quoted(&scope.data_name(data))),
        Op::LoadImmutable(symbol) => format!(
            "loadimmutable({})",
            quoted(&scope.objects.immutable_key(symbol))
        ),
        Op::SetImmutable(symbol) => {
            format!(
                "setimmutable({}, {}, {})",
                args[0],
                quoted(&scope.objects.immutable_key(symbol)),
                args[1]
            )
        }
        Op::LinkSymbol(symbol) => format!("linkersymbol({})", quoted(&program.symbols[symbol])),
        Op::Verbatim(blob) => {
            let bytes = format!("hex\"{}\"", const_hex::encode(&program.blobs[blob]));
            format!(
                "verbatim_{}i_{}o({})",
                args.len(),
                inst.results.len(),
                [&[bytes], args].concat().join(", ")
            )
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
