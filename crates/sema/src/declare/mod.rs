//! Builds the [`Declarations`](crate::hir::Declarations): first what exists, then the types of it all.

mod collect;
pub(crate) mod documentation;
mod generics;
mod interface;
mod nesting;
mod pragmas;
mod resolve;

pub(crate) use collect::collect;
pub(crate) use resolve::resolve;
