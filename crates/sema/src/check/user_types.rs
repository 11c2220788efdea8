//! Resolves the names and the definitions of structs, enums and user-defined value types.

use super::next::NextIn;
use super::type_names::{PHASE, UNPLACED};
use super::{Checker, Role};
use crate::hir::{Definition, Struct, ValueTypeId};
use crate::names::Symbol;
use crate::ty::{Location, Ty, TyKind};
use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, TypeNameKind};

/// The most user-defined types that may be defined one through the next.
const MAX_WRAPPED: usize = 64;

impl<'a> Checker<'_, 'a> {
    /// Resolves what a user-defined type stands for, if nothing has yet.
    pub(crate) fn resolve_underlying(&mut self, id: ValueTypeId) {
        let declared = &self.declarations.value_types[id];
        if declared.underlying.get().is_some() {
            return;
        } else if self.open_types.contains(&id) || self.open_types.len() == MAX_WRAPPED {
            let message = format!(
                "This type is defined through itself, or through over {MAX_WRAPPED} others. Put a struct between."
            );
            self.report
                .type_error(code::CYCLIC_WRAPPER, declared.syntax.span, message)
                .during(PHASE)
                .fatal();
            _ = declared.underlying.set(Ty::ERROR);
            return;
        }
        let mut checker = Checker::new(self.context, declared.scope, declared.syntax.span);
        (checker.type_parameters, checker.open_types) = (
            declared.type_parameters,
            [&self.open_types[..], &[id]].concat(),
        );
        _ = declared
            .underlying
            .set(checker.underlying_type(declared.syntax));
        self.absorb(checker);
    }

    pub(super) fn underlying_type(&mut self, syntax: &'a ast::ValueType<'a>) -> Ty<'a> {
        let ty = self.type_name(syntax.underlying);
        let is_elementary = matches!(syntax.underlying.kind, TypeNameKind::Elementary(_));
        let message = "A value type wraps a built-in value type, such as `uint256` or `address`.";
        let (code, span, message) = match ty.location() {
            None if is_elementary => return ty,
            _ if !self.next_applies(NextIn::ThisFile) && is_elementary => {
                (code::VALUE_TYPE_OF_REFERENCE, syntax.span, message)
            }
            _ if !self.next_applies(NextIn::ThisFile) => (
                code::VALUE_TYPE_NOT_ELEMENTARY,
                syntax.underlying.span,
                message,
            ),
            None if ty.is_error() => return ty,
            None => (
                code::CYCLIC_WRAPPER,
                syntax.underlying.span,
                "A type wraps a built-in value type or a reference type. For anything else use a struct.",
            ),
            Some(_) if syntax.is_linear => (
                code::LINEAR_REFERENCE,
                syntax.underlying.span,
                "A reference can be copied, so it cannot be linear. Wrap a value type, or use a `linear enum`.",
            ),
            Some(_) => {
                return self
                    .declarations
                    .types
                    .with_location(self.declarations.place(ty, Location::Memory), UNPLACED);
            }
        };
        self.report
            .type_error(code, span, message)
            .during(PHASE)
            .fatal();
        Ty::ERROR
    }

    /// For the tuple of a data enum, also those of its variants.
    pub(crate) fn resolve_fields(&mut self, declared: &Struct<'a>) {
        let fields = self.variable_types(declared.syntax.fields, Role::Field);
        _ = declared.fields.set(fields);
        let mut payloads = fields.get(1..).unwrap_or_default();
        for &id in declared
            .enumeration
            .map_or(&[][..], |id| &self.declarations.enums[id].variants)
        {
            let variant = &self.declarations.structs[id];
            let payload = payloads
                .split_off(..variant.syntax.fields.len() - 1)
                .unwrap_or_default();
            _ = variant
                .fields
                .set(self.slice(&[&fields[..1], payload].concat()));
        }
    }

    pub(super) fn parameters_of(&self, definition: Definition) -> &'a [Ty<'a>] {
        match definition {
            Definition::Struct(id) => self.declarations.structs[id].arguments,
            Definition::Enum(id) => self.declarations.enums[id].type_parameters,
            Definition::ValueType(id) => self.declarations.value_types[id].type_parameters,
        }
    }

    /// A declared type with as many arguments as it has parameters.
    pub(super) fn type_with(&self, definition: Definition, arguments: &[Ty<'a>]) -> Ty<'a> {
        let declarations = self.declarations;
        declarations.types.intern(match definition {
            Definition::Struct(id) if arguments.is_empty() => TyKind::Struct(id, UNPLACED),
            Definition::Struct(id) => TyKind::Struct(
                declarations.instance(id, arguments.iter().copied()),
                UNPLACED,
            ),
            Definition::Enum(id) => match declarations.enums[id].tuple {
                Some(tuple) => TyKind::Data(
                    declarations.instance(
                        tuple,
                        arguments
                            .iter()
                            .map(|&ty| declarations.place_part(ty, Location::Memory)),
                    ),
                ),
                None => TyKind::Enum(id),
            },
            Definition::ValueType(id)
                if arguments.is_empty()
                    && declarations.value_types[id]
                        .underlying()
                        .location()
                        .is_none() =>
            {
                TyKind::UserValue(id)
            }
            Definition::ValueType(id) => return declarations.wrapper(id, arguments, UNPLACED),
        })
    }

    /// The type that a path names. A generic one may go without arguments if it `may_be_open`.
    pub(super) fn named_type(
        &mut self,
        span: Span,
        path: &ast::Path<'a>,
        written: &'a [ast::TypeName<'a>],
        may_be_open: bool,
    ) -> Ty<'a> {
        let Some(symbol) = self.resolve_path(path) else {
            return Ty::ERROR;
        };
        if let Symbol::ValueType(id) = symbol {
            self.resolve_underlying(id);
        }
        let Some(open) = self
            .declared_type(symbol)
            .filter(|ty| !matches!(**ty, TyKind::Trait(_)))
        else {
            self.report
                .type_error(code::NOT_A_TYPE, span, "This name is not a type.")
                .during(PHASE)
                .fatal();
            return Ty::ERROR;
        };
        let arguments = self.next_type_arguments(written);
        let count = symbol
            .definition()
            .map_or(0, |it| self.parameters_of(it).len());
        match symbol.definition() {
            _ if arguments.is_empty() && (count == 0 || may_be_open) => open,
            Some(definition) if arguments.len() == count => self.type_with(definition, arguments),
            _ => {
                self.next_report_type_argument_count(span, count);
                Ty::ERROR
            }
        }
    }
}
