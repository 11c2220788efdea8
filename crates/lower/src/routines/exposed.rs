//! What solc's code does to memory beyond what a program needs, for code whose assembly can see that.
//!
//! In exposed code every object is allocated, in solc's order and size, nothing is freed, and each encoding is
//! written at the free memory pointer and left there. The routines elsewhere do that much when
//! [`Code::is_exposed`] holds. Here are the steps for which bounded code has no counterpart. Where solc's two
//! pipelines differ, [`MemoryHabits`] chooses.

use ferrosol_ir::{EvmVersion, Failure, MemoryModel, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{Location, Ty};
use ferrosol_target::word::low_mask;

use super::{Code, Coder, Layout, MemoryMode, Message, Routine};
use crate::options::MemoryHabits;

impl<'a> Code<'_, 'a> {
    /// Whether memory must be exactly as solc leaves it, and may hold anything that assembly has put there.
    pub(crate) fn is_exposed(&self) -> bool {
        self.memory.model != MemoryModel::Bounded
    }

    /// The same emitter, with other habits.
    pub(crate) fn with_habits(&self, habits: MemoryHabits) -> Self {
        self.with_memory(MemoryMode {
            habits,
            ..self.memory
        })
    }

    /// The same emitter, for code that uses this coder.
    pub(crate) fn with_coder(&self, coder: Coder) -> Self {
        self.with_habits(MemoryHabits {
            encodes_like_v1: coder.lax && self.is_exposed(),
            ..self.memory.habits
        })
    }

    /// Assembly may have set the free memory pointer to any word, so an allocation is plain arithmetic.
    pub(super) fn allocate_exposed(&self, size: Value) -> Value {
        let start = self.free_pointer();
        let end = self.add(start, size);
        if self.memory.habits.checks_allocations {
            self.fail_if(self.shr(64, self.or(start, end)), Failure::TOO_LARGE);
        }
        self.mstore(Op::FREE_POINTER, end);
        start
    }

    /// The bytes that are allocated for data which an encoder or a copy has made.
    pub(crate) fn room_for_data(&self, length: Value) -> Value {
        if self.memory.habits.packs_encodings {
            length
        } else {
            self.round_up(length)
        }
    }

    /// Copies the words of an array as solc does, first to last. That differs from `MCOPY` only if assembly has put
    /// the free memory pointer below the array's end.
    pub(super) fn copy_elements_forward(&self, to: Value, from: Value, size: Value) {
        let by_words = || _ = self.run(Routine::CopyMemory, &[to, from, size], 0);
        if !self.has(Opcode::MCopy) {
            return by_words();
        }
        self.either(self.lt(self.sub(to, from), size), by_words, || {
            self.effect(Opcode::MCopy, &[to, from, size])
        });
    }

    /// Copies the content of `bytes` into an encoding as coder v1 does. From memory it writes nothing past the padding.
    pub(super) fn copy_bytes_like_v1(
        &self,
        to: Value,
        from: Location,
        source: Value,
        length: Value,
        layout: Layout,
    ) {
        let is_padded = layout != Layout::Packed;
        if self.space_of(from) != Location::Memory {
            self.copy_bytes(to, from, source, length);
            if is_padded {
                self.mstore(self.add(to, length), 0);
            }
            return;
        }
        let whole = self.and(length, !U256::from(31));
        let rest = self.and(length, 31);
        self.run(Routine::CopyMemory, &[to, source, whole], 0);
        self.when(rest, || {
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

    /// Before EIP-150 a call pays for its output area in advance, by a store to the word after it.
    pub(crate) fn touch_output_area(&self, size: U256) {
        if self.is_exposed()
            && self.shared.options.evm_version < EvmVersion::TangerineWhistle
            && !size.is_zero()
        {
            self.mstore(self.add(self.free_pointer(), size), 0);
        }
    }

    /// The hash of bytes that are not a literal, with the copy that solc makes of them.
    pub(crate) fn hash_exposed(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if ty.location() != Some(Location::Memory) && !self.memory.habits.allocates_to_hash {
            return self.hash_encoding(ty, value);
        }
        let bytes = self.convert(value, ty, Ty::BYTES_MEMORY)[0];
        self.keccak256(self.add(bytes, 32), self.mload(bytes))
    }

    /// `abi.encodeWithSignature` of a signature that is not a literal. `encode` makes the encoding for a selector.
    pub(crate) fn encode_with_signature(
        &self,
        ty: Ty<'a>,
        text: &[Value],
        encode: impl Fn(Value) -> Value,
    ) -> Value {
        if self.memory.habits.merges_selectors {
            let bytes = encode(self.value(0));
            self.merge_selector(
                self.add(bytes, 32),
                self.shr(224, self.hash_encoding(ty, text)),
            );
            return bytes;
        }
        // A copy of the signature is given back at once.
        let before = self.free_pointer();
        let hash = self.hash_exposed(ty, text);
        self.mstore(Op::FREE_POINTER, before);
        encode(self.shr(224, hash))
    }

    /// Writes the four bytes of a selector, and no others.
    pub(super) fn merge_selector(&self, to: Value, selector: Value) {
        self.mstore(
            to,
            self.or(
                self.shl(224, selector),
                self.and(low_mask(224), self.mload(to)),
            ),
        );
    }

    /// The size of a call's output area, which starts where its input does.
    pub(super) fn exposed_output_size(&self, returns: &[Ty<'a>]) -> U256 {
        let is_dynamic = returns
            .iter()
            .any(|&ty| self.declarations.is_dynamically_encoded(ty));
        if is_dynamic && self.has(Opcode::ReturnDataSize) {
            U256::ZERO
        } else {
            self.heads_size(returns)
        }
    }

    /// Allocates and decodes what a call has returned. Its output area of `size` bytes is at the free memory pointer.
    pub(super) fn decode_exposed_output(&self, message: &Message<'a>, size: U256) -> Values {
        if message.returns.is_empty() {
            return Values::new();
        }
        let start = self.free_pointer();
        let mut length = if self.has(Opcode::ReturnDataSize) {
            self.returndatasize()
        } else {
            self.value(size)
        };
        if size.is_zero() {
            self.returndatacopy(start, 0, length);
        }
        let coder = message.coder.in_memory();
        if !size.is_zero() && !self.memory.habits.allocates_all_return_data {
            self.reject_if(self.lt(length, size), coder.too_short());
            length = self.value(size);
        }
        // Coder v1 reads values where they lie.
        if !coder.lax || message.returns_references {
            self.allocate(self.round_up(length));
        }
        self.decode(&message.returns, coder, start, self.add(start, length))
    }
}
