//! Makes the program concrete: a copy of each generic function for each list of arguments, and a value for each
//! expression that is evaluated at compile time.
//!
//! Needs checked bodies. A body has been checked once for all arguments, so only an evaluation or a limit can fail here.
//! The two jobs wait on each other, so each piece of code is made concrete when it is first needed.
//! Code that no unit of the next language is imported into stays as it is.

mod evaluation;
mod rewrite;

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, FileId, Phase, Span, code};
use ferrosol_target::U256;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub use self::evaluation::{ConstEvalRequest, ConstValue, Evaluate};
pub(crate) use self::evaluation::{Lengths, lengths};
use self::rewrite::Rewriter;
use crate::Setup;
use crate::hir::{BaseCall, Body, ContractId, Function, FunctionId, Program, Uses, VariableId};
use crate::report::Reporter;
use crate::ty::Ty;
use crate::typing::Substitution;

/// The longest chain of instances that each ask for the next.
pub(crate) const MAX_NESTED: usize = 64;
pub(crate) const MAX_INSTANCES: usize = 50_000;

/// A piece of code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Function(FunctionId),
    Initializer(VariableId),
    BaseArguments(ContractId),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Done,
    Failed,
}

/// Why work has stopped. There is no diagnostic if the cause is elsewhere, and has its own.
struct Stop(Option<Box<Diagnostic>>);

/// What an instance knows of one of its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fixed {
    Word(U256),
    /// A function that is passed by name gets a copy too, so that calling it costs no more than any call.
    Function(FunctionId),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance<'a> {
    generic: FunctionId,
    types: &'a [Ty<'a>],
    /// For each parameter, if any is fixed.
    values: Vec<Option<Fixed>>,
}

struct Instantiator<'i, 'a> {
    setup: Setup<'i, 'a>,
    program: &'i mut Program<'a>,
    /// Says which code is not fit to run.
    earlier: &'i Reporter,
    /// As they were checked.
    bodies: IndexVec<FunctionId, Option<Body<'a>>>,
    uses: IndexVec<FunctionId, Uses>,
    sees_next: IndexVec<FileId, bool>,
    states: FxHashMap<Task, State>,
    ids: FxHashMap<Instance<'a>, FunctionId>,
    /// Each instance, with the code and the call that first asked for it.
    instances: FxHashMap<FunctionId, (Instance<'a>, Task, Span)>,
    pending: Vec<FunctionId>,
    open_evaluations: usize,
    has_run_away: bool,
}

pub(crate) fn all<'a>(setup: Setup<'_, 'a>, program: &mut Program<'a>, report: &mut Reporter) {
    let declarations = &program.declarations;
    let functions = declarations
        .functions
        .indices()
        .filter(|&id| !declarations.functions[id].is_generic())
        .map(Task::Function);
    let tasks: Vec<Task> = declarations
        .variables
        .indices()
        .map(Task::Initializer)
        .chain(functions)
        .chain(declarations.contracts.indices().map(Task::BaseArguments))
        .collect();
    let mut instantiator = Instantiator::new(setup, program, report);
    let mut faults = Vec::new();
    for task in tasks {
        let mut next = Some(task);
        while let Some(task) = next.filter(|_| !instantiator.has_run_away) {
            faults.extend(instantiator.complete(task).err().and_then(|stop| stop.0));
            next = instantiator.pending.pop().map(Task::Function);
        }
    }
    let mut reported = rustc_hash::FxHashSet::default();
    for fault in faults
        .into_iter()
        .filter(|fault| reported.insert(fault.span))
    {
        report.push(*fault);
    }
}

fn fault(code: ErrorCode, span: Span, message: impl Into<String>) -> Stop {
    Stop(Some(Box::new(Diagnostic::new(
        Phase::Mutability,
        ErrorType::Type,
        code,
        span,
        message,
    ))))
}

impl<'i, 'a> Instantiator<'i, 'a> {
    fn new(setup: Setup<'i, 'a>, program: &'i mut Program<'a>, earlier: &'i Reporter) -> Self {
        let units = &program.declarations.units;
        let mut sees_next = index_vec![false; units.len()];
        let mut importers: IndexVec<FileId, Vec<FileId>> = index_vec![Vec::new(); units.len()];
        for (file, unit) in units.iter_enumerated() {
            for &imported in unit.imports.iter() {
                importers[imported].push(file);
            }
        }
        let mut pending: Vec<FileId> = units
            .indices()
            .filter(|&file| units[file].syntax.is_next)
            .collect();
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut sees_next[file], true) {
                pending.extend(&importers[file]);
            }
        }
        let bodies = program.bodies.clone();
        let uses = program.function_uses.clone();
        let (states, ids, instances) = Default::default();
        Instantiator {
            setup,
            program,
            earlier,
            bodies,
            uses,
            sees_next,
            states,
            ids,
            instances,
            pending: Vec::new(),
            open_evaluations: 0,
            has_run_away: false,
        }
    }

    fn span_of(&self, task: Task) -> Span {
        let declarations = &self.program.declarations;
        match task {
            Task::Function(id) => declarations.functions[id].syntax.span,
            Task::Initializer(id) => declarations.variables[id].syntax.span,
            Task::BaseArguments(id) => declarations.contracts[id].syntax.name.span,
        }
    }

    /// The calls through which an instance has come to be, from the last.
    fn callers(&self, task: Task) -> impl Iterator<Item = Span> {
        let cause = |task: Task| {
            if let Task::Function(id) = task {
                self.instances.get(&id).map(|it| (it.1, it.2))
            } else {
                None
            }
        };
        std::iter::successors(cause(task), move |&(caller, _)| cause(caller)).map(|it| it.1)
    }

    /// Makes one piece of code concrete. What it calls is only listed as pending.
    fn complete(&mut self, task: Task) -> Result<(), Stop> {
        let span = self.span_of(task);
        match self.states.get(&task) {
            Some(State::Done) => return Ok(()),
            Some(State::Failed) => return Err(Stop(None)),
            Some(State::Open) => {
                return Err(fault(
                    code::CYCLIC_EVALUATION,
                    span,
                    "This is needed to compute a value that it uses itself. Break the cycle with a literal, or compute the value at run time.",
                ));
            }
            None if self.earlier.has_error_within(span) => return Err(Stop(None)),
            None => _ = self.states.insert(task, State::Open),
        }
        let is_instance = matches!(task, Task::Function(id) if self.instances.contains_key(&id));
        let mut result = if is_instance || self.sees_next[span.file] {
            self.rewrite(task)
        } else {
            Ok(())
        };
        if let Err(Stop(Some(diagnostic))) = &mut result {
            let mut callers: Vec<Span> = self.callers(task).collect();
            callers.dedup();
            **diagnostic = callers
                .into_iter()
                .fold((**diagnostic).clone(), |diagnostic, call| {
                    diagnostic.note(call, "That code is made for this call.")
                });
        }
        self.states.insert(
            task,
            if result.is_ok() {
                State::Done
            } else {
                State::Failed
            },
        );
        result
    }

    fn rewrite(&mut self, task: Task) -> Result<(), Stop> {
        match task {
            Task::Function(id) => {
                let instance = self.instances.get(&id).map_or(
                    Instance {
                        generic: id,
                        types: &[],
                        values: Vec::new(),
                    },
                    |it| it.0.clone(),
                );
                let (Some(body), uses) = (
                    self.bodies[instance.generic],
                    self.uses[instance.generic].clone(),
                ) else {
                    return Ok(());
                };
                let parameters =
                    self.program.declarations.functions[instance.generic].type_parameters;
                let mut rewriter =
                    Rewriter::new(self, task, (parameters, instance.types), &instance.values);
                let body = rewriter.body(&body)?;
                (self.program.function_uses[id], self.program.bodies[id]) =
                    (rewriter.into_uses(uses), Some(body));
            }
            Task::Initializer(id) => {
                let (Some(value), uses) = (
                    self.program.initializers[id],
                    self.program.initializer_uses[id].clone(),
                ) else {
                    return Ok(());
                };
                let mut rewriter = Rewriter::new(self, task, (&[], &[]), &[]);
                let value = rewriter.boxed(value)?;
                (
                    self.program.initializer_uses[id],
                    self.program.initializers[id],
                ) = (rewriter.into_uses(uses), Some(value));
            }
            Task::BaseArguments(id) => {
                let calls: &[BaseCall] = self.program.base_arguments[id];
                let uses = self.program.base_argument_uses[id].clone();
                let mut rewriter = Rewriter::new(self, task, (&[], &[]), &[]);
                let calls = rewriter.base_calls(calls)?;
                (
                    self.program.base_argument_uses[id],
                    self.program.base_arguments[id],
                ) = (rewriter.into_uses(uses), calls);
            }
        }
        Ok(())
    }

    /// The function that is `instance`, which `caller` asks for at `call`.
    fn function_for(
        &mut self,
        instance: Instance<'a>,
        caller: Task,
        call: Span,
    ) -> Result<FunctionId, Stop> {
        if instance.types.is_empty() && instance.values.is_empty() {
            return Ok(instance.generic);
        } else if let Some(&known) = self.ids.get(&instance) {
            return Ok(known);
        } else if self.callers(caller).count() >= MAX_NESTED || self.ids.len() >= MAX_INSTANCES {
            self.has_run_away = true;
            let message = format!(
                "This call needs ever new copies of a function: over {MAX_NESTED} in a chain, or {MAX_INSTANCES} in all. In a recursive call, pass the same type arguments and `comptime` arguments on."
            );
            return Err(fault(code::INFINITE_INSTANTIATION, call, message));
        }
        let declarations = &self.program.declarations;
        let generic = self.program.declarations.functions[instance.generic];
        let [parameters, returns] = [generic.parameters, generic.returns].map(|list| {
            Substitution::new(generic.type_parameters, instance.types)
                .apply_to_all(declarations, list)
        });
        let id = self.program.declarations.functions.push(Function {
            parameters,
            returns,
            type_parameters: &[],
            external: None,
            ..generic
        });
        self.program.bodies.push(None);
        self.program.function_uses.push(Uses::default());
        self.ids.insert(instance.clone(), id);
        self.instances.insert(id, (instance, caller, call));
        self.pending.push(id);
        Ok(id)
    }
}
