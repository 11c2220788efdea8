//! The expressions that the compiler evaluates: `comptime(..)`, literals with a suffix, and what
//! they may be made of.

use ferrosol_source::{Span, code, with_stack};
use ferrosol_syntax::ast::{self, Mutability};
use ferrosol_target::U256;

use crate::check::operand::GenericInfo;
use crate::check::usage::CallInputs;
use crate::check::{Checker, ExprUsage, TypedOperand};
use crate::hir::{
    Arguments, Builtin, Callee, Expr, ExprKind, FunctionId, FunctionRef, VariableKind,
};
use crate::names::Symbol;
use crate::ty::{Rational, Ty};

impl<'a> Checker<'_, 'a> {
    /// Checks `comptime(e)`. A literal is already known, and keeps its literal type.
    pub(in crate::check) fn next_comptime(
        &mut self,
        span: Span,
        inner: &'a ast::Expr<'a>,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let operand = self.check_expr(inner, usage.passed_on());
        let expr = if operand.ty().rational().is_some()
            || matches!(operand.expr.kind, ExprKind::Literal(_))
        {
            operand.expr
        } else {
            self.next_evaluate_at_compile_time(operand.expr)
        };
        TypedOperand::new(span, expr.ty, expr.kind).constant_if(true)
    }

    /// Marks `expr` for evaluation at compile time, and checks that its inputs are known then.
    pub(in crate::check) fn next_evaluate_at_compile_time(&mut self, expr: Expr<'a>) -> Expr<'a> {
        if expr.ty.is_error() || matches!(expr.kind, ExprKind::Word(_)) {
            return expr;
        }
        self.check_comptime_inputs(&expr);
        Expr {
            kind: ExprKind::Comptime(self.alloc(expr)),
            ..expr
        }
    }

    /// Rejects every part of `expr` whose value is not known at compile time.
    fn check_comptime_inputs(&mut self, expr: &Expr<'a>) {
        let declarations = self.declarations;
        let is_pure = |id: FunctionId| declarations.functions[id].mutability == Mutability::Pure;
        let is_known = match expr.kind {
            ExprKind::Comptime(_) => return,
            ExprKind::Local(id) => self.locals.all[id].syntax.is_comptime,
            ExprKind::Variable(id) => declarations.variables[id].kind == VariableKind::Constant,
            ExprKind::Environment(_)
            | ExprKind::Calldata
            | ExprKind::Selector
            | ExprKind::Library(_)
            | ExprKind::CreationCode(_)
            | ExprKind::RuntimeCode(_) => false,
            ExprKind::Call { callee, .. } => match *callee {
                Callee::Internal(FunctionRef::Static(id))
                | Callee::Operator(id)
                | Callee::Generic(id, _) => is_pure(id),
                Callee::Internal(_) | Callee::Builtin(Builtin::BlockHash | Builtin::BlobHash) => {
                    false
                }
                Callee::Pointer(function) => function
                    .ty
                    .callable()
                    .is_some_and(|callable| callable.mutability == Mutability::Pure),
                Callee::External { .. }
                | Callee::Library { .. }
                | Callee::Create { .. }
                | Callee::LowLevel { .. }
                | Callee::Builtin(
                    Builtin::Sha256
                    | Builtin::Ripemd160
                    | Builtin::Ecrecover
                    | Builtin::Send
                    | Builtin::Transfer,
                ) => {
                    self.report.type_error(
                        code::EVALUATION_CALLS_CONTRACT,
                        expr.span,
                        "The compiler calls no contract, not even a precompiled one. \
                        Compute this at run time, perhaps into an `immutable`.",
                    );
                    return;
                }
                Callee::Builtin(_) | Callee::RequireWithError { .. } => true,
            },
            _ => true,
        };
        if is_known {
            return expr.for_each_operand(&mut |operand| {
                with_stack(|| self.check_comptime_inputs(operand))
            });
        }
        self.report.type_error(
            code::EVALUATION_INPUT_UNKNOWN,
            expr.span,
            "This is not known at compile time. Use literals, constants, \
            `comptime` parameters, and `pure` functions that are not \
            `virtual`.",
        );
    }

    /// Checks a literal with a suffix, such as `19.99 usd`, which is a call at compile time.
    pub(in crate::check) fn next_suffixed_literal(
        &mut self,
        span: Span,
        literal: &'a ast::Expr<'a>,
        name: &'a ast::Expr<'a>,
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        let is_overloaded =
            matches!(name.kind, ast::ExprKind::Ident(name) if self.lookup(name).len() > 1);
        let value = self.check_read(literal);
        if is_overloaded {
            self.report.type_error(
                code::UNUSABLE_SUFFIX_NAME,
                name.span,
                "A suffix cannot be overloaded. Rename the other functions.",
            );
            return TypedOperand::error(span);
        }
        let suffix = self.check_expr(name, ExprUsage::Qualify);
        let parameters = match suffix.symbol {
            _ if suffix.ty().is_error() || value.ty().is_error() => {
                return TypedOperand::error(span);
            }
            Some(Symbol::Function(id)) if declarations.functions[id].syntax.is_suffix => {
                declarations.functions[id].parameters
            }
            _ => {
                self.report.type_error(
                    code::UNUSABLE_SUFFIX_NAME,
                    name.span,
                    "This is not a suffix. Declare a free function with `pure \
                    suffix`, or put an operator before the name.",
                );
                return TypedOperand::error(span);
            }
        };
        let Some(parts) = self.suffix_arguments(literal.span, value, parameters) else {
            return TypedOperand::error(span);
        };

        let call = self.apply_callee(span, suffix, CallInputs::positional(&parts));
        TypedOperand {
            expr: self.next_evaluate_at_compile_time(call.expr),
            ..call.constant_if(true)
        }
    }

    /// Turns a literal into the arguments of a suffix. A suffix with two parameters takes a number
    /// as a mantissa and an exponent, so `19.99` becomes `1999, 2`. Returns `None` after an error.
    fn suffix_arguments(
        &mut self,
        span: Span,
        value: TypedOperand<'a>,
        parameters: &[Ty<'a>],
    ) -> Option<Vec<TypedOperand<'a>>> {
        let parts = match (parameters, value.ty().rational()) {
            ([_, _], Some(number)) => self
                .decimal_parts(number)
                .into_iter()
                .flatten()
                .map(|ty| self.rational_operand(span, ty))
                .collect(),
            _ => vec![value],
        };
        if parts.len() != parameters.len() {
            self.report.type_error(
                code::SUFFIX_ARGUMENT_MISMATCH,
                span,
                "This suffix takes a number, as its digits and the count of \
                        its decimals. Write a shorter one.",
            );
            return None;
        }
        if let Some((part, &to)) = parts
            .iter()
            .zip(parameters)
            .find(|(part, to)| !self.declarations.converts_implicitly(part.ty(), **to))
        {
            self.report.type_error(
                code::SUFFIX_ARGUMENT_MISMATCH,
                span,
                format!(
                    "The suffix takes `{}`, and is given the {}. Widen its \
                            parameter, or change the literal.",
                    self.show(to),
                    self.show(part.ty())
                ),
            );
            return None;
        }
        Some(parts)
    }

    /// Returns the literal types of `m` and of the least `e` for which `number` is `m / 10**e`.
    fn decimal_parts(&self, number: Rational<'a>) -> Option<[Ty<'a>; 2]> {
        let types = &self.declarations.types;
        for exponent in 0..=u8::MAX {
            let mantissa = number.scaled(exponent, types);
            if mantissa.is_integer() {
                let exponent = Rational::from_word(U256::from(exponent));
                return Some([types.rational(mantissa), types.rational(exponent)]);
            }
        }
        None
    }

    /// Builds the target of a call of a generic function, and marks the arguments of its `comptime`
    /// parameters for evaluation.
    pub(in crate::check) fn next_generic_callee(
        &mut self,
        id: FunctionId,
        generic: &GenericInfo<'a>,
        arguments: &mut Arguments<'a>,
    ) -> Callee<'a> {
        let parameters = self.declarations.functions[id].syntax.parameters.variables;
        let mut values = Vec::with_capacity(parameters.len());
        for (&value, parameter) in arguments.values.iter().zip(parameters) {
            values.push(if parameter.is_comptime {
                self.next_evaluate_at_compile_time(value)
            } else {
                value
            });
        }
        arguments.values = self.alloc_slice(&values);
        Callee::Generic(id, generic.arguments.unwrap_or_default())
    }
}
