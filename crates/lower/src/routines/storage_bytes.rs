//! `bytes` and `string` in storage. Up to 31 bytes lie in the high end of the slot, above twice the
//! length. Longer data starts at the hash of the slot, which holds twice the length plus one.

use ferrosol_ir::{Failure, U256, Value, Values};
use ferrosol_sema::ty::{Location, Ty};
use smallvec::smallvec;

use super::{Code, Routine};

impl Code<'_, '_> {
    fn is_long(&self, head: Value) -> Value {
        self.and(1, head)
    }

    fn length_of(&self, head: Value) -> Value {
        self.run1(Routine::BytesLength, &[head])
    }

    /// The shift of byte `index` within its word.
    fn byte_shift(&self, index: Value) -> Value {
        self.shl(3, self.and(31, self.not(index)))
    }

    fn words_in(&self, length: Value) -> Value {
        self.shr(5, self.add(length, 31))
    }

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

    fn byte_position(&self, slot: Value, is_long: Value, index: Value) -> Values {
        let word = self.choose(
            is_long,
            1,
            || smallvec![self.add(self.data_slot(slot), self.shr(5, index))],
            || smallvec![slot],
        );
        smallvec![word[0], self.byte_shift(index)]
    }

    pub(super) fn bytes_index(&self, slot: Value, index: Value) -> Values {
        let head = self.sload(slot);
        self.fail_unless(self.lt(index, self.length_of(head)), Failure::OUT_OF_BOUNDS);
        self.byte_position(slot, self.is_long(head), index)
    }

    fn write_byte(&self, slot: Value, shift: Value, byte: Value) {
        self.sstore(
            slot,
            self.or(
                self.and(self.sload(slot), self.not(self.shl(shift, 0xff))),
                self.shl(shift, byte),
            ),
        );
    }

    /// Adds one to the length, and gives the position of the new byte. The byte keeps what the slot held there.
    /// If it `clears_rest`, a value that stays short has zeros after that byte.
    fn lengthen(&self, slot: Value, clears_rest: bool) -> Values {
        let head = self.sload(slot);
        let length = self.length_of(head);
        if self.shared.options.semantics.huge_push_panics {
            self.fail_if(self.shr(64, length), Failure::TOO_LARGE);
        }
        let move_out = || {
            self.sstore(self.data_slot(slot), self.and(head, !U256::from(0xff)));
            smallvec![self.value(2 * 32 + 1)]
        };
        let stay = || {
            let grown = self.add(head, 2);
            if !clears_rest {
                return smallvec![grown];
            }
            let short = || smallvec![self.short_head(head, self.add(length, 1))];
            self.choose(self.is_long(head), 1, || smallvec![grown], short)
        };
        let grown = self.choose(self.eq(length, 31), 1, move_out, stay)[0];
        self.sstore(slot, grown);
        self.byte_position(slot, self.is_long(grown), length)
    }

    /// The slot of a short value that has the first `length` bytes of `word`.
    fn short_head(&self, word: Value, length: Value) -> Value {
        self.or(self.first_bytes(word, length), self.shl(1, length))
    }

    pub(super) fn bytes_grow(&self, slot: Value) -> Values {
        self.lengthen(slot, self.shared.options.semantics.push_clears_rest_of_slot)
    }

    pub(super) fn bytes_push(&self, slot: Value, byte: Value) -> Values {
        let position = self.lengthen(slot, false);
        self.write_byte(position[0], position[1], byte);
        position
    }

    pub(super) fn bytes_pop(&self, slot: Value) {
        let head = self.sload(slot);
        let length = self.length_of(head);
        self.fail_unless(length, Failure::EMPTY_POP);
        let shorten = || {
            let data = self.data_slot(slot);
            self.sstore(
                slot,
                self.or(self.and(self.sload(data), !U256::from(0xff)), 2 * 31),
            );
            self.sstore(data, 0);
        };
        let last = self.sub(length, 1);
        let stay_long = || {
            let data = self.add(self.data_slot(slot), self.shr(5, last));
            if self.shared.options.semantics.pop_clears_rest_of_slot {
                self.sstore(data, self.first_bytes(self.sload(data), self.and(31, last)));
            } else {
                self.write_byte(data, self.byte_shift(last), self.value(0));
            }
            self.sstore(slot, self.sub(head, 2));
        };
        let stay_short = || self.sstore(slot, self.short_head(head, last));
        self.either(
            self.is_long(head),
            || self.either(self.eq(length, 32), shorten, stay_long),
            stay_short,
        );
    }

    /// Writes the content by whole words.
    pub(super) fn bytes_load(&self, slot: Value, to: Value) -> Value {
        let head = self.sload(slot);
        let length = self.length_of(head);
        let long = || {
            let next = self.declare(self.data_slot(slot));
            self.for_range(0, length, 32, |offset| {
                self.mstore(self.add(to, offset), self.sload(self.advance(next, 1)))
            });
        };
        self.either(self.is_long(head), long, || {
            self.mstore(to, self.and(head, !U256::from(0xff)))
        });
        length
    }

    /// Clears the data of the value that had `head`, from word `kept` on.
    pub(super) fn clear_long_bytes(&self, slot: Value, head: Value, kept: Value) {
        let length = self.length_of(head);
        self.when(self.is_long(head), || {
            let data = self.data_slot(slot);
            self.for_range(kept, self.words_in(length), 1, |index| {
                self.delete(&self.whole_slot(Ty::UINT256, self.add(data, index)))
            });
        });
    }

    /// `source` is where the data starts, or for a value in storage its slot.
    pub(super) fn bytes_store(&self, slot: Value, from: Location, source: Value, length: Value) {
        let read = |first: Value, offset: Value| match from {
            Location::Calldata => self.calldataload(self.add(first, offset)),
            Location::Storage { .. } => self.sload(self.add(first, self.shr(5, offset))),
            _ => self.mload(self.add(first, offset)),
        };
        self.fail_if(self.shr(64, length), Failure::TOO_LARGE);
        let is_long = self.gt(length, 31);
        self.clear_long_bytes(
            slot,
            self.sload(slot),
            self.mul(is_long, self.words_in(length)),
        );
        let long = || {
            let next = self.declare(self.data_slot(slot));
            let whole = self.and(length, !U256::from(31));
            let first = if let Location::Storage { .. } = from {
                self.data_slot(source)
            } else {
                source
            };
            self.for_range(0, whole, 32, |offset| {
                self.sstore(self.advance(next, 1), read(first, offset))
            });
            let rest = self.and(length, 31);
            self.when(rest, || {
                self.sstore(self.get(next), self.first_bytes(read(first, whole), rest))
            });
            smallvec![is_long]
        };
        let short = || smallvec![self.first_bytes(read(source, self.value(0)), length)];
        let head = self.choose(is_long, 1, long, short)[0];
        self.sstore(slot, self.or(head, self.shl(1, length)));
    }
}
