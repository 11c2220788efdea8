//! The bytecode decoder: bytes read back as instructions.
//!
//! Everything that reads bytecode goes through this module, so a new instruction with an immediate
//! operand has to be taught here only. Decoding follows the EVM: it never fails, a byte that is no
//! opcode is an instruction of its own, and a push that runs past the end of the code reads zeros.

use std::fmt::{self, Write};

use crate::{Opcode, U256};

const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;
const DUP1: u8 = 0x80;
const DUP16: u8 = 0x8f;
const SWAP1: u8 = 0x90;
const SWAP16: u8 = 0x9f;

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
    /// `DUP1` to `DUP16`. `Dup(1)` copies the top of the stack.
    Dup(u8),
    /// `SWAP1` to `SWAP16`. `Swap(1)` exchanges the top with the word below it.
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
            _ => 1,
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

/// Prints the mnemonic in capitals, without the operand of a push. An unknown byte is printed in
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
    fn a_push_reads_zeros_past_the_end() {
        assert_eq!(listing(&[0x62, 0x01]), ["0 PUSH3 0x10000"]);
        assert_eq!(listing(&[0x7f]), ["0 PUSH32 0x0"]);
    }
}
