//! The rules for impls, and for the headers of functions that use the next language.

use ferrosol_source::code;
use ferrosol_syntax::ast::{FunctionKind, Mutability, Visibility};

use crate::check::Checker;
use crate::hir::{Function, FunctionRole, Impl, ImplId, Trait};
use crate::ty::{Bindings, Ty, TyKind};
use crate::typing::Substitution;

impl<'a> Checker<'_, 'a> {
    pub(in crate::check) fn next_check_impl(&mut self, id: ImplId) {
        let declarations = self.declarations;
        let it = &self.declarations.impls[id];
        let Some(required) = it
            .implemented
            .map(|id| &declarations.traits[id])
            .filter(|_| !it.target.is_error())
        else {
            return;
        };
        let span = it.syntax.implemented.span.to(it.syntax.target.span);
        let name = required.syntax.name.text;
        let target = self.show(it.target);
        if required.provided.is_some() {
            self.report.type_error(
                code::BUILTIN_TRAIT_IMPLEMENTED,
                span,
                format!(
                    "The compiler implements `{name}`. Give the type its operator \
                        with `using`."
                ),
            );
            return;
        }
        self.check_located_type(it.syntax.target.span, it.target);
        self.next_forbid_linear(it.syntax.target.span, it.target, "be a type argument");
        let mut bindings = Bindings::new(it.type_parameters);
        bindings.offer(it.target, it.target);
        declarations.bind_within(it.target, it.target, &mut bindings);
        if let Some(index) = bindings.found.iter().position(Option::is_none) {
            self.report.type_error(
                code::IMPL_WITHOUT_DATA_LOCATION,
                span,
                format!(
                    "`{}` is no part of `{target}`. Remove it.",
                    self.show(it.type_parameters[index])
                ),
            );
        }
        let home = match *it.target {
            TyKind::Contract(id) => Some(declarations.contracts[id].file),
            _ => declarations.home_of(it.target).map(|scope| scope.file),
        };
        if required.scope.file != it.scope.file && home != Some(it.scope.file) {
            self.report.type_error(
                code::ORPHAN_IMPL,
                span,
                format!(
                    "Move this impl to the file of `{name}` or to that of its \
                        type, so that all code sees the same one."
                ),
            );
        }
        let mut earlier = required
            .impls
            .iter()
            .take_while(|&&other| other != id)
            .map(|&other| &declarations.impls[other]);
        if let Some(other) = earlier.find(|other| declarations.overlap(other.target, it.target)) {
            let message = format!(
                "Two impls of `{name}` fit some type. Remove one, or wrap its \
                    type in one of your own."
            );
            self.report
                .type_error(code::OVERLAPPING_IMPLS, span, message)
                .note(other.syntax.target.span, "The other is here.");
        }
        if let Some((_, missing)) = declarations
            .solver()
            .unmet(required.type_parameters, &[it.target])
        {
            let missing = declarations.traits[missing].syntax.name.text;
            self.report.type_error(
                code::SUPERTRAIT_NOT_IMPLEMENTED,
                span,
                format!("`{name}` requires `{missing}`. Give that to `{target}` too."),
            );
        }
        self.check_impl_functions(it, required);
    }

    /// Checks that an impl has exactly the functions of its trait, with matching signatures.
    fn check_impl_functions(&mut self, it: &Impl<'a>, required: &Trait<'a>) {
        let declarations = self.declarations;
        let target = [it.target];
        let name = required.syntax.name.text;
        let [wanted, given] = [&required.functions, &it.functions]
            .map(|all| all.iter().map(|&id| &declarations.functions[id]));
        for function in given
            .clone()
            .filter(|function| wanted.clone().all(|other| other.name != function.name))
        {
            self.report.type_error(
                code::IMPL_FUNCTION_NOT_IN_TRAIT,
                function.syntax.span,
                format!(
                    "`{name}` has no function `{}`. Make it a free function.",
                    function.name
                ),
            );
        }
        for model in wanted {
            let [parameters, returns] = [model.parameters, model.returns].map(|list| {
                Substitution::new(required.type_parameters, &target)
                    .apply_to_all(declarations, list)
            });
            let list = |types: &[Ty<'a>]| {
                types
                    .iter()
                    .map(|&ty| self.show(ty))
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            let header = format!(
                "`{}` takes ({}), returns ({}) and is at most {}",
                model.name,
                list(parameters),
                list(returns),
                crate::ty::mutability_keyword(model.mutability)
            );
            let is_comptime = |function: &Function<'a>| {
                function
                    .syntax
                    .parameters
                    .variables
                    .iter()
                    .map(|it| it.is_comptime)
                    .collect::<Vec<_>>()
            };
            match given.clone().find(|function| function.name == model.name) {
                None => {
                    self.report.type_error(
                        code::IMPL_FUNCTION_MISSING,
                        it.syntax.implemented.span,
                        format!("A function is missing: in `{name}`, {header}. Add it."),
                    );
                }
                Some(own)
                    if (own.parameters, own.returns) != (parameters, returns)
                        || own.mutability > model.mutability
                        || is_comptime(own) != is_comptime(model) =>
                {
                    self.report
                        .type_error(
                            code::IMPL_SIGNATURE_MISMATCH,
                            own.syntax.span,
                            format!("In `{name}`, {header}. Write the same here."),
                        )
                        .note(model.syntax.span, "The trait has it here.");
                }
                Some(_) => {}
            }
        }
    }

    pub(in crate::check) fn next_check_function_header(&mut self, function: &Function<'a>) {
        let declarations = self.declarations;
        let syntax = function.syntax;
        let is_lambda = function.role == FunctionRole::Lambda;
        let is_plain = function.kind == FunctionKind::Function;
        let in_trait = matches!(function.role, FunctionRole::Required(_));
        let has_own_parameters = !syntax.generics.parameters.is_empty();
        let has_comptime = syntax.parameters.variables.iter().any(|it| it.is_comptime);
        let is_open = !is_plain
            || function.is_virtual
            || syntax.overrides.is_some()
            || function.visibility >= Visibility::Public;
        let is_linear = function
            .parameters
            .iter()
            .chain(function.returns)
            .any(|&ty| declarations.is_linear(ty));
        let is_suffix_shaped = function.scope.contract.is_none()
            && function.role == FunctionRole::Declared
            && function.mutability == Mutability::Pure
            && function.returns.len() == 1
            && matches!(function.parameters, [_])
                | matches!(function.parameters, [mantissa, exponent] if matches!((**mantissa, **exponent), (TyKind::Int { .. }, TyKind::Int { signed: false, .. })));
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
                .type_error(code::TRAIT_FUNCTION_WITH_BODY, syntax.span, message);
        }
        if has_own_parameters && (in_trait || function.role == FunctionRole::Implementing) {
            let message = "A function in a trait or an impl has no type parameters of \
    its own. Write a free function.";
            self.report
                .type_error(code::TRAIT_FUNCTION_WITH_BODY, syntax.span, message);
        }
        if syntax.is_suffix && function.is_generic() {
            let message = "A suffix cannot be generic. Write one for each type.";
            self.report
                .type_error(code::GENERIC_SUFFIX, syntax.span, message);
        }
        if syntax.is_suffix && !is_suffix_shaped {
            let message = "A suffix is a free `pure` function with one result. It takes \
    one value, or an integer and an unsigned exponent.";
            self.report
                .type_error(code::GENERIC_SUFFIX, syntax.span, message);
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
