//! The side effects on memory of solc's code, for functions whose assembly can observe them.
//!
//! In exposed code every object is allocated, in solc's order and with solc's size. Nothing is
//! freed, and each encoding is written at the free memory pointer and left there. The other
//! routines do that much when [`TypedEmitter::is_exposed`] holds. This module has the steps that
//! have no counterpart in bounded code. Where solc's two pipelines differ, [`MemoryQuirks`] selects
//! one.

use ferrosol_ir::{EvmVersion, Failure, MemoryModel, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{DataLocation, Ty};
use ferrosol_target::word::low_mask;

use super::{AbiLayout, Coder, ExternalCall, MemoryMode, Routine, SELECTOR_SHIFT, TypedEmitter};
use crate::options::MemoryQuirks;

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns whether memory must be exactly as solc leaves it.
    pub(crate) fn is_exposed(&self) -> bool {
        self.memory.model != MemoryModel::Bounded
    }

    /// Returns whether assembly may have forged a reference, made the contents of an object dirty,
    /// or moved the free memory pointer anywhere. Only exposed code can have done so.
    pub(crate) fn may_have_damaged_heap(&self) -> bool {
        !self.memory.has_intact_heap
    }

    pub(crate) fn with_quirks(&self, quirks: MemoryQuirks) -> Self {
        self.with_memory(MemoryMode {
            quirks,
            ..self.memory
        })
    }

    /// Returns a copy that pads its encodings as `coder` does.
    pub(crate) fn with_coder(&self, coder: Coder) -> Self {
        self.with_quirks(MemoryQuirks {
            encodes_like_v1: coder.is_v1 && self.is_exposed(),
            ..self.memory.quirks
        })
    }

    /// Returns a copy for code that runs before any assembly can have damaged the heap.
    pub(super) fn with_intact_heap(&self) -> Self {
        self.with_memory(self.memory.with_intact_heap())
    }

    /// Allocates `size` bytes. Assembly may have set the free memory pointer to any word, so this
    /// is plain arithmetic on it. If allocations are checked, `length` must be below 2^64 too.
    pub(super) fn allocate_exposed(&self, size: Value, length: Value) -> Value {
        let start = self.free_pointer();
        let end = self.add(start, size);
        if self.memory.quirks.checks_allocations {
            self.fail_if(
                self.exceeds_64_bits(self.or(self.or(start, end), length)),
                Failure::TOO_LARGE,
            );
        }
        self.mstore(Op::FREE_POINTER, end);
        start
    }

    /// Returns the number of bytes to allocate for `length` bytes of constructor arguments.
    pub(crate) fn room_for_data(&self, length: Value) -> Value {
        if self.memory.quirks.packs_encodings {
            length
        } else {
            self.round_up(length)
        }
    }

    /// Copies the words of an array as solc does, from the first to the last. That differs from
    /// `MCOPY` only if assembly has put the free memory pointer below the end of the array.
    pub(super) fn copy_elements_forward(&self, to: Value, from: Value, size: Value) {
        if self.may_have_damaged_heap() && self.has_opcode(Opcode::MCopy) {
            self.call_routine(Routine::CopyForward, &[to, from, size], 0);
        } else {
            self.copy_bytes(to, DataLocation::Memory, from, size);
        }
    }

    /// Emits the body of [`Routine::CopyForward`].
    pub(super) fn copy_forward(&self, to: Value, from: Value, size: Value) {
        let copy_by_words = || self.copy_words(to, from, size);
        let overlaps = self.lt(self.sub(to, from), size);
        self.if_else(overlaps, copy_by_words, || {
            self.effect(Opcode::MCopy, &[to, from, size])
        });
    }

    /// Copies the content of `bytes` into an encoding as coder v1 does. A copy from memory writes
    /// nothing past the padding.
    pub(super) fn copy_bytes_like_v1(
        &self,
        to: Value,
        from: DataLocation,
        source: Value,
        length: Value,
        layout: AbiLayout,
    ) {
        let is_padded = layout != AbiLayout::Packed;
        if self.physical_location(from) != DataLocation::Memory {
            self.copy_bytes(to, from, source, length);
            if is_padded {
                self.mstore(self.add(to, length), 0);
            }
            return;
        }
        let whole = self.round_down(length);
        let rest = self.and(length, 31);
        self.call_routine(Routine::CopyMemory, &[to, source, whole], 0);
        self.if_then(rest, || {
            let last = self.add(to, whole);
            let copied = self.first_bytes(self.mload(self.add(source, whole)), rest);
            let before = if is_padded {
                self.value(0)
            } else {
                self.mload(last)
            };
            self.mstore(
                last,
                self.or(copied, self.xor(before, self.first_bytes(before, rest))),
            );
        });
    }

    /// Before EIP-150, solc pays for the output area of a call in advance, by storing to the word
    /// after it.
    pub(crate) fn touch_output_area(&self, size: U256) {
        if self.is_exposed()
            && self.shared.options.evm_version < EvmVersion::TangerineWhistle
            && !size.is_zero()
        {
            self.mstore(self.add(self.free_pointer(), size), 0);
        }
    }

    /// Hashes bytes that are not a literal, and makes the copy of them that solc makes.
    pub(crate) fn hash_exposed(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if ty.location() != Some(DataLocation::Memory) && !self.memory.quirks.allocates_to_hash {
            return self.hash_encoding(ty, value);
        }
        let bytes = self.convert(value, ty, Ty::BYTES_MEMORY)[0];
        self.keccak256(self.add(bytes, 32), self.mload(bytes))
    }

    /// Emits `abi.encodeWithSignature` for a signature that is not a literal. `encode` emits the
    /// encoding with a given selector.
    pub(crate) fn encode_with_signature(
        &self,
        ty: Ty<'a>,
        text: &[Value],
        encode: impl Fn(Value) -> Value,
    ) -> Value {
        if self.memory.quirks.merges_selectors {
            let bytes = encode(self.value(0));
            let data = self.add(bytes, 32);
            let selector = self.shr(SELECTOR_SHIFT, self.hash_encoding(ty, text));
            self.merge_selector(data, selector);
            return bytes;
        }
        // The copy of the signature is freed at once.
        let old_free_pointer = self.free_pointer();
        let hash = self.hash_exposed(ty, text);
        self.mstore(Op::FREE_POINTER, old_free_pointer);
        encode(self.shr(SELECTOR_SHIFT, hash))
    }

    /// Writes the four bytes of a selector, and preserves the rest of the word.
    pub(super) fn merge_selector(&self, to: Value, selector: Value) {
        let leading = self.shl(SELECTOR_SHIFT, selector);
        let rest = self.and(low_mask(SELECTOR_SHIFT), self.mload(to));
        self.mstore(to, self.or(leading, rest));
    }

    /// Returns the size of a call's output area, which starts where its input does.
    pub(super) fn exposed_output_size(&self, returns: &[Ty<'a>]) -> U256 {
        let is_dynamic = returns
            .iter()
            .any(|&ty| self.declarations.is_dynamically_encoded(ty));
        if is_dynamic && self.has_opcode(Opcode::ReturnDataSize) {
            U256::ZERO
        } else {
            self.heads_size(returns)
        }
    }

    /// Allocates and decodes what a call has returned. Its output area of `size` bytes is at the
    /// free memory pointer.
    pub(super) fn decode_exposed_output(&self, call: &ExternalCall<'a>, size: U256) -> Values {
        if call.returns.is_empty() {
            return Values::new();
        }
        let start = self.free_pointer();
        let mut length = if self.has_opcode(Opcode::ReturnDataSize) {
            self.returndatasize()
        } else {
            self.value(size)
        };
        if size.is_zero() {
            self.returndatacopy(start, 0, length);
        }
        let coder = call.coder.in_memory();
        if !size.is_zero() && !self.memory.quirks.allocates_all_return_data {
            self.revert_if(self.lt(length, size), coder.too_short_reason());
            length = self.value(size);
        }
        // Coder v1 reads values where they lie.
        if !coder.is_v1 || call.returns_references {
            self.allocate(self.round_up(length));
        }
        self.decode(&call.returns, coder, start, self.add(start, length))
    }
}
