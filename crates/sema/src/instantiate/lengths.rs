//! Evaluates the constants that array lengths need, where simple arithmetic is not enough.
//!
//! Such a constant may call a function, which must be checked before it can run. But checking needs
//! the types, and so the lengths. To break this circle, analysis first runs with a placeholder for
//! the length and records the constant as *pending*. This module then evaluates the pending
//! constants, and analysis starts again with their values.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrosol_source::{Diagnostic, ErrorType, Phase, Span, code};
use ferrosol_target::U256;
use rustc_hash::FxHashMap;

use super::{CodeUnit, ConstValue, InstantiationError, Instantiator};
use crate::AnalysisSetup;
use crate::constant::ConstantResult;
use crate::hir::{Program, VariableId};
use crate::report::Reporter;

/// The value or the error of each constant, or `None` while it is pending. The key is the span of
/// the declaration, which stays valid from one run of analysis to the next.
type LengthTable = FxHashMap<Span, Option<Result<U256, Box<Diagnostic>>>>;

/// The constants that array lengths depend on. All runs of analysis share this table.
#[derive(Default)]
pub(crate) struct LengthConstants(Mutex<LengthTable>);

impl LengthConstants {
    fn table(&self) -> MutexGuard<'_, LengthTable> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value of the constant that is declared at this span. If it has not been
    /// evaluated yet, marks it as pending and returns `Ok(None)`.
    pub(crate) fn value_of(&self, constant: Span) -> ConstantResult<U256> {
        self.table()
            .entry(constant)
            .or_default()
            .clone()
            .transpose()
    }

    /// Whether some constant is pending, so that analysis must run again.
    pub(crate) fn has_pending(&self) -> bool {
        self.table().values().any(Option::is_none)
    }

    fn is_pending(&self, constant: Span) -> bool {
        matches!(self.table().get(&constant), Some(None))
    }
}

/// Gives at least one pending constant a value or an error, so that repeating analysis terminates.
/// `report` has the diagnostics of the run in which the constants were unknown.
pub(crate) fn evaluate_pending_lengths<'a>(
    setup: AnalysisSetup<'_, 'a>,
    program: &mut Program<'a>,
    report: &Reporter,
) {
    let mut pending = Vec::new();
    for (id, variable) in program.declarations.variables.iter_enumerated() {
        let span = variable.syntax.span;
        if setup.lengths.is_pending(span) {
            pending.push((id, span));
        }
    }

    let mut instantiator = Instantiator::new(setup, program, report);
    let mut settled = Vec::new();
    for &(id, span) in &pending {
        match evaluate_constant(&mut instantiator, id) {
            Ok(word) => settled.push((span, Ok(word))),
            Err(InstantiationError::Unreported(mut error)) => {
                // The error will be reported by the type checker, where the length is used.
                error.phase = Phase::TypeCheck;
                settled.push((span, Err(error)));
            }
            // The cause may be another pending length, so the next run can try again.
            Err(InstantiationError::ReportedElsewhere) => {}
        }
    }
    if settled.is_empty() {
        for &(_, span) in &pending {
            settled.push((span, Err(no_progress_error(span))));
        }
    }

    let mut table = setup.lengths.table();
    for (span, value) in settled {
        table.insert(span, Some(value));
    }
}

fn evaluate_constant(
    instantiator: &mut Instantiator,
    id: VariableId,
) -> Result<U256, InstantiationError> {
    instantiator.complete(CodeUnit::Initializer(id))?;
    let definition =
        instantiator.program.initializers[id].ok_or(InstantiationError::ReportedElsewhere)?;
    let uses = instantiator.program.initializer_uses[id].clone();
    match instantiator.evaluate(definition, &uses, true)? {
        ConstValue::Word(word) => Ok(word),
        ConstValue::Bytes { .. } => Err(InstantiationError::ReportedElsewhere),
    }
}

fn no_progress_error(constant: Span) -> Box<Diagnostic> {
    let message = "A length needs this constant, but computing it needs a type with that length, or code that has errors. Compute it without either.";
    Box::new(Diagnostic::new(
        Phase::TypeCheck,
        ErrorType::Type,
        code::CYCLIC_EVALUATION,
        constant,
        message,
    ))
}
