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
use crate::check::usage::CallSite;
use crate::check::{Checker, Operand, Usage};
use crate::hir::ExprKind;
use crate::ty::{Bindings, Callable, CallableKind, Has, Location, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    pub(in crate::check) fn next_generic(
        &self,
        parameters: &'a [Ty<'a>],
    ) -> Option<&'a GenericInfo<'a>> {
        Some(self.alloc(GenericInfo {
            parameters,
            arguments: None,
        }))
    }

    /// If `callee` takes `count` arguments: the type of the next one, where that is known.
    pub(in crate::check) fn next_expected_argument_type(
        &self,
        callee: &Operand<'a>,
        site: CallSite<'_, 'a>,
        count: usize,
    ) -> Option<Option<Ty<'a>>> {
        let callable = self
            .signature(callee, &[])
            .filter(|it| it.open_parameters().len() == count)?;
        let index = self.parameter_index(callee, callable, site.names, site.operands.len())?;
        let pattern = callable.open_parameters()[index];
        let Some(generic) = callee.generic else {
            return Some(Some(pattern));
        };
        let arguments: Vec<Ty> = self
            .infer(callee, generic, callable, site)
            .found
            .iter()
            .map(|it| it.unwrap_or(Ty::ERROR))
            .collect();
        let ty = self
            .declarations
            .substitute(pattern, generic.parameters, &arguments);
        Some(Some(ty).filter(|&ty| !self.declarations.has(ty).contains(Has::UNKNOWN)))
    }

    /// What a call of `callee` takes and gives. `wrap` and `unwrap` keep the location of their
    /// operand.
    fn signature(&self, callee: &Operand<'a>, operands: &[Operand<'a>]) -> Option<Callable<'a>> {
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

    /// Each type parameter takes the first type that is offered to it.
    fn infer(
        &self,
        callee: &Operand<'a>,
        generic: &GenericInfo<'a>,
        callable: Callable<'a>,
        site: CallSite<'_, 'a>,
    ) -> Bindings<'a> {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        let mut bindings = Bindings::new(generic.parameters);
        for (&parameter, &ty) in generic
            .parameters
            .iter()
            .zip(generic.arguments.unwrap_or(site.written))
        {
            bindings.offer(
                parameter,
                if generic.arguments.is_some() {
                    ty
                } else {
                    types.read_from(ty, Location::Memory)
                },
            );
        }
        let receiver = callee
            .target
            .receiver
            .filter(|_| callable.attached)
            .map(|receiver| (callable.parameters[0], receiver.ty));
        let paired = |(place, operand): (usize, &Operand<'a>)| {
            Some((
                *callable
                    .open_parameters()
                    .get(self.parameter_index(callee, callable, site.names, place)?)?,
                operand.ty(),
            ))
        };
        let mut arguments: Vec<(Ty, Ty)> = receiver
            .into_iter()
            .chain(site.operands.iter().enumerate().filter_map(paired))
            .collect();
        let result = site.expected.map(|ty| {
            (
                types.results(callable.returns),
                if ty.is_copied_into() {
                    types.with_location(ty, Location::Memory)
                } else {
                    ty
                },
            )
        });
        for &(pattern, ty) in arguments.iter() {
            declarations.bind_within(pattern, ty, &mut bindings);
        }
        // The components of a tuple are whole results, and so wait for their turn.
        let results: Vec<(Ty, Ty)> = match result {
            Some((pattern, ty)) if callable.returns.len() > 1 => declarations
                .pair_parts(pattern, ty)
                .into_iter()
                .flatten()
                .collect(),
            _ => result.into_iter().collect(),
        };
        for &(pattern, ty) in results.iter() {
            declarations.bind_within(pattern, ty, &mut bindings);
        }
        let is_literal = |ty: Ty| matches!(*ty, TyKind::Rational { .. } | TyKind::StringLiteral(_));
        for &(pattern, ty) in arguments
            .iter()
            .chain(&results)
            .filter(|pair| !is_literal(pair.1))
        {
            declarations
                .mobile_type(ty)
                .filter(|ty| ty.is_nameable())
                .inspect(|&ty| bindings.offer(pattern, ty));
        }
        arguments.sort_by_key(|pair| !pair.1.rational().is_some_and(|value| value.is_negative()));
        for (pattern, ty) in arguments.into_iter().filter(|pair| is_literal(pair.1)) {
            bindings.offer(
                pattern,
                ty.rational()
                    .map_or(Ty::STRING_MEMORY, |value| Ty::int(value.is_negative(), 256)),
            );
        }
        bindings
    }

    /// What `callee` takes and gives at this call, if its type arguments can be found and fit their
    /// bounds.
    pub(in crate::check) fn next_signature_at(
        &self,
        callee: &Operand<'a>,
        site: CallSite<'_, 'a>,
    ) -> Option<Callable<'a>> {
        let callable = callee.ty().callable()?;
        let parameters = callee.generic.map_or(&[][..], |generic| generic.parameters);
        (site.written.is_empty() || site.written.len() == parameters.len()).then_some(())?;
        let Some(generic) = callee.generic else {
            return Some(callable);
        };
        let arguments = self.infer(callee, generic, callable, site).complete()?;
        self.declarations
            .solver()
            .unmet(parameters, &arguments)
            .is_none()
            .then_some(())?;
        self.declarations
            .substitute(callee.ty(), parameters, &arguments)
            .callable()
    }

    /// `callee` with the types that it has at this call. Gives `None` after an error.
    pub(in crate::check) fn next_specialize(
        &mut self,
        span: Span,
        callee: Operand<'a>,
        site: CallSite<'_, 'a>,
    ) -> Option<Operand<'a>> {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        let is_struct = matches!(*callee.ty(), TyKind::TypeOf(_));
        let Some(callable) = self
            .next_applies(NextIn::AnyFile)
            .then(|| self.signature(&callee, site.operands))
            .flatten()
        else {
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
            return Some(Operand {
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
        Some(Operand {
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
        bindings: Bindings<'a>,
        expected: Option<Ty<'a>>,
    ) -> Option<&'a [Ty<'a>]> {
        if let Some(index) = bindings.found.iter().position(Option::is_none) {
            let message = format!(
                "Nothing here tells what `{}` is. Write the type arguments \
                    after the name, as in `name<uint256>`.",
                self.show(bindings.parameters[index])
            );
            expected.is_none_or(|ty| !ty.is_error()).then(|| {
                self.report
                    .type_error(code::TYPE_ARGUMENT_NOT_INFERRED, span, message)
            });
        }
        let arguments = self.alloc_slice(&bindings.complete()?);
        self.check_type_arguments(span, bindings.parameters, arguments)
            .then_some(arguments)
    }

    /// Something generic that is neither called nor asked for a member.
    pub(in crate::check) fn next_uncalled_generic(
        &mut self,
        operand: Operand<'a>,
        expected: Option<Ty<'a>>,
    ) -> Operand<'a> {
        let span = operand.span();
        let parameters = operand
            .generic
            .map_or(&[][..], |generic| generic.parameters);
        match (operand.expr.kind, *operand.ty()) {
            (kind @ ExprKind::Variant { .. }, _) => {
                let mut bindings = Bindings::new(parameters);
                expected.inspect(|&ty| {
                    self.declarations
                        .bind_within(operand.ty(), ty, &mut bindings)
                });
                if let Some(arguments) = self.type_arguments(span, bindings, expected) {
                    return Operand::new(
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
        Operand::error(span)
    }

    /// `name<..>`
    pub(in crate::check) fn next_instance_expr(
        &mut self,
        span: Span,
        name: &'a ast::Expr<'a>,
        written: &'a [ast::TypeName<'a>],
        usage: Usage<'_, 'a>,
    ) -> Operand<'a> {
        let written = self.next_type_arguments(written);
        let operand = self.check_expr(
            name,
            if let Usage::Call(given, _) = usage {
                Usage::Call(given, written)
            } else {
                Usage::Qualify
            },
        );
        let parameters = operand
            .generic
            .map_or(&[][..], |generic| generic.parameters);
        if operand.ty().is_error() || written.iter().any(|ty| ty.is_error()) {
            return Operand::error(span);
        } else if parameters.len() != written.len() {
            self.next_report_type_argument_count(span, parameters.len());
            return Operand::error(span);
        }
        let declarations = self.declarations;
        let types = &self.declarations.types;
        if let TyKind::TypeOf(open) = *operand.ty()
            && let Some((definition, _)) = declarations.definition(open)
        {
            let ty = self.type_with(definition, written);
            let ty = if matches!(*ty, TyKind::Struct(..)) {
                declarations.place(ty, Location::Memory)
            } else {
                ty
            };
            self.next_check_type(span, ty);
            return Operand {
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
        Operand {
            generic: Some(self.alloc(GenericInfo {
                parameters,
                arguments: Some(arguments),
            })),
            written: span,
            ..operand
        }
    }
}
