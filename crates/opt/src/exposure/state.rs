//! What an assembly block has done to memory so far, on every path from its start.
//!
//! Nothing is carried from one assembly block to the next. Solidity code may run between them, and
//! what that leaves in unallocated memory differs from what solc's code leaves there.

use std::ops::Range;

use ferrosol_ir::tuning::analysis::MAX_TRACKED_WRITES;
use ferrosol_ir::{Inst, Op, U256};

use super::interval::{self, Interval};
use super::linear::LinearForm;
use super::values::{AddressBase, SymbolicValue};

/// The scratch space, which Solidity code may overwrite at any time.
pub(super) const SCRATCH: Range<i128> = 0..Op::FREE_POINTER as i128;
/// The word that holds the free memory pointer.
pub(super) const FREE_POINTER_WORD: Range<i128> = SCRATCH.end..Op::ZERO_SLOT as i128;
/// The word that Solidity keeps at zero, and uses for every empty array.
pub(super) const ZERO_SLOT_WORD: Range<i128> = FREE_POINTER_WORD.end..Op::HEAP_BASE as i128;
/// The bytes of the free memory pointer that may be other than zero. Six bytes hold any address
/// that there is enough gas to reach.
pub(super) const POINTER_BYTES: Range<i128> = FREE_POINTER_WORD.end - 6..FREE_POINTER_WORD.end;

/// A set with one bit for each of the 128 bytes below the heap that lie in a range.
fn low_bytes(range: Range<i128>) -> u128 {
    let bytes_from = |address: i128| {
        u128::MAX
            .checked_shl(address.clamp(0, 128) as u32)
            .unwrap_or(0)
    };
    bytes_from(range.start) & !bytes_from(range.end)
}

/// A word of unallocated memory that is known to hold a number. It may become an array's length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct StoredNumber {
    /// The offset from the free memory pointer at the start of the block.
    pub offset: LinearForm,
    pub number: LinearForm,
}

/// The abstract state of memory at one point within an assembly block.
///
/// Offsets count from where the free memory pointer was at the start of the block.
#[derive(Clone, Debug)]
pub(super) struct AssemblyState {
    /// The marker that began the block.
    begin: Inst,
    /// The last address that was stored as the free memory pointer. It is never below where the
    /// block found the pointer.
    pub free_pointer: SymbolicValue,
    /// The bytes of the free memory pointer and of the zero slot that may differ from what Solidity
    /// expects.
    clobbered: u128,
    /// The bytes of those two words that surely hold part of a number, and so no part of an
    /// address.
    surely_overwritten: u128,
    /// Whether any address may have been written, so that the call must end before Solidity code
    /// runs again.
    pub must_halt: bool,
    /// The bytes that have surely been written. They are offsets, or absolute addresses once
    /// `must_halt` is set.
    pub initialized: Vec<Interval>,
    /// The numbers that have been stored in unallocated memory, and not overwritten since.
    pub stored_numbers: Vec<StoredNumber>,
    /// The offsets that have become objects.
    pub new_objects: Vec<Interval>,
    /// The size of the return data. It is `None` until it is read, and again after each call.
    pub return_data_size: Option<LinearForm>,
}

impl AssemblyState {
    /// The state at the marker that begins a block.
    pub(super) fn new(begin: Inst) -> AssemblyState {
        let base = AddressBase::FreePointer(begin);
        AssemblyState {
            begin,
            free_pointer: SymbolicValue::Address(base, LinearForm::constant(0)),
            clobbered: 0,
            surely_overwritten: 0,
            must_halt: false,
            initialized: Vec::new(),
            stored_numbers: Vec::new(),
            new_objects: Vec::new(),
            return_data_size: None,
        }
    }

    /// The base of the addresses that this block derives from the free memory pointer.
    pub(super) fn free_base(&self) -> AddressBase {
        AddressBase::FreePointer(self.begin)
    }

    /// Whether a range below the heap holds what Solidity expects there.
    pub(super) fn is_intact(&self, range: Range<i128>) -> bool {
        !self.must_halt && self.clobbered & low_bytes(range) == 0
    }

    /// The absolute addresses whose contents do not depend on the layout of the heap.
    pub(super) fn readable_addresses(&self) -> Vec<Interval> {
        let mut readable = vec![
            Interval::fixed(0..POINTER_BYTES.start),
            Interval::fixed(ZERO_SLOT_WORD),
        ];
        if low_bytes(POINTER_BYTES) & !self.surely_overwritten == 0 {
            readable.push(Interval::fixed(POINTER_BYTES));
        }
        if self.must_halt {
            readable.extend_from_slice(&self.initialized);
        }
        readable
    }

    /// Records that an address has been stored as the free memory pointer.
    pub(super) fn set_free_pointer(&mut self, pointer: SymbolicValue) {
        let bytes = low_bytes(FREE_POINTER_WORD);
        self.clobbered &= !bytes;
        self.surely_overwritten &= !bytes;
        self.free_pointer = pointer;
    }

    /// Records that an interval has surely been written.
    pub(super) fn add_initialized(&mut self, interval: Interval) {
        if let Some(last) = self.initialized.last_mut()
            && last.end == interval.start
        {
            last.end = interval.end;
            return;
        }
        if self.initialized.len() == MAX_TRACKED_WRITES {
            self.initialized.remove(0);
        }
        self.initialized.push(interval);
    }

    /// Records that bytes below the heap may have been written with numbers. A `must_write` surely
    /// writes all of them.
    pub(super) fn clobber_low_bytes(&mut self, range: Range<i128>, must_write: bool) {
        let bytes = low_bytes(range) & !low_bytes(SCRATCH);
        self.clobbered |= bytes;
        if must_write {
            self.surely_overwritten |= bytes;
        }
    }

    /// Records that any object may have been overwritten.
    pub(super) fn clobber_heap(&mut self) {
        if !self.must_halt {
            self.must_halt = true;
            self.initialized.clear();
            self.stored_numbers.clear();
        }
    }

    /// Records that a constant has been stored at an absolute address. Its zero bytes restore the
    /// bytes that Solidity keeps at zero.
    pub(super) fn restore_zeros(&mut self, start: i128, word: U256) {
        for (byte, address) in word.to_be_bytes::<32>().into_iter().zip(start..) {
            if byte == 0 && !POINTER_BYTES.contains(&address) {
                self.clobbered &= !low_bytes(address..address + 1);
            }
        }
    }

    /// Keeps only what also holds on another path.
    pub(super) fn join(&mut self, other: &AssemblyState) {
        if self.free_pointer != other.free_pointer {
            self.free_pointer = SymbolicValue::Unknown;
        }
        self.clobbered |= other.clobbered;
        self.surely_overwritten &= other.surely_overwritten;
        // Offsets cannot be compared with absolute addresses.
        self.initialized = if self.must_halt == other.must_halt {
            interval::intersect(&self.initialized, &other.initialized)
        } else {
            Vec::new()
        };
        self.must_halt |= other.must_halt;
        self.stored_numbers
            .retain(|stored| other.stored_numbers.contains(stored));
        if self.return_data_size != other.return_data_size {
            self.return_data_size = None;
        }
    }

    /// Forgets what an iteration of a loop may change. Bytes that are initialized stay so.
    pub(super) fn enter_loop(&mut self) {
        self.stored_numbers.clear();
        self.return_data_size = None;
    }

    /// Whether this state, at the end of an iteration, satisfies all that the loop's header
    /// assumes.
    pub(super) fn implies(&self, header: &AssemblyState) -> bool {
        self.free_pointer == header.free_pointer
            && self.must_halt == header.must_halt
            && self.clobbered & !header.clobbered == 0
            && header.surely_overwritten & !self.surely_overwritten == 0
    }
}
