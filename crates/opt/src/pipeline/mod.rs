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

    /// The passes `inline-reverts` and `inline-routines` run only without the optimizer.
    #[test]
    fn a_large_shared_routine_stays_without_the_optimizer_unless_it_always_reverts() {
        let source = "
fn @main(x, y) {
  @tiny(x)
  @tiny(y)
  @once(x)
  @shared(x)
  @shared(y)
  branch x, first, second
first:
  @reverts(x)
  unreachable
second:
  @reverts(y)
  unreachable
}
fn @tiny(x) {
  guard.empty x
  ret
}
fn @once(x) {
  log3 0, 0, x, 0x1234567890123456789012345678, 0x2345678901234567890123456789
  ret
}
fn @shared(x) {
  log3 0, 0, x, 0x1234567890123456789012345678, 0x2345678901234567890123456789
  ret
}
fn @reverts(x) {
  mstore x, 0x1234567890123456789012345678901234567890123456789012345678901234
  revert x, 32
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
        assert_eq!(names, ["main", "shared"]);
    }
}
