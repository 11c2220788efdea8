//! The words of memory that are known.
//!
//! Any address that an instruction has used without running out of gas is small. So two addresses whose difference
//! is a modest sum differ by exactly that.

use std::rc::Rc;

use crate::facts::{Facts, Prover};
use crate::words::Word;

/// Beyond so many, the oldest cells of the heap are forgotten.
const MAX_CELLS: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    pub address: Word,
    pub value: Word,
    /// An address that the cell ends at or below, where its own does not show that.
    pub below: Option<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Memory(pub Rc<Vec<Cell>>);

impl Memory {
    pub(crate) const FREE_POINTER: Word = Word::small(0x40);

    /// Solidity reads the length of an empty array from the last of the reserved words.
    pub(crate) fn new() -> Memory {
        let zero = |address| Cell { address, value: Word::ZERO, below: None };
        Memory(Rc::new(vec![zero(Memory::FREE_POINTER), zero(Word::small(0x60))]))
    }

    pub(crate) fn unknown() -> Memory {
        Memory(Rc::default())
    }

    pub(crate) fn cell(&self, address: Word) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.address == address)
    }

    pub(crate) fn get(&self, address: Word) -> Option<Word> {
        self.cell(address).map(|cell| cell.value)
    }

    /// No cell may have this address.
    pub(crate) fn learn(&mut self, address: Word, value: Word) {
        let cells = Rc::make_mut(&mut self.0);
        if cells.len() >= MAX_CELLS {
            let oldest = cells.iter().position(|cell| cell.address != Memory::FREE_POINTER && cell.value.terms == 0);
            cells.remove(oldest.unwrap_or(MAX_CELLS / 2));
        }
        cells.push(Cell { address, value, below: None });
    }

    /// Forgets whatever a write may touch.
    pub(crate) fn overwrite(&mut self, start: Word, length: Word, prover: &mut Prover, facts: Facts) {
        if length == Word::ZERO {
            return;
        }
        prover.budget.spend_on_items(self.0.len());
        let is_exact = prover.proves(&prover.words.sum(length), facts);
        let end = prover.words.combined(start, 1, length, 1).filter(|_| is_exact);
        let mut order = Order::new(prover, facts);
        Rc::make_mut(&mut self.0).retain(|cell| {
            order.holds(cell.address.plus(32), start)
                || cell.below.is_some_and(|below| order.holds(below, start))
                || end.is_some_and(|end| order.holds(end, cell.address))
        });
    }
}

/// Compares addresses. Most differ from others only in their constants, so answers are kept by the rest.
pub(crate) struct Order<'o, 'e> {
    prover: &'o Prover<'e>,
    facts: Facts,
    /// The terms of both sides, a difference of their constants, and the answer for it.
    proved: Vec<([u32; 2], i128, bool)>,
}

impl<'o, 'e> Order<'o, 'e> {
    pub(crate) fn new(prover: &'o Prover<'e>, facts: Facts) -> Self {
        Order { prover, facts, proved: Vec::new() }
    }

    pub(crate) fn holds(&mut self, low: Word, high: Word) -> bool {
        let (terms, gap) = ([low.terms, high.terms], high.constant - low.constant);
        if low.terms == high.terms {
            return gap >= 0;
        }
        let implies =
            |known: &&([u32; 2], i128, bool)| known.0 == terms && (gap == known.1 || (gap > known.1) == known.2);
        if let Some(known) = self.proved.iter().find(implies) {
            return known.2;
        }
        let (prover, facts) = (self.prover, self.facts);
        let holds = prover
            .words
            .difference(high, low)
            .is_some_and(|it| prover.proves(&it, facts) && prover.is_modest(&it, facts));
        self.proved.push((terms, gap, holds));
        holds
    }
}
