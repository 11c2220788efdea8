//! Runs two forms of a module, or of one function, on the same seeded inputs, made partly from the code's own constants.
//!
//! A run that starts where a call of the contract does is one that can really happen, so a broken promise in it is a
//! failure. An inner function gets made-up arguments and memory, so there a broken promise only voids the run.

use std::fmt;

use fastrand::Rng;
use oxc_index::IndexVec;

use super::memory::BAD_FREE_POINTER;
use super::world::telling_word;
use super::{Budget, Ending, Input, Layout, Outcome, run};
use crate::{FuncId, Function, Module, Op, Terminator, U256};

/// A pass may make code longer and use more memory, but not by more than this factor.
const SLACK: usize = 16;
/// The free memory pointer that an inner function finds. It lies far past the memory that the function is given, so
/// that a made-up length does not lead from there into what the function allocates.
const FIRST_FREE: usize = 0x4000;

#[derive(Clone, Debug)]
pub struct Difference {
    pub problem: &'static str,
    pub input: Input,
    pub before: Outcome,
    pub after: Outcome,
}

/// Tries `runs` inputs on the two entries, and gives the number that could be compared.
pub fn compare(before: &Module, after: &Module, runs: u64) -> Result<u64, Box<Difference>> {
    let sides = [before, after].map(|module| (&module.functions[Module::ENTRY], &module.functions));
    let start = if sides[0].0.parameters().is_empty() {
        Start::Object
    } else {
        Start::Inner
    };
    Trial {
        sides,
        start,
        places_objects: false,
        adjust: &|_| true,
    }
    .compare(runs)
}

/// Where in a call of the contract a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// First, with memory untouched.
    Object,
    /// After the dispatcher, which may have set the free memory pointer.
    EntryPoint,
    /// Anywhere. It finds objects in memory, and the free memory pointer past them.
    Inner,
}

/// Two forms of a function, to be run on the same inputs.
pub struct Trial<'t> {
    /// Before and after, each with the functions that it calls.
    pub sides: [(&'t Function, &'t IndexVec<FuncId, Function>); 2],
    pub start: Start,
    /// Whether both sides run with [`Layout::Placed`].
    pub places_objects: bool,
    /// Makes arguments fit what the function may assume, or says that they do not.
    pub adjust: &'t dyn Fn(&mut [U256]) -> bool,
}

impl Trial<'_> {
    /// The address of the first object that an inner function is given, and the end of the last.
    pub const HEAP: std::ops::Range<usize> = 0x80..0x480;

    /// Gives the number of inputs on which the two sides could be compared.
    pub fn compare(&self, runs: u64) -> Result<u64, Box<Difference>> {
        let (before, callees) = self.sides[0];
        let mut dictionary = Dictionary::default();
        dictionary.add(before);
        if self.start == Start::Object {
            for callee in before.callees() {
                dictionary.add(&callees[callee]);
            }
        }
        let mut compared = 0;
        for seed in 0..runs {
            let mut input = dictionary.input(before.parameters().len(), self.start, seed);
            input.layout = if self.places_objects {
                Layout::Placed
            } else {
                Layout::Apart
            };
            if (self.adjust)(&mut input.arguments) {
                compared += u64::from(self.try_input(input)?);
            }
        }
        Ok(compared)
    }

    /// Says whether the two sides could be compared.
    fn try_input(&self, input: Input) -> Result<bool, Box<Difference>> {
        let [(before, before_callees), (after, after_callees)] = self.sides;
        let budget = Budget::default();
        let expected = run(before_callees, before, &input, budget);
        let fail = |problem, after| {
            Err(Box::new(Difference {
                problem,
                input: input.clone(),
                before: expected.clone(),
                after,
            }))
        };
        let is_real = self.start != Start::Inner;
        if is_real && matches!(expected.ending, Ending::Undefined(_)) {
            return fail("the code breaks a promise", expected.clone());
        }
        if !expected.is_binding() || (expected.has_read_poison && !is_real) {
            return Ok(false);
        }

        // A static frame fails at the first store, which a pass may move past code that this input is not fit for.
        if input.is_static {
            let free = run(
                before_callees,
                before,
                &Input {
                    is_static: false,
                    ..input.clone()
                },
                budget,
            );
            if !free.is_binding() {
                return Ok(false);
            }
        }

        // What changes with the layout is not specified.
        let elsewhere = (!self.places_objects
            && (expected.has_objects || expected.has_read_poison))
            .then(|| {
                run(
                    before_callees,
                    before,
                    &Input {
                        layout: Layout::Elsewhere,
                        ..input.clone()
                    },
                    budget,
                )
            });
        let other = elsewhere.as_ref().unwrap_or(&expected);
        if !expected.acts_like(other) {
            return if is_real {
                fail(
                    "the code sees freed memory or an object's address",
                    other.clone(),
                )
            } else {
                Ok(false)
            };
        }

        let generous = Budget {
            steps: budget.steps * SLACK as u64,
            memory_bytes: budget.memory_bytes * SLACK,
        };
        let found = run(after_callees, after, &input, generous);
        // A made-up argument can point at the free memory pointer, which a pass may read where nothing did before.
        if !is_real && found.ending == BAD_FREE_POINTER {
            return Ok(false);
        }
        if !expected.acts_like(&found)
            || !expected.snapshot.admits(&other.snapshot, &found.snapshot)
        {
            return fail("the pass changed what the code does", found);
        }
        Ok(true)
    }
}

fn initial_memory(start: Start, seed: u64) -> Vec<u8> {
    let (end, first_free) = match start {
        Start::Object => (0, 0),
        Start::EntryPoint => (Trial::HEAP.start, Trial::HEAP.start),
        Start::Inner => (Trial::HEAP.end, FIRST_FREE),
    };
    let mut rng = Rng::with_seed(!seed);
    let word = move |address: usize| match address as u32 {
        Op::FREE_POINTER => U256::from(first_free),
        Op::ZERO_SLOT => U256::ZERO,
        _ if start == Start::EntryPoint => U256::ZERO,
        _ if rng.u8(..4) == 0 => U256::from(rng.usize(Trial::HEAP) & !31),
        _ => telling_word(&mut rng),
    };
    (0..end)
        .step_by(32)
        .map(word)
        .flat_map(|word| word.to_be_bytes::<32>())
        .collect()
}

#[derive(Default)]
struct Dictionary {
    constants: Vec<U256>,
    /// The cases of switches that could be selectors.
    selectors: Vec<u32>,
}

impl Dictionary {
    fn add(&mut self, function: &Function) {
        self.constants.extend(
            function
                .values
                .indices()
                .filter_map(|value| function.as_constant(value)),
        );
        for block in &function.blocks {
            if let Terminator::Switch { cases, .. } = &block.terminator {
                self.constants.extend(cases);
                let selectors = cases.iter().filter_map(|case| u32::try_from(case).ok());
                self.selectors
                    .extend(selectors.filter(|&case| case > 0xffff));
            }
        }
    }

    fn input(&self, parameter_count: usize, start: Start, seed: u64) -> Input {
        let mut rng = Rng::with_seed(seed);
        let arguments = (0..parameter_count).map(|_| self.word(&mut rng)).collect();
        let has_selector = start == Start::EntryPoint || rng.bool();
        let selector = rng
            .choice(&self.selectors)
            .copied()
            .or_else(|| has_selector.then(|| rng.u32(..)));
        let mut calldata: Vec<u8> = selector.into_iter().flat_map(u32::to_be_bytes).collect();
        let word_count = if rng.bool() { 8 } else { rng.usize(..8) };
        calldata.extend((0..word_count).flat_map(|_| self.word(&mut rng).to_be_bytes::<32>()));
        let is_static = rng.u8(..5) == 0;
        Input {
            arguments,
            calldata,
            memory: initial_memory(start, seed),
            layout: Layout::Apart,
            is_static,
            seed,
        }
    }

    fn word(&self, rng: &mut Rng) -> U256 {
        match rng.choice(&self.constants) {
            Some(constant) if rng.u8(..3) == 0 => constant
                .wrapping_add(U256::from(rng.u8(..3)))
                .wrapping_sub(U256::ONE),
            _ => telling_word(rng),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Input {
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

impl std::error::Error for Difference {}
