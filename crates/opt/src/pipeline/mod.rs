//! The order of the passes. [`table`] declares each, and [`manager`] runs it.

mod finish;
mod manager;
mod prepare;
mod table;
mod trial;

use ferrosol_ir::{FuncId, Module, Monitor, Object, ObjectId, Program};
pub use finish::finish;
use oxc_index::{IndexVec, index_vec};
pub use prepare::{Shared, prepare};
pub use table::pass_names;
pub(crate) use table::{INLINE_NAME as INLINE, SPECIALIZE_NAME as SPECIALIZE};

use crate::Settings;
use crate::analysis::Summary;

type Summaries = IndexVec<FuncId, Summary>;

/// Optimizes a module as one object of run-time code, down to the word level.
pub fn optimize_module(module: Module, settings: &Settings) -> Module {
    let object = Object {
        name: String::new(),
        entry: Module::ENTRY,
        is_creation: false,
        heap_base: None,
        pinned: Vec::new(),
    };
    let mut program = Program {
        functions: module.functions,
        objects: index_vec![object],
        ..Program::default()
    };
    program.spread_memory_models();
    let monitor = Monitor::default();
    let shared = prepare(&mut program, settings, &monitor);
    finish(&program, &shared, ObjectId::new(0), settings, &monitor)
}
