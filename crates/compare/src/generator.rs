//! Generates seeded calls that fit an ABI.
//!
//! Most calls are *plausible*: they have moderate amounts, and repeat the arguments of earlier
//! calls, so that they pass a contract's checks. The others take numbers from the boundaries of
//! their types and from the constants in the code, and some are damaged to test the decoder.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use fastrand::Rng;
use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_target::U256;
use ferrosol_target::word::{low_mask, sign_extend};

use crate::abi::{AbiFunction, EntryKind};
use crate::addresses::{STAND_INS, address_word};
use crate::code;
use crate::dictionary::{Dictionary, PastCall};
use crate::script::Call;
use crate::world::World;

/// A static array that is longer than this gets too little data, and the call reverts.
const MAX_ELEMENTS: usize = 256;
/// After this many words in one call, dynamic arrays are empty.
const MAX_WORDS: usize = 400;
/// Lengths for byte strings, around the sizes of a selector, an address, a word and a signature.
const BYTES_LENGTHS: [usize; 12] = [0, 0, 1, 4, 5, 20, 31, 32, 33, 64, 65, 100];
/// An external function is encoded as its address and its selector.
pub(crate) const FUNCTION_BYTES: usize = 24;
const DAY: u64 = 24 * 60 * 60;
/// Spans of time in seconds.
pub(crate) const DURATIONS: [u64; 7] = [1, 12, 600, DAY, 7 * DAY, 30 * DAY, 365 * DAY];

/// Seeded values of these types, encoded as the arguments of a call.
pub fn sample_arguments(types: &[DynSolType], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let dictionary = Dictionary::default();
    let world = World::from_chains(&[], Vec::new(), Vec::new(), None);
    let mut generator = CallGenerator::new(&mut rng, &[], &dictionary, &world);
    DynSolValue::Tuple(generator.values(types)).abi_encode_params()
}

/// A value that is encoded as exactly this word.
pub(crate) fn word_value(word: U256) -> DynSolValue {
    DynSolValue::Uint(word, 256)
}

/// The distinct words that some code pushes. It is likely to compare its input with them.
pub(crate) fn distinct_constants(code: &[u8]) -> Vec<U256> {
    let mut constants: Vec<U256> = code::constants(code).collect();
    constants.sort_unstable();
    constants.dedup();
    constants
}

/// Generates one call in one state, or parts of it.
pub(crate) struct CallGenerator<'a> {
    pub rng: &'a mut Rng,
    constants: &'a [U256],
    pub dictionary: &'a Dictionary,
    pub world: &'a World<'a>,
    pub sender: Address,
    pub is_plausible: bool,
    /// Arrays that go together must often be equally long.
    array_length: usize,
    /// The last word that was generated, and how many there were.
    last_word: U256,
    word_count: usize,
}

impl<'a> CallGenerator<'a> {
    pub(crate) fn new(
        rng: &'a mut Rng,
        constants: &'a [U256],
        dictionary: &'a Dictionary,
        world: &'a World<'a>,
    ) -> Self {
        CallGenerator {
            is_plausible: rng.u8(..10) < 7,
            array_length: [0, 1, 1, 1, 2, 2, 2, 3][rng.usize(..8)],
            rng,
            constants,
            dictionary,
            world,
            sender: ACCOUNTS[0],
            last_word: U256::ZERO,
            word_count: 0,
        }
    }

    pub(crate) fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub(crate) fn call(&mut self, function: &AbiFunction) -> Call {
        let model = self.model_for(function);
        self.call_like(function, model)
    }

    pub(crate) fn call_like(&mut self, function: &AbiFunction, model: Option<&PastCall>) -> Call {
        self.sender = match model {
            _ if function.kind == EntryKind::Constructor => ACCOUNTS[0],
            Some(model) if self.rng.bool() => model.sender,
            _ => self.any_sender(),
        };
        let arguments = match model {
            Some(model) if !self.one_in(4) => self.arguments_like(&function.inputs, model),
            _ => self.values(&function.inputs),
        };
        let mut data = match function.kind {
            EntryKind::Fallback => self.unmatched_calldata(),
            _ => function.encode_call(arguments),
        };
        if !self.is_plausible && !function.inputs.is_empty() && self.one_in(3) {
            self.damage(&mut data);
        }
        let sends_ether = self.one_in(if function.is_payable { 2 } else { 50 });
        Call {
            function: function.signature.clone(),
            sender: self.sender,
            value: if sends_ether {
                self.number() & low_mask(96)
            } else {
                U256::ZERO
            },
            data,
            ..Call::default()
        }
    }

    /// An earlier call to imitate. One with the same types of arguments is preferred, and then the
    /// latest.
    fn model_for(&mut self, function: &AbiFunction) -> Option<&'a PastCall> {
        if !self.is_plausible {
            return None;
        }
        let calls = &self.dictionary.calls;
        let mut drawn = [(); 4].map(|()| self.rng.choice(calls));
        if self.rng.bool() {
            drawn[3] = calls.last();
        }
        let models = drawn.into_iter().flatten();
        Some(models.max_by_key(|model| model.resemblance(&function.inputs))?)
    }

    /// The first account, which has deployed and so owns most things, makes most calls.
    pub(crate) fn any_sender(&mut self) -> Address {
        match self.rng.u8(..20) {
            0..=7 => ACCOUNTS[0],
            8..=12 => self.pick(&ACCOUNTS),
            13..=16 => self.pick(&STAND_INS),
            _ => self.address(),
        }
    }

    /// Data for `fallback`: a few bytes, or words that may have a selector before them.
    fn unmatched_calldata(&mut self) -> Vec<u8> {
        let prefix_length = self.pick(&[0, 0, 1, 4, 4, 4]);
        let mut data: Vec<u8> = (0..prefix_length).map(|_| self.rng.u8(..)).collect();
        for _ in 0..self.pick(&[0, 1, 6, 6]) {
            data.extend(self.any_word().to_be_bytes::<32>());
        }
        data
    }

    /// Cuts the arguments short, flips a bit, moves an offset by a word, or replaces a word.
    pub(crate) fn damage(&mut self, data: &mut Vec<u8>) {
        let word_count = data.len() / 32;
        if word_count == 0 {
            return;
        }
        let start = data.len() % 32 + 32 * self.rng.usize(..word_count);
        let index = start + self.rng.usize(..32);
        let replacement = self.boundary_number().to_be_bytes::<32>();
        match self.rng.u8(..4) {
            0 => data.truncate(index),
            1 => data[index] ^= 1 << self.rng.u8(..8),
            2 => data[start + 31] = data[start + 31].wrapping_add(32),
            _ => data[start..][..32].copy_from_slice(&replacement),
        }
    }

    /// Gives most parameters the next argument of `model` that has their type.
    fn arguments_like(&mut self, types: &[DynSolType], model: &PastCall) -> Vec<DynSolValue> {
        let mut unused: Vec<&DynSolValue> = model.arguments.iter().collect();
        let mut arguments = Vec::new();
        for ty in types {
            let position = unused.iter().position(|value| ty.matches(value));
            // Amounts are worth changing more often than the things that they are amounts of.
            let odds = if matches!(ty, DynSolType::Uint(_)) {
                3
            } else {
                10
            };
            arguments.push(match position.map(|position| unused.remove(position)) {
                Some(value) if !self.one_in(odds) => value.clone(),
                _ => self.value(ty),
            });
        }
        arguments
    }

    pub(crate) fn values(&mut self, types: &[DynSolType]) -> Vec<DynSolValue> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    fn elements(&mut self, element: &DynSolType, count: usize) -> Vec<DynSolValue> {
        (0..count).map(|_| self.value(element)).collect()
    }

    /// A value of this type from one of a few earlier calls.
    pub(crate) fn earlier_value(&mut self, ty: &DynSolType) -> Option<DynSolValue> {
        for _ in 0..4 {
            let parts = self.rng.choice(&self.dictionary.calls)?.parts_of_type(ty);
            if let Some(part) = self.rng.choice(parts) {
                return Some(part.clone());
            }
        }
        None
    }

    pub(crate) fn value(&mut self, ty: &DynSolType) -> DynSolValue {
        // A struct is unlikely to come out the same by chance.
        let reuse_percent = if matches!(ty, DynSolType::Tuple(_)) {
            75
        } else {
            25
        };
        if self.rng.u8(..100) < reuse_percent
            && let Some(value) = self.earlier_value(ty)
        {
            return value;
        }
        let word = match *ty {
            DynSolType::Uint(8) if self.is_plausible => {
                U256::from(self.pick(&[0, 0, 1, 1, 2, 3, 6, 18, 27, 28]))
            }
            DynSolType::Uint(bits) => self.number() & low_mask(bits),
            DynSolType::Int(bits) => self.signed_number(bits),
            DynSolType::Bool => U256::from(self.rng.bool()),
            DynSolType::Address => address_word(self.address()),
            DynSolType::FixedBytes(32) if self.rng.bool() => self.earlier_word(161..=256),
            DynSolType::FixedBytes(size) => self.fixed_bytes(size),
            DynSolType::Function => self.fixed_bytes(FUNCTION_BYTES),
            DynSolType::Bytes | DynSolType::String => return DynSolValue::Bytes(self.bytes(ty)),
            DynSolType::FixedArray(ref element, length) => {
                return DynSolValue::FixedArray(self.elements(element, length.min(MAX_ELEMENTS)));
            }
            DynSolType::Array(ref element) => {
                let length = match self.is_plausible {
                    _ if self.word_count > MAX_WORDS => 0,
                    true => self.array_length,
                    false => self.rng.usize(..6),
                };
                return DynSolValue::Array(self.elements(element, length));
            }
            DynSolType::Tuple(ref members) => return DynSolValue::Tuple(self.values(members)),
        };
        self.last_word = word;
        self.word_count += 1;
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

    fn bytes(&mut self, ty: &DynSolType) -> Vec<u8> {
        if *ty == DynSolType::Bytes && self.one_in(4) {
            return (0..self.array_length.max(1))
                .flat_map(|_| self.signature())
                .collect();
        }
        let length = self.pick(&BYTES_LENGTHS);
        if self.is_plausible {
            (0..length).map(|_| self.rng.alphanumeric() as u8).collect()
        } else {
            (0..length).map(|_| self.rng.u8(..)).collect()
        }
    }

    /// The 65 bytes `r`, `s` and `v`. Wallets give other meanings to those with an unusual `v`.
    fn signature(&mut self) -> Vec<u8> {
        let r = address_word(self.address()).to_be_bytes_vec();
        let s = self.number().to_be_bytes_vec();
        [r, s, vec![self.pick(&[27, 27, 28, 28, 0, 1, 31])]].concat()
    }

    pub(crate) fn address(&mut self) -> Address {
        match self.rng.u8(..20) {
            0..=4 => self.sender,
            5..=8 => self.pick(&ACCOUNTS),
            9..=15 => self.pick(&STAND_INS),
            16..=18 => match self.rng.choice(&self.world.instances) {
                Some(instance) => instance.address,
                None => self.pick(&ACCOUNTS),
            },
            _ if self.is_plausible && self.rng.bool() => {
                Address::from_word(self.earlier_word(150..=160).into())
            }
            _ => Address::ZERO,
        }
    }

    /// A word from the dictionary with this many bits, or else a small number.
    fn earlier_word(&mut self, bits: std::ops::RangeInclusive<usize>) -> U256 {
        let words = self.dictionary.words.iter();
        let fitting: Vec<&U256> = words
            .filter(|word| bits.contains(&word.bit_len()))
            .collect();
        self.rng
            .choice(fitting)
            .copied()
            .unwrap_or_else(|| U256::from(self.rng.u8(..3)))
    }

    /// A word whose type is not known.
    pub(crate) fn any_word(&mut self) -> U256 {
        if self.one_in(4) {
            address_word(self.address())
        } else {
            self.number()
        }
    }

    pub(crate) fn number(&mut self) -> U256 {
        let kinds = if self.is_plausible { 16 } else { 28 };
        match self.rng.u8(..kinds) {
            0..=2 => U256::ZERO,
            // This is a percentage, as a fixed-point number.
            3 => U256::from(self.rng.u64(1..=100) * 10_u64.pow(self.pick(&[2, 16, 16]))),
            4 | 5 => U256::from(self.rng.u8(1..4)),
            6 | 7 => U256::from(self.rng.u16(..300)),
            8 | 9 => {
                U256::from(self.rng.u32(1..1000)) * U256::from(10_u128.pow(self.rng.u32(..20)))
            }
            10 => U256::from(self.rng.u64(..)),
            11 | 12 => self.earlier_word(1..=128),
            13 => self.earlier_word(1..=128) / U256::from(self.rng.u8(2..12)),
            14 => {
                let now = self
                    .world
                    .chains
                    .first()
                    .map(|chain| chain.environment.timestamp);
                now.unwrap_or_default()
                    .wrapping_add(U256::from(self.pick(&DURATIONS)))
            }
            15 if self.one_in(3) => U256::MAX,
            15 | 16 => self.last_word,
            17 | 18 => {
                let word = self.earlier_word(1..=256);
                self.near(word)
            }
            19..=21 => {
                let constant = self.rng.choice(self.constants).copied();
                self.near(constant.unwrap_or_default())
            }
            _ => self.boundary_number(),
        }
    }

    /// A number, or the number on either side of it.
    pub(crate) fn near(&mut self, number: U256) -> U256 {
        number.wrapping_add(self.pick(&[U256::ZERO, U256::ZERO, U256::ONE, U256::MAX]))
    }

    /// A number at the edge of a signed or unsigned type, or any number of that type.
    pub(crate) fn boundary_number(&mut self) -> U256 {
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
