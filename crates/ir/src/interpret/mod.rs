//! Gives any valid IR a meaning, so that a wrong pass shows as a different [`Outcome`].
//!
//! The world is a mock: whatever the code cannot know (old storage, block values, the answers of
//! other contracts, its own bytes) is drawn from a seed. Another contract may re-enter, so a call
//! records the state that it could see and, unless it is static, replaces all of that state.
//! Gas is not counted; budgets of steps and memory stand in for it. [`memory`] checks the promises about memory.

mod compare;
mod machine;
mod memory;
mod work;
mod world;

use std::collections::BTreeMap;

pub use compare::{Difference, Start, Trial, compare};
pub use machine::{evaluate, run};
pub use memory::Layout;

use crate::{Op, U256};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// For the parameters of the function that is run.
    pub arguments: Vec<U256>,
    pub calldata: Vec<u8>,
    /// What memory starts with.
    pub memory: Vec<u8>,
    pub layout: Layout,
    /// Whether the frame may not change the state. An attempt looks like a revert without data, as gas is not counted.
    pub is_static: bool,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Instructions and terminators. In an evaluation, a slow instruction counts as several.
    pub steps: u64,
    pub memory_bytes: usize,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            steps: 20_000,
            memory_bytes: 1 << 16,
        }
    }
}

/// All that can be seen of a run from outside. One that fails leaves no state and no logs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub ending: Ending,
    pub events: Vec<Event>,
    pub changes: Changes,
    /// Empty unless the function returns.
    pub snapshot: Snapshot,
    pub has_objects: bool,
    pub has_read_poison: bool,
}

/// The words of memory when a function returns. `None` stands for poison.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The memory that the function was given, from the zero slot on, and the objects that can still be reached.
    pub reachable: Vec<Option<U256>>,
    /// What it has allocated on the heap. Whether that can be reached is not known.
    pub allocated: Vec<Option<U256>>,
}

impl Snapshot {
    /// Whether `found` has every word on which this snapshot and that of another layout agree.
    fn admits(&self, other_layout: &Snapshot, found: &Snapshot) -> bool {
        let is_open = |words: &[Option<U256>], others: &[Option<U256>], index: usize| {
            words[index].is_none() || others.get(index) != Some(&words[index])
        };
        let keeps_reachable = (0..self.reachable.len()).all(|index| {
            is_open(&self.reachable, &other_layout.reachable, index)
                || found.reachable.get(index) == Some(&self.reachable[index])
        });
        // A pass may free what it has proved dead, and a caller's run shows whether it was.
        let keeps_allocated = self.allocated.iter().zip(&found.allocated).enumerate().all(
            |(index, (word, found))| {
                is_open(&self.allocated, &other_layout.allocated, index)
                    || found.is_none()
                    || found == word
            },
        );
        keeps_reachable && keeps_allocated
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The function returned these values, of which there is at least one.
    Results(Vec<U256>),
    /// By `RETURN`, or with no data by `STOP` or a return of nothing.
    Success(Vec<u8>),
    Revert(Vec<u8>),
    /// An exceptional halt.
    Invalid,
    SelfDestruct(U256),
    OutOfSteps,
    OutOfMemory,
    /// The run broke a promise of the IR, so any outcome is right.
    Undefined(&'static str),
    /// The run read scratch memory after the hash of a slot, which may leave anything there.
    Unspecified,
    /// An evaluation came to an operation that needs a world.
    Outside(Op),
}

/// How an evaluation has failed.
#[derive(Clone, Debug)]
pub struct Halt {
    pub ending: Ending,
    /// The instruction that was running, and then the calls that led there.
    pub stack: Vec<ferrosol_source::Span>,
}

/// A log, or an operation that leaves the frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub op: Op,
    /// Without gas and memory addresses, which a compiler is free to change.
    pub operands: Vec<U256>,
    pub data: Vec<u8>,
    /// What other code could see of the state.
    pub changes: Changes,
}

/// The slots that hold something else than when other code last had the chance to write them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub storage: BTreeMap<U256, U256>,
    pub transient: BTreeMap<U256, U256>,
}

impl Outcome {
    /// Whether an optimized form of the code must give the same outcome.
    pub fn is_binding(&self) -> bool {
        !matches!(
            self.ending,
            Ending::OutOfSteps | Ending::OutOfMemory | Ending::Undefined(_) | Ending::Unspecified
        )
    }

    /// Whether two runs look alike from outside the frame, and give the same results.
    fn acts_like(&self, other: &Outcome) -> bool {
        self.ending == other.ending && self.events == other.events && self.changes == other.changes
    }
}
