//! The order of the passes, and the one place that runs, times and verifies them.

mod finish;
mod prepare;
mod trial;

use ferrosol_ir::text::FunctionNames;
use ferrosol_ir::{FuncId, Function, Level, Module, Monitor, Op, Opcode};
pub use finish::finish;
use oxc_index::IndexVec;
pub use prepare::{Shared, prepare};

use crate::Settings;
use crate::analysis::Summary;
use crate::body::{Body, Context};
use crate::passes::{dead_code, dead_stores, expand, guards, loops, reclaim, returns, scalars, simplify, sink, tidy};

/// A pass over one function.
struct Pass {
    name: &'static str,
    /// Whether the back end needs it, so that it runs with the optimizer off.
    is_required: bool,
    /// Whether objects keep their addresses. Only then can the interpreter check it on a function that returns.
    keeps_addresses: bool,
    run: fn(&mut Body, &Context),
}

const fn optional(name: &'static str, run: fn(&mut Body, &Context)) -> Pass {
    Pass { name, is_required: false, keeps_addresses: true, run }
}

const TIDY: Pass = Pass { is_required: true, ..optional("tidy", tidy::run) };
const SIMPLIFY: Pass = optional("simplify", simplify::run);
const DEAD_CODE: Pass = Pass { is_required: true, keeps_addresses: false, ..optional("dead-code", dead_code::run) };
const DEAD_STORES: Pass = optional("dead-stores", dead_stores::run);
const SCALARS: Pass = Pass { keeps_addresses: false, ..optional("split-objects", scalars::run) };
const CHECK_RECLAIMS: Pass = optional("reclaim", reclaim::check);
const RECLAIM: Pass = Pass { keeps_addresses: false, ..optional("reclaim", reclaim::settle) };
const UNROLL: Pass = optional("unroll", loops::unroll);
const HOIST: Pass = optional("hoist", loops::hoist);
const POINTERS: Pass = optional("step-pointers", loops::step_pointers);
const SINK: Pass = optional("sink", sink::run);
const RETURNS: Pass = optional("early-returns", returns::run);
const EXPAND: Pass = Pass { is_required: true, ..optional("expand", expand::run) };
const GUARDS: Pass = optional("join-guards", guards::run);

/// For a function that is new or has changed. Unused loads go before the stores that they would keep.
const IMPROVE: &[Pass] = &[TIDY, SIMPLIFY, TIDY, DEAD_CODE, DEAD_STORES, DEAD_CODE];
/// For each function of an object, in the first round and in the second. One that changes something is followed by `IMPROVE`.
const RESHAPE: [&[Pass]; 2] = [&[UNROLL, SCALARS], &[SCALARS, HOIST, POINTERS]];
/// For each function of an object, last.
const LOWER: &[Pass] = &[RETURNS, SINK, EXPAND, GUARDS, DEAD_CODE];

/// The passes over several functions.
const INLINE: &str = "inline";
/// Simplifies a function with what holds of its arguments at every call.
pub(crate) const SPECIALIZE: &str = "specialize";
const SIGNATURES: &str = "signatures";
const MERGE_FUNCTIONS: &str = "merge-functions";
const ENDINGS: &str = "move-endings";
const HEAP_START: &str = "heap-start";
/// Changes only ids.
const COMPACT: &str = "compact";

/// The passes that can be turned off.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    let of_functions =
        [SIMPLIFY, DEAD_STORES, SCALARS, RECLAIM, UNROLL, HOIST, POINTERS, RETURNS, SINK, GUARDS].map(|pass| pass.name);
    of_functions.into_iter().chain([INLINE, SPECIALIZE, SIGNATURES, MERGE_FUNCTIONS, ENDINGS, HEAP_START])
}

#[derive(Clone, Copy)]
struct Runner<'r> {
    settings: &'r Settings,
    monitor: &'r Monitor,
    /// The functions that calls go to when a pass is checked by running it.
    callees: Option<&'r IndexVec<FuncId, Function>>,
    /// For the journal.
    names: &'r FunctionNames,
}

impl Runner<'_> {
    fn includes(&self, optional: &str) -> bool {
        let is_spared = self.settings.spares_stack && [SCALARS.name, HOIST.name].contains(&optional);
        self.settings.optimize && self.settings.passes.includes(optional) && !is_spared
    }

    /// The functions as they are now, if passes are checked by running them.
    fn snapshot(&self, bodies: &IndexVec<FuncId, Body>) -> Option<IndexVec<FuncId, Function>> {
        self.callees.map(|_| bodies.iter().map(|body| body.function.clone()).collect())
    }

    fn passes(&self, passes: &[Pass], body: &mut Body, context: &Context) {
        for pass in passes.iter().filter(|pass| pass.is_required || self.includes(pass.name)) {
            let allocates = || body.function.can_return() && Summary::of(body, context).allocates;
            let callees = self.callees.filter(|_| pass.keeps_addresses || !allocates());
            Runner { callees, ..*self }.step(pass.name, body, |body| (pass.run)(body, context));
        }
    }

    /// Runs a pass over all the functions of an object, unless it is turned off.
    fn whole<T>(
        &self,
        name: &'static str,
        object: &str,
        bodies: &mut IndexVec<FuncId, Body>,
        work: impl FnOnce(&mut IndexVec<FuncId, Body>) -> T,
    ) -> Option<T> {
        self.includes(name).then_some(())?;
        let before: Vec<Function> =
            self.settings.journal.iter().flat_map(|_| &*bodies).map(|body| body.function.clone()).collect();
        let result = self.monitor.run(name, object, || work(bodies));
        if let Some(journal) = &self.settings.journal {
            before
                .iter()
                .zip(&*bodies)
                .for_each(|(before, body)| journal.record(name, [before, &body.function], self.names));
        }
        Some(result)
    }

    fn step(&self, name: &'static str, body: &mut Body, work: impl FnOnce(&mut Body)) {
        self.monitor.run(name, &body.function.name.clone(), || {
            let before = self.callees.map(|callees| (body.function.clone(), callees));
            let journal =
                self.settings.journal.as_ref().filter(|_| name != COMPACT).map(|it| (it, body.function.clone()));
            work(body);
            if let Some((journal, before)) = journal {
                journal.record(name, [&before, &body.function], self.names);
            }
            if self.settings.verify {
                ferrosol_ir::verify_function(&body.function, Level::Semantic, |_| None)
                    .unwrap_or_else(|error| panic!("{error}"));
            }
            if let Some((before, callees)) = before {
                trial::check(&before, body, callees, self.settings.trial_runs);
            }
        });
    }
}

fn journal_names(settings: &Settings, functions: &IndexVec<FuncId, Function>) -> FunctionNames {
    settings.journal.as_ref().map(|_| FunctionNames::new(functions)).unwrap_or_default()
}

fn observes_memory_size(function: &Function) -> bool {
    function.placed_insts().any(|inst| matches!(inst.op, Op::Evm(Opcode::MSize) | Op::Verbatim(_)))
}

/// Optimizes a module as one object of run-time code, down to the word level.
pub fn optimize_module(module: Module, settings: &Settings) -> Module {
    let object = ferrosol_ir::Object {
        name: String::new(),
        entry: Module::ENTRY,
        is_creation: false,
        heap_base: None,
        pinned: Vec::new(),
    };
    let mut program = ferrosol_ir::Program {
        functions: module.functions,
        objects: IndexVec::from_vec(vec![object]),
        ..Default::default()
    };
    let monitor = Monitor::default();
    let shared = prepare(&mut program, settings, &monitor);
    finish(&program, &shared, ferrosol_ir::ObjectId::new(0), settings, &monitor)
}

type Summaries = IndexVec<FuncId, Summary>;
