//! The values that have appeared on the way to one state.
//!
//! A call that gets deep mostly repeats what an earlier one has set up: the same market, token,
//! proposal or account.

use std::rc::Rc;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use ferrosol_chain::{Address, Receipt};
use ferrosol_target::U256;
use ferrosol_target::word::low_mask;

use crate::abi::AbiFunction;
use crate::script::Call;

/// The limit is for each function, so that one which always succeeds does not crowd out the rest.
const MAX_CALLS_OF_FUNCTION: usize = 3;
const MAX_WORDS: usize = 48;
/// How many words are taken from the start of a result or of a log.
const MAX_WORDS_OF_DATA: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    /// Calls that have changed the state, the oldest first.
    pub calls: Vec<Rc<PastCall>>,
    /// Results, words of logs, and stored values, the oldest first.
    pub words: Vec<U256>,
    /// How many different functions the calls have.
    function_count: usize,
}

pub(crate) struct PastCall {
    function: String,
    pub sender: Address,
    pub arguments: Vec<DynSolValue>,
}

impl PastCall {
    pub(crate) fn new(function: &AbiFunction, call: &Call) -> PastCall {
        PastCall {
            function: function.signature.clone(),
            sender: call.sender,
            arguments: function.decode_arguments(&call.data).unwrap_or_default(),
        }
    }

    /// How many words of these parameters its arguments can fill.
    pub(crate) fn resemblance(&self, types: &[DynSolType]) -> usize {
        let is_present = |ty: &&DynSolType| self.arguments.iter().any(|value| ty.matches(value));
        types
            .iter()
            .filter(is_present)
            .map(DynSolType::minimum_words)
            .sum()
    }

    /// The arguments, and the members and elements in them, that have this type.
    pub(crate) fn parts_of_type(&self, ty: &DynSolType) -> Vec<&DynSolValue> {
        let mut found = Vec::new();
        let mut pending: Vec<&DynSolValue> = self.arguments.iter().collect();
        while let Some(value) = pending.pop() {
            if ty.matches(value) {
                found.push(value);
            } else {
                pending.extend(
                    value
                        .as_fixed_seq()
                        .or(value.as_array())
                        .unwrap_or_default(),
                );
            }
        }
        found
    }
}

impl Dictionary {
    pub(crate) fn add_call(&mut self, function: &AbiFunction, call: &Call) {
        let is_same = |past: &Rc<PastCall>| past.function == function.signature;
        let count = self.calls.iter().filter(|past| is_same(past)).count();
        self.function_count += usize::from(count == 0);
        if count == MAX_CALLS_OF_FUNCTION
            && let Some(oldest) = self.calls.iter().position(is_same)
        {
            self.calls.remove(oldest);
        }
        self.calls.push(Rc::new(PastCall::new(function, call)));
    }

    pub(crate) fn has_call_of(&self, function: &AbiFunction) -> bool {
        self.calls
            .iter()
            .any(|past| past.function == function.signature)
    }

    pub(crate) fn has_argument(&self, value: &DynSolValue) -> bool {
        self.calls.iter().any(|past| past.arguments.contains(value))
    }

    pub(crate) fn function_count(&self) -> usize {
        self.function_count
    }

    pub(crate) fn add_effects(&mut self, receipt: &Receipt) {
        self.add_data(&receipt.outcome.output);
        for log in &receipt.outcome.logs {
            self.add_data(&log.data);
            for &topic in log.topics.iter().skip(1) {
                self.add_word(topic);
            }
        }
        for slot in receipt.changes.storage.iter().take(MAX_WORDS_OF_DATA) {
            // Amounts are often packed in pairs.
            for word in [slot.word, slot.word & low_mask(128), slot.word >> 128] {
                self.add_word(word);
            }
        }
    }

    fn add_data(&mut self, data: &[u8]) {
        for word in data.as_chunks::<32>().0.iter().take(MAX_WORDS_OF_DATA) {
            self.add_word(U256::from_be_bytes(*word));
        }
    }

    fn add_word(&mut self, word: U256) {
        if word.is_zero() || self.words.contains(&word) {
            return;
        }
        if self.words.len() == MAX_WORDS {
            self.words.remove(0);
        }
        self.words.push(word);
    }
}
