//! Decides how far down a check may move, which is to say which instructions may run before it.
//!
//! Such an instruction runs on operands that the check would have rejected. So it must not fail,
//! its gas must have a small bound whatever its operands are, and the code that the failed check
//! leads to must not see what it has done. These qualify:
//!
//! - Pure operations, and reads of the environment that have no operands.
//! - A load from a slot that is a constant or a hash, plus a constant. No check bounds that slot.
//! - A read of a short range of memory that lies at a low constant address, just above the start of
//!   the heap, or just above an address that an earlier step has accessed. Memory then grows by
//!   little or not at all.
//! - A write of a short range to scratch memory, to the free memory pointer, or just above the start
//!   of the heap.
//!
//! No other write qualifies, because the back end may spill values to the memory below the heap, the
//! condition of the check among them. An empty array points at 0x60, for example, so its elements
//! would lie there, and only the bounds check keeps a store away.
//!
//! A guard's failure reads no memory, so a guard may pass any of those writes. A branch may pass
//! only those to scratch memory, and only if its target does not read what they leave there.

use ferrosol_ir::tuning::passes::join_guards::{MAX_INSTS_BETWEEN, MAX_SPECULATED_BYTES};
use ferrosol_ir::{Block, Function, InstData, Op, Opcode, Spaces, Terminator, Value};
use rustc_hash::FxHashMap;

use super::superblock::{Check, Exit, Step, Superblock};
use crate::analysis::{live_memory, memory};
use crate::body::PassContext;
use crate::passes::edit::{WORD_BYTES, is_slot_load};

/// What a check has to tolerate in order to pass an instruction. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    None,
    WritesScratch,
    WritesMemory,
    /// No check may pass.
    Barrier,
}

/// The obstacles in one superblock.
pub(super) struct Speculation<'a> {
    context: &'a PassContext<'a>,
    /// One for each step.
    obstacles: Vec<Obstacle>,
}

impl<'a> Speculation<'a> {
    pub(super) fn new(
        function: &Function,
        superblock: &Superblock,
        context: &'a PassContext<'a>,
    ) -> Speculation<'a> {
        let mut accessed = AccessedMemory::default();
        let mut obstacles = Vec::with_capacity(superblock.steps.len());
        for step in &superblock.steps {
            obstacles.push(match step {
                Step::Inst(inst) => accessed.visit(function, &function.insts[*inst]),
                Step::Check(_) => Obstacle::None,
            });
        }
        Speculation { context, obstacles }
    }

    /// The checks before the one at `end` that may move down to it, from the nearest on.
    pub(super) fn movable_to<'s>(
        &self,
        function: &Function,
        superblock: &'s Superblock,
        mut end: usize,
    ) -> impl Iterator<Item = (usize, &'s Check)> {
        let mut worst = Obstacle::None;
        std::iter::from_fn(move || {
            let (position, check) = superblock.last_check_before(end)?;
            let between = &self.obstacles[position + 1..end];
            worst = between.iter().copied().fold(worst, Obstacle::max);
            end = position;
            let may_move =
                between.len() <= MAX_INSTS_BETWEEN && self.tolerates(function, check, worst);
            may_move.then_some((position, check))
        })
    }

    fn tolerates(&self, function: &Function, check: &Check, obstacle: Obstacle) -> bool {
        if is_code_check(function, check.test.condition) {
            return false;
        }
        match (obstacle, &check.exit) {
            (Obstacle::Barrier, _) | (Obstacle::WritesMemory, Exit::Edge(_)) => false,
            (Obstacle::WritesScratch, Exit::Edge(edge)) => {
                self.ignores_scratch(function, edge.target)
            }
            (Obstacle::None, _) | (_, Exit::Failure(_)) => true,
        }
    }

    /// Whether a block ends the call without reading what scratch memory holds at its start.
    fn ignores_scratch(&self, function: &Function, block: Block) -> bool {
        let mut unwritten = u128::MAX >> (u128::BITS - Op::FREE_POINTER);
        for inst in function.block_insts(block) {
            let access = memory::access(function, self.context, inst.op, &inst.args, |_| false);
            let transfer = live_memory::gen_kill(&access);
            if transfer.read.low & unwritten != 0 {
                return false;
            }
            unwritten &= !transfer.overwritten.low;
        }
        function.blocks[block].terminator == Terminator::Unreachable
    }
}

/// Whether a condition says that an account has no code. Stack traces recognize that check by the
/// instructions just before its jump.
fn is_code_check(function: &Function, condition: Value) -> bool {
    let operand_of = |value: Value, opcode: Opcode| {
        let inst = function.definition(value)?;
        (inst.op == Op::Evm(opcode)).then(|| inst.args[0])
    };
    operand_of(condition, Opcode::IsZero)
        .is_some_and(|size| operand_of(size, Opcode::ExtCodeSize).is_some())
}

/// For each base address, the lowest offset from it that the steps so far have surely accessed.
#[derive(Default)]
struct AccessedMemory(FxHashMap<Value, u32>);

impl AccessedMemory {
    /// Classifies an instruction, and then records its accesses.
    fn visit(&mut self, function: &Function, inst: &InstData) -> Obstacle {
        let effects = inst.op.effects();
        if effects.is_pure() {
            return Obstacle::None;
        }
        let Op::Evm(opcode) = inst.op else {
            return Obstacle::Barrier;
        };
        if opcode.memory_ranges().is_empty() {
            let reads_environment = inst.args.is_empty() && effects.writes.is_empty();
            let reads_plain_slot = is_slot_load(inst.op) && is_plain_slot(function, inst.args[0]);
            let is_harmless = reads_environment || reads_plain_slot;
            return if is_harmless && !effects.reads.contains(Spaces::METER) {
                Obstacle::None
            } else {
                Obstacle::Barrier
            };
        }

        let touches_only_memory = Spaces::MEMORY.contains(effects.reads | effects.writes);
        let mut worst = if touches_only_memory && !function.is_measured() {
            Obstacle::None
        } else {
            Obstacle::Barrier
        };
        for range in opcode.memory_ranges() {
            let length = match range.length {
                Some(index) => as_short_length(function, inst.args[index]),
                None => Some(WORD_BYTES),
            };
            let obstacle = match length {
                Some(length @ 1..) => {
                    self.access(function, inst.args[range.start], length, range.is_written)
                }
                _ => Obstacle::Barrier,
            };
            worst = worst.max(obstacle);
        }
        worst
    }

    fn access(&mut self, function: &Function, start: Value, length: u32, writes: bool) -> Obstacle {
        let is_near =
            as_short_length(function, start).is_some() || self.record_near(function, start);
        if !is_near {
            Obstacle::Barrier
        } else if writes {
            classify_write(function, start, length)
        } else {
            Obstacle::None
        }
    }

    /// Records an access, and says whether it starts just above the start of the heap or of an
    /// earlier access. An address below an earlier one does not count, because it may wrap around.
    fn record_near(&mut self, function: &Function, address: Value) -> bool {
        if let Some(offset) = as_heap_offset(function, address) {
            return offset <= MAX_SPECULATED_BYTES;
        }
        let (base, offset) = split_offset(function, address);
        let lowest = self.0.get(&base).copied();
        let is_near = lowest.is_some_and(|lowest| lowest <= offset);
        if !is_near {
            self.0.insert(base, offset);
        }
        is_near
    }
}

/// The obstacle that a short write is. It is a barrier unless it is sure to miss every spill slot.
fn classify_write(function: &Function, start: Value, length: u32) -> Obstacle {
    match as_short_length(function, start).map(|start| start + length) {
        Some(end) if end <= Op::FREE_POINTER => Obstacle::WritesScratch,
        Some(end) if end <= Op::FREE_POINTER + WORD_BYTES => Obstacle::WritesMemory,
        None if as_heap_offset(function, start).is_some() => Obstacle::WritesMemory,
        _ => Obstacle::Barrier,
    }
}

/// The distance of an address from the start of the heap, if that is a constant.
fn as_heap_offset(function: &Function, address: Value) -> Option<u32> {
    match function.definition(address)?.op {
        Op::HeapStart(offset) => Some(offset),
        _ => None,
    }
}

/// The word of a value that is a constant of at most [`MAX_SPECULATED_BYTES`].
fn as_short_length(function: &Function, value: Value) -> Option<u32> {
    let length = u32::try_from(function.as_constant(value)?).ok()?;
    (length <= MAX_SPECULATED_BYTES).then_some(length)
}

/// Splits a value into a base and a short constant, which may be zero.
fn split_offset(function: &Function, value: Value) -> (Value, u32) {
    if let Some(sum) = function.definition(value)
        && sum.op == Op::Evm(Opcode::Add)
        && let Some(offset) = as_short_length(function, sum.args[0])
    {
        return (sum.args[1], offset);
    }
    (value, 0)
}

/// Whether a slot is that of a state variable or of a mapping's entry, and so involves no index.
fn is_plain_slot(function: &Function, slot: Value) -> bool {
    let (base, _) = split_offset(function, slot);
    match function.definition(base) {
        Some(inst) => inst.op == Op::Evm(Opcode::Keccak256),
        None => function.is_constant(base),
    }
}
