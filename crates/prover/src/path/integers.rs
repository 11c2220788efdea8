//! Comparisons of sums that are too small to wrap around, which hold as they do in the integers.
//!
//! There the parts of a sum can change sides, so `slt(size - 4, 64)` becomes `size < 68`, and
//! `a - b < 2^128` becomes `a >= b` if both are below 2^128.

use ferrosol_target::word::{is_negative, magnitude};
use ferrosol_target::{Opcode, U256};

use super::{Path, Range};
use crate::term::{Linear, Term, Terms};

/// The sum of a few numbers of this many bits still has its true sign.
const SMALL_BITS: usize = 250;

/// The least and the greatest value of a sum, in two's complement.
#[derive(Clone, Copy)]
struct SignedRange {
    min: U256,
    max: U256,
}

impl Path {
    /// Simplifies `a < b`, as an unsigned or a signed comparison.
    pub(super) fn compare_integers(
        &mut self,
        opcode: Opcode,
        a: Term,
        b: Term,
        terms: &mut Terms,
    ) -> Option<Term> {
        let range_a = self.signed_range(&terms.linear(a), terms)?;
        let range_b = self.signed_range(&terms.linear(b), terms)?;
        let is_less = self.is_below_zero(terms.difference(a, b), terms)?;
        if opcode == Opcode::SLt {
            return Some(is_less);
        }

        // As an unsigned word, a negative number is greater than any other. So the order is that of
        // the integers if the signs are the same, and otherwise the other way round.
        let sign_b = self.sign(b, range_b, terms)?;
        if let Some(sign_a) = self.sign(a, range_a, terms) {
            return Some(if sign_a == sign_b {
                is_less
            } else {
                Term::from_bool(sign_b)
            });
        }
        let is_a_negative = self.is_below_zero(terms.linear(a), terms)?;
        let is_a_positive = terms.not(is_a_negative);
        match sign_b {
            true => Some(terms.any(&[is_a_positive, is_less])),
            false => Some(terms.all(&[is_a_positive, is_less])),
        }
    }

    /// `factor * x < limit` is a bound on `x`, if the product cannot overflow.
    pub(super) fn divide_limit(
        &mut self,
        product: Term,
        limit: Term,
        terms: &mut Terms,
    ) -> Option<Term> {
        let sum = terms.linear(product);
        let (&[(x, factor)], U256::ZERO) = (&sum.parts[..], sum.constant) else {
            return None;
        };
        if factor == U256::ONE {
            return None;
        }
        let limit = terms.value(limit)?;
        self.range(x, terms).max.checked_mul(factor)?;
        let limit = terms.constant(limit.div_ceil(factor));
        Some(terms.apply(Opcode::Lt, &[x, limit]))
    }

    /// Whether a small sum is negative. A fact about the whole can tell what its parts do not.
    fn sign(&mut self, term: Term, by_parts: SignedRange, terms: &Terms) -> Option<bool> {
        let Range { min, max } = self.range(term, terms);
        known_sign(by_parts).or(known_sign(SignedRange { min, max }))
    }

    /// The condition that a sum is negative, as a comparison of two sums without negative parts.
    fn is_below_zero(&mut self, sum: Linear, terms: &mut Terms) -> Option<Term> {
        if let Some(sign) = known_sign(self.signed_range(&sum, terms)?) {
            return Some(Term::from_bool(sign));
        }
        let [left, right] = sum.split_by_sign();
        let operands = match (&left.parts[..], &right.parts[..]) {
            (&[(x, factor)], []) if left.constant.is_zero() => {
                [x, terms.constant(right.constant.div_ceil(factor))]
            }
            ([], &[(x, factor)]) if right.constant.is_zero() => {
                [terms.constant(left.constant / factor), x]
            }
            _ => [left, right].map(|side| terms.sum(side)),
        };
        Some(terms.apply(Opcode::Lt, &operands))
    }

    /// Returns `None` unless the magnitudes of all parts add up to a small number.
    fn signed_range(&mut self, sum: &Linear, terms: &Terms) -> Option<SignedRange> {
        let mut total = magnitude(sum.constant);
        let (mut min, mut max) = (sum.constant, sum.constant);
        for &(term, factor) in &sum.parts {
            let range = self.range(term, terms);
            total = total.checked_add(range.max.checked_mul(magnitude(factor))?)?;
            let (low, high) = match is_negative(factor) {
                true => (range.max, range.min),
                false => (range.min, range.max),
            };
            min += factor * low;
            max += factor * high;
        }
        (total.bit_len() <= SMALL_BITS).then_some(SignedRange { min, max })
    }
}

/// Whether all values are negative, if all have the same sign.
fn known_sign(range: SignedRange) -> Option<bool> {
    (is_negative(range.min) == is_negative(range.max)).then_some(is_negative(range.min))
}
