//! The mock world: state, and all that the code cannot know.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use ferrosol_target::word::low_mask;
use rustc_hash::FxBuildHasher;

use super::{Changes, Ending, Event, Outcome, Snapshot};
use crate::{Op, Opcode, Spaces, U256};

/// A word that is often small or at the edge of some type.
pub(super) fn telling_word(rng: &mut Rng) -> U256 {
    let any = U256::from_limbs(std::array::from_fn(|_| rng.u64(..)));
    let near = U256::from(rng.u8(..3));
    let width = 8 * [1, 2, 8, 16, 20, 32, rng.usize(1..=32)][rng.usize(..7)];
    match rng.u8(..12) {
        0..=2 => near,
        3..=5 => U256::from(rng.u8(..12)),
        6 => U256::from(32 * rng.u16(..10)),
        7 => low_mask(width - rng.usize(..2))
            .wrapping_add(U256::ONE)
            .wrapping_sub(near),
        8 => (!low_mask(width - 1)).wrapping_add(near),
        9 => U256::MAX - near,
        _ => any & low_mask(width),
    }
}

pub(super) struct World {
    seed: u64,
    /// The number of calls so far, each of which changes the block's values and other accounts.
    calls: u32,
    /// The number of those that could change storage.
    rewrites: u32,
    changes: Changes,
    events: Vec<Event>,
}

impl World {
    pub(super) fn new(seed: u64) -> World {
        World {
            seed,
            calls: 0,
            rewrites: 0,
            changes: Changes::default(),
            events: Vec::new(),
        }
    }

    /// Gives the same numbers whenever it is asked the same question.
    fn oracle(&self, question: impl Hash) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((self.seed, question)))
    }

    /// The result of an operation that only asks about the frame, the block or an account.
    pub(super) fn query(&self, op: Op, operands: &[U256]) -> U256 {
        let changes_with_calls = op.effects().reads.intersects(Spaces::WORLD | Spaces::METER);
        let mut rng = self.oracle((
            op,
            operands,
            if changes_with_calls { self.calls } else { 0 },
        ));
        match op {
            Op::Evm(Opcode::Address | Opcode::Caller | Opcode::Origin | Opcode::Coinbase)
            | Op::LinkSymbol(_) => telling_word(&mut rng) & low_mask(160),
            Op::Evm(Opcode::CallValue) if rng.u8(..4) > 0 => U256::ZERO,
            // The code is at least as long as any piece of it.
            Op::Evm(Opcode::CodeSize) => U256::from(rng.u16(256..512)),
            Op::Evm(Opcode::Pc) | Op::DataOffset(_) | Op::DataSize(_) => U256::from(rng.u8(..)),
            Op::Evm(Opcode::ExtCodeSize) => U256::from(rng.u8(..4)),
            Op::Evm(Opcode::Gas) => U256::from(rng.u32(..)),
            Op::Evm(
                Opcode::BlockHash | Opcode::BlobHash | Opcode::ExtCodeHash | Opcode::PrevRandao,
            )
            | Op::LoadImmutable(_) => telling_word(&mut rng),
            _ => telling_word(&mut rng) & low_mask(64),
        }
    }

    /// The code of another account, or else of this one.
    pub(super) fn code(&self, account: Option<U256>) -> Vec<u8> {
        let mut code = vec![0; 512];
        self.oracle(account.map(|account| (account, self.calls)))
            .fill(&mut code);
        code
    }

    fn slots(&mut self, space: Spaces) -> &mut BTreeMap<U256, U256> {
        if space == Spaces::STORAGE {
            &mut self.changes.storage
        } else {
            &mut self.changes.transient
        }
    }

    fn unchanged(&self, space: Spaces, slot: U256) -> U256 {
        telling_word(&mut self.oracle((space, slot, self.rewrites)))
    }

    pub(super) fn load(&mut self, space: Spaces, slot: U256) -> U256 {
        self.slots(space)
            .get(&slot)
            .copied()
            .unwrap_or_else(|| self.unchanged(space, slot))
    }

    pub(super) fn store(&mut self, space: Spaces, slot: U256, word: U256) {
        if word == self.unchanged(space, slot) {
            self.slots(space).remove(&slot);
        } else {
            self.slots(space).insert(slot, word);
        }
    }

    /// Records what no other code reacts to.
    pub(super) fn note(&mut self, op: Op, operands: &[U256], data: Vec<u8>) {
        self.events.push(Event {
            op,
            operands: operands.to_vec(),
            data,
            changes: Changes::default(),
        });
    }

    /// Lets other code run, and gives the source of its answer.
    pub(super) fn call(&mut self, op: Op, operands: &[U256], data: Vec<u8>) -> Rng {
        self.events.push(Event {
            op,
            operands: operands.to_vec(),
            data,
            changes: self.changes.clone(),
        });
        self.calls += 1;
        if op != Op::Evm(Opcode::StaticCall) {
            self.rewrites += 1;
            self.changes = Changes::default();
        }
        self.oracle(self.calls)
    }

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
