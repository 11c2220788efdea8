//! Differential tests of passes: the interpreter runs the code before and after a pass on the same
//! inputs, and the outcomes must agree.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ferrosol_ir::interpret::{DifferentialTest, StartPoint, TestSubject};
use ferrosol_ir::{FuncId, Function, U256};
use ferrosol_target::word::sign_extend;
use oxc_index::IndexVec;

use super::table::{IrForm, PassInfo};
use crate::analysis::LatticeValue;
use crate::body::AnalyzedBody;

/// If no run of a pass could be compared yet, it gets this many times as many inputs.
const RETRY_FACTOR: u64 = 16;
/// A whole object gets this many further sets of inputs for each of its entry points.
const RUN_SETS_PER_ENTRY_POINT: u64 = 2;
/// A made-up pointer leads to one of this many words at the start of the heap.
const POINTER_TARGET_WORDS: usize = 16;

/// Runs the differential tests, and counts how many runs of each pass could be compared.
pub(super) struct DifferentialTester {
    /// The number of inputs for each function.
    runs: u64,
    /// The functions that calls go to.
    pub callees: IndexVec<FuncId, Function>,
    /// For each pass that has been tried, the number of runs that could be compared.
    compared: Mutex<BTreeMap<&'static str, u64>>,
}

impl DifferentialTester {
    pub(super) fn new(runs: u64, callees: IndexVec<FuncId, Function>) -> DifferentialTester {
        DifferentialTester {
            runs,
            callees,
            compared: Mutex::default(),
        }
    }

    /// Panics if the two versions of a function differ on some input that it may be given.
    pub(super) fn check_function(&self, pass: &PassInfo, before: &Function, after: &AnalyzedBody) {
        // Unchanged code is worth running only to show that the test can compare something.
        if before.has_same_code(&after.function) && self.add_compared(pass, 0) > 0 {
            return;
        }
        let start = if after.starts_object {
            StartPoint::Object
        } else if before.attributes.is_entry_point {
            StartPoint::EntryPoint
        } else {
            StartPoint::Inner
        };
        // A caller sees addresses. They agree only if the interpreter places objects as the pass
        // does.
        let places_objects = start == StartPoint::Inner && pass.ensures.contains(&IrForm::Placed);
        let trial = DifferentialTest {
            before: TestSubject {
                function: before,
                callees: &self.callees,
            },
            after: TestSubject {
                function: &after.function,
                callees: &self.callees,
            },
            start,
            places_objects,
            adjust_arguments: &|arguments| fit_arguments(arguments, &after.parameters),
        };
        self.check(pass, &trial, self.runs);
    }

    /// Panics if some call of the object behaves differently in `before` and in the current
    /// callees.
    pub(super) fn check_object(&self, pass: &PassInfo, before: &IndexVec<FuncId, Function>) {
        let entry_points = before
            .iter()
            .filter(|function| function.attributes.is_entry_point)
            .count() as u64;
        let trial = DifferentialTest {
            before: TestSubject::entry_of(before),
            after: TestSubject::entry_of(&self.callees),
            start: StartPoint::Object,
            places_objects: false,
            adjust_arguments: &|_| true,
        };
        self.check(
            pass,
            &trial,
            self.runs * (1 + RUN_SETS_PER_ENTRY_POINT * entry_points),
        );
    }

    fn check(&self, pass: &PassInfo, trial: &DifferentialTest, runs: u64) {
        let compare = |runs: u64| {
            trial
                .compare(runs)
                .unwrap_or_else(|difference| panic!("{difference}"))
        };
        if self.add_compared(pass, compare(runs)) == 0 {
            self.add_compared(pass, compare(runs * RETRY_FACTOR));
        }
    }

    /// Adds to the runs that have been compared for a pass, and returns their total.
    fn add_compared(&self, pass: &PassInfo, count: u64) -> u64 {
        let mut compared = self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        let total = compared.entry(pass.name).or_default();
        *total += count;
        *total
    }

    /// Panics if the tests of some pass have compared nothing, and so could not have failed.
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

/// Changes arguments so that the facts which the function assumes hold. Says whether it could.
fn fit_arguments(arguments: &mut [U256], facts: &[LatticeValue]) -> bool {
    for (argument, fact) in arguments.iter_mut().zip(facts) {
        let Some(fitted) = fit_word(*argument, fact) else {
            return false;
        };
        *argument = fitted;
    }
    true
}

/// A word of which the fact holds, made from `word` if possible.
fn fit_word(word: U256, fact: &LatticeValue) -> Option<U256> {
    if fact.is_heap_pointer {
        let word_index = word.wrapping_to::<usize>() % POINTER_TARGET_WORDS;
        let pointer = U256::from(DifferentialTest::HEAP.start + 32 * word_index);
        return fact.contains(pointer).then_some(pointer);
    }
    let candidates = [
        word & fact.possible_bits,
        sign_extend(fact.signed_width.into(), word),
        fact.min,
    ];
    candidates
        .into_iter()
        .find(|&candidate| fact.contains(candidate))
}
