//! Rewrites terms with the facts of a path.

use ferrosol_target::word::{is_negative, low_mask, sign_extend};
use ferrosol_target::{Opcode, U256};

use super::Path;
use crate::term::{Linear, Node, Slice, Term, Terms, unsigned};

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
        // A word that is zero or one is spelt as its lowest bit, which is a condition.
        if terms.is_condition(term) || self.range(simplified, terms).max == U256::ONE {
            simplified = terms.extract(simplified, 0, 1);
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
                terms.is_zero(inner)
            }
            Node::All(conjuncts) => {
                let mut known = Vec::new();
                for &conjunct in conjuncts {
                    let conjunct = self.look_up(conjunct, terms);
                    known.push(terms.is_nonzero(conjunct));
                }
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
                terms.is_zero(inner)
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
                .or_else(|| self.divide_limit(a, b, terms))
                .or_else(|| self.compare_integers(Opcode::Lt, a, b, terms)),
            Node::Equal(..) => self.without_division(term, terms),
            Node::Operation(Opcode::SignExtend, ref operands) => {
                let sign_bit = 8 * terms.value(operands[0])?.to::<usize>() + 7;
                let is_positive = self.range(operands[1], terms).max.bit_len() <= sign_bit;
                is_positive.then(|| self.simplify(operands[1], terms))
            }
            Node::Operation(Opcode::Or | Opcode::Xor, ref operands) => {
                let [a, b] = [operands[0], operands[1]].map(|operand| {
                    let used = self.range(operand, terms).max.bit_len();
                    terms.extract(operand, 0, used)
                });
                let joined = terms.join(a, b)?;
                let (constant, slices) = terms.slices(joined);
                self.trim_slices(constant, &slices, terms)
            }
            Node::Operation(opcode, ref operands) => {
                let unsigned = unsigned(opcode)?;
                if opcode == Opcode::SLt
                    && let Some(less) =
                        self.compare_integers(opcode, operands[0], operands[1], terms)
                {
                    return Some(less);
                }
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
            && slice.width > 1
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
            let mut source = slice.source;
            if slice.from + slice.width < used {
                source = self.low_bits_of_sum(source, slice.from + slice.width, terms);
            }
            let bits = terms.extract(source, slice.from, width);
            let bits = match slices.len() {
                1 if slice.to == 0 => bits,
                _ => self.look_up(bits, terms),
            };
            let placed = terms.move_bits(bits, 0, width, slice.to);
            word = terms.apply(Opcode::Or, &[word, placed]);
        }
        Some(word)
    }

    /// A word with the same `width` low bits. Those of a sum depend only on those of its parts.
    fn low_bits_of_sum(&mut self, term: Term, width: usize, terms: &mut Terms) -> Term {
        let Node::Sum(sum) = &*terms.node(term) else {
            return term;
        };
        let mut reduced = Linear::constant(sign_extend(width, sum.constant));
        for &(part, factor) in &sum.parts {
            let low = terms.extract(part, 0, width);
            let low = self.simplify(low, terms);
            reduced.add(&terms.linear(low), sign_extend(width, factor));
        }
        terms.sum(reduced)
    }

    fn without_division(&mut self, condition: Term, terms: &mut Terms) -> Option<Term> {
        let (divisor, meaning) = terms.as_overflow_test(condition)?;
        (!self.range(divisor, terms).min.is_zero()).then_some(meaning)
    }
}
