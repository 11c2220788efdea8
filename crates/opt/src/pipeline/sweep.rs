//! One top-down sweep over the functions of an object.
//!
//! Each function inlines what is profitable, is simplified with the facts that hold of its arguments
//! at every call, and passes the facts about its own calls and their frequencies on to its callees.
//! Callers come first, so one sweep is enough. A recursive function has calls that come after it, so
//! it is specialized only as far as [`recursion`] allows.
//!
//! # Example
//!
//! ```text
//! fn @main(x) {            The sweep visits `main` first. Its two calls pass 3 and 5, so the
//!   @f(x, 3)               second parameter of `f` lies between 3 and 5. If `f` is not inlined,
//!   @f(x, 5)               it is simplified with that range, and a check that the parameter
//!   ret                    is not zero disappears.
//! }
//! ```

use ferrosol_ir::tuning::passes::pipeline::MAX_FUNCTION_FREQUENCY;
use ferrosol_ir::{CallGraph, FuncId, Inlining, Module, Op};
use oxc_index::{IndexVec, index_vec};

use super::manager::PassManager;
use super::table::{CLEANUP, FIRST_SWEEP, FunctionPass, INLINE, SECOND_SWEEP, SPECIALIZE};
use crate::analysis::LatticeValue;
use crate::body::{AnalyzedBody, Bodies, PassContext, call_graph};
use crate::passes::inline::{self, GrowthAllowance, InlineAdvisor, InlinePolicy};
use crate::passes::recursion;

/// Visits each function that is called, and empties the others. Returns the inliner's final state.
pub(super) fn run(
    kind: SweepKind,
    manager: &PassManager,
    bodies: &mut Bodies,
    context: PassContext,
    allowance: GrowthAllowance,
) -> InlineAdvisor {
    let graph = call_graph(bodies);
    let inst_count = bodies.iter().map(|body| body.function.insts.len()).sum();
    let mut sweep = TopDownSweep {
        kind,
        manager,
        advisor: InlineAdvisor::new(count_live_calls(&graph), inst_count, allowance),
        arguments: index_vec![None; bodies.len()],
        frequencies: index_vec![None; bodies.len()],
        bodies,
    };
    sweep.frequencies[Module::ENTRY] = Some(context.settings.profile_weight);

    for id in graph.bottom_up().rev() {
        let context = PassContext {
            reaches_recursion: graph.reaches_recursion(id),
            ..context
        };
        sweep.visit(id, &graph, &context);
    }
    sweep.advisor
}

/// Counts the calls to each function, leaving out those from functions that are never called.
pub(super) fn count_live_calls(graph: &CallGraph) -> IndexVec<FuncId, u32> {
    let mut counts = index_vec![0; graph.callees.len()];
    for id in graph.bottom_up().rev() {
        // The callers of a recursive function may not have been counted yet.
        let may_be_called = id == Module::ENTRY || counts[id] > 0 || graph.is_recursive(id);
        if may_be_called {
            for &callee in &graph.callees[id] {
                counts[callee] += 1;
            }
        }
    }
    counts
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SweepKind {
    /// Propagates facts about arguments.
    First,
    /// Optimizes loops.
    Second,
}

impl SweepKind {
    fn passes(self) -> &'static [FunctionPass] {
        match self {
            SweepKind::First => FIRST_SWEEP,
            SweepKind::Second => SECOND_SWEEP,
        }
    }
}

/// One visit to each function of an object, callers first.
struct TopDownSweep<'a> {
    kind: SweepKind,
    manager: &'a PassManager<'a>,
    bodies: &'a mut Bodies,
    advisor: InlineAdvisor,
    /// For each function, the join of the facts about its arguments at the calls seen so far.
    arguments: IndexVec<FuncId, Option<Vec<LatticeValue>>>,
    /// For each function, the sum of the frequencies of the calls seen so far. `None` if there has
    /// been no call.
    frequencies: IndexVec<FuncId, Option<f32>>,
}

impl TopDownSweep<'_> {
    fn visit(&mut self, id: FuncId, graph: &CallGraph, context: &PassContext) {
        let is_recursive = graph.is_recursive(id);
        let mut body = std::mem::replace(&mut self.bodies[id], AnalyzedBody::placeholder());
        let frequency = match self.frequencies[id] {
            Some(frequency) => frequency,
            // Its callers on the same cycle may be yet to come.
            None if is_recursive => 1.0,
            // Nothing calls it, so the placeholder stays.
            None => return,
        };
        body.function.frequency = frequency.min(MAX_FUNCTION_FREQUENCY);

        self.inline_calls(id, &mut body, context);
        if is_recursive && let Some(facts) = &mut self.arguments[id] {
            recursion::keep_invariant_facts(id, &body.function, graph, facts);
        }
        self.specialize(id, &mut body);
        self.run_passes(&mut body, context);

        self.propagate_frequency(&body, context);
        if self.kind == SweepKind::First {
            self.propagate_arguments(&body);
        }
        self.bodies[id] = body;
    }

    fn inline_calls(&mut self, caller: FuncId, body: &mut AnalyzedBody, context: &PassContext) {
        let bodies = &*self.bodies;
        let inlinable = |id: FuncId| {
            let callee = &bodies[id].function;
            (callee.attributes.inlining != Inlining::Never).then_some(callee)
        };
        let policy = InlinePolicy::ByCost {
            advisor: &mut self.advisor,
            caller,
        };
        self.manager.run_on_function(&INLINE, body, |body| {
            inline::run(body, context, inlinable, policy)
        });
    }

    /// Lets the passes assume what holds of the function's arguments at every call.
    fn specialize(&mut self, id: FuncId, body: &mut AnalyzedBody) {
        if !self.manager.is_enabled(&SPECIALIZE) || body.function.attributes.never_specialize {
            return;
        }
        if let Some(facts) = self.arguments[id].take() {
            body.is_stale |= facts.iter().any(LatticeValue::is_informative);
            body.parameters = facts;
        }
    }

    fn run_passes(&mut self, body: &mut AnalyzedBody, context: &PassContext) {
        // The passes may remove or copy calls, so this function's calls are counted again.
        let call_counts = &mut self.advisor.call_counts;
        for callee in body.function.callees() {
            call_counts[callee] = call_counts[callee].saturating_sub(1);
        }

        clean_up_if_stale(self.manager, body, context);
        for pass in self.kind.passes() {
            self.manager.run(std::slice::from_ref(pass), body, context);
            clean_up_if_stale(self.manager, body, context);
        }

        for callee in body.function.callees() {
            call_counts[callee] += 1;
        }
    }

    /// Adds the frequency of each call in `body` to that of its callee.
    fn propagate_frequency(&mut self, body: &AnalyzedBody, context: &PassContext) {
        let function = &body.function;
        if function.callees().next().is_none() {
            return;
        }
        for (block, share) in context.block_frequencies(function).into_iter_enumerated() {
            for inst in function.block_insts(block) {
                let Op::Call(callee) = inst.op else {
                    continue;
                };
                // A contract with more entry points is called more often in all, but not in
                // proportion. So an entry point gets more than its share of the dispatcher.
                let is_entry_point = self.bodies[callee].function.attributes.is_entry_point;
                let share = if is_entry_point { share.sqrt() } else { share };
                *self.frequencies[callee].get_or_insert(0.0) += share * function.frequency;
            }
        }
    }

    /// Joins the facts about the arguments of each call in `body` into those of its callee.
    fn propagate_arguments(&mut self, body: &AnalyzedBody) {
        if let Some(calls) = &body.calls {
            for call in calls {
                self.join_arguments(call.callee, &call.arguments);
            }
            return;
        }

        // `simplify` has left no facts, so only the definition of each argument can be used.
        let function = &body.function;
        for inst in function.placed_insts() {
            if let Op::Call(callee) = inst.op {
                let facts: Vec<LatticeValue> = inst
                    .args
                    .iter()
                    .map(|&arg| LatticeValue::of_definition(function, arg))
                    .collect();
                self.join_arguments(callee, &facts);
            }
        }
    }

    fn join_arguments(&mut self, callee: FuncId, facts: &[LatticeValue]) {
        let Some(joined) = &mut self.arguments[callee] else {
            self.arguments[callee] = Some(facts.to_vec());
            return;
        };
        for (joined, fact) in joined.iter_mut().zip(facts) {
            *joined = joined.join(fact);
        }
    }
}

pub(super) fn clean_up_if_stale(
    manager: &PassManager,
    body: &mut AnalyzedBody,
    context: &PassContext,
) {
    if body.is_stale {
        manager.run(CLEANUP, body, context);
        body.is_stale = false;
        body.has_outdated_summary = true;
    }
}
