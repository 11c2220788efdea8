//! One activation of a function in the interpreter.

use ferrosol_source::Span;
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{Block, Function, InstData, Terminator, U256, Value};

/// The operands or the results of one instruction.
pub(super) type WordList = SmallVec<[U256; 4]>;

/// The values of a running function, and how far it has come.
///
/// The methods that define values take the number of objects that the run has made so far.
pub(super) struct InterpreterFrame<'f> {
    function: &'f Function,
    words: IndexVec<Value, U256>,
    /// For each value, how many objects had been made when it was defined.
    object_counts: IndexVec<Value, usize>,
    block: Block,
    /// The index in the block of the instruction that is running.
    position: usize,
}

impl<'f> InterpreterFrame<'f> {
    pub(super) fn new(
        function: &'f Function,
        arguments: &[U256],
        object_count: usize,
    ) -> InterpreterFrame<'f> {
        let mut frame = InterpreterFrame {
            function,
            words: index_vec![U256::ZERO; function.values.len()],
            object_counts: index_vec![object_count; function.values.len()],
            block: Block::ENTRY,
            position: 0,
        };
        frame.enter_block(Block::ENTRY, arguments, object_count);
        frame
    }

    /// The instruction that is running, or `None` at the terminator.
    pub(super) fn current_inst(&self) -> Option<&'f InstData> {
        let inst = *self.function.blocks[self.block].insts.get(self.position)?;
        Some(&self.function.insts[inst])
    }

    pub(super) fn terminator(&self) -> &'f Terminator {
        &self.function.blocks[self.block].terminator
    }

    /// The source text of the instruction or terminator that is running.
    pub(super) fn current_span(&self) -> Span {
        match self.current_inst() {
            Some(inst) => inst.origin.span,
            None => self.function.blocks[self.block].origin.span,
        }
    }

    pub(super) fn read(&self, values: &[Value]) -> WordList {
        let word = |&value: &Value| {
            *self
                .function
                .as_constant(value)
                .unwrap_or(&self.words[value])
        };
        values.iter().map(word).collect()
    }

    /// How many objects had been made when a value was defined. A reclaim frees the later ones.
    pub(super) fn objects_before(&self, value: Value) -> usize {
        self.object_counts[value]
    }

    pub(super) fn enter_block(&mut self, block: Block, arguments: &[U256], object_count: usize) {
        self.block = block;
        self.position = 0;
        let parameters = self.function.blocks[block].params.iter().copied();
        self.define(parameters, arguments, object_count);
    }

    /// Defines the results of the instruction that is running, and moves on to the next.
    pub(super) fn complete_inst(&mut self, results: &[U256], object_count: usize) {
        let inst = self.current_inst().expect("an instruction is running");
        self.define(inst.results.iter(), results, object_count);
        self.position += 1;
    }

    fn define(&mut self, values: impl Iterator<Item = Value>, words: &[U256], object_count: usize) {
        for (value, &word) in values.zip(words) {
            self.words[value] = word;
            self.object_counts[value] = object_count;
        }
    }
}
