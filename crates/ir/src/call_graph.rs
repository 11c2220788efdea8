//! Who calls whom, with the cycles found by Tarjan's algorithm.

use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};

use crate::{FuncId, Function};

pub struct CallGraph {
    /// The target of each call, with repeats.
    pub callees: IndexVec<FuncId, Vec<FuncId>>,
    /// Sets of functions that all reach each other, callees before their callers.
    pub components: Vec<Vec<FuncId>>,
    component_of: IndexVec<FuncId, u32>,
    reaches_recursion: IndexVec<FuncId, bool>,
}

const UNSET: u32 = u32::MAX;

impl CallGraph {
    pub fn new(functions: &IndexVec<FuncId, Function>) -> CallGraph {
        CallGraph::from_callees(
            functions
                .iter()
                .map(|function| function.callees().collect())
                .collect(),
        )
    }

    pub fn from_callees(callees: IndexVec<FuncId, Vec<FuncId>>) -> CallGraph {
        let mut components = Vec::new();
        let mut component_of = index_vec![UNSET; callees.len()];
        // For a function on the `open` stack, the lowest place there that it is known to reach.
        let mut lowest = index_vec![UNSET; callees.len()];
        let mut open: Vec<FuncId> = Vec::new();
        let mut path: Vec<(FuncId, u32, usize)> = Vec::new();
        for root in callees.indices() {
            let mut entering = (lowest[root] == UNSET).then_some(root);
            loop {
                if let Some(function) = entering.take() {
                    lowest[function] = open.len() as u32;
                    path.push((function, lowest[function], 0));
                    open.push(function);
                }
                let Some((function, place, next_call)) = path.last_mut() else {
                    break;
                };
                match callees[*function].get(*next_call) {
                    Some(&callee) if lowest[callee] == UNSET => entering = Some(callee),
                    Some(&callee) => {
                        if component_of[callee] == UNSET {
                            lowest[*function] = lowest[*function].min(lowest[callee]);
                        }
                        *next_call += 1;
                    }
                    None => {
                        if lowest[*function] == *place {
                            let members = open.split_off(*place as usize);
                            for &member in members.iter() {
                                component_of[member] = components.len() as u32;
                            }
                            components.push(members);
                        }
                        path.pop();
                    }
                }
            }
        }
        let mut reaches_recursion = index_vec![false; callees.len()];
        for &function in components.iter().flatten() {
            let recurses = |&callee: &FuncId| {
                component_of[callee] == component_of[function] || reaches_recursion[callee]
            };
            reaches_recursion[function] = callees[function].iter().any(recurses);
        }
        CallGraph {
            callees,
            components,
            component_of,
            reaches_recursion,
        }
    }

    /// All functions, callees first.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FuncId> {
        self.components.iter().flatten().copied()
    }

    /// Some functions and all that they can call.
    pub fn reachable_from(&self, starts: impl IntoIterator<Item = FuncId>) -> IndexSet<FuncId> {
        let mut reached: IndexSet<FuncId> = starts.into_iter().collect();
        let mut next = 0;
        while let Some(&function) = reached.get_index(next) {
            reached.extend(&self.callees[function]);
            next += 1;
        }
        reached
    }

    /// The components by their height: each calls only into itself and into lower levels.
    pub fn levels(&self) -> Vec<Vec<&[FuncId]>> {
        let mut heights: Vec<usize> = Vec::with_capacity(self.components.len());
        let mut levels: Vec<Vec<&[FuncId]>> = Vec::new();
        for component in &self.components {
            let callees = component.iter().flat_map(|&member| &self.callees[member]);
            // The component itself has no height yet, so calls within it do not count.
            let below =
                callees.filter_map(|&callee| heights.get(self.component_of[callee] as usize));
            let height = below.max().map_or(0, |highest| highest + 1);
            heights.push(height);
            levels.resize_with(levels.len().max(height + 1), Vec::new);
            levels[height].push(component);
        }
        levels
    }

    /// Whether each of the two reaches the other, or they are the same.
    pub fn same_component(&self, a: FuncId, b: FuncId) -> bool {
        self.component_of[a] == self.component_of[b]
    }

    /// Whether a function is on a cycle of calls or leads to one. The stack during a call to it has no fixed bound.
    pub fn reaches_recursion(&self, function: FuncId) -> bool {
        self.reaches_recursion[function]
    }

    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.callees[function]
            .iter()
            .any(|&callee| self.same_component(function, callee))
    }
}
