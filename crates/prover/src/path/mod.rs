//! A path condition, and what follows from it without a solver.
//!
//! A [`Path`] keeps the conditions that have been assumed, and derives two kinds of facts from
//! them: a range for a term, and a simpler term that is equal to it. [`Path::simplify`] rewrites a
//! term with those facts, so that a mask that one build applies and the other has proved needless
//! makes no difference. Every fact is implied by the conditions. So a simplified term has the value
//! of the original wherever the conditions hold, and the solver needs only the conditions.

mod integers;
mod range;
mod simplify;
#[cfg(test)]
mod tests;

use ferrosol_target::word::low_mask;
use ferrosol_target::{Opcode, U256};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::range::Range;
use crate::term::{Node, Term, Terms};

/// The conditions of a path cannot all hold.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Infeasible;

#[derive(Default)]
pub(crate) struct Path {
    /// The conditions, each simplified by those before it.
    conditions: Vec<Term>,
    /// Conditions that are implied, each in its latest simplified form, with their values.
    literals: Vec<(Term, bool)>,
    ranges: FxHashMap<Term, Range>,
    replacements: FxHashMap<Term, Term>,
    /// The open condition that [`Path::decide`] has last returned for each word.
    questions: FxHashMap<Term, Term>,
    /// The conditions as they were given. With `questions`, this makes sure that an answer settles
    /// its question, whatever the facts make of it.
    answers: FxHashSet<Term>,
    /// The caches hold until the next assumption. An older entry would be weaker, but still true.
    range_cache: FxHashMap<Term, Range>,
    simplified: FxHashMap<Term, Term>,
}

impl Clone for Path {
    fn clone(&self) -> Path {
        Path {
            conditions: self.conditions.clone(),
            literals: self.literals.clone(),
            ranges: self.ranges.clone(),
            replacements: self.replacements.clone(),
            questions: self.questions.clone(),
            answers: self.answers.clone(),
            ..Path::default()
        }
    }
}

impl Path {
    pub(crate) fn conditions(&self) -> &[Term] {
        &self.conditions
    }

    /// Whether a word is other than zero, if the facts tell. Otherwise returns that condition.
    pub(crate) fn decide(&mut self, word: Term, terms: &mut Terms) -> Result<bool, Term> {
        if let Some(value) = terms.value(word) {
            return Ok(!value.is_zero());
        }
        if let Some(&question) = self.questions.get(&word) {
            for (answer, value) in [(question, true), (terms.not(question), false)] {
                if self.answers.contains(&answer) {
                    return Ok(value);
                }
            }
        }
        let condition = terms.is_nonzero(word);
        let condition = self.simplify(condition, terms);
        match terms.value(condition) {
            Some(value) => Ok(!value.is_zero()),
            None => {
                self.questions.insert(word, condition);
                Err(condition)
            }
        }
    }

    pub(crate) fn assume(&mut self, condition: Term, terms: &mut Terms) -> Result<(), Infeasible> {
        let simplified = self.simplify(condition, terms);
        self.conditions.push(simplified);
        self.answers.insert(condition);
        self.learn(simplified, true, terms)?;
        self.clear_caches();

        // The new facts may change how the older ones are spelt, and then lookups would miss them.
        let mut has_changed = self.respell_replacements(terms);
        for (literal, value) in std::mem::take(&mut self.literals) {
            let respelt = self.simplify_operands(literal, terms);
            if respelt == literal {
                self.literals.push((literal, value));
            } else {
                self.learn(respelt, value, terms)?;
                has_changed = true;
            }
        }
        if has_changed {
            self.clear_caches();
        }

        Ok(())
    }

    /// Returns whether any has changed.
    fn respell_replacements(&mut self, terms: &mut Terms) -> bool {
        let mut has_changed = false;
        for (term, replacement) in self.replacements.clone() {
            let respelt = self.simplify_operands(term, terms);
            if terms.value(respelt).is_none() && !self.replacements.contains_key(&respelt) {
                let replacement = self.simplify(replacement, terms);
                // Two terms must not replace each other.
                if replacement != respelt && !self.replacements.contains_key(&replacement) {
                    self.replacements.insert(respelt, replacement);
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    fn clear_caches(&mut self) {
        self.range_cache.clear();
        self.simplified.clear();
    }

    fn learn(&mut self, condition: Term, value: bool, terms: &mut Terms) -> Result<(), Infeasible> {
        self.narrow(condition, Range::only(U256::from(value)), terms)?;
        match *terms.node(condition) {
            Node::Constant(_) => return Ok(()),
            Node::Not(inner) => return self.learn(inner, !value, terms),
            Node::All(ref conjuncts) if value => {
                return conjuncts
                    .iter()
                    .try_for_each(|&conjunct| self.learn(conjunct, true, terms));
            }
            Node::Less(a, b) if value => self.learn_order(a, b, U256::ONE, terms)?,
            Node::Less(a, b) => self.learn_order(b, a, U256::ZERO, terms)?,
            Node::Equal(a, b) if value => self.learn_equal(a, b, terms)?,
            Node::Equal(a, b) => {
                if let Some(word) = terms.value(b) {
                    let rest = self.range(a, terms).without(word).ok_or(Infeasible)?;
                    self.narrow(a, rest, terms)?;
                }
            }
            Node::Concat(..) => self.learn_bits(condition, U256::from(value), terms),
            _ => {}
        }
        if !self.literals.contains(&(condition, value)) {
            self.literals.push((condition, value));
        }
        Ok(())
    }

    /// Learns that `low + gap <= high`, in the integers.
    fn learn_order(
        &mut self,
        low: Term,
        high: Term,
        gap: U256,
        terms: &mut Terms,
    ) -> Result<(), Infeasible> {
        let least = self.range(low, terms).min;
        let greatest = self.range(high, terms).max;
        let least_high = least.checked_add(gap).ok_or(Infeasible)?;
        let greatest_low = greatest.checked_sub(gap).ok_or(Infeasible)?;
        self.narrow(high, Range::new(least_high, U256::MAX), terms)?;
        self.narrow(low, Range::new(U256::ZERO, greatest_low), terms)?;

        if terms.value(low).is_none() && terms.value(high).is_none() {
            let distance = terms.apply(Opcode::Sub, &[high, low]);
            self.narrow(distance, Range::new(gap, greatest - least), terms)?;
        }
        Ok(())
    }

    fn learn_equal(&mut self, a: Term, b: Term, terms: &mut Terms) -> Result<(), Infeasible> {
        let [range_a, range_b] = [a, b].map(|term| self.range(term, terms));
        self.narrow(a, range_b, terms)?;
        self.narrow(b, range_a, terms)?;
        match terms.value(b) {
            Some(word) => {
                self.replacements.insert(a, b);
                self.learn_bits(a, word, terms);
            }
            // The older term cannot contain the newer one.
            None => _ = self.replacements.insert(a.max(b), a.min(b)),
        }
        Ok(())
    }

    /// If `term` is a slice of an input, writes its value into that input.
    fn learn_bits(&mut self, term: Term, word: U256, terms: &mut Terms) {
        if let Node::Concat(U256::ZERO, ref slices) = *terms.node(term)
            && let [slice] = slices[..]
            && matches!(*terms.node(slice.source), Node::Input(..))
        {
            let known = self.replacements.get(&slice.source);
            let source = known.copied().unwrap_or(slice.source);
            let rest = terms.mask(source, !(low_mask(slice.width) << slice.from));
            let bits = terms.constant(((word >> slice.to) & low_mask(slice.width)) << slice.from);
            let replacement = terms.apply(Opcode::Or, &[rest, bits]);
            self.replacements.insert(slice.source, replacement);
        }
    }

    fn narrow(&mut self, term: Term, range: Range, terms: &mut Terms) -> Result<(), Infeasible> {
        let old = self.range(term, terms);
        let new = old.intersect(range).ok_or(Infeasible)?;
        if terms.value(term).is_some() {
            return Ok(());
        }
        self.ranges.insert(term, new);
        self.range_cache.insert(term, new);

        // A range of `x + c` is one of `x`, unless it then wraps around.
        let mut sum = terms.linear(term);
        let offset = std::mem::take(&mut sum.constant);
        let shifted = Range::new(new.min - offset, new.max - offset);
        if new != old && !offset.is_zero() && shifted.min <= shifted.max {
            let rest = terms.sum(sum);
            self.narrow(rest, shifted, terms)?;
        }
        Ok(())
    }
}
