//! Counts the iterations of a loop and prices its exits, given a trial that holds by induction.
//!
//! The trial stands for every iteration. So if each back edge has a fact that bounds `k + 1`, the
//! largest such bound limits how often the loop goes around. The most expensive back edge is the
//! price of one iteration.

use std::mem;

use super::{EnteredLoop, IterationStart, LoopTrial, first_back_edge_facts, shrinking};
use crate::budget::StepBudget;
use crate::formula::{SymbolKind, UnboundedReason};
use crate::names::{NamedValue, ValueName};
use crate::polynomial::Polynomial;
use crate::prover::fact_lists::{FactRole, Facts};
use crate::site::Site;
use crate::walk::{PathExit, ResourceUsage, Walk, WalkError};

impl Walk<'_> {
    /// Gives the trial's placeholders their values, and returns its exits with the cost of all
    /// iterations added.
    pub(super) fn price_loop(
        &mut self,
        current: &EnteredLoop,
        mut trial: LoopTrial,
    ) -> Result<Vec<PathExit>, WalkError> {
        let count = self.count_iterations(current, &trial);
        self.variables
            .define(trial.start.total_iterations, count.clone());
        self.define_growths(current, &trial)?;

        let mut iteration = ResourceUsage::default();
        for state in &trial.outcome.back_edges {
            iteration.raise_to(state);
        }
        let all_iterations = count.times(&iteration.gas, self.prover.budget);

        for PathExit { state, .. } in &mut trial.outcome.exits {
            // An exit after the loop's test, such as a `break`, is part of an iteration that is
            // already counted. It pays only for what it costs beyond a whole iteration.
            if self.has_passed_test(&trial.start, state.facts, &count) {
                state.gas.deduct(&iteration.gas);
            }
            state.gas.accumulate(&all_iterations);
            state.memory_size.raise_to(&iteration.memory_size);
            state.memory_size = self.variables.resolve(mem::take(&mut state.memory_size));
        }

        self.repeat_charges(current, &trial, &count);
        Ok(trial.outcome.exits)
    }

    /// Bounds the number of iterations by the loop's tests, else as a binary search, else by a
    /// symbol of its own.
    fn count_iterations(&mut self, current: &EnteredLoop, trial: &LoopTrial) -> Polynomial {
        let mut count = Polynomial::default();
        let mut is_bounded = true;
        for state in &trial.outcome.back_edges {
            match self.count_allowed_by(&trial.start, state.facts) {
                Some(allowed) => count.raise_to(&allowed),
                None => is_bounded = false,
            }
        }
        if is_bounded {
            return count;
        }
        if let Some(count) = self.count_binary_search(current, trial) {
            return count;
        }

        let variable = self.variables.variable_for(&NamedValue {
            kind: SymbolKind::Iterations,
            name: ValueName::Iterations,
            site: self.loop_site(current, trial),
        });
        self.variables
            .record_use(variable, self.header_position(current));
        variable.into()
    }

    /// Bounds the iterations, the current one included, on a path with these facts.
    fn count_allowed_by(&mut self, start: &IterationStart, facts: Facts) -> Option<Polynomial> {
        let is_own_placeholder = |variable| {
            variable == start.total_iterations || start.total_growths.contains(&Some(variable))
        };
        let mut best: Option<Polynomial> = None;
        for bound in self.bounds_on_iterations(start.counter, facts) {
            // A bound in terms of the loop's own totals would be circular.
            if bound.variables().any(is_own_placeholder) {
                continue;
            }
            // The oldest bound wins, unless a later one differs only by a smaller constant. That
            // happens when the oldest is an invariant: it also holds before the test, and so allows
            // one iteration more than the test does.
            let is_better = best
                .as_ref()
                .is_none_or(|best| bound.terms == best.terms && bound.constant < best.constant);
            if is_better {
                best = Some(bound);
            }
        }
        best
    }

    /// Whether a path with these facts is within one of the `count` iterations.
    fn has_passed_test(
        &mut self,
        start: &IterationStart,
        facts: Facts,
        count: &Polynomial,
    ) -> bool {
        self.count_allowed_by(start, facts).as_ref() == Some(count)
    }

    /// A binary search takes at most as many iterations as the upper end of its range has bits.
    fn count_binary_search(
        &mut self,
        current: &EnteredLoop,
        trial: &LoopTrial,
    ) -> Option<Polynomial> {
        let words = current.iteration_words(trial);
        let index = shrinking::upper_end_of_binary_search(&self.prover, &words)?;
        let upper_end = current.entry_words().nth(index)?;
        let bound = self.bound_word(upper_end, current.entry.facts);
        Some(self.variables.bound_bit_length(bound))
    }

    /// The site that names a loop: that of its back edges if they agree, else that of its header.
    fn loop_site(&self, current: &EnteredLoop, trial: &LoopTrial) -> Site {
        let back_edge_sites = trial.outcome.back_edges.iter().map(|state| state.site);
        if let Some(site @ Site::At(_)) = back_edge_sites.reduce(Site::join) {
            return site;
        }
        let header = self.analysis.code.block(self.header_position(current));
        let spans = header.map(|(_, decoded)| decoded.span);
        let last_span = spans.filter(|span| !span.is_none()).last();
        last_span.map_or(current.entry.site, Site::At)
    }

    /// Defines the total growth of each growing word: the most that one iteration adds to it, times
    /// the number of iterations.
    fn define_growths(
        &mut self,
        current: &EnteredLoop,
        trial: &LoopTrial,
    ) -> Result<(), WalkError> {
        let start = &trial.start;
        let words = current.iteration_words(trial);
        for (index, &total) in start.total_growths.iter().enumerate() {
            let (Some(old), Some(total)) = (words.start[index], total) else {
                continue;
            };
            let mut per_iteration = Polynomial::default();
            for end in &words.back_edges {
                let new = end.words[index].expect("a word that grows is not clobbered");
                let growth = match new.offset_from(old) {
                    Some(step) => Some(Polynomial::from(step as f64)),
                    None => self.bound_growth(old, new, end.facts, &start.total_growths),
                };
                // The trial has proved this once, so only a limit on the prover can fail it here.
                let Some(growth) = growth else {
                    return Err(WalkError::new(
                        UnboundedReason::TooComplex,
                        current.entry.site,
                    ));
                };
                per_iteration.raise_to(&growth);
            }
            let growth = per_iteration.times(&start.total_iterations.into(), self.prover.budget);
            self.variables.define(total, growth);
        }
        Ok(())
    }

    /// Multiplies the line charges of the trial by how often they run: `count` times after the
    /// loop's test, and once more before it.
    fn repeat_charges(&mut self, current: &EnteredLoop, trial: &LoopTrial, count: &Polynomial) {
        // The test is the oldest bound on the counter from which the count follows.
        let facts = first_back_edge_facts(&trial.outcome);
        let lists = &self.prover.lists;
        let newest_first: Vec<Facts> = lists
            .mentioning(trial.start.counter, FactRole::UpperBound, facts)
            .map(|(list, _)| list)
            .collect();
        let mut oldest_first = newest_first.into_iter().rev();
        let test = oldest_first.find(|&facts| self.has_passed_test(&trial.start, facts, count));

        for charge in &mut self.charges.list[current.earlier_charges..] {
            // Code that has left this loop for good runs only once.
            if charge.exited_loops >= self.loop_depth {
                continue;
            }
            let is_after_test =
                test.is_some_and(|test| self.prover.lists.extends(charge.facts, test));
            let extra_runs = if is_after_test { 0.0 } else { 1.0 };
            let runs = count.clone() + extra_runs;
            charge.price = charge.price.times(&runs, &StepBudget::unlimited());
        }
    }
}
