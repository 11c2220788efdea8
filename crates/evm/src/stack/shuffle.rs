//! Turns the whole stack into a given one, for an edge, a return, or a call on a minimal frame.
//!
//! # Algorithm
//!
//! Each word of the stack is first given a *destination*, which is the position that it will have
//! in the target. A word that the target does not need gets none. Positions that no word fills are
//! *missing*. Then the first of these rules that applies is used, until none does:
//!
//! 1. If the top has no destination, pop it.
//! 2. If the destination of the top lies beneath it, swap it there.
//! 3. If a position is missing, push its value.
//! 4. If a word is misplaced, swap the topmost such word to the top.
//!
//! Rules 2 and 4 are the usual decomposition of a permutation into cycles. The algorithm is greedy,
//! and its result is not always the shortest.
//!
//! If a swap would reach too deep, the top is swapped with junk instead, which rule 1 then pops. If
//! there is no junk within reach, a value that lies in the way is spilled. If only constants and
//! junk lie in the way, spilling would not help, so the stack is popped and pushed anew.
//!
//! # Example
//!
//! ```text
//! target: b a 7     stack     destinations
//!                   a t b     1 - 0           position 2 is missing
//! SWAP2  (rule 2)   b t a     0 - 1
//! SWAP1  (rule 2)   b a t     0 1 -
//! POP    (rule 1)   b a       0 1
//! PUSH 7 (rule 3)   b a 7     0 1 2
//! ```

use ferrosol_ir::Value;
use ferrosol_ir::tuning::backend::{FAILED_SHUFFLE_COST, MAX_SHUFFLED_WORDS, SHUFFLE_WINDOW};
use smallvec::{SmallVec, smallvec};

use super::{Move, Moves, Scheduler, Stack, StackWord};

/// The moves that reach a target, and their cost.
#[derive(Default)]
struct Shuffle {
    moves: Moves,
    cost: f32,
}

/// Why the stack cannot be permuted into a target.
enum Obstacle {
    /// Spilling this value would help.
    Value(Value),
    /// Only junk and values that can be pushed anew are in the way.
    NothingToSpill,
}

/// Where the words of a stack are to go. Positions count from the bottom.
struct Permutation {
    /// For each word of the stack, its position in the target. A word without one is popped.
    destinations: SmallVec<[Option<usize>; 24]>,
    /// The positions in the target that no word of the stack fills, in ascending order.
    missing: SmallVec<[usize; 24]>,
}

impl Permutation {
    /// Fills each missing position for which `find_source` names a word of the stack. That function
    /// gets the position and the destinations so far.
    fn fill_with(&mut self, find_source: impl Fn(usize, &[Option<usize>]) -> Option<usize>) {
        self.missing.retain(|&mut position| {
            let Some(source) = find_source(position, &self.destinations) else {
                return true;
            };
            self.destinations[source] = Some(position);
            false
        });
    }

    /// Picks the missing position to push next, and records that the new top belongs there.
    fn push_missing(&mut self) -> usize {
        // A value that lands in its place needs no swap, unless junk beneath it is yet to go.
        let height = self.destinations.len();
        let index = match self.missing.iter().position(|&position| position == height) {
            Some(index) if self.destinations.iter().all(Option::is_some) => index,
            _ => 0,
        };
        let position = self.missing.remove(index);
        self.destinations.push(Some(position));
        position
    }

    /// Records a swap of the top with the word at `position`, or with the deepest junk within reach
    /// if that word lies too deep. Returns `None` if neither is possible.
    fn swap_top_with(&mut self, position: usize, reach: usize) -> Option<Move> {
        let top = self.destinations.len() - 1;
        let mut depth = top - position;
        if depth > reach {
            depth = (1..=reach).rfind(|depth| self.destinations[top - depth].is_none())?;
        }
        self.destinations.swap(top, top - depth);
        Some(Move::Swap(depth as u8))
    }

    /// The position of the topmost word that is not at its destination.
    fn topmost_misplaced(&self) -> Option<usize> {
        (0..self.destinations.len()).rfind(|&index| self.destinations[index] != Some(index))
    }
}

impl Scheduler<'_> {
    /// Emits the moves that turn the stack into `target`, or spills a value that prevents them.
    pub(super) fn emit_shuffle(&mut self, target: &[StackWord]) {
        match self.find_shuffle(&self.stack, target) {
            Ok(shuffle) => {
                for stack_move in shuffle.moves {
                    self.emit_move(stack_move);
                }
            }
            Err(obstacle) => self.spill_for_shuffle(obstacle, target),
        }
        self.stack.clear();
        self.stack.extend(target);
    }

    fn spill_for_shuffle(&mut self, obstacle: Value, target: &[StackWord]) {
        self.spilled.insert(obstacle);

        // To spill the values of a large shuffle one at a time would take a walk for each.
        let unsettled = &target[self.count_settled(&self.stack, target)..];
        if unsettled.len() > MAX_SHUFFLED_WORDS {
            let values = unsettled.iter().flatten();
            self.spilled
                .extend(values.filter(|&&value| !self.plan.is_free(value)));
        }
    }

    /// The cost of turning `stack` into `target`, in instructions.
    pub(super) fn shuffle_cost(&self, stack: &[StackWord], target: &[StackWord]) -> f32 {
        match self.find_shuffle(stack, target) {
            Ok(shuffle) => shuffle.cost,
            Err(_) => FAILED_SHUFFLE_COST,
        }
    }

    /// Finds the moves, or else a value that has to be spilled first.
    fn find_shuffle(&self, stack: &[StackWord], target: &[StackWord]) -> Result<Shuffle, Value> {
        // Words that lie far down and in their places are left out, to bound the work.
        let window = SHUFFLE_WINDOW * self.plan.window_scale();
        let below_window = stack.len().min(target.len()).saturating_sub(window);
        let untouched = self.count_settled(&stack[..below_window], target);
        let stack = &stack[untouched..];
        let target = &target[untouched..];

        match self.permute(stack, target) {
            Ok(shuffle) => Ok(shuffle),
            Err(Obstacle::Value(value)) => Err(value),
            Err(Obstacle::NothingToSpill) => self.rebuild(stack, target),
        }
    }

    /// How many words from the bottom up are as the target wants them.
    fn count_settled(&self, stack: &[StackWord], target: &[StackWord]) -> usize {
        let words = stack.iter().zip(target);
        words
            .take_while(|&(&word, &wanted)| wanted.is_none() || self.can_serve(word, wanted))
            .count()
    }

    /// Whether a word holds the wanted value. A spilled value must come from its slot, which the
    /// edge may just have written.
    fn can_serve(&self, word: StackWord, wanted: StackWord) -> bool {
        wanted.is_some_and(|value| word == wanted && !self.is_spilled(value))
    }

    /// Pops down to the first word that is wrong, and pushes the rest of the target. This needs no
    /// swap, but fails with the first value that cannot be pushed anew.
    fn rebuild(&self, stack: &[StackWord], target: &[StackWord]) -> Result<Shuffle, Value> {
        let settled = self.count_settled(stack, target);
        let mut moves: Moves = smallvec![Move::Pop; stack.len() - settled];
        for &wanted in &target[settled..] {
            moves.push(match wanted {
                Some(value) if self.is_pushable(value) => Move::Push(value),
                Some(value) => return Err(value),
                None => Move::Pad,
            });
        }
        let cost = self.simulate_moves(&mut Stack::from_slice(stack), &moves);
        Ok(Shuffle { moves, cost })
    }

    /// Sends each word to its destination, by the four rules at the top of this module.
    fn permute(&self, stack: &[StackWord], target: &[StackWord]) -> Result<Shuffle, Obstacle> {
        let mut shuffle = Shuffle::default();
        let fits = |(word, wanted): (&StackWord, &StackWord)| wanted.is_none() || word == wanted;
        if stack.len() == target.len() && stack.iter().zip(target).all(fits) {
            return Ok(shuffle);
        }

        let mut permutation = self.assign_destinations(stack, target);
        let mut stack = Stack::from_slice(stack);
        while let Some(stack_move) = self.next_move(&stack, target, &mut permutation)? {
            shuffle.cost += self.simulate_move(&mut stack, stack_move);
            shuffle.moves.push(stack_move);
        }
        Ok(shuffle)
    }

    /// Applies the first rule that fits to `permutation`. Returns `None` when all is in order.
    fn next_move(
        &self,
        stack: &[StackWord],
        target: &[StackWord],
        permutation: &mut Permutation,
    ) -> Result<Option<Move>, Obstacle> {
        let swap_position = match permutation.destinations.last() {
            Some(None) => {
                permutation.destinations.pop();
                return Ok(Some(Move::Pop));
            }
            Some(&Some(destination)) if destination + 1 < stack.len() => destination,
            _ if !permutation.missing.is_empty() => {
                let Some(value) = target[permutation.push_missing()] else {
                    return Ok(Some(Move::Pad));
                };
                if !self.is_pushable(value) && self.copy_depth(stack, value).is_none() {
                    return Err(Obstacle::Value(value));
                }
                return Ok(Some(Move::Push(value)));
            }
            _ => match permutation.topmost_misplaced() {
                Some(position) => position,
                None => return Ok(None),
            },
        };
        match permutation.swap_top_with(swap_position, self.reach()) {
            Some(swap) => Ok(Some(swap)),
            None => Err(self.find_obstacle(stack, target, swap_position)),
        }
    }

    /// Matches the words of the stack with the positions of the target.
    fn assign_destinations(&self, stack: &[StackWord], target: &[StackWord]) -> Permutation {
        let mut permutation = Permutation {
            destinations: smallvec![None; stack.len()],
            missing: (0..target.len()).collect(),
        };
        let serves = |source: usize, position: usize| {
            source < stack.len() && self.can_serve(stack[source], target[position])
        };

        // A value that is in its place stays there.
        permutation.fill_with(|position, _| serves(position, position).then_some(position));
        // Any other value comes from its topmost copy that is not taken.
        permutation.fill_with(|position, destinations| {
            (0..destinations.len())
                .rfind(|&source| destinations[source].is_none() && serves(source, position))
        });
        // Where the target accepts any word, one that is left over stays.
        permutation.fill_with(|position, destinations| {
            let stays = target[position].is_none() && destinations.get(position) == Some(&None);
            stays.then_some(position)
        });
        // The other such positions take the topmost words that are left over.
        permutation.fill_with(|position, destinations| match target[position] {
            None => destinations.iter().rposition(Option::is_none),
            Some(_) => None,
        });
        permutation
    }

    /// Chooses the value to spill when the word at `position` is out of reach. It is the first from
    /// there up, or else from there down, that has to stay on the stack.
    fn find_obstacle(
        &self,
        stack: &[StackWord],
        target: &[StackWord],
        position: usize,
    ) -> Obstacle {
        let (below, above) = stack.split_at(position);
        let mut values = above.iter().chain(below.iter().rev()).flatten();
        match values.find(|&&value| !self.is_pushable(value) && target.contains(&Some(value))) {
            Some(&value) => Obstacle::Value(value),
            None => Obstacle::NothingToSpill,
        }
    }
}
