//! Operators: the order in which their operands are evaluated and cleaned, and short-circuit
//! evaluation.

use ferrosol_ir::{Block, Value};
use ferrosol_sema::hir::{Expr, ExprKind, UnaryOp};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::BinaryOp;

use super::Lowerer;
use crate::options::EvaluationOrder;

/// What an lvalue held before and after a compound assignment, `++` or `--`.
pub(super) struct UpdatedValue {
    pub old: Value,
    pub new: Value,
}

impl<'a> Lowerer<'_, 'a> {
    /// Evaluates an expression of a value type, and returns its clean word.
    pub(super) fn lower_clean(&self, expr: &Expr<'a>) -> Value {
        self.clean_value_of(expr, &self.lower_expr(expr))
    }

    /// Cleans the value of an expression, unless its kind always yields a clean one.
    fn clean_value_of(&self, expr: &Expr<'a>, value: &[Value]) -> Value {
        let is_clean = match expr.kind {
            ExprKind::Binary { op, .. } => !self.keeps_dirty_bits(op),
            ExprKind::Word(_) | ExprKind::Environment(_) | ExprKind::Unary { .. } => true,
            _ => false,
        };
        if is_clean {
            value[0]
        } else {
            self.value_to_word(expr.ty, value)
        }
    }

    /// Returns whether an operator takes its operands with their dirty bits, and leaves those in
    /// its result.
    fn keeps_dirty_bits(&self, op: BinaryOp) -> bool {
        self.semantics().operators_keep_dirty_bits
            && matches!(
                op,
                BinaryOp::BitAnd
                    | BinaryOp::BitOr
                    | BinaryOp::BitXor
                    | BinaryOp::And
                    | BinaryOp::Or
            )
    }

    /// Evaluates an operand, and cleans it if the operator needs that.
    pub(super) fn lower_operand(&self, op: BinaryOp, operand: &Expr<'a>) -> Value {
        if self.keeps_dirty_bits(op) {
            self.lower_word(operand)
        } else {
            self.lower_clean(operand)
        }
    }

    /// Evaluates both operands. The moment at which one is cleaned matters, since cleaning an enum
    /// can panic.
    fn lower_operands(&self, op: BinaryOp, left: &Expr<'a>, right: &Expr<'a>) -> [Value; 2] {
        match self.semantics().order {
            EvaluationOrder::Stack => {
                let right = self.lower_clean(right);
                [self.lower_clean(left), right]
            }
            EvaluationOrder::AsWritten if matches!(*left.ty, TyKind::Enum(_)) => {
                let left_value = self.lower_expr(left);
                let right = self.lower_clean(right);
                [self.clean_value_of(left, &left_value), right]
            }
            EvaluationOrder::AsWritten => {
                [self.lower_operand(op, left), self.lower_operand(op, right)]
            }
        }
    }

    pub(super) fn lower_unary(&self, op: UnaryOp, ty: Ty<'a>, operand: &Expr<'a>) -> Value {
        match op {
            UnaryOp::Not => self.iszero(self.lower_word(operand)),
            UnaryOp::BitNot => self.clean(ty, self.not(self.lower_word(operand))),
            UnaryOp::Neg => {
                let zero = self.value(0);
                self.binary(
                    BinaryOp::Sub,
                    ty,
                    zero,
                    self.lower_clean(operand),
                    self.is_checked,
                )
            }
        }
    }

    pub(super) fn lower_binary(&self, op: BinaryOp, left: &Expr<'a>, right: &Expr<'a>) -> Value {
        let lower_right = || self.lower_operand(op, right);
        match op {
            BinaryOp::And => {
                self.if_else_value(self.lower_word(left), lower_right, || self.value(0))
            }
            BinaryOp::Or => {
                let first = self.lower_word(left);
                let when_true = if self.keeps_dirty_bits(op) {
                    first
                } else {
                    self.value(1)
                };
                self.if_else_value(first, || when_true, lower_right)
            }
            _ => {
                let [a, b] = self.lower_operands(op, left, right);
                if matches!(left.kind, ExprKind::Binary { .. }) {
                    // forge reads `a + b - c` as `a + (b - c)`, and looks for an instruction within
                    // that.
                    self.with_span(right.span, || self.mark());
                }
                self.binary(op, left.ty, a, b, self.is_checked)
            }
        }
    }

    /// Emits `target op= operand`.
    pub(super) fn lower_update(
        &self,
        op: BinaryOp,
        target: &Expr<'a>,
        operand: Value,
    ) -> UpdatedValue {
        let lvalue = self.lower_lvalue(target);
        let old = self.load(&lvalue, self.coder)[0];
        let left = if self.keeps_dirty_bits(op) {
            old
        } else {
            self.clean(lvalue.ty, old)
        };
        let new = self.binary(op, lvalue.ty, left, operand, self.is_checked);
        self.store(&lvalue, lvalue.ty, &[new]);
        UpdatedValue { old, new }
    }

    /// Branches on a condition. `&&`, `||` and `!` become control flow, and yield no value.
    pub(super) fn branch_on(&self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        with_stack(|| self.branch_by_kind(condition, then, otherwise))
    }

    fn branch_by_kind(&self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        self.with_span(condition.span, || self.mark());
        match condition.kind {
            ExprKind::Binary {
                op: op @ (BinaryOp::And | BinaryOp::Or),
                left,
                right,
            } => {
                let undecided = self.new_block();
                if op == BinaryOp::And {
                    self.branch_on(left, undecided, otherwise)
                } else {
                    self.branch_on(left, then, undecided)
                }
                self.builder().enter(undecided);
                self.branch_on(right, then, otherwise);
            }
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => self.branch_on(operand, otherwise, then),
            _ => {
                let word = self.lower_word(condition);
                self.builder().branch(word, then, otherwise);
            }
        }
    }
}
