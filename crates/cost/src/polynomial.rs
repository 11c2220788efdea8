//! Polynomials, the form in which gas and sizes are bounded.
//!
//! Variables are never negative and coefficients are always positive; only the constant may be
//! negative. So a polynomial never falls when a variable grows, and replacing a variable by an
//! upper bound gives an upper bound.

use std::ops::{Add, Deref, Mul};

use oxc_index::define_index_type;

use crate::budget::StepBudget;

define_index_type! {
    /// A symbol or a placeholder of a [`VariableTable`](crate::variables::VariableTable).
    pub(crate) struct Variable = u32;
}

/// The most variables in one product. Each comes from a nested loop, or is a factor of a size.
const MAX_DEGREE: usize = 7;

/// A sorted product of variables, in which a power repeats its variable. It needs no allocation,
/// since states copy many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Monomial {
    /// The entries past the degree are zero, so that equal monomials compare equal.
    variables: [Variable; MAX_DEGREE],
    degree: u8,
}

impl Monomial {
    const ONE: Monomial = Monomial {
        variables: [Variable::from_raw_unchecked(0); MAX_DEGREE],
        degree: 0,
    };

    /// Multiplies by more variables. Returns `None` if the degree would be too high.
    fn times(mut self, factors: &[Variable]) -> Option<Monomial> {
        let degree = self.len() + factors.len();
        self.variables
            .get_mut(usize::from(self.degree)..degree)?
            .copy_from_slice(factors);
        self.variables[..degree].sort_unstable();
        self.degree = degree as u8;
        Some(self)
    }
}

impl Deref for Monomial {
    type Target = [Variable];

    fn deref(&self) -> &[Variable] {
        &self.variables[..usize::from(self.degree)]
    }
}

/// A constant plus positive multiples of monomials.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polynomial {
    pub constant: f64,
    /// Each monomial with its coefficient, sorted by monomial.
    pub terms: Vec<(Monomial, f64)>,
}

impl From<f64> for Polynomial {
    fn from(constant: f64) -> Polynomial {
        Polynomial {
            constant,
            terms: Vec::new(),
        }
    }
}

impl From<Variable> for Polynomial {
    fn from(variable: Variable) -> Polynomial {
        let monomial = Monomial::ONE.times(&[variable]).expect("the degree is one");
        Polynomial {
            constant: 0.0,
            terms: vec![(monomial, 1.0)],
        }
    }
}

impl Polynomial {
    /// Applies `with` to the constants, and to the two coefficients of each monomial that `other`
    /// has.
    fn combine(&mut self, other: &Polynomial, with: impl Fn(f64, f64) -> f64) {
        self.constant = with(self.constant, other.constant);
        // Polynomials with a common past have most of their terms in the same order.
        let mut next = 0;
        for (monomial, coefficient) in &other.terms {
            next = self.combine_term(monomial, *coefficient, next, &with);
        }
    }

    /// Applies `with` to one coefficient, and drops the term unless the result is positive. The
    /// monomial is looked for at `hint` first. Returns the hint for the next monomial.
    fn combine_term(
        &mut self,
        monomial: &Monomial,
        coefficient: f64,
        hint: usize,
        with: impl Fn(f64, f64) -> f64,
    ) -> usize {
        let found = match self.terms.get(hint) {
            Some((at_hint, _)) if at_hint == monomial => Ok(hint),
            _ => self
                .terms
                .binary_search_by(|(own, _)| own[..].cmp(monomial)),
        };
        match found {
            Ok(index) => {
                let (_, own) = &mut self.terms[index];
                let combined = with(*own, coefficient);
                if combined > 0.0 {
                    *own = combined;
                } else {
                    self.terms.remove(index);
                }
            }
            Err(index) => {
                let combined = with(0.0, coefficient);
                if combined > 0.0 {
                    self.terms.insert(index, (*monomial, combined));
                }
            }
        }
        found.unwrap_or_else(|index| index) + 1
    }

    /// Adds `other`.
    pub(crate) fn accumulate(&mut self, other: &Polynomial) {
        self.combine(other, |a, b| a + b);
    }

    /// Takes the larger of each coefficient, so that the result is at least both polynomials.
    pub(crate) fn raise_to(&mut self, other: &Polynomial) {
        self.combine(other, f64::max);
    }

    /// Subtracts `other`, but lets no coefficient fall below zero. The result is at least the
    /// difference.
    pub(crate) fn deduct(&mut self, other: &Polynomial) {
        self.combine(other, |a, b| (a - b).max(0.0));
    }

    pub(crate) fn without_negative_constant(self) -> Polynomial {
        Polynomial {
            constant: self.constant.max(0.0),
            ..self
        }
    }

    /// Bounds the number of words that hold this many bytes.
    pub(crate) fn bytes_to_words(&self) -> Polynomial {
        let is_whole = self
            .terms
            .iter()
            .all(|(_, coefficient)| coefficient % 32.0 == 0.0);
        let constant = if is_whole {
            (self.constant / 32.0).ceil()
        } else {
            (self.constant + 31.0) / 32.0
        };
        Polynomial {
            constant,
            ..self.clone() * (1.0 / 32.0)
        }
    }

    /// Lists the variables of all terms, with repetitions.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms
            .iter()
            .flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// Whether some term is a multiple of just this variable.
    pub(crate) fn has_linear_term(&self, variable: Variable) -> bool {
        self.terms
            .iter()
            .any(|(monomial, _)| monomial[..] == [variable])
    }

    /// Whether the constant and all coefficients are below `limit`.
    pub(crate) fn is_below(&self, limit: f64) -> bool {
        self.constant < limit
            && self
                .terms
                .iter()
                .all(|&(_, coefficient)| coefficient < limit)
    }

    /// Replaces each variable that has a value. The result is meaningless if that exhausts the
    /// budget.
    pub(crate) fn substitute(
        &self,
        value: impl Fn(Variable) -> Option<Polynomial>,
        budget: &StepBudget,
    ) -> Polynomial {
        let mut sum = Polynomial::from(self.constant);
        for (monomial, coefficient) in &self.terms {
            if budget.is_exhausted() {
                break;
            }
            let mut product = Polynomial::from(*coefficient);
            for &variable in monomial.iter() {
                let factor = value(variable).unwrap_or_else(|| variable.into());
                product = product.times(&factor, budget);
            }
            sum.accumulate(&product);
        }
        sum
    }

    /// Multiplies two polynomials whose constants are not negative. The result is meaningless if
    /// that exhausts the budget, as too high a degree does.
    pub(crate) fn times(&self, other: &Polynomial, budget: &StepBudget) -> Polynomial {
        let size = |polynomial: &Polynomial| 1 + polynomial.variables().count();
        budget.spend(size(self) * size(other));
        if budget.is_exhausted() {
            return Polynomial::default();
        }
        let mut product = other.clone() * self.constant;
        for (monomial, coefficient) in &self.terms {
            product.combine_term(monomial, coefficient * other.constant, 0, |a, b| a + b);
            for (other_monomial, factor) in &other.terms {
                let Some(both) = monomial.times(other_monomial) else {
                    budget.exhaust();
                    return product;
                };
                product.combine_term(&both, coefficient * factor, 0, |a, b| a + b);
            }
        }
        product
    }
}

impl Add<f64> for Polynomial {
    type Output = Polynomial;

    fn add(self, constant: f64) -> Polynomial {
        Polynomial {
            constant: self.constant + constant,
            ..self
        }
    }
}

impl Mul<f64> for Polynomial {
    type Output = Polynomial;

    fn mul(mut self, factor: f64) -> Polynomial {
        self.constant *= factor;
        self.terms.retain_mut(|(_, coefficient)| {
            *coefficient *= factor;
            *coefficient > 0.0
        });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn linear(constant: f64, coefficient: f64) -> Polynomial {
        Polynomial::from(Variable::new(0)) * coefficient + constant
    }

    #[test]
    fn the_maximum_and_the_difference_are_upper_bounds() {
        let mut bound = linear(100.0, 2.0);
        bound.raise_to(&linear(5.0, 30.0));
        assert_eq!(bound, linear(100.0, 30.0));
        bound.deduct(&linear(40.0, 50.0));
        assert_eq!(bound, Polynomial::from(60.0));
    }

    #[test]
    fn a_product_of_too_many_variables_exhausts_the_budget() {
        let budget = StepBudget::unlimited();
        let x = linear(0.0, 1.0);
        let mut power = Polynomial::from(1.0);
        for _ in 0..MAX_DEGREE {
            power = power.times(&x, &budget);
        }
        assert!(!budget.is_exhausted());
        power.times(&x, &budget);
        assert!(budget.is_exhausted());
    }
}
