//! Decides when data is copied from one location to another.
//!
//! The typed tree has a conversion around each operand that needs a copy. But solc often makes the
//! copy later, and it then shows what the operands in between have written. The components of a
//! tuple are copied after all have been evaluated. Under `viaIR` the same holds for the arguments
//! of a call or of a struct, and an assigned value is copied only as it is stored.
//!
//! So an operand can be lowered in two steps: [`Lowerer::lower_without_copies`] evaluates it, and
//! [`Lowerer::finish_copies`] applies the conversion.

use ferrosol_ir::Values;
use ferrosol_sema::hir::{Expr, ExprKind};
use ferrosol_sema::ty::{Ty, TyKind};
use smallvec::SmallVec;

use super::Lowerer;

/// A value that has been evaluated as a `from`, and has yet to be converted to a `to`.
pub(super) struct PendingCopy<'a> {
    from: Ty<'a>,
    to: Ty<'a>,
    words: Values,
}

impl<'a> PendingCopy<'a> {
    /// Wraps a value that needs no copy.
    pub(super) fn ready(ty: Ty<'a>, words: Values) -> PendingCopy<'a> {
        PendingCopy {
            from: ty,
            to: ty,
            words,
        }
    }

    /// Returns the type that the value has after the copy.
    pub(super) fn ty(&self) -> Ty<'a> {
        self.to
    }
}

/// Returns the operand of a conversion that the source does not spell out. Such a conversion has
/// the span of its operand.
pub(super) fn implicitly_converted<'a>(expr: &Expr<'a>) -> Option<&'a Expr<'a>> {
    let ExprKind::Convert(inner) = expr.kind else {
        return None;
    };
    (inner.span == expr.span).then_some(inner)
}

/// Returns the operand of `expr`, if that is a conversion which may copy.
fn original<'a>(expr: &Expr<'a>) -> Option<&'a Expr<'a>> {
    let ExprKind::Convert(inner) = expr.kind else {
        return None;
    };
    let is_literal =
        implicitly_converted(expr).is_some() && matches!(*inner.ty, TyKind::StringLiteral(_));
    let copies_data = (inner.ty.is_reference() || is_literal) && expr.ty.is_reference();
    let is_tuple = matches!(*expr.ty, TyKind::Tuple(_));
    (copies_data || is_tuple).then_some(inner)
}

impl<'a> Lowerer<'_, 'a> {
    /// Returns whether `expr`, as an argument or an assigned value, may leave a copy for later.
    pub(super) fn is_copied_late(&self, expr: &Expr<'a>) -> bool {
        self.semantics().copies_late
            && (original(expr).is_some() || matches!(expr.kind, ExprKind::Tuple(_)))
    }

    /// Evaluates `expr`, except for the copies that end it.
    pub(super) fn lower_without_copies(&self, expr: &Expr<'a>) -> PendingCopy<'a> {
        let ExprKind::Tuple(components) = expr.kind else {
            let evaluated = original(expr).unwrap_or(expr);
            return PendingCopy {
                from: evaluated.ty,
                to: expr.ty,
                words: self.lower_expr(evaluated),
            };
        };
        let parts: SmallVec<[_; 4]> = components
            .iter()
            .flatten()
            .map(|component| self.lower_without_copies(component))
            .collect();
        let types: SmallVec<[_; 4]> = parts.iter().map(|part| Some(part.from)).collect();
        let words = parts.into_iter().flat_map(|part| part.words).collect();
        PendingCopy {
            from: self.declarations.types.tuple(&types),
            to: expr.ty,
            words,
        }
    }

    pub(super) fn finish_copies(&self, value: &PendingCopy<'a>) -> Values {
        self.convert(&value.words, value.from, value.to)
    }

    /// Makes the copies of a tuple from its last component to its first.
    pub(super) fn finish_copies_backwards(&self, tuple: &PendingCopy<'a>) -> Values {
        let components: Vec<PendingCopy<'a>> = self.components_of(tuple).collect();
        let copies: Vec<Values> = components
            .iter()
            .rev()
            .map(|component| self.finish_copies(component))
            .collect();
        copies.into_iter().rev().flatten().collect()
    }

    /// Evaluates the value that is assigned to `target`, with all its copies. It also copies to
    /// memory each string literal that goes to storage.
    pub(super) fn with_literals_in_memory(
        &self,
        target: &Expr<'a>,
        value: &Expr<'a>,
    ) -> PendingCopy<'a> {
        let pending = self.lower_without_copies(value);
        let to = self.without_stored_literals(target, pending.to);
        PendingCopy::ready(to, self.finish_copies(&PendingCopy { to, ..pending }))
    }

    /// Replaces by `bytes memory` each literal type in `ty` whose target is in storage.
    fn without_stored_literals(&self, target: &Expr<'a>, ty: Ty<'a>) -> Ty<'a> {
        match (target.kind, *ty) {
            (ExprKind::Tuple(targets), TyKind::Tuple(types)) => {
                let replaced = |(target, &ty): (&Option<&Expr<'a>>, &Option<Ty<'a>>)| match target {
                    Some(target) => ty.map(|ty| self.without_stored_literals(target, ty)),
                    None => ty,
                };
                self.declarations
                    .types
                    .tuple(&targets.iter().zip(types).map(replaced).collect::<Vec<_>>())
            }
            (_, TyKind::StringLiteral(_)) if target.ty.is_in_storage() => Ty::BYTES_MEMORY,
            _ => ty,
        }
    }

    pub(super) fn components_of(
        &self,
        tuple: &PendingCopy<'a>,
    ) -> impl Iterator<Item = PendingCopy<'a>> {
        let from = tuple.from.components().into_iter().flatten();
        let to = tuple.to.components().into_iter().flatten();
        self.split_values(from, &tuple.words)
            .zip(to)
            .map(|((from, words), to)| PendingCopy {
                from,
                to,
                words: words.into(),
            })
    }
}
