//! The normal form of additions, subtractions and constant factors: a linear sum modulo 2^256.

use ferrosol_target::U256;
use ferrosol_target::word::is_negative;

use super::{Node, Term, Terms};

/// A constant plus multiples of terms. The terms are sorted, and no factor is zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub constant: U256,
    pub parts: Vec<(Term, U256)>,
}

impl Linear {
    pub(crate) fn constant(constant: U256) -> Linear {
        Linear {
            constant,
            parts: Vec::new(),
        }
    }

    /// Adds a multiple of another sum.
    pub(crate) fn add(&mut self, other: &Linear, factor: U256) {
        self.constant += other.constant * factor;
        for &(term, own_factor) in &other.parts {
            match self.parts.binary_search_by_key(&term, |part| part.0) {
                Ok(index) => self.parts[index].1 += own_factor * factor,
                Err(index) => self.parts.insert(index, (term, own_factor * factor)),
            }
        }
        self.parts.retain(|(_, factor)| !factor.is_zero());
    }

    /// The exponent of the greatest power of two that divides the constant and every factor.
    pub(super) fn trailing_zeros(&self) -> usize {
        let factors = self.parts.iter().map(|(_, factor)| factor);
        factors
            .fold(self.constant, |bits, factor| bits | factor)
            .trailing_zeros()
    }

    /// A sum that gives this one when it is shifted left. The shift must divide it.
    pub(super) fn shifted_right(&self, shift: usize) -> Linear {
        let parts = self.parts.iter();
        Linear {
            constant: self.constant.arithmetic_shr(shift),
            parts: parts
                .map(|&(term, factor)| (term, factor.arithmetic_shr(shift)))
                .collect(),
        }
    }

    /// Two sums without negative numbers, of which this is the difference.
    pub(crate) fn split_by_sign(&self) -> [Linear; 2] {
        let mut sides = [U256::ZERO; 2].map(Linear::constant);
        let signed = |word: U256| match is_negative(word) {
            false => (0, word),
            true => (1, word.wrapping_neg()),
        };
        let (side, constant) = signed(self.constant);
        sides[side].constant = constant;
        for &(term, factor) in &self.parts {
            let (side, factor) = signed(factor);
            sides[side].parts.push((term, factor));
        }
        sides
    }
}

impl Terms {
    /// Any term as a sum.
    pub(crate) fn linear(&self, term: Term) -> Linear {
        let (constant, part) = match &*self.node(term) {
            Node::Constant(word) => return Linear::constant(*word),
            Node::Sum(sum) => return sum.clone(),
            Node::Concat(constant, slices) if slices.len() == 1 && self.is_shift(slices[0]) => {
                let slice = slices[0];
                let mut sum = Linear::constant(*constant);
                let factor = U256::ONE << (slice.to - slice.from);
                sum.add(&self.linear(slice.source), factor);
                return sum;
            }
            _ => (U256::ZERO, (term, U256::ONE)),
        };
        Linear {
            constant,
            parts: vec![part],
        }
    }

    pub(crate) fn sum(&mut self, sum: Linear) -> Term {
        match sum.parts[..] {
            [] => self.constant(sum.constant),
            [(term, factor)] if sum.constant.is_zero() && factor.is_power_of_two() => {
                self.shifted(term, factor.trailing_zeros())
            }
            [(term, U256::MAX)] if sum.constant == U256::ONE && self.is_condition(term) => {
                self.is_zero(term)
            }
            _ => self.intern(Node::Sum(sum)),
        }
    }

    /// `a + factor * b`.
    pub(super) fn add_multiple(&mut self, a: Term, b: Term, factor: U256) -> Term {
        let mut sum = self.linear(a);
        sum.add(&self.linear(b), factor);
        self.sum(sum)
    }

    /// `a - b`, as a sum.
    pub(crate) fn difference(&self, a: Term, b: Term) -> Linear {
        let mut sum = self.linear(a);
        sum.add(&self.linear(b), U256::MAX);
        sum
    }

    /// The bitwise `not`, which is `-1 - term`.
    pub(crate) fn complement(&mut self, term: Term) -> Term {
        let all_ones = self.constant(U256::MAX);
        self.add_multiple(all_ones, term, U256::MAX)
    }
}
