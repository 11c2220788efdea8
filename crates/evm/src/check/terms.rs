//! The symbolic words that the checker computes with.
//!
//! Terms are hash-consed, so two words are known to be equal exactly if their ids are. Constants
//! are folded and commuted operands are put in one order, because the scheduler may compute a long
//! constant from short ones, and may turn `lt a, b` into `gt b, a`.

use ferrosol_ir::{FuncId, U256, Value};
use ferrosol_target::word;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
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
    /// The word that was at this depth of the stack when a path started.
    Input(usize),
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

/// The terms of one stretch of code.
#[derive(Default)]
pub(super) struct StackTermTable {
    words: IndexSet<SymbolicWord, FxBuildHasher>,
}

impl StackTermTable {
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

    /// The spill slot of `owner` that a term is the address of, if it is one.
    pub(super) fn as_spill_slot(&self, term: StackTerm, owner: FuncId) -> Option<u32> {
        match self.words[term] {
            SymbolicWord::Computed {
                instr: Instr::SpillSlot(function, slot),
                ..
            } if function == owner => Some(slot),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::Opcode;

    use super::*;

    /// The scheduler and the peephole optimizer use the same table, so no check would notice a
    /// wrong entry.
    #[test]
    fn a_commuted_opcode_gives_the_same_result() {
        let words = [U256::ZERO, U256::ONE, U256::from(6), U256::MAX];
        for &opcode in Opcode::ALL {
            let Some(commuted) = opcode.commuted() else {
                continue;
            };
            for a in words {
                for b in words {
                    let result = word::eval(opcode, &[a, b]).unwrap();
                    assert_eq!(word::eval(commuted, &[b, a]), Some(result), "{opcode:?}");
                }
            }
        }
    }
}
