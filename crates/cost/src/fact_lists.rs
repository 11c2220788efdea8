//! Lists of facts that share their older parts, with an index by atom.
//!
//! The lists form a tree in which a fact's number is greater than its parent's. Each fact also points at a farther
//! ancestor, as in Myers's skew-binary random-access stack, so any ancestor is reached in logarithmic time.

use oxc_index::{IndexVec, define_index_type};
use smallvec::SmallVec;

use crate::words::{Atom, Sum};

define_index_type! {
    /// A list of facts, by its newest.
    pub(crate) struct Facts = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// What a fact says of its sum. An index by atom is kept for each of the three.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The sum is not negative, and takes the atom away.
    UpperBound,
    /// The sum is not negative, and adds the atom.
    LowerBound,
    /// The word of the sum is not zero.
    Inequality,
}

struct Fact {
    sum: Sum,
    older: Facts,
    far_older: Facts,
    length: u32,
    /// For each term, the next older fact in which its atom has the same role.
    previous: SmallVec<[Facts; 4]>,
}

pub(crate) struct FactLists {
    facts: IndexVec<Facts, Fact>,
    /// For each role and atom, the facts of all lists, in order.
    mentions: [IndexVec<Atom, SmallVec<[Facts; 4]>>; 3],
}

impl Facts {
    pub(crate) const NONE: Facts = Facts::from_raw_unchecked(0);
}

impl FactLists {
    pub(crate) fn new() -> FactLists {
        let root = Fact {
            sum: Sum::default(),
            older: Facts::NONE,
            far_older: Facts::NONE,
            length: 0,
            previous: SmallVec::new(),
        };
        FactLists {
            facts: IndexVec::from_vec(vec![root]),
            mentions: Default::default(),
        }
    }

    pub(crate) fn push(&mut self, older: Facts, sum: Sum, is_inequality: bool) -> Facts {
        let new = self.facts.next_idx();
        let mut previous = SmallVec::new();
        for &(atom, coefficient) in &sum.terms {
            let role = match (is_inequality, coefficient < 0) {
                (true, _) => Role::Inequality,
                (false, true) => Role::UpperBound,
                (false, false) => Role::LowerBound,
            };
            previous.push(self.newest(atom, role, older));
            let mentions = &mut self.mentions[role as usize];
            mentions.resize_with(mentions.len().max(atom.index() + 1), SmallVec::new);
            mentions[atom].push(new);
        }

        // Two jumps of equal length become one of twice that.
        let parent = &self.facts[older];
        let near = &self.facts[parent.far_older];
        let is_pair =
            parent.length - near.length == near.length - self.facts[near.far_older].length;
        let far_older = if is_pair { near.far_older } else { older };
        self.facts.push(Fact {
            sum,
            older,
            far_older,
            length: parent.length + 1,
            previous,
        })
    }

    /// The longest older part of a list that has no fact newer than `limit`.
    fn up_to(&self, mut list: Facts, limit: Facts) -> Facts {
        while list > limit {
            let fact = &self.facts[list];
            list = if fact.far_older >= limit {
                fact.far_older
            } else {
                fact.older
            };
        }
        list
    }

    pub(crate) fn extends(&self, list: Facts, older: Facts) -> bool {
        self.up_to(list, older) == older
    }

    /// What holds on both paths.
    pub(crate) fn common(&self, mut a: Facts, mut b: Facts) -> Facts {
        while a != b {
            (a, b) = (self.up_to(a, b), self.up_to(b, a));
        }
        a
    }

    fn newest(&self, atom: Atom, role: Role, mut list: Facts) -> Facts {
        let mut mentions = self.mentions[role as usize]
            .get(atom)
            .map_or(&[][..], |mentions| mentions);
        loop {
            mentions = &mentions[..mentions.partition_point(|&fact| fact <= list)];
            let Some(&candidate) = mentions.last() else {
                return Facts::NONE;
            };
            list = self.up_to(list, candidate);
            if list == candidate {
                return candidate;
            }
        }
    }

    /// The facts of a list in which an atom has this role, from the newest. Each comes with the list that ends in it.
    pub(crate) fn about(
        &self,
        atom: Atom,
        role: Role,
        list: Facts,
    ) -> impl Iterator<Item = (Facts, &Sum)> {
        let mut next = self.newest(atom, role, list);
        std::iter::from_fn(move || {
            let current = next;
            let fact = &self.facts[next];
            next = fact.previous[fact.sum.terms.iter().position(|term| term.0 == atom)?];
            Some((current, &fact.sum))
        })
    }
}
