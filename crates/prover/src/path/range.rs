//! Unsigned intervals of terms.

use ferrosol_target::word::{is_negative, low_mask, magnitude};
use ferrosol_target::{Opcode, U256};

use super::Path;
use crate::term::{Linear, Node, Term, Terms};

/// The words from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: U256,
    pub max: U256,
}

impl Range {
    const FULL: Range = Range::new(U256::ZERO, U256::MAX);

    pub(crate) const fn new(min: U256, max: U256) -> Range {
        Range { min, max }
    }

    pub(super) fn only(word: U256) -> Range {
        Range::new(word, word)
    }

    pub(crate) fn contains(self, word: U256) -> bool {
        self.min <= word && word <= self.max
    }

    pub(super) fn intersect(self, other: Range) -> Option<Range> {
        let both = Range::new(self.min.max(other.min), self.max.min(other.max));
        (both.min <= both.max).then_some(both)
    }

    /// The least range that has all words of this one but `word`.
    pub(super) fn without(self, word: U256) -> Option<Range> {
        match (word == self.min, word == self.max) {
            (true, true) => None,
            (true, false) => Some(Range::new(word + U256::ONE, self.max)),
            (false, true) => Some(Range::new(self.min, word - U256::ONE)),
            (false, false) => Some(self),
        }
    }

    fn of_condition(always: bool, never: bool) -> Range {
        Range::new(U256::from(always), U256::from(always || !never))
    }
}

impl Path {
    pub(crate) fn range(&mut self, term: Term, terms: &Terms) -> Range {
        if let Some(word) = terms.value(term) {
            return Range::only(word);
        }
        if let Some(&range) = self.range_cache.get(&term) {
            return range;
        }
        let mut range = self.range_from_operands(&terms.node(term), terms);
        let by_bits = Range::new(U256::ZERO, terms.possible_bits(term));
        for other in [Some(&by_bits), self.ranges.get(&term)]
            .into_iter()
            .flatten()
        {
            // If they have no word in common then the path is infeasible, and any range is right.
            range = range.intersect(*other).unwrap_or(*other);
        }
        self.range_cache.insert(term, range);
        range
    }

    fn range_from_operands(&mut self, node: &Node, terms: &Terms) -> Range {
        match *node {
            Node::Concat(constant, ref slices) => {
                let mut total = Range::only(constant);
                for slice in slices {
                    let source = self.range(slice.source, terms);
                    let top = slice.from + slice.width;
                    // The slice grows with its source while the bits above it stay the same.
                    if source.min >> top == source.max >> top {
                        total.min |= slice.place(source.min);
                        total.max |= slice.place(source.max);
                    } else {
                        total.max |= low_mask(slice.width) << slice.to;
                    }
                }
                total
            }
            Node::Sum(ref sum) => self.range_of_sum(sum, terms).unwrap_or(Range::FULL),
            Node::Operation(opcode, ref operands) if operands.len() == 2 => {
                let [a, b] = [operands[0], operands[1]].map(|term| self.range(term, terms));
                range_of_operation(opcode, a, b).unwrap_or(Range::FULL)
            }
            Node::Less(a, b) => {
                let [a, b] = [a, b].map(|term| self.range(term, terms));
                Range::of_condition(a.max < b.min, a.min >= b.max)
            }
            Node::Equal(a, b) => {
                let [a, b] = [a, b].map(|term| self.range(term, terms));
                Range::of_condition(false, a.intersect(b).is_none())
            }
            Node::Overflows(a, b) => {
                let [a, b] = [a, b].map(|term| self.range(term, terms));
                let fits = |a: U256, b: U256| a.checked_mul(b).is_some();
                Range::of_condition(!fits(a.min, b.min), fits(a.max, b.max))
            }
            _ => Range::FULL,
        }
    }

    /// The range of a sum, unless its values reach across zero.
    fn range_of_sum(&mut self, sum: &Linear, terms: &Terms) -> Option<Range> {
        let mut least = sum.constant;
        let mut spread = U256::ZERO;
        for &(term, factor) in &sum.parts {
            let range = self.range(term, terms);
            least += factor
                * if is_negative(factor) {
                    range.max
                } else {
                    range.min
                };
            spread = spread.checked_add((range.max - range.min).checked_mul(magnitude(factor))?)?;
        }
        Some(Range::new(least, least.checked_add(spread)?))
    }
}

fn range_of_operation(opcode: Opcode, a: Range, b: Range) -> Option<Range> {
    Some(match opcode {
        Opcode::Mul => Range::new(a.min * b.min, a.max.checked_mul(b.max)?),
        Opcode::Div if b.min.is_zero() => Range::new(U256::ZERO, a.max),
        Opcode::Div => Range::new(a.min / b.max, a.max / b.min),
        Opcode::Mod => Range::new(U256::ZERO, a.max.min(b.max.saturating_sub(U256::ONE))),
        Opcode::And => Range::new(U256::ZERO, a.max.min(b.max)),
        Opcode::Or => Range::new(a.min.max(b.min), low_mask(a.max.max(b.max).bit_len())),
        Opcode::Xor => Range::new(U256::ZERO, low_mask(a.max.max(b.max).bit_len())),
        Opcode::Shr => Range::new(U256::ZERO, b.max),
        _ => return None,
    })
}
