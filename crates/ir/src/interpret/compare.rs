//! Differential testing: runs two forms of a module, or of one function, on the same random inputs.
//!
//! A run that starts where a call of the contract starts can really happen, so undefined behaviour
//! in it is a failure. An inner function gets made-up arguments and memory, so there undefined
//! behaviour only means that the input is discarded.

use std::fmt;

use oxc_index::IndexVec;

use super::inputs::{Dictionary, GIVEN_HEAP, StartPoint};
use super::memory::{BAD_FREE_POINTER, MemoryLayout};
use super::run::run;
use super::{Budget, Ending, Outcome, RunInput};
use crate::{FuncId, Function, Module, U256};

/// A pass may make code run longer and use more memory, but not by more than this factor.
const MAX_GROWTH: usize = 16;

/// An input on which a differential test fails.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// Which check has failed.
    pub problem: &'static str,
    /// The input that reproduces the failure.
    pub input: RunInput,
    /// The outcome of the original code.
    pub before: Outcome,
    /// The outcome that it was compared with.
    pub after: Outcome,
}

/// Tries `runs` inputs on the entries of two modules, and returns how many could be compared.
pub fn compare(before: &Module, after: &Module, runs: u64) -> Result<u64, Box<Counterexample>> {
    let has_parameters = !before.functions[Module::ENTRY].parameters().is_empty();
    let test = DifferentialTest {
        before: TestSubject::entry_of(&before.functions),
        after: TestSubject::entry_of(&after.functions),
        start: if has_parameters {
            StartPoint::Inner
        } else {
            StartPoint::Object
        },
        places_objects: false,
        adjust_arguments: &|_| true,
    };
    test.compare(runs)
}

/// One form of the function under test.
#[derive(Clone, Copy)]
pub struct TestSubject<'t> {
    /// The function that is run.
    pub function: &'t Function,
    /// The functions that it may call.
    pub callees: &'t IndexVec<FuncId, Function>,
}

impl TestSubject<'_> {
    /// The entry function of a module with these functions.
    pub fn entry_of(functions: &IndexVec<FuncId, Function>) -> TestSubject<'_> {
        TestSubject {
            function: &functions[Module::ENTRY],
            callees: functions,
        }
    }
}

/// Two forms of a function, to be run on the same inputs.
pub struct DifferentialTest<'t> {
    /// The form before a change.
    pub before: TestSubject<'t>,
    /// The form after it.
    pub after: TestSubject<'t>,
    /// Where in a call of the contract the function runs.
    pub start: StartPoint,
    /// Whether both forms run with objects at the free memory pointer, as in compiled code.
    pub places_objects: bool,
    /// Changes random arguments to fit what the function may assume. Returns `false` if it cannot.
    pub adjust_arguments: &'t dyn Fn(&mut [U256]) -> bool,
}

impl DifferentialTest<'_> {
    /// The addresses of the objects that an inner function is given.
    pub const HEAP: std::ops::Range<usize> = GIVEN_HEAP;

    /// Tries `runs` inputs, and returns how many of them could be compared.
    pub fn compare(&self, runs: u64) -> Result<u64, Box<Counterexample>> {
        let TestSubject {
            function: before,
            callees,
        } = self.before;
        let mut dictionary = Dictionary::default();
        dictionary.add_constants_of(before);
        if self.start == StartPoint::Object {
            for callee in before.callees() {
                dictionary.add_constants_of(&callees[callee]);
            }
        }

        let layout = if self.places_objects {
            MemoryLayout::Contiguous
        } else {
            MemoryLayout::Isolated
        };
        let mut compared = 0;
        for seed in 0..runs {
            let mut input = dictionary.input(before.parameters().len(), self.start, layout, seed);
            if (self.adjust_arguments)(&mut input.arguments) && self.compare_on(&input)? {
                compared += 1;
            }
        }
        Ok(compared)
    }

    /// Returns whether the two forms could be compared on this input.
    fn compare_on(&self, input: &RunInput) -> Result<bool, Box<Counterexample>> {
        let is_real_call = self.start != StartPoint::Inner;
        let expected = self.run_before(input);
        let fail = |problem, after| {
            Err(Box::new(Counterexample {
                problem,
                input: input.clone(),
                before: expected.clone(),
                after,
            }))
        };
        if is_real_call && matches!(expected.ending, Ending::Undefined(_)) {
            return fail("the code breaks a promise", expected.clone());
        }
        if !self.is_valid_input(input, &expected) {
            return Ok(false);
        }

        // Whatever changes with the layout of memory is unspecified.
        let relocated = self.run_relocated(input, &expected);
        let relocated = relocated.as_ref().unwrap_or(&expected);
        if !expected.is_equivalent(relocated) {
            if is_real_call {
                return fail(
                    "the code sees freed memory or an object's address",
                    relocated.clone(),
                );
            }
            return Ok(false);
        }

        let found = self.run_after(input);
        // A made-up argument can point at the free memory pointer, and a pass may read that pointer
        // where nothing did before.
        if !is_real_call && found.ending == BAD_FREE_POINTER {
            return Ok(false);
        }
        let keeps_memory = expected
            .snapshot
            .is_refined_by(&relocated.snapshot, &found.snapshot);
        if !expected.is_equivalent(&found) || !keeps_memory {
            return fail("the pass changed what the code does", found);
        }
        Ok(true)
    }

    /// Whether the original code has defined behaviour on an input, given its outcome there.
    fn is_valid_input(&self, input: &RunInput, outcome: &Outcome) -> bool {
        if !outcome.is_defined() || (outcome.has_read_poison && self.start == StartPoint::Inner) {
            return false;
        }
        if !input.is_static {
            return true;
        }
        // A static frame fails at its first store. A pass may move that store past later code, so
        // the input must be valid for that code too.
        let writable = RunInput {
            is_static: false,
            ..input.clone()
        };
        self.run_before(&writable).is_defined()
    }

    /// Runs the original code with another layout of memory, if that can change its outcome.
    fn run_relocated(&self, input: &RunInput, outcome: &Outcome) -> Option<Outcome> {
        if self.places_objects || !(outcome.has_objects || outcome.has_read_poison) {
            return None;
        }
        Some(self.run_before(&RunInput {
            layout: MemoryLayout::Relocated,
            ..input.clone()
        }))
    }

    fn run_before(&self, input: &RunInput) -> Outcome {
        let TestSubject { function, callees } = self.before;
        run(callees, function, input, Budget::default())
    }

    fn run_after(&self, input: &RunInput) -> Outcome {
        let TestSubject { function, callees } = self.after;
        let mut budget = Budget::default();
        budget.steps *= MAX_GROWTH as u64;
        budget.memory_bytes *= MAX_GROWTH;
        run(callees, function, input, budget)
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RunInput {
            arguments,
            calldata,
            is_static,
            seed,
            ..
        } = &self.input;
        let frame = if *is_static {
            "a static call"
        } else {
            "a call"
        };
        write!(
            f,
            "{}, in {frame} with arguments {arguments:x?}, ",
            self.problem
        )?;
        writeln!(
            f,
            "calldata 0x{} and seed {seed}",
            const_hex::encode(calldata)
        )?;
        write!(f, "before: {:x?}\nafter:  {:x?}", self.before, self.after)
    }
}

impl std::error::Error for Counterexample {}
