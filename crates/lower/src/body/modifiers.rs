//! Modifiers. Each is expanded in place, with variables of its own, and each `_` stands for the rest of the function:
//! the later modifiers and the body.
//!
//! Modifiers that have several `_` would multiply the copies of that rest. Where the planner has found too many, the
//! rest is a function of its own. It takes the function's parameters and results and gives both back, which is all
//! that it shares with the modifiers around it. So a call of it does what a copy would, under either semantics.

use ferrosol_ir::{Origin, SiteData, Value, Values, Variable};
use ferrosol_sema::hir::{Body, FunctionId, LocalId};

use super::{BodyFrame, Lowerer};
use crate::instances::CodeUnit;

/// A function that is running in the lowerer's frame.
#[derive(Clone, Copy)]
struct ActiveFunction<'r, 'a> {
    id: FunctionId,
    body: &'r Body<'a>,
    /// The words of the parameters, and then those of the results.
    variables: &'r [Variable],
    results: &'r [Variable],
}

impl<'a> Lowerer<'_, 'a> {
    /// Runs a function whose parameters are bound, and gives its results.
    pub(crate) fn run_in_frame(&self, id: FunctionId, frame: &BodyFrame<'a>) -> Values {
        let Some(body) = &self.shared.program.bodies[id] else {
            return Values::new();
        };
        self.with_span(self.declarations.functions[id].syntax.span, || self.mark());
        for result in self
            .result_ids(id)
            .filter(|&result| !self.is_zeroed_late(body, result))
        {
            self.delete(&frame.lvalue(result));
        }
        let words = self.with_frame(frame).run_from(id, 0);
        Values::from_slice(&words[self.total_width(self.declarations.functions[id].parameters)..])
    }

    /// The code of a [`CodeUnit::Rest`].
    pub(crate) fn rest_of_function(
        &self,
        id: FunctionId,
        skipped: usize,
        arguments: &[Value],
    ) -> Values {
        let body = self.body_of_function(id);
        let frame = BodyFrame::new(self.code, body);
        frame.bind(self.code, arguments);
        let outer = self
            .context
            .resolve(self.declarations, body.modifiers[skipped - 1].modifier);
        self.with_frame(&frame)
            .in_file(self.declarations.functions[outer].scope.file)
            .run_from(id, skipped)
    }

    /// Runs a function but for its first `skipped` modifiers, and gives its parameters and results as they are then.
    fn run_from(&self, id: FunctionId, skipped: usize) -> Values {
        let function = &self.declarations.functions[id];
        let parameter_words = self.total_width(function.parameters);
        let all_words = parameter_words + self.total_width(function.returns);
        let variables: Vec<Variable> = self.frame.variables().take(all_words).collect();
        let run = ActiveFunction {
            id,
            body: self.body_of_function(id),
            variables: &variables,
            results: &variables[parameter_words..],
        };
        self.expand(run, skipped);
        self.frame.release(
            self.code,
            function.parameters.len() + function.returns.len(),
        );
        self.read_all(&variables)
    }

    fn result_ids(&self, id: FunctionId) -> impl Iterator<Item = LocalId> + use<> {
        let function = &self.declarations.functions[id];
        let first = function.parameters.len();
        (first..first + function.returns.len()).map(LocalId::new)
    }

    /// Nothing can read a result without a name, so it needs its zero value only where the body ends without `return`.
    /// Exposed code can see that the value was allocated all the same.
    fn is_zeroed_late(&self, body: &Body<'a>, result: LocalId) -> bool {
        !self.is_exposed() && body.modifiers.is_empty() && body.locals[result].syntax.name.is_none()
    }

    /// Emits the modifier at `index` and all within it, or after the last modifier the body.
    fn expand(&self, run: ActiveFunction<'_, 'a>, index: usize) {
        let Some(call) = run.body.modifiers.get(index) else {
            return self.innermost(run);
        };
        let body = self.body_of_function(self.context.resolve(self.declarations, call.modifier));
        let restarts = !self.shared.options.semantics.placeholders_share_variables;
        let save = |variables| {
            if restarts {
                self.read_all(variables)
            } else {
                Values::new()
            }
        };
        let restore = |variables: &[Variable], saved: &[Value]| {
            for (&variable, &word) in variables.iter().zip(saved) {
                self.set(variable, word);
            }
        };

        // Where each `_` starts afresh, what an argument assigns to a result is seen only through a `_`.
        let untouched_results = save(run.results);
        let arguments: Values = call
            .arguments
            .iter()
            .flat_map(|argument| self.lower_expr(argument))
            .collect();
        let at_placeholder = save(run.variables);
        restore(run.results, &untouched_results);
        let frame = BodyFrame::new(self.code, body);
        frame.bind(self.code, &arguments);

        let outer = self.builder().origin;
        let site = {
            let sites = &mut self.builder().function.sites;
            let modifier_depth = sites[outer.site].modifier_depth.saturating_add(1);
            sites.push(SiteData {
                call: Origin {
                    span: call.span,
                    ..outer
                },
                callee: body.block.span,
                modifier_depth,
            })
        };
        let file = body.block.span.file;
        let placeholder = || {
            restore(run.variables, &at_placeholder);
            match self.context.instances.get(&CodeUnit::Rest {
                function: run.id,
                skipped: index + 1,
            }) {
                Some(&rest) => {
                    let words = self.call(rest, &self.read_all(run.variables), run.variables.len());
                    self.frame.bind(self.code, &words);
                }
                // The arguments of the next modifier are evaluated at the `_`, and so with this modifier's coder.
                None => self.in_file(file).expand(run, index + 1),
            }
        };
        self.builder().origin.site = site;
        let lowerer = Lowerer {
            placeholder: Some(&placeholder),
            ..self.with_frame(&frame).in_file(file)
        };
        lowerer.until_return(&body.block, &[], || {});
        frame.release(self.code, call.arguments.len());
        self.builder().origin = outer;
    }

    /// Emits the function's own statements.
    fn innermost(&self, run: ActiveFunction<'_, 'a>) {
        let file = self.declarations.functions[run.id].scope.file;
        self.in_file(file)
            .until_return(&run.body.block, run.results, || {
                for result in self
                    .result_ids(run.id)
                    .filter(|&result| self.is_zeroed_late(run.body, result))
                {
                    self.delete(&self.frame.lvalue(result));
                }
            });
    }

    fn read_all(&self, variables: &[Variable]) -> Values {
        variables
            .iter()
            .map(|&variable| self.get(variable))
            .collect()
    }
}
