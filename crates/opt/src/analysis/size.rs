//! Estimates of the bytes that code will take, before the stack is laid out.

use ferrosol_ir::{Block, Function, InstData, Op, Opcode, Terminator, U256, Value};

/// Pushing the return label and the callee's, the jump, and the label.
pub(crate) const CALL_BYTES: f32 = 8.0;
/// A function's label, and its jump back with the swap before it.
pub(crate) const FRAME_BYTES: f32 = 3.0;
/// What a call and its return take.
pub(crate) const CALL_GAS: f32 = 30.0;
/// Pushing a label, the jump, and the label.
pub(crate) const JUMP_BYTES: f32 = 4.5;
pub(crate) const BRANCH_GAS: f32 = 18.0;

pub(crate) fn constant_bytes(word: U256) -> f32 {
    let significant = |word: U256| (word >> (word.trailing_zeros() & !7)).byte_len();
    let by_recipe = if word.count_ones() == word.bit_len() {
        4
    } else {
        significant(word).min(significant(!word)) + 3
    };
    (1 + word.byte_len().min(by_recipe)) as f32
}

fn operand_bytes(function: &Function, value: Value) -> f32 {
    // Many operands are on top of the stack already; the rest take a `DUP` or a `SWAP`.
    function
        .as_constant(value)
        .map_or(0.7, |&word| constant_bytes(word))
}

pub(crate) fn inst_bytes(function: &Function, inst: &InstData) -> f32 {
    let own = match inst.op {
        Op::Evm(Opcode::Add)
            if function
                .definition(inst.args[1])
                .is_some_and(|base| base.op == Op::HeapStart(0)) =>
        {
            0.0
        }
        Op::DebugValue(_) | Op::DebugEnd(_) | Op::AssumeRange(_) | Op::Marker(_) => return 0.0,
        Op::Reclaim => 3.0,
        Op::Mark | Op::Evm(_) => 1.0,
        Op::Call(_) => CALL_BYTES,
        Op::Guard(_) | Op::Fail(_) | Op::FreePointer | Op::DataOffset(_) | Op::DataSize(_) => 3.0,
        Op::Checked(..) | Op::Alloc | Op::Object(_) => 9.0,
        Op::MappingSlot => 10.0,
        Op::DataSlot => 7.0,
        Op::HeapStart(_) => 1.5,
        Op::LinkSymbol(_) => 21.0,
        Op::LoadImmutable(_) | Op::SetImmutable(_) | Op::Verbatim(_) => 33.0,
    };
    own + inst
        .args
        .iter()
        .map(|&arg| operand_bytes(function, arg))
        .sum::<f32>()
}

pub(crate) fn inst_gas(inst: &InstData) -> f32 {
    3.0 * inst.args.len() as f32
        + match inst.op {
            Op::Evm(opcode) => opcode.gas() as f32,
            Op::AssumeRange(_) => -3.0,
            Op::Guard(_) => 13.0,
            _ => 25.0,
        }
}

pub(crate) fn block_bytes(function: &Function, block: Block) -> f32 {
    function
        .block_insts(block)
        .map(|inst| inst_bytes(function, inst))
        .sum::<f32>()
        + terminator_bytes(function, &function.blocks[block].terminator)
}

pub(crate) fn terminator_bytes(function: &Function, terminator: &Terminator) -> f32 {
    let jumps = match terminator {
        Terminator::Jump(_) => JUMP_BYTES / 2.0,
        Terminator::Branch { .. } => JUMP_BYTES,
        Terminator::Switch { cases, .. } => cases
            .iter()
            .map(|&case| constant_bytes(case) + JUMP_BYTES + 2.0)
            .sum(),
        Terminator::Return(_) | Terminator::Unreachable => 0.0,
    };
    jumps
        + terminator
            .uses()
            .map(|value| operand_bytes(function, value))
            .sum::<f32>()
}

pub(crate) fn function_bytes(function: &Function) -> f32 {
    function
        .blocks
        .indices()
        .map(|block| block_bytes(function, block))
        .sum()
}
