//! The shape of a function's control flow: order, predecessors, dominators and loops.
//!
//! Needs a reducible graph. Then every edge that goes backwards in reverse postorder is a loop's
//! back edge, and one pass in that order finds the dominators.

use oxc_index::{IndexVec, index_vec};

use crate::{Block, Function};

const UNREACHED: u32 = u32::MAX;

pub struct Cfg {
    /// The reachable blocks in reverse postorder. A branch's first target comes before its second.
    pub order: Vec<Block>,
    position: IndexVec<Block, u32>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<Block>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        Cfg::from_edges(function.blocks.len(), |block| {
            function.blocks[block]
                .terminator
                .edges()
                .iter()
                .map(|edge| edge.target)
        })
    }

    /// Of any graph whose first node is its entry.
    pub fn from_edges<I: DoubleEndedIterator<Item = Block>>(
        count: usize,
        edges: impl Fn(Block) -> I,
    ) -> Cfg {
        let mut position = index_vec![UNREACHED; count];
        let mut predecessor_starts = vec![0; count + 1];
        let mut order = Vec::with_capacity(count);
        let mut path = vec![(Block::ENTRY, edges(Block::ENTRY))];
        position[Block::ENTRY] = 0;
        while let Some((block, rest)) = path.last_mut() {
            let Some(target) = rest.next_back() else {
                order.push(*block);
                path.pop();
                continue;
            };
            predecessor_starts[target.index()] += 1;
            if position[target] == UNREACHED {
                position[target] = 0;
                path.push((target, edges(target)));
            }
        }
        order.reverse();

        for index in 0..count {
            predecessor_starts[index + 1] += predecessor_starts[index];
        }
        let mut predecessors = vec![Block::ENTRY; predecessor_starts[count] as usize];
        for (index, &block) in order.iter().enumerate().rev() {
            position[block] = index as u32;
            for target in edges(block) {
                let start = &mut predecessor_starts[target.index()];
                *start -= 1;
                predecessors[*start as usize] = block;
            }
        }
        Cfg {
            order,
            position,
            predecessor_starts,
            predecessors,
        }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }

    /// The index of a reachable block in [`Cfg::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    /// The source of each edge into `block`, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position[from] >= self.position[to]
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors(block)
            .last()
            .is_some_and(|&last| self.is_back_edge(last, block))
    }
}

pub struct Dominators {
    parent: IndexVec<Block, Block>,
    /// Each block's subtree as a range of a preorder of the tree.
    subtree: IndexVec<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parent = index_vec![Block::ENTRY; cfg.position.len()];
        for &block in &cfg.order[1..] {
            let forward = cfg
                .predecessors(block)
                .iter()
                .rev()
                .copied()
                .filter(|&from| !cfg.is_back_edge(from, block));
            let common = forward.reduce(|mut a, mut b| {
                while a != b {
                    if cfg.position[a] > cfg.position[b] {
                        a = parent[a]
                    } else {
                        b = parent[b]
                    }
                }
                a
            });
            parent[block] = common.unwrap_or(Block::ENTRY);
        }

        let mut sizes = index_vec![1; parent.len()];
        for &block in cfg.order[1..].iter().rev() {
            sizes[parent[block]] += sizes[block];
        }
        // A range's end marks its next free place until all the children have theirs.
        let mut subtree = index_vec![(0, 0); parent.len()];
        subtree[Block::ENTRY] = (0, 1);
        for &block in &cfg.order[1..] {
            let start = subtree[parent[block]].1;
            subtree[parent[block]].1 += sizes[block];
            subtree[block] = (start, start + 1);
        }
        Dominators { parent, subtree }
    }

    /// The immediate dominator; the entry is its own.
    pub fn parent(&self, block: Block) -> Block {
        self.parent[block]
    }

    /// The reachable blocks down the tree, siblings in reverse postorder. Each block comes after
    /// all its predecessors but those on back edges.
    pub fn preorder(&self, cfg: &Cfg) -> Vec<Block> {
        let mut order = cfg.order.clone();
        for &block in cfg.order.iter() {
            order[self.subtree[block].0 as usize] = block;
        }
        order
    }

    /// How many blocks a reachable block dominates, itself included.
    pub fn subtree_size(&self, block: Block) -> u32 {
        let (start, end) = self.subtree[block];
        end - start
    }

    /// Whether every path to the reachable `block` passes `ancestor`, which may be `block` itself.
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let (start, end) = self.subtree[ancestor];
        (start..end).contains(&self.subtree[block].0)
    }
}

/// The natural loops, each named by its header.
pub struct Loops {
    innermost: IndexVec<Block, Option<Block>>,
    /// For a header, the loop around its own.
    outer: IndexVec<Block, Option<Block>>,
    depth: IndexVec<Block, u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Loops {
        let count = cfg.position.len();
        let mut innermost: IndexVec<Block, Option<Block>> = index_vec![None; count];
        let mut outer: IndexVec<Block, Option<Block>> = index_vec![None; count];
        let mut pending = Vec::new();
        for &header in cfg
            .order
            .iter()
            .rev()
            .filter(|&&block| cfg.is_loop_header(block))
        {
            innermost[header] = Some(header);
            pending.extend(
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&from| cfg.is_back_edge(from, header)),
            );
            while let Some(block) = pending.pop() {
                let Some(mut known) = innermost[block] else {
                    innermost[block] = Some(header);
                    pending.extend(cfg.predecessors(block));
                    continue;
                };
                while let Some(around) = outer[known] {
                    known = around;
                }
                if known != header {
                    outer[known] = Some(header);
                    pending.extend(cfg.predecessors(known));
                }
            }
        }

        let mut depth = index_vec![0; count];
        for &block in &cfg.order {
            depth[block] = match innermost[block] {
                Some(header) if header == block => {
                    outer[block].map_or(0, |around| depth[around]) + 1
                }
                Some(header) => depth[header],
                None => 0,
            };
        }
        Loops {
            innermost,
            outer,
            depth,
        }
    }

    /// The headers of the loops around a block, from the innermost. A header is in its own loop.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.outer[header])
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|around| around == header)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.depth[block]
    }
}
