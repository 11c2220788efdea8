//! Demanded bits: which bytes of a loaded word the rest of the function depends on.
//!
//! `byte(0, mload(p))` loads 32 bytes but uses one, so it is harmless if only that one is in
//! bounds.

use ferrosol_ir::{Function, InstData, Op, Opcode, Value};

/// The number of leading bytes of `word` that its uses can observe.
pub(super) fn demanded_bytes(function: &Function, word: Value) -> u8 {
    for block in &function.blocks {
        if block.terminator.uses().any(|used| used == word) {
            return 32;
        }
    }
    let mut ignored_bits = 256;
    for inst in function.placed_insts() {
        if inst.args.contains(&word) {
            ignored_bits = ignored_bits.min(ignored_low_bits(function, inst, word));
        }
    }
    32 - (ignored_bits / 8) as u8
}

/// How many of the lowest bits of `word` have no effect on an instruction that uses it.
fn ignored_low_bits(function: &Function, user: &InstData, word: Value) -> usize {
    let (Op::Evm(opcode), &[first, second]) = (user.op, &user.args[..]) else {
        return 0;
    };
    let other_operand = if first == word { second } else { first };
    let Some(constant) = function.as_constant(other_operand) else {
        return 0;
    };
    match opcode {
        Opcode::And => constant.trailing_zeros(),
        Opcode::Shr if second == word => constant.saturating_to(),
        // The result depends on the sign bit, however far it is shifted.
        Opcode::Sar if second == word => constant.saturating_to::<usize>().min(255),
        Opcode::Byte if second == word => 8 * 31_usize.saturating_sub(constant.saturating_to()),
        Opcode::Div if first == word && constant.is_power_of_two() => constant.trailing_zeros(),
        _ => 0,
    }
}
