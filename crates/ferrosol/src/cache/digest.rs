//! Makes a cryptographic hash of whatever implements [`Hash`].

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use sha2::{Digest as _, Sha256};

use crate::services::CacheKey;

/// Collects bytes for SHA-256.
///
/// Implementations of [`Hash`] write no value as a prefix of another, so different values give
/// different bytes. Most of them are small numbers, which take one byte each here.
#[derive(Default)]
pub(super) struct Digest(Vec<u8>);

impl Digest {
    pub(super) fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }

    /// Adds settings by their debug text. That has every field, floating-point ones included.
    pub(super) fn add_settings(&mut self, settings: &impl Debug) {
        self.add(format!("{settings:?}"));
    }

    pub(super) fn into_key(self) -> CacheKey {
        Sha256::digest(&self.0).into()
    }
}

impl Hasher for Digest {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// A number that does not fit below `u8::MAX` follows that byte in full.
    #[inline]
    fn write_u32(&mut self, number: u32) {
        match u8::try_from(number) {
            Ok(small) if small < u8::MAX => self.0.push(small),
            _ => {
                self.0.push(u8::MAX);
                self.write(&number.to_le_bytes());
            }
        }
    }

    /// A number that does not fit below `u32::MAX` follows that one in full.
    #[inline]
    fn write_usize(&mut self, number: usize) {
        match u32::try_from(number) {
            Ok(small) if small < u32::MAX => self.write_u32(small),
            _ => {
                self.write_u32(u32::MAX);
                self.write(&number.to_le_bytes());
            }
        }
    }

    #[inline]
    fn write_isize(&mut self, number: isize) {
        self.write_usize(number.cast_unsigned());
    }

    fn finish(&self) -> u64 {
        unreachable!("a digest has 256 bits")
    }
}
