//! Runs the passes that objects share, but only on the functions that a build turns out to need.
//!
//! The result of those passes for a function depends only on that function and on its callees. So a
//! part of the program can be prepared by itself, with the same result as within the whole.

use std::sync::OnceLock;

use ferrosol_ir::{FuncId, Function, Monitor, ObjectId, Op, Program};
use ferrosol_opt::{OptimizerSettings, PreparedSummaries};
use ferrosol_source::Span;
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A lowered program, with prepared copies of parts of it.
pub(super) struct LazyPreparation<'p> {
    lowered: &'p Program,
    settings: &'p OptimizerSettings,
    monitor: &'p Monitor,
    /// The objects that were known from the start to be needed.
    expected: FxHashSet<ObjectId>,
    /// The functions of all those objects.
    expected_part: PreparedPart,
    /// The functions of each other object, once it has been needed.
    late_parts: IndexVec<ObjectId, OnceLock<PreparedPart>>,
}

/// The prepared functions of some objects.
pub(super) struct PreparedPart {
    pub program: Program,
    pub shared: PreparedSummaries,
}

impl<'p> LazyPreparation<'p> {
    /// Prepares the `expected` objects together, so that they share the work.
    pub(super) fn new(
        lowered: &'p Program,
        expected: &[ObjectId],
        settings: &'p OptimizerSettings,
        monitor: &'p Monitor,
    ) -> Self {
        LazyPreparation {
            lowered,
            settings,
            monitor,
            expected: expected.iter().copied().collect(),
            expected_part: PreparedPart::new(lowered, expected, settings, monitor),
            late_parts: lowered.objects.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// A part that has the functions of this object, whether or not it was expected.
    pub(super) fn part_with(&self, id: ObjectId) -> &PreparedPart {
        if self.expected.contains(&id) {
            return &self.expected_part;
        }
        if let Some(part) = self.late_parts[id].get() {
            return part;
        }
        // A thread that waits for parallel work takes up other tasks, which may need this object.
        // So the work is done before the cell is locked.
        let part = PreparedPart::new(self.lowered, &[id], self.settings, self.monitor);
        self.late_parts[id].get_or_init(|| part)
    }
}

impl PreparedPart {
    fn new(
        lowered: &Program,
        objects: &[ObjectId],
        settings: &OptimizerSettings,
        monitor: &Monitor,
    ) -> PreparedPart {
        let mut program = monitor.run("cache", "the functions", || copy_part(lowered, objects));
        let shared = ferrosol_opt::prepare(&mut program, settings, monitor);
        PreparedPart { program, shared }
    }
}

/// A program with only the functions that the `wanted` objects reach. All objects keep their ids,
/// and the others start in an empty function.
fn copy_part(program: &Program, wanted: &[ObjectId]) -> Program {
    // The position of an old id in this set is the new id.
    let mut old_ids = IndexSet::<FuncId, FxBuildHasher>::default();
    old_ids.extend(wanted.iter().map(|&id| program.objects[id].entry));

    let mut functions = IndexVec::<FuncId, Function>::new();
    while let Some(&next) = old_ids.get_index(functions.len()) {
        let mut function = program.functions[next].clone();
        function.map_ops(|op| match op {
            Op::Call(callee) => Op::Call(FuncId::new(old_ids.insert_full(callee).0)),
            _ => op,
        });
        functions.push(function);
    }

    let empty = functions.push(Function::new("", Span::NONE, 0, 0));
    let mut objects = program.objects.clone();
    for object in &mut objects {
        let position = old_ids.get_index_of(&object.entry);
        object.entry = position.map_or(empty, FuncId::new);
    }
    Program {
        functions,
        objects,
        blobs: program.blobs.clone(),
        symbols: program.symbols.clone(),
    }
}
