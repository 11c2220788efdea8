//! Unary and binary operators, built in or bound to a value type by `using`.

use ferrosol_source::{ErrorCode, Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, BinaryOp, UnaryOp};

use super::operand::WriteKind;
use super::{Checker, Rejection, TypedOperand};
use crate::hir::{self, Annotation, Arguments, Callee, Expr, ExprKind, FunctionId, FunctionRef};
use crate::ty::{CallKind, FunctionType, Ty, TyKind, is_comparison, is_shift, operator_text};

impl<'a> Checker<'_, 'a> {
    /// Checks a prefix or postfix operator. A user-defined operator takes precedence.
    pub(super) fn check_unary(
        &mut self,
        span: Span,
        op: UnaryOp,
        inner: &'a ast::Expr<'a>,
    ) -> TypedOperand<'a> {
        let (text, is_modifying) = match op {
            UnaryOp::Neg => ("-", false),
            UnaryOp::Not => ("!", false),
            UnaryOp::BitNot => ("~", false),
            UnaryOp::Delete => ("delete", true),
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => ("++", true),
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => ("--", true),
        };
        let operand = match op {
            UnaryOp::Delete => self.check_direct_lvalue(inner),
            _ if is_modifying => self.check_lvalue(inner),
            _ => self.check_read(inner),
        };
        if let WriteKind::Subscript(&parts) = operand.lvalue {
            let step = if text == "++" {
                BinaryOp::Add
            } else {
                BinaryOp::Sub
            };
            let is_postfix = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
            return self.next_assign_subscript(span, parts, Some(step), None, is_postfix);
        } else if op == UnaryOp::Delete && matches!(operand.lvalue, WriteKind::MaybePointer) {
            return TypedOperand::new(span, Ty::UNIT, ExprKind::Delete(self.alloc(operand.expr)));
        } else if let Some(function) = self.next_defined_operator(operand.ty(), text, 1) {
            return self.next_call_operator(span, function, &[operand]);
        }
        if let Some(&function) = self.operator_definitions(operand.ty(), text, 1).first() {
            return self.call_value_type_operator(span, function, &[operand.expr]);
        }
        let ty = match self.declarations.unary_result(op, operand.ty()) {
            Ok(ty) if ty.rational().is_some() => return self.rational_operand(span, ty),
            Ok(ty) => ty,
            Err(advice) => {
                let message = format!(
                    "`{text}` does not apply to `{}`. {advice}",
                    self.show(operand.ty())
                );
                if is_modifying {
                    return self.fatal_error(
                        code::MODIFYING_OPERATOR_MISMATCH,
                        span,
                        message.trim_end(),
                    );
                }
                self.report
                    .type_error(code::UNARY_OPERATOR_MISMATCH, span, message.trim_end());
                return TypedOperand::zero_sized(span, operand.ty())
                    .constant_if(operand.is_constant);
            }
        };
        let kind = unary_node(op, self.alloc(operand.expr));
        TypedOperand::new(span, ty, kind).constant_if(operand.is_constant && !is_modifying)
    }

    /// Calls the function that `using` binds to an operator of a user-defined value type.
    fn call_value_type_operator(
        &mut self,
        span: Span,
        id: FunctionId,
        operands: &[Expr<'a>],
    ) -> TypedOperand<'a> {
        let function = &self.declarations.functions[id];
        self.uses.calls.push(FunctionRef::Static(id));
        self.require_mutability(function.mutability, span);
        let arguments = Arguments {
            values: self.alloc_slice(operands),
            written_order: &[],
            has_receiver: false,
        };
        TypedOperand::new(
            span,
            self.declarations.types.results(function.returns),
            ExprKind::Call {
                callee: self.alloc(Callee::Operator(id)),
                arguments,
            },
        )
    }

    /// Checks the operands of a binary operator, applies it, and rejects a constant division by
    /// zero.
    pub(super) fn check_binary(
        &mut self,
        whole: &'a ast::Expr<'a>,
        op: BinaryOp,
        left_syntax: &'a ast::Expr<'a>,
        right_syntax: &'a ast::Expr<'a>,
    ) -> TypedOperand<'a> {
        let span = whole.span;
        let left = self.check_read(left_syntax);
        let right = self.check_expr(
            right_syntax,
            self.next_right_operand_usage(left.ty(), operator_text(op), 2),
        );
        let result = self.apply_binary(span, op, left, right);
        let common_type = |checker: &Self| match result.expr.kind {
            ExprKind::Call { .. } => Some(left.ty()),
            _ => checker
                .declarations
                .binary_result(op, left.ty(), right.ty())
                .ok(),
        };
        self.annotate(whole.id, |checker| Annotation {
            common_type: common_type(checker),
            ..Annotation::default()
        });

        let is_builtin_division = matches!(
            (op, result.expr.kind),
            (BinaryOp::Div | BinaryOp::Mod, ExprKind::Binary { .. })
        );
        // Since 0.8.26, a zero divisor is an error only if the dividend can be evaluated too.
        if is_builtin_division
            && right.is_constant
            && (!self.release_at_least(26)
                || self
                    .evaluate_constant(left_syntax, Phase::StaticAnalysis)
                    .is_some())
        {
            self.forbid_zero_divisor(code::DIVISION_BY_ZERO, span, right_syntax);
        }
        result
    }

    /// Applies a binary operator to checked operands. A user-defined operator takes precedence.
    pub(super) fn apply_binary(
        &mut self,
        span: Span,
        op: BinaryOp,
        left: TypedOperand<'a>,
        right: TypedOperand<'a>,
    ) -> TypedOperand<'a> {
        let text = operator_text(op);
        let is_constant = left.is_constant && right.is_constant;
        if let TyKind::Parameter(_) = *left.ty() {
            return self.next_trait_operator(span, op, left, right);
        } else if let Some(function) = self.next_defined_operator(left.ty(), text, 2) {
            return self.next_call_operator(span, function, &[left, right]);
        }
        if let Some(&function) = self.operator_definitions(left.ty(), text, 2).first() {
            if right.ty() != left.ty() && !right.ty().is_error() {
                let message = self.mismatch_message(right.ty(), left.ty());
                self.report
                    .type_error(code::USER_OPERATOR_OPERAND_MISMATCH, span, message);
            }

            return self.call_value_type_operator(span, function, &[left.expr, right.expr]);
        }
        let ty = match self.declarations.binary_result(op, left.ty(), right.ty()) {
            Ok(ty) if ty.rational().is_some() => return self.rational_operand(span, ty),
            Ok(ty) => ty,
            Err(advice) => return self.report_binary_mismatch(span, op, &left, &right, advice),
        };
        self.warn_about_operation(span, op, ty, right.ty());
        if matches!(
            *ty,
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            })
        ) {
            self.require_feature(
                Feature::EXTERNAL_FUNCTION_EQUALITY,
                code::BINARY_OPERATOR_MISMATCH,
                span,
            );
        }

        let left = self.alloc(self.convert(left.expr, ty));
        let right = self.alloc(self.convert_right_operand(op, right.expr, ty));
        TypedOperand::new(
            span,
            if is_comparison(op) { Ty::BOOL } else { ty },
            ExprKind::Binary { op, left, right },
        )
        .constant_if(is_constant)
    }

    /// Reports an operator that does not apply to its operands. Returns a placeholder of the most
    /// likely result type, so that checking can continue.
    fn report_binary_mismatch(
        &mut self,
        span: Span,
        op: BinaryOp,
        left: &TypedOperand<'a>,
        right: &TypedOperand<'a>,
        advice: &'static str,
    ) -> TypedOperand<'a> {
        let rejection = self
            .next_operator_error(left.ty())
            .unwrap_or(Rejection::new(code::BINARY_OPERATOR_MISMATCH, advice));
        let message = format!(
            "`{}` does not apply to `{}` and `{}`. {}",
            operator_text(op),
            self.show(left.ty()),
            self.show(right.ty()),
            rejection.message
        );
        self.report
            .type_error(rejection.code, span, message.trim_end());
        if left.ty().callable().is_none() {
            self.warn_about_operation(span, op, left.ty(), right.ty());
        }

        let ty = if is_comparison(op) {
            Ty::BOOL
        } else {
            left.ty()
        };
        TypedOperand::zero_sized(span, ty).constant_if(left.is_constant && right.is_constant)
    }

    /// Warns about an operation in type `ty` that is legal, but probably not what was meant.
    fn warn_about_operation(&mut self, span: Span, op: BinaryOp, ty: Ty<'a>, right: Ty<'a>) {
        match (*ty, *right) {
            (
                TyKind::Function(FunctionType {
                    kind: CallKind::Internal,
                    ..
                }),
                _,
            ) if self.release_at_least(24) => {
                self.report.warning(
                    code::INTERNAL_FUNCTION_COMPARISON,
                    span,
                    "Equal functions may be merged, so comparing internal function \
                        pointers is unreliable.",
                );
            }
            (TyKind::Contract(_), _) if is_comparison(op) && self.release_at_least(31) => {
                self.report.warning(
                    code::CONTRACT_COMPARISON_DEPRECATED,
                    span,
                    "Comparing contracts is deprecated. Compare their addresses.",
                );
            }
            (TyKind::Int { bits, .. }, TyKind::Int { bits: wider, .. })
                if matches!(op, BinaryOp::Pow | BinaryOp::Shl) && bits < wider =>
            {
                self.report.warning(
                    code::NARROW_SHIFT_OR_POWER,
                    span,
                    format!(
                        "The result has the left operand's type, `{}`, and may overflow it.",
                        self.show(ty)
                    ),
                );
            }
            _ => {}
        }
    }

    /// Reports `code` if `divisor` is a constant expression whose value is zero.
    pub(super) fn forbid_zero_divisor(
        &mut self,
        code: ErrorCode,
        span: Span,
        divisor: &'a ast::Expr<'a>,
    ) {
        if self
            .evaluate_constant(divisor, Phase::StaticAnalysis)
            .is_some_and(|number| number.value.is_zero())
        {
            self.report
                .type_error(code, span, "This divides by zero.")
                .during(Phase::StaticAnalysis);
        }
    }

    /// Converts a right operand to the operation's type. A shift count or an exponent keeps its
    /// own.
    pub(super) fn convert_right_operand(
        &self,
        op: BinaryOp,
        right: Expr<'a>,
        ty: Ty<'a>,
    ) -> Expr<'a> {
        let is_count = is_shift(op) || op == BinaryOp::Pow;
        self.convert(
            right,
            if is_count {
                self.declarations.mobile_type(right.ty).unwrap_or(Ty::ERROR)
            } else {
                ty
            },
        )
    }
}

/// Builds the node for a built-in unary operator.
fn unary_node<'a>(op: UnaryOp, operand: &'a Expr<'a>) -> ExprKind<'a> {
    let pure = |op| ExprKind::Unary { op, operand };
    let step = |op, postfix| ExprKind::IncDec {
        op,
        postfix,
        target: operand,
    };
    match op {
        UnaryOp::Neg => pure(hir::UnaryOp::Neg),
        UnaryOp::Not => pure(hir::UnaryOp::Not),
        UnaryOp::BitNot => pure(hir::UnaryOp::BitNot),
        UnaryOp::Delete => ExprKind::Delete(operand),
        UnaryOp::PreIncrement => step(BinaryOp::Add, false),
        UnaryOp::PostIncrement => step(BinaryOp::Add, true),
        UnaryOp::PreDecrement => step(BinaryOp::Sub, false),
        UnaryOp::PostDecrement => step(BinaryOp::Sub, true),
    }
}
