//! The work on one object, which knows all the calls to each function.
//!
//! Callers come first: each inlines what pays, is simplified with what holds of its own arguments, and
//! passes on what holds of those that it gives.

use ferrosol_ir::{CallGraph, FuncId, Inlining, Level, Module, Monitor, ObjectId, Op, Program};
use oxc_index::{IndexVec, index_vec};

use super::manager::{Bodies, PassManager};
use super::table::{
    DEAD_CODE, ENDINGS, FIRST_ROUND, HEAP_START, IMPROVE, INLINE, LOWER, MERGE_FUNCTIONS,
    SECOND_ROUND, SIGNATURES, SPECIALIZE,
};
use super::{Shared, Summaries};
use crate::Settings;
use crate::analysis::{Fact, Summary};
use crate::body::{self, Body, Context};
use crate::passes::inline::{self, Ledger, Policy};
use crate::passes::{endings, heap_start, merge_functions, signatures};

/// In one round, copies may add this many bytes to an object, and one for each of its instructions.
const GROWTH_BYTES: f32 = 1500.0;
/// The highest frequency that a function is given.
const MAX_FREQUENCY: f32 = 4096.0;

/// Gives the word-level functions of an object.
pub fn finish(
    program: &Program,
    shared: &Shared,
    object: ObjectId,
    settings: &Settings,
    monitor: &Monitor,
) -> Module {
    let object = &program.objects[object];
    let mut summaries = Summaries::new();
    let module = monitor.run("gather", &object.name, || {
        Module::reachable_from(object.entry, |id| {
            summaries.push(shared.summaries[id].clone());
            let mut function = program.functions[id].clone();
            function.counts.clone_from(&settings.counts);
            function
        })
    });
    let mut manager = PassManager::new(settings, monitor, &module.functions);
    let mut bodies: Bodies = module
        .functions
        .into_iter()
        .map(|function| Body {
            stale: false,
            ..Body::new(function)
        })
        .collect();
    bodies[Module::ENTRY].starts_object = true;
    let name = &object.name;
    let base = Context {
        settings,
        summaries: &Summaries::new(),
        prepared: &program.functions,
        model: settings.cost_model(object),
        reaches_recursion: false,
    };
    if settings.optimize {
        from_the_top(
            &manager,
            &mut bodies,
            &Context {
                summaries: &summaries,
                ..base
            },
            Round::First,
        );
        manager.run_on_object(&MERGE_FUNCTIONS, name, &mut bodies, |bodies| {
            merge_functions::run(bodies, &mut summaries)
        });
        monitor.run("summarize", name, || {
            summarize(&bodies, &mut summaries, &base)
        });
        let context = Context {
            summaries: &summaries,
            ..base
        };
        from_the_top(&manager, &mut bodies, &context, Round::Second);
        manager.run_on_object(&HEAP_START, name, &mut bodies, |bodies| {
            heap_start::run(bodies, &context)
        });
        manager.run_on_object(&ENDINGS, name, &mut bodies, |bodies| {
            endings::run(bodies, &mut summaries)
        });
    }
    let context = Context {
        summaries: &summaries,
        ..base
    };
    for id in manager
        .run_on_object(&SIGNATURES, name, &mut bodies, signatures::run)
        .into_iter()
        .flatten()
    {
        manager.run(&[DEAD_CODE], &mut bodies[id], &context);
    }
    let module = Module::reachable_from(Module::ENTRY, |id| {
        manager.run(
            LOWER,
            &mut bodies[id],
            &Context {
                reaches_recursion: summaries[id].reaches_recursion,
                ..context
            },
        );
        body::take(&mut bodies[id].function)
    });
    manager.finish(name);
    if settings.verify {
        monitor.run("verify", &object.name, || {
            ferrosol_ir::verify(&module.functions, Level::Word)
                .unwrap_or_else(|error| panic!("{error}"))
        });
    }
    module
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Learns what holds of arguments.
    First,
    /// Gives objects their memory.
    Second,
}

/// Brings the summaries up to date with what the first round has made of each function.
fn summarize(bodies: &Bodies, summaries: &mut Summaries, base: &Context) {
    let graph = CallGraph::from_callees(
        bodies
            .iter()
            .map(|body| body.function.callees().collect())
            .collect(),
    );
    for id in graph
        .bottom_up()
        .filter(|&id| bodies[id].is_changed && !graph.is_recursive(id))
    {
        summaries[id] = Summary {
            prepared: summaries[id].prepared,
            ..Summary::of(&bodies[id], &Context { summaries, ..*base })
        };
    }
}

/// Inlines and simplifies, callers first, and empties the functions that nothing calls any more.
fn from_the_top(manager: &PassManager, bodies: &mut Bodies, context: &Context, round: Round) {
    let graph = CallGraph::from_callees(
        bodies
            .iter()
            .map(|body| body.function.callees().collect())
            .collect(),
    );
    let mut counts: IndexVec<FuncId, u32> = index_vec![0; bodies.len()];
    let mut is_called = index_vec![false; bodies.len()];
    is_called[Module::ENTRY] = true;
    for id in graph.bottom_up().rev() {
        is_called[id] |= graph.is_recursive(id);
        for &callee in graph.callees[id]
            .iter()
            .filter(|_| is_called[id])
            .collect::<Vec<_>>()
        {
            (counts[callee], is_called[callee]) = (counts[callee] + 1, true);
        }
    }
    let mut ledger = Ledger {
        counts,
        budget: GROWTH_BYTES
            + bodies
                .iter()
                .map(|body| body.function.insts.len() as f32)
                .sum::<f32>(),
    };
    let mut arguments: IndexVec<FuncId, Option<Vec<Fact>>> = index_vec![None; bodies.len()];
    let mut frequencies: IndexVec<FuncId, Option<f32>> = index_vec![None; bodies.len()];
    frequencies[Module::ENTRY] = Some(context.settings.emphasis);

    for id in graph.bottom_up().rev() {
        let mut body = std::mem::replace(&mut bodies[id], Body::empty());
        let is_recursive = graph.is_recursive(id);
        let Some(frequency) = frequencies[id].or(is_recursive.then_some(1.0)) else {
            continue;
        };
        body.function.frequency = frequency.min(MAX_FREQUENCY);
        let context = &Context {
            reaches_recursion: graph.reaches_recursion(id),
            ..*context
        };
        let callee = |id: FuncId| {
            Some(&bodies[id].function)
                .filter(|callee| callee.attributes.inlining != Inlining::Never)
        };
        let policy = Policy::ByCost(&mut ledger, id);
        manager.run_on_function(&INLINE, &mut body, |body| {
            inline::run(body, context, callee, policy)
        });
        if let Some(facts) = arguments[id].take().filter(|_| {
            !is_recursive
                && manager.is_enabled(&SPECIALIZE)
                && !body.function.attributes.never_specialize
        }) {
            body.stale |= facts.iter().any(Fact::is_telling);
            body.parameters = facts;
        }
        for callee in body.function.callees() {
            ledger.counts[callee] = ledger.counts[callee].saturating_sub(1);
        }
        reshape(manager, &mut body, context, round);
        for callee in body.function.callees() {
            ledger.counts[callee] += 1;
        }
        pass_on_frequency(&body, context, bodies, &mut frequencies);
        if round == Round::First {
            pass_on_arguments(&body, &mut arguments);
        }
        bodies[id] = body;
    }
}

fn reshape(manager: &PassManager, body: &mut Body, context: &Context, round: Round) {
    let improve = |body: &mut Body| {
        if body.stale {
            manager.run(IMPROVE, body, context);
            body.stale = false;
            body.is_changed = true;
        }
    };
    improve(body);
    for pass in if round == Round::First {
        FIRST_ROUND
    } else {
        SECOND_ROUND
    } {
        manager.run(std::slice::from_ref(pass), body, context);
        improve(body);
    }
}

fn pass_on_frequency(
    body: &Body,
    context: &Context,
    bodies: &Bodies,
    frequencies: &mut IndexVec<FuncId, Option<f32>>,
) {
    let function = &body.function;
    if function.callees().next().is_none() {
        return;
    }
    for (block, share) in context.block_frequencies(function).into_iter_enumerated() {
        for inst in function.block_insts(block) {
            if let Op::Call(callee) = inst.op {
                // A contract with many functions is called more often in all, but not in proportion.
                let share = if bodies[callee].function.attributes.is_entry_point {
                    share.sqrt()
                } else {
                    share
                };
                *frequencies[callee].get_or_insert(0.0) += share * function.frequency;
            }
        }
    }
}

fn pass_on_arguments(body: &Body, arguments: &mut IndexVec<FuncId, Option<Vec<Fact>>>) {
    let mut join = |callee: FuncId, facts: &[Fact]| match &mut arguments[callee] {
        Some(known) => {
            for (known, fact) in known.iter_mut().zip(facts) {
                *known = known.union(fact);
            }
        }
        unknown => *unknown = Some(facts.to_vec()),
    };
    if let Some(calls) = &body.calls {
        return calls
            .iter()
            .for_each(|(callee, facts)| join(*callee, facts));
    }
    for inst in body.function.placed_insts() {
        if let Op::Call(callee) = inst.op {
            join(
                callee,
                &inst
                    .args
                    .iter()
                    .map(|&arg| Fact::by_definition(&body.function, arg))
                    .collect::<Vec<_>>(),
            );
        }
    }
}
