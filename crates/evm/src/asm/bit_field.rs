//! The normal form of any sequence of shifts and masks by constants: one shift, and then one mask.

use ferrosol_ir::{Opcode, U256};

const WORD_BITS: i32 = 256;
/// The position of the lowest bit of byte zero, which is the most significant.
const FIRST_BYTE_SHIFT: i32 = 248;

/// A function of a word. Bit `i` of the result is zero if it is so in `mask`, and is otherwise bit
/// `i - shift` of the word. That bit always exists, so equal functions have equal fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitField {
    /// A negative shift goes to the right.
    pub shift: i32,
    pub mask: U256,
}

impl BitField {
    pub(crate) const WHOLE_WORD: BitField = BitField {
        shift: 0,
        mask: U256::MAX,
    };
    pub(crate) const ZERO: BitField = BitField {
        shift: 0,
        mask: U256::ZERO,
    };

    /// Whether [`BitField::then`] takes this opcode.
    pub(crate) fn supports(opcode: Opcode) -> bool {
        matches!(
            opcode,
            Opcode::And | Opcode::Shl | Opcode::Shr | Opcode::Byte
        )
    }

    /// The field that `opcode` makes of this one, with `constant` as its first operand.
    pub(crate) fn then(self, opcode: Opcode, constant: U256) -> BitField {
        let count = constant.saturating_to::<i32>().min(WORD_BITS);
        let field = match opcode {
            Opcode::And => self.masked(constant),
            Opcode::Shl => self.shifted(count),
            Opcode::Shr => self.shifted(-count),
            Opcode::Byte if 8 * count <= FIRST_BYTE_SHIFT => self
                .shifted(8 * count - FIRST_BYTE_SHIFT)
                .masked(U256::from(u8::MAX)),
            Opcode::Byte => BitField::ZERO,
            _ => unreachable!("{opcode:?} makes no field"),
        };
        if field.mask.is_zero() {
            BitField::ZERO
        } else {
            field
        }
    }

    fn masked(self, mask: U256) -> BitField {
        BitField {
            shift: self.shift,
            mask: self.mask & mask,
        }
    }

    fn shifted(self, bits: i32) -> BitField {
        BitField {
            shift: self.shift + bits,
            mask: shift_word(self.mask, bits),
        }
    }

    /// Moves bits of the result back to where they are in the word. Those outside the mask are lost.
    pub(crate) fn source_bits(self, bits: U256) -> U256 {
        shift_word(bits & self.mask, -self.shift)
    }

    /// The opcode and the constant that shift left by `bits`, or right if that is negative.
    pub(crate) fn shift_operation(bits: i32) -> (Opcode, U256) {
        let opcode = if bits < 0 { Opcode::Shr } else { Opcode::Shl };
        (opcode, U256::from(bits.unsigned_abs()))
    }
}

fn shift_word(word: U256, bits: i32) -> U256 {
    let count = bits.unsigned_abs() as usize;
    if bits < 0 {
        word >> count
    } else {
        word << count
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_target::word::{eval, low_mask};

    use super::*;

    #[test]
    fn a_field_agrees_with_any_three_operations() {
        let mut operations = Vec::new();
        for count in [0, 1, 31, 32, 96, 255, 256].map(U256::from) {
            operations.extend([Opcode::Shl, Opcode::Shr, Opcode::Byte].map(|op| (op, count)));
        }
        operations.extend([Opcode::Shl, Opcode::Byte].map(|opcode| (opcode, U256::MAX)));
        operations.extend([low_mask(160), !low_mask(8)].map(|mask| (Opcode::And, mask)));

        let word = U256::MAX / U256::from(1009);
        for &a in &operations {
            for &b in &operations {
                for &c in &operations {
                    let mut field = BitField::WHOLE_WORD;
                    let mut expected = word;
                    for (opcode, constant) in [a, b, c] {
                        field = field.then(opcode, constant);
                        expected = eval(opcode, &[constant, expected]).unwrap();
                    }
                    let found = shift_word(word, field.shift) & field.mask;
                    assert_eq!(found, expected, "{a:?} {b:?} {c:?}");
                }
            }
        }
    }
}
