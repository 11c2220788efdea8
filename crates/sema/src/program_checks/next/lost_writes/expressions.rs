//! Computes what each expression refers to, and records the reads and writes that it makes.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::BinaryOp;

use super::references::{AccessStep, ObjectOrigin, PointsToSet};
use super::summary::{ReadKind, TemporaryKind, WriteFate};
use super::trace::WriteSite;
use super::walk::{AccessWalker, is_in_memory, may_refer_to_memory};
use crate::hir::{Callee, Expr, ExprKind, LocalId, Property};
use crate::ty::{DataLocation, Ty, TyKind};

impl<'a> AccessWalker<'_, '_, 'a> {
    /// Walks an expression whose value is used whole.
    pub(super) fn walk_used_whole(&mut self, expr: &Expr<'a>) {
        let value = self.walk_expr(expr);
        self.trace.record_read(&value, ReadKind::Whole);
    }

    /// Walks an expression whose value is not used.
    pub(super) fn walk_discarded(&mut self, expr: &Expr<'a>) {
        let start = self.trace.tick();
        match expr.kind {
            ExprKind::CompoundAssign { target, value, .. } => {
                self.walk_used_whole(value);
                self.assign(expr, target, &PointsToSet::default(), start);
            }
            ExprKind::IncDec { target, .. } | ExprKind::Delete(target) => {
                self.assign(expr, target, &PointsToSet::default(), start);
            }
            ExprKind::Call { callee, arguments } => {
                self.walk_call(expr, callee, arguments, false);
            }
            _ => {
                self.walk_expr(expr);
            }
        }
    }

    pub(super) fn walk_expr(&mut self, expr: &Expr<'a>) -> PointsToSet {
        with_stack(|| self.walk_expr_kind(expr))
    }

    fn walk_expr_kind(&mut self, expr: &Expr<'a>) -> PointsToSet {
        match expr.kind {
            ExprKind::Local(id) => self.read_variable(id),
            ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => {
                let place = self
                    .container_of(expr)
                    .map(|(container, step)| container.part(&[step]));
                self.value_at(expr, place)
            }
            ExprKind::Property {
                object,
                property: Property::Length,
            } => {
                let length = self.walk_expr(object).part(&[AccessStep::Length]);
                self.load(length, expr.ty)
            }
            ExprKind::Slice { base, start, end } => {
                let array = self.walk_expr(base);
                for bound in [start, end].into_iter().flatten() {
                    self.walk_used_whole(bound);
                }
                array
            }
            ExprKind::Convert(inner) => {
                let value = self.walk_expr(inner);
                self.convert(value, expr.span, inner.ty, expr.ty)
            }
            ExprKind::Tuple(components) => self.walk_fields(components.iter().flatten().copied()),
            ExprKind::Variant { fields, .. } => self.walk_fields(fields.values),
            ExprKind::Struct(fields) => {
                let mut object = self.walk_fields(fields.values);
                object.add(self.new_temporary(expr.span, TemporaryKind::Allocation));
                object
            }
            ExprKind::Array(elements) => self.walk_array(elements, expr.span),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.walk_used_whole(condition);
                let mut value = self.walk_conditionally(|walker| walker.walk_expr(then));
                value.add(self.walk_conditionally(|walker| walker.walk_expr(otherwise)));
                value
            }
            ExprKind::Sequence { first, value } => {
                self.walk_discarded(first);
                self.walk_expr(value)
            }
            ExprKind::Let {
                temporary,
                value,
                body,
            } => {
                let value = self.walk_expr(value);
                self.let_values.insert(temporary, value);
                self.walk_expr(body)
            }
            ExprKind::Temporary(id) => self.let_values.get(&id).cloned().unwrap_or_default(),
            ExprKind::Assign { target, value } => {
                let start = self.trace.tick();
                let value = self.walk_expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::Update {
                temporary,
                target,
                value,
            } => {
                let start = self.trace.tick();
                let old = self.walk_expr(target);
                self.let_values.insert(temporary, old);
                let value = self.walk_expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::CompoundAssign { target, .. }
            | ExprKind::IncDec { target, .. }
            | ExprKind::Delete(target) => {
                // The expression's value is used. That is reason enough to change a variable, so a
                // variable is read again after the write. It is no reason to change an object.
                self.walk_expr(target);
                self.walk_discarded(expr);
                if let ExprKind::Local(_) = target.kind {
                    self.walk_expr(target);
                }
                PointsToSet::default()
            }
            ExprKind::Call { callee, arguments } => self.walk_call(expr, callee, arguments, true),
            _ => self.walk_opaque(expr),
        }
    }

    fn read_variable(&mut self, id: LocalId) -> PointsToSet {
        let Some(variable) = self.variables.get(&id) else {
            return PointsToSet::to(ObjectOrigin::Unknown);
        };
        if let Some(binding) = &variable.binding {
            // If there is no original that could be updated, any read is a full use.
            let kind = if variable.is_from_state {
                ReadKind::Value
            } else {
                ReadKind::Whole
            };
            self.trace.record_read(binding, kind);
        }
        variable.value.clone()
    }

    fn walk_array(&mut self, elements: &[Expr<'a>], span: Span) -> PointsToSet {
        let mut array = self.new_temporary(span, TemporaryKind::Allocation);
        for element in elements {
            array.add(self.walk_expr(element).held_at(&[AccessStep::Element]));
        }
        array
    }

    /// Walks an expression that uses its operands whole and produces a new value.
    pub(super) fn walk_opaque(&mut self, expr: &Expr<'a>) -> PointsToSet {
        expr.for_each_operand(&mut |operand| self.walk_used_whole(operand));
        if !may_refer_to_memory(expr.ty) {
            return PointsToSet::default();
        }
        let is_copy = matches!(
            expr.kind,
            ExprKind::ConstData { .. }
                | ExprKind::Call {
                    callee: Callee::External { .. } | Callee::Library { .. },
                    ..
                }
        );
        let kind = if is_copy {
            TemporaryKind::Conversion
        } else {
            TemporaryKind::Allocation
        };
        self.new_temporary(expr.span, kind)
    }

    /// Walks the fields of a new struct, variant or tuple, and returns what that holds.
    fn walk_fields<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr<'a>>) -> PointsToSet
    where
        'a: 'e,
    {
        let mut whole = PointsToSet::default();
        for (index, value) in values.into_iter().enumerate() {
            whole.add(self.walk_expr(value).held_at(&[AccessStep::Field(index)]));
        }
        whole
    }

    /// Walks the operands of an lvalue. If it is a part of an object in memory, returns that object
    /// and the step to the part.
    fn container_of(&mut self, place: &Expr<'a>) -> Option<(PointsToSet, AccessStep)> {
        match place.kind {
            ExprKind::Field { object, index } if is_in_memory(object.ty) => {
                Some((self.walk_expr(object), AccessStep::Field(index as usize)))
            }
            ExprKind::Index { base, index } if is_in_memory(base.ty) => {
                let array = self.walk_expr(base);
                self.walk_used_whole(index);
                Some((array, AccessStep::Element))
            }
            _ => {
                place.for_each_operand(&mut |operand| self.walk_used_whole(operand));
                None
            }
        }
    }

    /// Returns the value of the lvalue `expr`. `place` is `None` if that is outside memory, from
    /// where a data enum is read by copying it.
    fn value_at(&mut self, expr: &Expr<'a>, place: Option<PointsToSet>) -> PointsToSet {
        match place {
            Some(place) => self.load(place, expr.ty),
            None if matches!(*expr.ty, TyKind::DataEnum(_)) => {
                self.new_temporary(expr.span, TemporaryKind::Payload)
            }
            // A constant string is made anew for each use.
            None if may_refer_to_memory(expr.ty) => {
                self.new_temporary(expr.span, TemporaryKind::Conversion)
            }
            None => PointsToSet::default(),
        }
    }

    /// Loads a value of type `ty` from a place in memory. Loading a mere reference is not a read.
    pub(super) fn load(&mut self, place: PointsToSet, ty: Ty<'a>) -> PointsToSet {
        if may_refer_to_memory(ty) {
            return place;
        }
        self.trace.record_read(&place, ReadKind::Value);
        PointsToSet::default()
    }

    /// Returns what `value` refers to after a conversion, which may create a copy.
    fn convert(&mut self, value: PointsToSet, span: Span, from: Ty<'a>, to: Ty<'a>) -> PointsToSet {
        if let (TyKind::Tuple(sources), TyKind::Tuple(targets)) = (*from, *to) {
            let components = sources.iter().flatten().zip(targets.iter().flatten());
            let mut tuple = PointsToSet::default();
            for (index, (&from, &to)) in components.enumerate() {
                let path = [AccessStep::Field(index)];
                let component = self.convert(value.part(&path), span, from, to);
                tuple.add(component.held_at(&path));
            }
            return tuple;
        }
        match (from.location(), to.location()) {
            (Some(DataLocation::Slice), Some(DataLocation::Memory)) => {
                let elements = value.part(&[AccessStep::Element]);
                self.trace.record_read(&elements, ReadKind::Whole);
                let mut copy = self.new_temporary(span, TemporaryKind::SliceConversion);
                copy.add(elements.held_at(&[AccessStep::Element]));
                copy
            }
            (Some(_), Some(DataLocation::Slice)) if !is_in_memory(from) => {
                self.new_temporary(span, TemporaryKind::View)
            }
            (Some(_), Some(DataLocation::Memory)) if !is_in_memory(from) => {
                self.new_temporary(span, TemporaryKind::Conversion)
            }
            (None, _) if is_in_memory(to) => self.new_temporary(span, TemporaryKind::Allocation),
            _ => self.load(value, to),
        }
    }

    /// Stores `value` in `target`, which is an lvalue of `assignment`. The assignment began to
    /// compute the value at the time `start`.
    fn assign(
        &mut self,
        assignment: &Expr<'a>,
        target: &Expr<'a>,
        value: &PointsToSet,
        start: usize,
    ) {
        // The assignment may be a dry run, which is made only to see whether it reverts. That is
        // unlikely in a function that could change the original.
        let may_revert = !self.is_unchecked && has_checked_arithmetic(assignment);
        let fate = if may_revert && !self.can_write_state {
            WriteFate::Doubtful
        } else {
            WriteFate::Unread
        };
        let site = WriteSite {
            span: assignment.span,
            fate,
            is_next: self.analysis.is_next(assignment.span),
        };

        match target.kind {
            ExprKind::Tuple(components) => {
                for (index, component) in components.iter().enumerate() {
                    if let Some(component) = component {
                        let part = value.part(&[AccessStep::Field(index)]);
                        self.assign(assignment, component, &part, start);
                    }
                }
            }
            ExprKind::Local(id) => self.assign_variable(id, value, site),
            _ => match self.container_of(target) {
                Some((container, step)) => {
                    if may_revert {
                        self.trace.record_check();
                    }
                    self.trace.forget_reads(&container.part(&[step]), start);
                    self.trace.record_write(&container, &[step], site);
                    self.trace.record_store(value, &container);
                }
                None => self.assign_outside_memory(target.ty, value),
            },
        }
    }

    fn assign_variable(&mut self, id: LocalId, value: &PointsToSet, site: WriteSite) {
        let value = self.bind_to_variable(id, value.clone());
        let variable = self.variables.entry(id).or_default();
        // An assignment in a nested branch or loop may not run, so it is a weak update.
        if variable.depth == self.depth {
            variable.value = value;
        } else {
            variable.value.add(value);
        }
        if let Some(binding) = &variable.binding {
            self.trace.record_write(binding, &[], site);
        }
    }

    fn assign_outside_memory(&mut self, ty: Ty<'a>, value: &PointsToSet) {
        self.trace.record_read(value, ReadKind::Whole);
        self.trace.record_effect();
        if may_refer_to_memory(ty) || ty.location().is_some() {
            self.trace.record_write_back();
        }
    }
}

/// Whether the operator reverts for some operands, outside `unchecked`.
fn is_checked(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Add
            | BinaryOp::Sub
            | BinaryOp::Mul
            | BinaryOp::Div
            | BinaryOp::Mod
            | BinaryOp::Pow
    )
}

/// Whether an assignment, or a part of one, has arithmetic that may revert. Incrementing a
/// `uint256` does not count, since it cannot overflow in practice.
fn has_checked_arithmetic(expr: &Expr) -> bool {
    let mut found = match expr.kind {
        ExprKind::Binary { op, .. } | ExprKind::CompoundAssign { op, .. } => is_checked(op),
        ExprKind::IncDec { op, .. } => op == BinaryOp::Sub || expr.ty != Ty::UINT256,
        ExprKind::Call {
            callee: Callee::Operator(_),
            ..
        } => true,
        ExprKind::Index { .. } => return false,
        _ => false,
    };
    expr.for_each_operand(&mut |operand| found |= with_stack(|| has_checked_arithmetic(operand)));
    found
}
