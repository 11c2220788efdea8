//! Lists the kinds of expression that may produce or consume a linear value.
//!
//! A declaration that would put a linear value into a container or across the ABI is rejected where
//! it is written. But such types can also arise without a declaration, as in `abi.decode(data,
//! (Debt[]))` or through an external function type. So every expression is checked as well, and any
//! kind that is not listed here is an error.

use ferrosol_source::{Span, code};

use super::{LinearError, holds_linear};
use crate::hir::{Callee, Declarations, Expr, ExprKind};

/// Returns an error if `expr` produces or consumes a linear value and is not allowed to.
pub(super) fn check<'a>(declarations: &Declarations<'a>, expr: &Expr<'a>) -> Option<LinearError> {
    let is_linear = holds_linear(declarations, expr.ty);
    let is_allowed = match expr.kind {
        ExprKind::Local(_)
        | ExprKind::Temporary(_)
        | ExprKind::Convert(_)
        | ExprKind::Comptime(_)
        | ExprKind::Tuple(_)
        | ExprKind::Conditional { .. }
        | ExprKind::Assign { .. }
        | ExprKind::Update { .. }
        | ExprKind::Sequence { .. }
        | ExprKind::Let { .. }
        | ExprKind::Call {
            callee:
                Callee::Internal(_) | Callee::Operator(_) | Callee::Generic(..) | Callee::Pointer(_),
            ..
        } => true,
        ExprKind::Variant { .. } => is_linear,
        // The operands are dropped, which the move checker reports.
        ExprKind::ZeroSized(_) => !is_linear,
        _ => false,
    };
    if is_allowed {
        return None;
    }
    let mut has_linear_operand = false;
    expr.for_each_operand(&mut |operand| {
        has_linear_operand |= holds_linear(declarations, operand.ty)
    });
    (is_linear || has_linear_operand).then(|| escape_error(expr.span))
}

/// Returns the error for a linear value that would leave the places where it can be tracked.
pub(super) fn escape_error(span: Span) -> LinearError {
    let message = "A linear value cannot be in a container or cross the ABI. Keep it in a local variable, a parameter, a result or a `linear enum`.";
    LinearError::new(code::LINEAR_ESCAPES, span, message)
}
