//! Counting and replacing the uses of values. The IR keeps no use lists: a pass notes replacements
//! and applies them in one sweep.

use ferrosol_ir::{Function, Value};
use oxc_index::{IndexVec, index_vec};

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

#[derive(Default)]
pub(crate) struct Replacements {
    /// Maps a value to itself unless it is replaced. Values past the end are not.
    by: IndexVec<Value, Value>,
}

impl Replacements {
    pub(crate) fn insert(&mut self, old: Value, new: Value) {
        let known = self.by.len();
        self.by.extend((known..=old.index()).map(Value::new));
        self.by[old] = self.resolve(new);
    }

    #[inline]
    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while let Some(&next) = self.by.get(value).filter(|&&next| next != value) {
            value = next;
        }
        value
    }

    pub(crate) fn apply(&self, function: &mut Function) {
        if self.by.is_empty() {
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
