//! Turns the control flow of a function into errors and warnings.

use ferrosol_source::{Span, code};
use rustc_hash::FxHashSet;

use super::walk::{FlowFact, FunctionFlow, needs_assignment};
use crate::hir::{Body, Function, FunctionId, Program};
use crate::report::Reporter;
use crate::ty::TyKind;

const TYPE_PARAMETER_ADVICE: &str = "A type parameter has no zero, so assign it on every path.";

pub(super) struct FlowReporter<'r, 'a> {
    program: &'r Program<'a>,
    report: &'r mut Reporter,
    /// The spans that have a diagnostic. The same code may be analyzed for several contracts, and a
    /// modifier for several functions.
    reported: FxHashSet<Span>,
}

impl<'r, 'a> FlowReporter<'r, 'a> {
    pub(super) fn new(program: &'r Program<'a>, report: &'r mut Reporter) -> Self {
        FlowReporter {
            program,
            report,
            reported: FxHashSet::default(),
        }
    }

    pub(super) fn report_function(&mut self, id: FunctionId, flow: &FunctionFlow) {
        let program = self.program;
        let Some(body) = &program.bodies[id] else {
            return;
        };
        for &fact in flow.at_exit.iter().flatten() {
            match fact {
                FlowFact::UnassignedUse {
                    span,
                    is_type_parameter,
                } => self.report_unassigned_use(span, is_type_parameter),
                FlowFact::Unassigned(span) => {
                    self.report_unassigned_result(&program.declarations.functions[id], body, span)
                }
            }
        }
        for span in coalesce(flow.unreachable.clone()) {
            if self.reported.insert(span) {
                self.report
                    .warning(code::UNREACHABLE_CODE, span, "This code can never run.");
            }
        }
    }

    fn report_unassigned_use(&mut self, span: Span, is_type_parameter: bool) {
        if !self.reported.insert(span) {
            return;
        }
        if is_type_parameter {
            let message =
                format!("This may be read before it is assigned. {TYPE_PARAMETER_ADVICE}");
            self.report
                .type_error(code::READ_BEFORE_ASSIGNMENT, span, message);
        } else {
            self.report.type_error(
                code::UNINITIALIZED_POINTER,
                span,
                "This pointer may be used before it is assigned.",
            );
        }
    }

    /// Reports the variable that is declared at `span`, if it is a result that needs a value.
    fn report_unassigned_result(&mut self, function: &Function<'a>, body: &Body, span: Span) {
        let mut results = function
            .syntax
            .returns
            .variables
            .iter()
            .zip(function.returns);
        let Some((result, &ty)) = results.find(|(result, _)| result.span == span) else {
            return;
        };
        // The check of linear values has its own message for this.
        if self.program.declarations.is_linear(ty) {
            return;
        }
        let is_suspicious = result.name.is_none() && !body.block.statements.is_empty();
        if !(needs_assignment(ty) || is_suspicious) || !self.reported.insert(span) {
            return;
        }

        if matches!(*ty, TyKind::Parameter(_)) {
            let message =
                format!("This may be returned without being assigned. {TYPE_PARAMETER_ADVICE}");
            self.report
                .type_error(code::READ_BEFORE_ASSIGNMENT, span, message);
        } else if needs_assignment(ty) {
            self.report.type_error(
                code::UNINITIALIZED_POINTER,
                span,
                "This pointer may be returned without being assigned.",
            );
        } else {
            self.report.warning(
                code::UNASSIGNED_RESULT,
                span,
                "Some path returns no value for this result. Add a `return`, or name it.",
            );
        }
    }
}

/// Sorts the spans, and merges those that overlap or touch.
fn coalesce(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.file == kept.file && next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

#[cfg(test)]
mod tests {
    use ferrosol_source::FileId;

    use super::*;

    #[test]
    fn coalesce_merges_spans_only_within_a_file() {
        let span = |file, start, end| Span::new(FileId::new(file), start, end);
        let spans = vec![
            span(0, 20, 30),
            span(1, 0, 25),
            span(0, 5, 10),
            span(0, 0, 5),
            span(0, 22, 24),
        ];
        assert_eq!(
            coalesce(spans),
            [span(0, 0, 10), span(0, 20, 30), span(1, 0, 25)]
        );
    }
}
