//! Chooses the spills of a crowded function in one pass, as linear scan does for registers (Poletto and Sarkar).
//!
//! The blocks are put in a line, and each value is taken to live from its definition to its last use, or to the end of
//! a loop that uses it. The scan keeps an ideal stack, which holds the live values in the order of their definitions. A
//! value is spilled if it lies too deep where it is used, or at the bottom of a stack that has grown too tall.
//!
//! This is an estimate, on which no correctness depends: the layout spills whatever else it cannot reach.

use std::cell::LazyCell;

use ferrosol_ir::{Block, Cfg, Dominators, Function, Loops, Op, Terminator, Value};
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::Spilled;

/// A function is crowded if the scan has to spill more values than this to keep its stack within reach and below
/// [`MAX_UNCROWDED_HEIGHT`].
const MAX_UNCROWDED_SPILLS: usize = 32;
const MAX_UNCROWDED_HEIGHT: usize = 256;
/// The most live values that a crowded function keeps on the stack. It bounds the work at each edge.
pub(super) const MAX_CROWDED_HEIGHT: usize = 64;
/// How often a large function is walked with one [`Spilling`]. Real contracts need about half as many walks.
const MAX_WALKS: usize = 10;
/// The same for the scan that leaves no margin. Where it does not settle at once, one with a margin spills less in all.
const MAX_WALKS_WITHOUT_MARGIN: usize = 2;
/// A small function is walked more often, until so many values have been walked over in all.
const MAX_WALKED_VALUES: usize = 10_000;

/// Which values are spilled before the layout starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spilling {
    /// None, so that only what the layout cannot reach is spilled.
    OnDemand,
    /// None, unless the function is crowded.
    IfCrowded,
    /// Those that are expected to lie at least so deep at a use.
    FromDepth(usize),
    All,
}

impl Spilling {
    /// After so many walks of a function that each need a further spill, the layout gives up.
    pub(super) fn max_walks(self, function: &Function, reach: usize) -> usize {
        let of_large_function = match self {
            Spilling::FromDepth(depth) if depth == reach => MAX_WALKS_WITHOUT_MARGIN,
            Spilling::OnDemand | Spilling::IfCrowded | Spilling::FromDepth(_) => MAX_WALKS,
            Spilling::All => usize::MAX,
        };
        of_large_function.max(MAX_WALKED_VALUES / (function.values.len() + 1))
    }

    /// What to try when the layout has given up.
    pub(super) fn stricter(self, reach: usize) -> Spilling {
        let step = reach.div_ceil(4);
        match self {
            Spilling::OnDemand | Spilling::IfCrowded => Spilling::FromDepth(reach),
            Spilling::FromDepth(depth) if depth > step => Spilling::FromDepth(depth - step),
            Spilling::FromDepth(_) | Spilling::All => Spilling::All,
        }
    }
}

/// The values that `spilling` asks for, and what it has come to. Those that `is_kept` have to be somewhere between
/// their definition and their uses.
pub(super) fn choose(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    is_kept: impl Fn(Value) -> bool,
    spilling: Spilling,
    reach: usize,
) -> (Spilling, Spilled) {
    let return_address = function.values.next_idx();
    let lifetimes =
        LazyCell::new(|| Lifetimes::new(function, cfg, loops, return_address, &is_kept));
    let is_crowded = || {
        let kept_count = function
            .values
            .indices()
            .filter(|&value| is_kept(value))
            .count();
        let bounds = Bounds {
            depth: reach,
            height: MAX_UNCROWDED_HEIGHT,
        };
        kept_count > MAX_UNCROWDED_SPILLS + reach
            && lifetimes.spills(bounds).len() > MAX_UNCROWDED_SPILLS
    };
    let spilling = if spilling == Spilling::IfCrowded && is_crowded() {
        spilling.stricter(reach)
    } else {
        spilling
    };
    let spilled = match spilling {
        Spilling::OnDemand | Spilling::IfCrowded => Spilled::default(),
        Spilling::FromDepth(depth) => lifetimes.spills(Bounds {
            depth,
            height: MAX_CROWDED_HEIGHT,
        }),
        Spilling::All => {
            let parameters = function
                .blocks
                .iter()
                .flat_map(|block| block.params.iter().copied());
            let results = function.placed_insts().flat_map(|inst| inst.results.iter());
            parameters
                .chain(results)
                .chain([return_address])
                .filter(|&value| is_kept(value))
                .collect()
        }
    };
    (spilling, spilled)
}

/// What the scan allows of its ideal stack.
#[derive(Clone, Copy)]
struct Bounds {
    /// A value that is used must have fewer than so many above it.
    depth: usize,
    height: usize,
}

/// What happens to the values of one function, in the order of the line.
struct Lifetimes {
    events: Vec<Event>,
    /// The index of the event after which each value is dead.
    ends: IndexVec<Value, usize>,
}

#[derive(Clone, Copy)]
enum Event {
    Define(Value),
    Use(Value),
    /// The value has to exist, but need not be within reach.
    Keep(Value),
    EndBlock,
}

impl Lifetimes {
    /// Only the values that `is_kept` take a word between their definition and their uses.
    fn new(
        function: &Function,
        cfg: &Cfg,
        loops: &Loops,
        return_address: Value,
        is_kept: impl Fn(Value) -> bool,
    ) -> Lifetimes {
        let line = short_ways_first(function, cfg);
        let mut events = Vec::new();
        let mut ranges = index_vec![0..0; function.blocks.len()];
        let mut loop_ends = index_vec![0; function.blocks.len()];
        for &block in &line {
            let start = events.len();
            add_events(function, block, return_address, &is_kept, &mut events);
            ranges[block] = start..events.len();
            for header in loops.around(block) {
                loop_ends[header] = events.len() - 1;
            }
        }

        let mut starts = index_vec![0; return_address.index() + 1];
        let mut ends = starts.clone();
        for &block in &line {
            for index in ranges[block].clone() {
                match events[index] {
                    Event::Define(value) => {
                        starts[value] = index;
                        ends[value] = index;
                    }
                    Event::Use(value) | Event::Keep(value) => {
                        // The next iteration of a loop needs the value again, unless it defines it anew.
                        let repeating = loops
                            .around(block)
                            .take_while(|&header| ranges[header].start > starts[value]);
                        let end = repeating.last().map_or(index, |header| loop_ends[header]);
                        ends[value] = end.max(ends[value]);
                    }
                    Event::EndBlock => {}
                }
            }
        }
        Lifetimes { events, ends }
    }

    /// The values to spill, so that the others stay within the bounds.
    fn spills(&self, bounds: Bounds) -> Spilled {
        let mut spilled = Spilled::default();
        let mut stack: Vec<Value> = Vec::new();
        for (index, &event) in self.events.iter().enumerate() {
            match event {
                Event::Define(value) if self.ends[value] == index => {}
                Event::Define(value) => {
                    stack.push(value);
                    if stack.len() > bounds.height {
                        spilled.insert(stack.remove(0));
                    }
                }
                Event::Use(value) | Event::Keep(value) => {
                    let Some(place) = stack.iter().rposition(|&other| other == value) else {
                        continue;
                    };
                    let is_too_deep =
                        matches!(event, Event::Use(_)) && stack.len() - 1 - place >= bounds.depth;
                    if is_too_deep {
                        spilled.insert(value);
                    }
                    if is_too_deep || self.ends[value] == index {
                        stack.remove(place);
                    }
                }
                Event::EndBlock => stack.retain(|&value| self.ends[value] > index),
            }
        }
        spilled
    }
}

/// The blocks in a reverse postorder that takes the shortest way out of each branch first.
///
/// A value that only one way needs seems to live through the ways before it. In this order few such values overlap.
fn short_ways_first(function: &Function, cfg: &Cfg) -> Vec<Block> {
    let dominators = Dominators::new(cfg);
    let targets = |block: Block| {
        let edges = function.blocks[block].terminator.edges();
        let mut targets: SmallVec<[Block; 2]> = edges.iter().map(|edge| edge.target).collect();
        targets.sort_by_key(|&target| dominators.subtree_size(target));
        targets.into_iter()
    };
    Cfg::from_edges(function.blocks.len(), targets).order
}

fn add_events(
    function: &Function,
    block: Block,
    return_address: Value,
    is_kept: impl Fn(Value) -> bool,
    events: &mut Vec<Event>,
) {
    let mut add = |event: fn(Value) -> Event, value: Value| {
        if is_kept(value) {
            events.push(event(value));
        }
    };
    let data = &function.blocks[block];
    for &parameter in &data.params {
        add(Event::Define, parameter);
    }
    if block == Block::ENTRY {
        add(Event::Define, return_address);
    }
    for inst in function.block_insts(block) {
        let event = if let Op::DebugEnd(_) = inst.op {
            Event::Keep
        } else {
            Event::Use
        };
        // Arguments that already lie in order need no reach, so the last comes first.
        for &arg in inst.args.iter().rev() {
            add(event, arg);
        }
        for result in inst.results.iter() {
            add(Event::Define, result);
        }
    }
    for &operand in data.terminator.operands().iter().rev() {
        add(Event::Use, operand);
    }
    for edge in data.terminator.edges() {
        for &arg in edge.args.iter().rev() {
            add(Event::Use, arg);
        }
    }
    if let Terminator::Return(_) = data.terminator {
        add(Event::Use, return_address);
    }
    events.push(Event::EndBlock);
}
