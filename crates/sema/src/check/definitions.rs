//! The rules for the declarations that hold no code: structs, enums, events, errors and value
//! types.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast;

use super::Checker;
use crate::hir::{EnumId, ErrorId, EventId, ExternalFunction, StructId};
use crate::names::report_clash;
use crate::reserved_names::check_reserved_name;
use crate::ty::Ty;
use crate::{CheckContext, CheckOutput};

/// The tag of an enum is one byte.
const MAX_ENUM_VARIANTS: usize = 256;

/// Checks the declarations that hold no code.
pub(super) fn check_definitions<'a>(context: CheckContext<'_, 'a>, findings: &mut CheckOutput<'a>) {
    let declarations = context.declarations;
    let mut check = |scope, span, work: &dyn Fn(&mut Checker<'_, 'a>)| {
        let mut checker = Checker::new(context, scope, span);
        work(&mut checker);
        findings.absorb(checker.report, checker.notes);
    };
    for (id, declared) in declarations.impls.iter_enumerated() {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.next_check_impl(id)
        });
    }
    for declared in declarations.value_types.iter() {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.next_check_type(declared.syntax.underlying.span, declared.underlying())
        })
    }
    for (id, declared) in declarations
        .structs
        .declared
        .iter_enumerated()
        .filter(|(_, declared)| declared.owning_enum.is_none())
    {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.check_struct(id)
        });
    }
    for (id, declared) in declarations.enums.iter_enumerated() {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.check_enum(id)
        });
    }
    for (id, declared) in declarations.events.iter_enumerated() {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.check_event(id)
        });
    }
    for (id, declared) in declarations.errors.iter_enumerated() {
        check(declared.scope, declared.syntax.span, &|checker| {
            checker.check_error(id)
        });
    }
}

impl<'a> Checker<'_, 'a> {
    fn check_struct(&mut self, id: StructId) {
        let declared = &self.declarations.structs[id];
        if declared.syntax.fields.is_empty() {
            self.report.syntax_error(
                code::EMPTY_STRUCT,
                declared.syntax.span,
                "A struct has at least one field.",
            );
        }
        self.check_distinct_names(declared.syntax.fields.iter());
        for (field, &ty) in declared
            .syntax
            .fields
            .iter()
            .zip(self.declarations.fields(id))
        {
            self.check_variable_type(field, ty);
            self.next_forbid_linear(field.span, ty, "be in a struct");
        }
    }

    fn check_enum(&mut self, id: EnumId) {
        let syntax = self.declarations.enums[id].syntax;
        self.next_check_enum_fields(id);
        if syntax.variants.len() > MAX_ENUM_VARIANTS {
            let code = self
                .next_too_many_variants_code(id)
                .unwrap_or(code::TOO_MANY_ENUM_MEMBERS);
            self.report
                .declaration_error(
                    code,
                    syntax.span,
                    "An enum has at most 256 members. Nest one enum in another for more.",
                )
                .during(Phase::DeclarationTypes);
        }
        self.report.phase = Phase::RegisterDeclarations;
        let mut seen = rustc_hash::FxHashMap::default();
        for name in syntax.variants.iter().map(|variant| variant.name) {
            check_reserved_name(
                name.text,
                name.span,
                false,
                self.options.target.release,
                &mut self.report,
            );
            if let Some(other) = seen.insert(name.text, name.span) {
                report_clash(
                    code::ALREADY_DECLARED,
                    name.text,
                    name.span,
                    other,
                    &mut self.report,
                );
            }
        }
    }

    fn check_event(&mut self, id: EventId) {
        let event = &self.declarations.events[id];
        let syntax = event.syntax;
        self.check_event_or_error_parameters(syntax.parameters.variables, event.parameters);

        // A log has four topics, and the first is the selector unless the event is anonymous.
        let (code, most) = if syntax.is_anonymous {
            (code::TOO_MANY_INDEXED_IN_ANONYMOUS_EVENT, 4)
        } else {
            (code::TOO_MANY_INDEXED, 3)
        };
        let parameters = syntax.parameters.variables.iter();
        if parameters.filter(|variable| variable.is_indexed).count() > most {
            self.report.type_error(
                code,
                syntax.span,
                format!("This event has room for {most} indexed parameters."),
            );
        }
    }

    fn check_error(&mut self, id: ErrorId) {
        let error = &self.declarations.errors[id];
        self.check_event_or_error_parameters(error.syntax.parameters.variables, error.parameters);
        let (code, message) = match (
            error.syntax.name.text,
            ExternalFunction::selector_of(error.signature),
        ) {
            ("Error" | "Panic", _) => (
                code::BUILTIN_ERROR_REDEFINED,
                "`Error` and `Panic` are built in. Choose another name.",
            ),
            (_, 0 | u32::MAX) => (
                code::RESERVED_ERROR_SELECTOR,
                "This error's selector is reserved. Choose another name.",
            ),
            _ => return,
        };
        self.report
            .syntax_error(code, error.syntax.span, message)
            .during(Phase::PostTypeCheck);
    }

    fn check_event_or_error_parameters(
        &mut self,
        variables: &'a [ast::Variable<'a>],
        types: &[Ty<'a>],
    ) {
        self.check_distinct_names(variables.iter());
        for (variable, &ty) in variables.iter().zip(types) {
            if self.declarations.contains_mapping(ty) {
                self.report
                    .type_error(
                        code::MAPPING_IN_EVENT_OR_ERROR,
                        variable.span,
                        "A mapping has no encoding.",
                    )
                    .fatal();
            }
            if let Some(error) = self.declarations.abi_error(ty, false) {
                self.report.type_error(
                    error
                        .code
                        .unwrap_or(code::EVENT_OR_ERROR_PARAMETER_WITHOUT_ABI_TYPE),
                    variable.span,
                    error.reason,
                );
            }
            if self.uses_coder_v1() && !ty.fits_coder_v1(false) {
                self.report.type_error(
                    code::EVENT_OR_ERROR_NEEDS_CODER_V2,
                    variable.span,
                    "This type needs ABI coder v2.",
                );
            }
            self.check_variable_type(variable, ty);
        }
    }
}
