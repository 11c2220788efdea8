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

    /// Whether every byte of the other set is in this one.
    pub(crate) fn contains(self, other: MemorySet) -> bool {
        self.union(other) == self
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
///
/// A slot that the compiler derives by hashing is known by its *shape*: the declared slot at the
/// root of its chain of hashes, and the offset that is added to the last hash. For a mapping of
/// structs, these tell the variable and the field.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotSet {
    /// One bit for all the small constant slots that have the same remainder modulo 64.
    small: u64,
    /// One row for all the roots, and in it one bit for all the offsets, that have the same
    /// remainder modulo 16.
    hashed: [u16; ROOT_CLASSES],
}

const ROOT_CLASSES: usize = 16;

impl SlotSet {
    pub(crate) const NONE: SlotSet = SlotSet {
        small: 0,
        hashed: [0; ROOT_CLASSES],
    };
    pub(crate) const ALL: SlotSet = SlotSet {
        small: u64::MAX,
        hashed: [u16::MAX; ROOT_CLASSES],
    };

    /// A set that contains the slots of this shape. Without a root, they may have any.
    pub(crate) fn hashed(root: Option<u64>, offset: u64) -> SlotSet {
        let row = 1 << (offset % u64::from(u16::BITS));
        let mut set = SlotSet::NONE;
        match root {
            Some(root) => set.hashed[(root % ROOT_CLASSES as u64) as usize] = row,
            None => set.hashed.fill(row),
        }
        set
    }

    /// A set that contains this constant slot.
    pub(crate) fn constant(slot: u64) -> SlotSet {
        SlotSet {
            small: 1 << (slot % u64::from(u64::BITS)),
            ..SlotSet::NONE
        }
    }

    pub(crate) fn union(self, other: SlotSet) -> SlotSet {
        SlotSet {
            small: self.small | other.small,
            hashed: std::array::from_fn(|row| self.hashed[row] | other.hashed[row]),
        }
    }

    /// Whether the two sets may have a slot in common.
    pub(crate) fn intersects(self, other: SlotSet) -> bool {
        let mut rows = self.hashed.iter().zip(other.hashed);
        self.small & other.small != 0 || rows.any(|(a, b)| a & b != 0)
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
