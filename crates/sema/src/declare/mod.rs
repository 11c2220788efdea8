//! Builds the [`Declarations`](crate::hir::Declarations) of a compilation, in two passes.
//!
//! [`collect()`] gives each declaration outside function bodies an id and a name. Once imports and
//! inheritance have completed the symbol tables, [`resolve()`] gives each its type.
//!
//! All that concerns only the `next` language is in the submodule `next`.

mod collect;
pub(crate) mod documentation;
mod interface;
mod nesting;
mod next;
mod parallel;
mod pragmas;
mod resolve;

pub(crate) use collect::collect;
pub(crate) use resolve::resolve;
