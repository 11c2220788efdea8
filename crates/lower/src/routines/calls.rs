//! Outgoing calls and their return data, contract creation, logs, precompiled contracts, and calls
//! through internal function pointers.

use ferrosol_ir::{Data, EvmVersion, Failure, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};
use smallvec::smallvec;

use super::decode::HeadPosition;
use super::encode::EncodingUse;
use super::{
    AbiEncoding, AbiLayout, Coder, ExternalCall, MemoryArea, PointerTarget, Routine, SCRATCH_WORDS,
    SELECTOR_SHIFT, TypedEmitter,
};

/// The base price of a call before EIP-150.
const CALL_GAS: u32 = 40;

/// The surcharge for sending Ether.
const VALUE_TRANSFER_GAS: u32 = 9_000;

/// The surcharge for calling an account that does not exist.
const NEW_ACCOUNT_GAS: u32 = 25_000;

/// Covers the instructions between `GAS` and the call, which may have to fetch each operand from a
/// spill slot.
const CALL_SETUP_GAS: u32 = 200;

/// A call through a pointer with more possible targets than this always uses a shared routine.
const MAX_TARGETS_IN_PLACE: usize = 8;

// The addresses of the precompiled contracts.
const ECRECOVER: u8 = 1;
const SHA256: u8 = 2;
const RIPEMD160: u8 = 3;

/// The evaluated options of a call, as in `f{gas: g, value: v}()`.
#[derive(Clone, Copy, Default)]
pub(crate) struct CallOptionValues {
    pub gas: Option<Value>,
    pub value: Option<Value>,
    pub salt: Option<Value>,
}

/// As much of the return data of a low-level call as the program reads.
#[derive(Clone)]
pub(crate) struct ReturnDataPrefix {
    /// The length of all the data.
    pub length: Value,
    /// Its first words. One that does not lie within the length may hold anything.
    pub words: Values,
}

/// Where bounded code has a call write its results.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ResultPlace {
    /// In scratch memory, from where they are decoded.
    Scratch,
    /// At the free memory pointer, from where they are decoded.
    Unallocated,
    /// In this new object. The one result is a struct of values, which is its own encoding.
    Object(Value),
    /// Nowhere: they are fetched with `RETURNDATACOPY`.
    ReturnData,
}

impl<'a> TypedEmitter<'_, 'a> {
    /// Returns the gas that a call forwards by default. Before EIP-150 a call fails if it asks for
    /// more than is left once the caller has paid for it, so that price is held back.
    fn all_gas(&self, sends_value: bool, may_create_account: bool, output: MemoryArea) -> Value {
        if self.shared.options.evm_version >= EvmVersion::TangerineWhistle {
            return self.op(Opcode::Gas, &[]);
        }
        let mut price = CALL_GAS + CALL_SETUP_GAS;
        if sends_value {
            price += VALUE_TRANSFER_GAS;
        }
        if may_create_account {
            price += NEW_ACCOUNT_GAS;
        }
        let mut held_back = self.value(price);
        if self.as_constant(output.start) != Some(U256::ZERO) {
            // The call would also pay for growing memory over its output area, so the last word of
            // that area is read first. The word adds at most one to the amount, which keeps the
            // optimizer from removing the read.
            let last_word = self.mload(self.add(output.start, self.sub(output.length, 32)));
            held_back = self.add(held_back, self.iszero(last_word));
        }
        self.sub(self.op(Opcode::Gas, &[]), held_back)
    }

    /// Emits a call instruction, and returns whether it succeeded. `CALL` stands in for an opcode
    /// that the EVM version lacks.
    pub(crate) fn raw_call(
        &self,
        opcode: Opcode,
        address: Value,
        options: CallOptionValues,
        input: MemoryArea,
        output: MemoryArea,
    ) -> Value {
        let opcode = if self.has_opcode(opcode) {
            opcode
        } else {
            Opcode::Call
        };
        let gas = options
            .gas
            .unwrap_or_else(|| self.all_gas(options.value.is_some(), true, output));
        let mut operands: Values = smallvec![gas, address];
        if opcode == Opcode::Call {
            operands.push(options.value.unwrap_or(self.value(0)));
        }
        operands.extend([input.start, input.length, output.start, output.length]);
        self.op(opcode, &operands)
    }

    /// Reverts with the callee's return data, if the EVM has any, unless `success` holds.
    pub(crate) fn bubble_failure(&self, success: Value) {
        let failure = if self.has_opcode(Opcode::ReturnDataSize) {
            Failure::Bubble
        } else {
            Failure::Empty
        };
        self.fail_unless(success, failure);
    }

    /// Makes a call with ABI-coded arguments and results.
    ///
    /// A stack trace shows code that several calls share as a frame without a function. So where
    /// the code follows the source, only the encoding is shared. A call with Ether is never shared,
    /// since Hardhat would give no trace at all when the balance is too low for it.
    pub(crate) fn external_call(&self, call: ExternalCall<'a>, operands: &[Value]) -> Values {
        if self.shared.options.follows_source || call.has_value {
            return self.emit_external_call(&call, operands);
        }
        let result_count = usize::from(call.is_tried) + self.total_width(&call.returns);
        self.call_routine(Routine::ExternalCall(call), operands, result_count)
    }

    /// Emits an external call in place. This is also the body of [`Routine::ExternalCall`].
    pub(super) fn emit_external_call(
        &self,
        call: &ExternalCall<'a>,
        mut operands: &[Value],
    ) -> Values {
        let mut next_operand = || *operands.split_off_first().expect("a call has its operands");
        let address = next_operand();
        let gas = call.has_gas.then(&mut next_operand);
        let value = call.has_value.then(&mut next_operand);

        let checks_target_first = self.semantics().checks_target_first;
        if checks_target_first {
            self.check_target_has_code(call, address);
        }
        if !call.has_gas {
            self.touch_output_area(self.heads_size(&call.returns));
        }
        // An object for the results must be allocated before the input is written.
        let place = self.choose_result_place(call);
        let input = self.encode_call_input(&call.arguments, operands);
        if !checks_target_first {
            self.check_target_has_code(call, address);
        }

        let output_size = self.output_size(call, place);
        let start = match place {
            ResultPlace::Object(object) => object,
            ResultPlace::Unallocated if !output_size.is_zero() => self.free_pointer(),
            _ => self.value(0),
        };
        let output = MemoryArea {
            start,
            length: self.value(output_size),
        };

        // On the EVM versions where the price of a new account matters, the target has just been
        // found to have code.
        let gas = gas.unwrap_or_else(|| self.all_gas(call.has_value, false, output));
        let options = CallOptionValues {
            gas: Some(gas),
            value,
            salt: None,
        };
        let success = self.raw_call(call.opcode, address, options, input, output);

        let decode = || self.decode_output(call, place, start, output_size);
        if !call.is_tried {
            self.bubble_failure(success);
            return decode();
        }
        let width = self.total_width(&call.returns);
        let mut results = self.if_else_values(success, width, decode, || self.zeros(width));
        results.insert(0, success);
        results
    }

    /// Reverts if the target has no code. The check is left out where the decoder makes it
    /// redundant: such an account returns no data, which is rejected if results are expected.
    fn check_target_has_code(&self, call: &ExternalCall<'a>, address: Value) {
        let is_needed = call.returns.is_empty()
            || !self.has_opcode(Opcode::ReturnDataSize)
            || self.has_debug_reasons();
        if is_needed {
            let is_empty = self.iszero(self.op(Opcode::ExtCodeSize, &[address]));
            self.revert_if(is_empty, "Target contract does not contain code");
        }
    }

    fn encode_call_input(&self, arguments: &AbiEncoding<'a>, operands: &[Value]) -> MemoryArea {
        if !self.shared.options.follows_source {
            return self.encode_temporary(arguments, operands, EncodingUse::Operand);
        }
        self.encode_input(arguments.clone(), operands)
    }

    /// Encodes the input of a call by a shared routine, in memory that is not allocated.
    pub(crate) fn encode_input(&self, encoding: AbiEncoding<'a>, operands: &[Value]) -> MemoryArea {
        let area = self.call_routine(Routine::CallInput(encoding), operands, 2);
        MemoryArea {
            start: area[0],
            length: area[1],
        }
    }

    /// Chooses where a call writes its results, and allocates the object if it takes one. Exposed
    /// code has them where solc does.
    fn choose_result_place(&self, call: &ExternalCall<'a>) -> ResultPlace {
        if self.is_exposed() {
            return ResultPlace::Unallocated;
        }
        let is_dynamic = |&ty: &Ty<'a>| self.declarations.is_dynamically_encoded(ty);
        let is_small = !call.returns.iter().any(is_dynamic)
            && self.heads_size(&call.returns) <= U256::from(32 * SCRATCH_WORDS);
        if is_small {
            ResultPlace::Scratch
        } else if call.returns_only_values() || !self.has_opcode(Opcode::ReturnDataSize) {
            ResultPlace::Unallocated
        } else if let Some(fields) = self.fields_of_flat_result(call) {
            ResultPlace::Object(self.allocate_object(fields.len()))
        } else {
            ResultPlace::ReturnData
        }
    }

    /// Returns the types of the fields, if the only result of a call is a struct of values that
    /// need no cleaning.
    fn fields_of_flat_result(&self, call: &ExternalCall<'a>) -> Option<Vec<Ty<'a>>> {
        if let [ty] = call.returns[..]
            && let TyKind::Struct(id, _) = *ty
            && !call.coder.is_v1
            && self.field_types(id).all(Ty::is_value_type)
        {
            return Some(self.field_types(id).collect());
        }
        None
    }

    /// Returns the size of a call's output area.
    fn output_size(&self, call: &ExternalCall<'a>, place: ResultPlace) -> U256 {
        if self.is_exposed() {
            self.exposed_output_size(&call.returns)
        } else if place == ResultPlace::ReturnData {
            U256::ZERO
        } else {
            self.heads_size(&call.returns)
        }
    }

    /// Decodes the results of a successful call, whose output area had `size` bytes at `output`.
    fn decode_output(
        &self,
        call: &ExternalCall<'a>,
        place: ResultPlace,
        output: Value,
        size: U256,
    ) -> Values {
        if self.is_exposed() {
            return self.decode_exposed_output(call, size);
        }
        if place == ResultPlace::ReturnData {
            return self.decode_return_data(call);
        }
        let coder = call.coder.in_memory();
        if self.has_opcode(Opcode::ReturnDataSize) {
            let is_short = self.lt(self.returndatasize(), size);
            self.revert_if(is_short, coder.too_short_reason());
        }
        // The decoder allocates for a reference, and must not do that on top of its input.
        if place == ResultPlace::Unallocated && !call.returns_only_values() {
            self.allocate(size);
        }
        let position = HeadPosition {
            base: output,
            head: output,
            end: self.add(output, size),
        };
        if let ResultPlace::Object(object) = place
            && let Some(fields) = self.fields_of_flat_result(call)
        {
            // The fields are where they belong, and are read only to be validated.
            self.decode_heads(&fields, coder, position);
            return smallvec![object];
        }
        self.decode_heads(&call.returns, coder, position)
    }

    /// Copies the return data to memory, and decodes it.
    fn decode_return_data(&self, call: &ExternalCall<'a>) -> Values {
        let length = self.returndatasize();
        let start = self.allocate(self.round_up(length));
        self.returndatacopy(start, 0, length);

        // Nothing else refers to this copy, so one array may stay within it. Two might overlap.
        let mut in_place = Vec::new();
        if !call.coder.is_v1 {
            in_place.extend(call.returns.iter().rposition(|&ty| self.is_flat_array(ty)));
        }
        let decoding = self.describe_decoding(&call.returns, call.coder.in_memory(), in_place);
        self.decode_described(decoding, start, self.add(start, length))
    }

    /// Reads the result of a low-level call whose output area was `word_count` words of scratch
    /// memory.
    pub(crate) fn read_return_data_prefix(&self, word_count: usize) -> ReturnDataPrefix {
        ReturnDataPrefix {
            length: self.returndatasize(),
            words: (0..word_count)
                .map(|index| self.mload(32 * index))
                .collect(),
        }
    }

    /// Emits `abi.decode` of return data. The `types` are value types, and the prefix has a word
    /// for each.
    pub(crate) fn decode_prefix(
        &self,
        types: &[Ty<'a>],
        coder: Coder,
        data: &ReturnDataPrefix,
    ) -> Values {
        let is_short = self.lt(data.length, self.heads_size(types));
        self.revert_if(is_short, coder.too_short_reason());
        let mut values = Values::new();
        for (&ty, &word) in types.iter().zip(&data.words) {
            values.extend(self.word_to_value(ty, self.validate(ty, word, coder)));
        }
        values
    }

    /// Creates a contract from embedded code and arguments. Returns its address, or zero on
    /// failure.
    pub(crate) fn create(
        &self,
        code: Data,
        arguments: &AbiEncoding<'a>,
        operands: &[Value],
        options: CallOptionValues,
    ) -> Value {
        let value = options.value.unwrap_or(self.value(0));
        let start = self.free_pointer();
        let size = self.op(Op::DataSize(code), &[]);
        self.codecopy(start, self.op(Op::DataOffset(code), &[]), size);
        let end = self.encode(arguments, operands, self.add(start, size));
        let length = self.sub(end, start);
        match options.salt {
            Some(salt) => self.op(Opcode::Create2, &[value, start, length, salt]),
            None => self.op(Opcode::Create, &[value, start, length]),
        }
    }

    /// Emits the body of [`Routine::Log`].
    pub(super) fn log(&self, encoding: &AbiEncoding<'a>, topics: &[Value], operands: &[Value]) {
        const LOGS: [Opcode; 5] = [
            Opcode::Log0,
            Opcode::Log1,
            Opcode::Log2,
            Opcode::Log3,
            Opcode::Log4,
        ];
        let data = self.encode_temporary(encoding, operands, EncodingUse::Operand);
        self.effect(
            LOGS[topics.len()],
            &[&[data.start, data.length], topics].concat(),
        );
    }

    /// Returns the content of `bytes` in memory, for immediate use. It is a temporary copy if the
    /// value is not in memory, or if the caller `always_copies`.
    pub(crate) fn bytes_in_memory(
        &self,
        ty: Ty<'a>,
        value: &[Value],
        always_copies: bool,
    ) -> MemoryArea {
        if ty.location() == Some(DataLocation::Memory) && !always_copies {
            return MemoryArea {
                start: self.add(value[0], 32),
                length: self.mload(value[0]),
            };
        }
        let (encoding, operands) = self.describe_encoding(AbiLayout::Packed, None, [(ty, value)]);
        self.encode_temporary(&encoding, &operands, EncodingUse::Operand)
    }

    /// Emits the body of [`Routine::ReturnData`]. Empty data needs no allocation.
    pub(super) fn return_data(&self) -> Value {
        let length = self.returndatasize();
        let copy = || self.new_bytes(length, |to| self.returndatacopy(to, 0, length));
        self.if_else_value(length, copy, || self.value(Op::ZERO_SLOT))
    }

    /// Computes whether the return data has at least `min_length` bytes and starts with `selector`.
    /// If so, the selector and the word after it are left at address zero.
    pub(crate) fn returned_error(&self, selector: u32, min_length: u32) -> Value {
        let compare_selector = || {
            self.returndatacopy(0, 0, 4 + 32);
            self.eq(self.shr(SELECTOR_SHIFT, self.mload(0)), selector)
        };
        let is_short = self.lt(self.returndatasize(), min_length);
        self.if_else_value(is_short, || self.value(0), compare_selector)
    }

    /// Emits the body of [`Routine::ErrorReason`]. Malformed data must not revert, since it is left
    /// to the next `catch` clause.
    pub(super) fn error_reason(&self) -> Value {
        let return_zero_if = |condition| {
            self.if_then(condition, || {
                let zero = self.value(0);
                self.builder().ret(&[zero]);
            })
        };
        // The shortest encoding has the selector, an offset and a length.
        return_zero_if(self.iszero(self.returned_error(Failure::ERROR_SELECTOR, 4 + 64)));

        let start = self.free_pointer();
        let size = self.sub(self.returndatasize(), 4);
        self.returndatacopy(start, 4, size);
        let offset = self.mload(start);
        let content = self.add(offset, 32);
        return_zero_if(self.or(self.exceeds_64_bits(offset), self.gt(content, size)));

        let reason = self.add(start, offset);
        let length = self.mload(reason);
        let end = self.add(content, length);
        return_zero_if(self.or(self.exceeds_64_bits(length), self.gt(end, size)));
        self.allocate(self.round_up(end));
        reason
    }

    /// Calls a precompiled contract that writes one word to `output`, and returns that word.
    fn call_precompile(&self, address: u8, input: MemoryArea, output: Value) -> Value {
        let area = MemoryArea {
            start: output,
            length: self.value(32),
        };
        let options = CallOptionValues::default();
        let success = self.raw_call(
            Opcode::StaticCall,
            self.value(address),
            options,
            input,
            area,
        );
        self.bubble_failure(success);
        self.mload(output)
    }

    fn precompiled_hash(&self, address: u8, input: MemoryArea) -> Value {
        let output = if self.memory.quirks.precompiles_use_heap {
            input.start
        } else {
            self.value(0)
        };
        self.call_precompile(address, input, output)
    }

    pub(crate) fn sha256(&self, input: MemoryArea, coder: Coder) -> Value {
        let hash = self.precompiled_hash(SHA256, input);
        if self.memory.quirks.precompiles_use_heap && !coder.is_v1 {
            self.allocate(32);
        }
        hash
    }

    /// Returns the hash as a `bytes20`, which is aligned to the left.
    pub(crate) fn ripemd160(&self, input: MemoryArea) -> Value {
        self.shl(256 - 160, self.precompiled_hash(RIPEMD160, input))
    }

    /// Emits the body of [`Routine::Recover`].
    pub(super) fn recover(&self, words: &[Value]) -> Value {
        let output = if self.memory.quirks.precompiles_use_heap {
            self.allocate(32)
        } else {
            self.value(0)
        };
        let start = self.free_pointer();
        self.store_words(start, words);
        // An invalid signature produces no output, and must read as address zero.
        self.mstore(output, 0);
        let input = MemoryArea {
            start,
            length: self.value(4 * 32),
        };
        self.call_precompile(ECRECOVER, input, output)
    }

    /// Calls the one of `targets` whose id is the first operand, with the other operands.
    pub(crate) fn call_by_id(
        &self,
        targets: Vec<PointerTarget>,
        operands: &[Value],
        result_count: usize,
    ) -> Values {
        // A debugger shows a call only if its jump has a span, and a jump in a routine has none.
        if self.shared.options.follows_source && targets.len() <= MAX_TARGETS_IN_PLACE {
            let after = self.builder().new_block_with_parameters(result_count);
            self.dispatch(&targets, operands, result_count, |results| {
                self.builder().jump(after, results)
            });
            return self.builder().enter(after);
        }
        let routine = Routine::Dispatch {
            targets,
            argument_count: operands.len() - 1,
            result_count,
        };
        self.call_routine(routine, operands, result_count)
    }

    /// Emits a switch over the pointer with a call in each case. `finish` receives the results of a
    /// call, and must end its block.
    pub(super) fn dispatch(
        &self,
        targets: &[PointerTarget],
        operands: &[Value],
        result_count: usize,
        finish: impl Fn(&[Value]),
    ) {
        let cases: Vec<_> = targets
            .iter()
            .map(|target| (U256::from(target.id), self.new_block()))
            .collect();
        let invalid = self.new_block();
        self.builder().switch(operands[0], &cases, invalid);
        for (target, &(_, block)) in targets.iter().zip(&cases) {
            self.builder().enter(block);
            finish(&self.call(target.function, &operands[1..], result_count));
        }
        self.builder().enter(invalid);
        self.effect(Op::Fail(Failure::UNSET_FUNCTION), &[]);
    }
}

impl ExternalCall<'_> {
    fn returns_only_values(&self) -> bool {
        self.returns.iter().all(|ty| ty.is_value_type())
    }
}
