//! The analyses that passes consult, and two utilities that keep a function in SSA form.
//!
//! | Subject | Modules |
//! |---|---|
//! | Values | [`environment`], [`evaluate`], [`known_addresses`], [`widths`] |
//! | Aliasing | [`memory`], [`storage`], [`escape`], [`object_uses`] |
//! | Stores that may be removed | [`liveness`], [`live_memory`], [`static_calls`] |
//! | Function summaries | [`summarize`], [`mod_ref`], [`pressure`], [`size`] |
//! | Rewriting | [`ssa`], [`uses`] |

pub(crate) mod environment;
pub(crate) mod escape;
pub(crate) mod evaluate;
pub(crate) mod known_addresses;
pub(crate) mod live_memory;
pub(crate) mod liveness;
pub(crate) mod memory;
pub(crate) mod mod_ref;
pub(crate) mod object_uses;
mod pressure;
pub(crate) mod size;
pub(crate) mod ssa;
pub(crate) mod static_calls;
pub(crate) mod storage;
mod summarize;
mod uses;
pub(crate) mod widths;

pub(crate) use uses::{Replacements, use_counts};

pub(crate) use crate::lattice::LatticeValue;
pub(crate) use crate::summary::FunctionSummary;
