//! Assignments, and the lvalues that they write to.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, BinaryOp};

use super::operand::WriteKind;
use super::{Checker, ExprUsage, Rejection, TypedOperand};
use crate::hir::{self, Builtin, Callee, Expr, ExprKind};
use crate::ty::{DataLocation, Ty, TyKind, operator_text};

impl<'a> Checker<'_, 'a> {
    /// Checks an expression that is written to, and explains why if it cannot be.
    pub(super) fn check_lvalue(&mut self, expr: &'a ast::Expr<'a>) -> TypedOperand<'a> {
        let operand = self.check_expr(expr, ExprUsage::Write);
        if operand.is_assignable {
            self.next_note_write(&operand.expr);
            return operand;
        }
        let in_calldata = |object: &Expr| object.ty.location() == Some(DataLocation::Calldata);
        let not_an_lvalue = Rejection::new(
            code::NOT_AN_LVALUE,
            "This is not something that can be assigned.",
        );
        let Rejection { code, message } = match operand.expr.kind {
            // A conversion to the same type leaves no node, so it looks like its operand.
            _ if matches!(expr.kind, ast::ExprKind::Call { .. }) => not_an_lvalue,
            _ if let Some(error) = self.next_lvalue_error(&operand.expr) => error,
            ExprKind::Variable(_) if matches!(expr.kind, ast::ExprKind::Ident(_)) => {
                Rejection::new(code::CONSTANT_ASSIGNED, "A constant cannot change.")
            }
            ExprKind::Index { base, .. } if matches!(*base.ty, TyKind::Slice(_)) => not_an_lvalue,
            ExprKind::Index { base, .. } if matches!(*base.ty, TyKind::FixedBytes(_)) => {
                Rejection::new(
                    code::FIXED_BYTES_ELEMENT_ASSIGNED,
                    "Single bytes of a `bytesN` cannot be assigned.",
                )
            }
            ExprKind::Index { base, .. } if in_calldata(base) => {
                Rejection::new(code::CALLDATA_ARRAY_ASSIGNED, "Calldata is read-only.")
            }
            ExprKind::Field { object, .. } if in_calldata(object) => {
                Rejection::new(code::CALLDATA_STRUCT_ASSIGNED, "Calldata is read-only.")
            }
            ExprKind::Property { object, .. } if object.ty.element().is_some() => Rejection::new(
                code::LENGTH_ASSIGNED,
                "The length is read-only. Use `push` and `pop` on storage arrays.",
            ),
            _ => not_an_lvalue,
        };
        self.report.type_error(code, expr.span, message);
        operand
    }

    /// Checks an lvalue that is not the whole target of an assignment, such as a tuple's component.
    pub(super) fn check_direct_lvalue(&mut self, expr: &'a ast::Expr<'a>) -> TypedOperand<'a> {
        let place = self.check_lvalue(expr);
        self.next_forbid_subscript(expr.span, place)
    }

    /// Checks `target = value`, or the compound assignment `target op= value`.
    pub(super) fn check_assignment(
        &mut self,
        span: Span,
        op: Option<BinaryOp>,
        target: &'a ast::Expr<'a>,
        value: &'a ast::Expr<'a>,
    ) -> TypedOperand<'a> {
        let place = self.check_lvalue(target);
        if let WriteKind::Subscript(&parts) = place.lvalue {
            return self.next_assign_subscript(span, parts, op, Some(value), false);
        } else if !matches!(place.lvalue, WriteKind::MaybePointer) {
            self.forbid_mapping_copy(&place.expr);
        }
        let ty = place.ty();
        let target = self.alloc(place.expr);
        let is_tuple = matches!(*ty, TyKind::Tuple(_));
        if is_tuple && op.is_some() {
            self.report.type_error(
                code::COMPOUND_TUPLE_ASSIGNMENT,
                span,
                "A tuple is assigned with a plain `=`.",
            );
        }
        let compound = if is_tuple { None } else { op };
        let Some(op) = compound else {
            let value = self.check_as(value, ty);
            if is_tuple {
                self.warn_about_overwrites(span, target, value);
            }
            return TypedOperand::new(
                span,
                if is_tuple { Ty::UNIT } else { ty },
                ExprKind::Assign { target, value },
            );
        };
        self.check_compound_assignment(span, op, target, value)
    }

    /// Checks `target op= value`, where the result of the operator must have the type of `target`.
    fn check_compound_assignment(
        &mut self,
        span: Span,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a ast::Expr<'a>,
    ) -> TypedOperand<'a> {
        if let Some(update) = self.next_compound_assignment(span, op, target, value) {
            return update;
        }

        let ty = target.ty;
        let value = self.check_read(value).expr;
        let result = self.declarations.binary_result(op, ty, value.ty);
        if !result.is_ok_and(|result| result == ty || result.is_error()) {
            let message = format!(
                "`{}=` does not apply to `{}` and `{}`.",
                operator_text(op),
                self.show(ty),
                self.show(value.ty)
            );
            self.report
                .type_error(code::COMPOUND_OPERATOR_MISMATCH, span, message);
            return TypedOperand::zero_sized(span, ty);
        }
        let value = self.alloc(self.convert_right_operand(op, value, ty));
        TypedOperand::new(span, ty, ExprKind::CompoundAssign { op, target, value })
    }

    /// Rejects an assignment that would copy a mapping. Assigning to a local only moves a pointer.
    fn forbid_mapping_copy(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Tuple([]) => {
                self.report.type_error(
                    code::EMPTY_TUPLE_ASSIGNMENT,
                    target.span,
                    "An empty tuple cannot be assigned.",
                );
            }
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.forbid_mapping_copy(component);
                }
            }
            ExprKind::Local(id)
                if !self.function.is_some_and(|function| {
                    is_external_parameter(&self.declarations.functions[function], id)
                }) => {}
            _ if self.declarations.contains_mapping(target.ty) => {
                self.report.type_error(
                    code::MAPPING_ASSIGNMENT,
                    target.span,
                    "A type with a mapping cannot be copied.",
                );
            }
            _ => {}
        }
    }

    /// Warns of a tuple assignment in which one write to storage can spoil another.
    fn warn_about_overwrites(&mut self, span: Span, target: &Expr<'a>, value: &Expr<'a>) {
        let components = flatten_assignment(target, value.ty);
        let copies = || {
            components
                .iter()
                .filter(|component| component.target.ty.is_storage_place())
        };
        if copies().count() > 1 && copies().any(|copy| copy.source.is_in_storage()) {
            let message = "Storage is copied piece by piece here, so one copy may overwrite \
                           the source of another.";
            self.report
                .warning(code::OVERLAPPING_STORAGE_COPIES, span, message)
                .during(Phase::StaticAnalysis);
        }

        let is_stored_bytes =
            |object: &Expr| object.ty.is_byte_string() && object.ty.is_in_storage();
        let mut pushes = 0;
        let mut indexings = 0;
        for component in &components {
            match component.target.kind {
                ExprKind::Call {
                    callee: Callee::Builtin(Builtin::Push),
                    arguments,
                } if is_stored_bytes(&arguments.values[0]) => pushes += 1,
                ExprKind::Index { base, .. } if is_stored_bytes(base) => indexings += 1,
                _ => {}
            }
        }
        if pushes > 0 && pushes + indexings > 1 {
            let message = "Growing `bytes` in storage may move its content, and spoil the \
                           other places assigned here.";
            self.report
                .warning(code::OVERLAPPING_BYTES_PUSHES, span, message)
                .during(Phase::StaticAnalysis);
        }
    }
}

fn is_external_parameter(function: &hir::Function, local: hir::LocalId) -> bool {
    function.visibility == ast::Visibility::External && local.index() < function.parameters.len()
}

/// One lvalue of a tuple assignment, with the type of the value that it receives.
struct AssignedComponent<'a> {
    target: Expr<'a>,
    source: Ty<'a>,
}

/// Lists the components of a tuple assignment, however deeply the tuples are nested.
fn flatten_assignment<'a>(target: &Expr<'a>, source: Ty<'a>) -> Vec<AssignedComponent<'a>> {
    let ExprKind::Tuple(targets) = target.kind else {
        return vec![AssignedComponent {
            target: *target,
            source,
        }];
    };
    let mut components = Vec::new();
    for (target, source) in targets.iter().zip(source.components()) {
        if let (Some(target), Some(source)) = (target, source) {
            components.extend(flatten_assignment(target, source));
        }
    }
    components
}
