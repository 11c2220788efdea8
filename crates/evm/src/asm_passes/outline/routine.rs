//! Turns a sequence of instructions into a routine that takes its return address on top.
//!
//! The routine first sinks the address beneath the words that the sequence consumes. A `DUP` or a
//! `SWAP` that reaches past the address then has to reach one word further. At the end the address
//! comes up again from beneath the results.
//!
//! ```text
//! sequence     a b          routine      a b ret
//!                           SWAP1        a ret b
//! DUP2         a b a        DUP3         a ret b a
//! ADD          a c          ADD          a ret c
//!                           SWAP1 JUMP   a c
//! ```
//!
//! A guard within the sequence jumps with the address still on the stack. That is harmless, since
//! the code of a failure accepts any stack.

use ferrosol_ir::Opcode;

use crate::asm::{AsmItem, Instr};

/// How a sequence uses the top of the stack.
#[derive(Clone, Copy)]
pub(super) struct RoutineSignature {
    /// The words that must lie above the return address at the start.
    inputs: usize,
    /// The words that lie above it at the end.
    outputs: usize,
}

impl RoutineSignature {
    /// Returns `None` if the routine would need a `DUP` or a `SWAP` beyond `reach`.
    pub(super) fn of(sequence: &[AsmItem], reach: usize) -> Option<RoutineSignature> {
        let mut inputs = 0;
        let mut height = 0;
        let mut deepest = 0;
        for item in sequence {
            let (taken, given) = words_at_top(item.instr);
            if taken > height {
                inputs += taken - height;
                height = taken;
            }
            height = height - taken + given;
            if let Instr::Dup(n) | Instr::Swap(n) = item.instr {
                deepest = deepest.max(usize::from(n) + 1);
            }
        }
        let outputs = height;
        (inputs.max(outputs).max(deepest) <= reach).then_some(RoutineSignature { inputs, outputs })
    }

    /// The number of swaps that move the return address.
    pub(super) fn swap_count(self) -> usize {
        self.inputs + self.outputs
    }

    /// The code of the routine. Each added instruction has the origin of its nearest neighbour.
    pub(super) fn build(self, sequence: &[AsmItem]) -> Vec<AsmItem> {
        let mut items = Vec::new();
        for depth in (1..=self.inputs).rev() {
            items.push(AsmItem::new(Instr::Swap(depth as u8), sequence[0].origin));
        }

        // The number of words above the return address.
        let mut height = self.inputs;
        for item in sequence {
            let instr = match item.instr {
                Instr::Dup(n) if usize::from(n) > height => Instr::Dup(n + 1),
                Instr::Swap(n) if usize::from(n) >= height => Instr::Swap(n + 1),
                instr => instr,
            };
            items.push(AsmItem::new(instr, item.origin));
            let (taken, given) = words_at_top(instr);
            height = height - taken + given;
        }

        let origin = sequence[sequence.len() - 1].origin;
        for depth in 1..=self.outputs {
            items.push(AsmItem::new(Instr::Swap(depth as u8), origin));
        }
        items.push(AsmItem::new(Instr::Op(Opcode::Jump), origin));
        items
    }
}

/// How many words an instruction takes from the very top of the stack, and how many it puts there.
fn words_at_top(instr: Instr) -> (usize, usize) {
    match instr {
        Instr::Op(opcode) => (opcode.inputs(), opcode.outputs()),
        Instr::Swap(_) => (1, 1),
        _ => (0, 1),
    }
}

#[cfg(test)]
mod tests {
    use Instr::{Dup, Op, Push, Swap};
    use Opcode::{Add, Jump, MStore};

    use super::*;
    use crate::bytecode::SourceMapEntry;

    fn routine_of(instrs: &[Instr]) -> Option<Vec<Instr>> {
        let to_item = |&instr: &Instr| AsmItem::new(instr, SourceMapEntry::NONE);
        let sequence: Vec<AsmItem> = instrs.iter().map(to_item).collect();
        let items = RoutineSignature::of(&sequence, 16)?.build(&sequence);
        Some(items.iter().map(|item| item.instr).collect())
    }

    #[test]
    fn only_a_move_past_the_return_address_reaches_further() {
        assert_eq!(
            routine_of(&[Dup(1), Dup(3), Op(Add), Swap(1), Swap(2)]).unwrap(),
            [Dup(2), Dup(4), Op(Add), Swap(2), Swap(3), Swap(1), Op(Jump)]
        );
        assert_eq!(
            routine_of(&[Push(1), Dup(1), Swap(1), Op(MStore)]).unwrap(),
            [Push(1), Dup(1), Swap(1), Op(MStore), Op(Jump)]
        );
    }

    #[test]
    fn the_return_address_sinks_beneath_the_operands() {
        assert_eq!(
            routine_of(&[Op(Add), Push(7)]).unwrap(),
            [
                Swap(2),
                Swap(1),
                Op(Add),
                Push(7),
                Swap(1),
                Swap(2),
                Op(Jump)
            ]
        );
    }

    #[test]
    fn a_sequence_that_needs_the_full_reach_has_no_routine() {
        assert!(routine_of(&[Dup(15)]).is_some());
        assert!(routine_of(&[Dup(16)]).is_none());
        assert!(routine_of(&[Swap(16)]).is_none());
    }
}
