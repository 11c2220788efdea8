//! The order of the passes, and the one place that runs, times and verifies them.

mod finish;
mod prepare;
mod trial;

use ferrosol_ir::{FuncId, Function, Level, Module, Monitor, Op, Opcode};
pub use finish::finish;
use oxc_index::IndexVec;
pub use prepare::{Shared, prepare};

use crate::Settings;
use crate::analysis::Summary;
use crate::body::{Body, Context};
use crate::passes::{dead_code, dead_stores, expand, guards, simplify, tidy};

/// A pass over one function.
struct Pass {
    name: &'static str,
    /// Whether the back end needs it, so that it runs with the optimizer off.
    is_required: bool,
    run: fn(&mut Body, &Context),
}

const TIDY: Pass = Pass { name: "tidy", is_required: true, run: tidy::run };
const SIMPLIFY: Pass = Pass { name: "simplify", is_required: false, run: simplify::run };
const DEAD_CODE: Pass = Pass { name: "dead-code", is_required: true, run: dead_code::run };
const DEAD_STORES: Pass = Pass { name: "dead-stores", is_required: false, run: dead_stores::run };
const EXPAND: Pass = Pass { name: "expand", is_required: true, run: expand::run };
const GUARDS: Pass = Pass { name: "join-guards", is_required: false, run: guards::run };

/// For a function that is new, or that has had code inlined. Unused loads go before the stores that they would keep.
const IMPROVE: &[Pass] = &[TIDY, SIMPLIFY, TIDY, DEAD_CODE, DEAD_STORES, DEAD_CODE];
/// For each function of an object, last.
const LOWER: &[Pass] = &[EXPAND, GUARDS, DEAD_CODE];

/// The passes over several functions.
const INLINE: &str = "inline";
/// Simplifies a function with what holds of its arguments at every call.
const SPECIALIZE: &str = "specialize";
const SIGNATURES: &str = "signatures";
const MERGE_FUNCTIONS: &str = "merge-functions";
const HEAP_START: &str = "heap-start";

/// The passes that can be turned off.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    [SIMPLIFY.name, DEAD_STORES.name, GUARDS.name, INLINE, SPECIALIZE, SIGNATURES, MERGE_FUNCTIONS, HEAP_START]
        .into_iter()
}

#[derive(Clone, Copy)]
struct Runner<'r> {
    settings: &'r Settings,
    monitor: &'r Monitor,
    /// The functions that calls go to when a pass is checked by running it.
    callees: Option<&'r IndexVec<FuncId, Function>>,
}

impl Runner<'_> {
    fn includes(&self, optional: &str) -> bool {
        self.settings.optimize && self.settings.passes.includes(optional)
    }

    fn passes(&self, passes: &[Pass], body: &mut Body, context: &Context) {
        for pass in passes.iter().filter(|pass| pass.is_required || self.includes(pass.name)) {
            self.step(pass.name, body, |body| (pass.run)(body, context));
        }
    }

    fn step(&self, name: &'static str, body: &mut Body, work: impl FnOnce(&mut Body)) {
        self.monitor.run(name, &body.function.name.clone(), || {
            let before = self.callees.map(|callees| (body.function.clone(), callees));
            work(body);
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
