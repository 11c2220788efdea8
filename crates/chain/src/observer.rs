//! The interface through which a caller follows a transaction, frame by frame.

use std::borrow::Cow;

use ferrosol_target::U256;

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
