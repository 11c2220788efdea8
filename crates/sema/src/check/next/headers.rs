//! The rules for the headers of generic functions, lambdas, suffixes and trait functions.

use ferrosol_source::code;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};

use crate::check::Checker;
use crate::hir::{Function, FunctionRole};
use crate::ty::TyKind;

impl<'a> Checker<'_, 'a> {
    /// Checks the parts of a function header that only `next` has.
    pub(in crate::check) fn next_check_function_header(&mut self, function: &Function<'a>) {
        self.check_specializable(function);
        self.check_function_role(function);
        if function.syntax.is_suffix {
            self.check_suffix_header(function);
        }
        self.forbid_linear_with_modifier(function);
    }

    /// Type parameters and `comptime` parameters specialize a function for each call, so every call
    /// of it must be a direct one.
    fn check_specializable(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let is_called_directly = function.kind == FunctionKind::Function
            && !function.is_virtual
            && syntax.overrides.is_none()
            && function.visibility < Visibility::Public;

        if !syntax.generics.parameters.is_empty() && !is_called_directly {
            let message = "A function with type parameters is free, internal or private, \
                and not `virtual`. Call it from one without any.";
            self.report
                .type_error(code::MISPLACED_GENERIC_FUNCTION, syntax.span, message);
        }

        let has_comptime = syntax
            .parameters
            .variables
            .iter()
            .any(|parameter| parameter.is_comptime);
        if has_comptime && (!is_called_directly || function.role == FunctionRole::Lambda) {
            let message = "Only a free, internal or private function that is not \
                `virtual` takes `comptime` parameters. Remove the word.";
            self.report
                .type_error(code::MISPLACED_COMPTIME, syntax.span, message);
        }
    }

    /// Checks the restrictions on lambdas, and on the functions of traits and impls.
    fn check_function_role(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let has_specifier = !syntax.modifiers.is_empty()
            || syntax.visibility.is_some()
            || syntax.is_virtual
            || syntax.overrides.is_some();
        if function.role == FunctionRole::Lambda && has_specifier {
            let message =
                "A lambda takes only `pure` or `view`. For anything else, write a named function.";
            self.report
                .type_error(code::LAMBDA_SPECIFIER, syntax.span, message);
        }

        let in_trait = matches!(function.role, FunctionRole::InTrait(_));
        if in_trait && syntax.body.is_some() {
            let message = "A function in a trait has no body. Move it to an impl.";
            self.report
                .type_error(code::INVALID_TRAIT_FUNCTION, syntax.span, message);
        }
        let in_impl = function.role == FunctionRole::InImpl;
        if (in_trait || in_impl) && !syntax.generics.parameters.is_empty() {
            let message = "A function in a trait or an impl has no type parameters of \
                its own. Write a free function.";
            self.report
                .type_error(code::INVALID_TRAIT_FUNCTION, syntax.span, message);
        }
    }

    /// Checks a function that is declared as a literal suffix, such as the `usd` of `19.99 usd`.
    fn check_suffix_header(&mut self, function: &Function<'a>) {
        let span = function.syntax.span;
        if function.is_generic() {
            let message = "A suffix cannot be generic. Write one for each type.";
            self.report
                .type_error(code::INVALID_SUFFIX_DECLARATION, span, message);
        }

        let has_valid_parameters = match function.parameters {
            [_] => true,
            [mantissa, exponent] => {
                matches!(**mantissa, TyKind::Int { .. })
                    && matches!(**exponent, TyKind::Int { signed: false, .. })
            }
            _ => false,
        };
        let is_valid = function.scope.contract.is_none()
            && function.role == FunctionRole::Ordinary
            && function.mutability == Mutability::Pure
            && function.returns.len() == 1
            && has_valid_parameters;
        if !is_valid {
            let message = "A suffix is a free `pure` function with one result. It takes \
                one value, or an integer and an unsigned exponent.";
            self.report
                .type_error(code::INVALID_SUFFIX_DECLARATION, span, message);
        }
    }

    /// Rejects a linear parameter or result of a modifier, or of a function that has modifiers.
    fn forbid_linear_with_modifier(&mut self, function: &Function<'a>) {
        let involves_modifier = match function.kind {
            FunctionKind::Modifier => true,
            FunctionKind::Function => !function.syntax.modifiers.is_empty(),
            _ => false,
        };
        let mut types = function.parameters.iter().chain(function.returns);
        if types.any(|&ty| self.declarations.is_linear(ty)) && involves_modifier {
            let message = "A modifier may skip or repeat a body, so no linear value \
                passes through one. Call a function in the modifier's place.";
            self.report
                .type_error(code::LINEAR_WITH_MODIFIER, function.syntax.span, message);
        }
    }
}
