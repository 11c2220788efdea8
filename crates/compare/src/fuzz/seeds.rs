//! Takes over states and calls that were prepared elsewhere, such as by a project's tests.

use std::rc::Rc;

use super::snapshot::Snapshot;
use super::{Candidate, Fuzzer, SavedCall};
use crate::abi::UNMATCHED;
use crate::script::Step;
use crate::world::World;

/// A state from which fuzzing can go on.
#[derive(Clone)]
pub struct Seed<'c> {
    /// The state.
    pub world: World<'c>,
    /// Calls that were made in or near that state. They are repeated with changes.
    pub calls: Vec<Step>,
}

impl<'c> Fuzzer<'c, '_> {
    /// Does nothing if the seed's world lacks the contract under test.
    pub(super) fn add_seed(&mut self, seed: &Seed<'c>) {
        if !seed.world.has_instance(self.focus) {
            return;
        }
        let mut world = seed.world.clone();
        world.add_stand_ins();
        let mut snapshot = Snapshot::new(world);

        let mut candidates = Vec::new();
        for step in &seed.calls {
            if let Some(candidate) = self.recognize(&seed.world, step) {
                Rc::make_mut(&mut snapshot.dictionary)
                    .add_call(candidate.function, &candidate.call);
                candidates.push(candidate);
            }
        }
        for candidate in candidates {
            self.corpus.push(Rc::new(SavedCall {
                before: snapshot.clone(),
                candidate,
                after: snapshot.clone(),
            }));
        }
        self.seeds.push(snapshot);
    }

    /// Finds the function that a step calls. If the receiver is not a compared contract, it is
    /// taken for a proxy or a router in front of the contract under test.
    pub(super) fn recognize(&self, world: &World, step: &Step) -> Option<Candidate<'c>> {
        let (to, call) = match step {
            Step::Call { to, call } => (to, call),
            Step::Deploy { contract, call, .. } => {
                let contract = world.contract_named(contract);
                return Some(Candidate {
                    contract,
                    function: &self.project.contracts[contract].interface.constructor,
                    to: None,
                    call: call.clone(),
                });
            }
            Step::Set(_) | Step::Install { .. } | Step::Copy { .. } => return None,
        };
        let functions = self.project.functions_for(&call.data);
        let function_in = |contract| functions.iter().find(|&&(owner, _)| owner == contract);
        let receiver = world.contract_at(*to).unwrap_or(self.focus);
        let found = function_in(receiver).or(function_in(self.focus));
        let (contract, function) = found.copied().unwrap_or((receiver, &UNMATCHED));
        Some(Candidate {
            contract,
            function,
            to: Some(*to),
            call: call.clone(),
        })
    }
}
