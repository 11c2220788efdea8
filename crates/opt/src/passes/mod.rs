//! The passes, and the edits that they share. [`crate::pipeline`] decides their order.
//!
//! A module has the name that the literature gives its transformation. Its opening comment also
//! gives the name that users see in `--passes`, in `--timings` and in the explorer.

pub(crate) mod block_copies;
pub(crate) mod code_hoisting;
pub(crate) mod compact;
pub(crate) mod copy;
pub(crate) mod dead_arguments;
pub(crate) mod dead_code_elimination;
pub(crate) mod dead_store_elimination;
pub(crate) mod early_release;
pub(crate) mod early_returns;
mod edit;
pub(crate) mod ether_check;
pub(crate) mod expand;
pub(crate) mod fold_addresses;
pub(crate) mod heap_start;
pub(crate) mod if_conversion;
pub(crate) mod inline;
pub(crate) mod join_guards;
pub(crate) mod loops;
pub(crate) mod merge_functions;
pub(crate) mod move_endings;
pub(crate) mod pass_slots;
pub(crate) mod peephole;
pub(crate) mod place_objects;
pub(crate) mod reclaim;
pub(crate) mod recursion;
pub(crate) mod redundant_cleanup;
pub(crate) mod redundant_scratch;
pub(crate) mod simplify;
pub(crate) mod simplify_cfg;
pub(crate) mod single_calls;
pub(crate) mod sink;
pub(crate) mod sroa;
pub(crate) mod static_objects;
pub(crate) mod tail_duplication;
