//! Runs the instructions of each frame, and measures a transaction: its calls, its gas by kind, and
//! the instructions that it reaches. It also drives the guests, the observer and the probe.

use std::sync::LazyLock;

use ferrosol_target::{Opcode, Spaces, U256};
use revm::handler::FrameResult;
use revm::handler::instructions::EthInstructions;
use revm::interpreter::interpreter::EthInterpreter;
use revm::interpreter::interpreter_types::{InputsTr, Jumps, LoopControl};
use revm::interpreter::{InstructionResult, Interpreter, InterpreterAction};
use revm::primitives::Address;

use crate::environment::EvmContext;
use crate::guest::{Guest, GuestRuntime};
use crate::message::{Message, Reply};
use crate::observer::{FrameCode, Observer, Probe, TraceStep};
use crate::transaction::{Creation, GasUsed, OutgoingCall, Status, StorageSlot};

type Instructions = EthInstructions<EthInterpreter, EvmContext>;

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

/// What is known about a frame that runs code.
pub(crate) struct FrameWatch {
    guest: Option<Guest>,
    /// Whether its instructions are counted in `visits`.
    is_receiver: bool,
}

#[derive(Default)]
pub(crate) struct Watcher<'w> {
    /// The account whose instructions are counted in `visits`.
    pub receiver: Option<Address>,
    /// Where to count instructions. Without it, no gas is counted as computation either.
    pub visits: Option<&'w mut Vec<u64>>,
    pub observer: Option<&'w mut dyn Observer>,
    pub probe: Option<Prober<'w>>,
    /// What `GAS` gives, in place of the gas that is left.
    pub shown_gas: Option<u64>,
    pub guests: Option<GuestRuntime>,

    /// The number of open frames.
    pub depth: usize,
    /// The pages of memory that the guests of the suspended frames hold, by depth.
    pub guest_pages: Vec<u64>,
    pub measured: Measurements,
}

/// The fields of a receipt that come from its frames.
#[derive(Default)]
pub(crate) struct Measurements {
    pub calls: Vec<OutgoingCall>,
    pub creations: Vec<Creation>,
    pub transient_storage: Vec<StorageSlot>,
    pub gas: GasUsed,
    pub inner_gas: GasUsed,
    pub ran_out_of_gas: bool,
    pub guest_work: u64,
}

/// A probe with the table of the opcodes that it wants to see.
pub(crate) struct Prober<'p> {
    probe: &'p mut dyn Probe,
    opcodes: [Option<Opcode>; 256],
}

impl<'p> Prober<'p> {
    pub(crate) fn new(probe: &'p mut dyn Probe) -> Self {
        let mut opcodes = [None; 256];
        for &opcode in probe.opcodes() {
            opcodes[opcode as usize] = Some(opcode);
        }
        Prober { probe, opcodes }
    }
}

impl Watcher<'_> {
    /// A message is about to be handled, whether it runs code or not.
    pub(crate) fn enter(&mut self, message: &Message) {
        let is_call = !message.kind.is_creation();
        if let Some(observer) = &mut self.observer {
            observer.enter(is_call.then_some(&message.data));
        }
        if is_call && self.depth > 0 {
            self.measured.calls.push(OutgoingCall {
                kind: message.kind,
                to: message.code_address,
                is_static: message.is_static,
                value: message.transferred(),
                data: message.data.clone(),
            });
        }
        self.depth += 1;
    }

    /// The message that has just entered is about to run code.
    pub(crate) fn start(&mut self, message: &Message, interpreter: &mut Interpreter) -> FrameWatch {
        let code = interpreter.bytecode.original_byte_slice();
        let code_address = interpreter.input.bytecode_address().copied();
        if let Some(observer) = &mut self.observer {
            observer.start(code);
        }
        if let Some(prober) = &mut self.probe {
            prober.probe.start(FrameCode {
                address: code_address.unwrap_or(message.target),
                owner: message.target,
                calldata: if message.kind.is_creation() {
                    &[]
                } else {
                    &message.data
                },
                hash: interpreter.bytecode.hash(),
                code,
            });
        }

        let mut guest = None;
        if let Some(guests) = self.guests
            && (guests.is_guest)(code)
        {
            let outer_pages = self.guest_pages.iter().sum();
            guest = Some(Guest::start(guests, interpreter, outer_pages));
        }
        FrameWatch {
            guest,
            is_receiver: self.receiver.is_some() && code_address == self.receiver,
        }
    }

    /// Runs a frame until it ends or sends a message.
    pub(crate) fn run(
        &mut self,
        frame: &mut FrameWatch,
        interpreter: &mut Interpreter,
        instructions: &Instructions,
        context: &mut EvmContext,
    ) -> InterpreterAction {
        if self.visits.is_some() || self.observer.is_some() || frame.guest.is_some() {
            while self.measured_step(frame, interpreter, instructions, context) {}
        } else {
            while self.step(interpreter, instructions, context) {}
        }

        if let Some(guest) = &frame.guest {
            self.guest_pages.resize(self.depth - 1, 0);
            self.guest_pages.push(guest.pages());
        }
        interpreter.take_next_action()
    }

    /// The code of the innermost frame has ended.
    pub(crate) fn stop(&mut self, reply: &Reply) {
        if let Some(prober) = &mut self.probe {
            prober.probe.stop(reply);
        }
    }

    /// Runs one instruction, and returns whether the frame can run the next at once.
    #[inline(always)]
    fn step(
        &mut self,
        interpreter: &mut Interpreter,
        instructions: &Instructions,
        context: &mut EvmContext,
    ) -> bool {
        let byte = interpreter.bytecode.opcode();
        if let Some(prober) = &mut self.probe
            && let Some(opcode) = prober.opcodes[usize::from(byte)]
        {
            let offset = interpreter.bytecode.pc();
            prober
                .probe
                .before(offset, opcode, interpreter.stack.data());
        }

        let table = instructions.instruction_table();
        if let Err(reason) = interpreter.step(table, instructions.gas_table(), context) {
            if interpreter.bytecode.action().is_none() {
                interpreter.halt(reason);
            }
            return false;
        }

        if byte == Opcode::Gas as u8
            && let Some(shown) = self.shown_gas
            && let Some(top) = interpreter.stack.data_mut().last_mut()
        {
            *top = U256::from(shown);
        }
        true
    }

    /// Like [`Watcher::step`], with all that must happen at every instruction.
    fn measured_step(
        &mut self,
        frame: &mut FrameWatch,
        interpreter: &mut Interpreter,
        instructions: &Instructions,
        context: &mut EvmContext,
    ) -> bool {
        if let Some(guest) = &mut frame.guest {
            self.measured.guest_work += guest.advance(interpreter);
        }
        let offset = interpreter.bytecode.pc();
        let opcode = interpreter.bytecode.opcode();
        let gas_before = interpreter.gas.remaining();

        let goes_on = self.step(interpreter, instructions, context);

        if !HAS_STATE_PRICE[usize::from(opcode)] {
            let spent = gas_before - interpreter.gas.remaining();
            self.measured.gas.compute += spent;
            if self.depth > 1 {
                self.measured.inner_gas.compute += spent;
            }
        }
        if let Some(visits) = &mut self.visits
            && frame.is_receiver
        {
            if visits.len() <= offset {
                visits.resize(offset + 1, 0);
            }
            visits[offset] += 1;
        }
        if let Some(observer) = &mut self.observer {
            let memory = interpreter.memory.context_memory();
            observer.step(TraceStep {
                depth: self.depth,
                offset,
                opcode,
                stack: interpreter.stack.data().into(),
                memory: memory[..].into(),
            });
        }
        goes_on
    }

    /// revm has the result of a message.
    pub(crate) fn finish(&mut self, result: FrameResult) -> Reply {
        use InstructionResult::{CallTooDeep, StackOverflow};
        let (result, address) = match result {
            FrameResult::Call(call) => (call.result, None),
            FrameResult::Create(creation) => (creation.result, creation.address),
        };
        self.measured.ran_out_of_gas |= matches!(result.result, StackOverflow | CallTooDeep);
        let reply = Reply::of_result(result, address);
        self.measured.ran_out_of_gas |= reply.status == Status::OutOfGas;
        reply
    }

    /// The last message that has entered, and not left, has its reply.
    pub(crate) fn leave(&mut self, message: &Message, reply: &Reply) {
        self.depth -= 1;
        self.guest_pages.truncate(self.depth);

        let is_successful = reply.status == Status::Success;
        let spent = reply.gas_used();
        if let Some(observer) = &mut self.observer {
            let is_exceptional = matches!(reply.status, Status::OutOfGas | Status::Invalid);
            let gas = if is_exceptional {
                message.gas_limit
            } else {
                spent
            };
            observer.leave(gas, is_successful.then_some(&reply.output), is_exceptional);
        }
        if message.kind.is_creation() && self.depth > 0 {
            self.measured.creations.push(Creation {
                creator: message.caller,
                address: message.target,
                value: message.value,
                data: message.data.clone(),
                is_successful,
            });
        }

        // The outermost frame ends last, so its gas is the total that remains.
        self.measured.gas.total = spent;
        if self.depth == 1 {
            self.measured.inner_gas.total += spent;
        }
    }
}
