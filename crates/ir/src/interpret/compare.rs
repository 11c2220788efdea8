//! Runs two forms of a module, or of one function, on the same seeded inputs, made partly from the code's own constants.

use std::fmt;

use fastrand::Rng;
use oxc_index::IndexVec;

use super::world::telling_word;
use super::{Budget, Input, Outcome, run};
use crate::{FuncId, Function, Module, Terminator, U256};

/// A pass may make code longer and use more memory, but not by more than this factor.
const SLACK: usize = 16;

#[derive(Clone, Debug)]
pub struct Difference {
    pub input: Input,
    pub before: Outcome,
    pub after: Outcome,
}

/// Tries `runs` inputs on the two entries, and gives the number on which `before` was binding.
pub fn compare(before: &Module, after: &Module, runs: u64) -> Result<u64, Box<Difference>> {
    let sides = [before, after].map(|module| (&module.functions[Module::ENTRY], &module.functions));
    Trial { sides, has_heap: false, adjust: &|_| true }.run(&Dictionary::of(&before.functions.raw), runs)
}

/// Two forms of a function, to be run on the same inputs.
pub struct Trial<'t> {
    /// Before and after, each with the functions that it calls.
    pub sides: [(&'t Function, &'t IndexVec<FuncId, Function>); 2],
    /// Whether the function finds objects in memory, and the free memory pointer past them.
    pub has_heap: bool,
    /// Makes arguments fit what the function may assume, or says that they do not.
    pub adjust: &'t dyn Fn(&mut [U256]) -> bool,
}

impl Trial<'_> {
    /// The address of the first object in memory, and the end of the last.
    pub const HEAP: std::ops::Range<usize> = 0x80..0x480;

    /// Gives the number of inputs on which the first side was binding.
    pub fn compare(&self, runs: u64) -> Result<u64, Box<Difference>> {
        self.run(&Dictionary::of(std::slice::from_ref(self.sides[0].0)), runs)
    }

    fn run(&self, dictionary: &Dictionary, runs: u64) -> Result<u64, Box<Difference>> {
        let [(before, before_callees), (after, after_callees)] = self.sides;
        let budget = Budget::default();
        let generous = Budget { steps: budget.steps * SLACK as u64, memory_bytes: budget.memory_bytes * SLACK };
        let mut binding = 0;
        for seed in 0..runs {
            let mut input = dictionary.input(before.parameters().len(), seed);
            input.memory.extend(self.has_heap.then(|| heap(seed)).into_iter().flatten());
            let expected = (self.adjust)(&mut input.arguments).then(|| run(before_callees, before, &input, budget));
            if let Some(expected) = expected.filter(Outcome::is_binding) {
                let found = run(after_callees, after, &input, generous);
                if found != expected {
                    return Err(Box::new(Difference { input, before: expected, after: found }));
                }
                binding += 1;
            }
        }
        Ok(binding)
    }
}

fn heap(seed: u64) -> impl Iterator<Item = u8> {
    let mut rng = Rng::with_seed(!seed);
    let word = move |address: usize| match address {
        0x40 => U256::from(Trial::HEAP.end),
        0x60 => U256::ZERO,
        _ if rng.u8(..4) == 0 => U256::from(rng.usize(Trial::HEAP) & !31),
        _ => telling_word(&mut rng),
    };
    (0..Trial::HEAP.end).step_by(32).map(word).flat_map(|word| word.to_be_bytes::<32>())
}

struct Dictionary {
    constants: Vec<U256>,
    /// The cases of switches that could be selectors.
    selectors: Vec<u32>,
}

impl Dictionary {
    fn of(functions: &[Function]) -> Dictionary {
        let (mut constants, mut selectors) = (Vec::new(), Vec::new());
        for function in functions {
            constants.extend(function.values.indices().filter_map(|value| function.as_constant(value)));
            for block in &function.blocks {
                if let Terminator::Switch { cases, .. } = &block.terminator {
                    constants.extend(cases);
                    selectors
                        .extend(cases.iter().filter_map(|case| u32::try_from(case).ok()).filter(|&case| case > 0xffff));
                }
            }
        }
        Dictionary { constants, selectors }
    }

    fn input(&self, parameter_count: usize, seed: u64) -> Input {
        let mut rng = Rng::with_seed(seed);
        let arguments = (0..parameter_count).map(|_| self.word(&mut rng)).collect();
        let selector = rng.choice(&self.selectors).copied().or_else(|| rng.bool().then(|| rng.u32(..)));
        let mut calldata: Vec<u8> = selector.into_iter().flat_map(u32::to_be_bytes).collect();
        let word_count = if rng.bool() { 8 } else { rng.usize(..8) };
        calldata.extend((0..word_count).flat_map(|_| self.word(&mut rng).to_be_bytes::<32>()));
        Input { arguments, calldata, memory: Vec::new(), seed }
    }

    fn word(&self, rng: &mut Rng) -> U256 {
        match rng.choice(&self.constants) {
            Some(constant) if rng.u8(..3) == 0 => {
                constant.wrapping_add(U256::from(rng.u8(..3))).wrapping_sub(U256::ONE)
            }
            _ => telling_word(rng),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Input { arguments, calldata, seed, .. } = &self.input;
        writeln!(f, "with arguments {arguments:x?}, calldata 0x{} and seed {seed}", const_hex::encode(calldata))?;
        write!(f, "before: {:x?}\nafter:  {:x?}", self.before, self.after)
    }
}

impl std::error::Error for Difference {}
