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
    /// The header of the innermost loop that has begun and not ended at this time, or else the entry.
    header: Time,
    /// For a header, the last time in its loop.
    end: Time,
    /// For a header, that of the loop around its own.
    outer: Time,
}

pub struct Timeline {
    nodes: IndexVec<Time, Node>,
    times: IndexVec<Block, Time>,
}

const START: Time = Time::from_raw_unchecked(0);
/// The end of a loop that may still get back edges.
const NEVER: Time = Time::from_raw_unchecked(u32::MAX);

impl Timeline {
    /// The entry has been entered.
    pub(crate) fn new() -> Timeline {
        let entry = Node {
            block: Block::ENTRY,
            parent: START,
            jump: START,
            depth: 0,
            header: START,
            end: NEVER,
            outer: START,
        };
        Timeline {
            nodes: index_vec![entry],
            times: index_vec![START],
        }
    }

    /// Of the reachable blocks of a finished function.
    pub fn of(cfg: &Cfg) -> Timeline {
        let mut timeline = Timeline::new();
        for &block in &cfg.order[1..] {
            let sources = cfg
                .predecessors(block)
                .iter()
                .rev()
                .copied()
                .filter(|&from| !cfg.is_back_edge(from, block));
            timeline.enter(block, sources, cfg.is_loop_header(block));
        }
        let latch = |header: Block| {
            Some((
                header,
                *cfg.predecessors(header)
                    .last()
                    .filter(|_| cfg.is_loop_header(header))?,
            ))
        };
        timeline.close_loops(cfg.order.iter().copied().filter_map(latch));
        timeline
    }

    /// The time of a block that has been entered.
    pub fn time(&self, block: Block) -> Time {
        self.times[block]
    }

    pub(crate) fn enter(
        &mut self,
        block: Block,
        sources: impl Iterator<Item = Block>,
        is_loop_header: bool,
    ) {
        let sources = sources.map(|source| self.times[source]);
        let parent = sources
            .reduce(|a, b| self.common_dominator(a, b))
            .expect("an edge leads to the block");

        // Two jumps of the same length combine into one.
        let first = self.nodes[parent];
        let second = self.nodes[first.jump];
        let third = self.nodes[second.jump];
        let jump = if first.depth - second.depth == second.depth - third.depth {
            second.jump
        } else {
            parent
        };

        let time = self.nodes.next_idx();
        let header = if is_loop_header {
            time
        } else {
            self.nodes[time - 1].header
        };
        self.nodes.push(Node {
            block,
            parent,
            jump,
            depth: first.depth + 1,
            header,
            end: NEVER,
            outer: START,
        });
        self.times
            .resize(self.times.len().max(block.index() + 1), START);
        self.times[block] = time;
    }

    /// Ends all loops, given each header with the source of its last edge. No block may be entered afterwards.
    ///
    /// The blocks of an inner loop can come after the latch of the outer one. So a loop is taken to last as long as any
    /// that begins within it, which also makes the loops nest in time.
    pub(crate) fn close_loops(&mut self, latches: impl Iterator<Item = (Block, Block)>) {
        for (header, latch) in latches {
            self.nodes[self.times[header]].end = self.times[latch].max(self.times[header]);
        }
        // The entry stands for a loop that never ends.
        let mut open = vec![START];
        for time in self.nodes.indices().skip(1) {
            while open
                .pop_if(|header| self.nodes[*header].end < time)
                .is_some()
            {}
            let innermost = open[open.len() - 1];
            if self.nodes[time].header != time {
                self.nodes[time].header = innermost;
                continue;
            }
            let end = self.nodes[time].end;
            for &around in &open {
                self.nodes[around].end = self.nodes[around].end.max(end);
            }
            self.nodes[time].outer = innermost;
            open.push(time);
        }
    }

    /// The highest block above `block` at whose end a variable is sure to have the value with which `block` starts.
    /// `assignments` are the times of the blocks that assign to the variable, in ascending order.
    pub fn dominator_with_same_value(&self, block: Block, assignments: &[Time]) -> Option<Block> {
        let time = self.times[block];
        let (earlier, later) =
            assignments.split_at(assignments.partition_point(|&assignment| assignment < time));
        // A later assignment can come round by a back edge, so the search does not pass the header of a loop with one.
        let mut header = self.nodes[time].header;
        let next = later.first().copied().unwrap_or(NEVER);
        while self.nodes[header].end < next {
            header = self.nodes[header].outer;
        }
        let earliest = header.max(*earlier.last()?);
        let dominator = self.climb(time, earliest);
        (dominator != time).then_some(self.nodes[dominator].block)
    }

    /// The highest dominator of the block at `time` that was not entered before `earliest`.
    fn climb(&self, mut time: Time, earliest: Time) -> Time {
        while time != START && self.nodes[time].parent >= earliest {
            let node = self.nodes[time];
            time = if node.jump >= earliest {
                node.jump
            } else {
                node.parent
            };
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

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::Dominators;

    /// A reducible graph: edges go forward, or back to a dominator.
    fn random_graph(rng: &mut Rng) -> Cfg {
        let count = rng.usize(2..40);
        let forward = |from: usize| {
            (0..2)
                .map(|_| rng.usize(from + 1..from + 5))
                .filter(|&to| to < count)
                .map(Block::new)
                .collect()
        };
        let mut edges: IndexVec<Block, Vec<Block>> = (0..count).map(forward).collect();
        let acyclic = Cfg::from_edges(count, |block| edges[block].iter().copied());
        let dominators = Dominators::new(&acyclic);
        for &block in &acyclic.order[1..] {
            let header = acyclic.order[rng.usize(1..=acyclic.position(block))];
            if dominators.dominates(header, block) {
                edges[block].push(header);
            }
        }
        Cfg::from_edges(count, |block| edges[block].iter().copied())
    }

    #[test]
    fn no_assignment_is_skipped() {
        let mut skipped_loops = 0;
        for seed in 0..2000 {
            let mut rng = Rng::with_seed(seed);
            let cfg = random_graph(&mut rng);
            let timeline = Timeline::of(&cfg);
            let mut assigning = cfg.order.clone();
            assigning.retain(|&block| block == Block::ENTRY || rng.u8(..8) == 0);
            let times: Vec<Time> = assigning
                .iter()
                .map(|&block| timeline.time(block))
                .collect();

            for &block in &cfg.order {
                let Some(dominator) = timeline.dominator_with_same_value(block, &times) else {
                    continue;
                };
                // The entry assigns too, so this also finds a path that avoids the dominator.
                let mut pending = cfg.predecessors(block).to_vec();
                let mut seen = vec![dominator];
                while let Some(passed) = pending.pop() {
                    if !seen.contains(&passed) {
                        assert!(
                            !assigning.contains(&passed),
                            "seed {seed}: {passed:?} comes before {block:?}"
                        );
                        skipped_loops += usize::from(cfg.is_loop_header(passed));
                        seen.push(passed);
                        pending.extend(cfg.predecessors(passed));
                    }
                }
            }
        }
        assert!(
            skipped_loops > 1000,
            "only {skipped_loops} loops were skipped"
        );
    }
}
