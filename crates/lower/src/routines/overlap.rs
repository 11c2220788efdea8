//! Assignments within storage whose source may lie inside their target, such as `tree = tree.children[0]`.
//!
//! A copy part by part would destroy such a source before it has read all of it. That takes a target whose type holds
//! the type of the source, and so a recursive struct. For those types the target is searched for the source at run
//! time, and a source that is found is copied by way of memory. Any other is copied directly. The two ways leave
//! different unused bits in the slots, so the choice between them is solc's.

use ferrosol_ir::{Op, Value};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use rustc_hash::FxHashSet;

use super::{Code, Coder, Place, Routine};
use crate::options::MemoryHabits;

impl<'a> Code<'_, 'a> {
    /// Copies data of type `from` over the `to` at `slot`, wherever the data lies.
    pub(super) fn assign_in_storage(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let directly = || self.copy_to_storage(slot, to, from, value);
        let by_way_of_memory = || {
            let in_memory = self.in_memory(from);
            let before = self.free_pointer();
            // Both of solc's pipelines make this copy as the IR pipeline does.
            let copier = self.with_habits(MemoryHabits {
                skips_empty_bytes: false,
                ..self.memory.habits
            });
            self.copy_to_storage(slot, to, in_memory, &copier.convert(value, from, in_memory));
            // As with solc, the copy is given back.
            if self.is_exposed() {
                self.mstore(Op::FREE_POINTER, before);
            }
        };
        let is_recursive = matches!(*from.innermost_element(), TyKind::Struct(id, _) if self.declarations.is_recursive(id));
        if !from.is_in_storage() || !is_recursive {
            return directly();
        }
        // The search does not look into the variants of an enum.
        if self.declarations.contains_data_enum(from) {
            return by_way_of_memory();
        }
        let whole = self.canonical(to);
        let part = self.canonical(from);
        if !self.type_holds(whole, part) {
            return directly();
        }
        self.when(self.sub(slot, value[0]), || {
            let is_inside = self.run1(Routine::Contains { whole, part }, &[slot, value[0]]);
            self.either(is_inside, by_way_of_memory, directly);
        });
    }

    /// Whether `part` is the type of a field or an element of `whole`, at any depth. Both types are canonical.
    fn type_holds(&self, whole: Ty<'a>, part: Ty<'a>) -> bool {
        let mut seen = FxHashSet::default();
        let mut worklist = vec![whole];
        while let Some(outer) = worklist.pop() {
            let inner_types = match *outer {
                TyKind::Struct(id, _) => self.field_types(id).collect(),
                TyKind::Array { element, .. } => vec![element],
                _ => Vec::new(),
            };
            for inner in inner_types {
                let inner =
                    self.canonical(self.declarations.types.as_part_of(inner, Location::STORED));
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

    /// The body of [`Routine::Contains`].
    pub(super) fn contains_slot(
        &self,
        whole: Ty<'a>,
        part: Ty<'a>,
        target: Value,
        source: Value,
    ) -> Value {
        let found_if = |condition: Value| {
            let found = self.value(1);
            self.when(condition, || self.builder().ret(&[found]));
        };
        let search_slots =
            |first: Value, count: Value| found_if(self.lt(self.sub(source, first), count));
        let search_inside = |place: Place<'a>| {
            let whole = self.canonical(place.ty);
            if self.type_holds(whole, part) {
                let slot = self.load(&place, Coder::CALLDATA)[0];
                found_if(self.run1(Routine::Contains { whole, part }, &[slot, source]));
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
                search_slots(
                    self.first_element(whole, target),
                    self.slots_for(element, length),
                );
                self.each_element(whole, target, length, search_inside);
            }
            _ => unreachable!("only structs and arrays hold other types"),
        }
        self.value(0)
    }
}
