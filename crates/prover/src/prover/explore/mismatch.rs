//! What happens where the builds are not equal by construction.
//!
//! The solver may show that they are equal all the same, or that the path is infeasible. Otherwise
//! an input is sought on which they differ, and is run. Only a run makes a difference certain.

use std::time::Instant;

use super::events::Obligation;
use super::{Explorer, Failure, Start, State};
use crate::counterexample::{self, Assignment, Finding, Origin, Trace};
use crate::machine::{Event, Machine};
use crate::prover::{Prover, WORK_PER_QUERY};
use crate::solver::{Answer, Precision};
use crate::term::{Node, Term};
use crate::trace::trace;

/// After this many paths that are neither proved nor shown to differ, the search ends.
const MAX_DOUBTS: usize = 24;
/// The steps of the local search before the solver is asked, and after it has found a model.
const QUICK_SEARCH: usize = 150;
const LONG_SEARCH: usize = 4000;

#[derive(PartialEq, Eq)]
enum Feasibility {
    Impossible,
    /// The search or the solver has a model. The solver's may be one that no real input has.
    Possible,
    Unknown,
}

impl State {
    pub(super) fn trace(&self, start: &Start) -> Trace {
        Trace {
            conditions: self.path.conditions().to_vec(),
            calldata: start.calldata.clone(),
            messages: self.messages.clone(),
        }
    }
}

impl Explorer<'_, '_> {
    /// Returns whether the obligations hold, on a path that may be feasible.
    pub(super) fn discharge(
        &mut self,
        state: &mut State,
        obligations: &[Obligation],
        events: &[Event; 2],
        start: &Start,
    ) -> Result<bool, Failure> {
        for &(what, obligation) in obligations {
            let obligation = state.path.simplify(obligation, &mut self.prover.terms);
            let parts = match &*self.prover.terms.node(obligation) {
                _ if obligation == Term::ONE => continue,
                Node::All(parts) => parts.clone(),
                _ => vec![obligation],
            };
            for part in parts {
                let differs = self.prover.terms.not(part);
                let mut trace = state.trace(start);
                trace.conditions.push(differs);
                if let [Event::Send(message), _] | [_, Event::Send(message)] = events {
                    trace.messages.push(message.clone());
                }
                trace!(
                    "{what} may differ at offsets {:?}, under the conditions{}",
                    state.machines.each_ref().map(Machine::pc),
                    self.prover.terms.show_list(&trace.conditions)
                );
                let reason = match self.examine(&trace, start)? {
                    Feasibility::Impossible if part == Term::ZERO => return Ok(false),
                    Feasibility::Impossible => continue,
                    Feasibility::Possible => Failure::Unconfirmed(format!(
                        "{what} may differ, but no call was found that shows it"
                    )),
                    Feasibility::Unknown => Failure::Unanswered,
                };
                self.doubt(reason, start)?;
                if let [Event::Send(message), Event::Send(_)] = events {
                    let mut diverged = state.clone();
                    diverged.has_diverged = true;
                    if diverged
                        .path
                        .assume(differs, &mut self.prover.terms)
                        .is_ok()
                    {
                        self.answer(diverged, message.clone(), start);
                    }
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Storage that differs at a call shows only if the transaction then succeeds.
    pub(super) fn follow_divergence(
        &mut self,
        state: State,
        events: [Event; 2],
        start: &Start,
    ) -> Result<(), Failure> {
        match events {
            [Event::Send(message), Event::Send(_)] => self.answer(state, message, start),
            _ if events.iter().all(Event::is_failure) => {}
            _ => {
                if self.examine(&state.trace(start), start)? != Feasibility::Impossible {
                    self.doubt(Failure::Unanswered, start)?;
                }
            }
        }
        Ok(())
    }

    /// The path cannot be followed, so there is no proof unless it is infeasible.
    pub(super) fn give_up(
        &mut self,
        state: &State,
        reason: Failure,
        start: &Start,
    ) -> Result<(), Failure> {
        match self.ask(state.path.conditions(), Precision::Linear)? {
            Answer::Impossible => Ok(()),
            _ => self.doubt(reason, start),
        }
    }

    /// Notes that there is no proof.
    fn doubt(&mut self, reason: Failure, start: &Start) -> Result<(), Failure> {
        self.doubts.push(reason);
        if self.doubts.len() >= MAX_DOUBTS || !self.seeks_counterexample(start) {
            return Err(Failure::Exhausted);
        }
        Ok(())
    }

    fn seeks_counterexample(&self, start: &Start) -> bool {
        self.level.is_some() && !matches!(start.origin, Origin::AnyImmutables)
    }

    /// Finds out whether some input has this trace. Fails if the builds differ on one.
    fn examine(&mut self, trace: &Trace, start: &Start) -> Result<Feasibility, Failure> {
        if self.prover.solver.has_refuted(&trace.conditions) {
            return Ok(Feasibility::Impossible);
        }
        if self.try_inputs(trace, start, Assignment::default(), QUICK_SEARCH)? {
            return Ok(Feasibility::Possible);
        }

        // Once there is no proof, the time is better spent on other paths than on hard questions.
        let mut precisions = vec![Precision::Linear];
        if self.doubts.is_empty() {
            precisions.push(Precision::Bitwise);
        }
        if self.doubts.is_empty() && self.seeks_counterexample(start) {
            precisions.push(Precision::Exact);
        }
        let mut feasibility = Feasibility::Unknown;
        for precision in precisions {
            let mut seed = Assignment::default();
            match self.ask(&trace.conditions, precision)? {
                Answer::Impossible => return Ok(Feasibility::Impossible),
                Answer::Possible(model) => (seed, feasibility) = (model, Feasibility::Possible),
                Answer::Unknown if Instant::now() > self.prover.deadline => {
                    return Ok(feasibility);
                }
                Answer::Unknown => {}
            }
            let steps = if precision == Precision::Linear && self.doubts.is_empty() {
                QUICK_SEARCH
            } else {
                LONG_SEARCH
            };
            if self.try_inputs(trace, start, seed, steps)? {
                return Ok(Feasibility::Possible);
            }
        }
        Ok(feasibility)
    }

    fn ask(&mut self, conditions: &[Term], precision: Precision) -> Result<Answer, Failure> {
        let prover = &mut *self.prover;
        prover.work += WORK_PER_QUERY;
        Ok(prover
            .solver
            .check(conditions, precision, &prover.terms, prover.deadline)?)
    }

    /// Returns whether an input was found that has the trace, and on which the builds agree.
    fn try_inputs(
        &mut self,
        trace: &Trace,
        start: &Start,
        seed: Assignment,
        steps: usize,
    ) -> Result<bool, Failure> {
        if !self.seeks_counterexample(start) {
            return Ok(false);
        }
        let Prover {
            task,
            terms,
            random,
            ..
        } = &mut *self.prover;
        match counterexample::find(task, terms, random, start.origin, trace, seed, steps) {
            Finding::Different(divergence) => Err(Failure::Different(divergence)),
            Finding::Unconfirmed => Ok(true),
            Finding::NoInput => Ok(false),
        }
    }
}
