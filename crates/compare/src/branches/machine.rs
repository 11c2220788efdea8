//! Runs one basic block on abstract words.

use std::collections::BTreeMap;

use ferrosol_target::stack::{StepOutcome, step};
use ferrosol_target::{Instruction, Opcode, Spaces, U256, instructions};
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{AbstractWord, Facts, TermPool, WordId};
use crate::code::{CodePattern, PANIC_SELECTOR};

const WORD_BYTES: usize = 32;
/// The free memory pointer and the zero word, which no pointer into the heap reaches.
const RESERVED_MEMORY: std::ops::Range<usize> = 0x40..0x80;
/// The argument of `Panic(uint256)` after a failed `assert`.
const ASSERT_CODE: usize = 1;
/// A slot with more bits may come from a hash.
const MAX_PLAIN_SLOT_BITS: usize = 64;
/// A pushed number below this may be a `bool` or an enum that decides a later branch.
const FLAG_LIMIT: usize = 4;

/// What is known at the start of a block, on all paths that reach it in one context.
#[derive(Clone, PartialEq)]
pub(super) struct AbstractState {
    pub stack: Vec<WordId>,
    /// The words that are known to be in memory, by their addresses.
    pub memory: BTreeMap<usize, WordId>,
    /// Stands for the contents of storage. It changes with each instruction that may write there.
    storage: WordId,
    /// Stands for the return data. It is zero before the first call.
    return_data: WordId,
    /// The next read of the first word of calldata gives this, if it is not zero.
    first_word: WordId,
    /// In a constructor, the constant slots that may have been written, with their words where
    /// those are constants too. All other constant slots are still zero.
    written_slots: Option<BTreeMap<U256, Option<U256>>>,
    pub facts: Facts,
}

/// How a block ends.
#[derive(Clone, Copy)]
pub(super) enum BlockEnd {
    Jump(usize),
    /// The `JUMPI` at `offset`. Its target is `None` if it is no valid one.
    Branch {
        offset: usize,
        condition: WordId,
        target: Option<usize>,
    },
    Success,
    RevertWithoutData,
    /// An exceptional halt, or a revert that passes on the data of a failed call.
    Fault,
    Revert,
}

/// What is known of the calldata.
#[derive(Clone, Copy)]
pub(crate) enum Calldata {
    /// The code is a constructor, so its storage starts blank too.
    Creation,
    Empty,
    /// It starts with this selector.
    Selecting([u8; 4]),
    /// It selects no function. If there is a dispatcher, that is shown `selector`, and only later
    /// reads are unknown.
    Unmatched {
        selector: Option<[u8; 4]>,
        may_be_empty: bool,
    },
}

pub(super) struct Machine<'a> {
    code: &'a CodePattern,
    calldata: Calldata,
    jump_targets: FxHashSet<usize>,
    /// Whether paths that have pushed different flags are kept apart.
    keeps_flags: bool,
    /// The first value of the free memory pointer. Return addresses are spilled below it.
    heap_start: Option<usize>,
    pub terms: TermPool,
    /// What the block that ran last has made.
    pub panic_parts: PanicParts,
}

/// The parts of a panic's data that some code makes.
#[derive(Clone, Copy, Default)]
pub(super) struct PanicParts {
    pub has_selector: bool,
    /// Whether it writes the code of a failed `assert` to memory.
    pub has_assert_code: bool,
}

impl AbstractState {
    /// How many things it holds.
    pub(super) fn size(&self) -> usize {
        let slots = self.written_slots.as_ref().map_or(0, BTreeMap::len);
        self.stack.len() + self.memory.len() + self.facts.len() + slots
    }

    /// Keeps what `self` and `other` agree on. Both have the same markers in the same places.
    pub(super) fn join(&mut self, other: &AbstractState, block: usize, terms: &mut TermPool) {
        self.facts.intersect(&other.facts);
        match (&mut self.written_slots, &other.written_slots) {
            (Some(ours), Some(theirs)) => {
                for &slot in theirs.keys() {
                    ours.entry(slot).or_default();
                }
                for (slot, word) in ours {
                    if theirs.get(slot) != Some(word) {
                        *word = None;
                    }
                }
            }
            (ours, _) => *ours = None,
        }
        self.memory
            .retain(|address, _| other.memory.contains_key(address));

        let registers = [
            &mut self.storage,
            &mut self.return_data,
            &mut self.first_word,
        ];
        let other_registers = [&other.storage, &other.return_data, &other.first_word];
        let in_registers = registers.into_iter().zip(other_registers);
        let on_stack = self.stack.iter_mut().zip(&other.stack);
        let numbered = in_registers.chain(on_stack).enumerate();
        // Memory is numbered from the other end, so that its positions differ from those.
        let in_memory = self.memory.iter_mut();
        let in_memory = in_memory.map(|(address, word)| (!address, (word, &other.memory[address])));

        // Two copies of a word stay copies of each other.
        let mut merged = FxHashMap::default();
        for (position, (ours, &theirs)) in numbered.chain(in_memory) {
            if *ours != theirs {
                let word = AbstractWord::Merged {
                    block,
                    position,
                    origin: terms.origin(*ours).join(terms.origin(theirs)),
                };
                *ours = *merged
                    .entry((*ours, theirs))
                    .or_insert_with(|| terms.intern(word));
            }
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn new(code: &'a CodePattern, calldata: Calldata, keeps_flags: bool) -> Self {
        let mut jump_targets = FxHashSet::default();
        for (offset, instruction) in instructions(&code.bytes) {
            if instruction == Instruction::Op(Opcode::JumpDest) {
                jump_targets.insert(offset);
            }
        }
        Machine {
            code,
            calldata,
            jump_targets,
            keeps_flags,
            heap_start: None,
            terms: TermPool::new(),
            panic_parts: PanicParts::default(),
        }
    }

    pub(super) fn initial_state(&mut self) -> AbstractState {
        let mut facts = Facts::default();
        let mut first_word = TermPool::ZERO;
        let size = self.terms.apply(Opcode::CallDataSize, &[], &facts);
        match self.calldata {
            Calldata::Selecting(_) => {
                self.terms.assume(size, true, &mut facts);
                let [three, four] = [3, 4].map(|number| self.terms.number(U256::from(number)));
                for (operands, holds) in [([size, four], false), ([three, size], true)] {
                    let is_less = self.terms.apply(Opcode::Lt, &operands, &facts);
                    self.terms.assume(is_less, holds, &mut facts);
                }
            }
            Calldata::Unmatched {
                selector,
                may_be_empty,
            } => {
                if let Some(selector) = selector {
                    first_word = self.terms.intern(AbstractWord::Selector(selector));
                }
                if !may_be_empty {
                    self.terms.assume(size, true, &mut facts);
                }
            }
            Calldata::Creation | Calldata::Empty => {}
        }
        AbstractState {
            stack: Vec::new(),
            memory: BTreeMap::new(),
            storage: TermPool::ZERO,
            return_data: TermPool::ZERO,
            first_word,
            written_slots: matches!(self.calldata, Calldata::Creation).then(BTreeMap::new),
            facts,
        }
    }

    /// Whether a marker can be the address that an internal function returns to.
    pub(super) fn is_label(&self, word: WordId) -> bool {
        matches!(self.terms.get(word), AbstractWord::Label { .. })
    }

    /// Runs the block that starts at `start`. Returns `None` if it jumps to an unknown place.
    pub(super) fn run(
        &mut self,
        block: usize,
        start: usize,
        state: &mut AbstractState,
    ) -> Option<BlockEnd> {
        self.panic_parts = PanicParts::default();
        let mut next = start;
        while let Some(instruction) = Instruction::decode(&self.code.bytes, next) {
            let offset = next;
            next += instruction.size();
            if offset != start && instruction == Instruction::Op(Opcode::JumpDest) {
                return Some(BlockEnd::Jump(offset));
            }

            let result = AbstractWord::Result { block, offset };
            let height = state.stack.len();
            let pushed = |value| self.pushed_word(value, offset + 1..next, height);
            match step(&mut state.stack, instruction, pushed) {
                StepOutcome::Done => {}
                StepOutcome::Invalid => return Some(BlockEnd::Fault),
                StepOutcome::Operation(opcode, operands) => {
                    if opcode.halts() || matches!(opcode, Opcode::Jump | Opcode::JumpI) {
                        return self.end_block(opcode, &operands, offset, state);
                    }
                    let word = self.operate(opcode, &operands, result, state);
                    if opcode.outputs() == 1 {
                        self.note_panic(word);
                        state.stack.push(word);
                    }
                }
            }
        }
        Some(BlockEnd::Success)
    }

    fn pushed_word(&mut self, value: U256, bytes: std::ops::Range<usize>, height: usize) -> WordId {
        let number = value.saturating_to::<usize>();
        let word = if let Some(offset) = self.code.variable(&bytes) {
            // An immutable is the same in every block.
            AbstractWord::Result {
                block: usize::MAX,
                offset,
            }
        } else if self.jump_targets.contains(&number) {
            AbstractWord::Label {
                value,
                offset: bytes.start,
                height,
            }
        } else if self.keeps_flags && number < FLAG_LIMIT {
            AbstractWord::Flag(value)
        } else {
            AbstractWord::Number(value)
        };
        let id = self.terms.intern(word);
        self.note_panic(id);
        id
    }

    fn note_panic(&mut self, word: WordId) {
        let selector = U256::from_be_slice(&PANIC_SELECTOR);
        if let Some(value) = self.terms.value(word) {
            self.panic_parts.has_selector |= value == selector || value >> 224 == selector;
        }
    }

    fn end_block(
        &mut self,
        opcode: Opcode,
        operands: &[WordId],
        offset: usize,
        state: &AbstractState,
    ) -> Option<BlockEnd> {
        let valid_target = |target: U256| {
            Some(target.saturating_to()).filter(|target| self.jump_targets.contains(target))
        };
        Some(match opcode {
            Opcode::Jump => {
                valid_target(self.terms.value(operands[0])?).map_or(BlockEnd::Fault, BlockEnd::Jump)
            }
            Opcode::JumpI => BlockEnd::Branch {
                offset,
                condition: operands[1],
                target: valid_target(self.terms.value(operands[0])?),
            },
            Opcode::Invalid => BlockEnd::Fault,
            Opcode::Revert => match self.terms.get(operands[1]) {
                AbstractWord::Operation(Opcode::ReturnDataSize, _) => BlockEnd::Fault,
                _ if self.terms.truth(operands[1], &state.facts) == Some(false) => {
                    BlockEnd::RevertWithoutData
                }
                _ => BlockEnd::Revert,
            },
            _ => BlockEnd::Success,
        })
    }

    /// Applies an opcode that does not end the block. `unknown` stands for a result of which nothing
    /// is known.
    fn operate(
        &mut self,
        opcode: Opcode,
        operands: &[WordId],
        unknown: AbstractWord,
        state: &mut AbstractState,
    ) -> WordId {
        if let Some(known) = self.read(opcode, operands, state) {
            return known;
        }
        let mut unknown = self.terms.intern(unknown);
        if opcode == Opcode::Keccak256 {
            unknown = self.terms.apply(opcode, &[unknown], &state.facts);
        }
        let writes = opcode.effects().writes;
        if writes.intersects(Spaces::STATE) {
            state.storage = unknown;
        }
        self.note_written_slot(opcode, operands, state);
        if matches!(opcode, Opcode::MStore | Opcode::MStore8) {
            self.panic_parts.has_assert_code |= self.terms.offset(operands[1]) == Some(ASSERT_CODE);
        }
        match opcode {
            Opcode::MStore => {
                self.forget(operands[0], Some(WORD_BYTES), state);
                if let Some(address) = self.terms.offset(operands[0]) {
                    let stored = operands[1];
                    if address == RESERVED_MEMORY.start && self.heap_start.is_none() {
                        self.heap_start = self.terms.offset(stored);
                    }
                    // Other markers in memory are mostly dead data, which must not keep paths apart.
                    let is_below_heap = self.heap_start.is_none_or(|start| address < start);
                    let is_spill = is_below_heap && address != RESERVED_MEMORY.start;
                    let stored = if is_spill && self.is_label(stored) {
                        stored
                    } else {
                        self.terms.plain(stored)
                    };
                    state.memory.insert(address, stored);
                }
            }
            Opcode::MLoad => {
                if let Some(address) = self.terms.offset(operands[0]) {
                    state.memory.insert(address, unknown);
                }
            }
            Opcode::MStore8 => self.forget(operands[0], Some(1), state),
            Opcode::CodeCopy => self.copy_code(operands, state),
            Opcode::CallDataCopy | Opcode::ReturnDataCopy | Opcode::MCopy => {
                self.forget(operands[0], self.terms.offset(operands[2]), state);
            }
            Opcode::ExtCodeCopy => self.forget(operands[1], self.terms.offset(operands[3]), state),
            Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall => {
                if let [.., address, length] = *operands {
                    self.forget(address, self.terms.offset(length), state);
                }
                state.return_data = unknown;
            }
            Opcode::Create | Opcode::Create2 => state.return_data = unknown,
            _ => {}
        }
        unknown
    }

    /// A slot that is computed from a hash is taken to be no constant one. No callee can call back
    /// a contract that has no code yet.
    fn note_written_slot(&self, opcode: Opcode, operands: &[WordId], state: &mut AbstractState) {
        let Some(written) = &mut state.written_slots else {
            return;
        };
        match opcode {
            Opcode::SStore => match self.terms.value(operands[0]) {
                Some(slot) => written.extend([(slot, self.terms.value(operands[1]))]),
                None if self.terms.origin(operands[0]).is_hashed => {}
                None => state.written_slots = None,
            },
            Opcode::DelegateCall | Opcode::CallCode => state.written_slots = None,
            _ => {}
        }
    }

    fn stored_constant(&self, slot: WordId, state: &AbstractState) -> Option<U256> {
        let slot = self.terms.value(slot)?;
        // An element of an array may have been written through a computed slot.
        if slot.bit_len() > MAX_PLAIN_SLOT_BITS {
            return None;
        }
        let written = state.written_slots.as_ref()?.get(&slot);
        written.map_or(Some(U256::ZERO), |&word| word)
    }

    /// The result of an opcode that changes nothing, if a term can stand for it.
    fn read(
        &mut self,
        opcode: Opcode,
        operands: &[WordId],
        state: &mut AbstractState,
    ) -> Option<WordId> {
        let first_offset = operands.first().and_then(|&word| self.terms.offset(word));
        let arguments: &[WordId] = match (opcode, self.calldata) {
            (Opcode::CallDataSize | Opcode::CallDataLoad, Calldata::Creation | Calldata::Empty) => {
                return Some(TermPool::ZERO);
            }
            (Opcode::SLoad, _) if let Some(word) = self.stored_constant(operands[0], state) => {
                return Some(self.terms.number(word));
            }
            (Opcode::CallDataLoad, Calldata::Selecting(selector)) if first_offset == Some(0) => {
                return Some(self.terms.intern(AbstractWord::Selector(selector)));
            }
            (Opcode::CallDataLoad, _)
                if first_offset == Some(0) && state.first_word != TermPool::ZERO =>
            {
                return Some(std::mem::replace(&mut state.first_word, TermPool::ZERO));
            }
            (Opcode::ReturnDataSize, _) if state.return_data == TermPool::ZERO => {
                return Some(TermPool::ZERO);
            }
            (Opcode::ReturnDataSize, _) => &[state.return_data],
            (Opcode::MLoad, _) => return state.memory.get(&first_offset?).copied(),
            (Opcode::SLoad | Opcode::TLoad | Opcode::ExtCodeSize, _) => {
                &[operands[0], state.storage]
            }
            (Opcode::Keccak256, _) if self.terms.offset(operands[1]) == Some(2 * WORD_BYTES) => {
                let word_at = |address| state.memory.get(&address).copied();
                &[
                    word_at(first_offset?)?,
                    word_at(first_offset? + WORD_BYTES)?,
                ]
            }
            _ if opcode.effects().is_pure() && opcode.outputs() == 1 && operands.len() <= 2 => {
                operands
            }
            _ => return None,
        };
        Some(self.terms.apply(opcode, arguments, &state.facts))
    }

    /// Forgets the memory that a write may change.
    ///
    /// A write to an unknown place is taken to be in the heap, which holds neither the free memory
    /// pointer nor a return address.
    fn forget(&self, address: WordId, length: Option<usize>, state: &mut AbstractState) {
        let start = self.terms.offset(address);
        state
            .memory
            .retain(|&known, &mut word| match (start, length) {
                (_, Some(0)) => true,
                (Some(start), Some(length)) => {
                    known + WORD_BYTES <= start || start + length <= known
                }
                (Some(start), None) if known + WORD_BYTES <= start => true,
                _ => RESERVED_MEMORY.contains(&known) || self.is_label(word),
            });
    }

    /// Follows a copy of at most a word, which is how code reads a jump table or a constant.
    fn copy_code(&mut self, operands: &[WordId], state: &mut AbstractState) {
        let [address, source, length] = [0, 1, 2].map(|index| self.terms.offset(operands[index]));
        let copied = self.copied_word(address, source, length, state);
        self.forget(operands[0], length, state);
        if let Some((word_address, word)) = copied {
            state.memory.insert(word_address, self.terms.number(word));
        }
    }

    /// The address and the new contents of the word of memory that a copy falls into.
    fn copied_word(
        &self,
        address: Option<usize>,
        source: Option<usize>,
        length: Option<usize>,
        state: &AbstractState,
    ) -> Option<(usize, U256)> {
        let (address, source) = (address?, source?..source? + length?);
        if self.code.variable(&source).is_some() {
            return None;
        }
        let within = address % WORD_BYTES;
        let word_address = address - within;
        let mut bytes = match state.memory.get(&word_address) {
            _ if source.len() == WORD_BYTES => [0; WORD_BYTES],
            Some(&old) => self.terms.value(old)?.to_be_bytes(),
            // A dispatcher reads its table before anything else has written to scratch memory.
            None if word_address == 0 => [0; WORD_BYTES],
            None => return None,
        };
        bytes
            .get_mut(within..within + source.len())?
            .copy_from_slice(self.code.bytes.get(source)?);
        Some((word_address, U256::from_be_bytes(bytes)))
    }
}
