//! Code hoisting: moves a computation that both arms of a branch make in front of the branch. Users
//! know the pass as `hoist-common`.
//!
//! One copy of the computation is saved. Its result then also dominates the code after the arms
//! have met, so that `simplify` can forward a load or a hash to there.
//!
//! ```text
//! before                      after this pass and `simplify`
//!   branch c, left, right       a = sload slot
//! left:                         branch c, left, right
//!   a = sload slot            left:
//!   jump join(a)                jump join(a)
//! right:                      right:
//!   b = sload slot              x = not a
//!   x = not b                   jump join(x)
//!   jump join(x)              join(y):
//! join(y):                      z = add y, a
//!   d = sload slot
//!   z = add y, d
//! ```
//!
//! Only the first block of each arm is searched, and only if the branch is the one way into it. An
//! instruction moves if it cannot fail, and its operands are defined before the branch or have moved
//! too. A load of a slot passes nothing that may write, and a hash of a slot passes nothing that
//! touches memory, since it overwrites scratch memory. Inner branches come first, so a computation
//! can rise through several.
//!
//! Needs: no unreachable block holds code.

use ferrosol_ir::{Block, Cfg, Function, Inst, Op, Spaces, Terminator, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{is_slot_hash, is_slot_load};
use crate::analysis::Replacements;
use crate::analysis::live_memory::touches_memory;
use crate::body::{AnalyzedBody, PassContext};

/// Hoists the common computations out of the arms of each branch of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &body.function;
    let expensive = function.placed_insts().filter(|inst| is_expensive(inst.op));
    if expensive.count() < 2 {
        return;
    }
    let cfg = Cfg::new(function);
    let mut replacements = Replacements::default();
    for &block in cfg.reverse_postorder.iter().rev() {
        let function = &body.function;
        let Terminator::Branch { edges, .. } = &function.blocks[block].terminator else {
            continue;
        };
        let arms = [edges[0].target, edges[1].target];
        if arms.iter().any(|&arm| cfg.predecessors(arm).len() != 1) {
            continue;
        }
        let pairs = find_common(function, arms, &replacements, context);
        if pairs
            .iter()
            .any(|pair| is_expensive(function.insts[pair.kept].op))
        {
            hoist(body, block, arms, &pairs, &mut replacements);
        }
    }
    replacements.apply(&mut body.function);
}

/// Whether an operation costs enough to be worth a word of the stack across the branch.
fn is_expensive(op: Op) -> bool {
    is_slot_load(op) || is_slot_hash(op)
}

/// Two instructions, one of each arm, that give the same result.
struct CommonPair {
    kept: Inst,
    dropped: Inst,
}

/// The instructions that can move out of both arms, in an order in which they can run.
fn find_common(
    function: &Function,
    arms: [Block; 2],
    replacements: &Replacements,
    context: &PassContext,
) -> Vec<CommonPair> {
    let operands = |inst: Inst| {
        let args = function.insts[inst].args.iter();
        args.map(|&arg| replacements.resolve(arg))
    };
    let mut in_first: FxHashMap<(Op, Values), Inst> = FxHashMap::default();
    for inst in movable_insts(function, arms[0], context) {
        in_first.insert((function.insts[inst].op, operands(inst).collect()), inst);
    }

    // A value of the one arm is never an operand in the other. So two instructions have the same
    // operands only if each of those comes from before the branch, or from an earlier pair.
    let mut twins: FxHashMap<Value, Value> = FxHashMap::default();
    let mut pairs = Vec::new();
    for dropped in movable_insts(function, arms[1], context) {
        let data = &function.insts[dropped];
        let args = operands(dropped).map(|arg| twins.get(&arg).copied().unwrap_or(arg));
        if let Some(kept) = in_first.remove(&(data.op, args.collect())) {
            twins.insert(data.result(), function.insts[kept].result());
            pairs.push(CommonPair { kept, dropped });
        }
    }
    pairs
}

/// The instructions of a block that could run at its start, if their operands were there.
fn movable_insts(function: &Function, block: Block, context: &PassContext) -> Vec<Inst> {
    let mut has_written = false;
    let mut has_used_memory = function.is_measured();
    let mut movable = Vec::new();
    for &inst in &function.blocks[block].insts {
        let data = &function.insts[inst];
        let can_move = match data.op {
            op if is_slot_load(op) => !has_written,
            op if is_slot_hash(op) => !has_used_memory,
            Op::Evm(opcode) => opcode.effects().is_pure(),
            _ => false,
        };
        if can_move && data.results.len() == 1 {
            movable.push(inst);
        }
        has_written |= !(Spaces::REVERT | Spaces::MEMORY).contains(context.effects(data.op).writes);
        has_used_memory |= touches_memory(data, context);
    }
    movable
}

fn hoist(
    body: &mut AnalyzedBody,
    block: Block,
    arms: [Block; 2],
    pairs: &[CommonPair],
    replacements: &mut Replacements,
) {
    body.is_stale = true;
    let function = &mut body.function;
    let mut moved = FxHashSet::default();
    for &CommonPair { kept, dropped } in pairs {
        // What was known about the value may have held only in its arm.
        let index = function.insts[kept].result().index();
        for facts in [&mut body.heap_pointers, &mut body.small_values] {
            if facts.contains(index) {
                facts.remove(index);
            }
        }
        moved.extend([kept, dropped]);
        function.blocks[block].insts.push(kept);
        replacements.insert(
            function.insts[dropped].result(),
            function.insts[kept].result(),
        );
    }
    for arm in arms {
        function.blocks[arm]
            .insts
            .retain(|inst| !moved.contains(inst));
    }
}
