//! The call graph, with its strongly connected components.
//!
//! The components are found by Tarjan's algorithm ("Depth-First Search and Linear Graph
//! Algorithms", 1972). The search keeps its own stack, because chains of calls may be very long.

use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::{FuncId, Function};

/// Stands for the low link of a function that is unvisited, or the component of one that has none.
const UNSET: u32 = u32::MAX;

/// Which functions call which.
pub struct CallGraph {
    /// The target of each call in a function, with repeats.
    pub callees: IndexVec<FuncId, Vec<FuncId>>,
    /// The strongly connected components, with callees before their callers.
    pub components: Vec<Vec<FuncId>>,
    /// Each function's index in `components`.
    component_of: IndexVec<FuncId, u32>,
    reaches_recursion: IndexVec<FuncId, bool>,
}

impl CallGraph {
    /// The graph of the calls in all blocks of these functions.
    pub fn new(functions: &IndexVec<FuncId, Function>) -> CallGraph {
        let callees = functions
            .iter()
            .map(|function| function.callees().collect());
        CallGraph::from_callees(callees.collect())
    }

    /// The graph with these edges.
    pub fn from_callees(callees: IndexVec<FuncId, Vec<FuncId>>) -> CallGraph {
        let mut search = ComponentSearch::new(callees.len());
        for root in callees.indices() {
            search.visit_from(root, &callees);
        }
        let ComponentSearch {
            components,
            component_of,
            ..
        } = search;

        let mut reaches_recursion = index_vec![false; callees.len()];
        for &function in components.iter().flatten() {
            reaches_recursion[function] = callees[function].iter().any(|&callee| {
                component_of[callee] == component_of[function] || reaches_recursion[callee]
            });
        }
        CallGraph {
            callees,
            components,
            component_of,
            reaches_recursion,
        }
    }

    /// All functions, with callees before their callers.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FuncId> {
        self.components.iter().flatten().copied()
    }

    /// Some functions and all that they can call, in breadth-first order.
    pub fn reachable_from(&self, starts: impl IntoIterator<Item = FuncId>) -> IndexSet<FuncId> {
        let mut reached: IndexSet<FuncId> = starts.into_iter().collect();
        let mut next = 0;
        while let Some(&function) = reached.get_index(next) {
            reached.extend(&self.callees[function]);
            next += 1;
        }
        reached
    }

    /// The components, grouped by height. Each calls only into itself and into lower levels, so
    /// those of one level can be processed in parallel.
    pub fn levels(&self) -> Vec<Vec<&[FuncId]>> {
        let mut heights: Vec<usize> = Vec::with_capacity(self.components.len());
        let mut levels: Vec<Vec<&[FuncId]>> = Vec::new();
        for component in &self.components {
            let mut height = 0;
            for &callee in component.iter().flat_map(|&member| &self.callees[member]) {
                // The component itself has no height yet, so calls within it do not count.
                if let Some(&callee_height) = heights.get(self.component_of[callee] as usize) {
                    height = height.max(callee_height + 1);
                }
            }
            heights.push(height);
            if height == levels.len() {
                levels.push(Vec::new());
            }
            levels[height].push(component);
        }
        levels
    }

    /// Whether two functions are the same, or each can reach the other.
    pub fn same_component(&self, a: FuncId, b: FuncId) -> bool {
        self.component_of[a] == self.component_of[b]
    }

    /// Whether a function is on a cycle of calls or leads to one. The height of the stack during a
    /// call to it then has no fixed bound.
    pub fn reaches_recursion(&self, function: FuncId) -> bool {
        self.reaches_recursion[function]
    }

    /// Whether a function is on a cycle of calls.
    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.callees[function]
            .iter()
            .any(|&callee| self.same_component(function, callee))
    }
}

/// The state of Tarjan's algorithm.
struct ComponentSearch {
    components: Vec<Vec<FuncId>>,
    component_of: IndexVec<FuncId, u32>,
    /// The functions that have been visited and have no component yet.
    stack: Vec<FuncId>,
    /// For a function on `stack`, the lowest position there that it is known to reach.
    low_link: IndexVec<FuncId, u32>,
    /// The current path of the depth-first search.
    path: Vec<SearchFrame>,
}

/// A function whose calls the depth-first search is following.
struct SearchFrame {
    function: FuncId,
    stack_position: u32,
    /// The index of the first call that has not been dealt with.
    next_call: usize,
}

impl ComponentSearch {
    fn new(function_count: usize) -> ComponentSearch {
        ComponentSearch {
            components: Vec::new(),
            component_of: index_vec![UNSET; function_count],
            stack: Vec::new(),
            low_link: index_vec![UNSET; function_count],
            path: Vec::new(),
        }
    }

    fn visit_from(&mut self, root: FuncId, callees: &IndexVec<FuncId, Vec<FuncId>>) {
        if self.low_link[root] == UNSET {
            self.enter(root);
        }
        while let Some(frame) = self.path.last_mut() {
            let function = frame.function;
            let Some(&callee) = callees[function].get(frame.next_call) else {
                let position = frame.stack_position;
                self.path.pop();
                if self.low_link[function] == position {
                    self.pop_component(position);
                }
                continue;
            };
            if self.low_link[callee] == UNSET {
                // The search comes back to this call when it has finished the callee.
                self.enter(callee);
                continue;
            }
            frame.next_call += 1;
            if self.component_of[callee] == UNSET {
                self.low_link[function] = self.low_link[function].min(self.low_link[callee]);
            }
        }
    }

    fn enter(&mut self, function: FuncId) {
        let stack_position = self.stack.len() as u32;
        self.low_link[function] = stack_position;
        self.stack.push(function);
        self.path.push(SearchFrame {
            function,
            stack_position,
            next_call: 0,
        });
    }

    /// Makes a component of the functions from this position to the top of the stack.
    fn pop_component(&mut self, position: u32) {
        let members = self.stack.split_off(position as usize);
        for &member in &members {
            self.component_of[member] = self.components.len() as u32;
        }
        self.components.push(members);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_one_component_between_its_callees_and_its_callers() {
        let calls: [&[usize]; 5] = [&[1, 4], &[2], &[1, 3], &[], &[3]];
        let ids = |indices: &[usize]| indices.iter().copied().map(FuncId::new).collect::<Vec<_>>();
        let graph = CallGraph::from_callees(calls.into_iter().map(ids).collect());

        assert_eq!(
            graph.components,
            [ids(&[3]), ids(&[1, 2]), ids(&[4]), ids(&[0])]
        );
        let level_sizes: Vec<usize> = graph.levels().iter().map(Vec::len).collect();
        assert_eq!(level_sizes, [1, 2, 1]);

        let all = [0, 1, 2, 3, 4].map(FuncId::new);
        assert_eq!(
            all.map(|id| graph.is_recursive(id)),
            [false, true, true, false, false]
        );
        assert_eq!(
            all.map(|id| graph.reaches_recursion(id)),
            [true, true, true, false, false]
        );
    }
}
