//! Which bytes of a loaded word the rest of the function depends on.

use ferrosol_ir::{Function, InstData, Op, Opcode, Value};

/// The number of leading bytes of `word` that any of its uses can see.
pub(super) fn demanded_bytes(function: &Function, word: Value) -> u8 {
    if function
        .blocks
        .iter()
        .any(|block| block.terminator.uses().any(|used| used == word))
    {
        return 32;
    }
    let users = function
        .placed_insts()
        .filter(|inst| inst.args.contains(&word));
    let ignored_bits = users
        .map(|user| ignored_low_bits(function, user, word).unwrap_or(0))
        .min()
        .unwrap_or(256);
    32 - (ignored_bits.min(256) / 8) as u8
}

/// How many of the lowest bits of `word` have no effect on an instruction.
fn ignored_low_bits(function: &Function, user: &InstData, word: Value) -> Option<usize> {
    let (Op::Evm(opcode), &[first, second]) = (user.op, &user.args[..]) else {
        return None;
    };
    let other = *function.as_constant(if first == word { second } else { first })?;
    match opcode {
        Opcode::And => Some(other.trailing_zeros()),
        Opcode::Shr if second == word => Some(other.saturating_to()),
        // The sign always counts.
        Opcode::Sar if second == word => Some(other.saturating_to::<usize>().min(255)),
        Opcode::Byte if second == word => Some(8 * 31_usize.saturating_sub(other.saturating_to())),
        Opcode::Div if first == word && other.is_power_of_two() => Some(other.trailing_zeros()),
        _ => None,
    }
}
