//! The local variables of one body, and their block scopes.
//!
//! A name belongs to its whole block for the purpose of clashes and shadowing, but it can be used
//! only after its declaration. So a variable is introduced in two steps: [`Checker::open_block`]
//! binds all names of a block at once, and [`Locals::activate`] makes one of them visible.
//!
//! ```text
//! uint x;
//! {            binds the inner x, and warns that it shadows the outer one
//!     x = 1;   the inner x is not active yet, so this is the outer one
//!     uint x;  activates the inner x
//! }
//! ```

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use crate::hir::{Local, LocalId};
use crate::names::report_clash;
use crate::reserved_names::check_reserved_name;
use crate::ty::Ty;

/// The most names that a cleared table keeps room for.
const MAX_KEPT_BINDINGS: usize = 100;

/// The symbol table for parameters, results and local variables.
#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Every variable that has been activated, including those of closed blocks.
    pub all: IndexVec<LocalId, Local<'a>>,
    /// Whether the code so far has used each variable.
    pub is_used: IndexVec<LocalId, bool>,
    /// The number of assignments to each variable in the code so far.
    pub writes: IndexVec<LocalId, u32>,
    /// The bindings of each name, innermost last.
    bindings: FxHashMap<&'a str, SmallVec<[NameBinding; 1]>>,
    /// The names that the open blocks bind, outermost first.
    bound: Vec<&'a str>,
    /// For each open block, the index in `bound` of its first name.
    block_starts: Vec<usize>,
}

/// One declaration of a name in an open block.
#[derive(Clone, Copy)]
struct NameBinding {
    /// The span of the declaration, which identifies it.
    span: Span,
    /// The number of open blocks around the declaration.
    depth: usize,
    /// The variable, once it has been activated.
    local: Option<LocalId>,
}

impl<'a> Locals<'a> {
    /// Forgets all variables, and keeps the memory for the next body.
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.is_used.clear();
        self.writes.clear();
        self.bindings.clear();
        // Clearing takes time in proportion to the capacity, which one long body could inflate.
        self.bindings.shrink_to(MAX_KEPT_BINDINGS);
        self.bound.clear();
        self.block_starts.clear();
    }

    /// Returns the innermost active variable called `name`.
    pub(super) fn get(&self, name: &str) -> Option<LocalId> {
        self.bindings
            .get(name)?
            .iter()
            .rev()
            .find_map(|binding| binding.local)
    }

    /// Returns the names that the open blocks bind, whether they are active or not.
    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.bound.iter().copied()
    }

    /// Removes the bindings of the innermost open block.
    pub(super) fn close_block(&mut self) {
        let start = self.block_starts.pop().unwrap_or_default();
        for name in self.bound.drain(start..) {
            if let Some(bindings) = self.bindings.get_mut(name) {
                bindings.pop();
            }
        }
    }

    /// Creates the variable for a declaration in an open block, and makes its name visible.
    pub(super) fn activate(&mut self, syntax: &'a ast::Variable<'a>, ty: Ty<'a>) -> LocalId {
        let local = self.all.push(Local {
            syntax,
            ty,
            is_assigned: false,
        });
        self.is_used.push(false);
        self.writes.push(0);
        let bindings = self
            .bindings
            .get_mut(syntax.name_text())
            .into_iter()
            .flatten();
        for binding in bindings.filter(|binding| binding.span == syntax.span) {
            binding.local = Some(local);
        }
        local
    }
}

impl<'a> Checker<'_, 'a> {
    /// Opens a block and binds the names of `variables`. `has_code` is false for a list that no
    /// code can see, whose names therefore do not shadow those of the contract or the file.
    pub(super) fn open_block(
        &mut self,
        variables: impl Iterator<Item = &'a ast::Variable<'a>>,
        has_code: bool,
    ) {
        self.locals.block_starts.push(self.locals.bound.len());
        self.bind_variables(variables, has_code);
    }

    /// Binds the names of `variables` in the innermost block.
    pub(super) fn bind_variables(
        &mut self,
        variables: impl Iterator<Item = &'a ast::Variable<'a>>,
        has_code: bool,
    ) {
        for variable in variables.filter(|variable| variable.name.is_some()) {
            self.bind_name(variable.name_text(), variable.span, has_code);
        }
    }

    /// Binds `name` in the innermost block, and reports if it clashes with or shadows another name.
    fn bind_name(&mut self, name: &'a str, span: Span, has_code: bool) {
        let report = &mut self.report;
        check_reserved_name(name, span, false, self.options.target.release, report);

        let depth = self.locals.block_starts.len();
        let bindings = self.locals.bindings.entry(name).or_default();
        match bindings.last() {
            Some(other) if other.depth == depth => {
                report_clash(code::ALREADY_DECLARED, name, span, other.span, report)
                    .during(Phase::RegisterDeclarations);
                // The name keeps its first meaning.
                return;
            }
            Some(other) => {
                let message =
                    format!("This `{name}` hides another declaration. Rename one of them.");
                report
                    .warning(code::SHADOWS_DECLARATION, span, message)
                    .during(Phase::DocstringTags)
                    .note(other.span, "The other is here.");
            }
            None if has_code => {
                let declared = ast::Ident { text: name, span };
                self.names
                    .warn_of_shadowing(self.declarations, Some(self.scope), declared, report);
            }
            None => {}
        }

        bindings.push(NameBinding {
            span,
            depth,
            local: None,
        });
        self.locals.bound.push(name);
    }

    /// Checks the names in a list of fields or parameters that no code can see.
    pub(super) fn check_distinct_names(
        &mut self,
        variables: impl Iterator<Item = &'a ast::Variable<'a>>,
    ) {
        let outer = std::mem::take(&mut self.locals);
        self.open_block(variables, false);
        self.locals = outer;
    }
}
