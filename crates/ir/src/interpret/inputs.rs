//! Generates random inputs for a function. As in a fuzzer, they favour the boundaries of types and
//! a dictionary of the code's own constants.

use std::ops::Range;

use fastrand::Rng;
use ferrosol_target::word::low_mask;

use super::RunInput;
use super::memory::MemoryLayout;
use crate::{Function, Op, Terminator, U256};

/// The part of the heap that an inner function finds filled with random words and addresses.
pub(super) const GIVEN_HEAP: Range<usize> = Op::HEAP_BASE as usize..Op::HEAP_BASE as usize + 0x400;
/// The free memory pointer that an inner function finds. It lies far past [`GIVEN_HEAP`], so that a
/// random length does not lead from there into what the function allocates.
const INNER_FREE_POINTER: usize = 0x4000;
/// A smaller case of a switch is taken to be an ordinary number and not a selector.
const MIN_SELECTOR: u32 = 0x1_0000;
/// Calldata has at most this many words after its selector.
const MAX_CALLDATA_WORDS: usize = 8;

/// Where in a call of the contract a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartPoint {
    /// It runs first, and finds memory untouched.
    Object,
    /// It runs after the dispatcher, which may have set the free memory pointer.
    EntryPoint,
    /// It may run anywhere. It finds objects in memory, and the free memory pointer past them.
    Inner,
}

/// A random word that is often small or at the boundary of some type.
pub(super) fn interesting_word(rng: &mut Rng) -> U256 {
    let noise = U256::from_limbs(std::array::from_fn(|_| rng.u64(..)));
    let tiny = U256::from(rng.u8(..3));
    let byte_widths = [1, 2, 8, 16, 20, 32, rng.usize(1..=32)];
    let width = 8 * byte_widths[rng.usize(..byte_widths.len())];
    match rng.u8(..12) {
        0..=2 => tiny,
        3..=5 => U256::from(rng.u8(..12)),
        // An offset of whole words.
        6 => U256::from(32 * rng.u16(..10)),
        // Around the maximum of a signed or an unsigned type.
        7 => low_mask(width - rng.usize(..2))
            .wrapping_add(U256::ONE)
            .wrapping_sub(tiny),
        // At or just above the minimum of a signed type.
        8 => (!low_mask(width - 1)).wrapping_add(tiny),
        9 => U256::MAX - tiny,
        _ => noise & low_mask(width),
    }
}

/// The constants that the code under test compares its inputs with.
#[derive(Default)]
pub(super) struct Dictionary {
    constants: Vec<U256>,
    /// The cases of switches that could be selectors.
    selectors: Vec<u32>,
}

impl Dictionary {
    pub(super) fn add_constants_of(&mut self, function: &Function) {
        let constants = function
            .values
            .indices()
            .filter_map(|value| function.as_constant(value));
        self.constants.extend(constants);
        for block in &function.blocks {
            if let Terminator::Switch { cases, .. } = &block.terminator {
                self.constants.extend(cases);
                let short_cases = cases.iter().filter_map(|case| u32::try_from(case).ok());
                self.selectors
                    .extend(short_cases.filter(|&case| case >= MIN_SELECTOR));
            }
        }
    }

    /// The input that a seed determines. One in five is a static call.
    pub(super) fn input(
        &self,
        parameter_count: usize,
        start: StartPoint,
        layout: MemoryLayout,
        seed: u64,
    ) -> RunInput {
        let mut rng = Rng::with_seed(seed);
        let arguments = (0..parameter_count).map(|_| self.word(&mut rng)).collect();
        let calldata = self.calldata(start, &mut rng);
        let is_static = rng.u8(..5) == 0;
        RunInput {
            arguments,
            calldata,
            memory: initial_memory(start, seed),
            layout,
            is_static,
            seed,
        }
    }

    fn calldata(&self, start: StartPoint, rng: &mut Rng) -> Vec<u8> {
        let mut calldata = Vec::new();
        let needs_selector = start == StartPoint::EntryPoint || rng.bool();
        if let Some(selector) = rng.choice(&self.selectors) {
            calldata.extend(selector.to_be_bytes());
        } else if needs_selector {
            calldata.extend(rng.u32(..).to_be_bytes());
        }
        let word_count = if rng.bool() {
            MAX_CALLDATA_WORDS
        } else {
            rng.usize(..MAX_CALLDATA_WORDS)
        };
        for _ in 0..word_count {
            calldata.extend(self.word(rng).to_be_bytes::<32>());
        }
        calldata
    }

    /// One word in three is a constant of the code, or one more or one less than it.
    fn word(&self, rng: &mut Rng) -> U256 {
        match rng.choice(&self.constants) {
            Some(constant) if rng.u8(..3) == 0 => constant
                .wrapping_add(U256::from(rng.u8(..3)))
                .wrapping_sub(U256::ONE),
            _ => interesting_word(rng),
        }
    }
}

fn initial_memory(start: StartPoint, seed: u64) -> Vec<u8> {
    let (size, free_pointer) = match start {
        StartPoint::Object => return Vec::new(),
        StartPoint::EntryPoint => (GIVEN_HEAP.start, GIVEN_HEAP.start),
        StartPoint::Inner => (GIVEN_HEAP.end, INNER_FREE_POINTER),
    };
    let mut rng = Rng::with_seed(!seed);
    let mut memory = Vec::with_capacity(size);
    for address in (0..size as u32).step_by(32) {
        let word = if address == Op::FREE_POINTER {
            U256::from(free_pointer)
        } else if address == Op::ZERO_SLOT || start == StartPoint::EntryPoint {
            U256::ZERO
        } else if rng.u8(..4) == 0 {
            // The address of another word, which may serve as a reference.
            U256::from(rng.usize(GIVEN_HEAP) & !31)
        } else {
            interesting_word(&mut rng)
        };
        memory.extend(word.to_be_bytes::<32>());
    }
    memory
}
