//! Stack code: EVM instructions in a graph of blocks, before they have an order or addresses.
//!
//! The scheduler makes this form and the late passes rewrite it. A block's own jumps are its
//! [`Exit`], so they can still become fall-throughs. Guards, calls and returns are ordinary
//! instructions within a block.

mod bit_field;
mod flatten;
mod jump_table;

use std::ops::Range;

use ferrosol_ir::{BlobId, Block, Data, FuncId, Op, Opcode, SymbolId, U256, Value};
use ferrosol_target::Instruction;
use indexmap::IndexSet;
use oxc_index::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxBuildHasher;

pub(crate) use self::bit_field::BitField;
pub(crate) use self::flatten::FlatCode;
pub(crate) use self::jump_table::JumpTable;
use crate::bytecode::{InlinedCall, SourceMapEntry, VariableEvent};
use crate::dump::StackLayout;

/// The gas of a `PUSH`, a `DUP`, a `SWAP`, a shift or a `NOT`.
pub(crate) const SIMPLE_INSTRUCTION_GAS: f32 = 3.0;
/// The size of `PUSH2 JUMP`.
pub(crate) const JUMP_BYTES: usize = 4;
/// The gas of `PUSH JUMP JUMPDEST`.
pub(crate) const JUMP_GAS: f32 = 12.0;

/// The size of an address in code that a chain could accept. Estimates and jump tables assume it.
pub(crate) const SHORT_ADDRESS_BYTES: usize = 2;
pub(crate) const MAX_SHORT_ADDRESS: usize = u16::MAX as usize;
/// The size of the address in [`Instr::PushWideLabel`].
pub(crate) const WIDE_ADDRESS_BYTES: usize = 5;
pub(crate) const WORD_BYTES: usize = 32;
pub(crate) const LIBRARY_ADDRESS_BYTES: usize = 20;

define_index_type! {
    /// Names a block. The first labels are the entries of the module's functions, in order.
    pub(crate) struct Label = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl Label {
    /// The block at which execution starts.
    pub(crate) const START: Label = Label::from_raw_unchecked(0);

    pub(crate) fn of_function(id: FuncId) -> Label {
        Label::new(id.index())
    }
}

/// An instruction whose immediate operand may still be symbolic, or a pseudo-instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Instr {
    Op(Opcode),
    /// `Dup(n)` is `DUPn`.
    Dup(u8),
    /// `Swap(n)` is `SWAPn`.
    Swap(u8),
    Push(u32),
    /// Pushes a word that does not fit [`Instr::Push`], by its index in [`StackCode::words`].
    PushWord(u32),
    PushLabel(Label),
    /// Pushes the offset of embedded data.
    DataOffset(Data),
    /// Pushes the size of embedded data.
    DataSize(Data),
    /// Pushes an immutable, as a placeholder that the constructor fills.
    LoadImmutable(SymbolId),
    /// Writes an immutable to each of its placeholders in a copy of the runtime code.
    SetImmutable(SymbolId),
    /// Pushes the address of a library, as a placeholder.
    LinkSymbol(SymbolId),
    /// Bytes that the program has supplied.
    Verbatim(BlobId),
    /// Pushes the address of a function's spill slot. It becomes a `Push` when frames are placed.
    SpillSlot(FuncId, u32),
    /// Pushes an address at this offset past the spill slots. It too becomes a `Push`.
    HeapStart(u32),
    /// Jumps through the table at this index in [`StackCode::tables`]. It ends its block, and flat
    /// code has the table's instructions in its place.
    JumpTable(u32),
    /// Pushes the addresses of a table's targets as one word, two bytes each, the first lowest.
    PushAddresses(u32),
    /// Pushes an address in [`WIDE_ADDRESS_BYTES`], so that a table's entry has a fixed size.
    PushWideLabel(Label),
    /// Tells debuggers of a variable. It takes no bytes.
    Variable(VariableEvent),
    /// Starts a block, in flat code only. It is a `JUMPDEST` if it is a target, and else nothing.
    Label {
        label: Label,
        is_target: bool,
    },
}

impl Instr {
    /// Whether this is a `GAS` and `next` is the call that takes it. Nothing may come between them,
    /// because the bundlers of ERC-4337 reject validation code that uses `GAS` in any other way.
    pub(crate) fn is_gas_for(self, next: Instr) -> bool {
        use Opcode::{Call, CallCode, DelegateCall, Gas, StaticCall};
        self == Instr::Op(Gas)
            && matches!(next, Instr::Op(Call | CallCode | DelegateCall | StaticCall))
    }

    /// The instruction for an IR operation that needs just one. It panics for any other.
    pub(crate) fn from_op(op: Op) -> Instr {
        match op {
            Op::Evm(opcode) => Instr::Op(opcode),
            Op::Mark => Instr::Op(Opcode::JumpDest),
            Op::DebugValue(word) => Instr::Variable(VariableEvent::Bind(word)),
            Op::DebugEnd(word) => Instr::Variable(VariableEvent::Unbind(word)),
            Op::HeapStart(offset) => Instr::HeapStart(offset),
            Op::DataOffset(data) => Instr::DataOffset(data),
            Op::DataSize(data) => Instr::DataSize(data),
            Op::LoadImmutable(symbol) => Instr::LoadImmutable(symbol),
            Op::SetImmutable(symbol) => Instr::SetImmutable(symbol),
            Op::LinkSymbol(symbol) => Instr::LinkSymbol(symbol),
            Op::Verbatim(blob) => Instr::Verbatim(blob),
            _ => unreachable!("{op:?} is not one instruction"),
        }
    }
}

/// An instruction with its source location.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AsmItem {
    pub instr: Instr,
    pub origin: SourceMapEntry,
}

impl AsmItem {
    pub(crate) fn new(instr: Instr, origin: SourceMapEntry) -> AsmItem {
        AsmItem { instr, origin }
    }

    /// Whether this is a *mark*: a `JUMPDEST` that nothing jumps to, and that only carries a span.
    pub(crate) fn is_mark(&self) -> bool {
        matches!(self.instr, Instr::Op(Opcode::JumpDest))
    }
}

/// Where control goes after the last instruction of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    /// The last instruction halts, or jumps to an address on the stack.
    None,
    Goto(Label),
    /// Pops the top of the stack, and goes to `then` unless that is zero.
    Branch {
        then: Label,
        otherwise: Label,
    },
}

impl Exit {
    pub(crate) fn targets(self) -> impl Iterator<Item = Label> {
        let targets = match self {
            Exit::None => [None, None],
            Exit::Goto(target) => [Some(target), None],
            Exit::Branch { then, otherwise } => [Some(then), Some(otherwise)],
        };
        targets.into_iter().flatten()
    }
}

/// What stack traces and coverage tools make of the end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockRole {
    /// Nothing in particular.
    Plain,
    /// It fails, in code that may have no span. A stack trace then names the last span that has
    /// run, so that must be the span of this block's exit.
    Failure,
    /// It goes to a routine that reverts with a reason string. A stack trace has this call site
    /// only if the block leaves by a jump that is marked as a call.
    Reason,
    /// Its branch is one in the source, and coverage tools count both outcomes.
    Decision,
    /// Coverage tools are to ignore its branch, so the `PUSH` of that has no span.
    Uncounted,
}

/// A run of instructions that is entered only at its start.
#[derive(Clone, Debug)]
pub(crate) struct AsmBlock {
    pub items: Vec<AsmItem>,
    pub exit: Exit,
    /// The origin of the exit, and of the block's `JUMPDEST` if there are no items.
    pub origin: SourceMapEntry,
    /// How often it is expected to run in one call of the contract.
    pub frequency: f32,
    /// The origin of its `JUMPDEST`, if calls lead to it.
    pub entry_origin: Option<SourceMapEntry>,
    pub role: BlockRole,
}

impl AsmBlock {
    fn new(items: Vec<AsmItem>, exit: Exit, origin: SourceMapEntry, frequency: f32) -> AsmBlock {
        AsmBlock {
            items,
            exit,
            origin,
            frequency,
            entry_origin: None,
            role: BlockRole::Plain,
        }
    }

    pub(crate) fn push(&mut self, instr: Instr, origin: SourceMapEntry) {
        self.items.push(AsmItem::new(instr, origin));
    }

    pub(crate) fn set_exit(&mut self, exit: Exit, origin: SourceMapEntry) {
        self.exit = exit;
        self.origin = origin;
    }

    pub(crate) fn instrs(&self) -> impl DoubleEndedIterator<Item = Instr> {
        self.items.iter().map(|item| item.instr)
    }

    pub(crate) fn last_instr(&self) -> Option<Instr> {
        self.instrs().next_back()
    }

    /// Moves the items from `index` on into a new block, which also takes over the exit and the
    /// role. The caller gives this block a new exit.
    pub(crate) fn split_off(&mut self, index: usize) -> AsmBlock {
        let items = self.items.split_off(index);
        let mut tail = AsmBlock::new(items, self.exit, self.origin, self.frequency);
        tail.role = std::mem::replace(&mut self.role, BlockRole::Plain);
        tail
    }

    /// The labels whose addresses its instructions push.
    pub(crate) fn pushed_labels(&self) -> impl Iterator<Item = Label> {
        self.instrs().filter_map(|instr| match instr {
            Instr::PushLabel(label) => Some(label),
            _ => None,
        })
    }

    /// Replaces each label that the block pushes or exits to.
    pub(crate) fn map_labels(&mut self, map: impl Fn(Label) -> Label) {
        for item in &mut self.items {
            if let Instr::PushLabel(label) = &mut item.instr {
                *label = map(*label);
            }
        }
        match &mut self.exit {
            Exit::None => {}
            Exit::Goto(target) => *target = map(*target),
            Exit::Branch { then, otherwise } => {
                *then = map(*then);
                *otherwise = map(*otherwise);
            }
        }
    }
}

/// Where the code of an IR block starts, and what the stack holds there.
#[derive(Clone, Debug)]
pub(crate) struct BlockStart {
    pub label: Label,
    /// The top comes last. `None` is a word whose content does not matter.
    pub stack: Vec<Option<Value>>,
}

/// The start of each IR block of a function. A block that has not been reached has none.
pub(crate) type BlockStarts = IndexVec<Block, Option<BlockStart>>;

/// The stack code of a whole object.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackCode {
    pub blocks: IndexVec<Label, AsmBlock>,
    /// The long constants. They are kept apart so that an [`Instr`] stays small.
    pub words: IndexSet<U256, FxBuildHasher>,
    pub tables: Vec<JumpTable>,
    /// For each function, whether only the dispatcher calls it.
    pub is_entry_point: Vec<bool>,
    /// The scheduler's choices. It is empty unless a dump has been asked for.
    pub layouts: IndexVec<FuncId, StackLayout>,
    /// The table that the origins' sites refer to.
    pub inlined_calls: Vec<InlinedCall>,
    /// The addresses of the spill slots, once the frames are placed.
    pub spill_area: Range<usize>,
    /// For each label that the scheduler has made, the label that is now used in its place. It is
    /// empty unless the final bytes are to be checked.
    pub aliases: IndexVec<Label, Label>,
}

impl StackCode {
    /// Adds an empty block.
    pub(crate) fn new_block(&mut self, frequency: f32) -> Label {
        let block = AsmBlock::new(Vec::new(), Exit::None, SourceMapEntry::NONE, frequency);
        self.blocks.push(block)
    }

    /// Adds a block whose gas does not count, with one origin for all its instructions.
    pub(crate) fn new_cold_block(
        &mut self,
        instrs: &[Instr],
        exit: Exit,
        origin: SourceMapEntry,
    ) -> Label {
        let items = instrs.iter().map(|&instr| AsmItem::new(instr, origin));
        let block = AsmBlock::new(items.collect(), exit, origin, 0.0);
        self.blocks.push(block)
    }

    /// The labels that a block can lead to, or whose addresses it pushes.
    pub(crate) fn successors(&self, label: Label) -> impl Iterator<Item = Label> {
        let block = &self.blocks[label];
        let table_targets = match block.last_instr() {
            Some(Instr::JumpTable(index)) => &self.tables[index as usize].targets[..],
            _ => &[],
        };
        block
            .pushed_labels()
            .chain(block.exit.targets())
            .chain(table_targets.iter().copied())
    }

    /// The blocks that execution can reach, in the order of their labels.
    pub(crate) fn reachable_blocks(&self) -> Vec<Label> {
        let mut is_reached = index_vec![false; self.blocks.len()];
        let mut worklist = vec![Label::START];
        while let Some(label) = worklist.pop() {
            if !is_reached[label] {
                is_reached[label] = true;
                worklist.extend(self.successors(label));
            }
        }
        let labels = self.blocks.indices();
        labels.filter(|&label| is_reached[label]).collect()
    }

    /// Counts how often these blocks push each label or lead to it.
    pub(crate) fn reference_counts(&self, labels: &[Label]) -> IndexVec<Label, u32> {
        let mut counts = index_vec![0; self.blocks.len()];
        for target in labels.iter().flat_map(|&label| self.successors(label)) {
            counts[target] += 1;
        }
        counts
    }

    /// Replaces each use of a label.
    pub(crate) fn map_labels(&mut self, map: impl Fn(Label) -> Label) {
        for block in &mut self.blocks {
            block.map_labels(&map);
        }
        let table_targets = self.tables.iter_mut().flat_map(|table| &mut table.targets);
        for label in table_targets.chain(&mut self.aliases) {
            *label = map(*label);
        }
    }

    /// The instruction that pushes `word`.
    pub(crate) fn intern_push(&mut self, word: U256) -> Instr {
        if let Ok(small) = u32::try_from(word) {
            return Instr::Push(small);
        }
        let (index, _) = self.words.insert_full(word);
        Instr::PushWord(index as u32)
    }

    /// The bytes that an instruction is expected to take.
    pub(crate) fn estimated_size(&self, instr: Instr) -> usize {
        let operand_bytes = match instr {
            Instr::Push(number) => significant_bytes(number as usize),
            Instr::PushWord(index) => self.words[index as usize].byte_len(),
            Instr::PushLabel(_) | Instr::DataOffset(_) | Instr::DataSize(_) => SHORT_ADDRESS_BYTES,
            Instr::Dup(n) | Instr::Swap(n) => Instruction::Dup(n).size() - 1,
            Instr::LoadImmutable(_) => WORD_BYTES,
            Instr::LinkSymbol(_) => LIBRARY_ADDRESS_BYTES,
            Instr::JumpTable(index) => self.tables[index as usize].bytes(),
            _ => 0,
        };
        1 + operand_bytes
    }

    /// The bytes that a block is expected to take, without its `JUMPDEST` and its exit.
    pub(crate) fn body_size(&self, label: Label) -> usize {
        let instrs = self.blocks[label].instrs();
        instrs.map(|instr| self.estimated_size(instr)).sum()
    }

    /// An upper bound on the size of these blocks, if all addresses are short. It exceeds
    /// [`MAX_SHORT_ADDRESS`] if the size of an instruction is not known yet.
    pub(crate) fn max_size(&self, labels: &[Label]) -> usize {
        let max_instr_size = |instr: Instr| match instr {
            Instr::SetImmutable(_) | Instr::Verbatim(_) => MAX_SHORT_ADDRESS,
            // There may be no `PUSH0`, and the data may be longer than the code.
            Instr::Push(0) | Instr::DataOffset(_) | Instr::DataSize(_) => {
                self.estimated_size(instr) + 2
            }
            _ => self.estimated_size(instr),
        };
        let max_block_size = |&label: &Label| {
            let block = &self.blocks[label];
            let jumpdest = 1;
            let body: usize = block.instrs().map(max_instr_size).sum();
            jumpdest + body + JUMP_BYTES * block.exit.targets().count()
        };
        labels.iter().map(max_block_size).sum()
    }
}

/// The bytes that a number takes without its leading zeros. Zero takes none.
pub(crate) fn significant_bytes(number: usize) -> usize {
    (usize::BITS - number.leading_zeros()).div_ceil(8) as usize
}
