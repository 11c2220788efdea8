//! Replays the summary of a function on the arguments of a call.

use ferrosol_source::Span;
use ferrosol_syntax::ast::Mutability;

use super::references::{Origin, Reference, References};
use super::trace::{Fate, Read, Source, Summary, Temporary, Writer};
use super::walk::Walk;
use crate::hir::{Arguments, Builtin, Callee, Expr, FunctionId, FunctionRef, ModifierCall, Program};
use crate::ty::Ty;

struct Site {
    span: Span,
    arguments: Vec<References>,
    has_receiver: bool,
    /// The index of the first temporary that the arguments make.
    first_temporary: usize,
    /// Whether it is a guess which function is called, so that none of its writes is sure to happen.
    is_guess: bool,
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
        if let Callee::Pointer(_) = callee {
            site.is_guess = targets.len() > 1;
            // An instance may call yet another function here, which may keep what it is given.
            for argument in &site.arguments {
                self.keep_temporaries(argument);
            }
        }
        self.call_any(&targets, &site, is_used)
    }

    pub(super) fn modifier(&mut self, call: &ModifierCall<'a>) {
        let site = self.site(call.span, Arguments::plain(call.arguments));
        self.call_any(&implementations(self.analysis.program, call.modifier), &site, false);
    }

    fn site(&mut self, span: Span, arguments: Arguments<'a>) -> Site {
        let first_temporary = self.trace.temporary_count();
        let values = arguments.values.iter().map(|value| self.expr(value)).collect();
        Site { span, arguments: values, has_receiver: arguments.has_receiver, first_temporary, is_guess: false }
    }

    /// All reads are recorded before any write, since a summary knows which of its writes are read back.
    fn call_any(&mut self, targets: &[FunctionId], site: &Site, is_used: bool) -> References {
        let summaries: Vec<_> = targets.iter().filter_map(|&id| Some((id, self.analysis.summary(id)?))).collect();
        if summaries.is_empty() {
            for argument in &site.arguments {
                self.trace.read(argument, Read::Value);
            }
            return References::to(Origin::Unknown);
        }
        for (_, summary) in &summaries {
            for (index, path, kind) in &summary.reads {
                self.trace.read(&site.arguments[*index].part(path), *kind);
            }
            if summary.has_effects {
                self.trace.effect();
            }
        }
        let mut results = References::default();
        for (id, summary) in &summaries {
            self.replay_writes(*id, summary, site);
            let returned = self.results_of(*id, summary, site);
            // A function may change a copy in order to return it.
            if is_used && !summary.writes.is_empty() {
                self.keep_temporaries(&returned);
            }
            results.add(returned);
        }
        results
    }

    fn replay_writes(&mut self, id: FunctionId, summary: &Summary, site: &Site) {
        let declarations = &self.analysis.program.declarations;
        let function = &declarations.functions[id];
        let is_next = self.analysis.is_next(site.span) || self.analysis.is_next(function.syntax.span);
        for (index, path, fate) in &summary.writes {
            // A function that is called on a struct, or on another declared type, is taken for its method.
            let is_method =
                site.has_receiver && *index == 0 && declarations.definition(function.parameters[0]).is_some();
            let writes_others = summary.writes.iter().any(|(other, ..)| other != index);
            let writer = Writer {
                span: site.span,
                fate: if site.is_guess { (*fate).max(Fate::ReadBack) } else { *fate },
                only_writes: function.returns.is_empty() && function.mutability <= Mutability::View && !writes_others,
                method_of: (is_method && !site.is_guess).then_some(site.first_temporary),
                is_next,
            };
            self.trace.write(&site.arguments[*index], path, writer);
        }
    }

    fn results_of(&mut self, id: FunctionId, summary: &Summary, site: &Site) -> References {
        let program = self.analysis.program;
        // `[]` stands for a part of its container, so what it builds is a copy too.
        let only_gives_temporaries = summary.results.iter().all(|it| matches!(it.origin, Origin::Temporary(_)));
        let is_subscript = !summary.temporaries.is_empty() && is_subscript(program, id);
        let mut temporaries = Vec::new();
        for returned in &summary.temporaries {
            let source = match returned.source {
                Source::Conversion | Source::Payload if is_subscript => Source::Subscript,
                Source::Allocation if is_subscript && only_gives_temporaries => Source::Subscript,
                other => other,
            };
            let is_next = returned.is_next || self.analysis.is_next(site.span);
            temporaries.push(self.trace.temporary(Temporary { span: site.span, source, is_next }));
        }
        let mut results = References::default();
        for Reference { origin, path, holder, .. } in summary.results.iter() {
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
    let Some(callable) = ty.callable() else { return Vec::new() };
    let all_uses = program.function_uses.iter().chain(&program.initializer_uses).chain(&program.base_argument_uses);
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

/// Whether the function is bound to `[]`, or is an instance of one that is.
fn is_subscript(program: &Program, id: FunctionId) -> bool {
    let declarations = &program.declarations;
    let function = &declarations.functions[id];
    let Some(&container) = function.parameters.first() else { return false };
    declarations
        .operator_functions(container, "[]", 2)
        .any(|bound| declarations.functions[bound].syntax.span == function.syntax.span)
}
