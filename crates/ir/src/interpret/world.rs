//! The mock world: storage, other contracts, and all else that the code cannot know.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use ferrosol_target::word::low_mask;
use rustc_hash::FxBuildHasher;

use super::inputs::interesting_word;
use super::{Ending, ObservedEffect, Outcome, Snapshot, StateChanges};
use crate::{Op, Opcode, Spaces, U256};

/// The size of the code of every account, as far as it can be copied.
const CODE_SIZE: usize = 512;

/// The account that a word names: its low 160 bits.
pub(super) fn to_address(word: U256) -> U256 {
    word & low_mask(160)
}

/// The state outside of the running frame. Every answer is a function of the seed and the question.
pub(super) struct World {
    seed: u64,
    /// The number of calls so far. Each may change the answers about other accounts and the block.
    calls: u32,
    /// The number of those calls that could change storage.
    mutating_calls: u32,
    changes: StateChanges,
    events: Vec<ObservedEffect>,
}

impl World {
    pub(super) fn new(seed: u64) -> World {
        World {
            seed,
            calls: 0,
            mutating_calls: 0,
            changes: StateChanges::default(),
            events: Vec::new(),
        }
    }

    /// A generator that gives the same numbers whenever it is asked the same question.
    fn oracle(&self, question: impl Hash) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((self.seed, question)))
    }

    /// The result of an operation that only asks about the frame, the block or an account.
    pub(super) fn query(&self, op: Op, operands: &[U256]) -> U256 {
        let changes_with_calls = op.effects().reads.intersects(Spaces::WORLD | Spaces::METER);
        let epoch = if changes_with_calls { self.calls } else { 0 };
        let mut rng = self.oracle((op, operands, epoch));
        match op {
            Op::Evm(Opcode::Address | Opcode::Caller | Opcode::Origin | Opcode::Coinbase)
            | Op::LinkSymbol(_) => to_address(interesting_word(&mut rng)),
            Op::Evm(Opcode::CallValue) if rng.u8(..4) > 0 => U256::ZERO,
            // The code is at least as long as any piece of it.
            Op::Evm(Opcode::CodeSize) => U256::from(rng.u16(256..512)),
            Op::Evm(Opcode::Pc) | Op::DataOffset(_) | Op::DataSize(_) => U256::from(rng.u8(..)),
            Op::Evm(Opcode::ExtCodeSize) => U256::from(rng.u8(..4)),
            Op::Evm(Opcode::Gas) => U256::from(rng.u32(..)),
            Op::Evm(
                Opcode::BlockHash | Opcode::BlobHash | Opcode::ExtCodeHash | Opcode::PrevRandao,
            )
            | Op::LoadImmutable(_) => interesting_word(&mut rng),
            _ => interesting_word(&mut rng) & low_mask(64),
        }
    }

    /// The code of another account, or of this one for `None`.
    pub(super) fn code(&self, account: Option<U256>) -> Vec<u8> {
        let mut code = vec![0; CODE_SIZE];
        let question = account.map(|account| (account, self.calls));
        self.oracle(question).fill(&mut code);
        code
    }

    /// `space` is either storage or transient storage.
    fn changed_slots(&mut self, space: Spaces) -> &mut BTreeMap<U256, U256> {
        if space == Spaces::STORAGE {
            &mut self.changes.storage
        } else {
            &mut self.changes.transient
        }
    }

    /// What a slot held when other code last had the chance to write it.
    fn original_value(&self, space: Spaces, slot: U256) -> U256 {
        interesting_word(&mut self.oracle((space, slot, self.mutating_calls)))
    }

    pub(super) fn load(&mut self, space: Spaces, slot: U256) -> U256 {
        match self.changed_slots(space).get(&slot) {
            Some(&word) => word,
            None => self.original_value(space, slot),
        }
    }

    /// Writes a slot. Restoring its original value is no change, so such a store may be removed.
    pub(super) fn store(&mut self, space: Spaces, slot: U256, word: U256) {
        if word == self.original_value(space, slot) {
            self.changed_slots(space).remove(&slot);
        } else {
            self.changed_slots(space).insert(slot, word);
        }
    }

    /// Records an event that no other code reacts to, such as a log.
    pub(super) fn record_event(&mut self, op: Op, operands: &[U256], data: Vec<u8>) {
        self.events.push(ObservedEffect {
            op,
            operands: operands.to_vec(),
            data,
            changes: StateChanges::default(),
        });
    }

    /// Lets other code run, and returns a generator for its answer.
    pub(super) fn call(&mut self, op: Op, operands: &[U256], data: Vec<u8>) -> Rng {
        self.events.push(ObservedEffect {
            op,
            operands: operands.to_vec(),
            data,
            changes: self.changes.clone(),
        });
        self.calls += 1;
        if op != Op::Evm(Opcode::StaticCall) {
            self.mutating_calls += 1;
            self.changes = StateChanges::default();
        }
        self.oracle(self.calls)
    }

    /// The outcome of the run, without what only memory knows.
    pub(super) fn finish(self, ending: Ending) -> Outcome {
        let keeps_effects = matches!(
            ending,
            Ending::Results(_) | Ending::Success(_) | Ending::SelfDestruct(_)
        );
        let (events, changes) = if keeps_effects {
            (self.events, self.changes)
        } else {
            Default::default()
        };
        Outcome {
            ending,
            events,
            changes,
            snapshot: Snapshot::default(),
            has_objects: false,
            has_read_poison: false,
        }
    }
}
