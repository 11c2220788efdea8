//! Replays the summary of a function on the arguments of a call.

use std::collections::BTreeSet;
use std::rc::Rc;

use ferrosol_source::Span;
use ferrosol_syntax::ast::Mutability;

use super::references::{ObjectOrigin, PointsTo, PointsToSet, overlap};
use super::summary::{
    AccessSummary, ParameterRead, ParameterWrite, ReadKind, TemporaryKind, TemporaryObject,
    WriteFate,
};
use super::trace::WriteSite;
use super::walk::AccessWalker;
use crate::hir::{
    Arguments, BaseCall, Builtin, Callee, Expr, FunctionId, FunctionRef, ModifierCall, Program,
};
use crate::ty::Ty;

/// A call of a function, a modifier or a base constructor, whose arguments have been walked.
struct ReplayedCall {
    span: Span,
    arguments: Vec<PointsToSet>,
    /// Whether the first argument is the `x` of `x.f(y)`.
    has_receiver: bool,
    is_result_used: bool,
    /// Whether it is uncertain which function is called, or when. None of its writes is then
    /// certain to be lost.
    is_uncertain: bool,
    /// Whether the call may run code that is not in the program, such as an override that has not
    /// been written yet.
    may_run_unseen_code: bool,
}

/// One of the functions that a call may run.
struct SummarizedTarget {
    id: FunctionId,
    summary: Rc<AccessSummary>,
}

impl<'a> AccessWalker<'_, '_, 'a> {
    /// Walks a call and returns what its result refers to. `is_used` says whether the result is
    /// used.
    pub(super) fn walk_call(
        &mut self,
        expr: &Expr<'a>,
        callee: &Callee<'a>,
        arguments: Arguments<'a>,
        is_used: bool,
    ) -> PointsToSet {
        let program = self.analysis.program;
        let targets = match *callee {
            Callee::Internal(named) => implementations(program, named),
            Callee::Operator(id) => vec![id],
            Callee::Pointer(pointer) => {
                self.walk_used_whole(pointer);
                pointer_targets(program, pointer.ty)
            }
            // Such a call remains only in the generic form of a function with `comptime`
            // parameters. The instances of that function are checked separately.
            Callee::Generic(..) => {
                self.walk_opaque(expr);
                return PointsToSet::to(ObjectOrigin::Unknown);
            }
            Callee::Builtin(Builtin::TraitOperator(_)) => return self.walk_opaque(expr),
            _ => {
                let value = self.walk_opaque(expr);
                self.trace.record_effect();
                return value;
            }
        };
        let mut site = self.walk_arguments(expr.span, arguments);
        site.is_result_used = is_used;
        site.may_run_unseen_code =
            matches!(*callee, Callee::Internal(named) if is_overridable(named));
        if let Callee::Pointer(_) = callee {
            site.is_uncertain = targets.len() > 1;
            // An instance may call a different function here, which may keep its arguments.
            for argument in &site.arguments {
                self.keep_temporaries(argument);
            }
        }
        self.replay_targets(&targets, &site)
    }

    /// Walks the calls of base constructors in a header or an inheritance list.
    pub(super) fn walk_base_calls(&mut self, calls: &[BaseCall<'a>]) {
        for call in calls {
            let mut site = self.walk_arguments(call.span, Arguments::positional(call.arguments));
            // The constructors do not run in the order in which they are written.
            site.is_uncertain = calls.len() > 1;
            let constructor = self.analysis.program.declarations.contracts[call.base].constructor;
            self.replay_targets(constructor.as_slice(), &site);
        }
    }

    /// Walks `body` inside the modifiers. The summary of each modifier is replayed before the body,
    /// and its late reads again after it.
    pub(super) fn walk_with_modifiers(
        &mut self,
        modifiers: &[ModifierCall<'a>],
        body: &mut dyn FnMut(&mut Self),
    ) {
        let Some((call, inner)) = modifiers.split_first() else {
            return body(self);
        };
        let targets = implementations(self.analysis.program, call.modifier);
        let mut site = self.walk_arguments(call.span, Arguments::positional(call.arguments));
        site.may_run_unseen_code = is_overridable(call.modifier);
        self.replay_targets(&targets, &site);

        let summaries = self.summaries(&targets);
        let repeats_body = summaries.iter().any(|target| target.summary.repeats_body);
        if repeats_body {
            self.trace.enter_loop();
        }
        self.walk_with_modifiers(inner, body);
        if repeats_body {
            self.trace.leave_loop();
        }

        for SummarizedTarget { summary, .. } in &summaries {
            self.replay_reads(&summary.late_reads, &site);
            if !summary.late_reads.is_empty() {
                self.trace.record_effect();
            }
        }
        if site.may_run_unseen_code {
            self.replay_unseen_code(&site);
        }
    }

    /// Walks the arguments, and describes a call with them whose result is not used.
    fn walk_arguments(&mut self, span: Span, arguments: Arguments<'a>) -> ReplayedCall {
        ReplayedCall {
            span,
            arguments: arguments
                .values
                .iter()
                .map(|value| self.walk_expr(value))
                .collect(),
            has_receiver: arguments.has_receiver,
            is_result_used: false,
            is_uncertain: false,
            may_run_unseen_code: false,
        }
    }

    /// Returns those of the targets that have a summary.
    fn summaries(&mut self, targets: &[FunctionId]) -> Vec<SummarizedTarget> {
        let summarize = |&id: &FunctionId| {
            Some(SummarizedTarget {
                id,
                summary: self.analysis.summary(id)?,
            })
        };
        targets.iter().filter_map(summarize).collect()
    }

    /// Records a call of code that the analysis cannot see, which may store all of its arguments.
    fn replay_unseen_code(&mut self, site: &ReplayedCall) {
        for argument in &site.arguments {
            self.trace.record_read(argument, ReadKind::Whole);
        }
        self.trace.record_effect();
    }

    /// Replays the summary of each possible target, and returns what the result refers to. All
    /// reads are recorded before any write, because a summary already accounts for reads of its own
    /// writes.
    fn replay_targets(&mut self, targets: &[FunctionId], site: &ReplayedCall) -> PointsToSet {
        let program = self.analysis.program;
        if site.may_run_unseen_code || targets.iter().all(|&id| program.bodies[id].is_none()) {
            self.replay_unseen_code(site);
        }
        let can_write_state =
            |&id: &FunctionId| program.declarations.functions[id].mutability > Mutability::View;
        if targets.iter().any(can_write_state) {
            self.trace.record_write_back();
        }
        let summaries = self.summaries(targets);
        if summaries.is_empty() {
            for argument in &site.arguments {
                self.trace.record_read(argument, ReadKind::Value);
            }
            return PointsToSet::to(ObjectOrigin::Unknown);
        }
        for SummarizedTarget { summary, .. } in &summaries {
            self.replay_reads(&summary.reads, site);
            if summary.has_checks {
                self.trace.record_check();
            }
            if summary.has_effects {
                self.trace.record_effect();
            }
        }
        let mut results = PointsToSet::default();
        for SummarizedTarget { id, summary } in &summaries {
            self.replay_writes(*id, summary, site);
            let returned = self.replay_results(*id, summary, site);
            // A function may change a copy in order to return it. A method, however, is usually
            // meant to change the original.
            let parameters = program.declarations.functions[*id].parameters;
            let is_method = site.has_receiver
                && program
                    .declarations
                    .type_definition(parameters[0])
                    .is_some();
            if site.is_result_used && !summary.writes.is_empty() && !is_method {
                self.keep_temporaries(&returned);
            }
            results.add(returned);
        }
        results
    }

    fn replay_reads(&mut self, reads: &BTreeSet<ParameterRead>, site: &ReplayedCall) {
        for read in reads {
            let place = site.arguments[read.parameter].part(&read.path);
            self.trace.record_read(&place, read.kind);
        }
    }

    fn replay_writes(&mut self, id: FunctionId, summary: &AccessSummary, site: &ReplayedCall) {
        let function = &self.analysis.program.declarations.functions[id];
        let is_next =
            self.analysis.is_next(site.span) || self.analysis.is_next(function.syntax.span);
        let has_other_purpose = self.has_other_purpose(id, summary, site);
        let is_container_method = self.is_method_of_copied_container(id, site);
        for write in &summary.writes {
            let mut fate = write.fate.max(fate_through_aliases(summary, site, write));
            if is_container_method
                && write.parameter == 0
                && !site.is_uncertain
                && fate != WriteFate::Kept
            {
                fate = WriteFate::Unread;
            } else if site.is_uncertain || has_other_purpose {
                fate = fate.max(WriteFate::Doubtful);
            }
            let write_site = WriteSite {
                span: site.span,
                fate,
                is_next,
            };
            self.trace
                .record_write(&site.arguments[write.parameter], &write.path, write_site);
        }
    }

    /// Whether the call is a method of a generic type, on a receiver that is certainly a copy. The
    /// purpose of such a method, `pop` for example, is to change the original, whatever else it
    /// does.
    fn is_method_of_copied_container(&self, id: FunctionId, site: &ReplayedCall) -> bool {
        if !site.has_receiver {
            return false;
        }
        let declarations = &self.analysis.program.declarations;
        let is_generic = matches!(
            declarations.type_definition(declarations.functions[id].parameters[0]),
            Some((_, [_, ..]))
        );
        let is_copy = |receiver: &PointsTo| {
            self.trace
                .kind_of(receiver.origin)
                .is_some_and(|kind| kind != TemporaryKind::Allocation)
        };
        is_generic && site.arguments[0].iter().all(is_copy)
    }

    /// Whether the call may be made for any reason other than its writes to one object.
    fn has_other_purpose(
        &self,
        id: FunctionId,
        summary: &AccessSummary,
        site: &ReplayedCall,
    ) -> bool {
        let program = self.analysis.program;
        let mut written = BTreeSet::new();
        for write in &summary.writes {
            let containers = site.arguments[write.parameter].containers(&write.path);
            written.extend(containers.iter().map(|container| container.origin));
        }
        let gives_result =
            site.is_result_used && !program.declarations.functions[id].returns.is_empty();
        // The bounds check of a user-defined `[]=` is not a reason to call it.
        let has_effects =
            (summary.has_effects || summary.has_checks) && !is_bound_to(program, id, "[]=");
        gives_result || has_effects || written.len() > 1
    }

    /// Translates the results in a summary to the caller's objects. Each returned temporary becomes
    /// a new one that is created by the call.
    fn replay_results(
        &mut self,
        id: FunctionId,
        summary: &AccessSummary,
        site: &ReplayedCall,
    ) -> PointsToSet {
        let program = self.analysis.program;
        // The result of `[]` stands for a part of its container, so an object that it builds
        // counts as a copy too.
        let only_gives_temporaries = summary
            .results
            .iter()
            .all(|result| matches!(result.origin, ObjectOrigin::Temporary(_)));
        let is_subscript = !summary.temporaries.is_empty() && is_bound_to(program, id, "[]");
        let mut temporaries = Vec::new();
        for returned in &summary.temporaries {
            let kind = match returned.kind {
                TemporaryKind::Conversion | TemporaryKind::Payload if is_subscript => {
                    TemporaryKind::Subscript
                }
                TemporaryKind::Allocation if is_subscript && only_gives_temporaries => {
                    TemporaryKind::Subscript
                }
                other => other,
            };
            let is_next = returned.is_next || self.analysis.is_next(site.span);
            temporaries.push(self.trace.new_temporary(TemporaryObject {
                span: site.span,
                kind,
                is_next,
            }));
        }
        let mut results = PointsToSet::default();
        for result in summary.results.iter() {
            let object = match result.origin {
                ObjectOrigin::Parameter(index) => site.arguments[index].part(&result.path),
                ObjectOrigin::Temporary(index) => temporaries[index].part(&result.path),
                ObjectOrigin::Unknown => PointsToSet::to(ObjectOrigin::Unknown),
            };
            results.add(object.held_at(&result.holder));
        }
        results
    }
}

/// Returns the fate that a write has because the callee also reads the same memory through another
/// parameter or path. The summary cannot know this, since it depends on the arguments.
fn fate_through_aliases(
    summary: &AccessSummary,
    site: &ReplayedCall,
    write: &ParameterWrite,
) -> WriteFate {
    let written = site.arguments[write.parameter].part(&write.path);
    let mut fate = WriteFate::Unread;
    for read in &summary.reads {
        let is_in_summary = read.parameter == write.parameter && overlap(&read.path, &write.path);
        if !is_in_summary
            && site.arguments[read.parameter]
                .part(&read.path)
                .may_alias(&written)
        {
            fate = fate.max(match read.kind {
                ReadKind::Value => WriteFate::Doubtful,
                ReadKind::Whole | ReadKind::Escape => WriteFate::Kept,
            });
        }
    }
    fate
}

fn is_overridable(named: FunctionRef) -> bool {
    !matches!(named, FunctionRef::Static(_))
}

/// Returns every function that a name resolves to in some contract.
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

/// Returns the functions that a pointer of type `ty` may call: those that are used as values and
/// have its parameters and results.
fn pointer_targets<'a>(program: &Program<'a>, ty: Ty<'a>) -> Vec<FunctionId> {
    let Some(callable) = ty.callable() else {
        return Vec::new();
    };

    let mut found = Vec::new();
    for &named in program.all_uses().flat_map(|uses| &uses.pointers) {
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
