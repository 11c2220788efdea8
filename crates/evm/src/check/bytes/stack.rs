//! A stack of terms that has no known bottom, and the instructions that mean the same on both sides.

use ferrosol_ir::Opcode;

use super::words;
use crate::check::terms::{StackTerm, StackTermTable, StackTerms, SymbolicWord};

/// An instruction that reads or writes some state, with its operands from the top down.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Access {
    pub opcode: Opcode,
    pub operands: StackTerms,
}

/// The part of the stack that a path has touched. What lies beneath is as it was at the start.
#[derive(Clone, Default)]
pub(super) struct OpenStack {
    /// The top comes last.
    pub words: Vec<StackTerm>,
    /// How many words of the initial stack the path has needed.
    pub input_count: usize,
}

impl OpenStack {
    /// Takes in one more word of the initial stack.
    pub(super) fn deepen(&mut self, terms: &mut StackTermTable) {
        let input = terms.intern(SymbolicWord::Input(self.input_count));
        self.words.insert(0, input);
        self.input_count += 1;
    }

    /// The position in `words` of the word at `depth`. The top has depth zero.
    fn position(&mut self, depth: usize, terms: &mut StackTermTable) -> usize {
        while self.words.len() <= depth {
            self.deepen(terms);
        }
        self.words.len() - 1 - depth
    }

    pub(super) fn push(&mut self, word: StackTerm) {
        self.words.push(word);
    }

    pub(super) fn peek(&mut self, depth: usize, terms: &mut StackTermTable) -> StackTerm {
        let position = self.position(depth, terms);
        self.words[position]
    }

    pub(super) fn pop(&mut self, terms: &mut StackTermTable) -> StackTerm {
        let top = self.position(0, terms);
        self.words.remove(top)
    }

    /// Runs `DUPn`.
    pub(super) fn dup(&mut self, n: u8, terms: &mut StackTermTable) {
        let word = self.peek(usize::from(n) - 1, terms);
        self.push(word);
    }

    /// Runs `SWAPn`.
    pub(super) fn swap(&mut self, n: u8, terms: &mut StackTermTable) {
        let position = self.position(n.into(), terms);
        self.words.swap(position, position + usize::from(n));
    }

    /// Runs an opcode other than a jump. Of one that is not pure, it only takes the operands.
    pub(super) fn execute(&mut self, opcode: Opcode, terms: &mut StackTermTable) -> Option<Access> {
        let operands: StackTerms = (0..opcode.inputs()).map(|_| self.pop(terms)).collect();
        if !opcode.effects().is_pure() {
            return Some(Access { opcode, operands });
        }
        if opcode.outputs() == 1 {
            self.push(words::compute(opcode, operands, terms));
        }
        None
    }
}
