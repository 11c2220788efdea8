//! Dead store elimination for storage and transient storage.
//!
//! A store is dead if every path from it stores to the same slot, or reverts, before anything could
//! read it. One backward walk finds such stores. It assumes nothing about what follows a back edge.
//!
//! A dead store still makes a static call fail, so it is removed only where [`static_calls`]
//! allows. The first write on a path is removed only because of a later write that stays, so two
//! stores never justify each other's removal.

use ferrosol_ir::cost::reverting_blocks;
use ferrosol_ir::tuning::passes::dead_stores::MAX_TRACKED_SLOTS;
use ferrosol_ir::{Block, Cfg, FuncId, Function, InstData, Op, Opcode, Spaces, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::analysis::static_calls::{self, PriorWrites};
use crate::analysis::storage::{self, SlotSet};
use crate::body::PassContext;
use crate::passes::edit::{is_slot_store, remove_insts};

pub(super) fn run(function: &mut Function, context: &PassContext) {
    if !function.placed_insts().any(|inst| is_slot_store(inst.op)) {
        return;
    }
    let cfg = Cfg::new(function);
    let reverts_without_reading = |callee: FuncId| {
        let summary = &context.summaries[callee];
        summary.always_reverts() && !summary.effects.reads.intersects(Spaces::STATE)
    };
    let reverting = reverting_blocks(function, &cfg, reverts_without_reading);
    let prior_writes = PriorWrites::new(function, &cfg);

    let mut at_start = index_vec![Anticipated::default(); function.blocks.len()];
    let mut dead = Vec::new();
    for &block in cfg.reverse_postorder.iter().rev() {
        let terminator = &function.blocks[block].terminator;
        let mut anticipated = Anticipated::at_block_end(terminator, reverting[block], &at_start);
        for &inst in function.blocks[block].insts.iter().rev() {
            let data = &function.insts[inst];
            if anticipated.is_dead_store(data)
                && (anticipated.fails_if_static || prior_writes.always_precede(inst))
            {
                dead.push(inst);
            } else {
                anticipated.step_back(function, data, context);
            }
        }
        at_start[block] = anticipated;
    }
    remove_insts(function, dead);
}

/// What happens on every path from a point in the function. The default promises nothing.
#[derive(Clone, Default)]
struct Anticipated {
    /// The slots that are stored to before they can be read.
    overwritten: SmallVec<[OverwrittenSlot; 4]>,
    /// Whether the call reverts without reading the state.
    discards_state: bool,
    /// Whether a static call fails without data.
    fails_if_static: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct OverwrittenSlot {
    /// Storage or transient storage.
    space: Spaces,
    key: Value,
}

impl OverwrittenSlot {
    fn of_store(store: &InstData) -> OverwrittenSlot {
        OverwrittenSlot {
            space: store.op.effects().writes,
            key: store.args[0],
        }
    }
}

impl Anticipated {
    /// Intersects what holds at the start of a block's successors.
    fn at_block_end(
        terminator: &Terminator,
        is_reverting: bool,
        at_start: &IndexVec<Block, Anticipated>,
    ) -> Anticipated {
        if let Terminator::Return(_) = terminator {
            return Anticipated::default();
        }
        let successors = terminator.edges().iter().map(|edge| &at_start[edge.target]);

        // A successor that discards the state is as good as one that overwrites every slot.
        let mut keeping_state = successors.clone().filter(|next| !next.discards_state);
        let mut overwritten = keeping_state
            .next()
            .map(|next| next.overwritten.clone())
            .unwrap_or_default();
        for next in keeping_state {
            overwritten.retain(|slot| next.overwritten.contains(slot));
        }

        Anticipated {
            overwritten,
            discards_state: is_reverting && successors.clone().all(|next| next.discards_state),
            fails_if_static: successors.clone().all(|next| next.fails_if_static),
        }
    }

    /// Whether `inst` is a store whose value nothing reads.
    fn is_dead_store(&self, inst: &InstData) -> bool {
        is_slot_store(inst.op)
            && (self.discards_state || self.overwritten.contains(&OverwrittenSlot::of_store(inst)))
    }

    /// Moves from the point after an instruction that stays to the point before it.
    fn step_back(&mut self, function: &Function, inst: &InstData, context: &PassContext) {
        if static_calls::is_state_write(inst.op) {
            self.fails_if_static = true;
        } else if static_calls::may_end_visibly(inst.op, context) {
            self.fails_if_static = false;
        }

        let effects = context.effects(inst.op);
        if effects.reads.intersects(Spaces::STATE) || effects.writes.contains(Spaces::EXIT) {
            self.discards_state = false;
        }

        match inst.op {
            Op::Evm(Opcode::SStore | Opcode::TStore) => {
                if self.overwritten.len() < MAX_TRACKED_SLOTS {
                    self.overwritten.push(OverwrittenSlot::of_store(inst));
                }
            }
            Op::Evm(Opcode::SLoad | Opcode::TLoad) => self.overwritten.retain(|slot| {
                slot.space != effects.reads || !storage::may_alias(function, slot.key, inst.args[0])
            }),
            // A successful end commits every slot, and the gas meter shows what each store costs.
            _ if effects.writes.intersects(Spaces::EXIT | Spaces::METER) => {
                self.overwritten.clear()
            }
            Op::Call(callee) => {
                let read = context.summaries[callee].mod_ref.read.slots;
                self.overwritten.retain(|slot| {
                    !effects.reads.contains(slot.space)
                        || !read.intersects(SlotSet::of(function, slot.key))
                });
            }
            _ => self
                .overwritten
                .retain(|slot| !effects.reads.contains(slot.space)),
        }
    }
}
