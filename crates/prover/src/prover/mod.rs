//! The order of the attempts at one proof.
//!
//! The first question is where the code comes from. If the compilers have given the runtime code,
//! its immutables are left unknown. If they have not, or if the proof needs to know what the
//! immutables can be, the code is what the constructors return. Then the bounds are raised level by
//! level, for as long as that is cheap.

mod explore;

use std::io;
use std::rc::Rc;
use std::time::Instant;

use fastrand::Rng;
use ferrosol_compare::{AbiFunction, Contract, EntryKind};
use ferrosol_target::Opcode;

pub(crate) use self::explore::Failure;
use self::explore::{Deployment, Explorer, ReturnedCode, Start, Summary};
use crate::ProofTask;
use crate::bounds::{Bound, Bounds, LEVELS, LONG_DATA, Level};
use crate::calldata::{self, Calldata, Shape};
use crate::counterexample::Origin;

use crate::machine::Program;
use crate::runtime;
use crate::solver::Solver;
use crate::term::{Bytes, Term, Terms, Transaction};
use crate::trace::trace;

/// Work is counted in stretches of a path between two splits. This is the price of a query.
pub(crate) const WORK_PER_QUERY: usize = 300;
/// The work that each level may take. The first has only the time limit.
const LEVEL_BUDGETS: [usize; 3] = [usize::MAX, 60_000, 15_000];
/// A level takes about this many times the work of the one before.
const LEVEL_GROWTH: usize = 4;
/// The work for the search with long data.
const LONG_DATA_BUDGET: usize = 15_000;
/// The work for the attempt with malformed arguments.
const MALFORMED_BUDGET: usize = 3000;
/// The hashes of this many first slots are known, in case that both compilers have folded them.
const HASHED_SLOTS: usize = 32;
const SELECTOR_BYTES: usize = 4;

/// What all attempts at one proof share.
pub(crate) struct Prover<'t> {
    pub task: &'t ProofTask<'t>,
    pub terms: Terms,
    pub solver: Solver,
    pub random: Rng,
    pub deadline: Instant,
    pub work: usize,
}

/// Two builds' code, with what is known of its immutables.
struct Subject {
    programs: [Rc<Program>; 2],
    conditions: Vec<Term>,
    origin: Origin,
}

impl<'t> Prover<'t> {
    pub(crate) fn new(task: &'t ProofTask<'t>) -> io::Result<Prover<'t>> {
        let mut terms = Terms::new();
        for slot in 0..HASHED_SLOTS {
            let slot = terms.number(slot);
            terms.hash(Bytes::from_word(slot));
        }
        Ok(Prover {
            task,
            terms,
            solver: Solver::start(task.solver)?,
            random: Rng::with_seed(0),
            deadline: Instant::now() + task.time_limit,
            work: 0,
        })
    }

    fn contract(&self) -> &'t Contract {
        &self.task.contracts[self.task.contract]
    }

    pub(crate) fn prove(&mut self) -> Result<Bounds, Failure> {
        let contract = self.contract();
        let function = self.task.function;
        if contract.builds.len() != 2 {
            return Err(undecided("a proof compares exactly two builds"));
        }
        if function.kind == EntryKind::Constructor {
            let returned_code = match runtime::is_known(contract) {
                true => ReturnedCode::Check,
                false => ReturnedCode::Collect,
            };
            let subjects = [self.creation_code()];
            return self.deepen(&subjects, returned_code);
        }

        if runtime::is_known(contract) {
            let subjects = [self.runtime_code()];
            let has_immutables = matches!(subjects[0].origin, Origin::AnyImmutables);
            match self.deepen(&subjects, ReturnedCode::None) {
                Err(
                    first @ (Failure::Unconfirmed(_)
                    | Failure::Unanswered
                    | Failure::Undecided(_)
                    | Failure::Exhausted),
                ) if has_immutables => {
                    return self
                        .prove_deployed()
                        .map_err(|second| second.or_graver(first));
                }
                result => return result,
            }
        }
        self.prove_deployed()
    }

    /// Proves the function on the code that the constructors return.
    fn prove_deployed(&mut self) -> Result<Bounds, Failure> {
        let (subjects, deployment_bounds) = self.deployed_code()?;
        let mut bounds = self.deepen(&subjects, ReturnedCode::None)?;
        if !deployment_bounds.is_empty() {
            bounds.insert(Bound::Deployment(deployment_bounds));
        }
        Ok(bounds)
    }

    fn programs(&mut self, code: [Bytes; 2], has_arguments: bool) -> [Rc<Program>; 2] {
        code.map(|code| Rc::new(Program::new(code, has_arguments, &mut self.terms)))
    }

    fn creation_code(&mut self) -> Subject {
        let builds = &self.contract().builds;
        let code = [0, 1].map(|build| Bytes::constant(&builds[build].creation, &mut self.terms));
        Subject {
            programs: self.programs(code, true),
            conditions: Vec::new(),
            origin: Origin::Creation,
        }
    }

    fn runtime_code(&mut self) -> Subject {
        let contract = self.contract();
        let immutables = runtime::unknown_immutables(contract, &mut self.terms);
        let code = [0, 1].map(|build| {
            runtime::with_immutables(&contract.builds[build], &immutables, &mut self.terms)
        });
        Subject {
            programs: self.programs(code, false),
            conditions: Vec::new(),
            origin: match immutables.is_empty() {
                true => Origin::Installed,
                false => Origin::AnyImmutables,
            },
        }
    }

    /// Each pair of codes that the constructors can return, within the bounds that come with them.
    fn deployed_code(&mut self) -> Result<(Vec<Subject>, Bounds), Failure> {
        let creation = [self.creation_code()];
        let constructor = &self.contract().interface.constructor;
        let mut summary = Summary::default();
        for level in &LEVELS {
            let attempt = self.attempt(
                &creation,
                constructor,
                level,
                ReturnedCode::Collect,
                usize::MAX,
            );
            summary = attempt.map_err(|failure| match failure {
                Failure::Different(_) => undecided("the constructors differ"),
                Failure::Unconfirmed(reason) | Failure::Undecided(reason) => {
                    undecided(&format!("in the constructor, {reason}"))
                }
                other => other,
            })?;
            if summary.has_success {
                break;
            }
        }

        // Paths that return the same code are merged, and keep the conditions that they share.
        let mut subjects: Vec<Subject> = Vec::new();
        for Deployment { code, trace } in summary.deployments {
            let is_same =
                |subject: &&mut Subject| (0..2).all(|i| subject.programs[i].code == code[i]);
            match subjects.iter_mut().find(is_same) {
                Some(subject) => subject.conditions.retain(|c| trace.conditions.contains(c)),
                None => subjects.push(Subject {
                    programs: self.programs(code, false),
                    conditions: trace.conditions.clone(),
                    origin: Origin::Deployed(trace),
                }),
            }
        }
        if subjects.is_empty() {
            return Err(undecided("no path through the constructor succeeds"));
        }
        Ok((subjects, summary.bounds))
    }

    /// Proves the task's function at the highest level that its budget allows.
    fn deepen(
        &mut self,
        subjects: &[Subject],
        returned_code: ReturnedCode,
    ) -> Result<Bounds, Failure> {
        let function = self.task.function;
        let mut best: Option<Summary> = None;
        let mut last_work = 0;
        let mut levels_left = LEVELS.len();
        for (level, mut budget) in LEVELS.iter().zip(LEVEL_BUDGETS) {
            match &best {
                Some(best) if !best.bounds.depend_on_level() => break,
                Some(best) if !best.has_success => budget = usize::MAX,
                Some(_) if last_work * LEVEL_GROWTH > budget => break,
                _ => {}
            }
            let work_before = self.work;
            match self.attempt(subjects, function, level, returned_code, budget) {
                Ok(summary) => best = Some(summary),
                Err(Failure::Exhausted | Failure::Unanswered | Failure::TooManyShapes)
                    if best.is_some() =>
                {
                    break;
                }
                Err(failure) => return Err(failure),
            }
            last_work = self.work - work_before;
            levels_left -= 1;
            trace!("a level is proved, with {last_work} units of work");
        }

        let mut best = best.expect("the first level has succeeded");
        if levels_left > 0 && best.bounds.depend_on_level() {
            match self.attempt(
                subjects,
                function,
                &LONG_DATA,
                returned_code,
                LONG_DATA_BUDGET,
            ) {
                Ok(_) | Err(Failure::Exhausted | Failure::Unanswered | Failure::TooManyShapes) => {}
                Err(failure) => return Err(failure),
            }
        }
        if best.bounds.contains(&Bound::StandardEncoding) {
            match self.attempt_malformed(subjects, returned_code) {
                Ok(summary) if summary.bounds.is_empty() => return Ok(summary.bounds),
                Ok(_) => {
                    best.bounds.remove(&Bound::StandardEncoding);
                    best.bounds.insert(Bound::StandardEncodingOrRejected);
                }
                Err(Failure::Solver(error)) => return Err(error.into()),
                Err(_) => {}
            }
        }
        // Bounds that leave out all that the function is for would make the proof an empty one.
        if best.is_cut_short() {
            return Err(undecided("every path within the bounds reverts"));
        }
        Ok(best.bounds)
    }

    fn attempt(
        &mut self,
        subjects: &[Subject],
        function: &AbiFunction,
        level: &'static Level,
        returned_code: ReturnedCode,
        budget: usize,
    ) -> Result<Summary, Failure> {
        let mut bounds = Bounds::default();
        let shapes = calldata::shapes(&function.inputs, level, &mut bounds);
        let shapes = shapes.ok_or(Failure::TooManyShapes)?;
        let starts = self.starts(subjects, function, &shapes);
        let mut summary =
            Explorer::new(self, Some(level), returned_code, budget).explore_all(&starts)?;
        summary.bounds.extend(&bounds);
        Ok(summary)
    }

    /// Leaves the offsets and the lengths of the arguments unknown too.
    fn attempt_malformed(
        &mut self,
        subjects: &[Subject],
        returned_code: ReturnedCode,
    ) -> Result<Summary, Failure> {
        let starts = self.starts(subjects, self.task.function, &[Shape::new()]);
        Explorer::new(self, None, returned_code, MALFORMED_BUDGET).explore_all(&starts)
    }

    fn starts<'s>(
        &mut self,
        subjects: &'s [Subject],
        function: &AbiFunction,
        shapes: &[Shape],
    ) -> Vec<Start<'s>> {
        let mut starts = Vec::new();
        for shape in shapes {
            for (calldata, conditions) in self.inputs(function, shape) {
                starts.extend(subjects.iter().map(|subject| Start {
                    programs: &subject.programs,
                    calldata: calldata.clone(),
                    conditions: [&subject.conditions[..], &conditions].concat(),
                    origin: &subject.origin,
                }));
            }
        }
        starts
    }

    /// The data that leads to an entry point, in cases, each with its conditions.
    fn inputs(&mut self, function: &AbiFunction, shape: &Shape) -> Vec<(Calldata, Vec<Term>)> {
        let interface = &self.contract().interface;
        let terms = &mut self.terms;
        let (transaction, prefix) = match function.kind {
            EntryKind::Constructor => (Transaction::Deployment, Vec::new()),
            EntryKind::Function => (Transaction::Call, function.selector().to_vec()),
            EntryKind::Fallback | EntryKind::Receive => (Transaction::Call, Vec::new()),
        };
        let calldata = Calldata::new(transaction, prefix, shape.clone(), terms);
        let longest_without = terms.number(SELECTOR_BYTES - 1);
        let has_selector = terms.apply(Opcode::Lt, &[longest_without, calldata.size]);
        let mut of_size = |size: usize| {
            let size = terms.number(size);
            (
                Calldata {
                    size,
                    ..calldata.clone()
                },
                Vec::new(),
            )
        };

        match function.kind {
            EntryKind::Constructor => vec![(calldata, Vec::new())],
            EntryKind::Function => vec![(calldata, vec![has_selector])],
            EntryKind::Receive => vec![of_size(0)],
            EntryKind::Fallback => {
                let shortest = usize::from(interface.receive.is_some());
                let mut cases: Vec<_> = (shortest..SELECTOR_BYTES).map(of_size).collect();
                let selector = calldata.read(0, SELECTOR_BYTES, terms);
                let mut conditions = vec![has_selector];
                for other in &interface.functions {
                    let is_selected =
                        Bytes::constant(&other.selector(), terms).equals(&selector, terms);
                    conditions.push(terms.not(is_selected));
                }
                cases.push((calldata, conditions));
                cases
            }
        }
    }
}

fn undecided(reason: &str) -> Failure {
    Failure::Undecided(reason.to_owned())
}
