//! Removes a store to storage if every path from it stores to the same slot, or reverts, before anything could read it.

use ferrosol_ir::cost::reverting_blocks;
use ferrosol_ir::{Block, Cfg, InstData, Op, Opcode, Spaces, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::analysis::storage;
use crate::body::{Body, Context};

/// The most overwritten slots that are remembered at once.
const CAPACITY: usize = 16;

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    if !function.placed_insts().any(|inst| matches!(inst.op, Op::Evm(Opcode::SStore | Opcode::TStore))) {
        return;
    }
    let cfg = &Cfg::new(function);
    type Slots = SmallVec<[(Spaces, Value); 4]>;
    let never_reads = |callee: ferrosol_ir::FuncId| {
        context.summaries[callee].always_reverts() && !context.summaries[callee].effects.reads.intersects(Spaces::STATE)
    };
    let reverting = reverting_blocks(function, cfg, never_reads);
    let mut at_start: IndexVec<Block, Slots> = index_vec![Slots::new(); function.blocks.len()];
    let mut is_blind = index_vec![false; function.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let edges = function.blocks[block].terminator.edges();
        let mut ways = edges.iter().filter(|edge| !is_blind[edge.target]).map(|edge| &at_start[edge.target]);
        let first = ways.next().cloned().unwrap_or_default();
        let mut overwritten: Slots =
            first.into_iter().filter(|slot| ways.clone().all(|way| way.contains(slot))).collect();
        // Whether all that follows reverts without a look at the state.
        let mut blind = reverting[block]
            && edges.iter().all(|edge| is_blind[edge.target])
            && !matches!(function.blocks[block].terminator, Terminator::Return(_));

        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&id| {
            let InstData { op, ref args, .. } = function.insts[id];
            let effects = context.effects(op);
            blind &= !effects.reads.intersects(Spaces::STATE) && !effects.writes.contains(Spaces::EXIT);
            match op {
                Op::Evm(Opcode::SStore | Opcode::TStore)
                    if blind || overwritten.contains(&(effects.writes, args[0])) =>
                {
                    return false;
                }
                Op::Evm(Opcode::SStore | Opcode::TStore) => {
                    overwritten.extend((overwritten.len() < CAPACITY).then_some((effects.writes, args[0])))
                }
                Op::Evm(Opcode::SLoad | Opcode::TLoad) => {
                    overwritten.retain(|&mut (space, slot)| {
                        space != effects.reads || !storage::may_alias(function, slot, args[0])
                    });
                }
                _ if effects.writes.intersects(Spaces::EXIT | Spaces::METER) => overwritten.clear(),
                _ => overwritten.retain(|(space, _)| !effects.reads.contains(*space)),
            }
            true
        });
        insts.reverse();
        function.blocks[block].insts = insts;
        (at_start[block], is_blind[block]) = (overwritten, blind);
    }
}
