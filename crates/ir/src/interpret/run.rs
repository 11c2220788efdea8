//! The two ways to start the interpreter: in a mock world, or at compile time without a world.

use oxc_index::IndexVec;

use super::frame::InterpreterFrame;
use super::machine::Interpreter;
use super::{Budget, Ending, EvaluationFailure, Outcome, RunInput, Snapshot};
use crate::{FuncId, Function, Program};

/// Runs `entry`, whose calls go to `functions`. All of them must pass the verifier.
pub fn run(
    functions: &IndexVec<FuncId, Function>,
    entry: &Function,
    input: &RunInput,
    budget: Budget,
) -> Outcome {
    let mut interpreter = Interpreter::new(input, budget, None);
    let mut frames = vec![InterpreterFrame::new(entry, &input.arguments, 0)];
    let mut snapshot = Snapshot::default();
    let ending = match interpreter.run(functions, &mut frames) {
        Ok(mut results) => {
            snapshot = interpreter.memory.snapshot(&mut results);
            if results.is_empty() {
                Ending::Success(Vec::new())
            } else {
                Ending::Results(results.into_vec())
            }
        }
        Err(ending) => ending,
    };
    Outcome {
        snapshot,
        has_objects: interpreter.memory.object_count() > 0,
        has_read_poison: interpreter.memory.has_read_poison,
        ..interpreter.world.finish(ending)
    }
}

/// Runs `entry` without a world and without calldata, and returns the data that it ends the call
/// with.
///
/// It is a failure if `entry` returns, or if one of its callees ends the call.
pub fn evaluate(
    program: &Program,
    entry: &Function,
    budget: Budget,
) -> Result<Vec<u8>, EvaluationFailure> {
    let input = RunInput::default();
    let mut interpreter = Interpreter::new(&input, budget, Some(&program.blobs));
    let mut frames = vec![InterpreterFrame::new(entry, &[], 0)];
    let ending = match interpreter.run(&program.functions, &mut frames) {
        Err(Ending::Success(data)) if frames.len() == 1 => return Ok(data),
        Err(ending) => ending,
        Ok(_) => Ending::Invalid,
    };
    let stack = frames
        .iter()
        .rev()
        .map(InterpreterFrame::current_span)
        .collect();
    Err(EvaluationFailure { ending, stack })
}
