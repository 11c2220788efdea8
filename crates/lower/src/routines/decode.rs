//! The ABI decoder, which also copies values from calldata to memory. [`super::abi`] defines heads,
//! tails and coders.
//!
//! Its input is untrusted. Every malformed input must fail exactly as it does with solc: with an
//! empty revert, with `Panic(0x41)`, or under `revertStrings: debug` with solc's reason. So the
//! order of the checks is significant, and so is the choice between signed and unsigned
//! comparisons.
//!
//! The decoder is a recursive descent over the type. A value type is decoded in place, and the
//! other types have routines of their own for each coder. Whoever enters a tuple or an array checks
//! once that all its heads lie before `end`. That covers every statically encoded component,
//! however deeply it nests. Each offset and each length is limited to 64 bits (to 2^32 for coder
//! v1), so adding them to a small position cannot wrap.
//!
//! With coder v2, the arguments of this function pass these checks, in order:
//!
//! ```text
//! f(uint8 a, uint256[] memory b)
//!
//!   decode_tuple          0x40 bytes of heads are there     or revert
//!     decode_at a         a >> 8 == 0                       or revert
//!     decode_at b         offset >> 64 == 0                 or revert
//!       decode_array      the length word is there          or revert
//!         decode_elements length >> 64 == 0                 or Panic(0x41)
//!                         the allocation ends below 2^64    or Panic(0x41)
//!                         the elements end before `end`     or revert; then copy them
//! ```
//!
//! A value whose type is in calldata is not copied, and only its outermost level is checked. What
//! is inside it is checked when it is read, by [`TypedEmitter::calldata_tail`]. Like solc,
//! that accepts a negative offset, so a position in calldata may lie below zero, where it is a huge
//! unsigned word. Such a position comes back to the decoder if the value is later copied to memory
//! or passed to `abi.decode`. This is why some comparisons are signed and some loops may wrap.

use ferrosol_ir::{U256, Value, Values};
use ferrosol_sema::hir::StructId;
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::abi::{AbiDecoding, AbiLayout, Coder, TailReasons};
use super::arrays::element_of;
use super::{Routine, TypedEmitter};

// These texts are part of the behaviour of a contract that is built with `revertStrings: debug`.
const BAD_ARRAY_OFFSET: &str = "ABI decoding: invalid calldata array offset";
const BAD_BYTES_LENGTH: &str = "ABI decoding: invalid byte array length";
const BAD_STRIDE: &str = "ABI decoding: invalid calldata array stride";
const BAD_TUPLE_OFFSET: &str = "ABI decoding: invalid tuple offset";
const SHORT_STRUCT: &str = "ABI decoding: struct data too short";

/// The greatest offset or length that coder v1 accepts.
const MAX_V1_NUMBER: u64 = 1 << 32;

/// The debug reasons that coder v1 reports for a malformed dynamic array.
struct V1Reasons {
    offset: &'static str,
    /// The word that holds the length lies past the end.
    head: &'static str,
    length: &'static str,
}

impl Coder {
    fn v1_reasons(self) -> V1Reasons {
        if self.from == DataLocation::Calldata {
            V1Reasons {
                offset: "ABI calldata decoding: invalid data offset",
                head: "ABI calldata decoding: invalid head pointer",
                length: "ABI calldata decoding: invalid data pointer",
            }
        } else {
            V1Reasons {
                offset: "ABI memory decoding: invalid data pointer",
                head: "ABI memory decoding: invalid data start",
                length: "ABI memory decoding: invalid data length",
            }
        }
    }
}

/// The position of one head within encoded data.
#[derive(Clone, Copy)]
pub(super) struct HeadPosition {
    /// The start of the enclosing tuple, to which offsets are relative.
    pub base: Value,
    pub head: Value,
    /// The end of all the encoded data.
    pub end: Value,
}

/// The elements of an encoded array, not yet known to lie within the data.
#[derive(Clone, Copy)]
pub(super) struct EncodedElements {
    /// The position of the first element.
    pub data: Value,
    /// The number of elements.
    pub length: Value,
    /// The end of all the encoded data.
    pub end: Value,
}

impl<'a> TypedEmitter<'_, 'a> {
    pub(super) fn read_encoded_word(&self, coder: Coder, position: Value) -> Value {
        if coder.from == DataLocation::Calldata {
            self.calldataload(position)
        } else {
            self.mload(position)
        }
    }

    /// Decodes a tuple of `types` from the data between `start` and `end`.
    pub(crate) fn decode(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        start: Value,
        end: Value,
    ) -> Values {
        let decoding = self.describe_decoding(types, coder, Vec::new());
        self.decode_described(decoding, start, end)
    }

    pub(super) fn describe_decoding(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        in_place: Vec<usize>,
    ) -> AbiDecoding<'a> {
        AbiDecoding {
            types: types.iter().map(|&ty| self.abi_type(ty)).collect(),
            coder,
            in_place,
        }
    }

    pub(super) fn decode_described(
        &self,
        decoding: AbiDecoding<'a>,
        start: Value,
        end: Value,
    ) -> Values {
        let width = self.total_width(&decoding.types);
        self.call_routine(Routine::DecodeTuple(decoding), &[start, end], width)
    }

    /// Emits the body of [`Routine::DecodeTuple`] and of [`Routine::Arguments`].
    pub(super) fn decode_tuple(
        &self,
        decoding: &AbiDecoding<'a>,
        start: Value,
        end: Value,
    ) -> Values {
        let coder = decoding.coder;
        let size = self.heads_size(&decoding.types);
        // A negative offset in calldata, or assembly, can lead to a start so high that adding to it
        // wraps. Anywhere else the cheaper unsigned comparison is exact.
        let may_wrap = self.as_constant(start).is_none()
            && (coder.from == DataLocation::Calldata || self.may_have_damaged_heap());
        let is_short = if may_wrap {
            self.slt(self.sub(end, start), size)
        } else if coder.from == DataLocation::Memory {
            // The caller has added a length to `start`, and this gives it back once it is inlined.
            self.lt(self.sub(end, start), size)
        } else {
            self.lt(end, self.add(start, size))
        };
        self.revert_if(is_short, coder.too_short_reason());
        let position = HeadPosition {
            base: start,
            head: start,
            end,
        };
        self.decode_components(&decoding.types, &decoding.in_place, coder, position)
    }

    /// Decodes consecutive components of a tuple, whose heads are known to lie within the data.
    pub(super) fn decode_heads(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        position: HeadPosition,
    ) -> Values {
        self.decode_components(types, &[], coder, position)
    }

    /// Like [`Self::decode_heads`], but leaves some components [in place](AbiDecoding::in_place).
    fn decode_components(
        &self,
        types: &[Ty<'a>],
        in_place: &[usize],
        coder: Coder,
        mut position: HeadPosition,
    ) -> Values {
        let mut values = Values::new();
        for (index, &ty) in types.iter().enumerate() {
            if in_place.contains(&index) {
                let array = self.find_tail(coder, position, BAD_TUPLE_OFFSET);
                self.call_routine(Routine::CheckArray(ty, coder), &[array, position.end], 0);
                values.push(array);
            } else if ty.is_value_type() {
                let word = self.decode_at(ty, coder, position, BAD_TUPLE_OFFSET)[0];
                values.extend(self.word_to_value(ty, word));
            } else {
                values.extend(self.decode_at(ty, coder, position, BAD_TUPLE_OFFSET));
            }
            position.head = self.add(position.head, self.head_size(ty));
        }
        values
    }

    /// Decodes the value whose head is at `position`. A value type yields its single ABI word.
    fn decode_at(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        position: HeadPosition,
        bad_offset: &'static str,
    ) -> Values {
        let HeadPosition { head, end, .. } = position;
        if ty.is_value_type() {
            let word = self.read_encoded_word(coder, head);
            return smallvec![self.validate(ty, word, coder)];
        }
        if !self.declarations.is_dynamically_encoded(ty) {
            if ty.location() == Some(DataLocation::Calldata) {
                return smallvec![head];
            }
            let routine = Routine::DecodeStatic(self.canonical(ty), coder);
            return self.call_routine(routine, &[head], self.width(ty));
        }

        let tail = self.find_tail(coder, position, bad_offset);
        let routine = Routine::DecodeObject(self.canonical(ty), coder);
        self.call_routine(routine, &[tail, end], self.width(ty))
    }

    /// Checks the offset in the head of a dynamic value, and returns where it leads.
    fn find_tail(&self, coder: Coder, position: HeadPosition, bad_offset: &'static str) -> Value {
        let offset = self.read_encoded_word(coder, position.head);
        if coder.is_v1 {
            self.revert_if(self.gt(offset, MAX_V1_NUMBER), coder.v1_reasons().offset);
        } else {
            self.revert_if(self.exceeds_64_bits(offset), bad_offset);
        }
        self.add(position.base, offset)
    }

    /// Decodes a field or an element, and returns the word that represents it in memory.
    fn decode_word(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        position: HeadPosition,
        bad_offset: &'static str,
    ) -> Value {
        let value = self.decode_at(ty, coder, position, bad_offset);
        if let TyKind::DataEnum(_) = *ty {
            self.box_variant(&value)
        } else {
            value[0]
        }
    }

    /// Emits the body of [`Routine::DecodeObject`]: checks and decodes a value that is not of a
    /// value type. Its bounds are unchecked so far, as when an offset has led to `position`.
    pub(super) fn decode_object(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        position: Value,
        end: Value,
    ) -> Values {
        if !matches!(*ty, TyKind::Struct(..) | TyKind::DataEnum(_)) {
            return self.decode_array(ty, coder, position, end);
        }
        let is_short = self.slt(self.sub(end, position), self.inline_size(ty));
        if ty.location() == Some(DataLocation::Calldata) {
            self.revert_if(is_short, "ABI decoding: struct calldata too short");
            return smallvec![position];
        }
        self.revert_if(is_short, SHORT_STRUCT);
        self.decode_inline(ty, coder, position, end)
    }

    /// Emits the body of [`Routine::DecodeStatic`]: copies a statically encoded value to memory.
    /// Its words are validated, but any check of its bounds is up to the caller.
    pub(super) fn decode_static(&self, ty: Ty<'a>, coder: Coder, position: Value) -> Values {
        // With the highest possible end, the optimizer folds away every check against it.
        self.decode_inline(ty, coder, position, self.value(U256::MAX))
    }

    /// Decodes a value that has no length word, and whose heads start at `position`.
    fn decode_inline(&self, ty: Ty<'a>, coder: Coder, position: Value, end: Value) -> Values {
        match *ty {
            TyKind::DataEnum(_) => self.decode_variant(ty, coder, position, end),
            TyKind::Struct(id, _) => smallvec![self.decode_fields(id, coder, position, end)],
            _ => {
                let elements = EncodedElements {
                    data: position,
                    length: self.length(ty, &[]),
                    end,
                };
                smallvec![self.decode_elements(ty, coder, elements)]
            }
        }
    }

    /// Decodes an array or `bytes` at `position`, whose bounds have not been checked.
    fn decode_array(&self, ty: Ty<'a>, coder: Coder, position: Value, end: Value) -> Values {
        let stays_in_calldata = ty.location() == Some(DataLocation::Calldata);
        let is_dynamic = ty.is_dynamically_sized();

        // The later check of the end of the elements implies that the first word is there. A
        // separate check is needed only to report its own reason, or if an allocation could panic
        // between the two. Only the allocation of a dynamically sized array is checked for a panic.
        let checks_first_word = if stays_in_calldata {
            self.has_debug_reasons() && is_dynamic
        } else {
            self.has_debug_reasons() || is_dynamic
        };
        if checks_first_word {
            let reason = if coder.is_v1 {
                coder.v1_reasons().head
            } else {
                BAD_ARRAY_OFFSET
            };
            self.revert_if(self.slt(self.sub(end, position), 32), reason);
        }

        let data = if is_dynamic {
            self.add(position, 32)
        } else {
            position
        };
        let length = if is_dynamic {
            self.read_encoded_word(coder, position)
        } else {
            self.length(ty, &[])
        };
        if !stays_in_calldata {
            return self.call_routine(Routine::DecodeElements(ty, coder), &[data, length, end], 1);
        }

        let elements = EncodedElements { data, length, end };
        if coder.is_v1 {
            self.check_v1_length(ty, coder, elements);
        } else {
            self.revert_if(
                self.exceeds_64_bits(length),
                "ABI decoding: invalid calldata array length",
            );
            self.revert_if(self.overruns(ty, elements), BAD_STRIDE);
        }
        // An array of fixed length is represented by its position alone.
        Values::from_slice(&[data, length][..self.width(ty)])
    }

    /// Emits the body of [`Routine::CheckArray`], which only coder v2 uses. The limit of 2^64 counts
    /// from our own free memory pointer, which an array that stays in place has not advanced.
    pub(super) fn check_array(&self, ty: Ty<'a>, coder: Coder, position: Value, end: Value) {
        self.revert_if(self.slt(self.sub(end, position), 32), BAD_ARRAY_OFFSET);
        let data = self.add(position, 32);
        let length = self.read_encoded_word(coder, position);
        self.check_allocation(ty, length, true);
        self.check_copied_bounds(ty, EncodedElements { data, length, end });

        let element = element_of(ty);
        if !ty.is_byte_string() && !self.fills_word(element) {
            let heads_end = self.add(data, self.mul(length, self.stride(ty)));
            self.for_range(data, heads_end, 32, |head| {
                self.validate(element, self.read_encoded_word(coder, head), coder);
            });
        }
    }

    /// Computes whether the elements of an array extend past the end of the data. The caller must
    /// also limit the length, or their size could wrap.
    fn overruns(&self, ty: Ty<'a>, elements: EncodedElements) -> Value {
        let size = self.mul(elements.length, self.stride(ty));
        self.gt(self.add(elements.data, size), elements.end)
    }

    /// Checks a length as coder v1 does. It checks before it allocates, so a huge length reverts
    /// without a panic.
    fn check_v1_length(&self, ty: Ty<'a>, coder: Coder, elements: EncodedElements) {
        let is_huge = self.gt(elements.length, MAX_V1_NUMBER);
        let is_invalid = self.or(is_huge, self.overruns(ty, elements));
        self.revert_if(is_invalid, coder.v1_reasons().length);
    }

    /// Decodes a struct into a new object in memory.
    fn decode_fields(&self, id: StructId, coder: Coder, start: Value, end: Value) -> Value {
        let object = self.allocate_object(self.declarations.fields(id).len());
        let mut position = HeadPosition {
            base: start,
            head: start,
            end,
        };
        for (index, field) in self.field_types(id).enumerate() {
            let field = self.in_memory(field);
            let word = self.decode_word(
                field,
                coder,
                position,
                "ABI decoding: invalid struct offset",
            );
            self.mstore(self.add(object, 32 * index), word);
            position.head = self.add(position.head, self.head_size(field));
        }
        object
    }

    /// Emits the body of [`Routine::DecodeElements`]: decodes into a new array in memory.
    pub(super) fn decode_elements(
        &self,
        ty: Ty<'a>,
        coder: Coder,
        mut elements: EncodedElements,
    ) -> Value {
        // A fixed length may arrive as an argument of the routine. As a constant, it lets the array
        // be allocated as an object that the optimizer can split.
        if !ty.is_dynamically_sized() {
            elements.length = self.length(ty, &[]);
        }
        let EncodedElements { data, length, end } = elements;
        let array = self.allocate_for_decoding(ty, coder, elements);
        let element = element_of(ty);
        let first = self.first_element(ty, array);
        let size = self.mul(length, self.stride(ty));

        // An enum is checked wherever it is read, so coder v1 may leave it dirty. Any other value
        // is cleaned, although solc's coder v1 does not clean it. That holds even in exposed code,
        // since bounded code may call an exposed function and relies on clean objects.
        let may_be_dirty = coder.is_v1 && element.is_value_type() && self.is_enum(element);
        if ty.is_byte_string() || self.fills_word(element) || may_be_dirty {
            self.copy_encoded_elements(ty, coder, first, data, size);
            return array;
        }

        let next = self.declare(first);
        let decode_element = |head| {
            let position = HeadPosition {
                base: data,
                head,
                end,
            };
            let word = self.decode_word(element, coder, position, BAD_ARRAY_OFFSET);
            self.mstore(self.post_increment(next, 32), word);
        };
        let heads_end = self.add(data, size);
        if coder.from == DataLocation::Calldata {
            self.for_wrapping_range(data, heads_end, self.stride(ty), decode_element);
        } else {
            self.for_range(data, heads_end, self.stride(ty), decode_element);
        }
        array
    }

    /// Allocates the array for `elements` and checks their bounds, in the order of the given coder.
    fn allocate_for_decoding(&self, ty: Ty<'a>, coder: Coder, elements: EncodedElements) -> Value {
        if coder.is_v1 {
            self.check_v1_length(ty, coder, elements);
            return self.allocate_array(ty, elements.length);
        }
        // Both paths panic if a dynamic length, or the end of its allocation, does not fit in 64
        // bits. The first has no store between the two checks, so that one jump can serve both.
        if ty.is_dynamically_sized() && !self.memory.quirks.checks_allocations {
            self.check_allocation(ty, elements.length, true);
            self.check_copied_bounds(ty, elements);
            return self.allocate_array(ty, elements.length);
        }
        let array = self.allocate_checked(ty, elements.length, true);
        self.check_copied_bounds(ty, elements);
        array
    }

    /// Reverts as coder v2 does if the elements of an array for memory extend past the data.
    fn check_copied_bounds(&self, ty: Ty<'a>, elements: EncodedElements) {
        let reason = if ty.is_byte_string() {
            BAD_BYTES_LENGTH
        } else {
            BAD_STRIDE
        };
        self.revert_if(self.overruns(ty, elements), reason);
    }

    /// Copies `size` bytes of elements that need no validation. Exposed code also reproduces what
    /// assembly could observe of solc's copy: the order of its writes, and the zeros after the end.
    fn copy_encoded_elements(&self, ty: Ty<'a>, coder: Coder, to: Value, data: Value, size: Value) {
        let copies_like_solc = self.is_exposed() && coder.from == DataLocation::Memory;
        if copies_like_solc && coder.is_v1 && ty.is_byte_string() {
            return self.copy_bytes_like_v1(to, coder.from, data, size, AbiLayout::Standard);
        }
        if copies_like_solc && !ty.is_byte_string() {
            self.copy_elements_forward(to, data, size);
        } else {
            self.copy_bytes(to, coder.from, data, size);
        }
        // In exposed code, a word of zeros pads a byte string. Coder v1 writes one after any array
        // that it copies from calldata.
        let pads_like_v1 =
            self.memory.quirks.encodes_like_v1 && coder.from == DataLocation::Calldata;
        if (ty.is_byte_string() && self.is_exposed()) || pads_like_v1 {
            self.mstore(self.add(to, size), 0);
        }
    }

    /// Copies a value from calldata to a new object of the memory type `ty`. `value` holds the
    /// start and the length of a dynamically sized array, or the position of anything else.
    ///
    /// This is ordinarily decoding with coder v2, whatever the `abicoder` pragma says. But solc's
    /// legacy pipeline copies an array that holds no offsets without checking its bounds, and
    /// accepts dirty elements of value types. Under those semantics the decoder gets the highest
    /// possible end, and such elements go through coder v1, which cleans them instead of reverting.
    pub(super) fn copy_from_calldata(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        let is_bytes = ty.is_byte_string();
        let has_no_offsets = match *ty {
            TyKind::Array { element, .. } => !self.declarations.is_dynamically_encoded(element),
            _ => is_bytes,
        };
        let is_unchecked = has_no_offsets && self.semantics().copies_arrays_unchecked;
        let holds_values = !is_bytes && ty.innermost_element().is_value_type();
        let coder = Coder {
            is_v1: is_unchecked && holds_values,
            ..Coder::CALLDATA
        };

        // A negative offset can lead past the end of the calldata. An unchecked copy reads zeros
        // there.
        let end = if is_unchecked {
            self.value(U256::MAX)
        } else {
            self.calldatasize()
        };
        if is_unchecked && !is_bytes && !holds_values {
            self.check_last_struct(ty, value);
        }

        let copy = match *value {
            [data, length] => {
                self.routine_value(Routine::DecodeElements(ty, coder), &[data, length, end])
            }
            _ if is_unchecked => self.routine_value(Routine::DecodeStatic(ty, coder), value),
            _ => self.routine_value(Routine::DecodeObject(ty, coder), &[value[0], end]),
        };
        // Assembly can see the word of zeros that solc's legacy pipeline writes after such a copy.
        if has_no_offsets && holds_values && self.memory.quirks.pads_calldata_arrays {
            self.mstore(self.free_pointer(), 0);
        }
        copy
    }

    /// Reverts if the last struct of an array ends past the calldata. Even solc's unchecked copy
    /// decodes each struct, and so makes this check.
    fn check_last_struct(&self, ty: Ty<'a>, value: &[Value]) {
        let length = if ty.is_dynamically_sized() {
            value[1]
        } else {
            self.length(ty, &[])
        };
        let end = self.add(value[0], self.mul(length, self.stride(ty)));
        let overruns = self.slt(self.sub(self.calldatasize(), end), 0);
        self.if_then(length, || self.revert_if(overruns, SHORT_STRUCT));
    }

    /// Reverts where a copy of calldata bytes to memory would. It stands in for a copy that solc
    /// makes and ferrosol leaves out, such as the one before hashing.
    pub(crate) fn check_uncopied_bytes(&self, data: Value, length: Value) {
        if !self.semantics().copies_arrays_unchecked {
            let overruns = self.gt(self.add(data, length), self.calldatasize());
            self.revert_if(overruns, BAD_BYTES_LENGTH);
        }
    }

    /// Returns a reference to the dynamic value in calldata whose offset from `base` is stored at
    /// `head`.
    pub(super) fn follow_calldata_offset(
        &self,
        ty: Ty<'a>,
        reasons: &'static TailReasons,
        base: Value,
        head: Value,
    ) -> Values {
        let routine = Routine::CalldataTail(self.canonical(ty), reasons);
        self.call_routine(routine, &[base, head], self.width(ty))
    }

    /// Emits the body of [`Routine::CalldataTail`]. As in solc, the comparisons are signed, so a
    /// negative offset is accepted.
    pub(super) fn calldata_tail(
        &self,
        ty: Ty<'a>,
        reasons: &TailReasons,
        base: Value,
        head: Value,
    ) -> Values {
        let offset = self.calldataload(head);
        let size = self.calldatasize();
        // The tail must have room for its heads or its length word, that is,
        // `base + offset + inline_size <= size`.
        let offset_limit = self.sub(self.sub(size, base), self.inline_size(ty) - U256::ONE);
        self.revert_if(
            self.iszero(self.slt(offset, offset_limit)),
            reasons.bad_offset,
        );
        let position = self.add(base, offset);
        if !ty.is_dynamically_sized() {
            return smallvec![position];
        }

        let length = self.calldataload(position);
        let data = self.add(position, 32);
        self.revert_if(self.exceeds_64_bits(length), reasons.bad_length);
        let last_valid_start = self.sub(size, self.mul(length, self.stride(ty)));
        self.revert_if(self.slt(last_valid_start, data), reasons.bad_end);
        smallvec![data, length]
    }
}
