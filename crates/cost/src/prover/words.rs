//! Symbolic words, and the table that holds their atoms.
//!
//! A word is an interned [`Sum`], and equals that sum modulo 2^256. So addition, subtraction and
//! multiplication by a constant are exact whether or not they wrap. Whether a word equals its sum
//! as an integer is a question for the [prover](super::Prover).
//!
//! Any other operation yields an atom. Pure operations are hash-consed, as in value numbering:
//! the same opcode on the same words is the same atom.

use ferrosol_ir::{Opcode, SymbolId, U256};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fact_lists::Facts;
use super::sum::{Atom, MAX_CONSTANT_BITS, Sum, SumTerm, SumTerms, combined_constant};
use crate::entry::AbiShape;
use crate::names::NamedValue;
use crate::polynomial::Variable;

/// The width of a word.
pub(crate) const WORD_BITS: u32 = 256;
/// The size of a word.
pub(crate) const WORD_BYTES: i128 = 32;
/// The width that is assumed for the sizes of calldata, code and return data, and for the lengths
/// and offsets within calldata.
pub(crate) const LENGTH_BITS: u32 = 64;
/// The tables start with room for this many atoms, which spares most walks from growing them.
const INITIAL_CAPACITY: usize = 512;

/// Identifies an interned list of terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TermsId(u32);

impl TermsId {
    /// The empty list, which a constant has.
    pub(crate) const EMPTY: TermsId = TermsId(0);
}

/// A word of the stack or of memory. Two words with the same `terms` are a constant apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub constant: i128,
    pub terms: TermsId,
}

impl Word {
    pub(crate) const ZERO: Word = Word::small(0);

    /// The word that has this value and no atom. A negative value is in two's complement.
    pub(crate) const fn small(constant: i128) -> Word {
        Word {
            constant,
            terms: TermsId::EMPTY,
        }
    }

    /// The value of a word that has no atom. [`WordTable::as_constant`] also finds large ones.
    pub(crate) fn as_small(self) -> Option<i128> {
        (self.terms == TermsId::EMPTY).then_some(self.constant)
    }

    pub(crate) fn plus(self, constant: i128) -> Word {
        Word {
            constant: self.constant + constant,
            ..self
        }
    }

    /// Returns `self - base`, if that is a constant.
    pub(crate) fn offset_from(self, base: Word) -> Option<i128> {
        (self.terms == base.terms).then(|| self.constant - base.constant)
    }
}

/// Describes an atom that has the same value wherever it occurs, and so is created only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomKey {
    /// A number that is too large for the constant of a sum. Its low 64 bits are zero, so that
    /// neighboring numbers share the atom.
    LargeConstant(U256),
    /// The result of a pure operation. Operands that the opcode does not have are zero.
    Operation(Opcode, [Word; 2]),
    /// The Keccak-256 hash of this many words, one or two. An unused second word is zero.
    Hash(u8, [Word; 2]),
    /// What must be added to the word to make it one less than a multiple of this power of two.
    Padding(Word, u32),
    /// An immutable, or the address of a library.
    Symbol(SymbolId),
}

impl AtomKey {
    /// The result of an opcode that has no operands.
    pub(crate) fn nullary(opcode: Opcode) -> AtomKey {
        AtomKey::Operation(opcode, [Word::ZERO; 2])
    }
}

/// The value of a phi atom on one of the two paths that joined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PhiInput {
    pub value: Word,
    /// The facts of that path.
    pub facts: Facts,
}

/// Where the value of an atom comes from.
#[derive(Clone, Debug)]
pub(crate) enum AtomOrigin {
    Unknown,
    Interned(AtomKey),
    /// One of two words, depending on the path.
    Phi(Box<[PhiInput; 2]>),
    /// It stands for a long sum. The facts are those from before it replaced the sum.
    Abbreviation(Word, Facts),
    /// The number of iterations that a loop has finished. The variable is their final number.
    LoopCounter(Variable),
    /// What the finished iterations have added to a word. The variable is the final amount.
    LoopGrowth(Variable),
}

/// One ABI-encoded value in calldata.
#[derive(Clone, Debug)]
pub(crate) struct CalldataValue<'e> {
    /// The address at which its encoding starts.
    pub start: Word,
    pub shape: &'e AbiShape,
    /// Its path from a parameter, such as `orders[].amounts`.
    pub name: String,
}

/// What is known about an atom on every path.
pub(crate) struct AtomData<'e> {
    pub origin: AtomOrigin,
    /// The atom is below two to this power.
    pub bits: u32,
    /// What the user knows it as, if it can be a symbol of a formula.
    pub named: Option<NamedValue>,
    /// For an offset in calldata, the value that it points to.
    pub pointee: Option<Box<CalldataValue<'e>>>,
}

/// The atoms and the interned words of one walk.
pub(crate) struct WordTable<'e> {
    term_lists: IndexSet<SumTerms, FxBuildHasher>,
    pub atoms: IndexVec<Atom, AtomData<'e>>,
    interned_atoms: FxHashMap<AtomKey, Word>,
}

impl<'e> WordTable<'e> {
    pub(crate) fn new() -> WordTable<'e> {
        let mut words = WordTable {
            term_lists: IndexSet::with_capacity_and_hasher(INITIAL_CAPACITY, FxBuildHasher),
            atoms: IndexVec::with_capacity(INITIAL_CAPACITY),
            interned_atoms: FxHashMap::with_capacity_and_hasher(
                INITIAL_CAPACITY / 2,
                FxBuildHasher,
            ),
        };
        // The first entries are `TermsId::EMPTY` and `Atom::MAX_WORD`.
        words.term_lists.insert(SumTerms::new());
        words.new_unknown();
        words
    }

    pub(crate) fn terms(&self, word: Word) -> &[SumTerm] {
        &self.term_lists[word.terms.0 as usize]
    }

    pub(crate) fn sum(&self, word: Word) -> Sum {
        Sum {
            constant: word.constant,
            terms: SumTerms::from_slice(self.terms(word)),
        }
    }

    pub(crate) fn intern(&mut self, sum: Sum) -> Word {
        let (index, _) = self.term_lists.insert_full(sum.terms);
        Word {
            constant: sum.constant,
            terms: TermsId(index as u32),
        }
    }

    /// The word that is this atom and nothing else.
    pub(crate) fn word_of(&self, atom: Atom) -> Option<Word> {
        let index = self.term_lists.get_index_of(&Sum::of(atom).terms)?;
        Some(Word {
            constant: 0,
            terms: TermsId(index as u32),
        })
    }

    /// Creates an atom of at most `bits` bits, and returns it as a word.
    pub(crate) fn new_atom(&mut self, origin: AtomOrigin, bits: u32) -> Word {
        let atom = self.atoms.push(AtomData {
            origin,
            bits,
            named: None,
            pointee: None,
        });
        self.intern(Sum::of(atom))
    }

    /// Creates a word about which nothing is known.
    pub(crate) fn new_unknown(&mut self) -> Word {
        self.new_atom(AtomOrigin::Unknown, WORD_BITS)
    }

    /// Returns the atom with this key as a word. It is created, with `bits` bits, on first use.
    pub(crate) fn intern_atom(&mut self, key: AtomKey, bits: u32) -> Word {
        if let Some(&word) = self.interned_atoms.get(&key) {
            return word;
        }
        let word = self.new_atom(AtomOrigin::Interned(key), bits);
        self.interned_atoms.insert(key, word);
        word
    }

    /// The word for any number. One that is close to 2^256 becomes a small negative constant.
    pub(crate) fn constant(&mut self, value: U256) -> Word {
        if let &[low, 0, 0, 0] = value.as_limbs() {
            return Word::small(low.into());
        }
        if value.bit_len() < MAX_CONSTANT_BITS as usize {
            return Word::small(value.to());
        }
        let negated = value.wrapping_neg();
        if negated.bit_len() < MAX_CONSTANT_BITS as usize {
            return Word::small(-negated.to::<i128>());
        }
        let high_part = AtomKey::LargeConstant(value >> 64 << 64);
        let low_part = value.as_limbs()[0];
        self.intern_atom(high_part, value.bit_len() as u32)
            .plus(low_part.into())
    }

    /// The inverse of [`WordTable::constant`].
    pub(crate) fn as_constant(&self, word: Word) -> Option<U256> {
        let magnitude = U256::from(word.constant.unsigned_abs());
        let small = if word.constant < 0 {
            magnitude.wrapping_neg()
        } else {
            magnitude
        };
        match *self.terms(word) {
            [] => Some(small),
            [
                SumTerm {
                    atom,
                    coefficient: 1,
                },
            ] => match self.atoms[atom].origin {
                AtomOrigin::Interned(AtomKey::LargeConstant(large)) => {
                    Some(large.wrapping_add(small))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The atom that is all of a word.
    pub(crate) fn as_atom(&self, word: Word) -> Option<Atom> {
        match (word.constant, self.terms(word)) {
            (
                0,
                &[
                    SumTerm {
                        atom,
                        coefficient: 1,
                    },
                ],
            ) => Some(atom),
            _ => None,
        }
    }

    /// The opcode and operands of a word that is the result of a nonlinear operation.
    pub(crate) fn as_operation(&self, word: Word) -> Option<(Opcode, [Word; 2])> {
        match self.atoms[self.as_atom(word)?].origin {
            AtomOrigin::Interned(AtomKey::Operation(opcode, operands)) => Some((opcode, operands)),
            _ => None,
        }
    }

    /// Returns `a * first + b * second`, unless that is too long or its numbers are too large.
    pub(crate) fn combined(&mut self, first: Word, a: i64, second: Word, b: i64) -> Option<Word> {
        // Adding a number leaves the terms as they are, which saves interning them.
        let terms = match (first.as_small(), second.as_small()) {
            (_, Some(_)) if a == 1 => first.terms,
            (Some(_), _) if b == 1 => second.terms,
            _ => {
                let sum = self.sum(first).combined(a, &self.sum(second), b)?;
                return Some(self.intern(sum));
            }
        };
        let constant = combined_constant(first.constant, a, second.constant, b)?;
        Some(Word { constant, terms })
    }

    /// Returns `first - second`, unless that is too long or its numbers are too large.
    pub(crate) fn difference(&self, first: Word, second: Word) -> Option<Sum> {
        if first.terms == second.terms {
            return combined_constant(first.constant, 1, second.constant, -1).map(Sum::constant);
        }
        self.sum(first).minus(&self.sum(second))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_of_every_size_are_read_back() {
        let mut words = WordTable::new();
        let large = (U256::ONE << 200) + U256::from(7);
        for value in [U256::ZERO, U256::ONE << 80, large, U256::MAX] {
            let word = words.constant(value);
            assert_eq!(words.as_constant(word), Some(value));
        }
        assert_eq!(words.constant(U256::MAX), Word::small(-1));
    }
}
