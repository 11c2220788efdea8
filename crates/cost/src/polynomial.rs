//! Polynomials in variables that are never negative. Only the constant may be.

use std::ops::{Add, Deref, Mul};

use oxc_index::define_index_type;

use crate::budget::Budget;

define_index_type! { pub(crate) struct Variable = u32; }

/// The most variables in one product. Each is a loop within the others, or a factor of a size.
const MAX_DEGREE: usize = 7;

/// A sorted product of variables, with one repeated for a power. It is a plain value, since states copy many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Monomial {
    /// Those past the degree are zero.
    variables: [Variable; MAX_DEGREE],
    degree: u8,
}

impl Monomial {
    const ONE: Monomial = Monomial {
        variables: [Variable::from_raw_unchecked(0); MAX_DEGREE],
        degree: 0,
    };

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

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Polynomial {
    pub constant: f64,
    /// Sorted by monomial.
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
        Polynomial {
            constant: 0.0,
            terms: vec![(
                Monomial::ONE.times(&[variable]).expect("the degree is one"),
                1.0,
            )],
        }
    }
}

impl Polynomial {
    fn combine(&mut self, other: &Polynomial, with: impl Fn(f64, f64) -> f64) {
        self.constant = with(self.constant, other.constant);
        // Polynomials with a common past have most of their terms in the same order.
        let mut next = 0;
        for (monomial, coefficient) in &other.terms {
            next = self.combine_term(monomial, *coefficient, next, &with);
        }
    }

    /// Looks for the monomial at `hint` first. Returns the index after its place.
    fn combine_term(
        &mut self,
        monomial: &Monomial,
        coefficient: f64,
        hint: usize,
        with: impl Fn(f64, f64) -> f64,
    ) -> usize {
        let is_at_hint = self.terms.get(hint).is_some_and(|term| term.0 == *monomial);
        let found = if is_at_hint {
            Ok(hint)
        } else {
            self.terms.binary_search_by(|term| term.0[..].cmp(monomial))
        };
        let combined = with(found.map_or(0.0, |index| self.terms[index].1), coefficient);
        match (found, combined > 0.0) {
            (Ok(index), true) => self.terms[index].1 = combined,
            (Ok(index), false) => _ = self.terms.remove(index),
            (Err(index), true) => self.terms.insert(index, (*monomial, combined)),
            (Err(_), false) => {}
        }
        found.unwrap_or_else(|index| index) + 1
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
        Polynomial {
            constant: self.constant.max(0.0),
            ..self
        }
    }

    /// At least the words that hold so many bytes.
    pub(crate) fn in_words(&self) -> Polynomial {
        let is_whole = self.terms.iter().all(|term| term.1 % 32.0 == 0.0);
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

    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms.iter().flat_map(|term| term.0.iter().copied())
    }

    pub(crate) fn is_below(&self, limit: f64) -> bool {
        self.constant < limit && self.terms.iter().all(|term| term.1 < limit)
    }

    /// Puts in the value of each variable that has one. The result is meaningless if that exhausts the budget.
    pub(crate) fn substitute(
        &self,
        value: impl Fn(Variable) -> Option<Polynomial>,
        budget: &Budget,
    ) -> Polynomial {
        let mut sum = Polynomial::from(self.constant);
        for (monomial, coefficient) in self.terms.iter().take_while(|_| !budget.is_exhausted()) {
            let mut product = Polynomial::from(*coefficient);
            for &variable in monomial.iter() {
                product =
                    product.times(&value(variable).unwrap_or_else(|| variable.into()), budget);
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
            product.combine_term(monomial, coefficient * other.constant, 0, |a, b| a + b);
            for (more, factor) in &other.terms {
                let Some(both) = monomial.times(more) else {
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
        self.terms.retain_mut(|term| {
            term.1 *= factor;
            term.1 > 0.0
        });
        self
    }
}
