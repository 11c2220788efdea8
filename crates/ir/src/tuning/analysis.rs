//! How far the optimizer's analyses look before they give up. Giving up is always sound.

// Values and aliasing.

/// Through how many operations a condition is followed to learn about its operands. A larger
/// value learns more from compound conditions.
pub const MAX_CONDITION_DEPTH: u32 = 6;

/// Through how many upper bounds, each of the one before, a comparison is decided. A larger
/// value removes more bounds checks.
pub const MAX_BOUND_STEPS: usize = 3;

/// Through how many additions an address is followed to its allocation. A larger value shows
/// more accesses to memory to be disjoint.
pub const MAX_PROVENANCE_DEPTH: u32 = 3;

/// Through how many nested mappings two storage slots are compared. A larger value shows more
/// slots to differ.
pub const MAX_MAPPING_DEPTH: u32 = 4;

/// How many instructions and blocks a call on constants may run at compile time. A larger value
/// folds longer loops.
pub const MAX_EVALUATION_STEPS: u32 = 2000;

/// How many calls may be nested within a call that runs at compile time. A larger value folds
/// deeper recursion.
pub const MAX_EVALUATION_DEPTH: u32 = 8;

/// How many live values the estimate of stack pressure counts. Far fewer already rule out
/// inlining, so a larger value only takes time. It must fit a `u8`.
pub const MAX_COUNTED_PRESSURE: usize = 64;

/// Bit-width inference rounds widths up to a multiple of this many bits. A larger value needs
/// fewer iterations, and finds fewer narrow values.
pub const WIDENING_STEP_BITS: usize = 16;

/// After this many iterations of bit-width inference, whatever must still grow becomes a whole
/// word. A larger value finds narrow values along longer chains of calls.
pub const MAX_GRADUAL_WIDENINGS: usize = 8;

// The exposure analysis. A larger limit proves more assembly bounded, and takes more time.

/// In how many levels of Solidity callers a failed proof is tried again.
pub const MAX_CALLER_DEPTH: u8 = 3;

/// The most instructions of a callee that is inlined only for the bounds that it may show.
pub const MAX_HELPER_INSTS: usize = 24;

/// How many instructions may be inlined into one function for its proof.
pub const MAX_INLINED_FOR_PROOF: usize = 3000;

/// How many additions may lie between an induction variable and its next value.
pub const MAX_INDUCTION_ADDITIONS: usize = 8;

/// How many written intervals of memory are remembered in an assembly block. The oldest is
/// forgotten first.
pub const MAX_TRACKED_WRITES: usize = 48;

/// How many known inequalities the proof of one inequality may combine.
pub const MAX_PROOF_DEPTH: u32 = 5;

/// How many eliminations the proof of one inequality may try.
pub const MAX_PROOF_STEPS: u32 = 400;
