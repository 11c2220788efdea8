//! The written types of the next language: user-defined types, type arguments, locations within types, and bounds.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, DataLocation, TypeNameKind};

use super::type_names::{PHASE, UNPLACED};
use super::{Checker, Role};
use crate::hir::{Definition, Struct, TraitId, ValueTypeId};
use crate::names::Symbol;
use crate::ty::{Location, Ty, TyKind};

/// The most user-defined types that may be defined one through the next.
const MAX_WRAPPED: usize = 64;

pub(super) fn location_of(written: DataLocation) -> Location {
    match written {
        DataLocation::Storage | DataLocation::Transient => UNPLACED,
        DataLocation::Memory => Location::Memory,
        DataLocation::Calldata => Location::Calldata,
        DataLocation::Code => Location::Code { pointer: true },
        DataLocation::Slice => Location::Slice,
    }
}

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

    fn underlying_type(&mut self, syntax: &'a ast::ValueType<'a>) -> Ty<'a> {
        let ty = self.type_name(syntax.underlying);
        let is_elementary = matches!(syntax.underlying.kind, TypeNameKind::Elementary(_));
        let message = "A value type wraps a built-in value type, such as `uint256` or `address`.";
        let (code, span, message) = match ty.location() {
            None if is_elementary => return ty,
            _ if !self.is_next() && is_elementary => {
                (code::VALUE_TYPE_OF_REFERENCE, syntax.span, message)
            }
            _ if !self.is_next() => (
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
        let arguments = self.written_types(written);
        let count = symbol
            .definition()
            .map_or(0, |it| self.parameters_of(it).len());
        match symbol.definition() {
            _ if arguments.is_empty() && (count == 0 || may_be_open) => open,
            Some(definition) if arguments.len() == count => self.type_with(definition, arguments),
            _ => {
                self.wrong_argument_count(span, count);
                Ty::ERROR
            }
        }
    }

    pub(super) fn written_types(&mut self, written: &'a [ast::TypeName<'a>]) -> &'a [Ty<'a>] {
        let types: Vec<Ty> = written.iter().map(|name| self.type_name(name)).collect();
        if types.is_empty() {
            &[]
        } else {
            self.slice(&types)
        }
    }

    pub(super) fn wrong_argument_count(&mut self, span: Span, count: usize) {
        let message = match count {
            0 => "This takes no type arguments. Remove them.".to_owned(),
            1 => "This takes one type argument. Write it between `<` and `>`.".to_owned(),
            _ => format!("This takes {count} type arguments. Write them between `<` and `>`."),
        };
        self.report
            .type_error(code::TYPE_ARGUMENT_COUNT, span, message);
    }

    /// A pointer, until its container turns out to lie where it points.
    pub(super) fn located_type(
        &mut self,
        span: Span,
        name: &'a ast::TypeName<'a>,
        location: DataLocation,
    ) -> Ty<'a> {
        let ty = self.type_name(name);
        if ty.location().is_some() {
            return self.declarations.types.intern(TyKind::Pointer(
                self.declarations.place(ty, location_of(location)),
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
                .during(PHASE);
        }
        ty
    }

    fn named_trait(&mut self, path: &ast::Path<'a>) -> Option<TraitId> {
        let Symbol::Trait(id) = self.resolve_path(path)? else {
            self.report
                .type_error(
                    code::NOT_A_TRAIT,
                    path.span,
                    "This is not a trait. Name one, such as `Ord` from `std.ops`.",
                )
                .during(Phase::DeclarationTypes);
            return None;
        };
        Some(id)
    }

    /// Each type parameter with a trait that a `where` clause asks of it.
    pub(crate) fn bounds(&mut self, clause: &'a [ast::Bound<'a>]) -> Vec<(Ty<'a>, TraitId)> {
        let resolve = |bound: &ast::Bound<'a>| {
            let Some(parameter) = self
                .type_parameter(bound.parameter.text)
                .and_then(|symbol| self.declared_type(symbol))
            else {
                self.report
                    .type_error(
                        code::NOT_A_TRAIT,
                        bound.parameter.span,
                        "A bound is on a type parameter of this declaration. Declare it between `<` and `>`.",
                    )
                    .during(PHASE);
                return None;
            };
            Some((parameter, self.named_trait(&bound.required)?))
        };
        clause.iter().filter_map(resolve).collect()
    }

    pub(super) fn type_parameter(&self, name: &str) -> Option<Symbol<'a>> {
        self.type_parameters.iter().find_map(|ty| match **ty {
            TyKind::Parameter(id)
                if self.declarations.type_parameters[id].syntax.name.text == name =>
            {
                Some(Symbol::TypeParameter(id))
            }
            _ => None,
        })
    }

    /// The trait that an impl is of, and the type that it is for.
    pub(crate) fn impl_header(&mut self, syntax: &'a ast::Impl<'a>) -> (Option<TraitId>, Ty<'a>) {
        let target = self.type_name(syntax.target);
        if target.location().is_some() {
            self.report
                .type_error(
                    code::IMPL_WITHOUT_DATA_LOCATION,
                    syntax.target.span,
                    "The location is part of the type that is implemented. Add one, such as `memory`.",
                )
                .during(PHASE);
        }
        (
            self.named_trait(&syntax.implemented),
            self.declarations.types.read_from(target, Location::Memory),
        )
    }
}
