//! Dead code elimination: removes the instructions and block parameters on which no effect depends.
//! Users know the pass as `dead-code`. It is required.
//!
//! It marks and sweeps. The roots are the instructions with an effect and the operands of
//! terminators. An edge's argument is live only if its parameter is, so a cycle of values that feed
//! only each other is removed too.
//!
//! Needs: no unreachable block holds code.

use ferrosol_ir::{Block, Function, Op, Spaces, Value, ValueDef};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::edit::retain_parameters;
use crate::body::{AnalyzedBody, PassContext};

/// Removes the dead code of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    let live = mark_live(function, context);
    for block in &mut function.blocks {
        block.insts.retain(|inst| live.insts[inst.index()]);
    }

    let is_live = |parameter: Value| live.values[parameter.index()];
    let mut parameters = function
        .blocks
        .iter()
        .skip(1)
        .flat_map(|block| &block.params);
    if !parameters.all(|&parameter| is_live(parameter)) {
        retain_parameters(function, is_live);
    }
}

/// The values and the instructions that must stay, by index.
struct LiveCode {
    values: FixedBitSet,
    insts: FixedBitSet,
}

/// Whether an operation must run even if its results are unused.
fn has_effect(function: &Function, op: Op, context: &PassContext) -> bool {
    let effects = context.effects(op);
    // An object moves the free memory pointer, but it is allowed to take no memory at all.
    let writes = !effects.writes.is_empty() && !matches!(op, Op::Object(_));
    let may_not_return = match op {
        Op::Call(callee) => {
            let summary = &context.summaries[callee];
            !summary.terminates || !summary.can_return
        }
        _ => false,
    };
    let is_seen_by_msize = function.is_measured() && effects.reads.contains(Spaces::MEMORY);
    writes || may_not_return || is_seen_by_msize
}

fn mark_live(function: &Function, context: &PassContext) -> LiveCode {
    let mut values = FixedBitSet::with_capacity(function.values.len());
    let mut insts = FixedBitSet::with_capacity(function.insts.len());
    let mut worklist: Vec<Value> = Vec::new();
    // The argument lists of the edges into each block, and each parameter's place in such a list.
    let mut incoming: IndexVec<Block, SmallVec<[&[Value]; 2]>> =
        index_vec![SmallVec::new(); function.blocks.len()];
    let mut parameter_indices = index_vec![None; function.values.len()];

    for block in &function.blocks {
        for (index, &parameter) in (0_u32..).zip(&block.params) {
            parameter_indices[parameter] = Some(index);
        }
        for &inst in &block.insts {
            if has_effect(function, function.insts[inst].op, context) {
                insts.insert(inst.index());
                worklist.extend(&function.insts[inst].args);
            }
        }
        worklist.extend(block.terminator.operands());
        for edge in block.terminator.edges() {
            if !edge.args.is_empty() {
                incoming[edge.target].push(&edge.args);
            }
        }
    }

    while let Some(value) = worklist.pop() {
        let was_live = values.put(value.index());
        if was_live {
            continue;
        }
        match function.values[value] {
            ValueDef::Result(inst) if !insts.contains(inst.index()) => {
                insts.insert(inst.index());
                worklist.extend(&function.insts[inst].args);
            }
            ValueDef::Parameter(block) if let Some(index) = parameter_indices[value] => {
                worklist.extend(incoming[block].iter().map(|args| args[index as usize]));
            }
            _ => {}
        }
    }
    LiveCode { values, insts }
}
