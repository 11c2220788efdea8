//! Assignments. The right side is evaluated first, and then the operands of the left side. The
//! components of a tuple are stored from right to left.

use ferrosol_ir::{Value, Values};
use ferrosol_sema::hir::{Expr, ExprKind, TemporaryId};
use ferrosol_sema::ty::{DataLocation, Ty};
use ferrosol_source::Span;
use smallvec::smallvec;

use super::Lowerer;
use super::copies::PendingCopy;
use crate::routines::{Lvalue, LvalueRepr};

/// The left side of an assignment, after its operands have been evaluated.
enum AssignmentTarget<'a> {
    Lvalue(Lvalue<'a>),
    /// An element of an array in memory, whose index has yet to be checked.
    UncheckedElement {
        span: Span,
        ty: Ty<'a>,
        array: Values,
        index: Value,
    },
}

/// Returns how many components of a tuple are needed: all up to the last that has a target.
pub(super) fn needed_components<T>(targets: &[Option<T>]) -> usize {
    targets
        .iter()
        .rposition(Option::is_some)
        .map_or(0, |last| last + 1)
}

impl<'a> Lowerer<'_, 'a> {
    /// Emits `target = value`, and returns the value of that expression.
    pub(super) fn lower_assignment(&self, target: &Expr<'a>, value: &Expr<'a>) -> Values {
        if let ExprKind::Tuple(components) = target.kind {
            let value = self.lower_assigned_value(target, value, needed_components(components));
            let mut stores = Vec::new();
            self.collect_stores(target, value, &mut stores);
            for (target, value) in stores.into_iter().rev() {
                self.complete_assignment(target, &value);
            }
            return Values::new();
        }

        let value = self.lower_assigned_value(target, value, usize::MAX);
        let (lvalue, words) = self.complete_assignment(self.lower_target(target), &value);
        if target.ty.is_copied_into() {
            return self.load(&lvalue, self.coder);
        }
        let is_in_memory = matches!(
            lvalue.kind,
            LvalueRepr::Memory(_) | LvalueRepr::MemoryByte(_)
        );
        let is_cleaned = is_in_memory
            && lvalue.ty.is_value_type()
            && !self.semantics().operators_keep_dirty_bits;
        match words[..] {
            [word] if is_cleaned => smallvec![self.clean(lvalue.ty, word)],
            _ => words,
        }
    }

    /// Evaluates the right side, of which the first `needed` components are used.
    fn lower_assigned_value(
        &self,
        target: &Expr<'a>,
        value: &Expr<'a>,
        needed: usize,
    ) -> PendingCopy<'a> {
        if self.is_copied_late(value) {
            self.lower_without_copies(value)
        } else if self.memory.quirks.allocates_stored_literals {
            self.with_literals_in_memory(target, value)
        } else {
            PendingCopy::ready(value.ty, self.lower_first_components(value, needed))
        }
    }

    fn lower_target(&self, expr: &Expr<'a>) -> AssignmentTarget<'a> {
        if let ExprKind::Index { base, index } = expr.kind
            && base.ty.location() == Some(DataLocation::Memory)
            && self.semantics().checks_memory_bounds_late
        {
            let array = self.lower_expr(base);
            let index = self.lower_word(index);
            return AssignmentTarget::UncheckedElement {
                span: expr.span,
                ty: base.ty,
                array,
                index,
            };
        }
        AssignmentTarget::Lvalue(self.lower_lvalue(expr))
    }

    /// Evaluates the targets in a tuple from left to right, and pairs each with its value.
    fn collect_stores(
        &self,
        target: &Expr<'a>,
        value: PendingCopy<'a>,
        stores: &mut Vec<(AssignmentTarget<'a>, PendingCopy<'a>)>,
    ) {
        let ExprKind::Tuple(components) = target.kind else {
            return stores.push((self.lower_target(target), value));
        };
        for (component, value) in components.iter().zip(self.components_of(&value)) {
            if let Some(component) = component {
                self.collect_stores(component, value, stores);
            }
        }
    }

    /// Makes the copy that the value still needs, then the check that the target still needs, and
    /// stores. Returns the lvalue and what was stored.
    fn complete_assignment(
        &self,
        target: AssignmentTarget<'a>,
        value: &PendingCopy<'a>,
    ) -> (Lvalue<'a>, Values) {
        let words = self.finish_copies(value);
        let lvalue = match target {
            AssignmentTarget::Lvalue(lvalue) => lvalue,
            AssignmentTarget::UncheckedElement {
                span,
                ty,
                array,
                index,
            } => self.with_span(span, || self.element(ty, &array, index)),
        };
        self.store(&lvalue, value.ty(), &words);
        (lvalue, words)
    }

    /// Reads `target` into `temporary`, and assigns it a `value` that may use that temporary.
    pub(super) fn assign_with(
        &self,
        target: &Expr<'a>,
        temporary: TemporaryId,
        value: &Expr<'a>,
    ) -> Values {
        let lvalue = self.lower_lvalue(target);
        self.set_temporary(temporary, self.value_at(&lvalue));
        self.store(&lvalue, value.ty, &self.lower_expr(value));
        self.value_at(&lvalue)
    }

    pub(super) fn set_temporary(&self, temporary: TemporaryId, value: Values) {
        self.frame.temporaries.borrow_mut().insert(temporary, value);
    }
}
