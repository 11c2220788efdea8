//! Checks that each override is allowed, and that none is missing.
//!
//! [`Hierarchy`] says what overrides what, and explains how. This module checks each edge of that
//! graph, each `override` specifier, and what each contract inherits without overriding it.

use ferrosol_source::{ErrorCode, Phase, code};
use ferrosol_syntax::ast::{ContractKind, FunctionKind, Mutability, Visibility};
use ferrosol_target::Release;
use rustc_hash::FxHashSet;

use super::hierarchy::{Hierarchy, Overridable};
use crate::CheckContext;
use crate::hir::{ContractId, Declarations};
use crate::names::Symbol;
use crate::report::Reporter;

/// From this release on, a function that implements one of an interface needs no `override`.
const OVERRIDE_OPTIONAL_FOR_INTERFACES: Release = Release(8);
/// From this release on, an override must keep the data locations of a non-external function.
const DATA_LOCATIONS_MUST_MATCH: Release = Release(14);

/// Runs all override checks on one contract.
pub(super) fn check<'a>(
    context: CheckContext<'_, 'a>,
    hierarchy: &Hierarchy<'a>,
    id: ContractId,
    report: &mut Reporter,
) {
    let declarations = context.declarations;
    // The members under one key have the same name and kind, so the first stands for all.
    let inherited = hierarchy.inherited[id]
        .values()
        .map(|members| &hierarchy.members[members[0]]);
    let inherited_modifiers: FxHashSet<&str> = inherited
        .clone()
        .filter(|member| member.is_modifier())
        .map(|member| member.name)
        .collect();

    for member in hierarchy.own_members(id) {
        let changes_kind = if member.is_modifier() {
            inherited
                .clone()
                .any(|other| other.name == member.name && !other.is_modifier())
        } else {
            inherited_modifiers.contains(member.name)
        };
        if changes_kind {
            report_changed_kind(member, report);
        }
        for &base in &member.overridden {
            let base = &hierarchy.members[base];
            check_overridable(member, base, report);
            check_compatible(declarations, member, base, report);
        }
        check_specifier(context, hierarchy, member, report);
    }

    check_non_public_variables(declarations, id, report);
    check_ambiguities(declarations, hierarchy, id, report);
    check_implemented(declarations, hierarchy, id, report);
}

/// Reports that of `member` and an inherited member of the same name, only one is a modifier.
fn report_changed_kind(member: &Overridable, report: &mut Reporter) {
    let code = match member.kind {
        None => code::VARIABLE_OVERRIDES_MODIFIER,
        Some(FunctionKind::Modifier) => code::MODIFIER_OVERRIDES_FUNCTION,
        Some(_) => code::FUNCTION_OVERRIDES_MODIFIER,
    };
    let message = "A modifier overrides, and is overridden by, a modifier only.";
    report.type_error(code, member.span, message);
}

/// Checks that `base` can be overridden at all.
fn check_overridable(member: &Overridable, base: &Overridable, report: &mut Reporter) {
    let error = if base.is_variable() {
        let message = "A public state variable cannot be overridden.";
        report.type_error(code::PUBLIC_VARIABLE_OVERRIDDEN, base.span, message)
    } else if !base.is_virtual {
        let message = "Mark this `virtual` so that it can be overridden.";
        report.type_error(code::OVERRIDDEN_NOT_VIRTUAL, base.span, message)
    } else {
        return;
    };
    error.note(member.span, "It is overridden here.");
}

/// Checks that the header of `member` fits that of `base`, which it overrides directly.
fn check_compatible<'a>(
    declarations: &Declarations<'a>,
    member: &Overridable<'a>,
    base: &Overridable<'a>,
    report: &mut Reporter,
) {
    let mut reject = |code, message: &str| {
        report
            .type_error(code, member.span, message)
            .note(base.span, "The overridden declaration is here.");
    };
    // A file in the `next` language has the rules of the latest release.
    let release = if declarations.units[member.span.file].syntax.is_next {
        Release::LATEST
    } else {
        declarations.release
    };

    if member.is_modifier() && member.parameters != base.parameters {
        let message = "An override keeps the modifier's parameters.";
        reject(code::OVERRIDE_CHANGES_MODIFIER_PARAMETERS, message);
    }

    let specifier_is_optional = base.is_function()
        && declarations.contracts[base.contract].kind == ContractKind::Interface
        && release >= OVERRIDE_OPTIONAL_FOR_INTERFACES;
    if member.specifier.is_none() && !specifier_is_optional {
        let message = "This overrides something in a base. Mark it `override`.";
        reject(code::OVERRIDE_SPECIFIER_MISSING, message);
    }

    if member.is_variable() {
        if base.visibility != Visibility::External {
            let message = "A variable overrides only an external function.";
            reject(code::VARIABLE_OVERRIDES_NON_EXTERNAL, message);
        }
    } else if !can_change_visibility(base.visibility, member.visibility) {
        let message = "An override keeps the visibility.";
        reject(code::OVERRIDE_CHANGES_VISIBILITY, message);
    }

    // A fallback function may switch between its form with data and its form without.
    let is_special = matches!(
        member.kind,
        Some(FunctionKind::Fallback | FunctionKind::Receive)
    );
    if base.is_function() && !is_special {
        check_types(declarations, member, base, release, &mut reject);
    }

    if base.is_function() && !can_change_mutability(base.mutability, member.mutability) {
        let message = "An override may only tighten mutability, and keeps `payable`.";
        reject(code::OVERRIDE_CHANGES_MUTABILITY, message);
    }
    if base.is_implemented && !member.is_implemented {
        let message = "An override of something implemented needs a body.";
        reject(code::OVERRIDE_WITHOUT_BODY, message);
    }
}

/// Checks the result types and the data locations of a function that overrides `base`. The
/// parameter types need no check, because they are part of the key.
fn check_types<'a>(
    declarations: &Declarations<'a>,
    member: &Overridable<'a>,
    base: &Overridable<'a>,
    release: Release,
    reject: &mut impl FnMut(ErrorCode, &str),
) {
    if !declarations.same_external_types(member.returns, base.returns) {
        let message = "An override keeps the result types.";
        reject(code::OVERRIDE_CHANGES_RESULTS, message);
        return;
    }
    if member.is_variable()
        || base.visibility == Visibility::External
        || release < DATA_LOCATIONS_MUST_MATCH
    {
        return;
    }

    // An internal call passes references as they are. The types are equal for an external caller,
    // so any difference that is left is one of data location.
    if member.parameters != base.parameters {
        let message = "An override keeps the parameters' data locations.";
        reject(code::OVERRIDE_CHANGES_PARAMETER_LOCATION, message);
    }
    if member.returns != base.returns {
        let message = "An override keeps the results' data locations.";
        reject(code::OVERRIDE_CHANGES_RESULT_LOCATION, message);
    }
}

fn can_change_visibility(from: Visibility, to: Visibility) -> bool {
    from == to || (from == Visibility::External && to == Visibility::Public)
}

fn can_change_mutability(from: Mutability, to: Mutability) -> bool {
    match from {
        Mutability::Payable => to == Mutability::Payable,
        _ => to <= from,
    }
}

/// Checks the `override` specifier. If several members are overridden, it must list their
/// contracts, and it may never list another.
fn check_specifier<'a>(
    context: CheckContext<'_, 'a>,
    hierarchy: &Hierarchy<'a>,
    member: &Overridable<'a>,
    report: &mut Reporter,
) {
    let listed = resolve_listed_bases(context, member, report);
    let expected: Vec<ContractId> = member
        .overridden
        .iter()
        .map(|&base| hierarchy.members[base].contract)
        .collect();
    let expected_names = || {
        let contracts = &context.declarations.contracts;
        let names: Vec<&str> = expected.iter().map(|&id| contracts[id].name).collect();
        names.join(", ")
    };

    let span = member
        .specifier
        .map_or(member.span, |specifier| specifier.span);
    if member.specifier.is_some() && expected.is_empty() {
        let message = "No base has anything for this to override. Remove `override`.";
        report.type_error(code::OVERRIDES_NOTHING, span, message);
    }
    if expected.len() > 1 && expected.iter().any(|base| !listed.contains(base)) {
        let names = expected_names();
        let message = format!("Name every overridden base: `override({names})`.");
        report.type_error(code::OVERRIDE_LIST_INCOMPLETE, span, message);
    }
    if listed.iter().any(|base| !expected.contains(base)) {
        let names = expected_names();
        let message = format!("Name only the overridden bases: `override({names})`.");
        report.type_error(code::OVERRIDE_LIST_EXCESS, span, message);
    }
}

/// The distinct contracts that `override(..)` lists. Any other entry is reported, unless it has no
/// meaning at all, which was reported with the member's header.
fn resolve_listed_bases<'a>(
    context: CheckContext<'_, 'a>,
    member: &Overridable<'a>,
    report: &mut Reporter,
) -> Vec<ContractId> {
    let CheckContext {
        declarations,
        names,
        ..
    } = context;
    let mut seen = Vec::new();
    let mut listed = Vec::new();
    for path in member.listed_bases() {
        let Some(symbol) =
            names.resolve_path_among(declarations, member.scope(), member.siblings, path.segments)
        else {
            continue;
        };
        if seen.contains(&symbol) {
            let message = "This base is named twice.";
            report.type_error(code::DUPLICATE_IN_OVERRIDE_LIST, path.span, message);
            continue;
        }
        seen.push(symbol);

        if let Symbol::Contract(base) = symbol {
            listed.push(base);
        } else {
            let message = "This is not a contract.";
            report
                .type_error(code::OVERRIDE_LIST_NOT_CONTRACT, path.span, message)
                .during(Phase::PostTypeCheck);
        }
    }
    listed
}

/// Reports `override` on a variable that has no getter, and so is not in the override graph.
fn check_non_public_variables(declarations: &Declarations, id: ContractId, report: &mut Reporter) {
    for &variable in &declarations.contracts[id].variables {
        let variable = &declarations.variables[variable];
        if variable.visibility != Visibility::Public && variable.syntax.overrides.is_some() {
            let message = "Only a public state variable can override.";
            let span = variable.syntax.span;
            report.type_error(code::OVERRIDE_ON_NON_PUBLIC_VARIABLE, span, message);
        }
    }
}

/// Reports each member that the contract inherits from several bases and has to override.
fn check_ambiguities(
    declarations: &Declarations,
    hierarchy: &Hierarchy,
    id: ContractId,
    report: &mut Reporter,
) {
    let own_keys = hierarchy.own_keys(id);
    for (key, members) in &hierarchy.inherited[id] {
        if members.len() > 1 && !own_keys.contains(key) && hierarchy.is_ambiguous(members) {
            let name = hierarchy.members[members[0]].name;
            let message = format!("Several bases define `{name}`. Override it here.");
            let span = declarations.contracts[id].syntax.span;
            report.type_error(code::AMBIGUOUS_INHERITED_MEMBER, span, message);
        }
    }
}

/// Checks that a contract that is not abstract has a body for each of its members.
fn check_implemented(
    declarations: &Declarations,
    hierarchy: &Hierarchy,
    id: ContractId,
    report: &mut Reporter,
) {
    let contract = &declarations.contracts[id];
    if contract.kind != ContractKind::Contract || contract.syntax.is_abstract {
        return;
    }
    let Some(missing) = hierarchy.find_unimplemented(declarations, id) else {
        return;
    };
    let missing = &hierarchy.members[missing];
    let name = missing.name;
    let message =
        format!("`{name}` has no implementation. Give it one, or mark the contract `abstract`.");
    let span = contract.syntax.span;
    report
        .type_error(code::CONTRACT_MUST_BE_ABSTRACT, span, message)
        .note(missing.span, "It is declared here.");
}
