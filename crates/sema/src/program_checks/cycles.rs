//! Rejects constants that are defined through themselves, and contracts that embed their own code.
//!
//! Both are cycles in a dependency graph, which one depth-first search finds. The search also
//! limits the length of a chain of dependencies, because later stages follow them recursively.

use ferrosol_source::{Phase, Span, code};
use oxc_index::{Idx, IndexVec, index_vec};

use crate::hir::{ContractId, Program, VariableId, VariableKind};
use crate::report::Reporter;

/// A chain of dependencies must have fewer nodes than this.
const MAX_CHAIN_LENGTH: u32 = 256;

/// An edge of a dependency graph.
struct Dependency<I> {
    target: I,
    /// Where the source names the target.
    span: Span,
}

/// What the search knows about the chains of dependencies that start at a node.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Chains<I> {
    Unvisited,
    /// The node is on the current path of the search.
    InProgress,
    /// All chains end, and the longest has this many nodes.
    Finite(u32),
    /// The dependency at this span is the node's first that leads into a cycle.
    Cyclic(Span),
    /// A chain reaches the length limit at this node.
    TooLong(I),
}

/// A memoized depth-first search.
struct CycleFinder<'f, I: Idx> {
    dependencies: &'f dyn Fn(I) -> Vec<Dependency<I>>,
    known: IndexVec<I, Chains<I>>,
}

impl<'f, I: Idx> CycleFinder<'f, I> {
    fn new(node_count: usize, dependencies: &'f dyn Fn(I) -> Vec<Dependency<I>>) -> Self {
        CycleFinder {
            dependencies,
            known: index_vec![Chains::Unvisited; node_count],
        }
    }

    /// Classifies `node`, which is `depth` edges away from the start of the search.
    fn visit(&mut self, node: I, depth: u32) -> Chains<I> {
        if self.known[node] != Chains::Unvisited {
            return self.known[node];
        }
        if depth + 1 >= MAX_CHAIN_LENGTH {
            return Chains::TooLong(node);
        }
        self.known[node] = Chains::InProgress;
        let chains = self.visit_dependencies(node, depth);
        self.known[node] = chains;
        chains
    }

    fn visit_dependencies(&mut self, node: I, depth: u32) -> Chains<I> {
        let mut longest = 1;
        for Dependency { target, span } in (self.dependencies)(node) {
            match self.visit(target, depth + 1) {
                Chains::InProgress | Chains::Cyclic(_) => return Chains::Cyclic(span),
                Chains::Finite(length) if length + 1 < MAX_CHAIN_LENGTH => {
                    longest = longest.max(length + 1)
                }
                Chains::TooLong(last) => return Chains::TooLong(last),
                Chains::Finite(_) | Chains::Unvisited => return Chains::TooLong(node),
            }
        }
        Chains::Finite(longest)
    }
}

/// Rejects constants whose definitions lead into a cycle or form too long a chain.
pub(crate) fn check_constant_cycles(program: &Program, report: &mut Reporter) {
    let variables = &program.declarations.variables;
    let is_constant = |id: &VariableId| variables[*id].kind == VariableKind::Constant;
    let dependencies = |id: VariableId| {
        let used = program.initializer_uses[id].variables.iter().copied();
        used.filter(is_constant)
            .map(|target| Dependency {
                target,
                span: Span::NONE,
            })
            .collect()
    };

    let mut finder = CycleFinder::new(variables.len(), &dependencies);
    report.phase = Phase::PostTypeCheck;
    for id in variables.indices().filter(is_constant) {
        match finder.visit(id, 0) {
            Chains::Cyclic(_) => {
                report.type_error(
                    code::CYCLIC_CONSTANT,
                    variables[id].syntax.span,
                    "This constant is defined through itself.",
                );
            }
            Chains::TooLong(last) => {
                let message =
                    format!("A constant is defined through fewer than {MAX_CHAIN_LENGTH} others.");
                report
                    .declaration_error(
                        code::CONSTANT_CHAIN_TOO_LONG,
                        variables[last].syntax.span,
                        message,
                    )
                    .fatal();
            }
            _ => {}
        }
    }
}

/// Rejects contracts whose code would contain itself, or would nest other contracts too deeply.
pub(super) fn check_embedded_contracts(program: &Program, report: &mut Reporter) {
    let dependencies = |id: ContractId| {
        let embedded = program.reachable[id].contracts.iter();
        embedded
            .map(|(&target, &span)| Dependency { target, span })
            .collect()
    };

    let mut finder = CycleFinder::new(program.reachable.len(), &dependencies);
    // Several contracts can inherit the same offending expression.
    let mut reported = Vec::new();
    for id in program.reachable.indices() {
        match finder.visit(id, 0) {
            Chains::Cyclic(span) if !reported.contains(&span) => {
                reported.push(span);
                report.type_error(code::CIRCULAR_CODE_DEPENDENCY, span, "This embeds a contract's code within itself. Deploy it through a separate factory.");
            }
            Chains::TooLong(last) => {
                let span = program.declarations.contracts[last].syntax.span;
                let message =
                    format!("Contracts may embed one another fewer than {MAX_CHAIN_LENGTH} deep.");
                report
                    .type_error(code::CODE_DEPENDENCY_TOO_DEEP, span, message)
                    .fatal();
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches from node 0 of a graph in which each node has at most one successor.
    fn search(node_count: usize, successor: impl Fn(usize) -> Option<usize>) -> Chains<ContractId> {
        let edge = |target| Dependency {
            target: ContractId::new(target),
            span: Span::NONE,
        };
        let dependencies =
            |node: ContractId| successor(node.index()).map(edge).into_iter().collect();
        CycleFinder::new(node_count, &dependencies).visit(ContractId::new(0), 0)
    }

    fn search_chain(length: usize) -> Chains<ContractId> {
        search(length, |node| (node + 1 < length).then_some(node + 1))
    }

    #[test]
    fn a_chain_may_be_one_shorter_than_the_limit() {
        assert_eq!(search_chain(255), Chains::Finite(255));
        assert_eq!(search_chain(256), Chains::TooLong(ContractId::new(255)));
    }

    #[test]
    fn a_node_that_only_leads_into_a_cycle_is_cyclic() {
        let successors = [1, 2, 1];
        assert_eq!(
            search(3, |node| Some(successors[node])),
            Chains::Cyclic(Span::NONE)
        );
    }
}
