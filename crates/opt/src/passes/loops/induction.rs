//! Recognizes the basic induction variables of a loop, and the exit test in its header.

use ferrosol_ir::{Function, Op, Opcode, Terminator, U256, Value};

use super::natural_loop::{HeaderArguments, NaturalLoop};

/// A parameter of a loop header to which each iteration adds a constant.
pub(super) struct InductionVariable {
    /// Its value in the first iteration.
    pub initial: Value,
    /// The sum that the back edge passes.
    pub next: Value,
    /// The constant, modulo 2^256.
    pub step: U256,
}

impl InductionVariable {
    /// Describes `parameter` if it is an induction variable of the loop.
    pub(super) fn recognize(
        function: &Function,
        natural_loop: &NaturalLoop,
        parameter: Value,
    ) -> Option<InductionVariable> {
        let HeaderArguments { initial, next } =
            natural_loop.header_arguments(function, parameter)?;
        let update = function.definition(next)?;
        let step = match (update.op, &update.args[..]) {
            (Op::Evm(Opcode::Add), &[step, previous]) if previous == parameter => {
                *function.as_constant(step)?
            }
            (Op::Evm(Opcode::Sub), &[previous, step]) if previous == parameter => {
                function.as_constant(step)?.wrapping_neg()
            }
            _ => return None,
        };
        Some(InductionVariable {
            initial,
            next,
            step,
        })
    }
}

/// A branch at the end of a loop header, with one edge into the loop and one out of it.
pub(super) struct ExitTest {
    pub condition: Value,
    /// Whether the loop continues when the condition is not zero, as opposed to when it is.
    pub continues_if_nonzero: bool,
}

impl ExitTest {
    pub(super) fn recognize(function: &Function, natural_loop: &NaturalLoop) -> Option<ExitTest> {
        let terminator = &function.blocks[natural_loop.header()].terminator;
        let Terminator::Branch {
            condition,
            edges: [then, otherwise],
        } = terminator
        else {
            return None;
        };
        let continues_if_nonzero = natural_loop.contains(then.target);
        if continues_if_nonzero == natural_loop.contains(otherwise.target) {
            return None;
        }
        Some(ExitTest {
            condition: *condition,
            continues_if_nonzero,
        })
    }
}
