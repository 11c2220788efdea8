//! Polynomials in variables that are never negative. Only the constant may be.

use std::ops::{Add, Mul};

use oxc_index::define_index_type;
use smallvec::{SmallVec, smallvec};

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
        match self.terms.binary_search_by(|term| term.0.cmp(monomial)) {
            Ok(index) => self.terms[index].1 = with(self.terms[index].1, coefficient),
            Err(index) => self.terms.insert(index, (monomial.clone(), with(0.0, coefficient))),
        }
        self.terms.retain(|term| term.1 > 0.0);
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

    /// Puts in the value of each variable that has one.
    pub(crate) fn substitute(&self, value: impl Fn(Variable) -> Option<Polynomial>) -> Polynomial {
        let mut sum = Polynomial::from(self.constant);
        for (monomial, coefficient) in &self.terms {
            let factors = monomial.iter().map(|&variable| value(variable).unwrap_or_else(|| variable.into()));
            sum.grow(&factors.fold(Polynomial::from(*coefficient), |product, factor| &product * &factor));
        }
        sum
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

/// Neither constant may be negative.
impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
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
