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
use ferrosol_ir::tuning::backend::MAX_JUNK_WORDS;
use smallvec::SmallVec;

use super::beam::StepChoice;
use super::plan::MOVE_COST;
use super::{Move, Moves, Scheduler, Stack, StackWord};

/// A set of operands, with bit `i` for `wanted[i]`. An operand that has no bit is always copied.
type OperandMask = u32;

const MASK_BITS: usize = OperandMask::BITS as usize;

fn mask_contains(mask: OperandMask, index: usize) -> bool {
    index < MASK_BITS && (mask >> index) & 1 == 1
}

/// What one step asks of a stack.
pub(super) struct Demand<'d> {
    /// The values that must end up on top, with the deepest first. Their uses by this step must no
    /// longer be counted among the remaining uses.
    pub wanted: &'d [Value],
    /// Whether the two of them may also come in reverse.
    pub is_commutative: bool,
}

// Whole choices.
impl Scheduler<'_> {
    /// Calls `visit` with each choice that meets a demand, after clearing more or less junk.
    pub(super) fn for_each_choice(
        &self,
        stack: &[StackWord],
        demand: &Demand,
        visit: &mut impl FnMut(StepChoice),
    ) {
        if let Some(choice) = self.obvious_choice(stack, demand) {
            return visit(choice);
        }
        let wanted = demand.wanted;
        let mut stack = Stack::from_slice(stack);
        let mut clearing = Moves::new();

        // First clear only what has to go.
        while self.has_too_much_junk(&stack, wanted) {
            if !self.clear_nearest_junk(&mut stack, wanted, &mut clearing) {
                break;
            }
        }
        let mut has_choice = self.visit_arrangements(&stack, &clearing, demand, visit);

        // Junk on top needs no swap, so popping all of that is worth a try too.
        if self.has_junk_on_top(&stack, wanted) {
            while self.has_junk_on_top(&stack, wanted) {
                self.clear_nearest_junk(&mut stack, wanted, &mut clearing);
            }
            has_choice |= self.visit_arrangements(&stack, &clearing, demand, visit);
        }

        // If an operand is still out of reach, each word that is cleared brings it nearer.
        while !has_choice && self.clear_nearest_junk(&mut stack, wanted, &mut clearing) {
            has_choice = self.visit_arrangements(&stack, &clearing, demand, visit);
        }
    }

    /// The choice that leaves nothing to be desired, if there is one: every spare copy of an
    /// operand is in its place, and the other operands are within reach.
    pub(super) fn obvious_choice(
        &self,
        stack: &[StackWord],
        demand: &Demand,
    ) -> Option<StepChoice> {
        if self.has_too_much_junk(stack, demand.wanted) {
            return None;
        }
        let spare = self.operands_with_spare_copy(stack, demand.wanted);
        if spare == 0 && self.has_junk_on_top(stack, demand.wanted) {
            return None;
        }
        if spare != 0 && self.without_kept_constants(spare, demand.wanted) != spare {
            return None;
        }
        let try_order = |order: &[Value], spare: OperandMask, is_commuted: bool| {
            let in_place = count_in_place(stack, order, spare);
            if in_place != spare.count_ones() as usize {
                return None;
            }
            let moves = self.copy_in_order(stack, &order[in_place..])?;
            Some(StepChoice { moves, is_commuted })
        };
        try_order(demand.wanted, spare, false).or_else(|| match *demand.wanted {
            [a, b] if demand.is_commutative && a != b => {
                let commuted_spare = (spare >> 1) | ((spare & 1) << 1);
                try_order(&[b, a], commuted_spare, true)
            }
            _ => None,
        })
    }

    /// Visits a choice for each arrangement of the operands on `stack`, which is the stack after
    /// the moves of `clearing`. Returns whether there is any.
    fn visit_arrangements(
        &self,
        stack: &[StackWord],
        clearing: &[Move],
        demand: &Demand,
        visit: &mut impl FnMut(StepChoice),
    ) -> bool {
        let mut has_choice = false;
        let mut visit_order = |order: &[Value], is_commuted: bool| {
            self.for_each_arrangement(stack, order, &mut |mut moves| {
                if !clearing.is_empty() {
                    moves.insert_from_slice(0, clearing);
                }
                has_choice = true;
                visit(StepChoice { moves, is_commuted });
            });
        };
        visit_order(demand.wanted, false);
        if let [a, b] = *demand.wanted
            && demand.is_commutative
            && a != b
        {
            visit_order(&[b, a], true);
        }
        has_choice
    }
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
                stack.swap(top, top - usize::from(depth));
                MOVE_COST
            }
            Move::Pop => {
                stack.pop();
                self.plan.pop_cost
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

    fn has_junk_on_top(&self, stack: &[StackWord], wanted: &[Value]) -> bool {
        stack.last().is_some_and(|&top| self.is_junk(top, wanted))
    }

    /// Whether so many dead words have piled up that some must go, whatever that costs.
    fn has_too_much_junk(&self, stack: &[StackWord], wanted: &[Value]) -> bool {
        let junk = stack.iter().filter(|&&word| self.is_junk(word, wanted));
        stack.len() > MAX_JUNK_WORDS && junk.count() > MAX_JUNK_WORDS
    }

    /// Removes the nearest junk within reach, or else the nearest value that can be pushed anew.
    /// Appends the moves for that, and returns whether there was anything to remove.
    fn clear_nearest_junk(&self, stack: &mut Stack, wanted: &[Value], moves: &mut Moves) -> bool {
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
            moves.push(Move::Swap(depth as u8));
        }
        moves.push(Move::Pop);
        true
    }
}

// Arranging operands.
impl Scheduler<'_> {
    /// Calls `visit` with each arrangement that leaves `wanted` on top, with the first deepest.
    fn for_each_arrangement(
        &self,
        stack: &[StackWord],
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
        // consume only one of two, to consume all but the constants that are worth keeping,
        // and to consume only those on top.
        let masks = if wanted.len() == 2 && spare == 0b11 {
            [0b11, 0b01, 0b10]
        } else {
            [
                spare,
                self.without_kept_constants(spare, wanted),
                spare & operands_on_top(stack, wanted),
            ]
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
            let earlier_operands = wanted[..index].iter().filter(|&&other| other == value);
            if copies > 0 && copies > self.copies_to_keep(value) + earlier_operands.count() {
                spare |= 1 << index;
            }
        }
        spare
    }

    /// How many copies of a value should outlast the current step: those that are lined up for a
    /// later instruction, and one for all other uses, unless the value can be pushed anew.
    fn copies_to_keep(&self, value: Value) -> usize {
        let lined_up = self
            .lined_up
            .iter()
            .filter(|entry| entry.1 == value)
            .count();
        let has_other_uses = self.remaining_uses[value] as usize > lined_up;
        lined_up + usize::from(has_other_uses && !self.is_pushable(value))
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
        let mut moves = Moves::new();
        for (index, &value) in values.iter().enumerate() {
            moves.push(Move::Push(value));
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
        Some(moves)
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
            moves.push(Move::Swap((top - position) as u8));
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

/// The operands that have a copy among the words on top, down to the first that is no operand.
fn operands_on_top(stack: &[StackWord], wanted: &[Value]) -> OperandMask {
    let mut mask = 0;
    for &word in stack.iter().rev() {
        let mut operands = wanted.iter().take(MASK_BITS);
        match operands.position(|&value| word == Some(value)) {
            Some(index) => mask |= 1 << index,
            None => break,
        }
    }
    mask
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
        moves.push(Move::Swap(depth as u8));
    }
    Some(())
}
