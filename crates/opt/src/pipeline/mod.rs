//! The order of the passes.
//!
//! [`table`] declares each pass, and [`manager`] runs and checks it. [`prepare()`] and [`finish()`]
//! are the two halves of the pipeline: bottom-up on the whole program, then top-down on each object.

mod differential;
mod finish;
mod frames;
mod manager;
mod prepare;
mod table;

use ferrosol_ir::{Module, Monitor, Object, ObjectId, Program};
use oxc_index::index_vec;

pub use self::finish::finish;
pub use self::prepare::{Shared, prepare};
use crate::settings::Settings;

/// Optimizes a module as a program with one object of runtime code, down to the word level.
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
