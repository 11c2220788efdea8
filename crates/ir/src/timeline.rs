//! Blocks in the order in which they are entered, and their dominator tree, which grows with them. It lets the search
//! for a variable's value skip the blocks that cannot have changed it.
//!
//! Needs: a block is entered after all the sources of its forward edges. Then each block on a path from a dominator to
//! a block has been entered between the two, unless the path takes a back edge.
//!
//! Each node has a skew-binary jump pointer (Myers, "An applicative random-access stack"), so that a search up the tree
//! takes logarithmic time.

use oxc_index::{IndexVec, define_index_type, index_vec};

use crate::{Block, Cfg};

define_index_type! {
    /// The number of blocks that were entered before a block.
    pub struct Time = u32;
}

#[derive(Clone, Copy)]
struct Node {
    block: Block,
    /// The immediate dominator. The entry is its own.
    parent: Time,
    /// The parent, or a dominator further up.
    jump: Time,
    depth: u32,
    /// The latest loop header up to this block, or else the entry.
    latest_header: Time,
}

pub struct Timeline {
    nodes: IndexVec<Time, Node>,
    times: IndexVec<Block, Time>,
}

const START: Time = Time::from_raw_unchecked(0);

impl Timeline {
    /// The entry has been entered.
    pub(crate) fn new() -> Timeline {
        let entry = Node { block: Block::ENTRY, parent: START, jump: START, depth: 0, latest_header: START };
        Timeline { nodes: index_vec![entry], times: index_vec![START] }
    }

    /// Of the reachable blocks of a finished function.
    pub fn of(cfg: &Cfg) -> Timeline {
        let mut timeline = Timeline::new();
        for &block in &cfg.order[1..] {
            let sources = cfg.predecessors(block).iter().rev().copied().filter(|&from| !cfg.is_back_edge(from, block));
            timeline.enter(block, sources, cfg.is_loop_header(block));
        }
        timeline
    }

    /// The time of a block that has been entered.
    pub fn time(&self, block: Block) -> Time {
        self.times[block]
    }

    pub(crate) fn enter(&mut self, block: Block, sources: impl Iterator<Item = Block>, is_loop_header: bool) {
        let sources = sources.map(|source| self.times[source]);
        let parent = sources.reduce(|a, b| self.common_dominator(a, b)).expect("an edge leads to the block");

        // Two jumps of the same length combine into one.
        let first = self.nodes[parent];
        let second = self.nodes[first.jump];
        let third = self.nodes[second.jump];
        let jump = if first.depth - second.depth == second.depth - third.depth { second.jump } else { parent };

        let time = self.nodes.next_idx();
        let latest_header = if is_loop_header { time } else { self.nodes[time - 1].latest_header };
        self.nodes.push(Node { block, parent, jump, depth: first.depth + 1, latest_header });
        self.times.resize(self.times.len().max(block.index() + 1), START);
        self.times[block] = time;
    }

    /// The highest block above `block` at whose end a variable is sure to have the value with which `block` starts.
    /// `assignments` are the times of the blocks that assign to the variable, in ascending order.
    pub fn dominator_with_same_value(&self, block: Block, assignments: &[Time]) -> Option<Block> {
        let time = self.times[block];
        let earlier = &assignments[..assignments.partition_point(|&assignment| assignment < time)];
        // A later assignment can come round by a back edge, so the search does not pass a loop header.
        let earliest = self.nodes[time].latest_header.max(*earlier.last()?);
        let dominator = self.climb(time, earliest);
        (dominator != time).then_some(self.nodes[dominator].block)
    }

    /// The highest dominator of the block at `time` that was not entered before `earliest`.
    fn climb(&self, mut time: Time, earliest: Time) -> Time {
        while time != START && self.nodes[time].parent >= earliest {
            let node = self.nodes[time];
            time = if node.jump >= earliest { node.jump } else { node.parent };
        }
        time
    }

    fn common_dominator(&self, mut a: Time, mut b: Time) -> Time {
        while a != b {
            let earlier = a.min(b);
            // A block that was entered after the earlier one cannot dominate it.
            b = self.nodes[self.climb(a.max(b), earlier + 1)].parent;
            a = earlier;
        }
        a
    }
}
