//! Finds the induction variables of a loop: the parameters of its header to which every iteration adds one constant.

use ferrosol_ir::{Arithmetic, Block, Cfg, Function, IntType, Op, Opcode, Value};

use super::linear::modest_integer;

/// How many additions may lie between a parameter and its next value.
const MAX_ADDITIONS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Step {
    pub amount: i128,
    /// Whether every addition fails where it would wrap.
    pub is_checked: bool,
}

/// The step of the header's parameter at `index`, if it is the same on all back edges.
pub(super) fn step(function: &Function, cfg: &Cfg, header: Block, index: usize) -> Option<Step> {
    let parameter = function.blocks[header].params[index];
    let latches = cfg
        .predecessors(header)
        .iter()
        .filter(|&&from| cfg.is_back_edge(from, header));
    let edges = latches.flat_map(|&latch| function.blocks[latch].terminator.edges());
    let mut steps = edges
        .filter(|edge| edge.target == header)
        .map(|edge| distance(function, parameter, edge.args[index]));
    let first = steps.next()??;
    steps.all(|other| other == Some(first)).then_some(first)
}

/// What has been added to `start` to give `value`.
fn distance(function: &Function, start: Value, mut value: Value) -> Option<Step> {
    let constant = |value: Value| {
        function
            .as_constant(value)
            .and_then(|&word| modest_integer(word))
    };
    let mut step = Step {
        amount: 0,
        is_checked: true,
    };
    for _ in 0..=MAX_ADDITIONS {
        if value == start {
            return Some(step);
        }
        let inst = function.definition(value)?;
        let (opcode, is_checked) = match inst.op {
            Op::Evm(opcode) => (opcode, false),
            Op::Checked(
                arithmetic @ (Arithmetic::Add | Arithmetic::Sub),
                IntType { signed: false, .. },
            ) => (arithmetic.opcode(), true),
            _ => return None,
        };
        let (operand, amount) = match (opcode, &inst.args[..]) {
            (Opcode::Add, &[a, b]) if function.is_constant(a) => (b, constant(a)?),
            (Opcode::Add | Opcode::Sub, &[a, b]) => (a, constant(b)?),
            _ => return None,
        };
        // A negative amount stands for a huge word, which a check does not treat as negative.
        step.is_checked &= is_checked && amount >= 0;
        step.amount += if opcode == Opcode::Sub {
            -amount
        } else {
            amount
        };
        value = operand;
    }
    None
}
