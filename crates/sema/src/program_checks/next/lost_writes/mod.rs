//! Finds writes that go to a temporary copy, and so change nothing that the program keeps.
//!
//! Needs: concrete bodies, so that each call of a generic function, a trait or an operator names the code that runs.
//! Ensures: a write to a copy that the program never names is reported, unless the changed copy is then used whole.
//! It is an error only if it is surely lost and the code that makes it has no other use. Otherwise it is a warning.
//!
//! The analysis is an interprocedural points-to analysis with access paths. `walk` finds which objects each expression
//! may refer to (`references`), and records the reads and writes of each object in a `trace`. The trace of a parameter
//! becomes part of its function's summary, which `calls` replays on the arguments of each call. The trace of a
//! temporary decides whether its writes are lost.
//!
//! No code depends on the result. What the analysis cannot follow, such as assembly, is given the benefit of the doubt.
//! Classic Solidity loses some writes too; those are reported only where the next language takes part.

mod calls;
mod references;
mod trace;
mod walk;

use std::collections::BTreeMap;
use std::rc::Rc;

use ferrosol_source::{Phase, Span, code, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use self::trace::{Loss, Source, Summary};
use self::walk::Walk;
use crate::hir::{FunctionId, Program};
use crate::report::Reporter;

/// How often a loop, or a program with recursion, is walked in search of a fixed point.
const MAX_ITERATIONS: usize = 6;

pub(super) fn check(program: &Program, report: &mut Reporter) {
    if !program.declarations.has_next || report.failed_by(Phase::Mutability) {
        return;
    }
    let mut analysis = Analysis::new(program);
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

struct Analysis<'p, 'a> {
    program: &'p Program<'a>,
    summaries: FxHashMap<FunctionId, Rc<Summary>>,
    /// The functions whose walk has begun in this iteration, and those among them whose walk has not ended.
    visited: FxHashSet<FunctionId>,
    open: FxHashSet<FunctionId>,
    has_recursion: bool,
    /// By the place of the write, so that the instances of a generic function report it once.
    losses: BTreeMap<Span, Loss>,
}

impl<'p, 'a> Analysis<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        Analysis {
            program,
            summaries: FxHashMap::default(),
            visited: FxHashSet::default(),
            open: FxHashSet::default(),
            has_recursion: false,
            losses: BTreeMap::new(),
        }
    }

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
            Walk::outside_functions(self, |walk| walk.consume(initializer));
        }
        for calls in &program.base_arguments {
            Walk::outside_functions(self, |walk| walk.base_calls(calls));
        }
    }

    /// `None` for a function without a body, and for a recursive call in the first iteration.
    fn summary(&mut self, id: FunctionId) -> Option<Rc<Summary>> {
        let body = self.program.bodies[id].as_ref()?;
        self.has_recursion |= self.open.contains(&id);
        if self.visited.insert(id) {
            self.open.insert(id);
            let summary = with_stack(|| Walk::function(self, id, body));
            self.open.remove(&id);
            self.summaries.insert(id, Rc::new(summary));
        }
        self.summaries.get(&id).cloned()
    }

    fn is_next(&self, span: Span) -> bool {
        self.program.declarations.units[span.file].syntax.is_next
    }
}

fn report_loss(loss: &Loss, report: &mut Reporter) {
    let (what, advice) = match loss.source {
        Source::Conversion | Source::View | Source::SliceConversion => (
            "a temporary copy in memory",
            "Copy the data to a `memory` variable, change that, and assign it back.",
        ),
        Source::Payload => (
            "a copy of an enum's payload",
            "Change a variable that holds the payload, and then assign the whole variant, as in `e = E.V(payload);`.",
        ),
        Source::Binding => (
            "a variable of the pattern, which is a copy",
            "To change the matched value, assign the whole variant, as in `e = E.V(payload);`.",
        ),
        Source::Subscript => (
            "the copy that `[]` returns",
            "Read `c[k]` into a variable, change that, and assign it with `c[k] = value;`. Or let `[]` return a `storage` reference.",
        ),
        Source::Allocation => (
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
