//! The revm inspector that measures a transaction: its calls, its gas by kind, and the
//! instructions that it reaches. It also drives the guests and informs the observer.

use std::sync::LazyLock;

use ferrosol_target::{Opcode, Spaces, U256};
use revm::Inspector;
use revm::context::ContextTr;
use revm::interpreter::interpreter_types::{InputsTr, Jumps};
use revm::interpreter::{
    CallInputs, CallOutcome, CreateInputs, CreateOutcome, CreateScheme, InstructionResult,
    Interpreter, InterpreterResult,
};
use revm::primitives::Address;

use crate::guest::{Guest, GuestRuntime};
use crate::observer::{Observer, TraceStep};
use crate::transaction::{GasUsed, OutgoingCall};

/// For each opcode, whether its gas is the price of storage, a log, a call or another account.
static HAS_STATE_PRICE: LazyLock<[bool; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| Opcode::from_byte(byte as u8).is_some_and(has_state_price))
});

fn has_state_price(opcode: Opcode) -> bool {
    // A cheaper opcode, such as `SELFBALANCE`, counts as computation even if it reads state.
    const WARM_ACCESS_GAS: u8 = 100;
    let effects = opcode.effects();
    let spaces = effects.reads | effects.writes;
    opcode.gas() >= WARM_ACCESS_GAS.into() && spaces.intersects(Spaces::STATE | Spaces::LOG)
}

struct RunningGuest {
    /// The call depth of its frame.
    depth: usize,
    guest: Guest,
}

pub(crate) struct Watcher<'w> {
    /// The account whose instructions are counted in `visits`.
    receiver: Option<Address>,
    visits: &'w mut Vec<u64>,
    observer: Option<&'w mut dyn Observer>,
    /// What `GAS` gives, in place of the gas that is left.
    pub shown_gas: Option<u64>,
    pub guests: Option<GuestRuntime>,

    /// The number of open frames.
    depth: usize,
    /// The offset of the instruction that is running.
    offset: usize,
    opcode: u8,
    /// The gas before the instruction that is running, if its price counts as computation.
    gas_before: Option<u64>,
    /// The guests of the open frames, the outermost first.
    running_guests: Vec<RunningGuest>,

    // The measurements, which the fields of `Receipt` explain.
    pub calls: Vec<OutgoingCall>,
    pub gas: GasUsed,
    pub inner_gas: GasUsed,
    pub ran_out_of_gas: bool,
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
            offset: 0,
            opcode: 0,
            depth: 0,
            gas_before: None,
            calls: Vec::new(),
            gas: GasUsed::default(),
            inner_gas: GasUsed::default(),
            ran_out_of_gas: false,
            shown_gas: None,
            guests: None,
            running_guests: Vec::new(),
            guest_work: 0,
        }
    }

    fn leave_frame(&mut self, result: &InterpreterResult) {
        self.running_guests
            .pop_if(|running| running.depth == self.depth);
        self.depth -= 1;

        let spent = result.gas.limit() - result.gas.remaining();
        if let Some(observer) = &mut self.observer {
            let is_exceptional = !result.result.is_ok_or_revert();
            let gas = if is_exceptional {
                result.gas.limit()
            } else {
                spent
            };
            let output = result.result.is_ok().then_some(&result.output[..]);
            observer.leave(gas, output, is_exceptional);
        }

        // The outermost frame ends last, so its gas is the total that remains.
        self.gas.total = spent;
        if self.depth == 1 {
            self.inner_gas.total += spent;
        }
        self.ran_out_of_gas |= is_out_of_resources(result.result);
    }

    fn count_visit(&mut self) {
        if self.visits.len() <= self.offset {
            self.visits.resize(self.offset + 1, 0);
        }
        self.visits[self.offset] += 1;
    }
}

/// Whether a frame has ended at a limit that one build can reach sooner than another.
fn is_out_of_resources(result: InstructionResult) -> bool {
    use InstructionResult::*;
    matches!(
        result,
        OutOfGas
            | MemoryOOG
            | MemoryLimitOOG
            | InvalidOperandOOG
            | PrecompileOOG
            | ReentrancySentryOOG
            | StackOverflow
            | CallTooDeep
    )
}

impl<C: ContextTr> Inspector<C> for Watcher<'_> {
    fn initialize_interp(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        if let Some(observer) = &mut self.observer {
            observer.start(interpreter.bytecode.original_byte_slice());
        }
        if let Some(guests) = self.guests
            && (guests.is_guest)(interpreter.bytecode.original_byte_slice())
        {
            let outer_pages = self
                .running_guests
                .iter()
                .map(|running| running.guest.pages())
                .sum();
            let guest = Guest::start(guests, interpreter, outer_pages);
            self.running_guests.push(RunningGuest {
                depth: self.depth,
                guest,
            });
        }
    }

    fn step(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        if let Some(running) = self.running_guests.last_mut()
            && running.depth == self.depth
        {
            self.guest_work += running.guest.advance(interpreter);
        }
        self.offset = interpreter.bytecode.pc();
        self.opcode = interpreter.bytecode.opcode();
        let is_computation = !HAS_STATE_PRICE[usize::from(self.opcode)];
        self.gas_before = is_computation.then(|| interpreter.gas.remaining());
    }

    fn step_end(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        if let Some(before) = self.gas_before.take() {
            let spent = before - interpreter.gas.remaining();
            self.gas.compute += spent;
            if self.depth > 1 {
                self.inner_gas.compute += spent;
            }
        }
        if self.opcode == revm::bytecode::opcode::GAS
            && let Some(shown) = self.shown_gas
            && let Some(top) = interpreter.stack.data_mut().last_mut()
        {
            *top = U256::from(shown);
        }
        if self.receiver.is_some() && interpreter.input.bytecode_address() == self.receiver.as_ref()
        {
            self.count_visit();
        }
        if let Some(observer) = &mut self.observer {
            let memory = interpreter.memory.context_memory();
            observer.step(TraceStep {
                depth: self.depth,
                offset: self.offset,
                opcode: self.opcode,
                stack: interpreter.stack.data().into(),
                memory: memory[..].into(),
            });
        }
    }

    fn call(&mut self, context: &mut C, inputs: &mut CallInputs) -> Option<CallOutcome> {
        if let Some(observer) = &mut self.observer {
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
        self.leave_frame(&outcome.result);
    }

    /// Makes an address from `CREATE2` depend on the creator and the salt alone, and not on the
    /// code, so that two builds get the same address.
    fn create(&mut self, _: &mut C, inputs: &mut CreateInputs) -> Option<CreateOutcome> {
        if let Some(observer) = &mut self.observer {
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
        self.leave_frame(&outcome.result);
    }
}
