//! Walks one body in source order, and records in a trace what it reads and writes.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::{BinaryOp, Mutability};
use rustc_hash::FxHashMap;

use super::references::{Origin, References, Step};
use super::trace::{Fate, Read, Source, Summary, Temporary, Trace, Writer};
use super::{Analysis, MAX_ITERATIONS};
use crate::hir::{
    Arm, Body, Callee, Expr, ExprKind, FunctionId, Local, LocalId, Pattern, Property, Stmt,
    StmtKind, TemporaryId,
};
use crate::ty::{Location, Ty, TyKind};

#[derive(Default)]
struct Variable {
    value: References,
    /// For the variable of a pattern, the temporary that stands for the variable itself.
    binding: Option<References>,
    /// Whether it is a pattern's copy of a part of an enum that the function could assign in storage.
    is_from_state: bool,
    /// The number of branches and loops around its declaration.
    depth: usize,
}

pub(super) struct Walk<'w, 'p, 'a> {
    pub analysis: &'w mut Analysis<'p, 'a>,
    pub trace: Trace,
    locals: &'a [Local<'a>],
    variables: FxHashMap<LocalId, Variable>,
    held: FxHashMap<TemporaryId, References>,
    depth: usize,
    is_unchecked: bool,
    can_write_state: bool,
    results: References,
}

fn is_in_memory(ty: Ty) -> bool {
    matches!(ty.location(), Some(Location::Memory | Location::Slice))
}

/// Whether a value of the type may refer to memory.
fn may_refer(ty: Ty) -> bool {
    is_in_memory(ty) || matches!(*ty, TyKind::Data(_) | TyKind::Tuple(_))
}

fn ends_in_return(statements: &[Stmt]) -> bool {
    match statements.last().map(|statement| statement.kind) {
        Some(StmtKind::Return(_)) => true,
        Some(StmtKind::Block(block)) => ends_in_return(block.statements),
        _ => false,
    }
}

/// Whether the operation reverts for some operands, outside `unchecked`.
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

/// Whether an assignment, or a part of one, has arithmetic that may revert. Counting up a whole word never does.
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

impl<'w, 'p, 'a> Walk<'w, 'p, 'a> {
    fn new(analysis: &'w mut Analysis<'p, 'a>, locals: &'a [Local<'a>]) -> Self {
        Walk {
            analysis,
            trace: Trace::default(),
            locals,
            variables: FxHashMap::default(),
            held: FxHashMap::default(),
            depth: 0,
            is_unchecked: false,
            can_write_state: true,
            results: References::default(),
        }
    }

    pub(super) fn function(
        analysis: &'w mut Analysis<'p, 'a>,
        id: FunctionId,
        body: &Body<'a>,
    ) -> Summary {
        let function = &analysis.program.declarations.functions[id];
        let mut walk = Walk::new(analysis, body.locals.as_raw_slice());
        walk.can_write_state = function.mutability > Mutability::View;
        let parameter_count = function.parameters.len();
        for index in 0..parameter_count {
            walk.declare(
                LocalId::new(index),
                References::to(Origin::Parameter(index)),
            );
        }
        let results: Vec<LocalId> = (0..function.returns.len())
            .map(|it| LocalId::new(parameter_count + it))
            .collect();
        for &result in &results {
            walk.declare_zero(result);
        }

        walk.base_calls(body.base_calls);
        walk.modified(body.modifiers, &mut |walk| {
            walk.statements(body.block.statements);
            walk.trace.end_body();
        });

        for (index, result) in results.iter().enumerate() {
            if !ends_in_return(body.block.statements) && body.locals[*result].syntax.name.is_some()
            {
                let value = walk.variables[result].value.clone();
                walk.keep_temporaries(&value);
                walk.results.add(if results.len() == 1 {
                    value
                } else {
                    value.held_at(&[Step::Field(index)])
                });
            }
        }
        walk.report_losses(!results.is_empty());
        walk.trace.summary(&walk.results)
    }

    /// Walks an initializer, or an inheritance list.
    pub(super) fn outside_functions(
        analysis: &'w mut Analysis<'p, 'a>,
        code: impl FnOnce(&mut Self),
    ) {
        let mut walk = Walk::new(analysis, &[]);
        code(&mut walk);
        walk.report_losses(true);
    }

    fn report_losses(&mut self, has_results: bool) {
        let losses = self.trace.losses(has_results);
        self.analysis
            .losses
            .extend(losses.into_iter().map(|loss| (loss.write, loss)));
    }

    pub(super) fn temporary(&mut self, span: Span, source: Source) -> References {
        let is_next = self.analysis.is_next(span) || source == Source::Payload;
        self.trace.temporary(Temporary {
            span,
            source,
            is_next,
        })
    }

    /// Records that a value is used whole. Whether a parameter is, only the callers of its function can tell.
    pub(super) fn keep_temporaries(&mut self, value: &References) {
        let temporaries = value
            .iter()
            .filter(|it| matches!(it.origin, Origin::Temporary(_)));
        self.trace
            .read(&temporaries.cloned().collect(), Read::Whole);
    }

    /// A `memory` variable asks for a copy, and names it. A slice is a view, so a copy behind it stays a temporary.
    fn for_variable(&mut self, id: LocalId, value: References) -> References {
        let ty = self.locals[id.index()].ty;
        if !may_refer(ty) {
            return References::default();
        }
        let is_new = value
            .direct()
            .all(|it| self.trace.source_of(it.origin) == Some(Source::Allocation));
        if ty.location() == Some(Location::Slice) && !is_new {
            return value;
        }
        self.keep_temporaries(&value);
        value.named()
    }

    fn declare(&mut self, id: LocalId, value: References) {
        let value = self.for_variable(id, value);
        self.variables.insert(
            id,
            Variable {
                value,
                depth: self.depth,
                ..Variable::default()
            },
        );
    }

    fn declare_zero(&mut self, id: LocalId) {
        let zero = self.temporary(self.locals[id.index()].syntax.span, Source::Allocation);
        self.declare(id, zero);
    }

    fn statements(&mut self, statements: &[Stmt<'a>]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    /// Walks code that may run any number of times, or not at all.
    fn conditionally<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// Walks branches of which at most one runs. `walk` gives whether a branch ends in `return`.
    fn alternatives<T>(
        &mut self,
        branches: impl IntoIterator<Item = T>,
        mut walk: impl FnMut(&mut Self, T) -> bool,
    ) {
        let mut walked = Vec::new();
        for branch in branches {
            let start = self.trace.tick();
            let returns = self.conditionally(|it| walk(it, branch));
            walked.push((start..self.trace.tick(), returns));
        }
        for (times, returns) in walked {
            self.trace.end_branch(times, returns);
        }
    }

    /// Walks a loop until the variables around it refer to nothing new.
    fn repeat(&mut self, condition: Option<&Expr<'a>>, body: &Stmt<'a>, step: Option<&Expr<'a>>) {
        let was_revisiting = self.trace.is_revisiting;
        self.trace.enter_loop();
        for _ in 0..MAX_ITERATIONS {
            let known = self.reference_count();
            self.conditionally(|walk| {
                if let Some(condition) = condition {
                    walk.consume(condition);
                }
                walk.statement(body);
                if let Some(step) = step {
                    walk.discard(step);
                }
            });
            // An inner loop is walked again with the outer one. That keeps the work from growing exponentially.
            if was_revisiting || self.reference_count() == known {
                break;
            }
            self.trace.is_revisiting = true;
        }
        self.trace.leave_loop();
        self.trace.is_revisiting = was_revisiting;
    }

    /// Of the variables that are declared outside any deeper branch or loop. Within one, it can only grow.
    fn reference_count(&self) -> usize {
        let outer = self
            .variables
            .values()
            .filter(|variable| variable.depth <= self.depth);
        outer.map(|variable| variable.value.iter().count()).sum()
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Block(block) => {
                let was_unchecked = self.is_unchecked;
                self.is_unchecked |= block.unchecked;
                self.statements(block.statements);
                self.is_unchecked = was_unchecked;
            }
            StmtKind::Declare { locals, value } => self.declaration(locals, value),
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.consume(condition);
                self.alternatives(
                    [Some(then), otherwise].into_iter().flatten(),
                    |walk, branch| {
                        walk.statement(branch);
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
                    self.statement(init);
                }
                self.repeat(condition, body, step);
            }
            StmtKind::DoWhile { body, condition } => self.repeat(Some(condition), body, None),
            StmtKind::Return(Some(value)) => {
                let value = self.expr(value);
                self.keep_temporaries(&value);
                self.results.add(value);
            }
            StmtKind::Emit { arguments, .. } | StmtKind::Revert { arguments, .. } => {
                for value in arguments.values {
                    let value = self.expr(value);
                    self.trace.read(&value, Read::Value);
                }
                self.trace.effect();
            }
            StmtKind::Try { call, clauses } => {
                self.consume(call);
                self.alternatives(clauses, |walk, clause| {
                    for &id in clause.locals {
                        walk.declare_zero(id);
                    }
                    walk.statements(clause.block.statements);
                    ends_in_return(clause.block.statements)
                });
            }
            StmtKind::Match { values, arms } => {
                let values: Vec<References> = values.iter().map(|value| self.expr(value)).collect();
                self.alternatives(arms, |walk, arm| {
                    walk.arm(arm, &values);
                    ends_in_return(arm.block.statements)
                });
            }
            StmtKind::Assembly(_) => self.assembly(),
            StmtKind::Placeholder => self.trace.placeholder(),
            StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue => {}
        }
    }

    fn declaration(&mut self, locals: &[Option<LocalId>], value: Option<&Expr<'a>>) {
        let value = value.map(|value| self.expr(value));
        for (index, &local) in locals.iter().enumerate() {
            match (local, &value) {
                (None, _) => {}
                (Some(id), None) => self.declare_zero(id),
                (Some(id), Some(value)) if locals.len() == 1 => self.declare(id, value.clone()),
                (Some(id), Some(value)) => self.declare(id, value.part(&[Step::Field(index)])),
            }
        }
    }

    /// Assembly may read any variable, and make it point anywhere.
    fn assembly(&mut self) {
        let mut all = References::default();
        for variable in self.variables.values_mut() {
            all.add(variable.value.clone());
            all.add(variable.binding.clone().unwrap_or_default());
            variable.value.add(References::to(Origin::Unknown));
        }
        self.trace.read(&all, Read::Value);
        self.trace.effect();
    }

    fn arm(&mut self, arm: &Arm<'a>, values: &[References]) {
        for (pattern, value) in arm.patterns.iter().zip(values) {
            self.pattern(pattern, value);
        }
        self.statements(arm.block.statements);
    }

    fn pattern(&mut self, pattern: &Pattern<'a>, value: &References) {
        match *pattern {
            Pattern::Any => {}
            Pattern::Word(_) => self.trace.read(value, Read::Value),
            Pattern::Bind(id) => {
                let local = self.locals[id.index()];
                let is_copied = value
                    .iter()
                    .any(|it| self.trace.source_of(it.origin) == Some(Source::Payload));
                let is_from_state = is_copied && self.can_write_state;
                let value = self.loaded(value.clone(), local.ty);
                let binding = Some(self.temporary(local.syntax.span, Source::Binding));
                self.variables.insert(
                    id,
                    Variable {
                        value,
                        binding,
                        is_from_state,
                        depth: self.depth,
                    },
                );
            }
            Pattern::Variant { fields, .. } => {
                for (index, field) in fields.iter().enumerate() {
                    self.pattern(field, &value.part(&[Step::Field(index)]));
                }
            }
        }
    }

    /// Walks an expression whose value is used whole.
    pub(super) fn consume(&mut self, expr: &Expr<'a>) {
        let value = self.expr(expr);
        self.trace.read(&value, Read::Whole);
    }

    /// Walks an expression whose value is not used.
    fn discard(&mut self, expr: &Expr<'a>) {
        let start = self.trace.tick();
        match expr.kind {
            ExprKind::CompoundAssign { target, value, .. } => {
                self.consume(value);
                self.assign(expr, target, &References::default(), start);
            }
            ExprKind::Step { target, .. } | ExprKind::Delete(target) => {
                self.assign(expr, target, &References::default(), start);
            }
            ExprKind::Call { callee, arguments } => _ = self.call(expr, callee, arguments, false),
            _ => _ = self.expr(expr),
        }
    }

    pub(super) fn expr(&mut self, expr: &Expr<'a>) -> References {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &Expr<'a>) -> References {
        match expr.kind {
            ExprKind::Local(id) => {
                let Some(variable) = self.variables.get(&id) else {
                    return References::to(Origin::Unknown);
                };
                if let Some(binding) = &variable.binding {
                    // Where there is no original to update, to be read is all that the variable is for.
                    self.trace.read(
                        binding,
                        if variable.is_from_state {
                            Read::Value
                        } else {
                            Read::Whole
                        },
                    );
                }
                variable.value.clone()
            }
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
                let length = self.expr(object).part(&[Step::Length]);
                self.loaded(length, expr.ty)
            }
            ExprKind::Slice { base, start, end } => {
                let array = self.expr(base);
                for bound in [start, end].into_iter().flatten() {
                    self.consume(bound);
                }
                array
            }
            ExprKind::Convert(inner) => {
                let value = self.expr(inner);
                self.converted(value, expr.span, inner.ty, expr.ty)
            }
            ExprKind::Tuple(components) => self.fields(components.iter().flatten().copied()),
            ExprKind::Variant { fields, .. } => self.fields(fields.values),
            ExprKind::Struct(fields) => {
                let mut object = self.fields(fields.values);
                object.add(self.temporary(expr.span, Source::Allocation));
                object
            }
            ExprKind::Array(elements) => {
                let mut array = self.temporary(expr.span, Source::Allocation);
                for element in elements {
                    array.add(self.expr(element).held_at(&[Step::Element]));
                }
                array
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.consume(condition);
                let mut value = self.conditionally(|walk| walk.expr(then));
                value.add(self.conditionally(|walk| walk.expr(otherwise)));
                value
            }
            ExprKind::Then { first, value } => {
                self.discard(first);
                self.expr(value)
            }
            ExprKind::Let {
                temporary,
                value,
                body,
            } => {
                let value = self.expr(value);
                self.held.insert(temporary, value);
                self.expr(body)
            }
            ExprKind::Temporary(id) => self.held.get(&id).cloned().unwrap_or_default(),
            ExprKind::Assign { target, value } => {
                let start = self.trace.tick();
                let value = self.expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::Update {
                temporary,
                target,
                value,
            } => {
                let start = self.trace.tick();
                let old = self.expr(target);
                self.held.insert(temporary, old);
                let value = self.expr(value);
                self.assign(expr, target, &value, start);
                value.named()
            }
            ExprKind::CompoundAssign { target, .. }
            | ExprKind::Step { target, .. }
            | ExprKind::Delete(target) => {
                // The value is used. For a variable that is reason enough to change it, but not for an object.
                self.expr(target);
                self.discard(expr);
                if let ExprKind::Local(_) = target.kind {
                    self.expr(target);
                }
                References::default()
            }
            ExprKind::Call { callee, arguments } => self.call(expr, callee, arguments, true),
            _ => self.opaque(expr),
        }
    }

    /// Walks an expression that uses its operands whole, and gives a new value.
    pub(super) fn opaque(&mut self, expr: &Expr<'a>) -> References {
        expr.each_operand(&mut |operand| self.consume(operand));
        if !may_refer(expr.ty) {
            return References::default();
        }
        let is_copy = matches!(
            expr.kind,
            ExprKind::ConstData { .. }
                | ExprKind::Call {
                    callee: Callee::External { .. } | Callee::Library { .. },
                    ..
                }
        );
        self.temporary(
            expr.span,
            if is_copy {
                Source::Conversion
            } else {
                Source::Allocation
            },
        )
    }

    fn fields<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr<'a>>) -> References
    where
        'a: 'e,
    {
        let mut whole = References::default();
        for (index, value) in values.into_iter().enumerate() {
            whole.add(self.expr(value).held_at(&[Step::Field(index)]));
        }
        whole
    }

    /// Walks the operands of a place. If it is a part of an object in memory, gives that object and the step to it.
    fn container_of(&mut self, place: &Expr<'a>) -> Option<(References, Step)> {
        match place.kind {
            ExprKind::Field { object, index } if is_in_memory(object.ty) => {
                Some((self.expr(object), Step::Field(index as usize)))
            }
            ExprKind::Index { base, index } if is_in_memory(base.ty) => {
                let array = self.expr(base);
                self.consume(index);
                Some((array, Step::Element))
            }
            _ => {
                place.each_operand(&mut |operand| self.consume(operand));
                None
            }
        }
    }

    /// `place` is `None` outside memory, from where a data enum is read by copying.
    fn value_at(&mut self, expr: &Expr<'a>, place: Option<References>) -> References {
        match place {
            Some(place) => self.loaded(place, expr.ty),
            None if matches!(*expr.ty, TyKind::Data(_)) => {
                self.temporary(expr.span, Source::Payload)
            }
            // A constant string is made anew for each use.
            None if may_refer(expr.ty) => self.temporary(expr.span, Source::Conversion),
            None => References::default(),
        }
    }

    /// The value of type `ty` at a place in memory.
    fn loaded(&mut self, place: References, ty: Ty<'a>) -> References {
        if may_refer(ty) {
            return place;
        }
        self.trace.read(&place, Read::Value);
        References::default()
    }

    fn converted(&mut self, value: References, span: Span, from: Ty<'a>, to: Ty<'a>) -> References {
        if let (TyKind::Tuple(sources), TyKind::Tuple(targets)) = (*from, *to) {
            let mut tuple = References::default();
            for (index, (&from, &to)) in sources
                .iter()
                .flatten()
                .zip(targets.iter().flatten())
                .enumerate()
            {
                let path = [Step::Field(index)];
                tuple.add(
                    self.converted(value.part(&path), span, from, to)
                        .held_at(&path),
                );
            }
            return tuple;
        }
        match (from.location(), to.location()) {
            (Some(Location::Slice), Some(Location::Memory)) => {
                let elements = value.part(&[Step::Element]);
                self.trace.read(&elements, Read::Whole);
                let mut copy = self.temporary(span, Source::SliceConversion);
                copy.add(elements.held_at(&[Step::Element]));
                copy
            }
            (Some(_), Some(Location::Slice)) if !is_in_memory(from) => {
                self.temporary(span, Source::View)
            }
            (Some(_), Some(Location::Memory)) if !is_in_memory(from) => {
                self.temporary(span, Source::Conversion)
            }
            (None, _) if is_in_memory(to) => self.temporary(span, Source::Allocation),
            _ => self.loaded(value, to),
        }
    }

    /// Assigns to `target`, which is a place of `assignment`. That began to compute `value` at the time `start`.
    fn assign(
        &mut self,
        assignment: &Expr<'a>,
        target: &Expr<'a>,
        value: &References,
        start: usize,
    ) {
        // The assignment may be a dry run, which is there to revert. That is unlikely where the original could change.
        let may_revert = !self.is_unchecked && has_checked_arithmetic(assignment);
        let fate = if may_revert && !self.can_write_state {
            Fate::Doubtful
        } else {
            Fate::Unread
        };
        let writer = Writer {
            span: assignment.span,
            fate,
            is_next: self.analysis.is_next(assignment.span),
        };
        match target.kind {
            ExprKind::Tuple(components) => {
                for (index, component) in components.iter().enumerate() {
                    if let Some(component) = component {
                        self.assign(
                            assignment,
                            component,
                            &value.part(&[Step::Field(index)]),
                            start,
                        );
                    }
                }
            }
            ExprKind::Local(id) => {
                let value = self.for_variable(id, value.clone());
                let variable = self.variables.entry(id).or_default();
                if variable.depth == self.depth {
                    variable.value = value;
                } else {
                    variable.value.add(value);
                }
                if let Some(binding) = &variable.binding {
                    self.trace.write(binding, &[], writer);
                }
            }
            _ => match self.container_of(target) {
                Some((container, step)) => {
                    if may_revert {
                        self.trace.check();
                    }
                    self.trace.forget_reads(&container.part(&[step]), start);
                    self.trace.write(&container, &[step], writer);
                    self.trace.store(value, &container);
                }
                None => {
                    self.trace.read(value, Read::Whole);
                    self.trace.effect();
                    if may_refer(target.ty) || target.ty.location().is_some() {
                        self.trace.write_back();
                    }
                }
            },
        }
    }
}
