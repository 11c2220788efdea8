//! The interfaces through which a caller follows a transaction, frame by frame.

use std::borrow::Cow;

use ferrosol_target::{Opcode, U256};
use revm::primitives::{Address, B256};

use crate::message::Reply;

/// The state after an instruction has run.
#[derive(Clone, Debug)]
pub struct TraceStep<'s> {
    /// The call depth, which is 1 in the transaction's outermost frame.
    pub depth: usize,
    /// Where the instruction is in the frame's code.
    pub offset: usize,
    /// The first byte of the instruction.
    pub opcode: u8,
    /// The frame's stack, with its top last.
    pub stack: Cow<'s, [U256]>,
    /// The frame's memory.
    pub memory: Cow<'s, [u8]>,
}

/// Receives the events of a transaction. The step of a call or a creation comes before the events
/// of the frame that it opens.
pub trait Observer {
    /// A frame begins. That of a creation has no calldata.
    fn enter(&mut self, _calldata: Option<&[u8]>) {}
    /// The frame that has just begun is about to run this code.
    fn start(&mut self, _code: &[u8]) {}
    /// An instruction has run.
    fn step(&mut self, step: TraceStep);
    /// A frame ends, having used this much gas. It has an output only if it succeeds. An
    /// exceptional halt uses all of the frame's gas.
    fn leave(&mut self, _gas: u64, _output: Option<&[u8]>, _is_exceptional: bool) {}
}

/// Keeps a copy of every step.
impl Observer for Vec<TraceStep<'static>> {
    fn step(&mut self, step: TraceStep) {
        self.push(TraceStep {
            stack: step.stack.into_owned().into(),
            memory: step.memory.into_owned().into(),
            ..step
        });
    }
}

/// Shows each event to several observers, in order.
impl<O: Observer> Observer for Vec<O> {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        for observer in self {
            observer.enter(calldata);
        }
    }

    fn start(&mut self, code: &[u8]) {
        for observer in self {
            observer.start(code);
        }
    }

    fn step(&mut self, step: TraceStep) {
        for observer in self {
            observer.step(step.clone());
        }
    }

    fn leave(&mut self, gas: u64, output: Option<&[u8]>, is_exceptional: bool) {
        for observer in self {
            observer.leave(gas, output, is_exceptional);
        }
    }
}

/// The code that a frame runs.
#[derive(Clone, Copy, Debug)]
pub struct FrameCode<'c> {
    /// The account that the code comes from, or the new contract.
    pub address: Address,
    /// The hash of the account's code. Creation code has none.
    pub hash: Option<B256>,
    /// The runtime code, or the creation code with its arguments.
    pub code: &'c [u8],
    /// The account whose storage the code uses.
    pub owner: Address,
    /// The frame's calldata, which is empty for a creation.
    pub calldata: &'c [u8],
}

/// Looks at a few kinds of instruction. It costs far less than an [`Observer`].
pub trait Probe {
    /// The opcodes for which [`Probe::before`] is called. It is asked once for each transaction.
    fn opcodes(&self) -> &[Opcode];
    /// A frame is about to run code. Precompiles and accounts without code have no such frame.
    fn start(&mut self, code: FrameCode);
    /// An instruction of the innermost frame is about to run. The top of the stack is last. The
    /// stack may be too short for the instruction, which then halts.
    fn before(&mut self, offset: usize, opcode: Opcode, stack: &[U256]);
    /// The frame of the last [`Probe::start`] that is still open has ended.
    fn stop(&mut self, reply: &Reply);
}
