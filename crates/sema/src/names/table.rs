//! The symbol table of one scope, and the rule for which declarations may share a name in it.

use ferrosol_source::{ErrorCode, Span, code};
use ferrosol_syntax::ast::Ident;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::symbol::Symbol;
use crate::hir::Declarations;
use crate::report::{DiagnosticBuilder, Reporter};

/// The declarations that share one name. Only overloaded functions and events have more than one.
pub(crate) type OverloadSet<'a> = SmallVec<[Symbol<'a>; 1]>;

/// The names of one scope, in the order in which they were added.
pub(crate) type SymbolTable<'a> = IndexMap<&'a str, OverloadSet<'a>, FxBuildHasher>;

impl<'a> Declarations<'a> {
    /// Adds a name that is declared or imported at `name.span`. Returns `false` if it has reported
    /// a clash instead.
    pub(crate) fn declare(
        &self,
        table: &mut SymbolTable<'a>,
        name: Ident<'a>,
        symbol: Symbol<'a>,
        report: &mut Reporter,
    ) -> bool {
        let Err(other) = self.try_declare(table, name.text, symbol) else {
            return true;
        };
        let other = self.span_of(other);
        report_clash(code::ALREADY_DECLARED, name.text, name.span, other, report);
        false
    }

    /// Adds a name to a table, or returns the declaration that it clashes with.
    ///
    /// Adding the same symbol again has no effect, since it may be imported along several paths.
    pub(super) fn try_declare(
        &self,
        table: &mut SymbolTable<'a>,
        name: &'a str,
        symbol: Symbol<'a>,
    ) -> Result<(), Symbol<'a>> {
        let known = table.entry(name).or_default();
        if known.contains(&symbol) {
            return Ok(());
        }
        // The declarations of a set are all of one kind, so the first stands for them all.
        if let Some(&other) = known.first()
            && !self.can_overload(symbol, other)
        {
            return Err(other);
        }
        known.push(symbol);
        Ok(())
    }

    /// Whether two declarations may share a name. Their parameters are compared later, once types
    /// are known.
    fn can_overload(&self, first: Symbol<'a>, second: Symbol<'a>) -> bool {
        match (first, second) {
            (Symbol::Function(_), Symbol::Function(_)) => {
                !self.is_modifier(first) && !self.is_modifier(second)
            }
            (Symbol::Event(_), Symbol::Event(_)) => true,
            _ => false,
        }
    }
}

/// Reports two declarations of one name. The error is at the later of them if they are in one
/// file, and otherwise at `span`.
pub(crate) fn report_clash<'r>(
    code: ErrorCode,
    name: &str,
    span: Span,
    other: Span,
    report: &'r mut Reporter,
) -> DiagnosticBuilder<'r> {
    let (first, second) = if span.file == other.file && span.start < other.start {
        (span, other)
    } else {
        (other, span)
    };
    let message = format!("`{name}` is already declared. Rename one of the two.");
    report
        .declaration_error(code, second, message)
        .note(first, "The other declaration is here.")
}
