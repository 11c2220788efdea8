//! Linear forms, such as `32 + 32·k - n`, over symbols that stand for words.
//!
//! Arithmetic is that of the integers. The operators do not check for overflow, so a form that is kept must be
//! [modest](Linear::is_modest): the sum of a few of those fits with room to spare.

use std::ops::{Add, Sub};

use ferrosol_ir::U256;
use ferrosol_target::word;
use smallvec::{SmallVec, smallvec};

/// An unknown integer from 0 to 2^256 - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Symbol(pub u32);

/// The greatest magnitude of a number in a modest form.
pub(super) const MAX_MODEST: i128 = 1 << 100;
const MAX_TERMS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    pub constant: i128,
    /// Each symbol once and in order, with a coefficient that is not zero.
    pub terms: SmallVec<[(Symbol, i128); 2]>,
}

impl Linear {
    pub(super) fn constant(constant: i128) -> Linear {
        Linear {
            constant,
            terms: SmallVec::new(),
        }
    }

    pub(super) fn symbol(symbol: Symbol) -> Linear {
        Linear {
            constant: 0,
            terms: smallvec![(symbol, 1)],
        }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn coefficient(&self, symbol: Symbol) -> i128 {
        self.terms
            .iter()
            .find(|term| term.0 == symbol)
            .map_or(0, |term| term.1)
    }

    pub(super) fn is_modest(&self) -> bool {
        let is_modest = |number: i128| (-MAX_MODEST..=MAX_MODEST).contains(&number);
        is_modest(self.constant)
            && self.terms.len() <= MAX_TERMS
            && self.terms.iter().all(|term| is_modest(term.1))
    }

    /// The product with a number, if that is modest.
    pub(super) fn scaled(&self, factor: i128) -> Option<Linear> {
        let mut product = Linear::constant(self.constant.checked_mul(factor)?);
        if factor != 0 {
            for &(symbol, coefficient) in &self.terms {
                product
                    .terms
                    .push((symbol, coefficient.checked_mul(factor)?));
            }
        }
        product.is_modest().then_some(product)
    }

    /// A form that is negative for the same integers, with no common factor in its coefficients.
    /// For example, `32·n - 32·k - 1` becomes `n - k - 1`.
    pub(super) fn reduced(mut self) -> Linear {
        let divisor = self
            .terms
            .iter()
            .fold(0, |divisor, term| num_integer::gcd(divisor, term.1));
        if divisor > 1 {
            self.constant = self.constant.div_euclid(divisor);
            for term in &mut self.terms {
                term.1 /= divisor;
            }
        }
        self
    }

    fn plus_multiple(&self, other: &Linear, sign: i128) -> Linear {
        let mut sum = Linear {
            constant: self.constant + sign * other.constant,
            terms: self.terms.clone(),
        };
        for &(symbol, coefficient) in &other.terms {
            match sum.terms.binary_search_by_key(&symbol, |term| term.0) {
                Ok(index) => sum.terms[index].1 += sign * coefficient,
                Err(index) => sum.terms.insert(index, (symbol, sign * coefficient)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }
}

/// The modest integer that equals a word modulo 2^256, if there is one.
pub(super) fn modest_integer(word: U256) -> Option<i128> {
    let magnitude = i128::try_from(word::magnitude(word))
        .ok()
        .filter(|&magnitude| magnitude <= MAX_MODEST)?;
    Some(if word::is_negative(word) {
        -magnitude
    } else {
        magnitude
    })
}

/// The word that equals an integer modulo 2^256.
pub(super) fn wrapped(integer: i128) -> U256 {
    let magnitude = U256::from(integer.unsigned_abs());
    if integer < 0 {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }
}

impl Add<&Linear> for &Linear {
    type Output = Linear;

    fn add(self, other: &Linear) -> Linear {
        self.plus_multiple(other, 1)
    }
}

impl Sub<&Linear> for &Linear {
    type Output = Linear;

    fn sub(self, other: &Linear) -> Linear {
        self.plus_multiple(other, -1)
    }
}

impl Add<i128> for &Linear {
    type Output = Linear;

    fn add(self, constant: i128) -> Linear {
        Linear {
            constant: self.constant + constant,
            terms: self.terms.clone(),
        }
    }
}
