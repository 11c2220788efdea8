//! The points-to sets of escape analysis.

use std::ops::{BitOr, BitOrAssign};

/// So many parameters are told apart. Any further ones share the bits of the last of these.
const MAX_PARAMETERS: usize = 31;

/// A set of places that an address may come from.
///
/// Bit 0 is [`Self::FRESH`] and bit 1 is [`Self::OTHER`]. Then each parameter has two bits: one for
/// its own value, and one for all that can be loaded through it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AddressSources(u64);

impl AddressSources {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u64::MAX);
    /// An allocation by the code under analysis, or the memory past the free memory pointer.
    pub(crate) const FRESH: Self = Self(1);
    /// Anything else. A value without this source is surely the address of fresh memory.
    pub(crate) const OTHER: Self = Self(2);

    /// The first bit of every parameter.
    const PARAMETER_BITS: u64 = 0x5555_5555_5555_5554;
    /// The second bit of every parameter.
    const REACHABLE_BITS: u64 = Self::PARAMETER_BITS << 1;

    /// The value of the parameter at `index`.
    pub(crate) fn parameter(index: usize) -> Self {
        Self(4 << (2 * index.min(MAX_PARAMETERS - 1)))
    }

    /// All that can be loaded, in one step or in several, through the parameters in this set.
    pub(crate) fn reachable_from_parameters(self) -> Self {
        Self((self.0 & Self::PARAMETER_BITS) << 1 | self.0 & Self::REACHABLE_BITS)
    }

    /// The sources that do not refer to a parameter.
    pub(crate) fn without_parameters(self) -> Self {
        Self(self.0 & (Self::FRESH.0 | Self::OTHER.0))
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn may_be_fresh(self) -> bool {
        self.intersects(Self::FRESH)
    }

    pub(crate) fn is_surely_fresh(self) -> bool {
        !self.intersects(Self::OTHER)
    }
}

impl BitOr for AddressSources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for AddressSources {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
