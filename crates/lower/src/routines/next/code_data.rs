//! Data that is stored in the contract's code: constants that the compiler has computed, and `code`
//! variables after deployment.
//!
//! The parts of a value follow each other without padding. A value type takes as many bytes as in
//! storage, and a struct or a static array lies in place. A dynamic array is represented by two
//! numbers of four bytes each: the distance from there to its elements, and its length. All offsets
//! are relative, so the data is position-independent.
//!
//! ```text
//! struct { uint16 a; uint8[] b; } with a = 7 and b = [1, 2]
//!
//!   0007   00000008   00000002   01 02
//!   a      distance   length     elements of b
//! ```
//!
//! During construction such data is still in memory, in the ordinary memory layout.

use ferrosol_ir::{Data, Op, U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use ferrosol_target::word::low_mask;
use smallvec::smallvec;

use crate::routines::arrays::element_of;
use crate::routines::{Coder, Lvalue, MemoryMode, Routine, TypedEmitter};

const IN_CODE: DataLocation = DataLocation::Code { pointer: true };
/// The width of the distance and of the length of a dynamic array.
const NUMBER_BITS: usize = 32;

/// The result of [`TypedEmitter::write_code_data`].
pub(crate) struct WrittenData {
    /// The address after the last byte that was written.
    pub end: Value,
    /// The length of a dynamic array, or zero for any other type.
    pub length: Value,
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the number of bytes that a value takes within its container.
    pub(crate) fn size_in_code(&self, ty: Ty<'a>) -> U256 {
        let of_struct = |id| {
            self.field_types(id)
                .map(|field| self.size_in_code(field))
                .sum()
        };
        match *ty {
            _ if ty.is_dynamically_sized() => U256::from(2 * NUMBER_BITS / 8),
            TyKind::Array {
                element, length, ..
            } => self.size_in_code(element) * length.unwrap_or_default(),
            TyKind::Struct(id, _) => of_struct(id),
            TyKind::DataEnum(_) => self.variants(ty).map(of_struct).max().unwrap_or_default(),
            _ => U256::from(self.declarations.storage_bytes(ty)),
        }
    }

    /// Returns the offset of a field from the start of its struct.
    pub(crate) fn field_offset_in_code(&self, id: StructId, index: usize) -> U256 {
        let earlier_fields = self.field_types(id).take(index);
        earlier_fields.map(|ty| self.size_in_code(ty)).sum()
    }

    /// Reads a word of the running code, through scratch memory.
    pub(crate) fn code_word(&self, offset: Value) -> Value {
        self.codecopy(0, offset, 32);
        self.mload(0)
    }

    /// Reads the value at an offset in the code. For an array or a struct, that is a reference.
    pub(crate) fn load_from_code(&self, ty: Ty<'a>, offset: Value) -> Values {
        if let TyKind::DataEnum(_) = *ty {
            self.call_routine(Routine::LoadVariant(ty, IN_CODE), &[offset], self.width(ty))
        } else if ty.is_value_type() {
            let packed = self.shr(256 - self.storage_bits(ty), self.code_word(offset));
            self.unpack(ty, packed)
        } else if ty.is_dynamically_sized() {
            let head = self.code_word(offset);
            let start = self.add(offset, self.shr(256 - NUMBER_BITS, head));
            let length = self.and(low_mask(NUMBER_BITS), self.shr(256 - 2 * NUMBER_BITS, head));
            smallvec![start, length]
        } else {
            smallvec![offset]
        }
    }

    /// Embeds data that compile-time evaluation has produced, and returns it as a value of type
    /// `ty`.
    pub(crate) fn load_const_data(&self, ty: Ty<'a>, bytes: &'a [u8], length: u32) -> Values {
        // The embedded bytes are in code even during construction.
        let reader = self.with_memory(MemoryMode {
            code_is_in_memory: false,
            ..self.memory
        });
        let blob = Data::Blob(self.shared.registry.blob(bytes));
        let start = self.op(Op::DataOffset(blob), &[]);
        let from = self.declarations.types.with_location(ty, IN_CODE);
        let value = if ty.is_dynamically_sized() {
            smallvec![start, self.value(length)]
        } else {
            reader.load_from_code(from, start)
        };

        if ty.is_in_code() && self.memory.code_is_in_memory {
            let copy = reader.convert(&value, from, self.in_memory(ty));
            return self.word_to_value(ty, copy[0]);
        }
        reader.convert(&value, from, ty)
    }

    /// Makes the deep copy in memory that a `code` variable holds during construction.
    pub(crate) fn copy_for_code(&self, value: &[Value], from: Ty<'a>, to: Ty<'a>) -> Values {
        let as_code = self.declarations.types.with_location(to, IN_CODE);
        let in_memory = self.in_memory(to);
        match from.location() {
            Some(DataLocation::Memory) => {
                self.convert(&self.word_to_value(as_code, value[0]), as_code, in_memory)
            }
            Some(DataLocation::Slice) => self.convert(value, as_code, in_memory),
            _ => self.convert(value, from, in_memory),
        }
    }

    /// Serializes a value from memory at `start`, which lies past the free memory pointer.
    pub(crate) fn write_code_data(&self, ty: Ty<'a>, value: &[Value], start: Value) -> WrittenData {
        let is_dynamic = ty.is_dynamically_sized();
        let length = if is_dynamic {
            self.length(ty, value)
        } else {
            self.value(0)
        };
        let size = if is_dynamic {
            self.mul(length, self.size_in_code(element_of(ty)))
        } else {
            self.value(self.size_in_code(ty))
        };
        let routine = Routine::WriteCodeData(self.canonical(ty));
        let tail = self.add(start, size);
        let end = self.routine_value(routine, &[&[start, tail], value].concat());
        WrittenData { end, length }
    }

    /// Emits the body of [`Routine::WriteCodeData`]. It writes the parts of a value at `start` and
    /// the dynamic arrays within them at `tail`, and returns the end of those arrays.
    pub(crate) fn write_code_parts(
        &self,
        ty: Ty<'a>,
        start: Value,
        tail: Value,
        value: &[Value],
    ) -> Value {
        match *ty {
            TyKind::Struct(id, location) => {
                self.write_code_fields(self.fields(id, location, value[0]), start, tail)
            }
            TyKind::DataEnum(_) => {
                // A short variant leaves bytes unused. Copying from past the calldata zeroes them.
                self.calldatacopy(start, self.calldatasize(), self.size_in_code(ty));
                let end = self.switch_on_tag(ty, value[0], 1, |_, variant| {
                    let tag = Lvalue::computed(Ty::UINT8, smallvec![value[0]]);
                    let fields = std::iter::once(tag).chain(self.payload_of(variant, value));
                    smallvec![self.write_code_fields(fields, start, tail)]
                });
                end[0]
            }
            TyKind::Bytes(_) => {
                let source = self.first_element(ty, value[0]);
                self.copy_bytes(start, DataLocation::Memory, source, self.length(ty, value));
                tail
            }
            _ => {
                let next_head = self.declare(start);
                let next_tail = self.declare(tail);
                self.for_each_element(ty, value[0], self.length(ty, value), |element| {
                    let head = self.post_increment(next_head, self.size_in_code(element.ty));
                    let end = self.write_code_part(&element, head, self.get(next_tail));
                    self.set(next_tail, end);
                });
                self.get(next_tail)
            }
        }
    }

    /// Writes consecutive fields from `head` on, and returns the new tail.
    fn write_code_fields(
        &self,
        fields: impl Iterator<Item = Lvalue<'a>>,
        mut head: Value,
        mut tail: Value,
    ) -> Value {
        for field in fields {
            let next_head = self.add(head, self.size_in_code(field.ty));
            tail = self.write_code_part(&field, head, tail);
            head = next_head;
        }
        tail
    }

    /// Writes one field or element at `head`, and returns the new tail.
    fn write_code_part(&self, part: &Lvalue<'a>, head: Value, tail: Value) -> Value {
        let ty = part.ty;
        let value = self.load(part, Coder::CALLDATA);
        if ty.is_value_type() {
            self.write_leading_bits(head, self.storage_bits(ty), self.pack(ty, &value));
            return tail;
        }
        if !ty.is_dynamically_sized() {
            let arguments = [&[head, tail], &value[..]].concat();
            return self.routine_value(Routine::WriteCodeData(self.canonical(ty)), &arguments);
        }
        let written = self.write_code_data(ty, &value, tail);
        let distance = self.sub(tail, head);
        let reference = self.or(self.shl(NUMBER_BITS, distance), written.length);
        self.write_leading_bits(head, 2 * NUMBER_BITS, reference);
        written.end
    }

    /// Writes the low `bits` of `packed` at `address`. The rest of the word is preserved, since it
    /// may have been written already.
    fn write_leading_bits(&self, address: Value, bits: usize, packed: Value) {
        let leading = self.shl(256 - bits, packed);
        let rest = self.and(low_mask(256 - bits), self.mload(address));
        self.mstore(address, self.or(leading, rest));
    }
}
