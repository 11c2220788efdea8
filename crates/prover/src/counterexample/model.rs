//! The values of terms under concrete inputs that a script can bring about.

use std::collections::BTreeMap;

use ferrosol_target::word::{eval, low_mask};
use ferrosol_target::{Opcode, U256, keccak256};
use rustc_hash::FxHashMap;

use crate::term::{Node, Space, Symbol, Term, Terms, WORD, join_words};

/// A value for each input term. Those that are left out are zero.
pub(crate) type Assignment = FxHashMap<Term, U256>;

/// The gas that a replayed transaction sees.
const GAS: u64 = 30_000_000;
/// The sizes of calldata and of return data stay below 2^`SIZE_BITS`.
const SIZE_BITS: usize = 13;

/// One place in the world: a symbol, at an argument if it is a function.
pub(super) type Cell = (Symbol, U256);

pub(crate) struct Model<'a> {
    terms: &'a Terms,
    assignment: &'a Assignment,
    /// The values of symbols that the script cannot choose.
    fixed: &'a [(Symbol, U256)],
    values: FxHashMap<Term, U256>,
    /// Several input terms can name the same cell. The first that is evaluated gives its value.
    cells: BTreeMap<Cell, (Term, U256)>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(
        terms: &'a Terms,
        assignment: &'a Assignment,
        fixed: &'a [(Symbol, U256)],
    ) -> Model<'a> {
        Model {
            terms,
            assignment,
            fixed,
            values: FxHashMap::default(),
            cells: BTreeMap::new(),
        }
    }

    pub(crate) fn value(&mut self, term: Term) -> U256 {
        if let Some(&value) = self.values.get(&term) {
            return value;
        }
        let value = match *self.terms.node(term) {
            Node::Constant(word) => return word,
            Node::Input(symbol, argument) => self.input(term, symbol, argument),
            Node::Hash(ref data) => {
                let words = data.words().iter().map(|&word| self.value(word));
                U256::from_be_bytes(keccak256(join_words(words, data.len())))
            }
            Node::Concat(constant, ref slices) => slices.iter().fold(constant, |word, slice| {
                word | slice.place(self.value(slice.source))
            }),
            Node::Sum(ref sum) => sum
                .parts
                .iter()
                .fold(sum.constant, |total, &(part, factor)| {
                    total + factor * self.value(part)
                }),
            Node::Operation(opcode, ref operands) => {
                let values: Vec<U256> = operands.iter().map(|&t| self.value(t)).collect();
                eval(opcode, &values).expect("an operation is pure")
            }
            Node::Less(a, b) => U256::from(self.value(a) < self.value(b)),
            Node::Equal(a, b) => U256::from(self.value(a) == self.value(b)),
            Node::Overflows(a, b) => U256::from(self.value(a).checked_mul(self.value(b)).is_none()),
            Node::Not(inner) => self.value(inner) ^ U256::ONE,
            Node::All(ref conjuncts) => conjuncts
                .iter()
                .fold(U256::ONE, |all, &conjunct| all & self.value(conjunct)),
        };
        self.values.insert(term, value);
        value
    }

    fn input(&mut self, term: Term, symbol: Symbol, argument: Option<Term>) -> U256 {
        if let Some(&(_, value)) = self.fixed.iter().find(|fixed| fixed.0 == symbol) {
            return value;
        }
        let cell = self.cell(symbol, argument);
        let chosen = self.assignment.get(&term).copied().unwrap_or_default();
        let value = match symbol {
            Symbol::Gas(..) => U256::from(GAS),
            _ => chosen & self.free_bits(symbol),
        };
        self.cells.entry(cell).or_insert((term, value)).1
    }

    /// The bits of an input that a script can set.
    fn free_bits(&mut self, symbol: Symbol) -> U256 {
        let (size, offset) = match symbol {
            Symbol::Argument(transaction, offset) => (
                Symbol::Environment(transaction, Opcode::CallDataSize),
                offset,
            ),
            Symbol::AnswerWord(transaction, call, index) => {
                (Symbol::AnswerSize(transaction, call), WORD * index)
            }
            _ => return low_mask(free_width(symbol)),
        };
        // The bytes past the end of the data are zero.
        let size = self
            .terms
            .find_input(size)
            .map_or(usize::MAX, |size| self.value(size).to());
        !(U256::MAX >> (8 * size.saturating_sub(offset).min(WORD)))
    }

    fn cell(&mut self, symbol: Symbol, argument: Option<Term>) -> Cell {
        let symbol = match symbol {
            Symbol::Environment(transaction, Opcode::Origin) => {
                Symbol::Environment(transaction, Opcode::Caller)
            }
            Symbol::State(transaction, opcode, _) => Symbol::State(transaction, opcode, 0),
            _ => symbol,
        };
        (symbol, argument.map_or(U256::ZERO, |term| self.value(term)))
    }

    /// The input term that gives this one its value.
    pub(super) fn owner(&mut self, term: Term, symbol: Symbol, argument: Option<Term>) -> Term {
        let cell = self.cell(symbol, argument);
        self.cells.get(&cell).map_or(term, |&(owner, _)| owner)
    }

    /// The cells that have been read so far, with their values.
    pub(super) fn cells(&self) -> impl Iterator<Item = (Cell, U256)> {
        self.cells.iter().map(|(&cell, &(_, value))| (cell, value))
    }

    /// The value of a symbol, if it has been read.
    pub(super) fn read(&self, symbol: Symbol) -> Option<U256> {
        Some(self.cells.get(&(symbol, U256::ZERO))?.1)
    }
}

fn free_width(symbol: Symbol) -> usize {
    match symbol {
        Symbol::Environment(_, Opcode::Timestamp | Opcode::Number | Opcode::ChainId) => 64,
        Symbol::Environment(_, Opcode::CallValue) | Symbol::State(_, Opcode::Balance, _) => 200,
        Symbol::Environment(_, Opcode::CallDataSize) | Symbol::AnswerSize(..) => SIZE_BITS,
        Symbol::Slot(_, Space::Transient, _) => 0,
        _ => symbol.width(),
    }
}
