//! What crosses the border of the call frame: calls out, calls in, creation and logs.

use ferrosol_ir::{EvmVersion, Failure, FuncId, Op, Opcode, U256, Value, Values};
use ferrosol_sema::ty::Ty;
use ferrosol_source::Span;
use smallvec::smallvec;

use super::encode::Purpose;
use super::{Code, Coder, Encoding, Layout, Routine};
use crate::Symbol;

/// What a call costs its caller before EIP-150, and what it costs on top of that to send Ether and to create an account.
const CALL_GAS: u32 = 40;
const VALUE_TRANSFER_GAS: u32 = 9_000;
const NEW_ACCOUNT_GAS: u32 = 25_000;
/// Covers the instructions between `GAS` and the call, which may have to fetch each operand from a spill slot.
const CALL_SETUP_GAS: u32 = 200;
/// A call through a pointer that may mean more functions than this shares its code with others.
const MAX_TARGETS_IN_PLACE: usize = 8;

/// A call with ABI-coded arguments and results. Its operands are the address, then the gas and the
/// value where it has them, then those of `arguments`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message<'a> {
    pub opcode: Opcode,
    pub has_gas: bool,
    pub has_value: bool,
    pub arguments: Encoding<'a>,
    pub returns: Vec<Ty<'a>>,
    /// Whether a result is declared as a reference. One to storage is a plain word in `returns`.
    pub returns_references: bool,
    pub coder: Coder,
    /// Whether a failure is the first result, and not passed on.
    pub is_tried: bool,
}

/// What stands between the dispatcher and a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wrapper<'a> {
    pub name: &'a str,
    pub span: Span,
    pub function: FuncId,
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub coder: Coder,
    pub in_library: bool,
    pub pins_heap: bool,
    pub refuses_value: bool,
    /// A library's function that can change state runs only by `DELEGATECALL`.
    pub refuses_direct_call: bool,
}

/// What stands between the dispatcher and `receive` or `fallback`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unnamed {
    pub span: Span,
    pub function: FuncId,
    /// Whether it takes the calldata and gives the bytes to return.
    pub takes_calldata: bool,
    pub pins_heap: bool,
    pub refuses_value: bool,
}

impl<'a> Code<'_, 'a> {
    /// Starts a call of the contract. If that `pins_heap`, it has no room for spill slots.
    pub(crate) fn start_heap(&self, pins_heap: bool) {
        self.builder().function.attributes.unsafe_memory = pins_heap;
        let start = if pins_heap {
            self.value(Op::HEAP_BASE)
        } else {
            self.op(Op::HeapStart(0), &[])
        };
        self.mstore(Op::FREE_POINTER, start);
    }

    /// Runs `receive` or `fallback`, and ends the call.
    pub(crate) fn run_unnamed(&self, unnamed: &Unnamed) {
        self.start_heap(unnamed.pins_heap);
        if unnamed.refuses_value {
            self.refuse_value();
        }
        if !unnamed.takes_calldata {
            self.call(unnamed.function, &[], 0);
            return self.effect(Opcode::Stop, &[]);
        }
        let output = self.call(unnamed.function, &[self.value(0), self.calldatasize()], 1)[0];
        self.exit(self.add(output, 32), self.mload(output));
    }

    pub(crate) fn refuse_value(&self) {
        self.reject_if(
            self.op(Opcode::CallValue, &[]),
            "Ether sent to non-payable function",
        );
    }

    pub(super) fn wrapper(&self, wrapper: &Wrapper<'a>) {
        self.builder().function.attributes.is_entry_point = true;
        self.start_heap(wrapper.pins_heap);
        if wrapper.refuses_value {
            self.refuse_value();
        }
        if wrapper.refuses_direct_call {
            let own = self.op(
                Op::LoadImmutable(self.shared.registry.symbol(Symbol::DeployAddress)),
                &[],
            );
            self.reject_if(
                self.eq(own, self.op(Opcode::Address, &[])),
                "Non-view function of library called without DELEGATECALL",
            );
        }
        let parameters: Vec<Ty> = wrapper
            .parameters
            .iter()
            .map(|&ty| self.travelling(ty))
            .collect();
        let arguments = if parameters.is_empty() {
            Values::new()
        } else {
            self.run(
                Routine::Arguments(parameters, wrapper.coder),
                &[],
                self.total_width(wrapper.parameters),
            )
        };
        let results = self.call(
            wrapper.function,
            &arguments,
            self.total_width(wrapper.returns),
        );
        if wrapper.returns.is_empty() {
            return self.effect(Opcode::Stop, &[]);
        }
        let returns = wrapper.returns.iter().map(|&ty| {
            if wrapper.in_library {
                self.travelling(ty)
            } else {
                self.as_encoded(self.bare(ty), wrapper.coder)
            }
        });
        let (encoding, words) =
            self.encoding(Layout::Standard, None, self.split(returns, &results));
        self.run(Routine::Return(encoding), &words, 0);
    }

    /// The gas to pass on by default. Before EIP-150 a call fails if it asks for more than is left once the caller has
    /// paid for it, so that price is held back.
    fn all_gas(
        &self,
        sends_value: bool,
        may_create_account: bool,
        (output, size): (Value, Value),
    ) -> Value {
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
        if self.as_constant(output) != Some(U256::ZERO) {
            // The call would also pay for growing memory over its output area, so the area's last word is read first.
            // The word adds at most one to the amount, which keeps the optimizer from dropping the read.
            let last_word = self.mload(self.add(output, self.sub(size, 32)));
            held_back = self.add(held_back, self.iszero(last_word));
        }
        self.sub(self.op(Opcode::Gas, &[]), held_back)
    }

    /// Makes a call, and gives whether it succeeded.
    pub(crate) fn raw_call(
        &self,
        opcode: Opcode,
        address: Value,
        [gas, value]: [Option<Value>; 2],
        input: (Value, Value),
        output: (Value, Value),
    ) -> Value {
        let opcode = if self.has(opcode) {
            opcode
        } else {
            Opcode::Call
        };
        let gas = gas.unwrap_or_else(|| self.all_gas(value.is_some(), true, output));
        let value = (opcode == Opcode::Call).then(|| value.unwrap_or(self.value(0)));
        let head = [gas, address].into_iter().chain(value);
        self.op(
            opcode,
            &head
                .chain([input.0, input.1, output.0, output.1])
                .collect::<Values>(),
        )
    }

    pub(crate) fn pass_on_failure(&self, success: Value) {
        self.fail_unless(
            success,
            if self.has(Opcode::ReturnDataSize) {
                Failure::Bubble
            } else {
                Failure::Empty
            },
        );
    }

    /// Makes a call with ABI-coded arguments and results.
    ///
    /// A stack trace shows code that several calls share as a frame without a function. So nothing but the encoding is
    /// shared where the code follows the source. Nor is a call with Ether, since Hardhat gives no trace at all when
    /// the balance is too low for such a call.
    pub(crate) fn call_with_message(&self, message: Message<'a>, operands: &[Value]) -> Values {
        if self.shared.options.follows_source || message.has_value {
            return self.send_message(&message, operands);
        }
        let result_count = usize::from(message.is_tried) + self.total_width(&message.returns);
        self.run(Routine::Message(message), operands, result_count)
    }

    pub(super) fn send_message(&self, message: &Message<'a>, mut operands: &[Value]) -> Values {
        let mut take = |is_given: bool| {
            is_given
                .then(|| operands.split_off_first().copied())
                .flatten()
        };
        let address = take(true).expect("a call has an address");
        let [gas, value] = [take(message.has_gas), take(message.has_value)];
        let returns = &message.returns[..];
        let has_return_data = self.has(Opcode::ReturnDataSize);
        // An account without code returns nothing, which the decoder refuses if anything is expected.
        let check_target = |is_first: bool| {
            let is_needed = returns.is_empty() || !has_return_data || self.gives_reasons();
            if is_needed && is_first == self.shared.options.semantics.checks_target_first {
                let is_empty = self.iszero(self.op(Opcode::ExtCodeSize, &[address]));
                self.reject_if(is_empty, "Target contract does not contain code");
            }
        };
        check_target(true);
        if !message.has_gas {
            self.touch_output_area(self.heads_size(returns));
        }
        let input = if self.shared.options.follows_source {
            let area = self.run(Routine::Input(message.arguments.clone()), operands, 2);
            (area[0], area[1])
        } else {
            self.encode_briefly(&message.arguments, operands, Purpose::Operand)
        };
        check_target(false);
        let is_plain = returns.iter().all(|ty| ty.is_value_type());
        let size = match self.is_exposed() {
            true => self.exposed_output_size(returns),
            false if is_plain || !has_return_data => self.heads_size(returns),
            false => U256::ZERO,
        };
        let fits_scratch = is_plain && size <= U256::from(64) && !self.is_exposed();
        let output = if fits_scratch || size.is_zero() {
            self.value(0)
        } else {
            self.free_pointer()
        };
        let output_area = (output, self.value(size));
        // Where the price of a new account matters, the target has just been found to have code.
        let gas = gas.unwrap_or_else(|| self.all_gas(message.has_value, false, output_area));
        let success = self.raw_call(
            message.opcode,
            address,
            [Some(gas), value],
            input,
            output_area,
        );

        let coder = message.coder.in_memory();
        let decode = || {
            if self.is_exposed() {
                return self.decode_exposed_output(message, size);
            }
            if is_plain {
                if has_return_data {
                    self.reject_if(self.lt(self.returndatasize(), size), coder.too_short());
                }
                return self.decode_heads(returns, coder, [output, output, self.add(output, size)]);
            }
            let length = if has_return_data {
                self.returndatasize()
            } else {
                self.value(size)
            };
            let start = self.allocate(self.round_up(length));
            if has_return_data {
                self.returndatacopy(start, 0, length);
            }
            self.decode(returns, coder, start, self.add(start, length))
        };
        if !message.is_tried {
            self.pass_on_failure(success);
            return decode();
        }
        let width = self.total_width(returns);
        std::iter::once(success)
            .chain(self.choose(success, width, decode, || self.zeros(width)))
            .collect()
    }

    /// Creates a contract from embedded code and arguments, and gives its address or zero.
    pub(crate) fn create(
        &self,
        code: ferrosol_ir::Data,
        arguments: &Encoding<'a>,
        words: &[Value],
        value: Value,
        salt: Option<Value>,
    ) -> Value {
        let start = self.free_pointer();
        let size = self.op(Op::DataSize(code), &[]);
        self.codecopy(start, self.op(Op::DataOffset(code), &[]), size);
        let length = self.sub(self.encode(arguments, words, self.add(start, size)), start);
        match salt {
            Some(salt) => self.op(Opcode::Create2, &[value, start, length, salt]),
            None => self.op(Opcode::Create, &[value, start, length]),
        }
    }

    pub(super) fn log(&self, data: &Encoding<'a>, topics: &[Value], words: &[Value]) {
        const LOGS: [Opcode; 5] = [
            Opcode::Log0,
            Opcode::Log1,
            Opcode::Log2,
            Opcode::Log3,
            Opcode::Log4,
        ];
        let (start, length) = self.encode_briefly(data, words, Purpose::Operand);
        self.effect(LOGS[topics.len()], &[&[start, length], topics].concat());
    }

    /// Bytes in a copy that is used at once. Unless they are `always_copied`, those in memory stay where they lie.
    pub(crate) fn bytes_in_memory(
        &self,
        ty: Ty<'a>,
        value: &[Value],
        always_copied: bool,
    ) -> (Value, Value) {
        if ty.location() == Some(ferrosol_sema::ty::Location::Memory) && !always_copied {
            return (self.add(value[0], 32), self.mload(value[0]));
        }
        let (encoding, words) = self.encoding(Layout::Packed, None, [(ty, value)]);
        self.encode_briefly(&encoding, &words, Purpose::Operand)
    }

    pub(super) fn return_data(&self) -> Value {
        let length = self.returndatasize();
        let copy = || smallvec![self.bytes_from(length, |to| self.returndatacopy(to, 0, length))];
        self.choose(length, 1, copy, || smallvec![self.value(Op::ZERO_SLOT)])[0]
    }

    /// Whether the return data has at least `length` bytes, the first four being `selector`. Leaves them at address zero.
    pub(crate) fn returned_error(&self, selector: u32, length: u32) -> Value {
        let matches = || {
            self.returndatacopy(0, 0, 36);
            smallvec![self.eq(self.shr(224, self.mload(0)), selector)]
        };
        self.choose(
            self.lt(self.returndatasize(), length),
            1,
            || self.zeros(1),
            matches,
        )[0]
    }

    pub(super) fn error_reason(&self) -> Value {
        let give_up_if = |condition| {
            self.when(condition, || {
                let zero = self.zeros(1);
                self.builder().ret(&zero);
            })
        };
        give_up_if(self.iszero(self.returned_error(Failure::ERROR_SELECTOR, 4 + 64)));
        let start = self.free_pointer();
        let size = self.sub(self.returndatasize(), 4);
        self.returndatacopy(start, 4, size);
        let offset = self.mload(start);
        let content = self.add(offset, 32);
        give_up_if(self.or(self.shr(64, offset), self.gt(content, size)));
        let reason = self.add(start, offset);
        let length = self.mload(reason);
        let end = self.add(content, length);
        give_up_if(self.or(self.shr(64, length), self.gt(end, size)));
        self.allocate(self.round_up(end));
        reason
    }

    /// Runs a precompiled contract that gives one word, by way of the word at `output`.
    fn precompile(&self, address: u8, input: (Value, Value), output: Value) -> Value {
        let output_area = (output, self.value(32));
        self.pass_on_failure(self.raw_call(
            Opcode::StaticCall,
            self.value(address),
            [None; 2],
            input,
            output_area,
        ));
        self.mload(output)
    }

    fn precompiled_hash(&self, address: u8, input: (Value, Value)) -> Value {
        let output = if self.memory.habits.precompiles_use_heap {
            input.0
        } else {
            self.value(0)
        };
        self.precompile(address, input, output)
    }

    pub(crate) fn sha256(&self, input: (Value, Value), coder: Coder) -> Value {
        let hash = self.precompiled_hash(2, input);
        if self.memory.habits.precompiles_use_heap && !coder.lax {
            self.allocate(32);
        }
        hash
    }

    pub(crate) fn ripemd160(&self, input: (Value, Value)) -> Value {
        self.shl(96, self.precompiled_hash(3, input))
    }

    pub(super) fn recover(&self, words: &[Value]) -> Value {
        let output = if self.memory.habits.precompiles_use_heap {
            self.allocate(32)
        } else {
            self.value(0)
        };
        let start = self.free_pointer();
        for (index, &word) in words.iter().enumerate() {
            self.mstore(self.add(start, 32 * index), word);
        }
        // A bad signature gives no output.
        self.mstore(output, 0);
        self.precompile(1, (start, self.value(128)), output)
    }

    /// Calls the one of `targets` whose id is the first operand, with the other operands.
    pub(crate) fn call_by_id(
        &self,
        targets: Vec<(usize, FuncId)>,
        operands: &[Value],
        result_count: usize,
    ) -> Values {
        // A debugger shows a call only if its jump has a span, and that of a routine has none.
        if self.shared.options.follows_source && targets.len() <= MAX_TARGETS_IN_PLACE {
            let after = self.builder().new_block_with(result_count);
            self.dispatch(&targets, operands, result_count, |results| {
                self.builder().jump(after, results)
            });
            return self.builder().enter(after);
        }
        self.run(
            Routine::Dispatch {
                targets,
                arity: (operands.len() - 1, result_count),
            },
            operands,
            result_count,
        )
    }

    /// `finish` ends the block of each call, with its results.
    pub(super) fn dispatch(
        &self,
        targets: &[(usize, FuncId)],
        operands: &[Value],
        result_count: usize,
        finish: impl Fn(&[Value]),
    ) {
        let cases: Vec<_> = targets
            .iter()
            .map(|&(id, _)| (U256::from(id), self.new_block()))
            .collect();
        let unset = self.new_block();
        self.builder().switch(operands[0], &cases, unset);
        for (&(_, target), &(_, block)) in targets.iter().zip(&cases) {
            self.builder().enter(block);
            finish(&self.call(target, &operands[1..], result_count));
        }
        self.builder().enter(unset);
        self.effect(Op::Fail(Failure::UNSET_FUNCTION), &[]);
    }
}
