//! The type syntax that only `next` has: type arguments, locations within types, and bounds.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, LocationKeyword};

use crate::check::{Checker, TYPES_PHASE, location_of};
use crate::hir::TraitId;
use crate::names::Symbol;
use crate::ty::{DataLocation, Ty, TyKind};

/// One entry `T: Trait` of a `where` clause.
pub(crate) struct ResolvedBound<'a> {
    /// The type parameter that is constrained.
    pub parameter: Ty<'a>,
    /// The trait that every argument for the parameter must implement.
    pub required: TraitId,
}

/// The resolved header of `impl Trait<Type>`.
pub(crate) struct ImplHeader<'a> {
    /// The trait, or `None` if its name has an error.
    pub implemented: Option<TraitId>,
    /// The type that implements the trait.
    pub target: Ty<'a>,
}

impl<'a> Checker<'_, 'a> {
    /// Resolves the types that are written between `<` and `>`.
    pub(in crate::check) fn next_type_arguments(
        &mut self,
        written: &'a [ast::TypeName<'a>],
    ) -> &'a [Ty<'a>] {
        let types: Vec<Ty> = written.iter().map(|name| self.type_name(name)).collect();
        if types.is_empty() {
            &[]
        } else {
            self.alloc_slice(&types)
        }
    }

    /// Reports a wrong number of type arguments for something that takes `count` of them.
    pub(in crate::check) fn next_report_type_argument_count(&mut self, span: Span, count: usize) {
        let message = match count {
            0 => "This takes no type arguments. Remove them.".to_owned(),
            1 => "This takes one type argument. Write it between `<` and `>`.".to_owned(),
            _ => format!("This takes {count} type arguments. Write them between `<` and `>`."),
        };
        self.report
            .type_error(code::TYPE_ARGUMENT_COUNT, span, message);
    }

    /// Resolves a type with a location inside another type, such as the `S storage` of `S
    /// storage[]`. It is a pointer, unless its container later turns out to have the same location.
    pub(in crate::check) fn next_located_type(
        &mut self,
        span: Span,
        name: &'a ast::TypeName<'a>,
        location: LocationKeyword,
    ) -> Ty<'a> {
        let ty = self.type_name(name);
        if ty.location().is_some() {
            return self.declarations.types.intern(TyKind::Pointer(
                self.declarations.place_at(ty, location_of(location)),
            ));
        } else if !ty.is_error() {
            self.report
                .type_error(
                    code::UNEXPECTED_DATA_LOCATION,
                    span,
                    format!(
                        "`{}` takes no data location. Remove `{}`.",
                        self.show(ty),
                        location.keyword()
                    ),
                )
                .during(TYPES_PHASE);
        }
        ty
    }

    /// Resolves a path that must name a trait. Returns `None` after an error.
    fn resolve_trait(&mut self, path: &ast::Path<'a>) -> Option<TraitId> {
        let Symbol::Trait(id) = self.resolve_path(path)? else {
            self.report
                .type_error(
                    code::INVALID_TRAIT_OR_BOUND,
                    path.span,
                    "This is not a trait. Name one, such as `Ord` from `std.ops`.",
                )
                .during(Phase::DeclarationTypes);
            return None;
        };
        Some(id)
    }

    /// Resolves a `where` clause. A bound that has an error is reported and left out.
    pub(crate) fn next_resolve_bounds(
        &mut self,
        clause: &'a [ast::TraitBound<'a>],
    ) -> Vec<ResolvedBound<'a>> {
        clause
            .iter()
            .filter_map(|bound| self.resolve_bound(bound))
            .collect()
    }

    fn resolve_bound(&mut self, bound: &ast::TraitBound<'a>) -> Option<ResolvedBound<'a>> {
        let symbol = self.next_type_parameter(bound.parameter.text);
        let Some(parameter) = symbol.and_then(|symbol| self.declared_type(symbol)) else {
            let message = "A bound is on a type parameter of this declaration. Declare \
                it between `<` and `>`.";
            self.report
                .type_error(code::INVALID_TRAIT_OR_BOUND, bound.parameter.span, message)
                .during(TYPES_PHASE);
            return None;
        };
        let required = self.resolve_trait(&bound.required)?;
        Some(ResolvedBound {
            parameter,
            required,
        })
    }

    /// Finds the type parameter called `name` among those in scope.
    pub(in crate::check) fn next_type_parameter(&self, name: &str) -> Option<Symbol<'a>> {
        self.type_parameters.iter().find_map(|ty| match **ty {
            TyKind::Parameter(id)
                if self.declarations.type_parameters[id].syntax.name.text == name =>
            {
                Some(Symbol::TypeParameter(id))
            }
            _ => None,
        })
    }

    /// Resolves the trait and the target type of an `impl`.
    pub(crate) fn next_resolve_impl_header(&mut self, syntax: &'a ast::Impl<'a>) -> ImplHeader<'a> {
        let target = self.type_name(syntax.target);
        if target.location().is_some() {
            self.report
                .type_error(
                    code::INVALID_IMPL_TARGET,
                    syntax.target.span,
                    "The location is part of the type that is implemented. Add \
                        one, such as `memory`.",
                )
                .during(TYPES_PHASE);
        }
        ImplHeader {
            implemented: self.resolve_trait(&syntax.implemented),
            target: self
                .declarations
                .types
                .read_from(target, DataLocation::Memory),
        }
    }
}
