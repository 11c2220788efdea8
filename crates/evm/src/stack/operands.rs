//! Brings an instruction's operands to the top of the stack.
//!
//! A value at its last use can be swapped into place, or copied and left behind as junk. Both ways
//! are tried on a model of the top of the stack, in both orders where the opcode commutes.

use ferrosol_ir::Value;
use smallvec::SmallVec;

use super::{Slot, Walker};

/// What a dead word costs, in thirds of an instruction, where it must be cleared and where it need not be.
const JUNK_COST: [usize; 2] = [5, 1];

#[derive(Clone, Copy)]
enum Move {
    Push(Value),
    Swap(usize),
}

type Moves = SmallVec<[Move; 8]>;
/// Deepest first.
type Wanted = SmallVec<[Value; 8]>;

impl Walker<'_> {
    /// Takes `args`, the first on top, off the model. Gives whether the two were exchanged, which `commutes` allows.
    pub(super) fn take_operands(&mut self, args: &[Value], commutes: bool) -> bool {
        self.take_in_order(args.iter().rev().copied().collect(), commutes)
    }

    pub(super) fn take_in_order(&mut self, mut wanted: Wanted, commutes: bool) -> bool {
        self.evaluate_trees(&wanted, commutes);
        wanted.iter().for_each(|&value| self.remaining[value] -= 1);
        let mut exchanged = false;
        let (_, moves) = loop {
            let mut best = self.cheapest(&wanted);
            if commutes && best.as_ref().is_none_or(|best| best.0 > 0) {
                wanted.reverse();
                match self.cheapest(&wanted).filter(|other| best.as_ref().is_none_or(|best| other.0 < best.0)) {
                    Some(other) => (best, exchanged) = (Some(other), true),
                    None => wanted.reverse(),
                }
            }
            match best {
                Some(best) => break best,
                None if self.make_room(&wanted) => {}
                None => break (0, wanted.iter().map(|&value| Move::Push(value)).collect()),
            }
        };
        for step in moves {
            match step {
                Move::Push(value) => self.push(value),
                Move::Swap(depth) => self.swap(depth),
            }
        }
        self.stack.truncate(self.stack.len() - wanted.len());
        exchanged
    }

    fn make_room(&mut self, wanted: &[Value]) -> bool {
        wanted.iter().for_each(|&value| self.remaining[value] += 1);
        let cleared = self.clear_one();
        wanted.iter().for_each(|&value| self.remaining[value] -= 1);
        cleared
    }

    /// Runs the instructions that have waited for these operands. Plain operands that belong beneath them are pushed first.
    fn evaluate_trees(&mut self, wanted: &[Value], commutes: bool) {
        let plan = self.plan;
        let Some(last) = wanted.iter().rposition(|value| plan.deferred[value.index()]) else { return };
        let mut is_in_order = !commutes && self.stack.len() + wanted.len() < self.reach();
        for (index, &value) in wanted[..=last].iter().enumerate() {
            if let Some(inst) = plan.definition(value).filter(|_| plan.deferred[value.index()]) {
                let origin = self.origin;
                self.instruction(inst);
                self.origin = origin;
            } else if is_in_order
                && (self.is_pushable(value) || self.remaining[value] > 1)
                && !self.ends_soon(&wanted[index + 1..=last])
            {
                self.push(value);
            } else {
                is_in_order &= self.stack.last() == Some(&Some(value));
            }
        }
    }

    /// Whether one of these trees starts by using up the top of the stack, which a push would bury.
    fn ends_soon(&self, later: &[Value]) -> bool {
        let Some(&Some(top)) = self.stack.last() else { return false };
        fn uses(walker: &Walker, tree: Value, value: Value) -> bool {
            let inst = walker.plan.definition(tree).filter(|_| walker.plan.deferred[tree.index()]);
            inst.is_some_and(|inst| inst.args.iter().any(|&arg| arg == value || uses(walker, arg, value)))
        }
        self.remaining[top] == 1 && later.iter().any(|&tree| uses(self, tree, top))
    }

    /// How many copies of a value on the stack may be used up.
    fn spare_copies(&self, value: Value) -> usize {
        let copies = self.stack.iter().filter(|&&slot| slot == Some(value)).count();
        copies.saturating_sub(usize::from(self.remaining[value] > 0 && !self.is_pushable(value)))
    }

    fn cheapest(&self, wanted: &[Value]) -> Option<(usize, Moves)> {
        // For each operand, whether a copy that is already on the stack can serve.
        let spare: SmallVec<[bool; 8]> = (wanted.iter().enumerate())
            .map(|(index, &value)| {
                self.spare_copies(value) > wanted[..index].iter().filter(|&&other| other == value).count()
            })
            .collect();
        let spare_count = spare.iter().filter(|&&it| it).count();
        let is_in_place = |count: usize| {
            spare[..count].iter().all(|&it| it)
                && self.stack[self.stack.len() - count..].iter().zip(wanted).all(|(&slot, &value)| slot == Some(value))
        };
        let in_place = (0..=spare_count).rev().find(|&count| is_in_place(count)).unwrap_or(0);
        let junk = (spare_count - in_place)
            * JUNK_COST[usize::from(self.plan.takes_junk[self.block] && self.stack.len() < super::TOLERATED_HEIGHT)];
        let by_copies = self.by_copies(&wanted[in_place..]).map(|moves| (3 * moves.len() + junk, moves));
        let by_swaps = (in_place < spare_count)
            .then(|| self.by_swaps(wanted, &spare))
            .flatten()
            .map(|moves| (3 * moves.len(), moves));
        [by_swaps, by_copies].into_iter().flatten().min_by_key(|way| way.0)
    }

    fn by_copies(&self, missing: &[Value]) -> Option<Moves> {
        let reachable = |(index, &value): (usize, &Value)| {
            let depth = || {
                missing[..index]
                    .iter()
                    .rev()
                    .position(|&other| other == value)
                    .or_else(|| Some(self.depth_of(value)? + index))
            };
            self.is_pushable(value) || depth().is_some_and(|depth| depth < self.reach())
        };
        missing.iter().enumerate().all(reachable).then(|| missing.iter().map(|&value| Move::Push(value)).collect())
    }

    /// Fills the operands' places from the deepest, using up every spare copy.
    fn by_swaps(&self, wanted: &[Value], spare: &[bool]) -> Option<Moves> {
        let reach = self.reach();
        let mut model: SmallVec<[Slot; 32]> =
            SmallVec::from_slice(&self.stack[self.stack.len().saturating_sub(reach + 1)..]);
        let base = model.len().checked_sub(spare.iter().filter(|&&it| it).count())?;
        let mut moves = Moves::new();
        let swap = |model: &mut SmallVec<[Slot; 32]>, moves: &mut Moves, index: usize| {
            let top = model.len() - 1;
            model.swap(index, top);
            moves.extend((index < top).then_some(Move::Swap(top - index)));
            (top - index <= reach).then_some(())
        };
        for (place, (&value, &is_spare)) in (base..).zip(wanted.iter().zip(spare)) {
            if !is_spare {
                (self.is_pushable(value) || model.iter().rev().take(reach).any(|&slot| slot == Some(value)))
                    .then_some(())?;
                model.push(Some(value));
                moves.push(Move::Push(value));
            } else if model[place] == Some(value) {
                continue;
            } else {
                let source = (0..model.len())
                    .rev()
                    .find(|&index| model[index] == Some(value) && !(base..place).contains(&index))?;
                swap(&mut model, &mut moves, source)?;
            }
            swap(&mut model, &mut moves, place)?;
        }
        Some(moves)
    }
}
