//! Replays the summary of a function on the arguments of a call.

use std::collections::BTreeSet;
use std::rc::Rc;

use ferrosol_source::Span;
use ferrosol_syntax::ast::Mutability;

use super::references::{Origin, Path, Reference, References, Step, overlap};
use super::trace::{Fate, Read, Source, Summary, Temporary, Writer};
use super::walk::Walk;
use crate::hir::{
    Arguments, BaseCall, Builtin, Callee, Expr, FunctionId, FunctionRef, ModifierCall, Program,
};
use crate::ty::Ty;

struct Site {
    span: Span,
    arguments: Vec<References>,
    has_receiver: bool,
    is_result_used: bool,
    /// Whether it is a guess which function is called, or when, so that none of its writes is sure to be lost.
    is_guess: bool,
    /// Whether the call may run code that is not in the program, such as an override that is yet to be written.
    is_open: bool,
}

impl<'a> Walk<'_, '_, 'a> {
    pub(super) fn call(
        &mut self,
        expr: &Expr<'a>,
        callee: &Callee<'a>,
        arguments: Arguments<'a>,
        is_used: bool,
    ) -> References {
        let program = self.analysis.program;
        let targets = match *callee {
            Callee::Internal(named) => implementations(program, named),
            Callee::Operator(id) => vec![id],
            Callee::Pointer(pointer) => {
                self.consume(pointer);
                pointer_targets(program, pointer.ty)
            }
            // This is the template of a function with `comptime` parameters. Its instances are checked.
            Callee::Generic(..) => {
                self.opaque(expr);
                return References::to(Origin::Unknown);
            }
            Callee::Builtin(Builtin::Operate(_)) => return self.opaque(expr),
            _ => {
                let value = self.opaque(expr);
                self.trace.effect();
                return value;
            }
        };
        let mut site = self.site(expr.span, arguments);
        site.is_result_used = is_used;
        site.is_open = matches!(*callee, Callee::Internal(named) if is_overridable(named));
        if let Callee::Pointer(_) = callee {
            site.is_guess = targets.len() > 1;
            // An instance may call yet another function here, which may keep what it is given.
            for argument in &site.arguments {
                self.keep_temporaries(argument);
            }
        }
        self.call_any(&targets, &site)
    }

    pub(super) fn base_calls(&mut self, calls: &[BaseCall<'a>]) {
        for call in calls {
            let mut site = self.site(call.span, Arguments::plain(call.arguments));
            // The constructors do not run in the order in which they are written.
            site.is_guess = calls.len() > 1;
            let constructor = self.analysis.program.declarations.contracts[call.base].constructor;
            self.call_any(constructor.as_slice(), &site);
        }
    }

    /// Walks `body` inside the modifiers.
    pub(super) fn modified(
        &mut self,
        modifiers: &[ModifierCall<'a>],
        body: &mut dyn FnMut(&mut Self),
    ) {
        let Some((call, inner)) = modifiers.split_first() else {
            return body(self);
        };
        let targets = implementations(self.analysis.program, call.modifier);
        let mut site = self.site(call.span, Arguments::plain(call.arguments));
        site.is_open = is_overridable(call.modifier);
        self.call_any(&targets, &site);

        let summaries = self.summaries(&targets);
        let repeats_body = summaries.iter().any(|(_, summary)| summary.repeats_body);
        if repeats_body {
            self.trace.enter_loop();
        }
        self.modified(inner, body);
        if repeats_body {
            self.trace.leave_loop();
        }

        for (_, summary) in &summaries {
            self.replay_reads(&summary.late_reads, &site);
            if !summary.late_reads.is_empty() {
                self.trace.effect();
            }
        }
        if site.is_open {
            self.call_unknown(&site);
        }
    }

    fn site(&mut self, span: Span, arguments: Arguments<'a>) -> Site {
        Site {
            span,
            arguments: arguments
                .values
                .iter()
                .map(|value| self.expr(value))
                .collect(),
            has_receiver: arguments.has_receiver,
            is_result_used: false,
            is_guess: false,
            is_open: false,
        }
    }

    fn summaries(&mut self, targets: &[FunctionId]) -> Vec<(FunctionId, Rc<Summary>)> {
        targets
            .iter()
            .filter_map(|&id| Some((id, self.analysis.summary(id)?)))
            .collect()
    }

    /// Code that cannot be seen may store all that it is given.
    fn call_unknown(&mut self, site: &Site) {
        for argument in &site.arguments {
            self.trace.read(argument, Read::Whole);
        }
        self.trace.effect();
    }

    /// All reads are recorded before any write, since a summary knows which of its writes are read back.
    fn call_any(&mut self, targets: &[FunctionId], site: &Site) -> References {
        let program = self.analysis.program;
        if site.is_open || targets.iter().all(|&id| program.bodies[id].is_none()) {
            self.call_unknown(site);
        }
        if targets
            .iter()
            .any(|&id| program.declarations.functions[id].mutability > Mutability::View)
        {
            self.trace.write_back();
        }
        let summaries = self.summaries(targets);
        if summaries.is_empty() {
            for argument in &site.arguments {
                self.trace.read(argument, Read::Value);
            }
            return References::to(Origin::Unknown);
        }
        for (_, summary) in &summaries {
            self.replay_reads(&summary.reads, site);
            if summary.has_checks {
                self.trace.check();
            }
            if summary.has_effects {
                self.trace.effect();
            }
        }
        let mut results = References::default();
        for (id, summary) in &summaries {
            self.replay_writes(*id, summary, site);
            let returned = self.results_of(*id, summary, site);
            // A function may change a copy in order to return it. A method is rather meant to change the original.
            let parameters = program.declarations.functions[*id].parameters;
            let is_method =
                site.has_receiver && program.declarations.definition(parameters[0]).is_some();
            if site.is_result_used && !summary.writes.is_empty() && !is_method {
                self.keep_temporaries(&returned);
            }
            results.add(returned);
        }
        results
    }

    fn replay_reads(&mut self, reads: &BTreeSet<(usize, Path, Read)>, site: &Site) {
        for (index, path, kind) in reads {
            self.trace.read(&site.arguments[*index].part(path), *kind);
        }
    }

    fn replay_writes(&mut self, id: FunctionId, summary: &Summary, site: &Site) {
        let function = &self.analysis.program.declarations.functions[id];
        let is_next =
            self.analysis.is_next(site.span) || self.analysis.is_next(function.syntax.span);
        let has_other_use = self.has_other_use(id, summary, site);
        let is_container_method = self.is_method_of_copied_container(id, site);
        for (index, path, fate) in &summary.writes {
            let mut fate = (*fate).max(fate_through_aliases(summary, site, *index, path));
            if is_container_method && *index == 0 && !site.is_guess && fate != Fate::Kept {
                fate = Fate::Unread;
            } else if site.is_guess || has_other_use {
                fate = fate.max(Fate::Doubtful);
            }
            self.trace.write(
                &site.arguments[*index],
                path,
                Writer {
                    span: site.span,
                    fate,
                    is_next,
                },
            );
        }
    }

    /// A method of a generic container, such as `pop`, is there to change the original, whatever else it does.
    fn is_method_of_copied_container(&self, id: FunctionId, site: &Site) -> bool {
        if !site.has_receiver {
            return false;
        }
        let declarations = &self.analysis.program.declarations;
        let is_generic = matches!(
            declarations.definition(declarations.functions[id].parameters[0]),
            Some((_, [_, ..]))
        );
        let is_copy = |it: &Reference| {
            self.trace
                .source_of(it.origin)
                .is_some_and(|source| source != Source::Allocation)
        };
        is_generic && site.arguments[0].iter().all(is_copy)
    }

    /// Whether the call may be there for anything but its writes to one object.
    fn has_other_use(&self, id: FunctionId, summary: &Summary, site: &Site) -> bool {
        let program = self.analysis.program;
        let mut written = BTreeSet::new();
        for (index, path, _) in &summary.writes {
            written.extend(
                site.arguments[*index]
                    .containers(path)
                    .iter()
                    .map(|container| container.origin),
            );
        }
        let gives_result =
            site.is_result_used && !program.declarations.functions[id].returns.is_empty();
        // An assignment is not there to check its index.
        let has_effects =
            (summary.has_effects || summary.has_checks) && !is_bound_to(program, id, "[]=");
        gives_result || has_effects || written.len() > 1
    }

    fn results_of(&mut self, id: FunctionId, summary: &Summary, site: &Site) -> References {
        let program = self.analysis.program;
        // `[]` stands for a part of its container, so what it builds is a copy too.
        let only_gives_temporaries = summary
            .results
            .iter()
            .all(|it| matches!(it.origin, Origin::Temporary(_)));
        let is_subscript = !summary.temporaries.is_empty() && is_bound_to(program, id, "[]");
        let mut temporaries = Vec::new();
        for returned in &summary.temporaries {
            let source = match returned.source {
                Source::Conversion | Source::Payload if is_subscript => Source::Subscript,
                Source::Allocation if is_subscript && only_gives_temporaries => Source::Subscript,
                other => other,
            };
            let is_next = returned.is_next || self.analysis.is_next(site.span);
            temporaries.push(self.trace.temporary(Temporary {
                span: site.span,
                source,
                is_next,
            }));
        }
        let mut results = References::default();
        for Reference {
            origin,
            path,
            holder,
            ..
        } in summary.results.iter()
        {
            let object = match *origin {
                Origin::Parameter(index) => site.arguments[index].part(path),
                Origin::Temporary(index) => temporaries[index].part(path),
                Origin::Unknown => References::to(Origin::Unknown),
            };
            results.add(object.held_at(holder));
        }
        results
    }
}

/// What becomes of a write to the argument `written` at `path`, if the function reads the same memory by another way.
fn fate_through_aliases(summary: &Summary, site: &Site, written: usize, path: &[Step]) -> Fate {
    let place = site.arguments[written].part(path);
    let mut fate = Fate::Unread;
    for (index, read_path, kind) in &summary.reads {
        let is_same_way = *index == written && overlap(read_path, path);
        if !is_same_way && site.arguments[*index].part(read_path).may_alias(&place) {
            fate = fate.max(if *kind == Read::Value {
                Fate::Doubtful
            } else {
                Fate::Kept
            });
        }
    }
    fate
}

fn is_overridable(named: FunctionRef) -> bool {
    !matches!(named, FunctionRef::Static(_))
}

/// The functions that a name stands for in some contract.
fn implementations(program: &Program, named: FunctionRef) -> Vec<FunctionId> {
    let declarations = &program.declarations;
    let owner = match named {
        FunctionRef::Static(id) => return vec![id],
        FunctionRef::Virtual(id) => declarations.functions[id].scope.contract,
        FunctionRef::Super { from, .. } => Some(from),
    };
    let mut found = Vec::new();
    for (id, contract) in declarations.contracts.iter_enumerated() {
        if owner.is_some_and(|owner| contract.linearization.contains(&owner)) {
            found.push(declarations.resolve(id, named));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The functions that are used as values and have the parameters and results of the function type `ty`.
fn pointer_targets<'a>(program: &Program<'a>, ty: Ty<'a>) -> Vec<FunctionId> {
    let Some(callable) = ty.callable() else {
        return Vec::new();
    };
    let all_uses = program
        .function_uses
        .iter()
        .chain(&program.initializer_uses)
        .chain(&program.base_argument_uses);
    let mut found = Vec::new();
    for &named in all_uses.flat_map(|uses| &uses.pointers) {
        let function = &program.declarations.functions[named.declared()];
        if function.parameters == callable.parameters && function.returns == callable.returns {
            found.extend(implementations(program, named));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Whether the function is bound to the operator, or is an instance of one that is.
fn is_bound_to(program: &Program, id: FunctionId, operator: &'static str) -> bool {
    let declarations = &program.declarations;
    let function = &declarations.functions[id];
    let Some(&container) = function.parameters.first() else {
        return false;
    };
    declarations
        .operator_functions(container, operator, function.parameters.len())
        .any(|bound| declarations.functions[bound].syntax.span == function.syntax.span)
}
