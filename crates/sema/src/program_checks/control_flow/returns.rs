//! Determines which functions can return to their caller.
//!
//! This is the least fixed point over the call graph: a function is assumed never to return until a
//! path through it is found. Endless recursion therefore counts as reverting. So does assembly that
//! ends the whole call, because control does not come back to the caller.
//!
//! Callees are walked on demand, depth first. A recursive call meets a function whose walk is still
//! in progress, and gets the current assumption. If that assumption turns out to be wrong, all
//! functions are walked again. The set of returning functions only grows, so this terminates.
//!
//! ```text
//! function f(uint n) { if (n > 0) g(n); }
//! function g(uint n) { f(n - 1); done(); }
//!
//! iteration 1: f is assumed not to return, so done() seems unreachable and g does not return.
//!              But f returns when n is 0, which refutes the assumption.
//! iteration 2: f is known to return, so done() is reachable and g returns too.
//! ```

use ferrosol_source::with_stack;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::walk::{self, Callees, FunctionFlow};
use crate::hir::{ContractId, FunctionId, FunctionRef, Program};

/// The control flow of each function that has been analyzed.
pub(crate) type ProgramFlow = FxHashMap<FunctionId, FunctionFlow>;

/// Analyzes `functions` and everything that they call.
///
/// Virtual calls in the bases of `most_derived` are resolved for that contract. All others are
/// resolved for the contract that declares the caller.
pub(crate) fn solve(
    program: &Program,
    most_derived: Option<ContractId>,
    functions: &[FunctionId],
) -> ProgramFlow {
    let mut solver = ReturnSolver {
        program,
        most_derived,
        current_contract: None,
        returning: FxHashSet::with_capacity_and_hasher(functions.len(), FxBuildHasher),
        flows: ProgramFlow::with_capacity_and_hasher(functions.len(), FxBuildHasher),
        in_progress: FxHashSet::default(),
        assumed_diverging: Vec::new(),
    };
    loop {
        for &id in functions {
            solver.can_return(id);
        }
        let is_refuted = solver
            .assumed_diverging
            .iter()
            .any(|id| solver.returning.contains(id));
        if !is_refuted {
            return solver.flows;
        }
        solver.assumed_diverging.clear();
        solver.flows.clear();
    }
}

struct ReturnSolver<'s, 'a> {
    program: &'s Program<'a>,
    /// The contract for which overrides are resolved, in place of each function's own.
    most_derived: Option<ContractId>,
    /// The contract that declares the function being walked.
    current_contract: Option<ContractId>,
    /// The functions that are known to return. This set is kept from one iteration to the next.
    returning: FxHashSet<FunctionId>,
    /// The functions whose walk has ended in this iteration.
    flows: ProgramFlow,
    /// The functions whose walk has begun but not ended.
    in_progress: FxHashSet<FunctionId>,
    /// The functions that a recursive call has assumed not to return.
    assumed_diverging: Vec<FunctionId>,
}

impl ReturnSolver<'_, '_> {
    fn walk_function(&mut self, id: FunctionId) -> FunctionFlow {
        let program = self.program;
        let Some(body) = &program.bodies[id] else {
            return FunctionFlow::without_body();
        };
        let caller_contract = self.current_contract;
        self.current_contract = program.declarations.functions[id].scope.contract;
        let flow = with_stack(|| walk::analyze(program, id, body, self));
        self.current_contract = caller_contract;
        flow
    }
}

impl Callees for ReturnSolver<'_, '_> {
    fn resolve(&self, named: FunctionRef) -> FunctionId {
        let declarations = &self.program.declarations;
        let Some(current) = self.current_contract else {
            return named.declared();
        };
        let contract = match self.most_derived {
            Some(derived)
                if declarations.contracts[derived]
                    .linearization
                    .contains(&current) =>
            {
                derived
            }
            _ => current,
        };
        declarations.resolve(contract, named)
    }

    fn can_return(&mut self, id: FunctionId) -> bool {
        if self.flows.contains_key(&id) {
            return self.returning.contains(&id);
        }
        let is_recursive_call = !self.in_progress.insert(id);
        if is_recursive_call {
            let returns = self.returning.contains(&id);
            if !returns {
                self.assumed_diverging.push(id);
            }
            return returns;
        }

        let flow = self.walk_function(id);
        self.in_progress.remove(&id);
        if flow.can_return() {
            self.returning.insert(id);
        }
        self.flows.insert(id, flow);
        self.returning.contains(&id)
    }
}
