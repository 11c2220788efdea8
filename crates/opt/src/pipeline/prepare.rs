//! The part of the pipeline that does not depend on a function's callers, and so runs once for all
//! the objects that share the function.
//!
//! It works bottom-up, so that the summaries of a function's callees are known. Functions of the
//! same height in the call graph run in parallel. The result for a function depends only on that
//! function, on its callees and on the settings.

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::tuning::passes::inline::{MAX_BYTES_INTO_FORCED_CALLER, MAX_TINY_ROUTINE_BYTES};
use ferrosol_ir::{CallGraph, Cfg, FuncId, Inlining, Monitor, Program};
use oxc_index::index_vec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::manager::PassManager;
use super::table::{CLEANUP, INLINE, INLINE_REVERTS, RECLAIM, SIMPLIFY_CFG};
use crate::analysis::FunctionSummary;
use crate::analysis::escape::EscapeSummary;
use crate::body::{AnalyzedBody, FunctionSummaries, PassContext, take_function};
use crate::passes::inline::{self, InlinePolicy};
use crate::settings::OptimizerSettings;

/// What [`prepare`] has learned about each function of the program.
pub struct PreparedSummaries {
    pub(super) summaries: FunctionSummaries,
}

/// Optimizes each function of the program in place, as far as that is right for every caller.
pub fn prepare(
    program: &mut Program,
    settings: &OptimizerSettings,
    monitor: &Monitor,
) -> PreparedSummaries {
    let graph = CallGraph::new(&program.functions);
    let entries: FxHashSet<FuncId> = program.objects.iter().map(|object| object.entry).collect();
    let mut summaries: FunctionSummaries =
        index_vec![FunctionSummary::UNKNOWN; program.functions.len()];
    let mut manager = PassManager::new(settings, monitor, &program.functions);
    // The entries of a journal must come in a fixed order, so with one the work is not split.
    let min_batch = if settings.journal.is_some() {
        usize::MAX
    } else {
        1
    };

    for level in graph.levels() {
        let mut bodies: Vec<(FuncId, AnalyzedBody)> = Vec::new();
        for &id in level.into_iter().flatten() {
            let mut body = AnalyzedBody::new(take_function(&mut program.functions[id]));
            body.starts_object = entries.contains(&id);
            if graph.is_recursive(id) || body.function.attributes.is_entry_point {
                body.function.attributes.inlining = Inlining::Never;
            }
            bodies.push((id, body));
        }

        let prepare_one = |(id, body): &mut (FuncId, AnalyzedBody)| {
            let context = PassContext {
                settings,
                summaries: &summaries,
                prepared: &program.functions,
                model: CostModel::runtime(settings.runs),
                reaches_recursion: graph.reaches_recursion(*id),
            };
            prepare_function(&manager, *id, body, &context)
        };
        let new_summaries: Vec<FunctionSummary> = monitor.run_parallel(|| {
            bodies
                .par_iter_mut()
                .with_min_len(min_batch)
                .map(prepare_one)
                .collect()
        });

        for ((id, body), summary) in bodies.into_iter().zip(new_summaries) {
            manager.update_callee(id, &body.function);
            program.functions[id] = body.function;
            summaries[id] = summary;
        }
    }
    manager.finish("the shared functions");
    PreparedSummaries { summaries }
}

/// Runs the passes on one function, and returns its summary.
fn prepare_function(
    manager: &PassManager,
    id: FuncId,
    body: &mut AnalyzedBody,
    context: &PassContext,
) -> FunctionSummary {
    // Escape analysis needs the allocations as lowering has made them, so it comes first.
    let mut escapes = EscapeSummary::UNKNOWN;
    if manager.is_enabled(&RECLAIM.info) {
        manager.run(&[SIMPLIFY_CFG], body, context);
        escapes = EscapeSummary::of_function(
            &body.function,
            &Cfg::new(&body.function).reverse_postorder,
            context,
        );
        manager.run(&[RECLAIM], body, context);
    }

    if context.settings.optimize {
        inline_small_callees(manager, body, context);
    } else {
        inline_routines(manager, body, context);
    }
    manager.run(CLEANUP, body, context);
    FunctionSummary {
        escapes,
        prepared: Some(id),
        ..FunctionSummary::of(body, context)
    }
}

fn inline_small_callees(manager: &PassManager, body: &mut AnalyzedBody, context: &PassContext) {
    let is_forced = body.function.attributes.inlining == Inlining::Always;
    let inlinable = |id: FuncId| {
        let callee = &context.prepared[id];
        let summary = &context.summaries[id];
        // Such a call is inlined where this function ends up. Otherwise each link in a chain of
        // forced functions would copy all the rest.
        let is_deferred = is_forced && summary.bytes > MAX_BYTES_INTO_FORCED_CALLER;
        // A function on the same cycle of calls has not been prepared yet.
        let is_available =
            summary.prepared.is_some() && callee.attributes.inlining != Inlining::Never;
        (is_available && !is_deferred).then_some(callee)
    };
    manager.run_on_function(&INLINE, body, |body| {
        inline::run(body, context, inlinable, InlinePolicy::Shrinking)
    });
}

/// Without the optimizer, inlines some of the compiler's own routines. The copies stand for the
/// text of the call, so tools see no difference.
///
/// Those that always revert are inlined because a stack trace names the line of the `REVERT`, so
/// each statement needs one of its own. Those of a few instructions are not worth a call.
fn inline_routines(manager: &PassManager, body: &mut AnalyzedBody, context: &PassContext) {
    let inlinable = |id: FuncId| {
        let callee = &context.prepared[id];
        let summary = &context.summaries[id];
        // A function on the same cycle of calls has not been prepared yet.
        let is_tiny = summary.prepared.is_some()
            && callee.attributes.inlining != Inlining::Never
            && callee.blocks.len() == 1
            && summary.bytes <= MAX_TINY_ROUTINE_BYTES;
        (callee.span.is_none() && (summary.always_reverts() || is_tiny)).then_some(callee)
    };
    manager.run_on_function(&INLINE_REVERTS, body, |body| {
        inline::run(body, context, inlinable, InlinePolicy::All)
    });
}
