//! Changes a call that has run, at random or so that one of its comparisons comes out otherwise.
//!
//! An operand of a comparison is often a copy of some input, and then that input is replaced by the
//! other operand (Aschermann et al., "REDQUEEN: Fuzzing with Input-to-State Correspondence", 2019).
//! Otherwise the operand is guessed to be a sum or a product with some input in it. The inputs are
//! the arguments and their lengths, the sender, the value, the answers of stand-ins and the block.

use alloy_dyn_abi::DynSolValue;
use ferrosol_chain::Address;
use ferrosol_target::U256;

use crate::abi::AbiFunction;
use crate::addresses::address_word;
use crate::generator::CallGenerator;
use crate::script::{Call, StateChange};

const WORD_BYTES: usize = 32;
/// The greatest length that an array or a byte string is given.
const MAX_LENGTH: usize = 300;
/// A number with this many bits is taken for an address or a hash, and not for an amount.
const OPAQUE_BITS: std::ops::RangeInclusive<usize> = 150..=160;

/// An operand that a comparison had, and the one that it should have.
#[derive(Clone, Copy)]
pub(super) struct Substitution {
    pub old: U256,
    pub new: U256,
}

/// A place in a call that holds a word.
#[derive(Clone, Copy)]
enum InputWord {
    Sender,
    Value,
    /// The word that starts at this byte of the calldata.
    Data(usize),
    /// An answer's index, and a byte of its output.
    Answer(usize, usize),
    /// An answer's index, and a byte of the calldata of its first callback.
    Callback(usize, usize),
}

impl InputWord {
    fn all(call: &Call) -> Vec<InputWord> {
        let starts = |data: &[u8]| (data.len() % WORD_BYTES..data.len()).step_by(WORD_BYTES);
        let mut words = vec![InputWord::Sender, InputWord::Value];
        words.extend(starts(&call.data).map(InputWord::Data));
        for (index, answer) in call.answers.iter().enumerate() {
            words.extend(
                starts(&answer.output)
                    .take(2)
                    .map(|start| InputWord::Answer(index, start)),
            );
            if let Some(callback) = answer.callbacks.first() {
                words.extend(starts(&callback.data).map(|start| InputWord::Callback(index, start)));
            }
        }
        words
    }

    fn read(self, call: &Call) -> U256 {
        let bytes = match self {
            InputWord::Sender => return address_word(call.sender),
            InputWord::Value => return call.value,
            InputWord::Data(start) => &call.data[start..],
            InputWord::Answer(index, start) => &call.answers[index].output[start..],
            InputWord::Callback(index, start) => &call.answers[index].callbacks[0].data[start..],
        };
        U256::from_be_slice(&bytes[..WORD_BYTES])
    }

    fn write(self, call: &mut Call, word: U256) {
        let bytes = match self {
            InputWord::Sender => return call.sender = Address::from_word(word.into()),
            InputWord::Value => return call.value = word,
            InputWord::Data(start) => &mut call.data[start..],
            InputWord::Answer(index, start) => &mut call.answers[index].output[start..],
            InputWord::Callback(index, start) => {
                &mut call.answers[index].callbacks[0].data[start..]
            }
        };
        bytes[..WORD_BYTES].copy_from_slice(&word.to_be_bytes::<WORD_BYTES>());
    }
}

pub(super) struct Mutator<'a, 'g> {
    pub generator: CallGenerator<'g>,
    pub function: &'a AbiFunction,
    pub call: &'a mut Call,
}

impl Mutator<'_, '_> {
    /// Tries a change a few times, until it leaves the call as likely to get far as it was.
    pub(super) fn carefully<T>(&mut self, change: impl Fn(&mut Self) -> T) -> T {
        let original = self.call.clone();
        let promise = self.promise();
        loop {
            let result = change(self);
            let is_harmless = self.call.data == original.data || self.promise() >= promise;
            if is_harmless || self.generator.one_in(8) {
                return result;
            }
            self.call.clone_from(&original);
        }
    }

    /// How many of the arguments are structs that earlier calls had. It is `None` if the calldata is
    /// malformed.
    fn promise(&self) -> Option<usize> {
        let arguments = self.function.decode_exactly(&self.call.data)?;
        let is_known_struct = |value: &&DynSolValue| {
            value.as_tuple().is_some() && self.generator.dictionary.has_argument(value)
        };
        Some(arguments.iter().filter(is_known_struct).count())
    }

    /// Changes one thing at random.
    pub(super) fn mutate(&mut self) {
        match self.generator.rng.u8(..10) {
            0 => self.call.sender = self.generator.any_sender(),
            1 => self.generator.damage(&mut self.call.data),
            2 if !self.call.answers.is_empty() => self.change_answer(),
            3 if !self.call.answers.is_empty() => {
                let kept = self.generator.rng.usize(..self.call.answers.len());
                self.call.answers.truncate(kept);
            }
            4..=6 => self.change_amount(|generator, amount| match generator.rng.u8(..4) {
                0 => generator.near(amount),
                1 => amount >> generator.rng.usize(1..24),
                2 => amount << generator.rng.usize(1..24),
                _ => generator.number(),
            }),
            _ => self.regenerate_argument(),
        }
    }

    fn regenerate_argument(&mut self) {
        if let Some(mut arguments) = self.function.decode_arguments(&self.call.data)
            && let Some(index) = self.generator.rng.choice(0..arguments.len())
        {
            let ty = &self.function.inputs[index];
            let earlier = self
                .generator
                .rng
                .bool()
                .then(|| self.generator.earlier_value(ty));
            arguments[index] = earlier
                .flatten()
                .unwrap_or_else(|| self.generator.value(ty));
            self.call.data = self.function.encode_call(arguments);
        }
    }

    /// Makes a callee fail or succeed, or answer with nothing, with `false` or with `true`.
    fn change_answer(&mut self) {
        let Some(answer) = self.generator.rng.choice(&mut self.call.answers) else {
            return;
        };
        match self.generator.rng.u8(..3) {
            0 => answer.succeeds = !answer.succeeds,
            1 if !answer.output.is_empty() => answer.output.clear(),
            _ => answer.output = U256::from(self.generator.rng.bool()).to_be_bytes_vec(),
        }
    }

    /// Changes a word that may be an amount. One that is not zero is preferred.
    fn change_amount(&mut self, change: impl FnOnce(&mut CallGenerator, U256) -> U256) {
        let mut places = InputWord::all(self.call);
        places.retain(|place| match place {
            InputWord::Sender => false,
            InputWord::Value => self.function.is_payable,
            _ => !OPAQUE_BITS.contains(&place.read(self.call).bit_len()),
        });
        let drawn = [(); 2].map(|()| self.generator.rng.choice(&places));
        if let Some(place) = drawn
            .into_iter()
            .flatten()
            .max_by_key(|place| !place.read(self.call).is_zero())
        {
            let word = change(&mut self.generator, place.read(self.call));
            place.write(self.call, word);
        }
    }

    /// The two ways to change the outcome of a comparison, in a random order.
    pub(super) fn substitutions(&mut self, mut operands: [U256; 2]) -> [Substitution; 2] {
        self.generator.rng.shuffle(&mut operands);
        let [a, b] = operands;
        [[a, b], [b, a]].map(|[old, other]| {
            let is_opaque = OPAQUE_BITS.contains(&other.bit_len());
            let new = match (old == other, is_opaque) {
                (true, true) => address_word(self.generator.address()),
                (true, false) if self.generator.rng.bool() => self.generator.any_word(),
                (true, false) => {
                    other.wrapping_add(self.generator.pick(&[U256::ONE, U256::ONE, U256::MAX]))
                }
                (false, true) => other,
                (false, false) => self.generator.near(other),
            };
            Substitution { old, new }
        })
    }

    /// Tries to change the outcome of a comparison. Returns a change to the block if it needs one.
    pub(super) fn solve(&mut self, operands: [U256; 2]) -> Option<StateChange> {
        // A test of a flag tells little about where the flag came from.
        if operands.iter().all(|&operand| operand <= U256::ONE) {
            match self.generator.rng.u8(..5) {
                0 if !self.call.answers.is_empty() => self.change_answer(),
                1 | 2 => self.regenerate_argument(),
                _ => return self.substitute(operands),
            }
            return None;
        }
        self.substitute(operands)
    }

    fn substitute(&mut self, operands: [U256; 2]) -> Option<StateChange> {
        let substitutions = self.substitutions(operands);
        for substitution in substitutions {
            if let Some(change) = self.change_block(substitution) {
                return Some(change);
            }
            if !self.generator.one_in(8) && self.replace(substitution) {
                return None;
            }
        }

        let Substitution { old, new } = substitutions[0];
        if self.generator.one_in(4) {
            self.mutate();
        } else {
            self.change_amount(|generator, amount| match generator.rng.u8(..6) {
                0 if !old.is_zero() => generator.near(amount.saturating_mul(new) / old),
                // A smaller amount passes most checks.
                2 | 3 if amount > U256::ONE => amount >> generator.rng.usize(1..amount.bit_len()),
                // A product that rounds to zero needs a far greater factor.
                0 | 4 if old.is_zero() || new <= U256::ONE => {
                    amount.max(U256::ONE) << generator.rng.usize(1..100)
                }
                1 => amount.wrapping_sub(new).wrapping_add(old),
                _ => amount.wrapping_add(new).wrapping_sub(old),
            });
        }
        None
    }

    fn change_block(&mut self, Substitution { old, new }: Substitution) -> Option<StateChange> {
        let environment = &self.generator.world.chains[0].environment;
        let new: u32 = new.try_into().ok()?;
        let is_later = U256::from(new) > old;
        let mut change = StateChange::default();
        if old == environment.timestamp && is_later {
            change.timestamp = Some(new.into());
        } else if old == environment.number && is_later {
            change.number = Some(new.into());
        } else {
            return None;
        }
        self.generator.rng.bool().then_some(change)
    }

    /// Returns whether the old operand was found in the call.
    fn replace(&mut self, substitution: Substitution) -> bool {
        if self.generator.one_in(3) && self.resize(substitution) {
            return true;
        }
        let mut places = InputWord::all(self.call);
        places.retain(|place| place.read(self.call) == substitution.old);
        if !self.function.is_payable {
            places.retain(|place| !matches!(place, InputWord::Value));
        }
        if !OPAQUE_BITS.contains(&substitution.old.bit_len()) || !self.generator.one_in(3) {
            places = Vec::from_iter(self.generator.rng.choice(places));
        }
        for place in &places {
            place.write(self.call, substitution.new);
        }
        !places.is_empty() || self.replace_bytes(substitution)
    }

    /// Replaces an operand that is packed among other bytes of the calldata.
    fn replace_bytes(&mut self, Substitution { old, new }: Substitution) -> bool {
        let both = old | new;
        let significant = both.leading_zeros() / 8..WORD_BYTES - both.trailing_zeros().min(248) / 8;
        let [old, new] = [old, new].map(|word| word.to_be_bytes::<WORD_BYTES>());
        if significant.is_empty() || old == [0; WORD_BYTES] {
            return false;
        }
        let starts = memchr::memmem::find_iter(&self.call.data, &old[significant.clone()]);
        let Some(start) = self.generator.rng.choice(starts.collect::<Vec<_>>()) else {
            return false;
        };
        self.call.data[start..][..significant.len()].copy_from_slice(&new[significant]);
        true
    }

    /// Gives a new length to an answer, an array or a byte string that has the old one.
    fn resize(&mut self, Substitution { old, new }: Substitution) -> bool {
        let [old, new] = [old, new].map(|length| length.saturating_to::<usize>());
        if old > MAX_LENGTH || new > MAX_LENGTH {
            return false;
        }
        let answers = self.call.answers.iter_mut();
        let fitting: Vec<_> = answers
            .filter(|answer| answer.output.len() == old)
            .collect();
        if let Some(answer) = self.generator.rng.choice(fitting)
            && self.generator.rng.bool()
        {
            answer.output.resize(new, 0);
            return true;
        }

        let Some(mut arguments) = self.function.decode_arguments(&self.call.data) else {
            return false;
        };
        let mut pending: Vec<&mut DynSolValue> = arguments.iter_mut().collect();
        self.generator.rng.shuffle(&mut pending);
        while let Some(value) = pending.pop() {
            match value {
                DynSolValue::Bytes(bytes) if bytes.len() == old => bytes.resize(new, 1),
                DynSolValue::String(text) if text.len() == old => *text = "a".repeat(new),
                DynSolValue::Array(items) if items.len() == old && old > 0 => {
                    *items = items.iter().cycle().take(new).cloned().collect();
                }
                DynSolValue::Tuple(members) => {
                    pending.extend(members);
                    continue;
                }
                _ => continue,
            }
            self.call.data = self.function.encode_call(arguments);
            return true;
        }
        false
    }
}
