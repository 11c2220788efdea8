//! Chooses where each sequence starts and what it calls, and decides when a contract is done.

use std::rc::Rc;

use ferrosol_target::U256;

use super::snapshot::Snapshot;
use super::{Campaign, Candidate, Fuzzer, SavedCall, draw_weighted, late_index};
use crate::abi::{AbiFunction, EntryKind, Interface, UNMATCHED};
use crate::coverage::EntryId;
use crate::generator::DURATIONS;
use crate::script::{StateChange, Step};

/// How many other contracts are deployed along with the one under test.
const MAX_COMPANIONS: usize = 3;
/// A contract is done when this share of the campaign's sequences, in a row, has shown nothing new.
const QUIET_SHARE: usize = 4;
/// The same, for a contract whose branches are all reached.
const QUIET_SHARE_WHEN_COMPLETE: usize = 16;
/// The same, after which states may be forged.
const STALLED_SHARE: usize = 32;
/// A function is seldom called once this many of its calls could not be compared.
const MAX_INCONCLUSIVE_CALLS: u64 = 16;
/// How much more often a function is called while it has something left to reach, or has not yet
/// changed the state at hand.
const OPEN_FACTOR: u32 = 6;
/// After this many sequences, milestones are collected anew.
const MILESTONE_LIFETIME: usize = 128;
/// No contract creates so many others, so the address with this nonce is free for its proxy.
const PROXY_NONCE: u64 = 1 << 60;
/// How many calls are put before a saved one.
const MAX_PREPARATIONS: usize = 2;
/// A longer type counts no more towards the likeness of two functions.
const MAX_SHARED_WORDS: usize = 8;
const BLOCK_SECONDS: u64 = 12;

fn base_weight(function: &AbiFunction) -> u32 {
    if !function.is_callable {
        0
    } else if function.kind == EntryKind::Constructor
        || (function.inputs.is_empty() && !function.changes_state)
    {
        1
    } else if function.changes_state {
        6
    } else {
        2
    }
}

impl<'c> Fuzzer<'c, '_> {
    pub(super) fn run(&mut self, campaign: &Campaign, forges: bool) {
        let mut last_discovery = 0;
        let mut has_stalled = false;
        for sequence in 0..campaign.sequences {
            let is_complete = self.update_weights();
            let share = if is_complete {
                QUIET_SHARE_WHEN_COMPLETE
            } else {
                QUIET_SHARE
            };
            if sequence - last_discovery > campaign.sequences / share {
                break;
            }
            has_stalled |= sequence - last_discovery > campaign.sequences / STALLED_SHARE;
            let is_late = sequence > campaign.sequences / 3;
            self.may_forge = forges && (has_stalled || is_late) && self.rng.bool();
            // Milestones grow from each other, so they may all share one bad choice.
            if sequence % MILESTONE_LIFETIME == 0 {
                self.milestones.clear();
            }
            self.calls_left = campaign.calls_per_sequence;

            let before = self.progress();
            self.run_sequence();
            self.history.end_sequence();
            if self.progress() > before {
                last_discovery = sequence;
            }
        }
    }

    fn progress(&self) -> usize {
        self.coverage.discoveries_in(self.focus) + self.findings.len()
    }

    /// Prefers the entry points that have something left to reach. Returns whether none has.
    fn update_weights(&mut self) -> bool {
        let contract = self.focus;
        let interface = &self.project.contracts[contract].interface;
        let mut is_complete = true;
        self.weights.clear();
        for (entry, function) in interface.entry_points().enumerate() {
            let id = EntryId { contract, entry };
            let weight = base_weight(function);
            let differs = self
                .finding(contract, &function.signature)
                .is_some_and(|index| !self.findings[index].is_forged);
            if differs || self.coverage.inconclusive_calls(id) > MAX_INCONCLUSIVE_CALLS {
                self.weights.push(1);
            } else if weight == 0 || self.coverage.is_complete(id) {
                self.weights.push(weight);
            } else {
                self.weights.push(OPEN_FACTOR * weight);
                is_complete = false;
            }
        }
        is_complete
    }

    fn run_sequence(&mut self) {
        let mut state = self.start();
        if self.may_forge && self.rng.u8(..6) == 0 {
            self.forge_proxy(&mut state);
        }
        while self.calls_left > 0 {
            if self.reads_block && self.rng.u8(..12) == 0 {
                self.advance_time(&mut state);
            }
            if self.rng.u8(..3) == 0
                && let Some(saved) = self.saved_call()
            {
                // The sequence moves to another state only if that has led to something new.
                let corpus_size = self.corpus.len();
                let reached = self.revisit(&saved);
                if self.corpus.len() > corpus_size {
                    state = reached;
                }
            } else if let Some(candidate) = self.choose(&state) {
                state = self.pursue(&state, candidate);
            } else {
                return;
            }
        }
    }

    /// Makes a saved call again, either with a change or after a few calls that resemble it.
    fn revisit(&mut self, saved: &SavedCall<'c>) -> Snapshot<'c> {
        let candidate = &saved.candidate;
        let mut state = saved.before.clone();
        if self.rng.bool() {
            let mutated = self.mutated(&state, candidate);
            return self.pursue(&state, mutated);
        }
        let interface = &self.project.contracts[candidate.contract].interface;
        for _ in 0..self.rng.usize(1..=MAX_PREPARATIONS) {
            let Some(function) = self.preparing_function(interface, candidate.function) else {
                break;
            };
            if candidate.to.is_some() && self.calls_left > 0 {
                let preparation = self.imitate(&state, candidate, function);
                state = self.pursue(&state, preparation);
            }
        }
        if self.calls_left == 0 {
            return state;
        }
        if self.reads_block && self.rng.u8(..4) == 0 {
            self.advance_time(&mut state);
        }
        self.pursue(&state, candidate.clone())
    }

    /// A function that changes state. One that shares types with `goal` is preferred.
    fn preparing_function(
        &mut self,
        interface: &'c Interface,
        goal: &AbiFunction,
    ) -> Option<&'c AbiFunction> {
        let weight = |function: &AbiFunction| {
            let shared = function.inputs.iter().filter(|ty| goal.inputs.contains(ty));
            let words: usize = shared
                .map(|ty| ty.minimum_words().min(MAX_SHARED_WORDS))
                .sum();
            u32::from(function.changes_state && function.is_callable) * (1 + words as u32)
        };
        let weights: Vec<u32> = interface.functions.iter().map(weight).collect();
        interface
            .functions
            .get(draw_weighted(&mut self.rng, &weights)?)
    }

    /// A call from the corpus, mostly to a function that has something left to reach.
    fn saved_call(&mut self) -> Option<Rc<SavedCall<'c>>> {
        let interface = &self.project.contracts[self.focus].interface;
        if self.rng.u8(..4) != 0
            && let Some(entry) = draw_weighted(&mut self.rng, &self.weights)
            && let Some(saved) = self.saved_call_of(interface.entry_points().nth(entry))
        {
            return Some(saved);
        }
        self.saved_call_of(None)
    }

    /// A call from the corpus, to the given function or to any. Late ones are preferred, because
    /// they tend to be deep.
    fn saved_call_of(&mut self, function: Option<&AbiFunction>) -> Option<Rc<SavedCall<'c>>> {
        let mut allowed = Vec::new();
        for saved in &self.corpus {
            let fits =
                function.is_none_or(|function| std::ptr::eq(saved.candidate.function, function));
            if fits && (self.may_forge || !saved.after.is_forged) {
                allowed.push(saved);
            }
        }
        let index = late_index(&mut self.rng, allowed.len())?;
        Some(allowed[index].clone())
    }

    /// A milestone in which the contract under test exists. Varied ones are preferred.
    fn milestone(&mut self) -> Option<Snapshot<'c>> {
        let drawn = [(); 2].map(|()| self.rng.choice(self.milestones.values()));
        let usable = drawn
            .into_iter()
            .flatten()
            .filter(|state| state.world.has_instance(self.focus));
        usable
            .max_by_key(|state| state.dictionary.function_count())
            .cloned()
    }

    fn start(&mut self) -> Snapshot<'c> {
        if self.rng.u8(..5) < 2
            && let Some(milestone) = self.milestone()
        {
            return milestone;
        }
        if self.rng.u8(..3) != 0
            && let Some(saved) = self.saved_call()
        {
            return saved.after.clone();
        }
        if self.rng.u8(..4) != 0
            && let Some(seed) = self.rng.choice(&self.seeds)
        {
            return seed.clone();
        }

        let contracts = self.project.contracts;
        let mut others = if self.rng.u8(..4) == 0 {
            self.project.selected.to_vec()
        } else {
            Vec::from_iter(self.callees.iter().copied())
        };
        others.retain(|&other| other != self.focus && !contracts[other].is_library);
        let count = self.rng.usize(..=MAX_COMPANIONS);
        let mut state = Snapshot::new(self.project.empty.clone());
        for companion in self.rng.choose_multiple(others, count) {
            let constructor = &contracts[companion].interface.constructor;
            let deployment = self.generate(&state, companion, constructor, None);
            state = self.pursue(&state, deployment);
        }
        state
    }

    /// The next call in a state. Returns `None` if the contract has nothing that can be called.
    fn choose(&mut self, state: &Snapshot<'c>) -> Option<Candidate<'c>> {
        let contracts = self.project.contracts;
        let mut instances = state.world.instances.clone();
        let exists = state.world.has_instance(self.focus);
        let allows_others = exists && self.rng.u8(..6) == 0;
        instances.retain(|instance| {
            instance.contract == self.focus
                || (allows_others && !contracts[instance.contract].is_library)
        });
        let instance = self.rng.choice(instances);
        let contract = instance.map_or(self.focus, |instance| instance.contract);

        let interface = &contracts[contract].interface;
        let entry = if instance.is_none() {
            0
        } else if contract == self.focus && self.rng.u8(..4) != 0 {
            draw_weighted(&mut self.rng, &self.weights)?
        } else {
            let weight = |function: &AbiFunction| {
                let is_unused = function.changes_state && !state.dictionary.has_call_of(function);
                base_weight(function) * if is_unused { OPEN_FACTOR } else { 1 }
            };
            let weights: Vec<u32> = interface.entry_points().map(weight).collect();
            draw_weighted(&mut self.rng, &weights)?
        };
        let mut function = interface.entry_points().nth(entry)?;
        let mut to = None;
        if entry > 0 {
            to = Some(instance?.address);
            if self.rng.u8(..100) == 0 {
                function = &UNMATCHED;
            }
        }

        // A call that was of use in another state may be so in this one.
        if self.rng.u8(..4) == 0
            && let Some(saved) = self.saved_call_of(Some(function))
        {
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
        self.apply(state, Step::Set(change));
    }

    /// Adds a copy of the contract under test, as a proxy would run it.
    fn forge_proxy(&mut self, state: &mut Snapshot<'c>) {
        let mut instances = state.world.instances.iter();
        let Some(instance) = instances.find(|instance| instance.contract == self.focus) else {
            return;
        };
        let original = instance.address;
        let address = original.create(PROXY_NONCE);
        if state.world.contract_at(address).is_none() {
            state.is_forged = true;
            self.apply(state, Step::Copy { original, address });
        }
    }

    /// Runs a step that is no transaction.
    pub(super) fn apply(&mut self, state: &mut Snapshot<'c>, step: Step) {
        let result = state.world.execute(&step, None);
        result.expect("only a transaction can differ");
        self.history.append(state, step);
    }
}
