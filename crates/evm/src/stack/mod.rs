//! The stack scheduler, which turns SSA values into positions on the EVM's stack and emits the
//! code.
//!
//! It does for a stack machine what register allocation does for a register machine. An instruction
//! takes its operands from the top of the stack, and `DUP` and `SWAP` reach only 16 words down. The
//! scheduler chooses the copies, swaps and pops that bring each operand to the top in time, and it
//! spills to memory the values that it cannot reach.
//!
//! Needs: word-level IR over a reducible control-flow graph. Ensures: every operand is within reach
//! when it is used, all edges into a block agree on its stack, and no path of calls without
//! recursion overflows the stack. [`crate::check`] verifies the result independently.
//!
//! # Algorithm
//!
//! A [`Plan`] first gathers the facts about a function: liveness, block frequencies and expression
//! trees. A [`Scheduler`] then makes a *walk*: it visits the blocks in reverse postorder and emits
//! their code, while it keeps a model of the stack. For each block it does three things.
//!
//! 1. It chooses the *layout*, which is the stack that the block starts with. All forward edges
//!    into the block have been visited by then, and the cheapest of the stacks that they offer wins
//!    ([`edges`]). Each edge gets the moves that turn its stack into that layout ([`shuffle`]).
//! 2. It runs a beam search over the block's instructions ([`steps`], [`schedule`]). It tries several
//!    sequences of moves for each instruction ([`moves`]), and emits the best path ([`emit`]).
//! 3. It emits the terminator ([`edges`], [`switch`], [`calls`]).
//!
//! When a value is out of reach, the walk marks it or a cheaper one as spilled ([`victims`]), and
//! goes on to find other such values. The code of that walk is wrong, so [`driver`] discards it and
//! walks again. A spilled value is stored where it is defined, and loaded where it is used. Only
//! the code of a walk that spills nothing new is kept.
//!
//! # Junk
//!
//! A dead word on the stack is called *junk*. Removing it costs a `POP` and often a `SWAP`, so it
//! stays while that is cheaper. In code that never returns it may stay for good. Only a bounded
//! amount piles up, and none stays beneath a call that may recurse.
//!
//! # Calling convention
//!
//! A call takes its arguments with the first one deepest, and leaves its results with the first one
//! deepest. The return address lies on top of the arguments or beneath them, and a function that
//! never returns takes none. [`conventions`] chooses that place and both orders beforehand.
//!
//! # Example
//!
//! Stacks are written with the top on the right, and `ret` is the return address.
//!
//! ```text
//! fn @f(a, b) -> 1 {               a b ret      the calling convention fixes this layout
//!   d = sub a, b         SWAP1     a ret b      the last use of b, so it is moved
//!                        DUP3      a ret b a    a is needed again, so it is copied
//!                        SUB       a ret d
//!   r = mul d, a         DUP3      a ret d a    MUL commutes, so either order will do
//!                        MUL       a ret r      the deep copy of a is junk from here on
//!   ret r                SWAP2     r ret a      the shuffle to the stack that the caller expects
//!                        POP       r ret
//! }                      JUMP      r
//! ```

mod beam;
mod calls;
mod checkpoint;
mod conventions;
mod driver;
mod edges;
mod emit;
mod heuristic;
mod moves;
mod parallel_move;
mod plan;
mod reverts;
mod schedule;
mod shuffle;
mod spills;
mod steps;
mod switch;
mod victims;

use ferrosol_ir::tuning::backend::{MAX_CROWDED_HEIGHT, MAX_STRANDED_SPILLS};
use ferrosol_ir::{Block, Inst, InstData, Terminator, Value};
use ferrosol_target::SHORT_STACK_REACH;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use self::beam::Beam;
pub(crate) use self::conventions::choose_conventions;
pub(crate) use self::driver::schedule_module;
use self::edges::{LayoutHints, PendingEdge};
use self::plan::Plan;
use self::spills::SpillStrategy;
use crate::asm::{BlockStart, BlockStarts, Label, StackCode};
use crate::bytecode::SourceMapEntry;
use crate::failures::FailureBlocks;
use crate::height::{MAX_HEIGHT, StackUsage};

/// A word in the model of the stack. `None` is one whose content does not matter.
type StackWord = Option<Value>;

/// A model of the stack, with the top last. The search makes many, so most must not allocate.
type Stack = SmallVec<[StackWord; 20]>;

/// The values that are not kept on the stack. A value's index in the set is that of its spill slot.
type SpillSet = IndexSet<Value, FxBuildHasher>;

/// One step in rearranging the stack.
#[derive(Clone, Copy)]
enum Move {
    /// Puts a copy of the value on top: by a `DUP`, by computing it again, or from its spill slot.
    Push(Value),
    /// Pushes a word whose content does not matter.
    Pad,
    /// Exchanges the top with the word at this depth. The top itself has depth zero.
    Swap(u8),
    Pop,
}

type Moves = SmallVec<[Move; 6]>;

/// The state of one walk over one function. Its methods are spread over the child modules.
struct Scheduler<'a> {
    plan: &'a Plan<'a>,
    code: &'a mut StackCode,
    failures: &'a mut FailureBlocks,

    /// The spilled values. The set outlives the walk, which adds those that it cannot reach.
    spilled: &'a mut SpillSet,
    /// How many values were spilled when the walk began.
    initial_spill_count: usize,
    /// Whether no walk would follow to make use of a further spill.
    is_last_walk: bool,
    /// Whether the walk is to stop early. See [`Scheduler::check_progress`].
    has_given_up: bool,

    /// The label and the layout of each block whose layout has been chosen.
    starts: BlockStarts,
    /// For each block that has no layout yet, the edges that wait for it.
    pending_edges: IndexVec<Block, Vec<PendingEdge<'a>>>,
    /// The layouts that an earlier walk recommends for loop headers.
    hints: &'a LayoutHints,
    /// The layouts that this walk recommends.
    new_hints: LayoutHints,
    /// The results of the instructions that have not been scheduled yet.
    undefined: FixedBitSet,
    usage: StackUsage,

    /// The IR block that is being scheduled.
    block: Block,
    /// For each value, its uses that are still to come in this block, and one more for each
    /// successor that needs it. A value is dead when this is zero.
    remaining_uses: IndexVec<Value, u32>,
    /// The operands that have had their chance to be lined up, each with the instruction that is yet
    /// to take them. Other instructions leave those copies alone.
    lined_up: Vec<(&'a InstData, Value)>,
    /// The call that ends the current block, if it is a tail call.
    tail_call: Option<&'a InstData>,
    /// The label that [`Plan::continuation`] stands for, once that has been pushed for a call.
    continuation: Option<Label>,
    beam: Beam,
    /// The stack after the code that has been emitted, with the top last.
    stack: Vec<StackWord>,
    /// The most dead words that may lie beneath `stack`. Edges into a block that accepts any stack
    /// leave them there, and they count only towards the height.
    abandoned_words: usize,
    /// The block of stack code that instructions are appended to.
    label: Label,
    /// The source map entry that emitted instructions get.
    location: SourceMapEntry,
}

/// What a complete walk has produced besides code.
struct WalkResult {
    starts: BlockStarts,
    usage: StackUsage,
    hints: LayoutHints,
}

impl<'a> Scheduler<'a> {
    fn new(
        plan: &'a Plan<'a>,
        code: &'a mut StackCode,
        failures: &'a mut FailureBlocks,
        spilled: &'a mut SpillSet,
        hints: &'a LayoutHints,
        is_last_walk: bool,
    ) -> Self {
        let function = plan.function;
        let label = Label::of_function(plan.id);
        let mut starts = index_vec![None; function.blocks.len()];
        starts[Block::ENTRY] = Some(BlockStart {
            label,
            stack: plan.entry_stack(plan.id, function.parameters()).to_vec(),
        });
        // Only a recursive call asks which values are defined.
        let mut undefined = FixedBitSet::with_capacity(function.values.len());
        if plan.callees[plan.id].is_recursive {
            let results = function.placed_insts().flat_map(|inst| inst.results.iter());
            undefined.extend(results.map(Value::index));
        }

        Scheduler {
            plan,
            code,
            failures,
            initial_spill_count: spilled.len(),
            spilled,
            is_last_walk,
            has_given_up: false,
            starts,
            pending_edges: function.blocks.iter().map(|_| Vec::new()).collect(),
            hints,
            new_hints: LayoutHints::default(),
            undefined,
            usage: StackUsage::default(),
            block: Block::ENTRY,
            remaining_uses: index_vec![0; plan.value_count()],
            lined_up: Vec::new(),
            tail_call: None,
            continuation: None,
            beam: Beam::default(),
            stack: Vec::new(),
            abandoned_words: 0,
            label,
            location: SourceMapEntry::at(function.span),
        }
    }

    /// Emits the code of the function. Returns `None` if it gives up.
    fn walk(mut self) -> Option<WalkResult> {
        let mut steps = Vec::new();
        for &block in &self.plan.cfg.reverse_postorder {
            let emitted_count = self.enter_block(block);
            self.list_steps(emitted_count, &mut steps);
            match self.tail_call {
                Some(call) => self.emit_block_with_tail_call(call, &steps),
                None => self.emit_block(&steps),
            }
            if self.has_given_up {
                return None;
            }

            // The instructions have counted off their own uses.
            self.for_each_use_at_exit(|uses| *uses = 0);
        }
        Some(WalkResult {
            starts: self.starts,
            usage: self.usage,
            hints: self.new_hints,
        })
    }

    /// Makes `block` the current block, with its layout as the stack and all its uses to come.
    /// Returns how many of its first instructions that has already emitted.
    fn enter_block(&mut self, block: Block) -> usize {
        if block != Block::ENTRY {
            self.choose_block_start(block);
        }
        let start = self.starts[block].as_ref().expect("the block has a layout");
        self.block = block;
        self.label = start.label;
        self.stack.clone_from(&start.stack);
        self.tail_call = self.find_tail_call(block);
        self.record_height();

        let function = self.plan.function;
        for &inst in self.scheduled_insts() {
            let inst = &function.insts[inst];
            for &arg in &inst.args {
                self.remaining_uses[arg] += 1;
            }
            if self.passes_continuation_first(inst) {
                self.remaining_uses[self.plan.continuation] += 1;
            }
        }
        self.for_each_use_at_exit(|uses| *uses += 1);

        if block == Block::ENTRY {
            let bound_count = self.bind_parameters();
            // The caller has left every argument on the stack, even those that are spilled.
            self.store_spilled_definitions(self.stack.len());
            return bound_count;
        }
        match function.block_insts(block).next() {
            Some(first) => self.set_location(first.origin),
            None => self.set_location(function.blocks[block].origin),
        }
        0
    }

    /// The instructions of the current block, without a tail call.
    fn scheduled_insts(&self) -> &'a [Inst] {
        let insts = &self.plan.function.blocks[self.block].insts;
        &insts[..insts.len() - usize::from(self.tail_call.is_some())]
    }

    /// Visits the count of remaining uses of a value for each use by the current block's terminator
    /// or tail call, and for each successor into which the value is live.
    fn for_each_use_at_exit(&mut self, visit: impl Fn(&mut u32)) {
        let plan = self.plan;
        let terminator = &plan.function.blocks[self.block].terminator;
        let mut visit_all = |values: &[Value]| {
            for &value in values {
                visit(&mut self.remaining_uses[value]);
            }
        };
        visit_all(terminator.operands());
        for edge in terminator.edges() {
            visit_all(&edge.args);
            visit_all(&plan.live_in[edge.target]);
        }
        if let Terminator::Return(_) = terminator {
            visit_all(&[plan.return_address]);
        }
        if let Some(call) = self.tail_call {
            visit_all(&call.args);
        }
    }

    /// Gives up if the rest of the walk would be in vain, or if the stack has grown so tall that
    /// the walk would be slow.
    fn check_progress(&mut self) {
        // A value that is spilled in the middle of a walk is stranded on that walk's stack.
        let stranded = self.spilled.len() - self.initial_spill_count;
        let max_height = if stranded > MAX_STRANDED_SPILLS {
            MAX_CROWDED_HEIGHT + MAX_STRANDED_SPILLS
        } else {
            MAX_HEIGHT
        };
        let is_too_tall = self.stack.len() > max_height && self.plan.strategy != SpillStrategy::All;
        let is_in_vain = self.is_last_walk && stranded > 0;
        self.has_given_up |= is_too_tall || is_in_vain;
    }

    /// How often the current block is expected to run in one call of the contract.
    fn frequency(&self) -> f32 {
        self.plan.frequency_of(self.block)
    }

    /// The largest `n` for which `DUPn` and `SWAPn` may be used.
    fn reach(&self) -> usize {
        self.plan.options.stack_reach
    }

    /// The part of the reach that instructions of one byte cover.
    fn short_reach(&self) -> usize {
        self.reach().min(SHORT_STACK_REACH)
    }

    fn is_spilled(&self, value: Value) -> bool {
        // Most functions spill nothing, and are spared the hash.
        !self.spilled.is_empty() && self.spilled.contains(&value)
    }

    /// Whether a value can be put on top without a copy of it on the stack.
    fn is_pushable(&self, value: Value) -> bool {
        self.plan.is_free(value) || self.is_spilled(value)
    }

    /// The depth of the nearest copy of a value, if a `DUP` reaches it. The top has depth zero.
    fn copy_depth(&self, stack: &[StackWord], value: Value) -> Option<usize> {
        let mut within_reach = stack.iter().rev().take(self.reach());
        within_reach.position(|&word| word == Some(value))
    }

    /// Records the height of the stack. It must be called whenever the stack has grown.
    fn record_height(&mut self) {
        self.usage
            .record_height(self.abandoned_words + self.stack.len());
    }
}
