//! A computed jump by some bits of the word on top of the stack, which stays there.
//!
//! A table has one of two forms. Up to 16 addresses are *packed* into one pushed word, two bytes
//! each. A larger table is a *row* of jumps, eight bytes apart.
//!
//! ```text
//! packed:  PUSH addresses  DUP2  <align>  PUSH mask  AND  SHR  PUSH 0xffff  AND  JUMP
//! row:     DUP1  <align>  PUSH mask  AND  PUSH row  ADD  JUMP
//!          …
//!          row: JUMPDEST PUSH5 target0 JUMP  JUMPDEST PUSH5 target1 JUMP  …
//! ```
//!
//! `<align>` shifts the index so that the mask leaves it multiplied by the size of an entry.
//!
//! A row comes after all other code, so that it takes none of the addresses that fit one byte.

use std::cmp::Ordering;

use ferrosol_ir::{Opcode, U256};

use super::{Instr, Label, MAX_SHORT_ADDRESS, SHORT_ADDRESS_BYTES};

/// The most bits of index for which all addresses fit one word.
const MAX_PACKED_BITS: u32 = 4;
/// The base-2 logarithm of the bits of an entry in a packed table.
const PACKED_ENTRY_LOG2: u32 = 4;
/// The base-2 logarithm of the bytes of an entry in a row.
const ROW_ENTRY_LOG2: u32 = 3;

// The size without the entries, and the gas, of each form and of its optional shift.
const PACKED_BYTES: usize = 11;
const PACKED_GAS: f32 = 30.0;
const ROW_BYTES: usize = 10;
const ROW_GAS: f32 = 36.0;
const ALIGN_BYTES: usize = 3;
const ALIGN_GAS: f32 = 6.0;

/// The shape and the targets of a table.
#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    /// The position in the word of the index's lowest bit.
    pub shift: u32,
    /// The width of the index.
    pub bits: u32,
    /// The label for each index.
    pub targets: Vec<Label>,
}

impl JumpTable {
    /// A table that is indexed by `bits` bits of the word, from bit `shift` up.
    pub(crate) fn by_field(shift: u32, bits: u32) -> JumpTable {
        JumpTable {
            shift,
            bits,
            targets: Vec::new(),
        }
    }

    pub(crate) fn entry_count(&self) -> usize {
        1 << self.bits
    }

    /// The entry that the table takes for `word`.
    pub(crate) fn index_of(&self, word: U256) -> usize {
        (word >> self.shift).wrapping_to::<usize>() % self.entry_count()
    }

    /// A faster [`JumpTable::index_of`] for a field within the low 32 bits, for pricing many tables.
    pub(crate) fn index_of_short(&self, word: u32) -> usize {
        word.unbounded_shr(self.shift) as usize & (self.entry_count() - 1)
    }

    /// The addresses of the entries of a row that starts at `start`.
    pub(crate) fn row_addresses(&self, start: usize) -> Vec<usize> {
        let indices = 0..self.targets.len();
        indices
            .map(|index| start + (index << ROW_ENTRY_LOG2))
            .collect()
    }

    fn is_packed(&self) -> bool {
        self.bits <= MAX_PACKED_BITS
    }

    /// The position that the index must be shifted to, to be the offset of its entry.
    fn aligned_shift(&self) -> u32 {
        if self.is_packed() {
            PACKED_ENTRY_LOG2
        } else {
            ROW_ENTRY_LOG2
        }
    }

    fn is_aligned(&self) -> bool {
        self.shift == self.aligned_shift()
    }

    /// The size of the row, which lies apart from the jump into it. A packed table has none.
    pub(crate) fn row_bytes(&self) -> usize {
        if self.is_packed() {
            0
        } else {
            self.entry_count() << ROW_ENTRY_LOG2
        }
    }

    /// The estimated size of the table's code, with its entries.
    pub(crate) fn bytes(&self) -> usize {
        let align_bytes = if self.is_aligned() { 0 } else { ALIGN_BYTES };
        if self.is_packed() {
            align_bytes + PACKED_BYTES + self.entry_count() * SHORT_ADDRESS_BYTES
        } else {
            align_bytes + ROW_BYTES + self.row_bytes()
        }
    }

    /// The estimated gas of one jump through the table.
    pub(crate) fn gas(&self) -> f32 {
        let align_gas = if self.is_aligned() { 0.0 } else { ALIGN_GAS };
        if self.is_packed() {
            align_gas + PACKED_GAS
        } else {
            align_gas + ROW_GAS
        }
    }

    /// The code of the jump through the table, whose own number is `table_index`. A row starts at
    /// the label `row`.
    pub(super) fn expand(&self, table_index: u32, row: Label) -> Vec<Instr> {
        use Instr::{Dup, Op, Push, PushAddresses, PushLabel};
        use Opcode::{Add, And, Jump, Shr};

        let mut code = Vec::new();
        if self.is_packed() {
            code.extend([PushAddresses(table_index), Dup(2)]);
            self.append_entry_offset(&mut code);
            code.extend([Op(Shr), Push(MAX_SHORT_ADDRESS as u32), Op(And), Op(Jump)]);
        } else {
            code.push(Dup(1));
            self.append_entry_offset(&mut code);
            code.extend([PushLabel(row), Op(Add), Op(Jump)]);
        }
        code
    }

    /// The code of the row, which starts at the label `row`. A packed table has none.
    pub(super) fn expand_row(&self, row: Label) -> Vec<Instr> {
        let mut code = Vec::new();
        if self.is_packed() {
            return code;
        }
        let mut entry_start = Instr::Label {
            label: row,
            is_target: true,
        };
        for &target in &self.targets {
            let jump = Instr::Op(Opcode::Jump);
            code.extend([entry_start, Instr::PushWideLabel(target), jump]);
            entry_start = Instr::Op(Opcode::JumpDest);
        }
        code
    }

    /// Appends the code that turns the word on top into the offset of its entry.
    fn append_entry_offset(&self, code: &mut Vec<Instr>) {
        let aligned_shift = self.aligned_shift();
        let distance = Instr::Push(self.shift.abs_diff(aligned_shift));
        match self.shift.cmp(&aligned_shift) {
            Ordering::Greater => code.extend([distance, Instr::Op(Opcode::Shr)]),
            Ordering::Less => code.extend([distance, Instr::Op(Opcode::Shl)]),
            Ordering::Equal => {}
        }
        let mask = ((1 << self.bits) - 1) << aligned_shift;
        code.extend([Instr::Push(mask), Instr::Op(Opcode::And)]);
    }
}

#[cfg(test)]
mod tests {
    use Instr::{Dup, Op, Push, PushAddresses, PushLabel, PushWideLabel};
    use Opcode::{Add, And, Jump, JumpDest, Shl, Shr};

    use super::*;

    const ROW: Label = Label::from_raw_unchecked(99);

    fn table(shift: u32, bits: u32) -> JumpTable {
        let mut table = JumpTable::by_field(shift, bits);
        table.targets.extend((0..1 << bits).map(Label::new));
        table
    }

    #[test]
    fn the_index_is_a_field_of_the_word() {
        assert_eq!(table(4, 3).index_of(U256::from(0b1101_0110)), 0b101);
    }

    #[test]
    fn sixteen_addresses_are_packed_into_a_word() {
        let look_up = [
            Push(0xf0),
            Op(And),
            Op(Shr),
            Push(0xffff),
            Op(And),
            Op(Jump),
        ];
        let aligned = table(4, 4).expand(7, ROW);
        assert_eq!(aligned[..2], [PushAddresses(7), Dup(2)]);
        assert_eq!(aligned[2..], look_up);

        let unaligned = table(1, 4).expand(7, ROW);
        assert_eq!(unaligned[2..4], [Push(3), Op(Shl)]);
        assert_eq!(unaligned[4..], look_up);
    }

    #[test]
    fn more_addresses_form_a_row_of_jumps() {
        let table = table(10, 5);
        let code = table.expand(0, ROW);
        let offset = [Dup(1), Push(7), Op(Shr), Push(0xf8), Op(And)];
        assert_eq!(code[..5], offset);
        assert_eq!(code[5..], [PushLabel(ROW), Op(Add), Op(Jump)]);

        let row = table.expand_row(ROW);
        let entries: Vec<&[Instr]> = row.chunks(3).collect();
        let start = Instr::Label {
            label: ROW,
            is_target: true,
        };
        assert_eq!(entries.len(), 32);
        assert_eq!(entries[0], [start, PushWideLabel(Label::new(0)), Op(Jump)]);
        assert_eq!(
            entries[1],
            [Op(JumpDest), PushWideLabel(Label::new(1)), Op(Jump)]
        );
        assert_eq!(table.row_addresses(100)[..3], [100, 108, 116]);
    }
}
