//! Makes one call, learns from it, and follows it up.

use std::rc::Rc;

use ferrosol_chain::{Address, Receipt, Status};
use ferrosol_target::U256;

use super::mutate::Mutator;
use super::snapshot::Snapshot;
use super::stand_ins::StandIns;
use super::{Candidate, Fuzzer, SavedCall, draw_weighted};
use crate::abi::AbiFunction;
use crate::coverage::{Goal, OpenComparison};
use crate::generator::CallGenerator;
use crate::script::Step;
use crate::world::{GAS_LIMIT, RUNAWAY_FACTOR, StepEnd};

/// How often in a row a call is changed and made again.
const MAX_FOLLOW_UPS: usize = 10;
/// A state keeps no further deployment once it has this many of the same contract.
const MAX_INSTANCES: usize = 2;
/// A function that has succeeded gets this much gas at least. Less than the limit ends a loop over
/// a huge length sooner.
const MIN_GAS: u64 = 1_000_000;
/// The weight of a comparison that has not been tried yet is this many times its goal's.
const FRESH_WEIGHT: u32 = 64;
/// The weight of not following up a call.
const STOP_WEIGHT: u32 = 192;

impl<'c> Fuzzer<'_, 'c, '_> {
    fn generator<'g>(&'g mut self, state: &'g Snapshot<'c>, contract: usize) -> CallGenerator<'g> {
        CallGenerator::new(
            &mut self.rng,
            &self.subjects[contract].constants,
            &state.dictionary,
            &state.world,
        )
    }

    fn mutator<'m>(
        &'m mut self,
        state: &'m Snapshot<'c>,
        candidate: &'m mut Candidate<'c>,
    ) -> Mutator<'m, 'm> {
        let mut generator = self.generator(state, candidate.contract);
        generator.sender = candidate.call.sender;
        Mutator {
            generator,
            function: candidate.function,
            call: &mut candidate.call,
        }
    }

    pub(super) fn generate(
        &mut self,
        state: &Snapshot<'c>,
        contract: usize,
        function: &'c AbiFunction,
        to: Option<Address>,
    ) -> Candidate<'c> {
        Candidate {
            contract,
            function,
            to,
            call: self.generator(state, contract).call(function),
        }
    }

    pub(super) fn mutated(
        &mut self,
        state: &Snapshot<'c>,
        original: &Candidate<'c>,
    ) -> Candidate<'c> {
        let mut candidate = original.clone();
        self.mutator(state, &mut candidate).mutate();
        candidate
    }

    /// Makes a call, and then variants of it that aim at its open comparisons. Returns the state
    /// after one that has succeeded, or else the same state.
    pub(super) fn pursue(
        &mut self,
        start: &Snapshot<'c>,
        mut candidate: Candidate<'c>,
    ) -> Snapshot<'c> {
        let mut state = start.clone();
        let mut reached = None;
        for _ in 0..=MAX_FOLLOW_UPS {
            let discoveries = self.coverage.discoveries();
            let after = self.attempt(&state, &mut candidate);
            let is_new = self.coverage.discoveries() > discoveries;
            if is_new {
                self.save(&state, &candidate, after.as_ref());
            }
            // A forged state is worth going on from only if it has shown something.
            if after.is_some()
                && (is_new || (reached.is_none() && state.is_forged == start.is_forged))
            {
                reached = after;
            }

            let Some(comparison) = self.choose_comparison().filter(|_| self.calls_left > 0) else {
                break;
            };
            let change = if self.may_forge && comparison.goal != Goal::Edge && self.rng.bool() {
                state.is_forged = true;
                let loads = self.coverage.last_trace().loads.clone();
                self.mutator(&state, &mut candidate)
                    .forge_state(comparison.operands, &loads)
            } else {
                self.mutator(&state, &mut candidate)
                    .solve(comparison.operands)
            };
            if let Some(change) = change {
                self.apply(&mut state, change);
            }
        }
        reached.unwrap_or_else(|| start.clone())
    }

    /// Draws a comparison of the last call to aim at, or none. The more often one has been tried,
    /// the less likely it is to be possible.
    fn choose_comparison(&mut self) -> Option<OpenComparison> {
        let mut open = self.coverage.open_comparisons();
        let weight = |comparison: &OpenComparison| {
            let tries = self.tries.get(&comparison.place).copied().unwrap_or(0);
            match comparison.goal {
                Goal::Success => STOP_WEIGHT,
                Goal::Branch => (8 * FRESH_WEIGHT / (1 + tries / 32)).max(FRESH_WEIGHT / 2),
                Goal::Tie => 2 * FRESH_WEIGHT / (1 + tries / 2),
                Goal::Edge => FRESH_WEIGHT / (1 + tries),
            }
        };
        let weights: Vec<u32> = open.iter().map(weight).chain([STOP_WEIGHT]).collect();
        let index = draw_weighted(&mut self.rng, &weights).filter(|&index| index < open.len())?;
        *self.tries.entry(open[index].place).or_default() += 1;
        Some(open.swap_remove(index))
    }

    fn save(
        &mut self,
        before: &Snapshot<'c>,
        candidate: &Candidate<'c>,
        after: Option<&Snapshot<'c>>,
    ) {
        self.history.keep();
        self.subjects[candidate.contract]
            .corpus
            .push(Rc::new(SavedCall {
                before: before.clone(),
                candidate: candidate.clone(),
                after: after.unwrap_or(before).clone(),
            }));
    }

    /// Makes one call, and adds the answers that it gets to `candidate`. Returns the state after it,
    /// if it succeeds in all builds.
    fn attempt(
        &mut self,
        state: &Snapshot<'c>,
        candidate: &mut Candidate<'c>,
    ) -> Option<Snapshot<'c>> {
        self.calls_left = self.calls_left.saturating_sub(1);
        let call = &mut candidate.call;
        call.value = call
            .value
            .min(state.world.chains[0].balance(call.sender) / U256::from(2));
        let max_gas = self.subjects[candidate.contract]
            .max_gas
            .get(&candidate.function.signature[..]);
        let lower_limit = max_gas.map(|gas| (2 * RUNAWAY_FACTOR * gas).clamp(MIN_GAS, GAS_LIMIT));
        call.gas_limit = lower_limit.filter(|_| self.rng.u8(..32) != 0);

        let mut step = self.step_of(state, candidate);
        let mut next = state.clone();
        let replaces_contracts = self.may_forge && self.rng.u8(..8) == 0;
        let constants = &self.subjects[candidate.contract].constants;
        let mut stand_ins = StandIns {
            generator: CallGenerator::new(
                &mut self.rng,
                constants,
                &state.dictionary,
                &state.world,
            ),
            ledger: &mut next.ledger,
            contracts: self.contracts,
            replaces_contracts,
            may_call_back: true,
        };
        stand_ins.generator.sender = candidate.call.sender;
        let end =
            next.world
                .execute_responding(&mut step, Some(&mut stand_ins), Some(self.coverage));
        candidate.call.answers.clone_from(&step.call()?.answers);

        match end {
            Ok(StepEnd::Agreed(receipts)) => {
                self.result.calls += 1;
                let succeeds = receipts[0].outcome.status == Status::Success;
                return succeeds.then(|| self.learn(state, next, candidate, step, &receipts));
            }
            Ok(StepEnd::OutOfGas) => self.result.out_of_gas += 1,
            Ok(StepEnd::Applied | StepEnd::DependsOnCode) => {}
            Err(_) => self.report(state, candidate, step),
        }
        None
    }

    /// Completes the state after a successful call.
    fn learn(
        &mut self,
        before: &Snapshot<'c>,
        mut after: Snapshot<'c>,
        candidate: &Candidate<'c>,
        step: Step,
        receipts: &[Receipt],
    ) -> Snapshot<'c> {
        let receipt = &receipts[0];
        let trace = self.coverage.last_trace();
        let subject = &mut self.subjects[candidate.contract];
        subject.reads_block |= trace.reads_block;
        let max_gas = subject
            .max_gas
            .entry(&candidate.function.signature)
            .or_default();
        *max_gas = receipts
            .iter()
            .map(|receipt| receipt.gas.total)
            .fold(*max_gas, u64::max);

        let is_deployment = candidate.to.is_none();
        if is_deployment {
            self.result
                .deployments
                .entry(candidate.contract)
                .or_insert_with(|| step.clone());
        }
        let changes = &receipt.changes;
        let count_in = |state: &Snapshot, contract| {
            state
                .world
                .instances
                .iter()
                .filter(|instance| instance.contract == contract)
                .count()
        };
        let has_effect = if is_deployment {
            count_in(before, candidate.contract) < MAX_INSTANCES
        } else {
            !(changes.storage.is_empty()
                && changes.balances.is_empty()
                && receipt.creations.is_empty())
        };
        if !has_effect {
            // The step is left out of the history, so the world must not keep even its nonce.
            after.world = before.world.clone();
            Rc::make_mut(&mut after.dictionary).add_effects(receipt);
            return after;
        }

        for frame in trace
            .frames
            .iter()
            .filter(|frame| frame.is_creation && frame.is_kept)
        {
            if let Some(id) = frame.entries.first()
                && count_in(&after, id.contract) < MAX_INSTANCES
            {
                after.world.add_instance(frame.owner, id.contract);
            }
        }
        let dictionary = Rc::make_mut(&mut after.dictionary);
        dictionary.add_call(candidate.function, &candidate.call);
        dictionary.add_effects(receipt);
        self.history.append(&mut after, step);
        if is_deployment && self.may_forge && self.rng.u8(..3) == 0 {
            self.forge_proxy(
                &mut after,
                changes.storage.iter().map(|slot| (slot.address, slot.slot)),
            );
        }
        after
    }

    /// Reduces the first difference in each function.
    fn report(&mut self, state: &Snapshot<'c>, candidate: &Candidate<'c>, step: Step) {
        let contract = &self.contracts[candidate.contract].name;
        let mut known = self.result.divergences.iter();
        if known
            .any(|known| known.contract == *contract && known.function == candidate.call.function)
        {
            return;
        }
        let divergence = state.root.confirm(self.history.script(state, step));
        let mut divergence = divergence.expect("a script does the same each time");
        // A world does not know the contracts that other contracts create.
        divergence.contract.clone_from(contract);
        self.result.divergences.push(divergence);
    }
}
