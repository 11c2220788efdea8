//! The places of a function's wide words.
//!
//! LLVM turns a slot into locals only if its address is never passed to another function. So slots come from two
//! pools, and those of one are given to inlined routines alone.

use std::fmt::{self, Display};

use ferrosol_ir::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pool {
    Memory,
    /// For the slots that are to become locals.
    Promoted,
}

/// The address of a word. It is shown as an operand of LLVM.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Address {
    Slot(Pool, usize),
    /// One that the caller gives, to read from or to write to.
    Parameter(Value),
    Result(usize),
    Constant(usize),
}

impl Address {
    pub(crate) fn is_promoted(self) -> bool {
        matches!(self, Address::Slot(Pool::Promoted, _))
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Address::Slot(Pool::Memory, index) => write!(f, "%slot{index}"),
            Address::Slot(Pool::Promoted, index) => write!(f, "%local{index}"),
            Address::Parameter(value) => write!(f, "%{value:?}"),
            Address::Result(index) => write!(f, "%result{index}"),
            Address::Constant(index) => write!(f, "@word{index}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Slots {
    /// Both by pool.
    counts: [usize; 2],
    free: [Vec<usize>; 2],
    /// The slots that are free again after the current instruction.
    released: Vec<Address>,
}

impl Slots {
    pub(crate) fn take(&mut self, pool: Pool) -> Address {
        let index = self.free[pool as usize].pop().unwrap_or_else(|| {
            self.counts[pool as usize] += 1;
            self.counts[pool as usize] - 1
        });
        Address::Slot(pool, index)
    }

    pub(crate) fn take_temporary(&mut self, pool: Pool) -> Address {
        let slot = self.take(pool);
        self.release(slot);
        slot
    }

    pub(crate) fn release(&mut self, slot: Address) {
        self.released.push(slot);
    }

    pub(crate) fn end_instruction(&mut self) {
        for address in self.released.drain(..) {
            if let Address::Slot(pool, index) = address {
                self.free[pool as usize].push(index);
            }
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Address> {
        let of = |pool: Pool| {
            (0..self.counts[pool as usize]).map(move |index| Address::Slot(pool, index))
        };
        of(Pool::Memory).chain(of(Pool::Promoted))
    }
}
