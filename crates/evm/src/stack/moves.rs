//! Copies, swaps and pops on a model of the stack, and the ways in which they bring operands to the top.
//!
//! A value at its last use can be swapped into place, or copied and left behind as junk.

use ferrosol_ir::{Opcode, Value};
use smallvec::SmallVec;

use super::{MAX_JUNK, Slot, Walker};
use crate::asm::Instr;

#[derive(Clone, Copy)]
pub(super) enum Move {
    Push(Value),
    /// Pushes any word.
    Pad,
    Swap(usize),
    Pop,
}

pub(super) type Moves = SmallVec<[Move; 4]>;
pub(super) type Stack = SmallVec<[Slot; 20]>;

impl Walker<'_> {
    /// Makes a move on a model, and gives its cost in instructions.
    pub(super) fn apply(&self, stack: &mut Stack, step: Move) -> f32 {
        let height = stack.len();
        match step {
            Move::Push(value) => {
                let cost = self.plan.push_costs[value];
                let cost = if cost > 1.0 && self.copy_depth(stack, value).is_some() {
                    1.0
                } else {
                    cost
                };
                stack.push(Some(value));
                return cost;
            }
            Move::Pad => stack.push(None),
            Move::Swap(depth) => stack.swap(height - 1, height - 1 - depth),
            Move::Pop => {
                stack.pop();
                return 0.9;
            }
        }
        1.0
    }

    /// Emits a move.
    pub(super) fn make(&mut self, step: Move) {
        match step {
            Move::Push(value) => self.push(value),
            Move::Pad => {
                self.emit(Instr::Push(0));
                self.stack.push(None);
                self.note_height();
            }
            Move::Swap(depth) => self.swap(depth),
            Move::Pop => {
                self.stack.pop();
                self.emit(Instr::Op(Opcode::Pop));
            }
        }
    }

    /// How deep the nearest copy of a value lies, if `DUP` reaches it.
    pub(super) fn copy_depth(&self, stack: &[Slot], value: Value) -> Option<usize> {
        stack
            .iter()
            .rev()
            .take(self.reach())
            .position(|&slot| slot == Some(value))
    }

    /// Whether nothing is lost if this word goes, while `wanted` are about to be used.
    pub(super) fn is_junk(&self, slot: Slot, wanted: &[Value]) -> bool {
        slot.is_none_or(|value| self.remaining[value] == 0 && !wanted.contains(&value))
    }

    /// Whether something that is still needed lies near the end of the stack's reach.
    pub(super) fn is_crowded(&self, stack: &[Slot]) -> bool {
        let margin = self.reach() * 3 / 4;
        stack.len() > margin
            && stack[stack.len().saturating_sub(self.reach() + 4)..stack.len() - margin]
                .iter()
                .any(|&slot| !self.is_junk(slot, &[]))
    }

    /// Whether so many dead words have piled up that they must go, whatever that costs.
    pub(super) fn is_littered(&self, stack: &[Slot], wanted: &[Value]) -> bool {
        stack.len() > MAX_JUNK
            && stack
                .iter()
                .filter(|&&slot| self.is_junk(slot, wanted))
                .count()
                > MAX_JUNK
    }

    /// Removes the nearest junk within reach, if there is any. A kept constant counts as junk here.
    pub(super) fn clear_one(&self, stack: &mut Stack, wanted: &[Value], moves: &mut Moves) -> bool {
        let nearest = |test: &dyn Fn(Slot) -> bool| {
            stack
                .iter()
                .rev()
                .take(self.reach() + 1)
                .position(|&slot| test(slot))
        };
        let is_spare = |slot: Slot| {
            slot.is_some_and(|value| self.is_pushable(value) && !wanted.contains(&value))
        };
        let Some(depth) =
            nearest(&|slot| self.is_junk(slot, wanted)).or_else(|| nearest(&is_spare))
        else {
            return false;
        };
        stack.swap_remove(stack.len() - 1 - depth);
        moves.extend(
            (depth > 0)
                .then_some(Move::Swap(depth))
                .into_iter()
                .chain([Move::Pop]),
        );
        true
    }

    /// Gives each way to have `wanted` on top, deepest first. Their uses here are no longer counted as remaining.
    pub(super) fn arrangements(
        &self,
        stack: &Stack,
        wanted: &[Value],
        found: &mut dyn FnMut(Moves),
    ) {
        // For each operand, a bit that says whether a copy that is already on the stack can be used up.
        let mut spare = 0_u32;
        for (index, &value) in wanted.iter().enumerate().take(u32::BITS as usize) {
            let copies = stack.iter().filter(|&&slot| slot == Some(value)).count();
            let kept = usize::from(self.remaining[value] > 0 && !self.is_pushable(value));
            spare |= u32::from(
                copies
                    > kept
                        + wanted[..index]
                            .iter()
                            .filter(|&&other| other == value)
                            .count(),
            ) << index;
        }
        let is_in_place = |count: usize| {
            stack[stack.len() - count..]
                .iter()
                .zip(wanted)
                .all(|(&slot, &value)| slot == Some(value))
        };
        let in_place = (1..=spare.trailing_ones() as usize)
            .rfind(|&count| is_in_place(count))
            .unwrap_or(0);
        let missing = &wanted[in_place..];
        self.by_copies(stack, missing)
            .or_else(|| self.deepest_first(stack, missing))
            .into_iter()
            .for_each(&mut *found);
        let placed = ((1_u64 << in_place) - 1) as u32;
        let is_dear = |index: usize| {
            spare >> index & 1 == 1
                && self.remaining[wanted[index]] > 0
                && self.plan.push_costs[wanted[index]] > 1.0
        };
        // All that is spare is used up, or all but a constant that is needed again, or of two only one.
        let without_constants = (0..wanted.len().min(32))
            .filter(|&index| is_dear(index))
            .fold(spare, |mask, index| mask & !(1 << index));
        let masks = if wanted.len() == 2 && spare == 3 {
            [3, 1, 2]
        } else {
            [spare, without_constants, spare]
        };
        for (index, &mask) in masks.iter().enumerate() {
            if mask != placed && !masks[..index].contains(&mask) {
                self.by_swaps(stack, wanted, mask)
                    .into_iter()
                    .for_each(&mut *found);
            }
        }
    }

    fn by_copies(&self, stack: &[Slot], missing: &[Value]) -> Option<Moves> {
        let is_reachable = |(index, &value): (usize, &Value)| {
            let pushed = missing[..index]
                .iter()
                .rev()
                .take(self.reach())
                .position(|&other| other == value);
            self.is_pushable(value)
                || pushed
                    .or_else(|| Some(self.copy_depth(stack, value)? + index))
                    .is_some_and(|depth| depth < self.reach())
        };
        missing
            .iter()
            .enumerate()
            .all(is_reachable)
            .then(|| missing.iter().map(|&value| Move::Push(value)).collect())
    }

    /// Copies the deepest values before the others bury them, and then puts the copies in order.
    fn deepest_first(&self, stack: &[Slot], missing: &[Value]) -> Option<Moves> {
        let top = missing
            .len()
            .checked_sub(1)
            .filter(|&top| top <= self.reach())?;
        let mut order: SmallVec<[usize; 8]> = (0..missing.len()).collect();
        order.sort_by_key(|&index| {
            stack
                .iter()
                .rposition(|&slot| slot == Some(missing[index]))
                .filter(|_| !self.is_pushable(missing[index]))
                .unwrap_or(usize::MAX)
        });
        let pushed: SmallVec<[Value; 8]> = order.iter().map(|&index| missing[index]).collect();
        let mut moves = self.by_copies(stack, &pushed)?;
        while let Some(place) = Some(order[top])
            .filter(|&place| place != top)
            .or_else(|| (0..top).find(|&index| order[index] != index))
        {
            order.swap(place, top);
            moves.push(Move::Swap(top - place));
        }
        Some(moves)
    }

    /// Fills the operands' places from the deepest, using up a copy of each whose bit is set.
    fn by_swaps(&self, stack: &[Slot], wanted: &[Value], used_up: u32) -> Option<Moves> {
        let reach = self.reach();
        let mut model = Stack::from_slice(&stack[stack.len().saturating_sub(reach + 1)..]);
        let base = model.len().checked_sub(used_up.count_ones() as usize)?;
        let mut moves = Moves::new();
        let swap = |model: &mut Stack, moves: &mut Moves, index: usize| {
            let top = model.len() - 1;
            model.swap(index, top);
            moves.extend((index < top).then_some(Move::Swap(top - index)));
            (top - index <= reach).then_some(())
        };
        for (index, (place, &value)) in (base..).zip(wanted).enumerate() {
            if used_up.checked_shr(index as u32).unwrap_or(0) & 1 == 0 {
                (self.is_pushable(value) || self.copy_depth(&model, value).is_some())
                    .then_some(())?;
                model.push(Some(value));
                moves.push(Move::Push(value));
            } else if model[place] == Some(value) {
                continue;
            } else {
                let source = (0..model.len()).rfind(|&index| {
                    model[index] == Some(value) && !(base..place).contains(&index)
                })?;
                swap(&mut model, &mut moves, source)?;
            }
            swap(&mut model, &mut moves, place)?;
        }
        Some(moves)
    }
}
