//! Gives each declaration its types, and resolves each `using` directive.
//!
//! The checker reads the declarations from many threads, so they cannot change while it runs. All
//! types are therefore computed first, and stored afterwards.

use ferrosol_source::Phase;
use ferrosol_syntax::ast::{self, FunctionKind, Item, Visibility};

use super::next::TraitFacts;
use super::parallel::{DeclarationSite, check_each};
use super::{interface, nesting};
use crate::check::{Checker, VariableContext};
use crate::hir::{Declarations, Scope, Struct};
use crate::names::{Attachment, NameTables, Siblings, Symbol};
use crate::ty::Ty;
use crate::{AnalysisSetup, CheckContext, CheckOutput};

/// The types in the header of a function.
struct HeaderTypes<'a> {
    parameters: &'a [Ty<'a>],
    returns: &'a [Ty<'a>],
}

/// The types of the declarations of each kind, in the order of their ids.
struct DeclaredTypes<'a> {
    events: Vec<&'a [Ty<'a>]>,
    errors: Vec<&'a [Ty<'a>]>,
    variables: Vec<Ty<'a>>,
    functions: Vec<HeaderTypes<'a>>,
}

/// A `using` directive, and the file or contract that it stands in.
struct UsingDirective<'a> {
    scope: Scope,
    syntax: &'a ast::Using<'a>,
}

/// Completes `declarations` with types, signatures and interfaces. Imports and inheritance must
/// have been resolved.
pub(crate) fn resolve<'a>(
    setup: AnalysisSetup<'_, 'a>,
    declarations: &mut Declarations<'a>,
    names: &mut NameTables<'a>,
    findings: &mut CheckOutput<'a>,
) {
    let context = CheckContext {
        setup,
        declarations,
        names,
    };
    resolve_value_types(context, findings);
    let mut trait_facts = None;
    if declarations.has_next {
        trait_facts = Some(TraitFacts::resolve(context, findings));
    }
    resolve_struct_fields(context, findings);
    let types = DeclaredTypes::resolve(context, findings);
    let directives = find_using_directives(declarations);
    let attachments = check_each(
        context,
        &directives,
        findings,
        |directive| DeclarationSite::new(directive.scope, directive.syntax.span),
        |checker, directive| checker.resolve_using_directive(directive.syntax),
    );

    if let Some(trait_facts) = trait_facts {
        trait_facts.store(declarations);
    }
    types.store(declarations);
    for (directive, attached) in directives.into_iter().zip(attachments) {
        for attachment in &attached {
            register_operator(declarations, attachment);
        }
        let in_scope = names.attachments.entry(directive.scope).or_default();
        in_scope.extend(attached);
    }

    // Later steps walk into the fields of structs. If one is infinite, the fields get the error
    // type, so that those walks end.
    findings.report.phase = Phase::DeclarationTypes;
    if nesting::check(declarations, &mut findings.report).is_none() {
        let error_types = |count| &*setup.arena.get().alloc_slice_fill_copy(count, Ty::ERROR);
        declarations.structs.poison_fields(error_types);
    }
    declarations.compute_struct_properties(declarations.structs.declared.indices());
    interface::compute_interfaces(setup.arena, declarations, setup.monitor);
}

/// Resolves the underlying type of each user-defined value type.
///
/// Such a type is resolved on demand where it is first named. Doing all of them here, on one
/// thread, keeps the parallel steps from racing to be the first.
fn resolve_value_types<'a>(context: CheckContext<'_, 'a>, findings: &mut CheckOutput<'a>) {
    for (id, value_type) in context.declarations.value_types.iter_enumerated() {
        let mut checker = Checker::new(context, value_type.scope, value_type.syntax.span);
        checker.resolve_underlying_type(id);
        findings.absorb(checker.report, checker.notes);
    }
}

fn resolve_struct_fields<'a>(context: CheckContext<'_, 'a>, findings: &mut CheckOutput<'a>) {
    let declarations = context.declarations;
    // The tuple of an enum with data has the fields of all its variants, and is resolved for them.
    let is_variant = |structure: &Struct| {
        structure
            .owning_enum
            .is_some_and(|id| declarations.enums[id].tuple != Some(structure.declared))
    };
    let structs: Vec<_> = declarations
        .structs
        .declared
        .iter()
        .filter(|structure| !is_variant(structure))
        .collect();
    check_each(
        context,
        &structs,
        findings,
        |structure| {
            DeclarationSite::generic(structure.scope, structure.syntax.span, structure.arguments)
        },
        |checker, structure| {
            if structure.owning_enum.is_none() {
                checker.siblings = Siblings::of_data(structure.syntax.fields);
            }
            checker.resolve_fields(structure)
        },
    );
}

impl<'a> DeclaredTypes<'a> {
    fn resolve(context: CheckContext<'_, 'a>, findings: &mut CheckOutput<'a>) -> Self {
        let declarations = context.declarations;
        let events = check_each(
            context,
            &declarations.events.raw,
            findings,
            |event| DeclarationSite::new(event.scope, event.syntax.span),
            |checker, event| resolve_logged_types(checker, event.syntax.parameters.variables),
        );
        let errors = check_each(
            context,
            &declarations.errors.raw,
            findings,
            |error| DeclarationSite::new(error.scope, error.syntax.span),
            |checker, error| resolve_logged_types(checker, error.syntax.parameters.variables),
        );
        let variables = check_each(
            context,
            &declarations.variables.raw,
            findings,
            |variable| DeclarationSite::new(variable.scope, variable.syntax.span),
            |checker, variable| {
                let role = match variable.scope.contract {
                    Some(_) => VariableContext::State,
                    None => VariableContext::FileLevel,
                };
                let ty = checker.resolve_variable_type(variable.syntax, role);
                checker.resolve_override_list(variable.syntax.overrides);
                ty
            },
        );
        let functions = resolve_function_headers(context, findings);
        DeclaredTypes {
            events,
            errors,
            variables,
            functions,
        }
    }

    fn store(self, declarations: &mut Declarations<'a>) {
        for (event, types) in declarations.events.iter_mut().zip(self.events) {
            event.parameters = types;
        }
        for (error, types) in declarations.errors.iter_mut().zip(self.errors) {
            error.parameters = types;
        }
        for (variable, ty) in declarations.variables.iter_mut().zip(self.variables) {
            variable.ty = ty;
        }
        for (function, header) in declarations.functions.iter_mut().zip(self.functions) {
            function.parameters = header.parameters;
            function.returns = header.returns;
        }
    }
}

/// The types of the parameters of an event or an error.
fn resolve_logged_types<'a>(
    checker: &mut Checker<'_, 'a>,
    parameters: &'a [ast::Variable<'a>],
) -> &'a [Ty<'a>] {
    checker.siblings = Siblings::of_data(parameters);
    checker.resolve_variable_types(parameters, VariableContext::EventOrErrorParameter)
}

fn resolve_function_headers<'a>(
    context: CheckContext<'_, 'a>,
    findings: &mut CheckOutput<'a>,
) -> Vec<HeaderTypes<'a>> {
    let declarations = context.declarations;
    check_each(
        context,
        &declarations.functions.raw,
        findings,
        |function| {
            DeclarationSite::generic(
                function.scope,
                function.syntax.span,
                function.type_parameters,
            )
        },
        |checker, function| {
            // The role says which data locations the parameters may have.
            let is_constructor = function.kind == FunctionKind::Constructor;
            let role = VariableContext::Parameter {
                storage: function.visibility <= Visibility::Internal
                    || is_constructor
                    || declarations.is_in_library(function.scope),
                calldata: !is_constructor,
            };
            let syntax = function.syntax;
            checker.siblings = Siblings::of_function(syntax);
            checker.parameter_list = syntax.parameters.variables;
            checker.resolve_override_list(syntax.overrides);
            HeaderTypes {
                parameters: checker.resolve_variable_types(syntax.parameters.variables, role),
                returns: checker.resolve_variable_types(syntax.returns.variables, role),
            }
        },
    )
}

/// All `using` directives: first those of files, and then those of contracts.
fn find_using_directives<'a>(declarations: &Declarations<'a>) -> Vec<UsingDirective<'a>> {
    let mut directives = Vec::new();
    let mut search = |file, contract, items: &[Item<'a>]| {
        let scope = Scope { file, contract };
        for item in items {
            if let Item::Using(syntax) = *item {
                directives.push(UsingDirective { scope, syntax });
            }
        }
    };
    for (file, unit) in declarations.units.iter_enumerated() {
        search(file, None, unit.items);
    }
    for (id, contract) in declarations.contracts.iter_enumerated() {
        search(contract.file, Some(id), contract.syntax.items);
    }
    directives
}

/// Records the user-defined operator that a `global` attachment defines, if it defines one.
fn register_operator<'a>(declarations: &mut Declarations<'a>, attachment: &Attachment<'a>) {
    if attachment.directive.is_global
        && let Some(operator) = attachment.operator
        && let Symbol::Function(function) = attachment.symbol
        && let Some(target) = attachment.target
        && let Some((definition, _)) = declarations.type_definition(target)
    {
        let operators = declarations.operators.entry(definition).or_default();
        operators.push((operator, function));
    }
}
