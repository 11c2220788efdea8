//! The control-flow graph of a function: its reverse postorder and its predecessors.
//!
//! Needs a reducible graph. Then an edge goes backwards in reverse postorder exactly if it is the
//! back edge of a loop.

use oxc_index::{IndexVec, index_vec};

use crate::{Block, Function};

/// The position of a block that the entry does not reach.
const UNREACHED: u32 = u32::MAX;

/// The shape of a function's control flow. It is out of date once an edge changes.
pub struct Cfg {
    /// The reachable blocks in reverse postorder. A branch's first target comes before its second.
    pub reverse_postorder: Vec<Block>,
    /// Each block's index in that order.
    positions: IndexVec<Block, u32>,
    /// The predecessors of all blocks, in one array.
    predecessors: Vec<Block>,
    /// Where each block's predecessors start in that array, and finally its length.
    predecessor_starts: Vec<u32>,
}

impl Cfg {
    /// The graph of the edges of a function's terminators.
    pub fn new(function: &Function) -> Cfg {
        Cfg::from_edges(function.blocks.len(), |block| {
            function.blocks[block]
                .terminator
                .edges()
                .iter()
                .map(|edge| edge.target)
        })
    }

    /// Any graph of `block_count` nodes whose first node is its entry.
    pub fn from_edges<I: DoubleEndedIterator<Item = Block>>(
        block_count: usize,
        successors: impl Fn(Block) -> I,
    ) -> Cfg {
        let mut positions = index_vec![UNREACHED; block_count];
        let mut predecessor_starts = vec![0; block_count + 1];

        // A depth-first search finds the order, and counts each block's predecessors. It takes the
        // last successor first. Until the true positions are known, 0 marks a block as visited.
        let mut order = Vec::with_capacity(block_count);
        let mut path = vec![(Block::ENTRY, successors(Block::ENTRY))];
        positions[Block::ENTRY] = 0;
        while let Some((block, unvisited)) = path.last_mut() {
            let Some(successor) = unvisited.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            predecessor_starts[successor.index()] += 1;
            if positions[successor] == UNREACHED {
                positions[successor] = 0;
                path.push((successor, successors(successor)));
            }
        }
        order.reverse();

        // A counting sort groups the edges by target. The prefix sums give the end of each group,
        // and filling the groups from the back moves each end to the start.
        for index in 0..block_count {
            predecessor_starts[index + 1] += predecessor_starts[index];
        }
        let mut predecessors = vec![Block::ENTRY; predecessor_starts[block_count] as usize];
        for (position, &block) in order.iter().enumerate().rev() {
            positions[block] = position as u32;
            for successor in successors(block) {
                let start = &mut predecessor_starts[successor.index()];
                *start -= 1;
                predecessors[*start as usize] = block;
            }
        }
        Cfg {
            reverse_postorder: order,
            positions,
            predecessors,
            predecessor_starts,
        }
    }

    /// The number of blocks, reachable or not.
    pub(crate) fn block_count(&self) -> usize {
        self.positions.len()
    }

    /// Whether some path leads from the entry to a block.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions[block] != UNREACHED
    }

    /// The index of a reachable block in reverse postorder.
    pub fn position(&self, block: Block) -> usize {
        self.positions[block] as usize
    }

    /// The source of each edge into `block`, in reverse postorder. A source is listed once for each
    /// of its edges, and only if it is reachable.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }

    /// The sources of the edges into `block` that are not back edges, from the last to the first.
    pub(crate) fn forward_predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        let sources = self.predecessors(block).iter().rev().copied();
        sources.filter(move |&source| !self.is_back_edge(source, block))
    }

    /// Whether an edge between two reachable blocks closes a loop.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.positions[from] >= self.positions[to]
    }

    /// The source of the last back edge into a block, if the block has a back edge.
    pub(crate) fn last_latch(&self, block: Block) -> Option<Block> {
        let last = *self.predecessors(block).last()?;
        self.is_back_edge(last, block).then_some(last)
    }

    /// Whether a back edge leads to a block.
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.last_latch(block).is_some()
    }
}
