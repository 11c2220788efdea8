//! The order of the passes.
//!
//! [`table`] declares each pass, and [`manager`] runs and checks it. [`prepare()`] and [`finish()`]
//! are the two halves of the pipeline: bottom-up on the whole program, then top-down on each
//! object.

mod differential;
mod finish;
mod frames;
mod manager;
mod prepare;
mod sweep;
mod table;

use ferrosol_ir::{Module, Monitor, Object, ObjectId, Program};
use oxc_index::index_vec;

pub use self::finish::{finish, inline_choices};
pub use self::prepare::{PreparedSummaries, prepare};
use crate::settings::OptimizerSettings;

/// Optimizes a module as a program with one object of runtime code, down to the word level.
pub fn optimize_module(module: Module, settings: &OptimizerSettings) -> Module {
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
    program.propagate_memory_models();

    let monitor = Monitor::default();
    let shared = prepare(&mut program, settings, &monitor);
    finish(&program, &shared, ObjectId::new(0), settings, &monitor)
}

#[cfg(test)]
mod tests {
    use ferrosol_ir::text::parse_module;

    use super::*;

    /// The pass `inline-reverts` runs only without the optimizer.
    #[test]
    fn only_routines_that_always_revert_are_inlined_without_the_optimizer() {
        let source = "
fn @main(x) {
  @may_revert(x)
  branch x, first, second
first:
  @stops()
  unreachable
second:
  @reverts()
  unreachable
}
fn @may_revert(x) {
  guard.empty x
  ret
}
fn @stops() {
  stop
}
fn @reverts() {
  revert 0, 32
}
";
        let settings = OptimizerSettings {
            optimize: false,
            verify: true,
            ..OptimizerSettings::default()
        };
        let module = optimize_module(parse_module(source).unwrap(), &settings);
        let names: Vec<&str> = module
            .functions
            .iter()
            .map(|function| &*function.name)
            .collect();
        assert_eq!(names, ["main", "may_revert", "stops"]);
    }
}
