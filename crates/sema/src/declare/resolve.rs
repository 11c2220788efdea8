//! Gives every declaration its types, and each `using` directive its meaning.

use bumpalo_herd::Herd;
use ferrosol_source::{Phase, Span};
use ferrosol_syntax::ast::{self, FunctionKind, Item, TypeNameKind, Visibility};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use super::interface;
use crate::check::{Checker, Role};
use crate::hir::{Declarations, Scope, StructId};
use crate::names::Names;
use crate::report::Reporter;
use crate::ty::{Ty, TyKind};
use crate::{Context, Findings, Options};

/// The most structs that may hold one another by value.
const MOST_STRUCT_NESTING: usize = 256;

pub(crate) fn resolve<'a>(
    arena: &'a Herd,
    declarations: &mut Declarations<'a>,
    names: &mut Names<'a>,
    options: Options,
    monitor: &ferrosol_source::Monitor,
    findings: &mut Findings<'a>,
) {
    let context = Context { arena, declarations, names, options, monitor };
    let value_types = each(
        context,
        &declarations.value_types.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| underlying_type(checker, it.syntax),
    );
    let structs = each(
        context,
        &declarations.structs.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| checker.variable_types(it.syntax.fields, Role::Field),
    );
    let events = each(
        context,
        &declarations.events.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| checker.variable_types(it.syntax.parameters.variables, Role::Logged),
    );
    let errors = each(
        context,
        &declarations.errors.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| checker.variable_types(it.syntax.parameters.variables, Role::Logged),
    );
    let variables = each(
        context,
        &declarations.variables.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| {
            checker.variable_type(it.syntax, if it.scope.contract.is_some() { Role::State } else { Role::FileLevel })
        },
    );
    let functions = each(
        context,
        &declarations.functions.raw,
        findings,
        |it| (it.scope, it.syntax.span),
        |checker, it| {
            let role = Role::Parameter {
                storage: it.visibility <= Visibility::Internal
                    || it.kind == FunctionKind::Constructor
                    || declarations.is_library(it.scope),
                calldata: it.kind != FunctionKind::Constructor,
            };
            checker.forbid_hidden_types(it.syntax);
            [it.syntax.parameters, it.syntax.returns].map(|list| checker.variable_types(list.variables, role))
        },
    );
    let directives = using_directives(declarations);
    let attachments =
        each(context, &directives, findings, |it| (it.0, it.1.span), |checker, it| checker.attachments(it.1));

    declarations.value_types.iter_mut().zip(value_types).for_each(|(it, ty)| it.underlying = ty);
    declarations.structs.iter_mut().zip(structs).for_each(|(it, types)| it.fields = types);
    declarations.events.iter_mut().zip(events).for_each(|(it, types)| it.parameters = types);
    declarations.errors.iter_mut().zip(errors).for_each(|(it, types)| it.parameters = types);
    declarations.variables.iter_mut().zip(variables).for_each(|(it, ty)| it.ty = ty);
    declarations
        .functions
        .iter_mut()
        .zip(functions)
        .for_each(|(it, [takes, gives])| (it.parameters, it.returns) = (takes, gives));
    for ((scope, _), attached) in directives.into_iter().zip(attachments) {
        names.attachments.entry(scope).or_default().extend(attached);
    }

    let report = &mut findings.report;
    report.phase = Phase::DeclarationTypes;
    let mut depths = index_vec![Depth::Unknown; declarations.structs.len()];
    if declarations.structs.indices().any(|id| nesting(declarations, id, 1, &mut depths, report).is_none()) {
        // Later steps walk into structs, and must come to an end.
        declarations
            .structs
            .iter_mut()
            .for_each(|it| it.fields = arena.get().alloc_slice_fill_copy(it.fields.len(), Ty::ERROR));
    }
    interface::fill(arena, declarations, monitor);
}

/// Runs `work` on each declaration, in parallel, with a checker for its scope.
fn each<'c, 'a, T: Sync, R: Send>(
    context: Context<'c, 'a>,
    declared: &[T],
    findings: &mut Findings<'a>,
    place: impl Fn(&T) -> (Scope, Span) + Sync,
    work: impl Fn(&mut Checker<'c, 'a>, &T) -> R + Sync,
) -> Vec<R> {
    let check = |it| {
        let (scope, span) = place(it);
        let mut checker = Checker::new(context, scope, span);
        (work(&mut checker, it), (checker.report, checker.notes))
    };
    let results: Vec<_> = context.monitor.spread(|| declared.par_iter().with_min_len(256).map(check).collect());
    let keep = |(result, found)| {
        findings.absorb(found);
        result
    };
    results.into_iter().map(keep).collect()
}

fn using_directives<'a>(declarations: &Declarations<'a>) -> Vec<(Scope, &'a ast::Using<'a>)> {
    let files =
        declarations.units.iter_enumerated().map(|(file, it)| (Scope { file, contract: None }, it.syntax.items));
    let contracts = declarations
        .contracts
        .iter_enumerated()
        .map(|(id, it)| (Scope { file: it.file, contract: Some(id) }, it.syntax.items));
    let in_scope = |(scope, items): (Scope, &'a [Item<'a>])| {
        items.iter().filter_map(move |item| if let Item::Using(using) = item { Some((scope, *using)) } else { None })
    };
    files.chain(contracts).flat_map(in_scope).collect()
}

fn underlying_type<'a>(checker: &mut Checker<'_, 'a>, syntax: &'a ast::ValueType<'a>) -> Ty<'a> {
    let ty = checker.type_name(syntax.underlying);
    let (code, span) = match syntax.underlying.kind {
        TypeNameKind::Elementary(_) if ty.is_value_type() => return ty,
        TypeNameKind::Elementary(_) => (8129, syntax.span),
        _ => (8657, syntax.underlying.span),
    };
    let message = "A value type wraps a built-in value type, such as `uint256` or `address`.";
    checker.report.type_error(code, span, message).during(Phase::DeclarationTypes).fatal();
    Ty::ERROR
}

#[derive(Clone, Copy)]
enum Depth {
    Unknown,
    Open,
    Known(usize),
}

/// How many structs deep a struct is, through fields and static arrays. `None` after an error.
fn nesting(
    declarations: &Declarations,
    id: StructId,
    around: usize,
    depths: &mut IndexVec<StructId, Depth>,
    report: &mut Reporter,
) -> Option<usize> {
    let span = declarations.structs[id].syntax.span;
    report.subject = span;
    let own = match depths[id] {
        Depth::Known(depth) => depth,
        Depth::Open => {
            report.type_error(2046, span, "The struct holds itself. Put a dynamic array or a mapping between.").fatal();
            return None;
        }
        Depth::Unknown if around >= MOST_STRUCT_NESTING => 1,
        Depth::Unknown => {
            depths[id] = Depth::Open;
            let mut deepest = 0;
            for mut field in declarations.structs[id].fields.iter().copied() {
                while let TyKind::Array { element, length: Some(_), .. } = *field {
                    field = element;
                }
                if let TyKind::Struct(inner, _) = *field {
                    deepest = deepest.max(nesting(declarations, inner, around + 1, depths, report)?);
                }
            }
            deepest + 1
        }
    };
    if around + own > MOST_STRUCT_NESTING {
        report
            .declaration_error(5651, span, format!("Structs may nest at most {} deep.", MOST_STRUCT_NESTING - 1))
            .fatal();
        return None;
    }
    depths[id] = Depth::Known(own);
    Some(own)
}
