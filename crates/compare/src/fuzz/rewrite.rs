//! Makes the steps that led to a state again, with one word changed in all of them.
//!
//! Some arguments cannot change in one call alone. A loan from a market with another oracle needs
//! that market to be opened and funded first, by calls that name the same oracle.

use ferrosol_target::U256;

use super::snapshot::Snapshot;
use super::{Candidate, Fuzzer};
use crate::script::Step;

const WORD_BYTES: usize = 32;

/// A word of calldata that has changed.
struct ChangedWord {
    /// The word before it, which tells the same member of a struct from other copies of the word.
    previous: Option<U256>,
    old: U256,
    new: U256,
}

/// The words after the selector, if there is one.
fn words_of(data: &[u8]) -> Vec<U256> {
    let (_, words) = data.as_rchunks::<WORD_BYTES>();
    words.iter().copied().map(U256::from_be_bytes).collect()
}

impl ChangedWord {
    /// The first word that differs.
    fn between(old: &[u8], new: &[u8]) -> Option<ChangedWord> {
        let [old, new] = [old, new].map(words_of);
        let index = old.iter().zip(&new).position(|(old, new)| old != new)?;
        Some(ChangedWord {
            previous: old[..index].last().copied(),
            old: old[index],
            new: new[index],
        })
    }

    /// Where the old word is in some calldata.
    fn places(&self, data: &[u8]) -> Vec<usize> {
        let words = words_of(data);
        let mut indexes: Vec<usize> = (0..words.len()).collect();
        indexes.retain(|&index| words[index] == self.old);
        let has_same_neighbour = |&index: &usize| words[..index].last() == self.previous.as_ref();
        // Zero is too common to be replaced everywhere.
        let is_common = self.old.is_zero() && words.len() > 1;
        if is_common || indexes.iter().any(has_same_neighbour) {
            indexes.retain(has_same_neighbour);
        }
        let start = |index| data.len() % WORD_BYTES + index * WORD_BYTES;
        indexes.into_iter().map(start).collect()
    }

    fn apply(&self, data: &mut [u8]) {
        for start in self.places(data) {
            data[start..][..WORD_BYTES].copy_from_slice(&self.new.to_be_bytes::<WORD_BYTES>());
        }
    }
}

impl<'c> Fuzzer<'c, '_> {
    /// The state that results if the change from `old` to `new` is made in every earlier call.
    /// Returns `None` if that changes no call, or takes more calls than the sequence has left.
    pub(super) fn rewrite(
        &mut self,
        state: &Snapshot<'c>,
        old: &Candidate,
        new: &Candidate,
    ) -> Option<Snapshot<'c>> {
        let change = ChangedWord::between(&old.call.data, &new.call.data)?;
        if state.step_count >= self.calls_left {
            return None;
        }
        let steps = self.history.steps(state);
        let mut calls = steps.iter().filter_map(Step::call);
        if calls.all(|call| change.places(&call.data).is_empty()) {
            return None;
        }

        let mut rewritten = Snapshot::new(state.root.as_ref().clone());
        rewritten.is_forged = state.is_forged;
        for step in steps {
            if step.call().is_none() {
                self.apply(&mut rewritten, step);
            } else if let Some(mut candidate) = self.recognize(&rewritten.world, &step) {
                change.apply(&mut candidate.call.data);
                let trial = self.trial(rewritten, candidate);
                rewritten = trial.after.unwrap_or(trial.before);
            }
        }
        Some(rewritten)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calldata(words: &[u8]) -> Vec<u8> {
        let encoded = words
            .iter()
            .flat_map(|&word| U256::from(word).to_be_bytes::<WORD_BYTES>());
        [0xab; 4].into_iter().chain(encoded).collect()
    }

    #[test]
    fn the_same_member_of_a_struct_changes_and_other_copies_stay() {
        let change = ChangedWord::between(&calldata(&[7, 5, 7]), &calldata(&[7, 5, 9])).unwrap();
        for (old, new) in [
            (&[1, 7, 5, 7][..], &[1, 7, 5, 9][..]),
            (&[7], &[9]),
            (&[5], &[5]),
        ] {
            let mut data = calldata(old);
            change.apply(&mut data);
            assert_eq!(data, calldata(new));
        }
    }
}
