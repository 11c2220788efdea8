//! A local search for inputs that satisfy conditions.
//!
//! Each step takes a condition that fails, and pushes the value that it needs down one chain of
//! operands, to a new value for one input. See Niemetz, Preiner and Biere, "Propagation based local
//! search for bit-precise reasoning". Unlike the solver, it computes real hashes and products.

use fastrand::Rng;
use ferrosol_target::word::{is_negative, low_mask, magnitude};
use ferrosol_target::{Opcode, U256};

use super::model::{Assignment, Model};
use crate::term::{Node, Symbol, Term, Terms};

/// The search starts afresh after this many steps without a new best.
const PATIENCE: usize = 500;

pub(super) struct Search<'a> {
    pub terms: &'a Terms,
    pub conditions: &'a [Term],
    pub fixed: &'a [(Symbol, U256)],
    /// The values that every attempt starts with.
    pub defaults: &'a Assignment,
    pub random: &'a mut Rng,
}

impl Search<'_> {
    pub(super) fn run(&mut self, mut current: Assignment, steps: usize) -> Option<Assignment> {
        current.extend(self.defaults);
        let mut fewest = usize::MAX;
        let mut last_progress = 0;
        let mut step = 0;
        while step < steps {
            let mut model = Model::new(self.terms, &current, self.fixed);
            let failing = self.failing(&mut model);
            if failing.is_empty() {
                return Some(current);
            }
            if failing.len() < fewest {
                (fewest, last_progress) = (failing.len(), step);
            }
            if step > last_progress + PATIENCE {
                (current, fewest) = (self.defaults.clone(), usize::MAX);
                continue;
            }

            // A move that breaks more than it mends is taken now and then, to leave a local
            // minimum.
            let mut next = current.clone();
            while step < steps {
                step += 1;
                let condition = failing[self.random.usize(..failing.len())];
                let Some((input, value)) = self.propagate(condition, U256::ONE, &mut model) else {
                    continue;
                };
                next.clone_from(&current);
                next.insert(input, value);
                let count = self
                    .failing(&mut Model::new(self.terms, &next, self.fixed))
                    .len();
                let worsening = count.saturating_sub(failing.len()).min(4);
                if self.random.usize(..1 + 5 * worsening * worsening) == 0 {
                    break;
                }
            }
            current = next;
        }
        None
    }

    fn failing(&self, model: &mut Model) -> Vec<Term> {
        let conditions = self.conditions.iter().copied();
        conditions
            .filter(|&term| model.value(term).is_zero())
            .collect()
    }

    /// A new value for one input, which brings `term` to `target` or near it.
    fn propagate(&mut self, term: Term, target: U256, model: &mut Model) -> Option<(Term, U256)> {
        let wanted = !target.is_zero();
        let (operand, value) = match *self.terms.node(term) {
            Node::Constant(_) => return None,
            Node::Input(_, Some(argument)) if self.random.u8(..12) == 0 => (argument, self.any()),
            Node::Input(symbol, argument) => {
                return Some((model.owner(term, symbol, argument), target));
            }
            Node::Hash(ref data) => (self.choose(data.words())?, self.any()),
            Node::Not(inner) => (inner, U256::from(!wanted)),
            Node::All(ref conjuncts) => {
                let mut wrong = conjuncts.clone();
                wrong.retain(|&conjunct| model.value(conjunct).is_zero() == wanted);
                (self.choose(&wrong)?, U256::from(wanted))
            }
            Node::Equal(a, b) => {
                let (operand, other) = self.choose_side(a, b, model)?;
                match wanted {
                    true => (operand, other),
                    false => (operand, other + self.any().max(U256::ONE)),
                }
            }
            Node::Less(a, b) => {
                let (operand, other) = self.choose_side(a, b, model)?;
                let gap = U256::from(wanted);
                if (operand == a) == wanted {
                    (operand, self.at_most(other.checked_sub(gap)?))
                } else {
                    let least = other.checked_add(gap)?;
                    (
                        operand,
                        self.at_least(least, self.terms.possible_bits(operand)),
                    )
                }
            }
            Node::Overflows(a, b) => {
                let (operand, other) = self.choose_side(a, b, model)?;
                let limit = U256::MAX / other.max(U256::from(2));
                match wanted {
                    true => (operand, self.at_least(limit + U256::ONE, U256::MAX)),
                    false => (operand, self.at_most(limit)),
                }
            }
            Node::Concat(_, ref slices) => {
                let wrong_bits = model.value(term) ^ target;
                let mut wrong = slices.clone();
                wrong.retain(|slice| !(slice.place(U256::MAX) & wrong_bits).is_zero());
                let slice = self.random.choice(wrong)?;
                let flipped = ((wrong_bits >> slice.to) & low_mask(slice.width)) << slice.from;
                (slice.source, model.value(slice.source) ^ flipped)
            }
            Node::Sum(ref sum) => {
                let &(part, factor) = self.random.choice(&sum.parts)?;
                let missing = target - model.value(term);
                let change = self.divide(magnitude(missing), magnitude(factor))?;
                match is_negative(missing) == is_negative(factor) {
                    true => (part, model.value(part) + change),
                    false => (part, model.value(part) - change),
                }
            }
            Node::Operation(opcode, ref operands) => {
                let operand = self.choose(operands)?;
                let values: Vec<U256> = operands.iter().map(|&t| model.value(t)).collect();
                let is_first = operand == operands[0];
                let inverse = self.invert(opcode, &values, is_first, target);
                (operand, inverse.unwrap_or_else(|| self.any()))
            }
        };
        self.propagate(operand, value, model)
    }

    /// A value for the first or the second operand with which the result is about `target`.
    fn invert(
        &mut self,
        opcode: Opcode,
        values: &[U256],
        is_first: bool,
        target: U256,
    ) -> Option<U256> {
        let &[a, b] = values else {
            return None;
        };
        let (own, other) = if is_first { (a, b) } else { (b, a) };
        match (opcode, is_first) {
            (Opcode::Mul, _) if target.is_zero() => Some(target),
            (Opcode::Mul, _) => self.divide(target, other).filter(|word| !word.is_zero()),
            (Opcode::Div | Opcode::SDiv, true) => {
                let remainder = self.at_most(b.checked_sub(U256::ONE)?);
                target.checked_mul(b)?.checked_add(remainder)
            }
            (Opcode::Div | Opcode::SDiv, false) => self.divide(a, target).filter(|w| !w.is_zero()),
            (Opcode::Mod, true) => Some(a - a.checked_rem(b)? + target),
            (Opcode::And, _) => Some((own & !other) | target),
            (Opcode::Or, _) => Some(target),
            (Opcode::Xor, _) => Some(target ^ other),
            (Opcode::Shl, false) => Some(target >> a),
            (Opcode::Shr | Opcode::Sar, false) => Some(target << a),
            (Opcode::Shl | Opcode::Shr | Opcode::Sar | Opcode::Byte, true) => {
                Some(U256::from(self.random.u8(..) >> self.random.u8(..8)))
            }
            (Opcode::SignExtend, false) => Some(target),
            (Opcode::SLt, _) => {
                let distance = self.any() + U256::from(!target.is_zero());
                Some(if is_first == target.is_zero() {
                    other + distance
                } else {
                    other - distance
                })
            }
            _ => None,
        }
    }

    /// A quotient that is rounded either way.
    fn divide(&mut self, dividend: U256, divisor: U256) -> Option<U256> {
        let quotient = dividend.checked_div(divisor)?;
        let rounds_up = quotient * divisor != dividend && self.random.bool();
        Some(quotient + U256::from(rounds_up))
    }

    /// One of these terms that is not constant.
    fn choose(&mut self, operands: &[Term]) -> Option<Term> {
        let mut unknown = operands.to_vec();
        unknown.retain(|&term| self.terms.value(term).is_none());
        self.random.choice(unknown)
    }

    /// The operand to change, and the value of the other.
    fn choose_side(&mut self, a: Term, b: Term, model: &mut Model) -> Option<(Term, U256)> {
        let operand = self.choose(&[a, b])?;
        Some((operand, model.value(if operand == a { b } else { a })))
    }

    /// Mostly a small number, since those overflow no check.
    fn any(&mut self) -> U256 {
        let most = [2, 8, 24, 64, 64, 256][self.random.usize(..6)];
        self.with_bits_up_to(most)
    }

    fn with_bits_up_to(&mut self, most: usize) -> U256 {
        let limbs = [(); 4].map(|()| self.random.u64(..));
        U256::from_limbs(limbs) & low_mask(self.random.usize(..=most))
    }

    fn at_most(&mut self, limit: U256) -> U256 {
        match self.random.u8(..4) {
            0 => limit,
            1 => self.any().min(limit),
            _ => self.with_bits_up_to(limit.bit_len()).min(limit),
        }
    }

    fn at_least(&mut self, least: U256, greatest: U256) -> U256 {
        let extra = match self.random.u8(..3) {
            0 => U256::ZERO,
            1 => self.with_bits_up_to(least.bit_len()),
            _ => self.any(),
        };
        least.saturating_add(extra).min(greatest.max(least))
    }
}
