//! What is known of the lengths of dynamic arrays in memory.
//!
//! Each array has a capacity: the greatest length that it has had. Bounded code never stores a length above the
//! capacity, so every length that is loaded is at most that, and the bytes up to it belong to the array. Where nothing
//! that a function runs stores a length, all loads of one array's length are equal, and one symbol stands for them.

use ferrosol_ir::{Extent, Function, Marker, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linear::Linear;
use super::values::{MAX_SIZE, Proof, Values, require};

pub(super) struct Lengths {
    /// The references to dynamic arrays that assembly names.
    named: FxHashSet<Value>,
    capacities: FxHashMap<Value, Linear>,
    /// Whether it is assumed that no length is stored while the function runs.
    are_constant: bool,
    /// Whether a store of a length has been met.
    pub are_stored: bool,
}

impl Lengths {
    pub(super) fn new(function: &Function, are_constant: bool) -> Lengths {
        let mut named = FxHashSet::default();
        for inst in function.placed_insts() {
            if let Op::Marker(Marker::AddressOf(shape)) = inst.op
                && !matches!(shape.extent, Extent::Fixed(_))
            {
                named.insert(inst.args[0]);
            }
        }
        Lengths {
            named,
            capacities: FxHashMap::default(),
            are_constant,
            are_stored: false,
        }
    }

    /// Whether assembly names this reference as a dynamic array, so that the word at it is a length.
    pub(super) fn is_named(&self, reference: Value) -> bool {
        self.named.contains(&reference)
    }

    pub(super) fn capacity(&mut self, array: Value, values: &mut Values) -> Linear {
        self.capacities
            .entry(array)
            .or_insert_with(|| values.fresh(MAX_SIZE))
            .clone()
    }

    /// The length that an array has now.
    pub(super) fn load(&mut self, array: Value, values: &mut Values) -> Linear {
        let capacity = self.capacity(array, values);
        if self.are_constant {
            return capacity;
        }
        let length = values.fresh(MAX_SIZE);
        values.prover.assume_at_most(&length, &capacity);
        length
    }

    pub(super) fn store(&mut self, array: Value, length: &Linear, values: &mut Values) -> Proof {
        self.are_stored = true;
        let capacity = self.capacity(array, values);
        require(!self.are_constant && values.prover.at_most(length, &capacity))
    }
}
