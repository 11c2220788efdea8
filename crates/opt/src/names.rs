//! The names by which users know the optional passes, in `--passes` and in Standard JSON.
//!
//! They stand apart from the table of passes so that the settings, the journal and the passes
//! themselves can refer to a pass without depending on the pipeline.

pub(crate) const SIMPLIFY: &str = "simplify";
pub(crate) const DEAD_STORES: &str = "dead-stores";
pub(crate) const SPLIT_OBJECTS: &str = "split-objects";
pub(crate) const RECLAIM: &str = "reclaim";
pub(crate) const STATIC_OBJECTS: &str = "static-objects";
pub(crate) const FOLD_ADDRESSES: &str = "fold-addresses";
pub(crate) const PASS_SLOTS: &str = "pass-slots";
pub(crate) const REUSE_SCRATCH: &str = "reuse-scratch";
pub(crate) const UNROLL: &str = "unroll";
pub(crate) const HOIST: &str = "hoist";
pub(crate) const HOIST_COMMON: &str = "hoist-common";
pub(crate) const STEP_POINTERS: &str = "step-pointers";
pub(crate) const DUPLICATE_TAILS: &str = "duplicate-tails";
pub(crate) const EARLY_RETURNS: &str = "early-returns";
pub(crate) const SINK: &str = "sink";
pub(crate) const IF_CONVERSION: &str = "if-conversion";
pub(crate) const PEEPHOLE: &str = "peephole";
pub(crate) const BLOCK_COPIES: &str = "block-copies";
pub(crate) const JOIN_GUARDS: &str = "join-guards";
pub(crate) const INLINE: &str = "inline";
pub(crate) const SPECIALIZE: &str = "specialize";
pub(crate) const SIGNATURES: &str = "signatures";
pub(crate) const MERGE_FUNCTIONS: &str = "merge-functions";
pub(crate) const MOVE_ENDINGS: &str = "move-endings";
pub(crate) const HEAP_START: &str = "heap-start";
pub(crate) const ETHER_CHECK: &str = "ether-check";

/// The names of the passes that can be turned off.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    [
        SIMPLIFY,
        DEAD_STORES,
        SPLIT_OBJECTS,
        RECLAIM,
        STATIC_OBJECTS,
        FOLD_ADDRESSES,
        PASS_SLOTS,
        REUSE_SCRATCH,
        UNROLL,
        HOIST,
        HOIST_COMMON,
        STEP_POINTERS,
        DUPLICATE_TAILS,
        EARLY_RETURNS,
        SINK,
        IF_CONVERSION,
        PEEPHOLE,
        BLOCK_COPIES,
        JOIN_GUARDS,
        INLINE,
        SPECIALIZE,
        SIGNATURES,
        MERGE_FUNCTIONS,
        MOVE_ENDINGS,
        HEAP_START,
        ETHER_CHECK,
    ]
    .into_iter()
}
