//! What passes need to know, computed without changing the code.

pub(crate) mod escape;
pub(crate) mod evaluate;
pub(crate) mod fact;
pub(crate) mod knowledge;
pub(crate) mod live_memory;
pub(crate) mod liveness;
pub(crate) mod memory;
pub(crate) mod mod_ref;
mod pressure;
pub(crate) mod size;
pub(crate) mod ssa;
pub(crate) mod static_calls;
pub(crate) mod storage;
mod summary;
mod uses;
pub(crate) mod widths;

pub(crate) use fact::Fact;
pub(crate) use summary::Summary;
pub(crate) use uses::{Replacements, use_counts};
