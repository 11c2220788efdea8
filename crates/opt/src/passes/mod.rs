//! The passes. `pipeline` has the order in which they run.

pub(crate) mod copy;
pub(crate) mod dead_code;
pub(crate) mod dead_storage_stores;
pub(crate) mod dead_stores;
pub(crate) mod early_release;
pub(crate) mod endings;
pub(crate) mod expand;
pub(crate) mod frames;
pub(crate) mod guards;
pub(crate) mod heap_start;
pub(crate) mod inline;
pub(crate) mod loops;
pub(crate) mod merge_functions;
pub(crate) mod place;
pub(crate) mod reclaim;
pub(crate) mod returns;
pub(crate) mod scalars;
pub(crate) mod signatures;
pub(crate) mod simplify;
pub(crate) mod sink;
pub(crate) mod tidy;
