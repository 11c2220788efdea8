//! Backward liveness of stored places: which of them may still be read at the end of each block.
//!
//! This is the classic gen/kill data-flow problem, solved by iteration in postorder. It is generic
//! over the kind of set, so it serves both bytes of memory and storage slots.

use std::ops::BitOr;

use ferrosol_ir::{Block, Cfg, Function, Terminator};
use oxc_index::{IndexVec, index_vec};

use crate::summary::MemorySet;

/// A set of places. The default is the empty set, and `|` is the union.
pub(crate) trait LiveSet: Copy + Default + Eq + BitOr<Output = Self> {
    /// The difference of two sets.
    fn without(self, other: Self) -> Self;
}

impl LiveSet for u128 {
    fn without(self, other: u128) -> u128 {
        self & !other
    }
}

impl LiveSet for MemorySet {
    fn without(self, other: MemorySet) -> MemorySet {
        MemorySet {
            low: self.low & !other.low,
            heap: self.heap && !other.heap,
        }
    }
}

/// The transfer function of a piece of straight-line code.
#[derive(Clone, Copy, Default)]
pub(crate) struct GenKill<Set> {
    /// The gen set: the places that the code may read before it overwrites them.
    pub read: Set,
    /// The kill set: the places that the code surely overwrites.
    pub overwritten: Set,
}

impl<Set: LiveSet> GenKill<Set> {
    /// The places that are live before the code, given those that are live after it.
    pub(crate) fn live_before(self, live_after: Set) -> Set {
        live_after.without(self.overwritten) | self.read
    }

    /// The transfer function of `self` followed by `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        GenKill {
            read: self.live_before(next.read),
            overwritten: self.overwritten | next.overwritten,
        }
    }
}

/// The places that are live at the end of each block.
///
/// The places in `at_return` are live where the function returns, and those in `on_back_edges` are
/// live on every back edge.
pub(crate) fn live_out<Set: LiveSet>(
    function: &Function,
    cfg: &Cfg,
    transfers: &IndexVec<Block, GenKill<Set>>,
    at_return: Set,
    on_back_edges: Set,
) -> IndexVec<Block, Set> {
    let has_loops = cfg
        .reverse_postorder
        .iter()
        .any(|&block| cfg.is_loop_header(block));
    let mut live = index_vec![Set::default(); function.blocks.len()];
    loop {
        let mut has_changed = false;
        for &block in cfg.reverse_postorder.iter().rev() {
            let terminator = &function.blocks[block].terminator;
            let mut at_end = match terminator {
                Terminator::Return(_) => at_return,
                _ => Set::default(),
            };
            for edge in terminator.edges() {
                at_end = at_end | transfers[edge.target].live_before(live[edge.target]);
                if cfg.is_back_edge(block, edge.target) {
                    at_end = at_end | on_back_edges;
                }
            }
            has_changed |= live[block] != at_end;
            live[block] = at_end;
        }
        // Without loops, each block comes after all its successors, so one pass is enough.
        if !has_changed || !has_loops {
            return live;
        }
    }
}
