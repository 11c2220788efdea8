//! Coarse sets of memory bytes and of storage slots.
//!
//! They name no SSA value, so they mean the same in a callee and in its callers.

use std::ops::BitOr;

/// A set of bytes of memory. Each byte below the heap is tracked alone, and the heap as one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
// RENAME MemorySet
pub(crate) struct Area {
    /// One bit for each of the 128 bytes below the heap.
    pub low: u128,
    /// Whether the set includes bytes from address 128 on.
    // RENAME heap
    pub high: bool,
}

impl Area {
    pub(crate) const NONE: Area = Area {
        low: 0,
        high: false,
    };
    pub(crate) const ALL: Area = Area {
        low: u128::MAX,
        high: true,
    };
    pub(crate) const HEAP: Area = Area { low: 0, high: true };

    pub(crate) fn union(self, other: Area) -> Area {
        Area {
            low: self.low | other.low,
            high: self.high || other.high,
        }
    }

    /// Whether the two sets may have a byte in common.
    // RENAME intersects
    pub(crate) fn meets(self, other: Area) -> bool {
        self.low & other.low != 0 || (self.high && other.high)
    }
}

impl BitOr for Area {
    type Output = Area;

    fn bitor(self, other: Area) -> Area {
        self.union(other)
    }
}

/// A set of slots of storage or of transient storage.
#[derive(Clone, Copy, Debug, Default)]
// RENAME SlotSet
pub(crate) struct Slots {
    /// One bit for all the small constant slots that have the same remainder modulo 64.
    small: u64,
    /// Whether the set includes the slots that the compiler derives by hashing.
    hashed: bool,
}

impl Slots {
    pub(crate) const NONE: Slots = Slots {
        small: 0,
        hashed: false,
    };
    pub(crate) const ALL: Slots = Slots {
        small: u64::MAX,
        hashed: true,
    };
    /// The elements of all mappings and dynamic arrays.
    pub(crate) const HASHED: Slots = Slots {
        small: 0,
        hashed: true,
    };

    /// A set that contains this constant slot.
    pub(crate) fn constant(slot: u64) -> Slots {
        Slots {
            small: 1 << (slot % u64::from(u64::BITS)),
            hashed: false,
        }
    }

    pub(crate) fn union(self, other: Slots) -> Slots {
        Slots {
            small: self.small | other.small,
            hashed: self.hashed || other.hashed,
        }
    }

    /// Whether the two sets may have a slot in common.
    // RENAME intersects
    pub(crate) fn meets(self, other: Slots) -> bool {
        self.small & other.small != 0 || (self.hashed && other.hashed)
    }
}

/// A set of bytes of memory together with a set of slots.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaceSet {
    pub memory: Area,
    /// In storage or in transient storage. The function's effects tell which.
    pub slots: Slots,
}

impl PlaceSet {
    pub(crate) const ALL: PlaceSet = PlaceSet {
        memory: Area::ALL,
        slots: Slots::ALL,
    };
}
