//! Generates seeded calls that fit an ABI.
//!
//! Numbers come from the boundaries of their types, from the constants in the code, and from
//! earlier arguments and results. Some calls are then damaged, to reach the decoder's checks.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use fastrand::Rng;
use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_target::U256;
use ferrosol_target::word::{low_mask, sign_extend};

use crate::abi::{AbiFunction, Interface};
use crate::build::Build;
use crate::code;
use crate::script::{Call, STAND_INS};

/// How many earlier words are kept for reuse.
const MAX_RECENT: usize = 24;
/// A static array that is longer than this gets too little data, and the call reverts.
const MAX_ELEMENTS: usize = 256;
/// Lengths for byte strings, around the sizes of a selector, an address, a word and a signature.
const BYTES_LENGTHS: [usize; 11] = [0, 1, 4, 5, 20, 31, 32, 33, 64, 65, 100];
/// An external function is encoded as its address and its selector.
pub(crate) const FUNCTION_BYTES: usize = 24;

/// Seeded values of these types, encoded as the arguments of a call.
pub fn sample_arguments(types: &[DynSolType], seed: u64) -> Vec<u8> {
    let mut generator = CallGenerator::new(seed, &Build::default());
    generator.tuple(types).abi_encode_params()
}

/// A value that is encoded as exactly this word.
pub(crate) fn word_value(word: U256) -> DynSolValue {
    DynSolValue::Uint(word, 256)
}

pub(crate) struct CallGenerator {
    rng: Rng,
    /// The words that the contract's code pushes. It is likely to compare its input with them.
    constants: Vec<U256>,
    /// The latest arguments and results, so that a call can use what another has made.
    recent: Vec<U256>,
    contract: Address,
    /// Whether the current call keeps to small numbers and short text, which pass most checks.
    keeps_small: bool,
}

impl CallGenerator {
    pub(crate) fn new(seed: u64, build: &Build) -> CallGenerator {
        let mut constants: Vec<U256> = code::constants(&build.creation).collect();
        constants.sort_unstable();
        constants.dedup();
        CallGenerator {
            rng: Rng::with_seed(seed),
            constants,
            recent: Vec::new(),
            contract: Address::ZERO,
            keeps_small: true,
        }
    }

    /// Keeps the first words that a call has returned, as arguments for later calls.
    pub(crate) fn remember_output(&mut self, output: &[u8]) {
        let (words, _) = output.as_chunks::<32>();
        for word in words.iter().take(4) {
            self.remember(U256::from_be_bytes(*word));
        }
    }

    fn remember(&mut self, word: U256) {
        if self.recent.len() == MAX_RECENT {
            self.recent.remove(0);
        }
        self.recent.push(word);
    }

    pub(crate) fn deployment(&mut self, constructor: &AbiFunction) -> Call {
        Call {
            function: "constructor".to_owned(),
            sender: ACCOUNTS[0],
            ..self.call_without_selector(constructor)
        }
    }

    pub(crate) fn call(&mut self, interface: &Interface, contract: Address) -> Call {
        self.contract = contract;

        // Two functions are drawn, and one that changes state is preferred.
        let first = self.rng.choice(&interface.functions);
        let second = self.rng.choice(&interface.functions);
        let drawn = first.into_iter().chain(second);
        let Some(function) = drawn.max_by_key(|function| function.changes_state) else {
            return self.call_to_no_function();
        };
        if self.one_in(40) {
            return self.call_to_no_function();
        }

        let mut call = self.call_without_selector(function);
        if !call.data.is_empty() && self.one_in(10) {
            self.damage(&mut call.data);
        }
        call.data.splice(0..0, function.selector());
        call
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    /// A call for `receive` or `fallback`: it has no data, or six arbitrary words.
    fn call_to_no_function(&mut self) -> Call {
        let word_count = if self.one_in(4) { 0 } else { 6 };
        self.call_without_selector(&AbiFunction {
            signature: "(no function)".to_owned(),
            inputs: vec![DynSolType::Uint(256); word_count],
            is_payable: true,
            changes_state: true,
        })
    }

    fn call_without_selector(&mut self, function: &AbiFunction) -> Call {
        self.keeps_small = self.rng.bool();
        let sends_ether = self.one_in(if function.is_payable { 2 } else { 50 });

        // The first account, which has deployed and so owns most things, makes most calls.
        let draw = self.rng.usize(..2 * ACCOUNTS.len());
        let sender = ACCOUNTS[draw.saturating_sub(ACCOUNTS.len())];
        let value = if sends_ether {
            self.number() & low_mask(96)
        } else {
            U256::ZERO
        };
        Call {
            function: function.signature.clone(),
            sender,
            value,
            data: self.tuple(&function.inputs).abi_encode_params(),
        }
    }

    /// Cuts the data short, flips a bit, moves an offset by a word, or replaces a word.
    fn damage(&mut self, data: &mut Vec<u8>) {
        let index = self.rng.usize(..data.len());
        let word_start = index - index % 32;
        let replacement = self.boundary_number().to_be_bytes::<32>();
        match self.rng.u8(..4) {
            0 => data.truncate(index),
            1 => data[index] ^= 1 << self.rng.u8(..8),
            2 => data[word_start + 31] = data[word_start + 31].wrapping_add(32),
            _ => data[word_start..][..32].copy_from_slice(&replacement),
        }
    }

    fn tuple(&mut self, types: &[DynSolType]) -> DynSolValue {
        DynSolValue::Tuple(types.iter().map(|ty| self.value(ty)).collect())
    }

    fn elements(&mut self, element: &DynSolType, count: usize) -> Vec<DynSolValue> {
        (0..count).map(|_| self.value(element)).collect()
    }

    fn value(&mut self, ty: &DynSolType) -> DynSolValue {
        let word = match *ty {
            DynSolType::Uint(bits) => self.number() & low_mask(bits),
            DynSolType::Int(bits) => self.signed_number(bits),
            DynSolType::Bool => U256::from(self.rng.bool()),
            DynSolType::Address => self.address().into_word().into(),
            DynSolType::FixedBytes(size) => self.fixed_bytes(size),
            DynSolType::Function => self.fixed_bytes(FUNCTION_BYTES),
            DynSolType::Bytes | DynSolType::String => return DynSolValue::Bytes(self.bytes()),
            DynSolType::FixedArray(ref element, length) => {
                return DynSolValue::FixedArray(self.elements(element, length.min(MAX_ELEMENTS)));
            }
            DynSolType::Array(ref element) => {
                let length = if self.keeps_small {
                    2
                } else {
                    self.rng.usize(..6)
                };
                return DynSolValue::Array(self.elements(element, length));
            }
            DynSolType::Tuple(ref members) => return self.tuple(members),
        };
        self.remember(word);
        word_value(word)
    }

    fn signed_number(&mut self, bits: usize) -> U256 {
        if self.one_in(3) {
            sign_extend(bits, self.number().wrapping_neg())
        } else {
            sign_extend(bits, self.number())
        }
    }

    /// Takes the low or the high bytes of a number, and aligns them to the left.
    fn fixed_bytes(&mut self, size: usize) -> U256 {
        let padding_bits = 256 - 8 * size;
        if self.rng.bool() {
            self.number() << padding_bits
        } else {
            self.number() & !low_mask(padding_bits)
        }
    }

    fn bytes(&mut self) -> Vec<u8> {
        let length = BYTES_LENGTHS[self.rng.usize(..BYTES_LENGTHS.len())];
        if self.keeps_small {
            (0..length).map(|_| self.rng.alphanumeric() as u8).collect()
        } else {
            (0..length).map(|_| self.rng.u8(..)).collect()
        }
    }

    fn address(&mut self) -> Address {
        match self.rng.u8(..12) {
            0..=5 => ACCOUNTS[self.rng.usize(..ACCOUNTS.len())],
            6..=9 => STAND_INS[self.rng.usize(..STAND_INS.len())].address,
            10 => self.contract,
            _ => Address::ZERO,
        }
    }

    fn number(&mut self) -> U256 {
        let spread = self.rng.u8(..3);
        let kinds = if self.keeps_small { 4 } else { 11 };
        match self.rng.u8(..kinds) {
            0..=2 => U256::from(self.rng.u8(..2 + 5 * spread)),
            3 => U256::from(self.rng.u16(..300)),
            4 => U256::from(self.rng.u64(..)),
            5 | 6 => self.rng.choice(&self.recent).copied().unwrap_or_default(),
            // A constant of the code, or the number on either side of it.
            7 | 8 => match self.rng.choice(&self.constants) {
                Some(constant) => constant
                    .wrapping_add(U256::from(spread))
                    .wrapping_sub(U256::ONE),
                None => U256::from(spread),
            },
            _ => self.boundary_number(),
        }
    }

    /// A number at the edge of a signed or unsigned type, or any number of that type.
    fn boundary_number(&mut self) -> U256 {
        let sizes = [1, 2, 4, 8, 16, 20, 32, 32, self.rng.usize(1..=32)];
        let size = sizes[self.rng.usize(..sizes.len())];
        let bits = 8 * size - self.rng.usize(..2);
        let noise = U256::from_limbs(std::array::from_fn(|_| self.rng.u64(..)));
        match self.rng.usize(..4) {
            0 => low_mask(bits),
            1 => U256::ONE << bits,
            2 => !low_mask(bits),
            _ => noise & low_mask(bits),
        }
    }
}
