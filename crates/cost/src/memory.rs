//! Tracks the words of memory whose values are known, so that lengths and pointers survive a store
//! and a load.
//!
//! Memory is a list of cells, each with a symbolic address and value. A load finds a cell only at
//! the very same address. A write keeps a cell only if it provably misses it, so forgetting is the
//! default and is always sound.
//!
//! ```text
//! cells   [0x40] = p + 64,  [p] = n,  [q] = m        p and q are atoms
//! write   32 bytes at p + 32, where p >= 128 is a fact
//! keeps   [p], which ends where the write starts, and [0x40], because 0x60 <= p + 32
//! drops   [q], since nothing relates q to p
//! ```
//!
//! Any address that an instruction has used without running out of gas is small. So if the
//! difference of two addresses is a [narrow](Prover::is_narrow) sum, they differ by exactly that.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::budget::{ITEMS_PER_STEP, StepBudget};
use crate::prover::fact_lists::Facts;
use crate::prover::sum::SumTerm;
use crate::prover::words::{AtomOrigin, TermsId, WORD_BYTES, Word};
use crate::prover::{Prover, TERMS_PER_STEP};

/// The address of Solidity's free memory pointer.
pub(crate) const FREE_POINTER: Word = Word::small(0x40);
/// The address of the word that Solidity keeps at zero, as the length of every empty array.
const ZERO_SLOT: Word = Word::small(0x60);

/// With this many cells, learning another one evicts an old one.
const MAX_CELLS: usize = 192;
/// With more cells than this at symbolic addresses, the unreachable ones are collected.
const MAX_UNCOLLECTED_CELLS: usize = 24;
/// Each allocation of unknown size adds terms to the free pointer. More than this become one atom.
const MAX_POINTER_TERMS: usize = 16;

/// A word of memory whose value is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MemoryCell {
    pub address: Word,
    pub value: Word,
    /// An address that the cell ends at or below, for when its own address does not show that. It
    /// is a value of the free pointer, so later allocations are known to miss the cell.
    pub ceiling: Option<Word>,
}

impl MemoryCell {
    fn new(address: Word, value: Word) -> MemoryCell {
        MemoryCell {
            address,
            value,
            ceiling: None,
        }
    }

    /// An address that is not below the end of the cell, in the form that is best compared with the
    /// free pointer.
    pub(crate) fn end_bound(&self) -> Word {
        self.ceiling.unwrap_or(self.address.plus(WORD_BYTES))
    }
}

/// The known cells, oldest first. Copies share them until one is changed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KnownMemory(Rc<Vec<MemoryCell>>);

impl KnownMemory {
    /// Memory at the start of a call. It is all zero, but only two words of that matter.
    pub(crate) fn initial() -> KnownMemory {
        let zero_at = |address| MemoryCell::new(address, Word::ZERO);
        KnownMemory::from_cells(vec![zero_at(FREE_POINTER), zero_at(ZERO_SLOT)])
    }

    /// Memory that may hold anything.
    pub(crate) fn unknown() -> KnownMemory {
        KnownMemory(Rc::default())
    }

    pub(crate) fn from_cells(cells: Vec<MemoryCell>) -> KnownMemory {
        KnownMemory(Rc::new(cells))
    }

    pub(crate) fn cells(&self) -> &[MemoryCell] {
        &self.0
    }

    pub(crate) fn cell_at(&self, address: Word) -> Option<&MemoryCell> {
        self.0.iter().find(|cell| cell.address == address)
    }

    /// Looks up the address of each cell of `other` in this memory.
    pub(crate) fn cells_matching<'m>(
        &'m self,
        other: &'m KnownMemory,
    ) -> impl Iterator<Item = Option<&'m MemoryCell>> {
        // Memories with a common past keep most cells in the same order, so each search starts
        // after the previous match.
        let mut next = 0;
        other.0.iter().map(move |wanted| {
            let mut indices = (next..self.0.len()).chain(0..next);
            let found = indices.find(|&index| self.0[index].address == wanted.address)?;
            next = found + 1;
            Some(&self.0[found])
        })
    }

    pub(crate) fn load(&self, address: Word) -> Option<Word> {
        self.cell_at(address).map(|cell| cell.value)
    }

    /// Records the value at an address that has no cell.
    pub(crate) fn insert(&mut self, address: Word, value: Word) {
        let cells = Rc::make_mut(&mut self.0);
        if cells.len() >= MAX_CELLS {
            cells.remove(index_to_evict(cells));
        }
        cells.push(MemoryCell::new(address, value));
    }

    /// Forgets every cell that a write of `length` bytes at `start` may touch.
    pub(crate) fn clobber(&mut self, start: Word, length: Word, prover: &mut Prover, facts: Facts) {
        if length == Word::ZERO {
            return;
        }
        prover.budget.spend_on_items(self.0.len());

        // `start + length` is the end of the write only if the sum of the length has not wrapped.
        let is_length_exact = prover.proves(&prover.words.sum(length), facts);
        let sum = prover.words.combined(start, 1, length, 1);
        let end = if is_length_exact { sum } else { None };

        let mut order = AddressOrder::new(prover, facts);
        Rc::make_mut(&mut self.0).retain(|cell| {
            // The most common case needs no proof.
            if start
                .offset_from(cell.address)
                .is_some_and(|offset| offset >= WORD_BYTES)
            {
                return true;
            }
            cell.ceiling
                .is_some_and(|ceiling| order.is_at_most(ceiling, start))
                || order.is_at_most(cell.address.plus(WORD_BYTES), start)
                || end.is_some_and(|end| order.is_at_most(end, cell.address))
        });
    }

    /// If there are many cells, forgets those that the code can no longer address. A cell is kept
    /// if it is a constant distance from zero, from a word of the stack, or from a kept value.
    pub(crate) fn collect_garbage(&mut self, stack: &[Word], budget: &StepBudget) {
        let symbolic = self
            .0
            .iter()
            .filter(|cell| cell.address.as_small().is_none());
        if symbolic.count() <= MAX_UNCOLLECTED_CELLS {
            return;
        }
        let roots = stack.iter().map(|word| word.terms);
        let mut bases: FxHashSet<TermsId> = roots.chain([TermsId::EMPTY]).collect();
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            budget.spend_on_items(self.0.len());
            for cell in self.cells() {
                if bases.contains(&cell.address.terms) {
                    has_changed |= bases.insert(cell.value.terms);
                }
            }
        }
        Rc::make_mut(&mut self.0).retain(|cell| bases.contains(&cell.address.terms));
    }

    /// If the free pointer has many terms, replaces them by one atom. That keeps all addresses
    /// short that will be derived from it.
    pub(crate) fn abbreviate_free_pointer(&mut self, prover: &mut Prover, facts: &mut Facts) {
        let Some(long) = self.load(FREE_POINTER) else {
            return;
        };
        let terms = prover.words.terms(long);
        if terms.len() <= MAX_POINTER_TERMS || terms.iter().any(SumTerm::is_negative) {
            return;
        }
        let symbolic_part = Word {
            constant: 0,
            ..long
        };
        let sum = prover.words.sum(symbolic_part);
        if !prover.is_narrow(&sum, *facts) {
            return;
        }
        let bits = prover.bit_width(&sum, *facts);
        let origin = AtomOrigin::Abbreviation(symbolic_part, *facts);
        let short = prover.words.new_atom(origin, bits).plus(long.constant);

        // Future allocations must still be known to miss past ones. Each existing cell records that
        // in its ceiling. For all other addresses, there is the fact `short >= long`.
        let mut order = AddressOrder::new(prover, *facts);
        for cell in Rc::make_mut(&mut self.0) {
            if cell.address == FREE_POINTER {
                cell.value = short;
            } else if cell.address.as_small().is_none() && order.is_at_most(cell.end_bound(), long)
            {
                cell.ceiling = Some(short);
            }
        }
        if let Some(excess) = prover.words.difference(short, long) {
            prover.add_fact(facts, excess);
        }
    }
}

/// Chooses the cell that a full memory loses: the oldest constant in its older half, or else the
/// cell in the middle. It is never the free pointer.
fn index_to_evict(cells: &[MemoryCell]) -> usize {
    let middle = MAX_CELLS / 2;
    let holds_constant =
        |cell: &MemoryCell| cell.address != FREE_POINTER && cell.value.as_small().is_some();
    match cells[..middle].iter().position(holds_constant) {
        Some(oldest) => oldest,
        None if cells[middle].address == FREE_POINTER => middle + 1,
        None => middle,
    }
}

/// Compares addresses under fixed facts. Most addresses differ from others only in their constants,
/// so one proof settles many comparisons.
pub(crate) struct AddressOrder<'o, 'e> {
    prover: &'o Prover<'e>,
    facts: Facts,
    answers: Vec<OrderAnswer>,
}

/// The outcome of one attempt to prove `low <= high`.
struct OrderAnswer {
    low_terms: TermsId,
    high_terms: TermsId,
    /// The constant of `high` minus that of `low`.
    gap: i128,
    holds: bool,
}

impl<'o, 'e> AddressOrder<'o, 'e> {
    pub(crate) fn new(prover: &'o Prover<'e>, facts: Facts) -> Self {
        AddressOrder {
            prover,
            facts,
            answers: Vec::new(),
        }
    }

    /// Tries to prove that `low <= high`.
    pub(crate) fn is_at_most(&mut self, low: Word, high: Word) -> bool {
        let gap = high.constant - low.constant;
        if low.terms == high.terms {
            return gap >= 0;
        }
        // A proof carries over to a larger gap, and a failure to a smaller one.
        for known in &self.answers {
            let carries_over = if known.holds {
                gap >= known.gap
            } else {
                gap <= known.gap
            };
            if known.low_terms == low.terms && known.high_terms == high.terms && carries_over {
                return known.holds;
            }
        }

        let prover = self.prover;
        let search_steps = self.answers.len() / ITEMS_PER_STEP;
        let sum_steps = prover.words.terms(high).len() / TERMS_PER_STEP;
        prover.budget.spend(1 + search_steps + sum_steps);
        let holds = prover.words.difference(high, low).is_some_and(|distance| {
            prover.proves(&distance, self.facts) && prover.is_narrow(&distance, self.facts)
        });
        self.answers.push(OrderAnswer {
            low_terms: low.terms,
            high_terms: high.terms,
            gap,
            holds,
        });
        holds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_keeps_only_the_cells_that_it_provably_misses() {
        let budget = StepBudget::unlimited();
        let mut prover = Prover::new(&budget);
        let p = prover.words.new_atom(AtomOrigin::Unknown, 64);
        let q = prover.words.new_atom(AtomOrigin::Unknown, 64);
        let mut facts = Facts::NONE;
        prover.add_fact(&mut facts, prover.words.sum(p.plus(-128)));

        let mut memory = KnownMemory::unknown();
        for address in [FREE_POINTER, p, p.plus(1), p.plus(63), p.plus(64), q] {
            memory.insert(address, Word::ZERO);
        }
        memory.clobber(p.plus(32), Word::small(32), &mut prover, facts);

        let kept: Vec<Word> = memory.cells().iter().map(|cell| cell.address).collect();
        assert_eq!(kept, [FREE_POINTER, p, p.plus(64)]);
    }
}
