//! Evaluation at compile time: makes all that an expression can run concrete, and has it run.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};
use ferrosol_target::U256;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Instantiator, Stop, Task, fault};
use crate::Setup;
use crate::constant::Outcome;
use crate::hir::{Expr, FunctionId, FunctionRef, Program, Uses, VariableId, VariableKind};
use crate::report::Reporter;

/// The most evaluations that may wait for one another.
const MAX_OPEN: usize = 256;

type Functions = IndexSet<FunctionId, FxBuildHasher>;
type Table = FxHashMap<Span, Option<Result<U256, Box<Diagnostic>>>>;

/// An expression to evaluate. It is concrete, as is all that it reaches.
pub struct ConstEvalRequest<'q, 'a> {
    pub expr: &'q Expr<'a>,
    pub is_checked: bool,
    pub uses: &'q Uses,
    /// All the functions that it reaches, and those among them that are used as values.
    pub functions: &'q Functions,
    pub pointers: &'q Functions,
}

pub enum ConstValue {
    /// Of a value type.
    Word(U256),
    /// Of any other, as it lies in code. `length` is that of a dynamic array.
    Bytes { bytes: Vec<u8>, length: u32 },
}

pub type Evaluate<'e, 'a> = &'e (
        dyn Fn(&Program<'a>, ConstEvalRequest<'_, 'a>) -> Result<ConstValue, Box<Diagnostic>> + Sync
    );

/// The constants that lengths need, by their spans. One that has `None` is wanted.
#[derive(Default)]
pub(crate) struct Lengths(Mutex<Table>);

impl Lengths {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` until a later round.
    pub(crate) fn value_of(&self, constant: Span) -> Outcome<U256> {
        self.table()
            .entry(constant)
            .or_default()
            .clone()
            .transpose()
    }

    pub(crate) fn are_wanted(&self) -> bool {
        self.table().values().any(Option::is_none)
    }
}

/// Settles at least one of the wanted constants. `report` has the errors of a round in which they were unknown.
pub(crate) fn lengths<'a>(setup: Setup<'_, 'a>, program: &mut Program<'a>, report: &Reporter) {
    let is_wanted = |span: Span| {
        setup
            .lengths
            .table()
            .get(&span)
            .is_some_and(Option::is_none)
    };
    let wanted: Vec<_> = program
        .declarations
        .variables
        .iter_enumerated()
        .map(|(id, it)| (id, it.syntax.span))
        .filter(|it| is_wanted(it.1))
        .collect();
    let mut instantiator = Instantiator::new(setup, program, report);
    let mut value_of = |id| {
        instantiator.complete(Task::Initializer(id))?;
        let value = instantiator.program.initializers[id].ok_or(Stop(None))?;
        let uses = instantiator.program.initializer_uses[id].clone();
        if let ConstValue::Word(word) = instantiator.evaluate(value, &uses, true)? {
            Ok(word)
        } else {
            Err(Stop(None))
        }
    };
    let mut settled: Vec<_> = wanted
        .iter()
        .filter_map(|&(id, span)| {
            Some((
                span,
                value_of(id).map_or_else(|stop| stop.0.map(Err), |word| Some(Ok(word)))?,
            ))
        })
        .collect();
    if settled.is_empty() {
        let message = "A length needs this constant, but computing it needs a type with that length, or code that has errors. Compute it without either.";
        settled = wanted
            .iter()
            .map(|it| {
                (
                    it.1,
                    Err(Box::new(Diagnostic::new(
                        Phase::TypeCheck,
                        ErrorType::Type,
                        code::CYCLIC_EVALUATION,
                        it.1,
                        message,
                    ))),
                )
            })
            .collect();
    }
    let during_checks = |fault: Box<Diagnostic>| {
        Box::new(Diagnostic {
            phase: Phase::TypeCheck,
            ..*fault
        })
    };
    setup.lengths.table().extend(
        settled
            .into_iter()
            .map(|(span, value)| (span, Some(value.map_err(during_checks)))),
    );
}

impl<'a> Instantiator<'_, 'a> {
    pub(super) fn evaluate(
        &mut self,
        expr: &Expr<'a>,
        uses: &Uses,
        is_checked: bool,
    ) -> Result<ConstValue, Stop> {
        if self.has_run_away {
            return Err(Stop(None));
        }
        if self.open_evaluations == MAX_OPEN {
            return Err(fault(
                code::EVALUATION_LIMIT,
                expr.span,
                format!(
                    "Over {MAX_OPEN} evaluations wait for one another here. Declare constants before those that use them."
                ),
            ));
        }
        self.open_evaluations += 1;
        let reached = self.complete_all(expr.span, uses);
        self.open_evaluations -= 1;
        let [functions, pointers] = &reached?;
        let outcome = (self.setup.evaluate)(
            self.program,
            ConstEvalRequest {
                expr,
                is_checked,
                uses,
                functions,
                pointers,
            },
        );
        // Each further evaluation could use up a whole budget too.
        self.has_run_away |= outcome
            .as_ref()
            .is_err_and(|fault| fault.code == Some(code::EVALUATION_LIMIT));
        outcome.map_err(|fault| Stop(Some(fault)))
    }

    /// Gives the functions that are reached, and those among them that are values.
    fn complete_all(&mut self, span: Span, uses: &Uses) -> Result<[Functions; 2], Stop> {
        let mut tasks = IndexSet::<Task, FxBuildHasher>::default();
        let [mut functions, mut pointers] = <[Functions; 2]>::default();
        let mut uses = uses.clone();
        let mut place = span;
        for next in 0.. {
            let named = || {
                uses.calls
                    .iter()
                    .chain(&uses.modifiers)
                    .chain(&uses.pointers)
            };
            let is_constant = |&id: &VariableId| {
                self.program.declarations.variables[id].kind == VariableKind::Constant
            };
            if !named().all(|named| matches!(named, FunctionRef::Static(_)))
                || !uses.variables.iter().all(is_constant)
                || !uses.contracts.is_empty()
            {
                let Stop(fault) = fault(
                    code::EVALUATION_READS_ENVIRONMENT,
                    span,
                    "This runs code that depends on the contract: on a `virtual` function, a state variable or a contract's code. Use constants and free functions.",
                );
                return Err(Stop(
                    fault.map(|fault| Box::new(fault.note(place, "That code is here."))),
                ));
            }
            pointers.extend(uses.pointers.iter().map(|named| named.declared()));
            functions.extend(named().map(|named| named.declared()));
            tasks.extend(
                named()
                    .map(|named| Task::Function(named.declared()))
                    .chain(uses.variables.iter().copied().map(Task::Initializer)),
            );
            let Some(&task) = tasks.get_index(next) else {
                break;
            };
            self.complete(task)?;
            place = self.span_of(task);
            uses = match task {
                Task::Function(id) => self.program.function_uses[id].clone(),
                Task::Initializer(id) => self.program.initializer_uses[id].clone(),
                Task::BaseArguments(id) => self.program.base_argument_uses[id].clone(),
            };
        }
        Ok([functions, pointers])
    }
}
