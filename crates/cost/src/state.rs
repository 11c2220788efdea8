//! What is known at one point of the code, and what is left of that where two ways meet.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::code::{Code, Position};
use crate::facts::{Facts, Prover};
use crate::memory::{Cell, Memory, Order};
use crate::polynomial::Polynomial;
use crate::words::{Meaning, Sum, Word};

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub stack: Vec<Word>,
    pub memory: Memory,
    pub facts: Facts,
    /// The slots, and the accounts, that have surely been touched.
    pub warm: [Rc<Vec<Word>>; 2],
    /// The size of the return data, if it has been read or there is none.
    pub returned: Option<Word>,
    /// Since the start of the innermost loop's round, or of the call.
    pub gas: Polynomial,
    /// The bytes of memory in use.
    pub reach: Polynomial,
    /// The latest instruction that stands for source text.
    pub place: Position,
}

impl State {
    pub(crate) fn new() -> State {
        State {
            stack: Vec::new(),
            memory: Memory::new(),
            facts: Facts::NONE,
            warm: Default::default(),
            returned: Some(Word::ZERO),
            gas: Polynomial::default(),
            reach: Polynomial::default(),
            place: Code::START,
        }
    }

    /// Whether its price so far is an exact number, with no slot or account in it.
    pub(crate) fn is_plain(&self) -> bool {
        self.gas.terms.is_empty() && self.reach.terms.is_empty() && self.warm.iter().all(|warm| warm.is_empty())
    }

    /// Makes this state hold on the other's way too.
    pub(crate) fn join(&mut self, other: &State, prover: &mut Prover) {
        let mut join = Join { facts: [self.facts, other.facts], prover, choices: FxHashMap::default() };
        let mut pointers = Vec::new();
        for (word, &theirs) in self.stack.iter_mut().zip(&other.stack).filter(|(word, theirs)| word != theirs) {
            pointers.push([*word, theirs]);
            *word = join.words(*word, theirs);
        }
        if !pointers.is_empty() || self.memory != other.memory {
            self.memory = join.memories([&self.memory, &other.memory], pointers);
        }
        self.facts = prover.common(self.facts, other.facts);
        for (warm, theirs) in self.warm.iter_mut().zip(&other.warm).filter(|(warm, theirs)| !Rc::ptr_eq(warm, theirs)) {
            Rc::make_mut(warm).retain(|word| theirs.contains(word));
        }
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
        let (first, second) = (words.sum(a), words.sum(b));
        let terms = first.terms.iter().map(|&(atom, coefficient)| (atom, coefficient.min(second.coefficient(atom))));
        let common =
            Sum { constant: a.constant.min(b.constant).max(0), terms: terms.filter(|term| term.1 > 0).collect() };
        let (Some(first), Some(second)) = (first.minus(&common), second.minus(&common)) else { return words.unknown() };
        let bits = |sum: &Sum, facts: Facts| {
            if self.prover.proves(sum, facts) { self.prover.bits(sum, facts).min(256) } else { 256 }
        };
        let bits = bits(&first, self.facts[0]).max(bits(&second, self.facts[1]));
        let words = &mut self.prover.words;
        let rests = [words.word(first), words.word(second)];
        let either =
            || words.fresh(Meaning::Either(Box::new([0, 1].map(|side| (rests[side], self.facts[side])))), bits);
        let (choice, common) = (*self.choices.entry(rests).or_insert_with(either), words.word(common));
        words.combined(common, 1, choice, 1).unwrap_or_else(|| words.unknown())
    }

    /// Keeps the cells that both have, and those that each has at its side of one of the `pointers`.
    fn memories(&mut self, memories: [&Memory; 2], mut pointers: Vec<[Word; 2]>) -> Memory {
        let mut cells = Vec::with_capacity(memories[0].0.len());
        for (index, ours) in memories[0].0.iter().enumerate() {
            let same_place = memories[1].0.get(index).filter(|cell| cell.address == ours.address);
            let Some(theirs) = same_place.or_else(|| memories[1].cell(ours.address)) else { continue };
            pointers.extend((ours.value != theirs.value).then_some([ours.value, theirs.value]));
            let below = ours.below.filter(|_| ours.below == theirs.below);
            cells.push(Cell { address: ours.address, value: self.words(ours.value, theirs.value), below });
        }
        let free = memories.map(|memory| memory.get(Memory::FREE_POINTER));
        for pair in pointers {
            let [Some(&ours), Some(&theirs)] = [0, 1].map(|side| memories[side].cell(pair[side])) else { continue };
            let is_allocated = [ours, theirs].iter().zip(free).zip(self.facts).all(|((cell, free), facts)| {
                let (end, mut order) = (cell.below.unwrap_or(cell.address.plus(32)), Order::new(self.prover, facts));
                free.is_some_and(|free| order.holds(end, free))
            });
            let below = free[0].zip(free[1]).filter(|_| is_allocated).map(|(a, b)| self.words(a, b));
            let address = self.words(pair[0], pair[1]);
            if !cells.iter().any(|cell| cell.address == address) {
                cells.push(Cell { address, value: self.words(ours.value, theirs.value), below });
            }
        }
        Memory(Rc::new(cells))
    }
}
