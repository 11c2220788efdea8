//! The checks of the opt-in `next` language (`docs/next.md`), whose codes start at 20000.
//!
//! An audit of classic Solidity can skip this folder. The classic files enter it only through
//! methods whose names start with `next_`, and [`Checker::next_applies`] is the one place that
//! reads the pragma. Without the pragma, such a method is never reached because the parser rejects
//! its syntax, or it finds none of its types and leaves the classic result unchanged.

mod comptime;
mod exhaustiveness;
mod generic_types;
mod headers;
mod hooks;
mod impls;
mod inference;
mod lambdas;
mod linear;
mod matching;
mod operators;
mod pattern_names;
mod placement;

pub(crate) use self::generic_types::{ImplHeader, ResolvedBound};
use super::Checker;
use crate::ty::Ty;

/// The files whose pragma decides whether a rule of `next` applies.
#[derive(Clone, Copy)]
pub(super) enum NextIn<'a> {
    /// Any file of the compilation. A classic file may import the types of `next`, so the rules
    /// about those types apply everywhere.
    AnyFile,
    /// The file that is being checked.
    ThisFile,
    /// The file that declares this type, which decides how its operators work.
    HomeOf(Ty<'a>),
}

impl<'a> Checker<'_, 'a> {
    /// Whether one of `files` has `pragma experimental next`.
    #[inline]
    pub(super) fn next_applies(&self, files: NextIn<'a>) -> bool {
        let declarations = self.declarations;
        let has_pragma = |file: ferrosol_source::FileId| declarations.units[file].syntax.is_next;
        match files {
            NextIn::AnyFile => declarations.has_next,
            NextIn::ThisFile => has_pragma(self.scope.file),
            NextIn::HomeOf(ty) => {
                declarations.has_next
                    && declarations
                        .declaring_scope(ty)
                        .is_some_and(|home| has_pragma(home.file))
            }
        }
    }
}
