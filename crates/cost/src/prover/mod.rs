//! A small prover for linear inequalities over words.
//!
//! A fact says that a [`Sum`] is not negative. [`assume`] turns branch conditions into facts, and
//! [`arithmetic`] turns operations into sums. This file proves goals of the same form.
//!
//! Atoms are never negative, so a sum with no negative part is trivially true. Any other goal is
//! reduced by subtracting a multiple of a fact, chosen so that one atom cancels. That is the step
//! of Fourier-Motzkin elimination, applied to the goal only, with backtracking over the facts.
//!
//! ```text
//! facts   (1) n - i - 1 >= 0    from the branch i < n
//!         (2) 100 - n >= 0      from the branch n <= 100
//! goal    3200 - 32i >= 0
//!         minus 32 * (1):  3232 - 32n >= 0
//!         minus 32 * (2):  32 >= 0           true, so the goal holds
//! ```
//!
//! This is sound because the goal is then a sum of things that are not negative. It is incomplete,
//! since the search is cut short: a failed proof says nothing.
//!
//! Facts are about integers, while words wrap at 2^256. A word equals its sum if that is in the
//! range `0..2^256`. [`Prover::proves`] shows the lower end of that, and [`Prover::is_narrow`] or
//! [`Prover::fits_in_word`] the upper.

mod arithmetic;
mod assume;
pub(crate) mod fact_lists;
pub(crate) mod sum;
pub(crate) mod words;

use std::cell::{Cell, RefCell};

use ferrosol_ir::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::fact_lists::{FactKind, FactLists, FactRole, Facts};
use self::sum::{Atom, Sum, SumTerm};
use self::words::{AtomKey, AtomOrigin, WORD_BITS, Word, WordTable};
use crate::budget::StepBudget;

/// A sum is narrow if its magnitude has at most this many bits. A few narrow sums can be added and
/// compared without reaching the sign bit of a word.
const MAX_NARROW_BITS: u32 = 250;
/// The width of a length or an offset that the code has checked to be at most 2^64.
const CHECKED_BITS: u32 = 65;
/// For an atom of at most this many bits, the width is the first bound that is tried. For a wider
/// one it is the last, since a fact is likely to be tighter.
const MAX_TINY_BITS: u32 = 8;
/// A right shift is treated as a division by at most two to this power, which fits a coefficient.
const MAX_SHIFT: i128 = 32;
/// How many facts one proof may combine.
const MAX_DEPTH: u32 = 4;
/// How many subgoals one proof may try.
const MAX_GOALS: u32 = 64;
/// How many of the newest facts about an atom are tried.
const MAX_FACTS_PER_ATOM: usize = 32;
/// Combining a goal with a fact costs one step of the budget, and one more for this many terms.
pub(crate) const TERMS_PER_STEP: usize = 4;

/// The words and facts of one walk, with the means to reason about them.
pub(crate) struct Prover<'e> {
    pub words: WordTable<'e>,
    pub lists: FactLists,
    pub budget: &'e StepBudget,
    /// How many more subgoals the current proof may try.
    goals_left: Cell<u32>,
    /// The latest answer of [`Prover::is_checked`] for each atom, after the facts that it is for.
    checked_cache: RefCell<FxHashMap<Atom, (Facts, bool)>>,
}

impl<'e> Prover<'e> {
    pub(crate) fn new(budget: &'e StepBudget) -> Prover<'e> {
        Prover {
            words: WordTable::new(),
            lists: FactLists::new(),
            budget,
            goals_left: Cell::new(0),
            checked_cache: RefCell::default(),
        }
    }

    /// Adds the fact that `sum` is not negative. Returns false if that is found to contradict the
    /// facts, which is only checked for a sum with at most one atom.
    pub(crate) fn add_fact(&mut self, facts: &mut Facts, sum: Sum) -> bool {
        if sum.constant >= 0 && sum.terms.iter().all(SumTerm::is_positive) {
            return true;
        }
        if sum.terms.len() <= 1 && self.proves(&sum.negated().plus(-1), *facts) {
            return false;
        }
        *facts = self.lists.push(*facts, sum, FactKind::NonNegative);
        true
    }

    /// Tries to prove that `goal` is not negative.
    pub(crate) fn proves(&self, goal: &Sum, facts: Facts) -> bool {
        self.goals_left.set(MAX_GOALS);
        self.proves_subgoal(goal, facts, MAX_DEPTH)
    }

    /// Continues the current proof, with at most `depth` more facts.
    fn proves_subgoal(&self, goal: &Sum, facts: Facts, depth: u32) -> bool {
        let newest_negative = goal.terms.iter().rev().find(|term| term.is_negative());
        if newest_negative.is_none() && goal.constant >= 0 {
            return true;
        }
        let is_false = goal.constant < 0 && goal.terms.iter().all(SumTerm::is_negative);
        if is_false || depth == 0 || self.goals_left.get() == 0 || self.budget.is_exhausted() {
            return false;
        }
        self.goals_left.set(self.goals_left.get() - 1);
        self.budget.spend(1);

        // Cancels a term of the goal with a fact in which its atom has the same sign.
        let follows_from = |fact: &Sum, term: SumTerm| {
            self.budget.spend(1 + goal.terms.len() / TERMS_PER_STEP);
            let scale = fact.coefficient(term.atom).abs();
            let rest = goal.combined(scale, fact, -term.coefficient.abs());
            rest.is_some_and(|rest| self.proves_subgoal(&rest, facts, depth - 1))
        };

        let Some(&term) = newest_negative else {
            // Only the constant is negative, so some atom needs a lower bound that makes up for it.
            return goal.terms.iter().rev().any(|&term| {
                self.facts_to_try(term.atom, FactRole::LowerBound, facts)
                    .any(|fact| fact.constant < 0 && follows_from(fact, term))
            });
        };

        // The atom needs an upper bound: from its definition, from a fact, or from its width.
        let defined = self.bounds_from_definition(term.atom, facts, depth - 1);
        if defined.iter().any(|bound| follows_from(bound, term)) {
            return true;
        }
        let mut known = self.facts_to_try(term.atom, FactRole::UpperBound, facts);
        if known.any(|fact| follows_from(fact, term)) {
            return true;
        }
        self.bound_from_width(term.atom)
            .is_some_and(|bound| follows_from(&bound, term))
    }

    /// Lists the newest facts about an atom, for as long as the current proof may go on.
    fn facts_to_try(&self, atom: Atom, role: FactRole, facts: Facts) -> impl Iterator<Item = &Sum> {
        self.lists
            .mentioning(atom, role, facts)
            .take(MAX_FACTS_PER_ATOM)
            .map(|(_, fact)| fact)
            .take_while(|_| self.goals_left.get() > 0)
    }

    /// Lists upper bounds on an atom: from its definition, from the facts (newest first), and from
    /// its width. Each is a sum that is not negative and in which the atom's coefficient is.
    /// `depth` limits the proofs of side conditions.
    pub(crate) fn upper_bounds(&self, atom: Atom, facts: Facts, depth: u32) -> Vec<Sum> {
        self.goals_left.set(MAX_GOALS);
        let mut bounds = self.bounds_from_definition(atom, facts, depth).into_vec();
        let known = self.lists.mentioning(atom, FactRole::UpperBound, facts);
        bounds.extend(known.take(MAX_FACTS_PER_ATOM).map(|(_, fact)| fact.clone()));
        bounds.extend(self.bound_from_width(atom));
        self.budget.spend(bounds.len());
        bounds
    }

    /// The bound `atom <= 2^bits`, for an atom that is not tiny and has at most 64 bits.
    fn bound_from_width(&self, atom: Atom) -> Option<Sum> {
        let bits = self.words.atoms[atom].bits;
        (MAX_TINY_BITS < bits && bits < CHECKED_BITS).then(|| Sum::at_most(atom, 1 << bits))
    }

    /// The upper bounds that follow from the operation that made an atom, such as `x & y <= x`.
    fn bounds_from_definition(&self, atom: Atom, facts: Facts, depth: u32) -> SmallVec<[Sum; 2]> {
        // A word is at most its sum, provided that the sum is not negative.
        let non_negative_sum = |word: Word| {
            let sum = self.words.sum(word);
            self.proves_subgoal(&sum, facts, depth).then_some(sum)
        };
        // The bound `factor * atom <= limit`.
        let at_most = |factor: i128, limit: Word| {
            non_negative_sum(limit)?.combined(1, &Sum::of(atom), -i64::try_from(factor).ok()?)
        };

        let data = &self.words.atoms[atom];
        let mut bounds = SmallVec::new();
        if data.bits <= MAX_TINY_BITS {
            bounds.extend(at_most(1, Word::small((1 << data.bits) - 1)));
        }
        let AtomOrigin::Interned(AtomKey::Operation(opcode, [a, b])) = data.origin else {
            return bounds;
        };
        match (opcode, b.as_small()) {
            (Opcode::Div, Some(divisor @ 1..)) => bounds.extend(at_most(divisor, a)),
            (Opcode::Mod, Some(divisor @ 1..)) => {
                bounds.extend(at_most(1, Word::small(divisor - 1)))
            }
            (Opcode::Div, _) => bounds.extend(at_most(1, a)),
            (Opcode::Shr, _) => {
                let shift = a.as_small().map_or(0, |shift| shift.clamp(0, MAX_SHIFT));
                bounds.extend(at_most(1 << shift, b));
            }
            (Opcode::And | Opcode::Mod, _) => {
                bounds.extend(at_most(1, a));
                bounds.extend(at_most(1, b));
            }
            // Neither result is above `a + b`.
            (Opcode::Or | Opcode::Xor, _) => {
                if let (Some(a), Some(b)) = (non_negative_sum(a), non_negative_sum(b))
                    && let Some(total) = a.combined(1, &b, 1)
                {
                    bounds.extend(total.minus(&Sum::of(atom)));
                }
            }
            _ => {}
        }
        bounds
    }

    /// Whether the facts limit an atom to [`CHECKED_BITS`].
    fn is_checked(&self, atom: Atom, facts: Facts) -> bool {
        // More facts cannot undo a proof, but they may allow one that has failed.
        if let Some(&(cached_facts, holds)) = self.checked_cache.borrow().get(&atom)
            && (cached_facts == facts || (holds && self.lists.extends(facts, cached_facts)))
        {
            return holds;
        }
        let holds = self.proves(&Sum::at_most(atom, (1 << CHECKED_BITS) - 1), facts);
        self.checked_cache.borrow_mut().insert(atom, (facts, holds));
        holds
    }

    /// Returns a number `n` such that the magnitude of a sum is below 2^n.
    pub(crate) fn bit_width(&self, sum: &Sum, facts: Facts) -> u32 {
        let mut widest = 0;
        let mut summands = sum.terms.len();
        for term in &sum.terms {
            let mut atom_bits = self.words.atoms[term.atom].bits;
            if atom_bits > MAX_NARROW_BITS && self.is_checked(term.atom, facts) {
                atom_bits = CHECKED_BITS;
            }
            widest = widest.max(atom_bits + ceil_log2(term.coefficient.unsigned_abs()));
        }
        if sum.constant != 0 {
            widest = widest.max(sum.constant.unsigned_abs().ilog2() + 1);
            summands += 1;
        }
        widest + ceil_log2(summands as u64)
    }

    /// Whether a sum is so close to zero that arithmetic on it cannot wrap: see
    /// [`MAX_NARROW_BITS`]. It may still be negative.
    pub(crate) fn is_narrow(&self, sum: &Sum, facts: Facts) -> bool {
        self.bit_width(sum, facts) <= MAX_NARROW_BITS
    }

    /// Whether a sum is below 2^256, and so is at most the word that it stands for.
    pub(crate) fn fits_in_word(&self, sum: &Sum, facts: Facts) -> bool {
        let positive_part = Sum {
            constant: sum.constant.max(0),
            terms: sum
                .terms
                .iter()
                .copied()
                .filter(SumTerm::is_positive)
                .collect(),
        };
        self.bit_width(&positive_part, facts) <= WORD_BITS
            || headroom(sum).is_some_and(|room| self.proves(&room, facts))
    }
}

/// Returns `2^256 - 1 - sum`: how much can be added to a sum before it wraps.
pub(crate) fn headroom(sum: &Sum) -> Option<Sum> {
    Sum::of(Atom::MAX_WORD).minus(sum)
}

/// The base-2 logarithm, rounded up. It is zero for zero.
fn ceil_log2(number: u64) -> u32 {
    number.next_power_of_two().ilog2()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Assumes the outcome of `a < b`, and returns whether that is possible.
    fn assume_less(prover: &mut Prover, facts: &mut Facts, a: Word, b: Word, holds: bool) -> bool {
        let condition = prover.evaluate(Opcode::Lt, &[a, b], *facts);
        prover.assume(facts, condition, holds)
    }

    #[test]
    fn facts_combine_to_a_tight_bound() {
        let budget = StepBudget::unlimited();
        let mut prover = Prover::new(&budget);
        let mut facts = Facts::NONE;
        let n = prover.words.new_unknown();
        let i = prover.words.new_unknown();
        assert!(assume_less(&mut prover, &mut facts, i, n, true));
        assert!(assume_less(
            &mut prover,
            &mut facts,
            Word::small(100),
            n,
            false
        ));

        let goal = |limit| {
            Sum::constant(limit)
                .combined(1, &prover.words.sum(i), -32)
                .unwrap()
        };
        assert!(prover.proves(&goal(32 * 99), facts));
        assert!(!prover.proves(&goal(32 * 99 - 1), facts));
        assert!(!prover.proves(&goal(3200), Facts::NONE));
        assert!(!assume_less(
            &mut prover,
            &mut facts,
            Word::small(200),
            i,
            true
        ));
    }

    #[test]
    fn a_sum_that_may_wrap_gives_no_bound() {
        let budget = StepBudget::unlimited();
        let mut prover = Prover::new(&budget);
        let mut facts = Facts::NONE;
        let x = prover.words.new_unknown();
        // `x + 1 < 10` also holds for the largest word.
        assert!(assume_less(
            &mut prover,
            &mut facts,
            x.plus(1),
            Word::small(10),
            true
        ));
        assert!(!prover.proves(&prover.words.sum(x).negated().plus(10), facts));
    }
}
