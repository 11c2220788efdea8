//! The rules for the headers of generic functions, lambdas, suffixes and trait functions.

use crate::check::Checker;
use crate::hir::{Function, FunctionRole};
use crate::ty::TyKind;
use ferrosol_source::code;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};

impl<'a> Checker<'_, 'a> {
    /// Checks the parts of a function header that only `next` has.
    pub(in crate::check) fn next_check_function_header(&mut self, function: &Function<'a>) {
        let declarations = self.declarations;
        let syntax = function.syntax;
        let is_lambda = function.role == FunctionRole::Lambda;
        let is_plain = function.kind == FunctionKind::Function;
        let in_trait = matches!(function.role, FunctionRole::InTrait(_));
        let has_own_parameters = !syntax.generics.parameters.is_empty();
        let has_comptime = syntax
            .parameters
            .variables
            .iter()
            .any(|parameter| parameter.is_comptime);
        let is_open = !is_plain
            || function.is_virtual
            || syntax.overrides.is_some()
            || function.visibility >= Visibility::Public;
        let is_linear = function
            .parameters
            .iter()
            .chain(function.returns)
            .any(|&ty| declarations.is_linear(ty));
        let has_suffix_parameters = match function.parameters {
            [_] => true,
            [mantissa, exponent] => {
                matches!(**mantissa, TyKind::Int { .. })
                    && matches!(**exponent, TyKind::Int { signed: false, .. })
            }
            _ => false,
        };
        let is_suffix_shaped = function.scope.contract.is_none()
            && function.role == FunctionRole::Ordinary
            && function.mutability == Mutability::Pure
            && function.returns.len() == 1
            && has_suffix_parameters;
        if has_own_parameters && is_open {
            let message = "A function with type parameters is free, internal or private, \
    and not `virtual`. Call it from one without any.";
            self.report
                .type_error(code::MISPLACED_GENERIC_FUNCTION, syntax.span, message);
        }
        if has_comptime && (is_open || is_lambda) {
            let message = "Only a free, internal or private function that is not \
    `virtual` takes `comptime` parameters. Remove the word.";
            self.report
                .type_error(code::MISPLACED_COMPTIME, syntax.span, message);
        }
        if is_lambda
            && (!syntax.modifiers.is_empty()
                || syntax.visibility.is_some()
                || syntax.is_virtual
                || syntax.overrides.is_some())
        {
            let message =
                "A lambda takes only `pure` or `view`. For anything else, write a named function.";
            self.report
                .type_error(code::LAMBDA_SPECIFIER, syntax.span, message);
        }
        if in_trait && syntax.body.is_some() {
            let message = "A function in a trait has no body. Move it to an impl.";
            self.report
                .type_error(code::INVALID_TRAIT_FUNCTION, syntax.span, message);
        }
        if has_own_parameters && (in_trait || function.role == FunctionRole::InImpl) {
            let message = "A function in a trait or an impl has no type parameters of \
    its own. Write a free function.";
            self.report
                .type_error(code::INVALID_TRAIT_FUNCTION, syntax.span, message);
        }
        if syntax.is_suffix && function.is_generic() {
            let message = "A suffix cannot be generic. Write one for each type.";
            self.report
                .type_error(code::INVALID_SUFFIX_DECLARATION, syntax.span, message);
        }
        if syntax.is_suffix && !is_suffix_shaped {
            let message = "A suffix is a free `pure` function with one result. It takes \
    one value, or an integer and an unsigned exponent.";
            self.report
                .type_error(code::INVALID_SUFFIX_DECLARATION, syntax.span, message);
        }
        if is_linear
            && (function.kind == FunctionKind::Modifier || !syntax.modifiers.is_empty() && is_plain)
        {
            let message = "A modifier may skip or repeat a body, so no linear value \
    passes through one. Call a function in the modifier's place.";
            self.report
                .type_error(code::LINEAR_WITH_MODIFIER, syntax.span, message);
        }
    }
}
