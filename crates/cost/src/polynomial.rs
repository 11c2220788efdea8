//! Polynomials in variables that are never negative. Only the constant may be.

use std::ops::{Add, Mul};

use oxc_index::define_index_type;
use smallvec::{SmallVec, smallvec};

use crate::budget::Budget;

define_index_type! { pub(crate) struct Variable = u32; }

/// Sorted, with a variable repeated for a power.
pub(crate) type Monomial = SmallVec<[Variable; 4]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polynomial {
    pub constant: f64,
    /// Sorted by monomial.
    pub terms: Vec<(Monomial, f64)>,
}

impl From<f64> for Polynomial {
    fn from(constant: f64) -> Polynomial {
        Polynomial { constant, terms: Vec::new() }
    }
}

impl From<Variable> for Polynomial {
    fn from(variable: Variable) -> Polynomial {
        Polynomial { constant: 0.0, terms: vec![(smallvec![variable], 1.0)] }
    }
}

impl Polynomial {
    fn combine(&mut self, other: &Polynomial, with: impl Fn(f64, f64) -> f64) {
        self.constant = with(self.constant, other.constant);
        other.terms.iter().for_each(|(monomial, coefficient)| self.combine_term(monomial, *coefficient, &with));
    }

    fn combine_term(&mut self, monomial: &Monomial, coefficient: f64, with: impl Fn(f64, f64) -> f64) {
        let found = self.terms.binary_search_by(|term| term.0.cmp(monomial));
        let combined = with(found.map_or(0.0, |index| self.terms[index].1), coefficient);
        match (found, combined > 0.0) {
            (Ok(index), true) => self.terms[index].1 = combined,
            (Ok(index), false) => _ = self.terms.remove(index),
            (Err(index), true) => self.terms.insert(index, (monomial.clone(), combined)),
            (Err(_), false) => {}
        }
    }

    pub(crate) fn grow(&mut self, other: &Polynomial) {
        self.combine(other, |a, b| a + b);
    }

    /// Takes the larger of each coefficient, and so is at least both.
    pub(crate) fn raise(&mut self, other: &Polynomial) {
        self.combine(other, f64::max);
    }

    /// At least the difference.
    pub(crate) fn lessen(&mut self, other: &Polynomial) {
        self.combine(other, |a, b| (a - b).max(0.0));
    }

    pub(crate) fn without_negative_constant(self) -> Polynomial {
        Polynomial { constant: self.constant.max(0.0), ..self }
    }

    /// At least the words that hold so many bytes.
    pub(crate) fn in_words(&self) -> Polynomial {
        let is_whole = self.terms.iter().all(|term| term.1 % 32.0 == 0.0);
        let constant = if is_whole { (self.constant / 32.0).ceil() } else { (self.constant + 31.0) / 32.0 };
        Polynomial { constant, ..self.clone() * (1.0 / 32.0) }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms.iter().flat_map(|term| term.0.iter().copied())
    }

    pub(crate) fn is_below(&self, limit: f64) -> bool {
        self.constant < limit && self.terms.iter().all(|term| term.1 < limit)
    }

    /// Puts in the value of each variable that has one. The result is meaningless if that exhausts the budget.
    pub(crate) fn substitute(&self, value: impl Fn(Variable) -> Option<Polynomial>, budget: &Budget) -> Polynomial {
        let mut sum = Polynomial::from(self.constant);
        for (monomial, coefficient) in self.terms.iter().take_while(|_| !budget.is_exhausted()) {
            let mut product = Polynomial::from(*coefficient);
            for &variable in monomial {
                product = product.times(&value(variable).unwrap_or_else(|| variable.into()), budget);
            }
            sum.grow(&product);
        }
        sum
    }

    /// Neither constant may be negative. The result is meaningless if it exhausts the budget.
    pub(crate) fn times(&self, other: &Polynomial, budget: &Budget) -> Polynomial {
        let size = |polynomial: &Polynomial| 1 + polynomial.variables().count();
        budget.spend(size(self) * size(other));
        if budget.is_exhausted() {
            return Polynomial::default();
        }
        let mut product = other.clone() * self.constant;
        for (monomial, coefficient) in &self.terms {
            product.combine_term(monomial, coefficient * other.constant, |a, b| a + b);
            for (more, factor) in &other.terms {
                let mut both: Monomial = monomial.iter().chain(more).copied().collect();
                both.sort_unstable();
                product.combine_term(&both, coefficient * factor, |a, b| a + b);
            }
        }
        product
    }
}

impl Add<f64> for Polynomial {
    type Output = Polynomial;

    fn add(self, constant: f64) -> Polynomial {
        Polynomial { constant: self.constant + constant, ..self }
    }
}

impl Mul<f64> for Polynomial {
    type Output = Polynomial;

    fn mul(mut self, factor: f64) -> Polynomial {
        self.constant *= factor;
        self.terms.retain_mut(|term| {
            term.1 *= factor;
            term.1 > 0.0
        });
        self
    }
}
