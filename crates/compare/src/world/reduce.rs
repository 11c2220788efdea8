//! Reduces a script that shows a difference, so that its reader sees only what matters.
//!
//! Each simplification is kept if the script still ends in a difference in the same function.

use ferrosol_target::U256;
use serde::Serialize;

use super::{Mismatch, World};
use crate::script::{Call, Script, Step};

const WORD_BYTES: usize = 32;
/// Only this many words of a call's data are simplified.
const MAX_WORDS: usize = 64;

/// A script on which two builds differ.
#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    /// The script, without the steps that the difference does not need.
    pub script: Script,
    /// The full name of the contract that its last step creates or calls, if that is a known one.
    pub contract: String,
    /// The signature of the function of its last step.
    pub function: String,
    /// What differs after its last step.
    pub mismatch: Mismatch,
}

struct Reducer<'w, 'c> {
    start: &'w World<'c>,
    best: Divergence,
}

impl World<'_> {
    /// Runs a script on a copy of this world. If the builds differ, returns a reduced script that
    /// shows it.
    pub fn confirm(&self, script: Script) -> Option<Divergence> {
        let mut reducer = Reducer {
            start: self,
            best: self.run_until_different(script.steps)?,
        };
        reducer.drop_steps();
        for index in 0..reducer.best.script.steps.len() {
            reducer.simplify_step(index);
        }
        reducer.drop_steps();
        Some(reducer.best)
    }

    fn run_until_different(&self, mut steps: Vec<Step>) -> Option<Divergence> {
        let mut world = self.clone();
        let mut results = steps.iter().enumerate();
        let (last, mismatch) =
            results.find_map(|(index, step)| Some((index, world.execute(step, None).err()?)))?;
        steps.truncate(last + 1);

        let contract = match &steps[last] {
            Step::Deploy { contract, .. } => Some(contract),
            step => world
                .contract_at(step.address()?)
                .map(|index| &self.contracts[index].name),
        };
        Some(Divergence {
            contract: contract.cloned().unwrap_or_default(),
            function: steps[last].call()?.function.clone(),
            script: Script {
                origin: self.origin.clone(),
                steps,
            },
            mismatch,
        })
    }
}

impl Reducer<'_, '_> {
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Step>)) {
        let mut steps = self.best.script.steps.clone();
        change(&mut steps);
        if steps != self.best.script.steps
            && let Some(found) = self.start.run_until_different(steps)
            && found.function == self.best.function
            && found.contract == self.best.contract
        {
            self.best = found;
        }
    }

    /// Drops runs of steps, long ones first, from the end to the start.
    fn drop_steps(&mut self) {
        let mut length = self.best.script.steps.len().next_power_of_two();
        while length > 0 {
            for start in (0..self.best.script.steps.len()).step_by(length).rev() {
                self.attempt(|steps| {
                    let end = (start + length).min(steps.len() - 1);
                    steps.drain(start.min(end)..end);
                });
            }
            length /= 2;
        }
    }

    /// Tries a change to the transaction of one step.
    fn attempt_on_call(&mut self, index: usize, change: impl FnOnce(&mut Call)) {
        self.attempt(|steps| {
            if let Some(call) = steps.get_mut(index).and_then(Step::call_mut) {
                change(call);
            }
        });
    }

    fn simplify_step(&mut self, index: usize) {
        match self.best.script.steps.get(index).cloned() {
            Some(Step::Set(change)) => {
                for store in &change.storage {
                    self.attempt(|steps| {
                        if let Some(Step::Set(change)) = steps.get_mut(index) {
                            change.storage.retain(|other| other != store);
                        }
                    });
                }
            }
            Some(Step::Call { call, .. } | Step::Deploy { call, .. }) => {
                self.simplify_call(index, &call)
            }
            _ => {}
        }
    }

    fn simplify_call(&mut self, index: usize, original: &Call) {
        self.attempt_on_call(index, |call| call.answers.clear());
        self.attempt_on_call(index, |call| call.value = U256::ZERO);
        self.attempt_on_call(index, |call| {
            for answer in &mut call.answers {
                answer.callbacks.clear();
            }
        });
        for position in 0..original.answers.len() {
            for words in [8, 4, 2, 1] {
                self.attempt_on_call(index, |call| {
                    if let Some(answer) = call.answers.get_mut(position) {
                        answer.output.truncate(words * WORD_BYTES);
                    }
                });
            }
        }

        // A word is not set to zero if that turns well-formed arguments into raw bytes.
        let is_well_formed = original.arguments().is_some();
        let length = original.data.len();
        for start in (length % WORD_BYTES..length)
            .step_by(WORD_BYTES)
            .take(MAX_WORDS)
        {
            self.attempt_on_call(index, |call| {
                let before = call.data.clone();
                call.data[start..][..WORD_BYTES].fill(0);
                if is_well_formed && call.arguments().is_none() {
                    call.data = before;
                }
            });
        }
    }
}
