//! Remembers how each loop changed its words, as the guess for the next time that it is analyzed.
//!
//! The next time may be in another caller or another entry point, with other atoms and a stack of
//! another height. So a guess names a word only by its depth or by its constant address. It is
//! checked like any other guess, so a wrong one cannot make a bound unsound.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::WordChange;
use crate::code::Position;
use crate::prover::words::Word;
use crate::state::WalkState;

/// What an iteration of a loop did when the loop was first analyzed.
pub(super) struct CachedGuess {
    /// The changes from the top of the stack down to the deepest word that changed.
    stack: Vec<WordChange>,
    /// The constant addresses whose cells changed, each with its change.
    cells: Vec<(Word, WordChange)>,
    /// Whether the back edges had the site with which the loop was entered.
    pub keeps_site: bool,
}

impl CachedGuess {
    /// Records `changes`, which has an item for each tracked word of `entry`.
    pub(super) fn new(entry: &WalkState, changes: &[WordChange], keeps_site: bool) -> CachedGuess {
        let (stack_changes, cell_changes) = changes.split_at(entry.stack.len());
        let untouched = stack_changes
            .iter()
            .take_while(|&&change| change == WordChange::UNCHANGED)
            .count();

        let mut cells = Vec::new();
        for (cell, &change) in entry.memory.cells().iter().zip(cell_changes) {
            if cell.address.as_small().is_some() && change != WordChange::UNCHANGED {
                cells.push((cell.address, change));
            }
        }
        CachedGuess {
            stack: stack_changes[untouched..].iter().rev().copied().collect(),
            cells,
            keeps_site,
        }
    }

    /// Guesses a change for each tracked word of `entry`. A word with no record is unchanged.
    pub(super) fn changes_for(&self, entry: &WalkState) -> Vec<WordChange> {
        let cells = entry.memory.cells();
        let mut changes = Vec::with_capacity(entry.stack.len() + cells.len());
        for depth in (0..entry.stack.len()).rev() {
            let recorded = self.stack.get(depth).copied();
            changes.push(recorded.unwrap_or(WordChange::UNCHANGED));
        }
        for cell in cells {
            let recorded = self
                .cells
                .iter()
                .find(|(address, _)| *address == cell.address);
            changes.push(recorded.map_or(WordChange::UNCHANGED, |&(_, change)| change));
        }
        changes
    }
}

/// The guesses for the loops of one piece of code, by the first instruction of each header. A loop
/// whose guess has been wrong once maps to `None`, and gets no other.
#[derive(Default)]
pub(crate) struct GuessCache(RefCell<FxHashMap<Position, Option<Rc<CachedGuess>>>>);

impl GuessCache {
    pub(super) fn get(&self, header: Position) -> Option<Rc<CachedGuess>> {
        self.0.borrow().get(&header)?.clone()
    }

    /// Stores a guess, unless the loop has one or has had one.
    pub(super) fn insert_if_new(&self, header: Position, guess: impl FnOnce() -> CachedGuess) {
        let mut guesses = self.0.borrow_mut();
        guesses
            .entry(header)
            .or_insert_with(|| Some(Rc::new(guess())));
    }

    /// Stops guessing for a loop that behaves differently from one visit to the next.
    pub(super) fn disable(&self, header: Position) {
        self.0.borrow_mut().insert(header, None);
    }
}
