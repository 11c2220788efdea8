//! A hash function for decisions that reach the output.

use std::hash::Hasher;

/// An odd number whose bits look random: 2^64 divided by the golden ratio.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A fast multiplicative hash of 64 bits, which does not depend on the width of `usize`.
///
/// A pass that looks for equal code by its hash misses a match after a collision. The output is
/// then the same everywhere only if the collisions are, which rules out the hasher of the tables.
/// Do not hash a slice of `usize`, since the standard library passes it on as raw bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct PortableHasher(u64);

impl Hasher for PortableHasher {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.wrapping_add(word).wrapping_mul(MULTIPLIER);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_isize(&mut self, word: isize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        // A product carries bits only upwards, so each word holds only 32 of them. Otherwise, two
        // constants that differ in the top bits of their limbs would often collide.
        for chunk in bytes.chunks(4) {
            let mut word = [0; 4];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u32(u32::from_le_bytes(word));
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        // The high bits are the best mixed, and a table looks at the low ones.
        self.0.rotate_left(32)
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, BuildHasherDefault, Hash};

    use super::PortableHasher;
    use crate::U256;

    fn hash(value: impl Hash) -> u64 {
        BuildHasherDefault::<PortableHasher>::new().hash_one(value)
    }

    #[test]
    fn a_usize_is_hashed_as_64_bits() {
        assert_eq!(hash((7_usize, -1_isize)), hash((7_u64, u64::MAX)));
    }

    #[test]
    fn the_top_bits_of_limbs_do_not_cancel() {
        assert_ne!(hash(U256::ONE << 255), hash(U256::ONE << 191));
    }
}
