//! Alias analysis for storage: whether two slots can be the same.
//!
//! Assumes that Keccak has no collisions. A slot that the compiler has derived by hashing, plus an
//! offset below 2^64, is then neither a small constant nor near a hash of other input. A slot that
//! is computed in any other way may be any slot.

use ferrosol_ir::tuning::analysis::MAX_MAPPING_DEPTH;
use ferrosol_ir::{Function, InstData, Op, Opcode, U256, Value};

pub(crate) use crate::summary::SlotSet;

/// What the constant offset of a slot is added to.
enum SlotBase<'f> {
    /// Nothing: the slot is a constant.
    Zero,
    /// The result of this [`Op::MappingSlot`] or [`Op::DataSlot`].
    Hash(&'f InstData),
    /// A value that may be any word.
    Unknown,
}

/// A slot, as a base plus a constant.
#[derive(PartialEq)]
pub(crate) struct SlotAddress {
    /// `None` for a constant slot.
    pub base: Option<Value>,
    pub offset: U256,
}

impl SlotAddress {
    pub(crate) fn of(function: &Function, slot: Value) -> SlotAddress {
        if let Some(&offset) = function.as_constant(slot) {
            return SlotAddress { base: None, offset };
        }
        // In a simplified sum, the constant comes first.
        if let Some(sum) = function.definition(slot)
            && sum.op == Op::Evm(Opcode::Add)
            && let Some(&offset) = function.as_constant(sum.args[0])
        {
            return SlotAddress {
                base: Some(sum.args[1]),
                offset,
            };
        }
        SlotAddress {
            base: Some(slot),
            offset: U256::ZERO,
        }
    }

    pub(crate) fn plus(self, offset: U256) -> SlotAddress {
        SlotAddress {
            offset: self.offset.wrapping_add(offset),
            ..self
        }
    }

    /// The offset, if it is too small to bridge the distance between two hashes.
    fn small_offset(&self) -> Option<u64> {
        u64::try_from(self.offset).ok()
    }

    fn classify_base<'f>(&self, function: &'f Function) -> SlotBase<'f> {
        let Some(base) = self.base else {
            return SlotBase::Zero;
        };
        match function.definition(base) {
            Some(inst) if matches!(inst.op, Op::MappingSlot | Op::DataSlot) => SlotBase::Hash(inst),
            _ => SlotBase::Unknown,
        }
    }
}

impl SlotSet {
    /// A set that intersects the set of every slot that `slot` may alias.
    pub(crate) fn of(function: &Function, slot: Value) -> SlotSet {
        let address = SlotAddress::of(function, slot);
        let Some(offset) = address.small_offset() else {
            return SlotSet::ALL;
        };
        match address.classify_base(function) {
            SlotBase::Zero => SlotSet::constant(offset),
            SlotBase::Hash(hash) => SlotSet::hashed(root_of(function, hash), offset),
            SlotBase::Unknown => SlotSet::ALL,
        }
    }
}

/// The small constant slot from which a chain of hashes starts, if it is known. Two chains with
/// different roots give different slots, because some hash of the one has other input than the
/// hash of the other that is as far from the end.
fn root_of<'f>(function: &'f Function, mut hash: &'f InstData) -> Option<u64> {
    for _ in 0..MAX_MAPPING_DEPTH {
        let parent = SlotAddress::of(function, *hash.args.last()?);
        let offset = parent.small_offset()?;
        match parent.classify_base(function) {
            SlotBase::Zero => return Some(offset),
            SlotBase::Hash(outer) => hash = outer,
            SlotBase::Unknown => return None,
        }
    }
    None
}

/// Whether two values may be the same slot.
pub(crate) fn may_alias(function: &Function, a: Value, b: Value) -> bool {
    !surely_differ(function, a, b, MAX_MAPPING_DEPTH)
}

/// Whether two words are known to differ, looking through at most `depth` nested hashes.
fn surely_differ(function: &Function, a: Value, b: Value, depth: u32) -> bool {
    let a = SlotAddress::of(function, a);
    let b = SlotAddress::of(function, b);
    if a.base == b.base {
        return a.offset != b.offset;
    }
    if depth == 0 || a.small_offset().is_none() || b.small_offset().is_none() {
        return false;
    }
    match (a.classify_base(function), b.classify_base(function)) {
        (SlotBase::Zero, SlotBase::Hash(_)) | (SlotBase::Hash(_), SlotBase::Zero) => true,
        (SlotBase::Hash(hash_a), SlotBase::Hash(hash_b)) => {
            let mut inputs = hash_a.args.iter().zip(&hash_b.args);
            // Different offsets give different slots, whether or not the hashes are equal.
            a.offset != b.offset
                || hash_a.op != hash_b.op
                || inputs.any(|(&a, &b)| surely_differ(function, a, b, depth - 1))
        }
        _ => false,
    }
}
