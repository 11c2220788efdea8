//! Partial unrolling: lets a short loop of unknown length run several iterations for one test. It
//! is part of the pass that users know as `unroll`.
//!
//! A new loop goes in front of the old one. Its body is several copies of the old body without the
//! exit test, and it runs as long as that many iterations remain. The old loop does the rest.
//!
//! ```text
//! before                       after, with two copies
//! head(p):                     fast(p):
//!   more = sub end, p            enough = lt p, lower_end
//!   branch more, body, done      branch enough, bodies, head(p)
//! body:                        bodies:
//!   mstore p, x                  mstore p, x
//!   next = add 32, p             q = add 32, p
//!   jump head(next)              mstore q, x
//!                                next = add 64, p
//!                                jump fast(next)
//! ```
//!
//! The counter goes up by a constant, and the old test passes at least while it is below a limit.
//! The new limit is lower by what the counter gains up to the last copy, or is zero if that would
//! wrap. So a counter below the new limit neither wraps nor reaches the old one in any copy.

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

/// A variable that goes up by a constant, and keeps its loop going at least while it is below a
/// limit.
struct Counter {
    /// Its position among the parameters of the header.
    index: usize,
    step: u32,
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
        if !natural_loop.is_invariant(limit) {
            return None;
        }
        Some(Counter {
            index: natural_loop.parameter_index(function, counter)?,
            step: u32::try_from(variable.step).ok()?,
            limit,
            staying_edge: usize::from(!test.continues_if_nonzero),
        })
    }
}

fn unroll(function: &mut Function, natural_loop: &NaturalLoop, counter: &Counter) {
    let header = natural_loop.header();
    let preheader = natural_loop.preheader;
    let origin = function.blocks[header].origin;
    let fast_header = function.add_block(function.blocks[header].params.len());
    let entrance = function.add_block(0);
    let parameters = function.blocks[fast_header].params.clone();

    // `limit - span`, or zero if that would wrap.
    let span = U256::from(counter.step) * U256::from(tuning::PARTIAL_FACTOR - 1);
    let span = function.constant(span);
    let mut compute = |block, opcode: Opcode, args: [Value; 2]| {
        let inst = append_inst(function, block, opcode, &args, origin);
        function.insts[inst].result()
    };
    let difference = compute(preheader, Opcode::Sub, [counter.limit, span]);
    let has_room = compute(preheader, Opcode::Lt, [span, counter.limit]);
    let lower_limit = compute(preheader, Opcode::Mul, [difference, has_room]);
    let enough = compute(
        fast_header,
        Opcode::Lt,
        [parameters[counter.index], lower_limit],
    );

    function.blocks[preheader].terminator.edges_mut()[0].target = fast_header;
    function.blocks[fast_header].origin = origin;
    function.blocks[fast_header].terminator = Terminator::Branch {
        condition: enough,
        edges: [Edge::new(entrance, &[]), Edge::new(header, &parameters)],
    };
    function.blocks[entrance].terminator = Terminator::Jump(Edge::new(header, &parameters));

    let blocks = &natural_loop.blocks;
    for copy in peel(
        function,
        entrance,
        blocks,
        tuning::PARTIAL_FACTOR,
        fast_header,
    ) {
        let terminator = &mut function.blocks[copy].terminator;
        *terminator = Terminator::Jump(terminator.edges()[counter.staying_edge].clone());
    }
}
