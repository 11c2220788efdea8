//! The bytecode decoder: bytes read back as instructions.
//!
//! Everything that reads bytecode goes through this module, so a new instruction with an immediate
//! operand has to be taught here only. Decoding follows the EVM: it never fails, a byte that is no
//! opcode is an instruction of its own, and a push that runs past the end of the code reads zeros.
//! It knows the instructions of the newest EVM version, so a reader that runs code for an older one
//! has to reject what that lacks.

use std::fmt::{self, Write};

use crate::version::{LONG_STACK_REACH, SHORT_STACK_REACH};
use crate::{Opcode, U256};

const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;
const DUP1: u8 = 0x80;
const DUP16: u8 = 0x8f;
const SWAP1: u8 = 0x90;
const SWAP16: u8 = 0x9f;
const DUPN: u8 = 0xe6;
const SWAPN: u8 = 0xe7;

/// The immediate operand of `DUPN` and `SWAPN` is `n` minus this, modulo 256. No valid `n` then
/// looks like a `JUMPDEST` or a push, so code that was valid before keeps its jump targets.
const DEPTH_BIAS: u8 = 145;

/// One instruction of EVM bytecode, with its immediate operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// An instruction of the opcode table, which takes all its operands from the stack.
    Op(Opcode),
    /// `PUSH0` to `PUSH32`.
    Push {
        /// The number of bytes that hold the value.
        width: u8,
        /// The word that is pushed.
        value: U256,
    },
    /// `DUP1` to `DUP16`, and `DUPN` beyond. `Dup(1)` copies the top of the stack.
    Dup(u8),
    /// `SWAP1` to `SWAP16`, and `SWAPN` beyond. `Swap(1)` exchanges the top with the word below it.
    Swap(u8),
    /// A byte that is no opcode. Running it fails as `INVALID` does.
    Unknown(u8),
}

impl Instruction {
    /// Decodes the instruction that starts at `offset`. Returns `None` past the end of the code.
    pub fn decode(code: &[u8], offset: usize) -> Option<Instruction> {
        let (&byte, rest) = code.get(offset..)?.split_first()?;
        let instruction = match byte {
            PUSH0..=PUSH32 => {
                let width = byte - PUSH0;
                let present = &rest[..rest.len().min(width.into())];
                let missing_bytes = usize::from(width) - present.len();
                let value = U256::from_be_slice(present) << (8 * missing_bytes);
                Instruction::Push { width, value }
            }
            DUP1..=DUP16 => Instruction::Dup(byte - DUP1 + 1),
            SWAP1..=SWAP16 => Instruction::Swap(byte - SWAP1 + 1),
            DUPN => decode_depth(rest).map_or(Instruction::Unknown(byte), Instruction::Dup),
            SWAPN => decode_depth(rest).map_or(Instruction::Unknown(byte), Instruction::Swap),
            _ => match Opcode::from_byte(byte) {
                Some(opcode) => Instruction::Op(opcode),
                None => Instruction::Unknown(byte),
            },
        };
        Some(instruction)
    }

    /// The number of bytes that the instruction takes, with its immediate operand.
    pub fn size(self) -> usize {
        match self {
            Instruction::Push { width, .. } => 1 + usize::from(width),
            _ => 1 + usize::from(self.depth_operand().is_some()),
        }
    }

    /// Whether `opcode` is that of `DUPN` or `SWAPN`.
    pub fn takes_depth(opcode: u8) -> bool {
        matches!(opcode, DUPN | SWAPN)
    }

    /// The byte that follows the opcode, if the instruction is `DUPN` or `SWAPN`.
    pub fn depth_operand(self) -> Option<u8> {
        match self {
            Instruction::Dup(n) | Instruction::Swap(n) if usize::from(n) > SHORT_STACK_REACH => {
                Some(n.wrapping_sub(DEPTH_BIAS))
            }
            _ => None,
        }
    }

    /// Appends the bytes of the instruction to `code`.
    pub fn encode(self, code: &mut Vec<u8>) {
        match (self, self.depth_operand()) {
            (Instruction::Op(opcode), _) => code.push(opcode as u8),
            (Instruction::Push { width, value }, _) => {
                code.push(PUSH0 + width);
                code.extend(&value.to_be_bytes::<32>()[32 - usize::from(width)..]);
            }
            (Instruction::Dup(n), None) => code.push(DUP1 + n - 1),
            (Instruction::Dup(_), Some(operand)) => code.extend([DUPN, operand]),
            (Instruction::Swap(n), None) => code.push(SWAP1 + n - 1),
            (Instruction::Swap(_), Some(operand)) => code.extend([SWAPN, operand]),
            (Instruction::Unknown(byte), _) => code.push(byte),
        }
    }

    /// The word that the instruction pushes, if it is a push.
    pub fn pushed_value(self) -> Option<U256> {
        match self {
            Instruction::Push { value, .. } => Some(value),
            _ => None,
        }
    }

    /// How many words the stack must hold before the instruction.
    pub fn inputs(self) -> usize {
        match self {
            Instruction::Op(opcode) => opcode.inputs(),
            Instruction::Dup(depth) => usize::from(depth),
            Instruction::Swap(depth) => usize::from(depth) + 1,
            Instruction::Push { .. } | Instruction::Unknown(_) => 0,
        }
    }

    /// How many words take the place of the [inputs](Self::inputs).
    pub fn outputs(self) -> usize {
        match self {
            Instruction::Op(opcode) => opcode.outputs(),
            Instruction::Dup(depth) | Instruction::Swap(depth) => usize::from(depth) + 1,
            Instruction::Push { .. } => 1,
            Instruction::Unknown(_) => 0,
        }
    }
}

/// Reads the `n` of `DUPN` or `SWAPN` from the bytes after the opcode, if it is a valid one.
fn decode_depth(rest: &[u8]) -> Option<u8> {
    let n = rest.first().unwrap_or(&0).wrapping_add(DEPTH_BIAS);
    let is_valid = (SHORT_STACK_REACH + 1..=LONG_STACK_REACH).contains(&n.into());
    is_valid.then_some(n)
}

/// Prints the mnemonic in capitals, without an immediate operand. An unknown byte is printed in
/// hexadecimal, as in solc's `opcodes` output.
impl fmt::Display for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Instruction::Op(opcode) => {
                for letter in opcode.name().chars() {
                    formatter.write_char(letter.to_ascii_uppercase())?;
                }
                Ok(())
            }
            Instruction::Push { width, .. } => write!(formatter, "PUSH{width}"),
            Instruction::Dup(_) if self.size() > 1 => formatter.write_str("DUPN"),
            Instruction::Swap(_) if self.size() > 1 => formatter.write_str("SWAPN"),
            Instruction::Dup(depth) => write!(formatter, "DUP{depth}"),
            Instruction::Swap(depth) => write!(formatter, "SWAP{depth}"),
            Instruction::Unknown(byte) => write!(formatter, "{byte:#X}"),
        }
    }
}

/// Decodes all of `code` from its first byte. Each item is an offset and the instruction there.
pub fn instructions(code: &[u8]) -> impl Iterator<Item = (usize, Instruction)> {
    let mut next_offset = 0;
    std::iter::from_fn(move || {
        let offset = next_offset;
        let instruction = Instruction::decode(code, offset)?;
        next_offset += instruction.size();
        Some((offset, instruction))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(code: &[u8]) -> Vec<String> {
        instructions(code)
            .map(|(offset, instruction)| match instruction.pushed_value() {
                Some(value) => format!("{offset} {instruction} {value:#x}"),
                None => format!("{offset} {instruction}"),
            })
            .collect()
    }

    #[test]
    fn the_operand_of_a_push_is_not_decoded() {
        assert_eq!(
            listing(&[0x5f, 0x61, 0x5b, 0x00, 0x80, 0x9f, 0x5b, 0x0c]),
            [
                "0 PUSH0 0x0",
                "1 PUSH2 0x5b00",
                "4 DUP1",
                "5 SWAP16",
                "6 JUMPDEST",
                "7 0xC"
            ]
        );
    }

    #[test]
    fn every_depth_is_encoded_and_read_back() {
        for n in 1..=LONG_STACK_REACH as u8 {
            for instruction in [Instruction::Dup(n), Instruction::Swap(n)] {
                let mut code = Vec::new();
                instruction.encode(&mut code);
                assert_eq!(code.len(), instruction.size());
                assert_eq!(Instruction::decode(&code, 0), Some(instruction));
            }
        }
        assert_eq!(
            Instruction::decode(&[0xe6, 0x80], 0),
            Some(Instruction::Dup(17))
        );
        assert_eq!(
            Instruction::decode(&[0xe7, 0x5a], 0),
            Some(Instruction::Swap(235))
        );
    }

    #[test]
    fn a_depth_never_hides_a_jump_target_or_a_push() {
        assert_eq!(
            listing(&[0xe6, 0x5b, 0xe7, 0x60, 0x01, 0xe7, 0x00, 0xe6]),
            [
                "0 0xE6",
                "1 JUMPDEST",
                "2 0xE7",
                "3 PUSH1 0x1",
                "5 SWAPN",
                "7 DUPN"
            ]
        );
    }

    #[test]
    fn a_push_reads_zeros_past_the_end() {
        assert_eq!(listing(&[0x62, 0x01]), ["0 PUSH3 0x10000"]);
        assert_eq!(listing(&[0x7f]), ["0 PUSH32 0x0"]);
    }
}
