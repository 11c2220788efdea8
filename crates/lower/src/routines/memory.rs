//! Objects in memory, in solc's layout: a word for each field or element, after the length of a
//! dynamic array. Memory past the free pointer may hold anything, so what must be zero is cleared.
//!
//! Bounded code allocates with operations that the optimizer may remove. Exposed code loads and stores the pointer.

use ferrosol_ir::{Data, Failure, Op, Opcode, Operand, U256, Value, Values};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{Location, Ty, TyKind};
use smallvec::smallvec;

use super::arrays::element_of;
use super::{Code, Coder, Routine};

/// A longer literal is copied from the code's data, and not built from pushes.
const MAX_PUSHED_BYTES: usize = 96;

impl<'a> Code<'_, 'a> {
    /// An address at the start of the heap. Exposed code needs one only during construction, when its heap is pinned.
    pub(crate) fn heap_address(&self, offset: usize) -> Value {
        if self.is_exposed() {
            return self.add(Op::HEAP_BASE, offset);
        }
        self.op(Op::HeapStart(offset as u32), &[])
    }

    pub(crate) fn free_pointer(&self) -> Value {
        if self.is_exposed() {
            self.mload(Op::FREE_POINTER)
        } else {
            self.op(Op::FreePointer, &[])
        }
    }

    pub(crate) fn allocate(&self, size: impl Operand) -> Value {
        let size = self.value(size);
        if self.is_exposed() {
            self.run1(Routine::Allocate, &[size])
        } else {
            self.op(Op::Alloc, &[size])
        }
    }

    /// Room for a struct or a static array. In bounded code it may not need memory at all.
    pub(crate) fn allocate_object(&self, words: usize) -> Value {
        match u32::try_from(words) {
            Ok(words) if !self.is_exposed() => self.op(Op::Object(words), &[]),
            _ => self.allocate(self.shl(5, words)),
        }
    }

    pub(crate) fn round_up(&self, bytes: Value) -> Value {
        self.and(self.add(bytes, 31), !U256::from(31))
    }

    /// An array of `length` elements, with nothing yet in them.
    pub(crate) fn allocate_array(&self, ty: Ty<'a>, length: Value) -> Value {
        if !ty.is_dynamically_sized() {
            let words = self
                .as_constant(length)
                .and_then(|length| usize::try_from(length).ok());
            return words.map_or_else(
                || self.allocate(self.shl(5, length)),
                |words| self.allocate_object(words),
            );
        }
        let array = self.allocate(self.add(self.content_size(ty, length), 32));
        self.mstore(array, length);
        array
    }

    fn content_size(&self, ty: Ty<'a>, length: Value) -> Value {
        if ty.is_byte_string() {
            self.round_up(length)
        } else {
            self.shl(5, length)
        }
    }

    /// [`allocate_array`](Self::allocate_array) for a length that may be any word.
    pub(super) fn allocate_checked(&self, ty: Ty<'a>, length: Value, panics_at_end: bool) -> Value {
        if !ty.is_dynamically_sized() {
            return self.allocate_array(ty, length);
        }
        let end = || {
            self.add(
                self.free_pointer(),
                self.add(self.content_size(ty, length), 32),
            )
        };
        self.fail_if(
            self.shr(
                64,
                if panics_at_end {
                    self.or(length, end())
                } else {
                    length
                },
            ),
            Failure::TOO_LARGE,
        );
        self.allocate_array(ty, length)
    }

    /// May write up to 31 bytes past the end.
    pub(super) fn copy_bytes(&self, to: Value, from: Location, source: Value, length: Value) {
        match self.space_of(from) {
            Location::Calldata => self.calldatacopy(to, source, length),
            Location::Code { .. } => self.codecopy(to, source, length),
            _ if self.has(Opcode::MCopy) => self.effect(Opcode::MCopy, &[to, source, length]),
            _ => _ = self.run(Routine::CopyMemory, &[to, source, length], 0),
        }
    }

    pub(super) fn copy_words(&self, to: Value, from: Value, length: Value) {
        self.for_range(0, length, 32, |offset| {
            self.mstore(self.add(to, offset), self.mload(self.add(from, offset)))
        });
    }

    pub(super) fn fill_with_zeros(&self, start: Value, size: Value) {
        match self
            .as_constant(size)
            .filter(|&size| size <= U256::from(64) && size.trailing_zeros() >= 5)
        {
            Some(size) => {
                for offset in (0..size.to::<usize>()).step_by(32) {
                    self.mstore(self.add(start, offset), 0);
                }
            }
            None => self.calldatacopy(start, self.calldatasize(), size),
        }
    }

    /// What a variable holds before it is assigned.
    pub(crate) fn zero_value(&self, ty: Ty<'a>) -> Values {
        match ty.location() {
            Some(Location::Memory) if ty.is_dynamically_sized() => {
                smallvec![self.value(Op::ZERO_SLOT)]
            }
            Some(Location::Memory) => self.run(Routine::ZeroObject(self.canonical(ty)), &[], 1),
            Some(Location::Calldata) => std::iter::once(self.calldatasize())
                .chain(self.zeros(self.width(ty) - 1))
                .collect(),
            _ if matches!(*ty, TyKind::Data(_)) => self.zero_variant(ty),
            _ => self.zeros(self.width(ty)),
        }
    }

    pub(super) fn zero_object(&self, ty: Ty<'a>) -> Value {
        let TyKind::Struct(id, _) = *ty else {
            return self.new_array(ty, self.length(ty, &[]));
        };
        let fields = self.declarations.fields(id);
        let object = self.allocate_object(fields.len());
        let plain = fields.iter().filter(|field| field.is_value_type()).count();
        if plain > 2 {
            self.fill_with_zeros(object, self.value(32 * fields.len()));
        }
        for field in self
            .fields(id, Location::Memory, object)
            .filter(|field| plain <= 2 || !field.ty.is_value_type())
        {
            self.delete(&field);
        }
        object
    }

    pub(super) fn new_array(&self, ty: Ty<'a>, length: Value) -> Value {
        let array = self.allocate_checked(
            ty,
            length,
            self.shared.options.semantics.huge_allocation_panics,
        );
        if ty.is_byte_string() && self.memory.habits.leaves_bytes_unpadded {
            self.fill_with_zeros(self.first_element(ty, array), length);
        } else if element_of(ty).is_value_type() {
            self.fill_with_zeros(self.first_element(ty, array), self.content_size(ty, length));
        } else {
            self.each_element(ty, array, length, |element| self.delete(&element));
        }
        array
    }

    pub(crate) fn string_literal(&self, bytes: &'a [u8]) -> Value {
        match bytes.len() {
            0 => self.allocate_array(Ty::BYTES_MEMORY, self.value(0)),
            1..=32 => self.run1(
                Routine::ShortString,
                &[self.value(bytes.len()), self.value(left_aligned(bytes))],
            ),
            _ => self.run1(Routine::LongString(bytes), &[]),
        }
    }

    pub(super) fn short_string(&self, length: Value, word: Value) -> Value {
        let string = self.allocate(64);
        self.mstore(string, length);
        self.mstore(self.add(string, 32), word);
        string
    }

    pub(super) fn long_string(&self, bytes: &'a [u8]) -> Value {
        let string = self.allocate_array(Ty::BYTES_MEMORY, self.value(bytes.len()));
        if self.memory.habits.leaves_bytes_unpadded {
            self.copy_literal(self.add(string, 32), bytes);
        } else {
            self.write_literal(self.add(string, 32), bytes);
        }
        string
    }

    /// Writes bytes, and zeros up to a whole number of words.
    pub(super) fn write_literal(&self, to: Value, bytes: &'a [u8]) {
        if bytes.len() <= MAX_PUSHED_BYTES {
            return bytes.chunks(32).enumerate().for_each(|(index, word)| {
                self.mstore(self.add(to, 32 * index), left_aligned(word))
            });
        }
        if !bytes.len().is_multiple_of(32) {
            self.mstore(self.add(to, bytes.len() / 32 * 32), 0);
        }
        self.copy_literal(to, bytes);
    }

    fn copy_literal(&self, to: Value, bytes: &'a [u8]) {
        self.codecopy(
            to,
            self.op(
                Op::DataOffset(Data::Blob(self.shared.registry.blob(bytes))),
                &[],
            ),
            bytes.len(),
        );
    }

    /// `bytes` of a length that gas has bounded, which `fill` writes from the address that it is given.
    pub(crate) fn bytes_from(&self, length: Value, fill: impl FnOnce(Value)) -> Value {
        let bytes = self.allocate_array(Ty::BYTES_MEMORY, length);
        fill(self.add(bytes, 32));
        bytes
    }

    /// Makes `bytes` of what has been written from a word after `start` on, which is the free memory pointer.
    /// The content takes `room` bytes.
    pub(super) fn claim_bytes(&self, start: Value, length: Value, room: Value) -> Value {
        self.mstore(start, length);
        self.allocate(self.add(room, 32));
        start
    }

    /// Copies the content of `bytes` from storage, and gives its length. An empty value gives one word, unless it
    /// `skips_empty`.
    pub(super) fn load_bytes(&self, slot: Value, to: Value, skips_empty: bool) -> Value {
        let load = || self.run(Routine::BytesLoad, &[slot, to], 1);
        if !skips_empty {
            return load()[0];
        }
        self.choose(
            self.length(Ty::bytes(Location::STORED), &[slot]),
            1,
            load,
            || self.zeros(1),
        )[0]
    }

    /// A copy in memory of something in storage or code.
    pub(super) fn load_object(&self, ty: Ty<'a>, reference: &[Value]) -> Value {
        let position = reference[0];
        let copy_of = |place: super::Place<'a>| {
            let in_memory = self.in_memory(place.ty);
            self.as_word(
                in_memory,
                &self.convert(&self.load(&place, Coder::CALLDATA), place.ty, in_memory),
            )
        };
        match *ty {
            TyKind::Struct(id, location) => {
                let object = self.allocate_object(self.declarations.fields(id).len());
                for (index, field) in self.fields(id, location, position).enumerate() {
                    self.mstore(self.add(object, 32 * index), copy_of(field));
                }
                object
            }
            TyKind::Array { .. } => {
                let length = self.length(ty, reference);
                let in_memory = self.in_memory(ty);
                let array = self.allocate_checked(in_memory, length, false);
                let next = self.declare(self.first_element(in_memory, array));
                self.each_element(ty, position, length, |element| {
                    let word = copy_of(element);
                    self.mstore(self.advance(next, 32), word);
                });
                array
            }
            TyKind::Bytes(location @ Location::Code { .. }) => self
                .bytes_from(reference[1], |to| {
                    self.copy_bytes(to, location, position, reference[1])
                }),
            _ => {
                let start = self.free_pointer();
                let length = self.load_bytes(
                    position,
                    self.add(start, 32),
                    self.memory.habits.skips_empty_bytes,
                );
                self.claim_bytes(start, length, self.round_up(length))
            }
        }
    }
}
