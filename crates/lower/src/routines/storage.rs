//! Copies into storage, and clearing. A copy leaves nothing of a longer array that was there.

use ferrosol_ir::{Failure, Opcode, U256, Value};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_target::word::low_mask;

use super::arrays::element_of;
use super::words::Scalar;
use super::{Code, Coder, Place, Routine, Spot};

/// Up to this many slots are cleared one by one, without a loop.
const MAX_UNROLLED: usize = 4;

/// What clearing a struct does to the bytes of its slots that hold no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Padding {
    Kept,
    Cleared,
}

impl<'a> Code<'_, 'a> {
    /// Copies part by part, so the source must not lie inside the target.
    pub(super) fn copy_to_storage(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        match *from {
            TyKind::StringLiteral(bytes) if self.stores_literal_directly(bytes) => {
                self.store_literal(slot, bytes)
            }
            TyKind::StringLiteral(bytes) => {
                self.copy_to_storage(slot, to, Ty::BYTES_MEMORY, &[self.string_literal(bytes)])
            }
            _ => {
                // Where elements convert, their types must stay apart.
                let converts = self
                    .declarations
                    .types
                    .with_location(from, Location::Memory)
                    .innermost_element()
                    != self
                        .declarations
                        .types
                        .with_location(to, Location::Memory)
                        .innermost_element();
                let [from, to] = [from, to].map(|ty| {
                    if converts && !to.is_byte_string() {
                        self.declarations.mobile_type(ty).unwrap_or(ty)
                    } else {
                        self.canonical(ty)
                    }
                });
                self.run(
                    Routine::StoreObject { from, to },
                    &[&[slot], value].concat(),
                    0,
                );
            }
        }
    }

    /// Bounded code takes a long literal through memory, which is shorter than a store of each word.
    fn stores_literal_directly(&self, bytes: &[u8]) -> bool {
        if self.is_exposed() {
            !self.memory.habits.allocates_stored_literals
        } else {
            bytes.len() < 32
        }
    }

    fn store_literal(&self, slot: Value, bytes: &[u8]) {
        self.run(
            Routine::Clear(Ty::bytes(Location::STORED), Padding::Cleared),
            &[slot],
            0,
        );
        if bytes.len() < 32 {
            return self.sstore(slot, left_aligned(bytes) | U256::from(2 * bytes.len()));
        }
        self.sstore(slot, 2 * bytes.len() + 1);
        let data = self.data_slot(slot);
        for (index, word) in bytes.chunks(32).enumerate() {
            self.sstore(self.add(data, index), left_aligned(word));
        }
    }

    pub(super) fn store_object(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let copy = || match (*from, *to) {
            (TyKind::Struct(id, source), TyKind::Struct(_, target)) => {
                for (source, target) in self
                    .fields(id, source, value[0])
                    .zip(self.fields(id, target, slot))
                {
                    let value = self.load(&source, Coder::CALLDATA);
                    match target.spot {
                        Spot::Storage { slot, .. }
                            if source.ty.is_in_storage() && target.ty.is_in_storage() =>
                        {
                            self.copy_to_storage(slot, target.ty, source.ty, &value)
                        }
                        _ => self.store(&target, source.ty, &value),
                    }
                }
            }
            (TyKind::Data(_), _) => self.store_variant(to, slot, value),
            (TyKind::Bytes(Location::Storage { .. }), _) => {
                self.run(
                    Routine::BytesStore(Location::STORED),
                    &[slot, value[0], self.length(from, value)],
                    0,
                );
            }
            (TyKind::Bytes(Location::Code { .. }), _) => {
                self.copy_to_storage(
                    slot,
                    to,
                    Ty::BYTES_MEMORY,
                    &self.convert(value, from, Ty::BYTES_MEMORY),
                );
            }
            (TyKind::Bytes(location), _) => {
                self.run(
                    Routine::BytesStore(location),
                    &[
                        slot,
                        self.first_element(from, value[0]),
                        self.length(from, value),
                    ],
                    0,
                );
            }
            _ => self.store_array(slot, to, from, value),
        };
        if from.is_in_storage() {
            self.when(self.sub(slot, value[0]), copy)
        } else {
            copy()
        }
    }

    fn store_array(&self, slot: Value, to: Ty<'a>, from: Ty<'a>, value: &[Value]) {
        let element = element_of(to);
        let length = self.length(from, value);
        let old_slots = self.slots_for(element, self.length(to, &[slot]));
        let new_slots = self.slots_for(element, length);
        if to.is_dynamically_sized() {
            self.fail_if(self.shr(64, length), Failure::TOO_LARGE);
            self.sstore(slot, length);
        }
        let first = self.first_element(to, slot);
        self.when(self.lt(new_slots, old_slots), || {
            self.clear_range(
                element,
                self.add(first, new_slots),
                self.sub(old_slots, new_slots),
                Padding::Cleared,
            )
        });

        if from.is_in_storage() && element.is_value_type() && element_of(from) == element {
            return self.copy_slots(first, self.first_element(from, value[0]), element, length);
        }
        let next = self.declare(first);
        let bits = self.storage_bits(element);
        let read = |source: Place<'a>| {
            self.convert(&self.load(&source, Coder::CALLDATA), source.ty, element)
        };
        if !element.is_value_type() {
            let step = self.declarations.storage_slots(element);
            self.each_element(from, value[0], length, |source| {
                self.copy_to_storage(
                    self.advance(next, step),
                    element,
                    source.ty,
                    &self.load(&source, Coder::CALLDATA),
                );
            });
        } else if self.per_slot(element) == 1 {
            self.each_element(from, value[0], length, |source| {
                let word = match self.scalar(element) {
                    // As with solc, the sign fills the whole slot.
                    Scalar::Int(ty) => self.wrap_to(ty, read(source)[0]),
                    _ => self.as_packed(element, &read(source)),
                };
                self.sstore(self.advance(next, 1), word);
            });
        } else {
            let word = self.declare(0);
            let shift = self.declare(0);
            self.each_element(from, value[0], length, |source| {
                let packed = self.as_packed(element, &read(source));
                self.set(
                    word,
                    self.or(self.get(word), self.shl(self.advance(shift, bits), packed)),
                );
                self.when(self.gt(self.get(shift), 256 - bits), || {
                    self.sstore(self.advance(next, 1), self.get(word));
                    for variable in [word, shift] {
                        self.set(variable, 0);
                    }
                });
            });
            self.when(self.get(shift), || {
                self.sstore(self.get(next), self.get(word))
            });
        }
    }

    /// Copies `length` values from one slot on to another, unchecked, and clears the bits that hold none.
    fn copy_slots(&self, to: Value, from: Value, element: Ty<'a>, length: Value) {
        let count = self.per_slot(element);
        let bits = self.storage_bits(element);
        let copy = |index: Value, mask: Value| {
            self.sstore(
                self.add(to, index),
                self.and(mask, self.sload(self.add(from, index))),
            )
        };
        let full_slots = self.div(length, count);
        self.for_range(0, full_slots, 1, |index| {
            copy(index, self.value(low_mask(count * bits)))
        });
        if count > 1 {
            let rest = self.op(Opcode::Mod, &[length, self.value(count)]);
            self.when(rest, || {
                copy(full_slots, self.sub(self.shl(self.mul(rest, bits), 1), 1))
            });
        }
    }

    pub(super) fn clear_object(&self, ty: Ty<'a>, slot: Value, padding: Padding) {
        match *ty {
            TyKind::Data(_) => self.clear_variant(ty, slot),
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

    /// Clears the elements that fill `count` slots.
    pub(super) fn clear_range(
        &self,
        element: Ty<'a>,
        first: Value,
        count: Value,
        padding: Padding,
    ) {
        match self
            .as_constant(count)
            .filter(|&count| count <= U256::from(MAX_UNROLLED) && element.is_value_type())
        {
            Some(count) => {
                for index in 0..count.to::<usize>() {
                    self.sstore(self.add(first, index), 0);
                }
            }
            None if matches!(*element, TyKind::Mapping { .. }) => {}
            None => {
                let element = if element.is_value_type() {
                    Ty::UINT256
                } else {
                    self.canonical(element)
                };
                self.run(
                    Routine::ClearSlots(element, self.padding_in(element, padding)),
                    &[first, count],
                    0,
                );
            }
        }
    }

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

    /// Only structs have padding, so all other types need one routine for both choices.
    pub(super) fn padding_in(&self, ty: Ty<'a>, padding: Padding) -> Padding {
        if matches!(*ty.innermost_element(), TyKind::Struct(..)) {
            padding
        } else {
            Padding::Cleared
        }
    }
}
