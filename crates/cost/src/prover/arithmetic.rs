//! Evaluates pure opcodes on symbolic words. The result is a linear sum where there is one, and
//! otherwise an atom that remembers the operation.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::word;
use smallvec::SmallVec;

use super::Prover;
use super::fact_lists::Facts;
use super::sum::SumTerm;
use super::words::{AtomKey, LENGTH_BITS, WORD_BITS, Word};

impl Prover<'_> {
    /// Returns the result of an opcode that depends only on its operands, of which it has some.
    pub(crate) fn evaluate(&mut self, opcode: Opcode, operands: &[Word], facts: Facts) -> Word {
        let a = operands[0];
        let b = operands.get(1).copied().unwrap_or(Word::ZERO);

        // Adding a small offset is by far the most common operation, so it has a fast path.
        if opcode == Opcode::Add && (a.constant + b.constant).abs() >> u64::BITS == 0 {
            if let Some(offset) = a.as_small() {
                return b.plus(offset);
            }
            if let Some(offset) = b.as_small() {
                return a.plus(offset);
            }
        }

        let constants: Option<SmallVec<[U256; 3]>> = operands
            .iter()
            .map(|&operand| self.words.as_constant(operand))
            .collect();
        if let Some(result) = constants.and_then(|constants| word::eval(opcode, &constants)) {
            return self.words.constant(result);
        }

        // In the canonical form, comparisons are "less than" and a constant operand comes first.
        let is_commutative = opcode.commuted() == Some(opcode);
        let (opcode, a, b) = match opcode {
            Opcode::Gt => (Opcode::Lt, b, a),
            Opcode::SGt => (Opcode::SLt, b, a),
            // The key of an atom has no room for a third operand.
            Opcode::AddMod | Opcode::MulMod => return self.words.new_unknown(),
            _ if is_commutative && self.words.as_constant(b).is_some() => (opcode, b, a),
            _ => (opcode, a, b),
        };
        if let Some(result) = self.evaluate_linear(opcode, a, b, facts) {
            return result;
        }
        if let Some(field) = self.evaluate_field(opcode, a, b, facts) {
            return field;
        }
        let bits = self.result_bits(opcode, a, b);
        self.words
            .intern_atom(AtomKey::Operation(opcode, [a, b]), bits)
    }

    /// Returns the result of an operation in canonical form, if it is a linear sum.
    fn evaluate_linear(&mut self, opcode: Opcode, a: Word, b: Word, facts: Facts) -> Option<Word> {
        match (opcode, a.as_small(), b.as_small()) {
            (Opcode::Add, ..) => self.words.combined(a, 1, b, 1),
            (Opcode::Sub, ..) => self.words.combined(a, 1, b, -1),
            (Opcode::Not, ..) => self.words.combined(Word::small(-1), 1, a, -1),
            (Opcode::Mul, Some(factor), _) => self.multiply(b, factor.try_into().ok()?),
            (Opcode::Shl, Some(shift), _) => self.multiply(b, power_of_two(shift)?),
            (Opcode::Shr, Some(shift), _) => self.divide(b, power_of_two(shift)?, facts),
            (Opcode::Div, _, Some(divisor @ 1..)) => {
                self.divide(a, divisor.try_into().ok()?, facts)
            }
            // A mask such as `~31` clears up to eight low bits.
            (Opcode::And, Some(mask @ -256..0), _) if mask.unsigned_abs().is_power_of_two() => {
                Some(self.align_down(b, -mask))
            }
            // A mask such as `0xff` does nothing to a word that is within it.
            (Opcode::And, Some(mask @ 0..), _) if (mask + 1).unsigned_abs().is_power_of_two() => {
                self.is_within_mask(b, mask, facts).then_some(b)
            }
            (Opcode::Eq, ..) if a.terms == b.terms => Some(Word::small((a == b).into())),
            _ => None,
        }
    }

    /// The back end may extract some bits by `BYTE`, or by a shift to the left and one to the right.
    /// This evaluates those as the shift and the mask that they stand for.
    fn evaluate_field(&mut self, opcode: Opcode, a: Word, b: Word, facts: Facts) -> Option<Word> {
        let count = u32::from(u8::try_from(a.as_small()?).ok()?);
        let (mut source, shift, width) = match opcode {
            Opcode::Byte => (b, (WORD_BITS - 8).checked_sub(8 * count)?, 8),
            Opcode::Shr => {
                let (left_shift, source) = self.as_left_shift(b)?;
                (source, count.checked_sub(left_shift)?, WORD_BITS - count)
            }
            _ => return None,
        };
        if shift > 0 {
            source = self.evaluate(Opcode::Shr, &[Word::small(shift.into()), source], facts);
        }
        let mask = self.words.constant(word::low_mask(width as usize));
        Some(self.evaluate(Opcode::And, &[mask, source], facts))
    }

    /// Matches a left shift by a constant. Returns the number of bits and the word that is shifted.
    fn as_left_shift(&self, word: Word) -> Option<(u32, Word)> {
        if let Some((Opcode::Shl, [bits, source])) = self.words.as_operation(word) {
            return Some((bits.as_small()?.try_into().ok()?, source));
        }
        // A short shift has become a coefficient.
        let &[SumTerm { atom, coefficient }] = self.words.terms(word) else {
            return None;
        };
        let is_shift = word.constant == 0 && coefficient > 1 && coefficient.count_ones() == 1;
        is_shift.then_some((coefficient.trailing_zeros(), self.words.word_of(atom)?))
    }

    fn multiply(&mut self, word: Word, factor: i64) -> Option<Word> {
        self.words.combined(word, factor, Word::ZERO, 0)
    }

    /// Divides term by term, if the divisor divides every coefficient and the word is its sum.
    fn divide(&mut self, dividend: Word, divisor: i64, facts: Facts) -> Option<Word> {
        let mut sum = self.words.sum(dividend);
        let divides_terms = sum.terms.iter().all(|term| term.coefficient % divisor == 0);
        if !divides_terms || !self.is_narrow(&sum, facts) || !self.proves(&sum, facts) {
            return None;
        }
        sum.constant = sum.constant.div_euclid(divisor.into());
        for term in &mut sum.terms {
            term.coefficient /= divisor;
        }
        Some(self.words.intern(sum))
    }

    /// Whether a word is at most `mask`, which is one less than a power of two.
    fn is_within_mask(&self, word: Word, mask: i128, facts: Facts) -> bool {
        let sum = self.words.sum(word);
        if !self.is_narrow(&sum, facts) {
            return false;
        }
        let is_at_most_mask = self.bit_width(&sum, facts) <= mask.count_ones()
            || self.proves(&sum.negated().plus(mask), facts);
        is_at_most_mask && self.proves(&sum, facts)
    }

    /// Rounds a word down to a multiple of `unit`, which is a power of two.
    ///
    /// The result is `word - (unit - 1) + padding`, with an atom for the padding. So the usual
    /// `(length + 31) & ~31` becomes `length + padding`, which has no negative part.
    fn align_down(&mut self, word: Word, unit: i128) -> Word {
        let remainder = word.constant.rem_euclid(unit);
        let terms = self.words.terms(word);
        if terms
            .iter()
            .all(|term| i128::from(term.coefficient) % unit == 0)
        {
            return word.plus(-remainder);
        }
        // Words that are a multiple of the unit apart share their padding.
        let reduced = Word {
            constant: remainder,
            ..word
        };
        let padding = self
            .words
            .intern_atom(AtomKey::Padding(reduced, unit as u32), unit.ilog2());
        let aligned = self.words.combined(word.plus(1 - unit), 1, padding, 1);
        aligned.unwrap_or_else(|| self.words.new_unknown())
    }

    /// The width of an operation's result. It uses no facts, since all paths share the atom.
    fn result_bits(&self, opcode: Opcode, a: Word, b: Word) -> u32 {
        let bits = |word: Word| self.word_bits(word);
        match opcode {
            Opcode::Lt | Opcode::SLt | Opcode::Eq | Opcode::IsZero => 1,
            Opcode::Byte => 8,
            // The count goes up to 256 inclusive.
            Opcode::Clz => 9,
            Opcode::And | Opcode::Mod => bits(a).min(bits(b)),
            Opcode::Or | Opcode::Xor => bits(a).max(bits(b)),
            Opcode::Mul => (bits(a) + bits(b)).min(WORD_BITS),
            Opcode::Div => {
                let divisor_bits = self.words.as_constant(b).map_or(0, |_| bits(b));
                bits(a).saturating_sub(divisor_bits.saturating_sub(1))
            }
            Opcode::Shr => {
                let shift = a
                    .as_small()
                    .map_or(0, |shift| shift.clamp(0, WORD_BITS.into()));
                // Lengths in calldata are taken to have `LENGTH_BITS`, since a call with a longer one
                // reverts. The check that makes it revert must not look as if it could never fail.
                let is_length_check = shift == LENGTH_BITS.into();
                let remaining_bits = bits(b).saturating_sub(shift as u32);
                remaining_bits.max(is_length_check.into())
            }
            _ => WORD_BITS,
        }
    }

    /// The width that a word has on every path.
    fn word_bits(&self, word: Word) -> u32 {
        if let Some(constant) = self.words.as_constant(word) {
            return constant.bit_len() as u32;
        }
        if word.constant < 0 || self.words.terms(word).iter().any(SumTerm::is_negative) {
            return WORD_BITS;
        }
        self.bit_width(&self.words.sum(word), Facts::NONE)
            .min(WORD_BITS)
    }
}

/// Returns two to this power, if that fits a coefficient's type.
fn power_of_two(exponent: i128) -> Option<i64> {
    let power = 1_i64.checked_shl(exponent.try_into().ok()?)?;
    (power > 0).then_some(power)
}
