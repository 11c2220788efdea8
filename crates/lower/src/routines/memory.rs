//! Allocation and initialization of objects in memory.
//!
//! The layout is solc's: one word for each field or element, preceded by the length for a dynamic
//! array. Memory past the free memory pointer may hold anything, so whatever must be zero is
//! cleared explicitly. Bounded code does not clear the padding of `bytes`, since neither its own
//! routines nor its assembly use a byte past the length.
//!
//! Bounded code allocates with IR operations that the optimizer understands and may remove. Exposed
//! code loads and stores the free memory pointer itself.

use ferrosol_ir::{Data, Failure, Op, Opcode, Operand, U256, Value, Values};
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::arrays::element_of;
use super::{Lvalue, Routine, TypedEmitter};
use crate::emitter::Emitter;

/// The number of words of scratch memory, at address zero.
pub(crate) const SCRATCH_WORDS: usize = 2;

/// A longer literal is copied from the code's data, and not built from pushes.
const MAX_PUSHED_BYTES: usize = 96;

/// Up to this many words are zeroed by a store each, and more by one copy.
const MAX_ZERO_STORES: usize = 2;

/// A range of bytes in memory.
#[derive(Clone, Copy)]
pub(crate) struct MemoryArea {
    pub start: Value,
    pub length: Value,
}

impl MemoryArea {
    pub(crate) fn empty(emitter: &Emitter) -> MemoryArea {
        let zero = emitter.value(0);
        MemoryArea {
            start: zero,
            length: zero,
        }
    }
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the address `offset` bytes into the heap. Exposed code needs one only during
    /// construction, when its heap starts at a fixed address.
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

    /// Allocates `size` uninitialized bytes.
    pub(crate) fn allocate(&self, size: impl Operand) -> Value {
        let size = self.value(size);
        // Without a check, the code is too short for a call that no optimizer would inline.
        let is_shared = self.memory.quirks.checks_allocations
            || (self.is_exposed() && !self.shared.options.follows_source);
        if is_shared {
            self.routine_value(Routine::Allocate, &[size])
        } else {
            self.allocate_in_place(size)
        }
    }

    /// Allocates without calling a routine. This is also the body of [`Routine::Allocate`].
    pub(super) fn allocate_in_place(&self, size: Value) -> Value {
        if self.is_exposed() {
            self.allocate_exposed(size, self.value(0))
        } else {
            self.op(Op::Alloc, &[size])
        }
    }

    /// Allocates a struct or a static array. In bounded code the optimizer may replace it by
    /// separate values (SROA).
    pub(crate) fn allocate_object(&self, words: usize) -> Value {
        match u32::try_from(words) {
            Ok(words) if !self.is_exposed() => self.op(Op::Object(words), &[]),
            _ => self.allocate(self.shl(5, words)),
        }
    }

    /// Rounds a number of bytes up to whole words.
    pub(crate) fn round_up(&self, bytes: Value) -> Value {
        self.round_down(self.add(bytes, 31))
    }

    /// Rounds a number of bytes down to whole words.
    pub(super) fn round_down(&self, bytes: Value) -> Value {
        self.and(bytes, !U256::from(31))
    }

    /// Allocates an array and stores its length. The elements are uninitialized.
    pub(crate) fn allocate_array(&self, ty: Ty<'a>, length: Value) -> Value {
        if ty.is_dynamically_sized() {
            let array = self.allocate(self.array_size(ty, length));
            self.mstore(array, length);
            array
        } else if let Some(length) = self.as_constant(length)
            && let Ok(words) = usize::try_from(length)
        {
            self.allocate_object(words)
        } else {
            self.allocate(self.shl(5, length))
        }
    }

    /// Returns the number of bytes that a dynamic array takes in memory, with its length.
    pub(super) fn array_size(&self, ty: Ty<'a>, length: Value) -> Value {
        if ty.is_byte_string() {
            self.round_down(self.add(length, 32 + 31))
        } else {
            self.add(self.shl(5, length), 32)
        }
    }

    /// Returns the number of bytes that the elements take in memory.
    fn content_size(&self, ty: Ty<'a>, length: Value) -> Value {
        if ty.is_byte_string() {
            // The allocation computes that size too, so the optimizer can share it.
            self.sub(self.array_size(ty, length), 32)
        } else {
            self.shl(5, length)
        }
    }

    /// Allocates an array whose length may be any word. It panics if the length is 2^64 or more,
    /// and with `checks_end` also if the end of the allocation is.
    pub(super) fn allocate_checked(&self, ty: Ty<'a>, length: Value, checks_end: bool) -> Value {
        if !ty.is_dynamically_sized() {
            return self.allocate_array(ty, length);
        }
        if self.memory.quirks.checks_allocations {
            // Every allocation checks its own end here, and one test can cover the length too.
            let array = self.allocate_exposed(self.array_size(ty, length), length);
            self.mstore(array, length);
            return array;
        }
        self.check_allocation(ty, length, checks_end);
        self.allocate_array(ty, length)
    }

    /// Panics where [`Self::allocate_checked`] does for a dynamic array, but allocates nothing.
    pub(super) fn check_allocation(&self, ty: Ty<'a>, length: Value, checks_end: bool) {
        let mut checked_bits = length;
        if checks_end {
            let start = self.free_pointer();
            let size = self.array_size(ty, length);
            checked_bits = self.or(length, self.add(start, size));
        }
        self.fail_if(self.exceeds_64_bits(checked_bits), Failure::TOO_LARGE);
    }

    /// Copies bytes from memory, calldata or code to memory. It may write up to 31 bytes too many.
    pub(super) fn copy_bytes(&self, to: Value, from: DataLocation, source: Value, length: Value) {
        match self.physical_location(from) {
            DataLocation::Calldata => self.calldatacopy(to, source, length),
            DataLocation::Code { .. } => self.codecopy(to, source, length),
            _ if self.has_opcode(Opcode::MCopy) => {
                self.effect(Opcode::MCopy, &[to, source, length])
            }
            _ => {
                self.call_routine(Routine::CopyMemory, &[to, source, length], 0);
            }
        }
    }

    /// Emits the body of [`Routine::CopyMemory`].
    pub(super) fn copy_words(&self, to: Value, from: Value, length: Value) {
        self.for_range(0, length, 32, |offset| {
            self.mstore(self.add(to, offset), self.mload(self.add(from, offset)))
        });
    }

    pub(super) fn fill_with_zeros(&self, start: Value, size: Value) {
        if let Some(size) = self.as_constant(size)
            && size <= U256::from(32 * MAX_ZERO_STORES)
            && size.to::<usize>().is_multiple_of(32)
        {
            for offset in (0..size.to::<usize>()).step_by(32) {
                self.mstore(self.add(start, offset), 0);
            }
        } else {
            // Everything past the end of the calldata reads as zero.
            self.calldatacopy(start, self.calldatasize(), size);
        }
    }

    /// Returns the value that a variable holds before it is assigned.
    pub(crate) fn zero_value(&self, ty: Ty<'a>) -> Values {
        match ty.location() {
            Some(DataLocation::Memory) if ty.is_dynamically_sized() => {
                smallvec![self.value(Op::ZERO_SLOT)]
            }
            Some(DataLocation::Memory) => {
                self.call_routine(Routine::ZeroObject(self.canonical(ty)), &[], 1)
            }
            Some(DataLocation::Calldata) => std::iter::once(self.calldatasize())
                .chain(self.zeros(self.width(ty) - 1))
                .collect(),
            _ if matches!(*ty, TyKind::DataEnum(_)) => self.zero_variant(ty),
            _ => self.zeros(self.width(ty)),
        }
    }

    /// Emits the body of [`Routine::ZeroObject`].
    pub(super) fn zero_object(&self, ty: Ty<'a>) -> Value {
        let TyKind::Struct(id, _) = *ty else {
            return self.new_array(ty, self.length(ty, &[]));
        };
        let fields = self.declarations.fields(id);
        let object = self.allocate_object(fields.len());
        let value_count = fields.iter().filter(|field| field.is_value_type()).count();
        let is_filled = value_count > MAX_ZERO_STORES;
        if is_filled {
            self.fill_with_zeros(object, self.value(32 * fields.len()));
        }
        for field in self.fields(id, DataLocation::Memory, object) {
            if !is_filled || !field.ty.is_value_type() {
                self.delete(&field);
            }
        }
        object
    }

    /// Emits the body of [`Routine::NewArray`].
    pub(super) fn new_array(&self, ty: Ty<'a>, length: Value) -> Value {
        let array = self.allocate_checked(ty, length, self.semantics().huge_allocation_panics);
        if ty.is_byte_string() && (!self.is_exposed() || self.memory.quirks.leaves_bytes_unpadded) {
            self.fill_with_zeros(self.first_element(ty, array), length);
        } else if element_of(ty).is_value_type() {
            self.fill_with_zeros(self.first_element(ty, array), self.content_size(ty, length));
        } else {
            self.for_each_element(ty, array, length, |element| self.delete(&element));
        }
        array
    }

    /// Copies a literal to new `bytes` in memory.
    pub(crate) fn string_literal(&self, bytes: &'a [u8]) -> Value {
        match bytes.len() {
            0 => self.allocate_array(Ty::BYTES_MEMORY, self.value(0)),
            1..=32 => self.pushed_string(bytes),
            _ => self.routine_value(Routine::LongString(bytes), &[]),
        }
    }

    fn pushed_string(&self, bytes: &[u8]) -> Value {
        let routine = Routine::ShortString(bytes.len().div_ceil(32));
        self.routine_value(routine, &self.literal_operands(bytes))
    }

    /// Returns whether the routine for one long literal only pushes its words, and leaves the rest
    /// to a routine for all literals of that many words. The optimizer then inlines the first if
    /// the literal has one use.
    pub(super) fn shares_code_for_literal(&self, bytes: &[u8]) -> bool {
        (1..=MAX_PUSHED_BYTES).contains(&bytes.len()) && !self.shared.options.follows_source
    }

    /// Returns the length of a literal, and then its content, padded with zeros to whole words.
    pub(super) fn literal_operands(&self, bytes: &[u8]) -> Values {
        let mut operands: Values = smallvec![self.value(bytes.len())];
        operands.extend(bytes.chunks(32).map(|word| self.value(left_aligned(word))));
        operands
    }

    /// Stores consecutive words.
    pub(super) fn store_words(&self, start: Value, words: &[Value]) {
        for (index, &word) in words.iter().enumerate() {
            self.mstore(self.add(start, 32 * index), word);
        }
    }

    /// Emits the body of [`Routine::ShortString`].
    pub(super) fn short_string(&self, words: &[Value]) -> Value {
        let string = self.allocate_in_place(self.value(32 * words.len()));
        self.store_words(string, words);
        string
    }

    /// Emits the body of [`Routine::LongString`].
    pub(super) fn long_string(&self, bytes: &'a [u8]) -> Value {
        if self.shares_code_for_literal(bytes) && !self.memory.quirks.leaves_bytes_unpadded {
            return self.pushed_string(bytes);
        }
        let string = self.allocate_array(Ty::BYTES_MEMORY, self.value(bytes.len()));
        if self.memory.quirks.leaves_bytes_unpadded {
            self.copy_literal(self.add(string, 32), bytes);
        } else {
            self.write_literal(self.add(string, 32), bytes);
        }
        string
    }

    /// Writes a literal, padded with zeros to whole words.
    pub(super) fn write_literal(&self, to: Value, bytes: &'a [u8]) {
        if bytes.len() <= MAX_PUSHED_BYTES {
            return self.store_words(to, &self.literal_operands(bytes)[1..]);
        }
        if !bytes.len().is_multiple_of(32) {
            let last_word = self.add(to, bytes.len() / 32 * 32);
            self.mstore(last_word, 0);
        }
        self.copy_literal(to, bytes);
    }

    /// Copies a literal from the code's data, without padding.
    fn copy_literal(&self, to: Value, bytes: &'a [u8]) {
        let blob = Data::Blob(self.shared.registry.blob(bytes));
        self.codecopy(to, self.op(Op::DataOffset(blob), &[]), bytes.len());
    }

    /// Allocates `bytes`, and passes the address of the content to `fill`. The length is not
    /// checked, so it must be one that gas already limits, such as the size of some code.
    pub(crate) fn new_bytes(&self, length: Value, fill: impl FnOnce(Value)) -> Value {
        let bytes = self.allocate_array(Ty::BYTES_MEMORY, length);
        fill(self.add(bytes, 32));
        bytes
    }

    /// Turns data that has been written at `start + 32` into `bytes`. `start` must be the free memory
    /// pointer. The allocation is rounded up to whole words, unless it `is_packed`.
    pub(super) fn claim_bytes(&self, start: Value, length: Value, is_packed: bool) -> Value {
        self.mstore(start, length);
        let size = if is_packed {
            self.add(length, 32)
        } else {
            self.array_size(Ty::BYTES_MEMORY, length)
        };
        if self.is_exposed() {
            // This needs no check against the limit, since gas has paid for the data up to here.
            self.mstore(Op::FREE_POINTER, self.add(start, size));
        } else {
            self.allocate(size);
        }
        start
    }

    /// Copies the content of `bytes` from storage, and returns its length. An empty value still
    /// writes one word, unless the caller `skips_empty`.
    pub(super) fn load_bytes(&self, slot: Value, to: Value, skips_empty: bool) -> Value {
        let load = || self.routine_value(Routine::BytesLoad, &[slot, to]);
        if !skips_empty {
            return load();
        }
        let length = self.length_of(self.sload(slot));
        self.if_else_value(length, load, || self.value(0))
    }

    /// Emits the body of [`Routine::LoadObject`].
    pub(super) fn load_object(&self, ty: Ty<'a>, reference: &[Value]) -> Value {
        let position = reference[0];
        let copy_part = |part: Lvalue<'a>| {
            let in_memory = self.in_memory(part.ty);
            self.value_to_word(in_memory, &self.load_as(&part, in_memory))
        };
        match *ty {
            TyKind::Struct(id, location) => {
                let object = self.allocate_object(self.declarations.fields(id).len());
                for (index, field) in self.fields(id, location, position).enumerate() {
                    self.mstore(self.add(object, 32 * index), copy_part(field));
                }
                object
            }
            TyKind::Array { .. } => {
                let length = self.length(ty, reference);
                let in_memory = self.in_memory(ty);
                let array = self.allocate_checked(in_memory, length, false);
                let next = self.declare(self.first_element(in_memory, array));
                self.for_each_element(ty, position, length, |element| {
                    let word = copy_part(element);
                    self.mstore(self.post_increment(next, 32), word);
                });
                array
            }
            TyKind::Bytes(location @ DataLocation::Code { .. }) => {
                let length = reference[1];
                self.new_bytes(length, |to| self.copy_bytes(to, location, position, length))
            }
            _ => {
                let start = self.free_pointer();
                let skips_empty = self.memory.quirks.skips_empty_bytes;
                let length = self.load_bytes(position, self.add(start, 32), skips_empty);
                self.claim_bytes(start, length, false)
            }
        }
    }
}
