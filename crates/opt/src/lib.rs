//! The optimizer. It knows the IR and the cost model, and nothing of the front end.
//!
//! [`prepare`] optimizes each function once for all the objects that share it. [`finish`] then
//! optimizes one object's functions together, and takes them to the word level. With the optimizer
//! off, both run only the passes that the back end needs.
//!
//! To read the crate, start with the table of passes in `pipeline/table.rs`.

mod analysis;
mod body;
mod call_mix;
mod exposure;
mod forced_inlining;
mod journal;
mod lattice;
mod names;
mod passes;
mod pipeline;
mod rules;
mod settings;
mod summary;

pub use analysis::widths::{Widths, infer_widths};
pub use exposure::find_exposure;
pub use forced_inlining::check_forced_inlining;
pub use journal::{Decision, Journal, JournalEntries, PassChange};
pub use names::pass_names;
pub use passes::expand::can_expand;
pub use passes::inline::InlineChoice;
pub use pipeline::{PreparedSummaries, finish, inline_choices, optimize_module, prepare};
pub use settings::{InlineOverride, OptimizerSettings, PassSelection};
