//! Keccak-256 of symbolic data, and what is assumed of it.
//!
//! The assumption is the one that Solidity's storage layout makes: the hashes of different data are
//! at least 2^[`HASH_SPACING_BITS`] away from each other and from zero, modulo 2^256.

use ferrosol_target::word::magnitude;
use ferrosol_target::{U256, keccak256};

use super::{Bytes, Linear, Node, Term, Terms};

pub(crate) const HASH_SPACING_BITS: usize = 72;

impl Terms {
    pub(crate) fn hash(&mut self, data: Bytes) -> Term {
        let Some(bytes) = data.value(self) else {
            return self.intern(Node::Hash(data));
        };
        let hash = U256::from_be_bytes(keccak256(bytes));
        self.preimages.insert(hash, data);
        self.constant(hash)
    }

    /// The constant data that has been hashed, with its hashes.
    fn preimages(&self) -> impl Iterator<Item = (U256, &Bytes)> {
        self.preimages.iter().map(|(hash, data)| (*hash, data))
    }

    /// Takes a sum of hashes and a constant, to which a number of at most `reach` in magnitude is
    /// to be added. Returns a condition without which the total is not zero, and the value of the
    /// sum under that condition. Returns `None` if the assumption does not tell.
    pub(crate) fn cancel_hashes(&mut self, sum: &Linear, reach: U256) -> Option<(Term, U256)> {
        let is_near = |word: U256| {
            let farthest = magnitude(word).saturating_add(reach);
            farthest.bit_len() <= HASH_SPACING_BITS
        };
        let data_of = |term: Term| match &*self.node(term) {
            Node::Hash(data) => Some(data.clone()),
            _ => None,
        };
        let never = Some((Term::ZERO, U256::ZERO));
        let (first, second, value) = match sum.parts[..] {
            [] if magnitude(sum.constant) > reach => return never,
            [(a, U256::ONE), (b, U256::MAX)] | [(a, U256::MAX), (b, U256::ONE)]
                if is_near(sum.constant) =>
            {
                (data_of(a)?, data_of(b)?, sum.constant)
            }
            [(a, sign @ (U256::ONE | U256::MAX))] => {
                let data = data_of(a)?;
                if is_near(sum.constant) {
                    return never;
                }
                let value_with = |hash: U256| sum.constant + sign * hash;
                let mut known = self.preimages();
                let (hash, preimage) = known.find(|&(hash, _)| is_near(value_with(hash)))?;
                (data, preimage.clone(), value_with(hash))
            }
            _ => return None,
        };
        Some((first.equals(&second, self), value))
    }
}
