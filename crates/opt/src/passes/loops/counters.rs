//! Counters, and their replacement by the pointer that they index.
//!
//! If a counter that goes up by one from zero serves only its own test and to compute `base + counter × scale`,
//! that sum becomes the loop's variable, and runs until it equals its final value. That is exact unless the product wraps.

use ferrosol_ir::{Block, Function, InstData, Op, Opcode, Terminator, U256, Value};
use smallvec::smallvec;

use super::{Loop, append};
use crate::analysis::{Replacements, use_counts};
use crate::body::{Body, Context};

/// A parameter of the header to which each round adds a constant.
pub(super) struct Counter {
    pub first: Value,
    pub next: Value,
    pub step: U256,
}

impl Counter {
    pub(super) fn of(function: &Function, found: &Loop, parameter: Value) -> Option<Counter> {
        let [first, next] = found.arguments(function, parameter)?;
        let inst = function.definition(next)?;
        let step = match (inst.op, &inst.args[..]) {
            (Op::Evm(Opcode::Add), &[step, old]) if old == parameter => {
                *function.as_constant(step)?
            }
            (Op::Evm(Opcode::Sub), &[old, step]) if old == parameter => {
                function.as_constant(step)?.wrapping_neg()
            }
            _ => return None,
        };
        Some(Counter { first, next, step })
    }
}

/// The test of a header that either stays in the loop or leaves, and whether it stays if that holds.
pub(super) fn header_test<'f>(
    function: &'f Function,
    found: &Loop,
) -> Option<(Value, Option<&'f InstData>, bool)> {
    let Terminator::Branch { condition, edges } = &function.blocks[found.header()].terminator
    else {
        return None;
    };
    let [then, otherwise]: [Block; 2] = edges.each_ref().map(|edge| edge.target);
    (found.contains(then) != found.contains(otherwise)).then(|| {
        (
            *condition,
            function.definition(*condition),
            found.contains(then),
        )
    })
}

pub(super) fn step_pointer(body: &mut Body, found: &mut Loop, _: &Context) -> bool {
    body.stale |= try_to_step(body, found).is_some();
    false
}

fn try_to_step(body: &mut Body, found: &Loop) -> Option<()> {
    let function = &body.function;
    let (
        condition,
        Some(&InstData {
            op: Op::Evm(Opcode::Lt),
            ref args,
            origin,
            ..
        }),
        true,
    ) = header_test(function, found)?
    else {
        return None;
    };
    let index = args[0];
    let limit = args[1];
    let uses = use_counts(function);
    let counter = Counter::of(function, found, index)?;
    let is_plain = counter.step == U256::ONE
        && function.as_constant(counter.first)?.is_zero()
        && found.is_invariant(limit);
    (is_plain && [uses[index], uses[counter.next], uses[condition]] == [3, 1, 1]).then_some(())?;

    let user = |value: Value| {
        let mut insts = found.insts(function).map(|it| &function.insts[it.1]);
        insts.find(|inst| {
            inst.args.contains(&value)
                && inst.results.len() == 1
                && ![condition, counter.next].contains(&inst.result())
        })
    };
    let scaled = user(index)?;
    let (scale, sum) = match (scaled.op, function.as_constant(scaled.args[0])) {
        (Op::Evm(Opcode::Shl), Some(&bits)) if bits < 64 => (
            U256::ONE << bits,
            user(scaled.result()).filter(|_| uses[scaled.result()] == 1)?,
        ),
        (Op::Evm(Opcode::Mul), Some(&factor)) if factor.bit_len() <= 64 && !factor.is_zero() => (
            factor,
            user(scaled.result()).filter(|_| uses[scaled.result()] == 1)?,
        ),
        _ => (U256::ONE, scaled),
    };
    let base = *sum
        .args
        .iter()
        .find(|&&arg| found.is_invariant(arg))
        .filter(|_| sum.op == Op::Evm(Opcode::Add))?;
    (scale == U256::ONE || body.is_small(limit)).then_some(())?;
    // A constant on top of the sum, such as the length word of an array, moves into the pointer as well.
    let outer = user(sum.result()).filter(|it| {
        uses[sum.result()] == 1 && it.op == Op::Evm(Opcode::Add) && function.is_constant(it.args[0])
    });
    let (address, offset) = outer.map_or((sum.result(), None), |outer| {
        (outer.result(), Some(outer.args[0]))
    });

    let function = &mut body.function;
    let scale = function.constant(scale);
    let mut compute = |opcode: Opcode, args: [Value; 2]| {
        let inst = append(function, found.before, opcode, &args, origin);
        function.insts[inst].result()
    };
    let start = offset.map_or(base, |offset| compute(Opcode::Add, [offset, base]));
    let length = compute(Opcode::Mul, [scale, limit]);
    let end = compute(Opcode::Add, [start, length]);
    let position = function.blocks[found.header()]
        .params
        .iter()
        .position(|&parameter| parameter == index)?;
    function.blocks[found.before].terminator.edges_mut()[0].args[position] = start;
    for (value, opcode, args) in [
        (counter.next, Opcode::Add, smallvec![scale, index]),
        (condition, Opcode::Sub, smallvec![end, index]),
    ] {
        let ferrosol_ir::ValueDef::Result(inst) = function.values[value] else {
            unreachable!("both are results")
        };
        (function.insts[inst].op, function.insts[inst].args) = (opcode.into(), args);
    }
    let mut replacements = Replacements::default();
    replacements.insert(address, index);
    replacements.apply(function);
    Some(())
}
