//! The loop nesting forest of a reducible control-flow graph.
//!
//! Headers are taken in postorder, so that inner loops come first. From each header's latches, a
//! search goes backwards until it is back at the header. A block that it meets is either new, and
//! joins the loop, or lies in an inner loop, which is then nested in this one and skipped as a
//! whole.

use oxc_index::{IndexVec, index_vec};

use crate::{Block, Cfg};

/// The natural loops of a function, each named by its header.
pub struct Loops {
    /// The header of the innermost loop that contains each block.
    innermost: IndexVec<Block, Option<Block>>,
    /// For a header, the header of the loop around its own.
    parents: IndexVec<Block, Option<Block>>,
    depths: IndexVec<Block, u32>,
}

impl Loops {
    /// The loops among the reachable blocks.
    pub fn new(cfg: &Cfg) -> Loops {
        let mut loops = Loops {
            innermost: index_vec![None; cfg.block_count()],
            parents: index_vec![None; cfg.block_count()],
            depths: index_vec![0; cfg.block_count()],
        };
        let mut worklist = Vec::new();
        for &block in cfg.reverse_postorder.iter().rev() {
            if cfg.is_loop_header(block) {
                loops.find_body(cfg, block, &mut worklist);
            }
        }
        // A header comes before its body, and an outer header before an inner one.
        for &block in &cfg.reverse_postorder {
            let Some(header) = loops.innermost[block] else {
                continue;
            };
            let outer_depth = loops.parents[header].map_or(0, |parent| loops.depths[parent]);
            loops.depths[block] = outer_depth + 1;
        }
        loops
    }

    /// Adds the loop of a header, whose inner loops have all been found. `worklist` is empty before
    /// and after.
    fn find_body(&mut self, cfg: &Cfg, header: Block, worklist: &mut Vec<Block>) {
        self.innermost[header] = Some(header);
        let predecessors = cfg.predecessors(header).iter();
        worklist.extend(predecessors.filter(|&&source| cfg.is_back_edge(source, header)));
        while let Some(block) = worklist.pop() {
            match self.enclosing(block).last() {
                None => {
                    self.innermost[block] = Some(header);
                    worklist.extend(cfg.predecessors(block));
                }
                Some(inner_header) if inner_header != header => {
                    self.parents[inner_header] = Some(header);
                    worklist.extend(cfg.predecessors(inner_header));
                }
                Some(_) => {}
            }
        }
    }

    /// The headers of the loops that contain a block, from the innermost. A header is in its own
    /// loop.
    pub fn enclosing(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.parents[header])
    }

    /// Whether a block lies in the loop of a header, or in a loop within that.
    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.enclosing(block).any(|enclosing| enclosing == header)
    }

    /// The number of loops that contain a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_loop_nests_in_the_outer_one() {
        let successors: [&[usize]; 6] = [&[1], &[2, 5], &[3, 4], &[2], &[1], &[]];
        let cfg = Cfg::from_edges(6, |block| {
            successors[block.index()].iter().copied().map(Block::new)
        });
        let loops = Loops::new(&cfg);

        let blocks = [0, 1, 2, 3, 4, 5].map(Block::new);
        assert_eq!(blocks.map(|block| loops.depth(block)), [0, 1, 2, 2, 1, 0]);
        assert_eq!(
            loops.enclosing(blocks[3]).collect::<Vec<_>>(),
            [blocks[2], blocks[1]]
        );
        assert!(loops.contains(blocks[1], blocks[4]) && !loops.contains(blocks[2], blocks[4]));
    }
}
