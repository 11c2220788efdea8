//! Backward data flow: which stored places may still be read at the end of each block.

use std::ops::BitOr;

use ferrosol_ir::{Block, Cfg, Function, Terminator};
use oxc_index::{IndexVec, index_vec};

/// What a piece of code does to a set of live places, seen from its end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Transfer<Set> {
    pub read: Set,
    pub overwritten: Set,
}

pub(crate) trait Places: Copy + Default + Eq + BitOr<Output = Self> {
    fn without(self, other: Self) -> Self;
}

impl Places for u128 {
    fn without(self, other: u128) -> u128 {
        self & !other
    }
}

impl<Set: Places> Transfer<Set> {
    pub(crate) fn live_before(self, live_after: Set) -> Set {
        live_after.without(self.overwritten) | self.read
    }

    /// The transfer of `self` followed by `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        Transfer {
            read: self.live_before(next.read),
            overwritten: self.overwritten | next.overwritten,
        }
    }
}

/// The places that are live at the end of each block. `at_return` are live where the function
/// returns, and `around_loops` on every back edge.
pub(crate) fn live_at_ends<Set: Places>(
    function: &Function,
    cfg: &Cfg,
    transfers: &IndexVec<Block, Transfer<Set>>,
    at_return: Set,
    around_loops: Set,
) -> IndexVec<Block, Set> {
    let has_loops = cfg.order.iter().any(|&block| cfg.is_loop_header(block));
    let mut live = index_vec![Set::default(); function.blocks.len()];
    loop {
        let mut changed = false;
        for &block in cfg.order.iter().rev() {
            let at_end = match &function.blocks[block].terminator {
                Terminator::Return(_) => at_return,
                terminator => terminator.edges().iter().fold(Set::default(), |set, edge| {
                    let carried = if cfg.is_back_edge(block, edge.target) {
                        around_loops
                    } else {
                        Set::default()
                    };
                    set | carried | transfers[edge.target].live_before(live[edge.target])
                }),
            };
            changed |= std::mem::replace(&mut live[block], at_end) != at_end;
        }
        if !(changed && has_loops) {
            return live;
        }
    }
}
