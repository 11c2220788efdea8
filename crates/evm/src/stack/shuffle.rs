//! Turns the whole stack into a given one.
//!
//! Each word is first given the place that it will have, or none. Then the top is sent to its place
//! or popped, and what is missing is pushed, until all is in order.

use smallvec::{SmallVec, smallvec};

use super::{Slot, Walker};
use crate::asm::Instr;

type Places = SmallVec<[Option<usize>; 24]>;

impl Walker<'_> {
    pub(super) fn shuffle(&mut self, target: &[Slot]) {
        if self.matches(target) {
            self.stack.copy_from_slice(target);
            return;
        }
        let (mut places, mut missing) = self.assign_places(target);
        loop {
            let height = self.stack.len();
            let depth = match places.last() {
                Some(None) => {
                    places.pop();
                    self.pop();
                    continue;
                }
                Some(&Some(place)) if place + 1 < height => height - 1 - place,
                _ if !missing.is_empty() => {
                    let place = missing.remove(
                        missing
                            .iter()
                            .position(|&place| place == height)
                            .filter(|_| places.iter().all(Option::is_some))
                            .unwrap_or(0),
                    );
                    match target[place] {
                        Some(value) => self.push(value),
                        None => {
                            self.emit(Instr::Push(0));
                            self.stack.push(None);
                        }
                    }
                    places.push(Some(place));
                    continue;
                }
                _ => match (0..height).rposition(|index| places[index] != Some(index)) {
                    Some(index) => height - 1 - index,
                    None => break,
                },
            };
            let nearer_junk = || (1..=self.reach()).rev().find(|depth| places[height - 1 - depth].is_none());
            let Some(depth) = (depth <= self.reach()).then_some(depth).or_else(nearer_junk) else {
                self.spill_one(height - 1 - depth);
                break;
            };
            places.swap(height - 1, height - 1 - depth);
            self.swap(depth);
        }
        self.stack.clear();
        self.stack.extend(target);
    }

    pub(super) fn matches(&self, target: &[Slot]) -> bool {
        self.stack.len() == target.len()
            && self.stack.iter().zip(target).all(|(slot, wanted)| wanted.is_none() || slot == wanted)
    }

    /// The place of each word of the stack, and the places that none of them fills.
    fn assign_places(&self, target: &[Slot]) -> (Places, Vec<usize>) {
        let mut places: Places = smallvec![None; self.stack.len()];
        let mut missing: Vec<usize> = (0..target.len()).collect();
        let mut fill = |source: &dyn Fn(usize, &Places) -> Option<usize>| {
            missing.retain(|&place| source(place, &places).map(|index| places[index] = Some(place)).is_none());
        };
        let holds = |index: usize, place: usize| {
            target[place].is_some_and(|value| self.stack.get(index) == Some(&Some(value)) && !self.is_spilled(value))
        };
        fill(&|place, _| holds(place, place).then_some(place));
        fill(&|place, places| (0..places.len()).rfind(|&index| places[index].is_none() && holds(index, place)));
        fill(&|place, places| (target[place].is_none() && places.get(place) == Some(&None)).then_some(place));
        fill(&|place, places| places.iter().rposition(Option::is_none).filter(|_| target[place].is_none()));
        (places, missing)
    }

    /// Spills the value at `index`, or the nearest above it that is kept on the stack.
    fn spill_one(&mut self, index: usize) {
        let kept = |slot: &Slot| slot.filter(|&value| !self.is_pushable(value) && self.remaining[value] > 0);
        let (below, above) = self.stack.split_at(index);
        match above.iter().chain(below.iter().rev()).find_map(kept) {
            Some(value) => _ = self.spilled.insert(value),
            None => assert!(self.has_spilled_anew(), "a stack without values is in no way"),
        }
    }
}
