//! Chooses the copies, swaps and pops between the instructions of a block, by a beam search.
//!
//! The order of the instructions is fixed before the search, as a list of [`SearchStep`]s. What is
//! open is how each instruction gets its operands. A value at its last use can be swapped into
//! place, or it can be copied and left behind as junk. Which is better shows only later, so the
//! search follows several choices at once.
//!
//! An operand is *pushable* if it can be put on top without a copy on the stack, as a constant or a
//! spilled value can.
//!
//! # Algorithm
//!
//! A [`BeamState`] is a stack together with the cost of the moves that led to it. The beam starts
//! with one state, the scheduler's stack. For each step:
//!
//! 1. Every state gets one [`Candidate`] for each sequence of moves that brings the operands to the
//!    top. [`super::moves`] proposes the sequences.
//! 2. Each candidate is ranked by its cost plus a [heuristic](super::heuristic), which charges for
//!    junk and gives credit for copies that will be of use.
//! 3. The best few distinct stacks become the next beam. A trail records how each was reached.
//!
//! Most steps leave a state only one sensible choice: to take the operands that lie on top, and to
//! push the others. If that holds for all states, they advance in place and are not ranked.
//! While there is only one state, such steps are emitted at once, and no search runs at all.
//!
//! The search emits nothing while it runs. At the end of the block it adds to each state the cost
//! of leaving the block, takes the cheapest, and *commits* to it: it follows the trail back, and
//! emits the steps in order. The unit of cost is one `DUP` or `SWAP`. A `POP` costs a little less,
//! and pushing a long constant costs more.
//!
//! The search commits early, and starts again from the scheduler's stack, in these cases:
//!
//! - Only one state is left.
//! - The step does something that the states do not model. It stores one of several results to a
//!   spill slot, or it keeps spilled values on the stack during a recursive call, which would
//!   overwrite their slots.
//! - No state can take the step. The operands are then pushed one by one, which spills those that
//!   are out of reach. If the step is a call that needs a *minimal frame*, with no junk or second
//!   copy beneath its arguments, the whole stack is shuffled instead.
//! - The states hold only a window at the top of a tall stack, so that a step takes the same time
//!   at any height. Either the top has moved too far for that window, or the step needs a minimal
//!   frame and so has to see the whole stack.
//!
//! # Soundness
//!
//! Ranks and pruning affect only the cost of the code, because every path is correct. Each sequence
//! of moves leaves the operands on top, and keeps a copy of every live value that is not pushable.
//! No step relies on an earlier one to have lined up its operands: it looks for them on the stack,
//! and needs no moves if they are in place.
//!
//! The scheduler's stack and spill set do not change between commits, so a trail is replayed from
//! the stack on which it was found. The counts of remaining uses do advance with the search. They
//! are the same for all states, and the replay does not read them.
//!
//! # Example
//!
//! The stack is `a b ret`, and the step is `d = sub a, b`, which wants `b a` on top. This is the
//! last use of `b`, while `a` and `ret` are needed later. The state has two candidates:
//!
//! ```text
//! moves        stack after SUB   cost   heuristic                        rank
//! DUP2 DUP4    a b ret d         2      3 live × -1.01 + 1 junk × 1.2     0.17
//! SWAP1 DUP3   a ret d           2      3 live × -1.01                   -1.03
//! ```
//!
//! The second is better, but the first is within [`BEAM_MARGIN`] of it, so both stay in the beam.
//! A live word counts -1.01: the push that it saves, and a little more to break ties.

use ferrosol_ir::tuning::backend::{BEAM_MARGIN, COLD_BEAM_DIVISOR, PREFETCH_HEADROOM};
use ferrosol_ir::{InstData, Op, Value};

use super::beam::{Beam, BeamState, Candidate, StepChoice, hidden_words};
use super::moves::Demand;
use super::steps::{SearchStep, WantedValues, commutes};
use super::{Move, Scheduler, Stack, StackWord};

// The search.
impl<'a> Scheduler<'a> {
    /// Searches for the cheapest moves between the steps, and emits the code.
    ///
    /// `exit_cost` says what it would take to leave the block with a given stack.
    pub(super) fn schedule(
        &mut self,
        steps: &[SearchStep<'a>],
        exit_cost: impl Fn(&Self, &Stack) -> f32,
    ) {
        let mut beam = std::mem::take(&mut self.beam);
        self.lined_up.clear();
        for (index, &step) in steps.iter().enumerate() {
            match step {
                SearchStep::KeepConstant { value, .. } => {
                    self.prepare_beam(steps, step, &mut beam);
                    self.offer_to_keep(value, &mut beam);
                    self.advance(step, index, &mut beam);
                }
                SearchStep::LineUp { user, count } => {
                    self.prepare_beam(steps, step, &mut beam);
                    self.offer_to_line_up(user, count, &mut beam);
                    self.advance(step, index, &mut beam);
                }
                SearchStep::Inst(_) | SearchStep::Condition(_) => {
                    self.use_operands(steps, index, &mut beam);
                }
            }
            if beam.states.len() == 1 {
                self.commit(steps, &mut beam, 0);
            }

            // From here on, a recursive call has to save these results if they are spilled.
            if let Some(inst) = step.inst() {
                for result in inst.results.iter() {
                    self.undefined.remove(result.index());
                }
            }
            self.check_progress();
            if self.has_given_up {
                return;
            }
        }

        if !beam.is_idle() {
            let best = self.best_at_exit(&beam, exit_cost);
            self.commit(steps, &mut beam, best);
        }
        self.beam = beam;
    }

    /// Makes sure that a search is running, and that it sees enough of the stack for `step`.
    fn prepare_beam(&mut self, steps: &[SearchStep<'a>], step: SearchStep, beam: &mut Beam) {
        let scale = self.plan.window_scale();
        // Whether a frame is minimal can only be told from the whole stack.
        let needs_whole_stack = self.needs_minimal_frame(step);
        if !beam.is_idle()
            && (beam.needs_new_window(scale) || (needs_whole_stack && beam.hidden > 0))
        {
            self.commit(steps, beam, 0);
        }
        if beam.is_idle() {
            let hidden = if needs_whole_stack {
                0
            } else {
                hidden_words(self.stack.len(), scale)
            };
            beam.start(&self.stack, hidden);
        }
        beam.candidates.clear();
    }

    fn needs_minimal_frame(&self, step: SearchStep) -> bool {
        step.inst()
            .is_some_and(|inst| self.plan.needs_minimal_frame(inst))
    }

    /// Picks the state that is cheapest when the cost of leaving the block replaces the heuristic.
    fn best_at_exit(&self, beam: &Beam, exit_cost: impl Fn(&Self, &Stack) -> f32) -> usize {
        let total_cost = |state: &BeamState| {
            let mut whole_stack = Stack::from_slice(&self.stack[..beam.hidden]);
            whole_stack.extend_from_slice(&state.stack);
            state.cost + exit_cost(self, &whole_stack)
        };
        let indices = 0..beam.states.len();
        let (_, best) = crate::cheapest(indices, |&index| total_cost(&beam.states[index]))
            .expect("the beam is never empty");
        best
    }

    /// Advances the beam by the step at `index`, which is an instruction or a condition.
    fn use_operands(&mut self, steps: &[SearchStep<'a>], index: usize, beam: &mut Beam) {
        let step = steps[index];
        let mut wanted = match step {
            SearchStep::Inst(inst) => self.operands(inst),
            SearchStep::Condition(value) => WantedValues::from_slice(&[value]),
            _ => unreachable!("the step takes no operands"),
        };
        let mut caller_saved = Vec::new();
        if let Some(inst) = step.inst() {
            caller_saved = self.caller_saved_values(inst);
            self.release_lined_up(inst);
        }
        // From here on, a value with no remaining uses is one that this step may consume.
        for &value in &wanted {
            self.remaining_uses[value] -= 1;
        }
        if step.inst().is_some_and(only_keeps_alive) {
            return self.pass_over(step, index, beam);
        }
        if !caller_saved.is_empty() {
            wanted.insert_from_slice(0, &caller_saved);
        }

        let demand = Demand {
            wanted: &wanted,
            is_commutative: step.inst().is_some_and(|inst| commutes(inst.op)),
        };
        if beam.is_idle() && !self.needs_minimal_frame(step) {
            let hidden = hidden_words(self.stack.len(), self.plan.window_scale());
            if let Some(choice) = self.obvious_choice(&self.stack[hidden..], &demand) {
                return self.emit_step(step, &choice, &[]);
            }
        }

        self.prepare_beam(steps, step, beam);
        for (state, BeamState { stack, .. }) in beam.states.iter().enumerate() {
            self.for_each_choice(stack, &demand, &mut |choice| {
                beam.candidates.push(Candidate { state, choice });
            });
        }
        if let Some(call) = step.inst()
            && matches!(call.op, Op::Call(_))
        {
            self.drop_unfit_calls(call, wanted.len(), beam);
        }

        let needs_no_move = |candidate: &Candidate| candidate.choice.moves.is_empty();
        if step.inst().is_some_and(|inst| self.takes_gas_last(inst))
            && beam.candidates.iter().any(needs_no_move)
        {
            // No move may part a `GAS` from its call.
            beam.candidates.retain(needs_no_move);
        }

        // Spill stores after the step may reorder the stack, which the states do not model.
        let is_modelled = caller_saved.is_empty() && !self.spills_one_of_several_results(step);
        if is_modelled && !beam.candidates.is_empty() {
            self.advance(step, index, beam);
        } else {
            self.emit_at_once(steps, index, &wanted, &caller_saved, beam);
        }
    }

    /// Lets every state take a step that leaves the stack as it is.
    fn pass_over(&mut self, step: SearchStep<'a>, index: usize, beam: &mut Beam) {
        if beam.is_idle() {
            return self.emit_step(step, &StepChoice::default(), &[]);
        }
        beam.candidates.clear();
        for state in 0..beam.states.len() {
            let choice = StepChoice::default();
            beam.candidates.push(Candidate { state, choice });
            beam.states[state].trail_end = beam.record(index, state);
        }
    }

    /// Drops the candidates that leave the wrong words beneath the operands of a call: a spare copy
    /// of its return address, or more than a minimal frame where that is needed.
    fn drop_unfit_calls(&self, call: &InstData, operand_count: usize, beam: &mut Beam) {
        let needs_minimal_frame = self.plan.needs_minimal_frame(call);
        if !needs_minimal_frame && !self.passes_continuation_first(call) {
            return;
        }
        beam.candidates.retain(|candidate| {
            let mut frame = Stack::from_slice(&beam.states[candidate.state].stack);
            self.simulate_moves(&mut frame, &candidate.choice.moves);
            frame.truncate(frame.len() - operand_count);
            let is_too_large =
                needs_minimal_frame && self.minimal_frame(&frame).len() < frame.len();
            !is_too_large && !frame.contains(&Some(self.plan.continuation))
        });
    }

    /// Commits to the best path that can take the step at `index`, if there is one, and emits that
    /// step too.
    fn emit_at_once(
        &mut self,
        steps: &[SearchStep<'a>],
        index: usize,
        wanted: &[Value],
        caller_saved: &[Value],
        beam: &mut Beam,
    ) {
        let step = steps[index];
        let by_cost = |candidate: &Candidate| {
            let state = &beam.states[candidate.state];
            let mut stack = Stack::from_slice(&state.stack);
            let cost = state.cost + self.simulate_moves(&mut stack, &candidate.choice.moves);
            cost + self.heuristic(&stack[..stack.len() - wanted.len()])
        };
        let best = crate::cheapest(beam.candidates.drain(..), by_cost);

        if let Some((_, best)) = best {
            self.commit(steps, beam, best.state);
            self.emit_step(step, &best.choice, caller_saved);
        } else {
            self.commit(steps, beam, 0);
            match step.inst() {
                Some(call) if self.plan.needs_minimal_frame(call) => {
                    self.emit_call_on_minimal_frame(call, wanted, caller_saved);
                }
                _ => self.emit_step(step, &push_each(wanted), caller_saved),
            }
        }
    }

    fn spills_one_of_several_results(&self, step: SearchStep) -> bool {
        step.inst().is_some_and(|inst| {
            inst.results.len() > 1 && inst.results.iter().any(|result| self.is_spilled(result))
        })
    }

    /// Replaces the states by those that the best candidates lead to.
    fn advance(&self, step: SearchStep, index: usize, beam: &mut Beam) {
        let mut candidates = beam.candidates.iter().enumerate();
        let has_no_choice = beam.candidates.len() == beam.states.len()
            && candidates.all(|(position, candidate)| candidate.state == position);
        if has_no_choice {
            for position in 0..beam.states.len() {
                let state = &mut beam.states[position];
                let choice = &beam.candidates[position].choice;
                state.cost += self.simulate_step(&mut state.stack, step, choice);
                beam.states[position].trail_end = beam.record(index, position);
            }
            return;
        }

        self.rank_candidates(step, beam);
        let max_rank = beam.ranking[0].0 + BEAM_MARGIN;
        let width = self.beam_width();
        for position in 0..beam.ranking.len() {
            let (rank, candidate_index) = beam.ranking[position];
            if position > 0 && (rank > max_rank || beam.next_states.len() == width) {
                break;
            }
            let candidate = &beam.candidates[candidate_index];
            let parent = &beam.states[candidate.state];
            let mut stack = Stack::from_slice(&parent.stack);
            let cost = parent.cost + self.simulate_step(&mut stack, step, &candidate.choice);
            if beam.next_states.iter().all(|kept| kept.stack != stack) {
                let trail_end = beam.record(index, candidate_index);
                beam.next_states.push(BeamState {
                    stack,
                    cost,
                    trail_end,
                });
            }
        }
        std::mem::swap(&mut beam.states, &mut beam.next_states);
        beam.next_states.clear();
    }

    /// Ranks each candidate by its cost plus the heuristic. Lower is better.
    fn rank_candidates(&self, step: SearchStep, beam: &mut Beam) {
        beam.ranking.clear();
        let mut stack = Stack::new();
        for (index, candidate) in beam.candidates.iter().enumerate() {
            let state = &beam.states[candidate.state];
            stack.clear();
            stack.extend_from_slice(&state.stack);
            let cost = state.cost + self.simulate_step(&mut stack, step, &candidate.choice);
            beam.ranking.push((cost + self.heuristic(&stack), index));
        }
        beam.ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    /// Applies the moves and then the step to a model of the stack. Returns the cost of the moves.
    fn simulate_step(&self, stack: &mut Stack, step: SearchStep, choice: &StepChoice) -> f32 {
        let cost = self.simulate_moves(stack, &choice.moves);
        match step {
            SearchStep::KeepConstant { .. } | SearchStep::LineUp { .. } => {}
            SearchStep::Inst(inst) => {
                stack.truncate(stack.len() - self.operand_count(inst));
                for result in inst.results.iter() {
                    if !self.is_spilled(result) {
                        stack.push(Some(result));
                    }
                }
            }
            SearchStep::Condition(_) => {
                stack.pop();
            }
        }
        cost
    }

    /// How many states the search keeps in the current block.
    fn beam_width(&self) -> usize {
        if self.frequency() == 0.0 {
            self.plan.beam_width.div_ceil(COLD_BEAM_DIVISOR)
        } else {
            self.plan.beam_width
        }
    }
}

// The steps that a state may also pass.
impl<'a> Scheduler<'a> {
    /// Lets each state push a constant that it does not have yet, or pass.
    fn offer_to_keep(&self, value: Value, beam: &mut Beam) {
        for (state, BeamState { stack, .. }) in beam.states.iter().enumerate() {
            let mut add = |choice| beam.candidates.push(Candidate { state, choice });
            add(StepChoice::default());

            let buried_junk = stack.iter().take_while(|&&word| self.is_junk(word, &[]));
            let has_room =
                stack.len() - buried_junk.count() + PREFETCH_HEADROOM < self.short_reach();
            if has_room && self.remaining_uses[value] > 1 && !stack.contains(&Some(value)) {
                add(push_each(&[value]));
            }
        }
    }

    /// Lets each state put the first `count` operands of `user` on top, or pass.
    fn offer_to_line_up(&mut self, user: &'a InstData, count: usize, beam: &mut Beam) {
        self.release_lined_up(user);
        let operands = self.operands(user);
        let (wanted, later) = operands.split_at(count);

        // If the next operand only copies from the stack, nothing is gained by waiting for it.
        let mut leaves = WantedValues::new();
        self.add_stacked_leaves(&later[..1], &mut leaves);
        let may_pay_to_wait = leaves.iter().any(|&leaf| self.is_used_up(leaf, &leaves));
        self.add_stacked_leaves(&later[1..], &mut leaves);
        let is_required = self.precedes_gas(user, count);
        let headroom = PREFETCH_HEADROOM + later.len() - 1;

        let demand = Demand {
            wanted,
            is_commutative: false,
        };
        // The operands count as used while they are arranged, so that last uses can be consumed.
        for &value in wanted {
            self.remaining_uses[value] -= 1;
        }
        for (state, BeamState { stack, .. }) in beam.states.iter().enumerate() {
            let candidate_count = beam.candidates.len();
            let mut add = |choice| beam.candidates.push(Candidate { state, choice });
            let spare_depth = self.spare_depth(stack, &leaves).saturating_sub(headroom);
            self.for_each_choice(stack, &demand, &mut |choice| {
                let pushes = choice.moves.iter().filter(|m| matches!(m, Move::Push(_)));
                if pushes.count() <= spare_depth {
                    add(choice);
                }
            });
            let has_no_choice = beam.candidates.len() == candidate_count;
            if !is_required && (may_pay_to_wait || has_no_choice) {
                let choice = StepChoice::default();
                beam.candidates
                    .insert(candidate_count, Candidate { state, choice });
            }
        }
        if beam.candidates.is_empty() {
            // An operand is out of reach, and emitting this spills it.
            let choice = push_each(wanted);
            beam.candidates.push(Candidate { state: 0, choice });
        }
        for &value in wanted {
            self.remaining_uses[value] += 1;
            self.lined_up.push((user, value));
        }
    }

    /// How many words can be pushed before one of the `values` is out of reach.
    fn spare_depth(&self, stack: &[StackWord], values: &[Value]) -> usize {
        let spare_depth = |&value: &Value| match self.copy_depth(stack, value) {
            Some(depth) => self.reach() - 1 - depth,
            None => 0,
        };
        values.iter().map(spare_depth).min().unwrap_or(usize::MAX)
    }

    /// Lets the operands that have been lined up for `user` be consumed.
    fn release_lined_up(&mut self, user: &InstData) {
        let is_for_user = |entry: &mut (&InstData, Value)| std::ptr::eq(entry.0, user);
        while self.lined_up.pop_if(is_for_user).is_some() {}
    }
}

// Emitting what the search has chosen.
impl<'a> Scheduler<'a> {
    /// Emits the steps on the path from the start of the search to the state with this index, and
    /// ends that search.
    fn commit(&mut self, steps: &[SearchStep<'a>], beam: &mut Beam, state: usize) {
        let mut next = beam.reverse_path(beam.states[state].trail_end);
        while let Some(entry) = beam.trail.get(next) {
            self.emit_step(steps[entry.step_index], &entry.choice, &[]);
            next = entry.previous;
        }
        beam.stop();
    }

    fn emit_step(&mut self, step: SearchStep<'a>, choice: &StepChoice, caller_saved: &[Value]) {
        self.set_location(match step {
            SearchStep::KeepConstant { user, .. } => user,
            SearchStep::LineUp { user: inst, .. } | SearchStep::Inst(inst) => inst.origin,
            SearchStep::Condition(_) => self.plan.function.blocks[self.block].origin,
        });
        for &stack_move in &choice.moves {
            self.emit_move(stack_move);
        }
        match step {
            SearchStep::KeepConstant { .. } | SearchStep::LineUp { .. } => {}
            SearchStep::Inst(inst) => self.emit_inst(inst, choice.is_commuted, caller_saved),
            SearchStep::Condition(_) => {
                self.stack.pop();
            }
        }
    }

    /// Shuffles the whole stack into a minimal frame with `wanted` on top, and emits the call.
    fn emit_call_on_minimal_frame(
        &mut self,
        call: &InstData,
        wanted: &[Value],
        caller_saved: &[Value],
    ) {
        let mut target = self.minimal_frame(&self.stack);
        target.extend(wanted.iter().copied().map(Some));
        self.set_location(call.origin);
        self.emit_shuffle(&target);
        self.emit_inst(call, false, caller_saved);
    }
}

/// The choice of last resort. Emitting it spills the operands that are out of reach.
fn push_each(wanted: &[Value]) -> StepChoice {
    StepChoice {
        moves: wanted.iter().map(|&value| Move::Push(value)).collect(),
        is_commuted: false,
    }
}

/// The end of a variable's scope keeps its operand alive up to there, but does not need it on top.
fn only_keeps_alive(inst: &InstData) -> bool {
    matches!(inst.op, Op::DebugEnd(_))
}
