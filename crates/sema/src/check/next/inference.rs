//! Infers the type arguments of a call, and the types that its arguments are expected to have.
//!
//! This is local, bidirectional inference without unification. Expressions are checked from the
//! inside out, but `Option.None` has a type only where one is expected. So a call's arguments wait
//! until the callee is known, and each is then checked against its parameter's type.
//!
//! A type parameter keeps the first type that is offered to it. The offers come in this order:
//!
//! 1. the type arguments that are written;
//! 2. its position within a compound type, of an argument and then of the expected result;
//! 3. an argument that is not a literal, and then the expected result;
//! 4. a literal, negative ones first, as `int256`, `uint256` or `string memory`.
//!
//! ```text
//! function max<T>(T a, T b) returns (T)
//! max(1, x)               with `uint8 x`: T = uint8, from x
//! int16 y = max(1, 2)     T = int16, from the expected result
//! max(1, -2)              T = int256, from the negative literal
//! ```

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast;

use super::NextIn;
use crate::check::operand::GenericInfo;
use crate::check::usage::CallInputs;
use crate::check::{Checker, ExprUsage, TypedOperand};
use crate::hir::ExprKind;
use crate::ty::{Callable, CallableKind, Location, Ty, TyKind, TypeBindings, TypeFlags};

/// A type from a generic signature, and the type that a call has in its place.
#[derive(Clone, Copy)]
struct TypeConstraint<'a> {
    pattern: Ty<'a>,
    actual: Ty<'a>,
}

impl TypeConstraint<'_> {
    fn is_literal(&self) -> bool {
        matches!(
            *self.actual,
            TyKind::Rational { .. } | TyKind::StringLiteral(_)
        )
    }
}

impl<'a> Checker<'_, 'a> {
    /// Marks an operand as generic over `parameters`, with the arguments still unknown.
    pub(in crate::check) fn next_generic(
        &self,
        parameters: &'a [Ty<'a>],
    ) -> Option<&'a GenericInfo<'a>> {
        Some(self.alloc(GenericInfo {
            parameters,
            arguments: None,
        }))
    }

    /// Returns the type that `callee` expects of the next unchecked argument. The outer `None`
    /// means that it cannot take `count` such arguments, and the inner one that the type is not
    /// known yet.
    pub(in crate::check) fn next_expected_argument_type(
        &self,
        callee: &TypedOperand<'a>,
        site: CallInputs<'_, 'a>,
        count: usize,
    ) -> Option<Option<Ty<'a>>> {
        let callable = self
            .signature(callee, &[])
            .filter(|callable| callable.open_parameters().len() == count)?;
        let index = self.parameter_index(callee, callable, site.names, site.operands.len())?;
        let pattern = callable.open_parameters()[index];
        let Some(generic) = callee.generic else {
            return Some(Some(pattern));
        };
        let arguments: Vec<Ty> = self
            .infer(callee, generic, callable, site)
            .found
            .iter()
            .map(|found| found.unwrap_or(Ty::ERROR))
            .collect();
        let ty = self
            .declarations
            .substitute(pattern, generic.parameters, &arguments);
        Some(Some(ty).filter(|&ty| {
            !self
                .declarations
                .type_flags(ty)
                .contains(TypeFlags::UNKNOWN)
        }))
    }

    /// What a call of `callee` takes and gives. `wrap` and `unwrap` keep the location of their
    /// operand.
    fn signature(
        &self,
        callee: &TypedOperand<'a>,
        operands: &[TypedOperand<'a>],
    ) -> Option<Callable<'a>> {
        let types = &self.declarations.types;
        if let TyKind::TypeOf(ty) = *callee.ty()
            && let TyKind::Struct(id, _) = *ty
        {
            return Some(self.struct_constructor(id));
        }
        let callable = callee.ty().callable()?;
        let (CallableKind::Wrap | CallableKind::Unwrap, &[from], &[to]) =
            (callable.kind, callable.parameters, callable.returns)
        else {
            return Some(callable);
        };
        let location = match operands.first().and_then(|operand| operand.ty().location()) {
            Some(location @ Location::Storage { .. }) => location.as_pointer(),
            other => other.unwrap_or(Location::Memory),
        };
        let [parameters, returns] =
            [from, to].map(|ty| self.alloc_slice(&[types.with_location(ty, location)]));
        Some(Callable {
            parameters,
            returns,
            ..callable
        })
    }

    /// Infers the type arguments of a call, in the order that the module's documentation gives.
    fn infer(
        &self,
        callee: &TypedOperand<'a>,
        generic: &GenericInfo<'a>,
        callable: Callable<'a>,
        site: CallInputs<'_, 'a>,
    ) -> TypeBindings<'a> {
        let declarations = self.declarations;
        let types = &declarations.types;
        let mut bindings = TypeBindings::new(generic.parameters);
        for (&parameter, &ty) in generic
            .parameters
            .iter()
            .zip(generic.arguments.unwrap_or(site.written))
        {
            let ty = match generic.arguments {
                Some(_) => ty,
                None => types.read_from(ty, Location::Memory),
            };
            bindings.bind_if_free(parameter, ty);
        }

        let mut arguments = self.argument_constraints(callee, callable, site);
        let result = site.expected.map(|expected| {
            let pattern = types.results(callable.returns);
            let actual = if expected.is_copied_into() {
                types.with_location(expected, Location::Memory)
            } else {
                expected
            };
            TypeConstraint { pattern, actual }
        });

        // Parameters within compound types come first, since no conversion can change them.
        for argument in &arguments {
            declarations.bind_within(argument.pattern, argument.actual, &mut bindings);
        }
        // The components of a tuple count as separate results, not as parts of a compound type.
        let results: Vec<TypeConstraint> = match result {
            Some(tuple) if callable.returns.len() > 1 => declarations
                .zip_parts(tuple.pattern, tuple.actual)
                .into_iter()
                .flatten()
                .map(|(pattern, actual)| TypeConstraint { pattern, actual })
                .collect(),
            _ => result.into_iter().collect(),
        };
        for result in &results {
            declarations.bind_within(result.pattern, result.actual, &mut bindings);
        }

        for constraint in arguments.iter().chain(&results) {
            if !constraint.is_literal()
                && let Some(ty) = declarations.mobile_type(constraint.actual)
                && ty.is_nameable()
            {
                bindings.bind_if_free(constraint.pattern, ty);
            }
        }

        // Negative literals go first, because a signed type also holds the others.
        arguments.retain(TypeConstraint::is_literal);
        arguments.sort_by_key(|literal| {
            let value = literal.actual.rational();
            !value.is_some_and(|value| value.is_negative())
        });
        for literal in arguments {
            let ty = match literal.actual.rational() {
                Some(value) => Ty::int(value.is_negative(), 256),
                None => Ty::STRING_MEMORY,
            };
            bindings.bind_if_free(literal.pattern, ty);
        }
        bindings
    }

    /// Pairs the receiver and each argument that is checked so far with the type of its parameter.
    fn argument_constraints(
        &self,
        callee: &TypedOperand<'a>,
        callable: Callable<'a>,
        site: CallInputs<'_, 'a>,
    ) -> Vec<TypeConstraint<'a>> {
        let mut constraints = Vec::new();
        if callable.attached
            && let Some(receiver) = callee.target.receiver
        {
            constraints.push(TypeConstraint {
                pattern: callable.parameters[0],
                actual: receiver.ty,
            });
        }
        for (position, operand) in site.operands.iter().enumerate() {
            if let Some(index) = self.parameter_index(callee, callable, site.names, position)
                && let Some(&pattern) = callable.open_parameters().get(index)
            {
                let actual = operand.ty();
                constraints.push(TypeConstraint { pattern, actual });
            }
        }
        constraints
    }

    /// What `callee` takes and gives at this call, if its type arguments can be found and fit their
    /// bounds.
    pub(in crate::check) fn next_signature_at(
        &self,
        callee: &TypedOperand<'a>,
        site: CallInputs<'_, 'a>,
    ) -> Option<Callable<'a>> {
        let callable = callee.ty().callable()?;
        let parameters = callee.generic.map_or(&[][..], |generic| generic.parameters);
        if !site.written.is_empty() && site.written.len() != parameters.len() {
            return None;
        }
        let Some(generic) = callee.generic else {
            return Some(callable);
        };
        let arguments = self.infer(callee, generic, callable, site).to_arguments()?;
        if self
            .declarations
            .trait_solver()
            .first_unmet_bound(parameters, &arguments)
            .is_some()
        {
            return None;
        }
        self.declarations
            .substitute(callee.ty(), parameters, &arguments)
            .callable()
    }

    /// `callee` with the types that it has at this call. Returns `None` after an error.
    pub(in crate::check) fn next_specialize(
        &mut self,
        span: Span,
        callee: TypedOperand<'a>,
        site: CallInputs<'_, 'a>,
    ) -> Option<TypedOperand<'a>> {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        let is_struct = matches!(*callee.ty(), TyKind::TypeOf(_));
        let signature = if self.next_applies(NextIn::AnyFile) {
            self.signature(&callee, site.operands)
        } else {
            None
        };
        let Some(callable) = signature else {
            return Some(if callee.generic.is_some() {
                self.next_uncalled_generic(callee, None)
            } else {
                callee
            });
        };
        let pattern = if is_struct {
            callable.returns[0]
        } else {
            types.callable(callable)
        };
        let with_type = |ty| crate::hir::Expr {
            ty: if is_struct {
                types.intern(TyKind::TypeOf(ty))
            } else {
                ty
            },
            ..callee.expr
        };
        let Some(generic) = callee.generic else {
            return Some(TypedOperand {
                expr: with_type(pattern),
                ..callee
            });
        };
        if site.operands.iter().any(|operand| operand.ty().is_error()) {
            return None;
        }
        let arguments = self.type_arguments(
            span,
            self.infer(&callee, generic, callable, site),
            site.expected,
        )?;
        let expr = with_type(declarations.substitute(pattern, generic.parameters, arguments));
        Some(TypedOperand {
            expr,
            generic: Some(self.alloc(GenericInfo {
                arguments: Some(arguments),
                ..*generic
            })),
            ..callee
        })
    }

    /// Reports if a parameter has no type, or one that it cannot take.
    fn type_arguments(
        &mut self,
        span: Span,
        bindings: TypeBindings<'a>,
        expected: Option<Ty<'a>>,
    ) -> Option<&'a [Ty<'a>]> {
        if let Some(index) = bindings.found.iter().position(Option::is_none) {
            let message = format!(
                "Nothing here tells what `{}` is. Write the type arguments \
                    after the name, as in `name<uint256>`.",
                self.show(bindings.parameters[index])
            );
            if !expected.is_some_and(|ty| ty.is_error()) {
                self.report
                    .type_error(code::TYPE_ARGUMENT_NOT_INFERRED, span, message);
            }
        }
        let arguments = self.alloc_slice(&bindings.to_arguments()?);
        self.check_type_arguments(span, bindings.parameters, arguments)
            .then_some(arguments)
    }

    /// Handles a generic name that is neither called nor asked for a member. Only a variant without
    /// fields is valid there, and it takes its type arguments from `expected`.
    pub(in crate::check) fn next_uncalled_generic(
        &mut self,
        operand: TypedOperand<'a>,
        expected: Option<Ty<'a>>,
    ) -> TypedOperand<'a> {
        let span = operand.span();
        let parameters = operand
            .generic
            .map_or(&[][..], |generic| generic.parameters);
        match (operand.expr.kind, *operand.ty()) {
            (kind @ ExprKind::Variant { .. }, _) => {
                let mut bindings = TypeBindings::new(parameters);
                if let Some(ty) = expected {
                    self.declarations
                        .bind_within(operand.ty(), ty, &mut bindings);
                }
                if let Some(arguments) = self.type_arguments(span, bindings, expected) {
                    return TypedOperand::new(
                        span,
                        self.declarations
                            .substitute(operand.ty(), parameters, arguments),
                        kind,
                    );
                }
            }
            (_, TyKind::TypeOf(_)) => self.next_report_type_argument_count(span, parameters.len()),
            _ => {
                _ = self.report.type_error(
                    code::GENERIC_FUNCTION_AS_VALUE,
                    span,
                    "A generic function can only be called. For a value, put the \
                    call into a `lam`.",
                )
            }
        }
        TypedOperand::error(span)
    }

    /// Checks `name<..>` in an expression: a generic type or function with its type arguments.
    pub(in crate::check) fn next_instance_expr(
        &mut self,
        span: Span,
        name: &'a ast::Expr<'a>,
        written: &'a [ast::TypeName<'a>],
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let written = self.next_type_arguments(written);
        let operand = self.check_expr(
            name,
            if let ExprUsage::Call(given, _) = usage {
                ExprUsage::Call(given, written)
            } else {
                ExprUsage::Qualify
            },
        );
        let parameters = operand
            .generic
            .map_or(&[][..], |generic| generic.parameters);
        if operand.ty().is_error() || written.iter().any(|ty| ty.is_error()) {
            return TypedOperand::error(span);
        } else if parameters.len() != written.len() {
            self.next_report_type_argument_count(span, parameters.len());
            return TypedOperand::error(span);
        }
        let declarations = self.declarations;
        let types = &self.declarations.types;
        if let TyKind::TypeOf(open) = *operand.ty()
            && let Some((definition, _)) = declarations.type_definition(open)
        {
            let ty = self.type_with(definition, written);
            let ty = if matches!(*ty, TyKind::Struct(..)) {
                declarations.place_at(ty, Location::Memory)
            } else {
                ty
            };
            self.next_check_type(span, ty);
            return TypedOperand {
                symbol: operand.symbol,
                ..self.type_operand(span, ty)
            };
        }
        let arguments = self.arena.alloc_slice_fill_iter(written.iter().map(|&ty| {
            types.read_from(
                declarations.place_part(ty, Location::Memory),
                Location::Memory,
            )
        }));
        for &ty in arguments.iter() {
            self.check_located_type(span, ty);
        }
        TypedOperand {
            generic: Some(self.alloc(GenericInfo {
                parameters,
                arguments: Some(arguments),
            })),
            written: span,
            ..operand
        }
    }
}
