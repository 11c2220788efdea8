//! Lengths and elements of arrays, wherever they lie.

use ferrosol_ir::{Failure, IntType, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use smallvec::smallvec;

use super::{Code, Place, Routine, Spot};

/// Up to this many elements of a static array are handled one by one, without a loop.
const MAX_UNROLLED: usize = 2;

pub(super) fn element_of(ty: Ty) -> Ty {
    ty.element().expect("an array has elements")
}

impl<'a> Code<'_, 'a> {
    pub(super) fn data_slot(&self, slot: Value) -> Value {
        self.op(Op::DataSlot, &[slot])
    }

    pub(crate) fn length(&self, ty: Ty<'a>, array: &[Value]) -> Value {
        match (*ty, ty.location()) {
            (TyKind::FixedBytes(size), _) => self.value(size),
            (
                TyKind::Array {
                    length: Some(length),
                    ..
                },
                _,
            ) => self.value(length),
            (_, Some(Location::Calldata | Location::Code { .. } | Location::Slice)) => array[1],
            (_, Some(Location::Memory)) if !self.is_exposed() => self.op(
                Op::AssumeRange(IntType {
                    signed: false,
                    bits: 64,
                }),
                &[self.mload(array[0])],
            ),
            (_, Some(Location::Memory)) => self.mload(array[0]),
            _ if ty.is_byte_string() => self.run1(Routine::BytesLength, &[self.sload(array[0])]),
            _ => self.sload(array[0]),
        }
    }

    /// The address, offset or slot of the first element.
    pub(super) fn first_element(&self, ty: Ty<'a>, array: Value) -> Value {
        match ty.location() {
            Some(Location::Memory) if ty.is_dynamically_sized() => self.add(array, 32),
            Some(Location::Storage { .. }) if ty.is_dynamically_sized() => self.data_slot(array),
            _ => array,
        }
    }

    /// The bytes from one element to the next in the ABI.
    pub(super) fn stride(&self, ty: Ty<'a>) -> U256 {
        if self.canonical(ty).is_byte_string() {
            U256::ONE
        } else {
            self.head_size(element_of(ty))
        }
    }

    /// How many elements share a slot.
    pub(super) fn per_slot(&self, element: Ty<'a>) -> usize {
        256 / self.storage_bits(element)
    }

    /// The slots that `length` elements take.
    pub(super) fn slots_for(&self, element: Ty<'a>, length: Value) -> Value {
        match self.per_slot(element) {
            1 => self.mul(length, self.declarations.storage_slots(element)),
            count => self.div(self.add(length, count - 1), count),
        }
    }

    /// The element at an index, which is checked against the length.
    pub(crate) fn element(&self, ty: Ty<'a>, array: &[Value], index: Value) -> Place<'a> {
        if ty.is_byte_string() && ty.is_in_storage() {
            return self.stored_byte(self.run(Routine::BytesIndex, &[array[0], index], 2));
        }
        self.fail_unless(
            self.lt(index, self.length(ty, array)),
            Failure::OUT_OF_BOUNDS,
        );
        if let TyKind::FixedBytes(_) = *ty {
            return Place {
                ty: Ty::fixed_bytes(1),
                spot: Spot::Value(smallvec![
                    self.shl(248, self.op(Opcode::Byte, &[index, array[0]]))
                ]),
            };
        }
        self.element_from(ty, self.first_element(ty, array[0]), index)
    }

    fn stored_byte(&self, spot: Values) -> Place<'a> {
        Place {
            ty: Ty::fixed_bytes(1),
            spot: Spot::Storage {
                slot: spot[0],
                shift: spot[1],
            },
        }
    }

    fn element_from(&self, ty: Ty<'a>, first: Value, index: Value) -> Place<'a> {
        let element = element_of(ty);
        let is_bytes = self.canonical(ty).is_byte_string();
        let spot = match self.space(ty) {
            Some(Location::Code { .. }) => {
                Spot::Code(self.add(first, self.mul(index, self.frozen_size(element))))
            }
            Some(Location::Memory) if is_bytes => Spot::MemoryByte(self.add(first, index)),
            Some(Location::Memory) => Spot::Memory(self.add(first, self.shl(5, index))),
            Some(Location::Calldata) if is_bytes => Spot::CalldataByte(self.add(first, index)),
            Some(Location::Calldata) => Spot::Calldata {
                base: first,
                head: self.add(first, self.mul(index, self.stride(ty))),
            },
            _ => match self.per_slot(element) {
                1 => Spot::Storage {
                    slot: self.add(first, self.slots_for(element, index)),
                    shift: self.value(0),
                },
                count => {
                    let within = self.op(Opcode::Mod, &[index, self.value(count)]);
                    Spot::Storage {
                        slot: self.add(first, self.div(index, count)),
                        shift: self.mul(within, self.storage_bits(element)),
                    }
                }
            },
        };
        Place { ty: element, spot }
    }

    /// Runs `body` on each element of an array other than `bytes`, in order.
    pub(super) fn each_element(
        &self,
        ty: Ty<'a>,
        array: Value,
        length: Value,
        body: impl Fn(Place<'a>),
    ) {
        let element = element_of(ty);
        let first = self.first_element(ty, array);
        if let Some(length) = self
            .as_constant(length)
            .filter(|&length| length <= U256::from(MAX_UNROLLED) && element.is_value_type())
        {
            return (0..length.to::<usize>())
                .for_each(|index| body(self.element_from(ty, first, self.value(index))));
        }
        let walk = |stride: U256, spot: &dyn Fn(Value) -> Spot| {
            self.for_range(
                first,
                self.add(first, self.mul(length, stride)),
                stride,
                |at| {
                    body(Place {
                        ty: element,
                        spot: spot(at),
                    })
                },
            );
        };
        match self.space(ty) {
            Some(Location::Code { .. }) => walk(self.frozen_size(element), &Spot::Code),
            Some(Location::Memory) => walk(U256::from(32), &Spot::Memory),
            Some(Location::Calldata) => {
                let stride = self.stride(ty);
                self.for_wrapping_range(
                    first,
                    self.add(first, self.mul(length, stride)),
                    stride,
                    |head| {
                        body(Place {
                            ty: element,
                            spot: Spot::Calldata { base: first, head },
                        })
                    },
                );
            }
            // Slots can wrap past the end of storage, so these are counted.
            _ if self.per_slot(element) == 1 => self.for_range(0, length, 1, |index| {
                body(self.element_from(ty, first, index))
            }),
            _ => {
                let count = self.per_slot(element);
                let word = self.declare(0);
                self.for_range(0, length, 1, |index| {
                    self.when(
                        self.iszero(self.op(Opcode::Mod, &[index, self.value(count)])),
                        || self.set(word, self.sload(self.add(first, self.div(index, count)))),
                    );
                    let value = self.of_packed(element, self.get(word));
                    self.set(word, self.shr(self.storage_bits(element), self.get(word)));
                    body(Place {
                        ty: element,
                        spot: Spot::Value(value),
                    });
                });
            }
        }
    }

    /// Grows an array in storage by one element, and gives that.
    pub(crate) fn push(
        &self,
        ty: Ty<'a>,
        slot: Value,
        value: Option<(Ty<'a>, &[Value])>,
    ) -> Place<'a> {
        if ty.is_byte_string() {
            return self.stored_byte(match value {
                Some((_, byte)) => self.run(Routine::BytesPush, &[slot, self.shr(248, byte[0])], 2),
                None => self.run(Routine::BytesGrow, &[slot], 2),
            });
        }
        let length = self.sload(slot);
        if self.shared.options.semantics.huge_push_panics {
            self.fail_if(self.shr(64, length), Failure::TOO_LARGE);
        }
        self.sstore(slot, self.add(length, 1));
        let place = self.element_from(ty, self.data_slot(slot), length);
        value.inspect(|&(from, value)| self.store(&place, from, value));
        place
    }

    pub(crate) fn pop(&self, ty: Ty<'a>, slot: Value) {
        if ty.is_byte_string() {
            self.run(Routine::BytesPop, &[slot], 0);
            return;
        }
        let length = self.sload(slot);
        self.fail_unless(length, Failure::EMPTY_POP);
        let last = self.sub(length, 1);
        self.delete(&self.element_from(ty, self.data_slot(slot), last));
        self.sstore(slot, last);
    }

    pub(crate) fn slice(&self, ty: Ty<'a>, array: &[Value], start: Value, end: Value) -> Values {
        if ty.location() != Some(Location::Calldata) {
            self.fail_if(
                self.or(self.gt(start, end), self.gt(end, self.length(ty, array))),
                Failure::OUT_OF_BOUNDS,
            );
            let (Spot::Memory(first) | Spot::MemoryByte(first) | Spot::Code(first)) = self
                .element_from(ty, self.first_element(ty, array[0]), start)
                .spot
            else {
                unreachable!("storage has no slices")
            };
            return smallvec![first, self.sub(end, start)];
        }
        self.reject_if(self.gt(start, end), "Slice starts after end");
        self.reject_if(self.gt(end, array[1]), "Slice is greater than length");
        smallvec![
            self.add(array[0], self.mul(start, self.stride(ty))),
            self.sub(end, start)
        ]
    }
}
