//! Moves what is the same in every round in front of the loop.
//!
//! Anything pure may move. A load may if nothing in the loop can change its result, and if entering the loop is
//! sure to reach it: a loop that runs no round then pays for no cold slot and for no growth of memory. The hash of a
//! slot overwrites scratch memory, so it moves only if nothing may read what lies there in front of the loop.

use std::cell::{Cell, LazyCell};

use ferrosol_ir::{
    Block, Function, Inst, InstData, Op, Opcode, Spaces, Terminator, Value, ValueDef, Values,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Loop, duplicate};
use crate::analysis::memory::Area;
use crate::analysis::{live_memory, memory, size, storage};
use crate::body::{Body, Context};

/// Each value that moves stays on the stack through the loop.
const MAX_HOISTED: usize = 4;
/// The most code that is copied so that a loop tests at its end.
const MAX_TEST_BYTES: f32 = 40.0;
/// What a load or a hash in each of a few rounds takes, less the first.
const SAVED_GAS: f32 = 300.0;
/// How many pairs of a load and another instruction are examined in one loop.
const MAX_ALIAS_QUERIES: usize = 50_000;
/// The low bytes that the hash of a slot overwrites, one bit for each.
const SCRATCH_BYTES: u128 = u64::MAX as u128;

/// Answers a limited number of questions about what changes a load, and from then on takes everything to.
#[derive(Default)]
struct AliasQueries {
    count: Cell<usize>,
}

impl AliasQueries {
    fn may_change(
        &self,
        body: &Body,
        load: &InstData,
        writer: &InstData,
        context: &Context,
    ) -> bool {
        self.count.set(self.count.get() + 1);
        self.count.get() > MAX_ALIAS_QUERIES || may_change(body, load, writer, context)
    }
}

/// Makes a loop test at its end if its body has accesses to storage that could then move out.
pub(super) fn rotate_for_storage(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    let function = &body.function;
    let header = found.header();
    let Terminator::Branch { edges, .. } = &function.blocks[header].terminator else {
        return false;
    };
    let inner: Vec<Block> = edges
        .iter()
        .map(|edge| edge.target)
        .filter(|&target| found.contains(target))
        .collect();
    let ([first], true) = (&inner[..], header != found.latch) else {
        return false;
    };
    let queries = AliasQueries::default();
    let could_move = |(block, inst)| {
        let inst: &InstData = &function.insts[inst];
        let is_steady = || {
            found.insts(function).all(|(_, other)| {
                !queries.may_change(body, inst, &function.insts[other], context)
                    || function.insts[other].args.first() == Some(&inst.args[0])
            })
        };
        block != header
            && found.runs_every_round(block)
            && inst.args.iter().all(|&arg| found.is_invariant(arg))
            && (is_hash(inst)
                || matches!(inst.op, Op::Evm(Opcode::SLoad | Opcode::TLoad)) && is_steady())
    };
    let bytes = size::block_bytes(function, header);
    let is_worth = bytes <= MAX_TEST_BYTES
        && context
            .model
            .price(bytes + 2.0 * size::JUMP_BYTES, -SAVED_GAS, found.frequency)
            < 0.0;
    if !is_worth
        || found.cfg.predecessors(*first).len() > 1
        || !found.insts(function).any(could_move)
    {
        return false;
    }
    duplicate::peel(&mut body.function, found.before, &[header], 1, header);
    body.stale = true;
    true
}

pub(super) fn run(body: &mut Body, found: &mut Loop, context: &Context) -> bool {
    let reverting = context.reverting_blocks(&body.function, &found.cfg);
    let leaving: Vec<Block> = found
        .exits(&body.function)
        .filter(|exit| !reverting[exit.1])
        .map(|exit| exit.0)
        .collect();
    let writers: Vec<_> = found
        .insts(&body.function)
        .map(|it| it.1)
        .filter(|&inst| writes(&body.function.insts[inst], context))
        .collect();
    let cfg = &found.cfg;
    let before = found.before;
    // A caller reads no scratch memory that it has left, since this function has the hash in any case.
    let is_scratch_dead = LazyCell::new(|| {
        live_memory::at_block_ends(body, cfg, context, Area::NONE)[before].low & SCRATCH_BYTES == 0
    });
    let queries = AliasQueries::default();
    let mut moved: IndexSet<Inst, FxBuildHasher> = IndexSet::default();
    // The results of those that no other of them uses, and that take room on the stack.
    let mut kept = Values::new();
    let mut may_have_ended = false;
    for (block, id) in found.insts(&body.function).collect::<Vec<_>>() {
        let function = &body.function;
        let inst = &body.function.insts[id];
        let effects = context.effects(inst.op);
        // A branch of the header may have left the loop, if only to revert.
        may_have_ended |= block != found.header();
        // A guard that fails first would have spared a far load, and a revert differs from running out of gas.
        let is_sure = !may_have_ended
            || !effects.reads.contains(Spaces::MEMORY)
            || inst.args.first().is_some_and(|&address| {
                body.is_heap_pointer(address) && is_allocated(function, address)
            });
        let is_reached = || {
            leaving
                .iter()
                .all(|&exit| found.dominators.dominates(block, exit))
        };
        let is_steady_load = || {
            matches!(
                inst.op,
                Op::Evm(Opcode::MLoad | Opcode::SLoad | Opcode::TLoad)
            ) && is_sure
                && is_reached()
                && !writers
                    .iter()
                    .any(|&writer| queries.may_change(body, inst, &function.insts[writer], context))
        };
        let is_pure = || match inst.op {
            Op::Call(_) => false,
            // A promise may hold only because of a check that comes before it, unless it describes a load that moves.
            Op::AssumeRange(_) => {
                !may_have_ended
                    || load_of(function, inst.args[0]).is_some_and(|load| moved.contains(&load))
            }
            _ if is_hash(inst) => is_reached() && *is_scratch_dead,
            _ => effects.is_pure(),
        };
        if found.runs_every_round(block)
            && inst.args.iter().all(|&arg| found.is_invariant(arg))
            && (is_pure() || is_steady_load())
        {
            let mut then_kept: Values = kept
                .iter()
                .copied()
                .filter(|value| !inst.args.contains(value))
                .collect();
            if !inst.args.is_empty() {
                then_kept.push(inst.result());
            }
            if then_kept.len() <= MAX_HOISTED {
                found.varying.remove(&inst.result());
                moved.insert(id);
                kept = then_kept;
                continue;
            }
        }
        may_have_ended |= effects.writes.intersects(Spaces::REVERT | Spaces::EXIT);
    }
    let function = &mut body.function;
    for &block in found.blocks.iter() {
        function.blocks[block]
            .insts
            .retain(|inst| !moved.contains(inst));
    }
    body.stale |= moved
        .iter()
        .any(|&inst| !function.insts[inst].op.effects().is_pure());
    function.blocks[found.before].insts.extend(moved);
    false
}

/// It passes through scratch memory.
fn is_hash(inst: &InstData) -> bool {
    matches!(inst.op, Op::MappingSlot | Op::DataSlot)
}

/// The load from memory that yields a value.
fn load_of(function: &Function, value: Value) -> Option<Inst> {
    let ValueDef::Result(inst) = function.values[value] else {
        return None;
    };
    (function.insts[inst].op == Op::Evm(Opcode::MLoad)).then_some(inst)
}

/// Whether an address lies within an object of fixed size.
fn is_allocated(function: &Function, address: Value) -> bool {
    let base = function
        .definition(address)
        .filter(|inst| inst.op == Op::Evm(Opcode::Add) && function.is_constant(inst.args[0]));
    function
        .definition(base.map_or(address, |sum| sum.args[1]))
        .is_some_and(|inst| matches!(inst.op, Op::Object(_)))
}

fn writes(inst: &InstData, context: &Context) -> bool {
    !Spaces::REVERT.contains(context.effects(inst.op).writes)
        || matches!(inst.op, Op::MappingSlot | Op::DataSlot | Op::Call(_))
}

/// Whether `writer` may change what `load` gives, or must not be passed by it.
fn may_change(body: &Body, load: &InstData, writer: &InstData, context: &Context) -> bool {
    let function = &body.function;
    let written = context.effects(writer.op).writes;
    if load.op == Op::Evm(Opcode::MLoad) {
        let access = |inst: &InstData| {
            memory::access(function, context, inst.op, &inst.args, |value| {
                body.is_heap_pointer(value)
            })
        };
        return function.is_measured()
            || access(load)
                .read
                .zip(access(writer).write)
                .is_some_and(|(read, write)| read.may_overlap(&write));
    }
    let is_store = matches!(writer.op, Op::Evm(Opcode::SStore | Opcode::TStore));
    written.contains(Spaces::METER)
        || written.intersects(load.op.effects().reads)
            && (!is_store || storage::may_alias(function, load.args[0], writer.args[0]))
}
