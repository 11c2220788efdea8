//! Keeps a slot that every round writes on the stack, and stores it once after the loop.
//!
//! Nothing else in the loop may see the slot or end the call. Every way out either comes after a store, so
//! that a static call still fails, or reverts without looking at the state.

use ferrosol_ir::{Block, Cfg, Inst, InstData, Op, Opcode, Spaces, Value};

use super::{Loop, append, split_edge};
use crate::analysis::ssa::Updater;
use crate::analysis::{Replacements, storage};
use crate::body::{Body, Context};

const MOST_PROMOTED: usize = 3;

pub(super) fn run(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    for _ in 0..MOST_PROMOTED {
        let function = &body.function;
        let stores = found.insts(function).filter(|&(block, inst)| {
            let inst = &function.insts[inst];
            matches!(inst.op, Op::Evm(Opcode::SStore | Opcode::TStore))
                && found.is_invariant(inst.args[0])
                && found.runs_every_round(block)
        });
        let Some((store, exits)) = stores
            .take(MOST_PROMOTED)
            .find_map(|(block, inst)| Some((inst, exits_to_store_on(body, found, block, inst, context)?)))
        else {
            break;
        };
        promote(body, found, store, &exits);
        match Loop::around(&mut body.function, found.latch, context) {
            Some(anew) => *found = anew,
            None => return true,
        }
    }
    false
}

/// `None` if the store cannot move.
fn exits_to_store_on(
    body: &Body,
    found: &Loop,
    home: Block,
    store: Inst,
    context: &Context,
) -> Option<Vec<(Block, Block)>> {
    let (function, store) = (&body.function, &body.function.insts[store]);
    let (space, slot) = (store.op.effects().writes, store.args[0]);
    let is_in_the_way = |inst: &InstData| {
        let effects = context.effects(inst.op);
        let is_access = matches!(inst.op, Op::Evm(Opcode::SLoad | Opcode::SStore | Opcode::TLoad | Opcode::TStore));
        effects.writes.intersects(Spaces::EXIT | Spaces::METER)
            || (effects.reads | effects.writes).contains(space)
                && !(is_access && (inst.args[0] == slot || !storage::may_alias(function, inst.args[0], slot)))
    };
    if found.insts(function).any(|(_, inst)| is_in_the_way(&function.insts[inst])) {
        return None;
    }
    let is_blind = |target: Block| {
        let data = &function.blocks[target];
        let looks = |inst: &InstData| {
            context.effects(inst.op).reads.intersects(Spaces::STATE)
                || context.effects(inst.op).writes.contains(Spaces::EXIT)
        };
        data.terminator == ferrosol_ir::Terminator::Unreachable && !function.block_insts(target).any(looks)
    };
    let exits: Vec<_> = found.exits(function).filter(|exit| !is_blind(exit.1)).collect();
    (exits.len() <= 2 && exits.iter().all(|exit| found.dominators.dominates(home, exit.0))).then_some(exits)
}

fn promote(body: &mut Body, found: &Loop, store: Inst, exits: &[(Block, Block)]) {
    let function = &mut body.function;
    let InstData { op, ref args, origin, .. } = function.insts[store];
    let (slot, load) = (args[0], Op::Evm(if op == Op::Evm(Opcode::SStore) { Opcode::SLoad } else { Opcode::TLoad }));
    let accesses: Vec<(Block, Inst)> = found
        .insts(function)
        .filter(|it| [op, load].contains(&function.insts[it.1].op) && function.insts[it.1].args[0] == slot)
        .collect();
    let ways_out: Vec<Block> = exits.iter().map(|&(from, to)| split_edge(function, from, to)).collect();
    let first = append(function, found.before, load, &[slot], origin);
    let stored = accesses.iter().filter_map(|&(block, inst)| Some((block, *function.insts[inst].args.get(1)?)));
    let cfg = Cfg::new(function);
    let mut updater = Updater::new(&cfg, [(found.before, function.insts[first].result())].into_iter().chain(stored));
    let (mut replacements, mut latest): (_, Option<(Block, Value)>) = (Replacements::default(), None);
    for (block, inst) in accesses {
        if let Some(&value) = function.insts[inst].args.get(1) {
            latest = Some((block, value));
        } else {
            let value = latest.filter(|it| it.0 == block).map_or_else(|| updater.at_start(function, block), |it| it.1);
            replacements.insert(function.insts[inst].result(), value);
        }
        function.blocks[block].insts.retain(|&other| other != inst);
    }
    for block in ways_out {
        let value = updater.at_end(function, block);
        append(function, block, op, &[slot, value], origin);
    }
    replacements.apply(function);
    body.stale = true;
}
