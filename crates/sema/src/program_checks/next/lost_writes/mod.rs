//! Finds writes that go to a temporary copy, and so change nothing that the program keeps.
//!
//! Needs: concrete bodies, so that each call of a generic function, a trait or an operator names
//! the code that runs.
//!
//! Ensures: a write to a copy that the program never names is reported, unless the changed copy is
//! then used whole. It is an error only if the write is certainly lost and the code that makes it
//! has no other purpose. Otherwise it is a warning.
//!
//! This is an interprocedural points-to analysis with access paths of limited length and one
//! summary for each function. [`walk`] finds the objects that each expression may refer to
//! ([`references`]), and records the reads and writes of each object in a [`trace`]. The accesses
//! to a parameter become part of the function's summary, which [`calls`] replays on the arguments
//! of each call. The accesses to a temporary decide whether the writes to it are lost.
//!
//! ```text
//! function clear(uint[] memory a) { a[0] = 0; }    summary: writes the elements of parameter 0
//!
//! clear(stored);              The conversion from storage creates a temporary, and the summary
//!                             writes to it. Nothing reads it afterwards: an error.
//! uint[] memory c = stored;   This copy has a name, so the writes to it are not tracked.
//! clear(c);
//! ```
//!
//! Code generation does not depend on the result, so the analysis need not be sound. Whatever it
//! cannot follow, such as assembly, is assumed to use the write. Classic Solidity can lose writes
//! too, but those are reported only where code or a type of the `next` language takes part.

mod calls;
mod expressions;
mod references;
mod summary;
mod trace;
mod walk;

use std::collections::BTreeMap;
use std::rc::Rc;

use ferrosol_source::{Phase, Span, code, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use self::summary::{AccessSummary, TemporaryKind};
use self::trace::LostWrite;
use crate::hir::{FunctionId, Program};
use crate::report::Reporter;

/// The maximum number of passes over a loop, or over a recursive program, in search of a fixed
/// point.
const MAX_ITERATIONS: usize = 6;

pub(super) fn check(program: &Program, report: &mut Reporter) {
    let mut analysis = LostWriteAnalysis::new(program);
    for _ in 0..MAX_ITERATIONS {
        // A recursive call uses the summary of the iteration before.
        let earlier = analysis.summaries.clone();
        analysis.run();
        if !analysis.has_recursion || analysis.summaries == earlier {
            break;
        }
    }
    for loss in analysis.losses.into_values() {
        report_loss(&loss, report);
    }
}

/// The state that is shared by the walks of all functions.
struct LostWriteAnalysis<'p, 'a> {
    program: &'p Program<'a>,
    /// The latest summary of each function.
    summaries: FxHashMap<FunctionId, Rc<AccessSummary>>,
    /// The functions whose walk has begun in this iteration.
    visited: FxHashSet<FunctionId>,
    /// The functions whose walk has begun but not ended.
    in_progress: FxHashSet<FunctionId>,
    /// Whether a call has met a function whose walk had not ended.
    has_recursion: bool,
    /// Keyed by the span of the write, so that all instances of a generic function report it once.
    losses: BTreeMap<Span, LostWrite>,
}

impl<'p, 'a> LostWriteAnalysis<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        LostWriteAnalysis {
            program,
            summaries: FxHashMap::default(),
            visited: FxHashSet::default(),
            in_progress: FxHashSet::default(),
            has_recursion: false,
            losses: BTreeMap::new(),
        }
    }

    /// Walks all concrete code once.
    fn run(&mut self) {
        let program = self.program;
        self.visited.clear();
        self.losses.clear();
        for (id, function) in program.declarations.functions.iter_enumerated() {
            if function.type_parameters.is_empty() {
                self.summary(id);
            }
        }
        for initializer in program.initializers.iter().flatten() {
            walk::analyze_outside_functions(self, |walker| walker.walk_used_whole(initializer));
        }
        for calls in &program.base_arguments {
            walk::analyze_outside_functions(self, |walker| walker.walk_base_calls(calls));
        }
    }

    /// Returns the summary of a function, and walks it first if this iteration has not done so.
    /// There is none for a function without a body, or for a recursive call in the first iteration.
    fn summary(&mut self, id: FunctionId) -> Option<Rc<AccessSummary>> {
        let body = self.program.bodies[id].as_ref()?;
        self.has_recursion |= self.in_progress.contains(&id);
        if self.visited.insert(id) {
            self.in_progress.insert(id);
            let summary = with_stack(|| walk::analyze_function(self, id, body));
            self.in_progress.remove(&id);
            self.summaries.insert(id, Rc::new(summary));
        }
        self.summaries.get(&id).cloned()
    }

    /// Whether the span is in a file of the `next` language.
    fn is_next(&self, span: Span) -> bool {
        self.program.declarations.units[span.file].syntax.is_next
    }
}

fn report_loss(loss: &LostWrite, report: &mut Reporter) {
    let (what, advice) = match loss.kind {
        TemporaryKind::Conversion | TemporaryKind::View | TemporaryKind::SliceConversion => (
            "a temporary copy in memory",
            "Copy the data to a `memory` variable, change that, and assign it back.",
        ),
        TemporaryKind::Payload => (
            "a copy of an enum's payload",
            "Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.",
        ),
        TemporaryKind::Binding => (
            "a variable of the pattern, which is a copy",
            "To change the matched value, assign the whole variant, as in `e = E.V(payload);`.",
        ),
        TemporaryKind::Subscript => (
            "the copy that `[]` returns",
            "Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.",
        ),
        TemporaryKind::Allocation => (
            "a temporary value",
            "Keep the value in a variable, change that, and store it where it belongs.",
        ),
    };
    let entry = if loss.is_certain {
        report.type_error(
            code::WRITE_LOST,
            loss.write,
            format!("This writes to {what}, so the write is lost. {advice}"),
        )
    } else {
        report.warning(
            code::WRITE_TO_COPY,
            loss.write,
            format!("This writes to {what}, so the original does not change. {advice}"),
        )
    };
    entry
        .during(Phase::Mutability)
        .note(loss.temporary, "It is made here.");
}
