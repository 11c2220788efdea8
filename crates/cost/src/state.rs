//! The abstract state of a path, and the join of two states where paths meet.
//!
//! A join keeps what holds on both paths and takes the larger costs. Two different words keep their
//! common part, and the rest becomes a phi atom that remembers both cases:
//!
//! ```text
//! p + 32 + n  and  p + 64    join to    p + 32 + phi(n, 32)
//! ```

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::budget::StepBudget;
use crate::memory::{AddressOrder, FREE_POINTER, KnownMemory, MemoryCell};
use crate::polynomial::Polynomial;
use crate::prover::Prover;
use crate::prover::fact_lists::Facts;
use crate::prover::sum::{Sum, SumTerm};
use crate::prover::words::{AtomOrigin, PhiInput, WORD_BITS, Word};
use crate::site::Site;

/// When this many slots or accounts are warm, the older half count as cold again.
const MAX_WARM: usize = 256;

/// What is known at one point of the code, on one path or on several that have joined.
#[derive(Clone, Debug)]
pub(crate) struct WalkState {
    pub stack: Vec<Word>,
    pub memory: KnownMemory,
    /// What the branches on the path have shown.
    pub facts: Facts,
    pub warm_slots: WarmSet,
    pub warm_accounts: WarmSet,
    /// The accounts that have surely been called, so that any account they delegate to is warm.
    pub called_accounts: WarmSet,
    /// The size of the return data, if it has been read or is known to be zero.
    pub return_data_size: Option<Word>,
    /// A bound on the gas since the start of the innermost loop's iteration, or of the whole call.
    /// It leaves out the expansion of memory.
    pub gas: Polynomial,
    /// A bound on the bytes of memory in use.
    pub memory_size: Polynomial,
    pub site: Site,
}

/// Slots or accounts that have surely been accessed (EIP-2929), oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct WarmSet(Rc<Vec<Word>>);

impl WarmSet {
    /// Records an access. Returns whether it may be the first, and so is priced as cold.
    pub(crate) fn insert(&mut self, word: Word, budget: &StepBudget) -> bool {
        budget.spend_on_items(self.0.len());
        if self.0.contains(&word) {
            return false;
        }
        let words = Rc::make_mut(&mut self.0);
        if words.len() == MAX_WARM {
            words.drain(..MAX_WARM / 2);
        }
        words.push(word);
        true
    }

    fn intersect(&mut self, other: &WarmSet, budget: &StepBudget) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        // The lists start alike, with what was accessed before their paths parted.
        let pairs = self.0.iter().zip(other.0.iter());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        let ours = &self.0[shared..];
        let theirs = &other.0[shared..];
        budget.spend_on_items(shared + ours.len() * theirs.len());
        let in_both = ours.iter().filter(|word| theirs.contains(word));
        self.0 = Rc::new(self.0[..shared].iter().chain(in_both).copied().collect());
    }
}

impl WalkState {
    /// A state with an empty stack, no facts and no cost, in which everything is cold.
    pub(crate) fn new(memory: KnownMemory, site: Site) -> WalkState {
        WalkState {
            stack: Vec::new(),
            memory,
            facts: Facts::NONE,
            warm_slots: WarmSet::default(),
            warm_accounts: WarmSet::default(),
            called_accounts: WarmSet::default(),
            return_data_size: Some(Word::ZERO),
            gas: Polynomial::default(),
            memory_size: Polynomial::default(),
            site,
        }
    }

    /// The state for code that is analyzed once for all its callers, and so may assume nothing.
    pub(crate) fn for_any_caller() -> WalkState {
        WalkState {
            return_data_size: None,
            ..WalkState::new(KnownMemory::unknown(), Site::Caller)
        }
    }

    /// How many items a clone has to copy. The other parts are shared.
    pub(crate) fn item_count(&self) -> usize {
        self.stack.len() + self.gas.terms.len() + self.memory_size.terms.len()
    }

    /// Whether the cost so far is an exact number: it has no symbol, and rests on no assumption
    /// about a slot or an account.
    pub(crate) fn has_exact_cost(&self) -> bool {
        self.gas.terms.is_empty()
            && self.memory_size.terms.is_empty()
            && self.warm_slots.0.is_empty()
            && self.warm_accounts.0.is_empty()
    }

    /// Weakens this state so that it also holds on the path of `other`.
    pub(crate) fn join(&mut self, other: &WalkState, prover: &mut Prover) {
        let budget = prover.budget;
        budget.spend_on_items(self.item_count() + other.item_count());

        let mut joiner = StateJoiner {
            prover,
            our_facts: self.facts,
            their_facts: other.facts,
            phis: FxHashMap::default(),
        };
        let mut differing = Vec::new();
        for (ours, &theirs) in self.stack.iter_mut().zip(&other.stack) {
            if *ours != theirs {
                differing.push((*ours, theirs));
                *ours = joiner.join_words(*ours, theirs);
            }
        }
        if !differing.is_empty() || self.memory != other.memory {
            self.memory = joiner.join_memories(&self.memory, &other.memory, differing);
        }

        self.facts = prover.lists.common_prefix(self.facts, other.facts);
        self.warm_slots.intersect(&other.warm_slots, budget);
        self.warm_accounts.intersect(&other.warm_accounts, budget);
        self.called_accounts
            .intersect(&other.called_accounts, budget);
        self.site = self.site.join(other.site);
        if self.return_data_size != other.return_data_size {
            self.return_data_size = None;
        }
        self.gas.raise_to(&other.gas);
        self.memory_size.raise_to(&other.memory_size);
    }
}

/// Joins the words of two states.
struct StateJoiner<'j, 'e> {
    prover: &'j mut Prover<'e>,
    our_facts: Facts,
    their_facts: Facts,
    /// The phi atom for each pair of inputs. Words that differ in the same way share their atom,
    /// and so keep their distance from each other.
    phis: FxHashMap<(Word, Word), Word>,
}

impl StateJoiner<'_, '_> {
    /// Returns what both sums have in common, plus a phi atom for the rest of either.
    fn join_words(&mut self, ours: Word, theirs: Word) -> Word {
        if ours == theirs {
            return ours;
        }
        let ours = self.prover.words.sum(ours);
        let theirs = self.prover.words.sum(theirs);
        let common = common_part(&ours, &theirs);
        let (Some(our_rest), Some(their_rest)) = (ours.minus(&common), theirs.minus(&common))
        else {
            return self.prover.words.new_unknown();
        };
        let phi = self.intern_phi(our_rest, their_rest);

        let words = &mut self.prover.words;
        let common = words.intern(common);
        let joined = words.combined(common, 1, phi, 1);
        joined.unwrap_or_else(|| words.new_unknown())
    }

    fn intern_phi(&mut self, ours: Sum, theirs: Sum) -> Word {
        let our_bits = self.input_bits(&ours, self.our_facts);
        let their_bits = self.input_bits(&theirs, self.their_facts);
        let words = &mut self.prover.words;
        let ours = PhiInput {
            value: words.intern(ours),
            facts: self.our_facts,
        };
        let theirs = PhiInput {
            value: words.intern(theirs),
            facts: self.their_facts,
        };
        let create = || {
            words.new_atom(
                AtomOrigin::Phi(Box::new([ours, theirs])),
                our_bits.max(their_bits),
            )
        };
        *self
            .phis
            .entry((ours.value, theirs.value))
            .or_insert_with(create)
    }

    /// The width of the word that a sum stands for. A negative sum would wrap to a full word.
    fn input_bits(&self, sum: &Sum, facts: Facts) -> u32 {
        if self.prover.proves(sum, facts) {
            self.prover.bit_width(sum, facts).min(WORD_BITS)
        } else {
            WORD_BITS
        }
    }

    /// Keeps the cells that both memories have at the same address. It also keeps a cell behind a
    /// joined pointer, such as the length of an array that each path has allocated elsewhere.
    /// `differing` has the pairs of stack words that were joined, any of which may be pointers.
    fn join_memories(
        &mut self,
        ours: &KnownMemory,
        theirs: &KnownMemory,
        mut differing: Vec<(Word, Word)>,
    ) -> KnownMemory {
        self.prover
            .budget
            .spend(ours.cells().len() + differing.len());
        let mut cells = Vec::with_capacity(ours.cells().len());
        for (our_cell, their_cell) in ours.cells().iter().zip(theirs.cells_matching(ours)) {
            let Some(their_cell) = their_cell else {
                continue;
            };
            if our_cell.value != their_cell.value {
                differing.push((our_cell.value, their_cell.value));
            }
            let has_same_ceiling = our_cell.ceiling == their_cell.ceiling;
            cells.push(MemoryCell {
                address: our_cell.address,
                value: self.join_words(our_cell.value, their_cell.value),
                ceiling: if has_same_ceiling {
                    our_cell.ceiling
                } else {
                    None
                },
            });
        }

        let our_free = ours.load(FREE_POINTER);
        let their_free = theirs.load(FREE_POINTER);
        for (our_pointer, their_pointer) in differing {
            let (Some(our_cell), Some(their_cell)) =
                (ours.cell_at(our_pointer), theirs.cell_at(their_pointer))
            else {
                continue;
            };
            // The joined address no longer shows that the cell lies below the free pointer.
            let mut ceiling = None;
            if let Some(our_free) = self.if_above(our_free, our_cell, self.our_facts)
                && let Some(their_free) = self.if_above(their_free, their_cell, self.their_facts)
            {
                ceiling = Some(self.join_words(our_free, their_free));
            }
            let address = self.join_words(our_pointer, their_pointer);
            if !cells.iter().any(|cell| cell.address == address) {
                let value = self.join_words(our_cell.value, their_cell.value);
                cells.push(MemoryCell {
                    address,
                    value,
                    ceiling,
                });
            }
        }
        KnownMemory::from_cells(cells)
    }

    /// Returns the free pointer if it is known and is provably at or above the end of the cell.
    fn if_above(
        &self,
        free_pointer: Option<Word>,
        cell: &MemoryCell,
        facts: Facts,
    ) -> Option<Word> {
        let mut order = AddressOrder::new(self.prover, facts);
        free_pointer.filter(|&free| order.is_at_most(cell.end_bound(), free))
    }
}

/// The largest sum without negative parts that both sums contain.
fn common_part(a: &Sum, b: &Sum) -> Sum {
    let smaller = |term: &SumTerm| SumTerm {
        atom: term.atom,
        coefficient: term.coefficient.min(b.coefficient(term.atom)),
    };
    Sum {
        constant: a.constant.min(b.constant).max(0),
        terms: a
            .terms
            .iter()
            .map(smaller)
            .filter(SumTerm::is_positive)
            .collect(),
    }
}
