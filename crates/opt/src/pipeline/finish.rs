//! The part of the pipeline that works on one object, and so knows every call to each function.
//!
//! # Algorithm
//!
//! 1. Copy the prepared functions that the object can reach. Estimate how often each entry point is
//!    called, and split the slow paths off the functions that may return early.
//! 2. [Sweep](sweep) the call graph top-down, to inline and to specialize.
//! 3. Merge the functions that have become equal, and bring the summaries up to date.
//! 4. Sweep again, with the loop optimizations.
//! 5. Give objects their memory, and run the remaining passes that need the whole object.
//! 6. Lower each function that is still called to the word level.
//!
//! Without the optimizer, two cheap passes replace steps 2 to 5.

use std::sync::{Arc, LazyLock};

use ferrosol_ir::tuning::passes::tail_duplication;
use ferrosol_ir::{Level, Module, Monitor, ObjectId, Program};

use super::manager::PassManager;
use super::prepare::PreparedSummaries;
use super::sweep::{self, SweepKind, clean_up_if_stale, count_live_calls};
use super::table::{
    DEAD_ARGUMENTS, DEAD_CODE_ELIMINATION, DEAD_STORES_ACROSS_CALLS, ETHER_CHECK, FOLD_ADDRESSES,
    HEAP_START, INLINE, LOWERING, MERGE_FUNCTIONS, MOVE_ENDINGS, PASS_SLOTS, PLACEMENT,
    REDUNDANT_CLEANUP, SINGLE_CALLS, STATIC_OBJECTS, TAIL_DUPLICATION,
};
use crate::analysis::{FunctionSummary, mod_ref};
use crate::body::{
    AnalyzedBody, Bodies, FunctionSummaries, PassContext, call_graph, take_function,
};
use crate::call_mix;
use crate::passes::inline::{self, GrowthAllowance, InlineChoice};
use crate::passes::{
    dead_arguments, dead_store_elimination, ether_check, fold_addresses, heap_start, loops,
    merge_functions, move_endings, pass_slots, redundant_cleanup, single_calls, static_objects,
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
        let context = self.base.with_summaries(&self.summaries);
        let advisor = sweep::run(
            kind,
            &self.manager,
            &mut self.bodies,
            context,
            self.allowance,
        );
        self.allowance = advisor.allowance;
        self.choices.extend(advisor.choices);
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
