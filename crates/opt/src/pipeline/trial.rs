//! Differential tests of passes: the interpreter runs the code before and after each on the same inputs.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ferrosol_ir::interpret::{Start, Trial};
use ferrosol_ir::{FuncId, Function, Module, U256};
use ferrosol_target::word::sign_extend;
use oxc_index::IndexVec;

use super::table::{Form, Pass};
use crate::analysis::Fact;
use crate::body::Body;

/// A pass that has compared no run yet tries up to this many times as many inputs.
const MAX_RETRIES: u64 = 16;

pub(super) struct Trials {
    runs: u64,
    /// The functions that calls go to.
    pub callees: IndexVec<FuncId, Function>,
    /// For each pass that has been tried, the number of runs that could be compared.
    compared: Mutex<BTreeMap<&'static str, u64>>,
}

impl Trials {
    pub(super) fn new(runs: u64, callees: IndexVec<FuncId, Function>) -> Trials {
        Trials {
            runs,
            callees,
            compared: Mutex::default(),
        }
    }

    /// Panics if some input that the function may be given tells its two forms apart.
    pub(super) fn check_function(&self, pass: &Pass, before: &Function, after: &Body) {
        // Code that has not changed is worth running only to show that the check can compare something.
        if before.has_same_code(&after.function) && self.tally(pass, 0) > 0 {
            return;
        }
        let adjust = |arguments: &mut [U256]| {
            for (word, fact) in arguments.iter_mut().zip(&after.parameters) {
                let Some(fitted) = fitted(*word, fact) else {
                    return false;
                };
                *word = fitted;
            }
            true
        };
        let start = match before.attributes.is_entry_point {
            _ if after.starts_object => Start::Object,
            true => Start::EntryPoint,
            false => Start::Inner,
        };
        // A caller sees addresses, which stay the same only if the interpreter places objects as the pass does.
        let places_objects = start == Start::Inner && pass.ensures.contains(&Form::Placed);
        let sides = [(before, &self.callees), (&after.function, &self.callees)];
        self.check(
            pass,
            &Trial {
                sides,
                start,
                places_objects,
                adjust: &adjust,
            },
            self.runs,
        );
    }

    /// Panics if some call of the object tells `before` from the functions as they are now.
    pub(super) fn check_object(&self, pass: &Pass, before: &IndexVec<FuncId, Function>) {
        let sides = [before, &self.callees].map(|functions| (&functions[Module::ENTRY], functions));
        let entry_points = before
            .iter()
            .filter(|function| function.attributes.is_entry_point)
            .count() as u64;
        let trial = Trial {
            sides,
            start: Start::Object,
            places_objects: false,
            adjust: &|_| true,
        };
        self.check(pass, &trial, self.runs * (1 + 2 * entry_points));
    }

    fn check(&self, pass: &Pass, trial: &Trial, runs: u64) {
        let compare = |runs: u64| {
            trial
                .compare(runs)
                .unwrap_or_else(|difference| panic!("{difference}"))
        };
        if self.tally(pass, compare(runs)) == 0 {
            self.tally(pass, compare(runs * MAX_RETRIES));
        }
    }

    /// Adds to the runs that have been compared for a pass, and gives their number.
    fn tally(&self, pass: &Pass, count: u64) -> u64 {
        let mut compared = self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        let total = compared.entry(pass.name).or_default();
        *total += count;
        *total
    }

    pub(super) fn require_comparisons(self) {
        let compared = self
            .compared
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some((pass, _)) = compared.into_iter().find(|&(_, count)| count == 0) {
            panic!(
                "no run of the code before `{pass}` came to an end, so the check of that pass compared nothing"
            );
        }
    }
}

/// A word of which the fact holds, made from `word` if possible.
fn fitted(word: U256, fact: &Fact) -> Option<U256> {
    if fact.heap {
        let pointer = U256::from(Trial::HEAP.start + 32 * (word.wrapping_to::<usize>() % 16));
        return fact.admits(pointer).then_some(pointer);
    }
    [
        word & fact.bits,
        sign_extend(fact.signed_width.into(), word),
        fact.min,
    ]
    .into_iter()
    .find(|&word| fact.admits(word))
}
