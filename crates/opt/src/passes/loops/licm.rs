//! Loop-invariant code motion (LICM): moves what is the same in every iteration into the preheader.
//! It is part of the pass that users know as `hoist`.
//!
//! # Algorithm
//!
//! One walk visits the loop's instructions in reverse postorder. An instruction is a candidate if
//! it runs in every iteration and its operands are invariant. When it moves, its result becomes
//! invariant, so a chain of instructions moves in one walk. A candidate moves if it is one of
//! these:
//!
//! - A pure operation.
//! - A load whose result nothing in the loop can change, and that entering the loop is sure to
//!   reach. So a loop that runs no iteration pays for no cold slot and for no growth of memory.
//! - A load from memory that nothing in the loop can change, from an address that has been accessed
//!   before the loop. This is mostly the length of an array, which a store to one of its elements
//!   cannot reach.
//! - The hash of a slot that is sure to be reached. It overwrites scratch memory, so nothing may
//!   read what lies there at the end of the preheader.
//! - A guard or a checked operation in the header, if only reads and computations stay in front of
//!   it. If it fails at all, it is then the first thing that fails in the first iteration.
//!
//! A loop that tests at its top is not sure to reach its body. So it is first rotated, if that
//! would let a storage access or a check move: a copy of the header runs in front of the loop, and
//! the first block of the body becomes the header.
//!
//! # Example
//!
//! ```text
//! before                        after rotation and LICM
//!   jump head(0)                  enter = lt 0, n
//! head(i):                        branch enter, preheader, done
//!   more = lt i, n              preheader:
//!   branch more, body, done       x = sload 7
//! body:                           jump body(0)
//!   x = sload 7                 body(i):
//!   log1 0, 0, x                  log1 0, 0, x
//!   next = add 1, i               next = add 1, i
//!   jump head(next)               more = lt next, n
//!                                 branch more, body(next), done
//! ```

use std::cell::{Cell, OnceCell};

use ferrosol_ir::tuning::passes::licm as tuning;
use ferrosol_ir::{
    Block, Failure, Function, Inst, InstData, Op, Opcode, Spaces, Terminator, Value, ValueDef,
    Values,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::LoopShape;
use super::elements::writes_above;
use super::natural_loop::NaturalLoop;
use super::peel::peel;
use crate::analysis::memory::MemorySet;
use crate::analysis::{live_memory, memory, size, storage};
use crate::body::{AnalyzedBody, PassContext};
use crate::passes::edit::{is_slot_hash, is_slot_load, is_slot_store, may_write};

/// The 64 bytes of scratch memory, as a mask over the low bytes of an [`MemorySet`].
const SCRATCH_BYTES: u128 = u64::MAX as u128;

/// Rotates a loop so that it tests at its end, if an access to storage or a check could then be
/// hoisted.
pub(super) fn rotate_if_profitable(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    let function = &body.function;
    let header = natural_loop.header();
    if !can_rotate(function, natural_loop) {
        return LoopShape::Preserved;
    }

    // Rotation adds a copy of the header, and about two jumps.
    let header_bytes = size::block_bytes(function, header);
    let added_bytes = header_bytes + 2.0 * size::JUMP_BYTES;
    let price = context.model.price(
        added_bytes,
        -tuning::ROTATION_SAVED_GAS,
        natural_loop.frequency,
    );
    let is_profitable = header_bytes <= tuning::MAX_ROTATED_HEADER_BYTES && price < 0.0;
    let check_price = context
        .model
        .price(added_bytes, -size::BRANCH_GAS, natural_loop.frequency);
    let moves_check = check_price < 0.0 && starts_with_invariant_check(function, natural_loop);
    if !is_profitable || !(moves_check || has_invariant_storage_access(body, natural_loop, context))
    {
        return LoopShape::Preserved;
    }

    peel(
        &mut body.function,
        natural_loop.preheader,
        &[header],
        1,
        header,
    );
    body.is_stale = true;
    LoopShape::Changed
}

/// Whether the header is an exit test, and is the only way into the block that follows it.
fn can_rotate(function: &Function, natural_loop: &NaturalLoop) -> bool {
    let header = natural_loop.header();
    let Terminator::Branch { edges, .. } = &function.blocks[header].terminator else {
        return false;
    };
    let mut inner_edges = edges
        .iter()
        .filter(|edge| natural_loop.contains(edge.target));
    let (Some(into_body), None) = (inner_edges.next(), inner_edges.next()) else {
        return false;
    };
    header != natural_loop.latch && natural_loop.cfg.predecessors(into_body.target).len() == 1
}

/// Whether the first instruction of the loop's body that has an effect is an invariant check.
fn starts_with_invariant_check(function: &Function, natural_loop: &NaturalLoop) -> bool {
    // A loop that can be rotated has a second block, and the header's edge leads there.
    let mut insts = function.block_insts(natural_loop.blocks[1]);
    insts
        .find(|inst| has_effect(inst.op))
        .is_some_and(|inst| is_movable_check(inst.op) && natural_loop.has_invariant_operands(inst))
}

/// Whether the operation may do more than read and compute.
fn has_effect(op: Op) -> bool {
    matches!(op, Op::Call(_)) || !op.effects().writes.is_empty()
}

/// Whether the operation is a check whose failure depends only on its operands.
fn is_movable_check(op: Op) -> bool {
    matches!(
        op,
        Op::Checked(..) | Op::Guard(Failure::Empty | Failure::Bare | Failure::Panic(_))
    )
}

/// Whether the loop's body has a slot hash or a storage load that could move after rotation.
fn has_invariant_storage_access(
    body: &AnalyzedBody,
    natural_loop: &NaturalLoop,
    context: &PassContext,
) -> bool {
    let function = &body.function;
    let aliases = AliasOracle::new(body, context);
    // A store to the very same slot is no obstacle, because scalar promotion handles it.
    let has_no_other_writer = |load: &InstData| {
        natural_loop.insts(function).all(|(_, other)| {
            let other = &function.insts[other];
            !aliases.may_clobber(load, other) || other.args.first() == Some(&load.args[0])
        })
    };
    natural_loop.insts(function).any(|(block, inst)| {
        let inst = &function.insts[inst];
        block != natural_loop.header()
            && natural_loop.runs_every_iteration(block)
            && natural_loop.has_invariant_operands(inst)
            && (is_slot_hash(inst.op) || (is_slot_load(inst.op) && has_no_other_writer(inst)))
    })
}

/// Moves the invariant instructions of a loop to the end of its preheader.
pub(super) fn run(
    body: &mut AnalyzedBody,
    natural_loop: &mut NaturalLoop,
    context: &PassContext,
) -> LoopShape {
    let hoisted = HoistSelector::new(body, natural_loop, context).select();

    let function = &mut body.function;
    for &block in &natural_loop.blocks {
        function.blocks[block]
            .insts
            .retain(|inst| !hoisted.contains(inst));
    }
    // A load in its new place may be redundant with what comes before the loop.
    body.is_stale |= hoisted
        .iter()
        .any(|&inst| !function.insts[inst].op.effects().is_pure());
    function.blocks[natural_loop.preheader]
        .insts
        .extend(hoisted);
    LoopShape::Preserved
}

/// Chooses the instructions of one loop that move.
struct HoistSelector<'a> {
    body: &'a AnalyzedBody,
    natural_loop: &'a mut NaturalLoop,
    context: &'a PassContext<'a>,
    aliases: AliasOracle<'a>,
    /// The blocks from which control can leave the loop other than to revert.
    exiting_blocks: Vec<Block>,
    /// The instructions of the loop that may change the result of a load.
    writers: Vec<Inst>,
    /// The cached answer of [`Self::is_scratch_dead`].
    scratch_is_dead: OnceCell<bool>,
    /// The cached answer of [`find_accessed_words`].
    accessed_before: OnceCell<FxHashSet<Value>>,
    /// The instructions chosen so far, in order.
    hoisted: IndexSet<Inst, FxBuildHasher>,
    /// The results of those that take a word of the stack throughout the loop.
    live_results: Values,
    /// Whether the first iteration may have ended before the current instruction.
    may_have_ended: bool,
    /// Whether it has had an effect by then. Even a store may fail, as in a static call.
    has_had_effect: bool,
}

impl<'a> HoistSelector<'a> {
    fn new(
        body: &'a AnalyzedBody,
        natural_loop: &'a mut NaturalLoop,
        context: &'a PassContext<'a>,
    ) -> HoistSelector<'a> {
        let function = &body.function;
        let reverting = context.reverting_blocks(function, &natural_loop.cfg);
        let exiting_blocks = natural_loop
            .exits(function)
            .filter(|exit| !reverting[exit.target])
            .map(|exit| exit.source)
            .collect();
        let writers = natural_loop
            .insts(function)
            .map(|(_, inst)| inst)
            .filter(|&inst| may_write(function.insts[inst].op, context))
            .collect();
        HoistSelector {
            body,
            natural_loop,
            context,
            aliases: AliasOracle::new(body, context),
            exiting_blocks,
            writers,
            scratch_is_dead: OnceCell::new(),
            accessed_before: OnceCell::new(),
            hoisted: IndexSet::default(),
            live_results: Values::new(),
            may_have_ended: false,
            has_had_effect: false,
        }
    }

    /// Returns the instructions to move, and marks their results as invariant in the loop.
    fn select(mut self) -> IndexSet<Inst, FxBuildHasher> {
        let function = &self.body.function;
        let insts: Vec<(Block, Inst)> = self.natural_loop.insts(function).collect();
        for (block, inst) in insts {
            let data = &function.insts[inst];
            // The header's branch may have left the loop, even if only to revert.
            self.may_have_ended |= block != self.natural_loop.header();

            if self.can_hoist(block, data) && self.reserve_stack(data) {
                for result in data.results.iter() {
                    self.natural_loop.mark_invariant(result);
                }
                self.hoisted.insert(inst);
            } else {
                let writes = self.context.effects(data.op).writes;
                self.may_have_ended |= writes.intersects(Spaces::REVERT | Spaces::EXIT);
                self.has_had_effect |= has_effect(data.op);
            }
        }
        self.hoisted
    }

    fn can_hoist(&self, block: Block, inst: &InstData) -> bool {
        if !self.natural_loop.has_invariant_operands(inst) {
            return false;
        }
        if self.is_repeated_load(inst) {
            return !self.is_clobbered(inst);
        }
        if !self.natural_loop.runs_every_iteration(block) {
            return false;
        }
        match inst.op {
            Op::Call(_) => false,
            op if is_movable_check(op) => !self.may_have_ended && !self.has_had_effect,
            // The assumption may rest on a check that comes before it. One that describes a hoisted
            // load holds wherever that load is.
            Op::AssumeRange(_) => !self.may_have_ended || self.is_hoisted_memory_load(inst.args[0]),
            Op::MappingSlot | Op::DataSlot => self.is_sure_to_run(block) && self.is_scratch_dead(),
            Op::Evm(Opcode::MLoad) => {
                // A guard that fails first may protect the load from a huge address. Without the
                // guard, the call would run out of gas where it should revert.
                let is_safe = !self.may_have_ended || self.is_within_object(inst.args[0]);
                is_safe && self.is_sure_to_run(block) && !self.is_clobbered(inst)
            }
            Op::Evm(Opcode::SLoad | Opcode::TLoad) => {
                self.is_sure_to_run(block) && !self.is_clobbered(inst)
            }
            op => op.effects().is_pure(),
        }
    }

    /// Whether `inst` loads a word of memory that has been accessed on every path into the loop. It
    /// then costs next to nothing where the loop would not have reached it.
    fn is_repeated_load(&self, inst: &InstData) -> bool {
        inst.op == Op::Evm(Opcode::MLoad)
            && self
                .accessed_before
                .get_or_init(|| find_accessed_words(&self.body.function, self.natural_loop))
                .contains(&inst.args[0])
    }

    /// Counts the result of `inst` as live throughout the loop, if there is room for it.
    fn reserve_stack(&mut self, inst: &InstData) -> bool {
        // Its operands are presumed to have no other use in the loop, and so to free their words.
        let mut live_results = self.live_results.clone();
        live_results.retain(|value| !inst.args.contains(value));
        // A result that needs no operands can be rematerialized where it is used.
        if !inst.args.is_empty() {
            live_results.extend(inst.results.iter());
        }
        if live_results.len() > tuning::MAX_HOISTED_VALUES {
            return false;
        }
        self.live_results = live_results;
        true
    }

    /// Whether control cannot leave the loop without passing `block`, other than to revert.
    fn is_sure_to_run(&self, block: Block) -> bool {
        let dominators = &self.natural_loop.dominators;
        self.exiting_blocks
            .iter()
            .all(|&exiting| dominators.dominates(block, exiting))
    }

    /// Whether some instruction of the loop may change the result of a load.
    fn is_clobbered(&self, load: &InstData) -> bool {
        let insts = &self.body.function.insts;
        self.writers
            .iter()
            .any(|&writer| self.aliases.may_clobber(load, &insts[writer]))
    }

    /// Whether nothing reads what scratch memory holds at the end of the preheader.
    fn is_scratch_dead(&self) -> bool {
        *self.scratch_is_dead.get_or_init(|| {
            // The function has the hash in any case, so no caller expects scratch to survive it.
            let live_at_return = MemorySet::NONE;
            let cfg = &self.natural_loop.cfg;
            let live = live_memory::live_out(self.body, cfg, self.context, live_at_return);
            live[self.natural_loop.preheader].low & SCRATCH_BYTES == 0
        })
    }

    fn is_hoisted_memory_load(&self, value: Value) -> bool {
        let function = &self.body.function;
        let ValueDef::Result(inst) = function.values[value] else {
            return false;
        };
        function.insts[inst].op == Op::Evm(Opcode::MLoad) && self.hoisted.contains(&inst)
    }

    /// Whether an address is that of an [`Op::Object`], or at a constant offset from one.
    fn is_within_object(&self, address: Value) -> bool {
        let function = &self.body.function;
        let base = match function.definition(address) {
            Some(sum) if sum.op == Op::Evm(Opcode::Add) && function.is_constant(sum.args[0]) => {
                sum.args[1]
            }
            _ => address,
        };
        self.body.is_heap_pointer(address)
            && function
                .definition(base)
                .is_some_and(|inst| matches!(inst.op, Op::Object(_)))
    }
}

/// The addresses of the words of memory that are accessed on every path into a loop.
fn find_accessed_words(function: &Function, natural_loop: &NaturalLoop) -> FxHashSet<Value> {
    let mut addresses = FxHashSet::default();
    let mut block = natural_loop.preheader;
    loop {
        for inst in function.block_insts(block) {
            if matches!(inst.op, Op::Evm(Opcode::MLoad | Opcode::MStore)) {
                addresses.insert(inst.args[0]);
            }
        }
        if block == Block::ENTRY {
            return addresses;
        }
        block = natural_loop.dominators.immediate_dominator(block);
    }
}

/// Answers whether an instruction may change the result of a load. The number of such questions is
/// quadratic in the size of a loop, so past a limit it says yes without looking.
struct AliasOracle<'a> {
    body: &'a AnalyzedBody,
    context: &'a PassContext<'a>,
    query_count: Cell<usize>,
}

impl<'a> AliasOracle<'a> {
    fn new(body: &'a AnalyzedBody, context: &'a PassContext<'a>) -> AliasOracle<'a> {
        AliasOracle {
            body,
            context,
            query_count: Cell::new(0),
        }
    }

    /// Whether `writer` may change what `load` gives, or `load` must not move past it.
    fn may_clobber(&self, load: &InstData, writer: &InstData) -> bool {
        self.query_count.set(self.query_count.get() + 1);
        if self.query_count.get() > tuning::MAX_ALIAS_QUERIES {
            return true;
        }
        if load.op == Op::Evm(Opcode::MLoad) {
            self.may_clobber_memory(load, writer)
        } else {
            self.may_clobber_slot(load, writer)
        }
    }

    fn may_clobber_memory(&self, load: &InstData, writer: &InstData) -> bool {
        let function = &self.body.function;
        // `MSIZE` could tell that the load has moved.
        if function.is_measured() {
            return true;
        }
        let access = |inst: &InstData| {
            let is_heap_pointer = |value| self.body.is_heap_pointer(value);
            memory::access(function, self.context, inst.op, &inst.args, is_heap_pointer)
        };
        match (access(load).read, access(writer).write) {
            (Some(read), Some(written)) => {
                read.may_overlap(&written) && !writes_above(self.body, writer, load.args[0])
            }
            _ => false,
        }
    }

    fn may_clobber_slot(&self, load: &InstData, writer: &InstData) -> bool {
        let written = self.context.effects(writer.op).writes;
        // Code may measure the gas of the load between two reads of the meter.
        if written.contains(Spaces::METER) {
            return true;
        }
        if !written.intersects(load.op.effects().reads) {
            return false;
        }
        !is_slot_store(writer.op)
            || storage::may_alias(&self.body.function, load.args[0], writer.args[0])
    }
}
