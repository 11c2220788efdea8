//! Persistent lists of facts, with an index by atom.
//!
//! A branch adds a fact to the list of its path, so all lists together form a tree, and a list is
//! identified by its newest fact. Copying a list is free, and the facts that hold on two paths are
//! those of their lowest common ancestor.
//!
//! A fact's number is greater than its parent's. Each fact also has a jump pointer to a farther
//! ancestor, as in Myers, "An applicative random-access stack" (1983), so any ancestor is reached
//! in logarithmic time.

use oxc_index::{IndexVec, define_index_type};
use smallvec::SmallVec;

use super::sum::{Atom, Sum};

define_index_type! {
    /// A list of facts, identified by its newest fact.
    pub(crate) struct Facts = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl Facts {
    /// The empty list, which is the root of the tree.
    pub(crate) const NONE: Facts = Facts::from_raw_unchecked(0);
}

/// What a fact says about its sum.
#[derive(Clone, Copy)]
pub(crate) enum FactKind {
    /// The sum is at least zero, as an integer.
    NonNegative,
    /// The word that the sum stands for is not zero.
    NonZero,
}

/// What a fact says about one of its atoms.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FactRole {
    /// The atom has a negative coefficient in a sum that is not negative.
    UpperBound,
    /// The atom has a positive coefficient in a sum that is not negative.
    LowerBound,
    /// The atom is part of a word that is not zero.
    NonZero,
}

struct FactNode {
    sum: Sum,
    parent: Facts,
    /// The parent or a farther ancestor.
    jump: Facts,
    /// The length of the list that ends in this fact.
    depth: u32,
    /// For each term, the next older fact of the list in which its atom has the same role.
    previous_mentions: SmallVec<[Facts; 4]>,
}

/// The tree of all facts of one walk.
pub(crate) struct FactLists {
    nodes: IndexVec<Facts, FactNode>,
    /// For each [`FactRole`] and atom, the facts of all lists that mention it so, oldest first.
    mentions: [IndexVec<Atom, SmallVec<[Facts; 4]>>; 3],
}

impl FactLists {
    pub(crate) fn new() -> FactLists {
        let root = FactNode {
            sum: Sum::default(),
            parent: Facts::NONE,
            jump: Facts::NONE,
            depth: 0,
            previous_mentions: SmallVec::new(),
        };
        FactLists {
            nodes: IndexVec::from_vec(vec![root]),
            mentions: Default::default(),
        }
    }

    /// Returns the list that has one fact more than `parent`.
    pub(crate) fn push(&mut self, parent: Facts, sum: Sum, kind: FactKind) -> Facts {
        let new = self.nodes.next_idx();
        let mut previous_mentions = SmallVec::new();
        for term in &sum.terms {
            let role = match kind {
                FactKind::NonZero => FactRole::NonZero,
                FactKind::NonNegative if term.is_negative() => FactRole::UpperBound,
                FactKind::NonNegative => FactRole::LowerBound,
            };
            previous_mentions.push(self.newest_mention(term.atom, role, parent));
            let mentions = &mut self.mentions[role as usize];
            if mentions.len() <= term.atom.index() {
                mentions.resize_with(term.atom.index() + 1, SmallVec::new);
            }
            mentions[term.atom].push(new);
        }

        // If the next two jumps from the parent are equally long, the new jump spans both.
        let start = &self.nodes[parent];
        let middle = &self.nodes[start.jump];
        let end = &self.nodes[middle.jump];
        let are_equal = start.depth - middle.depth == middle.depth - end.depth;
        let jump = if are_equal { middle.jump } else { parent };
        let depth = start.depth + 1;
        self.nodes.push(FactNode {
            sum,
            parent,
            jump,
            depth,
            previous_mentions,
        })
    }

    /// The longest prefix of a list that has no fact newer than `limit`.
    fn prefix_up_to(&self, mut list: Facts, limit: Facts) -> Facts {
        while list > limit {
            let node = &self.nodes[list];
            list = if node.jump >= limit {
                node.jump
            } else {
                node.parent
            };
        }
        list
    }

    /// Whether `list` starts with all the facts of `prefix`.
    pub(crate) fn extends(&self, list: Facts, prefix: Facts) -> bool {
        self.prefix_up_to(list, prefix) == prefix
    }

    /// The facts from before two paths parted, which hold on both.
    pub(crate) fn common_prefix(&self, mut a: Facts, mut b: Facts) -> Facts {
        while a != b {
            (a, b) = (self.prefix_up_to(a, b), self.prefix_up_to(b, a));
        }
        a
    }

    /// The newest fact of a list in which an atom has this role, or [`Facts::NONE`].
    fn newest_mention(&self, atom: Atom, role: FactRole, mut list: Facts) -> Facts {
        let Some(mentions) = self.mentions[role as usize].get(atom) else {
            return Facts::NONE;
        };
        // The index also has facts of other lists. Step back in it and in the list until they meet.
        let mut mentions = &mentions[..];
        loop {
            mentions = &mentions[..mentions.partition_point(|&fact| fact <= list)];
            let Some(&candidate) = mentions.last() else {
                return Facts::NONE;
            };
            list = self.prefix_up_to(list, candidate);
            if list == candidate {
                return candidate;
            }
        }
    }

    /// Lists the facts of `list` in which an atom has this role, newest first. Each sum comes with
    /// the prefix of the list that ends in it.
    pub(crate) fn mentioning(
        &self,
        atom: Atom,
        role: FactRole,
        list: Facts,
    ) -> impl Iterator<Item = (Facts, &Sum)> {
        let mut next = self.newest_mention(atom, role, list);
        std::iter::from_fn(move || {
            let current = next;
            let node = &self.nodes[current];
            // The root has no terms, which ends the iteration.
            let index = node.sum.terms.iter().position(|term| term.atom == atom)?;
            next = node.previous_mentions[index];
            Some((current, &node.sum))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_sees_its_own_facts_and_not_those_of_a_sibling() {
        let x = Atom::new(1);
        let mut lists = FactLists::new();
        let mut bound =
            |list, limit| lists.push(list, Sum::at_most(x, limit), FactKind::NonNegative);
        let trunk = bound(Facts::NONE, 100);
        let mut left = trunk;
        let mut right = trunk;
        for limit in 0..10 {
            left = bound(left, limit);
            right = bound(right, 50 + limit);
        }

        let mentions = lists.mentioning(x, FactRole::UpperBound, left);
        let limits: Vec<i128> = mentions.map(|(_, sum)| sum.constant).collect();
        assert_eq!(limits, [9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 100]);
        assert_eq!(lists.mentioning(x, FactRole::LowerBound, left).count(), 0);
        assert_eq!(lists.common_prefix(left, right), trunk);
        assert!(lists.extends(right, trunk));
        assert!(!lists.extends(right, left));
    }
}
