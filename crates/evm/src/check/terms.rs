//! The symbolic words that the checker computes with.
//!
//! Terms are hash-consed, so two words are known to be equal exactly if their ids are. Constants
//! are folded and commuted operands are put in one order, because the scheduler may compute a long
//! constant from short ones, and may turn `lt a, b` into `gt b, a`.

use ferrosol_ir::{Function, InstData, U256, Value};
use ferrosol_target::word;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::asm::{Instr, Label};

/// An index into a [`StackTermTable`].
pub(super) type StackTerm = usize;

/// The operands of an instruction.
pub(super) type StackTerms = SmallVec<[StackTerm; 2]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum SymbolicWord {
    Constant(U256),
    Address(Label),
    /// A value that comes from outside the block, or that is the result of an effect.
    Opaque(Value),
    Computed {
        instr: Instr,
        args: StackTerms,
        /// The number of effects before it, if it reads any state. Two reads are equal only if no
        /// effect lies between them.
        time: Option<usize>,
    },
    /// A word that equals no other. The number only tells such words apart.
    Unknown(usize),
}

/// The terms of one block.
pub(super) struct StackTermTable<'f> {
    function: &'f Function,
    return_address: Value,
    words: IndexSet<SymbolicWord, FxBuildHasher>,
    /// The terms of the values that the block computes.
    defined: FxHashMap<Value, StackTerm>,
}

impl<'f> StackTermTable<'f> {
    pub(super) fn new(function: &'f Function, return_address: Value) -> Self {
        StackTermTable {
            function,
            return_address,
            words: IndexSet::default(),
            defined: FxHashMap::default(),
        }
    }

    pub(super) fn intern(&mut self, word: SymbolicWord) -> StackTerm {
        let (id, _) = self.words.insert_full(word);
        id
    }

    pub(super) fn constant(&mut self, word: U256) -> StackTerm {
        self.intern(SymbolicWord::Constant(word))
    }

    pub(super) fn unknown(&mut self) -> StackTerm {
        self.intern(SymbolicWord::Unknown(self.words.len()))
    }

    /// Records the term of an instruction that writes nothing, and that follows `time` effects.
    pub(super) fn define(&mut self, inst: &InstData, time: usize) {
        let term = self.of_inst(inst, time);
        self.defined.insert(inst.result(), term);
    }

    pub(super) fn of_value(&mut self, value: Value) -> StackTerm {
        if let Some(&term) = self.defined.get(&value) {
            return term;
        }
        if value != self.return_address {
            if let Some(&word) = self.function.as_constant(value) {
                return self.constant(word);
            }
            if let Some(inst) = self.function.definition(value)
                && self.is_rematerializable(inst)
            {
                return self.of_inst(inst, 0);
            }
        }
        self.intern(SymbolicWord::Opaque(value))
    }

    pub(super) fn of_values(&mut self, values: &[Value]) -> StackTerms {
        values.iter().map(|&value| self.of_value(value)).collect()
    }

    fn of_inst(&mut self, inst: &InstData, time: usize) -> StackTerm {
        let args = self.of_values(&inst.args);
        self.apply(Instr::from_op(inst.op), args, time)
    }

    /// Whether an instruction gives the same result anywhere, so that any block may repeat it.
    fn is_rematerializable(&self, inst: &InstData) -> bool {
        let is_leaf = |leaf: &InstData| leaf.args.is_empty() && leaf.op.effects().is_pure();
        let is_fixed = |&arg: &Value| {
            self.function.is_constant(arg) || self.function.definition(arg).is_some_and(is_leaf)
        };
        inst.op.effects().is_pure() && inst.args.iter().all(is_fixed)
    }

    /// The result of an instruction that writes nothing, and that follows `time` effects.
    pub(super) fn apply(&mut self, instr: Instr, mut args: StackTerms, time: usize) -> StackTerm {
        let Instr::Op(mut opcode) = instr else {
            let time = None;
            return self.intern(SymbolicWord::Computed { instr, args, time });
        };

        let constants: Option<Vec<U256>> = args.iter().map(|&arg| self.as_constant(arg)).collect();
        if let Some(constants) = constants
            && let Some(result) = word::eval(opcode, &constants)
        {
            return self.constant(result);
        }

        if let Some(commuted) = opcode.commuted()
            && (args[1], commuted) < (args[0], opcode)
        {
            opcode = commuted;
            args.reverse();
        }
        let reads_state = !opcode.effects().is_pure();
        self.intern(SymbolicWord::Computed {
            instr: Instr::Op(opcode),
            args,
            time: reads_state.then_some(time),
        })
    }

    pub(super) fn get(&self, term: StackTerm) -> &SymbolicWord {
        &self.words[term]
    }

    pub(super) fn as_constant(&self, term: StackTerm) -> Option<U256> {
        match self.words[term] {
            SymbolicWord::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub(super) fn as_label(&self, term: StackTerm) -> Option<Label> {
        match self.words[term] {
            SymbolicWord::Address(label) => Some(label),
            _ => None,
        }
    }

    /// The spill slot that a term is the address of, if it is one.
    pub(super) fn as_spill_slot(&self, term: StackTerm) -> Option<u32> {
        match self.words[term] {
            SymbolicWord::Computed {
                instr: Instr::SpillSlot(_, slot),
                ..
            } => Some(slot),
            _ => None,
        }
    }
}
