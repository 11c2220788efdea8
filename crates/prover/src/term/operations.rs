//! The EVM's pure opcodes on terms.

use ferrosol_target::word::{eval, is_negative};
use ferrosol_target::{Opcode, U256};

use super::{Node, Term, Terms};

impl Terms {
    /// The result of an opcode that depends only on its operands, the top of the stack first.
    pub(crate) fn apply(&mut self, opcode: Opcode, operands: &[Term]) -> Term {
        let mut key = [Term::ZERO; 3];
        key[..operands.len()].copy_from_slice(operands);
        if let Some(&result) = self.results.get(&(opcode, key)) {
            return result;
        }

        let values: Option<Vec<U256>> = operands.iter().map(|&term| self.value(term)).collect();
        let result = match values.and_then(|values| eval(opcode, &values)) {
            Some(word) => self.constant(word),
            None => match self.normal_form(opcode, key[0], key[1]) {
                Some(result) => result,
                None => self.operation(opcode, operands),
            },
        };
        self.results.insert((opcode, key), result);
        result
    }

    fn operation(&mut self, opcode: Opcode, operands: &[Term]) -> Term {
        let mut operands = operands.to_vec();
        let is_modular = matches!(opcode, Opcode::AddMod | Opcode::MulMod);
        if is_modular || opcode.commuted() == Some(opcode) {
            operands[..2].sort_unstable();
        }
        self.intern(Node::Operation(opcode, operands))
    }

    fn normal_form(&mut self, opcode: Opcode, a: Term, b: Term) -> Option<Term> {
        let count = self.value(a).map(|word| word.min(U256::from(256)).to());
        match opcode {
            Opcode::Add => Some(self.add_multiple(a, b, U256::ONE)),
            Opcode::Sub => Some(self.add_multiple(a, b, U256::MAX)),
            Opcode::Not => Some(self.complement(a)),
            Opcode::Lt => Some(self.less(a, b)),
            Opcode::Gt => Some(self.apply(Opcode::Lt, &[b, a])),
            Opcode::SGt => Some(self.apply(Opcode::SLt, &[b, a])),
            Opcode::Eq => Some(self.equal(a, b)),
            Opcode::IsZero => Some(self.is_zero(a)),
            Opcode::Mul => self.product(a, b).or_else(|| self.product(b, a)),
            Opcode::And => self.and(a, b).or_else(|| self.and(b, a)),
            Opcode::Or => self.or(a, b).or_else(|| self.or(b, a)),
            Opcode::Xor => self.xor(a, b).or_else(|| self.xor(b, a)),
            Opcode::Div => self.quotient(a, b),
            Opcode::Mod => self.remainder(a, b),
            Opcode::Exp => self.power(a, b),
            Opcode::Shl | Opcode::Shr if b == Term::ZERO => Some(b),
            Opcode::Shl => Some(self.move_bits(b, 0, 256, count?)),
            Opcode::Shr => Some(self.move_bits(b, count?, 256, 0)),
            Opcode::Byte if count? >= 32 => Some(Term::ZERO),
            Opcode::Byte => Some(self.extract(b, 248 - 8 * count?, 8)),
            Opcode::SignExtend => Some(self.sign_extension(count?, b)),
            Opcode::Sar if !self.may_be_negative(b) => Some(self.apply(Opcode::Shr, &[a, b])),
            Opcode::SLt | Opcode::SDiv | Opcode::SMod
                if !self.may_be_negative(a) && !self.may_be_negative(b) =>
            {
                Some(self.apply(unsigned(opcode)?, &[a, b]))
            }
            _ => None,
        }
    }

    fn may_be_negative(&self, term: Term) -> bool {
        is_negative(self.possible_bits(term))
    }

    /// The `n` of a term that is `1 << n`.
    fn as_shifted_one(&self, term: Term) -> Option<Term> {
        match &*self.node(term) {
            Node::Operation(Opcode::Shl, operands) if operands[1] == Term::ONE => Some(operands[0]),
            _ => None,
        }
    }

    fn product(&mut self, a: Term, b: Term) -> Option<Term> {
        if let Some(factor) = self.value(a) {
            if factor.is_power_of_two() {
                return Some(self.move_bits(b, 0, 256, factor.trailing_zeros()));
            }
            return Some(self.add_multiple(Term::ZERO, b, factor));
        }
        if self.is_condition(a) && self.is_condition(b) {
            return Some(self.all(&[a, b]));
        }
        let shift = self.as_shifted_one(a)?;
        Some(self.apply(Opcode::Shl, &[shift, b]))
    }

    fn quotient(&mut self, dividend: Term, divisor: Term) -> Option<Term> {
        if dividend == Term::ZERO || divisor == Term::ZERO {
            return Some(Term::ZERO);
        }
        if let Some(shift) = self.as_shifted_one(divisor) {
            return Some(self.apply(Opcode::Shr, &[shift, dividend]));
        }
        let divisor = self.value(divisor).filter(|word| word.is_power_of_two())?;
        Some(self.extract(dividend, divisor.trailing_zeros(), 256))
    }

    fn remainder(&mut self, dividend: Term, divisor: Term) -> Option<Term> {
        if dividend == Term::ZERO || divisor == Term::ZERO {
            return Some(Term::ZERO);
        }
        let divisor = self.value(divisor).filter(|word| word.is_power_of_two())?;
        Some(self.extract(dividend, 0, divisor.trailing_zeros()))
    }

    fn power(&mut self, base: Term, exponent: Term) -> Option<Term> {
        match self.value(exponent).map(|word| word.saturating_to::<u8>()) {
            Some(0) => return Some(Term::ONE),
            Some(1) => return Some(base),
            Some(2) => return Some(self.apply(Opcode::Mul, &[base, base])),
            _ => {}
        }
        let base = self.value(base).filter(|word| word.is_power_of_two())?;
        let bits_per_step = U256::from(base.trailing_zeros());
        // The shift count must not wrap around.
        self.possible_bits(exponent).checked_mul(bits_per_step)?;
        let shift = self.add_multiple(Term::ZERO, exponent, bits_per_step);
        Some(self.apply(Opcode::Shl, &[shift, Term::ONE]))
    }

    fn and(&mut self, a: Term, b: Term) -> Option<Term> {
        if let Some(mask) = self.value(a) {
            return Some(self.mask(b, mask));
        }
        if a == b {
            return Some(a);
        }
        if self.is_condition(a) && self.value(b).is_none() {
            let lowest_bit = self.extract(b, 0, 1);
            return Some(self.all(&[a, lowest_bit]));
        }
        None
    }

    fn or(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == Term::ZERO || a == b {
            return Some(b);
        }
        if self.is_condition(a) && self.is_condition(b) {
            return Some(self.any(&[a, b]));
        }
        match self.value(a) {
            Some(bits) => {
                let rest = self.mask(b, !bits);
                self.join(a, rest)
            }
            None => self.join(a, b),
        }
    }

    fn xor(&mut self, a: Term, b: Term) -> Option<Term> {
        match self.value(a) {
            _ if a == b => Some(Term::ZERO),
            Some(U256::MAX) => Some(self.complement(b)),
            Some(U256::ONE) if self.is_condition(b) => Some(self.not(b)),
            _ => self.join(a, b),
        }
    }

    fn sign_extension(&mut self, byte: usize, term: Term) -> Term {
        if byte >= 31 {
            return term;
        }
        let width = 8 * byte + 8;
        let low = self.extract(term, 0, width);
        if !self.possible_bits(low).bit(width - 1) {
            return low;
        }
        // A word that is extended from fewer bytes is extended from these too.
        if let Node::Operation(Opcode::SignExtend, operands) = &*self.node(term)
            && self.value(operands[0]).is_some_and(|inner| inner <= byte)
        {
            return term;
        }
        let byte = self.number(byte);
        self.operation(Opcode::SignExtend, &[byte, low])
    }
}

/// Whether the result of an opcode depends only on its operands.
pub(crate) fn is_arithmetic(opcode: Opcode) -> bool {
    (Opcode::Add as u8..=Opcode::Clz as u8).contains(&(opcode as u8))
}

/// The opcode that does the same as a signed one, where no operand is negative.
pub(crate) fn unsigned(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        Opcode::SLt => Some(Opcode::Lt),
        Opcode::SDiv => Some(Opcode::Div),
        Opcode::SMod => Some(Opcode::Mod),
        _ => None,
    }
}
