//! Recognises the loops that end because each round divides a word, or halves a range.

use ferrosol_ir::Opcode;

use crate::fact_lists::Facts;
use crate::facts::Prover;
use crate::words::{Atom, Meaning, Sum, Word};

/// The words of the stack and of memory at the start of any round, and at its end on each way back.
pub(crate) struct Pairs {
    pub start: Vec<Option<Word>>,
    pub ends: Vec<(Vec<Option<Word>>, Facts)>,
}

impl Prover<'_> {
    /// The places whose words are atoms of the trial that began with `rounds`.
    fn varying(&self, pairs: &Pairs, rounds: Atom) -> Vec<(usize, Word)> {
        let known = pairs
            .start
            .iter()
            .enumerate()
            .filter_map(|(index, word)| Some((index, (*word)?)));
        known
            .filter(|&(_, word)| self.words.as_atom(word) > Some(rounds))
            .collect()
    }

    /// The most rounds, if each divides a word that is not zero.
    pub(crate) fn rounds_of_dividing(&self, pairs: &Pairs, rounds: Atom) -> Option<i128> {
        let most = |old: Word, new: Word, facts: Facts| {
            let bits_lost = match self.words.as_result(new)? {
                (Opcode::Shr, [shift, from]) if from == old => {
                    shift.as_small().filter(|&shift| shift > 0)? as f64
                }
                (Opcode::Div, [from, by]) if from == old => {
                    (by.as_small().filter(|&by| by > 1)? as f64).log2()
                }
                _ => return None,
            };
            let is_nonzero = [old, new]
                .iter()
                .any(|word| self.proves(&self.words.sum(word.plus(-1)), facts));
            is_nonzero.then(|| (256.0 / bits_lost).ceil() as i128)
        };
        self.varying(pairs, rounds)
            .into_iter()
            .find_map(|(index, old)| {
                let each = pairs
                    .ends
                    .iter()
                    .map(|(end, facts)| most(old, end[index]?, *facts));
                each.collect::<Option<Vec<_>>>()?.into_iter().max()
            })
    }

    /// The place of `high`, if rounds go on while `low < high`, and each keeps what is below or above their middle.
    pub(crate) fn upper_end_of_search(&self, pairs: &Pairs, rounds: Atom) -> Option<usize> {
        let varying = self.varying(pairs, rounds);
        let ranges = varying
            .iter()
            .flat_map(|low| varying.iter().map(move |high| [*low, *high]));
        let found = ranges
            .take_while(|_| !self.budget.is_exhausted())
            .find(|range| {
                self.budget.spend(1);
                let old = range.map(|end| end.1);
                pairs.ends.iter().all(|(end, facts)| {
                    let is_open = self
                        .words
                        .difference(old[1], old[0])
                        .is_some_and(|it| self.proves(&it.plus(-1), *facts));
                    let new = end[range[0].0].zip(end[range[1].0]).filter(|_| is_open);
                    new.is_some_and(|(low, high)| {
                        self.halves(old, [low, high].map(|end| self.words.sum(end)), *facts)
                    })
                })
            });
        found.map(|range| range[1].0)
    }

    fn halves(&self, old: [Word; 2], new: [Sum; 2], facts: Facts) -> bool {
        self.budget.spend(1);
        if self.budget.is_exhausted() {
            return false;
        }
        let sides = |atom: Atom| match &self.words.atoms[atom].meaning {
            Meaning::Either(sides) if Some(atom) > self.words.as_atom(old[0]) => Some(**sides),
            _ => None,
        };
        let Some(joined) = new
            .iter()
            .flat_map(|sum| &sum.terms)
            .find_map(|term| sides(term.0))
        else {
            let [low, high] = new;
            return low == self.words.sum(old[0]) && self.is_middle(&high, old, facts)
                || high == self.words.sum(old[1]) && self.is_middle(&low.plus(-1), old, facts);
        };
        // The atoms of one join all take the same side.
        let on_side = |sum: &Sum, side: usize| {
            sum.terms
                .iter()
                .try_fold(sum.clone(), |sum, &(atom, coefficient)| match sides(atom) {
                    Some(own) if own.map(|it| it.1) == joined.map(|it| it.1) => sum.combined(
                        1,
                        &self.words.sum(own[side].0).minus(&Sum::of(atom))?,
                        coefficient,
                    ),
                    _ => Some(sum),
                })
        };
        joined[0].1 != joined[1].1
            && (0..2).all(|side| match new.each_ref().map(|sum| on_side(sum, side)) {
                [Some(low), Some(high)] => {
                    ferrosol_source::with_stack(|| self.halves(old, [low, high], joined[side].1))
                }
                _ => false,
            })
    }

    /// In any of the three ways of writing it.
    fn is_middle(&self, middle: &Sum, [low, high]: [Word; 2], facts: Facts) -> bool {
        let words = &self.words;
        let is_of_both = |word: Word, opcode| {
            words
                .as_result(word)
                .is_some_and(|it| it == (opcode, [low, high]) || it == (opcode, [high, low]))
        };
        middle.terms.iter().any(|&(atom, _)| {
            let halved = match words.alone(atom).and_then(|word| words.as_result(word)) {
                Some((Opcode::Shr, [by, halved])) if by == Word::small(1) => halved,
                Some((Opcode::Div, [halved, by])) if by == Word::small(2) => halved,
                _ => return false,
            };
            let Some(rest) = middle.minus(&Sum::of(atom)) else {
                return false;
            };
            match (rest.constant, &rest.terms[..]) {
                (0, []) => {
                    words.difference(halved, low) == Some(words.sum(high))
                        && self.fits(&words.sum(halved), facts)
                }
                _ if rest == words.sum(low) => {
                    words.difference(high, low) == Some(words.sum(halved))
                }
                (0, &[(both, 1)]) => {
                    is_of_both(halved, Opcode::Xor)
                        && words
                            .alone(both)
                            .is_some_and(|it| is_of_both(it, Opcode::And))
                }
                _ => false,
            }
        })
    }
}
