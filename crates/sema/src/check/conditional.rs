//! The conditional operator, `c ? a : b`.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast;

use super::next::NextIn;
use super::operand::CallTarget;
use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{Expr, ExprKind};
use crate::ty::{CallableKind, Magic, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks `condition ? a : b`, whose arms convert to their common type.
    pub(super) fn check_conditional(
        &mut self,
        span: Span,
        condition: &'a ast::Expr<'a>,
        arms: [&'a ast::Expr<'a>; 2],
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        let test = self.check_read(condition);
        let condition = self.coerce(&test, Ty::BOOL, code::NOT_IMPLICITLY_CONVERTIBLE);
        let arms = arms.map(|arm| self.check_expr(arm, usage.passed_on()));
        let Some(ty) = self.conditional_type(span, &arms) else {
            return TypedOperand::error(span);
        };
        if let ExprUsage::Write = usage {
            self.report.type_error(
                code::CONDITIONAL_ASSIGNED,
                span,
                "A conditional cannot be assigned. Use `if`.",
            );
        }

        // As in solc, a literal first takes its own smallest type, and only then the common one.
        let [then, otherwise] = arms.map(|arm| {
            let own_type = declarations.mobile_type(arm.ty()).unwrap_or(ty);
            let value = self.convert(arm.expr, own_type);
            self.alloc(self.convert(value, ty))
        });
        let is_constant = test.is_constant && arms.iter().all(|arm| arm.is_constant);
        let condition = self.alloc(condition);

        let result = TypedOperand::new(
            span,
            ty,
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            },
        );
        let receiver = self.conditional_receiver(span, ty, condition, &arms);
        TypedOperand {
            target: CallTarget {
                receiver,
                ..CallTarget::default()
            },
            is_constant,
            ..result
        }
    }

    /// For `c ? a.call : b.call`, builds the address that is called, which is `c ? a : b`.
    fn conditional_receiver(
        &self,
        span: Span,
        ty: Ty<'a>,
        condition: &'a Expr<'a>,
        arms: &[TypedOperand<'a>; 2],
    ) -> Option<&'a Expr<'a>> {
        let CallableKind::LowLevel(_) = ty.callable()?.kind else {
            return None;
        };
        let addresses = [arms[0].target.receiver?, arms[1].target.receiver?];
        let [then, otherwise] =
            addresses.map(|address| self.alloc(self.convert(*address, Ty::ADDRESS)));
        let kind = ExprKind::Conditional {
            condition,
            then,
            otherwise,
        };
        Some(self.alloc(Expr {
            span,
            ty: Ty::ADDRESS,
            kind,
        }))
    }

    /// Returns the type that an operand has as an arm of a conditional, or `None` if it cannot be
    /// one.
    fn type_as_arm(&self, arm: &TypedOperand<'a>) -> Option<Ty<'a>> {
        // Before 0.8.21, the arms may also name something that has no run-time value, such as a
        // type or an event.
        let is_only_a_name = match *arm.ty() {
            TyKind::TypeOf(_) | TyKind::TypeInfo(_) => true,
            TyKind::Magic(magic) => magic != Magic::Error,
            TyKind::Special(callable)
                if matches!(
                    callable.kind,
                    CallableKind::Creation(_) | CallableKind::LowLevel(_)
                ) =>
            {
                arm.target.options.is_empty()
            }
            TyKind::Special(callable) => {
                let is_declared = matches!(
                    callable.kind,
                    CallableKind::Declaration(_) | CallableKind::Error(_) | CallableKind::Event(_)
                );
                arm.target.receiver.is_none() && (is_declared || callable.is_builtin())
            }
            _ => false,
        };
        if is_only_a_name && !self.release_at_least(21) && !self.next_applies(NextIn::ThisFile) {
            return Some(arm.ty());
        }
        self.declarations.mobile_type(arm.ty())
    }

    /// Returns the common type of the two arms, or `None` after a fatal error.
    fn conditional_type(&mut self, span: Span, arms: &[TypedOperand<'a>; 2]) -> Option<Ty<'a>> {
        let declarations = self.declarations;
        let [first, second] = arms.map(|arm| self.type_as_arm(&arm));
        let message = "This is not a value that can be chosen at run time.";
        if first.is_none() {
            self.report
                .type_error(code::INVALID_TRUE_OPERAND, arms[0].span(), message);
        }
        if first.is_some() && second.is_none() {
            self.report
                .type_error(code::INVALID_FALSE_OPERAND, arms[1].span(), message);
        }
        let ty = match (first, second) {
            (Some(first), Some(second)) if first == second => first,
            (Some(first), Some(second)) => {
                declarations.common_type(first, second).unwrap_or_else(|| {
                    let message = format!(
                        "The two sides have no common type: `{}` and `{}`.",
                        self.show(first),
                        self.show(second)
                    );
                    self.report
                        .type_error(code::CONDITIONAL_WITHOUT_COMMON_TYPE, span, message);
                    first
                })
            }
            (None, None) => {
                self.fatal_error(code::INVALID_FALSE_OPERAND, arms[1].span(), message);
                return None;
            }
            (Some(one), None) | (None, Some(one)) => one,
        };
        Some(ty)
    }
}
