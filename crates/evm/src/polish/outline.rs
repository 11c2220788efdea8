//! Keeps one copy of a long push that several places need, and has the colder of them call it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::reachable;
use crate::asm::{Block, Code, Exit, Instr, Item, Label};
use crate::{MapEntry, Options};
use ferrosol_ir::Opcode;

/// Two pushes of labels, the jump and the label to come back to.
const CALL_BYTES: f32 = 7.0;
/// That, and the way back.
const CALL_GAS: f32 = 27.0;
/// The shared copy's label, swap and jump.
const FRAME_BYTES: f32 = 3.0;

pub(super) fn run(code: &mut Code, options: &Options) {
    let mut uses: IndexMap<Instr, Vec<(Label, usize, f32)>, FxBuildHasher> = IndexMap::default();
    for label in reachable(code) {
        let block = &code.blocks[label];
        for (index, item) in block.items.iter().enumerate().filter(|(_, item)| {
            matches!(
                item.instr,
                Instr::PushWord(_) | Instr::LoadImmutable(_) | Instr::LinkSymbol(_)
            )
        }) {
            let gain = -options.cost.price(
                CALL_BYTES - code.size_of(item.instr) as f32,
                CALL_GAS,
                block.frequency,
            );
            if gain > 0.0 {
                uses.entry(item.instr)
                    .or_default()
                    .push((label, index, gain));
            }
        }
    }
    let mut calls: Vec<(Label, usize, Label)> = Vec::new();
    for (instr, uses) in uses {
        if uses.iter().map(|it| it.2).sum::<f32>()
            > options
                .cost
                .price(code.size_of(instr) as f32 + FRAME_BYTES, 0.0, 0.0)
        {
            let items = [instr, Instr::Swap(1), Instr::Op(Opcode::Jump)]
                .map(|instr| Item {
                    instr,
                    origin: MapEntry::NONE,
                })
                .to_vec();
            let shared = code
                .blocks
                .push(Block::new(items, Exit::None, MapEntry::NONE, 0.0));
            calls.extend(
                uses.into_iter()
                    .map(|(label, index, _)| (label, index, shared)),
            );
        }
    }
    calls.sort_unstable();
    for (label, index, shared) in calls.into_iter().rev() {
        let after = code.blocks.next_idx();
        let block = &mut code.blocks[label];
        let rest = block.split_off(index + 1);
        block.items[index].instr = Instr::PushLabel(after);
        (block.exit, block.origin) = (Exit::Goto(shared), block.items[index].origin);
        code.blocks.push(rest);
    }
}
