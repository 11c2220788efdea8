//! Runs two builds side by side, on every path.
//!
//! Both machines run under one path condition, each as far as its facts reach. Then the path is
//! split on the first build's open question, or on the second's if the first is waiting at an
//! event. The cases of a split cover every input, unless a [`Bound`] says what they leave out. A
//! path is dropped only if it is proved infeasible. So if the builds agree at every event of every
//! path, they agree on every input within the bounds.
//!
//! Nobody asks whether a path is feasible until the builds disagree on it. Following a path that no
//! input takes is harmless, and much cheaper than the solver.

mod events;
mod mismatch;
mod split;

use std::io;
use std::rc::Rc;
use std::time::Instant;

use ferrosol_compare::Divergence;

pub(crate) use self::events::ReturnedCode;
use crate::bounds::{Bound, Bounds, Level};
use crate::calldata::Calldata;
use crate::counterexample::{Origin, Trace};
use crate::machine::{Context, Machine, Message, Program, Question, Stop};
use crate::path::Path;
use crate::prover::Prover;
use crate::term::{Bytes, Term};
use crate::trace::trace;

/// Why an exploration has ended without a proof.
pub(crate) enum Failure {
    Different(Box<Divergence>),
    Unconfirmed(String),
    /// The builds disagree on a path, and the solver cannot tell whether any input takes it.
    Unanswered,
    Undecided(String),
    /// The time or the budget of work has run out.
    Exhausted,
    TooManyShapes,
    Solver(io::Error),
}

impl Failure {
    /// The one of two failures that says more against the builds, or else this one.
    pub(crate) fn or_graver(self, other: Failure) -> Failure {
        let gravity = |failure: &Failure| match failure {
            Failure::Different(_) | Failure::Solver(_) => 3,
            Failure::Unconfirmed(_) => 2,
            Failure::Unanswered => 1,
            Failure::Undecided(_) | Failure::Exhausted | Failure::TooManyShapes => 0,
        };
        if gravity(&other) > gravity(&self) {
            other
        } else {
            self
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Solver(error)
    }
}

/// One transaction on two pieces of code.
pub(crate) struct Start<'a> {
    pub programs: &'a [Rc<Program>; 2],
    pub calldata: Calldata,

    /// What is known before the first instruction.
    pub conditions: Vec<Term>,
    /// How a counterexample gets the code onto the chain.
    pub origin: &'a Origin,
}

/// A constructor's path that returns code.
pub(crate) struct Deployment {
    pub code: [Bytes; 2],
    pub trace: Trace,
}

/// What the explorations of one attempt have found.
#[derive(Default)]
pub(crate) struct Summary {
    pub bounds: Bounds,
    /// Whether the builds agree on some path that does not revert.
    pub has_success: bool,
    /// Whether they agree on an outgoing call. Some functions make one only to revert with its
    /// answer.
    pub has_message: bool,
    pub deployments: Vec<Deployment>,
}

impl Summary {
    /// Whether the bounds may have left out every path that succeeds.
    pub(crate) fn is_cut_short(&self) -> bool {
        !self.has_success
            && !self.has_message
            && (self.bounds.depend_on_level() || self.bounds.contains(&Bound::StorageIndex))
    }
}

/// The two builds on one path.
#[derive(Clone)]
struct State {
    machines: [Machine; 2],
    path: Path,
    /// The first build's outgoing calls and creations so far.
    messages: Vec<Message>,
    epoch: usize,
    /// Whether the builds may already differ. Such a path is followed only to find an end at which
    /// the difference shows.
    has_diverged: bool,
}

/// One attempt at a proof, which may explore several starts.
pub(crate) struct Explorer<'p, 't> {
    prover: &'p mut Prover<'t>,
    /// Without a level, all is left symbolic, and a path is left out where that is not enough.
    level: Option<&'static Level>,
    returned_code: ReturnedCode,
    /// The value of [`Prover::work`] at which to give up.
    work_limit: usize,
    pending: Vec<State>,
    summary: Summary,
    /// Why there is no proof. The search for a counterexample goes on for a while.
    doubts: Vec<Failure>,
}

impl<'p, 't> Explorer<'p, 't> {
    pub(crate) fn new(
        prover: &'p mut Prover<'t>,
        level: Option<&'static Level>,
        returned_code: ReturnedCode,
        budget: usize,
    ) -> Explorer<'p, 't> {
        Explorer {
            work_limit: prover.work.saturating_add(budget),
            prover,
            level,
            returned_code,
            pending: Vec::new(),
            summary: Summary::default(),
            doubts: Vec::new(),
        }
    }

    pub(crate) fn explore_all(mut self, starts: &[Start]) -> Result<Summary, Failure> {
        let result = starts.iter().try_for_each(|start| self.explore(start));
        match (result, self.doubts.into_iter().reduce(Failure::or_graver)) {
            (Ok(()) | Err(Failure::Exhausted), Some(doubt)) => Err(doubt),
            (result, _) => result.map(|()| self.summary),
        }
    }

    fn explore(&mut self, start: &Start) -> Result<(), Failure> {
        let programs = start.programs.clone();
        let state = State {
            machines: programs.map(|program| Machine::new(program, &start.calldata)),
            path: Path::default(),
            messages: Vec::new(),
            epoch: 0,
            has_diverged: false,
        };
        self.follow(state, &start.conditions);

        while let Some(mut state) = self.pending.pop() {
            self.prover.work += 1;
            if self.prover.work > self.work_limit || Instant::now() > self.prover.deadline {
                trace!("giving up after {} units of work", self.prover.work);
                return Err(Failure::Exhausted);
            }
            let mut context = self.context(&mut state.path, start);
            let stops = state
                .machines
                .each_mut()
                .map(|machine| machine.run(&mut context));
            match stops {
                // With malformed arguments, the second build gets to its checks before the path is
                // dropped.
                [
                    Stop::Question(Question::Value(_)),
                    Stop::Question(question @ Question::Branch(_)),
                ] if self.level.is_none() => self.split(state, 1, question, start)?,
                [Stop::Question(question), _] => self.split(state, 0, question, start)?,
                [_, Stop::Question(question)] => self.split(state, 1, question, start)?,
                [Stop::Event(first), Stop::Event(second)] => {
                    self.compare(state, [first, second], start)?;
                }
            }
        }
        Ok(())
    }

    /// Goes on with a path under more conditions, unless they are known to be impossible.
    fn follow(&mut self, mut state: State, conditions: &[Term]) {
        for &condition in conditions {
            if state
                .path
                .assume(condition, &mut self.prover.terms)
                .is_err()
            {
                return;
            }
        }
        if !self.prover.solver.has_refuted(state.path.conditions()) {
            self.pending.push(state);
        }
    }

    fn context<'a>(&'a mut self, path: &'a mut Path, start: &'a Start) -> Context<'a> {
        Context {
            terms: &mut self.prover.terms,
            path,
            bounds: &mut self.summary.bounds,
            calldata: &start.calldata,

            evm_version: self.prover.task.evm_version,
            deadline: self.prover.deadline,
            has_free_offsets: self.level.is_none(),
        }
    }
}
