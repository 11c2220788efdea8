//! Lists the expressions that may give or take a linear value.
//!
//! Declarations that would put one into a container or across the ABI are refused where they are written. But types
//! also arise in other ways, as in `abi.decode(data, (Debt[]))` or through an external function type. So every
//! expression is checked as well, and whatever is not listed here is an error.

use ferrosol_source::{Span, code};

use super::{Fault, holds_linear};
use crate::hir::{Callee, Declarations, Expr, ExprKind};

/// The fault of an expression that gives or takes a linear value and may not.
pub(super) fn check<'a>(declarations: &Declarations<'a>, expr: &Expr<'a>) -> Option<Fault> {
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
        | ExprKind::Then { .. }
        | ExprKind::Let { .. }
        | ExprKind::Call {
            callee:
                Callee::Internal(_) | Callee::Operator(_) | Callee::Generic(..) | Callee::Pointer(_),
            ..
        } => true,
        ExprKind::Variant { .. } => is_linear,
        // Its operands are dropped, which is an error of its own.
        ExprKind::ZeroSized(_) => !is_linear,
        _ => false,
    };
    if is_allowed {
        return None;
    }
    let mut has_linear_operand = false;
    expr.each_operand(&mut |operand| has_linear_operand |= holds_linear(declarations, operand.ty));
    (is_linear || has_linear_operand).then(|| fault(expr.span))
}

pub(super) fn fault(span: Span) -> Fault {
    let message = "A linear value cannot be in a container or cross the ABI. Keep it in a local variable, a parameter, a result or a `linear enum`.";
    (span, code::LINEAR_ESCAPES, message.to_owned())
}
