//! Checks that no path of calls overflows the EVM's stack.
//!
//! The scheduler reports how tall each function's own stack gets, and how many words it leaves
//! beneath each call. Their sums along the call graph bound the whole stack. Calls within a cycle
//! are left out, since only the input decides how deep a recursion goes. For those, the scheduler
//! keeps each frame as small as it can be.

use ferrosol_ir::{CallGraph, FuncId};
use oxc_index::{IndexVec, index_vec};

/// The most words that the EVM's stack holds.
pub(crate) const MAX_HEIGHT: usize = 1024;

/// The most words that code pushes for a moment outside the scheduler's model: the labels of a
/// jump, the parts of a constant, the index into a table, or the operands of a shared revert.
const MAX_TRANSIENT_WORDS: usize = 4;

/// How one function uses the stack. Heights are counted from beneath its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackUsage {
    max_height: usize,
    calls: Vec<CallFrame>,
}

#[derive(Clone, Copy, Debug)]
struct CallFrame {
    callee: FuncId,
    /// The caller's words that lie beneath the arguments.
    words: usize,
}

impl StackUsage {
    pub(crate) fn record_height(&mut self, height: usize) {
        self.max_height = self.max_height.max(height + MAX_TRANSIENT_WORDS);
    }

    /// Records a call that has so many `words` of this function beneath its arguments.
    pub(crate) fn record_call(&mut self, callee: FuncId, words: usize) {
        self.calls.push(CallFrame { callee, words });
    }

    /// The greatest height that the function reaches without its callees.
    pub(crate) fn max_height(&self) -> usize {
        self.max_height
    }
}

/// Finds the functions that lie on a path of calls which may overflow. Callers come first.
///
/// The members of a cycle all reach each other, so they share their bounds.
pub(crate) fn find_overflowing(
    graph: &CallGraph,
    usages: &IndexVec<FuncId, StackUsage>,
) -> Vec<FuncId> {
    // From the callees up: how many words a call of each function may need in all.
    let mut words_needed = index_vec![0; usages.len()];
    for component in &graph.components {
        let own_heights = component.iter().map(|&id| usages[id].max_height);
        let call_heights = calls_leaving(component, graph, usages)
            .map(|call| call.words + words_needed[call.callee]);
        let max_height = own_heights.chain(call_heights).max().unwrap_or(0);
        for &id in component {
            words_needed[id] = max_height;
        }
    }

    // From the callers down: how many words may lie beneath each function when it is called.
    let mut words_beneath = index_vec![0; usages.len()];
    let mut overflowing = Vec::new();
    for component in graph.components.iter().rev() {
        let bases = component.iter().map(|&id| words_beneath[id]);
        let base: usize = bases.max().unwrap_or(0);
        for call in calls_leaving(component, graph, usages) {
            words_beneath[call.callee] = words_beneath[call.callee].max(base + call.words);
        }
        if base + words_needed[component[0]] > MAX_HEIGHT {
            overflowing.extend(component);
        }
    }
    overflowing
}

/// The calls from a strongly connected component of the call graph to functions outside it.
fn calls_leaving(
    component: &[FuncId],
    graph: &CallGraph,
    usages: &IndexVec<FuncId, StackUsage>,
) -> impl Iterator<Item = CallFrame> {
    let calls = component.iter().flat_map(|&id| &usages[id].calls);
    calls
        .copied()
        .filter(|call| !graph.same_component(call.callee, component[0]))
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::text::parse_module;

    use super::*;

    /// `main` calls `deep` and `shallow`, with 100 words beneath each. `deep` calls itself.
    fn overflowing_with(deep_height: usize) -> Vec<usize> {
        let text = "fn @main() {\n @deep()\n @shallow()\n ret\n}\n\
                    fn @deep() {\n @deep()\n ret\n}\n\
                    fn @shallow() {\n ret\n}";
        let graph = CallGraph::new(&parse_module(text).unwrap().functions);
        let [main, deep, shallow] = [0, 1, 2].map(FuncId::new);
        let mut usages = index_vec![StackUsage::default(); 3];
        usages[main].record_call(deep, 100);
        usages[main].record_call(shallow, 100);
        usages[deep].record_call(deep, 500);
        usages[deep].record_height(deep_height);
        usages[shallow].record_height(10);
        let overflowing = find_overflowing(&graph, &usages);
        overflowing.into_iter().map(FuncId::index).collect()
    }

    #[test]
    fn only_the_functions_on_a_path_of_more_than_1024_words_overflow() {
        assert_eq!(overflowing_with(920), [0_usize; 0]);
        assert_eq!(overflowing_with(921), [0, 1]);
    }
}
