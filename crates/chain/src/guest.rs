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
    replies: Receiver<(U256, Vec<u8>)>,
    /// What the guest has done since its last request, in its own unit.
    pub work: u64,
}

struct Request {
    opcode: Opcode,
    operands: Vec<U256>,
    input: Vec<u8>,
    output_length: usize,
    work: u64,
}

/// The chain's side.
pub(crate) struct Guest {
    requests: Receiver<Request>,
    replies: Sender<(U256, Vec<u8>)>,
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
        let (operands, input, work) = (operands.to_vec(), input.to_vec(), std::mem::take(&mut self.work));
        self.requests.send(Request { opcode, operands, input, output_length, work }).ok()?;
        self.replies.recv().ok()
    }
}

impl Guest {
    /// The frame's code becomes a table in which opcode `n` stands at offset `33 × n`.
    pub(crate) fn start(guests: Guests, interpreter: &mut Interpreter) -> Option<Guest> {
        let code = Some(interpreter.bytecode.original_byte_slice()).filter(|code| (guests.is_guest)(code))?.to_vec();
        let table: Vec<u8> = (0..=u8::MAX).flat_map(|opcode| std::iter::once(opcode).chain([0; 32])).collect();
        interpreter.bytecode = ExtBytecode::new(Bytecode::new_legacy(table.into()));
        let ((asking, requests), (replies, waiting)) = (channel(), channel());
        std::thread::spawn(move || (guests.run)(code, Frame { requests: asking, replies: waiting, work: 0 }));
        Some(Guest { requests, replies, running: None })
    }

    /// Answers the last request, and sets the frame up for the next. Gives the work between them.
    pub(crate) fn advance(&mut self, interpreter: &mut Interpreter) -> u64 {
        if let Some(Request { output_length, .. }) = self.running.take() {
            let result = interpreter.stack.pop().unwrap_or_default();
            _ = self.replies.send((result, interpreter.memory.context_memory()[..output_length].to_vec()));
        }
        let trap =
            Request { opcode: Opcode::Invalid, operands: Vec::new(), input: Vec::new(), output_length: 0, work: 0 };
        let request = self.running.insert(self.requests.recv().unwrap_or(trap));
        interpreter.memory.resize(interpreter.memory.len().max(request.input.len().next_multiple_of(32)));
        interpreter.memory.set(0, &request.input);
        request.operands.iter().rev().for_each(|&operand| _ = interpreter.stack.push(operand));
        interpreter.bytecode.absolute_jump(33 * request.opcode as usize);
        request.work
    }
}
