//! The pass manager: the one place that runs, times, records and checks passes.
//!
//! Every pass goes through it, whether it works on one function or on a whole object. With
//! [`OptimizerSettings::verify`], it checks the invariants that a pass declares, and runs the
//! verifier on its output. With [`OptimizerSettings::differential_runs`], it also interprets the
//! code before and after each pass on the same inputs. A failed check is a bug in the compiler, so
//! it panics.

use ferrosol_ir::text::FunctionNames;
use ferrosol_ir::{Arity, FuncId, Function, Level, Monitor};
use oxc_index::IndexVec;

use super::differential::DifferentialTester;
use super::frames;
use super::table::{COMPACT, FunctionPass, IrForm, PassInfo};
use crate::body::{AnalyzedBody, Bodies, PassContext};
use crate::names;
use crate::settings::OptimizerSettings;

/// The passes that trade stack space for gas, which [`OptimizerSettings::conserves_stack`] turns
/// off.
const STACK_HUNGRY_PASSES: [&str; 2] = [names::SPLIT_OBJECTS, names::HOIST];

/// Runs passes on the functions of one program or of one object.
pub(super) struct PassManager<'m> {
    settings: &'m OptimizerSettings,
    monitor: &'m Monitor,
    /// How the journal prints callees. Empty without a journal.
    names: FunctionNames,
    /// What the verifier checks calls against. Empty unless verifying.
    signatures: IndexVec<FuncId, Arity>,
    tester: Option<DifferentialTester>,
}

impl<'m> PassManager<'m> {
    pub(super) fn new(
        settings: &'m OptimizerSettings,
        monitor: &'m Monitor,
        functions: &IndexVec<FuncId, Function>,
    ) -> Self {
        let mut manager = PassManager {
            settings,
            monitor,
            names: FunctionNames::default(),
            signatures: IndexVec::new(),
            tester: None,
        };
        if settings.journal.is_some() {
            manager.names = FunctionNames::new(functions);
        }
        if settings.differential_runs > 0 {
            manager.tester = Some(DifferentialTester::new(
                settings.differential_runs,
                functions.clone(),
            ));
        }
        if settings.verify {
            manager.signatures = functions.iter().map(signature).collect();
            // From here on, the input of each pass is the verified output of another.
            for function in functions {
                monitor.run("verify", &function.name, || {
                    manager.verify(function, &[], "before")
                });
            }
        }
        manager
    }

    pub(super) fn is_enabled(&self, pass: &PassInfo) -> bool {
        if pass.is_required {
            return true;
        }
        if self.settings.conserves_stack && STACK_HUNGRY_PASSES.contains(&pass.name) {
            return false;
        }
        self.settings.optimize && self.settings.passes.includes(pass.name)
    }

    /// Makes the calls that differential tests interpret go to this version of a function.
    pub(super) fn update_callee(&mut self, id: FuncId, function: &Function) {
        if let Some(tester) = &mut self.tester {
            tester.callees[id] = function.clone();
        }
    }

    /// Runs a sequence of passes on one function, leaving out those that are turned off.
    pub(super) fn run(
        &self,
        passes: &[FunctionPass],
        body: &mut AnalyzedBody,
        context: &PassContext,
    ) {
        for pass in passes {
            self.run_on_function(&pass.info, body, |body| {
                if context.reaches_recursion && !pass.info.is_required {
                    frames::run_without_growth(pass.run, body, context);
                } else {
                    (pass.run)(body, context);
                }
            });
        }
    }

    /// Runs a pass on one function, unless it is turned off.
    pub(super) fn run_on_function(
        &self,
        pass: &PassInfo,
        body: &mut AnalyzedBody,
        work: impl FnOnce(&mut AnalyzedBody),
    ) {
        if !self.is_enabled(pass) {
            return;
        }
        let function_name = body.function.name.clone();
        self.monitor.run(pass.name, &function_name, || {
            self.require_forms(&body.function, pass.needs, "before");
            let before = self.needs_snapshot().then(|| body.function.clone());

            work(body);

            self.verify(&body.function, pass.ensures, "after");
            if let Some(before) = before {
                self.record(pass, &before, &body.function);
                if let Some(tester) = &self.tester {
                    tester.check_function(pass, &before, body);
                }
            }
        });
    }

    /// Runs a pass on all the functions of an object, unless it is turned off.
    pub(super) fn run_on_object<T>(
        &mut self,
        pass: &PassInfo,
        name: &str,
        bodies: &mut Bodies,
        work: impl FnOnce(&mut Bodies) -> T,
    ) -> Option<T> {
        if !self.is_enabled(pass) {
            return None;
        }
        let monitor = self.monitor;
        Some(monitor.run(pass.name, name, || {
            self.verify_all(bodies, pass.needs, "before");
            let before = self.needs_snapshot().then(|| clone_functions(bodies));

            let result = work(bodies);

            self.verify_all(bodies, pass.ensures, "after");
            if let Some(before) = before {
                // The pass may have added functions, which the journal must be able to name.
                if self.settings.journal.is_some() && bodies.len() > before.len() {
                    self.names = FunctionNames::new(&clone_functions(bodies));
                }
                for (before, body) in before.iter().zip(&*bodies) {
                    self.record(pass, before, &body.function);
                }
                if let Some(tester) = &mut self.tester {
                    tester.callees = clone_functions(bodies);
                    tester.check_object(pass, &before);
                }
            }
            result
        }))
    }

    /// Panics if the differential tests of some pass have not compared a single run.
    pub(super) fn finish(self, subject: &str) {
        if let Some(tester) = self.tester {
            self.monitor
                .run("trial", subject, || tester.require_comparisons());
        }
    }

    /// Whether the journal or the differential tests need the code as it was before a pass.
    fn needs_snapshot(&self) -> bool {
        self.tester.is_some() || self.settings.journal.is_some()
    }

    fn record(&self, pass: &PassInfo, before: &Function, after: &Function) {
        // Compacting changes only ids, which the journal does not show.
        if let Some(journal) = &self.settings.journal
            && pass.name != COMPACT.info.name
        {
            journal.record(pass.name, before, after, &self.names);
        }
    }

    /// Verifies all the functions of an object, whose signatures may have changed.
    fn verify_all(&mut self, bodies: &Bodies, forms: &[IrForm], moment: &str) {
        if self.settings.verify {
            self.signatures = bodies
                .iter()
                .map(|body| signature(&body.function))
                .collect();
            for body in bodies {
                self.verify(&body.function, forms, moment);
            }
        }
    }

    /// Runs the verifier and checks `forms`. `moment` is "before" or "after", for the message.
    fn verify(&self, function: &Function, forms: &[IrForm], moment: &str) {
        if !self.settings.verify {
            return;
        }
        if let Err(error) =
            ferrosol_ir::verify_function(function, Level::Semantic, |id| Some(self.signatures[id]))
        {
            panic!("{moment} the pass: {error}");
        }
        self.require_forms(function, forms, moment);
    }

    fn require_forms(&self, function: &Function, forms: &[IrForm], moment: &str) {
        if self.settings.verify
            && let Some(form) = forms.iter().find(|form| !form.holds(function))
        {
            panic!(
                "{moment} the pass, `{}` is not in the form {form:?}",
                function.name
            );
        }
    }
}

fn signature(function: &Function) -> Arity {
    Arity::new(function.parameters().len(), function.result_count)
}

fn clone_functions(bodies: &Bodies) -> IndexVec<FuncId, Function> {
    bodies.iter().map(|body| body.function.clone()).collect()
}
