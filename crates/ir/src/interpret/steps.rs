//! What an evaluation at compile time is charged for an instruction.
//!
//! A step is about the time that a simple instruction takes. A slower one, such as the hash of a
//! megabyte, counts as that many more steps. So a budget of steps bounds the time, and runs out at
//! the same point on every machine.

use oxc_index::IndexVec;

use crate::{FuncId, Function, Op, Opcode, U256};

/// The cost of Keccak for each word of its input.
const STEPS_PER_HASHED_WORD: u64 = 4;
/// Even a hash of nothing works on a block of about this many words.
const HASH_BLOCK_WORDS: u64 = 4;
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
        Op::MappingSlot | Op::DataSlot => STEPS_PER_HASHED_WORD * HASH_BLOCK_WORDS,
        Op::Evm(Opcode::Keccak256) => {
            STEPS_PER_HASHED_WORD * (word_count(operands[1]) + HASH_BLOCK_WORDS)
        }
        Op::Evm(opcode) => {
            let lengths = opcode
                .memory_ranges()
                .iter()
                .filter_map(|range| range.length);
            lengths.map(|index| word_count(operands[index])).sum()
        }
        _ => 0,
    }
}

/// The number of whole words in a length. It may saturate, because so long a range runs out of
/// memory anyway.
fn word_count(bytes: U256) -> u64 {
    u64::from(bytes.saturating_to::<u32>()) / 32
}
