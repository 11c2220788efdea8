//! Watches a transaction from inside: its calls, its gas by kind, and the instructions that it reaches.

use ferrosol_target::{Opcode, Spaces, U256};
use revm::Inspector;
use revm::context::ContextTr;
use revm::interpreter::interpreter_types::{InputsTr, Jumps};
use revm::interpreter::{
    CallInputs, CallOutcome, CreateInputs, CreateOutcome, InstructionResult, Interpreter, InterpreterResult,
};
use revm::primitives::Address;
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingCall {
    pub to: Address,
    pub is_static: bool,
    pub value: U256,
    pub data: Vec<u8>,
}

pub(crate) struct Watcher<'w> {
    receiver: Option<Address>,
    visited: &'w mut FxHashSet<usize>,
    depth: usize,
    /// The gas before the current instruction, if that counts as computing.
    gas_before: Option<u64>,
    pub calls: Vec<OutgoingCall>,
    pub gas: u64,
    pub compute_gas: u64,
    pub ran_out_of_gas: bool,
}

impl<'w> Watcher<'w> {
    pub(crate) fn new(receiver: Option<Address>, visited: &'w mut FxHashSet<usize>) -> Self {
        Watcher {
            receiver,
            visited,
            depth: 0,
            gas_before: None,
            calls: Vec::new(),
            gas: 0,
            compute_gas: 0,
            ran_out_of_gas: false,
        }
    }

    fn leave(&mut self, result: &InterpreterResult) {
        use InstructionResult::*;
        self.depth -= 1;
        self.gas = result.gas.limit() - result.gas.remaining();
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
    fn step(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        let is_fixed = Opcode::from_byte(interpreter.bytecode.opcode()).is_some_and(|opcode| {
            let effects = opcode.effects();
            opcode.gas() >= 100 && (effects.reads | effects.writes).intersects(Spaces::STATE | Spaces::LOG)
        });
        self.gas_before = (!is_fixed).then(|| interpreter.gas.remaining());
        if interpreter.input.bytecode_address().copied() == self.receiver && self.receiver.is_some() {
            self.visited.insert(interpreter.bytecode.pc());
        }
    }

    fn step_end(&mut self, interpreter: &mut Interpreter, _: &mut C) {
        self.compute_gas += self.gas_before.take().map_or(0, |before| before - interpreter.gas.remaining());
    }

    fn call(&mut self, context: &mut C, inputs: &mut CallInputs) -> Option<CallOutcome> {
        if self.depth > 0 {
            let data = inputs.input.bytes(context).to_vec();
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

    fn create(&mut self, _: &mut C, _: &mut CreateInputs) -> Option<CreateOutcome> {
        self.depth += 1;
        None
    }

    fn create_end(&mut self, _: &mut C, _: &CreateInputs, outcome: &mut CreateOutcome) {
        self.leave(&outcome.result);
    }
}
