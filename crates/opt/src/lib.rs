//! The optimizer. It knows the IR and the cost model, and nothing of the front end.
//!
//! [`prepare`] improves each function once for all the objects that share it. [`finish`] then
//! takes one object's functions to the word level. With the optimizer off, both run only the
//! passes that the back end needs.

mod analysis;
mod body;
mod exposure;
mod forced_inlining;
mod journal;
mod lattice;
mod passes;
mod pipeline;
mod rules;
mod settings;
mod summary;

pub use analysis::widths::{Widths, widths};
pub use exposure::find_exposure;
pub use forced_inlining::check_forced_inlining;
pub use journal::{Change, Decision, Entries, Journal};
pub use passes::expand::can_expand;
pub use pipeline::{Shared, finish, optimize_module, pass_names, prepare};
pub use settings::{PassSelection, Settings};
