//! Bytes read back as instructions.

use std::fmt::{self, Write};

use ferrosol_target::{Opcode, U256};

use crate::{Json, json};

const JUMP: u8 = 0x56;
const JUMPI: u8 = 0x57;
const PC: u8 = 0x58;
const JUMPDEST: u8 = 0x5b;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;
const DUP1: u8 = 0x80;
const DUP16: u8 = 0x8f;
const SWAP1: u8 = 0x90;
const SWAP16: u8 = 0x9f;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instruction {
    Plain(Opcode),
    Push { width: u8, value: U256 },
    Dup(u8),
    Swap(u8),
    Jump,
    JumpIf,
    JumpDest,
    Pc,
    Unknown(u8),
}

impl Instruction {
    /// The instruction that `code` starts with. Like the EVM, it reads zeros past the end.
    pub(crate) fn decode(code: &[u8]) -> Option<Instruction> {
        let (&byte, rest) = code.split_first()?;
        Some(match byte {
            JUMP => Instruction::Jump,
            JUMPI => Instruction::JumpIf,
            PC => Instruction::Pc,
            JUMPDEST => Instruction::JumpDest,
            PUSH0..=PUSH32 => {
                let width = usize::from(byte - PUSH0);
                let present = &rest[..width.min(rest.len())];
                let value = U256::from_be_slice(present) << (8 * (width - present.len()));
                Instruction::Push {
                    width: byte - PUSH0,
                    value,
                }
            }
            DUP1..=DUP16 => Instruction::Dup(byte - DUP1 + 1),
            SWAP1..=SWAP16 => Instruction::Swap(byte - SWAP1 + 1),
            _ => Opcode::from_byte(byte).map_or(Instruction::Unknown(byte), Instruction::Plain),
        })
    }

    pub(crate) fn size(self) -> usize {
        if let Instruction::Push { width, .. } = self {
            1 + usize::from(width)
        } else {
            1
        }
    }
}

/// The mnemonic, without the operand of a push.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Instruction::Plain(opcode) => opcode
                .name()
                .chars()
                .try_for_each(|c| f.write_char(c.to_ascii_uppercase())),
            Instruction::Push { width, .. } => write!(f, "PUSH{width}"),
            Instruction::Dup(depth) => write!(f, "DUP{depth}"),
            Instruction::Swap(depth) => write!(f, "SWAP{depth}"),
            Instruction::Jump => f.write_str("JUMP"),
            Instruction::JumpIf => f.write_str("JUMPI"),
            Instruction::JumpDest => f.write_str("JUMPDEST"),
            Instruction::Pc => f.write_str("PC"),
            Instruction::Unknown(byte) => write!(f, "{byte:#X}"),
        }
    }
}

/// Each instruction of `code` with its offset.
pub(crate) fn instructions(code: &[u8]) -> impl Iterator<Item = (usize, Instruction)> {
    let at = |offset: usize| Some((offset, Instruction::decode(code.get(offset..)?)?));
    std::iter::successors(at(0), move |&(offset, instruction)| {
        at(offset + instruction.size())
    })
}

/// The `opcodes` output: all the bytes, data included, as mnemonics and operands.
pub fn opcodes(code: &[u8]) -> Json {
    let text = fmt::from_fn(|f| {
        instructions(code).try_for_each(|(_, instruction)| match instruction {
            Instruction::Push { width: 1.., value } => write!(f, "{instruction} {value:#X} "),
            _ => write!(f, "{instruction} "),
        })
    });
    json(&text.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn operands_lose_leading_zeros_and_a_cut_push_reads_zeros() {
        let text = super::opcodes(&[
            0x5f, 0x61, 0x00, 0xab, 0x60, 0x00, 0x81, 0x9f, 0x20, 0x0c, 0x62, 0x01,
        ]);
        assert_eq!(
            text.get(),
            r#""PUSH0 PUSH2 0xAB PUSH1 0x0 DUP2 SWAP16 KECCAK256 0xC PUSH3 0x10000 ""#
        );
    }
}
