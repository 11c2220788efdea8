//! The pass manager: the one place that runs, times, records and checks passes.
//!
//! Every pass goes through it, whether it works on one function or on all of an object. With [`Settings::verify`], it
//! runs the verifier and tests the pass's forms before and after. With [`Settings::trial_runs`], it also interprets
//! the code before and after on the same inputs.

use ferrosol_ir::text::FunctionNames;
use ferrosol_ir::{FuncId, Function, Level, Monitor, Signature};
use oxc_index::IndexVec;

use super::table::{COMPACT, Form, HOIST, LocalPass, Pass, SCALARS};
use super::trial::Trials;
use crate::Settings;
use crate::body::{Body, Context};
use crate::passes::frames;

pub(super) type Bodies = IndexVec<FuncId, Body>;

pub(super) struct PassManager<'m> {
    settings: &'m Settings,
    monitor: &'m Monitor,
    /// For the journal.
    names: FunctionNames,
    /// For the verifier.
    signatures: IndexVec<FuncId, Signature>,
    trials: Option<Trials>,
}

impl<'m> PassManager<'m> {
    pub(super) fn new(
        settings: &'m Settings,
        monitor: &'m Monitor,
        functions: &IndexVec<FuncId, Function>,
    ) -> Self {
        let mut manager = PassManager {
            settings,
            monitor,
            names: settings
                .journal
                .as_ref()
                .map(|_| FunctionNames::new(functions))
                .unwrap_or_default(),
            signatures: IndexVec::new(),
            trials: (settings.trial_runs > 0)
                .then(|| Trials::new(settings.trial_runs, functions.clone())),
        };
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

    pub(super) fn is_enabled(&self, pass: &Pass) -> bool {
        let is_spared =
            self.settings.spares_stack && [SCALARS.pass.name, HOIST.pass.name].contains(&pass.name);
        pass.is_required
            || self.settings.optimize && self.settings.passes.includes(pass.name) && !is_spared
    }

    /// From now on, a call that is interpreted goes to this form of a function.
    pub(super) fn publish(&mut self, id: FuncId, function: &Function) {
        if let Some(trials) = &mut self.trials {
            trials.callees[id] = function.clone();
        }
    }

    pub(super) fn run(&self, passes: &[LocalPass], body: &mut Body, context: &Context) {
        for local in passes {
            self.run_on_function(&local.pass, body, |body| {
                if context.reaches_recursion && !local.pass.is_required {
                    frames::run_without_growth(local.run, body, context);
                } else {
                    (local.run)(body, context);
                }
            });
        }
    }

    /// Runs a pass on one function, unless it is turned off.
    pub(super) fn run_on_function(
        &self,
        pass: &Pass,
        body: &mut Body,
        work: impl FnOnce(&mut Body),
    ) {
        if !self.is_enabled(pass) {
            return;
        }
        self.monitor
            .run(pass.name, &body.function.name.clone(), || {
                self.require_forms(&body.function, pass.needs, "before");
                let before = self.keeps_input().then(|| body.function.clone());
                work(body);
                self.verify(&body.function, pass.ensures, "after");
                if let Some(before) = before {
                    self.record(pass, &before, &body.function);
                    if let Some(trials) = &self.trials {
                        trials.check_function(pass, &before, body);
                    }
                }
            });
    }

    /// Runs a pass on all the functions of an object, unless it is turned off.
    pub(super) fn run_on_object<T>(
        &mut self,
        pass: &Pass,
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
            let before = self.keeps_input().then(|| functions_of(bodies));
            let result = work(bodies);
            self.verify_all(bodies, pass.ensures, "after");
            if let Some(before) = before {
                for (before, body) in before.iter().zip(&*bodies) {
                    self.record(pass, before, &body.function);
                }
                if let Some(trials) = &mut self.trials {
                    trials.callees = functions_of(bodies);
                    trials.check_object(pass, &before);
                }
            }
            result
        }))
    }

    /// Fails if some pass has been interpreted without one run that could be compared.
    pub(super) fn finish(self, subject: &str) {
        if let Some(trials) = self.trials {
            self.monitor
                .run("trial", subject, || trials.require_comparisons());
        }
    }

    /// Whether something needs a function as it was before a pass.
    fn keeps_input(&self) -> bool {
        self.trials.is_some() || self.settings.journal.is_some()
    }

    fn record(&self, pass: &Pass, before: &Function, after: &Function) {
        // Compacting changes only ids, which the journal does not show.
        if let Some(journal) = &self.settings.journal
            && pass.name != COMPACT.pass.name
        {
            journal.record(pass.name, [before, after], &self.names);
        }
    }

    fn verify_all(&mut self, bodies: &Bodies, forms: &[Form], moment: &str) {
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

    fn verify(&self, function: &Function, forms: &[Form], moment: &str) {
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

    fn require_forms(&self, function: &Function, forms: &[Form], moment: &str) {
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

fn signature(function: &Function) -> Signature {
    (function.parameters().len(), function.result_count)
}

fn functions_of(bodies: &Bodies) -> IndexVec<FuncId, Function> {
    bodies.iter().map(|body| body.function.clone()).collect()
}
