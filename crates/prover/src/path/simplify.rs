//! Rewrites terms with the facts of a path.

use ferrosol_target::word::{is_negative, low_mask};
use ferrosol_target::{Opcode, U256};

use super::Path;
use crate::term::{Node, Slice, Term, Terms, unsigned};

impl Path {
    /// A term that has the same value wherever the path's conditions hold.
    pub(crate) fn simplify(&mut self, term: Term, terms: &mut Terms) -> Term {
        if terms.value(term).is_some() {
            return term;
        }
        if let Some(&simplified) = self.simplified.get(&term) {
            return simplified;
        }
        let mut simplified = self.constant_or_self(term, terms);
        if simplified == term {
            let rebuilt = self.simplify_operands(term, terms);
            simplified = self.look_up(rebuilt, terms);
        }
        self.simplified.insert(term, simplified);
        simplified
    }

    fn constant_or_self(&mut self, term: Term, terms: &mut Terms) -> Term {
        let range = self.range(term, terms);
        if range.min == range.max {
            return terms.constant(range.min);
        }
        term
    }

    /// Applies what is known of the term as a whole.
    fn look_up(&mut self, term: Term, terms: &mut Terms) -> Term {
        let term = self.constant_or_self(term, terms);
        match &*terms.node(term) {
            // The normal form of a comparison can be made of conditions that are new.
            Node::Not(inner) => {
                let inner = self.look_up(*inner, terms);
                terms.not(inner)
            }
            Node::All(conjuncts) => {
                let known = conjuncts.iter().map(|&inner| self.look_up(inner, terms));
                let known: Vec<Term> = known.collect();
                if known == *conjuncts {
                    return term;
                }
                let all = terms.all(&known);
                self.constant_or_self(all, terms)
            }
            _ => self.replacements.get(&term).copied().unwrap_or(term),
        }
    }

    /// Simplifies a term without what is known of the term as a whole.
    pub(super) fn simplify_operands(&mut self, term: Term, terms: &mut Terms) -> Term {
        let node = terms.node(term);
        let old = node.operands();
        let new: Vec<Term> = old.iter().map(|&old| self.simplify(old, terms)).collect();
        let mut rebuilt = term;
        if new != old {
            rebuilt = terms.rebuild(&node, &new);
        }
        match *terms.node(rebuilt) {
            Node::Not(inner) if rebuilt != term => {
                let inner = self.apply_rules(inner, terms).unwrap_or(inner);
                terms.not(inner)
            }
            _ => self.apply_rules(rebuilt, terms).unwrap_or(rebuilt),
        }
    }

    /// The rules that need the ranges of operands.
    fn apply_rules(&mut self, term: Term, terms: &mut Terms) -> Option<Term> {
        match *terms.node(term) {
            Node::Concat(constant, ref slices) => self.trim_slices(constant, slices, terms),
            Node::Less(a, b) => self
                .without_division(term, terms)
                .or_else(|| self.less_in_integers(a, b, terms)),
            Node::Equal(..) => self.without_division(term, terms),
            Node::Operation(Opcode::SignExtend, ref operands) => {
                let sign_bit = 8 * terms.value(operands[0])?.to::<usize>() + 7;
                let is_positive = self.range(operands[1], terms).max.bit_len() <= sign_bit;
                is_positive.then_some(operands[1])
            }
            Node::Operation(opcode, ref operands) => {
                let unsigned = unsigned(opcode)?;
                let mut ranges = operands.iter().map(|&operand| self.range(operand, terms));
                if ranges.any(|range| is_negative(range.max)) {
                    return None;
                }
                let result = terms.apply(unsigned, operands);
                Some(self.simplify(result, terms))
            }
            _ => None,
        }
    }

    /// Drops masks that clear no bit, and bits that are zero.
    fn trim_slices(&mut self, constant: U256, slices: &[Slice], terms: &mut Terms) -> Option<Term> {
        if let [slice] = slices
            && slice.from == 0
            && self.range(slice.source, terms).max <= low_mask(slice.width)
        {
            let shift = terms.number(slice.to);
            let shifted = terms.apply(Opcode::Shl, &[shift, slice.source]);
            if constant.is_zero() {
                return Some(shifted);
            }
        }

        let mut word = terms.constant(constant);
        for slice in slices {
            let used = self.range(slice.source, terms).max.bit_len();
            let width = slice.width.min(used.saturating_sub(slice.from));
            let bits = terms.extract(slice.source, slice.from, width);
            let bits = match slices.len() {
                1 if slice.to == 0 => bits,
                _ => self.look_up(bits, terms),
            };
            let placed = terms.move_bits(bits, 0, width, slice.to);
            word = terms.apply(Opcode::Or, &[word, placed]);
        }
        Some(word)
    }

    fn without_division(&mut self, condition: Term, terms: &mut Terms) -> Option<Term> {
        let (divisor, meaning) = terms.as_overflow_test(condition)?;
        (!self.range(divisor, terms).min.is_zero()).then_some(meaning)
    }

    /// Where neither side of a comparison wraps around, common parts cancel.
    fn less_in_integers(&mut self, a: Term, b: Term, terms: &mut Terms) -> Option<Term> {
        let sides = [a, b].map(|side| terms.linear(side));
        let is_plain = |index: usize| match sides[index].parts[..] {
            [] => true,
            [(_, factor)] => factor == U256::ONE && sides[index].constant.is_zero(),
            _ => false,
        };
        if is_plain(0) && is_plain(1) {
            return None;
        }
        // Small numbers keep their signs when one side is subtracted from the other.
        let is_small = |word: U256| magnitude_bits(word) < 254;
        for side in &sides {
            let are_small = is_small(side.constant) && side.parts.iter().all(|p| is_small(p.1));
            if !are_small || !self.never_wraps(side, terms) {
                return None;
            }
        }
        let [left, right] = terms.difference(a, b).split_by_sign();
        if !self.never_wraps(&left, terms) || !self.never_wraps(&right, terms) {
            return None;
        }
        let operands = [left, right].map(|side| terms.sum(side));
        Some(terms.apply(Opcode::Lt, &operands))
    }
}

fn magnitude_bits(word: U256) -> usize {
    ferrosol_target::word::magnitude(word).bit_len()
}
