//! The arithmetic, bitwise and comparison operators.

use ferrosol_ir::{Arithmetic, Failure, IntType, Op, Opcode, U256, Value};
use ferrosol_sema::ty::{Ty, TyKind};
use ferrosol_syntax::ast::BinaryOp;

use super::words::Scalar;
use super::{Routine, TypedEmitter};

impl<'a> TypedEmitter<'_, 'a> {
    /// Emits `a op b`, where `ty` is the type of `a`. Clean operands give a clean result. If the
    /// operation is `checked`, an overflow panics; otherwise the result wraps.
    pub(crate) fn binary(
        &self,
        op: BinaryOp,
        ty: Ty<'a>,
        a: Value,
        b: Value,
        checked: bool,
    ) -> Value {
        if let TyKind::Fixed { .. } = *ty {
            return self.reject_fixed_point()[0];
        }
        let int = match self.scalar(ty) {
            Scalar::Int(int) => int,
            _ => IntType::UINT256,
        };
        let by_sign =
            |signed, unsigned| self.op(if int.signed { signed } else { unsigned }, &[a, b]);
        let arithmetic = |arithmetic: Arithmetic| {
            if checked {
                self.op(Op::Checked(arithmetic, int), &[a, b])
            } else {
                self.wrap_to(int, self.op(arithmetic.opcode(), &[a, b]))
            }
        };
        match op {
            BinaryOp::Add => arithmetic(Arithmetic::Add),
            BinaryOp::Sub => arithmetic(Arithmetic::Sub),
            BinaryOp::Mul => arithmetic(Arithmetic::Mul),
            BinaryOp::Div => self.divide(int, a, b, checked),
            BinaryOp::Mod => {
                self.fail_unless(b, Failure::DIVISION_BY_ZERO);
                by_sign(Opcode::SMod, Opcode::Mod)
            }
            BinaryOp::Pow if checked => self.checked_power(int, a, b),
            BinaryOp::Pow => self.wrap_to(int, self.op(Opcode::Exp, &[a, b])),
            BinaryOp::Shl => self.clean(ty, self.shl(b, a)),
            BinaryOp::Shr if int.signed => self.op(Opcode::Sar, &[b, a]),
            BinaryOp::Shr | BinaryOp::UnsignedShr => self.clean(ty, self.shr(b, a)),
            BinaryOp::BitAnd | BinaryOp::And => self.and(a, b),
            BinaryOp::BitOr | BinaryOp::Or => self.or(a, b),
            BinaryOp::BitXor => self.xor(a, b),
            BinaryOp::Eq => self.equals(a, b),
            BinaryOp::Ne => self.iszero(self.equals(a, b)),
            BinaryOp::Lt => by_sign(Opcode::SLt, Opcode::Lt),
            BinaryOp::Gt => by_sign(Opcode::SGt, Opcode::Gt),
            BinaryOp::Le => self.iszero(by_sign(Opcode::SGt, Opcode::Gt)),
            BinaryOp::Ge => self.iszero(by_sign(Opcode::SLt, Opcode::Lt)),
        }
    }

    /// Emits `a / b`. The only quotient that overflows is the least signed value divided by -1.
    fn divide(&self, int: IntType, a: Value, b: Value, checked: bool) -> Value {
        self.fail_unless(b, Failure::DIVISION_BY_ZERO);
        if !int.signed {
            return self.op(Opcode::Div, &[a, b]);
        }
        if !checked {
            return self.wrap_to(int, self.op(Opcode::SDiv, &[a, b]));
        }
        let overflows = self.and(self.eq(a, int.min()), self.eq(b, U256::MAX));
        self.fail_if(overflows, Failure::OVERFLOW);
        self.op(Opcode::SDiv, &[a, b])
    }

    /// Emits `base ** exponent` with an overflow check. If one operand is a constant, the check is
    /// a comparison of the other with a bound that is computed here.
    fn checked_power(&self, ty: IntType, base: Value, exponent: Value) -> Value {
        let fits = |base: U256, exponent: U256| {
            base.checked_pow(exponent)
                .is_some_and(|power| power <= ty.max())
        };
        let overflows = if let Some(base) = self.as_constant(base)
            && base <= ty.max()
        {
            self.gt(
                exponent,
                greatest_word(|exponent| base <= U256::ONE || fits(base, exponent)),
            )
        } else if let Some(exponent) = self.as_constant(exponent)
            && !ty.signed
        {
            self.gt(base, greatest_word(|base| fits(base, exponent)))
        } else {
            return self.routine_value(Routine::Power(ty), &[base, exponent]);
        };
        self.fail_if(overflows, Failure::OVERFLOW);
        self.op(Opcode::Exp, &[base, exponent])
    }

    /// Emits the body of [`Routine::Power`]: exponentiation by squaring. The base is squared only
    /// if the result needs that square, so no step overflows unless the result does.
    pub(super) fn power_by_squaring(&self, ty: IntType, base: Value, exponent: Value) -> Value {
        let times = |a, b| {
            self.op(
                Op::Checked(Arithmetic::Mul, ty),
                &[self.get(a), self.get(b)],
            )
        };
        let result = self.declare(1);
        let base = self.declare(base);
        let exponent = self.declare(exponent);
        let next_bit = || {
            self.if_then(self.and(1, self.get(exponent)), || {
                self.set(result, times(result, base))
            });
            self.set(exponent, self.shr(1, self.get(exponent)));
            self.get(exponent)
        };
        self.while_loop(next_bit, || self.set(base, times(base, base)));
        self.get(result)
    }
}

/// Finds by binary search the greatest word for which `holds` is true. It must be true for all
/// smaller words, and false for all greater ones.
fn greatest_word(holds: impl Fn(U256) -> bool) -> U256 {
    let bit_count = (0..256)
        .find(|&bit| !holds(U256::ONE << bit))
        .unwrap_or(256);
    let mut greatest = U256::ZERO;
    for bit in (0..bit_count).rev() {
        let candidate = greatest | (U256::ONE << bit);
        if holds(candidate) {
            greatest = candidate;
        }
    }
    greatest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greatest_word_finds_the_bound() {
        for bound in [
            U256::ZERO,
            U256::ONE,
            U256::from(255),
            U256::from(1000),
            U256::MAX,
        ] {
            assert_eq!(greatest_word(|word| word <= bound), bound);
        }
    }
}
