//! Scalar promotion: keeps a slot that every iteration writes on the stack, and stores it once after the loop.
//!
//! Nothing else in the loop may see the slot or end the call. Every exit either comes after the store, and gets a
//! store of its own, or reverts without reading the state.
//!
//! A static call fails at the first store, so delaying that one must not let the loop run on to a revert with data
//! (see [`static_calls`]). Where it could, the first iteration is peeled. Its store stays where it is, and frees the rest.

use ferrosol_ir::{
    Block, Cfg, Function, Inst, InstData, Op, Opcode, Spaces, Terminator, Timeline, Value,
};

use super::{Loop, append, duplicate, split_edge};
use crate::analysis::ssa::Updater;
use crate::analysis::static_calls::{self, PriorWrites};
use crate::analysis::{Replacements, size, storage};
use crate::body::{Body, Context};

/// Each promoted slot stays on the stack through the loop.
const MAX_PROMOTED: usize = 3;
/// Each exit gets a copy of the store.
const MAX_EXITS: usize = 2;
/// The largest loop whose first iteration is peeled.
const MAX_PEELED_BYTES: f32 = 200.0;
/// What a load and a store take in each of a few iterations after the first two.
const SAVED_GAS: f32 = 600.0;

/// A store that could be delayed until the loop ends.
struct Candidate {
    store: Inst,
    /// The edges on which the slot must then be stored.
    exits: Vec<(Block, Block)>,
    /// Whether a static call would still fail as it did.
    keeps_static_failure: bool,
}

/// Peels the first iteration if only static calls keep a store in the loop, and the gas is worth the bytes.
pub(super) fn peel_first_store(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    let function = &mut body.function;
    if candidates(function, found, context)
        .iter()
        .all(|candidate| candidate.keeps_static_failure)
    {
        return false;
    }
    let bytes: f32 = found
        .blocks
        .iter()
        .map(|&block| size::block_bytes(function, block))
        .sum();
    if bytes > MAX_PEELED_BYTES || context.model.price(bytes, -SAVED_GAS, found.frequency) >= 0.0 {
        return false;
    }
    duplicate::peel(function, found.before, &found.blocks, 1, found.header());
    body.stale = true;
    true
}

pub(super) fn run(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    for _ in 0..MAX_PROMOTED {
        let candidates = candidates(&body.function, found, context);
        let Some(chosen) = candidates
            .iter()
            .find(|candidate| candidate.keeps_static_failure)
        else {
            break;
        };
        promote(body, found, chosen.store, &chosen.exits);
        match Loop::around(&mut body.function, found.latch, context) {
            Some(anew) => *found = anew,
            None => return true,
        }
    }
    false
}

fn candidates(function: &Function, found: &Loop, context: &Context) -> Vec<Candidate> {
    let is_invariant_store = |&(block, inst): &(Block, Inst)| {
        let inst = &function.insts[inst];
        matches!(inst.op, Op::Evm(Opcode::SStore | Opcode::TStore))
            && found.is_invariant(inst.args[0])
            && found.runs_every_round(block)
    };
    let stores = found
        .insts(function)
        .filter(is_invariant_store)
        .take(MAX_PROMOTED);
    stores
        .filter_map(|(block, store)| candidate(function, found, block, store, context))
        .collect()
}

/// `None` if the store, which is in the block `home`, cannot move.
fn candidate(
    function: &Function,
    found: &Loop,
    home: Block,
    store: Inst,
    context: &Context,
) -> Option<Candidate> {
    if found
        .insts(function)
        .any(|(_, inst)| is_in_the_way(function, inst, store, context))
    {
        return None;
    }
    let (reverting_exits, exits): (Vec<_>, Vec<_>) = found
        .exits(function)
        .partition(|&(_, target)| discards_state(function, target, context));
    if exits.len() > MAX_EXITS
        || !exits
            .iter()
            .all(|&(source, _)| found.dominators.dominates(home, source))
    {
        return None;
    }

    // These blocks can run between the first store and the one that takes its place.
    let passed = found
        .blocks
        .iter()
        .copied()
        .chain(reverting_exits.iter().map(|&(_, target)| target));
    let may_end_visibly = passed
        .flat_map(|block| function.block_insts(block))
        .any(|inst| static_calls::may_end_visibly(inst.op, context));
    let keeps_static_failure =
        !may_end_visibly || PriorWrites::new(function, &found.cfg).precede(store);
    Some(Candidate {
        store,
        exits,
        keeps_static_failure,
    })
}

/// Whether `inst` needs the slot of `store` to be up to date, other than as a plain access to that very slot.
fn is_in_the_way(function: &Function, inst: Inst, store: Inst, context: &Context) -> bool {
    let inst = &function.insts[inst];
    let store = &function.insts[store];
    let effects = context.effects(inst.op);
    if effects.writes.intersects(Spaces::EXIT | Spaces::METER) {
        return true;
    }
    if !(effects.reads | effects.writes).contains(store.op.effects().writes) {
        return false;
    }
    let is_access = matches!(
        inst.op,
        Op::Evm(Opcode::SLoad | Opcode::SStore | Opcode::TLoad | Opcode::TStore)
    );
    let slot = store.args[0];
    !is_access || (inst.args[0] != slot && storage::may_alias(function, inst.args[0], slot))
}

/// Whether a block reverts without reading the state.
fn discards_state(function: &Function, block: Block, context: &Context) -> bool {
    let needs_state = |inst: &InstData| {
        let effects = context.effects(inst.op);
        effects.reads.intersects(Spaces::STATE) || effects.writes.contains(Spaces::EXIT)
    };
    function.blocks[block].terminator == Terminator::Unreachable
        && !function.block_insts(block).any(needs_state)
}

fn promote(body: &mut Body, found: &Loop, store: Inst, exits: &[(Block, Block)]) {
    let function = &mut body.function;
    let InstData {
        op,
        ref args,
        origin,
        ..
    } = function.insts[store];
    let slot = args[0];
    let load = Op::Evm(if op == Op::Evm(Opcode::SStore) {
        Opcode::SLoad
    } else {
        Opcode::TLoad
    });
    let accesses: Vec<(Block, Inst)> = found
        .insts(function)
        .filter(|it| {
            [op, load].contains(&function.insts[it.1].op) && function.insts[it.1].args[0] == slot
        })
        .collect();
    let ways_out: Vec<Block> = exits
        .iter()
        .map(|&(from, to)| split_edge(function, from, to))
        .collect();
    let first = append(function, found.before, load, &[slot], origin);
    let stored = accesses
        .iter()
        .filter_map(|&(block, inst)| Some((block, *function.insts[inst].args.get(1)?)));
    let cfg = Cfg::new(function);
    let timeline = Timeline::of(&cfg);
    let mut updater = Updater::new(
        &cfg,
        &timeline,
        [(found.before, function.insts[first].result())]
            .into_iter()
            .chain(stored),
    );
    let mut replacements = Replacements::default();
    let mut latest: Option<(Block, Value)> = None;
    for (block, inst) in accesses {
        if let Some(&value) = function.insts[inst].args.get(1) {
            latest = Some((block, value));
        } else {
            let value = latest
                .filter(|it| it.0 == block)
                .map_or_else(|| updater.at_start(function, block), |it| it.1);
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
