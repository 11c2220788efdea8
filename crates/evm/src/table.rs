//! A jump by some bits of the word on top of the stack, which stays there.
//!
//! Up to 16 addresses are packed into one pushed word, two bytes each. A larger table is a row of jumps, eight bytes apart.

use ferrosol_ir::{Opcode, U256};

use crate::asm::{Instr, Label};

const MAX_PACKED_BITS: u32 = 4;
/// The distance between entries, as a power of two: in bits for a packed table, in bytes for a row.
const PACKED_STRIDE: u32 = 4;
const ROW_STRIDE: u32 = 3;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// The index is `bits` bits of the word, from bit `shift` up.
    pub shift: u32,
    pub bits: u32,
    pub targets: Vec<Label>,
}

impl Table {
    pub(crate) fn index_of(&self, word: U256) -> usize {
        (word >> self.shift).wrapping_to::<usize>() % (1 << self.bits)
    }

    pub(crate) fn stride(&self) -> u32 {
        if self.is_packed() {
            PACKED_STRIDE
        } else {
            ROW_STRIDE
        }
    }

    pub(crate) fn is_packed(&self) -> bool {
        self.bits <= MAX_PACKED_BITS
    }

    pub(crate) fn bytes(&self) -> usize {
        let aligning = if self.shift == self.stride() { 0 } else { 3 };
        aligning
            + if self.is_packed() {
                11 + (2 << self.bits)
            } else {
                10 + (8 << self.bits)
            }
    }

    pub(crate) fn gas(&self) -> f32 {
        (if self.shift == self.stride() {
            0.0
        } else {
            6.0
        }) + if self.is_packed() { 30.0 } else { 36.0 }
    }

    /// The code of the table that has the number `id`. A row starts at the label `row`.
    pub(crate) fn code(&self, id: u32, row: Label) -> Vec<Instr> {
        use Instr::{Dup, Op, Place, Push, PushAddresses, PushLabel, PushWideLabel};
        let stride = self.stride();
        let mut code = if self.is_packed() {
            vec![PushAddresses(id), Dup(2)]
        } else {
            vec![Dup(1)]
        };
        if self.shift != stride {
            code.extend([
                Push(self.shift.abs_diff(stride)),
                Op(if self.shift > stride {
                    Opcode::Shr
                } else {
                    Opcode::Shl
                }),
            ]);
        }
        code.extend([Push(((1 << self.bits) - 1) << stride), Op(Opcode::And)]);
        if self.is_packed() {
            code.extend([
                Op(Opcode::Shr),
                Push(0xffff),
                Op(Opcode::And),
                Op(Opcode::Jump),
            ]);
            return code;
        }
        code.extend([PushLabel(row), Op(Opcode::Add), Op(Opcode::Jump)]);
        for (index, &target) in self.targets.iter().enumerate() {
            code.extend([
                if index == 0 {
                    Place(row, true)
                } else {
                    Op(Opcode::JumpDest)
                },
                PushWideLabel(target),
                Op(Opcode::Jump),
            ]);
        }
        code
    }
}
