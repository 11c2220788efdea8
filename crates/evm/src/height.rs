//! Checks that no path of calls overflows the EVM's stack.
//!
//! The layout reports how tall each function's own stack gets, and how many words it leaves beneath each call. Their
//! sums along the call graph bound the whole stack. Calls within a cycle are left out, since only the input decides
//! how deep a recursion goes. For those, the layout keeps each frame as small as it can be.

use ferrosol_ir::{CallGraph, FuncId};
use oxc_index::{IndexVec, index_vec};

/// The most words that the EVM's stack holds.
pub(crate) const MAX_HEIGHT: usize = 1024;

/// The most words that code pushes for a moment without the layout's knowing: the labels of a jump, the parts of a
/// constant, the index into a table, or the operands of a shared revert.
const MAX_TRANSIENT: usize = 4;

/// How one function uses the stack. Heights are counted from beneath its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    greatest: usize,
    /// Each call, with the words that lie beneath its arguments.
    calls: Vec<(FuncId, usize)>,
}

impl Usage {
    pub(crate) fn note_height(&mut self, height: usize) {
        self.greatest = self.greatest.max(height + MAX_TRANSIENT);
    }

    pub(crate) fn note_call(&mut self, callee: FuncId, frame: usize) {
        self.calls.push((callee, frame));
    }

    /// The greatest height that the function reaches without its callees.
    pub(crate) fn greatest(&self) -> usize {
        self.greatest
    }
}

/// The functions that lie on a path of calls which may overflow, callers first.
pub(crate) fn overflowing(graph: &CallGraph, usages: &IndexVec<FuncId, Usage>) -> Vec<FuncId> {
    // The members of a cycle all reach each other, so they share their bounds.
    let calls_out_of = |component: &[FuncId]| -> Vec<(FuncId, usize)> {
        let calls = component
            .iter()
            .flat_map(|&id| usages[id].calls.iter().copied());
        calls
            .filter(|&(callee, _)| !graph.same_component(callee, component[0]))
            .collect()
    };

    // How many words a call of each function may need, those of its callees included.
    let mut needed = index_vec![0; usages.len()];
    for component in &graph.components {
        let own = component.iter().map(|&id| usages[id].greatest);
        let through_calls = calls_out_of(component)
            .into_iter()
            .map(|(callee, frame)| frame + needed[callee]);
        let greatest = own.chain(through_calls).max().unwrap_or(0);
        for &id in component {
            needed[id] = greatest;
        }
    }

    // How many words may lie beneath each function when it is called.
    let mut beneath = index_vec![0; usages.len()];
    let mut found = Vec::new();
    for component in graph.components.iter().rev() {
        let base = component.iter().map(|&id| beneath[id]).max().unwrap_or(0);
        for (callee, frame) in calls_out_of(component) {
            beneath[callee] = usize::max(beneath[callee], base + frame);
        }
        if base + needed[component[0]] > MAX_HEIGHT {
            found.extend(component);
        }
    }
    found
}
