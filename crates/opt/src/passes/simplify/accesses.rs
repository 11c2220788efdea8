//! Simplifies loads, stores, hashes and allocations by what [`super::available`] knows.
//!
//! A load of known content is replaced by that content. A store to memory of the value that is
//! there already is removed. A hash of known memory is folded, or numbered by its content.

use ferrosol_ir::tuning::passes::simplify::MAX_HASHED_BYTES;
use ferrosol_ir::{Inst, Op, Opcode, U256, Value, Values};
use ferrosol_target::keccak256;

use super::Simplifier;
use crate::analysis::memory::MemoryRegion;
use crate::passes::edit::{WORD_BYTES, load_for_store};

/// A range of memory whose whole content is known.
struct KnownRange {
    /// In bytes.
    length: u32,
    /// The words that cover the range. The last one may reach past its end.
    words: Values,
}

impl Simplifier<'_> {
    /// The simplified result of an operation that reads some state and changes none.
    pub(super) fn simplify_load(&mut self, op: Op, args: Values, original: Option<Inst>) -> Value {
        match op {
            Op::Evm(Opcode::MLoad) => self.load_word(self.word_region(args[0]), op, args, original),
            Op::Evm(Opcode::Keccak256) => self.simplify_hash(args, original),
            Op::Evm(Opcode::Balance) if self.can_use_self_balance(args[0]) => {
                self.simplify_load(Opcode::SelfBalance.into(), Values::new(), original)
            }
            Op::Evm(opcode) => {
                let operand = args.first().copied();
                if let Some(value) = self.available.result_of(opcode, operand) {
                    return self.resolve(value);
                }
                let value = self.emit_value(op, args, original);
                self.available.set_result(opcode, operand, value);
                value
            }
            // The only load that is not an opcode is `Op::FreePointer`.
            _ => self.load_word(MemoryRegion::free_pointer(), op, args, original),
        }
    }

    fn can_use_self_balance(&self, account: Value) -> bool {
        let definition = self.function.definition(account);
        self.context.settings.evm_version.has(Opcode::SelfBalance)
            && definition.is_some_and(|inst| inst.op == Op::Evm(Opcode::Address))
    }

    /// The word of memory that starts at `address`.
    fn word_region(&self, address: Value) -> MemoryRegion {
        MemoryRegion::word(self.function, address, self.known.is_heap_pointer(address))
    }

    fn load_word(
        &mut self,
        region: MemoryRegion,
        op: Op,
        args: Values,
        original: Option<Inst>,
    ) -> Value {
        if let Some(value) = self.available.word_in(&region) {
            return self.resolve(value);
        }
        let value = self.emit_value(op, args, original);
        self.available.set_word(region, value);
        value
    }

    fn simplify_hash(&mut self, args: Values, original: Option<Inst>) -> Value {
        let op = Op::Evm(Opcode::Keccak256);
        // `MSIZE` can tell whether a hash has read its memory.
        if self.function.is_measured() {
            return self.emit_value(op, args, original);
        }
        let Some(range) = self.known_range(args[0], args[1]) else {
            return self.emit_value(op, args, original);
        };
        if let Some(hash) = self.fold_hash(&range) {
            return self.function.constant(hash);
        }

        // Two hashes are equal if their words and their lengths are, wherever those lie in memory.
        let mut content = range.words;
        content.push(args[1]);
        if let Some(earlier) = self.find_computation(op, &content) {
            return self.function.insts[earlier].result();
        }
        let inst = self.emit(op, args, original);
        self.record_computation(op, &content, inst);
        self.function.insts[inst].result()
    }

    /// The hash of a range, if all its words are constants.
    fn fold_hash(&self, range: &KnownRange) -> Option<U256> {
        let mut bytes = Vec::new();
        for &word in &range.words {
            bytes.push(self.function.as_constant(word)?.to_be_bytes::<32>());
        }
        let hash = keccak256(&bytes.as_flattened()[..range.length as usize]);
        Some(U256::from_be_bytes(hash))
    }

    fn known_range(&self, start: Value, length: Value) -> Option<KnownRange> {
        let length = u32::try_from(self.function.as_constant(length)?).ok()?;
        if length > MAX_HASHED_BYTES {
            return None;
        }
        let start = self.word_region(start).start?;
        let mut words = Values::new();
        for offset in (0..length).step_by(WORD_BYTES as usize) {
            words.push(self.available.word_at(start.plus(offset))?);
        }
        Some(KnownRange { length, words })
    }

    /// Emits an `MSTORE`, unless the word holds that value already.
    pub(super) fn store_to_memory(&mut self, args: Values, original: Option<Inst>) {
        let region = self.word_region(args[0]);
        let value = args[1];
        if self.available.word_in(&region) != Some(value) {
            self.emit(Opcode::MStore.into(), args, original);
            self.available.set_word(region, value);
        }
    }

    /// Emits an `SSTORE` or a `TSTORE`. It stays even if the slot holds that value already, because
    /// it makes a static call fail.
    pub(super) fn store_to_slot(&mut self, op: Op, args: Values, original: Inst) {
        let slot = args[0];
        let value = args[1];
        self.emit(op, args, Some(original));
        self.available
            .set_result(load_for_store(op), Some(slot), value);
    }

    /// Splits an allocation into a load, an addition and a store, so that consecutive allocations
    /// share one load of the free memory pointer. Returns the address of the new memory.
    pub(super) fn allocate(&mut self, size: Value) -> Value {
        let start = self.build(Op::FreePointer, &[]);
        let pointer_address = self.function.constant(U256::from(Op::FREE_POINTER));
        let end = self.build(Opcode::Add, &[start, size]);
        self.store_to_memory(Values::from_slice(&[pointer_address, end]), None);
        start
    }

    /// Whether the operation copies no bytes and cannot fail. `RETURNDATACOPY` is left out because
    /// it fails on a bad offset even with a length of zero.
    pub(super) fn is_empty_copy(&self, op: Op, args: &[Value]) -> bool {
        let is_copy = matches!(
            op,
            Op::Evm(Opcode::CallDataCopy | Opcode::CodeCopy | Opcode::MCopy)
        );
        is_copy
            && self
                .function
                .as_constant(args[2])
                .is_some_and(U256::is_zero)
    }
}
