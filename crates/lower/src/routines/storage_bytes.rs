//! `bytes` and `string` in storage.
//!
//! The word in the variable's own slot is called its *head*. Its lowest bit selects the format.
//!
//! ```text
//! short, up to 31 bytes:   head = content in the high bytes | 2 * length
//! long:                    head = 2 * length + 1, and the content starts at keccak256(slot)
//! ```

use ferrosol_ir::{Failure, U256, Value, Values};
use ferrosol_sema::ty::{DataLocation, Ty};
use smallvec::smallvec;

use super::{Routine, TypedEmitter};

const MAX_SHORT_LENGTH: u32 = 31;

impl TypedEmitter<'_, '_> {
    pub(crate) fn is_long(&self, head: Value) -> Value {
        self.and(1, head)
    }

    pub(crate) fn length_of(&self, head: Value) -> Value {
        self.routine_value(Routine::BytesLength, &[head])
    }

    /// Returns the distance in bits from the low end of its word to byte `index`.
    fn byte_shift(&self, index: Value) -> Value {
        self.shl(3, self.and(31, self.not(index)))
    }

    /// Returns the number of words that `length` bytes take.
    fn words_in(&self, length: Value) -> Value {
        self.shr(5, self.add(length, 31))
    }

    /// Removes the length from a short head.
    fn short_content(&self, head: Value) -> Value {
        self.and(head, !U256::from(0xff))
    }

    /// Emits the body of [`Routine::BytesLength`]. It panics if the length does not match the
    /// format.
    pub(super) fn bytes_length(&self, head: Value) -> Value {
        let is_long = self.is_long(head);
        // The mask is all ones for a long value, and 0xff for a short one.
        let length = self.shr(1, self.and(head, self.or(0xff, self.sub(0, is_long))));
        self.fail_if(
            self.eq(is_long, self.lt(length, 32)),
            Failure::STORAGE_ENCODING,
        );
        length
    }

    /// Returns the slot and the shift of byte `index`.
    fn byte_position(&self, slot: Value, is_long: Value, index: Value) -> Values {
        let in_data = || self.add(self.data_slot(slot), self.shr(5, index));
        let byte_slot = self.if_else_value(is_long, in_data, || slot);
        smallvec![byte_slot, self.byte_shift(index)]
    }

    /// Emits the body of [`Routine::BytesIndex`].
    pub(super) fn bytes_index(&self, slot: Value, index: Value) -> Values {
        let head = self.sload(slot);
        self.fail_unless(self.lt(index, self.length_of(head)), Failure::OUT_OF_BOUNDS);
        self.byte_position(slot, self.is_long(head), index)
    }

    fn write_byte(&self, slot: Value, shift: Value, byte: Value) {
        let others = self.and(self.sload(slot), self.not(self.shl(shift, 0xff)));
        self.sstore(slot, self.or(others, self.shl(shift, byte)));
    }

    /// Adds one to the length, and returns the position of the new byte. That byte keeps what its
    /// slot held. With `clears_rest`, a value that stays short gets zeros after the byte.
    fn lengthen(&self, slot: Value, clears_rest: bool) -> Values {
        let head = self.sload(slot);
        let length = self.length_of(head);
        if self.semantics().huge_push_panics {
            self.fail_if(self.exceeds_64_bits(length), Failure::TOO_LARGE);
        }

        let become_long = || {
            self.sstore(self.data_slot(slot), self.short_content(head));
            self.value(2 * (MAX_SHORT_LENGTH + 1) + 1)
        };
        let keep_format = || {
            let grown = self.add(head, 2);
            if !clears_rest {
                return grown;
            }
            let cleared = || self.short_head(head, self.add(length, 1));
            self.if_else_value(self.is_long(head), || grown, cleared)
        };
        let is_full = self.eq(length, MAX_SHORT_LENGTH);
        let new_head = self.if_else_value(is_full, become_long, keep_format);
        self.sstore(slot, new_head);
        self.byte_position(slot, self.is_long(new_head), length)
    }

    /// Returns the head of a short value that consists of the first `length` bytes of `word`.
    fn short_head(&self, word: Value, length: Value) -> Value {
        self.or(self.first_bytes(word, length), self.shl(1, length))
    }

    /// Emits the body of [`Routine::BytesGrow`].
    pub(super) fn bytes_grow(&self, slot: Value) -> Values {
        self.lengthen(slot, self.semantics().push_clears_rest_of_slot)
    }

    /// Emits the body of [`Routine::BytesPush`].
    pub(super) fn bytes_push(&self, slot: Value, byte: Value) -> Values {
        let position = self.lengthen(slot, false);
        self.write_byte(position[0], position[1], byte);
        position
    }

    /// Emits the body of [`Routine::BytesPop`].
    pub(super) fn bytes_pop(&self, slot: Value) {
        let head = self.sload(slot);
        let length = self.length_of(head);
        self.fail_unless(length, Failure::EMPTY_POP);
        let last = self.sub(length, 1);

        let become_short = || {
            let data = self.data_slot(slot);
            let content = self.short_content(self.sload(data));
            self.sstore(slot, self.or(content, 2 * MAX_SHORT_LENGTH));
            self.sstore(data, 0);
        };
        let stay_long = || {
            let data = self.add(self.data_slot(slot), self.shr(5, last));
            if self.semantics().pop_clears_rest_of_slot {
                self.sstore(data, self.first_bytes(self.sload(data), self.and(31, last)));
            } else {
                self.write_byte(data, self.byte_shift(last), self.value(0));
            }
            self.sstore(slot, self.sub(head, 2));
        };
        let pop_long = || {
            self.if_else(
                self.eq(length, MAX_SHORT_LENGTH + 1),
                become_short,
                stay_long,
            )
        };
        let pop_short = || self.sstore(slot, self.short_head(head, last));
        self.if_else(self.is_long(head), pop_long, pop_short);
    }

    /// Emits the body of [`Routine::BytesLoad`]. It writes whole words, and at least one.
    pub(super) fn bytes_load(&self, slot: Value, to: Value) -> Value {
        let head = self.sload(slot);
        let length = self.length_of(head);
        let load_long = || {
            let next = self.declare(self.data_slot(slot));
            self.for_range(0, length, 32, |offset| {
                self.mstore(
                    self.add(to, offset),
                    self.sload(self.post_increment(next, 1)),
                )
            });
        };
        let load_short = || self.mstore(to, self.short_content(head));
        self.if_else(self.is_long(head), load_long, load_short);
        length
    }

    /// Clears the data slots of the value that had `head`, except for the first `kept` of them.
    pub(super) fn clear_long_bytes(&self, slot: Value, head: Value, kept: Value) {
        let length = self.length_of(head);
        self.if_then(self.is_long(head), || {
            let data = self.data_slot(slot);
            self.for_range(kept, self.words_in(length), 1, |index| {
                self.delete(&self.whole_slot(Ty::UINT256, self.add(data, index)))
            });
        });
    }

    /// Emits the body of [`Routine::BytesStore`]. `source` is the start of the content, or the slot
    /// of a value in storage.
    pub(super) fn bytes_store(
        &self,
        slot: Value,
        from: DataLocation,
        source: Value,
        length: Value,
    ) {
        let read = |first: Value, offset: Value| match from {
            DataLocation::Calldata => self.calldataload(self.add(first, offset)),
            DataLocation::Storage { .. } => self.sload(self.add(first, self.shr(5, offset))),
            _ => self.mload(self.add(first, offset)),
        };
        self.fail_if(self.exceeds_64_bits(length), Failure::TOO_LARGE);
        let is_long = self.gt(length, MAX_SHORT_LENGTH);
        let old_head = self.sload(slot);
        let kept_slots = self.mul(is_long, self.words_in(length));
        self.clear_long_bytes(slot, old_head, kept_slots);

        // Each arm yields the new head without the length: the format bit, or the short content.
        let store_long = || {
            let next = self.declare(self.data_slot(slot));
            let whole = self.round_down(length);
            let first = if let DataLocation::Storage { .. } = from {
                self.data_slot(source)
            } else {
                source
            };
            self.for_range(0, whole, 32, |offset| {
                self.sstore(self.post_increment(next, 1), read(first, offset))
            });
            let rest = self.and(length, 31);
            self.if_then(rest, || {
                self.sstore(self.get(next), self.first_bytes(read(first, whole), rest))
            });
            is_long
        };
        let store_short = || self.first_bytes(read(source, self.value(0)), length);
        let head = self.if_else_value(is_long, store_long, store_short);
        self.sstore(slot, self.or(head, self.shl(1, length)));
    }
}
