//! A superblock: blocks that run in sequence unless a check fails, as one list of steps.
//!
//! In this form a guard and a branch to reverting code look the same, and either can be moved.

use ferrosol_ir::{
    Block, Cfg, Edge, Failure, Function, Inst, InstData, Op, Opcode, Origin, Terminator, Value,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::analysis::use_counts;
use crate::passes::edit::append_inst;

/// A sequence of instructions and checks that is entered only at its start.
pub(super) struct Superblock {
    pub steps: Vec<Step>,
    /// The blocks that hold the code, in order.
    blocks: Vec<Block>,
    /// What follows the last step.
    terminator: Terminator,
    terminator_origin: Origin,
}

pub(super) enum Step {
    /// Any instruction but a guard.
    Inst(Inst),
    Check(Check),
}

/// A guard, or a branch of which exactly one edge leads only to a revert.
#[derive(Clone)]
pub(super) struct Check {
    pub test: Test,
    pub exit: Exit,
    pub origin: Origin,
}

/// When a check fails.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub condition: Value,
    /// Whether it fails if the condition is zero, as opposed to if it is not.
    pub fails_if_zero: bool,
}

/// What happens when a check fails.
#[derive(Clone, PartialEq)]
pub(super) enum Exit {
    Failure(Failure),
    Edge(Edge),
}

impl Check {
    /// Whether the spans of two checks start at the same place.
    pub(super) fn starts_with(&self, other: &Check) -> bool {
        let span = self.origin.span;
        span.file == other.origin.span.file && span.start == other.origin.span.start
    }
}

/// Divides a function into superblocks, and returns those that have a check.
pub(super) fn find_with_checks(
    function: &Function,
    cfg: &Cfg,
    reverting: &IndexVec<Block, bool>,
) -> Vec<Superblock> {
    let mut is_taken = index_vec![false; function.blocks.len()];
    let mut superblocks = Vec::new();
    for &block in &cfg.reverse_postorder {
        let mut insts = function.block_insts(block);
        let has_check = insts.any(|inst| matches!(inst.op, Op::Guard(_)))
            || as_check(function, block, reverting).is_some();
        if has_check && !is_taken[block] {
            let superblock = Superblock::read(function, block, cfg, reverting);
            for &member in &superblock.blocks {
                is_taken[member] = true;
            }
            superblocks.push(superblock);
        }
    }
    superblocks
}

/// If a block ends in a branch that is a check, returns that and the edge on which it passes.
fn as_check<'f>(
    function: &'f Function,
    block: Block,
    reverting: &IndexVec<Block, bool>,
) -> Option<(Check, &'f Edge)> {
    let data = &function.blocks[block];
    let Terminator::Branch {
        condition,
        edges: [then, otherwise],
    } = &data.terminator
    else {
        return None;
    };
    let fails_if_zero = reverting[otherwise.target];
    if fails_if_zero == reverting[then.target] {
        return None;
    }
    let (failing, passing) = if fails_if_zero {
        (otherwise, then)
    } else {
        (then, otherwise)
    };
    let check = Check {
        test: Test {
            condition: *condition,
            fails_if_zero,
        },
        exit: Exit::Edge(failing.clone()),
        origin: data.origin,
    };
    Some((check, passing))
}

impl Superblock {
    /// A superblock that is to be written to the empty block `block`.
    pub(super) fn new(
        block: Block,
        steps: Vec<Step>,
        terminator: Terminator,
        terminator_origin: Origin,
    ) -> Superblock {
        Superblock {
            steps,
            blocks: vec![block],
            terminator,
            terminator_origin,
        }
    }

    /// The longest superblock that starts with `block`.
    fn read(
        function: &Function,
        mut block: Block,
        cfg: &Cfg,
        reverting: &IndexVec<Block, bool>,
    ) -> Superblock {
        let mut steps = Vec::new();
        let mut blocks = Vec::new();
        let terminator = loop {
            blocks.push(block);
            let insts = &function.blocks[block].insts;
            steps.extend(insts.iter().map(|&inst| step_of(function, inst)));

            let Some((check, passing)) = as_check(function, block, reverting) else {
                break function.blocks[block].terminator.clone();
            };
            steps.push(Step::Check(check));
            if cfg.predecessors(passing.target).len() != 1 || !passing.args.is_empty() {
                break Terminator::Jump(passing.clone());
            }
            block = passing.target;
        };
        Superblock {
            steps,
            blocks,
            terminator,
            terminator_origin: function.blocks[block].origin,
        }
    }

    /// Replaces the code of the blocks by the steps.
    pub(super) fn write(self, function: &mut Function) {
        for &block in &self.blocks {
            function.blocks[block].insts.clear();
            function.blocks[block].terminator = Terminator::Unreachable;
        }

        let mut block = self.blocks[0];
        let mut spare_blocks = self.blocks[1..].iter().copied();
        let mut steps = self.steps.into_iter().peekable();
        while let Some(step) = steps.next() {
            let Check { test, exit, origin } = match step {
                Step::Inst(inst) => {
                    function.blocks[block].insts.push(inst);
                    continue;
                }
                Step::Check(check) => check,
            };
            let failing = match exit {
                Exit::Failure(failure) => {
                    append_guard(function, block, failure, test, origin);
                    continue;
                }
                Exit::Edge(failing) => failing,
            };
            function.blocks[block].origin = origin;

            // A final jump needs no block of its own.
            if let (None, Terminator::Jump(passing)) = (steps.peek(), &self.terminator) {
                function.blocks[block].terminator = branch(test, failing, passing.clone());
                return;
            }
            let next = spare_blocks.next().unwrap_or_else(|| function.add_block(0));
            function.blocks[block].terminator = branch(test, failing, Edge::new(next, &[]));
            block = next;
        }
        function.blocks[block].terminator = self.terminator;
        function.blocks[block].origin = self.terminator_origin;
    }

    pub(super) fn first_block(&self) -> Block {
        self.blocks[0]
    }

    /// The checks in order, each with its position among the steps.
    pub(super) fn checks(&self) -> impl Iterator<Item = (usize, &Check)> {
        self.steps.iter().enumerate().filter_map(check_at)
    }

    /// The last check among the first `end` steps, with its position.
    pub(super) fn last_check_before(&self, end: usize) -> Option<(usize, &Check)> {
        self.steps[..end]
            .iter()
            .enumerate()
            .rev()
            .find_map(check_at)
    }

    /// Makes some edits, and returns whether there were any.
    pub(super) fn apply(&mut self, mut edits: Edits) -> bool {
        if edits.checks.is_empty() {
            return false;
        }
        edits.insts.sort_by_key(|&(position, _)| position);
        let mut inserted = edits.insts.into_iter().peekable();
        for (position, step) in std::mem::take(&mut self.steps).into_iter().enumerate() {
            while let Some((_, inst)) = inserted.next_if(|&(before, _)| before == position) {
                self.steps.push(Step::Inst(inst));
            }
            match edits.checks.remove(&position) {
                Some(replacement) => self.steps.extend(replacement.map(Step::Check)),
                None => self.steps.push(step),
            }
        }
        true
    }

    /// Finds where the steps define and use each value.
    pub(super) fn lifetimes<'u>(
        &self,
        function: &Function,
        uses: &'u FunctionUses,
    ) -> Lifetimes<'u> {
        let mut ranges: FxHashMap<Value, LocalRange> = FxHashMap::default();
        for (position, step) in self.steps.iter().enumerate() {
            match step {
                Step::Inst(inst) => {
                    let inst = &function.insts[*inst];
                    for &arg in &inst.args {
                        ranges.entry(arg).or_default().last_use = position;
                    }
                    for result in inst.results.iter() {
                        ranges.entry(result).or_default().is_defined_here = true;
                    }
                }
                Step::Check(check) => {
                    ranges.entry(check.test.condition).or_default().last_use = position;
                }
            }
        }
        for value in self.terminator.uses() {
            ranges.entry(value).or_default().last_use = self.steps.len();
        }
        let last_block = self.blocks[self.blocks.len() - 1];
        Lifetimes {
            uses,
            ranges,
            last_block: uses.cfg.position(last_block),
        }
    }
}

fn step_of(function: &Function, inst: Inst) -> Step {
    let data = &function.insts[inst];
    let Op::Guard(failure) = data.op else {
        return Step::Inst(inst);
    };
    Step::Check(Check {
        test: Test {
            condition: data.args[0],
            fails_if_zero: false,
        },
        exit: Exit::Failure(failure),
        origin: data.origin,
    })
}

fn check_at((position, step): (usize, &Step)) -> Option<(usize, &Check)> {
    match step {
        Step::Check(check) => Some((position, check)),
        Step::Inst(_) => None,
    }
}

fn append_guard(function: &mut Function, block: Block, failure: Failure, test: Test, at: Origin) {
    let mut condition = test.condition;
    if test.fails_if_zero {
        let negation = append_inst(function, block, Opcode::IsZero, &[condition], at);
        condition = function.insts[negation].result();
    }
    append_inst(function, block, Op::Guard(failure), &[condition], at);
}

fn branch(test: Test, failing: Edge, passing: Edge) -> Terminator {
    let edges = if test.fails_if_zero {
        [passing, failing]
    } else {
        [failing, passing]
    };
    Terminator::Branch {
        condition: test.condition,
        edges,
    }
}

/// Changes to a superblock, in terms of the positions that its steps have before any of them.
#[derive(Default)]
pub(super) struct Edits {
    /// New instructions, each with the position of the step that it precedes.
    insts: Vec<(usize, Inst)>,
    /// The checks that go, and what takes the place of each.
    checks: FxHashMap<usize, Option<Check>>,
}

impl Edits {
    /// Puts an instruction before a step, and after those that have been put there already.
    pub(super) fn insert(&mut self, position: usize, inst: Inst) {
        self.insts.push((position, inst));
    }

    /// Removes the checks at some positions, and puts `joined` in the place of the last.
    pub(super) fn replace_checks(
        &mut self,
        positions: impl DoubleEndedIterator<Item = usize>,
        joined: Check,
    ) {
        let mut joined = Some(joined);
        for position in positions.rev() {
            self.checks.insert(position, joined.take());
        }
    }
}

/// How the function used each value before the pass. Like [`Lifetimes`], it only guides choices
/// that are right either way.
pub(super) struct FunctionUses<'c> {
    cfg: &'c Cfg,
    counts: IndexVec<Value, u32>,
    /// The position in reverse postorder of the last block that uses each value and need not
    /// revert.
    last_blocks: IndexVec<Value, usize>,
}

impl<'c> FunctionUses<'c> {
    pub(super) fn new(
        function: &Function,
        cfg: &'c Cfg,
        reverting: &IndexVec<Block, bool>,
    ) -> FunctionUses<'c> {
        let mut last_blocks = index_vec![0; function.values.len()];
        for (position, &block) in cfg.reverse_postorder.iter().enumerate() {
            if reverting[block] {
                continue;
            }
            let operands = function.block_insts(block).flat_map(|inst| &inst.args);
            let terminator = &function.blocks[block].terminator;
            for value in operands.copied().chain(terminator.uses()) {
                last_blocks[value] = position;
            }
        }
        FunctionUses {
            cfg,
            counts: use_counts(function),
            last_blocks,
        }
    }
}

/// An estimate of how long each value stays on the stack, seen from one superblock.
pub(super) struct Lifetimes<'u> {
    uses: &'u FunctionUses<'u>,
    ranges: FxHashMap<Value, LocalRange>,
    /// The position of the superblock's last block in reverse postorder.
    last_block: usize,
}

#[derive(Clone, Copy, Default)]
struct LocalRange {
    is_defined_here: bool,
    /// The position of the last step that uses the value.
    last_use: usize,
}

impl Lifetimes<'_> {
    /// The position of the last step that has a value at hand at no cost. It lies past all steps if
    /// the value outlives the superblock, or if it is pushed anew at each use.
    pub(super) fn end(&self, function: &Function, value: Value) -> usize {
        let last_block = self.uses.last_blocks.get(value).copied().unwrap_or(0);
        if last_block > self.last_block || is_pushed_anew(function, value) {
            return usize::MAX;
        }
        self.ranges.get(&value).map_or(0, |range| range.last_use)
    }

    /// The instruction that defines a value, if it is pure and is one of the steps.
    pub(super) fn pure_step<'f>(
        &self,
        function: &'f Function,
        value: Value,
    ) -> Option<&'f InstData> {
        let inst = function.definition(value)?;
        let is_defined_here = self.ranges.get(&value)?.is_defined_here;
        (is_defined_here && inst.op.effects().is_pure()).then_some(inst)
    }

    /// Whether a value has one use. So has each value that the pass has made.
    pub(super) fn has_single_use(&self, value: Value) -> bool {
        self.uses.counts.get(value).is_none_or(|&count| count == 1)
    }
}

/// Whether a value is a constant, or comes from a pure opcode without operands.
pub(super) fn is_pushed_anew(function: &Function, value: Value) -> bool {
    match function.definition(value) {
        Some(inst) => {
            matches!(inst.op, Op::Evm(_) | Op::HeapStart(_))
                && inst.args.is_empty()
                && inst.op.effects().is_pure()
        }
        None => function.is_constant(value),
    }
}
