//! Stacks that grow on demand.
//!
//! Every recursion whose depth depends on the input passes through [`with_stack`]. A recursion that
//! a small constant bounds, such as that over the nesting of one type, fits in the reserve and does
//! not need to.

/// The size of a thread's stack, and of each further segment.
pub const STACK_BYTES: usize = 16 << 20;
/// How much stack must be left for the work between one check and the next.
#[cfg(not(target_family = "wasm"))]
const RESERVE_BYTES: usize = 4 << 20;

/// Runs one level of a recursion. If little stack is left, it runs on a new segment.
#[cfg(not(target_family = "wasm"))]
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE_BYTES, STACK_BYTES, work)
}

/// Runs one level of a recursion. In WebAssembly the engine owns the call stack, so it cannot grow,
/// and the engine reports an overflow to the host.
#[cfg(target_family = "wasm")]
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}
