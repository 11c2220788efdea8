//! The names that a pattern may bind.
//!
//! A name in a pattern declares a variable and fits every value. A reader could take some names for
//! a test, or for the choice of a field. Those are errors, because the arm would silently run for
//! the wrong values.

use ferrosol_source::code;
use ferrosol_syntax::ast;

use crate::check::Checker;
use crate::hir::{EnumId, LocalId, TypeDefinition, VariableKind};
use crate::names::Symbol;
use crate::ty::Ty;

impl<'a> Checker<'_, 'a> {
    /// Reports a name that is a variant or a constant. It must be called before the new variable
    /// hides them.
    pub(super) fn check_binding_name(&mut self, variable: &ast::Variable<'a>, ty: Ty<'a>) {
        let name = variable.name_text();
        if let Some(id) = self.enum_with_variant(name, ty) {
            let enumeration = self.declarations.enums[id].syntax.name.text;
            let message = format!(
                "`{name}` alone declares a variable that fits every value. \
                    Write `{enumeration}.{name}` to test for the variant, or \
                    choose another name."
            );
            self.report
                .type_error(code::BINDING_LOOKS_LIKE_TEST, variable.span, message);
        } else if self.names_constant(name) {
            self.report_untested(variable, "constant");
        }
    }

    /// Reports a variable that hides an immutable and that its arm never uses, so it can only be
    /// meant as a test. It must be called once the arm's block is closed.
    pub(super) fn check_unused_binding(&mut self, id: LocalId) {
        let variable = self.locals.all[id].syntax;
        if !self.locals.is_used[id]
            && let [Symbol::Variable(hidden)] = self.lookup(variable.name_text())[..]
            && self.declarations.variables[hidden].kind == VariableKind::Immutable
        {
            self.report_untested(variable, "immutable");
        }
    }

    /// Reports a pattern variable that has the name of one field of a variant but the position of
    /// another.
    pub(super) fn check_field_order(
        &mut self,
        fields: &[ast::Variable<'a>],
        patterns: &[ast::Pattern<'a>],
    ) {
        for (position, pattern) in patterns.iter().enumerate() {
            let ast::PatternKind::Name(variable) = pattern.kind else {
                continue;
            };
            let name = variable.name_text();
            if let Some(declared) = fields.iter().position(|field| field.name_text() == name)
                && declared != position
            {
                let message = format!(
                    "Fields are matched by position: this is field {}, and \
                        `{name}` is field {}. Move the name there, or choose another.",
                    position + 1,
                    declared + 1
                );
                self.report
                    .type_error(code::BINDING_NAMED_AS_OTHER_FIELD, pattern.span, message);
            }
        }
    }

    fn report_untested(&mut self, variable: &ast::Variable<'a>, kind: &str) {
        let name = variable.name_text();
        let message = format!(
            "`{name}` here declares a variable that fits every value, and \
                does not test for the {kind}. Choose another name, and compare \
                it with `{name}` in an `if`."
        );
        self.report
            .type_error(code::BINDING_LOOKS_LIKE_TEST, variable.span, message);
    }

    /// Whether `name` refers to a constant or to a `comptime` parameter.
    fn names_constant(&self, name: &str) -> bool {
        match self.lookup(name)[..] {
            [Symbol::Variable(id)] => {
                self.declarations.variables[id].kind == VariableKind::Constant
            }
            [Symbol::Local(id)] => self.locals.all[id].syntax.is_comptime,
            _ => false,
        }
    }

    /// Finds an enum that has a variant called `name`. It tries the matched type and then, if the
    /// name is capitalized, every enum in scope.
    fn enum_with_variant(&self, name: &str, matched: Ty<'a>) -> Option<EnumId> {
        let has_variant = |id: EnumId| {
            self.declarations.enums[id]
                .syntax
                .variants
                .iter()
                .any(|variant| variant.name.text == name)
        };
        if let Some((TypeDefinition::Enum(id), _)) = self.declarations.type_definition(matched)
            && has_variant(id)
        {
            return Some(id);
        }
        if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return None;
        }
        let in_scope = self
            .names
            .in_scope(self.scope)
            .flat_map(|(_, symbols)| symbols);
        let candidates = in_scope.filter_map(|&symbol| match symbol {
            Symbol::Enum(id) if has_variant(id) => Some(id),
            _ => None,
        });
        candidates.min()
    }
}
