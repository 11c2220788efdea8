//! Makes one call, learns from it, and follows it up.

use std::rc::Rc;

use ferrosol_chain::{Address, Receipt, Status};
use ferrosol_target::U256;

use super::mutate::Mutator;
use super::snapshot::Snapshot;
use super::stand_ins::StandIns;
use super::{Candidate, Finding, Fuzzer, SavedCall, draw_weighted};
use crate::abi::AbiFunction;
use crate::coverage::{Goal, OpenComparison};
use crate::dictionary::PastCall;
use crate::generator::CallGenerator;
use crate::script::{Call, Callback, Script, Step};
use crate::world::{Divergence, FIRST_NONCE, StepEnd};

/// How often in a row a call is changed and made again without getting further.
const MAX_VAIN_FOLLOW_UPS: usize = 8;
/// One in this many changes to a call is made to the calls before it too.
const REWRITE_ODDS: u8 = 8;
/// A state keeps no further deployment once it has this many of the same contract.
const MAX_INSTANCES: usize = 2;
/// A state that has taken more steps is not kept for its variety.
const MAX_MILESTONE_STEPS: usize = 48;
/// A call that runs out of gas takes long, so it counts as this many more of a sequence's calls.
const CALLS_PER_OVERRUN: usize = 10;
/// The weight of a comparison that has not been tried yet is this many times its goal's.
const FRESH_WEIGHT: u32 = 64;
/// The weight of not following up a call.
const STOP_WEIGHT: u32 = 192;

/// A call that has been made.
pub(super) struct Trial<'c> {
    pub before: Snapshot<'c>,
    candidate: Candidate<'c>,
    /// It is `None` unless the call has succeeded in all builds.
    pub after: Option<Snapshot<'c>>,
    /// How far its outermost frame got: the number of its edges, and then of its nonzero products.
    length: (usize, usize),
    is_new: bool,
}

impl<'c> Fuzzer<'c, '_> {
    fn generator<'g>(&'g mut self, state: &'g Snapshot<'c>, contract: usize) -> CallGenerator<'g> {
        CallGenerator::new(
            &mut self.rng,
            &self.project.constants[contract],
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

    /// A call to another function of the same contract, with arguments like those of `model`.
    pub(super) fn imitate(
        &mut self,
        state: &Snapshot<'c>,
        model: &Candidate<'c>,
        function: &'c AbiFunction,
    ) -> Candidate<'c> {
        let past = PastCall::new(model.function, &model.call);
        let mut generator = self.generator(state, model.contract);
        generator.is_plausible = true;
        Candidate {
            contract: model.contract,
            function,
            to: model.to,
            call: generator.call_like(function, Some(&past)),
        }
    }

    pub(super) fn mutated(
        &mut self,
        state: &Snapshot<'c>,
        original: &Candidate<'c>,
    ) -> Candidate<'c> {
        let mut candidate = original.clone();
        self.mutator(state, &mut candidate)
            .carefully(Mutator::mutate);
        candidate
    }

    /// Makes a call, and then variants of it that aim at its open comparisons. Each variant is made
    /// from the best one so far. Returns the state after one that has succeeded, or else the same
    /// state.
    pub(super) fn pursue(
        &mut self,
        start: &Snapshot<'c>,
        candidate: Candidate<'c>,
    ) -> Snapshot<'c> {
        let mut best = self.trial(start.clone(), candidate);
        let mut hints = self.coverage.hints();
        let mut reached = best.after.clone();
        let mut failures = 0;
        while self.calls_left > 0 && failures < MAX_VAIN_FOLLOW_UPS {
            let Some(comparison) = self.choose_comparison(&hints.open) else {
                break;
            };
            let trial = self.aim_at(&comparison, &best, &hints.loads);

            // A forged state is worth going on from only if it has shown something.
            let is_first = reached.is_none() && trial.before.is_forged == start.is_forged;
            if trial.after.is_some() && (trial.is_new || is_first) {
                reached.clone_from(&trial.after);
            }
            let is_as_far = trial.after.is_some() || trial.length >= best.length;
            let is_further = trial.after.is_some() || trial.length > best.length;
            let tries = self.tries.entry(comparison.place).or_default();
            if trial.is_new || (best.after.is_none() && is_further) {
                *tries /= 2;
                failures = 0;
            } else {
                *tries += 1;
                failures += 1;
            }

            let repairs = best.after.is_none() && is_as_far;
            if trial.is_new || repairs || self.coverage.has_taken_branch(&comparison) {
                best = trial;
                hints = self.coverage.hints();
            }
        }
        reached.unwrap_or_else(|| start.clone())
    }

    /// Makes a variant of a call, or the same call in a forged state.
    fn aim_at(
        &mut self,
        comparison: &OpenComparison,
        base: &Trial<'c>,
        loads: &[(Address, U256)],
    ) -> Trial<'c> {
        let mut state = base.before.clone();
        let mut candidate = base.candidate.clone();
        let forges = self.may_forge && comparison.goal != Goal::Edge && self.rng.u8(..3) == 0;
        let rewrites = !forges && self.rng.u8(..REWRITE_ODDS) == 0;
        let mut mutator = self.mutator(&state, &mut candidate);
        let change = if forges {
            mutator.forge_state(comparison.operands, loads)
        } else if rewrites || comparison.goal == Goal::Edge {
            mutator.solve(comparison.operands)
        } else {
            mutator.carefully(|mutator| mutator.solve(comparison.operands))
        };
        if let Some(change) = change {
            state.is_forged |= forges;
            self.apply(&mut state, Step::Set(change));
        } else if rewrites
            && let Some(rewritten) = self.rewrite(&state, &base.candidate, &candidate)
        {
            state = rewritten;
        }
        self.trial(state, candidate)
    }

    /// Makes a call, and saves it if it does something new.
    pub(super) fn trial(
        &mut self,
        before: Snapshot<'c>,
        mut candidate: Candidate<'c>,
    ) -> Trial<'c> {
        let discoveries = self.coverage.discoveries();
        let after = self.attempt(&before, &mut candidate);
        let is_new = self.coverage.discoveries() > discoveries;
        if is_new {
            self.save(&before, &candidate, after.as_ref());
        }
        let frames = &self.coverage.last_trace().frames;
        Trial {
            length: frames
                .first()
                .map_or((0, 0), |frame| (frame.edges.len(), frame.nonzero_products)),
            before,
            candidate,
            after,
            is_new,
        }
    }

    /// Draws a comparison to aim at, or none. The more often one has been tried, the less likely it
    /// is to be possible.
    fn choose_comparison(&mut self, open: &[OpenComparison]) -> Option<OpenComparison> {
        let weight = |comparison: &OpenComparison| {
            let tries = self.tries.get(&comparison.place).copied().unwrap_or(0);
            match comparison.goal {
                Goal::Success => (4 * STOP_WEIGHT / (1 + tries / 8)).max(FRESH_WEIGHT / 2),
                Goal::Branch(_) => (8 * FRESH_WEIGHT / (1 + tries / 32)).max(FRESH_WEIGHT),
                Goal::Tie => 2 * FRESH_WEIGHT / (1 + tries / 2),
                Goal::Edge => FRESH_WEIGHT / (1 + tries),
            }
        };
        let weights: Vec<u32> = open.iter().map(weight).chain([STOP_WEIGHT]).collect();
        open.get(draw_weighted(&mut self.rng, &weights)?).copied()
    }

    fn save(
        &mut self,
        before: &Snapshot<'c>,
        candidate: &Candidate<'c>,
        after: Option<&Snapshot<'c>>,
    ) {
        self.history.keep();
        self.corpus.push(Rc::new(SavedCall {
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
        let key = candidate.key();
        let call = &mut candidate.call;
        call.value = call
            .value
            .min(state.world.chains[0].balance(call.sender) / U256::from(2));
        call.gas_limit = self
            .gas_use
            .entry(key)
            .or_default()
            .draw_limit(&mut self.rng);

        let mut step = self.step_of(state, candidate);
        let mut next = state.clone();
        let replaces_contracts = self.may_forge && self.rng.u8(..8) == 0;
        let constants = &self.project.constants[candidate.contract];
        let mut stand_ins = StandIns {
            generator: CallGenerator::new(
                &mut self.rng,
                constants,
                &state.dictionary,
                &state.world,
            ),
            ledger: &mut next.ledger,
            project: self.project,
            callees: &mut self.callees,
            replaces_contracts,
            may_call_back: true,
        };
        stand_ins.generator.sender = candidate.call.sender;
        let end = next.world.execute_responding(
            &mut step,
            Some(&mut stand_ins),
            Some(&mut self.coverage),
        );
        candidate.call.answers.clone_from(&step.call()?.answers);

        match end {
            Ok(StepEnd::Agreed(receipts)) => {
                self.result.calls += 1;
                self.reads_block |= self.coverage.last_trace().reads_block;
                let succeeds = receipts[0].outcome.status == Status::Success;
                return succeeds.then(|| self.learn(state, next, candidate, step, &receipts));
            }
            Ok(StepEnd::OutOfGas) => {
                self.result.out_of_gas += 1;
                self.calls_left = self.calls_left.saturating_sub(CALLS_PER_OVERRUN);
                self.gas_use.entry(key).or_default().add_overrun();
            }
            Ok(StepEnd::Applied | StepEnd::DependsOnCode) => {}
            Err(_) => match self.differing_callback(state, &step) {
                Some((callback, direct)) => self.report(state, &callback, direct),
                None => self.report(state, candidate, step),
            },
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
        let gas_use = self.gas_use.entry(candidate.key()).or_default();
        for receipt in receipts {
            gas_use.add_success(receipt.gas.total);
        }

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
        self.note_milestone(candidate, &after);
        after
    }

    /// Keeps, for each function, the state after it that the most different functions have shaped.
    /// Coverage alone does not reward a deposit that only a later loan needs.
    fn note_milestone(&mut self, candidate: &Candidate<'c>, state: &Snapshot<'c>) {
        if state.is_forged || state.step_count > MAX_MILESTONE_STEPS {
            return;
        }
        let key = candidate.key();
        let variety = state.dictionary.function_count();
        let is_better = match self.milestones.get(&key) {
            Some(known) => {
                variety + usize::from(self.rng.u8(..8) == 0) > known.dictionary.function_count()
            }
            None => true,
        };
        if is_better {
            self.history.keep();
            self.milestones.insert(key, state.clone());
        }
    }

    fn step_of(&self, state: &Snapshot, candidate: &Candidate) -> Step {
        let call = candidate.call.clone();
        match candidate.to {
            Some(to) => Step::Call { to, call },
            None => Step::Deploy {
                contract: self.project.contracts[candidate.contract].name.clone(),
                nonce: FIRST_NONCE + state.world.instances.len() as u64,
                call,
            },
        }
    }

    /// The index of the difference that has been found in a function.
    pub(super) fn finding(&self, contract: usize, function: &str) -> Option<usize> {
        let name = &self.project.contracts[contract].name;
        self.findings.iter().position(|Finding { divergence, .. }| {
            divergence.contract == *name && divergence.function == function
        })
    }

    /// A callback of this step that also differs as a call of its own.
    fn differing_callback(
        &self,
        state: &Snapshot<'c>,
        step: &Step,
    ) -> Option<(Candidate<'c>, Step)> {
        let answers = step.answers();
        // A callback may make another, which then comes later.
        for (index, answer) in answers.iter().enumerate().rev() {
            let Some(Callback { to, data }) = answer.callbacks.first().cloned() else {
                continue;
            };
            let call = Call {
                sender: answer.to,
                data,
                answers: answers[index + 1..].to_vec(),
                ..Call::default()
            };
            let mut candidate = self.recognize(&state.world, &Step::Call { to, call })?;
            candidate
                .call
                .function
                .clone_from(&candidate.function.signature);
            let direct = self.step_of(state, &candidate);
            if state.world.clone().execute(&direct, None).is_err() {
                return Some((candidate, direct));
            }
        }
        None
    }

    /// Reduces and keeps the first difference in each function. One in a forged state gives way to
    /// one that calls alone lead to.
    fn report(&mut self, state: &Snapshot<'c>, candidate: &Candidate<'c>, step: Step) {
        let known = self.finding(candidate.contract, &candidate.call.function);
        if known.is_some_and(|index| state.is_forged || !self.findings[index].is_forged) {
            return;
        }
        let Some(mut divergence) = self.confirm(state, step) else {
            return;
        };
        if let Some(index) = known {
            self.findings.remove(index);
        }
        let gas_use = self.gas_use.entry(candidate.key()).or_default();
        gas_use.add_difference();

        // A world does not know the contracts that other contracts create.
        divergence
            .contract
            .clone_from(&self.project.contracts[candidate.contract].name);
        self.findings.push(Finding {
            divergence,
            is_forged: state.is_forged,
        });
    }

    /// Makes a script of a step that has shown a difference, and runs it. A difference counts only
    /// if it shows again with the recorded answers alone, and is kept even if the history does not
    /// lead to it.
    fn confirm(&self, state: &Snapshot<'c>, step: Step) -> Option<Divergence> {
        let mut last_state = state.world.clone();
        // After a mismatch the world is as it was before.
        if last_state.execute(&step, None).is_ok() {
            return None;
        }

        let script = |steps| Script {
            origin: None,
            steps,
        };
        let mut steps = self.history.steps(state);
        steps.push(step.clone());
        if let Some(divergence) = state.root.confirm(script(steps)) {
            return Some(divergence);
        }
        last_state.origin = Some("generated calls".to_owned());
        last_state.confirm(script(vec![step]))
    }
}
