//! Scalar promotion: keeps a storage slot that every iteration writes in an SSA value, and stores
//! it once after the loop. It is part of the pass that users know as `hoist`.
//!
//! # Algorithm
//!
//! A store can be promoted if its slot is invariant, it runs in every iteration, and:
//!
//! - Nothing in the loop can see the slot, other than loads and stores of that very slot. Nothing
//!   in it ends the call successfully or reads the gas meter.
//! - Every exit either comes after the store, or reverts without reading the state.
//!
//! The slot is then loaded in the preheader. The loads in the loop are replaced by the value that
//! reaches them, and the stores are removed. Each exit that does not revert gets a store.
//!
//! A static call fails at the first store. Delaying that store must not let the loop run on to a
//! revert with data (see [`static_calls`]). Where it could, the first iteration is peeled. The
//! store of that iteration stays where it is, so that the others are free to move.
//!
//! # Example
//!
//! ```text
//! before                            after
//!   jump body(0)                      first = sload 7
//! body(i):                            jump body(0, first)
//!   old = sload 7                   body(i, old):
//!   new = add old, i                  new = add old, i
//!   sstore 7, new                     next = add 1, i
//!   next = add 1, i                   more = lt next, n
//!   more = lt next, n                 branch more, body(next, new), exit
//!   branch more, body(next), done   exit:
//!                                     sstore 7, new
//!                                     jump done
//! ```

use ferrosol_ir::tuning::passes::scalar_promotion as tuning;
use ferrosol_ir::{Block, Cfg, Function, Inst, InstData, Op, Spaces, Terminator, Timeline, Value};

use super::LoopShape;
use super::natural_loop::{LoopExit, NaturalLoop};
use super::peel::peel;
use crate::analysis::ssa::SsaUpdater;
use crate::analysis::static_calls::{self, PriorWrites};
use crate::analysis::{Replacements, storage};
use crate::body::{AnalyzedBody, PassContext};
use crate::passes::edit::{append_inst, is_slot_load, is_slot_store, load_for_store, split_edge};

/// A store that could be delayed until the loop ends.
struct PromotableStore {
    store: Inst,
    /// The edges on which the slot must then be stored.
    exits: Vec<LoopExit>,
    /// Whether a static call would still fail in the same way.
    keeps_static_failure: bool,
}

/// Peels the first iteration if only static calls keep a store in the loop, and the gas that
/// promotion saves is worth the bytes.
pub(super) fn peel_first_store(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    let function = &mut body.function;
    let stores = find_promotable_stores(function, natural_loop, context);
    if stores.iter().all(|store| store.keeps_static_failure) {
        return LoopShape::Preserved;
    }

    let bytes = natural_loop.bytes(function);
    let price = context
        .model
        .price(bytes, -tuning::PEELING_SAVED_GAS, natural_loop.frequency);
    if bytes > tuning::MAX_PEELED_BYTES || price >= 0.0 {
        return LoopShape::Preserved;
    }

    let header = natural_loop.header();
    peel(
        function,
        natural_loop.preheader,
        &natural_loop.blocks,
        1,
        header,
    );
    body.is_stale = true;
    LoopShape::Changed
}

/// Promotes the slots of a loop, one at a time.
pub(super) fn run(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    for _ in 0..tuning::MAX_PROMOTED_SLOTS {
        let stores = find_promotable_stores(&body.function, natural_loop, context);
        let Some(chosen) = stores.iter().find(|store| store.keeps_static_failure) else {
            break;
        };
        promote(&mut body.function, natural_loop, chosen);
        body.is_stale = true;

        // Promotion has split the exits, so the loop is analyzed again.
        match NaturalLoop::around(&mut body.function, natural_loop.latch, context) {
            Some(updated) => *natural_loop = updated,
            None => return LoopShape::Changed,
        }
    }
    LoopShape::Preserved
}

fn find_promotable_stores(
    function: &Function,
    natural_loop: &NaturalLoop,
    context: &PassContext,
) -> Vec<PromotableStore> {
    let is_invariant_store = |&(block, inst): &(Block, Inst)| {
        let inst = &function.insts[inst];
        is_slot_store(inst.op)
            && natural_loop.is_invariant(inst.args[0])
            && natural_loop.runs_every_iteration(block)
    };
    natural_loop
        .insts(function)
        .filter(is_invariant_store)
        .take(tuning::MAX_PROMOTED_SLOTS)
        .filter_map(|(block, store)| check_store(function, natural_loop, block, store, context))
        .collect()
}

/// Checks whether a store to an invariant slot can be delayed.
fn check_store(
    function: &Function,
    natural_loop: &NaturalLoop,
    store_block: Block,
    store: Inst,
    context: &PassContext,
) -> Option<PromotableStore> {
    for (_, inst) in natural_loop.insts(function) {
        if prevents_promotion(
            function,
            &function.insts[inst],
            &function.insts[store],
            context,
        ) {
            return None;
        }
    }

    let (reverting_exits, exits): (Vec<LoopExit>, Vec<LoopExit>) = natural_loop
        .exits(function)
        .partition(|exit| discards_state(function, exit.target, context));
    // An exit that comes before the store would get a store where the loop made none.
    let follows_store =
        |exit: &LoopExit| natural_loop.dominators.dominates(store_block, exit.source);
    if exits.len() > tuning::MAX_EXITS || !exits.iter().all(follows_store) {
        return None;
    }

    // These blocks can run between the first store and the one that takes its place.
    let reverting_blocks = reverting_exits.iter().map(|exit| exit.target);
    let blocks_between = natural_loop.blocks.iter().copied().chain(reverting_blocks);
    let may_end_visibly = blocks_between
        .flat_map(|block| function.block_insts(block))
        .any(|inst| static_calls::may_end_visibly(inst.op, context));
    let keeps_static_failure =
        !may_end_visibly || PriorWrites::new(function, &natural_loop.cfg).always_precede(store);
    Some(PromotableStore {
        store,
        exits,
        keeps_static_failure,
    })
}

/// Whether `inst` needs the slot of `store` to be up to date, other than as a plain load or store
/// of that very slot.
fn prevents_promotion(
    function: &Function,
    inst: &InstData,
    store: &InstData,
    context: &PassContext,
) -> bool {
    let effects = context.effects(inst.op);
    if effects.writes.intersects(Spaces::EXIT | Spaces::METER) {
        return true;
    }
    let space = store.op.effects().writes;
    if !(effects.reads | effects.writes).contains(space) {
        return false;
    }
    if !is_slot_load(inst.op) && !is_slot_store(inst.op) {
        return true;
    }
    let slot = store.args[0];
    inst.args[0] != slot && storage::may_alias(function, inst.args[0], slot)
}

/// Whether a block reverts without reading the state.
fn discards_state(function: &Function, block: Block, context: &PassContext) -> bool {
    let needs_state = |inst: &InstData| {
        let effects = context.effects(inst.op);
        effects.reads.intersects(Spaces::STATE) || effects.writes.contains(Spaces::EXIT)
    };
    function.blocks[block].terminator == Terminator::Unreachable
        && !function.block_insts(block).any(needs_state)
}

/// A load or a store of the promoted slot within the loop.
struct PromotedAccess {
    block: Block,
    inst: Inst,
    /// The value that it stores, or `None` for a load.
    stored: Option<Value>,
}

fn promote(function: &mut Function, natural_loop: &NaturalLoop, promotable: &PromotableStore) {
    let store = &function.insts[promotable.store];
    let store_op = store.op;
    let load_op = Op::Evm(load_for_store(store_op));
    let slot = store.args[0];
    let origin = store.origin;

    let mut accesses = Vec::new();
    for (block, inst) in natural_loop.insts(function) {
        let data = &function.insts[inst];
        if (data.op == store_op || data.op == load_op) && data.args[0] == slot {
            let stored = data.args.get(1).copied();
            accesses.push(PromotedAccess {
                block,
                inst,
                stored,
            });
        }
    }

    let mut exit_blocks = Vec::new();
    for exit in &promotable.exits {
        exit_blocks.push(split_edge(function, exit.source, exit.target));
    }
    let initial_load = append_inst(function, natural_loop.preheader, load_op, &[slot], origin);

    // Treat the slot as a variable, which the initial load and each store define.
    let cfg = Cfg::new(function);
    let timeline = Timeline::of(&cfg);
    let initial = (
        natural_loop.preheader,
        function.insts[initial_load].result(),
    );
    let stores = accesses
        .iter()
        .filter_map(|access| Some((access.block, access.stored?)));
    let mut updater = SsaUpdater::new(&cfg, &timeline, std::iter::once(initial).chain(stores));

    let replacements = remove_accesses(function, &accesses, &mut updater);
    for block in exit_blocks {
        let value = updater.value_at_end(function, block);
        append_inst(function, block, store_op, &[slot, value], origin);
    }
    replacements.apply(function);
}

/// Takes the accesses out of their blocks, and returns the value that each load would have read.
fn remove_accesses(
    function: &mut Function,
    accesses: &[PromotedAccess],
    updater: &mut SsaUpdater,
) -> Replacements {
    let mut replacements = Replacements::default();
    for block_accesses in accesses.chunk_by(|a, b| a.block == b.block) {
        let mut latest_stored = None;
        for &PromotedAccess {
            block,
            inst,
            stored,
        } in block_accesses
        {
            if stored.is_some() {
                latest_stored = stored;
            } else {
                let loaded =
                    latest_stored.unwrap_or_else(|| updater.value_at_start(function, block));
                replacements.insert(function.insts[inst].result(), loaded);
            }
            function.blocks[block].insts.retain(|&other| other != inst);
        }
    }
    replacements
}
