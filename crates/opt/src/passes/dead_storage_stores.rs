//! Dead store elimination for storage and transient storage.
//!
//! A store is dead if every path from it stores to the same slot, or reverts, before anything could read it. One
//! backward walk finds these. It assumes nothing of what follows a back edge.
//!
//! A dead store is still what makes a static call fail, so it is removed only where [`static_calls`] allows. The first
//! write on a path is removed only on the strength of a later write that stays, so two stores never excuse each other.

use ferrosol_ir::cost::reverting_blocks;
use ferrosol_ir::{Block, Cfg, FuncId, Function, InstData, Op, Opcode, Spaces, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::static_calls::{self, PriorWrites};
use crate::analysis::storage::{self, Slots};
use crate::body::{Body, Context};

/// The most overwritten slots that are remembered at once.
const MAX_SLOTS: usize = 16;

/// What holds on every path from a point in the function.
#[derive(Clone, Default)]
struct Future {
    /// The slots that are stored to before they can be read.
    overwritten: SmallVec<[(Spaces, Value); 4]>,
    /// Whether the call reverts without reading the state.
    discards_state: bool,
    /// Whether a static call fails without data.
    fails_if_static: bool,
}

pub(crate) fn run(body: &mut Body, context: &Context) {
    let function = &mut body.function;
    if !function.placed_insts().any(|inst| is_store(inst.op)) {
        return;
    }
    let cfg = Cfg::new(function);
    let reverts_without_reading = |callee: FuncId| {
        let summary = &context.summaries[callee];
        summary.always_reverts() && !summary.effects.reads.intersects(Spaces::STATE)
    };
    let reverting = reverting_blocks(function, &cfg, reverts_without_reading);
    let prior_writes = PriorWrites::new(function, &cfg);

    let mut at_start = index_vec![Future::default(); function.blocks.len()];
    let mut removed = FxHashSet::default();
    for &block in cfg.order.iter().rev() {
        let mut future = Future::at_end(
            &function.blocks[block].terminator,
            reverting[block],
            &at_start,
        );
        for &id in function.blocks[block].insts.iter().rev() {
            let inst = &function.insts[id];
            if future.makes_dead(inst) && (future.fails_if_static || prior_writes.precede(id)) {
                removed.insert(id);
            } else {
                future.step_back(function, inst, context);
            }
        }
        at_start[block] = future;
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| !removed.contains(inst));
    }
}

fn is_store(op: Op) -> bool {
    matches!(op, Op::Evm(Opcode::SStore | Opcode::TStore))
}

impl Future {
    fn at_end(
        terminator: &Terminator,
        is_reverting: bool,
        at_start: &IndexVec<Block, Future>,
    ) -> Future {
        if let Terminator::Return(_) = terminator {
            return Future::default();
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
        Future {
            overwritten,
            discards_state: is_reverting && successors.clone().all(|next| next.discards_state),
            fails_if_static: successors.clone().all(|next| next.fails_if_static),
        }
    }

    /// Whether `inst` is a store whose value nothing reads.
    fn makes_dead(&self, inst: &InstData) -> bool {
        is_store(inst.op)
            && (self.discards_state
                || self
                    .overwritten
                    .contains(&(inst.op.effects().writes, inst.args[0])))
    }

    /// Moves from after an instruction that stays to before it.
    fn step_back(&mut self, function: &Function, inst: &InstData, context: &Context) {
        if static_calls::is_write(inst.op) {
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
                if self.overwritten.len() < MAX_SLOTS {
                    self.overwritten.push((effects.writes, inst.args[0]));
                }
            }
            Op::Evm(Opcode::SLoad | Opcode::TLoad) => {
                self.overwritten.retain(|&mut (space, slot)| {
                    space != effects.reads || !storage::may_alias(function, slot, inst.args[0])
                })
            }
            _ if effects.writes.intersects(Spaces::EXIT | Spaces::METER) => {
                self.overwritten.clear()
            }
            Op::Call(callee) => {
                let read = context.summaries[callee].mod_ref.read.slots;
                self.overwritten.retain(|&mut (space, slot)| {
                    !effects.reads.contains(space) || !read.meets(Slots::of(function, slot))
                });
            }
            _ => self
                .overwritten
                .retain(|(space, _)| !effects.reads.contains(*space)),
        }
    }
}
