//! The rules for an `impl`: coherence (no orphans, no overlap), and agreement with its trait.

use ferrosol_source::code;

use crate::check::Checker;
use crate::hir::{Function, Impl, ImplId, Trait};
use crate::ty::{Ty, TyKind, TypeBindings};
use crate::typing::Substitution;
use ferrosol_source::Span;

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
        let declarations = self.declarations;
        let target = [implementation.target];
        let name = required.syntax.name.text;
        let [wanted, given] = [&required.functions, &implementation.functions]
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
                    .map(|parameter| parameter.is_comptime)
                    .collect::<Vec<_>>()
            };
            match given.clone().find(|function| function.name == model.name) {
                None => {
                    self.report.type_error(
                        code::IMPL_FUNCTION_MISSING,
                        implementation.syntax.implemented.span,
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
