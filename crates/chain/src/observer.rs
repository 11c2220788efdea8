//! Follows a transaction frame by frame.

use std::borrow::Cow;

use ferrosol_target::U256;

/// The state after an instruction has run.
#[derive(Clone, Debug)]
pub struct TraceStep<'s> {
    /// One in the code of the transaction's receiver, and more within its calls.
    pub depth: usize,
    pub offset: usize,
    pub opcode: u8,
    pub stack: Cow<'s, [U256]>,
    pub memory: Cow<'s, [u8]>,
}

/// The step of a call comes before the callee's frame.
pub trait Observer {
    /// A call with this data begins, or else a creation.
    fn enter(&mut self, _calldata: Option<&[u8]>) {}
    /// The frame that has just begun has code.
    fn start(&mut self, _code: &[u8]) {}
    fn step(&mut self, step: TraceStep);
    /// With the output of a frame that succeeds.
    fn leave(&mut self, _gas: u64, _output: Option<&[u8]>, _is_exceptional: bool) {}
}

impl Observer for Vec<TraceStep<'static>> {
    fn step(&mut self, step: TraceStep) {
        self.push(TraceStep {
            stack: step.stack.into_owned().into(),
            memory: step.memory.into_owned().into(),
            ..step
        });
    }
}
