//! Partial unrolling: lets a short loop of unknown length run several iterations for one test. It
//! is part of the pass that users know as `unroll`.
//!
//! A new loop goes in front of the old one. Its body is several copies of the old body without the
//! exit test, and it runs as long as that many iterations remain. The old loop does the rest.
//!
//! ```text
//! before                       after, with two copies
//!   jump head(start)             distance = sub end, start
//! head(p):                       jump fast(start, distance)
//!   more = sub end, p          fast(p, left):
//!   branch more, body, done      enough = lt 63, left
//! body:                          branch enough, bodies, head(p)
//!   mstore p, x                bodies:
//!   next = add 32, p             mstore p, x
//!   jump head(next)              q = add 32, p
//!                                mstore q, x
//!                                next = add 64, p
//!                                less = sub left, 64
//!                                jump fast(next, less)
//! ```
//!
//! The counter goes up by a constant while it differs from a limit, or from zero while it is below
//! one. A new variable holds its distance to that limit. If the distance covers the steps of all
//! copies, the counter reaches the limit in none of them. The gas formulas can bound both loops,
//! since they know that a variable which counts down in this way stays at or above zero.

use std::num::NonZeroU32;

use ferrosol_ir::tuning::cost::{LOOP_ITERATIONS, MAX_LOOP_FREQUENCY};
use ferrosol_ir::tuning::passes::unroll as tuning;
use ferrosol_ir::{Edge, Function, Op, Opcode, Spaces, Terminator, U256, Value};

use super::LoopShape;
use super::induction::{ExitTest, InductionVariable};
use super::natural_loop::NaturalLoop;
use super::peel::peel;
use crate::analysis::size;
use crate::body::{AnalyzedBody, PassContext};
use crate::passes::edit::append_inst;

/// The gas that unrolling is taken to save. A loop of the usual length skips several tests, but a
/// short one only pays for the new test.
const SAVED_GAS: f32 = tuning::TEST_GAS;

/// Whether the smallest loop could be worth unrolling, if it lay within another.
pub(super) fn may_pay(function: &Function, context: &PassContext) -> bool {
    let frequency = (function.frequency * LOOP_ITERATIONS).min(MAX_LOOP_FREQUENCY);
    let growth = growth_bytes(tuning::LOOP_OVERHEAD_BYTES);
    context.model.price(growth, -SAVED_GAS, frequency) < 0.0
}

fn growth_bytes(loop_bytes: f32) -> f32 {
    tuning::PARTIAL_FACTOR as f32 * loop_bytes
}

/// Unrolls a loop if it is a short counted one, and if that is profitable.
pub(super) fn run(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    let function = &body.function;
    let Some(counter) = Counter::recognize(function, natural_loop) else {
        return LoopShape::Preserved;
    };
    let growth = growth_bytes(natural_loop.bytes(function));
    let price = context
        .model
        .price(growth, -SAVED_GAS, natural_loop.frequency);
    if price >= 0.0 || !is_short(function, natural_loop) {
        return LoopShape::Preserved;
    }
    unroll(&mut body.function, natural_loop, &counter);
    body.is_stale = true;
    LoopShape::Changed
}

/// Whether the test is a fair share of an iteration: the loop has no inner loop, and only computes.
fn is_short(function: &Function, natural_loop: &NaturalLoop) -> bool {
    let mut gas = 0.0;
    for (_, inst) in natural_loop.insts(function) {
        let inst = &function.insts[inst];
        let effects = inst.op.effects();
        if !(Spaces::MEMORY | Spaces::REVERT).contains(effects.reads | effects.writes) {
            return false;
        }
        gas += size::inst_gas(inst);
    }
    let mut inner_blocks = natural_loop.blocks[1..].iter();
    gas <= tuning::MAX_PARTIAL_ITERATION_GAS
        && !inner_blocks.any(|&block| natural_loop.cfg.is_loop_header(block))
}

/// A variable that goes up by a constant, and keeps its loop going until it reaches a limit.
struct Counter {
    initial: Value,
    step: NonZeroU32,
    /// Invariant in the loop.
    limit: Value,
    /// The index of the header's edge that stays in the loop.
    staying_edge: usize,
}

impl Counter {
    fn recognize(function: &Function, natural_loop: &NaturalLoop) -> Option<Counter> {
        let test = ExitTest::recognize(function, natural_loop)?;
        let comparison = function.definition(test.condition)?;
        let (counter, limit) = match (
            comparison.op,
            &comparison.args[..],
            test.continues_if_nonzero,
        ) {
            (Op::Evm(Opcode::Lt), &[counter, limit], true)
            | (Op::Evm(Opcode::Sub), &[limit, counter], true)
            | (Op::Evm(Opcode::Lt), &[limit, counter], false) => (counter, limit),
            _ => return None,
        };
        let variable = InductionVariable::recognize(function, natural_loop, counter)?;
        // A counter that is compared by order could start past its limit.
        let has_distance = comparison.op == Op::Evm(Opcode::Sub)
            || function.as_constant(variable.initial) == Some(&U256::ZERO);
        if !has_distance || !natural_loop.is_invariant(limit) {
            return None;
        }
        Some(Counter {
            initial: variable.initial,
            step: NonZeroU32::new(variable.step.try_into().ok()?)?,
            limit,
            staying_edge: usize::from(!test.continues_if_nonzero),
        })
    }
}

fn unroll(function: &mut Function, natural_loop: &NaturalLoop, counter: &Counter) {
    let header = natural_loop.header();
    let preheader = natural_loop.preheader;
    let origin = function.blocks[header].origin;
    let parameter_count = function.blocks[header].params.len();

    // The new loop is `fast_header`, `entrance`, the copies, and `fast_latch`.
    let fast_header = function.add_block(parameter_count);
    let entrance = function.add_block(0);
    let fast_latch = function.add_block(parameter_count);
    let to_old_header = Edge::new(header, &function.blocks[fast_header].params);
    let left = function.add_parameter(fast_header);

    let stride = U256::from(counter.step.get()) * U256::from(tuning::PARTIAL_FACTOR);
    let too_little = function.constant(stride - U256::ONE);
    let stride = function.constant(stride);
    let mut compute = |block, opcode: Opcode, args: [Value; 2]| {
        let inst = append_inst(function, block, opcode, &args, origin);
        function.insts[inst].result()
    };
    let distance = compute(preheader, Opcode::Sub, [counter.limit, counter.initial]);
    let enough = compute(fast_header, Opcode::Lt, [too_little, left]);
    let less = compute(fast_latch, Opcode::Sub, [left, stride]);

    let entry_edge = &mut function.blocks[preheader].terminator.edges_mut()[0];
    entry_edge.target = fast_header;
    entry_edge.args.push(distance);
    let mut back_edge = Edge::new(fast_header, &function.blocks[fast_latch].params);
    back_edge.args.push(less);
    let test = Terminator::Branch {
        condition: enough,
        edges: [Edge::new(entrance, &[]), to_old_header.clone()],
    };
    for (block, terminator) in [
        (fast_header, test),
        (entrance, Terminator::Jump(to_old_header)),
        (fast_latch, Terminator::Jump(back_edge)),
    ] {
        function.blocks[block].terminator = terminator;
        function.blocks[block].origin = origin;
    }

    let blocks = &natural_loop.blocks;
    for copy in peel(
        function,
        entrance,
        blocks,
        tuning::PARTIAL_FACTOR,
        fast_latch,
    ) {
        let terminator = &mut function.blocks[copy].terminator;
        *terminator = Terminator::Jump(terminator.edges()[counter.staying_edge].clone());
    }
}
