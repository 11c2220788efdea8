//! Moves a pure instruction down to the one block that uses its result, so that other paths neither
//! compute the value nor carry it.
//!
//! It never moves into a loop. Unless that block only reverts, it has at most one operand that is no constant,
//! so that the stack gets no taller.

use ferrosol_ir::{Block, Cfg, Loops, Op, Value};
use oxc_index::{IndexVec, index_vec};

use crate::body::{Body, Context};

#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    Within(Block),
    Several,
}

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    if function.blocks.len() == 1 {
        return;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let reverting = context.reverting_blocks(function, &cfg);
    let mut users: IndexVec<Value, Users> = index_vec![Users::None; function.values.len()];
    let note = |users: &mut IndexVec<Value, Users>, value: Value, block: Block| {
        users[value] = if users[value] == Users::None || users[value] == Users::Within(block) {
            Users::Within(block)
        } else {
            Users::Several
        };
    };
    let mut arriving = index_vec![Vec::new(); function.blocks.len()];
    for &block in cfg.order.iter().rev() {
        for value in function.blocks[block].terminator.uses() {
            note(&mut users, value, block);
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&id| {
            let inst = &function.insts[id];
            // The hash of a slot passes through scratch, where other code may be keeping something.
            let can_move =
                inst.op.effects().is_pure() && !matches!(inst.op, Op::MappingSlot | Op::DataSlot);
            let is_light = || {
                inst.args
                    .iter()
                    .filter(|&&arg| !function.is_constant(arg))
                    .count()
                    <= 1
            };
            let is_outside_loops = |target: Block| {
                loops
                    .around(target)
                    .next()
                    .is_none_or(|header| loops.contains(header, block))
            };
            let home = match can_move.then(|| users[inst.result()]) {
                Some(Users::Within(target))
                    if is_outside_loops(target) && (reverting[target] || is_light()) =>
                {
                    target
                }
                _ => block,
            };
            for &arg in inst.args.iter() {
                note(&mut users, arg, home);
            }
            arriving[home].extend((home != block).then_some(id));
            home == block
        });
        insts.reverse();
        function.blocks[block].insts = insts;
    }
    for (data, arriving) in function.blocks.iter_mut().zip(arriving) {
        data.insts.splice(0..0, arriving.into_iter().rev());
    }
}
