//! The reference interpreter. It gives any valid IR a meaning, so that a wrong pass shows as a
//! different [`Outcome`]. It also evaluates expressions at compile time.
//!
//! The world is a mock. Whatever the code cannot know is drawn from a seed: old storage, the
//! block's values, the answers of other contracts, and its own bytes. Another contract may
//! re-enter, so a call records the state that the callee could see. Unless it is static, it then
//! replaces all that state.
//!
//! Gas is not counted. Budgets of steps and of memory stand in for it.

mod compare;
mod frame;
mod inputs;
mod machine;
mod memory;
mod run;
mod steps;
mod world;

use std::collections::BTreeMap;

pub use compare::{Counterexample, DifferentialTest, TestSubject, compare};
pub use inputs::StartPoint;
pub use memory::MemoryLayout;
pub use run::{evaluate, run};

use crate::{Op, U256};

/// Everything that determines a run, apart from the code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunInput {
    /// One word for each parameter of the function that is run.
    pub arguments: Vec<U256>,
    /// The data of the call of the contract.
    pub calldata: Vec<u8>,
    /// The initial contents of memory, from address 0.
    pub memory: Vec<u8>,
    /// Where objects are placed.
    pub layout: MemoryLayout,
    /// Whether the frame may not change the state. An attempt then looks like a revert without
    /// data, since gas is not counted.
    pub is_static: bool,
    /// Determines all the answers of the mock world.
    pub seed: u64,
}

/// The limits at which a run is cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The number of instructions and terminators. In an evaluation at compile time, a slow
    /// instruction counts as several.
    pub steps: u64,
    /// The size of the heap, and separately the total size of all objects.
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

/// All that can be observed of a run from outside. A run that fails leaves no state and no events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How the run has ended, with its results or its data.
    pub ending: Ending,
    /// The logs and the calls to other contracts, in order.
    pub events: Vec<ObservedEffect>,
    /// The writes to the state since the last call that could change it.
    pub changes: StateChanges,
    /// What is left in memory. It is empty unless the function returns.
    pub snapshot: Snapshot,
    /// Whether the run has made an object at an address of its own.
    pub has_objects: bool,
    /// Whether the run has read memory whose contents are unspecified.
    pub has_read_poison: bool,
}

/// The words of memory when a function returns. `None` stands for poison.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The memory that the function was given, from the zero slot on, and the objects that can
    /// still be reached.
    pub reachable: Vec<Option<U256>>,
    /// What the function has allocated on the heap. Whether that can still be reached is not known.
    pub allocated: Vec<Option<U256>>,
}

impl Snapshot {
    /// Whether `found` keeps every word that is specified. A word is specified if it is not
    /// poisoned, and is the same in the snapshot of a run with another layout.
    fn is_refined_by(&self, other_layout: &Snapshot, found: &Snapshot) -> bool {
        for (index, word) in self.reachable.iter().enumerate() {
            let is_specified = word.is_some() && other_layout.reachable.get(index) == Some(word);
            if is_specified && found.reachable.get(index) != Some(word) {
                return false;
            }
        }
        for (index, (word, found_word)) in self.allocated.iter().zip(&found.allocated).enumerate() {
            let is_specified = word.is_some() && other_layout.allocated.get(index) == Some(word);
            // A pass may free what it has proved dead. The run of a caller shows whether it was.
            if is_specified && found_word.is_some() && found_word != word {
                return false;
            }
        }
        true
    }
}

/// How a run ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The function returned these values, of which there is at least one.
    Results(Vec<U256>),
    /// The call succeeded: by `RETURN` with this data, or without data by `STOP` or a return of
    /// nothing.
    Success(Vec<u8>),
    /// The call reverted with this data.
    Revert(Vec<u8>),
    /// The call ended in an exceptional halt.
    Invalid,
    /// The contract destroyed itself, in favour of this account.
    SelfDestruct(U256),
    /// The run used up its steps, or nested its calls too deeply.
    OutOfSteps,
    /// The run touched more memory than its budget allows.
    OutOfMemory,
    /// Undefined behaviour: the run broke a promise of the IR, so any outcome is right.
    Undefined(&'static str),
    /// The run read scratch memory after the hash of a slot, which may leave anything there.
    Unspecified,
    /// An evaluation at compile time came to this operation, which needs a world.
    NeedsWorld(Op),
}

/// How an evaluation at compile time has failed.
#[derive(Clone, Debug)]
pub struct EvaluationFailure {
    /// What stopped it.
    pub ending: Ending,
    /// The span of the instruction that was running, and then those of the calls that led there.
    pub stack: Vec<ferrosol_source::Span>,
}

/// A log, or an operation that lets other code run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObservedEffect {
    /// The operation that caused it.
    pub op: Op,
    /// Its operands, without gas and addresses in memory, which a compiler is free to change.
    pub operands: Vec<U256>,
    /// The bytes that it read from memory.
    pub data: Vec<u8>,
    /// What other code could see of the state at that moment.
    pub changes: StateChanges,
}

/// The slots whose values differ from when other code last had the chance to write them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateChanges {
    /// The new value of each changed slot of storage.
    pub storage: BTreeMap<U256, U256>,
    /// The new value of each changed slot of transient storage.
    pub transient: BTreeMap<U256, U256>,
}

impl Outcome {
    /// Whether the run had defined behaviour and stayed within its budget. Only then must an
    /// optimized form of the code give the same outcome.
    pub fn is_defined(&self) -> bool {
        !matches!(
            self.ending,
            Ending::OutOfSteps | Ending::OutOfMemory | Ending::Undefined(_) | Ending::Unspecified
        )
    }

    /// Whether two runs give the same results, and look alike from outside the frame.
    fn is_equivalent(&self, other: &Outcome) -> bool {
        self.ending == other.ending && self.events == other.events && self.changes == other.changes
    }
}
