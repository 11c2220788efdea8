//! Chooses the spills of a crowded function in one pass, before the scheduler runs.
//!
//! The scheduler finds spills one walk at a time, which is too slow when there are many. This is
//! only an estimate, on which no correctness depends: the scheduler still spills whatever else it
//! cannot reach.
//!
//! # Algorithm
//!
//! It is adapted from linear scan register allocation (Poletto and Sarkar, 1999). The blocks are
//! put in a line. Each value gets one live interval, from its definition to its last use, or to the
//! end of a loop that uses it. The scan keeps an ideal stack, which holds the live values in the
//! order of their definitions and no junk. A value is spilled if it lies too deep where it is used,
//! or if it lies at the bottom of a stack that has grown too tall.
//!
//! # Example
//!
//! Here a value that is used may have at most one other above it.
//!
//! ```text
//! event            ideal stack
//! define a, b, c   a b c
//! use a            b c           a has two values above it, so it is spilled
//! use b            c             b is within reach, and its interval ends here
//! use c
//! ```

use std::cell::LazyCell;

use ferrosol_ir::tuning::backend::{
    MAX_CROWDED_HEIGHT, MAX_UNCROWDED_HEIGHT, MAX_UNCROWDED_SPILLS, MAX_WALKED_VALUES, MAX_WALKS,
    MAX_WALKS_WITHOUT_MARGIN, SPILL_DEPTH_STEPS,
};
use ferrosol_ir::{Block, Cfg, Dominators, Function, Loops, Op, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::SpillSet;

/// Which values are spilled before the first walk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpillStrategy {
    /// None, so that only what the scheduler cannot reach is spilled.
    OnDemand,
    /// None, unless the scan finds the function crowded.
    IfCrowded,
    /// Those that the scan expects to lie at least this deep at a use.
    FromDepth(usize),
    /// Every value that would have to be kept on the stack.
    All,
}

impl SpillStrategy {
    /// How many walks may each find further spills before a stricter strategy takes over.
    pub(super) fn max_walks(self, function: &Function, reach: usize) -> usize {
        let for_large_function = match self {
            SpillStrategy::All => usize::MAX,
            SpillStrategy::FromDepth(depth) if depth == reach => MAX_WALKS_WITHOUT_MARGIN,
            _ => MAX_WALKS,
        };
        let for_small_function = MAX_WALKED_VALUES / (function.values.len() + 1);
        for_large_function.max(for_small_function)
    }

    /// The strategy to try when the scheduler has given up on this one.
    pub(super) fn stricter(self, reach: usize) -> SpillStrategy {
        let step = reach.div_ceil(SPILL_DEPTH_STEPS);
        match self {
            SpillStrategy::OnDemand | SpillStrategy::IfCrowded => SpillStrategy::FromDepth(reach),
            SpillStrategy::FromDepth(depth) if depth > step => {
                SpillStrategy::FromDepth(depth - step)
            }
            SpillStrategy::FromDepth(_) | SpillStrategy::All => SpillStrategy::All,
        }
    }
}

/// The result of [`choose`].
pub(super) struct InitialSpills {
    /// The strategy that was used. For a crowded function it is stricter than the one asked for.
    pub strategy: SpillStrategy,
    pub values: SpillSet,
}

/// Chooses the values that `strategy` asks for.
///
/// `is_kept` tells which values have to be held somewhere between their definition and their uses.
pub(super) fn choose(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    is_kept: impl Fn(Value) -> bool,
    mut strategy: SpillStrategy,
    reach: usize,
) -> InitialSpills {
    // Most functions have too few values to be crowded, and never need their intervals.
    let intervals = LazyCell::new(|| LiveIntervals::new(function, cfg, loops, &is_kept));

    if strategy == SpillStrategy::IfCrowded {
        let kept = function.values.indices().filter(|&value| is_kept(value));
        let is_crowded = kept.count() > MAX_UNCROWDED_SPILLS + reach
            && intervals.scan(reach, MAX_UNCROWDED_HEIGHT).len() > MAX_UNCROWDED_SPILLS;
        if is_crowded {
            strategy = strategy.stricter(reach);
        }
    }

    let values = match strategy {
        SpillStrategy::OnDemand | SpillStrategy::IfCrowded => SpillSet::default(),
        SpillStrategy::FromDepth(depth) => intervals.scan(depth, MAX_CROWDED_HEIGHT),
        SpillStrategy::All => defined_values(function)
            .filter(|&value| is_kept(value))
            .collect(),
    };
    InitialSpills { strategy, values }
}

/// All block parameters and results, and the return address.
fn defined_values(function: &Function) -> impl Iterator<Item = Value> {
    let blocks = function.blocks.iter();
    let parameters = blocks.flat_map(|block| block.params.iter().copied());
    let results = function.placed_insts().flat_map(|inst| inst.results.iter());
    let return_address = function.values.next_idx();
    parameters.chain(results).chain([return_address])
}

/// What happens to the kept values of one function, with its blocks in a line.
struct LiveIntervals {
    events: Vec<ScanEvent>,
    /// For each value, the index of the event after which it is dead.
    ends: IndexVec<Value, usize>,
}

#[derive(Clone, Copy)]
enum ScanEvent {
    Define(Value),
    /// The value has to be within reach.
    Use(Value),
    /// The value has to exist, for a debugger, but need not be within reach.
    KeepAlive(Value),
    EndBlock,
}

impl LiveIntervals {
    fn new(
        function: &Function,
        cfg: &Cfg,
        loops: &Loops,
        is_kept: impl Fn(Value) -> bool,
    ) -> LiveIntervals {
        let order = linearize(function, cfg);
        let mut events = Vec::new();
        let mut block_events = index_vec![0..0; function.blocks.len()];
        // For each loop header, the index of the last event in its loop.
        let mut loop_ends = index_vec![0; function.blocks.len()];
        for &block in &order {
            let first_event = events.len();
            add_block_events(function, block, &is_kept, &mut events);
            block_events[block] = first_event..events.len();
            for header in loops.enclosing(block) {
                loop_ends[header] = events.len() - 1;
            }
        }

        // These have one more entry than the function has values, for the return address.
        let mut starts = index_vec![0; function.values.len() + 1];
        let mut ends = starts.clone();
        for &block in &order {
            for index in block_events[block].clone() {
                match events[index] {
                    ScanEvent::Define(value) => {
                        starts[value] = index;
                        ends[value] = index;
                    }
                    ScanEvent::Use(value) | ScanEvent::KeepAlive(value) => {
                        // The next iteration of a loop needs a value from before the loop again.
                        let outermost_loop = loops
                            .enclosing(block)
                            .take_while(|&header| block_events[header].start > starts[value])
                            .last();
                        let end = outermost_loop.map_or(index, |header| loop_ends[header]);
                        ends[value] = end.max(ends[value]);
                    }
                    ScanEvent::EndBlock => {}
                }
            }
        }
        LiveIntervals { events, ends }
    }

    /// Finds the values to spill, so that every other has fewer than `spill_depth` values above it
    /// where it is used, and the stack holds at most `max_height`.
    fn scan(&self, spill_depth: usize, max_height: usize) -> SpillSet {
        let mut spilled = SpillSet::default();
        let mut stack: Vec<Value> = Vec::new();
        for (index, &event) in self.events.iter().enumerate() {
            match event {
                // A value that is never used takes no room.
                ScanEvent::Define(value) if self.ends[value] == index => {}
                ScanEvent::Define(value) => {
                    stack.push(value);
                    if stack.len() > max_height {
                        spilled.insert(stack.remove(0));
                    }
                }
                ScanEvent::Use(value) | ScanEvent::KeepAlive(value) => {
                    let Some(position) = stack.iter().rposition(|&other| other == value) else {
                        continue;
                    };
                    let depth = stack.len() - 1 - position;
                    let is_too_deep = matches!(event, ScanEvent::Use(_)) && depth >= spill_depth;
                    if is_too_deep {
                        spilled.insert(value);
                    }
                    if is_too_deep || self.ends[value] == index {
                        stack.remove(position);
                    }
                }
                ScanEvent::EndBlock => stack.retain(|&value| self.ends[value] > index),
            }
        }
        spilled
    }
}

/// Puts the blocks in a reverse postorder that has the shorter arm of each branch first.
///
/// A value that only one arm needs seems to live through the arms before it. In this order, few
/// such values overlap.
fn linearize(function: &Function, cfg: &Cfg) -> Vec<Block> {
    let dominators = Dominators::new(cfg);
    let sorted_targets = |block: Block| {
        let edges = function.blocks[block].terminator.edges();
        let mut targets: SmallVec<[Block; 2]> = edges.iter().map(|edge| edge.target).collect();
        targets.sort_by_key(|&target| dominators.subtree_size(target));
        targets.into_iter()
    };
    Cfg::from_edges(function.blocks.len(), sorted_targets).reverse_postorder
}

fn add_block_events(
    function: &Function,
    block: Block,
    is_kept: impl Fn(Value) -> bool,
    events: &mut Vec<ScanEvent>,
) {
    let data = &function.blocks[block];
    let return_address = function.values.next_idx();
    let mut add = |event: fn(Value) -> ScanEvent, value: Value| {
        if is_kept(value) {
            events.push(event(value));
        }
    };

    for &parameter in &data.params {
        add(ScanEvent::Define, parameter);
    }
    if block == Block::ENTRY {
        add(ScanEvent::Define, return_address);
    }

    for inst in function.block_insts(block) {
        let operand_event = match inst.op {
            Op::DebugEnd(_) => ScanEvent::KeepAlive,
            _ => ScanEvent::Use,
        };
        // Arguments that already lie in order need no reach, so the last one is taken first.
        for &arg in inst.args.iter().rev() {
            add(operand_event, arg);
        }
        for result in inst.results.iter() {
            add(ScanEvent::Define, result);
        }
    }

    for &operand in data.terminator.operands().iter().rev() {
        add(ScanEvent::Use, operand);
    }
    for edge in data.terminator.edges() {
        for &arg in edge.args.iter().rev() {
            add(ScanEvent::Use, arg);
        }
    }
    if let Terminator::Return(_) = data.terminator {
        add(ScanEvent::Use, return_address);
    }
    events.push(ScanEvent::EndBlock);
}
