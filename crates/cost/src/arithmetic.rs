//! The results of opcodes that depend on their operands alone: a sum where there is one, and otherwise an atom.

use ferrosol_ir::{Opcode, U256};
use ferrosol_target::word;

use crate::fact_lists::Facts;
use crate::facts::Prover;
use crate::words::{Key, Sum, Word};

impl Prover<'_> {
    pub(crate) fn compute(&mut self, opcode: Opcode, operands: &[Word], facts: Facts) -> Word {
        let a = operands[0];
        let b = operands.get(1).copied().unwrap_or_default();
        if opcode == Opcode::Add
            && (a.terms == 0 || b.terms == 0)
            && (a.constant + b.constant).abs() >> 64 == 0
        {
            return Word {
                constant: a.constant + b.constant,
                terms: a.terms | b.terms,
            };
        }
        let constants: Option<smallvec::SmallVec<[U256; 3]>> = operands
            .iter()
            .map(|&operand| self.words.as_constant(operand))
            .collect();
        if let Some(result) = constants.and_then(|constants| word::eval(opcode, &constants)) {
            return self.words.constant(result);
        }
        let (opcode, a, b) = match opcode {
            Opcode::Gt => (Opcode::Lt, b, a),
            Opcode::SGt => (Opcode::SLt, b, a),
            Opcode::AddMod | Opcode::MulMod => return self.words.unknown(),
            _ if opcode.commuted().is_some_and(|it| it == opcode)
                && self.words.as_constant(b).is_some() =>
            {
                (opcode, b, a)
            }
            _ => (opcode, a, b),
        };
        self.as_sum(opcode, a, b, facts).unwrap_or_else(|| {
            let bits = self.result_bits(opcode, a, b);
            self.words.keyed(Key::Result(opcode, [a, b]), bits)
        })
    }

    /// A constant operand of a commutative opcode is the first.
    fn as_sum(&mut self, opcode: Opcode, a: Word, b: Word, facts: Facts) -> Option<Word> {
        let power = |exponent: i128| {
            1_i64
                .checked_shl(exponent.try_into().ok()?)
                .filter(|&power| power > 0)
        };
        match (opcode, a.as_small(), b.as_small()) {
            (Opcode::Add, ..) => self.words.combined(a, 1, b, 1),
            (Opcode::Sub, ..) => self.words.combined(a, 1, b, -1),
            (Opcode::Not, ..) => self.words.combined(Word::small(-1), 1, a, -1),
            (Opcode::Mul, Some(factor), _) => {
                self.words
                    .combined(b, factor.try_into().ok()?, Word::ZERO, 0)
            }
            (Opcode::Shl, Some(shift), _) => self.words.combined(b, power(shift)?, Word::ZERO, 0),
            (Opcode::Shr, Some(shift), _) => self.exact_quotient(b, power(shift)?, facts),
            (Opcode::Div, _, Some(divisor @ 1..)) => {
                self.exact_quotient(a, divisor.try_into().ok()?, facts)
            }
            (Opcode::And, Some(mask @ -256..0), _) if mask.unsigned_abs().is_power_of_two() => {
                Some(self.aligned(b, -mask))
            }
            (Opcode::And, Some(mask @ 0..), _) if (mask + 1).unsigned_abs().is_power_of_two() => {
                let sum = self.words.sum(b);
                let is_within = self.is_modest(&sum, facts)
                    && (self.bits(&sum, facts) <= mask.count_ones()
                        || self.proves(&sum.negated().plus(mask), facts));
                (is_within && self.proves(&sum, facts)).then_some(b)
            }
            (Opcode::Eq, ..) if a.terms == b.terms => Some(Word::small((a == b).into())),
            _ => None,
        }
    }

    fn exact_quotient(&mut self, dividend: Word, divisor: i64, facts: Facts) -> Option<Word> {
        let sum = self.words.sum(dividend);
        let divides = sum.terms.iter().all(|term| term.1 % divisor == 0);
        (divides && self.is_modest(&sum, facts) && self.proves(&sum, facts)).then(|| {
            let terms = sum
                .terms
                .iter()
                .map(|term| (term.0, term.1 / divisor))
                .collect();
            self.words.word(Sum {
                constant: sum.constant.div_euclid(divisor.into()),
                terms,
            })
        })
    }

    /// Rounded down to a multiple of `unit`, a power of two.
    fn aligned(&mut self, word: Word, unit: i128) -> Word {
        if self
            .words
            .terms(word)
            .iter()
            .all(|term| i128::from(term.1) % unit == 0)
        {
            return word.plus(-word.constant.rem_euclid(unit));
        }
        let low_bits = Word {
            constant: word.constant.rem_euclid(unit),
            ..word
        };
        let padding = self
            .words
            .keyed(Key::Padding(low_bits, unit as u32), unit.ilog2());
        self.words
            .combined(word.plus(1 - unit), 1, padding, 1)
            .unwrap_or_else(|| self.words.unknown())
    }

    /// What holds on every way, since the atom is shared among them.
    fn result_bits(&self, opcode: Opcode, a: Word, b: Word) -> u32 {
        let bits = |word: Word| match self.words.as_constant(word) {
            Some(constant) => constant.bit_len() as u32,
            None if word.constant < 0 || self.words.terms(word).iter().any(|term| term.1 < 0) => {
                256
            }
            None => self.bits(&self.words.sum(word), Facts::NONE).min(256),
        };
        match opcode {
            Opcode::Lt | Opcode::SLt | Opcode::Eq | Opcode::IsZero => 1,
            Opcode::Byte => 8,
            Opcode::Clz => 9,
            Opcode::And | Opcode::Mod => bits(a).min(bits(b)),
            Opcode::Or | Opcode::Xor => bits(a).max(bits(b)),
            Opcode::Mul => (bits(a) + bits(b)).min(256),
            Opcode::Div => bits(a).saturating_sub(
                self.words
                    .as_constant(b)
                    .map_or(0, |_| bits(b).saturating_sub(1)),
            ),
            Opcode::Shr => {
                bits(b).saturating_sub(a.as_small().map_or(0, |shift| shift.clamp(0, 256) as u32))
            }
            _ => 256,
        }
    }
}
