//! The ABI encoder, for the standard and the packed format.
//!
//! Encoding has two steps.
//!
//! 1. At the place of use, [`TypedEmitter::describe_encoding`] cleans and aligns the values and
//!    describes them as an [`AbiEncoding`]. The description is the key of a shared routine.
//! 2. Inside that routine, [`TypedEmitter::encode`] writes the parts in one pass. A [`TupleCursor`]
//!    tracks the next head and the next tail. Each array, struct or string is written by a routine
//!    of its own, so recursion over types becomes calls between routines.
//!
//! ```text
//! abi.encode(uint8 a, bytes memory b)       parts: [Word { bytes: 32 }, Object(bytes memory)]
//!
//!   step                     writes                               head   tail
//!   start                                                         0x00   0x40
//!   Word                     0x00: a                              0x20   0x40
//!   Object, 3 bytes long     0x20: 0x40, 0x40: 3, 0x60: content   0x40   0x80
//! ```
//!
//! The encoder reads data where it lies, in memory, calldata or storage. It writes past the free
//! memory pointer, so nothing may allocate while an encoding is being written. The result is
//! allocated only if it must outlive its use. Bounded code may put a temporary encoding somewhere
//! cheaper: see [`TypedEmitter::encode_temporary`].

use ferrosol_ir::{Failure, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::left_aligned;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::abi::{AbiEncoding, AbiLayout, AbiPart, Coder, TailReasons};
use super::arrays::element_of;
use super::lvalues::{Lvalue, LvalueRepr};
use super::memory::{MemoryArea, SCRATCH_WORDS};
use super::words::{SELECTOR_SHIFT, Scalar};
use super::{Routine, TypedEmitter};

/// The size in bytes of an array of 2^251 words does not fit in a word.
const MAX_WORD_COUNT_BITS: u32 = 251;

/// From this many words on, one `MCOPY` is cheaper than a load and a store for each.
const MIN_WORDS_FOR_COPY: usize = 2;

/// The same for a copy that must first test whether its two ranges overlap.
const MIN_WORDS_FOR_CHECKED_COPY: usize = 4;

/// What is done with an encoding that is not allocated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EncodingUse {
    /// It is hashed, logged or sent, and execution continues.
    Operand,
    /// It is returned, so the rest of memory is dead.
    Return,
    /// It is the data of a revert, so the rest of memory is dead.
    Revert,
}

/// The addresses at which the next head and the next tail of a tuple are written.
#[derive(Clone, Copy)]
pub(super) struct TupleCursor {
    pub head: Value,
    pub tail: Value,
}

impl TupleCursor {
    /// Returns the end of a finished tuple. Only the standard layout has tails.
    pub(super) fn end(self, layout: AbiLayout) -> Value {
        if layout == AbiLayout::Standard {
            self.tail
        } else {
            self.head
        }
    }
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Describes how to encode `values`, and returns the description with its operands.
    pub(crate) fn describe_encoding<'v>(
        &self,
        layout: AbiLayout,
        selector: Option<Value>,
        values: impl IntoIterator<Item = (Ty<'a>, &'v [Value])>,
    ) -> (AbiEncoding<'a>, Values) {
        let mut operands: Values = selector.into_iter().collect();
        let mut encoding = AbiEncoding {
            layout,
            has_selector: selector.is_some(),
            parts: Vec::new(),
        };
        for (ty, value) in values {
            if self.declarations.contains_data_enum(ty) {
                self.describe_data_enums(ty, value, &mut encoding, &mut operands);
            } else {
                encoding
                    .parts
                    .push(self.describe_part(layout, ty, value, &mut operands));
            }
        }
        (encoding, operands)
    }

    /// Describes one value, and appends its operands to `operands`.
    pub(super) fn describe_part(
        &self,
        layout: AbiLayout,
        ty: Ty<'a>,
        value: &[Value],
        operands: &mut Values,
    ) -> AbiPart<'a> {
        match *ty {
            TyKind::StringLiteral(bytes) => self.describe_literal(layout, bytes, operands),
            _ if ty.is_reference() || matches!(*ty, TyKind::DataEnum(_)) => {
                operands.extend_from_slice(value);
                AbiPart::Object(self.canonical(ty))
            }
            _ => {
                let bytes = if layout == AbiLayout::Packed {
                    self.declarations.storage_bytes(ty)
                } else {
                    32
                };
                let shift = match self.scalar(ty) {
                    Scalar::Bytes { .. } | Scalar::ExternalFunction => 0,
                    _ => 256 - 8 * u32::from(bytes),
                };
                operands.push(self.shl(shift, self.value_to_word(ty, value)));
                AbiPart::Word { bytes }
            }
        }
    }

    /// Describes a string literal. A short one becomes operands, so that it needs no routine of its
    /// own.
    fn describe_literal(
        &self,
        layout: AbiLayout,
        bytes: &'a [u8],
        operands: &mut Values,
    ) -> AbiPart<'a> {
        match bytes.len() {
            length @ 1..=32 if layout == AbiLayout::Packed => {
                operands.push(self.value(left_aligned(bytes)));
                AbiPart::Word {
                    bytes: length as u8,
                }
            }
            1..=32 => {
                operands.extend(self.literal_operands(bytes));
                AbiPart::ShortText { words: 1 }
            }
            _ => AbiPart::Text(bytes),
        }
    }

    /// Loads a field or an element, and returns its description with its operands.
    pub(super) fn load_part(
        &self,
        layout: AbiLayout,
        lvalue: &Lvalue<'a>,
    ) -> (AbiPart<'a>, Values) {
        let ty = lvalue.ty;
        let value = match lvalue.kind {
            LvalueRepr::Memory(address) if ty.is_value_type() => {
                return (AbiPart::FULL_WORD, smallvec![self.load_clean(ty, address)]);
            }
            LvalueRepr::Calldata { base, head }
                if self.has_debug_reasons() && self.declarations.is_dynamically_encoded(ty) =>
            {
                self.follow_calldata_offset(ty, TailReasons::ON_ENCODING, base, head)
            }
            _ => self.load(lvalue, Coder::CALLDATA),
        };
        let mut operands = Values::new();
        let part = self.describe_part(layout, ty, &value, &mut operands);
        (part, operands)
    }

    fn operand_count(&self, part: AbiPart<'a>) -> usize {
        match part {
            AbiPart::Word { .. } => 1,
            AbiPart::ShortText { words } => 1 + words,
            AbiPart::Text(_) | AbiPart::Zero(_) => 0,
            AbiPart::Object(ty) => self.width(ty),
        }
    }

    /// Writes an encoding at `to`, and returns its end.
    pub(super) fn encode(
        &self,
        encoding: &AbiEncoding<'a>,
        mut operands: &[Value],
        mut to: Value,
    ) -> Value {
        if encoding.has_selector
            && let Some(&selector) = operands.split_off_first()
        {
            self.mstore(to, self.shl(SELECTOR_SHIFT, selector));
            to = self.add(to, 4);
        }

        let head_size = |part: &AbiPart<'a>| match *part {
            AbiPart::Object(ty) => self.head_size(ty),
            _ => U256::from(32),
        };
        let heads_size = encoding.parts.iter().map(head_size).sum();
        let parts = encoding.parts.iter().map(|&part| {
            let value = operands.split_off(..self.operand_count(part));
            (part, Values::from_slice(value.unwrap_or_default()))
        });
        self.encode_tuple(encoding.layout, heads_size, parts, to)
    }

    /// Writes a tuple at `start`, and returns its end. `parts` may emit code: each part is loaded
    /// just before it is written, so that few values are live at once.
    pub(super) fn encode_tuple(
        &self,
        layout: AbiLayout,
        heads_size: U256,
        parts: impl Iterator<Item = (AbiPart<'a>, Values)>,
        start: Value,
    ) -> Value {
        let mut cursor = TupleCursor {
            head: start,
            tail: self.add(start, heads_size),
        };
        for (part, value) in parts {
            cursor = self.encode_part(layout, part, &value, start, cursor);
        }
        cursor.end(layout)
    }

    /// Writes one part of the tuple that begins at `start`, and returns the advanced cursor.
    pub(super) fn encode_part(
        &self,
        layout: AbiLayout,
        part: AbiPart<'a>,
        value: &[Value],
        start: Value,
        cursor: TupleCursor,
    ) -> TupleCursor {
        let TupleCursor { mut head, mut tail } = cursor;
        let write_object = |to: Value| {
            let arguments = [&[to], value].concat();
            self.routine_value(Routine::EncodeObject(part, layout), &arguments)
        };
        match part {
            AbiPart::Word { bytes } => {
                self.mstore(head, value[0]);
                head = self.add(head, bytes);
            }
            _ if layout != AbiLayout::Standard => head = write_object(head),
            AbiPart::Object(ty) | AbiPart::Zero(ty)
                if !self.declarations.is_dynamically_encoded(ty) =>
            {
                write_object(head);
                head = self.add(head, self.head_size(ty));
            }
            _ => {
                self.mstore(head, self.sub(tail, start));
                head = self.add(head, 32);
                tail = write_object(tail);
            }
        }
        TupleCursor { head, tail }
    }

    /// Emits the body of [`Routine::EncodeObject`]: writes one part at `to`, and returns its end.
    pub(super) fn encode_object(
        &self,
        part: AbiPart<'a>,
        layout: AbiLayout,
        to: Value,
        value: &[Value],
    ) -> Value {
        // What is inside an object is padded even in the packed format.
        let inner_layout = match layout {
            AbiLayout::Standard => AbiLayout::Standard,
            AbiLayout::Packed | AbiLayout::InPlace => AbiLayout::InPlace,
        };
        let is_statically_sized = matches!(part, AbiPart::Object(ty) if !ty.is_dynamically_sized());
        let has_length = layout == AbiLayout::Standard && !is_statically_sized;
        let data = if has_length { self.add(to, 32) } else { to };
        // The length is written before the content, as solc does. The order matters if assembly has
        // made the source overlap the target.
        let write_length = |length: Value| {
            if has_length {
                self.mstore(to, length);
            }
            length
        };

        match part {
            AbiPart::Word { .. } | AbiPart::ShortText { .. } => {
                write_length(value[0]);
                self.store_words(data, &value[1..]);
                self.add(data, 32 * value[1..].len())
            }
            AbiPart::Text(bytes) => {
                let length = write_length(self.value(bytes.len()));
                // Coder v1 leaves the padding unwritten. It is written here even so, since it would
                // otherwise show what a bounded caller has left in memory.
                self.write_literal(data, bytes);
                self.end_of_bytes(layout, data, length)
            }
            AbiPart::Zero(ty) => self.encode_zero(ty, inner_layout, to),
            AbiPart::Object(ty) if has_length && self.is_copied_with_length(ty) => {
                self.copy_with_length(ty, to, value[0])
            }
            AbiPart::Object(ty) => match *ty {
                TyKind::DataEnum(_) => self.encode_variant(ty, inner_layout, to, value),
                TyKind::Struct(id, location) => {
                    self.encode_struct(id, location, inner_layout, to, value[0])
                }
                TyKind::Bytes(DataLocation::Storage { .. }) => {
                    let skips_empty = self.memory.quirks.encodes_like_v1;
                    let length = write_length(self.load_bytes(value[0], data, skips_empty));
                    self.end_of_bytes(layout, data, length)
                }
                TyKind::Bytes(location) => {
                    let length = write_length(self.length(ty, value));
                    let source = self.first_element(ty, value[0]);
                    self.encode_bytes_content(data, location, source, length, layout);
                    self.end_of_bytes(layout, data, length)
                }
                _ => {
                    let length = write_length(self.length(ty, value));
                    self.encode_elements(ty, inner_layout, value[0], length, data)
                }
            },
        }
    }

    /// Returns whether one `MCOPY` can encode both the length and the elements of an array.
    fn is_copied_with_length(&self, ty: Ty<'a>) -> bool {
        self.is_flat_array(ty)
            && self.elements_are_encoded(ty)
            && self.has_opcode(Opcode::MCopy)
            && !self.may_have_damaged_heap()
            && !self.memory.quirks.encodes_like_v1
    }

    /// Writes such an array at `to`, and returns its end.
    fn copy_with_length(&self, ty: Ty<'a>, to: Value, array: Value) -> Value {
        let length = self.length(ty, &[array]);
        let size = self.add(self.mul(length, self.stride(ty)), 32);
        self.copy_bytes(to, DataLocation::Memory, array, size);
        if ty.is_byte_string() {
            self.mstore(self.add(to, size), 0);
            return self.add(to, self.array_size(ty, length));
        }
        self.add(to, size)
    }

    /// Returns the end of `length` bytes at `data`, including the padding that the layout asks for.
    fn end_of_bytes(&self, layout: AbiLayout, data: Value, length: Value) -> Value {
        if layout == AbiLayout::Packed {
            self.add(data, length)
        } else {
            self.add(data, self.round_up(length))
        }
    }

    /// Copies the content of `bytes` that is not in storage, and zeroes its padding.
    fn encode_bytes_content(
        &self,
        to: Value,
        from: DataLocation,
        source: Value,
        length: Value,
        layout: AbiLayout,
    ) {
        if self.memory.quirks.encodes_like_v1 {
            self.copy_bytes_like_v1(to, from, source, length, layout);
            return;
        }
        self.copy_bytes(to, from, source, length);
        if layout != AbiLayout::Packed || self.is_exposed() {
            self.mstore(self.add(to, length), 0);
        }
    }

    /// Writes the fields of the struct `object` at `to`, and returns their end.
    fn encode_struct(
        &self,
        id: StructId,
        location: DataLocation,
        layout: AbiLayout,
        to: Value,
        object: Value,
    ) -> Value {
        let types: Vec<Ty> = self.field_types(id).collect();
        let mut cursor = TupleCursor {
            head: to,
            tail: self.add(to, self.heads_size(self.declarations.fields(id))),
        };
        let mut index = 0;
        while index < types.len() {
            if let Some(count) = self.fields_copied_at_once(location, &types[index..]) {
                let size = self.value(32 * count);
                self.copy_elements_forward(cursor.head, self.add(object, 32 * index), size);
                cursor.head = self.add(cursor.head, size);
                index += count;
            } else {
                let (part, value) =
                    self.load_part(layout, &self.field(id, location, object, index));
                cursor = self.encode_part(layout, part, &value, to, cursor);
                index += 1;
            }
        }
        cursor.end(layout)
    }

    /// Returns how many of the leading `fields` of a struct are encoded by one copy, if that pays.
    fn fields_copied_at_once(&self, location: DataLocation, fields: &[Ty<'a>]) -> Option<usize> {
        if location != DataLocation::Memory || !self.has_opcode(Opcode::MCopy) {
            return None;
        }
        let min_count = if self.may_have_damaged_heap() {
            MIN_WORDS_FOR_CHECKED_COPY
        } else {
            MIN_WORDS_FOR_COPY
        };
        let is_encoded = |field: &&Ty<'a>| self.is_clean_in_memory(**field);
        let count = fields.iter().take_while(is_encoded).count();
        (count >= min_count).then_some(count)
    }

    /// Writes the elements of an array at `start`, and returns their end.
    fn encode_elements(
        &self,
        ty: Ty<'a>,
        layout: AbiLayout,
        array: Value,
        length: Value,
        start: Value,
    ) -> Value {
        let size = self.mul(length, self.stride(ty));

        // Elements that need neither validation nor cleaning are copied as one block.
        if let Some(location @ (DataLocation::Memory | DataLocation::Calldata)) = ty.location()
            && self.elements_are_encoded(ty)
        {
            let is_in_calldata = location == DataLocation::Calldata;
            if is_in_calldata && ty.is_dynamically_sized() {
                let is_too_long = self.shr(MAX_WORD_COUNT_BITS, length);
                self.revert_if(is_too_long, "ABI encoding: array data too long");
            }
            let source = self.first_element(ty, array);
            if is_in_calldata {
                self.calldatacopy(start, source, size);
            } else {
                self.copy_elements_forward(start, source, size);
            }
            if is_in_calldata && self.memory.quirks.encodes_like_v1 && layout == AbiLayout::Standard
            {
                self.mstore(self.add(start, size), 0);
            }
            return self.add(start, size);
        }

        let head = self.declare(start);
        let tail = self.declare(self.add(start, size));
        self.for_each_element(ty, array, length, |element| {
            let (part, value) = self.load_part(layout, &element);
            let cursor = TupleCursor {
                head: self.get(head),
                tail: self.get(tail),
            };
            let next = self.encode_part(layout, part, &value, start, cursor);
            self.set(head, next.head);
            self.set(tail, next.tail);
        });
        let has_tails = layout == AbiLayout::Standard
            && self.declarations.is_dynamically_encoded(element_of(ty));
        self.get(if has_tails { tail } else { head })
    }

    /// Returns whether a word of this type in memory is known to be its own encoding. In an intact
    /// heap all values are clean, except for enums.
    fn is_clean_in_memory(&self, ty: Ty<'a>) -> bool {
        if self.fills_word(ty) {
            return true;
        }
        !self.may_have_damaged_heap() && ty.is_value_type() && !self.is_enum(ty)
    }

    /// Returns whether the elements of an array need no validation and no cleaning.
    fn elements_are_encoded(&self, ty: Ty<'a>) -> bool {
        if ty.location() == Some(DataLocation::Memory) {
            self.is_clean_in_memory(element_of(ty))
        } else {
            self.fills_word(element_of(ty))
        }
    }

    /// Emits the body of [`Routine::Return`].
    pub(super) fn return_encoded(&self, encoding: &AbiEncoding<'a>, operands: &[Value]) {
        if let [AbiPart::Object(ty)] = encoding.parts[..]
            && self.can_return_in_place(ty)
        {
            let length = self.mload(operands[0]);
            self.return_in_place(ty, self.sub(operands[0], 32), length);
        } else {
            let data = self.encode_temporary(encoding, operands, EncodingUse::Return);
            self.evm_return(data.start, data.length);
        }
    }

    /// Returns whether a value is a dynamic array that already lies in memory in the ABI's format.
    fn can_return_in_place(&self, ty: Ty<'a>) -> bool {
        !self.is_exposed()
            && ty.location() == Some(DataLocation::Memory)
            && ty.is_dynamically_sized()
            && (ty.is_byte_string() || self.elements_are_encoded(ty))
    }

    /// Returns an array without copying it. Nothing runs afterwards, so the word before it, at `start`,
    /// can take the offset, and the word after it the padding.
    fn return_in_place(&self, ty: Ty<'a>, start: Value, length: Value) {
        const OFFSET_AND_LENGTH: u32 = 64;
        self.mstore(start, 32);
        let size = if ty.is_byte_string() {
            self.mstore(self.add(self.add(start, OFFSET_AND_LENGTH), length), 0);
            self.round_down(self.add(length, OFFSET_AND_LENGTH + 31))
        } else {
            self.add(self.shl(5, length), OFFSET_AND_LENGTH)
        };
        self.evm_return(start, size);
    }

    /// Emits the body of [`Routine::ReturnStoredBytes`]. Nothing runs afterwards, so the copy needs
    /// no allocation.
    pub(super) fn return_stored_bytes(&self, slot: Value) {
        let length = self.load_bytes(slot, self.heap_address(64), false);
        self.mstore(self.heap_address(32), length);
        self.return_in_place(Ty::BYTES_MEMORY, self.heap_address(0), length);
    }

    /// Emits the body of [`Routine::Revert`].
    pub(super) fn revert_encoded(&self, encoding: &AbiEncoding<'a>, operands: &[Value]) {
        let data = self.encode_temporary(encoding, operands, EncodingUse::Revert);
        self.revert(data.start, data.length);
    }

    /// Emits the body of [`Routine::RevertWithReason`].
    pub(super) fn revert_encoded_reason(&self, encoding: &AbiEncoding<'a>, text: &[Value]) {
        if let [AbiPart::Text(bytes)] = encoding.parts[..]
            && self.shares_code_for_literal(bytes)
        {
            let words = bytes.len().div_ceil(32);
            let operands = self.literal_operands(bytes);
            return self.revert_with_reason(AbiPart::ShortText { words }, &operands);
        }
        let mut operands: Values = smallvec![self.value(Failure::ERROR_SELECTOR)];
        operands.extend_from_slice(text);
        if let Some(padding) = self.dropped_padding(encoding.parts[0], text) {
            operands[text.len()] = self.shl(padding, operands[text.len()]);
        }
        self.revert_encoded(encoding, &operands);
    }

    /// Returns by how many bits the last word of a reason is shifted to the right while it is an
    /// operand, if it is. Without its padding, it takes a shorter push at each place of use.
    fn dropped_padding(&self, reason: AbiPart<'a>, operands: &[Value]) -> Option<Value> {
        match reason {
            AbiPart::ShortText { words } if !self.shared.options.follows_source => {
                Some(self.shl(3, self.sub(32 * words, operands[0])))
            }
            _ => None,
        }
    }

    /// Emits the body of [`Routine::Encode`]: returns the encoding as newly allocated `bytes`.
    pub(super) fn encode_to_bytes(&self, encoding: &AbiEncoding<'a>, operands: &[Value]) -> Value {
        let start = self.free_pointer();
        let data = self.add(start, 32);
        let merges_selector = encoding.has_selector && self.memory.quirks.merges_selectors;
        let end = if merges_selector {
            self.encode(
                &encoding.without_selector(),
                &operands[1..],
                self.add(data, 4),
            )
        } else {
            self.encode(encoding, operands, data)
        };
        let length = self.sub(end, data);
        self.claim_bytes(start, length, self.memory.quirks.packs_encodings);
        if merges_selector {
            self.merge_selector(data, operands[0]);
        }
        start
    }

    /// Returns the Keccak-256 hash of the packed encoding of a value.
    pub(crate) fn hash_encoding(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let (encoding, words) = self.describe_encoding(AbiLayout::Packed, None, [(ty, value)]);
        self.routine_value(Routine::Hash(encoding), &words)
    }

    /// Writes an encoding to memory that is not allocated. The caller must use it before anything
    /// else writes to memory.
    ///
    /// The default place is the free memory pointer. A constant address is cheaper, and is used if
    /// the encoding fits in scratch memory, or if the call ends with it and it cannot overwrite its
    /// own source.
    pub(super) fn encode_temporary(
        &self,
        encoding: &AbiEncoding<'a>,
        operands: &[Value],
        usage: EncodingUse,
    ) -> MemoryArea {
        let encode_at = |start: Value| {
            let end = self.encode(encoding, operands, start);
            MemoryArea {
                start,
                length: self.sub(end, start),
            }
        };
        if encoding.is_empty() {
            return MemoryArea::empty(self);
        }
        if let Some(area) = self.existing_encoding(encoding, operands, usage) {
            return area;
        }
        let may_use_constant_address = match usage {
            // No code runs after a revert, so none can observe where its data was written.
            EncodingUse::Revert => !encoding.reads_memory(),
            // Nor does any run after a return, and words show nothing of what memory held before.
            EncodingUse::Return if encoding.max_word_count().is_some() => true,
            _ if self.is_exposed() => false,
            EncodingUse::Return => !encoding.reads_memory(),
            EncodingUse::Operand => encoding
                .plain_word_count()
                .is_some_and(|count| count <= SCRATCH_WORDS),
        };
        if !may_use_constant_address {
            return encode_at(self.free_pointer());
        }

        // Spill slots may lie between the first four words and the heap, so a longer encoding
        // starts at the heap.
        let is_small = encoding
            .max_word_count()
            .is_some_and(|count| 32 * count <= Op::HEAP_BASE);
        let start = if is_small {
            self.value(0)
        } else {
            self.op(Op::HeapStart(0), &[])
        };
        if !encoding.has_selector {
            return encode_at(start);
        }

        // The selector is stored unshifted, so the data begins with the last four bytes of its
        // word.
        const UNUSED_BYTES: u32 = 28;
        self.mstore(start, operands[0]);
        let end = self.encode(
            &encoding.without_selector(),
            &operands[1..],
            self.add(start, 32),
        );
        MemoryArea {
            start: self.add(start, UNUSED_BYTES),
            length: self.sub(self.sub(end, start), UNUSED_BYTES),
        }
    }

    /// Returns where an encoding lies already, if it is of one object whose words are the same.
    fn existing_encoding(
        &self,
        encoding: &AbiEncoding<'a>,
        operands: &[Value],
        usage: EncodingUse,
    ) -> Option<MemoryArea> {
        // Exposed code that goes on running could see that the copy is missing.
        let needs_copy = self.is_exposed() && usage == EncodingUse::Operand;
        let [AbiPart::Object(ty)] = encoding.parts[..] else {
            return None;
        };
        if needs_copy
            || self.may_have_damaged_heap()
            || encoding.has_selector
            || ty.location() != Some(DataLocation::Memory)
        {
            return None;
        }

        let has_no_length = encoding.layout == AbiLayout::Packed || !ty.is_dynamically_sized();
        let length = match *ty {
            TyKind::Struct(id, _) if self.field_types(id).all(|ty| self.is_clean_in_memory(ty)) => {
                self.value(self.inline_size(ty))
            }
            TyKind::Array { .. } | TyKind::Bytes(_)
                if has_no_length && self.elements_are_encoded(ty) =>
            {
                self.mul(self.length(ty, operands), self.stride(ty))
            }
            _ => return None,
        };
        let start = self.first_element(ty, operands[0]);
        Some(MemoryArea { start, length })
    }

    /// Reverts with `Error(string)`. `words` are the operands of `text`.
    pub(crate) fn revert_with_reason(&self, text: AbiPart<'a>, words: &[Value]) {
        let encoding = AbiEncoding {
            layout: AbiLayout::Standard,
            has_selector: true,
            parts: vec![text],
        };
        let mut operands = Values::from_slice(words);
        if let Some(padding) = self.dropped_padding(text, words) {
            let last = words.len() - 1;
            operands[last] = self.shr(padding, words[last]);
        }
        self.call_routine(Routine::RevertWithReason(encoding), &operands, 0);
    }

    /// Reverts with `Error(string)`, for a string or a string literal in any location.
    pub(crate) fn revert_with_text(&self, ty: Ty<'a>, value: &[Value]) {
        let mut operands = Values::new();
        let text = self.describe_part(AbiLayout::Standard, ty, value, &mut operands);
        self.revert_with_reason(text, &operands);
    }
}
