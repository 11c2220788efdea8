//! Bounds the gas of a loop: its number of iterations times the cost of its most expensive one.
//!
//! A loop is never unrolled. Its body is run on a symbolic state that stands for the start of *any*
//! iteration, and the method for finding that state is guess and check:
//!
//! 1. **Guess.** Run the first iteration, and compare each word of the stack and of memory at the
//!    back edges with its value at the header. That gives a [`WordChange`] for each word.
//! 2. **Check** ([`induction`]). Make a new atom `k` for the number of finished iterations, write
//!    each word in terms of `k` as the guess says, and run the body again. This run is a *trial*.
//!    If the back edges have the same form for `k + 1`, the guess holds by induction. Otherwise it
//!    is weakened and tried again.
//! 3. **Count** ([`iterations`]). A path to a back edge has passed the loop's test, so its facts
//!    usually include an upper bound on `k`. If they do not, the loop may be a binary search
//!    ([`shrinking`]). Failing that, the count becomes a symbol, `iterations@File.sol:12`.
//! 4. **Price.** Each exit pays for all iterations, and for its own path from the header.
//!
//! ```text
//! for (uint i = 0; i < n; ++i) { body }
//!
//! guess   header [n, 0]    back edge [n, 1]        n: Step(0), i: Step(1)
//! check   header [n, k]    back edge [n, k + 1]    the guess holds
//! count   the back edge has the fact n - k - 1 >= 0, so k + 1 <= n: at most n iterations
//! price   gas before the loop + n * (test + body + increment) + the test that fails
//! ```
//!
//! Only step 2 has to be right for the bound to be sound; a bad guess merely loses precision. So a
//! loop that was analyzed before skips step 1 and takes its guess from then ([`guesses`]). That
//! matters for nested loops, where each run of the outer body analyzes the inner loop again.
//!
//! This module needs a reducible graph, so that a loop is entered only through its header. It
//! assumes that no loop runs 2^32 iterations, which no block has the gas for.

mod guesses;
mod induction;
mod iterations;
mod shrinking;

use std::mem;

use ferrosol_ir::Block as Node;

use self::guesses::CachedGuess;
pub(crate) use self::guesses::GuessCache;
use super::{PathExit, RegionOutcome, Walk, WalkError};
use crate::code::Position;
use crate::polynomial::Variable;
use crate::prover::fact_lists::Facts;
use crate::prover::sum::Atom;
use crate::prover::words::Word;
use crate::site::Site;
use crate::state::WalkState;

/// What one iteration does to a word of the stack or of memory. The variants go from the most
/// precise to the least, and form a lattice under [`WordChange::join`].
#[derive(Clone, Copy, Debug, PartialEq)]
enum WordChange {
    /// It adds this constant: the word is a linear induction variable, or is loop-invariant.
    Step(i64),
    /// It adds an amount that is not negative and has a bound, as it does to the free memory
    /// pointer when it allocates.
    Grows,
    /// The word is known within an iteration, but not how it relates to its earlier values.
    Arbitrary,
    /// The word is a cell of memory that the iteration may overwrite with an unknown value.
    Clobbered,
}

impl WordChange {
    const UNCHANGED: WordChange = WordChange::Step(0);

    /// Returns the most precise change that covers both.
    fn join(self, other: WordChange) -> WordChange {
        use WordChange::*;
        match (self, other) {
            _ if self == other => self,
            (Clobbered, _) | (_, Clobbered) => Clobbered,
            (Step(0..) | Grows, Step(0..) | Grows) => Grows,
            _ => Arbitrary,
        }
    }
}

/// A loop that is being analyzed.
struct EnteredLoop {
    header: Node,
    /// The state in which the loop is entered, with its gas counted from zero.
    entry: WalkState,
    /// How many line charges were recorded before the loop. Those after them belong to the latest
    /// run of the body, and are dropped when it is run again.
    earlier_charges: usize,
}

impl EnteredLoop {
    /// Lists the words of `state` that the analysis tracks: the stack, and then the value at each
    /// address of memory that is known on entry (`None` if `state` has forgotten it). All lists
    /// with an item for each word are in this order.
    fn tracked_words<'s>(&'s self, state: &'s WalkState) -> impl Iterator<Item = Option<Word>> {
        let stack = state.stack.iter().copied().map(Some);
        let cells = state.memory.cells_matching(&self.entry.memory);
        stack.chain(cells.map(|cell| Some(cell?.value)))
    }

    /// Lists the values of the tracked words on entry, where all of them are known.
    fn entry_words(&self) -> impl Iterator<Item = Word> {
        let cells = self.entry.memory.cells().iter().map(|cell| cell.value);
        self.entry.stack.iter().copied().chain(cells)
    }

    /// Collects the tracked words at both ends of a trial.
    fn iteration_words(&self, trial: &LoopTrial) -> IterationWords {
        let back_edges = trial.outcome.back_edges.iter().map(|state| BackEdgeWords {
            words: self.tracked_words(state).collect(),
            facts: state.facts,
        });
        IterationWords {
            counter: trial.start.counter,
            start: self.tracked_words(&trial.start.state).collect(),
            back_edges: back_edges.collect(),
        }
    }
}

/// The start of an arbitrary iteration, if a guess is right.
struct IterationStart {
    state: WalkState,
    /// The atom `k`: how many iterations have finished. Atoms are numbered in order of creation,
    /// so those below it are loop-invariant and those above it belong to this iteration.
    counter: Atom,
    /// A placeholder for the total number of iterations. It bounds `counter`, and gets its value
    /// when the loop is priced.
    total_iterations: Variable,
    /// For each word that [grows](WordChange::Grows), a placeholder for its growth in the whole
    /// loop.
    total_growths: Vec<Option<Variable>>,
}

/// One run of the body on an arbitrary iteration.
struct LoopTrial {
    start: IterationStart,
    outcome: RegionOutcome,
}

/// The tracked words at the start of a trial and at each of its back edges.
struct IterationWords {
    /// See [`IterationStart::counter`].
    counter: Atom,
    start: Vec<Option<Word>>,
    back_edges: Vec<BackEdgeWords>,
}

/// The tracked words at one back edge, with the facts of the path to it.
struct BackEdgeWords {
    words: Vec<Option<Word>>,
    facts: Facts,
}

impl Walk<'_> {
    /// Runs the whole loop with this header. Returns its exits, whose gas includes all iterations.
    pub(super) fn run_loop(
        &mut self,
        header: Node,
        mut entry: WalkState,
    ) -> Result<Vec<PathExit>, WalkError> {
        // The gas so far is set aside, so that a state at a back edge has that of one iteration.
        let gas_before = mem::take(&mut entry.gas);
        let mut current = EnteredLoop {
            header,
            entry,
            earlier_charges: self.charges.list.len(),
        };

        self.loop_depth += 1;
        let mut exits = match self.try_cached_guess(&mut current)? {
            Some(trial) => self.price_loop(&current, trial)?,
            None => self.run_from_first_iteration(&mut current)?,
        };
        self.loop_depth -= 1;
        self.check_budget(current.entry.site)?;

        for PathExit { state, .. } in &mut exits {
            self.prover.budget.spend_on_items(gas_before.terms.len());
            let gas_within = mem::replace(&mut state.gas, gas_before.clone());
            state.gas.accumulate(&self.variables.resolve(gas_within));
        }
        Ok(exits)
    }

    /// Takes all four steps, with the guess from the first iteration. Returns the priced exits.
    fn run_from_first_iteration(
        &mut self,
        current: &mut EnteredLoop,
    ) -> Result<Vec<PathExit>, WalkError> {
        let first = self.run_region(Some(current.header), vec![current.entry.clone()])?;
        if first.back_edges.is_empty() {
            // No path reaches a second iteration, so this was straight-line code.
            return Ok(first.exits);
        }
        self.has_loop = true;

        // The header is reached from before the loop and from the back edges. It has a site only
        // if they all agree on it.
        let keeps_site = all_have_site(&first.back_edges, current.entry.site);
        if !keeps_site {
            current.entry.site = Site::Unknown;
        }

        let guess = self.observe_changes(current, &current.entry, &first.back_edges, &[]);
        let (trial, observed) = self.find_inductive_trial(current, &guess)?;
        if !trial.outcome.back_edges.is_empty() {
            let remember = || CachedGuess::new(&current.entry, &observed, keeps_site);
            let key = self.header_position(current);
            self.analysis.loop_guesses.insert_if_new(key, remember);
        }
        self.price_loop(current, trial)
    }

    /// Checks the guess from an earlier analysis of this loop. Returns `None`, with `current` as it
    /// was, if there is no such guess or it does not describe the loop exactly this time.
    fn try_cached_guess(
        &mut self,
        current: &mut EnteredLoop,
    ) -> Result<Option<LoopTrial>, WalkError> {
        let cache = &self.analysis.loop_guesses;
        let key = self.header_position(current);
        let Some(cached) = cache.get(key) else {
            return Ok(None);
        };
        let guess = cached.changes_for(&current.entry);

        // A trial replaces an arbitrary word by an unknown. If the word is a constant on entry,
        // that may hide that the loop ends in its first iteration.
        let hides_constant = current
            .entry_words()
            .zip(&guess)
            .any(|(word, &change)| change == WordChange::Arbitrary && word.as_small().is_some());
        if hides_constant {
            return Ok(None);
        }

        let entry_site = current.entry.site;
        let had_loop = mem::replace(&mut self.has_loop, true);
        if !cached.keeps_site {
            current.entry.site = Site::Unknown;
        }
        let (trial, observed) = self.find_inductive_trial(current, &guess)?;
        let back_edges = &trial.outcome.back_edges;
        if !back_edges.is_empty() {
            let is_site_right = !cached.keeps_site || all_have_site(back_edges, entry_site);
            if observed == guess && is_site_right {
                return Ok(Some(trial));
            }
            cache.disable(key);
        }

        current.entry.site = entry_site;
        self.has_loop = had_loop;
        self.charges.list.truncate(current.earlier_charges);
        Ok(None)
    }

    /// The first instruction of the loop's header, which identifies the loop in the whole code.
    fn header_position(&self, current: &EnteredLoop) -> Position {
        self.activation.function.nodes[current.header].first
    }
}

fn all_have_site(states: &[WalkState], site: Site) -> bool {
    states.iter().all(|state| state.site == site)
}

/// The facts at the first back edge, in which the loop's test is looked for.
fn first_back_edge_facts(outcome: &RegionOutcome) -> Facts {
    let first = outcome.back_edges.first();
    first.map_or(Facts::NONE, |state| state.facts)
}

#[cfg(test)]
mod tests {
    use super::WordChange::*;

    #[test]
    fn only_steps_that_never_go_down_join_to_growth() {
        assert_eq!(Step(32).join(Step(32)), Step(32));
        assert_eq!(Step(0).join(Step(32)), Grows);
        assert_eq!(Step(-1).join(Step(1)), Arbitrary);
        assert_eq!(Grows.join(Step(-1)), Arbitrary);
        assert_eq!(Arbitrary.join(Clobbered), Clobbered);
    }
}
