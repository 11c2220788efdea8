//! Turns the whole stack into a given one.
//!
//! Each word is first given the place that it will have, or none. Then the top is sent to its place
//! or popped, and what is missing is pushed, until all is in order.
//!
//! If a word is then out of reach, a value that lies in the way is spilled. Where only constants and junk do, the stack
//! is popped and pushed anew instead.

use ferrosol_ir::Value;
use smallvec::{SmallVec, smallvec};

use super::moves::{Move, Moves, Stack};
use super::{Slot, Walker};

type Places = SmallVec<[Option<usize>; 24]>;

/// What a shuffle that needs a spill is taken to cost.
const SPILL_COST: f32 = 100.0;
/// So many words at the top take part in a shuffle even if they are in their places.
const WORKING_HEIGHT: usize = 64;
/// If a shuffle of more words than this fails, they are all spilled. One at a time would take a walk for each.
const MAX_SHUFFLED: usize = 32;

impl Walker<'_> {
    pub(super) fn shuffle(&mut self, target: &[Slot]) {
        match self.shuffling(&self.stack, target) {
            Ok((moves, _)) => {
                for step in moves {
                    self.make(step);
                }
            }
            Err(value) => {
                self.spilled.insert(value);
                let unsettled = &target[self.settled_count(&self.stack, target)..];
                if unsettled.len() > MAX_SHUFFLED {
                    self.spilled.extend(
                        unsettled
                            .iter()
                            .flatten()
                            .filter(|value| !self.plan.free[value.index()]),
                    );
                }
            }
        }
        self.stack.clear();
        self.stack.extend(target);
    }

    pub(super) fn shuffle_cost(&self, stack: &[Slot], target: &[Slot]) -> f32 {
        self.shuffling(stack, target)
            .map_or(SPILL_COST, |(_, cost)| cost)
    }

    /// The moves and their cost, or else a value that is in the way.
    fn shuffling(&self, stack: &[Slot], target: &[Slot]) -> Result<(Moves, f32), Value> {
        // What lies far down in its place is never touched.
        let deep = &stack[..stack.len().min(target.len()).saturating_sub(WORKING_HEIGHT)];
        let untouched = self.settled_count(deep, target);
        let stack = &stack[untouched..];
        let target = &target[untouched..];
        match self.permuting(&mut Stack::from_slice(stack), target) {
            Ok(found) => Ok(found),
            Err(Some(value)) => Err(value),
            Err(None) => self.rebuilding(stack, target),
        }
    }

    /// How many words from the bottom up are as the target wants them.
    fn settled_count(&self, stack: &[Slot], target: &[Slot]) -> usize {
        let is_right = |&(&slot, &wanted): &(&Slot, &Slot)| {
            wanted.is_none_or(|value| slot == Some(value) && !self.is_spilled(value))
        };
        stack.iter().zip(target).take_while(is_right).count()
    }

    /// Pops down to the first word that is wrong, and pushes the rest of the target. It needs no swap.
    fn rebuilding(&self, stack: &[Slot], target: &[Slot]) -> Result<(Moves, f32), Value> {
        let kept = self.settled_count(stack, target);
        let mut moves: Moves = smallvec![Move::Pop; stack.len() - kept];
        for &wanted in &target[kept..] {
            moves.push(match wanted {
                Some(value) if self.is_pushable(value) => Move::Push(value),
                Some(value) => return Err(value),
                None => Move::Pad,
            });
        }
        let mut model = Stack::from_slice(stack);
        let cost = moves.iter().map(|&step| self.apply(&mut model, step)).sum();
        Ok((moves, cost))
    }

    /// Sends each word to its place. If one is out of reach, gives a value whose spilling would help, if there is any.
    fn permuting(&self, stack: &mut Stack, target: &[Slot]) -> Result<(Moves, f32), Option<Value>> {
        let mut moves = Moves::new();
        let mut cost = 0.0;
        if stack.len() == target.len()
            && stack
                .iter()
                .zip(target)
                .all(|(slot, wanted)| wanted.is_none() || slot == wanted)
        {
            return Ok((moves, cost));
        }
        let (mut places, mut missing) = self.assign_places(stack, target);
        loop {
            let height = stack.len();
            let swap = |depth: usize, places: &mut Places| {
                let nearer_junk = || {
                    (1..=self.reach())
                        .rev()
                        .find(|depth| places[height - 1 - depth].is_none())
                };
                let depth = (depth <= self.reach())
                    .then_some(depth)
                    .or_else(nearer_junk)
                    .ok_or_else(|| self.nearest_kept(stack, target, height - 1 - depth))?;
                places.swap(height - 1, height - 1 - depth);
                Ok::<_, Option<Value>>(Move::Swap(depth))
            };
            let step = match places.last() {
                Some(None) => {
                    places.pop();
                    Move::Pop
                }
                Some(&Some(place)) if place + 1 < height => swap(height - 1 - place, &mut places)?,
                _ if !missing.is_empty() => {
                    let next = missing
                        .iter()
                        .position(|&place| place == height)
                        .filter(|_| places.iter().all(Option::is_some));
                    let place = missing.remove(next.unwrap_or(0));
                    places.push(Some(place));
                    match target[place] {
                        Some(value)
                            if !self.is_pushable(value)
                                && self.copy_depth(stack, value).is_none() =>
                        {
                            return Err(Some(value));
                        }
                        wanted => wanted.map_or(Move::Pad, Move::Push),
                    }
                }
                _ => match (0..height).rposition(|index| places[index] != Some(index)) {
                    Some(index) => swap(height - 1 - index, &mut places)?,
                    None => return Ok((moves, cost)),
                },
            };
            cost += self.apply(stack, step);
            moves.push(step);
        }
    }

    /// The place of each word of the stack, and the places that none of them fills.
    fn assign_places(&self, stack: &[Slot], target: &[Slot]) -> (Places, SmallVec<[usize; 24]>) {
        let mut places: Places = smallvec![None; stack.len()];
        let mut missing: SmallVec<[usize; 24]> = (0..target.len()).collect();
        let mut fill = |source: &dyn Fn(usize, &Places) -> Option<usize>| {
            missing.retain(|&mut place| {
                source(place, &places)
                    .map(|index| places[index] = Some(place))
                    .is_none()
            });
        };
        let holds = |index: usize, place: usize| {
            target[place].is_some_and(|value| {
                stack.get(index) == Some(&Some(value)) && !self.is_spilled(value)
            })
        };
        fill(&|place, _| holds(place, place).then_some(place));
        fill(&|place, places| {
            (0..places.len()).rfind(|&index| places[index].is_none() && holds(index, place))
        });
        fill(&|place, places| {
            (target[place].is_none() && places.get(place) == Some(&None)).then_some(place)
        });
        fill(&|place, places| {
            places
                .iter()
                .rposition(Option::is_none)
                .filter(|_| target[place].is_none())
        });
        (places, missing)
    }

    /// The value at `index`, or the nearest to it that must be kept on the stack.
    fn nearest_kept(&self, stack: &[Slot], target: &[Slot], index: usize) -> Option<Value> {
        let kept =
            |slot: &Slot| slot.filter(|&value| !self.is_pushable(value) && target.contains(slot));
        let (below, above) = stack.split_at(index);
        above.iter().chain(below.iter().rev()).find_map(kept)
    }
}
