//! Assignments within storage whose source may lie inside their target, such as
//! `tree = tree.children[0]`.
//!
//! A direct copy would destroy such a source before it has read all of it. This can happen only if
//! the type of the target contains the type of the source, which takes a recursive struct. For
//! those types the code searches the target for the source at run time. If it finds the source, it
//! copies through memory, and otherwise directly. The two paths leave different unused bits in the
//! slots, so the choice between them must be the one that solc makes.

use ferrosol_ir::{Op, Value};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use rustc_hash::FxHashSet;

use super::{Coder, Lvalue, Routine, TypedEmitter};
use crate::options::MemoryQuirks;

impl<'a> TypedEmitter<'_, 'a> {
    /// Copies `value`, of type `from`, over the `to` at `slot`, wherever the source lies.
    pub(super) fn assign_in_storage(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let copy_directly = || self.copy_to_storage(slot, to, from, value);
        let copy_indirectly = || self.copy_through_memory(slot, to, from, value);

        let is_recursive = match *from.innermost_element() {
            TyKind::Struct(id, _) => self.declarations.is_recursive(id),
            _ => false,
        };
        if !from.is_in_storage() || !is_recursive {
            return copy_directly();
        }
        // The search does not look into the variants of a data enum.
        if self.declarations.contains_data_enum(from) {
            return copy_indirectly();
        }
        let whole = self.canonical(to);
        let part = self.canonical(from);
        if !self.type_contains(whole, part) {
            return copy_directly();
        }

        let is_other_slot = self.sub(slot, value[0]);
        self.if_then(is_other_slot, || {
            let is_inside =
                self.routine_value(Routine::Contains { whole, part }, &[slot, value[0]]);
            self.if_else(is_inside, copy_indirectly, copy_directly);
        });
    }

    fn copy_through_memory(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let in_memory = self.in_memory(from);
        let old_free_pointer = self.free_pointer();
        // Both of solc's pipelines make this copy as its IR pipeline does.
        let copier = self.with_quirks(MemoryQuirks {
            skips_empty_bytes: false,
            ..self.memory.quirks
        });
        let copy = copier.convert(value, from, in_memory);
        self.copy_to_storage(slot, to, in_memory, &copy);
        // solc frees the copy again.
        if self.is_exposed() {
            self.mstore(Op::FREE_POINTER, old_free_pointer);
        }
    }

    /// Returns whether `part` is the type of a field or an element of `whole`, at any depth. Both
    /// types must be canonical.
    fn type_contains(&self, whole: Ty<'a>, part: Ty<'a>) -> bool {
        let mut seen = FxHashSet::default();
        let mut worklist = vec![whole];
        while let Some(outer) = worklist.pop() {
            let inner_types = match *outer {
                TyKind::Struct(id, _) => self.field_types(id).collect(),
                TyKind::Array { element, .. } => vec![element],
                _ => Vec::new(),
            };
            for inner in inner_types {
                let stored = self
                    .declarations
                    .types
                    .as_part_of(inner, DataLocation::STORED);
                let inner = self.canonical(stored);
                if inner == part {
                    return true;
                }
                if seen.insert(inner) {
                    worklist.push(inner);
                }
            }
        }
        false
    }

    /// Emits the body of [`Routine::Contains`]: a depth-first search of the `whole` at the slot
    /// `target` for the slot `source`.
    pub(super) fn contains_slot(
        &self,
        whole: Ty<'a>,
        part: Ty<'a>,
        target: Value,
        source: Value,
    ) -> Value {
        let return_true_if = |condition: Value| {
            let found = self.value(1);
            self.if_then(condition, || self.builder().ret(&[found]));
        };
        let search_slots =
            |first: Value, count: Value| return_true_if(self.lt(self.sub(source, first), count));
        let search_inside = |lvalue: Lvalue<'a>| {
            let whole = self.canonical(lvalue.ty);
            if self.type_contains(whole, part) {
                let slot = self.load(&lvalue, Coder::CALLDATA)[0];
                return_true_if(
                    self.routine_value(Routine::Contains { whole, part }, &[slot, source]),
                );
            }
        };

        match *whole {
            TyKind::Struct(id, location) => {
                search_slots(target, self.value(self.declarations.storage_slots(whole)));
                for field in self.fields(id, location, target) {
                    search_inside(field);
                }
            }
            TyKind::Array { element, .. } => {
                let length = self.length(whole, &[target]);
                let first = self.first_element(whole, target);
                search_slots(first, self.slots_for(element, length));
                self.for_each_element(whole, target, length, search_inside);
            }
            _ => unreachable!("only structs and arrays contain other types"),
        }
        self.value(0)
    }
}
