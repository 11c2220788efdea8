//! What an assembly block has done to memory so far, on every path from its start.
//!
//! Nothing is carried from one block to the next: Solidity code may run between them, and what that leaves in
//! unallocated memory differs from solc.

use std::ops::Range;

use ferrosol_ir::{Inst, Op, U256};

use super::linear::Linear;
use super::prover::Prover;
use super::values::{Base, Word};

/// The bytes of the free memory pointer that may be other than zero.
pub(super) const POINTER_BYTES: Range<i128> = Op::ZERO_SLOT as i128 - 6..Op::ZERO_SLOT as i128;
/// Older writes are forgotten, which bounds the cost of a read.
const MAX_WRITES: usize = 48;

/// A set of bytes below the heap.
pub(super) fn low_bytes(range: Range<i128>) -> u128 {
    let from = |address: i128| {
        u128::MAX
            .checked_shl(address.clamp(0, 128) as u32)
            .unwrap_or(0)
    };
    from(range.start) & !from(range.end)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub start: Linear,
    pub end: Linear,
}

impl Interval {
    pub(super) fn fixed(range: Range<i128>) -> Interval {
        Interval {
            start: Linear::constant(range.start),
            end: Linear::constant(range.end),
        }
    }

    pub(super) fn is_disjoint(&self, other: &Interval, prover: &Prover) -> bool {
        prover.at_most(&self.end, &other.start) || prover.at_most(&other.end, &self.start)
    }

    /// Whether every byte is proved to lie in one of `parts`.
    pub(super) fn is_covered(&self, parts: &[Interval], prover: &Prover) -> bool {
        let mut unused: Vec<&Interval> = parts.iter().collect();
        // All bytes from the start up to here are covered.
        let mut reached = &self.start;
        while !prover.at_most(&self.end, reached) {
            let mut touching =
                (0..unused.len()).filter(|&index| prover.at_most(&unused[index].start, reached));
            if touching
                .clone()
                .any(|index| prover.at_most(&self.end, &unused[index].end))
            {
                return true;
            }
            let Some(next) = touching.find(|&index| prover.at_most(reached, &unused[index].end))
            else {
                return false;
            };
            reached = &unused.remove(next).end;
        }
        true
    }
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// The instruction that began the block.
    pub begin: Inst,
    /// What was last stored as the free memory pointer. It is never below where the block found it.
    pub free_pointer: Word,
    /// The bytes of the free memory pointer and of the zero slot that may not hold what Solidity expects.
    pub dirty: u128,
    /// The bytes of the free memory pointer that surely hold part of a number, and so no part of an address.
    pub overwritten: u128,
    /// Whether any address may have been written, so that the call must end before Solidity code runs again.
    pub must_end: bool,
    /// The bytes that have surely been written: as offsets from the free memory pointer, or as addresses once the
    /// call must end.
    pub written: Vec<Interval>,
    /// The offsets from the free memory pointer at which a known number lies, with that number.
    pub numbers: Vec<(Linear, Linear)>,
    /// The offsets from the free memory pointer that have become objects.
    pub claimed: Vec<Interval>,
    /// `None` until it is read, and after a call.
    pub return_data_size: Option<Linear>,
}

impl State {
    pub(super) fn new(begin: Inst) -> State {
        State {
            begin,
            free_pointer: Word::Address(Base::Free(begin), Linear::constant(0)),
            dirty: 0,
            overwritten: 0,
            must_end: false,
            written: Vec::new(),
            numbers: Vec::new(),
            claimed: Vec::new(),
            return_data_size: None,
        }
    }

    /// Whether Solidity's own words below the heap are as it expects them, within a range of addresses.
    pub(super) fn is_intact(&self, range: Range<u32>) -> bool {
        !self.must_end && self.dirty & low_bytes(range.start.into()..range.end.into()) == 0
    }

    pub(super) fn add_written(&mut self, interval: Interval) {
        if let Some(last) = self.written.last_mut()
            && last.end == interval.start
        {
            last.end = interval.end;
            return;
        }
        if self.written.len() == MAX_WRITES {
            self.written.remove(0);
        }
        self.written.push(interval);
    }

    /// Notes that bytes below the heap may have been written with numbers, and surely so if `is_sure`.
    pub(super) fn write_low(&mut self, range: Range<i128>, is_sure: bool) {
        let bytes = low_bytes(range) & !low_bytes(0..Op::FREE_POINTER.into());
        self.dirty |= bytes;
        if is_sure {
            self.overwritten |= bytes;
        }
    }

    /// Notes that a word below the heap holds a constant. Its zeros restore the bytes that Solidity keeps at zero.
    pub(super) fn restore_zeros(&mut self, address: i128, word: U256) {
        for (byte, address) in word.to_be_bytes::<32>().into_iter().zip(address..) {
            if byte == 0 && !POINTER_BYTES.contains(&address) {
                self.dirty &= !low_bytes(address..address + 1);
            }
        }
    }

    /// Keeps what holds on the path of `other` too.
    pub(super) fn join(&mut self, other: &State) {
        if self.free_pointer != other.free_pointer {
            self.free_pointer = Word::Unknown;
        }
        self.dirty |= other.dirty;
        self.overwritten &= other.overwritten;
        self.written = if self.must_end == other.must_end {
            common(&self.written, &other.written)
        } else {
            Vec::new()
        };
        self.must_end |= other.must_end;
        self.numbers.retain(|entry| other.numbers.contains(entry));
        if self.return_data_size != other.return_data_size {
            self.return_data_size = None;
        }
    }

    /// Forgets what an iteration of a loop may change. Bytes that have been written stay so.
    pub(super) fn enter_loop(&mut self) {
        self.numbers.clear();
        self.return_data_size = None;
    }

    /// Whether all that `header` assumes at the start of an iteration still holds at its end.
    pub(super) fn preserves(&self, header: &State) -> bool {
        self.free_pointer == header.free_pointer
            && self.must_end == header.must_end
            && self.dirty & !header.dirty == 0
            && header.overwritten & !self.overwritten == 0
    }
}

/// Intervals that lie within one of each list.
fn common(first: &[Interval], second: &[Interval]) -> Vec<Interval> {
    let mut both = Vec::new();
    for interval in first {
        let Some(other) = second.iter().find(|other| other.start == interval.start) else {
            continue;
        };
        match (&other.end - &interval.end).as_constant() {
            Some(0..) => both.push(interval.clone()),
            Some(_) => both.push(other.clone()),
            None => {}
        }
    }
    both
}
