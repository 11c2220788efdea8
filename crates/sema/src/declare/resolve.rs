//! Gives every declaration its types, and each `using` directive its meaning.

use ferrosol_source::{Phase, Span};
use ferrosol_syntax::ast::{self, FunctionKind, Item, Visibility};
use rayon::prelude::*;

use super::{interface, nesting};
use crate::check::{Checker, Role};
use crate::hir::{Declarations, Scope};
use crate::names::{Names, Siblings, Symbol};
use crate::ty::{Ty, TyKind};
use crate::{Context, Findings, Setup};

/// Where a declaration stands, its span, and the type parameters that it sees.
type Place<'a> = (Scope, Span, &'a [Ty<'a>]);

pub(crate) fn resolve<'a>(
    setup: Setup<'_, 'a>,
    declarations: &mut Declarations<'a>,
    names: &mut Names<'a>,
    findings: &mut Findings<'a>,
) {
    let context = Context {
        setup,
        declarations,
        names,
    };
    // These are resolved where they are first named, so no other thread may look yet.
    for (id, it) in declarations.value_types.iter_enumerated() {
        let mut checker = Checker::new(context, it.scope, it.syntax.span);
        checker.resolve_underlying(id);
        findings.absorb((checker.report, checker.notes));
    }
    let bounds = each(
        context,
        &names.clauses,
        findings,
        |it| (it.0, Span::NONE, it.1),
        |checker, it| checker.bounds(it.2),
    );
    let impls = each(
        context,
        &declarations.impls.raw,
        findings,
        |it| (it.scope, it.syntax.span, it.type_parameters),
        |checker, it| checker.impl_header(it.syntax),
    );
    // The tuple of a data enum has the fields of all its variants, and so is resolved for them.
    let is_variant = |it: &&crate::hir::Struct| {
        it.enumeration
            .is_some_and(|id| declarations.enums[id].tuple != Some(it.declared))
    };
    let written: Vec<_> = declarations
        .structs
        .declared
        .iter()
        .filter(|it| !is_variant(it))
        .collect();
    each(
        context,
        &written,
        findings,
        |it| (it.scope, it.syntax.span, it.arguments),
        |checker, it| {
            if it.enumeration.is_none() {
                checker.siblings = Siblings::of_data(it.syntax.fields);
            }
            checker.resolve_fields(it)
        },
    );
    let events = each(
        context,
        &declarations.events.raw,
        findings,
        |it| (it.scope, it.syntax.span, &[]),
        |checker, it| logged_types(checker, it.syntax.parameters.variables),
    );
    let errors = each(
        context,
        &declarations.errors.raw,
        findings,
        |it| (it.scope, it.syntax.span, &[]),
        |checker, it| logged_types(checker, it.syntax.parameters.variables),
    );
    let variables = each(
        context,
        &declarations.variables.raw,
        findings,
        |it| (it.scope, it.syntax.span, &[]),
        |checker, it| {
            checker.variable_type(
                it.syntax,
                if it.scope.contract.is_some() {
                    Role::State
                } else {
                    Role::FileLevel
                },
            )
        },
    );
    let functions = each(
        context,
        &declarations.functions.raw,
        findings,
        |it| (it.scope, it.syntax.span, it.type_parameters),
        |checker, it| {
            let role = Role::Parameter {
                storage: it.visibility <= Visibility::Internal
                    || it.kind == FunctionKind::Constructor
                    || declarations.is_library(it.scope),
                calldata: it.kind != FunctionKind::Constructor,
            };
            checker.siblings = Siblings::of_function(it.syntax);
            checker.parameter_list = it.syntax.parameters.variables;
            [it.syntax.parameters, it.syntax.returns]
                .map(|list| checker.variable_types(list.variables, role))
        },
    );
    let directives = using_directives(declarations);
    let attachments = each(
        context,
        &directives,
        findings,
        |it| (it.0, it.1.span, &[]),
        |checker, it| checker.attachments(it.1),
    );

    for (parameter, bound) in bounds.into_iter().flatten() {
        if let TyKind::Parameter(id) = *parameter {
            declarations.type_parameters[id].bounds.push(bound);
        }
    }
    for (id, (implemented, target)) in declarations.impls.indices().zip(impls) {
        (
            declarations.impls[id].implemented,
            declarations.impls[id].target,
        ) = (implemented, target);
        implemented.inspect(|&it| declarations.traits[it].impls.push(id));
    }
    for (it, types) in declarations.events.iter_mut().zip(events) {
        it.parameters = types;
    }
    for (it, types) in declarations.errors.iter_mut().zip(errors) {
        it.parameters = types;
    }
    for (it, ty) in declarations.variables.iter_mut().zip(variables) {
        it.ty = ty;
    }
    for (it, [takes, gives]) in declarations.functions.iter_mut().zip(functions) {
        (it.parameters, it.returns) = (takes, gives);
    }
    for ((scope, _), attached) in directives.into_iter().zip(attachments) {
        for it in attached.iter().filter(|it| it.directive.global) {
            if let (Some(operator), Symbol::Function(id), Some((definition, _))) = (
                it.operator,
                it.symbol,
                it.target.and_then(|ty| declarations.definition(ty)),
            ) {
                declarations
                    .operators
                    .entry(definition)
                    .or_default()
                    .push((operator, id));
            }
        }
        names.attachments.entry(scope).or_default().extend(attached);
    }

    let report = &mut findings.report;
    report.phase = Phase::DeclarationTypes;
    if nesting::check(declarations, report).is_none() {
        declarations
            .structs
            .give_up(|count| setup.arena.get().alloc_slice_fill_copy(count, Ty::ERROR));
    }
    declarations.learn_facts(declarations.structs.declared.indices());
    interface::fill(setup.arena, declarations, setup.monitor);
}

/// The types of the parameters of an event or an error.
fn logged_types<'a>(
    checker: &mut Checker<'_, 'a>,
    parameters: &'a [ast::Variable<'a>],
) -> &'a [Ty<'a>] {
    checker.siblings = Siblings::of_data(parameters);
    checker.variable_types(parameters, Role::Logged)
}

/// Runs `work` on each declaration, in parallel, with a checker for its scope.
fn each<'c, 'a, T: Sync, R: Send>(
    context: Context<'c, 'a>,
    declared: &[T],
    findings: &mut Findings<'a>,
    place: impl Fn(&T) -> Place<'a> + Sync,
    work: impl Fn(&mut Checker<'c, 'a>, &T) -> R + Sync,
) -> Vec<R> {
    let check = |it| {
        let (scope, span, type_parameters) = place(it);
        let mut checker = Checker::new(context, scope, span);
        checker.type_parameters = type_parameters;
        (work(&mut checker, it), (checker.report, checker.notes))
    };
    let results: Vec<_> = context
        .monitor
        .spread(|| declared.par_iter().with_min_len(256).map(check).collect());
    let keep = |(result, found)| {
        findings.absorb(found);
        result
    };
    results.into_iter().map(keep).collect()
}

fn using_directives<'a>(declarations: &Declarations<'a>) -> Vec<(Scope, &'a ast::Using<'a>)> {
    let files = declarations.units.iter_enumerated().map(|(file, it)| {
        (
            Scope {
                file,
                contract: None,
            },
            it.items,
        )
    });
    let contracts = declarations.contracts.iter_enumerated().map(|(id, it)| {
        (
            Scope {
                file: it.file,
                contract: Some(id),
            },
            it.syntax.items,
        )
    });
    let in_scope = |(scope, items): (Scope, &'a [Item<'a>])| {
        items.iter().filter_map(move |item| {
            if let Item::Using(using) = item {
                Some((scope, *using))
            } else {
                None
            }
        })
    };
    files.chain(contracts).flat_map(in_scope).collect()
}
