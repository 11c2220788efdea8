//! Makes conversions explicit in the typed tree.
//!
//! Whether a conversion is allowed is decided in [`crate::typing`]. This module reports the ones
//! that are not, and wraps the others in a `Convert` node. A number literal, and a string literal
//! that becomes a `bytesN`, need no node: they are converted at compile time.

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

    /// Converts `operand` implicitly to `to`. If that is not allowed, reports `code` and returns an
    /// error expression.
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

    /// Returns the fixed-point type of a literal that is not a whole number, and `None` for any
    /// other type.
    pub(super) fn fraction_type(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        ty.rational()
            .filter(|value| !value.is_integer())
            .and_then(|_| self.declarations.mobile_type(ty))
    }

    /// Explains that `from` does not convert implicitly to `to`, and suggests a conversion if one
    /// exists.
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
                self.convert_components(components, targets)
            }
            // A `bytesN` is aligned to the high end of its word.
            (TyKind::Rational { .. }, TyKind::FixedBytes(size), ExprKind::Word(value)) => {
                word(*value << (256 - 8 * usize::from(size)))
            }
            // A fixed-point number is represented by its value times `10**decimals`.
            (TyKind::Rational { value, .. }, TyKind::Fixed { decimals, .. }, _) => {
                let types = &self.declarations.types;
                let scaled = value.scaled(decimals, types).truncated(types);
                word(scaled.to_word().unwrap_or_default())
            }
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

    /// Converts each component of a tuple expression. A component without a target is left out.
    fn convert_components(
        &self,
        components: &[Option<&'a Expr<'a>>],
        targets: &[Option<Ty<'a>>],
    ) -> ExprKind<'a> {
        let mut converted: SmallVec<[_; 4]> = SmallVec::with_capacity(components.len());
        for (&component, &target) in components.iter().zip(targets) {
            converted.push(match (component, target) {
                (Some(component), Some(target)) => {
                    Some(self.alloc(self.convert(*component, target)))
                }
                _ => None,
            });
        }
        ExprKind::Tuple(self.alloc_slice(&converted))
    }

    /// Returns the type to which a value must be converted before it is assigned to a place of type
    /// `to`. That is `from` itself if the assignment copies the value and converts it as it does
    /// so.
    fn assigned_type(&self, from: Ty<'a>, to: Ty<'a>) -> Ty<'a> {
        match (*from, *to) {
            (TyKind::Tuple(sources), TyKind::Tuple(targets)) if from != to => {
                let mut components: SmallVec<[_; 4]> = SmallVec::with_capacity(sources.len());
                for (&source, &target) in sources.iter().zip(targets) {
                    components.push(match (source, target) {
                        (Some(source), Some(target)) => Some(self.assigned_type(source, target)),
                        _ => source,
                    });
                }
                self.declarations.types.tuple(&components)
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
