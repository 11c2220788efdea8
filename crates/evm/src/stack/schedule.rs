//! Chooses the copies, swaps and pops between the instructions of a block, by a beam search.
//!
//! The order of the instructions is fixed before the search, as a list of [`SearchStep`]s. It has
//! the block's [expression trees](crate::trees) in order, each with its operands before its root.
//! What is open is how each instruction gets its operands. A value at its last use can be swapped
//! into place, or it can be copied and left behind as junk. Which is better shows only later, so
//! the search follows several choices at once.
//!
//! An operand is [*deferred*](super::plan) if it is an inner node of a tree, so that an earlier
//! step computes it. It is *pushable* if it can be put on top without a copy on the stack, as a
//! constant or a spilled value can.
//!
//! # Algorithm
//!
//! A [`BeamState`] is a stack together with the cost of the moves that led to it. The beam starts
//! with one state, the scheduler's stack. For each step:
//!
//! 1. Every state is expanded into one [`Successor`] for each sequence of moves that brings the
//!    operands to the top. [`super::moves`] proposes the sequences.
//! 2. Each successor is ranked by its cost plus a [heuristic](Scheduler::heuristic), which charges
//!    for junk and gives credit for copies that will be of use.
//! 3. The best few distinct stacks become the next beam. The [`TrailEntry`] of each records how it
//!    was reached.
//!
//! The search emits nothing while it runs. At the end of the block it adds to each state the cost
//! of leaving the block, takes the cheapest, and *commits* to it: it follows the trail back, and
//! emits the steps in order. The unit of cost is one `DUP` or `SWAP`. A `POP` costs a little less,
//! and pushing a long constant costs more.
//!
//! The search commits early, and starts again from the scheduler's stack, in these cases:
//!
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
//! last use of `b`, while `a` and `ret` are needed later. The state has two successors:
//!
//! ```text
//! moves        stack after SUB   cost   heuristic                        rank
//! DUP2 DUP4    a b ret d         2      3 live × -1.01 + 1 junk × 1.5     0.47
//! SWAP1 DUP3   a ret d           2      3 live × -1.01                   -1.03
//! ```
//!
//! The second is better, but the first is within [`BEAM_MARGIN`] of it, so both stay in the beam.
//! A live word counts -1.01: the push that it saves, and [`LIVE_COPY_BONUS`] to break ties.

use ferrosol_ir::tuning::backend::{
    BEAM_MARGIN, EXPENSIVE_PUSH_COST, INITIAL_WINDOW, JUNK_COST, LIVE_COPY_BONUS,
    MAX_COUNTED_CONSTANT_USES, MAX_JUNK_TOLERANT_HEIGHT, MAX_SHORT_BLOCK_INSTS, MAX_WINDOW,
    MIN_WINDOW, PREFETCH_HEADROOM, TOLERATED_JUNK_COST,
};
use ferrosol_ir::{InstData, Op, Origin, Terminator, Value};
use smallvec::SmallVec;

use super::plan::MOVE_COST;
use super::{Move, Moves, Scheduler, Stack, StackWord};

/// One level of the search.
#[derive(Clone, Copy)]
pub(super) enum SearchStep<'f> {
    /// A chance to put a value on top early, so that operands which are yet to be computed land
    /// above it. The search may also pass.
    Prefetch {
        value: Value,
        /// The origin of the code that needs the value.
        user: Origin,
    },
    /// An instruction, which needs its operands on top.
    Inst {
        inst: &'f InstData,
        /// Whether the instruction is a whole expression tree. No operands have then been lined up
        /// for it, so junk can be cleared before it without disturbing them.
        is_whole_tree: bool,
    },
    /// The operand of a branch or a switch, which must end up on top. The step removes it from the
    /// model of the stack but emits no `POP`, since the terminator takes it over.
    Condition(Value),
}

impl<'f> SearchStep<'f> {
    fn inst(self) -> Option<&'f InstData> {
        match self {
            SearchStep::Inst { inst, .. } => Some(inst),
            SearchStep::Prefetch { .. } | SearchStep::Condition(_) => None,
        }
    }
}

/// The values that a step wants on top of the stack, with the deepest first.
type WantedValues = SmallVec<[Value; 8]>;

/// A stack that the steps so far can lead to.
struct BeamState {
    /// The top of the stack. See [`Beam::hidden`].
    stack: Stack,
    /// The cost of the moves since the search started.
    cost: f32,
    /// The index in the trail of the last step that led here, or [`NO_ENTRY`].
    trail_end: usize,
}

/// An index that no trail has. It stands for the start of the search.
const NO_ENTRY: usize = usize::MAX;

/// How one step is carried out.
struct StepChoice {
    /// The moves that come before the instruction.
    moves: Moves,
    /// Whether the moves leave the two operands in reverse, for the commuted opcode.
    is_commuted: bool,
}

/// A candidate for the next beam.
struct Successor {
    /// Its `trail_end` is still that of the state that it comes from.
    state: BeamState,
    choice: StepChoice,
    /// The cost plus the heuristic. Lower is better.
    rank: f32,
}

/// A choice that has survived in the beam. The entries form a tree with parent pointers.
struct TrailEntry {
    /// The index of the entry for the step before, or [`NO_ENTRY`].
    previous: usize,
    step_index: usize,
    choice: StepChoice,
}

/// The state of the search since it last committed.
struct Beam {
    /// The best comes first. No two have the same stack.
    states: Vec<BeamState>,
    trail: Vec<TrailEntry>,
    /// How many words at the bottom of the scheduler's stack the states leave out.
    hidden: usize,
}

impl Beam {
    /// Starts a search from `stack`, or from a window at its top if it is tall.
    fn new(stack: &[StackWord]) -> Beam {
        let hidden = if stack.len() > MAX_WINDOW {
            stack.len() - INITIAL_WINDOW
        } else {
            0
        };
        Beam::with_hidden(stack, hidden)
    }

    fn with_hidden(stack: &[StackWord], hidden: usize) -> Beam {
        let start = BeamState {
            stack: Stack::from_slice(&stack[hidden..]),
            cost: 0.0,
            trail_end: NO_ENTRY,
        };
        Beam {
            states: vec![start],
            trail: Vec::new(),
            hidden,
        }
    }

    fn best(&self) -> &BeamState {
        &self.states[0]
    }

    /// Whether the states hold too much of the stack, or too little.
    fn needs_new_window(&self) -> bool {
        let window = self.best().stack.len();
        window > MAX_WINDOW || (self.hidden > 0 && window < MIN_WINDOW)
    }

    /// Replaces the states by at most `width` of the best `successors`, and empties that list.
    fn advance(&mut self, step_index: usize, successors: &mut Vec<Successor>, width: usize) {
        successors.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        let max_rank = successors[0].rank + BEAM_MARGIN;

        self.states.clear();
        for successor in successors.drain(..) {
            let mut state = successor.state;
            let is_near_best = self.states.is_empty() || successor.rank <= max_rank;
            let survives = is_near_best
                && self.states.len() < width
                && self.states.iter().all(|kept| kept.stack != state.stack);
            if survives {
                self.trail.push(TrailEntry {
                    previous: state.trail_end,
                    step_index,
                    choice: successor.choice,
                });
                state.trail_end = self.trail.len() - 1;
                self.states.push(state);
            }
        }
    }
}

/// One state that is being expanded by one step.
struct Expansion<'e> {
    state: &'e BeamState,
    step: SearchStep<'e>,
    wanted: &'e [Value],
    /// Where the results go.
    successors: &'e mut Vec<Successor>,
}

// Listing the steps.
impl<'a> Scheduler<'a> {
    /// Appends the steps of a whole expression tree.
    pub(super) fn add_root_steps(&self, root: &'a InstData, steps: &mut Vec<SearchStep<'a>>) {
        let first = steps.len();
        self.add_operand_steps(&operands(root), commutes(root.op), root.origin, steps);
        steps.push(SearchStep::Inst {
            inst: root,
            is_whole_tree: steps.len() == first,
        });

        // A long constant that is used again may be pushed once, beneath the tree, and then copied.
        if self.plan.options.optimize
            && let Some(value) = self.find_reused_constant(&steps[first..])
        {
            let user = root.origin;
            steps.insert(first, SearchStep::Prefetch { value, user });
        }
    }

    /// Finds an operand of the steps that is expensive to push, and has several uses in the block.
    /// The steps are listed before the search begins, so uses by earlier trees count too.
    fn find_reused_constant(&self, steps: &[SearchStep]) -> Option<Value> {
        let insts = steps.iter().filter_map(|step| step.inst());
        let mut operands = insts.flat_map(|inst| inst.args.iter().copied());
        operands.find(|&value| {
            self.remaining_uses[value] > 1 && self.plan.push_costs[value] > EXPENSIVE_PUSH_COST
        })
    }

    /// Appends the steps that compute the deferred values among `wanted`, from the deepest.
    ///
    /// Any other value that belongs beneath one of them gets a chance to be prefetched, unless the
    /// order does not matter because the user `is_commutative`.
    pub(super) fn add_operand_steps(
        &self,
        wanted: &[Value],
        is_commutative: bool,
        user: Origin,
        steps: &mut Vec<SearchStep<'a>>,
    ) {
        let plan = self.plan;
        let Some(last_deferred) = wanted.iter().rposition(|&value| plan.is_deferred(value)) else {
            return;
        };
        for &value in &wanted[..=last_deferred] {
            if plan.is_deferred(value)
                && let Some(inst) = plan.definition(value)
            {
                self.add_operand_steps(&operands(inst), commutes(inst.op), inst.origin, steps);
                steps.push(SearchStep::Inst {
                    inst,
                    is_whole_tree: false,
                });
            } else if !is_commutative {
                steps.push(SearchStep::Prefetch { value, user });
            }
        }
    }
}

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
        let mut beam = Beam::new(&self.stack);
        let mut successors = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            // Whether a frame is minimal can only be told from the whole stack.
            let needs_whole_stack = step
                .inst()
                .is_some_and(|inst| self.plan.needs_minimal_frame(inst));
            if beam.needs_new_window() || (needs_whole_stack && beam.hidden > 0) {
                self.commit(steps, &beam.trail, beam.best().trail_end);
                beam = if needs_whole_stack {
                    Beam::with_hidden(&self.stack, 0)
                } else {
                    Beam::new(&self.stack)
                };
            }

            self.take_step(steps, index, &mut beam, &mut successors);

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

        let trail_end = self.best_at_exit(&beam, exit_cost).trail_end;
        self.commit(steps, &beam.trail, trail_end);
    }

    /// Picks the state that is cheapest when the cost of leaving the block replaces the heuristic.
    fn best_at_exit<'b>(
        &self,
        beam: &'b Beam,
        exit_cost: impl Fn(&Self, &Stack) -> f32,
    ) -> &'b BeamState {
        if let [only] = &beam.states[..] {
            return only;
        }
        let total_cost = |state: &BeamState| {
            let mut whole_stack = Stack::from_slice(&self.stack[..beam.hidden]);
            whole_stack.extend_from_slice(&state.stack);
            state.cost + exit_cost(self, &whole_stack)
        };
        let (_, best) = crate::cheapest(&beam.states, |state| total_cost(state))
            .expect("the beam is never empty");
        best
    }

    /// Advances the beam by the step at `index`. `successors` is an empty buffer to work in.
    fn take_step(
        &mut self,
        steps: &[SearchStep<'a>],
        index: usize,
        beam: &mut Beam,
        successors: &mut Vec<Successor>,
    ) {
        let step = steps[index];
        let caller_saved = match step.inst() {
            Some(inst) => self.caller_saved_values(inst),
            None => Vec::new(),
        };
        let wanted: WantedValues = match step {
            SearchStep::Prefetch { .. } => WantedValues::new(),
            SearchStep::Inst { inst, .. } => {
                caller_saved.iter().copied().chain(operands(inst)).collect()
            }
            SearchStep::Condition(value) => WantedValues::from_slice(&[value]),
        };
        // From here on, a value with no remaining uses is one that this step may consume.
        for &value in &wanted[caller_saved.len()..] {
            self.remaining_uses[value] -= 1;
        }

        for state in &beam.states {
            self.expand(&mut Expansion {
                state,
                step,
                wanted: &wanted,
                successors,
            });
        }

        if let Some(call) = step.inst()
            && self.plan.needs_minimal_frame(call)
        {
            successors.retain(|successor| self.has_minimal_frame(&successor.state.stack, call));
            if successors.is_empty() {
                self.commit(steps, &beam.trail, beam.best().trail_end);
                self.emit_call_on_minimal_frame(call, &wanted, &caller_saved);
                *beam = Beam::new(&self.stack);
                return;
            }
        }

        // Spill stores after the step may reorder the stack, which the states do not model.
        let is_modelled = caller_saved.is_empty() && !self.spills_one_of_several_results(step);
        if is_modelled && !successors.is_empty() {
            beam.advance(index, successors, self.plan.beam_width);
            return;
        }

        // The step is emitted at once, on the best path that can take it, if there is one.
        let best = successors
            .drain(..)
            .min_by(|a, b| a.rank.total_cmp(&b.rank));
        let (trail_end, choice) = match best {
            Some(best) => (best.state.trail_end, best.choice),
            None => (beam.best().trail_end, push_each(&wanted)),
        };
        self.commit(steps, &beam.trail, trail_end);
        self.emit_step(step, &choice, &caller_saved);
        *beam = Beam::new(&self.stack);
    }

    fn spills_one_of_several_results(&self, step: SearchStep) -> bool {
        step.inst().is_some_and(|inst| {
            inst.results.len() > 1 && inst.results.iter().any(|result| self.is_spilled(result))
        })
    }

    /// Adds a successor for each way in which a state can take a step.
    fn expand(&self, expansion: &mut Expansion) {
        match expansion.step {
            SearchStep::Prefetch { value, .. } => self.expand_prefetch(expansion, value),
            SearchStep::Inst { inst, .. } if matches!(inst.op, Op::DebugEnd(_)) => {
                // It only keeps its operand alive up to here, and does not need it on top.
                self.add_successor(expansion, Moves::new(), false);
            }
            SearchStep::Inst { is_whole_tree, .. } => self.expand_use(expansion, is_whole_tree),
            SearchStep::Condition(_) => self.expand_use(expansion, true),
        }
    }

    /// Tries to do nothing, to copy the value to the top, and to swap it there.
    fn expand_prefetch(&self, expansion: &mut Expansion, value: Value) {
        let stack = &expansion.state.stack;
        let depth = self.copy_depth(stack, value);
        let is_pushable = self.is_pushable(value);
        let is_last_use = self.remaining_uses[value] == 1 && !is_pushable;

        self.add_successor(expansion, Moves::new(), false);

        let has_room = stack.len() + PREFETCH_HEADROOM < self.reach();
        let is_available = is_pushable || depth.is_some();
        let is_in_place = is_last_use && depth == Some(0);
        if has_room && is_available && !is_in_place {
            self.add_successor(expansion, Moves::from_slice(&[Move::Push(value)]), false);
        }

        if is_last_use && let Some(depth @ 1..) = depth {
            self.add_successor(expansion, Moves::from_slice(&[Move::Swap(depth)]), false);
        }
    }

    /// Expands a step that takes operands, after clearing more or less junk first.
    ///
    /// If it `may_make_room`, it also clears junk while a live value is near the limit of reach.
    fn expand_use(&self, expansion: &mut Expansion, may_make_room: bool) {
        let wanted = expansion.wanted;
        let successor_count = expansion.successors.len();
        let mut stack = Stack::from_slice(&expansion.state.stack);
        let mut clearing = Moves::new();

        // First clear only what has to go.
        while (may_make_room && self.is_crowded(&stack)) || self.has_too_much_junk(&stack, wanted) {
            if !self.clear_nearest_junk(&mut stack, wanted, &mut clearing) {
                break;
            }
        }
        self.add_arrangements(expansion, &clearing, &stack);

        // Junk on top needs no swap, so popping all of that is worth a try too.
        let has_junk_on_top =
            |stack: &Stack| stack.last().is_some_and(|&top| self.is_junk(top, wanted));
        if has_junk_on_top(&stack) {
            while has_junk_on_top(&stack) {
                self.clear_nearest_junk(&mut stack, wanted, &mut clearing);
            }
            self.add_arrangements(expansion, &clearing, &stack);
        }

        // If an operand is still out of reach, each word that is cleared brings it nearer.
        while expansion.successors.len() == successor_count
            && self.clear_nearest_junk(&mut stack, wanted, &mut clearing)
        {
            self.add_arrangements(expansion, &clearing, &stack);
        }
    }

    /// Adds a successor for each arrangement of the operands on `stack`, which is the state's stack
    /// after the moves of `clearing`.
    fn add_arrangements(&self, expansion: &mut Expansion, clearing: &Moves, stack: &Stack) {
        let wanted = expansion.wanted;
        let is_commutative = expansion.step.inst().is_some_and(|inst| commutes(inst.op));
        let mut add_order = |order: &[Value], is_commuted: bool| {
            self.for_each_arrangement(stack, order, &mut |arranging| {
                let moves = clearing.iter().copied().chain(arranging).collect();
                self.add_successor(expansion, moves, is_commuted);
            });
        };

        add_order(wanted, false);
        if is_commutative && wanted[0] != wanted[1] {
            add_order(&[wanted[1], wanted[0]], true);
        }
    }

    /// Simulates the moves and then the step on a copy of the state, and ranks the result.
    fn add_successor(&self, expansion: &mut Expansion, moves: Moves, is_commuted: bool) {
        let mut stack = Stack::from_slice(&expansion.state.stack);
        let cost = expansion.state.cost + self.simulate_moves(&mut stack, &moves);

        match expansion.step {
            SearchStep::Prefetch { .. } => {}
            SearchStep::Inst { inst, .. } if matches!(inst.op, Op::DebugEnd(_)) => {}
            SearchStep::Inst { inst, .. } => {
                stack.truncate(stack.len() - expansion.wanted.len());
                let results = inst.results.iter();
                stack.extend(results.filter(|&result| !self.is_spilled(result)).map(Some));
            }
            SearchStep::Condition(_) => {
                stack.pop();
            }
        }

        expansion.successors.push(Successor {
            rank: cost + self.heuristic(&stack),
            state: BeamState {
                stack,
                cost,
                trail_end: expansion.state.trail_end,
            },
            choice: StepChoice { moves, is_commuted },
        });
    }

    /// Estimates what the words of a stack will cost from here on. A saving is negative.
    ///
    /// Every copy of a live value counts as one push saved. That is too generous for the one copy
    /// that a value must have if it is not pushable, but all states have that copy, so their order
    /// is not affected.
    ///
    /// Each word is judged by itself. A surplus copy therefore earns as much as the first, and is
    /// charged as junk only after the value's last use. This favours needless copies of an
    /// expensive constant, whose credit far exceeds the cost of a `DUP`.
    fn heuristic(&self, stack: &Stack) -> f32 {
        let junk_cost = self.junk_cost(stack.len());
        let estimate = |word: &StackWord| {
            let Some(value) = *word else {
                return junk_cost;
            };
            let uses = self.remaining_uses[value];
            let push_cost = self.plan.push_costs[value];
            if uses == 0 {
                junk_cost
            } else if push_cost > EXPENSIVE_PUSH_COST {
                // Either each use copies the constant and it ends as junk, or one use consumes it.
                let saved = (push_cost - MOVE_COST) * uses.min(MAX_COUNTED_CONSTANT_USES) as f32;
                (junk_cost - saved).min(-push_cost)
            } else {
                -push_cost - LIVE_COPY_BONUS
            }
        };
        stack.iter().map(estimate).sum()
    }

    /// What a dead word costs in the current block, on a stack of the given height.
    ///
    /// Even where junk may stay for good, it pushes live values out of reach on a tall stack. That
    /// does not matter if the block is short and control never leaves it for another.
    fn junk_cost(&self, height: usize) -> f32 {
        let block = &self.plan.function.blocks[self.block];
        let ends_soon = block.terminator == Terminator::Unreachable
            && block.insts.len() <= MAX_SHORT_BLOCK_INSTS;
        let is_low = height <= MAX_JUNK_TOLERANT_HEIGHT;
        if self.plan.tolerates_junk[self.block] && (is_low || ends_soon) {
            TOLERATED_JUNK_COST
        } else {
            JUNK_COST
        }
    }
}

// Emitting what the search has chosen.
impl<'a> Scheduler<'a> {
    /// Emits the steps on the path from the start of the search to the entry `trail_end`.
    fn commit(&mut self, steps: &[SearchStep<'a>], trail: &[TrailEntry], trail_end: usize) {
        let backwards: Vec<&TrailEntry> =
            std::iter::successors(trail.get(trail_end), |entry| trail.get(entry.previous))
                .collect();
        for entry in backwards.into_iter().rev() {
            self.emit_step(steps[entry.step_index], &entry.choice, &[]);
        }
    }

    fn emit_step(&mut self, step: SearchStep<'a>, choice: &StepChoice, caller_saved: &[Value]) {
        self.set_location(match step {
            SearchStep::Prefetch { user, .. } => user,
            SearchStep::Inst { inst, .. } => inst.origin,
            SearchStep::Condition(_) => self.plan.function.blocks[self.block].origin,
        });
        for &stack_move in &choice.moves {
            self.emit_move(stack_move);
        }
        match step {
            SearchStep::Prefetch { .. } => {}
            SearchStep::Inst { inst, .. } => self.emit_inst(inst, choice.is_commuted, caller_saved),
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

/// An opcode has its first operand on top, whereas a call has its first argument deepest.
fn operands(inst: &InstData) -> WantedValues {
    if let Op::Call(_) = inst.op {
        WantedValues::from_slice(&inst.args)
    } else {
        inst.args.iter().rev().copied().collect()
    }
}

/// Whether the two operands may come in either order, as those of `ADD` may, or of `LT` if it
/// becomes `GT`.
fn commutes(op: Op) -> bool {
    matches!(op, Op::Evm(opcode) if opcode.commuted().is_some())
}
