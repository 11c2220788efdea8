//! Joins neighbouring guards that fail in the same way, since an `or` is cheaper than a jump. Users
//! know the pass as `join-guards`.
//!
//! The earlier guard moves down to the later one. The operations between them then run even when
//! the earlier guard fails, so they must be pure. Other passes take a guard's condition as a fact
//! about the code after it, so this pass runs after them all.
//!
//! Needs: the function is at the word level.

use ferrosol_ir::tuning::passes::join_guards::MAX_INSTS_BETWEEN;
use ferrosol_ir::{Block, Function, Inst, InstData, Op, Opcode};

use super::edit::create_inst;
use crate::body::{AnalyzedBody, PassContext};

/// Joins the guards within each block of a function.
pub(crate) fn run(body: &mut AnalyzedBody, _: &PassContext) {
    for block in body.function.blocks.indices() {
        join_in_block(&mut body.function, block);
    }
}

fn join_in_block(function: &mut Function, block: Block) {
    let insts = std::mem::take(&mut function.blocks[block].insts);
    let mut rebuilt: Vec<Inst> = Vec::with_capacity(insts.len());
    // The position in `rebuilt` of a guard that could still move down to here.
    let mut movable_guard: Option<usize> = None;
    for inst in insts {
        if let Some(position) = movable_guard
            && fails_alike(&function.insts[rebuilt[position]], &function.insts[inst])
        {
            let earlier = rebuilt.remove(position);
            let conditions = [
                function.insts[earlier].args[0],
                function.insts[inst].args[0],
            ];
            let either = create_inst(
                function,
                Opcode::Or,
                &conditions,
                function.insts[inst].origin,
            );
            function.insts[inst].args[0] = function.insts[either].result();
            rebuilt.push(either);
        }

        let op = function.insts[inst].op;
        if let Op::Guard(_) = op {
            movable_guard = Some(rebuilt.len());
        } else if let Some(position) = movable_guard
            && (!op.effects().is_pure() || rebuilt.len() - position > MAX_INSTS_BETWEEN)
        {
            movable_guard = None;
        }
        rebuilt.push(inst);
    }
    function.blocks[block].insts = rebuilt;
}

/// Whether `other` is a guard with the same revert data and the same stack trace. A trace names the
/// line on which the guard's span starts.
fn fails_alike(guard: &InstData, other: &InstData) -> bool {
    let span = guard.origin.span;
    let other_span = other.origin.span;
    guard.op == other.op && span.file == other_span.file && span.start == other_span.start
}
