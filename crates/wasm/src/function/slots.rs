//! Allocates the slots that hold a function's wide words.
//!
//! LLVM's SROA pass promotes a slot to registers, and so to Wasm locals, only if its address is
//! never passed to another function. A single call that is not inlined would keep a slot in memory
//! for all its uses. So slots come from two pools, and those of one pool are given to inlined
//! routines alone.
//!
//! Each pool has a free list. A released slot joins it only when the current instruction ends, so
//! the result of a routine never shares a slot with one of its operands:
//!
//! ```text
//! v1 = not v0      allocates %slot1, and releases %slot0, where v0 was
//! v2 = not v1      allocates %slot0 again, and releases %slot1
//! ```

use std::fmt::{self, Display};

use ferrosol_ir::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotPool {
    /// Slots whose addresses may be passed to any routine or function.
    Memory,
    /// Slots that LLVM is to promote to locals.
    Promoted,
}

/// The address of a word. It is displayed as an operand of LLVM.
#[derive(Clone, Copy, Debug)]
pub(super) enum WordAddress {
    /// A slot of the function's own, by its index in its pool.
    Slot(SlotPool, usize),
    /// Where the caller has put an argument.
    Parameter(Value),
    /// Where the caller wants the result with this index.
    Result(usize),
    /// An entry of the module's constant pool.
    Constant(usize),
}

impl WordAddress {
    pub(super) fn is_promoted(self) -> bool {
        matches!(self, WordAddress::Slot(SlotPool::Promoted, _))
    }
}

impl Display for WordAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            WordAddress::Slot(SlotPool::Memory, index) => write!(f, "%slot{index}"),
            WordAddress::Slot(SlotPool::Promoted, index) => write!(f, "%local{index}"),
            WordAddress::Parameter(value) => write!(f, "%{value:?}"),
            WordAddress::Result(index) => write!(f, "%result{index}"),
            WordAddress::Constant(index) => write!(f, "@word{index}"),
        }
    }
}

/// The slots of one function.
#[derive(Default)]
pub(super) struct SlotAllocator {
    memory: PoolState,
    promoted: PoolState,
    /// The slots that become free when the current instruction ends.
    released: Vec<WordAddress>,
}

#[derive(Default)]
struct PoolState {
    /// How many slots the pool has created.
    count: usize,
    /// The indices of the free slots. The last is the next to be used.
    free: Vec<usize>,
}

impl SlotAllocator {
    pub(super) fn allocate(&mut self, pool: SlotPool) -> WordAddress {
        let state = self.state(pool);
        if let Some(index) = state.free.pop() {
            return WordAddress::Slot(pool, index);
        }
        state.count += 1;
        WordAddress::Slot(pool, state.count - 1)
    }

    /// Allocates a slot that lives until the current instruction ends.
    pub(super) fn allocate_temporary(&mut self, pool: SlotPool) -> WordAddress {
        let slot = self.allocate(pool);
        self.release(slot);
        slot
    }

    /// Frees a slot once the current instruction ends. An address that is no slot is ignored.
    pub(super) fn release(&mut self, slot: WordAddress) {
        self.released.push(slot);
    }

    pub(super) fn end_instruction(&mut self) {
        for address in self.released.drain(..) {
            match address {
                WordAddress::Slot(SlotPool::Memory, index) => self.memory.free.push(index),
                WordAddress::Slot(SlotPool::Promoted, index) => self.promoted.free.push(index),
                _ => {}
            }
        }
    }

    /// Every slot that has ever been allocated.
    pub(super) fn all(&self) -> impl Iterator<Item = WordAddress> {
        let slots = |pool, count| (0..count).map(move |index| WordAddress::Slot(pool, index));
        slots(SlotPool::Memory, self.memory.count)
            .chain(slots(SlotPool::Promoted, self.promoted.count))
    }

    fn state(&mut self, pool: SlotPool) -> &mut PoolState {
        match pool {
            SlotPool::Memory => &mut self.memory,
            SlotPool::Promoted => &mut self.promoted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_slot_is_reused_only_after_its_instruction_and_within_its_pool() {
        let mut slots = SlotAllocator::default();
        slots.allocate_temporary(SlotPool::Memory);
        assert_eq!(slots.allocate(SlotPool::Memory).to_string(), "%slot1");

        slots.end_instruction();
        assert_eq!(slots.allocate(SlotPool::Promoted).to_string(), "%local0");
        assert_eq!(slots.allocate(SlotPool::Memory).to_string(), "%slot0");
        assert_eq!(slots.all().count(), 3);
    }
}
