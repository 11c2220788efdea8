//! Infers the type arguments of a call, and the types that its arguments are expected to have.
//!
//! Inference is local to one call, and bidirectional. Expressions are checked bottom-up, but some,
//! such as `Option.None`, have a type only where one is expected. So the callee is resolved first,
//! and each argument is then checked against its parameter's type, as far as that is known by then.
//!
//! There is no unification. Each type in the generic signature is a *pattern*, which is matched
//! against the *actual* type at the call. A type parameter keeps the first type that it is bound
//! to, and a later conflict shows up as an ordinary argument that does not convert. The steps are:
//!
//! 1. Bind the type arguments that are written.
//! 2. Bind the parameters inside compound patterns such as `T[]`, first from the arguments and then
//!    from the expected result. These come early because they must match exactly.
//! 3. Bind each pattern that is a bare parameter, first from the arguments that are not literals
//!    and then from the expected result.
//! 4. Bind what is left from the literals, negative ones first, to `int256`, `uint256` or
//!    `string memory`. A literal converts to many types, so it says the least.
//!
//! ```text
//! function put<K, V>(K key, V value, V[] memory list)
//! put(1, small, words)    with `uint8 small` and `uint256[] memory words`
//!   step 2   V[] against uint256[]    V = uint256
//!   step 3   V against uint8          V is bound already, so `small` will be widened
//!   step 4   K against 1              K = uint256
//!
//! function max<T>(T a, T b) returns (T)
//! max(1, small)           T = uint8, from the argument (step 3)
//! int16 y = max(1, 2)     T = int16, from the expected result (step 3)
//! max(1, -2)              T = int256, from the negative literal (step 4)
//! ```

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast;

use super::NextIn;
use crate::check::operand::GenericInfo;
use crate::check::usage::CallInputs;
use crate::check::{Checker, ExprUsage, TypedOperand};
use crate::hir::ExprKind;
use crate::ty::{Callable, CallableKind, DataLocation, Ty, TyKind, TypeBindings, TypeFlags};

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

        // The error type stands in for each parameter that the earlier arguments leave free.
        let bindings = self.infer(callee, generic, callable, site);
        let arguments: Vec<Ty> = bindings
            .found
            .iter()
            .map(|found| found.unwrap_or(Ty::ERROR))
            .collect();
        let ty = self
            .declarations
            .substitute(pattern, generic.parameters, &arguments);
        let is_known = !self
            .declarations
            .type_flags(ty)
            .contains(TypeFlags::UNKNOWN);
        Some(is_known.then_some(ty))
    }

    /// Returns the signature of `callee`, which may be a struct constructor. That of `wrap` or
    /// `unwrap` depends on `operands`, because both keep the location of their operand.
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
            Some(location @ DataLocation::Storage { .. }) => location.as_pointer(),
            other => other.unwrap_or(DataLocation::Memory),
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

        // Step 1: the written type arguments.
        if let Some(known) = generic.arguments {
            for (&parameter, &ty) in generic.parameters.iter().zip(known) {
                bindings.bind_if_free(parameter, ty);
            }
        } else {
            for (&parameter, &ty) in generic.parameters.iter().zip(site.written) {
                bindings.bind_if_free(parameter, types.read_from(ty, DataLocation::Memory));
            }
        }

        // Step 2: the parameters inside compound types.
        let arguments = self.argument_constraints(callee, callable, site);
        let result = self.result_constraint(callable, site);
        for argument in &arguments {
            declarations.bind_within(argument.pattern, argument.actual, &mut bindings);
        }
        let results = self.split_results(callable, result);
        for result in &results {
            declarations.bind_within(result.pattern, result.actual, &mut bindings);
        }

        // Step 3: the bare parameters.
        for constraint in arguments.iter().chain(&results) {
            if !constraint.is_literal()
                && let Some(ty) = declarations.mobile_type(constraint.actual)
                && ty.is_nameable()
            {
                bindings.bind_if_free(constraint.pattern, ty);
            }
        }

        // Step 4: the literals.
        bind_literals(arguments, &mut bindings);
        bindings
    }

    /// Pairs the result type of `callable` with the type that is expected of the call, if any.
    fn result_constraint(
        &self,
        callable: Callable<'a>,
        site: CallInputs<'_, 'a>,
    ) -> Option<TypeConstraint<'a>> {
        let types = &self.declarations.types;
        let expected = site.expected?;
        let pattern = types.results(callable.returns);
        // A result that will be copied into storage or code is returned in memory.
        let actual = if expected.is_copied_into() {
            types.with_location(expected, DataLocation::Memory)
        } else {
            expected
        };
        Some(TypeConstraint { pattern, actual })
    }

    /// Splits the constraint on a tuple of results into one for each result. The components convert
    /// separately, so they must not be matched exactly like the parts of a compound type.
    fn split_results(
        &self,
        callable: Callable<'a>,
        result: Option<TypeConstraint<'a>>,
    ) -> Vec<TypeConstraint<'a>> {
        match result {
            Some(tuple) if callable.returns.len() > 1 => {
                let pairs = self.declarations.zip_parts(tuple.pattern, tuple.actual);
                pairs
                    .into_iter()
                    .flatten()
                    .map(|(pattern, actual)| TypeConstraint { pattern, actual })
                    .collect()
            }
            _ => result.into_iter().collect(),
        }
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

    /// Returns the signature of `callee` at this call, if its type arguments can be inferred and
    /// satisfy their bounds. It reports nothing, so overload resolution can try each candidate.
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

    /// Returns `callee` with the type arguments of this call substituted into its type, or `None`
    /// after an error.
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

        // A struct constructor has the type `TypeOf(S)`, so the substitution applies to `S`.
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
        let bindings = self.infer(&callee, generic, callable, site);
        let arguments = self.finish_inference(span, bindings, site.expected)?;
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

    /// Turns `bindings` into type arguments. Reports and returns `None` if a parameter is still
    /// free, or is bound to a type that it cannot take.
    fn finish_inference(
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
                if let Some(arguments) = self.finish_inference(span, bindings, expected) {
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
                let message = "A generic function can only be called. For a value, put the \
                    call into a `lam`.";
                self.report
                    .type_error(code::GENERIC_FUNCTION_AS_VALUE, span, message);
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
        let usage = match usage {
            ExprUsage::Call(given, _) => ExprUsage::Call(given, written),
            _ => ExprUsage::Qualify,
        };
        let operand = self.check_expr(name, usage);
        let parameters = operand
            .generic
            .map_or(&[][..], |generic| generic.parameters);
        if operand.ty().is_error() || written.iter().any(|ty| ty.is_error()) {
            return TypedOperand::error(span);
        }
        if parameters.len() != written.len() {
            self.next_report_type_argument_count(span, parameters.len());
            return TypedOperand::error(span);
        }

        // A generic type is instantiated at once.
        let declarations = self.declarations;
        let types = &declarations.types;
        if let TyKind::TypeOf(open) = *operand.ty()
            && let Some((definition, _)) = declarations.type_definition(open)
        {
            let ty = self.type_with(definition, written);
            let ty = if matches!(*ty, TyKind::Struct(..)) {
                declarations.place_at(ty, DataLocation::Memory)
            } else {
                ty
            };
            self.next_check_type(span, ty);
            return TypedOperand {
                symbol: operand.symbol,
                ..self.type_operand(span, ty)
            };
        }

        // Anything else keeps its type arguments until it is called or asked for a member.
        let arguments = self.arena.alloc_slice_fill_iter(written.iter().map(|&ty| {
            types.read_from(
                declarations.place_part(ty, DataLocation::Memory),
                DataLocation::Memory,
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

/// Binds the type parameters that are still free from those `arguments` that are literals.
fn bind_literals<'a>(mut arguments: Vec<TypeConstraint<'a>>, bindings: &mut TypeBindings<'a>) {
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
}
