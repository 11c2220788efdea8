//! Walks the statements of one body in source order, and tracks what each variable refers to.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::Mutability;
use rustc_hash::FxHashMap;

use super::references::{AccessStep, ObjectOrigin, PointsToSet};
use super::summary::{AccessSummary, ReadKind, TemporaryKind, TemporaryObject};
use super::trace::AccessTrace;
use super::{LostWriteAnalysis, MAX_ITERATIONS};
use crate::hir::{
    Arm, Body, Expr, FunctionId, Local, LocalId, Pattern, Stmt, StmtKind, TemporaryId,
};
use crate::ty::{DataLocation, Ty, TyKind};

/// What is known about a local variable.
#[derive(Default)]
pub(super) struct TrackedVariable {
    /// The objects that it may refer to.
    pub value: PointsToSet,
    /// For the variable of a pattern, the temporary that stands for the variable itself.
    pub binding: Option<PointsToSet>,
    /// Whether a pattern has copied it out of an enum that the function could assign in storage.
    pub is_from_state: bool,
    /// The number of branches and loops around its declaration.
    pub depth: usize,
}

/// The state of the walk over one body. [`super::expressions`] and [`super::calls`] have more of
/// its methods.
pub(super) struct AccessWalker<'w, 'p, 'a> {
    pub analysis: &'w mut LostWriteAnalysis<'p, 'a>,
    pub trace: AccessTrace,
    locals: &'a [Local<'a>],
    pub variables: FxHashMap<LocalId, TrackedVariable>,
    /// The values that `Let` and `Update` expressions have bound.
    pub let_values: FxHashMap<TemporaryId, PointsToSet>,
    /// The number of branches and loops around the current code.
    pub depth: usize,
    /// Whether the current code is in an `unchecked` block.
    pub is_unchecked: bool,
    /// Whether the function's mutability allows it to change storage.
    pub can_write_state: bool,
    /// What the values returned so far may refer to.
    results: PointsToSet,
}

pub(super) fn is_in_memory(ty: Ty) -> bool {
    matches!(
        ty.location(),
        Some(DataLocation::Memory | DataLocation::Slice)
    )
}

/// Whether a value of the type may refer to memory.
pub(super) fn may_refer_to_memory(ty: Ty) -> bool {
    is_in_memory(ty) || matches!(*ty, TyKind::DataEnum(_) | TyKind::Tuple(_))
}

fn ends_in_return(statements: &[Stmt]) -> bool {
    match statements.last().map(|statement| statement.kind) {
        Some(StmtKind::Return(_)) => true,
        Some(StmtKind::Block(block)) => ends_in_return(block.statements),
        _ => false,
    }
}

/// Walks a function, records its lost writes in `analysis`, and returns its summary.
pub(super) fn analyze_function<'a>(
    analysis: &mut LostWriteAnalysis<'_, 'a>,
    id: FunctionId,
    body: &Body<'a>,
) -> AccessSummary {
    let function = &analysis.program.declarations.functions[id];
    let mut walker = AccessWalker::new(analysis, body.locals.as_raw_slice());
    walker.can_write_state = function.mutability > Mutability::View;

    let first_result = function.parameters.len();
    for index in 0..first_result {
        walker.declare(
            LocalId::new(index),
            PointsToSet::to(ObjectOrigin::Parameter(index)),
        );
    }
    let results: Vec<LocalId> = (first_result..first_result + function.returns.len())
        .map(LocalId::new)
        .collect();
    for &result in &results {
        walker.declare_zero(result);
    }

    walker.walk_base_calls(body.base_calls);
    walker.walk_with_modifiers(body.modifiers, &mut |walker| {
        walker.walk_statements(body.block.statements);
        walker.trace.end_body();
    });
    if !ends_in_return(body.block.statements) {
        walker.return_named_results(&results);
    }

    walker.report_losses(!results.is_empty());
    walker.trace.summarize(&walker.results)
}

/// Lets `walk` walk an initializer or an inheritance list, and records its lost writes in
/// `analysis`.
pub(super) fn analyze_outside_functions<'p, 'a>(
    analysis: &mut LostWriteAnalysis<'p, 'a>,
    walk: impl FnOnce(&mut AccessWalker<'_, 'p, 'a>),
) {
    let mut walker = AccessWalker::new(analysis, &[]);
    walk(&mut walker);
    walker.report_losses(true);
}

impl<'w, 'p, 'a> AccessWalker<'w, 'p, 'a> {
    fn new(analysis: &'w mut LostWriteAnalysis<'p, 'a>, locals: &'a [Local<'a>]) -> Self {
        AccessWalker {
            analysis,
            trace: AccessTrace::default(),
            locals,
            variables: FxHashMap::default(),
            let_values: FxHashMap::default(),
            depth: 0,
            is_unchecked: false,
            can_write_state: true,
            results: PointsToSet::default(),
        }
    }

    /// Returns the values of the named results, as the end of a function's body does.
    fn return_named_results(&mut self, results: &[LocalId]) {
        for (index, result) in results.iter().enumerate() {
            if self.locals[result.index()].syntax.name.is_none() {
                continue;
            }
            let mut value = self.variables[result].value.clone();
            self.keep_temporaries(&value);
            if results.len() > 1 {
                value = value.held_at(&[AccessStep::Field(index)]);
            }
            self.results.add(value);
        }
    }

    fn report_losses(&mut self, has_results: bool) {
        let losses = self.trace.losses(has_results);
        for loss in losses {
            self.analysis.losses.insert(loss.write, loss);
        }
    }

    pub(super) fn new_temporary(&mut self, span: Span, kind: TemporaryKind) -> PointsToSet {
        let is_next = self.analysis.is_next(span) || kind == TemporaryKind::Payload;
        self.trace.new_temporary(TemporaryObject {
            span,
            kind,
            is_next,
        })
    }

    /// Records that the temporaries in `value` are used whole. For a parameter, only the callers of
    /// the function can tell that.
    pub(super) fn keep_temporaries(&mut self, value: &PointsToSet) {
        let temporaries = value
            .iter()
            .filter(|reference| matches!(reference.origin, ObjectOrigin::Temporary(_)));
        self.trace
            .record_read(&temporaries.cloned().collect(), ReadKind::Whole);
    }

    /// Returns what a variable refers to once `value` is assigned to it. A `memory` variable asks
    /// for a copy and gives it a name. A slice is only a view, so a copy behind it remains a
    /// temporary.
    pub(super) fn bind_to_variable(&mut self, id: LocalId, value: PointsToSet) -> PointsToSet {
        let ty = self.locals[id.index()].ty;
        if !may_refer_to_memory(ty) {
            return PointsToSet::default();
        }
        let is_new = value
            .direct()
            .all(|object| self.trace.kind_of(object.origin) == Some(TemporaryKind::Allocation));
        if ty.location() == Some(DataLocation::Slice) && !is_new {
            return value;
        }
        self.keep_temporaries(&value);
        value.named()
    }

    fn declare(&mut self, id: LocalId, value: PointsToSet) {
        let value = self.bind_to_variable(id, value);
        self.variables.insert(
            id,
            TrackedVariable {
                value,
                depth: self.depth,
                ..TrackedVariable::default()
            },
        );
    }

    /// Declares a variable that starts with a new, zeroed object.
    fn declare_zero(&mut self, id: LocalId) {
        let zero = self.new_temporary(
            self.locals[id.index()].syntax.span,
            TemporaryKind::Allocation,
        );
        self.declare(id, zero);
    }

    fn walk_statements(&mut self, statements: &[Stmt<'a>]) {
        for statement in statements {
            self.walk_statement(statement);
        }
    }

    /// Walks code that may run any number of times, or not at all.
    pub(super) fn walk_conditionally<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// Walks branches of which at most one runs. `walk` returns whether its branch ends in
    /// `return`.
    fn walk_alternatives<T>(
        &mut self,
        branches: impl IntoIterator<Item = T>,
        mut walk: impl FnMut(&mut Self, T) -> bool,
    ) {
        let mut walked = Vec::new();
        for branch in branches {
            let start = self.trace.tick();
            let returns = self.walk_conditionally(|walker| walk(walker, branch));
            walked.push((start..self.trace.tick(), returns));
        }
        for (times, returns) in walked {
            self.trace.end_branch(times, returns);
        }
    }

    /// Walks a loop repeatedly, until the variables around it refer to nothing new.
    fn walk_loop(
        &mut self,
        condition: Option<&Expr<'a>>,
        body: &Stmt<'a>,
        step: Option<&Expr<'a>>,
    ) {
        let was_revisiting = self.trace.is_revisiting;
        self.trace.enter_loop();
        for _ in 0..MAX_ITERATIONS {
            let known = self.reference_count();
            self.walk_conditionally(|walker| {
                if let Some(condition) = condition {
                    walker.walk_used_whole(condition);
                }
                walker.walk_statement(body);
                if let Some(step) = step {
                    walker.walk_discarded(step);
                }
            });
            // An inner loop is walked again with the outer one anyway. Not repeating it here keeps
            // the work from growing exponentially with the nesting.
            if was_revisiting || self.reference_count() == known {
                break;
            }
            self.trace.is_revisiting = true;
        }
        self.trace.leave_loop();
        self.trace.is_revisiting = was_revisiting;
    }

    /// Counts the references of the variables that are declared at the current depth or outside it.
    /// Deeper code can only add to them, so an unchanged count means a fixed point.
    fn reference_count(&self) -> usize {
        let outer = self
            .variables
            .values()
            .filter(|variable| variable.depth <= self.depth);
        outer.map(|variable| variable.value.iter().count()).sum()
    }

    fn walk_statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.walk_statement_kind(statement))
    }

    fn walk_statement_kind(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Block(block) => {
                let was_unchecked = self.is_unchecked;
                self.is_unchecked |= block.unchecked;
                self.walk_statements(block.statements);
                self.is_unchecked = was_unchecked;
            }
            StmtKind::Declare { locals, value } => self.walk_declaration(locals, value),
            StmtKind::Expr(expr) => self.walk_discarded(expr),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.walk_used_whole(condition);
                self.walk_alternatives(
                    [Some(then), otherwise].into_iter().flatten(),
                    |walker, branch| {
                        walker.walk_statement(branch);
                        ends_in_return(std::slice::from_ref(branch))
                    },
                );
            }
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => {
                if let Some(init) = init {
                    self.walk_statement(init);
                }
                self.walk_loop(condition, body, step);
            }
            StmtKind::DoWhile { body, condition } => self.walk_loop(Some(condition), body, None),
            StmtKind::Return(Some(value)) => {
                let value = self.walk_expr(value);
                self.keep_temporaries(&value);
                self.results.add(value);
            }
            StmtKind::Emit { arguments, .. } | StmtKind::Revert { arguments, .. } => {
                for value in arguments.values {
                    let value = self.walk_expr(value);
                    self.trace.record_read(&value, ReadKind::Value);
                }
                self.trace.record_effect();
            }
            StmtKind::Try { call, clauses } => {
                self.walk_used_whole(call);
                self.walk_alternatives(clauses, |walker, clause| {
                    for &id in clause.locals {
                        walker.declare_zero(id);
                    }
                    walker.walk_statements(clause.block.statements);
                    ends_in_return(clause.block.statements)
                });
            }
            StmtKind::Match { values, arms } => {
                let values: Vec<PointsToSet> =
                    values.iter().map(|value| self.walk_expr(value)).collect();
                self.walk_alternatives(arms, |walker, arm| {
                    walker.walk_arm(arm, &values);
                    ends_in_return(arm.block.statements)
                });
            }
            StmtKind::Assembly(_) => self.walk_assembly(),
            StmtKind::Placeholder => self.trace.record_placeholder(),
            StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue => {}
        }
    }

    fn walk_declaration(&mut self, locals: &[Option<LocalId>], value: Option<&Expr<'a>>) {
        let value = value.map(|value| self.walk_expr(value));
        for (index, &local) in locals.iter().enumerate() {
            match (local, &value) {
                (None, _) => {}
                (Some(id), None) => self.declare_zero(id),
                (Some(id), Some(value)) if locals.len() == 1 => self.declare(id, value.clone()),
                (Some(id), Some(value)) => {
                    self.declare(id, value.part(&[AccessStep::Field(index)]))
                }
            }
        }
    }

    /// Assumes that assembly reads every variable, and may make it point anywhere.
    fn walk_assembly(&mut self) {
        let mut all = PointsToSet::default();
        for variable in self.variables.values_mut() {
            all.add(variable.value.clone());
            all.add(variable.binding.clone().unwrap_or_default());
            variable.value.add(PointsToSet::to(ObjectOrigin::Unknown));
        }
        self.trace.record_read(&all, ReadKind::Value);
        self.trace.record_effect();
    }

    fn walk_arm(&mut self, arm: &Arm<'a>, values: &[PointsToSet]) {
        for (pattern, value) in arm.patterns.iter().zip(values) {
            self.bind_pattern(pattern, value);
        }
        self.walk_statements(arm.block.statements);
    }

    /// Declares the variables of a pattern that is matched against `value`.
    fn bind_pattern(&mut self, pattern: &Pattern<'a>, value: &PointsToSet) {
        match *pattern {
            Pattern::Any => {}
            Pattern::Word(_) => self.trace.record_read(value, ReadKind::Value),
            Pattern::Bind(id) => {
                let local = self.locals[id.index()];
                let is_copied = value.iter().any(|object| {
                    self.trace.kind_of(object.origin) == Some(TemporaryKind::Payload)
                });
                let is_from_state = is_copied && self.can_write_state;
                let value = self.load(value.clone(), local.ty);
                let binding = Some(self.new_temporary(local.syntax.span, TemporaryKind::Binding));
                self.variables.insert(
                    id,
                    TrackedVariable {
                        value,
                        binding,
                        is_from_state,
                        depth: self.depth,
                    },
                );
            }
            Pattern::Variant { fields, .. } => {
                for (index, field) in fields.iter().enumerate() {
                    self.bind_pattern(field, &value.part(&[AccessStep::Field(index)]));
                }
            }
        }
    }
}
