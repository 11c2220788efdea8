//! The outcome of an attempt to prove code bounded, and the limit on sizes that the proofs use.

/// No memory, calldata or return data is as large as this many bytes. Gas is below 2^64, and the
/// cost of memory grows with the square of its size.
pub(super) const MAX_SIZE: i128 = 1 << 44;

/// An access to memory, or a use of an address, could not be proved harmless.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unproved;

/// The result of one step of a proof. The first failure ends the proof of the whole function.
pub(super) type BoundsResult<T = ()> = Result<T, Unproved>;

/// Fails the proof unless a condition holds.
pub(super) fn require(condition: bool) -> BoundsResult {
    if condition { Ok(()) } else { Err(Unproved) }
}

/// What a function that passes the proof does that its callers or the back end must know about.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoryHazards {
    /// It may shorten a dynamic array, so two loads of one length may differ.
    pub stores_lengths: bool,
    /// It may read bytes past the free memory pointer that it has not written.
    pub reads_uninitialized: bool,
    /// It may read any address. It is then not bounded, but it still leaves the heap intact.
    pub reads_anywhere: bool,
    /// It may write to any address, spill slots included, on a path that then ends the call.
    pub overwrites_frames: bool,
}
