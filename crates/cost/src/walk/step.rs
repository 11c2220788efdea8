//! The transfer function: what each instruction does to a state.
//!
//! Pushes, copies and swaps go to the shared stepper, and pure operations to the prover. For an
//! operation with effects, [`pricing`](super::pricing) adds the gas that depends on its operands,
//! and this file then works out its result. A result that the user can name, such as an argument or
//! a stored value, is given that name by [`naming`](super::naming).

use ferrosol_ir::{Opcode, Spaces, U256};
use ferrosol_target::Instruction;
use ferrosol_target::stack::{self, StepOutcome};
use ferrosol_target::word::hash_words;

use super::{Walk, WalkError};
use crate::calldata::{self, CalldataWord};
use crate::code::{DecodedInstruction, Position, PushedReference};
use crate::entry::EntryPoint;
use crate::formula::{SymbolKind, UnboundedReason};
use crate::memory::FREE_POINTER;
use crate::names::{self, SlotField, ValueName};
use crate::polynomial::Polynomial;
use crate::prices::{self, GasSchedule};
use crate::prover::words::{
    AtomKey, AtomOrigin, CalldataValue, LENGTH_BITS, WORD_BITS, WORD_BYTES, Word,
};
use crate::site::Site;
use crate::state::WalkState;

impl Walk<'_> {
    /// Runs the block that starts at `first`. If it ends in a jump, returns the word that decides
    /// where that goes: the condition of a `JUMPI`, or the destination of a `JUMP`.
    pub(super) fn run_block(
        &mut self,
        first: Position,
        state: &mut WalkState,
    ) -> Result<Option<Word>, WalkError> {
        let analysis = self.analysis;
        let mut deciding_word = None;
        for (position, decoded) in analysis.code.block(first) {
            if !decoded.span.is_none() {
                state.site = Site::At(decoded.span);
            }
            self.position = position;
            let base_price = match analysis.schedule {
                GasSchedule::Gas => prices::base(decoded.instruction, analysis.evm_version),
                GasSchedule::Other { instructions, .. } => instructions
                    .get(position.index())
                    .copied()
                    .unwrap_or_default(),
            };

            let site = state.site;
            let pushed_word = |value| self.pushed_word(decoded, value, site);
            match decoded.instruction {
                // These two are frequent and need no operands, so they skip the stepper.
                Instruction::Op(Opcode::JumpDest) => {}
                Instruction::Op(Opcode::Pop) => _ = state.stack.pop(),
                instruction => match stack::step(&mut state.stack, instruction, pushed_word) {
                    StepOutcome::Done => {}
                    StepOutcome::Operation(Opcode::Jump | Opcode::JumpI, ref operands) => {
                        deciding_word = operands.last().copied();
                    }
                    StepOutcome::Operation(opcode, ref operands) => {
                        self.run_operation(opcode, operands, base_price, state)?;
                        continue;
                    }
                    StepOutcome::Invalid => unreachable!("the graph has checked the stack"),
                },
            }
            // What only moves words or jumps has a constant price, which needs no polynomial.
            state.gas.constant += base_price;
            if self.charges.is_enabled {
                self.charge(site, base_price.into(), state.facts);
            }
        }
        self.prover
            .budget
            .spend(1 + self.position.index() - first.index());
        self.check_budget(state.site)?;
        Ok(deciding_word)
    }

    /// The word that a push of `value` yields.
    fn pushed_word(&mut self, push: &DecodedInstruction, value: U256, site: Site) -> Word {
        let Some(PushedReference::Symbol(symbol)) = push.reference else {
            return self.prover.words.constant(value);
        };
        let word = self
            .prover
            .words
            .intern_atom(AtomKey::Symbol(symbol), WORD_BITS);
        self.name_result(word, SymbolKind::State, ValueName::Immutable(symbol), site)
    }

    /// Pushes the result of an operation whose operands have been popped, and pays for it.
    fn run_operation(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        base_price: f64,
        state: &mut WalkState,
    ) -> Result<(), WalkError> {
        self.check_budget(state.site)?;
        let mut price = Polynomial::from(base_price);
        let result = if is_plain_arithmetic(opcode) {
            Some(self.evaluate(opcode, operands, state))
        } else if prices::is_undecided(opcode, self.analysis.evm_version) {
            return Err(WalkError::new(UnboundedReason::UnknownPrices, state.site));
        } else {
            self.run_effects(opcode, operands, state, &mut price)
        };
        state.stack.extend(result);
        state.gas.accumulate(&price);
        self.charge(state.site, price, state.facts);
        Ok(())
    }

    /// Runs an operation that reads or changes more than the stack, or whose price varies. Adds the
    /// varying part to `price`, and returns the result if there is one.
    fn run_effects(
        &mut self,
        opcode: Opcode,
        operands: &[Word],
        state: &mut WalkState,
        price: &mut Polynomial,
    ) -> Option<Word> {
        // An allocation is a good time to simplify memory. That is not done in a loop, whose
        // iterations are compared word by word.
        if opcode == Opcode::MLoad && operands[0] == FREE_POINTER && self.loop_depth == 0 {
            state
                .memory
                .collect_garbage(&state.stack, self.prover.budget);
            state
                .memory
                .abbreviate_free_pointer(&mut self.prover, &mut state.facts);
        }

        // Memory is read before the operation's own write clobbers it.
        let stored_word = match opcode {
            Opcode::MStore => Some(operands[1]),
            Opcode::MCopy => self.first_copied_word(operands[1], operands[2], state),
            _ => None,
        };
        let hash = match opcode {
            Opcode::Keccak256 => self.hash_memory(operands[0], operands[1], state),
            _ => None,
        };

        self.access_memory(opcode, operands, state, price);
        if let GasSchedule::Gas = self.analysis.schedule {
            self.add_dynamic_gas(opcode, operands, state, price);
        }
        if opcode.effects().writes.contains(Spaces::RETURN_DATA) {
            state.return_data_size = None;
        }
        if self.tracks_memory
            && let Some(word) = stored_word
        {
            state.memory.insert(operands[0], word);
        }

        if opcode.outputs() == 0 {
            return None;
        }
        Some(hash.unwrap_or_else(|| self.result_of(opcode, operands, state)))
    }

    /// The result of an operation that is not plain arithmetic.
    fn result_of(&mut self, opcode: Opcode, operands: &[Word], state: &mut WalkState) -> Word {
        use Opcode::*;
        let site = state.site;
        let words = &mut self.prover.words;
        match opcode {
            MLoad => state.memory.load(operands[0]).unwrap_or_else(|| {
                // A second load from the same address must yield the same word.
                let word = words.new_unknown();
                state.memory.insert(operands[0], word);
                word
            }),
            Keccak256 => words.new_unknown(),
            CallDataLoad => self.load_calldata(operands[0], site),
            CallDataSize if matches!(self.entry, EntryPoint::Empty | EntryPoint::Creation) => {
                Word::ZERO
            }
            CallDataSize => self.calldata_size(site),
            CodeSize => {
                let size = words.intern_atom(AtomKey::nullary(opcode), LENGTH_BITS);
                self.name_builtin_length(size, names::OWN_CODE_SIZE, site)
            }
            ReturnDataSize => {
                let unknown_size = || words.new_atom(AtomOrigin::Unknown, LENGTH_BITS);
                let size = *state.return_data_size.get_or_insert_with(unknown_size);
                self.name_builtin_length(size, names::RETURN_DATA_SIZE, site)
            }
            ExtCodeSize => {
                let size = words.new_atom(AtomOrigin::Unknown, LENGTH_BITS);
                self.name_builtin_length(size, names::CODE_SIZE, site)
            }
            SLoad | TLoad => {
                // Only persistent storage has a layout in which a slot can be looked up.
                let slot = if opcode == SLoad {
                    words.as_constant(operands[0])
                } else {
                    None
                };
                let word = words.new_unknown();
                let name = ValueName::Stored(slot, SlotField::WHOLE_SLOT);
                self.name_result(word, SymbolKind::State, name, site)
            }
            // The result is the success flag.
            Call | CallCode | DelegateCall | StaticCall => words.new_atom(AtomOrigin::Unknown, 1),
            _ if !opcode.effects().is_pure() => words.new_unknown(),
            _ if operands.is_empty() => words.intern_atom(AtomKey::nullary(opcode), WORD_BITS),
            _ => self.evaluate(opcode, operands, state),
        }
    }

    /// Evaluates a pure operation, and recognizes results that are the selector or part of a slot.
    fn evaluate(&mut self, opcode: Opcode, operands: &[Word], state: &WalkState) -> Word {
        let result = self.prover.evaluate(opcode, operands, state.facts);
        if let EntryPoint::Function(selector, _) = self.entry
            && self.is_selector(result)
        {
            return Word::small(selector.into());
        }
        self.name_slot_field(result, state.site);
        result
    }

    pub(super) fn calldata_size(&mut self, site: Site) -> Word {
        let key = AtomKey::nullary(Opcode::CallDataSize);
        let size = self.prover.words.intern_atom(key, LENGTH_BITS);
        self.name_builtin_length(size, names::CALLDATA_SIZE, site)
    }

    /// Returns the word at an address of calldata, named after the argument that it is part of.
    fn load_calldata(&mut self, address: Word, site: Site) -> Word {
        let words = &mut self.prover.words;
        let content = match self.entry {
            EntryPoint::Empty | EntryPoint::Creation => return Word::ZERO,
            EntryPoint::Fallback(_) => None,
            EntryPoint::Function(_, parameters) => calldata::word_at(words, parameters, address),
        };
        let bits = match content {
            Some(CalldataWord::Length(_) | CalldataWord::Offset(_)) => LENGTH_BITS,
            _ => WORD_BITS,
        };
        let key = AtomKey::Operation(Opcode::CallDataLoad, [address, Word::ZERO]);
        let word = words.intern_atom(key, bits);

        match content {
            Some(CalldataWord::Value(name)) => {
                self.name_result(word, SymbolKind::Argument, ValueName::Argument(name), site)
            }
            Some(CalldataWord::Length(name)) => {
                self.name_result(word, SymbolKind::Length, ValueName::Argument(name), site)
            }
            Some(CalldataWord::Offset(value)) => {
                if let Some(start) = words.combined(value.start, 1, word, 1)
                    && let Some(atom) = words.as_atom(word)
                {
                    words.atoms[atom].pointee = Some(Box::new(CalldataValue { start, ..value }));
                }
                word
            }
            None => word,
        }
    }

    /// The first word that an `MCOPY` copies, if it is known. It is often the length of an array,
    /// which is copied along with the elements.
    fn first_copied_word(&self, source: Word, length: Word, state: &WalkState) -> Option<Word> {
        let beyond_first_word = self.prover.words.sum(length.plus(-WORD_BYTES));
        if !self.prover.proves(&beyond_first_word, state.facts) {
            return None;
        }
        state.memory.load(source)
    }

    /// The hash of one or two known words, which is how the slots of arrays and mappings are
    /// computed. Equal slots must be equal words for the second access to count as warm.
    fn hash_memory(&mut self, start: Word, length: Word, state: &WalkState) -> Option<Word> {
        let (count, second) = match length.as_small()? {
            32 => (1, Word::ZERO),
            64 => (2, state.memory.load(start.plus(WORD_BYTES))?),
            _ => return None,
        };
        let first = state.memory.load(start)?;
        let words = &mut self.prover.words;
        Some(
            match (words.as_constant(first), words.as_constant(second)) {
                (Some(first), Some(second)) => {
                    words.constant(hash_words(&[first, second][..count]))
                }
                _ => words.intern_atom(AtomKey::Hash(count as u8, [first, second]), WORD_BITS),
            },
        )
    }
}

/// Whether an opcode computes a word from its operands alone, at a fixed price.
fn is_plain_arithmetic(opcode: Opcode) -> bool {
    opcode.effects().is_pure()
        && opcode.inputs() > 0
        && opcode.outputs() == 1
        && !matches!(opcode, Opcode::Exp | Opcode::CallDataLoad)
}
