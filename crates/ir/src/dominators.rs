//! The dominator tree of a reducible control-flow graph.
//!
//! The algorithm is that of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm",
//! 2001). A block's immediate dominator is the nearest common ancestor of its predecessors in the
//! tree. In a reducible graph, the target of a back edge dominates its source, so back edges change
//! nothing. One pass in reverse postorder is therefore enough.
//!
//! The tree is then numbered in preorder. Each subtree is a range of those numbers, so a test for
//! dominance takes constant time.
//!
//! ```text
//! block   successors   immediate dominator   subtree
//! b0      b1           b0                    0..5
//! b1      b2, b3       b0                    1..5
//! b2      b4           b1                    2..3
//! b3      b4           b1                    3..4
//! b4      b1           b1                    4..5      b1 is the common ancestor of b2 and b3
//! ```

use oxc_index::{IndexVec, index_vec};

use crate::{Block, Cfg};

/// The dominator tree. A block *dominates* another if every path from the entry to that one passes
/// it.
pub struct Dominators {
    /// Each block's immediate dominator.
    parents: IndexVec<Block, Block>,
    subtrees: IndexVec<Block, PreorderRange>,
}

/// The preorder numbers of a subtree. That of its root is `start`, and `end` is exclusive.
#[derive(Clone, Copy, Default)]
struct PreorderRange {
    start: u32,
    end: u32,
}

impl Dominators {
    /// The tree of the reachable blocks.
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parents = index_vec![Block::ENTRY; cfg.block_count()];
        for &block in &cfg.reverse_postorder[1..] {
            let ancestor = cfg
                .forward_predecessors(block)
                .reduce(|a, b| common_ancestor(cfg, &parents, a, b));
            parents[block] = ancestor.unwrap_or(Block::ENTRY);
        }
        let subtrees = number_subtrees(cfg, &parents);
        Dominators { parents, subtrees }
    }

    /// A block's parent in the tree. The entry is its own.
    pub fn immediate_dominator(&self, block: Block) -> Block {
        self.parents[block]
    }

    /// The reachable blocks in a preorder of the tree, with siblings in reverse postorder. Each
    /// block comes after the sources of all its forward edges.
    pub fn preorder(&self, cfg: &Cfg) -> Vec<Block> {
        let mut preorder = vec![Block::ENTRY; cfg.reverse_postorder.len()];
        for &block in &cfg.reverse_postorder {
            preorder[self.subtrees[block].start as usize] = block;
        }
        preorder
    }

    /// How many blocks a reachable block dominates, itself included.
    pub fn subtree_size(&self, block: Block) -> u32 {
        let subtree = self.subtrees[block];
        subtree.end - subtree.start
    }

    /// Whether every path to the reachable `block` passes `ancestor`, which may be `block` itself.
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let subtree = self.subtrees[ancestor];
        (subtree.start..subtree.end).contains(&self.subtrees[block].start)
    }
}

/// The nearest common ancestor of two blocks. Of the two, the one that is later in reverse
/// postorder cannot be an ancestor of the other, so that one moves up.
fn common_ancestor(
    cfg: &Cfg,
    parents: &IndexVec<Block, Block>,
    mut a: Block,
    mut b: Block,
) -> Block {
    while a != b {
        if cfg.position(a) > cfg.position(b) {
            a = parents[a];
        } else {
            b = parents[b];
        }
    }
    a
}

fn number_subtrees(cfg: &Cfg, parents: &IndexVec<Block, Block>) -> IndexVec<Block, PreorderRange> {
    let mut sizes = index_vec![1; parents.len()];
    for &block in cfg.reverse_postorder[1..].iter().rev() {
        sizes[parents[block]] += sizes[block];
    }

    // Until all its children have their ranges, a range's end is its next free number.
    let mut subtrees = index_vec![PreorderRange::default(); parents.len()];
    subtrees[Block::ENTRY].end = 1;
    for &block in &cfg.reverse_postorder[1..] {
        let parent_range = &mut subtrees[parents[block]];
        let start = parent_range.end;
        parent_range.end += sizes[block];
        subtrees[block] = PreorderRange {
            start,
            end: start + 1,
        };
    }
    subtrees
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_around_a_diamond() {
        let successors: [&[usize]; 5] = [&[1], &[2, 3], &[4], &[4], &[1]];
        let cfg = Cfg::from_edges(5, |block| {
            successors[block.index()].iter().copied().map(Block::new)
        });
        let dominators = Dominators::new(&cfg);

        let blocks = [0, 1, 2, 3, 4].map(Block::new);
        assert_eq!(dominators.preorder(&cfg), blocks);
        assert_eq!(
            blocks.map(|block| dominators.immediate_dominator(block).index()),
            [0, 0, 1, 1, 1]
        );
        assert_eq!(
            blocks.map(|block| dominators.subtree_size(block)),
            [5, 4, 1, 1, 1]
        );
        let dominates_join = blocks.map(|block| dominators.dominates(block, blocks[4]));
        assert_eq!(dominates_join, [true, true, false, false, true]);
    }
}
