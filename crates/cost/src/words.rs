//! Words as sums of atoms. An atom is an unknown word, and so never negative.
//!
//! A word equals its sum modulo 2^256. The sum itself is an integer, which may be negative or too large:
//! `facts.rs` says when it is not.

use ferrosol_ir::{Opcode, SymbolId, U256};
use indexmap::IndexSet;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::calldata::Region;
use crate::fact_lists::Facts;
use crate::names::Reading;
use crate::polynomial::Variable;

define_index_type! {
    /// Numbered in the order of making.
    pub(crate) struct Atom = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// Sorted by atom, and without zeros.
type Terms = SmallVec<[(Atom, i64); 4]>;

/// A sum whose terms are interned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub constant: i128,
    pub terms: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    pub constant: i128,
    pub terms: Terms,
}

/// An atom that is the same wherever it is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// Too large for the constant of a sum. Its low 64 bits are zero, so that neighbours share it.
    Large(U256),
    /// Operands beyond the opcode's are zero.
    Result(Opcode, [Word; 2]),
    /// The hash of one or two words, the second perhaps unused.
    Hash(u8, [Word; 2]),
    /// What a word lacks of being one less than a multiple of this power of two.
    Padding(Word, u32),
    Symbol(SymbolId),
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Unknown,
    Keyed(Key),
    /// One of two words, each with the facts of its way.
    Either(Box<[(Word, Facts); 2]>),
    /// A short name for a long sum, with the facts from before it was given.
    Abbreviation(Word, Facts),
    /// The rounds that a loop has finished, with the variable for all that it will.
    Rounds(Variable),
    /// What they have added to a word, with the variable for all that they will.
    Growth(Variable),
}

pub(crate) struct AtomData<'e> {
    pub meaning: Meaning,
    /// It is below two to this power.
    pub bits: u32,
    /// What the user knows it as.
    pub reading: Option<Reading>,
    /// For an offset in calldata, what it leads to.
    pub region: Option<Box<Region<'e>>>,
}

pub(crate) struct Words<'e> {
    terms: IndexSet<Terms, FxBuildHasher>,
    pub atoms: IndexVec<Atom, AtomData<'e>>,
    keyed: FxHashMap<Key, Word>,
}

/// Constants and coefficients keep within so many bits, so that no sum of two overflows.
const CONSTANT_BITS: u32 = 100;
const COEFFICIENT_BITS: u32 = 40;
/// A longer sum is not formed, so that work on any sum takes bounded time.
const MAX_TERMS: usize = 64;
/// The tables start with room for so many, which spares most walks from growing them.
const USUAL_ATOMS: usize = 512;

impl Word {
    pub(crate) const ZERO: Word = Word::small(0);

    pub(crate) const fn small(constant: i128) -> Word {
        Word { constant, terms: 0 }
    }

    pub(crate) fn as_small(self) -> Option<i128> {
        (self.terms == 0).then_some(self.constant)
    }

    pub(crate) fn plus(self, constant: i128) -> Word {
        Word {
            constant: self.constant + constant,
            ..self
        }
    }
}

impl Sum {
    pub(crate) fn of(atom: Atom) -> Sum {
        Sum {
            constant: 0,
            terms: smallvec![(atom, 1)],
        }
    }

    pub(crate) fn plus(self, constant: i128) -> Sum {
        Sum {
            constant: self.constant + constant,
            ..self
        }
    }

    pub(crate) fn coefficient(&self, atom: Atom) -> i64 {
        self.terms
            .iter()
            .find(|term| term.0 == atom)
            .map_or(0, |term| term.1)
    }

    /// `a·self + b·other`, unless it is too long or its numbers are too large.
    pub(crate) fn combined(&self, a: i64, other: &Sum, b: i64) -> Option<Sum> {
        let constant = combined_constant(self.constant, a, other.constant, b)?;
        if other.terms.is_empty() && a == 1 {
            return Some(Sum {
                constant,
                terms: Terms::from_slice(&self.terms),
            });
        }
        let mut terms = Terms::new();
        let mut ours = &self.terms[..];
        let mut theirs = &other.terms[..];
        loop {
            let atom = match (ours, theirs) {
                ([], []) => return (terms.len() <= MAX_TERMS).then_some(Sum { constant, terms }),
                ([first, ..], []) | ([], [first, ..]) => first.0,
                ([first, ..], [second, ..]) => first.0.min(second.0),
            };
            let coefficient = take_term(&mut ours, atom) * i128::from(a)
                + take_term(&mut theirs, atom) * i128::from(b);
            if coefficient.unsigned_abs() >> COEFFICIENT_BITS != 0 {
                return None;
            } else if coefficient != 0 {
                terms.push((atom, coefficient as i64));
            }
        }
    }

    pub(crate) fn minus(&self, other: &Sum) -> Option<Sum> {
        self.combined(1, other, -1)
    }

    pub(crate) fn negated(&self) -> Sum {
        Sum {
            constant: -self.constant,
            terms: self.terms.iter().map(|term| (term.0, -term.1)).collect(),
        }
    }
}

/// `a·first + b·second`, unless that is too large for the constant of a sum.
fn combined_constant(first: i128, a: i64, second: i128, b: i64) -> Option<i128> {
    // Nearly every factor is one or minus one, and a checked product of 128 bits is slow.
    let scaled = |constant: i128, factor: i64| match factor {
        1 => Some(constant),
        -1 => constant.checked_neg(),
        _ => constant.checked_mul(factor.into()),
    };
    scaled(first, a)?
        .checked_add(scaled(second, b)?)
        .filter(|sum| sum.unsigned_abs() >> CONSTANT_BITS == 0)
}

/// Removes the first term if it has this atom, and gives the atom's coefficient.
fn take_term(terms: &mut &[(Atom, i64)], atom: Atom) -> i128 {
    match **terms {
        [(first, coefficient), ref rest @ ..] if first == atom => {
            *terms = rest;
            coefficient.into()
        }
        _ => 0,
    }
}

impl<'e> Words<'e> {
    /// Stands for 2^256 - 1.
    pub(crate) const LARGEST: Atom = Atom::from_raw_unchecked(0);

    pub(crate) fn new() -> Words<'e> {
        let mut words = Words {
            terms: IndexSet::with_capacity_and_hasher(USUAL_ATOMS, FxBuildHasher),
            atoms: IndexVec::with_capacity(USUAL_ATOMS),
            keyed: FxHashMap::with_capacity_and_hasher(USUAL_ATOMS / 2, FxBuildHasher),
        };
        words.terms.insert(Terms::new());
        words.fresh(Meaning::Unknown, 256);
        words
    }

    pub(crate) fn terms(&self, word: Word) -> &[(Atom, i64)] {
        &self.terms[word.terms as usize]
    }

    pub(crate) fn sum(&self, word: Word) -> Sum {
        Sum {
            constant: word.constant,
            terms: Terms::from_slice(self.terms(word)),
        }
    }

    pub(crate) fn word(&mut self, sum: Sum) -> Word {
        Word {
            constant: sum.constant,
            terms: self.terms.insert_full(sum.terms).0 as u32,
        }
    }

    /// The word that is just this atom.
    pub(crate) fn alone(&self, atom: Atom) -> Option<Word> {
        Some(Word {
            constant: 0,
            terms: self.terms.get_index_of(&Sum::of(atom).terms)? as u32,
        })
    }

    pub(crate) fn fresh(&mut self, meaning: Meaning, bits: u32) -> Word {
        let atom = self.atoms.push(AtomData {
            meaning,
            bits,
            reading: None,
            region: None,
        });
        self.word(Sum::of(atom))
    }

    pub(crate) fn unknown(&mut self) -> Word {
        self.fresh(Meaning::Unknown, 256)
    }

    pub(crate) fn keyed(&mut self, key: Key, bits: u32) -> Word {
        self.keyed.get(&key).copied().unwrap_or_else(|| {
            let word = self.fresh(Meaning::Keyed(key), bits);
            *self.keyed.entry(key).or_insert(word)
        })
    }

    pub(crate) fn constant(&mut self, value: U256) -> Word {
        if let &[low, 0, 0, 0] = value.as_limbs() {
            return Word::small(low.into());
        }
        match (
            value.bit_len() < CONSTANT_BITS as usize,
            value.wrapping_neg().bit_len() < CONSTANT_BITS as usize,
        ) {
            (true, _) => Word::small(value.to()),
            (_, true) => Word::small(-value.wrapping_neg().to::<i128>()),
            _ => self
                .keyed(Key::Large(value >> 64 << 64), value.bit_len() as u32)
                .plus(value.as_limbs()[0].into()),
        }
    }

    pub(crate) fn as_constant(&self, word: Word) -> Option<U256> {
        let magnitude = U256::from(word.constant.unsigned_abs());
        let small = if word.constant < 0 {
            magnitude.wrapping_neg()
        } else {
            magnitude
        };
        match *self.terms(word) {
            [] => Some(small),
            [(atom, 1)] => match self.atoms[atom].meaning {
                Meaning::Keyed(Key::Large(large)) => Some(large.wrapping_add(small)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The atom that is all of a word.
    pub(crate) fn as_atom(&self, word: Word) -> Option<Atom> {
        if let (0, &[(atom, 1)]) = (word.constant, self.terms(word)) {
            Some(atom)
        } else {
            None
        }
    }

    pub(crate) fn as_result(&self, word: Word) -> Option<(Opcode, [Word; 2])> {
        match self.atoms[self.as_atom(word)?].meaning {
            Meaning::Keyed(Key::Result(opcode, operands)) => Some((opcode, operands)),
            _ => None,
        }
    }

    pub(crate) fn combined(&mut self, first: Word, a: i64, second: Word, b: i64) -> Option<Word> {
        // Adding a number leaves the terms as they are.
        let same_terms = match (first.as_small(), second.as_small()) {
            (_, Some(_)) if a == 1 => Some(first.terms),
            (Some(_), _) if b == 1 => Some(second.terms),
            _ => None,
        };
        if let Some(terms) = same_terms {
            return Some(Word {
                constant: combined_constant(first.constant, a, second.constant, b)?,
                terms,
            });
        }
        let sum = self.sum(first).combined(a, &self.sum(second), b)?;
        Some(self.word(sum))
    }

    pub(crate) fn difference(&self, first: Word, second: Word) -> Option<Sum> {
        if first.terms == second.terms {
            return Some(Sum::default().plus(combined_constant(
                first.constant,
                1,
                second.constant,
                -1,
            )?));
        }
        self.sum(first).minus(&self.sum(second))
    }
}
