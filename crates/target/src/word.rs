//! Arithmetic on 256-bit words. Constant folding and the interpreter share [`eval`].

pub use ruint::aliases::U256;
use sha3::{Digest, Keccak256};

use crate::Opcode;

/// The hash that the EVM uses. It differs from the standard SHA3-256 in its padding.
pub fn keccak256(bytes: impl AsRef<[u8]>) -> [u8; 32] {
    Keccak256::digest(bytes).into()
}

/// The Keccak hash of consecutive words, as a word.
pub fn hash_words(words: &[U256]) -> U256 {
    let mut hasher = Keccak256::new();
    for word in words {
        hasher.update(word.to_be_bytes::<32>());
    }
    U256::from_be_slice(&hasher.finalize())
}

/// The word whose lowest `bits` bits are set.
pub fn low_mask(bits: usize) -> U256 {
    !(U256::MAX << bits)
}

/// Whether the word is negative in two's complement.
pub fn is_negative(word: U256) -> bool {
    word.bit(255)
}

/// The magnitude of a two's complement word.
pub fn magnitude(word: U256) -> U256 {
    negate_if(is_negative(word), word)
}

fn negate_if(condition: bool, word: U256) -> U256 {
    if condition { word.wrapping_neg() } else { word }
}

/// Whether `a < b` in two's complement, as `SLT` computes it.
pub fn signed_less(a: U256, b: U256) -> bool {
    if is_negative(a) == is_negative(b) {
        a < b
    } else {
        is_negative(a)
    }
}

/// Extends the sign of the lowest `bits` bits over the word.
pub fn sign_extend(bits: usize, word: U256) -> U256 {
    if word.bit(bits - 1) {
        word | !low_mask(bits)
    } else {
        word & low_mask(bits)
    }
}

/// Computes an opcode on constant operands, of which the top of the stack is the first.
///
/// Returns `None` if the result depends on more than the operands, or if their number is wrong.
pub fn eval(opcode: Opcode, operands: &[U256]) -> Option<U256> {
    // Every shift count or byte position above the limit gives the same result as the limit.
    let clamp = |word: U256, limit: usize| word.saturating_to::<usize>().min(limit);
    Some(match (opcode, operands) {
        (Opcode::Add, &[a, b]) => a.wrapping_add(b),
        (Opcode::Mul, &[a, b]) => a.wrapping_mul(b),
        (Opcode::Sub, &[a, b]) => a.wrapping_sub(b),
        (Opcode::Div | Opcode::SDiv | Opcode::Mod | Opcode::SMod, &[_, b]) if b.is_zero() => {
            U256::ZERO
        }
        (Opcode::Div, &[a, b]) => a / b,
        (Opcode::SDiv, &[a, b]) => negate_if(
            is_negative(a) != is_negative(b),
            magnitude(a) / magnitude(b),
        ),
        (Opcode::Mod, &[a, b]) => a % b,
        (Opcode::SMod, &[a, b]) => negate_if(is_negative(a), magnitude(a) % magnitude(b)),
        (Opcode::AddMod, &[a, b, modulus]) => a.add_mod(b, modulus),
        (Opcode::MulMod, &[a, b, modulus]) => a.mul_mod(b, modulus),
        (Opcode::Exp, &[base, exponent]) => base.wrapping_pow(exponent),
        (Opcode::SignExtend, &[byte, a]) => sign_extend(8 * (clamp(byte, 31) + 1), a),
        (Opcode::Lt, &[a, b]) => U256::from(a < b),
        (Opcode::Gt, &[a, b]) => U256::from(a > b),
        (Opcode::SLt, &[a, b]) => U256::from(signed_less(a, b)),
        (Opcode::SGt, &[a, b]) => U256::from(signed_less(b, a)),
        (Opcode::Eq, &[a, b]) => U256::from(a == b),
        (Opcode::IsZero, &[a]) => U256::from(a.is_zero()),
        (Opcode::And, &[a, b]) => a & b,
        (Opcode::Or, &[a, b]) => a | b,
        (Opcode::Xor, &[a, b]) => a ^ b,
        (Opcode::Not, &[a]) => !a,
        (Opcode::Byte, &[position, a]) => (a << (8 * clamp(position, 32))) >> 248,
        (Opcode::Shl, &[shift, a]) => a << clamp(shift, 256),
        (Opcode::Shr, &[shift, a]) => a >> clamp(shift, 256),
        (Opcode::Sar, &[shift, a]) => a.arithmetic_shr(clamp(shift, 255)),
        (Opcode::Clz, &[a]) => U256::from(a.leading_zeros()),
        _ => return None,
    })
}
