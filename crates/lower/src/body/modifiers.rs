//! Modifiers.
//!
//! Each modifier is expanded in place, with variables of its own. Each `_` in it stands for the
//! *rest* of the function: the later modifiers and the body. A `return` leaves only the body or the
//! modifier that contains it.
//!
//! ```text
//! modifier m(uint a) { before; _; after; }        a = x
//! function f() m(x) n { body }                    before
//!                                                   n, with body at each of its `_`
//!                                                 after
//! ```
//!
//! solc's pipelines differ in what a second `_` sees. In the legacy one, it finds the parameters
//! and results as the first left them. In the IR pipeline, every `_` starts from the same values,
//! so these are saved and restored.
//!
//! Modifiers with several `_` multiply the copies of the rest. Where the planner has found too
//! many, the rest is outlined as a function. That takes the parameters and results and returns
//! both, which is all that it shares with the modifiers around it. So a call of it does what a copy
//! would, under either semantics.

use ferrosol_ir::{Origin, SiteData, Value, Values, Variable};
use ferrosol_sema::hir::{Body, FunctionId, LocalId};
use ferrosol_source::{FileId, Span};

use super::{BodyFrame, Lowerer};
use crate::context::LoweringUnit;

/// The function whose modifiers are being expanded. Its variables are in the lowerer's frame.
#[derive(Clone, Copy)]
struct ActiveFunction<'r, 'a> {
    id: FunctionId,
    body: &'r Body<'a>,
    /// The words of the parameters, and then those of the results.
    variables: &'r [Variable],
    /// The words of the results alone.
    results: &'r [Variable],
}

impl<'a> Lowerer<'_, 'a> {
    /// Emits a function whose parameters have been bound in `frame`, and returns its results.
    pub(crate) fn run_in_frame(&self, id: FunctionId, frame: &BodyFrame<'a>) -> Values {
        let Some(body) = &self.shared.program.bodies[id] else {
            return Values::new();
        };
        let function = &self.declarations.functions[id];
        self.with_span(function.syntax.span, || self.mark());
        for result in self.result_ids(id) {
            if !self.is_zeroed_late(body, result) {
                self.delete(&frame.lvalue(result));
            }
        }
        let words = self.with_frame(frame).run_from(id, 0);
        Values::from_slice(&words[self.total_width(function.parameters)..])
    }

    /// Emits the code of a [`LoweringUnit::Rest`]. It starts with the coder of the modifier whose
    /// `_` it stands for.
    pub(crate) fn rest_of_function(
        &self,
        id: FunctionId,
        skipped: usize,
        arguments: &[Value],
    ) -> Values {
        let body = self.body_of_function(id);
        let frame = self.function_frame(id, arguments);
        let outer = self
            .context
            .resolve(self.declarations, body.modifiers[skipped - 1].modifier);
        self.with_frame(&frame)
            .in_file(self.declarations.functions[outer].scope.file)
            .run_from(id, skipped)
    }

    /// Emits a function without its first `skipped` modifiers, and returns the final values of its
    /// parameters and results.
    fn run_from(&self, id: FunctionId, skipped: usize) -> Values {
        let declaration = &self.declarations.functions[id];
        let parameter_words = self.total_width(declaration.parameters);
        let all_words = parameter_words + self.total_width(declaration.returns);
        let variables: Vec<Variable> = self.frame.variables().take(all_words).collect();
        let function = ActiveFunction {
            id,
            body: self.body_of_function(id),
            variables: &variables,
            results: &variables[parameter_words..],
        };
        self.expand_modifier(function, skipped);
        let local_count = declaration.parameters.len() + declaration.returns.len();
        self.frame.end_debug_ranges(self.code, local_count);
        self.get_all(&variables)
    }

    fn result_ids(&self, id: FunctionId) -> impl Iterator<Item = LocalId> + use<> {
        let function = &self.declarations.functions[id];
        let first = function.parameters.len();
        (first..first + function.returns.len()).map(LocalId::new)
    }

    /// Returns whether a result needs its zero value only where the body ends without `return`.
    /// That holds for a result without a name, since nothing can read it. But exposed code could
    /// notice that the value was not allocated.
    fn is_zeroed_late(&self, body: &Body<'a>, result: LocalId) -> bool {
        !self.is_exposed() && body.modifiers.is_empty() && body.locals[result].syntax.name.is_none()
    }

    /// Emits the modifier at `index` with all that it encloses. After the last modifier, that is
    /// the body.
    fn expand_modifier(&self, function: ActiveFunction<'_, 'a>, index: usize) {
        let Some(call) = function.body.modifiers.get(index) else {
            return self.lower_own_body(function);
        };
        let body = self.body_of_function(self.context.resolve(self.declarations, call.modifier));
        // If the placeholders share the variables, nothing is saved and so nothing is restored.
        let save = |variables| {
            if self.semantics().placeholders_share_variables {
                Values::new()
            } else {
                self.get_all(variables)
            }
        };

        // Where each `_` starts afresh, an assignment to a result within an argument is visible
        // only through a `_`.
        let results_before = save(function.results);
        let arguments = self.lower_exprs(call.arguments);
        let at_placeholder = save(function.variables);
        self.set_all(function.results, &results_before);
        let frame = BodyFrame::new(self.code, body);
        frame.bind(self.code, &arguments);

        let file = body.block.span.file;
        let placeholder = || {
            self.set_all(function.variables, &at_placeholder);
            self.lower_rest(function, index + 1, file);
        };
        let outer = self.enter_modifier_site(call.span, body.block.span);
        let lowerer = Lowerer {
            placeholder: Some(&placeholder),
            ..self.with_frame(&frame).in_file(file)
        };
        lowerer.lower_body(&body.block, &[], || {});
        frame.end_debug_ranges(self.code, call.arguments.len());
        self.builder().origin = outer;
    }

    /// Records that the following code is inlined from a modifier, as source maps need. Returns the
    /// origin to restore afterwards.
    fn enter_modifier_site(&self, call: Span, modifier: Span) -> Origin {
        let mut builder = self.builder();
        let outer = builder.origin;
        let sites = &mut builder.function.sites;
        let modifier_depth = sites[outer.site].modifier_depth.saturating_add(1);
        let site = sites.push(SiteData {
            call: Origin {
                span: call,
                ..outer
            },
            callee: modifier,
            modifier_depth,
        });
        builder.origin.site = site;
        outer
    }

    /// Emits a `_` of a modifier in `file`: the function without its first `skipped` modifiers.
    fn lower_rest(&self, function: ActiveFunction<'_, 'a>, skipped: usize, file: FileId) {
        let unit = LoweringUnit::Rest {
            function: function.id,
            skipped,
        };
        if let Some(&outlined) = self.context.instances.get(&unit) {
            let arguments = self.get_all(function.variables);
            let words = self.call(outlined, &arguments, arguments.len());
            self.frame.bind(self.code, &words);
        } else {
            // The arguments of the next modifier are evaluated at the `_`, and so with the coder of
            // this modifier.
            self.in_file(file).expand_modifier(function, skipped);
        }
    }

    /// Emits the function's own statements.
    fn lower_own_body(&self, function: ActiveFunction<'_, 'a>) {
        let zero_late_results = || {
            for result in self.result_ids(function.id) {
                if self.is_zeroed_late(function.body, result) {
                    self.delete(&self.frame.lvalue(result));
                }
            }
        };
        let lowerer = self.in_file(self.declarations.functions[function.id].scope.file);
        lowerer.lower_body(&function.body.block, function.results, zero_late_results);
    }
}
