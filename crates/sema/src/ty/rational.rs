//! Exact rational arithmetic on number literals.
//!
//! An integer whose magnitude fits in a word is stored inline and computed without allocation.
//! Every other number keeps its digits in the arena, so that nothing here needs to be dropped.
//! Sizes are limited by `MAX_BITS`. Powers, shifts and exponents test the limit before they
//! compute, so a short literal cannot cause a huge computation.

use ferrosol_syntax::ast::{BinaryOp, Denomination, UnaryOp};
use ferrosol_target::U256;
use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use super::{Ty, TyKind, Types};

/// The maximum number of bits in a numerator or a denominator.
const MAX_BITS: u64 = 4096;
/// The maximum length of a literal. It is far above what [`MAX_BITS`] lets an operation use.
const MAX_LITERAL_DIGITS: usize = 10_000;
/// The maximum number of decimal places in a fixed-point type.
const MAX_DECIMALS: u8 = 80;

/// A rational number in lowest terms. The representation is canonical, so `==` compares values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rational<'a> {
    negative: bool,
    magnitude: Magnitude<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Magnitude<'a> {
    /// An integer below 2^256.
    Word(U256),
    /// Any other number, as base 2^32 digits from the least significant.
    Digits {
        numerator: &'a [u32],
        denominator: &'a [u32],
    },
}

impl<'a> Rational<'a> {
    /// Interprets `word` as an unsigned integer.
    pub fn from_word(word: U256) -> Self {
        Rational::integer(false, word)
    }

    fn integer(negative: bool, magnitude: U256) -> Self {
        Rational {
            negative: negative && !magnitude.is_zero(),
            magnitude: Magnitude::Word(magnitude),
        }
    }

    fn from_big(value: &BigRational, types: &Types<'a>) -> Self {
        match U256::try_from(value.numer().magnitude()) {
            Ok(word) if value.is_integer() => Rational::integer(value.is_negative(), word),
            _ => {
                let digits = |part: &BigInt| types.alloc_slice(&part.magnitude().to_u32_digits());
                let magnitude = Magnitude::Digits {
                    numerator: digits(value.numer()),
                    denominator: digits(value.denom()),
                };
                Rational {
                    negative: value.is_negative(),
                    magnitude,
                }
            }
        }
    }

    /// Converts to an arbitrary-precision fraction.
    pub(crate) fn to_big(self) -> BigRational {
        let sign = if self.negative {
            Sign::Minus
        } else {
            Sign::Plus
        };
        match self.magnitude {
            Magnitude::Word(word) => {
                BigRational::from_integer(BigInt::from_biguint(sign, word.into()))
            }
            Magnitude::Digits {
                numerator,
                denominator,
            } => BigRational::new_raw(
                BigInt::from_slice(sign, numerator),
                BigInt::from_slice(Sign::Plus, denominator),
            ),
        }
    }

    /// Whether the number equals zero.
    pub fn is_zero(self) -> bool {
        self.magnitude == Magnitude::Word(U256::ZERO)
    }

    /// Whether the number is below zero.
    pub fn is_negative(self) -> bool {
        self.negative
    }

    /// Whether the denominator is one.
    pub fn is_integer(self) -> bool {
        matches!(
            self.magnitude,
            Magnitude::Word(_)
                | Magnitude::Digits {
                    denominator: [1],
                    ..
                }
        )
    }

    /// The number in two's complement, if some integer type holds it.
    pub fn to_word(self) -> Option<U256> {
        match self.magnitude {
            Magnitude::Word(word) if !self.negative => Some(word),
            Magnitude::Word(word) if self.fits(true, 256) => Some(word.wrapping_neg()),
            _ => None,
        }
    }

    /// Whether the number is a value of the given integer type.
    pub fn fits(self, signed: bool, bits: u16) -> bool {
        (signed || !self.negative)
            && self
                .bits_needed(signed)
                .is_some_and(|needed| needed <= bits)
    }

    /// Returns the width of an integer that holds the number, or `None` for a fraction or a
    /// magnitude beyond a word.
    fn bits_needed(self, signed: bool) -> Option<u16> {
        let Magnitude::Word(word) = self.magnitude else {
            return None;
        };
        Some((word - U256::from(self.negative)).bit_len() as u16 + u16::from(signed))
    }

    /// The narrowest integer type that holds the number.
    pub fn integer_type(self) -> Option<Ty<'a>> {
        let bits = self
            .bits_needed(self.negative)
            .filter(|&bits| bits <= 256)?;
        Some(Ty::int(self.negative, bits.max(1).next_multiple_of(8)))
    }

    /// Returns the narrowest fixed-point type that keeps as many of the number's decimals as any
    /// such type can.
    pub(crate) fn fixed_point_type(self, types: &Types<'a>) -> Option<Ty<'a>> {
        let max_magnitude = if self.negative {
            U256::ONE << 255
        } else {
            U256::MAX
        };
        let limit = Rational::from_word(max_magnitude).to_big();

        let mut scaled = self.to_big().abs();
        let mut decimals = 0;
        let ten = BigInt::from(10);
        while !scaled.is_integer() && decimals < MAX_DECIMALS && &scaled * &ten <= limit {
            scaled *= &ten;
            decimals += 1;
        }
        if scaled > limit {
            return None;
        }

        let units = U256::try_from(scaled.to_integer()).ok()?;
        let needed = Rational::integer(self.negative, units).bits_needed(self.negative)?;
        Some(types.intern(TyKind::Fixed {
            signed: self.negative,
            bits: needed.max(1).next_multiple_of(8),
            decimals,
        }))
    }

    /// Multiplies the number by `10 ** decimals`.
    pub fn scaled(self, decimals: u8, types: &Types<'a>) -> Self {
        Rational::from_big(&(self.to_big() * BigInt::from(10).pow(decimals)), types)
    }

    /// The number rounded towards zero.
    pub fn truncated(self, types: &Types<'a>) -> Self {
        if self.is_integer() {
            self
        } else {
            Rational::from_big(&self.to_big().trunc(), types)
        }
    }

    /// Applies `-` or `~`. Returns `None` for any other operator, and for `~` on a fraction.
    pub fn unary(self, op: UnaryOp, types: &Types<'a>) -> Option<Self> {
        let negated = Rational {
            negative: !self.negative && !self.is_zero(),
            ..self
        };
        match op {
            UnaryOp::Neg => Some(negated),
            // In two's complement, `~x` is `-x - 1`.
            UnaryOp::BitNot if self.is_integer() => {
                negated.binary(BinaryOp::Sub, Self::from_word(U256::ONE), types)
            }
            _ => None,
        }
    }

    /// The result of an arithmetic, bitwise or shift operator, unless it is undefined or too large.
    pub fn binary(self, op: BinaryOp, right: Self, types: &Types<'a>) -> Option<Self> {
        if let (Magnitude::Word(a), Magnitude::Word(b)) = (self.magnitude, right.magnitude)
            && !self.negative
            && !right.negative
            && let Some(word) = word_result(op, a, b)
        {
            return Some(Rational::from_word(word));
        }
        let result = exact_result(op, self.to_big(), right.to_big())?;
        let bits = result.numer().bits().max(result.denom().bits());
        if bits > MAX_BITS + 1 {
            return None;
        }
        Some(Rational::from_big(&result, types))
    }
}

/// The fast path: applies an operator to two unsigned words, if the exact result is one too.
fn word_result(op: BinaryOp, a: U256, b: U256) -> Option<U256> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div if a.checked_rem(b)?.is_zero() => Some(a / b),
        BinaryOp::Mod => a.checked_rem(b),
        BinaryOp::Pow => a.checked_pow(b),
        BinaryOp::Shl => a.checked_shl(b.try_into().ok().filter(|&amount| amount < 256)?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => None,
    }
}

/// The slow path: applies an operator with arbitrary precision.
fn exact_result(op: BinaryOp, a: BigRational, b: BigRational) -> Option<BigRational> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::Div if !b.is_zero() => Some(a / b),
        BinaryOp::Mod if !b.is_zero() => Some(a % b),
        BinaryOp::Pow if b.is_integer() => power(a, b.numer()),
        _ if a.is_integer() && b.is_integer() => {
            bitwise_result(op, a.numer(), b.numer()).map(BigRational::from_integer)
        }
        _ => None,
    }
}

fn bitwise_result(op: BinaryOp, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    match op {
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        BinaryOp::Shl => b
            .to_u32()
            .filter(|&amount| a.is_zero() || a.bits() + u64::from(amount) <= MAX_BITS)
            .map(|by| a << by),
        BinaryOp::Shr => b.to_u32().map(|amount| a >> amount),
        _ => None,
    }
}

fn power(base: BigRational, exponent: &BigInt) -> Option<BigRational> {
    if exponent.is_zero() {
        return Some(BigRational::one());
    }
    // The powers of 0, 1 and -1 stay small, so their exponent may be of any size.
    if base.is_zero() || base.abs().is_one() {
        return Some(if exponent.is_even() { base.abs() } else { base });
    }
    let exponent = exponent.to_i32()?;
    let bits = base.numer().bits().max(base.denom().bits()) * u64::from(exponent.unsigned_abs());
    (bits <= MAX_BITS).then(|| Pow::pow(base, exponent))
}

/// Parses a decimal, scientific or hexadecimal literal from which underscores have been removed.
fn parse_literal(text: &str) -> Option<BigRational> {
    if text.len() > MAX_LITERAL_DIGITS {
        return None;
    }
    if let Some(digits) = text.strip_prefix("0x") {
        return Some(BigInt::from(BigUint::parse_bytes(digits.as_bytes(), 16)?).into());
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let ten = BigInt::from(10);
    let value = BigRational::new(
        [whole, fraction].concat().parse().ok()?,
        Pow::pow(&ten, fraction.len()),
    );
    if value.is_zero() {
        return Some(value);
    }
    let exponent: i32 = exponent.parse().ok()?;
    let grown = if exponent < 0 {
        value.denom()
    } else {
        value.numer()
    };
    let added_bits = (f64::from(exponent.unsigned_abs()) * std::f64::consts::LOG2_10) as u64;
    if exponent != 0 && grown.bits() + added_bits > MAX_BITS {
        return None;
    }
    Some(value * Pow::pow(BigRational::from(ten), exponent))
}

/// Returns the value of a unit in wei or in seconds.
fn multiplier(unit: Denomination) -> u64 {
    match unit {
        Denomination::Wei | Denomination::Seconds => 1,
        Denomination::Gwei => 1_000_000_000,
        Denomination::Ether => 1_000_000_000_000_000_000,
        Denomination::Minutes => 60,
        Denomination::Hours => 60 * 60,
        Denomination::Days => 24 * 60 * 60,
        Denomination::Weeks => 7 * 24 * 60 * 60,
        Denomination::Years => 365 * 24 * 60 * 60,
    }
}

impl<'a> Types<'a> {
    /// Returns the type of a constant expression with this exact value.
    pub fn rational(&self, value: Rational<'a>) -> Ty<'a> {
        self.intern(TyKind::Rational {
            value,
            hex_bytes: None,
        })
    }

    /// The type of a number literal, unless it is malformed or too large.
    pub fn number_literal(&self, text: &str, unit: Option<Denomination>) -> Option<Ty<'a>> {
        let hex = text.strip_prefix("0x");
        let word = U256::from_str_radix(hex.unwrap_or(text), if hex.is_some() { 16 } else { 10 });
        let value = match (word, unit) {
            (Ok(word), None) => Rational::from_word(word),
            _ => {
                let value = parse_literal(&text.replace('_', ""))?
                    * BigInt::from(unit.map_or(1, multiplier));
                Rational::from_big(&value, self)
            }
        };
        let digits = hex.map_or(0, |digits| {
            digits.bytes().filter(|&digit| digit != b'_').count()
        });
        let hex_bytes =
            (digits.is_multiple_of(2) && (2..=64).contains(&digits)).then_some((digits / 2) as u8);
        Some(self.intern(TyKind::Rational { value, hex_bytes }))
    }
}

#[cfg(test)]
mod tests {
    use bumpalo_herd::Herd;

    use super::*;

    fn literal<'a>(types: &Types<'a>, text: &str) -> Rational<'a> {
        types
            .number_literal(text, None)
            .unwrap()
            .rational()
            .unwrap()
    }

    #[test]
    fn equal_numbers_have_one_representation() {
        let arena = Herd::new();
        let types = Types::new(&arena);
        let quarter = literal(&types, "1")
            .binary(BinaryOp::Div, literal(&types, "4"), &types)
            .unwrap();
        assert_eq!(quarter, literal(&types, "25e-2"));
        assert_eq!(
            quarter.binary(BinaryOp::Mul, literal(&types, "8"), &types),
            Some(literal(&types, "0x02"))
        );
    }

    #[test]
    fn a_signed_type_reaches_one_further_below_zero() {
        let arena = Herd::new();
        let types = Types::new(&arena);
        let negative = |text| literal(&types, text).unary(UnaryOp::Neg, &types).unwrap();
        assert_eq!(negative("128").integer_type(), Some(Ty::int(true, 8)));
        assert_eq!(negative("129").integer_type(), Some(Ty::int(true, 16)));
        assert!(!literal(&types, "128").fits(true, 8));
    }

    #[test]
    fn a_shift_may_not_exceed_the_bit_limit() {
        let arena = Herd::new();
        let types = Types::new(&arena);
        let shift =
            |amount| literal(&types, "1").binary(BinaryOp::Shl, literal(&types, amount), &types);
        assert!(shift("4095").is_some());
        assert_eq!(shift("4096"), None);
    }
}
