//! Lets code that is not EVM bytecode, such as a Wasm module, run in a frame of the EVM.
//!
//! The *guest* runs on a thread of its own. For everything that touches the chain, it asks its
//! frame to run one opcode, and waits for the reply. So storage, calls, creation and static frames
//! behave just as they do for bytecode, and only one of the two threads runs at a time.
//!
//! The frame's code is replaced by a table of all opcodes. Before each step of the interpreter,
//! [`Guest::advance`] takes the next request, pushes its operands and jumps into that table.

use std::sync::mpsc::{Receiver, Sender, channel};

use ferrosol_target::{Opcode, U256};
use revm::interpreter::Interpreter;
use revm::interpreter::interpreter::ExtBytecode;
use revm::interpreter::interpreter_types::Jumps;
use revm::state::Bytecode;

const WORD_BYTES: usize = 32;
/// The size of an entry in the table of opcodes, which has room for the operand of any push.
const TABLE_ENTRY_BYTES: usize = 1 + WORD_BYTES;

/// How to recognize and run guest code.
#[derive(Clone, Copy)]
pub struct GuestRuntime {
    /// Whether an account's code is a guest's.
    pub is_guest: fn(&[u8]) -> bool,
    /// Runs guest code. It ends the frame by requesting an opcode that halts. If it returns without
    /// that, the frame halts exceptionally.
    pub run: fn(Vec<u8>, GuestFrame),
}

/// The guest's side of a frame.
pub struct GuestFrame {
    requests: Sender<OpcodeRequest>,
    replies: Receiver<OpcodeReply>,
    /// The work that the guest has done since its last request, in its own unit.
    pub work: u64,
    /// The gas that the frame had after the last request, or at its start.
    pub gas: u64,
    /// Whether the frame is forbidden to change state.
    pub is_static: bool,
    /// The pages of memory that this guest holds. The guest keeps the count itself.
    pub pages: u64,
    /// The pages that the guests of the enclosing frames hold.
    pub outer_pages: u64,
}

/// An opcode that a guest wants its frame to run.
#[derive(Clone, Copy)]
pub struct GuestOp<'o> {
    /// Any opcode that takes its operands from the stack and does not jump.
    pub opcode: Opcode,
    /// The operands, the top of the stack first.
    pub operands: &'o [U256],
    /// What is put at the start of memory beforehand.
    pub input: &'o [u8],
    /// How many bytes to read from the start of memory afterwards.
    pub output_length: usize,
}

impl<'o> GuestOp<'o> {
    /// An opcode that does not use memory.
    pub fn new(opcode: Opcode, operands: &'o [U256]) -> Self {
        GuestOp {
            opcode,
            operands,
            input: &[],
            output_length: 0,
        }
    }
}

/// What running a [`GuestOp`] has given.
pub struct OpcodeReply {
    /// The opcode's result, or zero if it has none.
    pub result: U256,
    /// The bytes that were requested from the start of memory.
    pub output: Vec<u8>,
    gas_left: u64,
}

/// A [`GuestOp`] that can cross threads, with the guest's counters.
struct OpcodeRequest {
    opcode: Opcode,
    operands: Vec<U256>,
    input: Vec<u8>,
    output_length: usize,
    gas: Option<u64>,
    work: u64,
    pages: u64,
}

impl OpcodeRequest {
    fn new(op: GuestOp, gas: Option<u64>) -> OpcodeRequest {
        OpcodeRequest {
            opcode: op.opcode,
            operands: op.operands.to_vec(),
            input: op.input.to_vec(),
            output_length: op.output_length,
            gas,
            work: 0,
            pages: 0,
        }
    }
}

impl GuestFrame {
    /// Runs an opcode with the frame's gas. Returns `None` if the frame has ended.
    pub fn run(&mut self, op: GuestOp) -> Option<OpcodeReply> {
        self.send(OpcodeRequest::new(op, None))
    }

    /// Like [`GuestFrame::run`], for a guest that counts its own gas. The frame's gas is first set to
    /// `gas`, and its memory is free.
    pub fn run_with_gas(&mut self, gas: u64, op: GuestOp) -> Option<OpcodeReply> {
        self.send(OpcodeRequest::new(op, Some(gas)))
    }

    fn send(&mut self, mut request: OpcodeRequest) -> Option<OpcodeReply> {
        request.work = std::mem::take(&mut self.work);
        request.pages = self.pages;
        self.requests.send(request).ok()?;
        let reply = self.replies.recv().ok()?;
        self.gas = reply.gas_left;
        Some(reply)
    }
}

/// The chain's side of a guest's frame. Dropping it tells the guest that the frame has ended.
pub(crate) struct Guest {
    requests: Receiver<OpcodeRequest>,
    replies: Sender<OpcodeReply>,
    /// The request that the guest is waiting on.
    pending: Option<OpcodeRequest>,
}

impl Guest {
    /// Starts the frame's code on a new thread, and gives the frame the table of opcodes instead.
    pub(crate) fn start(
        guests: GuestRuntime,
        interpreter: &mut Interpreter,
        outer_pages: u64,
    ) -> Guest {
        let code = interpreter.bytecode.original_byte_slice().to_vec();
        interpreter.bytecode = ExtBytecode::new(Bytecode::new_legacy(opcode_table().into()));

        let (request_sender, requests) = channel();
        let (replies, reply_receiver) = channel();
        let frame = GuestFrame {
            requests: request_sender,
            replies: reply_receiver,
            work: 0,
            gas: interpreter.gas.remaining(),
            is_static: interpreter.runtime_flag.is_static,
            pages: 0,
            outer_pages,
        };
        std::thread::spawn(move || (guests.run)(code, frame));
        Guest {
            requests,
            replies,
            pending: None,
        }
    }

    /// The pages of memory that the guest held when it made its last request.
    pub(crate) fn pages(&self) -> u64 {
        self.pending.as_ref().map_or(0, |request| request.pages)
    }

    /// Answers the last request, waits for the next, and prepares the interpreter to run that.
    /// Returns the work that the guest has done between the two.
    pub(crate) fn advance(&mut self, interpreter: &mut Interpreter) -> u64 {
        if let Some(finished) = self.pending.take() {
            let reply = OpcodeReply {
                result: interpreter.stack.pop().unwrap_or_default(),
                output: interpreter.memory.context_memory()[..finished.output_length].to_vec(),
                gas_left: interpreter.gas.remaining(),
            };
            _ = self.replies.send(reply);
        }

        // A guest that has gone without ending its frame has trapped.
        let trap = || OpcodeRequest::new(GuestOp::new(Opcode::Invalid, &[]), Some(0));
        let request = self.requests.recv().unwrap_or_else(|_| trap());
        load_request(interpreter, &request);
        self.pending.insert(request).work
    }
}

fn opcode_table() -> Vec<u8> {
    let mut table = Vec::new();
    for opcode in 0..=u8::MAX {
        table.push(opcode);
        table.extend([0; TABLE_ENTRY_BYTES - 1]);
    }
    table
}

/// Sets the interpreter's memory, gas, stack and program counter for a request.
fn load_request(interpreter: &mut Interpreter, request: &OpcodeRequest) {
    let used_bytes = request.input.len().max(request.output_length);
    let memory_bytes = interpreter
        .memory
        .len()
        .max(used_bytes.next_multiple_of(WORD_BYTES));
    interpreter.memory.resize(memory_bytes);
    interpreter.memory.set(0, &request.input);
    if let Some(gas) = request.gas {
        interpreter.gas.set_remaining(gas);
        // This marks the memory as paid for.
        interpreter.gas.memory_mut().words_num = memory_bytes / WORD_BYTES;
    }
    for &operand in request.operands.iter().rev() {
        _ = interpreter.stack.push(operand);
    }
    interpreter
        .bytecode
        .absolute_jump(TABLE_ENTRY_BYTES * request.opcode as usize);
}
