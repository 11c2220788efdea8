//! Resolves written type names to types, including the lengths of arrays.
//!
//! A reference type gets [`DEFAULT_LOCATION`] here. `variables` replaces that by the location of
//! the variable. Array lengths are evaluated from the syntax, because types are resolved before any
//! expression can be checked. [`Checker::check_lengths`] type-checks them afterwards.

use std::cell::Cell;

use ferrosol_source::{Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, Mutability, TypeNameKind, Visibility};
use ferrosol_target::U256;

use super::next::NextIn;
use super::{Checker, DEFAULT_LOCATION, TYPES_PHASE};
use crate::constant::{ConstantEvaluator, ConstantResult, NameLookup, Number, PENDING_LENGTH};
use crate::names::{Symbol, contract_builtin};
use crate::suggestions::NameList;
use crate::ty::{CallKind, FunctionType, Ty, TyKind};

/// The kind of place in which a variable is declared, which decides its allowed data locations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariableContext {
    /// A variable or a constant in a contract.
    State,
    /// A constant outside any contract.
    FileLevel,
    /// A field of a struct or of an enum variant.
    Field,
    /// A parameter of an event or an error.
    EventOrErrorParameter,
    /// A parameter, a result or a local variable. It may always be in `memory`.
    Parameter {
        /// Whether it may be a `storage` pointer.
        storage: bool,
        /// Whether it may be in `calldata`.
        calldata: bool,
    },
}

/// Whether `span` starts after `other` in the same file.
fn is_later(span: Span, other: Span) -> bool {
    span.file == other.file && span.start > other.start
}

impl VariableContext {
    /// The role of a local variable, which may have any data location.
    pub(super) const LOCAL: VariableContext = VariableContext::Parameter {
        storage: true,
        calldata: true,
    };
}

impl<'a> Checker<'_, 'a> {
    /// Resolves a path such as `A.B` to a declaration. Reports if it names none or several.
    pub(super) fn resolve_path(&mut self, path: &ast::Path<'a>) -> Option<Symbol<'a>> {
        let found = match (self.locals.get(path.segments[0].text), path.segments) {
            (Some(local), [_]) => Some(Symbol::Local(local)),
            (Some(_), _) => None,
            (None, [name])
                if let Some(parameter) = self.next_type_parameter(name.text)
                    && !self.siblings.shadow_path(path.segments) =>
            {
                Some(parameter)
            }
            (None, _) if self.needs_later_bases(path) => None,
            (None, segments) => self.names.resolve_path_among(
                self.declarations,
                self.name_scope(),
                self.siblings,
                segments,
            ),
        };
        if found.is_none() {
            let scope = self.name_scope();
            let entry = self.report.declaration_error(
                code::PATH_NOT_FOUND_OR_AMBIGUOUS,
                path.span,
                "No single declaration has this name.",
            );
            entry.during(Phase::ResolveNames).fatal().suggest_later(
                path.segments[0].text,
                NameList::InScope(scope),
                [],
            );
        }
        self.annotate_name(path.id, found);
        found
    }

    /// Resolves the names in `override(A, B)`. Whether they are the right bases is checked with the
    /// contract as a whole.
    pub(crate) fn resolve_override_list(&mut self, specifier: Option<ast::Override<'a>>) {
        for path in specifier.iter().flat_map(|specifier| specifier.bases) {
            if let Some(Symbol::Contract(id)) = self.resolve_path(path)
                && self.declarations.contract_is_library(id)
            {
                self.report_library_as_base(path);
            }
        }
    }

    /// Reports a library in the header of a function, where a base contract can be named.
    pub(super) fn report_library_as_base(&mut self, path: &ast::Path<'a>) {
        self.report
            .type_error(code::LIBRARY_AS_TYPE, path.span, "A library is not a base.")
            .during(TYPES_PHASE);
    }

    /// Whether a path names an inherited member of a contract that is defined further on. solc
    /// resolves names in the order of the file, so that contract has inherited nothing yet.
    fn needs_later_bases(&self, path: &ast::Path<'a>) -> bool {
        let [owner @ .., member] = path.segments else {
            return false;
        };
        if owner.is_empty() || self.next_applies(NextIn::ThisFile) {
            return false;
        }
        let declarations = self.declarations;
        let Some(Symbol::Contract(id)) =
            self.names
                .resolve_path(declarations, self.name_scope(), owner)
        else {
            return false;
        };
        let is_own = |&symbol: &Symbol<'a>| {
            declarations
                .scope_of(symbol)
                .is_some_and(|scope| scope.contract == Some(id))
        };
        is_later(declarations.contracts[id].syntax.span, path.span)
            && !self.names.contracts[id]
                .get(member.text)
                .is_some_and(|symbols| symbols.iter().any(is_own))
    }

    /// Returns the type that `symbol` declares, if it declares one. A generic type is applied to
    /// its own type parameters.
    pub(super) fn declared_type(&self, symbol: Symbol<'a>) -> Option<Ty<'a>> {
        Some(self.declarations.types.intern(match symbol {
            Symbol::Contract(id) => TyKind::Contract(id),
            Symbol::Trait(id) => TyKind::Trait(id),
            Symbol::TypeParameter(id) => TyKind::Parameter(id),
            _ => {
                return symbol
                    .definition()
                    .map(|definition| self.type_with(definition, self.parameters_of(definition)));
            }
        }))
    }

    /// Resolves a written type. Returns the error type if it cannot be resolved.
    pub(crate) fn type_name(&mut self, name: &'a ast::TypeName<'a>) -> Ty<'a> {
        let ty = with_stack(|| self.type_or_library(name));
        self.annotate_type(name.id, ty);
        if matches!(*ty, TyKind::Contract(id) if self.declarations.contract_is_library(id)) {
            self.report
                .type_error(code::LIBRARY_AS_TYPE, name.span, "A library is not a type.")
                .during(TYPES_PHASE);
        }
        ty
    }

    /// Resolves a written type, and also accepts the name of a library.
    fn type_or_library(&mut self, name: &'a ast::TypeName<'a>) -> Ty<'a> {
        let types = &self.declarations.types;
        match name.kind {
            TypeNameKind::Elementary(elementary) => types.elementary(elementary, DEFAULT_LOCATION),
            TypeNameKind::Named(ref path) => self.named_type(name.span, path, &[], false),
            TypeNameKind::Instance { generic, arguments } => {
                self.named_type(name.span, generic, arguments, false)
            }
            TypeNameKind::Located { ty, location } => {
                self.next_located_type(name.span, ty, location)
            }
            TypeNameKind::Implied => Ty::ERROR,
            TypeNameKind::Array { element, length } => {
                let element = self.type_name(element);
                match length.map(|length| self.evaluate_array_length(length)) {
                    Some(None) => Ty::ERROR,
                    _ if element.is_error() => element,
                    length => types.array(element, length.flatten(), DEFAULT_LOCATION),
                }
            }
            TypeNameKind::Mapping(mapping) => self.mapping_type(name.span, mapping),
            TypeNameKind::Function(function) => self.function_type(name.span, function),
        }
    }

    /// Evaluates a constant numeric expression, or returns `None` if `expr` is not one. An error in
    /// the evaluation is reported in `phase`.
    pub(super) fn evaluate_constant(
        &mut self,
        expr: &ast::Expr<'a>,
        phase: Phase,
    ) -> Option<Number<'a>> {
        match self.evaluate_with(expr, phase, &|_| Ok(None)) {
            Ok(number) => number,
            Err(error) => {
                self.report.push(*error);
                None
            }
        }
    }

    /// Evaluates a constant expression. `computed` supplies the constants whose values call
    /// functions.
    fn evaluate_with(
        &self,
        expr: &ast::Expr<'a>,
        phase: Phase,
        computed: &dyn Fn(&ast::Variable<'a>) -> ConstantResult<U256>,
    ) -> ConstantResult<Number<'a>> {
        // solc evaluates array lengths in source order, so a length cannot use a constant that is
        // declared later in the same file.
        let is_declared_later = |constant: &ast::Variable| {
            phase == TYPES_PHASE
                && !self.next_applies(NextIn::ThisFile)
                && is_later(constant.span, expr.span)
        };
        let lookup =
            |scope, name: &str| match self.names.lookup_constant(self.declarations, scope, name) {
                NameLookup::Constant(_, constant) if is_declared_later(constant) => {
                    NameLookup::Other
                }
                found => found,
            };
        let is_local =
            |name: &str| self.locals.get(name).is_some() || self.siblings.shadow_name(name);
        let mut evaluator = ConstantEvaluator::new(self.declarations, &lookup, &is_local, phase);
        evaluator.computed = computed;
        evaluator.number(self.name_scope(), expr)
    }

    /// Evaluates the length of an array type. An invalid length is reported and replaced by 1. In
    /// `next`, a length may need a constant that calls a function: the result is then
    /// `PENDING_LENGTH` until that constant is computed, and `None` if its computation has failed.
    fn evaluate_array_length(&mut self, length: &'a ast::Expr<'a>) -> Option<U256> {
        let is_missing = Cell::new(false);
        let computed = |constant: &ast::Variable<'a>| {
            let value = self.context.lengths.value_of(constant.span);
            is_missing.set(is_missing.get() || !matches!(value, Ok(Some(_))));
            value
        };
        let number = match self.evaluate_with(length, TYPES_PHASE, &computed) {
            Ok(None) if is_missing.get() => return Some(PENDING_LENGTH),
            Ok(number) => number,
            Err(error) => {
                self.report.push(*error);
                if is_missing.get() {
                    return None;
                }
                None
            }
        };
        let (code, message) = match number.map(|number| number.value) {
            None => {
                self.report_unknown_names(length);
                (
                    code::ARRAY_LENGTH_NOT_CONSTANT,
                    "A length is a literal, or arithmetic on literals and on \
                        constants that are declared before it.",
                )
            }
            Some(value) if value.is_zero() => (
                code::ZERO_ARRAY_LENGTH,
                "An array has at least one element.",
            ),
            Some(value) if !value.is_integer() => (
                code::FRACTIONAL_ARRAY_LENGTH,
                "The length is not a whole number.",
            ),
            Some(value) if value.is_negative() => {
                (code::NEGATIVE_ARRAY_LENGTH, "The length is negative.")
            }
            Some(value) => match value.to_word() {
                Some(length) => return Some(length),
                None => (
                    code::ARRAY_LENGTH_TOO_LARGE,
                    "The length does not fit in 256 bits.",
                ),
            },
        };
        self.report
            .type_error(code, length.span, message)
            .during(TYPES_PHASE);
        Some(U256::ONE)
    }

    /// Type-checks the array lengths within a type name, which so far have only been evaluated.
    pub(super) fn check_lengths(&mut self, name: &'a ast::TypeName<'a>) {
        match name.kind {
            TypeNameKind::Array { element, length } => {
                self.check_lengths(element);
                let Some(length) = length else { return };

                // A length generates no code, so what it names does not count as used. Its
                // undeclared names were reported when it was evaluated.
                let uses = std::mem::take(&mut self.uses);
                let earlier = self.report.len();
                self.check_read(length);
                self.report.retract(earlier, |diagnostic| {
                    diagnostic.phase == Phase::ResolveNames
                });
                self.uses = uses;
            }
            TypeNameKind::Mapping(mapping) => self.check_lengths(&mapping.value),
            TypeNameKind::Located { ty, .. } => self.check_lengths(ty),
            _ => {}
        }
    }

    /// Reports the undeclared names in an array length that could not be evaluated.
    fn report_unknown_names(&mut self, expr: &'a ast::Expr<'a>) {
        let ast::ExprKind::Ident(name) = expr.kind else {
            expr.for_each_operand(|operand| with_stack(|| self.report_unknown_names(operand)));
            return;
        };
        let is_known = !self.lookup(name).is_empty()
            || self.siblings.shadow_name(name)
            || contract_builtin(self.declarations, self.scope, name).is_some();
        if !is_known {
            self.report_undeclared(name, expr.span);
        }
    }

    /// Resolves `mapping(K => V)`.
    fn mapping_type(&mut self, span: Span, mapping: &'a ast::MappingTypeName<'a>) -> Ty<'a> {
        let types = &self.declarations.types;
        let key = self.type_name(&mapping.key);
        if !(key.is_value_type()
            || key.unwrapped().is_byte_string()
            || matches!(*key, TyKind::Parameter(_) | TyKind::Error))
        {
            let message = "A key is of a built-in type, a value type, an enum or a contract.";
            self.report
                .type_error(code::INVALID_MAPPING_KEY, mapping.key.span, message)
                .during(TYPES_PHASE)
                .fatal();
        }
        let value = self.type_name(&mapping.value);
        self.check_mapping_names(span, mapping);
        types.mapping(key, self.declarations.place_part(value, DEFAULT_LOCATION))
    }

    /// Reports each reuse of the key's name for the key of a nested mapping or for the final value.
    fn check_mapping_names(&mut self, span: Span, mapping: &'a ast::MappingTypeName<'a>) {
        let Some(name) = mapping.key_name else {
            return;
        };
        let mut current = Some(mapping);
        while let Some(outer) = current {
            current = match outer.value.kind {
                TypeNameKind::Mapping(nested) => Some(nested),
                _ => None,
            };
            let next_name = current.map_or(outer.value_name, |nested| nested.key_name);
            if next_name.is_some_and(|other| other.text == name.text) {
                let message = format!("The mapping uses the name `{}` twice.", name.text);
                self.report
                    .declaration_error(code::MAPPING_NAME_CLASH, span, message)
                    .during(TYPES_PHASE);
            }
        }
    }

    /// Resolves `function (..) returns (..)`, which is internal unless it says `external`.
    fn function_type(&mut self, span: Span, function: &'a ast::FunctionTypeName<'a>) -> Ty<'a> {
        self.check_function_type_names(function);

        let kind = if function.visibility == Some(Visibility::External) {
            CallKind::External
        } else {
            CallKind::Internal
        };
        let role = VariableContext::Parameter {
            storage: matches!(function.visibility, None | Some(Visibility::Internal)),
            calldata: true,
        };
        let parameters = self.resolve_variable_types(function.parameters.variables, role);
        let returns = self.resolve_variable_types(function.returns.variables, role);

        if matches!(
            function.visibility,
            Some(Visibility::Public | Visibility::Private)
        ) {
            self.report
                .type_error(
                    code::FUNCTION_TYPE_VISIBILITY,
                    span,
                    "A function type is `internal` or `external`.",
                )
                .during(TYPES_PHASE)
                .fatal();
        } else if kind == CallKind::Internal && function.mutability == Mutability::Payable {
            self.report
                .type_error(
                    code::PAYABLE_INTERNAL_FUNCTION_TYPE,
                    span,
                    "Only an external function type can be `payable`.",
                )
                .during(TYPES_PHASE)
                .fatal();
        }
        self.declarations
            .types
            .intern(TyKind::Function(FunctionType {
                kind,
                parameters,
                returns,
                mutability: function.mutability,
            }))
    }

    /// Warns about named parameters in a function type, and rejects named results.
    fn check_function_type_names(&mut self, function: &'a ast::FunctionTypeName<'a>) {
        for parameter in function.parameters.variables {
            if parameter.name.is_some() {
                let message = "Parameter names in function types are deprecated.";
                self.report
                    .warning(code::NAMED_FUNCTION_TYPE_PARAMETER, parameter.span, message)
                    .during(Phase::SyntaxCheck);
            }
        }

        // Nothing can refer to these names, but they are checked for clashes and shadowing.
        let parameters = function.parameters.variables.iter();
        self.open_block(parameters.chain(function.returns.variables), true);
        self.locals.close_block();

        for result in function.returns.variables {
            if result.name.is_some() {
                let message = "The results of a function type have no names.";
                self.report
                    .syntax_error(code::NAMED_FUNCTION_TYPE_RESULT, result.span, message);
            }
        }
    }
}
