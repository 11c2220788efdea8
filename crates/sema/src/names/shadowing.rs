//! The warnings for a declaration that shadows one in an outer scope.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{Ident, Item, Visibility};

use super::{NameTables, OverloadSet, Symbol, next};
use crate::hir::{Declarations, Scope};
use crate::report::Reporter;

/// solc gives these warnings after all imports and before it resolves names.
const PHASE: Phase = Phase::DocstringTags;

impl<'a> NameTables<'a> {
    /// Warns if the `declared` name shadows a built-in or a declaration in `outer`.
    ///
    /// `outer` is the scope around the one that the name is declared in. It is `None` for a name at
    /// the top level of a file.
    pub(crate) fn warn_of_shadowing(
        &self,
        declarations: &Declarations<'a>,
        outer: Option<Scope>,
        declared: Ident,
        report: &mut Reporter,
    ) {
        let Ident { text: name, span } = declared;
        if outer.is_none()
            && declarations.units[span.file].syntax.is_next
            && next::may_shadow_builtin(name)
        {
            return;
        }

        let shadowed = self.find_shadowed(declarations, outer, name);
        let shadows_builtin = match shadowed.first() {
            Some(symbol) => matches!(symbol, Symbol::Builtin(_)),
            // These two built-ins are in no table. solc declares them with the first contract.
            None => matches!(name, "this" | "super") && has_any_contract(declarations),
        };
        if shadows_builtin {
            let message = format!("This hides the built-in `{name}`. Choose another name.");
            report
                .warning(code::SHADOWS_BUILTIN, span, message)
                .during(PHASE);
            return;
        }

        let mut warn = |code, verb, other| {
            let message = format!("This `{name}` {verb} another declaration. Rename one of them.");
            report
                .warning(code, span, message)
                .during(PHASE)
                .note(declarations.span_of(other), "The other is here.");
        };
        // An external function has no unqualified name that could be shadowed, so its warning is
        // a different one.
        let is_external = |symbol| declarations.visibility(symbol) == Visibility::External;
        if let Some(&other) = shadowed.iter().find(|&&symbol| is_external(symbol)) {
            warn(code::SAME_NAME_AS_DECLARATION, "has the name of", other);
        }
        if let Some(&other) = shadowed.iter().find(|&&symbol| !is_external(symbol)) {
            warn(code::SHADOWS_DECLARATION, "hides", other);
        }
    }

    /// The nearest declarations of `name`, from `outer` outwards. Inherited members do not count.
    fn find_shadowed(
        &self,
        declarations: &Declarations<'a>,
        outer: Option<Scope>,
        name: &str,
    ) -> OverloadSet<'a> {
        if let Some(contract) = outer.and_then(|scope| scope.contract)
            && let Some(members) = self.contracts[contract].get(name)
        {
            let own: OverloadSet = members
                .iter()
                .copied()
                .filter(|&symbol| declarations.is_declared_in(symbol, contract))
                .collect();
            if !own.is_empty() {
                return own;
            }
        }
        let in_file = outer.and_then(|scope| self.files.get(scope.file, name));
        in_file
            .or_else(|| self.builtins.get(name))
            .cloned()
            .unwrap_or_default()
    }
}

/// Whether some file has a contract. It reads the syntax, so it works while declarations are still
/// being collected.
fn has_any_contract(declarations: &Declarations) -> bool {
    let mut items = declarations.units.iter().flat_map(|unit| unit.syntax.items);
    items.any(|item| matches!(item, Item::Contract(_)))
}
