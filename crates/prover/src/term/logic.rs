//! The normal forms of conditions.

use ferrosol_target::word::{is_negative, low_mask};
use ferrosol_target::{Opcode, U256};

use super::{Linear, Node, Term, Terms};

impl Terms {
    pub(crate) fn is_zero(&mut self, term: Term) -> Term {
        self.apply(Opcode::Eq, &[term, Term::ZERO])
    }

    /// The condition that a word is not zero.
    pub(crate) fn is_nonzero(&mut self, term: Term) -> Term {
        let is_zero = self.is_zero(term);
        self.not(is_zero)
    }

    /// The negation of a condition.
    pub(crate) fn not(&mut self, condition: Term) -> Term {
        match *self.node(condition) {
            Node::Constant(word) => Term::from_bool(word.is_zero()),
            Node::Not(inner) => inner,
            _ => self.intern(Node::Not(condition)),
        }
    }

    pub(crate) fn all(&mut self, conditions: &[Term]) -> Term {
        let mut flat = Vec::new();
        for &condition in conditions {
            match &*self.node(condition) {
                Node::All(inner) => flat.extend(inner),
                _ if condition == Term::ZERO => return Term::ZERO,
                _ if condition == Term::ONE => {}
                _ => flat.push(condition),
            }
        }
        flat.sort_unstable();
        flat.dedup();

        for &condition in &flat {
            if matches!(*self.node(condition), Node::Not(inner) if flat.contains(&inner)) {
                return Term::ZERO;
            }
        }
        if let Some(simpler) = self.with_overflow_check(&flat) {
            return self.all(&simpler);
        }
        match flat[..] {
            [] => Term::ONE,
            [only] => only,
            _ => self.intern(Node::All(flat)),
        }
    }

    pub(crate) fn any(&mut self, conditions: &[Term]) -> Term {
        let negated: Vec<Term> = conditions.iter().map(|&term| self.not(term)).collect();
        let none = self.all(&negated);
        self.not(none)
    }

    /// Replaces `x != 0` and a test that then means "`x * y` overflows" by that one condition.
    fn with_overflow_check(&mut self, conjuncts: &[Term]) -> Option<Vec<Term>> {
        for &conjunct in conjuncts {
            let Some((divisor, meaning)) = self.as_overflow_test(conjunct) else {
                continue;
            };
            let guard = self.is_nonzero(divisor);
            if conjuncts.contains(&guard) {
                // A product that overflows has no factor that is zero.
                let is_implied = self.as_product_check(conjunct, true).is_some();
                let mut simpler = conjuncts.to_vec();
                simpler.retain(|&other| other != conjunct && !(is_implied && other == guard));
                simpler.push(meaning);
                return Some(simpler);
            }
        }
        None
    }

    /// If a condition tests a product by a division, returns the divisor, and what the condition
    /// means where that is not zero.
    pub(crate) fn as_overflow_test(&mut self, condition: Term) -> Option<(Term, Term)> {
        for overflows in [true, false] {
            if let Some((x, y)) = self.as_product_check(condition, overflows) {
                let test = self.overflows(x, y);
                return Some((x, if overflows { test } else { self.not(test) }));
            }
        }
        None
    }

    /// Finds `x` and `y` such that, unless `x` is zero, the condition holds exactly if `x * y`
    /// overflows, or exactly if it does not.
    fn as_product_check(&mut self, condition: Term, overflows: bool) -> Option<(Term, Term)> {
        match *self.node(condition) {
            Node::Not(inner) => self.as_product_check(inner, !overflows),
            // MAX / x < y, or x * y / x < y
            Node::Less(quotient, y) if overflows => {
                let (dividend, x) = self.as_quotient(quotient)?;
                let is_check = self.value(dividend) == Some(U256::MAX)
                    || self.apply(Opcode::Mul, &[x, y]) == dividend;
                is_check.then_some((x, y))
            }
            // x * y / x == y
            Node::Equal(a, b) if !overflows => {
                for (quotient, _) in self.difference(a, b).parts {
                    let Some((product, x)) = self.as_quotient(quotient) else {
                        continue;
                    };
                    for (left, right) in [(a, b), (b, a)] {
                        let rest = self.apply(Opcode::Sub, &[left, quotient]);
                        let y = self.apply(Opcode::Sub, &[right, rest]);
                        if self.apply(Opcode::Mul, &[x, y]) == product {
                            return Some((x, y));
                        }
                    }
                }
                None
            }
            _ => None,
        }
    }

    fn as_quotient(&self, term: Term) -> Option<(Term, Term)> {
        match &*self.node(term) {
            Node::Operation(Opcode::Div, operands) => Some((operands[0], operands[1])),
            _ => None,
        }
    }

    pub(crate) fn overflows(&mut self, a: Term, b: Term) -> Term {
        let greatest = self.possible_bits(a).checked_mul(self.possible_bits(b));
        if greatest.is_some() {
            return Term::ZERO;
        }
        for (factor, other) in [(a, b), (b, a)] {
            if let Some(factor) = self.value(factor) {
                let limit = self.constant(U256::MAX / factor);
                return self.apply(Opcode::Lt, &[limit, other]);
            }
        }
        self.intern(Node::Overflows(a.min(b), a.max(b)))
    }

    pub(super) fn equal(&mut self, a: Term, b: Term) -> Term {
        let mut difference = self.difference(a, b);
        let Some(&(_, first_factor)) = difference.parts.first() else {
            return Term::from_bool(difference.constant.is_zero());
        };
        if let Some((condition, value)) = self.cancel_hashes(&difference, U256::ZERO) {
            return if value.is_zero() {
                condition
            } else {
                Term::ZERO
            };
        }
        for (word, other) in [(a, b), (b, a)] {
            // A word that equals its own test for zero is a clean Boolean.
            if self.is_condition(other)
                && !self.is_condition(word)
                && self.value(other).is_none()
                && self.is_nonzero(word) == other
            {
                let two = self.number(2);
                return self.apply(Opcode::Lt, &[word, two]);
            }
        }
        let is_concat = |term| matches!(*self.node(term), Node::Concat(..));
        if is_concat(a)
            && is_concat(b)
            && let Some(condition) = self.equal_by_slices(a, b)
        {
            return condition;
        }
        if is_negative(first_factor) {
            difference = self.difference(b, a);
        }

        // The constant goes to the right, and so do the parts that are subtracted.
        let constant = std::mem::take(&mut difference.constant);
        let [left, mut right] = difference.split_by_sign();
        right.constant = constant.wrapping_neg();
        let [left, right] = [left, right].map(|side| self.sum(side));
        if let Some(word) = self.value(right) {
            return self.equal_to_constant(left, word);
        }
        if let Some(condition) = self.equal_by_slices(left, right) {
            return condition;
        }

        self.comparison(Node::Equal(left, right))
    }

    /// Interns a comparison, unless it checks a product with a constant and so is a plain bound.
    fn comparison(&mut self, node: Node) -> Term {
        let condition = self.intern(node);
        match self.as_overflow_test(condition) {
            Some((divisor, meaning)) if self.value(divisor).is_some() => meaning,
            _ => condition,
        }
    }

    fn equal_to_constant(&mut self, term: Term, word: U256) -> Term {
        if !(word & !self.possible_bits(term)).is_zero() {
            return Term::ZERO;
        }
        if self.is_condition(term) {
            return if word.is_zero() { self.not(term) } else { term };
        }
        match &*self.node(term) {
            Node::Operation(Opcode::Xor, operands) if word.is_zero() => {
                return self.apply(Opcode::Eq, operands);
            }
            Node::Operation(Opcode::Or, operands) if word.is_zero() => {
                let both = [operands[0], operands[1]].map(|operand| self.is_zero(operand));
                return self.all(&both);
            }
            // A product with a condition cannot wrap, so it is zero only if a factor is.
            Node::Operation(Opcode::Mul, operands)
                if word.is_zero() && operands.iter().any(|&factor| self.is_condition(factor)) =>
            {
                let either = [operands[0], operands[1]].map(|factor| self.is_zero(factor));
                return self.any(&either);
            }
            Node::Concat(constant, slices) => {
                if let [slice] = slices[..]
                    && (slice.to, *constant) == (0, U256::ZERO)
                {
                    // That the high bits are zero is a bound on the source.
                    let top = self.possible_bits(slice.source).bit_len();
                    if word.is_zero() && slice.from + slice.width >= top {
                        let limit = self.constant(U256::ONE << slice.from);
                        return self.apply(Opcode::Lt, &[slice.source, limit]);
                    }
                } else {
                    let mut rest = word;
                    let mut conditions = Vec::new();
                    for slice in slices {
                        let bits = self.extract(slice.source, slice.from, slice.width);
                        let wanted = self.constant((word >> slice.to) & low_mask(slice.width));
                        conditions.push(self.apply(Opcode::Eq, &[bits, wanted]));
                        rest &= !slice.place(U256::MAX);
                    }
                    conditions.push(Term::from_bool(rest == *constant));
                    return self.all(&conditions);
                }
            }
            _ => {}
        }
        let constant = self.constant(word);
        self.intern(Node::Equal(term, constant))
    }

    /// Compares two words part by part, if they have a part in common or are both shifted.
    fn equal_by_slices(&mut self, a: Term, b: Term) -> Option<Term> {
        let is_concat = |term| matches!(*self.node(term), Node::Concat(..));
        if !is_concat(a) && !is_concat(b) {
            return None;
        }
        let mut cuts = vec![0, 256];
        for slice in [a, b].into_iter().flat_map(|term| self.slices(term).1) {
            cuts.extend([slice.to, slice.to + slice.width]);
        }
        cuts.sort_unstable();
        cuts.dedup();

        let mut pairs = Vec::new();
        for cut in cuts.windows(2) {
            pairs.push([a, b].map(|term| self.extract(term, cut[0], cut[1] - cut[0])));
        }
        let has_common_part = pairs
            .iter()
            .enumerate()
            .any(|(index, &[a, b])| a == b && (index == 0 || a != Term::ZERO));
        if !has_common_part {
            return None;
        }
        let conditions: Vec<Term> = pairs
            .iter()
            .map(|pair| self.apply(Opcode::Eq, pair))
            .collect();
        Some(self.all(&conditions))
    }

    /// The six pairs `(x, y)` for which `x < y` means the same as `a < b`.
    ///
    /// The words `b`, `not(a)` and `a - b` add up to -1. Their sum carries exactly if `a < b`, and
    /// exactly if the sum of any two of them does. So this one rule equates `a + b < a`, `a + b <
    /// b` and `not(a) < b`, as well as `a < a - b` and `a < b`.
    pub(crate) fn forms_of_less(&mut self, a: Term, b: Term) -> [(Term, Term); 6] {
        let words = [b, self.complement(a), self.apply(Opcode::Sub, &[a, b])];
        let complements = [self.complement(b), a, self.complement(words[2])];
        [(1, 0), (0, 1), (0, 2), (2, 0), (1, 2), (2, 1)].map(|(x, y)| (complements[x], words[y]))
    }

    pub(super) fn less(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            return Term::ZERO;
        }
        let forms = self.forms_of_less(a, b);
        let simplest = forms.into_iter().min_by_key(|&(x, y)| {
            let [x_size, y_size] = [x, y].map(|term| complexity(&self.linear(term)));
            (x_size + y_size, x, y)
        });
        let (a, b) = simplest.expect("there are six forms");

        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => Term::from_bool(a < b),
            (Some(U256::MAX), None) => Term::ZERO,
            (Some(low), None) => {
                let is_at_most = self.below(b, low + U256::ONE);
                self.not(is_at_most)
            }
            (None, Some(limit)) => self.below(a, limit),
            (None, None) => self.comparison(Node::Less(a, b)),
        }
    }

    fn below(&mut self, term: Term, limit: U256) -> Term {
        if limit.is_zero() || self.possible_bits(term) < limit {
            return Term::from_bool(!limit.is_zero());
        }
        let constant = self.constant(limit);
        if let Node::Operation(Opcode::Or, operands) = &*self.node(term)
            && limit.is_power_of_two()
        {
            let both = [operands[0], operands[1]]
                .map(|operand| self.apply(Opcode::Lt, &[operand, constant]));
            return self.all(&both);
        }
        match limit {
            U256::ONE => self.is_zero(term),
            U256::MAX => {
                let is_greatest = self.apply(Opcode::Eq, &[term, constant]);
                self.not(is_greatest)
            }
            _ => self.intern(Node::Less(term, constant)),
        }
    }
}

/// Orders sums by their number of parts, then of subtractions, and then of added constants.
fn complexity(sum: &Linear) -> usize {
    let subtractions = sum.parts.iter().filter(|part| is_negative(part.1)).count();
    let has_offset = !sum.parts.is_empty() && !sum.constant.is_zero();
    1024 * sum.parts.len() + 4 * subtractions + usize::from(has_offset)
}
