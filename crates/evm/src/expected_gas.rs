//! Estimates the gas of one call of a contract from its final blocks, so that a search can compare
//! two compilations of it.
//!
//! The instructions that change the world are left out. Every compilation runs the same ones, and
//! their high prices would only magnify the errors in the frequencies.

use ferrosol_ir::{Opcode, Spaces};

use crate::asm::{AsmBlock, Exit, Instr, JUMP_GAS, Label, SIMPLE_INSTRUCTION_GAS, StackCode};

/// The sum of the gas of each block times its frequency, if the blocks are placed in `order`.
pub(crate) fn estimate(code: &StackCode, order: &[Label]) -> f32 {
    let mut total = 0.0;
    for (index, &label) in order.iter().enumerate() {
        let block = &code.blocks[label];
        let body_gas: f32 = block.instrs().map(instruction_gas).sum();
        total += block.frequency * body_gas + exit_gas(code, block, order.get(index + 1).copied());
    }
    total
}

fn instruction_gas(instr: Instr) -> f32 {
    match instr {
        Instr::Op(opcode) if opcode.effects().writes.intersects(Spaces::OUTSIDE) => 0.0,
        Instr::Op(opcode) => opcode.gas() as f32,
        _ => SIMPLE_INSTRUCTION_GAS,
    }
}

/// The gas of the jumps at the end of a block, times how often they run. `next` follows the block.
fn exit_gas(code: &StackCode, block: &AsmBlock, next: Option<Label>) -> f32 {
    let jump_gas = |target: Label| {
        if next == Some(target) {
            0.0
        } else {
            JUMP_GAS * block.frequency.min(code.blocks[target].frequency)
        }
    };
    match block.exit {
        Exit::None => 0.0,
        Exit::Goto(target) => jump_gas(target),
        Exit::Branch { otherwise, .. } => {
            let branch_gas = SIMPLE_INSTRUCTION_GAS + Opcode::JumpI.gas() as f32;
            block.frequency * branch_gas + jump_gas(otherwise)
        }
    }
}
