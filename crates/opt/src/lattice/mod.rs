//! The lattice of what is known about a word: its unsigned range, its known bits and its signed
//! width.
//!
//! A lattice value never rests on a declared type, because assembly can put any word in any
//! variable. It follows only from the operation that made the value, and from checks that have
//! passed.

mod transfer;

use ferrosol_ir::{IntType, U256};
use ferrosol_target::word::{self, low_mask};

/// A set of words that contains every word that an SSA value can be.
///
/// It is a reduced product of domains: a word is in the set only if it satisfies every field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LatticeValue {
    /// The inclusive lower bound, as an unsigned integer.
    pub min: U256,
    /// The inclusive upper bound, as an unsigned integer.
    pub max: U256,
    /// The bits that may be set. All others are known to be zero.
    pub possible_bits: U256,
    /// The value fits a signed integer of this many bits.
    pub signed_width: u16,
    /// The value is the free memory pointer of some moment plus an offset. As an address, it
    /// therefore lies above the zero slot.
    pub is_heap_pointer: bool,
}

impl LatticeValue {
    /// The top of the lattice: nothing is known.
    pub(crate) const ANY: LatticeValue = LatticeValue {
        min: U256::ZERO,
        max: U256::MAX,
        possible_bits: U256::MAX,
        signed_width: 256,
        is_heap_pointer: false,
    };
    /// Zero or one.
    const BOOL: LatticeValue = LatticeValue {
        max: U256::ONE,
        possible_bits: U256::ONE,
        signed_width: 2,
        ..LatticeValue::ANY
    };

    pub(crate) fn constant(word: U256) -> LatticeValue {
        let without_sign = if word::is_negative(word) { !word } else { word };
        LatticeValue {
            min: word,
            max: word,
            possible_bits: word,
            signed_width: without_sign.bit_len() as u16 + 1,
            is_heap_pointer: false,
        }
    }

    /// The words from `min` to `max`, inclusive.
    pub(crate) fn range(min: U256, max: U256) -> LatticeValue {
        LatticeValue {
            min,
            max,
            ..LatticeValue::ANY
        }
        .reduced()
    }

    pub(crate) fn at_most(max: U256) -> LatticeValue {
        LatticeValue::range(U256::ZERO, max)
    }

    pub(crate) fn at_least(min: U256) -> LatticeValue {
        LatticeValue {
            min,
            ..LatticeValue::ANY
        }
    }

    /// The words that have no bit set outside of a mask.
    pub(crate) fn with_bits(mask: U256) -> LatticeValue {
        LatticeValue {
            possible_bits: mask,
            ..LatticeValue::ANY
        }
        .reduced()
    }

    /// The words that fit an unsigned integer of this many bits.
    pub(crate) fn unsigned(width: usize) -> LatticeValue {
        LatticeValue::at_most(low_mask(width))
    }

    /// The words that fit a signed integer of this many bits.
    pub(crate) fn signed(width: usize) -> LatticeValue {
        LatticeValue {
            signed_width: width.min(256) as u16,
            ..LatticeValue::ANY
        }
    }

    /// The clean values of an integer type.
    pub(crate) fn of_type(ty: IntType) -> LatticeValue {
        if ty.signed {
            LatticeValue::signed(ty.bits.into())
        } else {
            LatticeValue::at_most(ty.max())
        }
    }

    /// Lets each domain sharpen the others. The set of words stays the same.
    fn reduced(mut self) -> LatticeValue {
        self.max = self.max.min(self.possible_bits);
        let width = self.max.bit_len();
        if width < 256 {
            self.possible_bits &= low_mask(width);
            self.signed_width = self.signed_width.min(width as u16 + 1);
        }
        self
    }

    /// The only word in the set, if there is just one.
    pub(crate) fn as_constant(&self) -> Option<U256> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether a word is in the set.
    pub(crate) fn contains(&self, word: U256) -> bool {
        (self.min..=self.max).contains(&word)
            && word & self.possible_bits == word
            && LatticeValue::constant(word).signed_width <= self.signed_width
    }

    /// Whether knowing this about a parameter is worth simplifying its function again.
    pub(crate) fn is_informative(&self) -> bool {
        self.is_heap_pointer
            || self.possible_bits != U256::MAX
            || self.signed_width < 256
            || self.min == self.max
    }

    /// Whether the value is true as a condition (not zero), if that is known.
    pub(crate) fn truth(&self) -> Option<bool> {
        if self.max.is_zero() {
            Some(false)
        } else if self.min.is_zero() {
            None
        } else {
            Some(true)
        }
    }

    /// Whether the value is known to be zero or one.
    pub(crate) fn is_bool(&self) -> bool {
        self.max <= U256::ONE
    }

    /// Whether `a < b`, if the ranges decide it.
    pub(crate) fn is_less(a: &LatticeValue, b: &LatticeValue) -> Option<bool> {
        if a.max < b.min {
            Some(true)
        } else if a.min >= b.max {
            Some(false)
        } else {
            None
        }
    }

    /// The least upper bound: what is known about a value that is in either set.
    pub(crate) fn join(&self, other: &LatticeValue) -> LatticeValue {
        LatticeValue {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            possible_bits: self.possible_bits | other.possible_bits,
            signed_width: self.signed_width.max(other.signed_width),
            is_heap_pointer: self.is_heap_pointer && other.is_heap_pointer,
        }
    }

    /// What is known about a value that is in both sets.
    ///
    /// The lattice has no bottom. Ranges that contradict each other describe code that never runs,
    /// where any answer is sound, so the result is then `self`.
    pub(crate) fn meet(&self, other: &LatticeValue) -> LatticeValue {
        let both = LatticeValue {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
            possible_bits: self.possible_bits & other.possible_bits,
            signed_width: self.signed_width.min(other.signed_width),
            is_heap_pointer: self.is_heap_pointer || other.is_heap_pointer,
        }
        .reduced();
        if both.min <= both.max { both } else { *self }
    }
}

#[cfg(test)]
mod tests;
