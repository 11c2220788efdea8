//! Runs a [`Checker`] on each of many declarations in parallel.

use ferrosol_source::Span;
use rayon::prelude::*;

use crate::check::Checker;
use crate::hir::Scope;
use crate::ty::Ty;
use crate::{CheckContext, CheckOutput};

/// The fewest declarations that one parallel task gets. Each takes too little time for a task of
/// its own.
pub(super) const MIN_TASK_SIZE: usize = 256;

/// Where a declaration stands, which decides what the names in it mean.
pub(super) struct DeclarationSite<'a> {
    scope: Scope,
    span: Span,
    type_parameters: &'a [Ty<'a>],
}

impl<'a> DeclarationSite<'a> {
    /// The site of a declaration that cannot have type parameters.
    pub(super) fn new(scope: Scope, span: Span) -> Self {
        DeclarationSite::generic(scope, span, &[])
    }

    /// The site of a declaration within which `type_parameters` are in scope.
    pub(super) fn generic(scope: Scope, span: Span, type_parameters: &'a [Ty<'a>]) -> Self {
        DeclarationSite {
            scope,
            span,
            type_parameters,
        }
    }
}

/// Runs `work` on each of `items`, with a new checker for its site. The results and the findings
/// are in the order of `items`, whichever thread produced them.
pub(super) fn check_each<'c, 'a, T: Sync, R: Send>(
    context: CheckContext<'c, 'a>,
    items: &[T],
    findings: &mut CheckOutput<'a>,
    site_of: impl Fn(&T) -> DeclarationSite<'a> + Sync,
    work: impl Fn(&mut Checker<'c, 'a>, &T) -> R + Sync,
) -> Vec<R> {
    let check = |item| {
        let site = site_of(item);
        let mut checker = Checker::new(context, site.scope, site.span);
        checker.type_parameters = site.type_parameters;
        let result = work(&mut checker, item);
        (result, checker.into_findings())
    };
    let (results, found): (Vec<_>, Vec<_>) = context.monitor.run_parallel(|| {
        items
            .par_iter()
            .with_min_len(MIN_TASK_SIZE)
            .map(check)
            .unzip()
    });

    for found in found.into_iter().flatten() {
        findings.absorb(found.report, found.notes);
    }
    results
}
