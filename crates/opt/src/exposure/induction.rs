//! Finds the basic induction variables of a loop: the parameters of its header to which every
//! iteration adds the same constant.
//!
//! For each back edge, the search follows the argument through additions and subtractions of
//! constants until it reaches the parameter. All back edges must agree on the sum.
//!
//! ```text
//! header(p, q):
//!     a = add p, 64
//!     b = sub a, 32
//!     c = add q, p
//!     jump header(b, c)      p has the step 32. q has none, because p is not a constant.
//! ```
//!
//! After `k` iterations, `p` is therefore its first value plus `32·k`, modulo 2^256. If every
//! addition is checked, that also holds without the modulus.

use ferrosol_ir::tuning::analysis::MAX_INDUCTION_ADDITIONS;
use ferrosol_ir::{Arithmetic, Block, Cfg, Function, IntType, Op, Opcode, Value};

use super::linear::word_to_integer;

/// What one iteration adds to an induction variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct InductionStep {
    /// Negative for a variable that counts down.
    pub amount: i128,
    /// Whether every addition reverts where it would wrap.
    pub is_checked: bool,
}

/// The step of the header's parameter at `index`, if it is the same on all back edges.
pub(super) fn find_step(
    function: &Function,
    cfg: &Cfg,
    header: Block,
    index: usize,
) -> Option<InductionStep> {
    let parameter = function.blocks[header].params[index];
    let mut common_step = None;
    for &latch in cfg.predecessors(header) {
        if !cfg.is_back_edge(latch, header) {
            continue;
        }
        let edges = function.blocks[latch].terminator.edges();
        for edge in edges.iter().filter(|edge| edge.target == header) {
            let step = step_between(function, parameter, edge.args[index])?;
            if common_step.is_some_and(|common| common != step) {
                return None;
            }
            common_step = Some(step);
        }
    }
    common_step
}

/// The sum of the constants that have been added to `start` to give `value`.
fn step_between(function: &Function, start: Value, mut value: Value) -> Option<InductionStep> {
    let mut total = InductionStep {
        amount: 0,
        is_checked: true,
    };
    for _ in 0..=MAX_INDUCTION_ADDITIONS {
        if value == start {
            return Some(total);
        }
        let (operand, step) = split_addition(function, value)?;
        total.amount += step.amount;
        total.is_checked &= step.is_checked;
        value = operand;
    }
    None
}

/// If a value is another value plus or minus a constant, returns that other value and the step.
fn split_addition(function: &Function, value: Value) -> Option<(Value, InductionStep)> {
    let inst = function.definition(value)?;
    let opcode = match inst.op {
        Op::Evm(opcode) => opcode,
        Op::Checked(
            arithmetic @ (Arithmetic::Add | Arithmetic::Sub),
            IntType { signed: false, .. },
        ) => arithmetic.opcode(),
        _ => return None,
    };
    let (operand, constant) = match (opcode, &inst.args[..]) {
        (Opcode::Add, &[a, b]) if function.is_constant(a) => (b, a),
        (Opcode::Add | Opcode::Sub, &[a, b]) => (a, b),
        _ => return None,
    };
    let constant = word_to_integer(*function.as_constant(constant)?)?;
    let step = InductionStep {
        amount: if opcode == Opcode::Sub {
            -constant
        } else {
            constant
        },
        // A negative constant stands for a huge word, which the check does not treat as negative.
        is_checked: matches!(inst.op, Op::Checked(..)) && constant >= 0,
    };
    Some((operand, step))
}
