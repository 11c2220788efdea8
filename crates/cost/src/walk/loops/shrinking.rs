//! Recognizes two kinds of loop that have no counter and take a logarithmic number of iterations.
//!
//! ```text
//! while (x != 0) x /= 10;            Each iteration removes log2(10) of at most 256 bits,
//!                                    so there are at most 78.
//! while (low < high) {
//!     middle = (low + high) / 2;     Each iteration at least halves high - low,
//!     if (...) high = middle;        so there are at most bits(high).
//!     else low = middle + 1;
//! }
//! ```
//!
//! Both are matched on the words of a trial, in which `x`, `low` and `high` start as unknown atoms.

use ferrosol_ir::Opcode;

use super::{BackEdgeWords, IterationWords};
use crate::prover::Prover;
use crate::prover::fact_lists::Facts;
use crate::prover::sum::{Atom, Sum, SumTerm};
use crate::prover::words::{AtomOrigin, PhiInput, WORD_BITS, Word};

/// A tracked word that starts the trial as a new atom, because it changes in no linear way.
#[derive(Clone, Copy)]
struct VaryingWord {
    /// Its index among the tracked words.
    index: usize,
    start: Word,
}

fn varying_words(prover: &Prover, words: &IterationWords) -> Vec<VaryingWord> {
    let mut varying = Vec::new();
    for (index, &word) in words.start.iter().enumerate() {
        if let Some(start) = word
            && prover.words.as_atom(start) > Some(words.counter)
        {
            varying.push(VaryingWord { index, start });
        }
    }
    varying
}

/// Bounds the iterations of a loop that divides some nonzero word by a constant on every path.
pub(super) fn max_iterations_by_division(prover: &Prover, words: &IterationWords) -> Option<i128> {
    varying_words(prover, words).into_iter().find_map(|word| {
        let mut max = None;
        for end in &words.back_edges {
            let count =
                divisions_until_zero(prover, word.start, end.words[word.index]?, end.facts)?;
            max = max.max(Some(count));
        }
        max
    })
}

/// If `new` is `old` divided by a constant, and `old` is not zero, returns how many such divisions
/// make any word zero.
fn divisions_until_zero(prover: &Prover, old: Word, new: Word, facts: Facts) -> Option<i128> {
    let bits_removed = match prover.words.as_operation(new)? {
        (Opcode::Shr, [shift, shifted]) if shifted == old => {
            shift.as_small().filter(|&shift| shift > 0)? as f64
        }
        (Opcode::Div, [dividend, divisor]) if dividend == old => {
            let divisor = divisor.as_small().filter(|&divisor| divisor > 1)?;
            (divisor as f64).log2()
        }
        _ => return None,
    };
    // A `while` loop tests the old word, and a `do` loop the new one.
    let is_nonzero = |word: Word| prover.proves(&prover.words.sum(word.plus(-1)), facts);
    if !is_nonzero(old) && !is_nonzero(new) {
        return None;
    }
    Some((f64::from(WORD_BITS) / bits_removed).ceil() as i128)
}

/// Looks for two words that are the ends of a range which every iteration halves. Returns the index
/// of the upper end among the tracked words.
pub(super) fn upper_end_of_binary_search(prover: &Prover, words: &IterationWords) -> Option<usize> {
    let varying = varying_words(prover, words);
    for &low in &varying {
        for &high in &varying {
            if prover.budget.is_exhausted() {
                return None;
            }
            prover.budget.spend(1);
            let range = SearchRange { prover, low, high };
            if words.back_edges.iter().all(|end| range.is_halved_at(end)) {
                return Some(high.index);
            }
        }
    }
    None
}

/// Two words that may be the ends of the range of a binary search.
struct SearchRange<'p, 'e> {
    prover: &'p Prover<'e>,
    low: VaryingWord,
    high: VaryingWord,
}

impl SearchRange<'_, '_> {
    /// Whether the path to this back edge has tested `low < high` and kept one half of the range.
    fn is_halved_at(&self, end: &BackEdgeWords) -> bool {
        let words = &self.prover.words;
        let Some(length) = words.difference(self.high.start, self.low.start) else {
            return false;
        };
        if !self.prover.proves(&length.plus(-1), end.facts) {
            return false;
        }
        match (end.words[self.low.index], end.words[self.high.index]) {
            (Some(low), Some(high)) => self.is_half(words.sum(low), words.sum(high), end.facts),
            _ => false,
        }
    }

    /// Whether the new range is `low..middle` or `middle + 1..high`. The two branches of the search
    /// have usually joined before the back edge, so this splits the phi atoms into their cases.
    fn is_half(&self, new_low: Sum, new_high: Sum, facts: Facts) -> bool {
        let words = &self.prover.words;
        self.prover.budget.spend(1);
        if self.prover.budget.is_exhausted() {
            return false;
        }

        let mut terms = new_low.terms.iter().chain(&new_high.terms);
        let Some(join) = terms.find_map(|term| self.phi_inputs(term.atom)) else {
            if new_low == words.sum(self.low.start) && self.is_middle(&new_high, facts) {
                return true;
            }
            return new_high == words.sum(self.high.start)
                && self.is_middle(&new_low.plus(-1), facts);
        };

        // A join is identified by the facts of its two paths, so those must differ.
        let paths = join.map(|input| input.facts);
        if paths[0] == paths[1] {
            return false;
        }
        (0..paths.len()).all(|side| {
            let low = self.on_path(&new_low, paths, side);
            let high = self.on_path(&new_high, paths, side);
            let (Some(low), Some(high)) = (low, high) else {
                return false;
            };
            ferrosol_source::with_stack(|| self.is_half(low, high, paths[side]))
        })
    }

    /// The inputs of a phi atom that was made within this iteration.
    fn phi_inputs(&self, atom: Atom) -> Option<[PhiInput; 2]> {
        let words = &self.prover.words;
        match &words.atoms[atom].origin {
            AtomOrigin::Phi(inputs) if Some(atom) > words.as_atom(self.low.start) => Some(**inputs),
            _ => None,
        }
    }

    /// Replaces each phi atom of the join of `paths` by its input on the path `side`.
    fn on_path(&self, sum: &Sum, paths: [Facts; 2], side: usize) -> Option<Sum> {
        let mut result = sum.clone();
        for term in &sum.terms {
            if let Some(inputs) = self.phi_inputs(term.atom)
                && inputs.map(|input| input.facts) == paths
            {
                let input = self.prover.words.sum(inputs[side].value);
                let correction = input.minus(&Sum::of(term.atom))?;
                result = result.combined(1, &correction, term.coefficient)?;
            }
        }
        Some(result)
    }

    /// Whether a sum is the middle of the range, rounded down.
    fn is_middle(&self, sum: &Sum, facts: Facts) -> bool {
        let mut terms = sum.terms.iter();
        terms.any(|term| self.is_middle_with(sum, term.atom, facts))
    }

    /// Whether `sum` is the middle in one of the three usual forms, with `half` as the quotient.
    fn is_middle_with(&self, sum: &Sum, half: Atom, facts: Facts) -> bool {
        let words = &self.prover.words;
        let low = self.low.start;
        let high = self.high.start;
        let combines_ends = |word: Word, opcode: Opcode| {
            let operation = words.as_operation(word);
            operation == Some((opcode, [low, high])) || operation == Some((opcode, [high, low]))
        };

        let dividend = match words
            .word_of(half)
            .and_then(|word| words.as_operation(word))
        {
            Some((Opcode::Shr, [shift, dividend])) if shift == Word::small(1) => dividend,
            Some((Opcode::Div, [dividend, divisor])) if divisor == Word::small(2) => dividend,
            _ => return false,
        };
        let Some(rest) = sum.minus(&Sum::of(half)) else {
            return false;
        };
        match (rest.constant, &rest.terms[..]) {
            // (low + high) / 2, if the addition does not wrap.
            (0, []) => {
                words.difference(dividend, low) == Some(words.sum(high))
                    && self.prover.fits_in_word(&words.sum(dividend), facts)
            }
            // low + (high - low) / 2
            _ if rest == words.sum(low) => words.difference(high, low) == Some(words.sum(dividend)),
            // (low & high) + (low ^ high) / 2
            (
                0,
                &[
                    SumTerm {
                        atom,
                        coefficient: 1,
                    },
                ],
            ) => {
                combines_ends(dividend, Opcode::Xor)
                    && words
                        .word_of(atom)
                        .is_some_and(|word| combines_ends(word, Opcode::And))
            }
            _ => false,
        }
    }
}
