//! The rules for an `impl`: coherence (no orphans, no overlap), and agreement with its trait.

use ferrosol_source::{Span, code};

use crate::check::Checker;
use crate::hir::{Function, Impl, ImplId, Trait};
use crate::ty::{Ty, TyKind, TypeBindings, mutability_keyword};
use crate::typing::Substitution;

impl<'a> Checker<'_, 'a> {
    /// Checks an impl against its trait and against the impls before it.
    pub(in crate::check) fn next_check_impl(&mut self, id: ImplId) {
        let declarations = self.declarations;
        let implementation = &self.declarations.impls[id];
        let Some(trait_id) = implementation.implemented else {
            return;
        };
        if implementation.target.is_error() {
            return;
        }
        let required = &declarations.traits[trait_id];
        let span = implementation
            .syntax
            .implemented
            .span
            .to(implementation.syntax.target.span);
        let name = required.syntax.name.text;
        let target = self.show(implementation.target);
        if required.builtin.is_some() {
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
        self.check_located_type(implementation.syntax.target.span, implementation.target);
        self.next_forbid_linear(
            implementation.syntax.target.span,
            implementation.target,
            "be a type argument",
        );

        // Every type parameter must occur in the target, or no use could determine it.
        let mut bindings = TypeBindings::new(implementation.type_parameters);
        bindings.bind_if_free(implementation.target, implementation.target);
        declarations.bind_within(implementation.target, implementation.target, &mut bindings);
        if let Some(index) = bindings.found.iter().position(Option::is_none) {
            self.report.type_error(
                code::INVALID_IMPL_TARGET,
                span,
                format!(
                    "`{}` is no part of `{target}`. Remove it.",
                    self.show(implementation.type_parameters[index])
                ),
            );
        }
        self.check_coherence(id, required, span);

        if let Some((_, missing)) = declarations
            .trait_solver()
            .first_unmet_bound(required.type_parameters, &[implementation.target])
        {
            let missing = declarations.traits[missing].syntax.name.text;
            self.report.type_error(
                code::SUPERTRAIT_NOT_IMPLEMENTED,
                span,
                format!("`{name}` requires `{missing}`. Give that to `{target}` too."),
            );
        }
        self.check_impl_functions(implementation, required);
    }

    /// Checks that an impl has exactly the functions of its trait, with matching signatures.
    fn check_impl_functions(&mut self, implementation: &Impl<'a>, required: &Trait<'a>) {
        let functions = &self.declarations.functions;
        for &id in &implementation.functions {
            let function = &functions[id];
            let is_in_trait = required
                .functions
                .iter()
                .any(|&other| functions[other].name == function.name);
            if !is_in_trait {
                let message = format!(
                    "`{}` has no function `{}`. Make it a free function.",
                    required.syntax.name.text, function.name
                );
                self.report.type_error(
                    code::IMPL_FUNCTION_NOT_IN_TRAIT,
                    function.syntax.span,
                    message,
                );
            }
        }
        for &id in &required.functions {
            self.check_implements(implementation, required, &functions[id]);
        }
    }

    /// Checks that an impl has a function whose signature matches `model`, a function of its trait.
    fn check_implements(
        &mut self,
        implementation: &Impl<'a>,
        required: &Trait<'a>,
        model: &Function<'a>,
    ) {
        let declarations = self.declarations;
        let name = required.syntax.name.text;
        let target = [implementation.target];
        let instantiate = |types| {
            Substitution::new(required.type_parameters, &target).apply_to_all(declarations, types)
        };
        let parameters = instantiate(model.parameters);
        let returns = instantiate(model.returns);
        let header = format!(
            "`{}` takes ({}), returns ({}) and is at most {}",
            model.name,
            self.show_list(parameters),
            self.show_list(returns),
            mutability_keyword(model.mutability)
        );

        let mut given = implementation
            .functions
            .iter()
            .map(|&id| &declarations.functions[id]);
        let Some(own) = given.find(|function| function.name == model.name) else {
            let message = format!("A function is missing: in `{name}`, {header}. Add it.");
            self.report.type_error(
                code::IMPL_FUNCTION_MISSING,
                implementation.syntax.implemented.span,
                message,
            );
            return;
        };
        let agrees = own.parameters == parameters
            && own.returns == returns
            && own.mutability <= model.mutability
            && comptime_flags(own).eq(comptime_flags(model));
        if !agrees {
            let message = format!("In `{name}`, {header}. Write the same here.");
            self.report
                .type_error(code::IMPL_SIGNATURE_MISMATCH, own.syntax.span, message)
                .note(model.syntax.span, "The trait has it here.");
        }
    }

    fn show_list(&self, types: &[Ty<'a>]) -> String {
        let names: Vec<String> = types.iter().map(|&ty| self.show(ty)).collect();
        names.join(", ")
    }

    /// Checks the orphan rule and that no earlier impl overlaps, so a type has one impl of a trait.
    fn check_coherence(&mut self, id: ImplId, required: &Trait<'a>, span: Span) {
        let declarations = self.declarations;
        let implementation = &declarations.impls[id];
        let name = required.syntax.name.text;
        let home = match *implementation.target {
            TyKind::Contract(id) => Some(declarations.contracts[id].file),
            _ => declarations
                .declaring_scope(implementation.target)
                .map(|scope| scope.file),
        };
        if required.scope.file != implementation.scope.file
            && home != Some(implementation.scope.file)
        {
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
        if let Some(other) =
            earlier.find(|other| declarations.patterns_overlap(other.target, implementation.target))
        {
            let message = format!(
                "Two impls of `{name}` fit some type. Remove one, or wrap its \
                    type in one of your own."
            );
            self.report
                .type_error(code::OVERLAPPING_IMPLS, span, message)
                .note(other.syntax.target.span, "The other is here.");
        }
    }
}

/// Returns for each parameter whether it is `comptime`.
fn comptime_flags(function: &Function) -> impl Iterator<Item = bool> {
    let parameters = function.syntax.parameters.variables;
    parameters.iter().map(|parameter| parameter.is_comptime)
}
