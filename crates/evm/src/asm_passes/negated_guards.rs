//! Lets a hot guard jump when it passes, if that spares it a negation.
//!
//! ```text
//! before:  ISZERO PUSH fail JUMPI                         16 gas
//! after:   PUSH next JUMPI  PUSH fail JUMP  next: …       14 gas, and four more bytes
//! ```
//!
//! The guard becomes a branch, and block layout has the last word on its sense.

use ferrosol_ir::Opcode;

use crate::Options;
use crate::asm::{AsmItem, Exit, Instr, JUMP_BYTES, Label, StackCode};

/// The gas of `ISZERO`, less that of a `JUMPDEST`.
const SAVED_GAS: f32 = 2.0;

pub(super) fn run(code: &mut StackCode, options: &Options) {
    for label in code.blocks.indices() {
        let frequency = code.blocks[label].frequency;
        if options.cost.price(JUMP_BYTES as f32, -SAVED_GAS, frequency) >= 0.0 {
            continue;
        }
        while let Some((index, failure)) = find_last_negated_guard(&code.blocks[label].items) {
            let rest = code.blocks[label].split_off(index + 3);
            let exit = Exit::Branch {
                then: code.blocks.push(rest),
                otherwise: failure,
            };
            let block = &mut code.blocks[label];
            block.set_exit(exit, block.items[index + 2].origin);
            block.items.truncate(index);
        }
    }
}

/// The index of the last `ISZERO PUSH JUMPI`, and the target of that.
fn find_last_negated_guard(items: &[AsmItem]) -> Option<(usize, Label)> {
    use Instr::{Op, PushLabel};
    use Opcode::{ExtCodeSize, IsZero, JumpI};

    let mut windows = items.array_windows::<4>().enumerate().rev();
    windows.find_map(|(index, window)| match window.map(|item| item.instr) {
        // Hardhat recognizes a call to an account without code by these two.
        [Op(ExtCodeSize), Op(IsZero), ..] => None,
        [_, Op(IsZero), PushLabel(failure), Op(JumpI)] => Some((index + 1, failure)),
        _ => None,
    })
}
