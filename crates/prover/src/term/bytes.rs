//! Symbolic byte strings of a known length. Memory is one too.

use ferrosol_target::{Opcode, U256};

use super::{Term, Terms};

pub(crate) const WORD: usize = 32;

/// Bytes as big-endian words. The bytes of the last word that are past the end are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bytes {
    words: Vec<Term>,
    len: usize,
}

impl Bytes {
    pub(crate) fn from_words(words: Vec<Term>, len: usize) -> Bytes {
        debug_assert_eq!(words.len(), len.div_ceil(WORD));
        Bytes { words, len }
    }

    pub(crate) fn from_word(word: Term) -> Bytes {
        Bytes::from_words(vec![word], WORD)
    }

    pub(crate) fn constant(bytes: &[u8], terms: &mut Terms) -> Bytes {
        let words = bytes
            .chunks(WORD)
            .map(|chunk| terms.constant(U256::from_be_slice(chunk) << (8 * (WORD - chunk.len()))));
        Bytes::from_words(words.collect(), bytes.len())
    }

    /// `len` bytes from `offset` on, of the endless string whose words `word_at` gives.
    pub(crate) fn gather(
        offset: usize,
        len: usize,
        terms: &mut Terms,
        mut word_at: impl FnMut(usize, &mut Terms) -> Term,
    ) -> Bytes {
        let skipped = 8 * (offset % WORD);
        let mut words = Vec::with_capacity(len.div_ceil(WORD));
        for start in (0..len).step_by(WORD) {
            let index = (offset + start) / WORD;
            let wanted = 8 * WORD.min(len - start);
            let in_first = wanted.min(256 - skipped);

            let first = word_at(index, terms);
            let from = 256 - skipped - in_first;
            let mut word = terms.move_bits(first, from, in_first, 256 - in_first);
            if in_first < wanted {
                let second = word_at(index + 1, terms);
                let in_second = wanted - in_first;
                let rest = terms.move_bits(second, 256 - in_second, in_second, 256 - wanted);
                word = terms.apply(Opcode::Or, &[word, rest]);
            }
            words.push(word);
        }
        Bytes::from_words(words, len)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn words(&self) -> &[Term] {
        &self.words
    }

    /// The bytes, if all are constant.
    pub(crate) fn value(&self, terms: &Terms) -> Option<Vec<u8>> {
        let words: Option<Vec<U256>> = self.words.iter().map(|&word| terms.value(word)).collect();
        Some(join_words(words?, self.len))
    }

    /// Bytes past the end are zero.
    pub(crate) fn read(&self, offset: usize, len: usize, terms: &mut Terms) -> Bytes {
        Bytes::gather(offset, len, terms, |index, _| {
            self.words.get(index).copied().unwrap_or(Term::ZERO)
        })
    }

    /// Up to 32 bytes as a number.
    pub(crate) fn read_number(&self, offset: usize, len: usize, terms: &mut Terms) -> Term {
        let word = self.read(offset, len, terms).words[0];
        terms.extract(word, 8 * (WORD - len), 256)
    }

    /// Overwrites bytes, and grows to hold them.
    pub(crate) fn write(&mut self, offset: usize, data: &Bytes, terms: &mut Terms) {
        if data.len == 0 {
            return;
        }
        let end = offset + data.len;
        self.len = self.len.max(end);
        self.words.resize(self.len.div_ceil(WORD), Term::ZERO);

        for index in offset / WORD..end.div_ceil(WORD) {
            let start = offset.max(index * WORD);
            let count = end.min((index + 1) * WORD) - start;
            let new = data.read(start - offset, count, terms).words[0];
            if count == WORD {
                self.words[index] = new;
                continue;
            }
            let shift = 8 * (start % WORD);
            let new = terms.extract(new, shift, 256);
            let place = (U256::MAX << (8 * (WORD - count))) >> shift;
            let kept = terms.mask(self.words[index], !place);
            self.words[index] = terms.apply(Opcode::Or, &[kept, new]);
        }
    }

    /// The condition that both have the same bytes.
    pub(crate) fn equals(&self, other: &Bytes, terms: &mut Terms) -> Term {
        if self.len != other.len {
            return Term::ZERO;
        }
        let pairs = self.words.iter().zip(&other.words);
        let conditions: Vec<Term> = pairs
            .map(|(&a, &b)| terms.apply(Opcode::Eq, &[a, b]))
            .collect();
        terms.all(&conditions)
    }
}

/// The first `len` bytes of these words, followed by zeros if they are too few.
pub(crate) fn join_words(words: impl IntoIterator<Item = U256>, len: usize) -> Vec<u8> {
    let bytes = words
        .into_iter()
        .flat_map(|word| word.to_be_bytes::<WORD>());
    bytes.chain(std::iter::repeat(0)).take(len).collect()
}
