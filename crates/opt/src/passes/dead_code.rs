//! Removes the instructions and block parameters on which no effect depends.
//!
//! Needs: no unreachable blocks. A call goes only if it changes nothing and always returns.

use ferrosol_ir::{Function, Op, Spaces, Value, ValueDef};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::tidy::retain_parameters;
use crate::body::{Body, Context};

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    let (values, insts) = needed(function, context);
    for block in function.blocks.iter_mut() {
        block.insts.retain(|inst| insts[inst.index()]);
    }
    if function
        .blocks
        .iter()
        .skip(1)
        .flat_map(|block| &block.params)
        .any(|parameter| !values[parameter.index()])
    {
        retain_parameters(function, |parameter| values[parameter.index()]);
    }
}

fn has_effect(function: &Function, op: Op, context: &Context) -> bool {
    let effects = context.effects(op);
    let may_hang = matches!(op, Op::Call(callee) if !context.summaries[callee].terminates || !context.summaries[callee].returns);
    let is_seen = function.is_measured() && effects.reads.contains(Spaces::MEMORY);
    !effects.writes.is_empty() && !matches!(op, Op::Object(_)) || may_hang || is_seen
}

/// The values and the instructions that must stay.
fn needed(function: &Function, context: &Context) -> (FixedBitSet, FixedBitSet) {
    let mut values = FixedBitSet::with_capacity(function.values.len());
    let mut insts = FixedBitSet::with_capacity(function.insts.len());
    let mut incoming: IndexVec<_, SmallVec<[&[Value]; 2]>> =
        index_vec![SmallVec::new(); function.blocks.len()];
    let mut pending: Vec<Value> = Vec::new();
    let mut parameter_indices = index_vec![None; function.values.len()];
    for block in &function.blocks {
        for (index, &parameter) in (0_u32..).zip(&block.params) {
            parameter_indices[parameter] = Some(index);
        }
        for &inst in block
            .insts
            .iter()
            .filter(|&&inst| has_effect(function, function.insts[inst].op, context))
        {
            insts.insert(inst.index());
            pending.extend(&function.insts[inst].args);
        }
        pending.extend(block.terminator.operands());
        for edge in block
            .terminator
            .edges()
            .iter()
            .filter(|edge| !edge.args.is_empty())
        {
            incoming[edge.target].push(&edge.args);
        }
    }
    while let Some(value) = pending.pop() {
        match function.values[value] {
            _ if values.put(value.index()) => {}
            ValueDef::Result(inst) if !insts.put(inst.index()) => {
                pending.extend(&function.insts[inst].args)
            }
            ValueDef::Parameter(block) if let Some(index) = parameter_indices[value] => {
                pending.extend(incoming[block].iter().map(|args| args[index as usize]));
            }
            _ => {}
        }
    }
    (values, insts)
}
