//! Estimates what the words of a stack will cost from here on, so that the search can rank stacks.
//!
//! Junk is charged for, since it has to be cleared or gets in the way. A copy of a live value earns
//! the push that it saves. That is too generous for the one copy that a value must have if it is
//! not pushable, but all states have that copy, so their order is not affected.

use ferrosol_ir::tuning::backend::{
    EXPENSIVE_PUSH_COST, JUNK_COST, LIVE_COPY_BONUS, MAX_COUNTED_CONSTANT_USES,
    MAX_JUNK_TOLERANT_HEIGHT, MAX_SHORT_BLOCK_INSTS, TOLERATED_JUNK_COST,
};
use ferrosol_ir::{Terminator, Value};

use super::plan::MOVE_COST;
use super::{Scheduler, StackWord};

impl Scheduler<'_> {
    /// The estimate for a stack. A saving is negative.
    pub(super) fn heuristic(&self, stack: &[StackWord]) -> f32 {
        let mut savings = 0.0;
        let mut junk_words = 0;
        let mut deepest_live = stack.len();
        // A filter of the values so far, which spares most of them the search for a second copy.
        let mut seen = 0_u64;
        for (position, &word) in stack.iter().enumerate() {
            let Some(value) = word else {
                junk_words += 1;
                continue;
            };
            let bit = 1 << (value.raw() % u64::BITS);
            let mut deeper_copies = 0;
            if seen & bit != 0 {
                deeper_copies = stack[..position].iter().filter(|&&w| w == word).count();
            }
            seen |= bit;

            if deeper_copies >= self.remaining_uses[value] as usize {
                junk_words += 1;
                continue;
            }
            deepest_live = deepest_live.min(position);
            savings += match deeper_copies {
                0 => self.first_copy_saving(value),
                _ => MOVE_COST + LIVE_COPY_BONUS,
            };
        }
        self.junk_cost(junk_words, deepest_live, stack.len()) - savings
    }

    /// What it is worth to have a live value on the stack at all.
    fn first_copy_saving(&self, value: Value) -> f32 {
        let push_cost = self.plan.push_costs[value];
        if push_cost <= EXPENSIVE_PUSH_COST {
            return push_cost + LIVE_COPY_BONUS;
        }
        // Either each use copies the constant and it ends as junk, or one use consumes it.
        let uses = self.remaining_uses[value].min(MAX_COUNTED_CONSTANT_USES);
        let saved_by_copies = (push_cost - MOVE_COST) * uses as f32;
        (saved_by_copies - self.word_of_junk_cost()).max(push_cost)
    }

    /// What one dead word costs in the current block, if it is in nobody's way.
    fn word_of_junk_cost(&self) -> f32 {
        if self.plan.tolerates_junk[self.block] {
            TOLERATED_JUNK_COST
        } else {
            JUNK_COST
        }
    }

    /// What the dead words of a stack cost, if its deepest live word is at `deepest_live`.
    ///
    /// Even where junk may stay for good, it pushes the live words beneath it out of reach. So the
    /// words by which that part of the stack is too tall are charged in full.
    fn junk_cost(&self, junk_words: usize, deepest_live: usize, height: usize) -> f32 {
        let mut in_the_way = 0;
        if !self.halts_soon() {
            let excess = (height - deepest_live).saturating_sub(MAX_JUNK_TOLERANT_HEIGHT);
            in_the_way = excess.min(junk_words - deepest_live);
        }
        in_the_way as f32 * JUNK_COST + (junk_words - in_the_way) as f32 * self.word_of_junk_cost()
    }

    /// Whether the current block is short, and control never leaves it for another.
    fn halts_soon(&self) -> bool {
        let block = &self.plan.function.blocks[self.block];
        matches!(block.terminator, Terminator::Unreachable)
            && block.insts.len() <= MAX_SHORT_BLOCK_INSTS
    }
}
