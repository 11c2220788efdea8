//! Walks one body in source order, computes what each value refers to, and records the accesses in
//! a trace.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::{BinaryOp, Mutability};
use rustc_hash::FxHashMap;

use super::references::{AccessStep, ObjectOrigin, PointsToSet};
use super::summary::{AccessSummary, ReadKind, TemporaryKind, TemporaryObject, WriteFate};
use super::trace::{AccessTrace, WriteSite};
use super::{LostWriteAnalysis, MAX_ITERATIONS};
use crate::hir::{
    Arm, Body, Callee, Expr, ExprKind, FunctionId, Local, LocalId, Pattern, Property, Stmt,
    StmtKind, TemporaryId,
};
use crate::ty::{Location, Ty, TyKind};

/// What is known about a local variable.
#[derive(Default)]
struct TrackedVariable {
    /// The objects that it may refer to.
    value: PointsToSet,
    /// For the variable of a pattern, the temporary that stands for the variable itself.
    binding: Option<PointsToSet>,
    /// Whether a pattern has copied it out of an enum that the function could assign in storage.
    is_from_state: bool,
    /// The number of branches and loops around its declaration.
    depth: usize,
}

/// The state of the walk over one body. [`super::calls`] has its methods for calls.
pub(super) struct AccessWalker<'w, 'p, 'a> {
    pub analysis: &'w mut LostWriteAnalysis<'p, 'a>,
    pub trace: AccessTrace,
    locals: &'a [Local<'a>],
    variables: FxHashMap<LocalId, TrackedVariable>,
    /// The values that `Let` and `Update` expressions have bound.
    let_values: FxHashMap<TemporaryId, PointsToSet>,
    /// The number of branches and loops around the current code.
    depth: usize,
    /// Whether the current code is in an `unchecked` block.
    is_unchecked: bool,
    /// Whether the function's mutability allows it to change storage.
    can_write_state: bool,
    /// What the values returned so far may refer to.
    results: PointsToSet,
}

fn is_in_memory(ty: Ty) -> bool {
    matches!(ty.location(), Some(Location::Memory | Location::Slice))
}

/// Whether a value of the type may refer to memory.
fn may_refer_to_memory(ty: Ty) -> bool {
    is_in_memory(ty) || matches!(*ty, TyKind::Data(_) | TyKind::Tuple(_))
}

fn ends_in_return(statements: &[Stmt]) -> bool {
    match statements.last().map(|statement| statement.kind) {
        Some(StmtKind::Return(_)) => true,
        Some(StmtKind::Block(block)) => ends_in_return(block.statements),
        _ => false,
    }
}

/// Whether the operator reverts for some operands, outside `unchecked`.
fn is_checked(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Add
            | BinaryOp::Sub
            | BinaryOp::Mul
            | BinaryOp::Div
            | BinaryOp::Mod
            | BinaryOp::Pow
    )
}

/// Whether an assignment, or a part of one, has arithmetic that may revert. Incrementing a
/// `uint256` does not count, since it cannot overflow in practice.
fn has_checked_arithmetic(expr: &Expr) -> bool {
    let mut found = match expr.kind {
        ExprKind::Binary { op, .. } | ExprKind::CompoundAssign { op, .. } => is_checked(op),
        ExprKind::Step { op, .. } => op == BinaryOp::Sub || expr.ty != Ty::UINT256,
        ExprKind::Call {
            callee: Callee::Operator(_),
            ..
        } => true,
        ExprKind::Index { .. } => return false,
        _ => false,
    };
    expr.each_operand(&mut |operand| found |= with_stack(|| has_checked_arithmetic(operand)));
    found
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

    fn new_temporary(&mut self, span: Span, kind: TemporaryKind) -> PointsToSet {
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
    fn bind_to_variable(&mut self, id: LocalId, value: PointsToSet) -> PointsToSet {
        let ty = self.locals[id.index()].ty;
        if !may_refer_to_memory(ty) {
            return PointsToSet::default();
        }
        let is_new = value
            .direct()
            .all(|object| self.trace.kind_of(object.origin) == Some(TemporaryKind::Allocation));
        if ty.location() == Some(Location::Slice) && !is_new {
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
    fn walk_conditionally<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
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

    /// Walks an expression whose value is used whole.
    pub(super) fn walk_used_whole(&mut self, expr: &Expr<'a>) {
        let value = self.walk_expr(expr);
        self.trace.record_read(&value, ReadKind::Whole);
    }

    /// Walks an expression whose value is not used.
    fn walk_discarded(&mut self, expr: &Expr<'a>) {
        let start = self.trace.tick();
        match expr.kind {
            ExprKind::CompoundAssign { target, value, .. } => {
                self.walk_used_whole(value);
                self.assign(expr, target, &PointsToSet::default(), start);
            }
            ExprKind::Step { target, .. } | ExprKind::Delete(target) => {
                self.assign(expr, target, &PointsToSet::default(), start);
            }
            ExprKind::Call { callee, arguments } => {
                self.walk_call(expr, callee, arguments, false);
            }
            _ => {
                self.walk_expr(expr);
            }
        }
    }

    pub(super) fn walk_expr(&mut self, expr: &Expr<'a>) -> PointsToSet {
        with_stack(|| self.walk_expr_kind(expr))
    }

    fn walk_expr_kind(&mut self, expr: &Expr<'a>) -> PointsToSet {
        match expr.kind {
            ExprKind::Local(id) => self.read_variable(id),
            ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => {
                let place = self
                    .container_of(expr)
                    .map(|(container, step)| container.part(&[step]));
                self.value_at(expr, place)
            }
            ExprKind::Property {
                object,
                property: Property::Length,
            } => {
                let length = self.walk_expr(object).part(&[AccessStep::Length]);
                self.load(length, expr.ty)
            }
            ExprKind::Slice { base, start, end } => {
                let array = self.walk_expr(base);
                for bound in [start, end].into_iter().flatten() {
                    self.walk_used_whole(bound);
                }
                array
            }
            ExprKind::Convert(inner) => {
                let value = self.walk_expr(inner);
                self.convert(value, expr.span, inner.ty, expr.ty)
            }
            ExprKind::Tuple(components) => self.walk_fields(components.iter().flatten().copied()),
            ExprKind::Variant { fields, .. } => self.walk_fields(fields.values),
            ExprKind::Struct(fields) => {
                let mut object = self.walk_fields(fields.values);
                object.add(self.new_temporary(expr.span, TemporaryKind::Allocation));
                object
            }
            ExprKind::Array(elements) => self.walk_array(elements, expr.span),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.walk_used_whole(condition);
                let mut value = self.walk_conditionally(|walker| walker.walk_expr(then));
                value.add(self.walk_conditionally(|walker| walker.walk_expr(otherwise)));
                value
            }
            ExprKind::Then { first, value } => {
                self.walk_discarded(first);
                self.walk_expr(value)
            }
            ExprKind::Let {
                temporary,
                value,
                body,
            } => {
                let value = self.walk_expr(value);
                self.let_values.insert(temporary, value);
                self.walk_expr(body)
            }
            ExprKind::Temporary(id) => self.let_values.get(&id).cloned().unwrap_or_default(),
            ExprKind::Assign { target, value } => {
                let start = self.trace.tick();
                let value = self.walk_expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::Update {
                temporary,
                target,
                value,
            } => {
                let start = self.trace.tick();
                let old = self.walk_expr(target);
                self.let_values.insert(temporary, old);
                let value = self.walk_expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::CompoundAssign { target, .. }
            | ExprKind::Step { target, .. }
            | ExprKind::Delete(target) => {
                // The expression's value is used. That is reason enough to change a variable, so a
                // variable is read again after the write. It is no reason to change an object.
                self.walk_expr(target);
                self.walk_discarded(expr);
                if let ExprKind::Local(_) = target.kind {
                    self.walk_expr(target);
                }
                PointsToSet::default()
            }
            ExprKind::Call { callee, arguments } => self.walk_call(expr, callee, arguments, true),
            _ => self.walk_opaque(expr),
        }
    }

    fn read_variable(&mut self, id: LocalId) -> PointsToSet {
        let Some(variable) = self.variables.get(&id) else {
            return PointsToSet::to(ObjectOrigin::Unknown);
        };
        if let Some(binding) = &variable.binding {
            // If there is no original that could be updated, any read is a full use.
            let kind = if variable.is_from_state {
                ReadKind::Value
            } else {
                ReadKind::Whole
            };
            self.trace.record_read(binding, kind);
        }
        variable.value.clone()
    }

    fn walk_array(&mut self, elements: &[Expr<'a>], span: Span) -> PointsToSet {
        let mut array = self.new_temporary(span, TemporaryKind::Allocation);
        for element in elements {
            array.add(self.walk_expr(element).held_at(&[AccessStep::Element]));
        }
        array
    }

    /// Walks an expression that uses its operands whole and produces a new value.
    pub(super) fn walk_opaque(&mut self, expr: &Expr<'a>) -> PointsToSet {
        expr.each_operand(&mut |operand| self.walk_used_whole(operand));
        if !may_refer_to_memory(expr.ty) {
            return PointsToSet::default();
        }
        let is_copy = matches!(
            expr.kind,
            ExprKind::ConstData { .. }
                | ExprKind::Call {
                    callee: Callee::External { .. } | Callee::Library { .. },
                    ..
                }
        );
        let kind = if is_copy {
            TemporaryKind::Conversion
        } else {
            TemporaryKind::Allocation
        };
        self.new_temporary(expr.span, kind)
    }

    /// Walks the fields of a new struct, variant or tuple, and returns what that holds.
    fn walk_fields<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr<'a>>) -> PointsToSet
    where
        'a: 'e,
    {
        let mut whole = PointsToSet::default();
        for (index, value) in values.into_iter().enumerate() {
            whole.add(self.walk_expr(value).held_at(&[AccessStep::Field(index)]));
        }
        whole
    }

    /// Walks the operands of an lvalue. If it is a part of an object in memory, returns that object
    /// and the step to the part.
    fn container_of(&mut self, place: &Expr<'a>) -> Option<(PointsToSet, AccessStep)> {
        match place.kind {
            ExprKind::Field { object, index } if is_in_memory(object.ty) => {
                Some((self.walk_expr(object), AccessStep::Field(index as usize)))
            }
            ExprKind::Index { base, index } if is_in_memory(base.ty) => {
                let array = self.walk_expr(base);
                self.walk_used_whole(index);
                Some((array, AccessStep::Element))
            }
            _ => {
                place.each_operand(&mut |operand| self.walk_used_whole(operand));
                None
            }
        }
    }

    /// Returns the value of the lvalue `expr`. `place` is `None` if that is outside memory, from
    /// where a data enum is read by copying it.
    fn value_at(&mut self, expr: &Expr<'a>, place: Option<PointsToSet>) -> PointsToSet {
        match place {
            Some(place) => self.load(place, expr.ty),
            None if matches!(*expr.ty, TyKind::Data(_)) => {
                self.new_temporary(expr.span, TemporaryKind::Payload)
            }
            // A constant string is made anew for each use.
            None if may_refer_to_memory(expr.ty) => {
                self.new_temporary(expr.span, TemporaryKind::Conversion)
            }
            None => PointsToSet::default(),
        }
    }

    /// Loads a value of type `ty` from a place in memory. Loading a mere reference is not a read.
    fn load(&mut self, place: PointsToSet, ty: Ty<'a>) -> PointsToSet {
        if may_refer_to_memory(ty) {
            return place;
        }
        self.trace.record_read(&place, ReadKind::Value);
        PointsToSet::default()
    }

    /// Returns what `value` refers to after a conversion, which may create a copy.
    fn convert(&mut self, value: PointsToSet, span: Span, from: Ty<'a>, to: Ty<'a>) -> PointsToSet {
        if let (TyKind::Tuple(sources), TyKind::Tuple(targets)) = (*from, *to) {
            let components = sources.iter().flatten().zip(targets.iter().flatten());
            let mut tuple = PointsToSet::default();
            for (index, (&from, &to)) in components.enumerate() {
                let path = [AccessStep::Field(index)];
                let component = self.convert(value.part(&path), span, from, to);
                tuple.add(component.held_at(&path));
            }
            return tuple;
        }
        match (from.location(), to.location()) {
            (Some(Location::Slice), Some(Location::Memory)) => {
                let elements = value.part(&[AccessStep::Element]);
                self.trace.record_read(&elements, ReadKind::Whole);
                let mut copy = self.new_temporary(span, TemporaryKind::SliceConversion);
                copy.add(elements.held_at(&[AccessStep::Element]));
                copy
            }
            (Some(_), Some(Location::Slice)) if !is_in_memory(from) => {
                self.new_temporary(span, TemporaryKind::View)
            }
            (Some(_), Some(Location::Memory)) if !is_in_memory(from) => {
                self.new_temporary(span, TemporaryKind::Conversion)
            }
            (None, _) if is_in_memory(to) => self.new_temporary(span, TemporaryKind::Allocation),
            _ => self.load(value, to),
        }
    }

    /// Stores `value` in `target`, which is an lvalue of `assignment`. The assignment began to
    /// compute the value at the time `start`.
    fn assign(
        &mut self,
        assignment: &Expr<'a>,
        target: &Expr<'a>,
        value: &PointsToSet,
        start: usize,
    ) {
        // The assignment may be a dry run, which is made only to see whether it reverts. That is
        // unlikely in a function that could change the original.
        let may_revert = !self.is_unchecked && has_checked_arithmetic(assignment);
        let fate = if may_revert && !self.can_write_state {
            WriteFate::Doubtful
        } else {
            WriteFate::Unread
        };
        let site = WriteSite {
            span: assignment.span,
            fate,
            is_next: self.analysis.is_next(assignment.span),
        };

        match target.kind {
            ExprKind::Tuple(components) => {
                for (index, component) in components.iter().enumerate() {
                    if let Some(component) = component {
                        let part = value.part(&[AccessStep::Field(index)]);
                        self.assign(assignment, component, &part, start);
                    }
                }
            }
            ExprKind::Local(id) => self.assign_variable(id, value, site),
            _ => match self.container_of(target) {
                Some((container, step)) => {
                    if may_revert {
                        self.trace.record_check();
                    }
                    self.trace.forget_reads(&container.part(&[step]), start);
                    self.trace.record_write(&container, &[step], site);
                    self.trace.record_store(value, &container);
                }
                None => self.assign_outside_memory(target.ty, value),
            },
        }
    }

    fn assign_variable(&mut self, id: LocalId, value: &PointsToSet, site: WriteSite) {
        let value = self.bind_to_variable(id, value.clone());
        let variable = self.variables.entry(id).or_default();
        // An assignment in a nested branch or loop may not run, so it is a weak update.
        if variable.depth == self.depth {
            variable.value = value;
        } else {
            variable.value.add(value);
        }
        if let Some(binding) = &variable.binding {
            self.trace.record_write(binding, &[], site);
        }
    }

    fn assign_outside_memory(&mut self, ty: Ty<'a>, value: &PointsToSet) {
        self.trace.record_read(value, ReadKind::Whole);
        self.trace.record_effect();
        if may_refer_to_memory(ty) || ty.location().is_some() {
            self.trace.record_write_back();
        }
    }
}
