//! Proposes the sequences of moves that the beam search chooses among. Nothing here emits code.
//!
//! An *arrangement* is a sequence of moves that leaves the wanted operands on top of the stack.
//! There are two kinds. One copies every operand that is not already in place. The other *consumes*
//! spare copies that are on the stack, by swapping them into place. A copy is spare if the value is
//! dead afterwards, has another copy, or can be pushed anew.
//!
//! ```text
//! stack: x y z     wanted on top: x z     both are at their last use
//!
//! by copies:       DUP3 DUP2            x y z x z     two words of junk stay
//! consuming both:  SWAP2 SWAP1 SWAP2    y x z         none stays
//! consuming x:     SWAP2 DUP3           z y x z       one stays
//! consuming z:     DUP3 SWAP1           x y x z       one stays
//! ```

use ferrosol_ir::Value;
use ferrosol_ir::tuning::backend::{
    CROWDED_REACH_QUARTERS, CROWDED_WORDS_PAST_REACH, MAX_JUNK_WORDS, POP_COST,
};
use smallvec::SmallVec;

use super::plan::MOVE_COST;
use super::{Move, Moves, Scheduler, Stack, StackWord};

/// A set of operands, with bit `i` for `wanted[i]`. An operand that has no bit is always copied.
type OperandMask = u32;

const MASK_BITS: usize = OperandMask::BITS as usize;

fn mask_contains(mask: OperandMask, index: usize) -> bool {
    index < MASK_BITS && (mask >> index) & 1 == 1
}

// The cost of moves.
impl Scheduler<'_> {
    /// Applies a move to a model of the stack, and returns its cost.
    pub(super) fn simulate_move(&self, stack: &mut Stack, stack_move: Move) -> f32 {
        match stack_move {
            Move::Push(value) => {
                let push_cost = self.plan.push_costs[value];
                let is_copied = push_cost > MOVE_COST && self.copy_depth(stack, value).is_some();
                stack.push(Some(value));
                if is_copied { MOVE_COST } else { push_cost }
            }
            Move::Pad => {
                stack.push(None);
                MOVE_COST
            }
            Move::Swap(depth) => {
                let top = stack.len() - 1;
                stack.swap(top, top - depth);
                MOVE_COST
            }
            Move::Pop => {
                stack.pop();
                POP_COST
            }
        }
    }

    /// Applies the moves to a model of the stack, and returns their total cost.
    pub(super) fn simulate_moves(&self, stack: &mut Stack, moves: &[Move]) -> f32 {
        moves
            .iter()
            .map(|&stack_move| self.simulate_move(stack, stack_move))
            .sum()
    }
}

// Clearing junk.
impl Scheduler<'_> {
    /// Whether a word is dead, given that `wanted` are about to be used.
    pub(super) fn is_junk(&self, word: StackWord, wanted: &[Value]) -> bool {
        word.is_none_or(|value| self.remaining_uses[value] == 0 && !wanted.contains(&value))
    }

    /// Whether a live value lies near the limit of the reach, or just beyond it.
    pub(super) fn is_crowded(&self, stack: &[StackWord]) -> bool {
        let safe_depth = self.reach() * CROWDED_REACH_QUARTERS / 4;
        if stack.len() <= safe_depth {
            return false;
        }
        let max_depth = self.reach() + CROWDED_WORDS_PAST_REACH;
        let at_risk = &stack[stack.len().saturating_sub(max_depth)..stack.len() - safe_depth];
        at_risk.iter().any(|&word| !self.is_junk(word, &[]))
    }

    /// Whether so many dead words have piled up that some must go, whatever that costs.
    pub(super) fn has_too_much_junk(&self, stack: &[StackWord], wanted: &[Value]) -> bool {
        let junk = stack.iter().filter(|&&word| self.is_junk(word, wanted));
        stack.len() > MAX_JUNK_WORDS && junk.count() > MAX_JUNK_WORDS
    }

    /// Removes the nearest junk within reach, or else the nearest value that can be pushed anew.
    /// Appends the moves for that, and returns whether there was anything to remove.
    pub(super) fn clear_nearest_junk(
        &self,
        stack: &mut Stack,
        wanted: &[Value],
        moves: &mut Moves,
    ) -> bool {
        let within_reach = || stack.iter().rev().take(self.reach() + 1);
        let is_replaceable = |value: Value| self.is_pushable(value) && !wanted.contains(&value);
        let nearest = within_reach()
            .position(|&word| self.is_junk(word, wanted))
            .or_else(|| within_reach().position(|word| word.is_some_and(is_replaceable)));
        let Some(depth) = nearest else {
            return false;
        };

        stack.swap_remove(stack.len() - 1 - depth);
        if depth > 0 {
            moves.push(Move::Swap(depth));
        }
        moves.push(Move::Pop);
        true
    }
}

// Arranging operands.
impl Scheduler<'_> {
    /// Calls `visit` with each arrangement that leaves `wanted` on top, with the first deepest.
    ///
    /// The uses of `wanted` by this step must no longer be counted among the remaining uses.
    pub(super) fn for_each_arrangement(
        &self,
        stack: &Stack,
        wanted: &[Value],
        visit: &mut dyn FnMut(Moves),
    ) {
        let spare = self.operands_with_spare_copy(stack, wanted);
        let in_place = count_in_place(stack, wanted, spare);

        let missing = &wanted[in_place..];
        let by_copies = self
            .copy_in_order(stack, missing)
            .or_else(|| self.copy_deepest_first(stack, missing));
        if let Some(moves) = by_copies {
            visit(moves);
        }

        // Not every subset of the spare copies is tried. The candidates are to consume them all, to
        // consume only one of two, and to consume all but the constants that are worth keeping.
        let masks = if wanted.len() == 2 && spare == 0b11 {
            [0b11, 0b01, 0b10]
        } else {
            [spare, self.without_kept_constants(spare, wanted), spare]
        };
        let consumed_by_copying = ((1_u64 << in_place) - 1) as OperandMask;
        for (index, &consumed) in masks.iter().enumerate() {
            let is_new = consumed != consumed_by_copying && !masks[..index].contains(&consumed);
            if is_new && let Some(moves) = self.swap_into_place(stack, wanted, consumed) {
                visit(moves);
            }
        }
    }

    /// The operands that can consume a copy which is already on the stack.
    fn operands_with_spare_copy(&self, stack: &[StackWord], wanted: &[Value]) -> OperandMask {
        let mut spare = 0;
        for (index, &value) in wanted.iter().enumerate().take(MASK_BITS) {
            let copies = stack.iter().filter(|&&word| word == Some(value)).count();
            let must_keep_one = self.remaining_uses[value] > 0 && !self.is_pushable(value);
            let earlier_operands = wanted[..index].iter().filter(|&&other| other == value);
            if copies > usize::from(must_keep_one) + earlier_operands.count() {
                spare |= 1 << index;
            }
        }
        spare
    }

    /// Removes from `mask` the constants that are needed again and cost more to push than to copy.
    fn without_kept_constants(&self, mut mask: OperandMask, wanted: &[Value]) -> OperandMask {
        for (index, &value) in wanted.iter().enumerate() {
            if mask_contains(mask, index)
                && self.remaining_uses[value] > 0
                && self.plan.push_costs[value] > MOVE_COST
            {
                mask &= !(1 << index);
            }
        }
        mask
    }

    /// Pushes the values one after the other. Returns `None` if one would be out of reach.
    fn copy_in_order(&self, stack: &[StackWord], values: &[Value]) -> Option<Moves> {
        for (index, &value) in values.iter().enumerate() {
            if self.is_pushable(value) {
                continue;
            }
            // The values before this one lie on top by now, and one of them may be a nearer copy.
            let mut pushed = values[..index].iter().rev().take(self.reach());
            if !pushed.any(|&other| other == value)
                && self.copy_depth(stack, value)? + index >= self.reach()
            {
                return None;
            }
        }
        Some(values.iter().map(|&value| Move::Push(value)).collect())
    }

    /// Copies the deepest values before the others bury them, and then swaps the copies into order.
    fn copy_deepest_first(&self, stack: &[StackWord], values: &[Value]) -> Option<Moves> {
        let top = values.len().checked_sub(1)?;
        if top > self.reach() {
            return None;
        }

        // For each copy, from the first that is pushed, the position that it belongs in.
        let mut order: SmallVec<[usize; 8]> = (0..values.len()).collect();
        order.sort_by_key(|&index| {
            let value = values[index];
            match stack.iter().rposition(|&word| word == Some(value)) {
                Some(position) if !self.is_pushable(value) => position,
                _ => usize::MAX,
            }
        });
        let pushed: SmallVec<[Value; 8]> = order.iter().map(|&index| values[index]).collect();
        let mut moves = self.copy_in_order(stack, &pushed)?;

        // Send the top to its position. If it is there already, fetch a copy that is misplaced.
        loop {
            let position = if order[top] != top {
                order[top]
            } else if let Some(misplaced) = (0..top).find(|&index| order[index] != index) {
                misplaced
            } else {
                return Some(moves);
            };
            order.swap(position, top);
            moves.push(Move::Swap(top - position));
        }
    }

    /// Fills the operands' positions from the deepest. An operand in `consumed` is swapped there,
    /// and any other is copied. Returns `None` if something is out of reach.
    fn swap_into_place(
        &self,
        stack: &[StackWord],
        wanted: &[Value],
        consumed: OperandMask,
    ) -> Option<Moves> {
        let reach = self.reach();
        let mut model = Stack::from_slice(&stack[stack.len().saturating_sub(reach + 1)..]);
        // The stack grows only by the copies, so this is where the first operand ends up.
        let base = model.len().checked_sub(consumed.count_ones() as usize)?;
        let mut moves = Moves::new();

        for (index, &value) in wanted.iter().enumerate() {
            let position = base + index;
            if !mask_contains(consumed, index) {
                if !self.is_pushable(value) && self.copy_depth(&model, value).is_none() {
                    return None;
                }
                model.push(Some(value));
                moves.push(Move::Push(value));
            } else if model[position] == Some(value) {
                continue;
            } else {
                let filled = base..position;
                let source = (0..model.len())
                    .rfind(|source| model[*source] == Some(value) && !filled.contains(source))?;
                swap_with_top(&mut model, source, reach, &mut moves)?;
            }
            swap_with_top(&mut model, position, reach, &mut moves)?;
        }
        Some(moves)
    }
}

/// How many of the first operands are spare copies that already lie on top, in the right order.
fn count_in_place(stack: &[StackWord], wanted: &[Value], spare: OperandMask) -> usize {
    let is_in_place = |&count: &usize| {
        let top = &stack[stack.len() - count..];
        top.iter()
            .zip(wanted)
            .all(|(&word, &value)| word == Some(value))
    };
    let max_count = spare.trailing_ones() as usize;
    (1..=max_count).rfind(is_in_place).unwrap_or(0)
}

/// Exchanges the top of `model` with the word at `position`, which counts from the bottom. Returns
/// `None` if that is out of reach.
fn swap_with_top(
    model: &mut Stack,
    position: usize,
    reach: usize,
    moves: &mut Moves,
) -> Option<()> {
    let top = model.len() - 1;
    let depth = top - position;
    if depth > reach {
        return None;
    }
    if depth > 0 {
        model.swap(position, top);
        moves.push(Move::Swap(depth));
    }
    Some(())
}
