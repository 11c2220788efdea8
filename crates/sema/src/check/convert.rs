//! Makes conversions explicit in the tree, and does those of literals at once.

use ferrosol_source::{ErrorCode, code};
use ferrosol_target::U256;
use smallvec::SmallVec;

use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{Expr, ExprKind};
use crate::left_aligned;
use crate::ty::{Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks an expression and converts it implicitly to `to`, or else reports an error.
    pub(super) fn check_as(
        &mut self,
        expr: &'a ferrosol_syntax::ast::Expr<'a>,
        to: Ty<'a>,
    ) -> &'a Expr<'a> {
        let operand = self.check_expr(expr, ExprUsage::Expect(to));
        let converted = self.coerce(&operand, to, code::NOT_IMPLICITLY_CONVERTIBLE);
        self.alloc(converted)
    }

    /// Converts implicitly, or else reports `code`.
    pub(super) fn coerce(
        &mut self,
        operand: &TypedOperand<'a>,
        to: Ty<'a>,
        code: ErrorCode,
    ) -> Expr<'a> {
        if self.declarations.converts_implicitly(operand.ty(), to) {
            return self.convert(operand.expr, to);
        }
        let code = match self.fraction_type(operand.ty()) {
            Some(own) if code == code::NOT_IMPLICITLY_CONVERTIBLE => {
                if own == to {
                    code::FRACTION_NEEDS_EXPLICIT_CONVERSION
                } else {
                    code::FRACTION_NOT_CONVERTIBLE
                }
            }
            _ => code,
        };
        let message = self.mismatch_message(operand.ty(), to);
        self.report.type_error(code, operand.span(), message);
        TypedOperand::error(operand.span()).expr
    }

    /// The fixed-point type of a literal that is not a whole number.
    pub(super) fn fraction_type(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        ty.rational()
            .filter(|value| !value.is_integer())
            .and_then(|_| self.declarations.mobile_type(ty))
    }

    /// Explains that `from` does not convert implicitly to `to`, with advice if there is a way.
    pub(super) fn mismatch_message(&self, from: Ty<'a>, to: Ty<'a>) -> String {
        let advice = if self.declarations.converts_explicitly(from, to) {
            " Convert it explicitly if that is meant."
        } else if matches!(
            (*from, *to),
            (TyKind::Wrapper { .. }, _) | (_, TyKind::Wrapper { .. })
        ) && self
            .declarations
            .converts_implicitly(from.unwrapped(), to.unwrapped())
        {
            " Use `wrap` or `unwrap`."
        } else {
            ""
        };
        format!(
            "Expected `{}`, found `{}`.{advice}",
            self.show(to),
            self.show(from)
        )
    }

    /// Converts `expr` to `to`, which must be known to be possible. A value that is copied into
    /// storage or code keeps its type, since the assignment converts it.
    pub(super) fn convert(&self, expr: Expr<'a>, to: Ty<'a>) -> Expr<'a> {
        let to = self.assigned_type(expr.ty, to);
        let word = |word: U256| ExprKind::Word(self.alloc(word));
        let kind = match (*expr.ty, *to, expr.kind) {
            _ if expr.ty == to => return expr,
            (_, TyKind::Tuple(targets), ExprKind::Tuple(components)) => {
                let convert = |(component, target): (&Option<&'a Expr<'a>>, &Option<Ty<'a>>)| {
                    component
                        .zip(*target)
                        .map(|(component, target)| self.alloc(self.convert(*component, target)))
                };
                ExprKind::Tuple(
                    self.alloc_slice(
                        &components
                            .iter()
                            .zip(targets)
                            .map(convert)
                            .collect::<SmallVec<[_; 4]>>(),
                    ),
                )
            }
            (TyKind::Rational { .. }, TyKind::FixedBytes(size), ExprKind::Word(value)) => {
                word(*value << (256 - 8 * usize::from(size)))
            }
            (TyKind::Rational { value, .. }, TyKind::Fixed { decimals, .. }, _) => word(
                value
                    .scaled(decimals, &self.declarations.types)
                    .truncated(&self.declarations.types)
                    .to_word()
                    .unwrap_or_default(),
            ),
            (TyKind::Rational { .. }, _, ExprKind::Word(_)) => expr.kind,
            (_, TyKind::FixedBytes(_), ExprKind::Literal(bytes)) => word(left_aligned(bytes)),
            _ => ExprKind::Convert(self.alloc(expr)),
        };
        Expr {
            span: expr.span,
            ty: to,
            kind,
        }
    }

    /// The type that a value takes on its way to a place of type `to`.
    fn assigned_type(&self, from: Ty<'a>, to: Ty<'a>) -> Ty<'a> {
        match (*from, *to) {
            (TyKind::Tuple(sources), TyKind::Tuple(targets)) if from != to => {
                let component = |(&source, &target): (&Option<Ty<'a>>, &Option<Ty<'a>>)| {
                    source.map(|source| {
                        target.map_or(source, |target| self.assigned_type(source, target))
                    })
                };
                self.declarations.types.tuple(
                    &sources
                        .iter()
                        .zip(targets)
                        .map(component)
                        .collect::<SmallVec<[_; 4]>>(),
                )
            }
            _ if to.is_copied_into() => from,
            _ => to,
        }
    }

    /// Prepares `expr` to be ABI-encoded as `to`. The encoder reads references in place, so only
    /// values and storage pointers are converted.
    pub(super) fn convert_for_encoding(&self, expr: Expr<'a>, to: Ty<'a>) -> Expr<'a> {
        if to.is_value_type() || to.is_in_storage() {
            self.convert(expr, to)
        } else {
            expr
        }
    }
}
