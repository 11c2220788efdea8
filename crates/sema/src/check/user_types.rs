//! Resolves the names and the definitions of structs, enums and user-defined value types.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, TypeNameKind};

use super::next::NextIn;
use super::{Checker, DEFAULT_LOCATION, TYPES_PHASE, VariableContext};
use crate::hir::{Struct, TypeDefinition, ValueTypeId};
use crate::names::Symbol;
use crate::ty::{DataLocation, Ty, TyKind};

/// The maximum length of a chain of user-defined types in which each is defined by the next.
const MAX_WRAPPER_DEPTH: usize = 64;

impl<'a> Checker<'_, 'a> {
    /// Resolves the `T` of `type W is T`, unless that is done already. It runs on demand, because
    /// one such type may be defined by another.
    pub(crate) fn resolve_underlying_type(&mut self, id: ValueTypeId) {
        let declared = &self.declarations.value_types[id];
        if declared.underlying.get().is_some() {
            return;
        } else if self.open_types.contains(&id) || self.open_types.len() == MAX_WRAPPER_DEPTH {
            // Classic Solidity rejects every link of such a chain, so it needs no further error.
            if self.declarations.units[declared.scope.file].syntax.is_next {
                self.next_report_cyclic_wrapper(declared.syntax.span, MAX_WRAPPER_DEPTH);
            }
            _ = declared.underlying.set(Ty::ERROR);
            return;
        }
        let mut checker = Checker::new(self.context, declared.scope, declared.syntax.span);
        checker.type_parameters = declared.type_parameters;
        checker.open_types = [&self.open_types[..], &[id]].concat();
        _ = declared
            .underlying
            .set(checker.underlying_type(declared.syntax));
        self.absorb(checker);
    }

    /// Resolves the `T` of `type W is T`, and checks that it may be wrapped.
    fn underlying_type(&mut self, syntax: &'a ast::ValueType<'a>) -> Ty<'a> {
        let ty = self.type_name(syntax.underlying);
        let is_elementary = matches!(syntax.underlying.kind, TypeNameKind::Elementary(_));
        if is_elementary && ty.location().is_none() {
            return ty;
        }
        if self.next_applies(NextIn::ThisFile) {
            return self.next_wrapped_type(syntax, ty);
        }
        let message = "A value type wraps a built-in value type, such as `uint256` or `address`.";
        if is_elementary {
            self.report
                .type_error(code::VALUE_TYPE_OF_REFERENCE, syntax.span, message)
                .during(TYPES_PHASE);
        } else {
            self.report
                .type_error(
                    code::VALUE_TYPE_NOT_ELEMENTARY,
                    syntax.underlying.span,
                    message,
                )
                .during(TYPES_PHASE)
                .fatal();
        }
        Ty::ERROR
    }

    /// Resolves the field types of a struct. For the tuple of a data enum, whose first field is the
    /// tag, this also gives each variant the tag and its own share of the other fields.
    pub(crate) fn resolve_fields(&mut self, declared: &Struct<'a>) {
        let fields = self.resolve_variable_types(declared.syntax.fields, VariableContext::Field);
        _ = declared.fields.set(fields);
        let mut payloads = fields.get(1..).unwrap_or_default();
        for &id in declared
            .owning_enum
            .map_or(&[][..], |id| &self.declarations.enums[id].variants)
        {
            let variant = &self.declarations.structs[id];
            let payload = payloads
                .split_off(..variant.syntax.fields.len() - 1)
                .unwrap_or_default();
            _ = variant
                .fields
                .set(self.alloc_slice(&[&fields[..1], payload].concat()));
        }
    }

    /// Returns the type parameters of a struct, an enum or a user-defined value type.
    pub(super) fn parameters_of(&self, definition: TypeDefinition) -> &'a [Ty<'a>] {
        match definition {
            TypeDefinition::Struct(id) => self.declarations.structs[id].arguments,
            TypeDefinition::Enum(id) => self.declarations.enums[id].type_parameters,
            TypeDefinition::ValueType(id) => self.declarations.value_types[id].type_parameters,
        }
    }

    /// Instantiates `definition` with `arguments`, of which there must be one for each type
    /// parameter.
    pub(super) fn type_with(&self, definition: TypeDefinition, arguments: &[Ty<'a>]) -> Ty<'a> {
        let declarations = self.declarations;
        declarations.types.intern(match definition {
            TypeDefinition::Struct(id) if arguments.is_empty() => {
                TyKind::Struct(id, DEFAULT_LOCATION)
            }
            TypeDefinition::Struct(id) => TyKind::Struct(
                declarations.struct_instance(id, arguments.iter().copied()),
                DEFAULT_LOCATION,
            ),
            TypeDefinition::Enum(id) => match declarations.enums[id].tuple {
                Some(tuple) => TyKind::DataEnum(
                    declarations.struct_instance(
                        tuple,
                        arguments
                            .iter()
                            .map(|&ty| declarations.place_part(ty, DataLocation::Memory)),
                    ),
                ),
                None => TyKind::Enum(id),
            },
            TypeDefinition::ValueType(id)
                if arguments.is_empty()
                    && declarations.value_types[id]
                        .underlying()
                        .location()
                        .is_none() =>
            {
                TyKind::UserValue(id)
            }
            TypeDefinition::ValueType(id) => {
                return declarations.wrapper_type(id, arguments, DEFAULT_LOCATION);
            }
        })
    }

    /// Resolves the type that `path` names, with the type arguments that are `written`. If
    /// `may_be_open` is set, a generic type may have none, and then stands for all of its
    /// instances.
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
            self.resolve_underlying_type(id);
        }
        let Some(open) = self
            .declared_type(symbol)
            .filter(|ty| !matches!(**ty, TyKind::Trait(_)))
        else {
            self.report
                .type_error(code::NOT_A_TYPE, span, "This name is not a type.")
                .during(TYPES_PHASE)
                .fatal();
            return Ty::ERROR;
        };
        let arguments = self.next_type_arguments(written);
        let count = symbol
            .definition()
            .map_or(0, |definition| self.parameters_of(definition).len());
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
