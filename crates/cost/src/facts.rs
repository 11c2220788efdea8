//! What the branches on a way have shown, and proofs from that.
//!
//! A fact says that a sum is not negative. To prove that of another sum, multiples of facts are taken from it until
//! nothing negative is left. The search is short, so a failure proves nothing.

use std::cell::{Cell, RefCell};

use ferrosol_ir::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::budget::Budget;
use crate::fact_lists::{FactLists, Facts, Role};
use crate::words::{Atom, Key, Meaning, Sum, Word, Words};

/// Sums below two to this power in magnitude can be added and compared as words are.
const MODEST_BITS: u32 = 250;
/// What a check of a length or an offset leaves of it.
const CHECKED_BITS: u32 = 65;
/// The facts that one proof may combine.
const MAX_DEPTH: u32 = 4;
/// The goals that one proof may try.
const MAX_GOALS: u32 = 64;
/// How many of the newest facts about an atom may serve as its limits.
const MAX_LIMITS: usize = 32;

pub(crate) struct Prover<'e> {
    pub words: Words<'e>,
    pub lists: FactLists,
    pub budget: &'e Budget,
    goals_left: Cell<u32>,
    /// The latest answer of [`Prover::is_checked`] for each atom, with the facts that it came from.
    checked: RefCell<FxHashMap<Atom, (Facts, bool)>>,
}

impl<'e> Prover<'e> {
    pub(crate) fn new(budget: &'e Budget) -> Prover<'e> {
        Prover {
            words: Words::new(),
            lists: FactLists::new(),
            budget,
            goals_left: Cell::new(0),
            checked: RefCell::default(),
        }
    }

    /// Gives false if that contradicts the facts.
    pub(crate) fn add(&mut self, facts: &mut Facts, sum: Sum) -> bool {
        if sum.constant >= 0 && sum.terms.iter().all(|term| term.1 > 0) {
            return true;
        } else if sum.terms.len() <= 1 && self.proves(&sum.negated().plus(-1), *facts) {
            return false;
        }
        *facts = self.lists.push(*facts, sum, false);
        true
    }

    /// Sums that are not negative and that take the atom away: from its definition, and then from the facts.
    pub(crate) fn limits(&self, atom: Atom, facts: Facts, depth: u32) -> Vec<Sum> {
        self.goals_left.set(MAX_GOALS);
        let mut limits = self.defined_limits(atom, facts, depth).into_vec();
        limits.extend(
            self.lists
                .about(atom, Role::UpperBound, facts)
                .take(MAX_LIMITS)
                .map(|fact| fact.1.clone()),
        );
        limits.extend(self.width_limit(atom));
        self.budget.spend(limits.len());
        limits
    }

    fn width_limit(&self, atom: Atom) -> Option<Sum> {
        let bits = self.words.atoms[atom].bits;
        (9..CHECKED_BITS)
            .contains(&bits)
            .then(|| Sum::of(atom).negated().plus(1 << bits))
    }

    fn defined_limits(&self, atom: Atom, facts: Facts, depth: u32) -> SmallVec<[Sum; 2]> {
        let words = &self.words;
        let data = &self.words.atoms[atom];
        let mut limits = SmallVec::new();
        let mut at_most =
            |factor: i128, limit: Word| {
                let limit =
                    Some(words.sum(limit)).filter(|limit| self.proves_within(limit, facts, depth));
                limits.extend(limit.and_then(|limit| {
                    limit.combined(1, &Sum::of(atom), -i64::try_from(factor).ok()?)
                }));
            };
        if data.bits <= 8 {
            at_most(1, Word::small((1 << data.bits) - 1));
        }
        if let Meaning::Keyed(Key::Result(opcode, [a, b])) = data.meaning {
            match (opcode, b.as_small()) {
                (Opcode::Div, Some(divisor @ 1..)) => at_most(divisor, a),
                (Opcode::Mod, Some(divisor @ 1..)) => at_most(1, Word::small(divisor - 1)),
                (Opcode::Div, _) => at_most(1, a),
                (Opcode::Shr, _) => {
                    at_most(1 << a.as_small().map_or(0, |shift| shift.clamp(0, 32)), b)
                }
                (Opcode::And | Opcode::Mod, _) => {
                    for operand in [a, b] {
                        at_most(1, operand);
                    }
                }
                (Opcode::Or | Opcode::Xor, _) => {
                    let [a, b] = [a, b].map(|it| {
                        Some(words.sum(it)).filter(|it| self.proves_within(it, facts, depth))
                    });
                    limits.extend(
                        a.zip(b)
                            .and_then(|(a, b)| a.combined(1, &b, 1)?.minus(&Sum::of(atom))),
                    );
                }
                _ => {}
            }
        }
        limits
    }

    /// Whether the sum is not negative.
    pub(crate) fn proves(&self, sum: &Sum, facts: Facts) -> bool {
        self.goals_left.set(MAX_GOALS);
        self.proves_within(sum, facts, MAX_DEPTH)
    }

    fn proves_within(&self, sum: &Sum, facts: Facts, depth: u32) -> bool {
        let negative = sum.terms.iter().rev().find(|term| term.1 < 0);
        if negative.is_none() && sum.constant >= 0 {
            return true;
        }
        let is_refuted = sum.constant < 0 && sum.terms.iter().all(|term| term.1 < 0);
        if is_refuted || depth == 0 || self.goals_left.get() == 0 || self.budget.is_exhausted() {
            return false;
        }
        self.goals_left.set(self.goals_left.get() - 1);
        self.budget.spend(1);

        let follows_from = |fact: &Sum, (atom, coefficient): (Atom, i64)| {
            self.budget.spend(1 + sum.terms.len() / 4);
            let rest = sum.combined(fact.coefficient(atom).abs(), fact, -coefficient.abs());
            rest.is_some_and(|rest| self.proves_within(&rest, facts, depth - 1))
        };
        let about = |atom: Atom, role: Role| {
            let known = self
                .lists
                .about(atom, role, facts)
                .take(MAX_LIMITS)
                .map(|fact| fact.1);
            known.take_while(|_| self.goals_left.get() > 0)
        };
        // Cancel the newest atom that is taken away by an upper bound, or else make up for the constant by a lower one.
        match negative {
            Some(&term) => {
                self.defined_limits(term.0, facts, depth - 1)
                    .iter()
                    .any(|limit| follows_from(limit, term))
                    || about(term.0, Role::UpperBound).any(|fact| follows_from(fact, term))
                    || self
                        .width_limit(term.0)
                        .is_some_and(|limit| follows_from(&limit, term))
            }
            None => sum.terms.iter().rev().any(|&term| {
                about(term.0, Role::LowerBound)
                    .any(|fact| fact.constant < 0 && follows_from(fact, term))
            }),
        }
    }

    /// Whether an atom has at most [`CHECKED_BITS`].
    fn is_checked(&self, atom: Atom, facts: Facts) -> bool {
        if let Some(&(known, holds)) = self.checked.borrow().get(&atom)
            && (known == facts || holds && self.lists.extends(facts, known))
        {
            return holds;
        }
        let holds = self.proves(
            &Sum::of(atom).negated().plus((1 << CHECKED_BITS) - 1),
            facts,
        );
        self.checked.borrow_mut().insert(atom, (facts, holds));
        holds
    }

    /// A power of two above the magnitude of a sum.
    pub(crate) fn bits(&self, sum: &Sum, facts: Facts) -> u32 {
        let of_term = |&(atom, coefficient): &(Atom, i64)| {
            let own = self.words.atoms[atom].bits;
            let bits = if own > MODEST_BITS && self.is_checked(atom, facts) {
                CHECKED_BITS
            } else {
                own
            };
            bits + coefficient.unsigned_abs().next_power_of_two().ilog2()
        };
        let constant = (sum.constant != 0).then(|| sum.constant.unsigned_abs().ilog2() + 1);
        let count = sum.terms.len() + constant.iter().len();
        sum.terms
            .iter()
            .map(of_term)
            .chain(constant)
            .max()
            .unwrap_or(0)
            + count.next_power_of_two().ilog2()
    }

    pub(crate) fn is_modest(&self, sum: &Sum, facts: Facts) -> bool {
        self.bits(sum, facts) <= MODEST_BITS
    }

    /// What a sum lacks of the largest word.
    pub(crate) fn headroom(sum: &Sum) -> Option<Sum> {
        Sum::of(Words::LARGEST).minus(sum)
    }

    /// Whether a sum is below 2^256, and so at most its word.
    pub(crate) fn fits(&self, sum: &Sum, facts: Facts) -> bool {
        let added = sum
            .terms
            .iter()
            .copied()
            .filter(|term| term.1 > 0)
            .collect();
        self.bits(
            &Sum {
                constant: sum.constant.max(0),
                terms: added,
            },
            facts,
        ) <= 256
            || Prover::headroom(sum).is_some_and(|room| self.proves(&room, facts))
    }

    /// Adds what follows from a word being zero or not. Gives false if it cannot be so.
    pub(crate) fn assume(&mut self, facts: &mut Facts, word: Word, is_nonzero: bool) -> bool {
        if let Some(constant) = self.words.as_constant(word) {
            return constant.is_zero() != is_nonzero;
        }
        self.budget.spend(1);
        self.budget.is_exhausted()
            || ferrosol_source::with_stack(|| self.assume_unknown(facts, word, is_nonzero))
    }

    fn assume_unknown(&mut self, facts: &mut Facts, word: Word, is_nonzero: bool) -> bool {
        match (self.words.as_result(word), is_nonzero) {
            (Some((Opcode::IsZero, [a, _])), _) => self.assume(facts, a, !is_nonzero),
            (Some((Opcode::Or, [a, b])), false) | (Some((Opcode::And, [a, b])), true) => {
                self.assume(facts, a, is_nonzero) && self.assume(facts, b, is_nonzero)
            }
            (Some((opcode @ (Opcode::Eq | Opcode::Xor), [a, b])), _) => {
                let differ = is_nonzero == (opcode == Opcode::Xor);
                self.words
                    .difference(a, b)
                    .is_none_or(|difference| self.assume_sum(facts, difference, differ))
            }
            (Some((Opcode::Lt, [Word::ZERO, b])), _) => self.assume(facts, b, is_nonzero),
            (Some((opcode @ (Opcode::Lt | Opcode::SLt), [a, b])), _) => {
                let (low, high) = if is_nonzero { (a, b) } else { (b, a) };
                self.assume_order(facts, [low, high], is_nonzero.into(), opcode == Opcode::SLt)
            }
            (
                Some((
                    Opcode::Shr,
                    [
                        Word {
                            constant: shift @ 0..=96,
                            terms: 0,
                        },
                        value,
                    ],
                )),
                false,
            ) => self.assume_short(facts, value, shift),
            _ => self.assume_sum(facts, self.words.sum(word), is_nonzero),
        }
    }

    /// A word has at most so many bits.
    fn assume_short(&mut self, facts: &mut Facts, word: Word, bits: i128) -> bool {
        self.budget.spend(1);
        match self.words.as_result(word) {
            _ if self.budget.is_exhausted() => true,
            Some((Opcode::Or, operands)) => ferrosol_source::with_stack(|| {
                operands
                    .into_iter()
                    .all(|operand| self.assume_short(facts, operand, bits))
            }),
            _ => self.assume_order(facts, [word, Word::small(1 << bits)], 1, false),
        }
    }

    /// The first word plus `gap` is at most the second.
    fn assume_order(
        &mut self,
        facts: &mut Facts,
        words: [Word; 2],
        gap: i128,
        is_signed: bool,
    ) -> bool {
        let [low, high] = words.map(|word| self.words.sum(word));
        let is_low_modest = self.is_modest(&low, *facts);
        if is_signed {
            // A whole word that is at least a modest one is not negative, and so is its own value.
            let is_atom = self.words.as_atom(words[1]).is_some();
            if !is_low_modest || !(is_atom || self.is_modest(&high, *facts)) {
                return true;
            }
        } else if !is_low_modest && !self.fits(&low, *facts) {
            return true;
        } else {
            if gap > 0 && !is_low_modest && self.counts_rounds(&low) {
                for room in Prover::headroom(&low) {
                    self.add(facts, room.plus(-gap));
                }
            }
            if !self.proves(&high, *facts) {
                return true;
            }
        }
        let Some(difference) = high.minus(&low) else {
            return true;
        };
        // A sum of two words that is at least one of them has not wrapped.
        let is_atom = |sum: &Sum| matches!((sum.constant, &sum.terms[..]), (0, [(_, 1)]));
        if !is_signed && is_atom(&low) && is_atom(&difference) {
            for room in Prover::headroom(&high) {
                self.add(facts, room);
            }
        }
        self.add(facts, difference.plus(-gap))
    }

    fn assume_sum(&mut self, facts: &mut Facts, sum: Sum, is_nonzero: bool) -> bool {
        if !is_nonzero {
            let is_exact = matches!(
                (sum.constant, &sum.terms[..]),
                (..=0, [(_, 1)]) | (0.., [(_, -1)])
            );
            return !(is_exact || self.is_modest(&sum, *facts))
                || self.add(facts, sum.negated()) && self.add(facts, sum);
        }
        if self.counts_rounds(&sum) {
            *facts = self.lists.push(*facts, sum.clone(), true);
        } else if sum.terms.len() > 2 {
            return true;
        }
        let unit = sum
            .terms
            .iter()
            .fold(sum.constant, |unit, term| {
                num_integer::gcd(unit, term.1.into())
            })
            .abs();
        let positive = [sum.negated(), sum]
            .into_iter()
            .rev()
            .find(|sum| self.proves(sum, *facts));
        positive.is_none_or(|sum| self.add(facts, sum.plus(-unit.max(1))))
    }

    fn counts_rounds(&self, sum: &Sum) -> bool {
        sum.terms
            .iter()
            .any(|term| matches!(self.words.atoms[term.0].meaning, Meaning::Rounds(_)))
    }
}
