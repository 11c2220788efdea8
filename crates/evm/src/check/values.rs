//! Gives the values of the IR their terms.

use ferrosol_ir::{InstData, Value};

use super::BlockChecker;
use super::terms::{StackTerm, StackTerms, SymbolicWord};
use crate::asm::Instr;

impl BlockChecker<'_> {
    /// Records the term of an instruction that writes nothing, and that follows `time` effects.
    pub(super) fn define(&mut self, inst: &InstData, time: usize) {
        let term = self.term_of_inst(inst, time);
        self.defined.insert(inst.result(), term);
    }

    pub(super) fn term_of(&mut self, value: Value) -> StackTerm {
        if let Some(&term) = self.defined.get(&value) {
            return term;
        }
        if value != self.claims.return_address {
            if let Some(&word) = self.function.as_constant(value) {
                return self.terms.constant(word);
            }
            if let Some(inst) = self.function.definition(value)
                && self.is_rematerializable(inst)
            {
                return self.term_of_inst(inst, 0);
            }
        }
        self.terms.intern(SymbolicWord::Opaque(value))
    }

    pub(super) fn terms_of(&mut self, values: &[Value]) -> StackTerms {
        values.iter().map(|&value| self.term_of(value)).collect()
    }

    fn term_of_inst(&mut self, inst: &InstData, time: usize) -> StackTerm {
        let args = self.terms_of(&inst.args);
        self.terms.apply(Instr::from_op(inst.op), args, time)
    }

    /// Whether an instruction gives the same result anywhere, so that any block may repeat it.
    fn is_rematerializable(&self, inst: &InstData) -> bool {
        let is_leaf = |leaf: &InstData| leaf.args.is_empty() && leaf.op.effects().is_pure();
        let is_fixed = |&arg: &Value| {
            self.function.is_constant(arg) || self.function.definition(arg).is_some_and(is_leaf)
        };
        inst.op.effects().is_pure() && inst.args.iter().all(is_fixed)
    }
}
