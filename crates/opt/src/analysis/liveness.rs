//! Backward liveness of stored places: which of them may still be read at the end of each block.
//!
//! This is the classic gen/kill data-flow problem, solved by iteration in postorder. It is generic
//! over the kind of set, so it serves both bytes of memory and storage slots.

use std::ops::BitOr;

use ferrosol_ir::{Block, Cfg, Function, Terminator};
use oxc_index::{IndexVec, index_vec};

use crate::summary::Area;

/// A set of places. The default is the empty set, and `|` is the union.
// RENAME LiveSet
pub(crate) trait Places: Copy + Default + Eq + BitOr<Output = Self> {
    /// The difference of two sets.
    fn without(self, other: Self) -> Self;
}

impl Places for u128 {
    fn without(self, other: u128) -> u128 {
        self & !other
    }
}

impl Places for Area {
    fn without(self, other: Area) -> Area {
        Area {
            low: self.low & !other.low,
            high: self.high && !other.high,
        }
    }
}

/// The transfer function of a piece of straight-line code.
#[derive(Clone, Copy, Default)]
// RENAME GenKill
pub(crate) struct Transfer<Set> {
    /// The gen set: the places that the code may read before it overwrites them.
    pub read: Set,
    /// The kill set: the places that the code surely overwrites.
    pub overwritten: Set,
}

impl<Set: Places> Transfer<Set> {
    /// The places that are live before the code, given those that are live after it.
    pub(crate) fn live_before(self, live_after: Set) -> Set {
        live_after.without(self.overwritten) | self.read
    }

    /// The transfer function of `self` followed by `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        Transfer {
            read: self.live_before(next.read),
            overwritten: self.overwritten | next.overwritten,
        }
    }
}

/// The places that are live at the end of each block.
///
/// The places in `at_return` are live where the function returns, and those in `on_back_edges` are
/// live on every back edge.
// RENAME live_out
pub(crate) fn live_at_ends<Set: Places>(
    function: &Function,
    cfg: &Cfg,
    transfers: &IndexVec<Block, Transfer<Set>>,
    at_return: Set,
    on_back_edges: Set,
) -> IndexVec<Block, Set> {
    let has_loops = cfg.order.iter().any(|&block| cfg.is_loop_header(block));
    let mut live = index_vec![Set::default(); function.blocks.len()];
    loop {
        let mut has_changed = false;
        for &block in cfg.order.iter().rev() {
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
