//! Stacks that grow on demand.
//!
//! Every recursion whose depth the input decides passes through [`with_stack`]. One that a small constant bounds, such
//! as the nesting of one type, fits in the reserve and need not.

/// The size of a thread's stack, and of each further segment.
pub const STACK_BYTES: usize = 16 << 20;
/// What must be left for the work up to the next check.
const RESERVE_BYTES: usize = 4 << 20;

/// Runs one level of a recursion, on a new segment of stack if little of the current one is left.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE_BYTES, STACK_BYTES, work)
}
