//! The gas that depends on operands: memory, copying, cold accesses, calls and exponents.
//!
//! The expansion of memory is not paid for here. A state only tracks the highest address in use,
//! and the formula prices that once at the end.

use ferrosol_ir::{EvmVersion, Opcode, Spaces};

use super::Walk;
use super::bounds::BoundPreference;
use crate::formula::SymbolKind;
use crate::names::{self, NamedValue, ValueName};
use crate::polynomial::Polynomial;
use crate::prices::{self, GasSchedule};
use crate::prover::sum::{Sum, SumTerm};
use crate::prover::words::{LENGTH_BITS, WORD_BITS, WORD_BYTES, Word};
use crate::site::Site;
use crate::state::WalkState;

/// A constant address or size with more bits than this costs more gas than any call has.
const MAX_AFFORDABLE_BITS: u32 = 40;

impl Walk<'_> {
    /// Handles the ranges of memory that an operation touches: grows the size of memory, adds the
    /// price of their length, and forgets what is overwritten.
    pub(super) fn access_memory(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut WalkState,
        price: &mut Polynomial,
    ) {
        for (index, range) in opcode.memory_ranges().iter().enumerate() {
            let start = operands[range.start];
            let length = match range.length {
                Some(operand) => operands[operand],
                None if opcode == Opcode::MStore8 => Word::small(1),
                None => Word::small(WORD_BYTES),
            };
            if length == Word::ZERO {
                continue;
            }

            let end = self
                .prover
                .evaluate(Opcode::Add, &[start, length], state.facts);
            let end_bound = self.bound_bytes(end, state, BoundPreference::Checks);
            state.memory_size.raise_to(&end_bound);
            self.assume_affordable(end, &end_bound, state);

            // The length is paid for once, although `MCOPY` has two ranges.
            if index == 0 {
                let rate = self.length_rate(opcode, range.length.is_some());
                if rate.per_word + rate.per_byte > 0.0 {
                    let bytes = self.bound_bytes(length, state, BoundPreference::Symbols);
                    price.accumulate(&(bytes.bytes_to_words() * rate.per_word));
                    price.accumulate(&(bytes * rate.per_byte));
                }
            }
            if range.is_written && self.tracks_memory {
                self.clobber_memory(start, length, state);
            }
        }
    }

    fn length_rate(&self, opcode: Opcode, has_length_operand: bool) -> LengthRate {
        let mut rate = LengthRate {
            per_word: 0.0,
            per_byte: 0.0,
        };
        match self.analysis.schedule {
            GasSchedule::Gas if opcode.effects().writes == Spaces::LOG => {
                rate.per_byte = prices::LOG_BYTE
            }
            GasSchedule::Gas => rate.per_word = prices::per_word(opcode, self.analysis.evm_version),
            GasSchedule::Other { per_word, .. } if has_length_operand => rate.per_word = per_word,
            GasSchedule::Other { .. } => {}
        }
        rate
    }

    /// Forgets what a write may change, and records the write for the function's summary.
    pub(super) fn clobber_memory(&mut self, start: Word, length: Word, state: &mut WalkState) {
        state
            .memory
            .clobber(start, length, &mut self.prover, state.facts);
        if self.exited_loops.is_none() {
            self.writes.add(start, length);
        }
    }

    /// Adds the fact `atom <= 2^64` for each wide atom of an address whose variable is a term of
    /// `bound`, the address's share in the size of memory.
    ///
    /// The fact need not be true. But if it is false, the memory in the formula alone costs more
    /// gas than any call has, so the formula is still an upper bound.
    fn assume_affordable(&mut self, address: Word, bound: &Polynomial, state: &mut WalkState) {
        for SumTerm { atom, .. } in self.prover.words.sum(address).terms {
            if !self.prover.is_narrow(&Sum::of(atom), state.facts)
                && let Some(&variable) = self.atom_variables.get(&atom)
                && bound.has_linear_term(variable)
            {
                self.prover
                    .add_fact(&mut state.facts, Sum::at_most(atom, 1 << LENGTH_BITS));
            }
        }
    }

    /// Bounds an address or a size. Neither can exceed the size of memory, so the symbol for that
    /// stands in where there is no other bound.
    fn bound_bytes(
        &mut self,
        word: Word,
        state: &WalkState,
        preference: BoundPreference,
    ) -> Polynomial {
        if let Some(bytes) = word.as_small() {
            // An access that nobody can afford is an exceptional halt, which no bound covers.
            let is_affordable = bytes >> MAX_AFFORDABLE_BITS == 0;
            return Polynomial::from(if is_affordable { bytes as f64 } else { 0.0 });
        }
        if let Some(bound) = self.bound_extent(word, state.facts, preference) {
            return bound;
        }
        let memory_size = NamedValue {
            kind: SymbolKind::Memory,
            name: ValueName::Builtin(names::MEMORY_SIZE),
            site: state.site,
        };
        self.variables.variable_for(&memory_size).into()
    }

    /// Adds the gas that depends on operands, apart from that for memory.
    pub(super) fn add_dynamic_gas(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut WalkState,
        price: &mut Polynomial,
    ) {
        use Opcode::*;
        let version = self.analysis.evm_version;
        match opcode {
            SLoad | SStore => {
                let may_be_cold = state.warm_slots.insert(operands[0], self.prover.budget);
                if may_be_cold {
                    price.constant += prices::cold_surcharge(opcode, version);
                }
            }
            Balance | ExtCodeSize | ExtCodeHash | ExtCodeCopy | SelfDestruct => {
                price.constant += self.access_account(opcode, operands[0], state);
            }
            Call | CallCode | DelegateCall | StaticCall => {
                self.add_call_gas(opcode, operands, state, price)
            }
            Create | Create2 => price.accumulate(&self.callee_gas(state.site)),
            Exp => {
                price.constant +=
                    prices::per_exponent_byte(version) * self.byte_length(operands[1]) as f64
            }
            _ => {}
        }
    }

    /// Makes an account warm, and returns the surcharge if it may have been cold.
    fn access_account(&self, opcode: Opcode, account: Word, state: &mut WalkState) -> f64 {
        let may_be_first = state.warm_accounts.insert(account, self.prover.budget);
        let source = self.prover.words.as_operation(account);
        let is_always_warm = matches!(source, Some((Opcode::Address | Opcode::Caller, _)))
            || account.as_small().and_then(prices::precompile).is_some();
        if may_be_first && !is_always_warm {
            prices::cold_surcharge(opcode, self.analysis.evm_version)
        } else {
            0.0
        }
    }

    /// Adds the gas of an external call, with what the callee uses.
    fn add_call_gas(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut WalkState,
        price: &mut Polynomial,
    ) {
        let version = self.analysis.evm_version;
        let account = operands[1];
        let precompile = account.as_small().and_then(prices::precompile);
        price.constant += self.access_account(opcode, account, state);

        if precompile.is_none() {
            // If an account delegates, its delegate was loaded when the account was first called.
            // That includes the running account.
            let is_self = matches!(
                self.prover.words.as_operation(account),
                Some((Opcode::Address, _))
            );
            let is_delegate_warm =
                is_self || !state.called_accounts.insert(account, self.prover.budget);
            price.constant += prices::delegation(is_delegate_warm, version);
        }

        // Before Spurious Dragon, even a call without value created a missing account.
        let may_send =
            matches!(opcode, Opcode::Call | Opcode::CallCode) && operands[2] != Word::ZERO;
        let may_create =
            opcode == Opcode::Call && (may_send || version < EvmVersion::SpuriousDragon);
        let transfer = if may_send {
            prices::VALUE_TRANSFER
        } else {
            0.0
        };
        let creation = if may_create { prices::NEW_ACCOUNT } else { 0.0 };
        price.constant += transfer + creation;

        let callee_gas = match precompile {
            Some(precompile) => {
                // The length of the input is followed by the two operands for the output.
                let input_length = operands[operands.len() - 3];
                let bytes = self.bound_bytes(input_length, state, BoundPreference::Symbols);
                bytes.bytes_to_words() * precompile.per_word + precompile.base
            }
            None => self.callee_gas(state.site),
        };
        price.accumulate(&callee_gas);
    }

    /// The symbol for the gas that the callee of the current call or creation uses.
    fn callee_gas(&mut self, site: Site) -> Polynomial {
        let variable = self.variables.variable_for(&NamedValue {
            kind: SymbolKind::Callee,
            name: ValueName::CalleeGas,
            site,
        });
        self.variables.record_use(variable, self.position);
        variable.into()
    }

    /// The most bytes that a word can have without its leading zeros.
    fn byte_length(&self, word: Word) -> usize {
        let words = &self.prover.words;
        let bits = match (words.as_constant(word), words.as_atom(word)) {
            (Some(constant), _) => constant.bit_len(),
            (None, Some(atom)) => words.atoms[atom].bits as usize,
            (None, None) => WORD_BITS as usize,
        };
        bits.div_ceil(8)
    }
}

/// What an operation pays for the length of a range of memory.
struct LengthRate {
    per_word: f64,
    per_byte: f64,
}
