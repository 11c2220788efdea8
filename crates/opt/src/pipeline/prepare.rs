//! The work on each function that does not depend on its callers, done once for all objects.
//!
//! Callees come first, so that their summaries are known. Functions of one height in the call graph
//! run in parallel. What becomes of a function depends only on it, on its callees and on the settings.

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{CallGraph, Cfg, FuncId, Inlining, Monitor, Program};
use oxc_index::index_vec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Summaries;
use super::manager::PassManager;
use super::table::{IMPROVE, INLINE, INLINE_REVERTS, RECLAIM, TIDY};
use crate::Settings;
use crate::analysis::Summary;
use crate::analysis::escape::Escapes;
use crate::body::{self, Body, Context};
use crate::passes::inline::{self, Policy};

/// The largest callee that is inlined into a function which is itself always inlined.
const MAX_NESTED_BYTES: f32 = 200.0;

/// What [`prepare`] has learnt of each function.
pub struct Shared {
    pub(super) summaries: Summaries,
}

pub fn prepare(program: &mut Program, settings: &Settings, monitor: &Monitor) -> Shared {
    let graph = CallGraph::new(&program.functions);
    let entries: FxHashSet<FuncId> = program.objects.iter().map(|object| object.entry).collect();
    let mut summaries: Summaries = index_vec![Summary::UNKNOWN; program.functions.len()];
    let mut manager = PassManager::new(settings, monitor, &program.functions);
    // A journal has its entries in one order.
    let least_share = if settings.journal.is_some() {
        usize::MAX
    } else {
        1
    };
    for level in graph.levels() {
        let mut bodies: Vec<(FuncId, Body)> = Vec::new();
        for &id in level.into_iter().flatten() {
            let function = body::take(&mut program.functions[id]);
            bodies.push((
                id,
                Body {
                    starts_object: entries.contains(&id),
                    ..Body::new(function)
                },
            ));
        }
        let improve = |(id, body): &mut (FuncId, Body)| {
            if graph.is_recursive(*id) || body.function.attributes.is_entry_point {
                body.function.attributes.inlining = Inlining::Never;
            }
            let context = Context {
                settings,
                summaries: &summaries,
                prepared: &program.functions,
                model: CostModel::runtime(settings.runs),
                reaches_recursion: graph.reaches_recursion(*id),
            };
            Summary {
                prepared: Some(*id),
                ..improve(&manager, body, &context)
            }
        };
        let found: Vec<Summary> = monitor.spread(|| {
            bodies
                .par_iter_mut()
                .with_min_len(least_share)
                .map(improve)
                .collect()
        });
        for ((id, body), summary) in bodies.into_iter().zip(found) {
            manager.publish(id, &body.function);
            program.functions[id] = body.function;
            summaries[id] = summary;
        }
    }
    manager.finish("the shared functions");
    Shared { summaries }
}

fn improve(manager: &PassManager, body: &mut Body, context: &Context) -> Summary {
    let mut escapes = Escapes::UNKNOWN;
    if manager.is_enabled(&RECLAIM.pass) {
        // Escape analysis needs allocations as lowering has made them, so it comes before any other change.
        manager.run(&[TIDY], body, context);
        escapes = Escapes::of_function(&body.function, &Cfg::new(&body.function).order, context);
        manager.run(&[RECLAIM], body, context);
    }
    let is_forced = body.function.attributes.inlining == Inlining::Always;
    let inlinable = |id: FuncId| {
        let callee = &context.prepared[id];
        // The call is inlined where this function ends up. Each link of a chain would otherwise copy all the rest.
        if is_forced && context.summaries[id].bytes > MAX_NESTED_BYTES {
            return None;
        }
        // A function on the same cycle of calls has not been prepared yet.
        (callee.attributes.inlining != Inlining::Never && context.summaries[id].prepared.is_some())
            .then_some(callee)
    };
    if context.settings.optimize {
        manager.run_on_function(&INLINE, body, |body| {
            inline::run(body, context, inlinable, Policy::Shrinking)
        });
    } else {
        // A stack trace names the line of the `REVERT`, so each statement gets one of its own.
        let reverting = |id: FuncId| {
            let callee = &context.prepared[id];
            (callee.span.is_none() && context.summaries[id].always_reverts()).then_some(callee)
        };
        manager.run_on_function(&INLINE_REVERTS, body, |body| {
            inline::run(body, context, reverting, Policy::All)
        });
    }
    manager.run(IMPROVE, body, context);
    Summary {
        escapes,
        ..Summary::of(body, context)
    }
}
