//! Watches a transaction from inside: its calls, its gas by kind, and the instructions that it reaches.

use std::sync::LazyLock;

use ferrosol_target::{Opcode, Spaces, U256};
use revm::Inspector;
use revm::context::ContextTr;
use revm::interpreter::interpreter_types::{InputsTr, Jumps};
use revm::interpreter::{
    CallInputs, CallOutcome, CreateInputs, CreateOutcome, CreateScheme, InstructionResult,
    Interpreter, InterpreterResult,
};
use revm::primitives::{Address, Bytes};

use crate::guest::Guest;
use crate::{Gas, Guests, Observer, TraceStep};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingCall {
    pub to: Address,
    pub is_static: bool,
    pub value: U256,
    pub data: Bytes,
}

/// For each opcode, whether its price is that of storage, logs, calls or other accounts.
static IS_FIXED: LazyLock<[bool; 256]> = LazyLock::new(|| {
    let is_fixed = |opcode: Opcode| {
        opcode.gas() >= 100
            && (opcode.effects().reads | opcode.effects().writes)
                .intersects(Spaces::STATE | Spaces::LOG)
    };
    std::array::from_fn(|byte| Opcode::from_byte(byte as u8).is_some_and(is_fixed))
});

pub(crate) struct Watcher<'w> {
    receiver: Option<Address>,
    visits: &'w mut Vec<u64>,
    observer: Option<&'w mut dyn Observer>,
    /// The offset and the opcode of the current one.
    instruction: (usize, u8),
    depth: usize,
    /// The gas before the current instruction, if that counts as computing.
    gas_before: Option<u64>,
    pub calls: Vec<OutgoingCall>,
    pub gas: Gas,
    pub inner: Gas,
    pub ran_out_of_gas: bool,
    /// What `GAS` gives, in place of the gas that is left.
    pub shown_gas: Option<u64>,
    pub guests: Option<Guests>,
    /// Each with the depth of its frame.
    running: Vec<(usize, Guest)>,
    pub guest_work: u64,
}

impl<'w> Watcher<'w> {
    pub(crate) fn new(
        receiver: Option<Address>,
        visits: &'w mut Vec<u64>,
        observer: Option<&'w mut dyn Observer>,
    ) -> Self {
        Watcher {
            receiver,
            visits,
            observer,
            instruction: (0, 0),
            depth: 0,
            gas_before: None,
            calls: Vec::new(),
            gas: Gas::default(),
            inner: Gas::default(),
            ran_out_of_gas: false,
            shown_gas: None,
            guests: None,
            running: Vec::new(),
            guest_work: 0,
        }
    }

    fn leave(&mut self, result: &InterpreterResult) {
        use InstructionResult::*;
        self.running.pop_if(|guest| guest.0 == self.depth);
        self.depth -= 1;
        let is_exceptional = !result.result.is_ok_or_revert();
        if let Some(observer) = &mut self.observer {
            let gas = result.gas.limit()
                - if is_exceptional {
                    0
                } else {
                    result.gas.remaining()
                };
            observer.leave(
                gas,
                Some(&result.output[..]).filter(|_| result.result.is_ok()),
                is_exceptional,
            );
        }
        self.gas.total = result.gas.limit() - result.gas.remaining();
        self.inner.total += if self.depth == 1 { self.gas.total } else { 0 };
        self.ran_out_of_gas |= matches!(
            result.result,
            OutOfGas
                | MemoryOOG
                | MemoryLimitOOG
                | InvalidOperandOOG
                | PrecompileOOG
                | ReentrancySentryOOG
                | StackOverflow
                | CallTooDeep
        );
    }
}

impl<C: ContextTr> Inspector<C> for Watcher<'_> {
    fn initialize_interp(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        for observer in self.observer.iter_mut() {
            observer.start(interpreter.bytecode.original_byte_slice());
        }
        if let Some(guests) = self.guests {
            let outer_pages = self.running.iter().map(|(_, guest)| guest.pages()).sum();
            self.running.extend(
                Guest::start(guests, interpreter, outer_pages).map(|guest| (self.depth, guest)),
            );
        }
    }

    fn step(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        if let Some((_, guest)) = self
            .running
            .last_mut()
            .filter(|guest| guest.0 == self.depth)
        {
            self.guest_work += guest.advance(interpreter);
        }
        self.gas_before = (!IS_FIXED[usize::from(interpreter.bytecode.opcode())])
            .then(|| interpreter.gas.remaining());
        self.instruction = (interpreter.bytecode.pc(), interpreter.bytecode.opcode());
    }

    fn step_end(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        let spent = self
            .gas_before
            .take()
            .map_or(0, |before| before - interpreter.gas.remaining());
        self.gas.compute += spent;
        self.inner.compute += if self.depth > 1 { spent } else { 0 };
        let (offset, opcode) = self.instruction;
        if opcode == revm::bytecode::opcode::GAS
            && let (Some(shown), Some(top)) =
                (self.shown_gas, interpreter.stack.data_mut().last_mut())
        {
            *top = U256::from(shown);
        }
        if self.receiver.is_some() && interpreter.input.bytecode_address() == self.receiver.as_ref()
        {
            self.visits.resize(self.visits.len().max(offset + 1), 0);
            self.visits[offset] += 1;
        }
        if let Some(observer) = &mut self.observer {
            let stack = interpreter.stack.data();
            let memory = interpreter.memory.context_memory();
            observer.step(TraceStep {
                depth: self.depth,
                offset,
                opcode,
                stack: stack.into(),
                memory: memory[..].into(),
            });
        }
    }

    fn call(&mut self, context: &mut C, inputs: &mut CallInputs) -> Option<CallOutcome> {
        for observer in self.observer.iter_mut() {
            observer.enter(Some(&inputs.input.bytes(context)));
        }
        if self.depth > 0 {
            let data = inputs.input.bytes(context);
            self.calls.push(OutgoingCall {
                to: inputs.bytecode_address,
                is_static: inputs.is_static,
                value: inputs.transfer_value().unwrap_or_default(),
                data,
            });
        }
        self.depth += 1;
        None
    }

    fn call_end(&mut self, _: &mut C, _: &CallInputs, outcome: &mut CallOutcome) {
        self.leave(&outcome.result);
    }

    /// An address from `CREATE2` is made to depend on the creator and the salt alone, so that two builds get the same.
    fn create(&mut self, _: &mut C, inputs: &mut CreateInputs) -> Option<CreateOutcome> {
        for observer in self.observer.iter_mut() {
            observer.enter(None);
        }
        if let CreateScheme::Create2 { salt } = inputs.scheme() {
            inputs.set_scheme(CreateScheme::Custom {
                address: inputs.caller().create2(salt.to_be_bytes::<32>(), [0; 32]),
            });
        }
        self.depth += 1;
        None
    }

    fn create_end(&mut self, _: &mut C, _: &CreateInputs, outcome: &mut CreateOutcome) {
        self.leave(&outcome.result);
    }
}
