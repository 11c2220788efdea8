//! Runs two forms of a module on the same seeded inputs, made partly from the code's own constants.

use std::fmt;

use fastrand::Rng;

use super::world::telling_word;
use super::{Budget, Input, Outcome, run};
use crate::{Module, Terminator, U256};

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
    let dictionary = Dictionary::of(before);
    let budget = Budget::default();
    let generous = Budget { steps: budget.steps * SLACK as u64, memory_bytes: budget.memory_bytes * SLACK };
    let mut binding = 0;
    for seed in 0..runs {
        let input = dictionary.input(before.functions[Module::ENTRY].parameters().len(), seed);
        let expected = run(&before.functions, Module::ENTRY, &input, budget);
        if expected.is_binding() {
            let found = run(&after.functions, Module::ENTRY, &input, generous);
            if found != expected {
                return Err(Box::new(Difference { input, before: expected, after: found }));
            }
            binding += 1;
        }
    }
    Ok(binding)
}

struct Dictionary {
    constants: Vec<U256>,
    /// The cases of switches that could be selectors.
    selectors: Vec<u32>,
}

impl Dictionary {
    fn of(module: &Module) -> Dictionary {
        let (mut constants, mut selectors) = (Vec::new(), Vec::new());
        for function in &module.functions {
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
        Input { arguments, calldata, seed }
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
        let Input { arguments, calldata, seed } = &self.input;
        writeln!(f, "with arguments {arguments:x?}, calldata 0x{} and seed {seed}", const_hex::encode(calldata))?;
        write!(f, "before: {:x?}\nafter:  {:x?}", self.before, self.after)
    }
}

impl std::error::Error for Difference {}
