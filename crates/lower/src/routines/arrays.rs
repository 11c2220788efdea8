//! Lengths, elements and slices of arrays in every location, and `push` and `pop` in storage.

use ferrosol_ir::{Failure, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::words::BYTE_SHIFT;
use super::{Lvalue, LvalueRepr, Routine, TypedEmitter};

/// Up to this many elements of a value type are handled without a loop.
const MAX_UNROLLED_ELEMENTS: usize = 2;

pub(super) fn element_of(ty: Ty) -> Ty {
    ty.element().expect("an array has elements")
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns `keccak256(slot)`, where the elements of a dynamic array in storage start.
    pub(super) fn data_slot(&self, slot: Value) -> Value {
        self.op(Op::DataSlot, &[slot])
    }

    /// Returns the number of elements. `array` is not read if the type has a fixed length.
    pub(crate) fn length(&self, ty: Ty<'a>, array: &[Value]) -> Value {
        if let TyKind::FixedBytes(size) = *ty {
            return self.value(size);
        }
        if let TyKind::Array {
            length: Some(length),
            ..
        } = *ty
        {
            return self.value(length);
        }
        match ty.location() {
            Some(DataLocation::Calldata | DataLocation::Code { .. } | DataLocation::Slice) => {
                array[1]
            }
            Some(DataLocation::Memory) if self.may_have_damaged_heap() => self.mload(array[0]),
            Some(DataLocation::Memory) => self.assume_unsigned(64, self.mload(array[0])),
            _ if ty.is_byte_string() => self.length_of(self.sload(array[0])),
            _ => self.sload(array[0]),
        }
    }

    /// Returns the address, offset or slot of the first element.
    pub(super) fn first_element(&self, ty: Ty<'a>, array: Value) -> Value {
        match ty.location() {
            Some(DataLocation::Memory) if ty.is_dynamically_sized() => self.add(array, 32),
            Some(DataLocation::Storage { .. }) if ty.is_dynamically_sized() => {
                self.data_slot(array)
            }
            _ => array,
        }
    }

    /// Returns the number of bytes from one element to the next in the ABI.
    pub(super) fn stride(&self, ty: Ty<'a>) -> U256 {
        if self.canonical(ty).is_byte_string() {
            U256::ONE
        } else {
            self.head_size(element_of(ty))
        }
    }

    /// Returns how many elements share a slot. It is one for an element of a slot or more.
    pub(super) fn elements_per_slot(&self, element: Ty<'a>) -> usize {
        256 / self.storage_bits(element)
    }

    /// Returns the number of slots that `length` elements take.
    pub(super) fn slots_for(&self, element: Ty<'a>, length: Value) -> Value {
        match self.elements_per_slot(element) {
            1 => self.mul(length, self.declarations.storage_slots(element)),
            count => self.div(self.add(length, count - 1), count),
        }
    }

    /// Returns the element at `index`, and panics if that is out of bounds.
    pub(crate) fn element(&self, ty: Ty<'a>, array: &[Value], index: Value) -> Lvalue<'a> {
        if ty.is_byte_string() && ty.is_in_storage() {
            return self.stored_byte(Routine::BytesIndex, &[array[0], index]);
        }
        let is_in_bounds = self.lt(index, self.length(ty, array));
        self.fail_unless(is_in_bounds, Failure::OUT_OF_BOUNDS);
        if let TyKind::FixedBytes(_) = *ty {
            let byte = self.shl(BYTE_SHIFT, self.op(Opcode::Byte, &[index, array[0]]));
            return Lvalue::computed(Ty::fixed_bytes(1), smallvec![byte]);
        }
        self.element_from(ty, self.first_element(ty, array[0]), index)
    }

    /// Calls a routine that locates one byte of `bytes` in storage, and returns that byte.
    fn stored_byte(&self, routine: Routine<'a>, args: &[Value]) -> Lvalue<'a> {
        let position = self.call_routine(routine, args, 2);
        Lvalue::in_storage(Ty::fixed_bytes(1), position[0], position[1])
    }

    /// Returns the element `index` places after `first`, with no bounds check.
    fn element_from(&self, ty: Ty<'a>, first: Value, index: Value) -> Lvalue<'a> {
        let element = element_of(ty);
        let is_bytes = self.canonical(ty).is_byte_string();
        let kind = match self.physical_location_of(ty) {
            Some(DataLocation::Code { .. }) => {
                LvalueRepr::Code(self.add(first, self.mul(index, self.size_in_code(element))))
            }
            Some(DataLocation::Memory) if is_bytes => {
                LvalueRepr::MemoryByte(self.add(first, index))
            }
            Some(DataLocation::Memory) => LvalueRepr::Memory(self.add(first, self.shl(5, index))),
            Some(DataLocation::Calldata) if is_bytes => {
                LvalueRepr::CalldataByte(self.add(first, index))
            }
            Some(DataLocation::Calldata) => LvalueRepr::Calldata {
                base: first,
                head: self.add(first, self.mul(index, self.stride(ty))),
            },
            _ => match self.elements_per_slot(element) {
                1 => LvalueRepr::Storage {
                    slot: self.add(first, self.slots_for(element, index)),
                    shift: self.value(0),
                },
                count => {
                    let within = self.op(Opcode::Mod, &[index, self.value(count)]);
                    LvalueRepr::Storage {
                        slot: self.add(first, self.div(index, count)),
                        shift: self.mul(within, self.storage_bits(element)),
                    }
                }
            },
        };
        Lvalue { ty: element, kind }
    }

    /// Emits `body` for each element of an array other than `bytes`, in order.
    pub(super) fn for_each_element(
        &self,
        ty: Ty<'a>,
        array: Value,
        length: Value,
        body: impl Fn(Lvalue<'a>),
    ) {
        let element = element_of(ty);
        let first = self.first_element(ty, array);
        if let Some(length) = self.as_constant(length)
            && length <= U256::from(MAX_UNROLLED_ELEMENTS)
            && element.is_value_type()
        {
            for index in 0..length.to::<usize>() {
                body(self.element_from(ty, first, self.value(index)));
            }
            return;
        }

        let end = |stride: U256| self.add(first, self.mul(length, stride));
        let visit = |kind| body(Lvalue { ty: element, kind });
        match self.physical_location_of(ty) {
            Some(DataLocation::Code { .. }) => {
                let stride = self.size_in_code(element);
                self.for_range(first, end(stride), stride, |offset| {
                    visit(LvalueRepr::Code(offset))
                });
            }
            Some(DataLocation::Memory) => {
                let stride = U256::from(32);
                self.for_range(first, end(stride), stride, |address| {
                    visit(LvalueRepr::Memory(address))
                });
            }
            Some(DataLocation::Calldata) => {
                let stride = self.stride(ty);
                self.for_wrapping_range(first, end(stride), stride, |head| {
                    visit(LvalueRepr::Calldata { base: first, head })
                });
            }
            // Slot numbers can wrap past the end of storage, so the loop counts elements.
            _ if self.elements_per_slot(element) == 1 => self.for_range(0, length, 1, |index| {
                body(self.element_from(ty, first, index))
            }),
            _ => self.for_each_packed_element(element, first, length, &body),
        }
    }

    /// Emits `body` for each of the elements that share storage slots. Each slot is loaded once.
    fn for_each_packed_element(
        &self,
        element: Ty<'a>,
        first: Value,
        length: Value,
        body: impl Fn(Lvalue<'a>),
    ) {
        let per_slot = self.elements_per_slot(element);
        let word = self.declare(0);
        self.for_range(0, length, 1, |index| {
            let starts_slot = self.iszero(self.op(Opcode::Mod, &[index, self.value(per_slot)]));
            self.if_then(starts_slot, || {
                let slot = self.add(first, self.div(index, per_slot));
                self.set(word, self.sload(slot));
            });
            let value = self.unpack(element, self.get(word));
            self.set(word, self.shr(self.storage_bits(element), self.get(word)));
            body(Lvalue::computed(element, value));
        });
    }

    /// Grows an array in storage by one element, and returns that element. A `value`, given with
    /// its type, is stored in it.
    pub(crate) fn push(
        &self,
        ty: Ty<'a>,
        slot: Value,
        value: Option<(Ty<'a>, &[Value])>,
    ) -> Lvalue<'a> {
        if ty.is_byte_string() {
            return match value {
                Some((_, byte)) => {
                    self.stored_byte(Routine::BytesPush, &[slot, self.shr(BYTE_SHIFT, byte[0])])
                }
                None => self.stored_byte(Routine::BytesGrow, &[slot]),
            };
        }
        let length = self.sload(slot);
        if self.semantics().huge_push_panics {
            self.fail_if(self.exceeds_64_bits(length), Failure::TOO_LARGE);
        }
        self.sstore(slot, self.add(length, 1));
        let element = self.element_from(ty, self.data_slot(slot), length);
        if let Some((from, value)) = value {
            self.store(&element, from, value);
        }
        element
    }

    /// Clears and removes the last element of an array in storage.
    pub(crate) fn pop(&self, ty: Ty<'a>, slot: Value) {
        if ty.is_byte_string() {
            self.call_routine(Routine::BytesPop, &[slot], 0);
            return;
        }
        let length = self.sload(slot);
        self.fail_unless(length, Failure::EMPTY_POP);
        let last = self.sub(length, 1);
        self.delete(&self.element_from(ty, self.data_slot(slot), last));
        self.sstore(slot, last);
    }

    /// Returns the start and the length of `array[start:end]`.
    pub(crate) fn slice(&self, ty: Ty<'a>, array: &[Value], start: Value, end: Value) -> Values {
        if ty.location() == Some(DataLocation::Calldata) {
            self.revert_if(self.gt(start, end), "Slice starts after end");
            self.revert_if(self.gt(end, array[1]), "Slice is greater than length");
            let first = self.add(array[0], self.mul(start, self.stride(ty)));
            return smallvec![first, self.sub(end, start)];
        }

        // Only `next` has slices of memory and of code.
        let is_invalid = self.or(self.gt(start, end), self.gt(end, self.length(ty, array)));
        self.fail_if(is_invalid, Failure::OUT_OF_BOUNDS);
        let element = self.element_from(ty, self.first_element(ty, array[0]), start);
        let (LvalueRepr::Memory(first) | LvalueRepr::MemoryByte(first) | LvalueRepr::Code(first)) =
            element.kind
        else {
            unreachable!("storage has no slices")
        };
        smallvec![first, self.sub(end, start)]
    }
}
