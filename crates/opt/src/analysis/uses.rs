//! Counts and replaces the uses of values.
//!
//! The IR keeps no use lists, so it has no cheap "replace all uses with". A pass instead collects
//! its replacements, and applies them all in one sweep.

use ferrosol_ir::{Function, Value};
use oxc_index::{IndexVec, index_vec};

/// How often each value is used, by instructions that are in a block and by terminators.
pub(crate) fn use_counts(function: &Function) -> IndexVec<Value, u32> {
    let mut counts = index_vec![0; function.values.len()];
    for block in &function.blocks {
        for &inst in &block.insts {
            for &arg in function.insts[inst].args.iter() {
                counts[arg] += 1;
            }
        }
        for value in block.terminator.uses() {
            counts[value] += 1;
        }
    }
    counts
}

/// Replacements of values by others, which have not been applied to the function yet.
#[derive(Default)]
pub(crate) struct Replacements {
    /// The replacement of each value. A value that maps to itself, or lies past the end, has none.
    targets: IndexVec<Value, Value>,
}

impl Replacements {
    /// Records that every use of `old` is to become a use of `new`.
    pub(crate) fn insert(&mut self, old: Value, new: Value) {
        let length = self.targets.len();
        self.targets.extend((length..=old.index()).map(Value::new));
        self.targets[old] = self.resolve(new);
    }

    /// Follows a chain of replacements to its end.
    #[inline]
    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while let Some(&next) = self.targets.get(value)
            && next != value
        {
            value = next;
        }
        value
    }

    /// Rewrites every use in a function.
    pub(crate) fn apply(&self, function: &mut Function) {
        if self.targets.is_empty() {
            return;
        }
        for block in &mut function.blocks {
            for &inst in &block.insts {
                for arg in function.insts[inst].args.iter_mut() {
                    *arg = self.resolve(*arg);
                }
            }
            block.terminator.map_uses(|value| self.resolve(value));
        }
    }
}
