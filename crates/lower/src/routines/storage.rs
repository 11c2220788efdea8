//! Deep copies into storage, and clearing of storage.
//!
//! A copy recurses over the type, with one routine for each pair of source and target types.
//! Copying an array has three steps: store the new length, clear the slots that only the old,
//! longer array used, and write the elements. So no data of the old value remains. Elements that
//! share a slot are collected in a word, and each slot is written once.
//!
//! ```text
//! uint128[] a = [p, q, r, s, t], and then a = [x, y, z]
//!
//!   slot       before   after    step
//!   a          5        3        1. store the length
//!   data + 0   q | p    y | x    3. a full word
//!   data + 1   s | r    0 | z    3. the remainder, after the loop
//!   data + 2   0 | t    0 | 0    2. clear
//! ```
//!
//! The source must not lie inside the target; `overlap` handles that case. Assembly and storage
//! proofs can see the bits that hold no value, so these are left exactly as solc leaves them.

use ferrosol_ir::{Failure, Opcode, U256, Value};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_target::word::low_mask;

use super::arrays::element_of;
use super::lvalues::{Lvalue, LvalueRepr};
use super::routine::Padding;
use super::words::Scalar;
use super::{Coder, Routine, TypedEmitter};

/// Up to this many slots are cleared without a loop.
const MAX_UNROLLED_SLOTS: usize = 4;

/// The array that a copy reads.
#[derive(Clone, Copy)]
struct SourceArray<'a> {
    ty: Ty<'a>,
    /// The first word of the reference to it.
    position: Value,
    length: Value,
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Copies `value`, of type `from`, over the `to` at `slot`. The source must not lie inside the
    /// target.
    pub(super) fn copy_to_storage(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        if let TyKind::StringLiteral(bytes) = *from {
            if self.stores_literal_directly(bytes) {
                self.store_literal(slot, bytes);
            } else {
                self.copy_to_storage(slot, to, Ty::BYTES_MEMORY, &[self.string_literal(bytes)]);
            }
            return;
        }

        // Canonical types let more copies share a routine. But they would hide a conversion of the
        // elements, such as that of `uint8[]` to `uint256[]`.
        let converts_elements =
            self.in_memory(from).innermost_element() != self.in_memory(to).innermost_element();
        let keeps_types = converts_elements && !to.is_byte_string();
        let key_type = |ty| {
            if keeps_types {
                self.declarations.mobile_type(ty).unwrap_or(ty)
            } else {
                self.canonical(ty)
            }
        };
        let routine = Routine::StoreObject {
            from: key_type(from),
            to: key_type(to),
        };
        self.call_routine(routine, &[&[slot], value].concat(), 0);
    }

    /// Returns whether a literal is stored without a copy in memory. In bounded code a long literal
    /// goes through memory, since that takes less code than a store of each word.
    fn stores_literal_directly(&self, bytes: &[u8]) -> bool {
        if self.is_exposed() {
            !self.memory.quirks.allocates_stored_literals
        } else {
            bytes.len() < 32
        }
    }

    /// Stores a literal in the format that `storage_bytes` describes.
    fn store_literal(&self, slot: Value, bytes: &[u8]) {
        let clear = Routine::Clear(Ty::bytes(DataLocation::STORED), Padding::Cleared);
        self.call_routine(clear, &[slot], 0);
        if bytes.len() < 32 {
            self.sstore(slot, left_aligned(bytes) | U256::from(2 * bytes.len()));
            return;
        }
        self.sstore(slot, 2 * bytes.len() + 1);
        let data = self.data_slot(slot);
        for (index, word) in bytes.chunks(32).enumerate() {
            self.sstore(self.add(data, index), left_aligned(word));
        }
    }

    /// Emits the body of [`Routine::StoreObject`]. Assigning a value in storage to itself does
    /// nothing.
    pub(super) fn store_object(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        if from.is_in_storage() {
            let is_other_slot = self.sub(slot, value[0]);
            self.if_then(is_other_slot, || self.store_contents(slot, to, from, value));
        } else {
            self.store_contents(slot, to, from, value);
        }
    }

    fn store_contents(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        match (*from, *to) {
            (TyKind::Struct(id, source_location), TyKind::Struct(_, target_location)) => {
                let sources = self.fields(id, source_location, value[0]);
                let targets = self.fields(id, target_location, slot);
                for (source, target) in sources.zip(targets) {
                    self.copy_field(&target, &source);
                }
            }
            (TyKind::DataEnum(_), _) => self.store_variant(to, slot, value),
            (TyKind::Bytes(DataLocation::Storage { .. }), _) => {
                let length = self.length(from, value);
                self.call_routine(
                    Routine::BytesStore(DataLocation::STORED),
                    &[slot, value[0], length],
                    0,
                );
            }
            (TyKind::Bytes(DataLocation::Code { .. }), _) => {
                let copy = self.convert(value, from, Ty::BYTES_MEMORY);
                self.copy_to_storage(slot, to, Ty::BYTES_MEMORY, &copy);
            }
            (TyKind::Bytes(location), _) => {
                let data = self.first_element(from, value[0]);
                let length = self.length(from, value);
                self.call_routine(Routine::BytesStore(location), &[slot, data, length], 0);
            }
            _ => self.store_array(slot, to, from, value),
        }
    }

    fn copy_field(&self, target: &Lvalue<'a>, source: &Lvalue<'a>) {
        let value = self.load(source, Coder::CALLDATA);
        if let LvalueRepr::Storage { slot, .. } = target.kind
            && source.ty.is_in_storage()
            && target.ty.is_in_storage()
        {
            // Overlap has been ruled out for the whole struct, so a field needs no check of its
            // own.
            self.copy_to_storage(slot, target.ty, source.ty, &value);
        } else {
            self.store(target, source.ty, &value);
        }
    }

    fn store_array(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let element = element_of(to);
        let length = self.length(from, value);
        let old_slots = self.slots_for(element, self.length(to, &[slot]));
        let new_slots = self.slots_for(element, length);
        if to.is_dynamically_sized() {
            self.fail_if(self.exceeds_64_bits(length), Failure::TOO_LARGE);
            self.sstore(slot, length);
        }

        let first = self.first_element(to, slot);
        self.if_then(self.lt(new_slots, old_slots), || {
            let first_unused = self.add(first, new_slots);
            let count = self.sub(old_slots, new_slots);
            self.clear_range(element, first_unused, count, Padding::Cleared);
        });

        let source = SourceArray {
            ty: from,
            position: value[0],
            length,
        };
        if !element.is_value_type() {
            self.store_object_elements(first, element, source);
        } else if from.is_in_storage() && element_of(from) == element {
            self.copy_slots(first, self.first_element(from, value[0]), element, length);
        } else if self.elements_per_slot(element) == 1 {
            self.store_unpacked_elements(first, element, source);
        } else {
            self.store_packed_elements(first, element, source);
        }
    }

    /// Writes elements that are not of a value type, from the slot `first` on.
    fn store_object_elements(&self, first: Value, element: Ty<'a>, source: SourceArray<'a>) {
        let next_slot = self.declare(first);
        let step = self.declarations.storage_slots(element);
        self.for_each_element(source.ty, source.position, source.length, |item| {
            let slot = self.post_increment(next_slot, step);
            self.copy_to_storage(slot, element, item.ty, &self.load(&item, Coder::CALLDATA));
        });
    }

    /// Writes values that have a slot each.
    fn store_unpacked_elements(&self, first: Value, element: Ty<'a>, source: SourceArray<'a>) {
        let next_slot = self.declare(first);
        self.for_each_element(source.ty, source.position, source.length, |item| {
            let value = self.load_as(&item, element);
            let word = match self.scalar(element) {
                // As with solc, a negative number is sign-extended over the whole slot.
                Scalar::Int(int) => self.wrap_to(int, value[0]),
                _ => self.pack(element, &value),
            };
            self.sstore(self.post_increment(next_slot, 1), word);
        });
    }

    /// Writes values that share slots. They are collected in a word, which is stored when no
    /// further value fits.
    fn store_packed_elements(&self, first: Value, element: Ty<'a>, source: SourceArray<'a>) {
        let bits = self.storage_bits(element);
        let next_slot = self.declare(first);
        let word = self.declare(0);
        let used_bits = self.declare(0);
        self.for_each_element(source.ty, source.position, source.length, |item| {
            let packed = self.pack(element, &self.load_as(&item, element));
            let collected = self.get(word);
            let shift = self.post_increment(used_bits, bits);
            self.set(word, self.or(collected, self.shl(shift, packed)));

            let is_full = self.gt(self.get(used_bits), 256 - bits);
            self.if_then(is_full, || {
                self.sstore(self.post_increment(next_slot, 1), self.get(word));
                self.set(word, 0);
                self.set(used_bits, 0);
            });
        });
        self.if_then(self.get(used_bits), || {
            self.sstore(self.get(next_slot), self.get(word))
        });
    }

    /// Copies `length` values between two arrays of the same element type, slot by slot and without
    /// validation. The bits that hold no element are zeroed.
    fn copy_slots(&self, to: Value, from: Value, element: Ty<'a>, length: Value) {
        let per_slot = self.elements_per_slot(element);
        let bits = self.storage_bits(element);
        let copy_slot = |index: Value, mask: Value| {
            let target = self.add(to, index);
            let word = self.sload(self.add(from, index));
            self.sstore(target, self.and(mask, word));
        };

        let full_slots = self.div(length, per_slot);
        self.for_range(0, full_slots, 1, |index| {
            copy_slot(index, self.value(low_mask(per_slot * bits)))
        });
        if per_slot > 1 {
            let remainder = self.op(Opcode::Mod, &[length, self.value(per_slot)]);
            self.if_then(remainder, || {
                let mask = self.sub(self.shl(self.mul(remainder, bits), 1), 1);
                copy_slot(full_slots, mask);
            });
        }
    }

    /// Emits the body of [`Routine::Clear`].
    pub(super) fn clear_object(&self, ty: Ty<'a>, slot: Value, padding: Padding) {
        match *ty {
            TyKind::DataEnum(_) => self.clear_variant(ty, slot),
            TyKind::Struct(id, location) => {
                let positions = self.declarations.field_positions(id);
                for (field, position) in self.fields(id, location, slot).zip(positions) {
                    if !field.ty.is_value_type() || padding == Padding::Kept {
                        self.clear(&field, padding);
                    } else if position.offset == 0 {
                        self.sstore(self.add(slot, position.slot), 0);
                    }
                }
            }
            TyKind::Array { element, .. } => {
                let slots = self.slots_for(element, self.length(ty, &[slot]));
                if ty.is_dynamically_sized() {
                    self.sstore(slot, 0);
                }
                self.clear_range(element, self.first_element(ty, slot), slots, padding);
            }
            _ => {
                let head = self.sload(slot);
                self.sstore(slot, 0);
                self.clear_long_bytes(slot, head, self.value(0));
            }
        }
    }

    /// Clears the elements that fill `count` slots from `first` on.
    fn clear_range(&self, element: Ty<'a>, first: Value, count: Value, padding: Padding) {
        if matches!(*element, TyKind::Mapping { .. }) {
            return;
        }
        if element.is_value_type()
            && let Some(count) = self.as_constant(count)
            && count <= U256::from(MAX_UNROLLED_SLOTS)
        {
            for index in 0..count.to::<usize>() {
                self.sstore(self.add(first, index), 0);
            }
            return;
        }
        // Arrays of all value types are cleared by whole slots, and so share one routine.
        let element = if element.is_value_type() {
            Ty::UINT256
        } else {
            self.canonical(element)
        };
        let routine = Routine::ClearSlots(element, self.padding_in(element, padding));
        self.call_routine(routine, &[first, count], 0);
    }

    /// Emits the body of [`Routine::ClearSlots`].
    pub(super) fn clear_slots(
        &self,
        element: Ty<'a>,
        first: Value,
        count: Value,
        padding: Padding,
    ) {
        let step = self.declarations.storage_slots(element);
        self.for_range(0, count, step, |offset| {
            self.clear(&self.whole_slot(element, self.add(first, offset)), padding)
        });
    }

    /// Normalizes `padding` for the key of a routine. Only structs have padding, so any other type
    /// needs just one routine for both choices.
    pub(super) fn padding_in(&self, ty: Ty<'a>, padding: Padding) -> Padding {
        if matches!(*ty.innermost_element(), TyKind::Struct(..)) {
            padding
        } else {
            Padding::Cleared
        }
    }
}
