//! Linear forms, such as `32 + 32·k - n`, over variables that stand for words.
//!
//! Arithmetic is that of the integers, not that of words. The operators do not check for overflow,
//! so a form that is kept must be [within limits](LinearForm::is_within_limits). The sum of a few
//! such forms fits an `i128` with room to spare.

use std::ops::{Add, Sub};

use ferrosol_ir::U256;
use ferrosol_target::word;
use smallvec::{SmallVec, smallvec};

/// The greatest magnitude of a constant or a coefficient in a form that is within limits.
pub(super) const MAX_MAGNITUDE: i128 = 1 << 100;
/// The greatest number of terms in a form that is within limits.
const MAX_TERMS: usize = 6;

/// An unknown integer from 0 to 2^256 - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct LinearVariable(pub u32);

/// A variable times a coefficient that is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LinearTerm {
    pub variable: LinearVariable,
    pub coefficient: i128,
}

/// A constant plus a sum of terms. The representation is canonical, so `==` compares meanings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct LinearForm {
    pub constant: i128,
    /// At most one term for each variable, sorted by variable.
    pub terms: SmallVec<[LinearTerm; 2]>,
}

impl LinearForm {
    pub(super) fn constant(constant: i128) -> LinearForm {
        LinearForm {
            constant,
            terms: SmallVec::new(),
        }
    }

    pub(super) fn variable(variable: LinearVariable) -> LinearForm {
        LinearForm {
            constant: 0,
            terms: smallvec![LinearTerm {
                variable,
                coefficient: 1
            }],
        }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The coefficient of a variable, which is zero if the form does not mention it.
    pub(super) fn coefficient(&self, variable: LinearVariable) -> i128 {
        let term = self.terms.iter().find(|term| term.variable == variable);
        term.map_or(0, |term| term.coefficient)
    }

    /// Whether the form is small enough to be added to others without overflow.
    pub(super) fn is_within_limits(&self) -> bool {
        let allowed = -MAX_MAGNITUDE..=MAX_MAGNITUDE;
        allowed.contains(&self.constant)
            && self.terms.len() <= MAX_TERMS
            && self
                .terms
                .iter()
                .all(|term| allowed.contains(&term.coefficient))
    }

    /// The product with a number, if that is within limits.
    pub(super) fn scaled(&self, factor: i128) -> Option<LinearForm> {
        let mut product = LinearForm::constant(self.constant.checked_mul(factor)?);
        if factor != 0 {
            for term in &self.terms {
                let coefficient = term.coefficient.checked_mul(factor)?;
                product.terms.push(LinearTerm {
                    coefficient,
                    ..*term
                });
            }
        }
        product.is_within_limits().then_some(product)
    }

    /// The product of two forms, if one of them is a constant and the result is within limits.
    pub(super) fn product(&self, other: &LinearForm) -> Option<LinearForm> {
        match self.as_constant() {
            Some(factor) => other.scaled(factor),
            None => self.scaled(other.as_constant()?),
        }
    }

    /// Normalizes the inequality `self ≥ 0`: divides by the greatest common divisor of the
    /// coefficients, and rounds the constant down.
    ///
    /// The result has the same integer solutions, but fewer rational ones, so more follows from it.
    /// For example, `32·n - 32·k - 1` becomes `n - k - 1`.
    pub(super) fn normalized(mut self) -> LinearForm {
        let mut divisor = 0;
        for term in &self.terms {
            divisor = num_integer::gcd(divisor, term.coefficient);
        }
        if divisor > 1 {
            self.constant = self.constant.div_euclid(divisor);
            for term in &mut self.terms {
                term.coefficient /= divisor;
            }
        }
        self
    }

    /// `self + sign · other`, where `sign` is 1 or -1.
    fn add_signed(&self, other: &LinearForm, sign: i128) -> LinearForm {
        let mut terms = self.terms.clone();
        for added in &other.terms {
            let coefficient = sign * added.coefficient;
            match terms.binary_search_by_key(&added.variable, |term| term.variable) {
                Ok(index) => terms[index].coefficient += coefficient,
                Err(index) => terms.insert(
                    index,
                    LinearTerm {
                        coefficient,
                        ..*added
                    },
                ),
            }
        }
        terms.retain(|term| term.coefficient != 0);
        LinearForm {
            constant: self.constant + sign * other.constant,
            terms,
        }
    }
}

impl Add<&LinearForm> for &LinearForm {
    type Output = LinearForm;

    fn add(self, other: &LinearForm) -> LinearForm {
        self.add_signed(other, 1)
    }
}

impl Sub<&LinearForm> for &LinearForm {
    type Output = LinearForm;

    fn sub(self, other: &LinearForm) -> LinearForm {
        self.add_signed(other, -1)
    }
}

impl Add<i128> for &LinearForm {
    type Output = LinearForm;

    fn add(self, constant: i128) -> LinearForm {
        LinearForm {
            constant: self.constant + constant,
            terms: self.terms.clone(),
        }
    }
}

/// Reads a word as a signed integer, if its magnitude is at most [`MAX_MAGNITUDE`].
pub(super) fn word_to_integer(word: U256) -> Option<i128> {
    let magnitude = i128::try_from(word::magnitude(word)).ok()?;
    if magnitude > MAX_MAGNITUDE {
        return None;
    }
    Some(if word::is_negative(word) {
        -magnitude
    } else {
        magnitude
    })
}

/// The word that equals an integer modulo 2^256.
pub(super) fn integer_to_word(integer: i128) -> U256 {
    let magnitude = U256::from(integer.unsigned_abs());
    if integer < 0 {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The form with this constant, and these coefficients for the variables 0, 1 and so on.
    pub(in crate::exposure) fn form(constant: i128, coefficients: &[i128]) -> LinearForm {
        let mut form = LinearForm::constant(constant);
        for (variable, &coefficient) in (0..).map(LinearVariable).zip(coefficients) {
            if coefficient != 0 {
                form.terms.push(LinearTerm {
                    variable,
                    coefficient,
                });
            }
        }
        form
    }

    #[test]
    fn sums_stay_sorted_and_drop_terms_that_cancel() {
        assert_eq!(
            &form(1, &[0, 2, 3]) + &form(4, &[5, -2]),
            form(5, &[5, 0, 3])
        );
        assert_eq!(
            &form(1, &[0, 2, 3]) - &form(4, &[5, 2]),
            form(-3, &[-5, 0, 3])
        );
        assert_eq!(&form(1, &[2]) + 7, form(8, &[2]));
    }

    #[test]
    fn products_are_linear_and_within_limits() {
        assert_eq!(form(1, &[2]).product(&form(-3, &[])), Some(form(-3, &[-6])));
        assert_eq!(form(0, &[]).product(&form(1, &[2])), Some(form(0, &[])));
        assert_eq!(form(0, &[1]).product(&form(0, &[1])), None);
        assert_eq!(form(0, &[2]).scaled(MAX_MAGNITUDE), None);
        assert_eq!(form(MAX_MAGNITUDE, &[]).scaled(MAX_MAGNITUDE), None);
    }

    #[test]
    fn limits_are_inclusive() {
        assert!(form(-MAX_MAGNITUDE, &[MAX_MAGNITUDE; MAX_TERMS]).is_within_limits());
        assert!(!form(MAX_MAGNITUDE + 1, &[]).is_within_limits());
        assert!(!form(0, &[-MAX_MAGNITUDE - 1]).is_within_limits());
        assert!(!form(0, &[1; MAX_TERMS + 1]).is_within_limits());
    }

    #[test]
    fn normalizing_rounds_the_constant_down() {
        assert_eq!(form(-1, &[32, -32]).normalized(), form(-1, &[1, -1]));
        assert_eq!(form(31, &[32, -64]).normalized(), form(0, &[1, -2]));
        assert_eq!(form(7, &[2, 3]).normalized(), form(7, &[2, 3]));
        assert_eq!(form(-7, &[]).normalized(), form(-7, &[]));
    }

    #[test]
    fn words_convert_as_signed_integers() {
        assert_eq!(integer_to_word(-1), U256::MAX);
        for integer in [0, 1, -32, MAX_MAGNITUDE, -MAX_MAGNITUDE] {
            assert_eq!(word_to_integer(integer_to_word(integer)), Some(integer));
        }
        assert_eq!(word_to_integer(integer_to_word(MAX_MAGNITUDE + 1)), None);
        assert_eq!(word_to_integer(U256::ONE << 255), None);
    }
}
