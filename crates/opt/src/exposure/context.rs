//! Makes the proof context-sensitive, by inlining callees into a throwaway copy of their caller.

use ferrosol_ir::tuning::analysis::MAX_INLINED_FOR_PROOF;
use ferrosol_ir::{Block, FuncId, Function, Op, Terminator};
use oxc_index::IndexVec;

use super::proof::{BoundsResult, require};
use crate::analysis::Replacements;
use crate::passes::copy::inline_call;
use crate::passes::simplify_cfg::simplify_cfg;

/// A simplified copy of a function, in which every call to a callee that `needs_context` has been
/// inlined, transitively. Fails if the copy grows too large.
pub(super) fn inline_callees(
    function: &Function,
    functions: &IndexVec<FuncId, Function>,
    needs_context: impl Fn(FuncId) -> bool,
) -> BoundsResult<Function> {
    let mut copy = function.clone();
    let mut replacements = Replacements::default();

    // Inlining appends blocks, so this loop also reaches the inlined code and the rest of a block
    // that was split at a call.
    let mut block = Block::ENTRY;
    while block < copy.blocks.len() {
        if let Some((index, callee)) = find_call(&copy, block, &needs_context) {
            require(copy.insts.len() <= function.insts.len() + MAX_INLINED_FOR_PROOF)?;
            split_and_inline(
                &mut copy,
                block,
                index,
                &functions[callee],
                &mut replacements,
            );
        }
        block += 1;
    }
    remove_debug_values(&mut copy, &mut replacements);
    replacements.apply(&mut copy);

    truncate_after_no_return_calls(&mut copy, functions);
    simplify_cfg(&mut copy, true);
    Ok(copy)
}

/// Removes the copies that keep variables visible to a debugger. The proof knows an array by the
/// value of its reference, and would take a copy for another array.
fn remove_debug_values(function: &mut Function, replacements: &mut Replacements) {
    for block in &mut function.blocks {
        block.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            if let Op::DebugValue(_) = inst.op {
                replacements.insert(inst.result(), inst.args[0]);
            }
            !matches!(inst.op, Op::DebugValue(_) | Op::DebugEnd(_))
        });
    }
}

/// The position and the target of the first call in a block whose target satisfies a predicate.
fn find_call(
    function: &Function,
    block: Block,
    predicate: impl Fn(FuncId) -> bool,
) -> Option<(usize, FuncId)> {
    for (index, inst) in function.block_insts(block).enumerate() {
        if let Op::Call(callee) = inst.op
            && predicate(callee)
        {
            return Some((index, callee));
        }
    }
    None
}

/// Replaces the call at `index` by the callee's code. The rest of the block moves to a new block.
fn split_and_inline(
    caller: &mut Function,
    block: Block,
    index: usize,
    callee: &Function,
    replacements: &mut Replacements,
) {
    let data = &mut caller.blocks[block];
    let rest = data.insts.split_off(index + 1);
    let terminator = std::mem::take(&mut data.terminator);
    let call = data.insts.remove(index);

    let (exit, _) = inline_call(caller, block, call, callee, replacements);
    caller.blocks[exit].insts = rest;
    caller.blocks[exit].terminator = terminator;
}

/// Ends each block at a call that never returns. After `if (i >= n) fail();`, only the path on
/// which `i < n` then goes on.
fn truncate_after_no_return_calls(function: &mut Function, functions: &IndexVec<FuncId, Function>) {
    for block in function.blocks.indices() {
        if let Some((index, _)) = find_call(function, block, |id| !functions[id].can_return()) {
            function.blocks[block].insts.truncate(index + 1);
            function.blocks[block].terminator = Terminator::Unreachable;
        }
    }
}
