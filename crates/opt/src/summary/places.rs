//! Coarse sets of memory bytes and of storage slots.
//!
//! They name no SSA value, so they mean the same in a callee and in its callers.

use std::ops::BitOr;

/// A set of bytes of memory. Each byte below the heap is tracked alone, and the heap as one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MemorySet {
    /// One bit for each of the 128 bytes below the heap.
    pub low: u128,
    /// Whether the set includes bytes from address 128 on.
    pub heap: bool,
}

impl MemorySet {
    pub(crate) const NONE: MemorySet = MemorySet {
        low: 0,
        heap: false,
    };
    pub(crate) const ALL: MemorySet = MemorySet {
        low: u128::MAX,
        heap: true,
    };
    pub(crate) const HEAP: MemorySet = MemorySet { low: 0, heap: true };

    pub(crate) fn union(self, other: MemorySet) -> MemorySet {
        MemorySet {
            low: self.low | other.low,
            heap: self.heap || other.heap,
        }
    }

    /// Whether the two sets may have a byte in common.
    pub(crate) fn intersects(self, other: MemorySet) -> bool {
        self.low & other.low != 0 || (self.heap && other.heap)
    }
}

impl BitOr for MemorySet {
    type Output = MemorySet;

    fn bitor(self, other: MemorySet) -> MemorySet {
        self.union(other)
    }
}

/// A set of slots of storage or of transient storage.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotSet {
    /// One bit for all the small constant slots that have the same remainder modulo 64.
    small: u64,
    /// Whether the set includes the slots that the compiler derives by hashing.
    hashed: bool,
}

impl SlotSet {
    pub(crate) const NONE: SlotSet = SlotSet {
        small: 0,
        hashed: false,
    };
    pub(crate) const ALL: SlotSet = SlotSet {
        small: u64::MAX,
        hashed: true,
    };
    /// The elements of all mappings and dynamic arrays.
    pub(crate) const HASHED: SlotSet = SlotSet {
        small: 0,
        hashed: true,
    };

    /// A set that contains this constant slot.
    pub(crate) fn constant(slot: u64) -> SlotSet {
        SlotSet {
            small: 1 << (slot % u64::from(u64::BITS)),
            hashed: false,
        }
    }

    pub(crate) fn union(self, other: SlotSet) -> SlotSet {
        SlotSet {
            small: self.small | other.small,
            hashed: self.hashed || other.hashed,
        }
    }

    /// Whether the two sets may have a slot in common.
    pub(crate) fn intersects(self, other: SlotSet) -> bool {
        self.small & other.small != 0 || (self.hashed && other.hashed)
    }
}

/// A set of bytes of memory together with a set of slots.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaceSet {
    pub memory: MemorySet,
    /// In storage or in transient storage. The function's effects tell which.
    pub slots: SlotSet,
}

impl PlaceSet {
    pub(crate) const ALL: PlaceSet = PlaceSet {
        memory: MemorySet::ALL,
        slots: SlotSet::ALL,
    };
}
