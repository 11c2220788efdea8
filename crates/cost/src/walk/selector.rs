//! Recognizes the function selector, so that a walk follows only its own path of the dispatcher.

use ferrosol_ir::{Opcode, U256};

use super::Walk;
use crate::entry::EntryPoint;
use crate::prover::sum::SumTerm;
use crate::prover::words::Word;

/// The selector is the first word of calldata, shifted right by this many bits.
const SELECTOR_SHIFT: usize = 224;

impl Walk<'_> {
    /// Whether a word is the selector. Code for an EVM without shifts extracts it by a division.
    pub(super) fn is_selector(&self, word: Word) -> bool {
        let words = &self.prover.words;
        let source = match words.as_operation(word) {
            Some((Opcode::Shr, [shift, source]))
                if shift == Word::small(SELECTOR_SHIFT as i128) =>
            {
                source
            }
            Some((Opcode::Div, [source, divisor]))
                if words.as_constant(divisor) == Some(U256::ONE << SELECTOR_SHIFT) =>
            {
                source
            }
            _ => return false,
        };
        words.as_operation(source) == Some((Opcode::CallDataLoad, [Word::ZERO; 2]))
    }

    /// In a call of the fallback function, the selector is that of no other function. If a
    /// condition compares it with one of those, returns whether the condition is true.
    pub(super) fn decide_in_fallback(&self, condition: Word) -> Option<bool> {
        let EntryPoint::Fallback(other_selectors) = self.entry else {
            return None;
        };
        let words = &self.prover.words;
        let (difference, outcome_if_different) = match words.as_operation(condition) {
            Some((Opcode::IsZero, [inner, _])) => return Some(!self.decide_in_fallback(inner)?),
            Some((Opcode::Eq, [a, b])) => (words.difference(a, b)?, false),
            Some((Opcode::Xor, [a, b])) => (words.difference(a, b)?, true),
            _ => (words.sum(condition), true),
        };

        // The difference must be `selector - other` or `other - selector`.
        let [
            SumTerm {
                atom,
                coefficient: sign @ (1 | -1),
            },
        ] = difference.terms[..]
        else {
            return None;
        };
        let other = u32::try_from(-difference.constant * i128::from(sign)).ok()?;
        let is_excluded =
            other_selectors.contains(&other) && self.is_selector(words.word_of(atom)?);
        is_excluded.then_some(outcome_if_different)
    }
}
