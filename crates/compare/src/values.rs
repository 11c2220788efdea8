//! Seeded calls that fit an ABI. Words come from the edges of their types, from the code's constants,
//! and from earlier arguments and results. Some calls are then damaged, to reach the decoder's checks.

use fastrand::Rng;
use ferrosol_chain::{ACCOUNTS, Address};
use ferrosol_target::U256;
use ferrosol_target::word::{low_mask, sign_extend};

use crate::encode::{self, word};
use crate::script::STAND_INS;
use crate::{Build, Call, Function, Interface, Type, code};

/// How many earlier words are kept.
const MAX_RECENT: usize = 24;
/// A static array that is longer gets too little data.
const MAX_ELEMENTS: usize = 256;

pub(crate) struct Source {
    rng: Rng,
    constants: Vec<U256>,
    recent: Vec<U256>,
    contract: Address,
    /// Whether the call being made keeps to small numbers, which pass most checks.
    is_modest: bool,
}

impl Source {
    pub(crate) fn new(seed: u64, build: &Build) -> Source {
        let mut constants: Vec<U256> = code::constants(&build.creation).collect();
        constants.sort_unstable();
        constants.dedup();
        Source {
            rng: Rng::with_seed(seed),
            constants,
            recent: Vec::new(),
            contract: Address::ZERO,
            is_modest: true,
        }
    }

    pub(crate) fn learn(&mut self, output: &[u8]) {
        for word in output.as_chunks::<32>().0.iter().take(4) {
            self.remember(U256::from_be_bytes(*word));
        }
    }

    fn remember(&mut self, word: U256) {
        if self.recent.len() == MAX_RECENT {
            self.recent.remove(0);
        }
        self.recent.push(word);
    }

    pub(crate) fn deployment(&mut self, constructor: &Function) -> Call {
        Call {
            function: "constructor".to_owned(),
            sender: ACCOUNTS[0],
            ..self.arguments(constructor)
        }
    }

    pub(crate) fn call(&mut self, interface: &Interface, contract: Address) -> Call {
        self.contract = contract;
        // Of two functions, one that changes state is preferred.
        let drawn = [(); 2].map(|()| self.rng.choice(&interface.functions));
        let chosen = drawn
            .into_iter()
            .flatten()
            .max_by_key(|function| function.changes_state);
        let Some(function) = chosen.filter(|_| self.rng.u8(..40) > 0) else {
            let inputs = vec![Type::Uint(256); if self.rng.u8(..4) == 0 { 0 } else { 6 }];
            return self.arguments(&Function {
                signature: "(no function)".to_owned(),
                inputs,
                is_payable: true,
                changes_state: true,
            });
        };
        let mut call = self.arguments(function);
        if !call.data.is_empty() && self.rng.u8(..10) == 0 {
            self.damage(&mut call.data);
        }
        call.data.splice(0..0, function.selector());
        call
    }

    fn arguments(&mut self, function: &Function) -> Call {
        self.is_modest = self.rng.bool();
        let pays = self.rng.u8(..if function.is_payable { 2 } else { 50 }) == 0;
        Call {
            function: function.signature.clone(),
            sender: ACCOUNTS[self
                .rng
                .usize(..2 * ACCOUNTS.len())
                .saturating_sub(ACCOUNTS.len())],
            value: if pays {
                self.number() & low_mask(96)
            } else {
                U256::ZERO
            },
            data: self.sequence(function.inputs.iter()),
        }
    }

    fn damage(&mut self, data: &mut Vec<u8>) {
        let index = self.rng.usize(..data.len());
        let word = self.edge().to_be_bytes::<32>();
        match self.rng.u8(..4) {
            0 => data.truncate(index),
            1 => data[index] ^= 1 << self.rng.u8(..8),
            2 => data[index | 31] = data[index | 31].wrapping_add(32),
            _ => data[index & !31..][..32].copy_from_slice(&word),
        }
    }

    pub(crate) fn sequence<'t>(&mut self, types: impl Iterator<Item = &'t Type>) -> Vec<u8> {
        encode::sequence(types.map(|ty| (ty, self.encoded(ty))))
    }

    fn encoded(&mut self, ty: &Type) -> Vec<u8> {
        let value = match *ty {
            Type::Uint(bits) => self.number() & low_mask(bits),
            Type::Int(bits) if self.rng.u8(..3) == 0 => {
                sign_extend(bits, self.number().wrapping_neg())
            }
            Type::Int(bits) => sign_extend(bits, self.number()),
            Type::Bool => U256::from(self.rng.bool()),
            Type::Address => self.address().into_word().into(),
            Type::Fixed(bytes) if self.rng.bool() => self.number() << (256 - 8 * bytes),
            Type::Fixed(bytes) => self.number() & !low_mask(256 - 8 * bytes),
            Type::Bytes => {
                let length = [0, 1, 4, 5, 20, 31, 32, 33, 64, 65, 100][self.rng.usize(..11)];
                let content = (0..length).map(|_| {
                    if self.is_modest {
                        self.rng.alphanumeric() as u8
                    } else {
                        self.rng.u8(..)
                    }
                });
                return encode::byte_string(content.collect());
            }
            Type::Array(ref element, Some(length)) => {
                return self.sequence(std::iter::repeat_n(&**element, length.min(MAX_ELEMENTS)));
            }
            Type::Array(ref element, None) => {
                let length = if self.is_modest {
                    2
                } else {
                    self.rng.usize(..6)
                };
                return [
                    &word(length)[..],
                    &self.sequence(std::iter::repeat_n(&**element, length)),
                ]
                .concat();
            }
            Type::Tuple(ref members) => return self.sequence(members.iter()),
        };
        self.remember(value);
        value.to_be_bytes::<32>().to_vec()
    }

    fn address(&mut self) -> Address {
        match self.rng.u8(..12) {
            0..=5 => ACCOUNTS[self.rng.usize(..ACCOUNTS.len())],
            6..=9 => STAND_INS[self.rng.usize(..STAND_INS.len())].0,
            10 => self.contract,
            _ => Address::ZERO,
        }
    }

    fn number(&mut self) -> U256 {
        let near = U256::from(self.rng.u8(..3));
        match self.rng.u8(..if self.is_modest { 4 } else { 11 }) {
            0..=2 => U256::from(self.rng.u8(..2 + 5 * near.byte(0))),
            3 => U256::from(self.rng.u16(..300)),
            4 => U256::from(self.rng.u64(..)),
            5 | 6 => self.rng.choice(&self.recent).copied().unwrap_or_default(),
            7 | 8 => self
                .rng
                .choice(&self.constants)
                .map_or(near, |word| word.wrapping_add(near).wrapping_sub(U256::ONE)),
            _ => self.edge(),
        }
    }

    fn edge(&mut self) -> U256 {
        let bits = 8 * [1, 2, 4, 8, 16, 20, 32, 32, self.rng.usize(1..=32)][self.rng.usize(..9)]
            - self.rng.usize(..2);
        let noise = U256::from_limbs(std::array::from_fn(|_| self.rng.u64(..)));
        [
            low_mask(bits),
            U256::ONE << bits,
            !low_mask(bits),
            noise & low_mask(bits),
        ][self.rng.usize(..4)]
    }
}
