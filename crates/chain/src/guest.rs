//! Lets code that is not the EVM's run in a frame.
//!
//! The guest has a thread of its own, and does all that touches the chain by asking the frame for one opcode at a time.
//! So storage, calls, creation and static frames behave just as they do for the EVM's code.

use std::sync::mpsc::{Receiver, Sender, channel};

use ferrosol_target::{Opcode, U256};
use revm::interpreter::Interpreter;
use revm::interpreter::interpreter::ExtBytecode;
use revm::interpreter::interpreter_types::Jumps;
use revm::state::Bytecode;

#[derive(Clone, Copy)]
pub struct Guests {
    pub is_guest: fn(&[u8]) -> bool,
    /// It ends the frame by asking for an opcode that halts.
    pub run: fn(Vec<u8>, Frame),
}

/// The guest's side.
pub struct Frame {
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    /// What the guest has done since its last request, in its own unit.
    pub work: u64,
    /// The gas that the frame had after the last request, or at its start.
    pub gas: u64,
    pub is_static: bool,
    /// The pages of memory that the guest holds, and those of the guests that wait for this frame.
    pub pages: u64,
    pub outer_pages: u64,
}

struct Request {
    opcode: Opcode,
    operands: Vec<U256>,
    input: Vec<u8>,
    output_length: usize,
    /// What the frame is given first, if the guest counts its own gas.
    gas: Option<u64>,
    work: u64,
    pages: u64,
}

struct Reply {
    result: U256,
    output: Vec<u8>,
    gas: u64,
}

/// The chain's side.
pub(crate) struct Guest {
    requests: Receiver<Request>,
    replies: Sender<Reply>,
    running: Option<Request>,
}

impl Frame {
    /// Runs an opcode with `input` at the start of memory, and gives its result and the start of memory afterwards.
    /// `None` if the frame has ended.
    pub fn run(
        &mut self,
        opcode: Opcode,
        operands: &[U256],
        input: &[u8],
        output_length: usize,
    ) -> Option<(U256, Vec<u8>)> {
        self.send(Request::new(opcode, operands, input, output_length))
    }

    /// The same for a guest that counts its own gas. The frame is given `gas` first, and its memory is free.
    pub fn run_with_gas(
        &mut self,
        gas: u64,
        opcode: Opcode,
        operands: &[U256],
        input: &[u8],
        output_length: usize,
    ) -> Option<(U256, Vec<u8>)> {
        self.send(Request {
            gas: Some(gas),
            ..Request::new(opcode, operands, input, output_length)
        })
    }

    fn send(&mut self, request: Request) -> Option<(U256, Vec<u8>)> {
        self.requests
            .send(Request {
                work: std::mem::take(&mut self.work),
                pages: self.pages,
                ..request
            })
            .ok()?;
        let Reply {
            result,
            output,
            gas,
        } = self.replies.recv().ok()?;
        self.gas = gas;
        Some((result, output))
    }
}

impl Request {
    fn new(opcode: Opcode, operands: &[U256], input: &[u8], output_length: usize) -> Request {
        Request {
            opcode,
            operands: operands.to_vec(),
            input: input.to_vec(),
            output_length,
            gas: None,
            work: 0,
            pages: 0,
        }
    }
}

impl Guest {
    /// The frame's code becomes a table in which opcode `n` stands at offset `33 × n`.
    pub(crate) fn start(
        guests: Guests,
        interpreter: &mut Interpreter,
        outer_pages: u64,
    ) -> Option<Guest> {
        let code = Some(interpreter.bytecode.original_byte_slice())
            .filter(|code| (guests.is_guest)(code))?
            .to_vec();
        let table: Vec<u8> = (0..=u8::MAX)
            .flat_map(|opcode| std::iter::once(opcode).chain([0; 32]))
            .collect();
        interpreter.bytecode = ExtBytecode::new(Bytecode::new_legacy(table.into()));
        let (asking, requests) = channel();
        let (replies, waiting) = channel();
        let frame = Frame {
            requests: asking,
            replies: waiting,
            work: 0,
            gas: interpreter.gas.remaining(),
            is_static: interpreter.runtime_flag.is_static,
            pages: 0,
            outer_pages,
        };
        std::thread::spawn(move || (guests.run)(code, frame));
        Some(Guest {
            requests,
            replies,
            running: None,
        })
    }

    pub(crate) fn pages(&self) -> u64 {
        self.running.as_ref().map_or(0, |request| request.pages)
    }

    /// Answers the last request, and sets the frame up for the next. Gives the work between them.
    pub(crate) fn advance(&mut self, interpreter: &mut Interpreter) -> u64 {
        if let Some(Request { output_length, .. }) = self.running.take() {
            let result = interpreter.stack.pop().unwrap_or_default();
            let output = interpreter.memory.context_memory()[..output_length].to_vec();
            _ = self.replies.send(Reply {
                result,
                output,
                gas: interpreter.gas.remaining(),
            });
        }
        let trap = |_| Request {
            gas: Some(0),
            ..Request::new(Opcode::Invalid, &[], &[], 0)
        };
        let request = self
            .running
            .insert(self.requests.recv().unwrap_or_else(trap));
        let needed = request
            .input
            .len()
            .max(request.output_length)
            .next_multiple_of(32);
        interpreter
            .memory
            .resize(interpreter.memory.len().max(needed));
        interpreter.memory.set(0, &request.input);
        if let Some(gas) = request.gas {
            interpreter.gas.set_remaining(gas);
            interpreter.gas.memory_mut().words_num = interpreter.memory.len() / 32;
        }
        for &operand in request.operands.iter().rev() {
            _ = interpreter.stack.push(operand);
        }
        interpreter
            .bytecode
            .absolute_jump(33 * request.opcode as usize);
        request.work
    }
}
