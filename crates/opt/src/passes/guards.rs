//! Joins guards that fail alike and have only pure operations between them: `or` is cheaper than a jump.
//!
//! The earlier guard moves down to the later. What lies between runs even where it would have failed,
//! which nothing can see. Facts have been drawn from the guards by now, so this runs last.
//!
//! A stack trace names the line at which the guard's span starts, so both spans must start at the same place.

use ferrosol_ir::{Inst, InstData, Op, Opcode, Values};

use crate::body::{Body, Context};

/// More operations than this would bury the earlier condition on the stack.
const MAX_BETWEEN: usize = 4;

pub(crate) fn run(body: &mut Body, _: &Context) {
    let function = &mut body.function;
    for block in function.blocks.indices() {
        let mut kept: Vec<Inst> = Vec::with_capacity(function.blocks[block].insts.len());
        let mut open: Option<usize> = None;
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let op = function.insts[inst].op;
            if let Some(index) = open
                .filter(|&index| fail_alike(&function.insts[kept[index]], &function.insts[inst]))
            {
                let conditions =
                    [kept.remove(index), inst].map(|guard| function.insts[guard].args[0]);
                let either = function.add_inst(
                    Opcode::Or.into(),
                    Values::from_slice(&conditions),
                    1,
                    function.insts[inst].origin,
                );
                function.insts[inst].args[0] = function.insts[either].result();
                kept.push(either);
            }
            let is_near =
                |index: &usize| op.effects().is_pure() && kept.len() - index <= MAX_BETWEEN;
            open = if let Op::Guard(_) = op {
                Some(kept.len())
            } else {
                open.filter(is_near)
            };
            kept.push(inst);
        }
        function.blocks[block].insts = kept;
    }
}

fn fail_alike(guard: &InstData, other: &InstData) -> bool {
    let start = |inst: &InstData| (inst.origin.span.file, inst.origin.span.start);
    guard.op == other.op && start(guard) == start(other)
}
