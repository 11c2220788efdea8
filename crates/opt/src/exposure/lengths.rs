//! What is known about the lengths of dynamic arrays in memory.
//!
//! Each array has a *capacity*: the greatest length that it has had. Bounded code never stores a
//! length above the capacity. So every length that is loaded is at most the capacity, and the bytes
//! up to the capacity belong to the array.
//!
//! If neither a function nor its callees store a length, all loads of one array's length are equal,
//! and one variable stands for them and for the capacity.

use ferrosol_ir::{Function, Marker, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linear::LinearForm;
use super::proof::{BoundsResult, MAX_SIZE, require};
use super::values::ValueTable;

/// The capacities of the arrays of one function, each by the reference to it.
pub(super) struct ArrayLengths {
    /// The references to dynamic arrays that assembly names.
    tracked: FxHashSet<Value>,
    /// Each array gets its variable when the proof first needs it.
    capacities: FxHashMap<Value, LinearForm>,
    /// Whether the proof assumes that no length is stored while the function runs.
    assume_constant: bool,
    /// Whether the proof has come to a store of a length.
    pub has_seen_store: bool,
}

impl ArrayLengths {
    pub(super) fn new(function: &Function, assume_constant: bool) -> ArrayLengths {
        let mut tracked = FxHashSet::default();
        for inst in function.placed_insts() {
            if let Op::Marker(Marker::AddressOf(shape)) = inst.op
                && shape.is_dynamic()
            {
                tracked.insert(inst.args[0]);
            }
        }
        ArrayLengths {
            tracked,
            capacities: FxHashMap::default(),
            assume_constant,
            has_seen_store: false,
        }
    }

    /// Whether assembly names this reference as a dynamic array, so that its first word is a
    /// length.
    pub(super) fn is_tracked(&self, reference: Value) -> bool {
        self.tracked.contains(&reference)
    }

    pub(super) fn capacity(&mut self, array: Value, values: &mut ValueTable) -> LinearForm {
        let entry = self.capacities.entry(array);
        entry
            .or_insert_with(|| values.new_variable(MAX_SIZE))
            .clone()
    }

    /// The result of a load of an array's length.
    pub(super) fn load(&mut self, array: Value, values: &mut ValueTable) -> LinearForm {
        let capacity = self.capacity(array, values);
        if self.assume_constant {
            return capacity;
        }
        let length = values.new_variable(MAX_SIZE);
        values.prover.assume_at_most(&length, &capacity);
        length
    }

    /// Checks a store of an array's length, which must not exceed the capacity.
    pub(super) fn store(
        &mut self,
        array: Value,
        length: &LinearForm,
        values: &mut ValueTable,
    ) -> BoundsResult {
        self.has_seen_store = true;
        let capacity = self.capacity(array, values);
        require(!self.assume_constant)?;
        require(values.prover.proves_at_most(length, &capacity))
    }
}
