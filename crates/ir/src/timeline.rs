//! An incremental dominator tree, which lets the search for a variable's value skip the blocks that
//! cannot have changed it.
//!
//! Blocks are *entered* one by one, and each gets the next [`Time`]. Needs: a block is entered
//! after the sources of all its forward edges. Then each block on a path from a dominator `d` to a
//! block `b` has a time between theirs, unless the path takes a back edge. So a variable has the
//! same value at the end of `d` and at the start of `b` if both of these hold:
//!
//! - No block with a time between theirs assigns to it.
//! - No loop that starts after `d` and contains `b` assigns to it.
//!
//! ```text
//! time   block                  the search from the start of this block goes to the end of
//! 0      x = 1
//! 1      loop header            nowhere: time 4 assigns, and a back edge leads here from there
//! 2      branch to 3 or 4       time 1
//! 3      jump to 4              time 1, skipping time 2
//! 4      x = 2, jump to 1       time 1, skipping the join of times 2 and 3
//! ```
//!
//! Each node has a skew-binary jump pointer (Myers, "An applicative random-access stack", 1983), so
//! that a search up the tree takes logarithmic time.

use oxc_index::{IndexVec, define_index_type, index_vec};

use crate::{Block, Cfg};

define_index_type! {
    /// The number of blocks that were entered before a block.
    pub struct Time = u32;
}

/// The time of the entry block.
const START: Time = Time::from_raw_unchecked(0);
/// The end of a loop that may still get back edges.
const NEVER: Time = Time::from_raw_unchecked(u32::MAX);

/// A block that has been entered.
#[derive(Clone, Copy)]
struct TimelineNode {
    block: Block,
    /// The immediate dominator. The entry is its own.
    parent: Time,
    /// The parent, or a dominator further up.
    jump: Time,
    /// The number of edges of the tree between the entry and this node.
    depth: u32,
    /// The header of the innermost loop that has begun and not ended at this time, or else the
    /// entry.
    header: Time,
    /// For a header, the last time in its loop.
    loop_end: Time,
    /// For a header, the header of the loop around its own, or else the entry.
    outer_header: Time,
}

/// The blocks of a function in the order in which they were entered, with their dominator tree.
pub struct Timeline {
    nodes: IndexVec<Time, TimelineNode>,
    times: IndexVec<Block, Time>,
}

impl Timeline {
    /// A timeline in which only the entry block has been entered.
    pub(crate) fn new() -> Timeline {
        let entry = TimelineNode {
            block: Block::ENTRY,
            parent: START,
            jump: START,
            depth: 0,
            header: START,
            loop_end: NEVER,
            outer_header: START,
        };
        Timeline {
            nodes: index_vec![entry],
            times: index_vec![START],
        }
    }

    /// The timeline of the reachable blocks of a finished function, in reverse postorder.
    pub fn of(cfg: &Cfg) -> Timeline {
        let mut timeline = Timeline::new();
        for &block in &cfg.reverse_postorder[1..] {
            timeline.enter(
                block,
                cfg.forward_predecessors(block),
                cfg.is_loop_header(block),
            );
        }
        for &block in &cfg.reverse_postorder {
            if let Some(latch) = cfg.last_latch(block) {
                timeline.end_loop(block, latch);
            }
        }
        timeline.nest_loops();
        timeline
    }

    /// The time of a block that has been entered.
    pub fn time(&self, block: Block) -> Time {
        self.times[block]
    }

    /// Enters a block, given the sources of its forward edges. There must be at least one.
    pub(crate) fn enter(
        &mut self,
        block: Block,
        predecessors: impl Iterator<Item = Block>,
        is_loop_header: bool,
    ) {
        let parent = predecessors
            .map(|predecessor| self.times[predecessor])
            .reduce(|a, b| self.common_dominator(a, b))
            .expect("an edge leads to the block");
        let time = self.nodes.next_idx();
        let node = TimelineNode {
            block,
            parent,
            jump: self.jump_for_child_of(parent),
            depth: self.nodes[parent].depth + 1,
            header: if is_loop_header {
                time
            } else {
                self.nodes[time - 1].header
            },
            loop_end: NEVER,
            outer_header: START,
        };
        self.nodes.push(node);
        if self.times.len() <= block.index() {
            self.times.resize(block.index() + 1, START);
        }
        self.times[block] = time;
    }

    /// If the next two jumps from the parent have the same length, the child's jump spans both.
    fn jump_for_child_of(&self, parent: Time) -> Time {
        let first = self.nodes[parent];
        let second = self.nodes[first.jump];
        let third = self.nodes[second.jump];
        if first.depth - second.depth == second.depth - third.depth {
            second.jump
        } else {
            parent
        }
    }

    /// Records the source of the last edge into a loop's header. Once that is done for all loops,
    /// [`Timeline::nest_loops`] must follow.
    pub(crate) fn end_loop(&mut self, header: Block, last_source: Block) {
        let header = self.times[header];
        self.nodes[header].loop_end = self.times[last_source].max(header);
    }

    /// Finds the loops around each block. No block may be entered afterwards.
    ///
    /// The blocks of an inner loop can come after the latch of the outer one. So a loop is taken to
    /// last as long as any that begins within it, which also makes the loops nest in time.
    pub(crate) fn nest_loops(&mut self) {
        // The entry stands for a loop that never ends, so this stack is never empty.
        let mut open_loops = vec![START];
        for time in self.nodes.indices().skip(1) {
            while self.nodes[open_loops[open_loops.len() - 1]].loop_end < time {
                open_loops.pop();
            }
            let innermost = open_loops[open_loops.len() - 1];
            let is_header = self.nodes[time].header == time;
            if !is_header {
                self.nodes[time].header = innermost;
                continue;
            }

            let end = self.nodes[time].loop_end;
            for &outer in &open_loops {
                self.nodes[outer].loop_end = self.nodes[outer].loop_end.max(end);
            }
            self.nodes[time].outer_header = innermost;
            open_loops.push(time);
        }
    }

    /// The highest strict dominator of `block` at whose end a variable surely has the value with
    /// which `block` starts. `assignments` are the times of the blocks that assign to it, in
    /// ascending order.
    pub fn dominator_with_same_value(&self, block: Block, assignments: &[Time]) -> Option<Block> {
        let time = self.times[block];
        let split = assignments.partition_point(|&assignment| assignment < time);
        let previous_assignment = *assignments[..split].last()?;
        let next_assignment = assignments.get(split).copied().unwrap_or(NEVER);

        // A later assignment can arrive by a back edge, so the search stops at the header of the
        // innermost loop that may contain one.
        let mut header = self.nodes[time].header;
        while self.nodes[header].loop_end < next_assignment {
            header = self.nodes[header].outer_header;
        }
        let dominator = self.highest_dominator(time, header.max(previous_assignment));
        (dominator != time).then_some(self.nodes[dominator].block)
    }

    /// The highest dominator of the block at `time` that was not entered before `earliest`.
    fn highest_dominator(&self, mut time: Time, earliest: Time) -> Time {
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

    /// The nearest block that dominates both of two blocks.
    fn common_dominator(&self, mut a: Time, mut b: Time) -> Time {
        while a != b {
            let earlier = a.min(b);
            let later = a.max(b);
            // A block that was entered after the earlier one cannot dominate it.
            b = self.nodes[self.highest_dominator(later, earlier + 1)].parent;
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
        for &block in &acyclic.reverse_postorder[1..] {
            let header = acyclic.reverse_postorder[rng.usize(1..=acyclic.position(block))];
            if dominators.dominates(header, block) {
                edges[block].push(header);
            }
        }
        Cfg::from_edges(count, |block| edges[block].iter().copied())
    }

    /// The blocks that can run before `block` with no visit to `dominator` in between.
    fn blocks_between(cfg: &Cfg, dominator: Block, block: Block) -> Vec<Block> {
        let mut found = Vec::new();
        let mut worklist = cfg.predecessors(block).to_vec();
        while let Some(next) = worklist.pop() {
            if next != dominator && !found.contains(&next) {
                found.push(next);
                worklist.extend(cfg.predecessors(next));
            }
        }
        found
    }

    #[test]
    fn no_assignment_is_skipped() {
        let mut skipped_loops = 0;
        for seed in 0..2000 {
            let mut rng = Rng::with_seed(seed);
            let cfg = random_graph(&mut rng);
            let timeline = Timeline::of(&cfg);
            let mut assigning = cfg.reverse_postorder.clone();
            assigning.retain(|&block| block == Block::ENTRY || rng.u8(..8) == 0);
            let times: Vec<Time> = assigning
                .iter()
                .map(|&block| timeline.time(block))
                .collect();

            for &block in &cfg.reverse_postorder {
                let Some(dominator) = timeline.dominator_with_same_value(block, &times) else {
                    continue;
                };
                // The entry assigns too, so this also finds a path that avoids the dominator.
                for skipped in blocks_between(&cfg, dominator, block) {
                    assert!(
                        !assigning.contains(&skipped),
                        "seed {seed}: {skipped:?} comes before {block:?}"
                    );
                    skipped_loops += usize::from(cfg.is_loop_header(skipped));
                }
            }
        }
        assert!(
            skipped_loops > 1000,
            "only {skipped_loops} loops were skipped"
        );
    }
}
