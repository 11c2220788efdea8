//! Replaces a loop whose header counts a known number of rounds by as many copies, where the cost model gains.

use ferrosol_ir::{Function, Op, U256, Value};
use ferrosol_target::word;

use super::counters::{Counter, header_test};
use super::{Loop, duplicate};
use crate::analysis::size;
use crate::body::{Body, Context};
use crate::journal::{Decision, size_change};

const MAX_ITERATIONS: usize = 32;
/// The most that one loop may grow.
const MAX_BYTES: f32 = 600.0;
/// What counting, testing and jumping back take.
const LOOP_BYTES: f32 = 20.0;
const LOOP_GAS: f32 = 40.0;

pub(super) fn run(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    let function = &mut body.function;
    let Some(rounds) = rounds(function, found) else {
        return false;
    };
    let bytes: f32 = found
        .blocks
        .iter()
        .map(|&block| size::block_bytes(function, block))
        .sum();
    let growth = rounds as f32 * (bytes - LOOP_BYTES).max(1.0) - bytes;
    let saved = LOOP_GAS * rounds as f32;
    let pays = growth <= MAX_BYTES && context.model.price(growth, -saved, found.frequency) < 0.0;
    context.decide(pays, || {
        let not = if pays { "" } else { "not " };
let size = size_change(growth);
        let text =
            format!("A loop of {rounds} iterations is {not}unrolled: unrolling {size} and saves {saved:.0} gas.");
        Decision::new(function, function.blocks[found.header()].origin, "unrolling", text)
    });
    if !pays {
        return false;
    }
    // The header runs once more than the rest. The remainder of that last copy is never reached.
    let never = function.add_block(function.blocks[found.header()].params.len());
    duplicate::peel(function, found.before, &found.blocks, rounds + 1, never);
    body.stale = true;
    true
}

fn rounds(function: &Function, found: &Loop) -> Option<usize> {
    let (condition, test, stays_if) = header_test(function, found)?;
    let operands: &[Value] = test.map_or(std::slice::from_ref(&condition), |test| &test.args);
    let parameter = *operands
        .iter()
        .find(|&&operand| !function.is_constant(operand))?;
    let counter = Counter::of(function, found, parameter)?;
    let mut count = *function.as_constant(counter.first)?;
    for round in 0..=MAX_ITERATIONS {
        let word = |&operand: &Value| {
            if operand == parameter {
                Some(count)
            } else {
                function.as_constant(operand).copied()
            }
        };
        let words: Vec<U256> = operands.iter().map(word).collect::<Option<_>>()?;
        let outcome = match test.map(|test| test.op) {
            Some(Op::Evm(opcode)) => word::eval(opcode, &words)?,
            other => other.is_none().then_some(count)?,
        };
        if outcome.is_zero() == stays_if {
            return Some(round);
        }
        count = count.wrapping_add(counter.step);
    }
    None
}
