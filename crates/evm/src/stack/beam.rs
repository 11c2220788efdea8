//! The data of the [beam search](super::schedule): the stacks that it follows, and the choices that
//! have led to them.

use ferrosol_ir::tuning::backend::{INITIAL_WINDOW, MAX_WINDOW, MIN_WINDOW};

use super::{Moves, Stack, StackWord};

/// An index that no trail has. It stands for the start of the search.
const NO_ENTRY: usize = usize::MAX;

/// A stack that the steps so far can lead to.
pub(super) struct BeamState {
    /// The top of the stack. See [`Beam::hidden`].
    pub stack: Stack,
    /// The cost of the moves since the search started.
    pub cost: f32,
    /// The index in the trail of the last choice that led here, or [`NO_ENTRY`].
    pub trail_end: usize,
}

/// How one step is carried out.
#[derive(Default)]
pub(super) struct StepChoice {
    /// The moves that come before the instruction.
    pub moves: Moves,
    /// Whether the moves leave the two operands in reverse, for the commuted opcode.
    pub is_commuted: bool,
}

/// A way in which one state can take the next step.
pub(super) struct Candidate {
    /// The index of the state in the beam.
    pub state: usize,
    pub choice: StepChoice,
}

/// A choice that has survived in the beam. The entries form a tree with parent pointers.
pub(super) struct TrailEntry {
    /// The index of the entry for the step before, or [`NO_ENTRY`].
    pub previous: usize,
    pub step_index: usize,
    pub choice: StepChoice,
}

/// The state of the search since it last committed. One beam serves all the blocks of a walk, so
/// that its buffers are allocated once.
#[derive(Default)]
pub(super) struct Beam {
    /// The one that was best when they were last ranked comes first.
    pub states: Vec<BeamState>,
    pub trail: Vec<TrailEntry>,
    /// How many words at the bottom of the scheduler's stack the states leave out.
    pub hidden: usize,

    /// The ways to take the current step.
    pub candidates: Vec<Candidate>,
    /// The rank and the index of each candidate, with the best first.
    pub ranking: Vec<(f32, usize)>,
    /// The states after the current step, while they are being made.
    pub next_states: Vec<BeamState>,
}

/// How many words at the bottom of a stack of this height a search leaves out. The bounds on the
/// window that it sees are multiplied by `scale`.
pub(super) fn hidden_words(height: usize, scale: usize) -> usize {
    if height > MAX_WINDOW * scale {
        height - INITIAL_WINDOW * scale
    } else {
        0
    }
}

impl Beam {
    /// Whether no search is running, so that the scheduler's own stack is up to date.
    pub(super) fn is_idle(&self) -> bool {
        self.states.is_empty()
    }

    pub(super) fn stop(&mut self) {
        self.states.clear();
        self.trail.clear();
    }

    /// Starts a search from `stack`, without so many `hidden` words at its bottom.
    pub(super) fn start(&mut self, stack: &[StackWord], hidden: usize) {
        self.hidden = hidden;
        self.states.push(BeamState {
            stack: Stack::from_slice(&stack[hidden..]),
            cost: 0.0,
            trail_end: NO_ENTRY,
        });
    }

    /// Whether the states hold too much of the stack, or too little.
    pub(super) fn needs_new_window(&self, scale: usize) -> bool {
        let window = self.states[0].stack.len();
        window > MAX_WINDOW * scale || (self.hidden > 0 && window < MIN_WINDOW * scale)
    }

    /// Adds the choice of a candidate to the trail, and returns the index of the new entry.
    pub(super) fn record(&mut self, step_index: usize, candidate: usize) -> usize {
        let candidate = &mut self.candidates[candidate];
        self.trail.push(TrailEntry {
            previous: self.states[candidate.state].trail_end,
            step_index,
            choice: std::mem::take(&mut candidate.choice),
        });
        self.trail.len() - 1
    }

    /// Turns round the path that ends at the entry `trail_end`, so that each entry points to the
    /// one after it, and returns the index of the first. The search must stop afterwards.
    pub(super) fn reverse_path(&mut self, trail_end: usize) -> usize {
        let mut next = NO_ENTRY;
        let mut current = trail_end;
        while let Some(entry) = self.trail.get_mut(current) {
            let previous = std::mem::replace(&mut entry.previous, next);
            next = current;
            current = previous;
        }
        next
    }
}
