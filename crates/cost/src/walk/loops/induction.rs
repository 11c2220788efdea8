//! Finds a symbolic state that holds at the start of every iteration of a loop.
//!
//! The *tracked words* are the stack and the cells of memory that are known on entry. A hypothesis
//! gives each of them a [`WordChange`], which says what it is after `k` iterations if it was `x` on
//! entry. From the strongest to the weakest, the changes are:
//!
//! ```text
//! Step(s)     x + s * k
//! Grows       x + g, where the new atom g >= 0 is the growth so far
//! Arbitrary   a new atom
//! Clobbered   forgotten, which can happen only to a cell of memory
//! ```
//!
//! A hypothesis also has linear invariants over `k`, and may have a constant bound on `k`. All of
//! it holds for `k = 0` by construction. A trial assumes it for `k`, runs the body, and checks it
//! for `k + 1`. Changes that fail are weakened, invariants and bounds that fail are dropped, and
//! the trial is repeated until nothing fails. Only that last trial is used, so soundness does not
//! depend on how its hypothesis was found. Assuming all candidates and dropping those that are
//! refuted is the Houdini algorithm (Flanagan and Leino, 2001).
//!
//! A word equals its sum only modulo 2^256, so some invariants say that a word does not wrap
//! around. Others are needed where the loop's test alone says nothing about order:
//!
//! ```text
//! for (uint i = 0; i != n; ++i) { body }
//!
//! trial 1   i = k. The back edge only knows n - k != 0, which suggests the invariant n - k >= 0.
//! trial 2   Assume n - k >= 0. With n - k != 0 that gives n - k - 1 >= 0,
//!           which is the invariant for k + 1, and also the bound on k.
//! ```
//!
//! The trials end, because only two events strengthen the hypothesis, and each happens finitely
//! often. A `!=` test may suggest a new invariant, and the number of those is capped. A word that
//! every iteration divides may suggest a bound on `k`, which is at most 256, and no bound is tried
//! twice. Every other trial but the last drops something or weakens a change, and the lattice of
//! changes has finite height. The step budget also limits the trials.

use super::{EnteredLoop, IterationStart, LoopTrial, WordChange, first_back_edge_facts, shrinking};
use crate::memory::{KnownMemory, MemoryCell};
use crate::polynomial::{Polynomial, Variable};
use crate::prover::fact_lists::{FactRole, Facts};
use crate::prover::sum::{Atom, Sum};
use crate::prover::words::{AtomOrigin, Word, WordTable};
use crate::prover::{Prover, headroom};
use crate::state::WalkState;
use crate::walk::{Walk, WalkError};

/// A loop is assumed to run fewer than 2^32 iterations, so its counter has this many bits.
const COUNTER_BITS: u32 = 32;
/// The width of a word's total growth in an outermost loop. It is 18 bits less than that of a
/// [narrow](Prover::is_narrow) sum, so that an address made from a grown pointer is still narrow.
const MAX_GROWTH_BITS: u32 = 232;
/// How much narrower the total growth in a loop must be than that in the loop around it. The outer
/// loop repeats the inner growth up to 2^32 times, and 8 more bits allow for adding other amounts.
const GROWTH_BITS_PER_NESTING: u32 = COUNTER_BITS + 8;
/// A constant difference counts as a [step](WordChange::Step) if it has at most this many bits.
const MAX_STEP_BITS: u32 = 32;
/// A loop may try one candidate invariant for each tracked word, and this many more. A bound on the
/// counter also counts as a candidate, but is tried even when the limit is reached.
const MAX_EXTRA_CANDIDATES: usize = 2;

/// The claim that `initial - step * k >= 0` after `k` iterations.
#[derive(Clone, Debug, PartialEq)]
struct LoopInvariant {
    /// A sum of loop-invariant atoms that is known not to be negative on entry.
    initial: Sum,
    step: i64,
}

impl LoopInvariant {
    /// The sum that is claimed not to be negative at the start of an iteration.
    fn before_iteration(&self, counter: Atom) -> Option<Sum> {
        self.initial.combined(1, &Sum::of(counter), -self.step)
    }

    /// The sum that must not be negative at a back edge, for the claim to hold by induction.
    fn after_iteration(&self, counter: Atom) -> Option<Sum> {
        Some(self.before_iteration(counter)?.plus((-self.step).into()))
    }
}

/// What a trial assumes about the start of an iteration.
struct Hypothesis {
    /// The change of each tracked word.
    changes: Vec<WordChange>,
    /// The candidate invariants that no trial has refuted yet.
    invariants: Vec<LoopInvariant>,
    /// A constant bound on the counter, if every iteration divides some word.
    max_iterations: Option<i128>,
}

impl Walk<'_> {
    /// Runs trials until one confirms all that it assumed, or reaches no back edge. Returns that
    /// trial and the changes that it made, which may be more precise than those that it assumed.
    ///
    /// A trial without a back edge needs no check: its start covers the first iteration, so there
    /// is no second one.
    pub(super) fn find_inductive_trial(
        &mut self,
        current: &EnteredLoop,
        guess: &[WordChange],
    ) -> Result<(LoopTrial, Vec<WordChange>), WalkError> {
        let mut hypothesis = Hypothesis {
            changes: guess.to_vec(),
            invariants: self.counter_invariants(current, guess),
            max_iterations: None,
        };
        let mut tried = hypothesis.invariants.clone();
        loop {
            let trial = self.run_trial(current, &hypothesis)?;
            let back_edges = &trial.outcome.back_edges;

            // A new candidate may prove changes that have failed so far, so they start over.
            let candidates = self.disequality_invariants(current, &trial);
            if tried.len() < guess.len() + MAX_EXTRA_CANDIDATES
                && let Some(candidate) = candidates.into_iter().find(|new| !tried.contains(new))
            {
                tried.push(candidate.clone());
                hypothesis.invariants.push(candidate);
                hypothesis.changes = guess.to_vec();
                continue;
            }

            let words = current.iteration_words(&trial);
            let division_bound = shrinking::max_iterations_by_division(&self.prover, &words);

            // Keep the invariants that hold again at every back edge.
            let assumed_count = hypothesis.invariants.len();
            let invariants = &mut hypothesis.invariants;
            invariants.retain(|invariant| self.is_preserved(invariant, &trial));
            let has_dropped_invariant = invariants.len() != assumed_count;

            // A loop that divides a word has few iterations. Knowing that may show that its writes
            // miss the cells that seemed to be clobbered, so those get another chance.
            if let Some(max_iterations) = division_bound {
                // No real candidate has a step of zero, so this only marks the bound as tried.
                let marker = LoopInvariant {
                    initial: Sum::constant(max_iterations),
                    step: 0,
                };
                if !tried.contains(&marker) {
                    tried.push(marker);
                    hypothesis.max_iterations = division_bound;
                    restore_clobbered(&mut hypothesis.changes, guess);
                    continue;
                }
            }

            // An assumed bound on the counter stands only if this trial has shown it again. That is
            // not circular: if iterations 0 to `k` all divide the word, then `k + 1` obeys it too.
            let has_dropped_bound = hypothesis
                .max_iterations
                .take_if(|assumed| division_bound != Some(*assumed))
                .is_some();

            // Weaken the changes to cover what the trial did. If nothing had to give way, the
            // hypothesis holds by induction.
            let start = &trial.start;
            let observed =
                self.observe_changes(current, &start.state, back_edges, &start.total_growths);
            let has_weakened = self.weaken(&mut hypothesis.changes, &observed);
            let is_inductive = !has_weakened && !has_dropped_invariant && !has_dropped_bound;
            if is_inductive || back_edges.is_empty() {
                return Ok((trial, observed));
            }
        }
    }

    /// Runs the body once, from the start of an arbitrary iteration as `hypothesis` describes it.
    fn run_trial(
        &mut self,
        current: &EnteredLoop,
        hypothesis: &Hypothesis,
    ) -> Result<LoopTrial, WalkError> {
        // The gas that earlier runs of the body charged to source lines must not count twice.
        self.charges.list.truncate(current.earlier_charges);
        let mut start = self.generalize(&current.entry, &hypothesis.changes);

        let counter_bound = hypothesis.max_iterations.map(|max| LoopInvariant {
            initial: Sum::constant(max),
            step: 1,
        });
        for invariant in hypothesis.invariants.iter().chain(&counter_bound) {
            if let Some(fact) = invariant.before_iteration(start.counter) {
                self.prover.add_fact(&mut start.state.facts, fact);
            }
        }

        let outcome = self.run_region(Some(current.header), vec![start.state.clone()])?;
        Ok(LoopTrial { start, outcome })
    }

    /// Turns the state on entry into the state after any number of iterations with these changes.
    ///
    /// The atoms for the counter and for growth are bounded by placeholders: variables of the gas
    /// formula that [`Walk::price_loop`] defines once the iterations are counted. The facts and
    /// warm sets of the entry stay true, because an atom never changes its value. Its memory size
    /// is kept too, and is raised to that of the back edges when the loop is priced.
    fn generalize(&mut self, entry: &WalkState, changes: &[WordChange]) -> IterationStart {
        let total_iterations = self.variables.new_placeholder();
        let total_growths: Vec<Option<Variable>> = changes
            .iter()
            .map(|&change| (change == WordChange::Grows).then(|| self.variables.new_placeholder()))
            .collect();

        let growth_bits = self.growth_bits();
        let words = &mut self.prover.words;
        let counter = words.atoms.next_idx();
        let counter_word = words.new_atom(AtomOrigin::LoopCounter(total_iterations), COUNTER_BITS);
        let mut generalizer = Generalizer {
            words,
            counter: counter_word,
            growth_bits,
        };

        let mut guesses = changes.iter().zip(&total_growths);
        let mut stack = Vec::with_capacity(entry.stack.len());
        for (&initial, (&change, &growth)) in entry.stack.iter().zip(&mut guesses) {
            stack.extend(generalizer.word(initial, change, growth));
        }
        let mut cells = Vec::new();
        for (cell, (&change, &growth)) in entry.memory.cells().iter().zip(guesses) {
            if let Some(value) = generalizer.word(cell.value, change, growth) {
                cells.push(MemoryCell { value, ..*cell });
            }
        }

        let state = WalkState {
            stack,
            memory: KnownMemory::from_cells(cells),
            return_data_size: None,
            ..entry.clone()
        };
        IterationStart {
            state,
            counter,
            total_iterations,
            total_growths,
        }
    }

    /// The width that a word's total growth may have in the innermost current loop.
    fn growth_bits(&self) -> u32 {
        let enclosing_loops = self.loop_depth - 1;
        MAX_GROWTH_BITS.saturating_sub(GROWTH_BITS_PER_NESTING * enclosing_loops)
    }

    /// The most precise change that covers both. Different steps join to growth, and their total
    /// must fit the width that growth has at this depth of nesting.
    fn join_changes(&self, first: WordChange, second: WordChange) -> WordChange {
        let steps_fit = MAX_STEP_BITS + COUNTER_BITS <= self.growth_bits();
        match first.join(second) {
            WordChange::Grows if !steps_fit => WordChange::Arbitrary,
            joined => joined,
        }
    }

    /// Joins each change with the observed one. Returns whether any became weaker.
    fn weaken(&self, changes: &mut [WordChange], observed: &[WordChange]) -> bool {
        let mut has_weakened = false;
        for (change, &observed) in changes.iter_mut().zip(observed) {
            let joined = self.join_changes(*change, observed);
            has_weakened |= joined != *change;
            *change = joined;
        }
        has_weakened
    }

    fn is_preserved(&self, invariant: &LoopInvariant, trial: &LoopTrial) -> bool {
        let Some(goal) = invariant.after_iteration(trial.start.counter) else {
            return false;
        };
        let mut back_edges = trial.outcome.back_edges.iter();
        back_edges.all(|state| self.prover.proves(&goal, state.facts))
    }

    /// Classifies what happened to each tracked word between `start` and the back edges. The result
    /// is empty if there is no back edge. `total_growths` are the placeholders that `start` uses.
    pub(super) fn observe_changes(
        &mut self,
        current: &EnteredLoop,
        start: &WalkState,
        back_edges: &[WalkState],
        total_growths: &[Option<Variable>],
    ) -> Vec<WordChange> {
        let word_count = current.entry.stack.len() + current.entry.memory.cells().len();
        let mut changes: Vec<Option<WordChange>> = vec![None; word_count];
        for end in back_edges {
            self.prover.budget.spend(word_count);
            let pairs = current.tracked_words(start).zip(current.tracked_words(end));
            for (joined, pair) in changes.iter_mut().zip(pairs) {
                let change = match pair {
                    (Some(old), Some(new)) => self.classify(old, new, end.facts, total_growths),
                    _ => WordChange::Clobbered,
                };
                *joined = Some(joined.map_or(change, |earlier| self.join_changes(earlier, change)));
            }
        }
        changes.into_iter().flatten().collect()
    }

    /// Returns the most precise change that takes `old` to `new`.
    fn classify(
        &mut self,
        old: Word,
        new: Word,
        facts: Facts,
        total_growths: &[Option<Variable>],
    ) -> WordChange {
        if let Some(step) = new.offset_from(old)
            && step.abs() >> MAX_STEP_BITS == 0
        {
            return WordChange::Step(step as i64);
        }
        match self.bound_growth(old, new, facts, total_growths) {
            Some(_) => WordChange::Grows,
            None => WordChange::Arbitrary,
        }
    }

    /// Bounds `new - old`, the growth of a word in one iteration. Returns `None` if that may be
    /// negative, or so large that all iterations together pass the width that growth may have.
    pub(super) fn bound_growth(
        &mut self,
        old: Word,
        new: Word,
        facts: Facts,
        total_growths: &[Option<Variable>],
    ) -> Option<Polynomial> {
        let added = self.prover.words.difference(new, old)?;
        let total_bits = self.prover.bit_width(&added, facts) + COUNTER_BITS;
        if total_bits > self.growth_bits() || !self.prover.proves(&added, facts) {
            return None;
        }
        let bound = self.bound_sum(&added, facts)?;

        // Growth that depends on earlier growth, as in `x += x`, may be exponential.
        let is_circular = bound
            .variables()
            .any(|variable| total_growths.contains(&Some(variable)));
        (!is_circular).then_some(bound)
    }

    /// Proposes that induction variables do not wrap around: one that counts down stays at or above
    /// zero, and one that counts up by one stays below 2^256. A counter that starts as a narrow sum
    /// needs no invariant of the second kind, since 2^32 steps cannot make it wrap.
    fn counter_invariants(
        &self,
        current: &EnteredLoop,
        guess: &[WordChange],
    ) -> Vec<LoopInvariant> {
        let prover = &self.prover;
        let facts = current.entry.facts;
        let mut invariants = Vec::new();
        for (word, &change) in current.entry_words().zip(guess) {
            let initial = prover.words.sum(word);
            match change {
                WordChange::Step(step @ ..=-1) if prover.proves(&initial, facts) => {
                    invariants.push(LoopInvariant {
                        initial,
                        step: -step,
                    });
                }
                WordChange::Step(1)
                    if !prover.is_narrow(&initial, facts)
                        && prover.fits_in_word(&initial, facts) =>
                {
                    if let Some(room) = headroom(&initial) {
                        invariants.push(LoopInvariant {
                            initial: room,
                            step: 1,
                        });
                    }
                }
                _ => {}
            }
        }
        invariants
    }

    /// Proposes, for a loop that goes on while two words differ, that one never passes the other.
    fn disequality_invariants(
        &self,
        current: &EnteredLoop,
        trial: &LoopTrial,
    ) -> Vec<LoopInvariant> {
        let counter = trial.start.counter;
        let facts = first_back_edge_facts(&trial.outcome);
        let tests = self
            .prover
            .lists
            .mentioning(counter, FactRole::NonZero, facts);
        tests
            .filter_map(|(_, gap)| closing_gap(&self.prover, gap, counter, current.entry.facts))
            .collect()
    }
}

/// Writes words as they are after an unknown number of iterations.
struct Generalizer<'w, 'e> {
    words: &'w mut WordTable<'e>,
    /// The word that is the iteration counter.
    counter: Word,
    /// The width of the atoms that stand for growth.
    growth_bits: u32,
}

impl Generalizer<'_, '_> {
    /// Generalizes the word that is `initial` on entry. Returns `None` for a clobbered cell.
    fn word(
        &mut self,
        initial: Word,
        change: WordChange,
        total_growth: Option<Variable>,
    ) -> Option<Word> {
        let word = match (change, total_growth) {
            (WordChange::Clobbered, _) => return None,
            (WordChange::UNCHANGED, _) => Some(initial),
            (WordChange::Step(step), _) => self.words.combined(initial, 1, self.counter, step),
            (_, Some(total)) => {
                let growth = self
                    .words
                    .new_atom(AtomOrigin::LoopGrowth(total), self.growth_bits);
                self.words.combined(initial, 1, growth, 1)
            }
            (_, None) => None,
        };
        Some(word.unwrap_or_else(|| self.words.new_unknown()))
    }
}

/// Makes the invariant that `gap`, or its negation, shrinks towards zero without passing it.
/// Returns `None` unless the gap varies only with the counter and is not negative on entry.
fn closing_gap(
    prover: &Prover,
    gap: &Sum,
    counter: Atom,
    entry_facts: Facts,
) -> Option<LoopInvariant> {
    let shrinking = if gap.coefficient(counter) < 0 {
        gap.clone()
    } else {
        gap.negated()
    };
    let step = -shrinking.coefficient(counter);
    let initial = shrinking.combined(1, &Sum::of(counter), step)?;
    // Atoms are numbered in order of creation, so those below the counter predate the iteration.
    let is_loop_invariant = initial.terms.iter().all(|term| term.atom < counter);
    let holds_on_entry = is_loop_invariant && prover.proves(&initial, entry_facts);
    holds_on_entry.then_some(LoopInvariant { initial, step })
}

/// Gives each clobbered cell the change that was first guessed for it.
fn restore_clobbered(changes: &mut [WordChange], guess: &[WordChange]) {
    for (change, &guessed) in changes.iter_mut().zip(guess) {
        if *change == WordChange::Clobbered {
            *change = guessed;
        }
    }
}
