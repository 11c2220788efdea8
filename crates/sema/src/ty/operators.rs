//! The types that the built-in operators take and give.

use ferrosol_syntax::ast::{BinaryOp, UnaryOp};

use super::{Location, Rational, Ty, TyKind};
use crate::hir::Declarations;

/// Why an operator does not apply: a sentence of advice, or nothing where the types say it all.
pub type Refusal = &'static str;

const NO_ADVICE: Refusal = "";

pub fn is_comparison(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge
    )
}

pub fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::UnsignedShr)
}

fn is_bitwise(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
}

pub fn operator_text(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Mod => "%",
        BinaryOp::Pow => "**",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::UnsignedShr => ">>>",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::And => "&&",
        BinaryOp::Or => "||",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}

impl<'a> Declarations<'a> {
    pub fn unary_result(&self, op: UnaryOp, operand: Ty<'a>) -> Result<Ty<'a>, Refusal> {
        match (op, *operand) {
            (_, TyKind::Error) => Ok(operand),
            (_, TyKind::Rational { value, .. }) => value
                .unary(op, &self.types)
                .map(|result| self.types.rational(result))
                .ok_or(NO_ADVICE),
            (UnaryOp::Delete, _) if matches!(*operand.unwrapped(), TyKind::Mapping { .. }) => {
                Err("A mapping does not know its keys: delete them one by one.")
            }
            (UnaryOp::Delete, _) if self.is_linear(operand) => {
                Err("A linear value must be used. Pass it on.")
            }
            (UnaryOp::Delete, TyKind::Data(_)) => Ok(Ty::UNIT),
            (UnaryOp::Delete, TyKind::UserValue(_)) => Err("Assign a wrapped zero instead."),
            (UnaryOp::Delete, _) => match operand.location() {
                Some(
                    Location::Memory
                    | Location::Slice
                    | Location::Storage { pointer: false }
                    | Location::Code { pointer: false },
                ) => Ok(Ty::UNIT),
                Some(Location::Storage { .. }) => {
                    Err("Delete what the storage pointer refers to, by its own name.")
                }
                None if operand.is_value_type() || operand.callable().is_some() => Ok(Ty::UNIT),
                _ => Err(NO_ADVICE),
            },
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

    /// The type in which a binary operator computes. A comparison then gives `bool`.
    pub fn binary_result(
        &self,
        op: BinaryOp,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Result<Ty<'a>, Refusal> {
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let is_logical = matches!(op, BinaryOp::And | BinaryOp::Or);
        let applies = match (*left, *right) {
            (TyKind::Error, _) | (_, TyKind::Error) => return Ok(Ty::ERROR),
            (TyKind::Rational { value, .. }, _) => {
                return self.literal_result(op, value, left, right);
            }
            (TyKind::Int { .. } | TyKind::FixedBytes(_), _) if is_shift(op) => {
                return check_count(op, right).map(|()| left);
            }
            (TyKind::Int { .. }, _) if op == BinaryOp::Pow => {
                return check_count(op, right).map(|()| left);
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
        applies
            .then(|| self.common_type(left, right))
            .flatten()
            .ok_or(NO_ADVICE)
    }

    fn literal_result(
        &self,
        op: BinaryOp,
        value: Rational<'a>,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Result<Ty<'a>, Refusal> {
        match *right {
            TyKind::Rational { .. } if is_comparison(op) => {
                let (left, right) = self
                    .mobile_type(left)
                    .zip(self.mobile_type(right))
                    .ok_or(NO_ADVICE)?;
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
                value
                    .integer_type()
                    .ok_or("The literal is not a value of any integer type.")?;
                if is_shift(op) || op == BinaryOp::Pow {
                    return check_count(op, right).map(|()| Ty::int(value.is_negative(), 256));
                }
                self.binary_result(op, self.common_type(left, right).ok_or(NO_ADVICE)?, right)
            }
            _ => Err(NO_ADVICE),
        }
    }
}

/// Checks the right operand of a shift or a power.
fn check_count(op: BinaryOp, count: Ty) -> Result<(), Refusal> {
    match *count {
        _ if op == BinaryOp::UnsignedShr => Err("Use `>>`, which is logical on unsigned types."),
        TyKind::Int { signed: false, .. } => Ok(()),
        TyKind::Rational { value, .. } if value.fits(false, 256) => Ok(()),
        _ => Err("The right operand must be an unsigned integer."),
    }
}
