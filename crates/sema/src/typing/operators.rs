//! The types that the built-in operators take and give.

use ferrosol_syntax::ast::{BinaryOp, UnaryOp};

use crate::hir::Declarations;
use crate::ty::{
    DataLocation, OperatorAdvice, Rational, Ty, TyKind, is_bitwise, is_comparison, is_shift,
};

const NO_ADVICE: OperatorAdvice = "";

impl<'a> Declarations<'a> {
    /// Returns the result type of a built-in unary operator, or advice if it does not apply.
    pub fn unary_result(&self, op: UnaryOp, operand: Ty<'a>) -> Result<Ty<'a>, OperatorAdvice> {
        match (op, *operand) {
            (_, TyKind::Error) => Ok(operand),
            (_, TyKind::Rational { value, .. }) => value
                .unary(op, &self.types)
                .map(|result| self.types.rational(result))
                .ok_or(NO_ADVICE),
            (UnaryOp::Delete, _) => self.check_deletable(operand).map(|()| Ty::UNIT),
            (UnaryOp::Not, TyKind::Bool)
            | (UnaryOp::BitNot, TyKind::Int { .. } | TyKind::FixedBytes(_)) => Ok(operand),
            (UnaryOp::Not | UnaryOp::BitNot, _) => Err(NO_ADVICE),
            (UnaryOp::Neg, TyKind::Int { signed: false, .. }) => {
                Err("Convert the value to a signed type first.")
            }
            (_, TyKind::Int { .. } | TyKind::Fixed { .. }) => Ok(operand),
            _ => Err(NO_ADVICE),
        }
    }

    /// Checks that `delete` can reset a place of this type to zero.
    fn check_deletable(&self, operand: Ty<'a>) -> Result<(), OperatorAdvice> {
        if matches!(*operand.unwrapped(), TyKind::Mapping { .. }) {
            return Err("A mapping does not know its keys: delete them one by one.");
        }
        if self.is_linear(operand) {
            return Err("A linear value must be used. Pass it on.");
        }
        match *operand {
            TyKind::DataEnum(_) => return Ok(()),
            TyKind::UserValue(_) => return Err("Assign a wrapped zero instead."),
            _ => {}
        }
        match operand.location() {
            Some(
                DataLocation::Memory
                | DataLocation::Slice
                | DataLocation::Storage { pointer: false }
                | DataLocation::Code { pointer: false },
            ) => Ok(()),
            Some(DataLocation::Storage { .. }) => {
                Err("Delete what the storage pointer refers to, by its own name.")
            }
            None if operand.is_value_type() || operand.callable().is_some() => Ok(()),
            _ => Err(NO_ADVICE),
        }
    }

    /// Returns the type in which a built-in binary operator computes, or advice if it does not
    /// apply. For a comparison this is the type of the operands, not `bool`.
    pub fn binary_result(
        &self,
        op: BinaryOp,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Result<Ty<'a>, OperatorAdvice> {
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let is_logical = matches!(op, BinaryOp::And | BinaryOp::Or);
        let applies = match (*left, *right) {
            (TyKind::Error, _) | (_, TyKind::Error) => return Ok(Ty::ERROR),
            (TyKind::Rational { value, .. }, _) => {
                return self.literal_result(op, value, left, right);
            }
            (TyKind::Int { .. } | TyKind::FixedBytes(_), _) if is_shift(op) => {
                return check_shift_or_exponent(op, right).map(|()| left);
            }
            (TyKind::Int { .. }, _) if op == BinaryOp::Pow => {
                return check_shift_or_exponent(op, right).map(|()| left);
            }
            (
                TyKind::Int { .. },
                TyKind::Int { .. } | TyKind::Fixed { .. } | TyKind::Rational { .. },
            ) => !is_logical,
            (TyKind::Fixed { .. }, _) => !is_logical && !is_bitwise(op) && op != BinaryOp::Pow,
            (TyKind::FixedBytes(_), _) => is_comparison(op) || is_bitwise(op),
            (TyKind::Bool, TyKind::Bool) => is_equality || is_logical,
            (TyKind::Function(_), TyKind::Function(_)) => is_equality,
            (TyKind::Address { .. }, _) if !is_comparison(op) => {
                return Err("Convert the address to `uint160` first.");
            }
            (TyKind::Address { .. } | TyKind::Contract(_) | TyKind::Enum(_), _) => {
                is_comparison(op)
            }
            (TyKind::Bytes(_) | TyKind::String(_), _) if is_equality => {
                return Err("Compare the `keccak256` hashes of the two instead.");
            }
            _ => false,
        };
        if !applies {
            return Err(NO_ADVICE);
        }
        self.common_type(left, right).ok_or(NO_ADVICE)
    }

    /// Handles a binary operator whose left operand is the literal `value`. Arithmetic on two
    /// literals is folded exactly.
    fn literal_result(
        &self,
        op: BinaryOp,
        value: Rational<'a>,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Result<Ty<'a>, OperatorAdvice> {
        match *right {
            TyKind::Rational { .. } if is_comparison(op) => {
                let left = self.mobile_type(left).ok_or(NO_ADVICE)?;
                let right = self.mobile_type(right).ok_or(NO_ADVICE)?;
                self.binary_result(op, left, right)
            }
            TyKind::Rational { value: other, .. } => match value.binary(op, other, &self.types) {
                Some(result) => Ok(self.types.rational(result)),
                None if other.is_zero() && matches!(op, BinaryOp::Div | BinaryOp::Mod) => {
                    Err("The divisor is zero.")
                }
                None => Err("The result is undefined, or needs more than 4096 bits."),
            },
            TyKind::Int { .. } | TyKind::Fixed { .. } => {
                if value.integer_type().is_none() {
                    return Err("The literal is not a value of any integer type.");
                }
                if is_shift(op) || op == BinaryOp::Pow {
                    return check_shift_or_exponent(op, right)
                        .map(|()| Ty::int(value.is_negative(), 256));
                }
                self.binary_result(op, self.common_type(left, right).ok_or(NO_ADVICE)?, right)
            }
            _ => Err(NO_ADVICE),
        }
    }
}

/// Checks the right operand of a shift or a power.
fn check_shift_or_exponent(op: BinaryOp, count: Ty) -> Result<(), OperatorAdvice> {
    match *count {
        _ if op == BinaryOp::UnsignedShr => Err("Use `>>`, which is logical on unsigned types."),
        TyKind::Int { signed: false, .. } => Ok(()),
        TyKind::Rational { value, .. } if value.fits(false, 256) => Ok(()),
        _ => Err("The right operand must be an unsigned integer."),
    }
}
