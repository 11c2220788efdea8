//! What an evaluation at compile time is charged for an instruction.
//!
//! A step is about the time that a simple instruction takes. One that takes longer, such as the hash of a megabyte,
//! counts as that many steps more. So a budget of steps bounds the time, and is the same on every machine.

use oxc_index::IndexVec;

use crate::{FuncId, Function, Op, Opcode, U256};

const STEPS_PER_HASHED_WORD: u64 = 4;
/// A call clears a word for each value of its callee.
const VALUES_PER_STEP: u64 = 32;
/// A power takes a multiplication or two for each bit of its exponent.
const EXPONENT_BITS_PER_STEP: u64 = 4;

/// The steps that an instruction takes beyond its first.
pub(super) fn extra_steps(
    op: Op,
    operands: &[U256],
    functions: &IndexVec<FuncId, Function>,
) -> u64 {
    match op {
        Op::Call(callee) => functions[callee].values.len() as u64 / VALUES_PER_STEP,
        Op::Evm(Opcode::Exp) => operands[1].bit_len() as u64 / EXPONENT_BITS_PER_STEP,
        Op::MappingSlot | Op::DataSlot => STEPS_PER_HASHED_WORD * 4,
        // Even a hash of nothing works on a block of four words.
        Op::Evm(Opcode::Keccak256) => STEPS_PER_HASHED_WORD * (words(operands[1]) + 4),
        Op::Evm(opcode) => {
            let lengths = opcode
                .memory_ranges()
                .iter()
                .filter_map(|range| range.length);
            lengths.map(|index| words(operands[index])).sum()
        }
        _ => 0,
    }
}

/// A range that is too long to count fails for want of memory before it is charged.
fn words(bytes: U256) -> u64 {
    u64::from(bytes.saturating_to::<u32>()) / 32
}
