//! Finds the branches that one entry point of a piece of bytecode has.
//!
//! The code runs on abstract words, from the entry point's selector, until nothing changes. A block
//! is kept apart for each *context*, which is the return addresses that are on the stack or in
//! memory. So each return has one target, and an entry point gets only the code that it can call.
//! Paths remember the conditions that they have passed, which removes an edge such as the second
//! `from == 0` in a token's `transfer`.
//!
//! A conditional jump is a *decision* if both of its edges can be taken and neither is the failure
//! of a check that a compiler adds. Each decision gives two branches. An edge is such a failure if
//! it leads, without another conditional jump, to
//!
//! - an exceptional halt, or a `Panic` other than that of `assert`,
//! - a revert that passes on the data of a failed call, or
//! - a revert without data, where the condition validates the input (see `is_validation`).
//!
//! The result may have branches that no input takes. It lacks none, unless
//!
//! - a write through an unknown pointer changes the free memory pointer or a return address,
//! - a constructor's write to a slot that comes from a hash changes a small slot, or
//! - constants drive a recursion deep.
//!
//! The caller must check that no run takes an edge outside [`BranchMap::edges`]. A jump to a
//! computed place, such as a function pointer from storage, makes the analysis fail.

mod machine;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use self::machine::Calldata;
use self::machine::{AbstractState, BlockEnd, Machine, PanicParts};
use self::terms::{AbstractWord, WordId};
use crate::code::{CodePattern, Edge};

/// The limits on the sizes of all states together, while flags are kept apart and then while they
/// are not. They bound both time and memory.
const MAX_PRECISE_WORK: usize = 4_000_000;
const MAX_COARSE_WORK: usize = 16_000_000;
/// What a state costs apart from its size.
const WORK_PER_STATE: usize = 40;
/// After this many runs, what is known at the start of a block can only shrink. This ends loops.
const MAX_EXACT_JOINS: usize = 12;
/// If one instruction has pushed more of the labels on the stack, that shows a recursion, which is
/// followed no deeper.
const MAX_RECURSION: usize = 3;

/// The conditional jumps of one entry point.
pub(crate) struct BranchMap {
    /// Every edge that the entry point may take.
    pub edges: FxHashSet<Edge>,
    /// The edges of its decisions, each with whether a call that takes it can still succeed.
    pub branches: BTreeMap<Edge, bool>,
    /// Whether any path succeeds.
    pub can_succeed: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct BlockKey {
    start: usize,
    height: usize,
    /// The markers, with their positions on the stack or, inverted, their addresses in memory.
    context: Vec<(usize, WordId)>,
}

#[derive(Default)]
struct AbstractBlock {
    /// The latest state from each predecessor, by its index and by which way it has branched.
    arrivals: BTreeMap<(usize, bool), AbstractState>,
    /// The state that the block last ran from.
    entry: Option<AbstractState>,
    runs: usize,
    end: Option<BlockEnd>,
    panic_parts: PanicParts,
    /// The blocks that follow: first if the condition is zero or there is none, and then if not.
    successors: [Option<usize>; 2],
}

struct FlowGraph<'a> {
    machine: Machine<'a>,
    blocks: IndexMap<BlockKey, AbstractBlock, FxBuildHasher>,
    pending: BTreeSet<usize>,
    work: usize,
    /// Whether a recursion has been followed only in part.
    is_cut_short: bool,
}

impl BranchMap {
    /// Returns `None` if a jump cannot be resolved, or if there are too many contexts.
    pub(crate) fn new(code: &CodePattern, calldata: Calldata) -> Option<BranchMap> {
        let explore = |keeps_flags, max_work| {
            FlowGraph::explore(Machine::new(code, calldata, keeps_flags), max_work)
        };
        let graph = explore(true, MAX_PRECISE_WORK).or_else(|| explore(false, MAX_COARSE_WORK));
        Some(graph?.branch_map())
    }
}

impl<'a> FlowGraph<'a> {
    fn explore(mut machine: Machine<'a>, max_work: usize) -> Option<FlowGraph<'a>> {
        let initial_state = machine.initial_state();
        let mut graph = FlowGraph {
            machine,
            blocks: IndexMap::default(),
            pending: BTreeSet::new(),
            work: 0,
            is_cut_short: false,
        };
        graph.arrive((usize::MAX, false), 0, initial_state);
        while graph.work < max_work {
            match graph.pending.pop_first() {
                Some(block) => graph.run_block(block)?,
                None => return Some(graph),
            }
        }
        None
    }

    /// Hands a state to the block at `start`, and returns the index of that block.
    fn arrive(&mut self, from: (usize, bool), start: usize, state: AbstractState) -> Option<usize> {
        if self.recursion_depth(&state) > MAX_RECURSION {
            self.is_cut_short = true;
            return None;
        }
        self.work += WORK_PER_STATE + state.size();
        let terms = &self.machine.terms;
        let on_stack = state.stack.iter().copied().enumerate();
        let in_memory = state.memory.iter().map(|(address, &word)| (!address, word));
        let context: Vec<_> = on_stack
            .chain(in_memory)
            .filter(|&(_, word)| terms.is_marker(word))
            .collect();

        let key = BlockKey {
            start,
            height: state.stack.len(),
            context,
        };
        let entry = self.blocks.entry(key);
        let index = entry.index();
        entry.or_default().arrivals.insert(from, state);
        self.pending.insert(index);
        Some(index)
    }

    /// The most labels on the stack that one instruction has pushed.
    fn recursion_depth(&self, state: &AbstractState) -> usize {
        let mut pushes = Vec::new();
        for &word in &state.stack {
            if let AbstractWord::Label { offset, height, .. } = self.machine.terms.get(word) {
                pushes.push((offset, height));
            }
        }
        pushes.sort_unstable();
        pushes.dedup();
        let by_instruction = pushes.chunk_by(|a, b| a.0 == b.0);
        by_instruction.map(<[_]>::len).max().unwrap_or(0)
    }

    fn run_block(&mut self, index: usize) -> Option<()> {
        let (key, block) = self.blocks.get_index_mut(index)?;
        let earlier = if block.runs > MAX_EXACT_JOINS {
            block.entry.as_ref()
        } else {
            None
        };
        let mut arrivals = earlier.into_iter().chain(block.arrivals.values());
        let mut state = arrivals.next()?.clone();
        for arrival in arrivals {
            state.join(arrival, index, &mut self.machine.terms);
        }
        if block.entry.as_ref() == Some(&state) {
            return Some(());
        }
        block.entry = Some(state.clone());
        block.runs += 1;

        let end = self.machine.run(index, key.start, &mut state)?;
        block.end = Some(end);
        block.panic_parts = self.machine.panic_parts;
        self.blocks[index].successors = match end {
            BlockEnd::Jump(target) => [self.arrive((index, false), target, state), None],
            BlockEnd::Branch {
                offset,
                condition,
                target,
            } => {
                let known = self.machine.terms.truth(condition, &state.facts);
                [(false, Some(offset + 1)), (true, target)].map(|(is_taken, start)| {
                    if known == Some(!is_taken) {
                        return None;
                    }
                    let mut state = state.clone();
                    self.machine
                        .terms
                        .assume(condition, is_taken, &mut state.facts);
                    self.arrive((index, is_taken), start?, state)
                })
            }
            _ => [None, None],
        };
        Some(())
    }

    /// For each block, whether a path from it succeeds.
    fn succeeding_blocks(&self) -> Vec<bool> {
        let mut can_succeed = vec![false; self.blocks.len()];
        let mut pending: Vec<usize> = (0..self.blocks.len()).collect();
        pending.retain(|&index| matches!(self.blocks[index].end, Some(BlockEnd::Success)));
        while let Some(index) = pending.pop() {
            // The first block arrives from no block.
            if can_succeed.get(index) == Some(&false) {
                can_succeed[index] = true;
                pending.extend(self.blocks[index].arrivals.keys().map(|&(from, _)| from));
            }
        }
        can_succeed
    }

    /// Whether the edge into a block is the failure of a compiler's check of `condition`.
    fn is_failed_check(&mut self, mut index: usize, condition: WordId) -> bool {
        let mut makes_panic = false;
        let mut is_assert = false;
        // The bound ends a loop that has no way out.
        for _ in 0..self.blocks.len() {
            let block = &self.blocks[index];
            makes_panic |= block.panic_parts.has_selector;
            is_assert |= block.panic_parts.has_assert_code;
            match (block.end, block.successors[0]) {
                (Some(BlockEnd::Jump(_)), Some(next)) => index = next,
                (Some(BlockEnd::Fault), _) => return true,
                (Some(BlockEnd::Revert), _) => return makes_panic && !is_assert,
                (Some(BlockEnd::RevertWithoutData), _) => {
                    return self.machine.terms.is_validation(condition);
                }
                _ => break,
            }
        }
        false
    }

    fn branch_map(&mut self) -> BranchMap {
        let can_succeed = self.succeeding_blocks();
        let mut edges = FxHashSet::default();
        let mut branches: BTreeMap<Edge, bool> = BTreeMap::new();
        for index in 0..self.blocks.len() {
            let block = &self.blocks[index];
            let Some(BlockEnd::Branch {
                offset, condition, ..
            }) = block.end
            else {
                continue;
            };
            for (is_taken, successor) in [false, true].into_iter().zip(block.successors) {
                let Some(successor) = successor else {
                    continue;
                };
                let edge = Edge::new(offset, is_taken);
                edges.insert(edge);
                if !self.is_failed_check(successor, condition) {
                    *branches.entry(edge).or_default() |= can_succeed[successor];
                }
            }
        }

        let candidates: FxHashSet<Edge> = branches.keys().copied().collect();
        branches.retain(|edge, _| candidates.contains(&edge.opposite()));
        BranchMap {
            edges,
            branches,
            can_succeed: can_succeed[0] || self.is_cut_short,
        }
    }
}
