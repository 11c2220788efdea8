//! What is known at one point of the code, and what is left of that where two ways meet.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::code::Site;
use crate::fact_lists::Facts;
use crate::facts::Prover;
use crate::memory::{Cell, Memory, Order};
use crate::polynomial::Polynomial;
use crate::words::{Meaning, Sum, Word};

/// Of more slots or accounts than this, the older half count as cold again.
const MAX_WARM: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub stack: Vec<Word>,
    pub memory: Memory,
    pub facts: Facts,
    pub warm_slots: Warm,
    pub warm_accounts: Warm,
    /// The accounts that have surely been called, so that any account that they delegate to is warm too.
    pub called: Warm,
    /// The size of the return data, if it has been read or there is none.
    pub returned: Option<Word>,
    /// Since the start of the innermost loop's round, or of the call.
    pub gas: Polynomial,
    /// The bytes of memory in use.
    pub reach: Polynomial,
    pub site: Site,
}

/// Slots or accounts that have surely been touched.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warm(Rc<Vec<Word>>);

impl Warm {
    /// Returns whether this may be the first access.
    pub(crate) fn touch(&mut self, word: Word, budget: &Budget) -> bool {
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

    fn join(&mut self, other: &Warm, budget: &Budget) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        // The lists start alike, with what was touched before their paths parted.
        let shared = self
            .0
            .iter()
            .zip(other.0.iter())
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        let ours = &self.0[shared..];
        let theirs = &other.0[shared..];
        budget.spend_on_items(shared + ours.len() * theirs.len());
        let both = ours.iter().filter(|word| theirs.contains(word));
        self.0 = Rc::new(self.0[..shared].iter().chain(both).copied().collect());
    }
}

impl State {
    pub(crate) fn new(memory: Memory, site: Site) -> State {
        State {
            stack: Vec::new(),
            memory,
            facts: Facts::NONE,
            warm_slots: Warm::default(),
            warm_accounts: Warm::default(),
            called: Warm::default(),
            returned: Some(Word::ZERO),
            gas: Polynomial::default(),
            reach: Polynomial::default(),
            site,
        }
    }

    /// How many items a copy of it has to copy.
    pub(crate) fn size(&self) -> usize {
        self.stack.len() + self.gas.terms.len() + self.reach.terms.len()
    }

    /// Whether its price so far is an exact number, with no slot or account in it.
    pub(crate) fn is_plain(&self) -> bool {
        self.gas.terms.is_empty()
            && self.reach.terms.is_empty()
            && self.warm_slots.0.is_empty()
            && self.warm_accounts.0.is_empty()
    }

    /// Makes this state hold on the other's way too.
    pub(crate) fn join(&mut self, other: &State, prover: &mut Prover) {
        prover.budget.spend_on_items(self.size() + other.size());
        let mut join = Join {
            facts: [self.facts, other.facts],
            prover,
            choices: FxHashMap::default(),
        };
        let mut pointers = Vec::new();
        for (word, &theirs) in self
            .stack
            .iter_mut()
            .zip(&other.stack)
            .filter(|(word, theirs)| word != theirs)
        {
            pointers.push([*word, theirs]);
            *word = join.words(*word, theirs);
        }
        if !pointers.is_empty() || self.memory != other.memory {
            self.memory = join.memories([&self.memory, &other.memory], pointers);
        }
        self.facts = prover.lists.common(self.facts, other.facts);
        self.warm_slots.join(&other.warm_slots, prover.budget);
        self.warm_accounts.join(&other.warm_accounts, prover.budget);
        self.called.join(&other.called, prover.budget);
        self.site = self.site.join(other.site);
        self.returned = self.returned.filter(|_| self.returned == other.returned);
        self.gas.raise(&other.gas);
        self.reach.raise(&other.reach);
    }
}

struct Join<'j, 'e> {
    prover: &'j mut Prover<'e>,
    facts: [Facts; 2],
    /// Words that differ alike share their atom, and so keep their distance.
    choices: FxHashMap<[Word; 2], Word>,
}

impl Join<'_, '_> {
    /// What both sums have in common, plus an atom for the rest of either.
    fn words(&mut self, a: Word, b: Word) -> Word {
        if a == b {
            return a;
        }
        let words = &mut self.prover.words;
        let first = words.sum(a);
        let second = words.sum(b);
        let terms = first
            .terms
            .iter()
            .map(|&(atom, coefficient)| (atom, coefficient.min(second.coefficient(atom))));
        let common = Sum {
            constant: a.constant.min(b.constant).max(0),
            terms: terms.filter(|term| term.1 > 0).collect(),
        };
        let (Some(first), Some(second)) = (first.minus(&common), second.minus(&common)) else {
            return words.unknown();
        };
        let bits = |sum: &Sum, facts: Facts| {
            if self.prover.proves(sum, facts) {
                self.prover.bits(sum, facts).min(256)
            } else {
                256
            }
        };
        let bits = bits(&first, self.facts[0]).max(bits(&second, self.facts[1]));
        let words = &mut self.prover.words;
        let rests = [words.word(first), words.word(second)];
        let either = || {
            words.fresh(
                Meaning::Either(Box::new([0, 1].map(|side| (rests[side], self.facts[side])))),
                bits,
            )
        };
        let choice = *self.choices.entry(rests).or_insert_with(either);
        let common = words.word(common);
        words
            .combined(common, 1, choice, 1)
            .unwrap_or_else(|| words.unknown())
    }

    /// Keeps the cells that both have, and those that each has at its side of one of the `pointers`.
    fn memories(&mut self, memories: [&Memory; 2], mut pointers: Vec<[Word; 2]>) -> Memory {
        self.prover
            .budget
            .spend(memories[0].0.len() + pointers.len());
        let mut cells = Vec::with_capacity(memories[0].0.len());
        for (ours, theirs) in memories[0].0.iter().zip(memories[1].cells_at(memories[0])) {
            let Some(theirs) = theirs else { continue };
            pointers.extend((ours.value != theirs.value).then_some([ours.value, theirs.value]));
            let below = ours.below.filter(|_| ours.below == theirs.below);
            cells.push(Cell {
                address: ours.address,
                value: self.words(ours.value, theirs.value),
                below,
            });
        }
        let free = memories.map(|memory| memory.get(Memory::FREE_POINTER));
        for pair in pointers {
            let [Some(&ours), Some(&theirs)] = [0, 1].map(|side| memories[side].cell(pair[side]))
            else {
                continue;
            };
            let is_allocated =
                [ours, theirs]
                    .iter()
                    .zip(free)
                    .zip(self.facts)
                    .all(|((cell, free), facts)| {
                        let end = cell.below.unwrap_or(cell.address.plus(32));
                        let mut order = Order::new(self.prover, facts);
                        free.is_some_and(|free| order.holds(end, free))
                    });
            let below = free[0]
                .zip(free[1])
                .filter(|_| is_allocated)
                .map(|(a, b)| self.words(a, b));
            let address = self.words(pair[0], pair[1]);
            if !cells.iter().any(|cell| cell.address == address) {
                cells.push(Cell {
                    address,
                    value: self.words(ours.value, theirs.value),
                    below,
                });
            }
        }
        Memory(Rc::new(cells))
    }
}
