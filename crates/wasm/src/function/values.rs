//! Gives values their locations, and reads them in the form that each use needs.

use ferrosol_ir::{U256, Value};

use super::slots::{SlotPool, WordAddress};
use super::{FunctionWriter, ValueLocation};

impl FunctionWriter<'_> {
    /// Whether the analysis of widths has proved that a value fits 64 bits.
    pub(super) fn is_narrow(&self, value: Value) -> bool {
        self.widths.values.contains(value.index())
    }

    /// Whether a value is at hand as an `i64`. Small constants are, and so are the results of
    /// routines that return one, whatever the analysis has found.
    pub(super) fn is_available_narrow(&self, value: Value) -> bool {
        let constant = self.function.as_constant(value);
        constant.is_some_and(|word| word.bit_len() <= 64)
            || matches!(self.locations[value], Some(ValueLocation::Narrow(_)))
    }

    /// Records that a value is an operand of the type `i64`.
    pub(super) fn define_narrow(&mut self, value: Value, operand: String) {
        self.locations[value] = Some(ValueLocation::Narrow(operand));
    }

    /// Defines a value by having `write` put it into a new slot.
    pub(super) fn define_by_writing(
        &mut self,
        value: Value,
        pool: SlotPool,
        write: impl FnOnce(&mut Self, WordAddress),
    ) {
        let slot = self.slots.allocate(pool);
        write(self, slot);
        self.define_from_slot(value, slot, self.is_narrow(value));
    }

    /// Defines a value that has been written to a slot. A narrow one is loaded, and frees the slot.
    pub(super) fn define_from_slot(&mut self, value: Value, slot: WordAddress, is_narrow: bool) {
        if is_narrow {
            let register = self.load_low_bits(slot);
            self.slots.release(slot);
            self.define_narrow(value, register);
        } else {
            self.locations[value] = Some(ValueLocation::Wide(slot));
        }
    }

    /// The lowest 64 bits of a value, as an operand.
    pub(super) fn low_bits(&mut self, value: Value) -> String {
        match &self.locations[value] {
            Some(ValueLocation::Narrow(operand)) => operand.clone(),
            Some(ValueLocation::Wide(address)) => self.load_low_bits(*address),
            None => self.constant_of(value).wrapping_to::<u64>().to_string(),
        }
    }

    /// A value as an `i64`, with all bits set if it is too large for one. An offset or a length of
    /// that size fails just as the real value would.
    pub(super) fn saturated(&mut self, value: Value) -> String {
        if self.is_available_narrow(value) {
            self.low_bits(value)
        } else if self.locations[value].is_some() {
            self.query_routine("saturate", value, None)
        } else {
            "-1".to_owned()
        }
    }

    /// Whether a value is not zero, as an `i1`.
    pub(super) fn is_nonzero(&mut self, value: Value) -> String {
        if self.is_available_narrow(value) {
            let low = self.low_bits(value);
            return self.emit_value(format_args!("icmp ne i64 {low}, 0"));
        }
        let is_zero = self.query_routine("evm.iszero", value, None);
        self.emit_value(format_args!("icmp eq i64 {is_zero}, 0"))
    }

    /// Calls a routine that takes one or two words and returns an `i64`.
    pub(super) fn query_routine(
        &mut self,
        routine: &str,
        first: Value,
        second: Option<WordAddress>,
    ) -> String {
        let pool = self.pool_for(routine);
        let first = self.address_of(first, pool);
        let arguments = match second {
            Some(second) => format!("ptr {first}, ptr {second}"),
            None => format!("ptr {first}"),
        };
        self.emit_narrow_call(routine, pool, arguments)
    }

    /// The address of a value, for a routine whose operands are from `pool`.
    ///
    /// The value is copied to a temporary slot if it is narrow, or if it lies in a promoted slot
    /// and the routine is not inlined.
    pub(super) fn address_of(&mut self, value: Value, pool: SlotPool) -> WordAddress {
        match self.locations[value] {
            None => self.constant_address(self.constant_of(value)),
            Some(ValueLocation::Wide(address))
                if pool == SlotPool::Promoted || !address.is_promoted() =>
            {
                address
            }
            Some(_) => {
                let slot = self.slots.allocate_temporary(pool);
                self.store(slot, value);
                slot
            }
        }
    }

    /// The address of a word in the module's constant pool.
    pub(super) fn constant_address(&self, word: U256) -> WordAddress {
        let (index, _) = self.context.constants.borrow_mut().insert_full(word);
        WordAddress::Constant(index)
    }

    /// Writes all 256 bits of a value to an address.
    pub(super) fn store(&mut self, to: WordAddress, value: Value) {
        if !self.is_available_narrow(value) {
            let from = self.address_of(value, SlotPool::Promoted);
            self.copy(to, from);
            return;
        }
        let pool = if to.is_promoted() {
            SlotPool::Promoted
        } else {
            self.pool_for("widen")
        };
        let low = self.low_bits(value);
        self.emit_call("widen", pool, format_args!("ptr {to}, i64 {low}"));
    }

    /// Copies a word. If either slot is promoted, the copy is inlined even in a cold block.
    pub(super) fn copy(&mut self, to: WordAddress, from: WordAddress) {
        let pool = if to.is_promoted() || from.is_promoted() {
            SlotPool::Promoted
        } else {
            self.pool_for("copy")
        };
        self.emit_call("copy", pool, format_args!("ptr {to}, ptr {from}"));
    }

    /// A word is stored with its least significant byte first.
    fn load_low_bits(&mut self, address: WordAddress) -> String {
        self.emit_value(format_args!("load i64, ptr {address}"))
    }

    /// The word of a value that has no location, which can only be a constant.
    fn constant_of(&self, value: Value) -> U256 {
        let constant = self.function.as_constant(value);
        *constant.expect("a value is defined before its uses")
    }
}
