//! The names that a declaration may not have.

use ferrosol_source::{Phase, Span, code};
use ferrosol_target::Release;

use crate::report::Reporter;

/// Rejects `this`, `super` and `_` as the name of a declaration, and warns of a name that a later
/// release will make a keyword.
///
/// `is_external` exempts a declaration whose name is part of a contract's external interface.
pub(crate) fn check_reserved_name(
    name: &str,
    span: Span,
    is_external: bool,
    release: Release,
    report: &mut Reporter,
) {
    let is_builtin = matches!(name, "this" | "super");
    if (is_builtin || name == "_") && !is_external {
        let message = format!("The name `{name}` has a meaning of its own. Choose another.");
        report
            .declaration_error(code::RESERVED_NAME, span, message)
            .during(Phase::RegisterDeclarations);
        return;
    }

    let is_future_keyword =
        is_builtin || matches!(name, "at" | "error" | "layout" | "leave" | "transient");
    if is_future_keyword && release >= Release(35) {
        let message = format!("`{name}` will become a keyword. Choose another name.");
        report
            .warning(code::FUTURE_KEYWORD, span, message)
            .during(Phase::SyntaxCheck);
    }
}
