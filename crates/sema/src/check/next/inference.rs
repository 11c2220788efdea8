//! The type arguments of a call, and the types that its arguments are expected to have.
//!
//! Expressions are checked from the inside out, but `Option.None` has a type only where one is expected. So in the
//! next language a call's arguments wait until the callee is known, and each is then told its parameter's type.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast;

use super::NextIn;
use crate::check::operand::Generic;
use crate::check::usage::Site;
use crate::check::{Checker, Operand, Use};
use crate::hir::ExprKind;
use crate::ty::{Bindings, Callable, CallableKind, Has, Location, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    pub(in crate::check) fn next_generic(
        &self,
        parameters: &'a [Ty<'a>],
    ) -> Option<&'a Generic<'a>> {
        Some(self.alloc(Generic {
            parameters,
            arguments: None,
        }))
    }

    /// If `callee` takes `count` arguments: the type of the next one, where that is known.
    pub(in crate::check) fn next_expected_argument_type(
        &self,
        callee: &Operand<'a>,
        site: Site<'_, 'a>,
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

    /// What a call of `callee` takes and gives. `wrap` and `unwrap` keep the location of their operand.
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
            [from, to].map(|ty| self.slice(&[types.with_location(ty, location)]));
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
        generic: &Generic<'a>,
        callable: Callable<'a>,
        site: Site<'_, 'a>,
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

    /// What `callee` takes and gives at this call, if its type arguments can be found and fit their bounds.
    pub(in crate::check) fn next_signature_at(
        &self,
        callee: &Operand<'a>,
        site: Site<'_, 'a>,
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
        site: Site<'_, 'a>,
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
            generic: Some(self.alloc(Generic {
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
                "Nothing here tells what `{}` is. Write the type arguments after the name, as in `name<uint256>`.",
                self.show(bindings.parameters[index])
            );
            expected.is_none_or(|ty| !ty.is_error()).then(|| {
                self.report
                    .type_error(code::TYPE_ARGUMENT_NOT_INFERRED, span, message)
            });
        }
        let arguments = self.slice(&bindings.complete()?);
        self.argument_rules(span, bindings.parameters, arguments)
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
            _ => _ = self.report.type_error(
                code::GENERIC_FUNCTION_AS_VALUE,
                span,
                "A generic function can only be called. For a value, put the call into a `lam`.",
            ),
        }
        Operand::error(span)
    }

    /// `name<..>`
    pub(in crate::check) fn next_instance_expr(
        &mut self,
        span: Span,
        name: &'a ast::Expr<'a>,
        written: &'a [ast::TypeName<'a>],
        usage: Use<'_, 'a>,
    ) -> Operand<'a> {
        let written = self.next_type_arguments(written);
        let operand = self.expr(
            name,
            if let Use::Call(given, _) = usage {
                Use::Call(given, written)
            } else {
                Use::Qualify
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
            self.whole_type_rules(span, ty);
        }
        Operand {
            generic: Some(self.alloc(Generic {
                parameters,
                arguments: Some(arguments),
            })),
            written: span,
            ..operand
        }
    }
}
