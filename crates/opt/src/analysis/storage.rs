//! Whether two storage slots can be the same.
//!
//! Assumes that Keccak has no collisions: a slot that the compiler derived by hashing, plus an
//! offset below 2^64, is neither a small constant nor near one derived from other input. A slot
//! computed in any other way may be any.

use ferrosol_ir::{Function, InstData, Op, Opcode, U256, Value};

const SMALL_BITS: usize = 64;
/// How many nested mappings are compared.
const MAX_NESTING: u32 = 4;

/// A set of slots, without the values that name them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots {
    /// The small constants, each by its remainder modulo 64.
    small: u64,
    /// All that the compiler derives by hashing.
    hashed: bool,
}

impl Slots {
    pub(crate) const ALL: Slots = Slots {
        small: u64::MAX,
        hashed: true,
    };

    /// A set that meets the set of every slot which this one may alias.
    pub(crate) fn of(function: &Function, slot: Value) -> Slots {
        match split(function, slot) {
            (_, offset) if offset.bit_len() > SMALL_BITS => Slots::ALL,
            (None, offset) => Slots {
                small: 1 << (offset.to::<u64>() % 64),
                hashed: false,
            },
            (Some(base), _) if as_hash(function, base).is_some() => Slots {
                small: 0,
                hashed: true,
            },
            (Some(_), _) => Slots::ALL,
        }
    }

    pub(crate) fn union(self, other: Slots) -> Slots {
        Slots {
            small: self.small | other.small,
            hashed: self.hashed || other.hashed,
        }
    }

    pub(crate) fn meets(self, other: Slots) -> bool {
        self.small & other.small != 0 || (self.hashed && other.hashed)
    }
}

/// A slot as a base, if it is not constant, plus an offset.
fn split(function: &Function, slot: Value) -> (Option<Value>, U256) {
    if let Some(&word) = function.as_constant(slot) {
        return (None, word);
    }
    let sum = function
        .definition(slot)
        .filter(|inst| inst.op == Op::Evm(Opcode::Add));
    sum.and_then(|sum| Some((Some(sum.args[1]), *function.as_constant(sum.args[0])?)))
        .unwrap_or((Some(slot), U256::ZERO))
}

fn as_hash(function: &Function, base: Value) -> Option<&InstData> {
    function
        .definition(base)
        .filter(|inst| matches!(inst.op, Op::MappingSlot | Op::DataSlot))
}

pub(crate) fn may_alias(function: &Function, a: Value, b: Value) -> bool {
    !differ(function, a, b, MAX_NESTING)
}

fn differ(function: &Function, a: Value, b: Value, depth: u32) -> bool {
    let (base_a, offset_a) = split(function, a);
    let (base_b, offset_b) = split(function, b);
    if base_a == base_b {
        return offset_a != offset_b;
    }
    if depth == 0 || offset_a.bit_len() > SMALL_BITS || offset_b.bit_len() > SMALL_BITS {
        return false;
    }
    match (
        base_a.map(|base| as_hash(function, base)),
        base_b.map(|base| as_hash(function, base)),
    ) {
        (None, Some(Some(_))) | (Some(Some(_)), None) => true,
        (Some(Some(x)), Some(Some(y))) => {
            // Whether or not the inputs are equal, different offsets give different slots.
            offset_a != offset_b
                || x.op != y.op
                || x.args
                    .iter()
                    .zip(&y.args)
                    .any(|(&a, &b)| differ(function, a, b, depth - 1))
        }
        _ => false,
    }
}
