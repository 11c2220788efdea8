//! Replaces calls by the code of their callees, where the cost model says that pays.
//!
//! A function that is called once always moves to its call. Any other is copied if the gas that a
//! call takes outweighs the bytes, within a budget for the caller's growth. Calls within copied code
//! are considered in turn. No function on a cycle is inlined, so this ends.

use std::fmt;

use ferrosol_ir::{Block, Cfg, FuncId, Function, Inlining, Inst, InstData, Op};
use oxc_index::IndexVec;

use super::copy::inline_call;
use super::scalars;
use crate::analysis::Replacements;
use crate::analysis::evaluate::{self, Residue};
use crate::analysis::size::{CALL_BYTES, CALL_GAS, FRAME_BYTES, constant_bytes};
use crate::body::{Body, Context};
use crate::journal::{Decision, size_change};
use crate::pipeline::SPECIALIZE;

/// A caller may grow by this many bytes, and by its own size, through copies.
const GROWTH_BYTES: f32 = 600.0;
/// With more values on the stack, some are likely to be out of reach, unless the callee needs only a few.
const MAX_HEIGHT: usize = 13;
const MODEST_NEED: usize = 3;
/// A larger callee is not examined for what constant arguments would fold.
const MAX_EXAMINED: usize = 500;
/// What each word of an object takes to store and load, which is saved if the object can be split.
const WORD_BYTES: f32 = 9.0;
const WORD_GAS: f32 = 30.0;
/// What moving one argument or result takes.
const OPERAND_GAS: f32 = 3.0;

/// Which calls to inline.
pub(crate) enum Policy<'p> {
    /// Those that are no smaller than their callee, which holds for any caller.
    Shrinking,
    /// All that are offered.
    All,
    /// Those that pay, and that leave room on the stack of the caller, which has this id.
    ByCost(&'p mut Ledger, FuncId),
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
    let candidate = |inst: &InstData| {
        if let Op::Call(id) = inst.op {
            callees(id).map(|callee| (id, callee))
        } else {
            None
        }
    };
    let could_shrink =
        |(id, callee): (FuncId, &Function)| shrinks(callee, context.summaries[id].bytes);
    if !function
        .placed_insts()
        .filter_map(candidate)
        .any(|it| !matches!(policy, Policy::Shrinking) || could_shrink(it))
    {
        return;
    }
    let frequencies = |function: &Function| match function.blocks.len() {
        1 if function.can_return() => oxc_index::index_vec![1.0],
        _ => context.block_frequencies(function),
    };
    let waiting = |id: FuncId, block: Block| {
        context.summaries[id]
            .pressure
            .as_ref()
            .and_then(|it| it.across_calls.get(block))
            .map_or(0, |&count| usize::from(count))
    };
    let own = |block: Block| {
        if let Policy::ByCost(_, id) = policy {
            waiting(id, block)
        } else {
            0
        }
    };
    // Each block with its frequency, and the values that wait across its calls.
    let mut pending: Vec<(Block, f32, usize)> = frequencies(function)
        .into_iter_enumerated()
        .map(|(block, share)| (block, share * function.frequency, own(block)))
        .collect();
    let mut budget = GROWTH_BYTES + function.insts.len() as f32;
    let object_words =
        |inst: &InstData| candidate(inst).and_then(|(id, _)| context.summaries[id].object_words);
    let splittable: Vec<Inst> = match policy {
        Policy::ByCost(..)
            if function
                .placed_insts()
                .any(|inst| object_words(inst).is_some()) =>
        {
            scalars::accesses(function, &Cfg::new(function), object_words)
                .into_iter()
                .map(|object| object.1)
                .collect()
        }
        _ => Vec::new(),
    };
    let mut replacements = Replacements::default();
    while let Some((mut block, frequency, height)) = pending.pop() {
        if !function
            .block_insts(block)
            .any(|inst| candidate(inst).is_some())
        {
            continue;
        }
        let data = &mut function.blocks[block];
        let insts = std::mem::take(&mut data.insts);
        let terminator = std::mem::take(&mut data.terminator);
        let origin = data.origin;
        for inst in insts {
            let call = &function.insts[inst];
            let chosen = candidate(call).filter(|&(id, callee)| {
                let bytes = context.summaries[id].bytes;
                let decide = |is_inlined: bool, reason: fmt::Arguments| {
                    // The compiler's own routines would bury the user's functions.
                    if !callee.span.is_none() {
                        context.decide(is_inlined, || {
                            let not = if is_inlined { "" } else { "not " };
                            let text = format!("`{}` is {not}inlined: {reason}.", callee.name);
                            Decision::new(function, call.origin, "inlining", text)
                        });
                    }
                    is_inlined
                };
                let is_small = || match callee.attributes.inlining {
                    Inlining::Always => decide(true, format_args!("it is marked `@custom:inline always`")),
                    _ => decide(true, format_args!("it is no larger than the call")),
                };
                let Policy::ByCost(Ledger { counts, budget: shared_budget }, _) = &mut policy else {
                    return matches!(policy, Policy::All) || shrinks(callee, bytes) && is_small();
                };
                let needed = context.summaries[id].pressure.as_ref().map_or(0, |it| it.most);
                let most_height = if context.settings.spares_stack { 0 } else { MAX_HEIGHT };
                if shrinks(callee, bytes) {
                    is_small();
                } else if height + needed > most_height && needed > MODEST_NEED {
                    return decide(false, format_args!("its {needed} values would crowd the {height} on the stack"));
                } else if counts[id] == 1 {
                    decide(true, format_args!("no other call to it is left, so its code moves here"));
                } else {
                    let mut copy = residue(function, call, callee, bytes, context);
                    let words = object_words(call).filter(|_| splittable.contains(&inst)).unwrap_or(0) as f32;
                    (copy.bytes, copy.gas_saved) = (copy.bytes - WORD_BYTES * words, copy.gas_saved + WORD_GAS * words);
                    let constants = call.args.iter().filter_map(|&arg| function.as_constant(arg));
                    let growth = copy.bytes
                        - call_bytes(callee)
                        - constants.map(|&word| constant_bytes(word) - 1.0).sum::<f32>();
                    // Each call bears its share of the function that stays behind.
                    let added = growth - (bytes + FRAME_BYTES) / counts[id] as f32;
let saved = call_gas(callee) + copy.gas_saved;
                    if growth > budget.min(*shared_budget) {
                        return decide(false, format_args!("{growth:.0} more bytes are past the budget for growth"));
                    }
                    let size = size_change(added);
                    let reason = format_args!(
                        "a copy {size} and saves {saved:.0} gas each time, at an estimated frequency of {frequency:.2}"
                    );
                    if !decide(context.model.price(added, -saved, frequency) < 0.0, reason) {
                        return false;
                    }
                    (budget, *shared_budget) = (budget - growth, *shared_budget - growth);
                }
                counts[id] -= 1;
                if counts[id] > 0 {
                    for inner in callee.callees() { counts[inner] += 1; }
                }
                true
            });
            let Some((id, callee)) = chosen else {
                function.blocks[block].insts.push(inst);
                continue;
            };
            let (exit, copied) = inline_call(function, block, inst, callee, &mut replacements);
            let may_hold_candidates = matches!(policy, Policy::ByCost(..))
                || callee.attributes.inlining == Inlining::Always;
            if may_hold_candidates && callee.callees().next().is_some() {
                let shares = frequencies(callee);
                pending.extend(
                    copied.blocks.iter().map(|&(old, new)| {
                        (new, frequency * shares[old], height + waiting(id, old))
                    }),
                );
            }
            (block, body.stale) = (exit, true);
        }
        (
            function.blocks[block].terminator,
            function.blocks[block].origin,
        ) = (terminator, origin);
    }
    replacements.apply(function);
}

fn call_bytes(callee: &Function) -> f32 {
    (if callee.can_return() {
        CALL_BYTES
    } else {
        CALL_BYTES / 2.0
    }) + 0.7 * (callee.parameters().len() + callee.result_count) as f32
}

fn shrinks(callee: &Function, bytes: f32) -> bool {
    callee.attributes.inlining == Inlining::Always || bytes <= call_bytes(callee)
}

fn call_gas(callee: &Function) -> f32 {
    (if callee.can_return() {
        CALL_GAS
    } else {
        CALL_GAS / 2.5
    }) + OPERAND_GAS * (callee.parameters().len() + callee.result_count) as f32
}

/// What a copy of a callee of so many `bytes` comes to.
fn residue(
    caller: &Function,
    call: &InstData,
    callee: &Function,
    bytes: f32,
    context: &Context,
) -> Residue {
    let folds = context.settings.passes.includes(SPECIALIZE)
        && !callee.attributes.never_specialize
        && callee.insts.len() <= MAX_EXAMINED;
    if folds && call.args.iter().any(|&arg| caller.is_constant(arg)) {
        evaluate::residue(
            callee,
            call.args
                .iter()
                .map(|&arg| caller.as_constant(arg).copied()),
        )
    } else {
        Residue {
            bytes,
            gas_saved: 0.0,
        }
    }
}
