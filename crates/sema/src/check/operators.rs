//! Operators, assignments and the conditional.

use ferrosol_source::{ErrorCode, Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, BinaryOp, UnaryOp};

use super::next::NextIn;
use super::operand::{CallTarget, LvalueKind};
use super::{Checker, Operand, Use};
use crate::hir::{
    self, Annotation, Arguments, Builtin, Callee, Expr, ExprKind, FunctionId, FunctionRef,
};
use crate::ty::{
    CallKind, CallableKind, FunctionType, Magic, Ty, TyKind, is_comparison, is_shift, operator_text,
};

impl<'a> Checker<'_, 'a> {
    pub(super) fn unary(
        &mut self,
        span: Span,
        op: UnaryOp,
        inner: &'a ast::Expr<'a>,
    ) -> Operand<'a> {
        let (text, changes) = match op {
            UnaryOp::Neg => ("-", false),
            UnaryOp::Not => ("!", false),
            UnaryOp::BitNot => ("~", false),
            UnaryOp::Delete => ("delete", true),
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => ("++", true),
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => ("--", true),
        };
        let operand = match op {
            UnaryOp::Delete => self.whole_place(inner),
            _ if changes => self.place(inner),
            _ => self.read(inner),
        };
        if let LvalueKind::Subscript(&parts) = operand.lvalue {
            let step = if text == "++" {
                BinaryOp::Add
            } else {
                BinaryOp::Sub
            };
            let is_postfix = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
            return self.next_assign_subscript(span, parts, Some(step), None, is_postfix);
        } else if op == UnaryOp::Delete && matches!(operand.lvalue, LvalueKind::MaybePointer) {
            return Operand::new(span, Ty::UNIT, ExprKind::Delete(self.alloc(operand.expr)));
        } else if let Some(function) = self.next_defined_operator(operand.ty(), text, 1) {
            return self.next_call_operator(span, function, &[operand]);
        }
        if let Some(&function) = self.operator_definitions(operand.ty(), text, 1).first() {
            return self.operator_call(span, function, &[operand.expr]);
        }
        let ty = match self.declarations.unary_result(op, operand.ty()) {
            Ok(ty) if ty.rational().is_some() => return self.rational(span, ty),
            Ok(ty) => ty,
            Err(advice) => {
                let message = format!(
                    "`{text}` does not apply to `{}`. {advice}",
                    self.show(operand.ty())
                );
                if changes {
                    return self.give_up(
                        code::UNARY_OPERAND_NOT_ASSIGNABLE,
                        span,
                        message.trim_end(),
                    );
                }
                self.report
                    .type_error(code::UNARY_OPERATOR_MISMATCH, span, message.trim_end());
                return Operand::inert(span, operand.ty()).constant_if(operand.is_constant);
            }
        };
        let target = self.alloc(operand.expr);
        let step = |op, postfix| ExprKind::Step {
            op,
            postfix,
            target,
        };
        let kind = match op {
            UnaryOp::Neg => ExprKind::Unary {
                op: hir::UnaryOp::Neg,
                operand: target,
            },
            UnaryOp::Not => ExprKind::Unary {
                op: hir::UnaryOp::Not,
                operand: target,
            },
            UnaryOp::BitNot => ExprKind::Unary {
                op: hir::UnaryOp::BitNot,
                operand: target,
            },
            UnaryOp::Delete => ExprKind::Delete(target),
            UnaryOp::PreIncrement => step(BinaryOp::Add, false),
            UnaryOp::PostIncrement => step(BinaryOp::Add, true),
            UnaryOp::PreDecrement => step(BinaryOp::Sub, false),
            UnaryOp::PostDecrement => step(BinaryOp::Sub, true),
        };
        Operand::new(span, ty, kind).constant_if(operand.is_constant && !changes)
    }

    fn operator_call(&mut self, span: Span, id: FunctionId, operands: &[Expr<'a>]) -> Operand<'a> {
        let function = &self.declarations.functions[id];
        self.uses.calls.push(FunctionRef::Static(id));
        self.accesses.push((function.mutability, span));
        let arguments = Arguments {
            values: self.slice(operands),
            written_order: &[],
            has_receiver: false,
        };
        Operand::new(
            span,
            self.declarations.types.results(function.returns),
            ExprKind::Call {
                callee: self.alloc(Callee::Operator(id)),
                arguments,
            },
        )
    }

    pub(super) fn binary(
        &mut self,
        whole: &'a ast::Expr<'a>,
        op: BinaryOp,
        left: &'a ast::Expr<'a>,
        divisor: &'a ast::Expr<'a>,
    ) -> Operand<'a> {
        let span = whole.span;
        let left = self.read(left);
        let right = self.expr(
            divisor,
            self.next_right_operand_usage(left.ty(), operator_text(op), 2),
        );
        let result = self.operate(span, op, [left, right]);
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
        // Releases before 0.8.26 refuse a constant zero whatever is divided by it.
        let is_checked = if self.since(26) {
            result.is_constant
        } else {
            right.is_constant
        };
        if is_checked
            && matches!(
                (op, result.expr.kind),
                (BinaryOp::Div | BinaryOp::Mod, ExprKind::Binary { .. })
            )
        {
            self.forbid_zero(code::DIVISION_BY_ZERO, span, divisor);
        }
        result
    }

    pub(super) fn operate(
        &mut self,
        span: Span,
        op: BinaryOp,
        [left, right]: [Operand<'a>; 2],
    ) -> Operand<'a> {
        let text = operator_text(op);
        let is_constant = left.is_constant && right.is_constant;
        if let TyKind::Parameter(_) = *left.ty() {
            return self.next_trait_operator(span, op, [left, right]);
        } else if let Some(function) = self.next_defined_operator(left.ty(), text, 2) {
            return self.next_call_operator(span, function, &[left, right]);
        }
        if let Some(&function) = self.operator_definitions(left.ty(), text, 2).first() {
            if right.ty() != left.ty() && !right.ty().is_error() {
                let message = self.mismatch(right.ty(), left.ty());
                self.report
                    .type_error(code::USER_OPERATOR_OPERAND_MISMATCH, span, message);
            }

            return self.operator_call(span, function, &[left.expr, right.expr]);
        }
        let ty = match self.declarations.binary_result(op, left.ty(), right.ty()) {
            Ok(ty) if ty.rational().is_some() => return self.rational(span, ty),
            Ok(ty) => ty,
            Err(advice) => {
                let (code, advice) = self
                    .next_operator_error(left.ty())
                    .unwrap_or((code::BINARY_OPERATOR_MISMATCH, advice));
                let message = format!(
                    "`{text}` does not apply to `{}` and `{}`. {advice}",
                    self.show(left.ty()),
                    self.show(right.ty())
                );
                self.report.type_error(code, span, message.trim_end());
                if left.ty().callable().is_none() {
                    self.warn_of_operation(span, op, left.ty(), right.ty());
                }
                return Operand::inert(
                    span,
                    if is_comparison(op) {
                        Ty::BOOL
                    } else {
                        left.ty()
                    },
                )
                .constant_if(is_constant);
            }
        };
        self.warn_of_operation(span, op, ty, right.ty());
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
        let right = self.alloc(self.right_operand(op, right.expr, ty));
        Operand::new(
            span,
            if is_comparison(op) { Ty::BOOL } else { ty },
            ExprKind::Binary { op, left, right },
        )
        .constant_if(is_constant)
    }

    fn warn_of_operation(&mut self, span: Span, op: BinaryOp, ty: Ty<'a>, right: Ty<'a>) {
        match (*ty, *right) {
            (
                TyKind::Function(FunctionType {
                    kind: CallKind::Internal,
                    ..
                }),
                _,
            ) if self.since(24) => {
                self.report.warning(
                    code::INTERNAL_FUNCTION_COMPARISON,
                    span,
                    "Equal functions may be merged, so comparing internal function pointers is unreliable.",
                );
            }
            (TyKind::Contract(_), _) if is_comparison(op) && self.since(31) => {
                _ = self.report.warning(
                    code::CONTRACT_COMPARISON_DEPRECATED,
                    span,
                    "Comparing contracts is deprecated. Compare their addresses.",
                )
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

    pub(super) fn forbid_zero(&mut self, code: ErrorCode, span: Span, divisor: &'a ast::Expr<'a>) {
        if self
            .evaluate(divisor, Phase::StaticAnalysis)
            .is_some_and(|number| number.value.is_zero())
        {
            self.report
                .type_error(code, span, "This divides by zero.")
                .during(Phase::StaticAnalysis);
        }
    }

    /// A count keeps a type of its own; any other right operand takes that of the operation.
    fn right_operand(&self, op: BinaryOp, right: Expr<'a>, ty: Ty<'a>) -> Expr<'a> {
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

    pub(super) fn assignment(
        &mut self,
        span: Span,
        op: Option<BinaryOp>,
        target: &'a ast::Expr<'a>,
        value: &'a ast::Expr<'a>,
    ) -> Operand<'a> {
        let place = self.place(target);
        if let LvalueKind::Subscript(&parts) = place.lvalue {
            return self.next_assign_subscript(span, parts, op, Some(value), false);
        } else if !matches!(place.lvalue, LvalueKind::MaybePointer) {
            self.forbid_mappings(&place.expr);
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
        let Some(op) = op.filter(|_| !is_tuple) else {
            let value = self.expect(value, ty);
            if is_tuple {
                self.warn_of_overwrites(span, target, value);
            }
            return Operand::new(
                span,
                if is_tuple { Ty::UNIT } else { ty },
                ExprKind::Assign { target, value },
            );
        };
        if let Some(update) = self.next_compound_assignment(span, op, target, value) {
            return update;
        }
        let value = self.read(value).expr;
        if !self
            .declarations
            .binary_result(op, ty, value.ty)
            .is_ok_and(|result| result == ty || result.is_error())
        {
            let message = format!(
                "`{}=` does not apply to `{}` and `{}`.",
                operator_text(op),
                self.show(ty),
                self.show(value.ty)
            );
            self.report
                .type_error(code::COMPOUND_OPERATOR_MISMATCH, span, message);
            return Operand::inert(span, ty);
        }
        Operand::new(
            span,
            ty,
            ExprKind::CompoundAssign {
                op,
                target,
                value: self.alloc(self.right_operand(op, value, ty)),
            },
        )
    }

    fn forbid_mappings(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Tuple([]) => {
                _ = self.report.type_error(
                    code::EMPTY_TUPLE_ASSIGNMENT,
                    target.span,
                    "An empty tuple cannot be assigned.",
                )
            }
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.forbid_mappings(component);
                }
            }
            ExprKind::Local(id)
                if !self.function.is_some_and(|it| {
                    is_external_parameter(&self.declarations.functions[it], id)
                }) => {}
            _ if self.declarations.contains_mapping(target.ty) => {
                _ = self.report.type_error(
                    code::MAPPING_ASSIGNMENT,
                    target.span,
                    "A type with a mapping cannot be copied.",
                )
            }
            _ => {}
        }
    }

    /// Warns of a tuple assignment in which one write to storage can spoil another.
    fn warn_of_overwrites(&mut self, span: Span, target: &Expr<'a>, value: &Expr<'a>) {
        let leaves = leaves(target, value.ty);
        let copies: Vec<_> = leaves
            .iter()
            .filter(|leaf| leaf.0.ty.is_storage_place())
            .collect();
        if copies.len() > 1 && copies.iter().any(|leaf| leaf.1.is_in_storage()) {
            let message = "Storage is copied piece by piece here, so one copy may overwrite the source of another.";
            self.report
                .warning(code::OVERLAPPING_STORAGE_COPIES, span, message)
                .during(Phase::StaticAnalysis);
        }
        let is_stored_bytes =
            |object: &Expr| object.ty.is_byte_string() && object.ty.is_in_storage();
        let pushes = |it: &Expr| matches!(it.kind, ExprKind::Call { callee: Callee::Builtin(Builtin::Push), arguments } if is_stored_bytes(&arguments.values[0]));
        let indexes =
            |it: &Expr| matches!(it.kind, ExprKind::Index { base, .. } if is_stored_bytes(base));
        let pushed = leaves.iter().filter(|leaf| pushes(&leaf.0)).count();
        if pushed > 0 && pushed + leaves.iter().filter(|leaf| indexes(&leaf.0)).count() > 1 {
            let message = "Growing `bytes` in storage may move its content, and spoil the other places assigned here.";
            self.report
                .warning(code::OVERLAPPING_BYTES_PUSHES, span, message)
                .during(Phase::StaticAnalysis);
        }
    }

    pub(super) fn conditional(
        &mut self,
        span: Span,
        condition: &'a ast::Expr<'a>,
        arms: [&'a ast::Expr<'a>; 2],
        usage: Use<'_, 'a>,
    ) -> Operand<'a> {
        let declarations = self.declarations;
        let test = self.read(condition);
        let condition = self.coerce(&test, Ty::BOOL, code::NOT_IMPLICITLY_CONVERTIBLE);
        let arms = arms.map(|arm| self.expr(arm, usage.passed_on()));
        let [first, second] = arms.map(|arm| self.type_as_arm(&arm));
        let message = "This is not a value that can be chosen at run time.";
        if first.is_none() {
            self.report
                .type_error(code::INVALID_TRUE_OPERAND, arms[0].span(), message);
        }
        if first.is_some() && second.is_none() {
            self.report
                .type_error(code::INVALID_FALSE_OPERAND, arms[1].span(), message);
        }
        let ty = match (first, second) {
            (Some(first), Some(second)) if first == second => first,
            (Some(first), Some(second)) => {
                declarations.common_type(first, second).unwrap_or_else(|| {
                    let message = format!(
                        "The two sides have no common type: `{}` and `{}`.",
                        self.show(first),
                        self.show(second)
                    );
                    self.report
                        .type_error(code::CONDITIONAL_WITHOUT_COMMON_TYPE, span, message);
                    first
                })
            }
            (None, None) => {
                return self.give_up(code::INVALID_FALSE_OPERAND, arms[1].span(), message);
            }
            (Some(one), None) | (None, Some(one)) => one,
        };
        if let Use::Write = usage {
            self.report.type_error(
                code::CONDITIONAL_ASSIGNED,
                span,
                "A conditional cannot be assigned. Use `if`.",
            );
        }
        let [then, otherwise] = arms.map(|arm| {
            self.alloc(self.convert(
                self.convert(arm.expr, declarations.mobile_type(arm.ty()).unwrap_or(ty)),
                ty,
            ))
        });
        let is_constant = test.is_constant && arms.iter().all(|arm| arm.is_constant);
        let condition = self.alloc(condition);
        let result = Operand::new(
            span,
            ty,
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            },
        );
        // A choice between `a.call` and `b.call` is one between the addresses.
        let receiver = match (
            ty.callable().map(|callable| callable.kind),
            arms.map(|arm| arm.target.receiver),
        ) {
            (Some(CallableKind::LowLevel(_)), [Some(first), Some(second)]) => {
                let [then, otherwise] =
                    [first, second].map(|address| self.alloc(self.convert(*address, Ty::ADDRESS)));
                let kind = ExprKind::Conditional {
                    condition,
                    then,
                    otherwise,
                };
                Some(self.alloc(Expr {
                    span,
                    ty: Ty::ADDRESS,
                    kind,
                }))
            }
            _ => None,
        };
        Operand {
            target: CallTarget {
                receiver,
                ..CallTarget::default()
            },
            is_constant,
            ..result
        }
    }

    /// The type that an operand has as one side of a conditional, if it can be one.
    fn type_as_arm(&self, arm: &Operand<'a>) -> Option<Ty<'a>> {
        // Before 0.8.21 a conditional could also choose between two names of one thing that has no value.
        let is_only_a_name = match *arm.ty() {
            TyKind::TypeOf(_) | TyKind::TypeInfo(_) => true,
            TyKind::Magic(magic) => magic != Magic::Error,
            TyKind::Special(callable)
                if matches!(
                    callable.kind,
                    CallableKind::Creation(_) | CallableKind::LowLevel(_)
                ) =>
            {
                arm.target.options.is_empty()
            }
            TyKind::Special(callable) => {
                let is_declared = matches!(
                    callable.kind,
                    CallableKind::Declaration(_) | CallableKind::Error(_) | CallableKind::Event(_)
                );
                arm.target.receiver.is_none() && (is_declared || callable.is_builtin())
            }
            _ => false,
        };
        if is_only_a_name && !self.since(21) && !self.next_applies(NextIn::ThisFile) {
            return Some(arm.ty());
        }
        self.declarations.mobile_type(arm.ty())
    }
}

fn is_external_parameter(function: &hir::Function, local: hir::LocalId) -> bool {
    function.visibility == ast::Visibility::External && local.index() < function.parameters.len()
}

/// The places of a tuple, however nested, each with the type of what is assigned to it.
fn leaves<'a>(target: &Expr<'a>, source: Ty<'a>) -> Vec<(Expr<'a>, Ty<'a>)> {
    let ExprKind::Tuple(targets) = target.kind else {
        return vec![(*target, source)];
    };
    targets
        .iter()
        .zip(source.components())
        .filter_map(|(target, source)| target.zip(source))
        .flat_map(|(target, source)| leaves(target, source))
        .collect()
}
