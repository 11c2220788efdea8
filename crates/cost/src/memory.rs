//! The words of memory that are known.
//!
//! Any address that an instruction has used without running out of gas is small. So two addresses whose difference
//! is a modest sum differ by exactly that.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::fact_lists::Facts;
use crate::facts::Prover;
use crate::words::{Meaning, Sum, Word};

/// Beyond so many, the oldest cells of the heap are forgotten.
const MAX_CELLS: usize = 192;
/// Beyond so many cells at addresses that are not constant, those that no pointer leads to are forgotten.
const MAX_UNCOLLECTED_CELLS: usize = 24;
/// Each allocation of unknown size adds terms to the free pointer. Beyond so many, they become one atom.
const MAX_POINTER_TERMS: usize = 16;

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
        let zero = |address| Cell {
            address,
            value: Word::ZERO,
            below: None,
        };
        Memory(Rc::new(vec![
            zero(Memory::FREE_POINTER),
            zero(Word::small(0x60)),
        ]))
    }

    pub(crate) fn unknown() -> Memory {
        Memory(Rc::default())
    }

    pub(crate) fn cell(&self, address: Word) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.address == address)
    }

    /// The cell at each address that `other` has. Memories with a common past keep most cells in the same order.
    pub(crate) fn cells_at<'m>(
        &'m self,
        other: &'m Memory,
    ) -> impl Iterator<Item = Option<&'m Cell>> {
        let mut next = 0;
        other.0.iter().map(move |wanted| {
            let found = (next..self.0.len())
                .chain(0..next)
                .find(|&index| self.0[index].address == wanted.address)?;
            next = found + 1;
            Some(&self.0[found])
        })
    }

    pub(crate) fn get(&self, address: Word) -> Option<Word> {
        self.cell(address).map(|cell| cell.value)
    }

    /// No cell may have this address.
    pub(crate) fn learn(&mut self, address: Word, value: Word) {
        let cells = Rc::make_mut(&mut self.0);
        if cells.len() >= MAX_CELLS {
            let mut older_half = cells[..MAX_CELLS / 2].iter();
            let oldest = older_half
                .position(|cell| cell.address != Memory::FREE_POINTER && cell.value.terms == 0);
            let middle =
                MAX_CELLS / 2 + usize::from(cells[MAX_CELLS / 2].address == Memory::FREE_POINTER);
            cells.remove(oldest.unwrap_or(middle));
        }
        cells.push(Cell {
            address,
            value,
            below: None,
        });
    }

    /// Keeps the cells that are a constant distance from zero, from a word of the stack, or from a kept cell's value.
    pub(crate) fn collect_garbage(&mut self, stack: &[Word], budget: &Budget) {
        if self
            .0
            .iter()
            .filter(|cell| cell.address.as_small().is_none())
            .count()
            <= MAX_UNCOLLECTED_CELLS
        {
            return;
        }
        let mut bases: FxHashSet<u32> = stack
            .iter()
            .chain([&Word::ZERO])
            .map(|word| word.terms)
            .collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            budget.spend_on_items(self.0.len());
            for cell in self.0.iter() {
                has_grown |= bases.contains(&cell.address.terms) && bases.insert(cell.value.terms);
            }
        }
        Rc::make_mut(&mut self.0).retain(|cell| bases.contains(&cell.address.terms));
    }

    /// Keeps the free pointer short, and with it all addresses that will be made from it.
    pub(crate) fn abbreviate_free_pointer(&mut self, prover: &mut Prover, facts: &mut Facts) {
        let Some(long) = self.get(Memory::FREE_POINTER) else {
            return;
        };
        if prover.words.terms(long).len() <= MAX_POINTER_TERMS {
            return;
        }
        let terms = Sum {
            constant: 0,
            ..prover.words.sum(long)
        };
        if terms.terms.iter().any(|term| term.1 < 0) || !prover.is_modest(&terms, *facts) {
            return;
        }
        let bits = prover.bits(&terms, *facts);
        let atom = prover.words.fresh(
            Meaning::Abbreviation(
                Word {
                    constant: 0,
                    ..long
                },
                *facts,
            ),
            bits,
        );
        let short = atom.plus(long.constant);

        // What has been allocated stays apart from what will be: each cell by its own record, all else by a fact.
        let mut order = Order::new(prover, *facts);
        for cell in Rc::make_mut(&mut self.0) {
            if cell.address == Memory::FREE_POINTER {
                cell.value = short;
            } else if cell.address.as_small().is_none()
                && order.holds(cell.below.unwrap_or(cell.address.plus(32)), long)
            {
                cell.below = Some(short);
            }
        }
        if let Some(excess) = prover.words.difference(short, long) {
            prover.add(facts, excess);
        }
    }

    /// Forgets whatever a write may touch.
    pub(crate) fn overwrite(
        &mut self,
        start: Word,
        length: Word,
        prover: &mut Prover,
        facts: Facts,
    ) {
        if length == Word::ZERO {
            return;
        }
        prover.budget.spend_on_items(self.0.len());
        let is_exact = prover.proves(&prover.words.sum(length), facts);
        let end = prover
            .words
            .combined(start, 1, length, 1)
            .filter(|_| is_exact);
        let mut order = Order::new(prover, facts);
        Rc::make_mut(&mut self.0).retain(|cell| {
            if cell.address.terms == start.terms && cell.address.constant + 32 <= start.constant {
                return true;
            }
            cell.below.is_some_and(|below| order.holds(below, start))
                || order.holds(cell.address.plus(32), start)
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
        Order {
            prover,
            facts,
            proved: Vec::new(),
        }
    }

    pub(crate) fn holds(&mut self, low: Word, high: Word) -> bool {
        let terms = [low.terms, high.terms];
        let gap = high.constant - low.constant;
        if low.terms == high.terms {
            return gap >= 0;
        }
        let implies = |known: &&([u32; 2], i128, bool)| {
            known.0 == terms && (gap == known.1 || (gap > known.1) == known.2)
        };
        if let Some(known) = self.proved.iter().find(implies) {
            return known.2;
        }
        let prover = self.prover;
        let facts = self.facts;
        prover
            .budget
            .spend(1 + self.proved.len() / 8 + prover.words.terms(high).len() / 4);
        let holds = prover
            .words
            .difference(high, low)
            .is_some_and(|it| prover.proves(&it, facts) && prover.is_modest(&it, facts));
        self.proved.push((terms, gap, holds));
        holds
    }
}
