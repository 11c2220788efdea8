//! Replaces calls by the code of their callees, where the cost model says that pays.
//!
//! A function that is called once always moves to its call. Any other is copied if the gas that a
//! call takes outweighs the bytes, within a budget for the caller's growth. Calls within copied code
//! are considered in turn. No function on a cycle is inlined, so this ends.

use ferrosol_ir::{Block, Edge, FuncId, Function, Inlining, InstData, Op, Terminator};
use oxc_index::IndexVec;

use super::copy::splice;
use crate::analysis::Replacements;
use crate::analysis::size::{CALL_BYTES, CALL_GAS, FRAME_BYTES};
use crate::body::{Body, Context};

/// A caller may grow by this many bytes, and by its own size, through copies.
const GROWTH_BYTES: f32 = 600.0;
/// What one constant argument is expected to save of a callee's bytes, by folding.
const FOLDING_SHARE: f32 = 0.15;
/// What moving one argument or result takes.
const OPERAND_GAS: f32 = 3.0;

/// Which calls to inline.
pub(crate) enum Policy<'p> {
    /// Those that are no smaller than their callee, which holds for any caller.
    Shrinking,
    /// All that are offered.
    All,
    /// Those that pay.
    ByCost(&'p mut Ledger),
}

/// What inlining in one object keeps up to date.
pub(crate) struct Ledger {
    /// The number of calls to each function.
    pub counts: IndexVec<FuncId, u32>,
    /// The bytes that copies may still add to the object.
    pub budget: f32,
}

/// `callees` gives the code of each function that may be inlined.
pub(crate) fn run<'f>(
    body: &mut Body,
    context: &Context,
    callees: impl Fn(FuncId) -> Option<&'f Function>,
    mut policy: Policy,
) {
    let function = &mut body.function;
    let candidate =
        |inst: &InstData| if let Op::Call(id) = inst.op { callees(id).map(|callee| (id, callee)) } else { None };
    let could_shrink = |(id, callee): (FuncId, &Function)| shrinks(callee, context.summaries[id].bytes);
    if !function.placed_insts().filter_map(candidate).any(|it| !matches!(policy, Policy::Shrinking) || could_shrink(it))
    {
        return;
    }
    let frequencies = |function: &Function| match function.blocks.len() {
        1 if function.can_return() => oxc_index::index_vec![1.0],
        _ => context.block_frequencies(function),
    };
    let mut pending: Vec<(Block, f32)> = frequencies(function)
        .into_iter_enumerated()
        .map(|(block, share)| (block, share * function.frequency))
        .collect();
    let mut budget = GROWTH_BYTES + function.insts.len() as f32;
    let mut replacements = Replacements::default();
    while let Some((mut block, frequency)) = pending.pop() {
        if !function.block_insts(block).any(|inst| candidate(inst).is_some()) {
            continue;
        }
        let data = &mut function.blocks[block];
        let (insts, terminator, origin) =
            (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator), data.origin);
        for inst in insts {
            let call = &function.insts[inst];
            let chosen = candidate(call).filter(|&(id, callee)| {
                let bytes = context.summaries[id].bytes;
                let Policy::ByCost(Ledger { counts, budget: shared_budget }) = &mut policy else {
                    return matches!(policy, Policy::All) || shrinks(callee, bytes);
                };
                if counts[id] != 1 && !shrinks(callee, bytes) {
                    let growth = bytes - call_bytes(callee);
                    if growth > budget.min(*shared_budget)
                        || !is_worth_a_copy(function, call, (bytes, counts[id]), frequency, context)
                    {
                        return false;
                    }
                    (budget, *shared_budget) = (budget - growth, *shared_budget - growth);
                }
                counts[id] -= 1;
                if counts[id] > 0 {
                    callee.callees().for_each(|inner| counts[inner] += 1);
                }
                true
            });
            let Some((_, callee)) = chosen else {
                function.blocks[block].insts.push(inst);
                continue;
            };
            let InstData { args, results, origin, .. } = call.clone();
            let (entry, exit) = (function.add_block(0), function.add_block(results.len()));
            function.blocks[block].terminator = Terminator::Jump(Edge::new(entry, &[]));
            results
                .iter()
                .zip(&function.blocks[exit].params)
                .for_each(|(result, &parameter)| replacements.insert(result, parameter));
            let copied = splice(function, callee, [entry, exit], &args, origin);
            if matches!(policy, Policy::ByCost(_)) && callee.callees().next().is_some() {
                let shares = frequencies(callee);
                pending.extend(copied.blocks.iter().map(|&(old, new)| (new, frequency * shares[old])));
            }
            (block, body.stale) = (exit, true);
        }
        (function.blocks[block].terminator, function.blocks[block].origin) = (terminator, origin);
    }
    replacements.apply(function);
}

fn call_bytes(callee: &Function) -> f32 {
    (if callee.can_return() { CALL_BYTES } else { CALL_BYTES / 2.0 })
        + 0.7 * (callee.parameters().len() + callee.result_count) as f32
}

fn shrinks(callee: &Function, bytes: f32) -> bool {
    callee.attributes.inlining == Inlining::Always || bytes <= call_bytes(callee)
}

fn is_worth_a_copy(
    caller: &Function,
    call: &InstData,
    (bytes, count): (f32, u32),
    frequency: f32,
    context: &Context,
) -> bool {
    let Op::Call(callee) = call.op else { return false };
    let constants = call.args.iter().filter(|&&arg| caller.is_constant(arg)).count();
    let (call_bytes, call_gas) =
        if context.summaries[callee].returns { (CALL_BYTES, CALL_GAS) } else { (CALL_BYTES / 2.0, CALL_GAS / 2.5) };
    // Each call bears its share of the function that stays behind.
    let growth =
        bytes * (1.0 - FOLDING_SHARE).powi(constants.min(2) as i32) - call_bytes - (bytes + FRAME_BYTES) / count as f32;
    let saved = call_gas + OPERAND_GAS * (call.args.len() + call.results.len()) as f32;
    context.model.price(growth, -saved, frequency) < 0.0
}
