//! Store merging: turns stores that move neighbouring words into one `CALLDATACOPY` or `MCOPY`.
//! Users know the pass as `block-copies`.
//!
//! Needs: the function is at the word level, so that no later pass looks for the single stores.
//!
//! # Algorithm
//!
//! One walk over a block grows a *run* of stores. A store extends the run if its address and the
//! source of its value both follow those of the previous store by one word. The copy takes the
//! place of the last store, if the cost model finds it cheaper. A load that has another use stays.
//!
//! ```text
//! before                      after
//!   a = calldataload 4          a = calldataload 4
//!   guard.empty a               guard.empty a
//!   mstore 128, a               calldatacopy 128, 4, 64
//!   b = calldataload 36
//!   mstore 160, b
//! ```
//!
//! # Why this is sound
//!
//! - The stores move down. So the run ends at any other instruction that may touch memory, except
//!   for a load that is apart from all its stores. A guard does not end it, since its revert reads
//!   nothing that was stored.
//! - `MCOPY` reads its source where the last store was. So each load must come after every write to
//!   memory that is not in the run.
//! - The position of a load from calldata may wrap past 2^256, while a copy reads zeros there. So
//!   the position must be known to be small.

use ferrosol_ir::{Block, Function, Inst, MemoryModel, Op, Opcode, Spaces, U256, Value, ValueDef};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::edit::{WORD_BYTES, create_inst, remove_insts};
use crate::analysis::memory::{BasePointer, MemoryAddress, MemoryRegion};
use crate::analysis::use_counts;
use crate::body::{AnalyzedBody, PassContext};

/// The longest run. Each load is compared with every store of the run, so this bounds the work.
const MAX_RUN_WORDS: usize = 64;

/// Merges the stores within each block of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    // `MSIZE` can tell when a store has happened.
    if body.function.attributes.memory == MemoryModel::Measured {
        return;
    }
    let mut runs = Vec::new();
    for block in body.function.blocks.indices() {
        find_runs(body, context, block, &mut runs);
    }
    if runs.is_empty() {
        return;
    }

    let function = &mut body.function;
    let uses = use_counts(function);
    let frequencies = context.block_frequencies(function);
    let mut merged = Vec::new();
    for run in runs {
        let saving = run.saving(function, &uses);
        let frequency = function.frequency * frequencies[run.block];
        if context.model.price(saving.bytes, saving.gas, frequency) > 0.0 {
            run.replace_last_store(function);
            merged.extend_from_slice(&run.stores[..run.stores.len() - 1]);
        }
    }
    remove_insts(function, merged);
}

/// Where the value of a store comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// It is the constant zero, which is also what lies past the end of the calldata.
    Zero,
    Calldata(MemoryAddress),
    Memory(MemoryAddress),
}

impl Source {
    fn next_word(self) -> Source {
        match self {
            Source::Zero => Source::Zero,
            Source::Calldata(position) => Source::Calldata(position.plus(WORD_BYTES)),
            Source::Memory(address) => Source::Memory(address.plus(WORD_BYTES)),
        }
    }
}

/// Stores to consecutive words, of values from consecutive words.
struct Run {
    block: Block,
    stores: Vec<Inst>,
    /// What each of the stores writes.
    written: Vec<MemoryRegion>,
    /// The source and the address of a store that would extend the run.
    next: (Source, MemoryAddress),
}

/// The size and the gas of some code.
#[derive(Clone, Copy)]
struct Cost {
    bytes: f32,
    gas: f32,
}

impl Cost {
    /// One opcode of the cheapest common tier, such as `DUP`, `MLOAD` or `MSTORE`.
    const OPCODE: Cost = Cost::new(1.0, 3.0);
    const PUSH: Cost = Cost::new(2.0, 3.0);
    /// `DUP`, `PUSH` and `ADD`.
    const SUM: Cost = Cost::new(4.0, 9.0);
    /// What a copy pays for each word.
    const COPIED_WORD: Cost = Cost::new(0.0, 3.0);

    const fn new(bytes: f32, gas: f32) -> Cost {
        Cost { bytes, gas }
    }

    fn add(&mut self, other: Cost, times: f32) {
        self.bytes += times * other.bytes;
        self.gas += times * other.gas;
    }

    /// The cost of an address that no longer has to be put on the stack for one use.
    fn of_address(function: &Function, uses: &IndexVec<Value, u32>, address: Value) -> Cost {
        match function.definition(address).map(|inst| inst.op) {
            Some(Op::Evm(Opcode::Add)) if uses[address] == 1 => Cost::SUM,
            Some(Op::HeapStart(_)) => Cost::PUSH,
            _ if function.is_constant(address) => Cost::PUSH,
            _ => Cost::OPCODE,
        }
    }
}

impl Run {
    /// What the stores and their loads cost beyond the copy.
    fn saving(&self, function: &Function, uses: &IndexVec<Value, u32>) -> Cost {
        let mut saving = Cost::new(0.0, 0.0);
        for (index, &store) in self.stores.iter().enumerate() {
            // The copy needs the addresses of the first word too.
            let address_count = if index == 0 { 0.0 } else { 1.0 };
            let args = &function.insts[store].args;
            saving.add(Cost::of_address(function, uses, args[0]), address_count);
            // The store goes, and so does the load, the `DUP` or the `PUSH0` of its value.
            saving.add(Cost::OPCODE, 2.0);
            match function.definition(args[1]) {
                Some(load) if uses[args[1]] == 1 => {
                    saving.add(
                        Cost::of_address(function, uses, load.args[0]),
                        address_count,
                    );
                }
                _ => saving.add(Cost::PUSH, address_count - 1.0),
            }
            saving.add(Cost::COPIED_WORD, -1.0);
        }
        saving.add(Cost::PUSH, -1.0);
        saving.add(Cost::OPCODE, -1.0);
        saving
    }

    fn replace_last_store(&self, function: &mut Function) {
        let last = self.stores[self.stores.len() - 1];
        let first = &function.insts[self.stores[0]];
        let target = first.args[0];
        let source = match function.definition(first.args[1]) {
            Some(load) => load.args[0],
            None => insert_calldata_size(function, self.block, last),
        };
        let opcode = match self.next.0 {
            Source::Memory(_) => Opcode::MCopy,
            Source::Calldata(_) | Source::Zero => Opcode::CallDataCopy,
        };
        let size = function.constant(U256::from(self.stores.len() * WORD_BYTES as usize));
        let copy = &mut function.insts[last];
        copy.op = opcode.into();
        copy.args = [target, source, size].into_iter().collect();
    }
}

/// Puts a `CALLDATASIZE` in front of an instruction of `block`, and returns its result.
fn insert_calldata_size(function: &mut Function, block: Block, before: Inst) -> Value {
    let origin = function.insts[before].origin;
    let size = create_inst(function, Opcode::CallDataSize, &[], origin);
    let insts = &mut function.blocks[block].insts;
    let position = insts.iter().position(|&inst| inst == before);
    insts.insert(position.expect("the instruction is in the block"), size);
    function.insts[size].result()
}

/// Appends the runs of two or more stores in a block to `runs`.
fn find_runs(body: &AnalyzedBody, context: &PassContext, block: Block, runs: &mut Vec<Run>) {
    let mut finder = RunFinder {
        body,
        block,
        has_mcopy: context.settings.evm_version.has(Opcode::MCopy),
        current: None,
        write_count: 0,
        writes_outside_run: 0,
        writes_before: FxHashMap::default(),
        runs,
    };
    for &inst in &body.function.blocks[block].insts {
        finder.visit(inst);
    }
    finder.end_run();
}

/// The walk over one block.
struct RunFinder<'f> {
    body: &'f AnalyzedBody,
    block: Block,
    has_mcopy: bool,
    current: Option<Run>,
    /// How many instructions may have written to memory so far.
    write_count: u32,
    /// How many of them came before the current run.
    writes_outside_run: u32,
    /// What `write_count` was at each load from memory.
    writes_before: FxHashMap<Inst, u32>,
    runs: &'f mut Vec<Run>,
}

impl RunFinder<'_> {
    fn visit(&mut self, inst: Inst) {
        let data = &self.body.function.insts[inst];
        match data.op {
            Op::Evm(Opcode::MStore) => self.visit_store(inst, data.args[0], data.args[1]),
            Op::Evm(Opcode::MLoad) => {
                let read = self.word_at(data.args[0]);
                let mut written = self.current.iter().flat_map(|run| &run.written);
                if written.any(|region| region.may_overlap(&read)) {
                    self.end_run();
                }
                self.writes_before.insert(inst, self.write_count);
            }
            op => {
                let effects = op.effects();
                if (effects.reads | effects.writes).contains(Spaces::MEMORY) {
                    self.write_count += 1;
                    self.end_run();
                }
            }
        }
    }

    fn visit_store(&mut self, store: Inst, address: Value, value: Value) {
        let region = self.word_at(address);
        if let Some(run) = &self.current
            && (self.source_of(value).zip(region.start) != Some(run.next)
                || run.stores.len() == MAX_RUN_WORDS)
        {
            self.end_run();
        }
        self.write_count += 1;
        let Some((source, start)) = self.source_of(value).zip(region.start) else {
            return self.end_run();
        };
        let next = (source.next_word(), start.plus(WORD_BYTES));
        let run = self.current.get_or_insert_with(|| Run {
            block: self.block,
            stores: Vec::new(),
            written: Vec::new(),
            next,
        });
        run.stores.push(store);
        run.written.push(region);
        run.next = next;
    }

    /// Ends the current run. Its stores then count as other writes to memory.
    fn end_run(&mut self) {
        self.writes_outside_run = self.write_count;
        if let Some(run) = self.current.take()
            && run.stores.len() > 1
        {
            self.runs.push(run);
        }
    }

    fn source_of(&self, value: Value) -> Option<Source> {
        let function = &self.body.function;
        if function.as_constant(value).is_some_and(U256::is_zero) {
            return Some(Source::Zero);
        }
        let ValueDef::Result(inst) = function.values[value] else {
            return None;
        };
        let load = &function.insts[inst];
        match load.op {
            Op::Evm(Opcode::MLoad) if self.has_mcopy && self.is_still_valid(inst) => {
                self.word_at(load.args[0]).start.map(Source::Memory)
            }
            Op::Evm(Opcode::CallDataLoad) => {
                // A position splits into a base and an offset just as an address does.
                let position = self.word_at(load.args[0]).start?;
                self.is_small(position)
                    .then_some(Source::Calldata(position))
            }
            _ => None,
        }
    }

    /// Whether only the stores of the current run have written to memory since a load.
    fn is_still_valid(&self, load: Inst) -> bool {
        let writes = self.writes_before.get(&load);
        writes.is_some_and(|&writes| writes >= self.writes_outside_run)
    }

    fn is_small(&self, position: MemoryAddress) -> bool {
        match position.base {
            BasePointer::Zero => true,
            // The body's facts hold only from the end of the entry block on.
            BasePointer::Value(base) => {
                self.block != Block::ENTRY && position.offset >= 0 && self.body.is_small(base)
            }
            _ => false,
        }
    }

    fn word_at(&self, address: Value) -> MemoryRegion {
        let in_heap = self.body.is_heap_pointer(address);
        MemoryRegion::word(&self.body.function, address, in_heap)
    }
}
