//! What the tests need to know of a piece of bytecode: its constants, and how much of it has run.

use ferrosol_target::{Instruction, Opcode, U256, instructions};
use rustc_hash::FxHashSet;

/// The operands of the code's pushes.
pub(crate) fn constants(code: &[u8]) -> impl Iterator<Item = U256> {
    instructions(code).filter_map(|(_, instruction)| match instruction {
        Instruction::Push { width: 1.., value } => Some(value),
        _ => None,
    })
}

/// The share of the code's instructions whose offsets are in `visited`.
pub(crate) fn share_visited(code: &[u8], visited: &FxHashSet<usize>) -> f64 {
    let mut total = 0_u32;
    let mut reached = 0_u32;
    for (offset, instruction) in instructions(code) {
        // Data follows the code, after an `INVALID` that nothing can jump past.
        let is_last = instruction == Instruction::Op(Opcode::Invalid)
            && Instruction::decode(code, offset + 1) != Some(Instruction::Op(Opcode::JumpDest));
        if is_last {
            break;
        }
        total += 1;
        if visited.contains(&offset) {
            reached += 1;
        }
    }
    f64::from(reached) / f64::from(total.max(1))
}
