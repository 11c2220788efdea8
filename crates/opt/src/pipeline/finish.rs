//! The part of the pipeline that works on one object, and so knows every call to each function.
//!
//! # Algorithm
//!
//! 1. Copy the prepared functions that the object can reach. Estimate how often each entry point is
//!    called, and split the slow paths off the functions that may return early.
//! 2. Sweep the call graph top-down. Each function inlines what is profitable, is simplified with
//!    the facts that hold of its arguments at every call, and passes the facts about its own calls
//!    and their frequencies on to its callees. Callers come first, so one sweep is enough.
//! 3. Merge the functions that have become equal, and bring the summaries up to date.
//! 4. Sweep again, with the loop optimizations.
//! 5. Give objects their memory, and run the remaining passes that need the whole object.
//! 6. Lower each function that is still called to the word level.
//!
//! Without the optimizer, two cheap passes replace steps 2 to 5. A recursive function has calls that
//! come after it in a sweep, so it is specialized only as far as [`recursion`] allows.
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

use std::sync::{Arc, LazyLock};

use ferrosol_ir::tuning::passes::pipeline::MAX_FUNCTION_FREQUENCY;
use ferrosol_ir::tuning::passes::tail_duplication;
use ferrosol_ir::{CallGraph, FuncId, Inlining, Level, Module, Monitor, ObjectId, Op, Program};
use oxc_index::{IndexVec, index_vec};

use super::manager::PassManager;
use super::prepare::PreparedSummaries;
use super::table::{
    CLEANUP, DEAD_ARGUMENTS, DEAD_CODE_ELIMINATION, DEAD_STORES_ACROSS_CALLS, ETHER_CHECK,
    FIRST_SWEEP, FOLD_ADDRESSES, FunctionPass, HEAP_START, INLINE, LOWERING, MERGE_FUNCTIONS,
    MOVE_ENDINGS, PASS_SLOTS, PLACEMENT, REDUNDANT_CLEANUP, SECOND_SWEEP, SINGLE_CALLS, SPECIALIZE,
    STATIC_OBJECTS, TAIL_DUPLICATION,
};
use crate::analysis::{FunctionSummary, LatticeValue, mod_ref};
use crate::body::{
    AnalyzedBody, Bodies, FunctionSummaries, PassContext, call_graph, take_function,
};
use crate::call_mix;
use crate::passes::inline::{self, GrowthAllowance, InlineAdvisor, InlineChoice, InlinePolicy};
use crate::passes::{
    dead_arguments, dead_store_elimination, ether_check, fold_addresses, heap_start, loops,
    merge_functions, move_endings, pass_slots, recursion, redundant_cleanup, single_calls,
    static_objects,
};
use crate::settings::OptimizerSettings;

/// Optimizes the functions of one object, and returns them at the word level.
///
/// `program` must have been through [`super::prepare()`], which has returned `shared`.
pub fn finish(
    program: &Program,
    shared: &PreparedSummaries,
    object: ObjectId,
    settings: &OptimizerSettings,
    monitor: &Monitor,
) -> Module {
    let mut pipeline = ObjectPipeline::gather(program, shared, object, settings, monitor);
    let name = pipeline.name;
    if settings.optimize {
        pipeline.optimize();
    } else {
        let bodies = &mut pipeline.bodies;
        let manager = &mut pipeline.manager;
        let context = pipeline.base.with_summaries(&pipeline.summaries);
        manager.run_on_object(&SINGLE_CALLS, name, bodies, |bodies| {
            single_calls::run(bodies, &context)
        });
        manager.run_on_object(&REDUNDANT_CLEANUP, name, bodies, redundant_cleanup::run);
    }
    pipeline.remove_dead_arguments();
    let module = pipeline.lower();

    if settings.verify {
        monitor.run("verify", name, || {
            ferrosol_ir::verify(&module.functions, Level::Word)
                .unwrap_or_else(|error| panic!("{error}"))
        });
    }
    module
}

/// Lists the inlining decisions that [`finish`] makes by estimates.
pub fn inline_choices(
    program: &Program,
    shared: &PreparedSummaries,
    object: ObjectId,
    settings: &OptimizerSettings,
    monitor: &Monitor,
) -> Vec<InlineChoice> {
    let settings = OptimizerSettings {
        lists_choices: true,
        ..settings.clone()
    };
    let mut pipeline = ObjectPipeline::gather(program, shared, object, &settings, monitor);
    pipeline.optimize();
    pipeline.choices
}

/// The functions of one object on their way through the passes.
struct ObjectPipeline<'a> {
    /// The name of the object.
    name: &'a str,
    monitor: &'a Monitor,
    manager: PassManager<'a>,
    bodies: Bodies,
    summaries: FunctionSummaries,
    /// The context of every pass, but without the summaries, which change between passes.
    base: PassContext<'a>,
    allowance: GrowthAllowance,
    /// The inlining decisions so far, if the settings ask for them.
    choices: Vec<InlineChoice>,
}

impl<'a> ObjectPipeline<'a> {
    /// Copies the prepared functions that an object can reach.
    fn gather(
        program: &'a Program,
        shared: &PreparedSummaries,
        object: ObjectId,
        settings: &'a OptimizerSettings,
        monitor: &'a Monitor,
    ) -> ObjectPipeline<'a> {
        static NO_SUMMARIES: LazyLock<FunctionSummaries> = LazyLock::new(FunctionSummaries::new);
        let object = &program.objects[object];
        let name = &object.name;

        let mut summaries = FunctionSummaries::new();
        let module = monitor.run("gather", name, || {
            Module::reachable_from(object.entry, |id| {
                summaries.push(shared.summaries[id].clone());
                let mut function = program.functions[id].clone();
                function.counts.clone_from(&settings.counts);
                function
            })
        });
        let manager = PassManager::new(settings, monitor, &module.functions);
        // Prepared functions have just been simplified. The loop passes need the facts that
        // `simplify` leaves, though, and those are not kept.
        let mut bodies: Bodies = module
            .functions
            .into_iter()
            .map(|function| AnalyzedBody {
                is_stale: settings.optimize && loops::has_loop(&function),
                ..AnalyzedBody::new(function)
            })
            .collect();
        bodies[Module::ENTRY].starts_object = true;

        let base = PassContext {
            settings,
            summaries: &NO_SUMMARIES,
            prepared: &program.functions,
            model: settings.cost_model(object),
            reaches_recursion: false,
        };
        ObjectPipeline {
            name,
            monitor,
            manager,
            bodies,
            allowance: GrowthAllowance::new(&summaries, settings),
            summaries,
            base,
            choices: Vec::new(),
        }
    }

    fn optimize(&mut self) {
        let name = self.name;
        if self.base.settings.counts.is_none() {
            let counts = call_mix::estimate(&self.bodies, &self.summaries);
            self.bodies[Module::ENTRY].function.counts = counts.map(Arc::new);
        }
        self.manager
            .run_on_object(&INLINE, name, &mut self.bodies, |bodies| {
                let call_counts = count_live_calls(&call_graph(bodies));
                inline::partial::run(bodies, &mut self.summaries, &call_counts, self.base)
            });
        self.sweep(SweepKind::First);
        self.manager
            .run_on_object(&MERGE_FUNCTIONS, name, &mut self.bodies, |bodies| {
                merge_functions::run(bodies, &mut self.summaries)
            });
        self.monitor
            .run("summarize", name, || self.update_summaries());

        self.sweep(SweepKind::Second);
        self.place_objects();
        self.optimize_across_calls();
        self.duplicate_tails();
        let context = self.base.with_summaries(&self.summaries);
        self.manager
            .run_on_object(&HEAP_START, name, &mut self.bodies, |bodies| {
                heap_start::run(bodies, &context)
            });
        self.manager
            .run_on_object(&ETHER_CHECK, name, &mut self.bodies, |bodies| {
                ether_check::run(bodies, &context)
            });
        self.manager
            .run_on_object(&MOVE_ENDINGS, name, &mut self.bodies, |bodies| {
                move_endings::run(bodies, &mut self.summaries)
            });
    }

    /// Gives objects their memory, and folds the addresses that are then constant.
    fn place_objects(&mut self) {
        let context = self.base.with_summaries(&self.summaries);
        self.manager.run_on_object(
            &DEAD_STORES_ACROSS_CALLS,
            self.name,
            &mut self.bodies,
            dead_store_elimination::remove_unread_fields,
        );
        self.manager
            .run_on_object(&STATIC_OBJECTS, self.name, &mut self.bodies, |bodies| {
                static_objects::run(bodies, &context)
            });
        for body in &mut self.bodies {
            self.manager.run(PLACEMENT, body, &context);
        }
        self.manager
            .run_on_object(&FOLD_ADDRESSES, self.name, &mut self.bodies, |bodies| {
                fold_addresses::run(bodies, &context)
            });
        self.clean_up_stale_bodies();
    }

    /// Removes the stores that no caller reads, and the hashes that every caller has made.
    fn optimize_across_calls(&mut self) {
        self.monitor.run("summarize", self.name, || {
            mod_ref::update_all(&self.bodies, &mut self.summaries, &self.base)
        });
        let context = self.base.with_summaries(&self.summaries);
        let changed = self.manager.run_on_object(
            &DEAD_STORES_ACROSS_CALLS,
            self.name,
            &mut self.bodies,
            |bodies| dead_store_elimination::run_across_calls(bodies, &context),
        );
        for id in changed.unwrap_or_default() {
            self.manager
                .run(&[DEAD_CODE_ELIMINATION], &mut self.bodies[id], &context);
        }

        let changed =
            self.manager
                .run_on_object(&PASS_SLOTS, self.name, &mut self.bodies, |bodies| {
                    pass_slots::run(bodies, &context)
                });
        for id in changed.unwrap_or_default() {
            // The prepared function has other parameters now.
            self.summaries[id].prepared = None;
            let context = self.base.with_summaries(&self.summaries);
            self.manager
                .run(&[DEAD_CODE_ELIMINATION], &mut self.bodies[id], &context);
        }
        self.clean_up_stale_bodies();
    }

    /// Copies the blocks that become simpler on some of the paths through them.
    fn duplicate_tails(&mut self) {
        for (id, body) in self.bodies.iter_mut_enumerated() {
            let context = PassContext {
                summaries: &self.summaries,
                reaches_recursion: self.summaries[id].reaches_recursion,
                ..self.base
            };
            for _ in 0..tail_duplication::MAX_ROUNDS {
                self.manager.run(&[TAIL_DUPLICATION], body, &context);
                if !body.is_stale {
                    break;
                }
                clean_up_if_stale(&self.manager, body, &context);
            }
        }
    }

    fn clean_up_stale_bodies(&mut self) {
        for (id, body) in self.bodies.iter_mut_enumerated() {
            let context = PassContext {
                summaries: &self.summaries,
                reaches_recursion: self.summaries[id].reaches_recursion,
                ..self.base
            };
            clean_up_if_stale(&self.manager, body, &context);
        }
    }

    /// Inlines and simplifies, callers first, and empties the functions that are no longer called.
    fn sweep(&mut self, kind: SweepKind) {
        let graph = call_graph(&self.bodies);
        let inst_counts = self.bodies.iter().map(|body| body.function.insts.len());
        let advisor =
            InlineAdvisor::new(count_live_calls(&graph), inst_counts.sum(), self.allowance);
        let mut sweep = TopDownSweep {
            kind,
            manager: &self.manager,
            advisor,
            arguments: index_vec![None; self.bodies.len()],
            frequencies: index_vec![None; self.bodies.len()],
            bodies: &mut self.bodies,
        };
        sweep.frequencies[Module::ENTRY] = Some(self.base.settings.profile_weight);

        for id in graph.bottom_up().rev() {
            let context = PassContext {
                summaries: &self.summaries,
                reaches_recursion: graph.reaches_recursion(id),
                ..self.base
            };
            sweep.visit(id, &graph, &context);
        }
        self.allowance = sweep.advisor.allowance;
        self.choices.extend(sweep.advisor.choices);
    }

    /// Summarizes anew the functions that have changed, callees first.
    fn update_summaries(&mut self) {
        let graph = call_graph(&self.bodies);
        for id in graph.bottom_up() {
            if !self.bodies[id].has_outdated_summary || graph.is_recursive(id) {
                continue;
            }
            let summary =
                FunctionSummary::of(&self.bodies[id], &self.base.with_summaries(&self.summaries));
            self.summaries[id] = FunctionSummary {
                prepared: self.summaries[id].prepared,
                escapes: self.summaries[id].escapes.clone(),
                ..summary
            };
        }
    }

    fn remove_dead_arguments(&mut self) {
        let changed = self.manager.run_on_object(
            &DEAD_ARGUMENTS,
            self.name,
            &mut self.bodies,
            dead_arguments::run,
        );
        let context = self.base.with_summaries(&self.summaries);
        for id in changed.unwrap_or_default() {
            self.manager
                .run(&[DEAD_CODE_ELIMINATION], &mut self.bodies[id], &context);
        }
    }

    /// Takes the functions that the entry still reaches to the word level.
    fn lower(mut self) -> Module {
        let module = Module::reachable_from(Module::ENTRY, |id| {
            let context = PassContext {
                summaries: &self.summaries,
                reaches_recursion: self.summaries[id].reaches_recursion,
                ..self.base
            };
            self.manager.run(LOWERING, &mut self.bodies[id], &context);
            take_function(&mut self.bodies[id].function)
        });
        self.manager.finish(self.name);
        module
    }
}

/// Counts the calls to each function, leaving out those from functions that are never called.
fn count_live_calls(graph: &CallGraph) -> IndexVec<FuncId, u32> {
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
enum SweepKind {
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

fn clean_up_if_stale(manager: &PassManager, body: &mut AnalyzedBody, context: &PassContext) {
    if body.is_stale {
        manager.run(CLEANUP, body, context);
        body.is_stale = false;
        body.has_outdated_summary = true;
    }
}
