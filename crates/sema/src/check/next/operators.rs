//! The operators of the next language: those that functions define, and those that traits give a
//! type parameter.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, BinaryOp, Mutability};

use super::NextIn;
use crate::check::operand::{SubscriptParts, WriteKind};
use crate::check::usage::CallInputs;
use crate::check::{Checker, ExprUsage, TypedOperand};
use crate::hir::{
    self, Arguments, Builtin, BuiltinTrait, Callee, Expr, ExprKind, FunctionId, FunctionRef,
};
use crate::names::Attachment;
use crate::ty::{Ty, TyKind, is_comparison, operator_text};

/// A value that is evaluated once into a temporary, from which it can be read repeatedly.
struct HeldValue<'a> {
    temporary: hir::TemporaryId,
    value: Expr<'a>,
}

impl<'a> Checker<'_, 'a> {
    /// Returns the function that is bound to an operator, if `ty` is declared in a `next` file.
    pub(in crate::check) fn next_defined_operator(
        &self,
        ty: Ty<'a>,
        operator: &str,
        arity: usize,
    ) -> Option<FunctionId> {
        if !self.next_applies(NextIn::HomeOf(ty)) {
            return None;
        }
        self.declarations
            .operator_functions(ty, operator, arity)
            .next()
    }

    /// Returns the usage for the second operand of an operator. If a function that is not generic
    /// defines the operator, its second parameter gives the expected type.
    pub(in crate::check) fn next_right_operand_usage(
        &self,
        first: Ty<'a>,
        operator: &str,
        arity: usize,
    ) -> ExprUsage<'a, 'a> {
        let function = self
            .next_defined_operator(first, operator, arity)
            .map(|id| &self.declarations.functions[id]);
        function
            .filter(|function| !function.is_generic())
            .map_or(ExprUsage::Read, |function| {
                ExprUsage::Expect(function.parameters[1])
            })
    }

    /// Calls the function `id`, which is bound to an operator.
    pub(in crate::check) fn next_call_operator(
        &mut self,
        span: Span,
        id: FunctionId,
        operands: &[TypedOperand<'a>],
    ) -> TypedOperand<'a> {
        let callee = self.internal_function(span, FunctionRef::Static(id), id);
        self.apply_callee(span, callee, CallInputs::positional(operands))
            .constant_if(false)
    }

    /// Applies an operator to a value of a type parameter, whose bounds must provide it. `!=`, `>`,
    /// `<=` and `>=` are derived from `==` and `<` by swapping the operands or negating the result.
    pub(in crate::check) fn next_trait_operator(
        &mut self,
        span: Span,
        op: BinaryOp,
        left: TypedOperand<'a>,
        right: TypedOperand<'a>,
    ) -> TypedOperand<'a> {
        use BinaryOp::*;
        let ty = left.ty();
        let is_exchanged = matches!(op, Gt | Le);
        let is_negated = matches!(op, Ne | Le | Ge);
        let (basic, name) = match op {
            Eq | Ne => (Eq, "Eq"),
            Lt | Gt | Le | Ge => (Lt, "Ord"),
            Add => (op, "Add"),
            Sub => (op, "Sub"),
            Mul => (op, "Mul"),
            Div => (op, "Div"),
            _ => (op, ""),
        };
        if !self
            .declarations
            .has_builtin_bound(ty, BuiltinTrait::Operator(basic))
        {
            let advice = if name.is_empty() {
                "Declare a trait with a function for it.".to_owned()
            } else {
                format!("Add `where {}: {name}`, from `std.ops`.", self.show(ty))
            };
            self.report.type_error(
                code::MISSING_TRAIT_BOUND,
                span,
                format!(
                    "`{}` has no `{}`. {advice}",
                    self.show(ty),
                    operator_text(op)
                ),
            );
            return TypedOperand::error(span);
        }
        let right = self.coerce(&right, ty, code::NOT_IMPLICITLY_CONVERTIBLE);

        // When the operands are swapped, a temporary keeps the left one evaluated first.
        let mut held = Vec::new();
        let values = if is_exchanged {
            [right, self.hold_in_temporary(left, &mut held).expr]
        } else {
            [left.expr, right]
        };
        let kind = ExprKind::Call {
            callee: self.alloc(Callee::Builtin(Builtin::TraitOperator(basic))),
            arguments: Arguments::positional(self.alloc_slice(&values)),
        };
        let call = Expr {
            span,
            ty: if is_comparison(op) { Ty::BOOL } else { ty },
            kind,
        };
        let negated = || Expr {
            kind: ExprKind::Unary {
                op: hir::UnaryOp::Not,
                operand: self.alloc(call),
            },
            ..call
        };
        self.bind_temporaries(span, held, if is_negated { negated() } else { call })
    }

    /// Arranges for `operand` to be evaluated once, and returns an operand that can be read
    /// repeatedly.
    fn hold_in_temporary(
        &mut self,
        operand: TypedOperand<'a>,
        held: &mut Vec<HeldValue<'a>>,
    ) -> TypedOperand<'a> {
        if matches!(operand.expr.kind, ExprKind::Word(_) | ExprKind::Literal(_)) {
            return operand;
        }
        let (id, temporary) = self.temporary(&operand.expr);
        held.push(HeldValue {
            temporary: id,
            value: operand.expr,
        });
        temporary
    }

    /// Wraps `body` in a `Let` for each held value, so that they are evaluated first and in order.
    fn bind_temporaries(
        &self,
        span: Span,
        held: Vec<HeldValue<'a>>,
        body: Expr<'a>,
    ) -> TypedOperand<'a> {
        let mut expr = body;
        for HeldValue { temporary, value } in held.into_iter().rev() {
            expr.kind = ExprKind::Let {
                temporary,
                value: self.alloc(value),
                body: self.alloc(expr),
            };
        }
        TypedOperand::new(span, expr.ty, expr.kind)
    }

    /// Checks `c[k]` for a user-defined type. A read calls the function that is bound to `[]`. A
    /// write only keeps `c` and `k`, for [`Self::next_assign_subscript`] to build the call.
    pub(in crate::check) fn next_subscript(
        &mut self,
        span: Span,
        container: TypedOperand<'a>,
        key: &'a ast::Expr<'a>,
        usage: ExprUsage,
    ) -> TypedOperand<'a> {
        let (operator, arity) = if let ExprUsage::Write = usage {
            ("[]=", 3)
        } else {
            ("[]", 2)
        };
        let key = self.check_expr(
            key,
            self.next_right_operand_usage(container.ty(), operator, arity),
        );
        match (
            self.subscript_function(span, container.ty(), operator, arity),
            usage,
        ) {
            (None, _) => TypedOperand::error(span),
            (Some(_), ExprUsage::Write) => TypedOperand {
                is_assignable: true,
                lvalue: WriteKind::Subscript(self.alloc(SubscriptParts { container, key })),
                ..TypedOperand::zero_sized(span, Ty::UNIT)
            },
            (Some(id), _) => self.next_call_operator(span, id, &[container, key]),
        }
    }

    /// Returns the function that is bound to `[]` or `[]=` for `ty`, and reports if there is none.
    fn subscript_function(
        &mut self,
        span: Span,
        ty: Ty<'a>,
        operator: &str,
        arity: usize,
    ) -> Option<FunctionId> {
        let found = self.next_defined_operator(ty, operator, arity);
        if found.is_none() {
            let (code, other) = if let TyKind::Wrapper { .. } = *ty {
                (code::WRAPPER_NOT_UNWRAPPED, ", or `unwrap` the value")
            } else {
                (code::OPERATOR_NOT_BOUND, "")
            };
            self.report.type_error(
                code,
                span,
                format!(
                    "`{}` has no `{operator}`. Bind one with `using {{f as \
                        {operator}}}`{other}.",
                    self.show(ty)
                ),
            );
        }
        found
    }

    /// Checks `c[k] = v`, or `c[k] op= v` if there is an `op`, as a call of the function that is
    /// bound to `[]=`. For `++` and `--` there is no `value`, and `is_postfix` selects the old
    /// element as the result.
    pub(in crate::check) fn next_assign_subscript(
        &mut self,
        span: Span,
        subscript: SubscriptParts<'a>,
        op: Option<BinaryOp>,
        value: Option<&'a ast::Expr<'a>>,
        is_postfix: bool,
    ) -> TypedOperand<'a> {
        let SubscriptParts {
            mut container,
            mut key,
        } = subscript;
        let ty = container.ty();
        let Some(set) = self.next_defined_operator(ty, "[]=", 3) else {
            return TypedOperand::error(span);
        };
        let mut held = Vec::new();
        if op.is_some() {
            container = self.hold_in_temporary(container, &mut held);
            key = self.hold_in_temporary(key, &mut held);
        }
        let one = self.rational_operand(
            span,
            self.declarations
                .types
                .rational(crate::ty::Rational::from_word(ferrosol_target::U256::ONE)),
        );
        // A compound assignment reads through `[]` first, and has a value. A plain one has none.
        let (new, result) = match op {
            None => {
                let usage = self.stored_value_usage(set, ty);
                (
                    value.map_or(one, |value| self.check_expr(value, usage)),
                    None,
                )
            }
            Some(op) => {
                let Some(get) = self.subscript_function(span, ty, "[]", 2) else {
                    return TypedOperand::error(span);
                };
                let old = self.next_call_operator(span, get, &[container, key]);
                let old = self.hold_in_temporary(old, &mut held);
                let value = value.map_or(one, |value| {
                    self.check_expr(
                        value,
                        self.next_right_operand_usage(old.ty(), operator_text(op), 2),
                    )
                });
                let new = self.apply_binary(span, op, old, value);
                let new = self.hold_in_temporary(new, &mut held);
                (new, Some(if is_postfix { old } else { new }))
            }
        };
        let call = self
            .next_call_operator(span, set, &[container, key, new])
            .expr;
        self.forbid_write_to_copy(span, ty, &call);
        let then = |result: TypedOperand<'a>| Expr {
            span,
            ty: result.ty(),
            kind: ExprKind::Sequence {
                first: self.alloc(call),
                value: self.alloc(result.expr),
            },
        };
        self.bind_temporaries(span, held, result.map_or(call, then))
    }

    /// Returns the usage for the `v` of `c[k] = v`, which is expected to fit the last parameter of
    /// `set`.
    fn stored_value_usage(&self, set: FunctionId, container: Ty<'a>) -> ExprUsage<'a, 'a> {
        ExprUsage::Expect(self.next_substitute_receiver(
            set,
            container,
            self.declarations.functions[set].parameters[2],
        ))
    }

    /// Checks `using {f as operator} for target`, where `target` is declared in a `next` file and
    /// `id` is `f`.
    pub(in crate::check) fn next_check_operator_binding(
        &mut self,
        attachment: &Attachment<'a>,
        id: FunctionId,
        operator: &str,
        target: Ty<'a>,
    ) {
        let declarations = self.declarations;
        let span = attachment.path.span;
        let function = &self.declarations.functions[id];

        let arity = function.parameters.len();
        let first = function.parameters[0];

        if function.scope.contract.is_some() {
            let message =
                "An operator is defined by a free function. Move this one to the top of the file.";
            self.report
                .type_error(code::BOUND_OPERATOR_NOT_FREE_OR_PURE, span, message);
        }
        if function.mutability != Mutability::Pure && !operator.starts_with('[') {
            let message = format!(
                "Only `[]` and `[]=` may touch the state. Mark the function of \
    `{operator}` as `pure`."
            );
            self.report
                .type_error(code::BOUND_OPERATOR_NOT_FREE_OR_PURE, span, message);
        }
        self.check_operator_signature(span, function, operator, target);
        if operator == "[]=" && first.location().is_none() {
            let message = "`[]=` would write to a copy of a value. Bind it to a struct, \
    or to a type over a reference type.";
            self.report
                .type_error(code::INDEX_OPERATOR_WRITES_COPY, span, message);
        }
        if declarations
            .operator_functions(target, operator, arity)
            .any(|other| other != id)
        {
            let message = format!("`{operator}` is bound more than once for this type. Keep one.");
            self.report
                .type_error(code::OPERATOR_BOUND_TWICE, span, message);
        }
    }

    /// Checks that `function` has the parameters and the results that `operator` needs.
    fn check_operator_signature(
        &mut self,
        span: Span,
        function: &hir::Function<'a>,
        operator: &str,
        target: Ty<'a>,
    ) {
        let declarations = self.declarations;
        let arities = match operator {
            "~" => 1..=1,
            "-" => 1..=2,
            "[]=" => 3..=3,
            _ => 2..=2,
        };
        let definition_of = |ty| {
            declarations
                .type_definition(ty)
                .map(|(definition, _)| definition)
        };
        let takes_target = definition_of(function.parameters[0]) == definition_of(target);
        if !takes_target || !arities.contains(&function.parameters.len()) {
            let message = format!(
                "`{operator}` needs a function of {} parameters, the first of them `{}`.",
                arities.end(),
                declarations.canonical_name(target)
            );
            self.report
                .type_error(code::OPERATOR_SIGNATURE, span, message);
        }

        let (is_valid, wanted) = match operator {
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (function.returns == [Ty::BOOL], "a `bool`"),
            "[]=" => (function.returns.is_empty(), "nothing"),
            _ => (function.returns.len() == 1, "one value"),
        };
        if !is_valid {
            let message = format!("The function of `{operator}` must return {wanted}.");
            self.report
                .type_error(code::OPERATOR_SIGNATURE, span, message);
        }
    }

    /// Rejects a `call` of `[]=` that would receive a copy of its container, whose type is `ty`.
    fn forbid_write_to_copy(&mut self, span: Span, ty: Ty<'a>, call: &Expr<'a>) {
        if let ExprKind::Call {
            arguments:
                Arguments {
                    values: [passed, ..],
                    ..
                },
            ..
        } = call.kind
            && !ty
                .location()
                .zip(passed.ty.location())
                .is_some_and(|(from, to)| to.of_parts().holds(from.of_parts()))
        {
            self.report.type_error(
                code::INDEX_OPERATOR_WRITES_COPY,
                span,
                format!(
                    "`[]=` takes `{}`, so it would write to a copy. Copy the value \
                to a variable, change that, and assign it back.",
                    self.show(passed.ty)
                ),
            );
        }
    }
}
