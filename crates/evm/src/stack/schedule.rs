//! Chooses the copies, swaps and pops between the instructions of a block, by a beam search.
//!
//! The order of the instructions is fixed. At each, every stack in the beam is extended in each way that brings
//! the operands to the top, and the cheapest few are kept. A stack is ranked by what it has cost, less what its
//! spare copies will save, plus what its junk will cost. Only the best at the end of the block is emitted.
//!
//! Of a tall stack the search sees only the top, so that a step costs the same at any height. When the top has moved
//! far, the best way so far is emitted and the search starts afresh.

use ferrosol_ir::{InstData, Op, Origin, Terminator, Value};
use smallvec::SmallVec;

use super::moves::{Move, Moves, Stack};
use super::{Slot, Walker};

/// What a dead word costs, in instructions, where it must be cleared and where it need not be.
const JUNK_COST: [f32; 2] = [1.5, 0.2];
/// Where junk is free, it is still cleared from a stack this tall, unless the call ends within a short block.
const TOLERATED_HEIGHT: usize = 8;
const SHORT_BLOCK: usize = 8;
/// A stack that is worse than the best by more than this is dropped.
const MARGIN: f32 = 2.6;
/// A constant that costs more than this to push may be kept on the stack for its later uses.
const DEAR: f32 = 2.5;
/// How many words of a tall stack the search sees: at least, when it starts, and at most.
const MIN_VISIBLE: usize = 32;
const FIRST_VISIBLE: usize = 64;
const MAX_VISIBLE: usize = 96;

#[derive(Clone, Copy)]
pub(super) enum Step<'f> {
    /// A chance to put a value on top now, beneath operands that are yet to be computed.
    /// The origin is that of the code that needs the value.
    Prefetch(Value, Origin),
    /// With whether junk may be cleared before it.
    Inst(&'f InstData, bool),
    /// The operand of the terminator.
    Test(Value),
}

struct Way {
    stack: Stack,
    cost: f32,
    rank: f32,
    /// Its last entry in the trail.
    last: usize,
}

/// What has been decided for one step, after the entry `previous`.
struct Decision {
    previous: usize,
    step: usize,
    moves: Moves,
    exchanged: bool,
}

const START: usize = usize::MAX;

/// The state of the search since code was last emitted.
struct Beam {
    /// The best first.
    ways: Vec<Way>,
    trail: Vec<Decision>,
    /// How many words of the walker's stack lie beneath those of the ways.
    hidden: usize,
}

impl Beam {
    fn new(stack: &[Slot]) -> Beam {
        Beam::hiding(
            stack,
            if stack.len() > MAX_VISIBLE {
                stack.len() - FIRST_VISIBLE
            } else {
                0
            },
        )
    }

    fn hiding(stack: &[Slot], hidden: usize) -> Beam {
        let start = Way {
            stack: Stack::from_slice(&stack[hidden..]),
            cost: 0.0,
            rank: 0.0,
            last: START,
        };
        Beam {
            ways: vec![start],
            trail: Vec::new(),
            hidden,
        }
    }

    /// Whether the ways see too much of the stack, or too little.
    fn has_drifted(&self) -> bool {
        let visible = self.ways[0].stack.len();
        visible > MAX_VISIBLE || (self.hidden > 0 && visible < MIN_VISIBLE)
    }

    /// Keeps the best few of the ways that have been found to take the step at `step`.
    fn advance(&mut self, step: usize, found: &mut Vec<(Way, Moves, bool)>, width: usize) {
        found.sort_by(|a, b| a.0.rank.total_cmp(&b.0.rank));
        self.ways.clear();
        for (way, moves, exchanged) in found.drain(..) {
            let is_near = self
                .ways
                .first()
                .is_none_or(|best| way.rank <= best.rank + MARGIN);
            if is_near
                && self.ways.len() < width
                && self.ways.iter().all(|kept| kept.stack != way.stack)
            {
                self.trail.push(Decision {
                    previous: way.last,
                    step,
                    moves,
                    exchanged,
                });
                self.ways.push(Way {
                    last: self.trail.len() - 1,
                    ..way
                });
            }
        }
    }
}

impl<'w> Walker<'w> {
    /// Appends the steps of an instruction, after those of the instructions that have waited for it.
    pub(super) fn add_steps(&self, inst: &'w InstData, is_root: bool, steps: &mut Vec<Step<'w>>) {
        let first = steps.len();
        let commutes = commutes(inst.op);
        self.add_operand_steps(&operands(inst), commutes, inst.origin, steps);
        steps.push(Step::Inst(inst, is_root && steps.len() == first));
        if is_root && self.plan.options.optimize {
            let constants = steps[first..].iter().flat_map(|step| {
                if let Step::Inst(inst, _) = step {
                    &inst.args[..]
                } else {
                    &[]
                }
            });
            let kept = constants
                .copied()
                .find(|&value| self.remaining[value] > 1 && self.plan.push_costs[value] > DEAR);
            steps.splice(
                first..first,
                kept.map(|value| Step::Prefetch(value, inst.origin)),
            );
        }
    }

    pub(super) fn add_operand_steps(
        &self,
        wanted: &[Value],
        commutes: bool,
        user: Origin,
        steps: &mut Vec<Step<'w>>,
    ) {
        let plan = self.plan;
        let Some(last) = wanted
            .iter()
            .rposition(|value| plan.deferred[value.index()])
        else {
            return;
        };
        for &value in &wanted[..=last] {
            match plan
                .definition(value)
                .filter(|_| plan.deferred[value.index()])
            {
                Some(inst) => self.add_steps(inst, false, steps),
                None => steps.extend((!commutes).then_some(Step::Prefetch(value, user))),
            }
        }
    }

    /// Emits the steps. `exit_cost` says what it would take to leave the block with a given stack.
    pub(super) fn schedule(
        &mut self,
        steps: &[Step<'w>],
        exit_cost: impl Fn(&Self, &Stack) -> f32,
    ) {
        let mut beam = Beam::new(&self.stack);
        let mut found = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            // A bare frame is a property of the whole stack.
            let needs_all = matches!(step, Step::Inst(inst, _) if self.plan.needs_bare_frame(inst));
            if beam.has_drifted() || (needs_all && beam.hidden > 0) {
                self.replay(steps, &beam.trail, beam.ways[0].last);
                beam = if needs_all {
                    Beam::hiding(&self.stack, 0)
                } else {
                    Beam::new(&self.stack)
                };
            }
            self.take_step(steps, index, &mut beam, &mut found);
            if let Step::Inst(inst, _) = step {
                for result in inst.results.iter() {
                    self.undefined.remove(result.index());
                }
            }
            self.check_progress();
            if self.has_given_up {
                return;
            }
        }

        let total = |way: &Way| {
            if beam.ways.len() == 1 {
                return 0.0;
            }
            let mut stack = Stack::from_slice(&self.stack[..beam.hidden]);
            stack.extend_from_slice(&way.stack);
            way.cost + exit_cost(self, &stack)
        };
        let best = beam
            .ways
            .iter()
            .map(|way| (total(way), way.last))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        self.replay(steps, &beam.trail, best.expect("some way is kept").1);
    }

    /// Extends the beam by the step at `index`. `found` is empty room to work in.
    fn take_step(
        &mut self,
        steps: &[Step<'w>],
        index: usize,
        beam: &mut Beam,
        found: &mut Vec<(Way, Moves, bool)>,
    ) {
        let step = steps[index];
        let lifted = if let Step::Inst(inst, _) = step {
            self.lifted_around(inst)
        } else {
            Vec::new()
        };
        let wanted: Operands = match step {
            Step::Prefetch(..) => Operands::new(),
            Step::Inst(inst, _) => lifted.iter().copied().chain(operands(inst)).collect(),
            Step::Test(value) => Operands::from_slice(&[value]),
        };
        for &value in &wanted[lifted.len()..] {
            self.remaining[value] -= 1;
        }
        for way in &beam.ways {
            self.extend(way, step, &wanted, found);
        }

        if let Step::Inst(call, _) = step
            && self.plan.needs_bare_frame(call)
        {
            found.retain(|(way, ..)| self.has_bare_frame(&way.stack, call));
            if found.is_empty() {
                self.replay(steps, &beam.trail, beam.ways[0].last);
                self.shuffle_for_call(call, &wanted, &lifted);
                *beam = Beam::new(&self.stack);
                return;
            }
        }

        let spills_results = match step {
            Step::Inst(inst, _) => {
                inst.results.len() > 1 && inst.results.iter().any(|result| self.is_spilled(result))
            }
            Step::Prefetch(..) | Step::Test(_) => false,
        };
        if !found.is_empty() && !spills_results && lifted.is_empty() {
            return beam.advance(index, found, self.plan.beam_width);
        }
        // Where results go to memory, or nothing brings the operands within reach, the search starts afresh.
        let (last, moves, exchanged) =
            match found.drain(..).min_by(|a, b| a.0.rank.total_cmp(&b.0.rank)) {
                Some((way, moves, exchanged)) => (way.last, moves, exchanged),
                None => (
                    beam.ways[0].last,
                    wanted.iter().map(|&value| Move::Push(value)).collect(),
                    false,
                ),
            };
        self.replay(steps, &beam.trail, last);
        self.carry_out(step, &moves, exchanged, &lifted);
        *beam = Beam::new(&self.stack);
    }

    /// Emits a call after shuffling the whole stack into a bare frame with `wanted` on top.
    fn shuffle_for_call(&mut self, call: &InstData, wanted: &[Value], lifted: &[Value]) {
        let mut target = self.bare_frame(&self.stack);
        target.extend(wanted.iter().copied().map(Some));
        self.stand_for(call.origin);
        self.shuffle(&target);
        self.instruction(call, false, lifted);
    }

    /// Adds each way to take a step.
    fn extend(&self, way: &Way, step: Step, wanted: &[Value], found: &mut Vec<(Way, Moves, bool)>) {
        let before = found.len();
        let add = |moves: Moves, exchanged: bool, found: &mut Vec<_>| {
            let mut next = Way {
                stack: Stack::from_slice(&way.stack),
                ..*way
            };
            next.cost += moves
                .iter()
                .map(|&step| self.apply(&mut next.stack, step))
                .sum::<f32>();
            match step {
                Step::Inst(
                    InstData {
                        op: Op::DebugEnd(_),
                        ..
                    },
                    _,
                )
                | Step::Prefetch(..) => {}
                Step::Inst(inst, _) => {
                    next.stack.truncate(next.stack.len() - wanted.len());
                    next.stack.extend(
                        inst.results
                            .iter()
                            .filter(|&result| !self.is_spilled(result))
                            .map(Some),
                    );
                }
                Step::Test(_) => _ = next.stack.pop(),
            }
            next.rank = next.cost + self.outlook(&next.stack);
            found.push((next, moves, exchanged));
        };
        let (commutes, may_clear) = match step {
            Step::Prefetch(value, _) => {
                return self
                    .prefetches(&way.stack, value)
                    .for_each(|moves| add(moves, false, found));
            }
            Step::Inst(
                InstData {
                    op: Op::DebugEnd(_),
                    ..
                },
                _,
            ) => return add(Moves::new(), false, found),
            Step::Inst(inst, may_clear) => (commutes(inst.op), may_clear),
            Step::Test(_) => (false, true),
        };
        let after = |clearing: &Moves, stack: &Stack, found: &mut Vec<_>| {
            self.arrangements(stack, wanted, &mut |moves| {
                add(
                    clearing.iter().copied().chain(moves).collect(),
                    false,
                    found,
                )
            });
            if commutes && wanted[0] != wanted[1] {
                self.arrangements(stack, &[wanted[1], wanted[0]], &mut |moves| {
                    add(clearing.iter().copied().chain(moves).collect(), true, found)
                });
            }
        };
        let mut stack = Stack::from_slice(&way.stack);
        let mut clearing = Moves::new();
        let must_clear = |stack: &Stack| {
            (may_clear && self.is_crowded(stack)) || self.is_littered(stack, wanted)
        };
        while must_clear(&stack) && self.clear_one(&mut stack, wanted, &mut clearing) {}
        after(&clearing, &stack, found);
        if stack.last().is_some_and(|&top| self.is_junk(top, wanted)) {
            while stack.last().is_some_and(|&top| self.is_junk(top, wanted)) {
                self.clear_one(&mut stack, wanted, &mut clearing);
            }
            after(&clearing, &stack, found);
        }
        while found.len() == before && self.clear_one(&mut stack, wanted, &mut clearing) {
            after(&clearing, &stack, found);
        }
    }

    fn prefetches(&self, stack: &Stack, value: Value) -> impl Iterator<Item = Moves> {
        let depth = stack
            .iter()
            .rev()
            .position(|&slot| slot == Some(value))
            .filter(|&depth| depth < self.reach());
        let is_last = self.remaining[value] == 1 && !self.is_pushable(value);
        let copy = (stack.len() + 2 < self.reach()
            && (self.is_pushable(value) || depth.is_some())
            && !(is_last && depth == Some(0)))
        .then_some(Move::Push(value));
        let swap = depth.filter(|&depth| is_last && depth > 0).map(Move::Swap);
        [None, copy, swap]
            .into_iter()
            .enumerate()
            .filter(|(index, step)| *index == 0 || step.is_some())
            .map(|(_, step)| step.into_iter().collect())
    }

    /// What the words of a stack will cost or save from here on. Each live value counts as a saved copy, which is the same for all stacks.
    pub(super) fn outlook(&self, stack: &Stack) -> f32 {
        let data = &self.plan.function.blocks[self.block];
        let ends_soon =
            data.terminator == Terminator::Unreachable && data.insts.len() <= SHORT_BLOCK;
        let junk = JUNK_COST[usize::from(
            self.plan.takes_junk[self.block] && (stack.len() < TOLERATED_HEIGHT || ends_soon),
        )];
        let worth = |slot: &Option<Value>| match slot
            .map(|value| (self.remaining[value], self.plan.push_costs[value]))
        {
            None | Some((0, _)) => junk,
            Some((uses, cost)) if cost > DEAR => {
                (junk - (cost - 1.0) * uses.min(3) as f32).min(-cost)
            }
            Some((_, cost)) => -cost - 0.01,
        };
        stack.iter().map(worth).sum()
    }

    fn replay(&mut self, steps: &[Step<'w>], trail: &[Decision], last: usize) {
        let backwards: Vec<&Decision> =
            std::iter::successors(trail.get(last), |decision| trail.get(decision.previous))
                .collect();
        for decision in backwards.into_iter().rev() {
            self.carry_out(
                steps[decision.step],
                &decision.moves,
                decision.exchanged,
                &[],
            );
        }
    }

    fn carry_out(&mut self, step: Step<'w>, moves: &[Move], exchanged: bool, lifted: &[Value]) {
        match step {
            Step::Inst(inst, _) => self.stand_for(inst.origin),
            Step::Test(_) => self.stand_for(self.plan.function.blocks[self.block].origin),
            Step::Prefetch(_, user) => self.stand_for(user),
        }
        for &step in moves.iter() {
            self.make(step);
        }
        match step {
            Step::Inst(inst, _) => self.instruction(inst, exchanged, lifted),
            Step::Test(_) => _ = self.stack.pop(),
            Step::Prefetch(..) => {}
        }
    }
}

/// Deepest first.
type Operands = SmallVec<[Value; 8]>;

fn operands(inst: &InstData) -> Operands {
    if let Op::Call(_) = inst.op {
        Operands::from_slice(&inst.args)
    } else {
        inst.args.iter().rev().copied().collect()
    }
}

fn commutes(op: Op) -> bool {
    matches!(op, Op::Evm(opcode) if opcode.commuted().is_some())
}
