//! Linear sums of atoms, over the integers.

use oxc_index::define_index_type;
use smallvec::{SmallVec, smallvec};

/// The magnitude of a constant has at most this many bits, so adding two cannot overflow an `i128`.
pub(super) const MAX_CONSTANT_BITS: u32 = 100;
/// The magnitude of a coefficient has at most this many bits.
const MAX_COEFFICIENT_BITS: u32 = 40;
/// A longer sum is not formed, so that work on any sum takes bounded time.
const MAX_TERMS: usize = 64;

define_index_type! {
    /// An unknown word, read as an unsigned number. Atoms are numbered in order of creation.
    pub(crate) struct Atom = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl Atom {
    /// Stands for 2^256 - 1, which is too large for the constant of a sum.
    pub(crate) const MAX_WORD: Atom = Atom::from_raw_unchecked(0);
}

/// A multiple of an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SumTerm {
    pub atom: Atom,
    pub coefficient: i64,
}

impl SumTerm {
    pub(crate) fn is_positive(&self) -> bool {
        self.coefficient > 0
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.coefficient < 0
    }
}

/// The terms of a sum. They are sorted by atom, and no coefficient is zero.
pub(crate) type SumTerms = SmallVec<[SumTerm; 4]>;

/// A constant plus multiples of atoms. It is an integer, so it may be negative or exceed a word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    pub constant: i128,
    pub terms: SumTerms,
}

impl Sum {
    pub(crate) fn constant(constant: i128) -> Sum {
        Sum {
            constant,
            terms: SumTerms::new(),
        }
    }

    pub(crate) fn of(atom: Atom) -> Sum {
        Sum {
            constant: 0,
            terms: smallvec![SumTerm {
                atom,
                coefficient: 1
            }],
        }
    }

    /// The sum `limit - atom`, which is not negative if the atom is at most `limit`.
    pub(crate) fn at_most(atom: Atom, limit: i128) -> Sum {
        Sum {
            constant: limit,
            terms: smallvec![SumTerm {
                atom,
                coefficient: -1
            }],
        }
    }

    pub(crate) fn plus(self, constant: i128) -> Sum {
        Sum {
            constant: self.constant + constant,
            ..self
        }
    }

    /// The coefficient of an atom, which is zero if the sum does not mention it.
    pub(crate) fn coefficient(&self, atom: Atom) -> i64 {
        let term = self.terms.iter().find(|term| term.atom == atom);
        term.map_or(0, |term| term.coefficient)
    }

    /// Whether the sum is one atom and nothing else.
    pub(crate) fn is_atom(&self) -> bool {
        self.constant == 0 && matches!(self.terms[..], [SumTerm { coefficient: 1, .. }])
    }

    /// Returns `a * self + b * other`, unless that is too long or its numbers are too large.
    pub(crate) fn combined(&self, a: i64, other: &Sum, b: i64) -> Option<Sum> {
        let constant = combined_constant(self.constant, a, other.constant, b)?;
        if other.terms.is_empty() && a == 1 {
            let terms = SumTerms::from_slice(&self.terms);
            return Some(Sum { constant, terms });
        }

        // Merge the two sorted lists of terms.
        let mut terms = SumTerms::new();
        let mut ours = &self.terms[..];
        let mut theirs = &other.terms[..];
        loop {
            let atom = match (ours, theirs) {
                ([], []) => return (terms.len() <= MAX_TERMS).then_some(Sum { constant, terms }),
                ([first, ..], []) | ([], [first, ..]) => first.atom,
                ([first, ..], [second, ..]) => first.atom.min(second.atom),
            };
            let coefficient = take_coefficient(&mut ours, atom) * i128::from(a)
                + take_coefficient(&mut theirs, atom) * i128::from(b);
            if coefficient.unsigned_abs() >> MAX_COEFFICIENT_BITS != 0 {
                return None;
            }
            if coefficient != 0 {
                terms.push(SumTerm {
                    atom,
                    coefficient: coefficient as i64,
                });
            }
        }
    }

    pub(crate) fn minus(&self, other: &Sum) -> Option<Sum> {
        self.combined(1, other, -1)
    }

    pub(crate) fn negated(&self) -> Sum {
        let negate = |term: &SumTerm| SumTerm {
            coefficient: -term.coefficient,
            ..*term
        };
        Sum {
            constant: -self.constant,
            terms: self.terms.iter().map(negate).collect(),
        }
    }
}

/// Returns `a * first + b * second`, unless that is too large for the constant of a sum.
pub(super) fn combined_constant(first: i128, a: i64, second: i128, b: i64) -> Option<i128> {
    // Nearly every factor is one or minus one, and a checked product of 128 bits is slow.
    let scale = |constant: i128, factor: i64| match factor {
        1 => Some(constant),
        -1 => constant.checked_neg(),
        _ => constant.checked_mul(factor.into()),
    };
    let sum = scale(first, a)?.checked_add(scale(second, b)?)?;
    (sum.unsigned_abs() >> MAX_CONSTANT_BITS == 0).then_some(sum)
}

/// Removes the first term if it has this atom, and returns its coefficient. Otherwise returns zero.
fn take_coefficient(terms: &mut &[SumTerm], atom: Atom) -> i128 {
    match **terms {
        [first, ref rest @ ..] if first.atom == atom => {
            *terms = rest;
            first.coefficient.into()
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_that_cancel_are_removed() {
        let x = Sum::of(Atom::new(1));
        let y = Sum::of(Atom::new(2));
        let sum = x.combined(2, &y, 1).unwrap().plus(5);
        assert_eq!(sum.combined(1, &x, -2), Some(y.plus(5)));
    }

    #[test]
    fn numbers_that_are_too_large_are_rejected() {
        let x = Sum::of(Atom::new(1));
        assert_eq!(x.combined(1 << 39, &x, 1 << 39), None);
        assert_eq!(Sum::constant(1 << 99).combined(2, &x, 1), None);
    }
}
