//! Shows that a store to an element of an array leaves the array's length alone.
//!
//! The proof is arithmetic, so it holds under every memory model. Both addresses are written as a
//! constant plus a sum of values. If that of the store has all the values of the other, a constant
//! that is greater by a word or more, and otherwise only small values, then it lies at least a word
//! higher. The distance is far too small to wrap around. An index is small if it has passed its
//! bounds check, or if it counts the iterations of a loop.
//!
//! ```text
//! length:    array
//! element:   32 + array + offset       where offset = shl 5, index
//! ```

use ferrosol_ir::tuning::passes::loops::MAX_ADDRESS_TERMS;
use ferrosol_ir::{Function, InstData, Op, Opcode, U256, Value, Values};

use crate::body::{AnalyzedBody, SMALL_VALUE_BITS};
use crate::passes::edit::WORD_BYTES;

/// Whether `writer` is an opcode that writes memory only above the word at `address`.
pub(super) fn writes_above(body: &AnalyzedBody, writer: &InstData, address: Value) -> bool {
    let Op::Evm(opcode) = writer.op else {
        return false;
    };
    let Some(range) = opcode.memory_ranges().iter().find(|range| range.is_written) else {
        return false;
    };
    let word = Sum::of(&body.function, address);
    let mut start = Sum::of(&body.function, writer.args[range.start]);

    for term in word.terms {
        let Some(index) = start.terms.iter().position(|&other| other == term) else {
            return false;
        };
        start.terms.swap_remove(index);
    }
    let distance = start.constant.wrapping_sub(word.constant);
    distance >= WORD_BYTES
        && distance.bit_len() <= SMALL_VALUE_BITS
        && start.terms.iter().all(|&term| body.is_small(term))
}

/// A value as a constant plus other values, modulo 2^256.
struct Sum {
    constant: U256,
    terms: Values,
}

impl Sum {
    fn of(function: &Function, value: Value) -> Sum {
        let mut sum = Sum {
            constant: U256::ZERO,
            terms: Values::new(),
        };
        let mut pending = Values::from_slice(&[value]);
        let mut term_count = 1;
        while let Some(value) = pending.pop() {
            if let Some(&word) = function.as_constant(value) {
                sum.constant = sum.constant.wrapping_add(word);
            } else if let Some(inst) = function.definition(value)
                && inst.op == Op::Evm(Opcode::Add)
                && term_count < MAX_ADDRESS_TERMS
            {
                pending.extend_from_slice(&inst.args);
                term_count += 1;
            } else {
                sum.terms.push(value);
            }
        }
        sum
    }
}
