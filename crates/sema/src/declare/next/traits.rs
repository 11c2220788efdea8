//! Resolves the places that name a trait: `where` clauses and the headers of `impl`s.

use ferrosol_source::Span;

use crate::check::{ImplHeader, ResolvedBound};
use crate::declare::parallel::{DeclarationSite, check_each};
use crate::hir::Declarations;
use crate::ty::TyKind;
use crate::{CheckContext, CheckOutput};

/// The resolved clauses and headers, kept until the declarations can be changed.
pub(crate) struct TraitFacts<'a> {
    /// For each `where` clause, its type parameters with the traits that they must implement.
    bounds: Vec<Vec<ResolvedBound<'a>>>,
    /// For each `impl`, its trait if that was found, and its target type.
    impl_headers: Vec<ImplHeader<'a>>,
}

impl<'a> TraitFacts<'a> {
    pub(crate) fn resolve(context: CheckContext<'_, 'a>, findings: &mut CheckOutput<'a>) -> Self {
        let bounds = check_each(
            context,
            &context.names.where_clauses,
            findings,
            |clause| DeclarationSite::generic(clause.scope, Span::NONE, clause.type_parameters),
            |checker, clause| checker.next_resolve_bounds(clause.bounds),
        );
        let impl_headers = check_each(
            context,
            &context.declarations.impls.raw,
            findings,
            |item| DeclarationSite::generic(item.scope, item.syntax.span, item.type_parameters),
            |checker, item| checker.next_resolve_impl_header(item.syntax),
        );
        TraitFacts {
            bounds,
            impl_headers,
        }
    }

    /// Writes the results into the declarations.
    pub(crate) fn store(self, declarations: &mut Declarations<'a>) {
        for ResolvedBound {
            parameter,
            required,
        } in self.bounds.into_iter().flatten()
        {
            if let TyKind::Parameter(id) = *parameter {
                declarations.type_parameters[id].bounds.push(required);
            }
        }
        for (id, header) in declarations.impls.indices().zip(self.impl_headers) {
            declarations.impls[id].implemented = header.implemented;
            declarations.impls[id].target = header.target;
            if let Some(implemented) = header.implemented {
                declarations.traits[implemented].impls.push(id);
            }
        }
    }
}
