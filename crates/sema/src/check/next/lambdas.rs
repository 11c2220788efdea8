//! A lambda is checked where it stands, as a function of its own that sees no variable from around
//! it.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast;

use crate::check::{CheckedCode, Checker, TypedOperand};
use crate::hir::{ExprKind, FunctionRef};

impl<'a> Checker<'_, 'a> {
    /// Checks a lambda with a checker of its own, and returns it as an internal function value.
    pub(in crate::check) fn next_lambda(
        &mut self,
        span: Span,
        syntax: &ast::Function<'a>,
    ) -> TypedOperand<'a> {
        let id = self.names.lambdas[&syntax.span];
        let mut checker = Checker::new(self.context, self.scope, self.report.subject);
        let visible = self
            .locals
            .names()
            .filter(|name| self.locals.get(name).is_some());
        checker.outer_locals = self.outer_locals.iter().copied().chain(visible).collect();
        let body = checker.check_function(id);
        let uses = std::mem::take(&mut checker.uses);
        let accesses = std::mem::take(&mut checker.accesses);
        self.lambdas.push((
            id,
            CheckedCode {
                code: body,
                uses,
                accesses,
            },
        ));
        self.absorb(checker);
        TypedOperand::new(
            span,
            self.internal_function(span, FunctionRef::Static(id), id)
                .ty(),
            ExprKind::Lambda(id),
        )
    }

    /// Returns whether `name` is a variable from around the lambda, which has then been reported.
    pub(in crate::check) fn next_forbid_capture(&mut self, span: Span, name: &str) -> bool {
        let is_captured = self.outer_locals.contains(&name) && self.locals.get(name).is_none();
        if is_captured {
            self.report.type_error(
                code::LAMBDA_CAPTURES_VARIABLE,
                span,
                format!(
                    "A lambda cannot see `{name}`, a variable of the function \
                    around it. Pass it as an argument."
                ),
            );
        }
        is_captured
    }
}
