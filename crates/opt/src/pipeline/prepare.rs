//! The work on each function that does not depend on its callers, done once for all objects.
//!
//! Callees come first, so that their summaries are known. Functions of one height in the call graph
//! run in parallel.

use ferrosol_ir::cost::CostModel;
use ferrosol_ir::{CallGraph, FuncId, Inlining, Monitor, Program};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;

use super::{CHECK_RECLAIMS, COMPACT, IMPROVE, INLINE, Runner, Summaries, journal_names, observes_memory_size};
use crate::Settings;
use crate::analysis::Summary;
use crate::body::{self, Body, Context};
use crate::passes::copy::compact;
use crate::passes::inline::{self, Policy};

/// What [`prepare`] has learnt of each function.
pub struct Shared {
    pub(super) summaries: Summaries,
    pub(super) memory_size_observed: bool,
}

pub fn prepare(program: &mut Program, settings: &Settings, monitor: &Monitor) -> Shared {
    let graph = CallGraph::new(&program.functions);
    // Without the optimizer, `finish` looks for `msize` in each object apart, so that no contract depends on another.
    let memory_size_observed = !settings.optimize || program.functions.iter().any(observes_memory_size);
    let mut summaries: Summaries = index_vec![Summary::UNKNOWN; program.functions.len()];
    let names = &journal_names(settings, &program.functions);
    // A journal has its entries in one order.
    let least_share = if settings.journal.is_some() { usize::MAX } else { 1 };
    for level in levels(&graph) {
        let callees = (settings.trial_runs > 0).then(|| program.functions.clone());
        let runner = Runner { settings, monitor, callees: callees.as_ref(), names };
        let mut bodies: Vec<(FuncId, Body)> = level
            .iter()
            .copied()
            .flatten()
            .map(|&id| (id, Body::new(body::take(&mut program.functions[id]))))
            .collect();
        let context = Context {
            settings,
            summaries: &summaries,
            prepared: &program.functions,

            model: CostModel::runtime(settings.runs),
            memory_size_observed,
        };
        let functions = &program.functions;
        let improve = |(id, body): &mut (FuncId, Body)| {
            if graph.is_recursive(*id) || body.function.attributes.is_entry_point {
                body.function.attributes.inlining = Inlining::Never;
            }
            runner.passes(&[CHECK_RECLAIMS], body, &context);
            if runner.includes(INLINE) {
                let callee = |id: FuncId| {
                    Some(&functions[id])
                        .filter(|callee| callee.attributes.inlining != Inlining::Never && !graph.is_recursive(id))
                };
                runner.step(INLINE, body, |body| inline::run(body, &context, callee, Policy::Shrinking));
            } else if !settings.optimize {
                // A stack trace names the line of the `REVERT`, so each statement gets one of its own.
                let callee = |id: FuncId| {
                    Some(&functions[id]).filter(|callee| callee.span.is_none() && summaries[id].always_reverts())
                };
                runner.step(INLINE, body, |body| inline::run(body, &context, callee, Policy::All));
            }
            runner.passes(IMPROVE, body, &context);
            runner.step(COMPACT, body, compact);
            Summary { prepared: Some(*id), ..Summary::of(body, &context) }
        };
        let found: Vec<Summary> =
            monitor.spread(|| bodies.par_iter_mut().with_min_len(least_share).map(improve).collect());
        bodies.iter().zip(found).for_each(|((id, _), summary)| summaries[*id] = summary);
        bodies.into_iter().for_each(|(id, body)| program.functions[id] = body.function);
    }
    Shared { summaries, memory_size_observed }
}

/// The components of the call graph by their height: each calls only into itself and lower levels.
fn levels(graph: &CallGraph) -> Vec<Vec<&Vec<FuncId>>> {
    let mut height: IndexVec<FuncId, usize> = index_vec![0; graph.callees.len()];
    let mut levels: Vec<Vec<_>> = Vec::new();
    for component in &graph.components {
        let below = component
            .iter()
            .flat_map(|&member| &graph.callees[member])
            .filter(|&&callee| !graph.same_component(callee, component[0]));
        let own = below.map(|&callee| height[callee] + 1).max().unwrap_or(0);
        component.iter().for_each(|&member| height[member] = own);
        levels.resize_with(levels.len().max(own + 1), Vec::new);
        levels[own].push(component);
    }
    levels
}
