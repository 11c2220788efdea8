//! The variables of one body, and the blocks in which their names hold.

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

#[derive(Default)]
pub(super) struct Locals<'a> {
    pub all: IndexVec<LocalId, Local<'a>>,
    pub is_used: IndexVec<LocalId, bool>,
    /// How many assignments to each have been seen.
    pub writes: IndexVec<LocalId, u32>,
    /// The bindings of each name, innermost last.
    bindings: FxHashMap<&'a str, SmallVec<[NameBinding; 1]>>,
    /// The bound names in order, and where each open block's start among them.
    bound: Vec<&'a str>,
    blocks: Vec<usize>,
}

/// A name belongs to its whole block, but can be used only after its declaration.
#[derive(Clone, Copy)]
struct NameBinding {
    span: Span,
    depth: usize,
    local: Option<LocalId>,
}

impl<'a> Locals<'a> {
    pub(super) fn get(&self, name: &str) -> Option<LocalId> {
        self.bindings
            .get(name)?
            .iter()
            .rev()
            .find_map(|binding| binding.local)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.bound.iter().copied()
    }

    pub(super) fn close_block(&mut self) {
        for name in self.bound.drain(self.blocks.pop().unwrap_or_default()..) {
            self.bindings.get_mut(name).and_then(SmallVec::pop);
        }
    }

    /// Makes a variable of an open block usable.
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
    /// Opens a block that declares `variables`. They can hide other names only if code follows.
    pub(super) fn open_block(
        &mut self,
        variables: impl Iterator<Item = &'a ast::Variable<'a>>,
        has_code: bool,
    ) {
        self.locals.blocks.push(self.locals.bound.len());
        let depth = self.locals.blocks.len();
        for variable in variables.filter(|variable| variable.name.is_some()) {
            let name = variable.name_text();
            let span = variable.span;
            check_reserved_name(
                name,
                span,
                false,
                self.options.target.release,
                &mut self.report,
            );
            let bindings = self.locals.bindings.entry(name).or_default();
            match bindings.last() {
                Some(other) if other.depth == depth => {
                    report_clash(
                        code::ALREADY_DECLARED,
                        name,
                        span,
                        other.span,
                        &mut self.report,
                    )
                    .during(Phase::RegisterDeclarations);
                }
                Some(other) => {
                    let message =
                        format!("This `{name}` hides another declaration. Rename one of them.");
                    self.report
                        .warning(code::SHADOWS_DECLARATION, span, message)
                        .during(Phase::DocstringTags)
                        .note(other.span, "The other is here.");
                }
                None if has_code => self.names.warn_of_shadowing(
                    self.declarations,
                    Some(self.scope),
                    (name, span),
                    &mut self.report,
                ),
                None => {}
            }
            bindings.push(NameBinding {
                span,
                depth,
                local: None,
            });
            self.locals.bound.push(name);
        }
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
