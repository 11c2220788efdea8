//! The output `opcodes`.

use std::fmt::Write;

use ferrosol_target::{Instruction, instructions};

use crate::{Json, json};

/// Disassembles all the bytes, data included. A space follows each mnemonic and each operand.
pub fn opcodes(code: &[u8]) -> Json {
    let mut text = String::new();
    for (_, instruction) in instructions(code) {
        _ = write!(text, "{instruction} ");
        if let Instruction::Push { width: 1.., value } = instruction {
            _ = write!(text, "{value:#X} ");
        } else if let Some(operand) = instruction.depth_operand() {
            _ = write!(text, "{operand:#X} ");
        }
    }
    json(&text)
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
