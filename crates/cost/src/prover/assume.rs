//! Turns the condition of a branch into facts.
//!
//! A comparison of words is a comparison of their sums only if those have not wrapped. Where that
//! cannot be shown, the condition adds no fact, which is always sound. Every function here returns
//! false if the condition cannot hold, so that the walk drops the path.

use ferrosol_ir::Opcode;

use super::fact_lists::{FactKind, Facts};
use super::sum::{Sum, SumTerm};
use super::words::{AtomOrigin, Word};
use super::{Prover, headroom};

/// The largest `n` for which `x >> n == 0` gives a fact. 2^n must fit the constant of a sum.
const MAX_TESTED_SHIFT: i128 = 96;
/// A longer sum that is not zero gives no fact, unless it has the counter of a loop.
const MAX_NONZERO_TERMS: usize = 2;

impl Prover<'_> {
    /// Adds what follows from a word being zero or not. Returns false if it cannot be so.
    pub(crate) fn assume(&mut self, facts: &mut Facts, word: Word, is_nonzero: bool) -> bool {
        if let Some(constant) = self.words.as_constant(word) {
            return constant.is_zero() != is_nonzero;
        }
        self.budget.spend(1);
        if self.budget.is_exhausted() {
            return true;
        }
        ferrosol_source::with_stack(|| self.assume_symbolic(facts, word, is_nonzero))
    }

    /// Takes apart a condition that is not a constant.
    fn assume_symbolic(&mut self, facts: &mut Facts, word: Word, is_nonzero: bool) -> bool {
        let Some((opcode, [a, b])) = self.words.as_operation(word) else {
            return self.assume_sum(facts, self.words.sum(word), is_nonzero);
        };
        match (opcode, is_nonzero) {
            (Opcode::IsZero, _) => self.assume(facts, a, !is_nonzero),
            (Opcode::Or, false) | (Opcode::And, true) => {
                self.assume(facts, a, is_nonzero) && self.assume(facts, b, is_nonzero)
            }
            (Opcode::Eq | Opcode::Xor, _) => {
                let operands_differ = is_nonzero == (opcode == Opcode::Xor);
                match self.words.difference(a, b) {
                    Some(difference) => self.assume_sum(facts, difference, operands_differ),
                    None => true,
                }
            }
            (Opcode::Lt, _) if a == Word::ZERO => self.assume(facts, b, is_nonzero),
            (Opcode::Lt, true) => self.assume_unsigned_order(facts, a, b, 1),
            (Opcode::Lt, false) => self.assume_unsigned_order(facts, b, a, 0),
            (Opcode::SLt, true) => self.assume_signed_order(facts, a, b, 1),
            (Opcode::SLt, false) => self.assume_signed_order(facts, b, a, 0),
            (Opcode::Shr, false) if matches!(a.as_small(), Some(0..=MAX_TESTED_SHIFT)) => {
                self.assume_width(facts, b, a.constant)
            }
            _ => self.assume_sum(facts, self.words.sum(word), is_nonzero),
        }
    }

    /// Assumes that a word is below 2^bits. If it is `a | b`, that holds for both operands.
    fn assume_width(&mut self, facts: &mut Facts, word: Word, bits: i128) -> bool {
        self.budget.spend(1);
        if self.budget.is_exhausted() {
            return true;
        }
        match self.words.as_operation(word) {
            Some((Opcode::Or, [a, b])) => ferrosol_source::with_stack(|| {
                self.assume_width(facts, a, bits) && self.assume_width(facts, b, bits)
            }),
            _ => self.assume_unsigned_order(facts, word, Word::small(1 << bits), 1),
        }
    }

    /// Assumes `low + gap <= high` for unsigned words. That carries over to their sums if the sum
    /// of `low` is at most its word, and the sum of `high` is at least its word.
    fn assume_unsigned_order(
        &mut self,
        facts: &mut Facts,
        low: Word,
        high: Word,
        gap: i128,
    ) -> bool {
        let low = self.words.sum(low);
        let high = self.words.sum(high);
        if !self.is_narrow(&low, *facts) {
            if !self.fits_in_word(&low, *facts) {
                return true;
            }
            // A counter that is below some word can take another step without wrapping.
            if gap > 0
                && self.has_loop_counter(&low)
                && let Some(room) = headroom(&low)
            {
                self.add_fact(facts, room.plus(-gap));
            }
        }
        if !self.proves(&high, *facts) {
            return true;
        }
        let Some(difference) = high.minus(&low) else {
            return true;
        };

        // This is the overflow check `x <= x + y`, so the addition has not wrapped.
        if low.is_atom()
            && difference.is_atom()
            && let Some(room) = headroom(&high)
        {
            self.add_fact(facts, room);
        }
        self.add_fact(facts, difference.plus(-gap))
    }

    /// Assumes `low + gap <= high` for signed words. A narrow sum is the signed value of its word.
    /// `high` may also be a whole atom, whose unsigned value is never below its signed one.
    fn assume_signed_order(&mut self, facts: &mut Facts, low: Word, high: Word, gap: i128) -> bool {
        let low = self.words.sum(low);
        let high = self.words.sum(high);
        let is_comparable =
            self.is_narrow(&low, *facts) && (high.is_atom() || self.is_narrow(&high, *facts));
        if !is_comparable {
            return true;
        }
        match high.minus(&low) {
            Some(difference) => self.add_fact(facts, difference.plus(-gap)),
            None => true,
        }
    }

    fn assume_sum(&mut self, facts: &mut Facts, sum: Sum, is_nonzero: bool) -> bool {
        if is_nonzero {
            self.assume_nonzero(facts, sum)
        } else {
            self.assume_zero(facts, sum)
        }
    }

    /// Assumes that the word of a sum is zero. So is the sum, if its magnitude is below 2^256.
    fn assume_zero(&mut self, facts: &mut Facts, sum: Sum) -> bool {
        let is_atom_against_constant = matches!(
            (sum.constant, &sum.terms[..]),
            (..=0, [SumTerm { coefficient: 1, .. }])
                | (
                    0..,
                    [SumTerm {
                        coefficient: -1,
                        ..
                    }]
                )
        );
        if !is_atom_against_constant && !self.is_narrow(&sum, *facts) {
            return true;
        }
        self.add_fact(facts, sum.negated()) && self.add_fact(facts, sum)
    }

    /// Assumes that the word of a sum is not zero. That gives an inequality if the sign is known.
    fn assume_nonzero(&mut self, facts: &mut Facts, sum: Sum) -> bool {
        if self.has_loop_counter(&sum) {
            // The analysis of the loop looks for this fact, to propose an invariant.
            *facts = self.lists.push(*facts, sum.clone(), FactKind::NonZero);
        } else if sum.terms.len() > MAX_NONZERO_TERMS {
            return true;
        }

        // The sum is a multiple of the greatest common divisor of its numbers, so it is at least
        // that far from zero.
        let mut divisor = sum.constant;
        for term in &sum.terms {
            divisor = num_integer::gcd(divisor, term.coefficient.into());
        }
        let distance = divisor.abs().max(1);

        if self.proves(&sum, *facts) {
            return self.add_fact(facts, sum.plus(-distance));
        }
        let negated = sum.negated();
        if self.proves(&negated, *facts) {
            return self.add_fact(facts, negated.plus(-distance));
        }
        true
    }

    fn has_loop_counter(&self, sum: &Sum) -> bool {
        let mut origins = sum
            .terms
            .iter()
            .map(|term| &self.words.atoms[term.atom].origin);
        origins.any(|origin| matches!(origin, AtomOrigin::LoopCounter(_)))
    }
}
