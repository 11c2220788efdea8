//! A fuzzer that is guided by coverage, and compares the builds after every call.
//!
//! Each *sequence* starts from a new deployment, from a seed or from a saved state, and makes a
//! fixed number of calls. A call that does something new is saved in the *corpus*, with the states
//! before and after it. A call that meets a comparison whose other outcome is still wanted is
//! changed to get that outcome, and made again from the same state.
//!
//! Some branches need a state that calls reach seldom or never, such as another chain id, or the
//! blank storage that a contract has behind a proxy. So after a third of its sequences, a contract
//! also gets sequences that *forge* states. Correct builds agree in those too.
//!
//! All choices come from one seeded generator, and the budget counts calls, so a seed gives the same
//! run on any machine.

mod calls;
mod mutate;
mod snapshot;
mod stand_ins;

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use ferrosol_chain::Address;
use ferrosol_target::{EvmVersion, U256};
use rustc_hash::FxHashMap;

use self::snapshot::{History, Snapshot};
use crate::abi::{AbiFunction, UNMATCHED};
use crate::build::Contract;
use crate::coverage::{Coverage, EntryId};
use crate::generator::{DURATIONS, distinct_constants};
use crate::script::{Call, StateChange, Step, Store};
use crate::world::{Divergence, FIRST_NONCE, World};

/// How many other contracts are deployed along with the one that a sequence tests.
const MAX_COMPANIONS: usize = 3;
/// A contract whose branches are all reached is done after this share of its sequences has shown
/// nothing new.
const QUIET_SHARE: usize = 8;
const BLOCK_SECONDS: u64 = 12;

/// Which calls to generate, and where to run them.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// The EVM that runs the calls.
    pub evm_version: EvmVersion,
    /// The same seed gives the same calls.
    pub seed: u64,
    /// The greatest number of sequences for each contract.
    pub sequences: usize,
    /// How many calls each sequence makes.
    pub calls_per_sequence: usize,
}

impl Campaign {
    /// Enough sequences for a lending market, from no set-up.
    pub const DEFAULT_SEQUENCES: usize = 600;
    /// The usual length of a sequence.
    pub const DEFAULT_CALLS: usize = 100;
}

/// A state that was prepared elsewhere, from which fuzzing can go on.
#[derive(Clone)]
pub struct Seed<'c> {
    /// The state.
    pub world: World<'c>,
    /// Calls that were made in or near that state. They are repeated with changes.
    pub calls: Vec<Step>,
}

/// What a campaign has found, apart from its [`Coverage`].
#[derive(Debug, Default)]
pub struct FuzzResult {
    /// The number of transactions on which all builds agreed.
    pub calls: usize,
    /// The number of transactions that were undone because a build ran out of gas.
    pub out_of_gas: usize,
    /// The first difference in each function that has one.
    pub divergences: Vec<Divergence>,
    /// A deployment that succeeded, by the index of its contract.
    pub deployments: BTreeMap<usize, Step>,
}

/// A transaction that the fuzzer makes.
#[derive(Clone)]
struct Candidate<'c> {
    contract: usize,
    function: &'c AbiFunction,
    /// It is `None` for a deployment.
    to: Option<Address>,
    call: Call,
}

/// A call that has done something new, or that a seed has brought.
struct SavedCall<'c> {
    before: Snapshot<'c>,
    candidate: Candidate<'c>,
    after: Snapshot<'c>,
}

/// What the fuzzer knows of one contract.
struct Subject<'c> {
    entry_points: Vec<&'c AbiFunction>,
    /// How often each entry point is chosen.
    weights: Vec<u32>,
    constants: Vec<U256>,
    corpus: Vec<Rc<SavedCall<'c>>>,
    seeds: Vec<Snapshot<'c>>,
    /// The most gas that a successful call of each function has used.
    max_gas: FxHashMap<&'c str, u64>,
    reads_block: bool,
}

struct Fuzzer<'a, 'c, 'v> {
    contracts: &'c [Contract],
    selected: &'a [usize],
    coverage: &'a mut Coverage<'v>,
    subjects: Vec<Subject<'c>>,
    empty: Snapshot<'c>,
    history: History,
    rng: Rng,
    /// How often each comparison has been tried, by its build, entry point and offset.
    tries: FxHashMap<(usize, EntryId, usize), u32>,
    /// The contract that the current sequence tests.
    focus: usize,
    may_forge: bool,
    calls_left: usize,
    result: FuzzResult,
}

/// Tests the contracts whose indexes are `selected`, and adds what it reaches to `coverage`.
pub fn fuzz<'c>(
    contracts: &'c [Contract],
    selected: &[usize],
    seeds: &[Seed<'c>],
    campaign: &Campaign,
    coverage: &mut Coverage,
) -> FuzzResult {
    let mut fuzzer = Fuzzer {
        contracts,
        selected,
        coverage,
        subjects: contracts.iter().map(Subject::new).collect(),
        empty: Snapshot::new(World::new(contracts, campaign.evm_version)),
        history: History::default(),
        rng: Rng::with_seed(campaign.seed),
        tries: FxHashMap::default(),
        focus: 0,
        may_forge: false,
        calls_left: 0,
        result: FuzzResult::default(),
    };
    for seed in seeds {
        fuzzer.add_seed(seed);
    }
    for &contract in selected {
        fuzzer.test_contract(contract, campaign);
    }
    fuzzer.result
}

impl<'c> Subject<'c> {
    fn new(contract: &'c Contract) -> Subject<'c> {
        let entry_points: Vec<&AbiFunction> = contract.interface.entry_points().collect();
        Subject {
            weights: entry_points
                .iter()
                .map(|function| base_weight(contract, function))
                .collect(),
            entry_points,
            constants: distinct_constants(&contract.builds[0].creation),
            corpus: Vec::new(),
            seeds: Vec::new(),
            max_gas: FxHashMap::default(),
            reads_block: false,
        }
    }
}

fn base_weight(contract: &Contract, function: &AbiFunction) -> u32 {
    let is_constructor = std::ptr::eq(function, &contract.interface.constructor);
    if !function.is_callable || (is_constructor && contract.is_library) {
        0
    } else if function.changes_state && !is_constructor {
        4
    } else if function.inputs.is_empty() || is_constructor {
        1
    } else {
        2
    }
}

impl<'c> Fuzzer<'_, 'c, '_> {
    fn add_seed(&mut self, seed: &Seed<'c>) {
        let mut world = seed.world.clone();
        world.add_stand_ins();
        let mut snapshot = Snapshot::new(world);
        let candidates: Vec<Candidate> = seed
            .calls
            .iter()
            .filter_map(|step| self.recognize(&seed.world, step))
            .collect();
        for candidate in &candidates {
            Rc::make_mut(&mut snapshot.dictionary).add_call(candidate.function, &candidate.call);
        }
        for candidate in candidates {
            self.subjects[candidate.contract]
                .corpus
                .push(Rc::new(SavedCall {
                    before: snapshot.clone(),
                    candidate,
                    after: snapshot.clone(),
                }));
        }
        for instance in &seed.world.instances {
            self.subjects[instance.contract]
                .seeds
                .push(snapshot.clone());
        }
    }

    /// Finds the function that a seed's step calls. It may go through a proxy or a router.
    fn recognize(&self, world: &World, step: &Step) -> Option<Candidate<'c>> {
        let Step::Call { to, call } = step else {
            return None;
        };
        let function_in = |contract: usize| {
            let mut functions = self.contracts[contract].interface.functions.iter();
            Some((
                contract,
                functions.find(|function| call.data.starts_with(&function.selector()))?,
            ))
        };
        let mut owners = world
            .contract_at(*to)
            .into_iter()
            .chain(self.selected.iter().copied());
        let first = world
            .instances
            .iter()
            .map(|instance| instance.contract)
            .find(|contract| self.selected.contains(contract));
        let (contract, function) = owners
            .find_map(function_in)
            .or(first.map(|contract| (contract, &*UNMATCHED)))?;
        Some(Candidate {
            contract,
            function,
            to: Some(*to),
            call: call.clone(),
        })
    }

    fn test_contract(&mut self, contract: usize, campaign: &Campaign) {
        self.focus = contract;
        let mut last_discovery = 0;
        for sequence in 0..campaign.sequences {
            let is_complete = self.update_weights();
            let name = &self.contracts[contract].name;
            let differs = self
                .result
                .divergences
                .iter()
                .any(|found| found.contract == *name);
            if (is_complete || differs)
                && sequence - last_discovery > campaign.sequences / QUIET_SHARE
            {
                break;
            }
            self.may_forge = !differs && sequence > campaign.sequences / 3 && self.rng.bool();
            self.calls_left = campaign.calls_per_sequence;

            let progress = |fuzzer: &Self| {
                if differs {
                    fuzzer.result.divergences.len()
                } else {
                    fuzzer.coverage.discoveries()
                }
            };
            let before = progress(self);
            self.run_sequence();
            self.history.end_sequence();
            if progress(self) > before {
                last_discovery = sequence;
            }
        }
    }

    /// Prefers the entry points that have something left to reach. Returns whether none has.
    fn update_weights(&mut self) -> bool {
        let contract = self.focus;
        let subject = &mut self.subjects[contract];
        let mut is_complete = true;
        for (entry, function) in subject.entry_points.iter().enumerate() {
            let weight = base_weight(&self.contracts[contract], function);
            let is_open = weight > 0 && !self.coverage.is_complete(EntryId { contract, entry });
            subject.weights[entry] = if is_open { 4 * weight } else { weight };
            is_complete &= !is_open;
        }
        is_complete
    }

    fn run_sequence(&mut self) {
        let mut state = self.start();
        while self.calls_left > 0 {
            if self.subjects[self.focus].reads_block && self.rng.u8(..12) == 0 {
                self.advance_time(&mut state);
            }
            if self.rng.u8(..6) == 0
                && let Some(saved) = self.saved_call()
            {
                // The sequence moves to another state only if that has led to something new.
                let discoveries = self.coverage.discoveries();
                let candidate = self.mutated(&saved.before, &saved.candidate);
                let reached = self.pursue(&saved.before, candidate);
                if self.coverage.discoveries() > discoveries {
                    state = reached;
                }
            } else if let Some(candidate) = self.choose(&state) {
                state = self.pursue(&state, candidate);
            } else {
                return;
            }
        }
    }

    /// A call from the corpus. Late ones are preferred, because they tend to be deep.
    fn saved_call(&mut self) -> Option<Rc<SavedCall<'c>>> {
        let corpus = &self.subjects[self.focus].corpus;
        let drawn = [(); 4].map(|()| self.rng.choice(0..corpus.len()));
        let allowed = drawn
            .into_iter()
            .flatten()
            .filter(|&index| self.may_forge || !corpus[index].after.is_forged);
        Some(corpus[allowed.take(2).max()?].clone())
    }

    fn start(&mut self) -> Snapshot<'c> {
        if self.rng.u8(..4) != 0
            && let Some(saved) = self.saved_call()
        {
            return saved.after.clone();
        }
        if self.rng.u8(..4) != 0
            && let Some(seed) = self.rng.choice(&self.subjects[self.focus].seeds)
        {
            return seed.clone();
        }

        let mut state = self.empty.clone();
        let mut others = self.selected.to_vec();
        others.retain(|&other| other != self.focus && !self.contracts[other].is_library);
        let count = self.rng.usize(..=MAX_COMPANIONS);
        for companion in self.rng.choose_multiple(others, count) {
            let deployment = self.generate(
                &state,
                companion,
                &self.contracts[companion].interface.constructor,
                None,
            );
            state = self.pursue(&state, deployment);
        }
        state
    }

    /// The next call in a state. Returns `None` if the contract has nothing that can be called.
    fn choose(&mut self, state: &Snapshot<'c>) -> Option<Candidate<'c>> {
        let mut instances = state.world.instances.clone();
        let exists = instances
            .iter()
            .any(|instance| instance.contract == self.focus);
        if !exists || self.rng.u8(..6) != 0 {
            instances.retain(|instance| instance.contract == self.focus);
        }
        let instance = self.rng.choice(instances);
        let contract = instance.map_or(self.focus, |instance| instance.contract);
        let subject = &self.subjects[contract];
        let entry = match instance {
            Some(_) => draw_weighted(&mut self.rng, &subject.weights)?,
            None => 0,
        };
        let mut function = subject.entry_points[entry];
        let to = instance
            .filter(|_| entry > 0)
            .map(|instance| instance.address);
        if to.is_some() && self.rng.u8(..100) == 0 {
            function = &UNMATCHED;
        }

        // A call that was of use in another state may be so in this one.
        if self.rng.u8(..5) == 0 {
            let similar: Vec<_> = subject
                .corpus
                .iter()
                .filter(|saved| std::ptr::eq(saved.candidate.function, function))
                .collect();
            if let Some(saved) = self.rng.choice(similar) {
                let candidate = Candidate {
                    to,
                    ..saved.candidate.clone()
                };
                return Some(if self.rng.bool() {
                    candidate
                } else {
                    self.mutated(state, &candidate)
                });
            }
        }
        Some(self.generate(state, contract, function, to))
    }

    fn advance_time(&mut self, state: &mut Snapshot<'c>) {
        let seconds = DURATIONS[self.rng.usize(..DURATIONS.len())];
        let environment = &state.world.chains[0].environment;
        let later = |now: U256, span: u64| Some(now.saturating_to::<u64>().saturating_add(span));
        let change = StateChange {
            timestamp: later(environment.timestamp, seconds),
            number: later(environment.number, seconds.div_ceil(BLOCK_SECONDS)),
            ..StateChange::default()
        };
        self.apply(state, change);
    }

    /// Clears what a constructor has stored, which gives the state that a proxy starts from.
    fn forge_proxy(
        &mut self,
        state: &mut Snapshot<'c>,
        stored: impl Iterator<Item = (Address, U256)>,
    ) {
        let word = U256::ZERO;
        let change = StateChange {
            storage: stored
                .map(|(address, slot)| Store {
                    address,
                    slot,
                    word,
                })
                .collect(),
            ..StateChange::default()
        };
        state.is_forged = true;
        self.apply(state, change);
    }

    fn apply(&mut self, state: &mut Snapshot<'c>, change: StateChange) {
        state.world.set(&change);
        self.history.append(state, Step::Set(change));
    }

    fn step_of(&self, state: &Snapshot, candidate: &Candidate) -> Step {
        let call = candidate.call.clone();
        match candidate.to {
            Some(to) => Step::Call { to, call },
            None => Step::Deploy {
                contract: self.contracts[candidate.contract].name.clone(),
                nonce: FIRST_NONCE + state.world.instances.len() as u64,
                call,
            },
        }
    }
}

/// Draws an index with a chance in proportion to its weight. Returns `None` if all are zero.
fn draw_weighted(rng: &mut Rng, weights: &[u32]) -> Option<usize> {
    let mut remaining = rng.choice(0..weights.iter().sum::<u32>())?;
    weights.iter().position(|&weight| {
        let is_drawn = remaining < weight;
        remaining = remaining.saturating_sub(weight);
        is_drawn
    })
}
