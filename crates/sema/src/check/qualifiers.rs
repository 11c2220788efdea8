//! Keeps the effects of an expression whose meaning is known from its type alone.
//!
//! Needs: a checked qualifier, such as the `M` of `M.f` or the `T` of `T(x)`, and the operand that
//! was built from it. Ensures: the qualifier still runs, before the operand, exactly where solc
//! runs it.
//!
//! A module, a type, an event or an error has no value at run time, so the checker reads all that
//! it needs from the type. But `(g() ? M : M).f` must still call `g`. A conditional is the only way
//! to give such an expression effects, and each form that builds on one wraps its result in
//! [`ExprKind::Sequence`]. So only these two kinds of node can have effects.

use super::operand::MemberForm;
use super::{Checker, TypedOperand};
use crate::hir::{Expr, ExprKind, TemporaryId};

/// Whether evaluating an expression that names a module, a type or a declaration can do anything.
pub(super) fn has_effects(qualifier: &Expr) -> bool {
    matches!(
        qualifier.kind,
        ExprKind::Conditional { .. } | ExprKind::Sequence { .. }
    )
}

impl<'a> Checker<'_, 'a> {
    /// Allocates a temporary for a value like `like`, and returns it with an operand that reads it.
    pub(super) fn temporary(&mut self, like: &Expr<'a>) -> (TemporaryId, TypedOperand<'a>) {
        self.body.temporaries += 1;
        let id = TemporaryId::new(self.body.temporaries);
        (
            id,
            TypedOperand::new(like.span, like.ty, ExprKind::Temporary(id)),
        )
    }

    /// Returns `operand`, preceded by the side effects of `qualifier`.
    pub(super) fn after_qualifier(
        &self,
        qualifier: &Expr<'a>,
        operand: TypedOperand<'a>,
    ) -> TypedOperand<'a> {
        if !has_effects(qualifier) || operand.ty().is_error() {
            return operand;
        }
        let kind = ExprKind::Sequence {
            first: self.alloc(*qualifier),
            value: self.alloc(operand.expr),
        };
        // The result is not assignable and has no known call target, so a call of it goes through
        // its value.
        TypedOperand {
            symbol: operand.symbol,
            is_constant: operand.is_constant,
            member: match operand.member {
                MemberForm::NotMember => MemberForm::NotMember,
                MemberForm::Member | MemberForm::FunctionOfConstant => MemberForm::Member,
            },
            ..TypedOperand::new(operand.expr.span, operand.ty(), kind)
        }
    }

    /// Like [`Self::after_qualifier`], for a type expression that only solc's `viaIR` pipeline
    /// evaluates.
    pub(super) fn after_type(&self, ty: &Expr<'a>, operand: TypedOperand<'a>) -> TypedOperand<'a> {
        if self.options.evaluates_type_expressions {
            self.after_qualifier(ty, operand)
        } else {
            operand
        }
    }

    /// Returns an expression that evaluates `value`, then `qualifier`, and yields `value`.
    pub(super) fn before_qualifier(
        &mut self,
        value: &'a Expr<'a>,
        qualifier: &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let (temporary, held) = self.temporary(value);
        let body = self.after_qualifier(qualifier, held).expr;
        self.alloc(Expr {
            kind: ExprKind::Let {
                temporary,
                value,
                body: self.alloc(body),
            },
            ..*value
        })
    }
}
