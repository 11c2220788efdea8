//! Full loop unrolling: replaces a loop with a constant trip count by that many copies of its body,
//! where the cost model gains. Users know the pass as `unroll`.
//!
//! The trip count is found by running the header's exit test at compile time. That test must depend
//! only on constants and on one induction variable with a constant start. The loop may have other
//! exits too: every copy keeps all its tests, and `simplify` later folds those that are decided.
//!
//! ```text
//! before                       after unrolling and `simplify`
//!   jump head(0)                 sstore 0, x
//! head(i):                       sstore 1, x
//!   more = lt i, 2               jump done
//!   branch more, body, done
//! body:
//!   sstore i, x
//!   next = add 1, i
//!   jump head(next)
//! ```

use ferrosol_ir::tuning::passes::unroll as tuning;
use ferrosol_ir::{Function, InstData, Op, U256, Value};
use ferrosol_target::word;

use super::LoopShape;
use super::induction::{ExitTest, InductionVariable};
use super::natural_loop::NaturalLoop;
use super::peel::peel;
use crate::body::{AnalyzedBody, PassContext};
use crate::journal::{Decision, describe_size_change};

/// Unrolls a loop if its trip count is known and that is profitable.
pub(super) fn run(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    let function = &mut body.function;
    let header = natural_loop.header();
    let Some(trip_count) = find_trip_count(function, natural_loop) else {
        return LoopShape::Preserved;
    };

    let loop_bytes = natural_loop.bytes(function);
    let copy_bytes = (loop_bytes - tuning::LOOP_OVERHEAD_BYTES).max(tuning::MIN_COPY_BYTES);
    let growth = trip_count as f32 * copy_bytes - loop_bytes;
    let gas_saved = tuning::LOOP_OVERHEAD_GAS * trip_count as f32;
    let is_profitable = growth <= tuning::MAX_GROWTH_BYTES
        && context
            .model
            .price(growth, -gas_saved, natural_loop.frequency)
            < 0.0;
    context.record_decision(is_profitable, || {
        let not = if is_profitable { "" } else { "not " };
        let size = describe_size_change(growth);
        let text = format!(
            "A loop of {trip_count} iterations is {not}unrolled: unrolling {size} and saves \
             {gas_saved:.0} gas."
        );
        Decision::new(function, function.blocks[header].origin, "unrolling", text)
    });
    if !is_profitable {
        return LoopShape::Preserved;
    }

    // The header runs once more than the body, so there is one more copy. That copy always leaves
    // at its test, so its back edge can lead to a dead end.
    let dead_end = function.add_block(function.blocks[header].params.len());
    peel(
        function,
        natural_loop.preheader,
        &natural_loop.blocks,
        trip_count + 1,
        dead_end,
    );
    body.is_stale = true;
    LoopShape::Changed
}

/// How many times the header's test stays in the loop, if that is known and small enough.
fn find_trip_count(function: &Function, natural_loop: &NaturalLoop) -> Option<usize> {
    let test = ExitTest::recognize(function, natural_loop)?;
    // The condition is either computed from the counter or is the counter itself.
    let comparison = function.definition(test.condition);
    let counter = match comparison {
        Some(inst) => *inst.args.iter().find(|&&arg| !function.is_constant(arg))?,
        None => test.condition,
    };
    let variable = InductionVariable::recognize(function, natural_loop, counter)?;

    let mut count = *function.as_constant(variable.initial)?;
    for iteration in 0..=tuning::MAX_TRIP_COUNT {
        let condition = match comparison {
            Some(inst) => evaluate_at(function, inst, counter, count)?,
            None => count,
        };
        let leaves_loop = condition.is_zero() == test.continues_if_nonzero;
        if leaves_loop {
            return Some(iteration);
        }
        count = count.wrapping_add(variable.step);
    }
    None
}

/// The result of `inst` when `counter` is `count`, if its other operands are constants.
fn evaluate_at(function: &Function, inst: &InstData, counter: Value, count: U256) -> Option<U256> {
    let Op::Evm(opcode) = inst.op else {
        return None;
    };
    let mut words = Vec::with_capacity(inst.args.len());
    for &arg in &inst.args {
        words.push(if arg == counter {
            count
        } else {
            *function.as_constant(arg)?
        });
    }
    word::eval(opcode, &words)
}
