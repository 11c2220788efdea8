//! Data in code: constants that the compiler has computed, and `code` variables once they are deployed.
//!
//! Parts follow each other without padding: a value in as many bytes as it has in storage, and a struct or a static
//! array in place. A dynamic array is the distance from there to its elements, and its length, in four bytes each.
//! So the data can lie anywhere. During construction it is still in memory, laid out as memory is.

use ferrosol_ir::{Data, Op, U256, Value, Values};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use super::arrays::element_of;
use super::{Code, Coder, MemoryMode, Place, Routine, Spot};

pub(super) const IN_CODE: Location = Location::Code { pointer: true };
const NUMBER_BITS: usize = 32;

impl<'a> Code<'_, 'a> {
    /// The bytes that a part takes in its container.
    pub(super) fn frozen_size(&self, ty: Ty<'a>) -> U256 {
        let of_struct = |id| {
            self.field_types(id)
                .map(|field| self.frozen_size(field))
                .sum()
        };
        match *ty {
            _ if ty.is_dynamically_sized() => U256::from(2 * NUMBER_BITS / 8),
            TyKind::Array {
                element, length, ..
            } => self.frozen_size(element) * length.unwrap_or_default(),
            TyKind::Struct(id, _) => of_struct(id),
            TyKind::Data(_) => self.variants(ty).map(of_struct).max().unwrap_or_default(),
            _ => U256::from(self.declarations.storage_bytes(ty)),
        }
    }

    pub(super) fn code_word(&self, offset: Value) -> Value {
        self.codecopy(0, offset, 32);
        self.mload(0)
    }

    pub(super) fn load_frozen(&self, ty: Ty<'a>, offset: Value) -> Values {
        match *ty {
            TyKind::Data(_) => {
                self.run(Routine::LoadVariant(ty, IN_CODE), &[offset], self.width(ty))
            }
            _ if ty.is_value_type() => self.of_packed(
                ty,
                self.shr(256 - self.storage_bits(ty), self.code_word(offset)),
            ),
            _ if ty.is_dynamically_sized() => {
                let head = self.code_word(offset);
                smallvec![
                    self.add(offset, self.shr(256 - NUMBER_BITS, head)),
                    self.and(low_mask(NUMBER_BITS), self.shr(256 - 2 * NUMBER_BITS, head))
                ]
            }
            _ => smallvec![offset],
        }
    }

    /// A value of type `ty` that the compiler has computed.
    pub(crate) fn thaw(&self, ty: Ty<'a>, bytes: &'a [u8], length: u32) -> Values {
        let code = self.with_memory(MemoryMode {
            code_is_in_memory: false,
            ..self.memory
        });
        let start = self.op(
            Op::DataOffset(Data::Blob(self.shared.registry.blob(bytes))),
            &[],
        );
        let from = self.declarations.types.with_location(ty, IN_CODE);
        let value = if ty.is_dynamically_sized() {
            smallvec![start, self.value(length)]
        } else {
            code.load_frozen(from, start)
        };
        if ty.is_in_code() && self.memory.code_is_in_memory {
            return self.of_word(ty, code.convert(&value, from, self.in_memory(ty))[0]);
        }
        code.convert(&value, from, ty)
    }

    /// During construction: a copy in memory that shares nothing with the value.
    pub(super) fn copy_for_code(&self, value: &[Value], from: Ty<'a>, to: Ty<'a>) -> Values {
        let as_code = self.declarations.types.with_location(to, IN_CODE);
        let in_memory = self.in_memory(to);
        match from.location() {
            Some(Location::Memory) => {
                self.convert(&self.of_word(as_code, value[0]), as_code, in_memory)
            }
            Some(Location::Slice) => self.convert(value, as_code, in_memory),
            _ => self.convert(value, from, in_memory),
        }
    }

    /// Writes something from memory at `start`, past the free pointer. Gives its end, and the length of a dynamic array.
    pub(crate) fn freeze(&self, ty: Ty<'a>, value: &[Value], start: Value) -> [Value; 2] {
        let length = if ty.is_dynamically_sized() {
            self.length(ty, value)
        } else {
            self.value(0)
        };
        let size = if ty.is_dynamically_sized() {
            self.mul(length, self.frozen_size(element_of(ty)))
        } else {
            self.value(self.frozen_size(ty))
        };
        [
            self.run1(
                Routine::Freeze(self.canonical(ty)),
                &[&[start, self.add(start, size)], value].concat(),
            ),
            length,
        ]
    }

    /// Writes the parts of a value at `start` and what they refer to at `tail`, and gives the end of that.
    pub(super) fn freeze_parts(
        &self,
        ty: Ty<'a>,
        start: Value,
        tail: Value,
        value: &[Value],
    ) -> Value {
        let in_turn = |parts: &mut dyn Iterator<Item = Place<'a>>| {
            parts
                .fold((start, tail), |(head, tail), part| {
                    (
                        self.add(head, self.frozen_size(part.ty)),
                        self.freeze_part(&part, head, tail),
                    )
                })
                .1
        };
        match *ty {
            TyKind::Struct(id, location) => in_turn(&mut self.fields(id, location, value[0])),
            TyKind::Data(_) => {
                self.calldatacopy(start, self.calldatasize(), self.frozen_size(ty));
                let tag = Place {
                    ty: Ty::UINT8,
                    spot: Spot::Value(smallvec![value[0]]),
                };
                self.by_variant(ty, value[0], 1, |_, variant| {
                    smallvec![in_turn(
                        &mut std::iter::once(tag.clone()).chain(self.payload_of(variant, value))
                    )]
                })[0]
            }
            TyKind::Bytes(_) => {
                self.copy_bytes(
                    start,
                    Location::Memory,
                    self.first_element(ty, value[0]),
                    self.length(ty, value),
                );
                tail
            }
            _ => {
                let head = self.declare(start);
                let tail = self.declare(tail);
                self.each_element(ty, value[0], self.length(ty, value), |element| {
                    let end = self.freeze_part(
                        &element,
                        self.advance(head, self.frozen_size(element.ty)),
                        self.get(tail),
                    );
                    self.set(tail, end);
                });
                self.get(tail)
            }
        }
    }

    fn freeze_part(&self, part: &Place<'a>, head: Value, tail: Value) -> Value {
        let ty = part.ty;
        let value = self.load(part, Coder::CALLDATA);
        // What follows may have been written already.
        let write = |bits: usize, packed: Value| {
            self.mstore(
                head,
                self.or(
                    self.shl(256 - bits, packed),
                    self.and(low_mask(256 - bits), self.mload(head)),
                ),
            )
        };
        if ty.is_value_type() {
            write(self.storage_bits(ty), self.as_packed(ty, &value));
            return tail;
        } else if !ty.is_dynamically_sized() {
            return self.run1(
                Routine::Freeze(self.canonical(ty)),
                &[&[head, tail], &value[..]].concat(),
            );
        }
        let [end, length] = self.freeze(ty, &value, tail);
        write(
            2 * NUMBER_BITS,
            self.or(self.shl(NUMBER_BITS, self.sub(tail, head)), length),
        );
        end
    }
}
