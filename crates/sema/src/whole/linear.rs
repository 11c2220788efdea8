//! Makes sure that each linear value is used exactly once on every path that returns.
//!
//! The walk follows which variables hold a value. A fault travels with its path and counts only if that returns.
//! A loop must end each round as it began, so one pass through it is enough.

use std::collections::BTreeSet;

use ferrosol_source::{Phase, Span};
use ferrosol_syntax::ast::BinaryOp;
use rustc_hash::FxHashSet;

use crate::hir::{
    Block, Body, Builtin, Callee, Expr, ExprKind, FunctionId, FunctionRef, LocalId, Pattern, Program, Stmt, StmtKind,
};
use crate::report::Reporter;
use crate::ty::Ty;

type Fault = (Span, u16, String);

#[derive(Clone, Default)]
struct Path {
    live: BTreeSet<LocalId>,
    faults: BTreeSet<Fault>,
}

struct Walk<'w, 'a> {
    program: &'w Program<'a>,
    reverting: &'w FxHashSet<FunctionId>,
    body: &'w Body<'a>,
    results: Vec<LocalId>,
    /// `None` where control cannot be.
    path: Option<Path>,
    /// For each open loop, the paths at its `break`s and at its `continue`s.
    jumps: Vec<[Vec<Path>; 2]>,
    found: BTreeSet<Fault>,
}

/// `reverting` are the functions that never return.
pub(super) fn check(program: &Program, reverting: &FxHashSet<FunctionId>, report: &mut Reporter) {
    let declarations = &program.declarations;
    if !declarations.enums.iter().any(|it| it.syntax.is_linear)
        && !declarations.value_types.iter().any(|it| it.syntax.is_linear)
    {
        return;
    }
    for (function, body) in
        declarations.functions.iter().zip(&program.bodies).filter_map(|(it, body)| Some((it, body.as_ref()?)))
    {
        let count = function.parameters.len();
        let results = (count..count + function.returns.len()).map(LocalId::new).collect();
        let mut walk = Walk {
            program,
            reverting,
            body,
            results,
            path: Some(Path::default()),
            jumps: Vec::new(),
            found: BTreeSet::new(),
        };
        (0..count).for_each(|index| walk.give(LocalId::new(index), body.block.span));
        let arguments = body
            .modifiers
            .iter()
            .flat_map(|call| call.arguments)
            .chain(body.base_calls.iter().flat_map(|call| call.arguments));
        arguments.for_each(|argument| walk.expr(argument));
        walk.block(&body.block);
        walk.results.clone().into_iter().for_each(|id| walk.take(id, body.locals[id].syntax.span));
        walk.leave();
        walk.found
            .into_iter()
            .for_each(|(span, code, message)| _ = report.type_error(code, span, message).during(Phase::ControlFlow));
    }
}

impl<'a> Walk<'_, 'a> {
    fn is_linear(&self, ty: Ty<'a>) -> bool {
        ty.components()
            .into_iter()
            .flatten()
            .any(|part| if part == ty { self.program.declarations.is_linear(ty) } else { self.is_linear(part) })
    }

    fn name(&self, id: LocalId) -> String {
        let local = self.body.locals[id];
        format!(
            "`{}`",
            local.syntax.name.map_or_else(|| self.program.declarations.show(local.ty), |name| name.text.to_owned())
        )
    }

    fn fault(&mut self, span: Span, code: u16, message: String) {
        self.path.as_mut().map(|path| path.faults.insert((span, code, message)));
    }

    fn give(&mut self, id: LocalId, span: Span) {
        if self.is_linear(self.body.locals[id].ty) && self.path.as_mut().is_some_and(|path| !path.live.insert(id)) {
            self.fault(
                span,
                21103,
                format!("{} still holds a linear value. Use that before assigning another.", self.name(id)),
            );
        }
    }

    fn take(&mut self, id: LocalId, span: Span) {
        if self.is_linear(self.body.locals[id].ty) && self.path.as_mut().is_some_and(|path| !path.live.remove(&id)) {
            self.fault(
                span,
                21102,
                format!(
                    "{} holds no value here: it has been moved, or was never assigned. Assign it first.",
                    self.name(id)
                ),
            );
        }
    }

    fn discard(&mut self, ty: Ty<'a>, span: Span) {
        if self.is_linear(ty) {
            self.fault(
                span,
                21104,
                "This drops a linear value. Give it a name, and pass it to a function that takes it.".to_owned(),
            );
        }
    }

    fn end_lives(&mut self, locals: impl IntoIterator<Item = LocalId>) {
        for id in locals {
            if self.path.as_mut().is_some_and(|path| path.live.remove(&id)) {
                let message =
                    format!("{} is linear, and some path leaves it unused. Pass it on or return it.", self.name(id));
                self.fault(self.body.locals[id].syntax.span, 21105, message);
            }
        }
    }

    fn leave(&mut self) {
        self.end_lives(self.body.locals.indices());
        self.found.extend(self.path.take().into_iter().flat_map(|path| path.faults));
    }

    /// Lets another path meet the current one.
    fn meet(&mut self, other: Option<Path>, span: Span) {
        let (Some(own), Some(other)) = (&mut self.path, &other) else {
            self.path = self.path.take().or(other);
            return;
        };
        let differing = own.live.symmetric_difference(&other.live).next().copied();
        own.live.extend(&other.live);
        own.faults.extend(other.faults.iter().cloned());
        if let Some(id) = differing {
            self.fault(
                span,
                21106,
                format!(
                    "{} holds a value on some ways through this and not on others. Use it on all, or on none.",
                    self.name(id)
                ),
            );
        }
    }

    fn either<T>(&mut self, span: Span, ways: impl IntoIterator<Item = T>, mut walk: impl FnMut(&mut Self, T)) {
        let (start, mut end) = (self.path.take(), None);
        for way in ways {
            self.path = start.clone();
            walk(self, way);
            self.meet(end, span);
            end = self.path.take();
        }
        self.path = end;
    }

    /// `test` runs before the body, or if `tests_first` is false after it.
    fn repeat(
        &mut self,
        span: Span,
        tests_first: bool,
        test: Option<&Expr<'a>>,
        body: &Stmt<'a>,
        step: Option<&Expr<'a>>,
    ) {
        let start = self.path.as_ref().map(|path| Path { live: path.live.clone(), faults: BTreeSet::new() });
        let run_test = |walk: &mut Self| {
            let test = test?;
            walk.expr(test);
            walk.path.clone().filter(|_| !matches!(test.kind, ExprKind::Word(word) if !word.is_zero()))
        };
        let before = self.path.as_ref().map(|path| path.faults.clone()).unwrap_or_default();
        let mut after = tests_first.then(|| run_test(self)).flatten();
        self.jumps.push(Default::default());
        self.statement(body);
        let [broken, continued] = self.jumps.pop().unwrap_or_default();
        continued.into_iter().for_each(|path| self.meet(Some(path), span));
        step.inspect(|step| self.dropped(step));
        if !tests_first {
            after = run_test(self);
        }
        self.meet(start, span);
        self.found.extend(
            std::mem::replace(&mut self.path, after)
                .into_iter()
                .flat_map(|path| path.faults)
                .filter(|fault| !before.contains(fault)),
        );
        broken.into_iter().for_each(|path| self.meet(Some(path), span));
    }

    fn block(&mut self, block: &Block<'a>) {
        block.statements.iter().for_each(|statement| self.statement(statement));
        block.statements.iter().for_each(|statement| self.end_declaration(statement));
    }

    fn end_declaration(&mut self, statement: &Stmt<'a>) {
        if let StmtKind::Declare { locals, .. } = statement.kind {
            self.end_lives(locals.iter().flatten().copied());
        }
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => self.block(block),
            StmtKind::Declare { locals, value: Some(value) } => {
                self.expr(value);
                for (local, ty) in locals.iter().zip(value.ty.components().into_iter().flatten()) {
                    match *local {
                        Some(id) => self.give(id, span),
                        None => self.discard(ty, span),
                    }
                }
            }
            StmtKind::Expr(expr) => self.dropped(expr),
            StmtKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.either(span, [Some(then), otherwise], |walk, arm| {
                    arm.into_iter().for_each(|arm| walk.statement(arm))
                });
            }
            StmtKind::Loop { init, condition, step, body } => {
                init.inspect(|init| self.statement(init));
                self.repeat(span, true, condition, body, step);
                init.inspect(|init| self.end_declaration(init));
            }
            StmtKind::DoWhile { body, condition } => self.repeat(span, false, Some(condition), body, None),
            StmtKind::Break | StmtKind::Continue => {
                let is_continue = matches!(statement.kind, StmtKind::Continue);
                self.jumps
                    .last_mut()
                    .into_iter()
                    .for_each(|jumps| jumps[usize::from(is_continue)].extend(self.path.take()));
            }
            StmtKind::Return(value) => {
                value.inspect(|value| self.expr(value));
                self.leave();
            }
            StmtKind::Emit { arguments, .. } => arguments.values.iter().for_each(|value| self.expr(value)),
            StmtKind::Revert { .. } => self.path = None,
            StmtKind::Try { call, clauses } => {
                self.expr(call);
                self.either(span, clauses, |walk, clause| walk.block(&clause.block));
            }
            StmtKind::Match { values, arms } => {
                values.iter().for_each(|value| self.expr(value));
                self.either(span, arms, |walk, arm| {
                    arm.patterns
                        .iter()
                        .zip(values)
                        .for_each(|(pattern, value)| walk.pattern(pattern, value.ty, arm.span));
                    walk.block(&arm.block);
                    walk.end_lives(arm.patterns.iter().flat_map(Pattern::locals));
                });
            }
            StmtKind::Declare { value: None, .. } | StmtKind::Assembly(_) | StmtKind::Placeholder => {}
        }
    }

    fn pattern(&mut self, pattern: &Pattern<'a>, ty: Ty<'a>, span: Span) {
        match *pattern {
            Pattern::Any | Pattern::Word(_) => self.discard(ty, span),
            Pattern::Bind(id) => self.give(id, span),
            Pattern::Variant { tag, fields } => {
                fields
                    .iter()
                    .zip(self.program.declarations.variant_fields(ty, tag.into()))
                    .for_each(|(field, ty)| self.pattern(field, ty, span));
            }
        }
    }

    /// An expression whose value is not used.
    fn dropped(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Assign { target, value } | ExprKind::Update { target, value, .. } => {
                matches!(expr.kind, ExprKind::Update { .. }).then(|| self.expr(target));
                self.expr(value);
                self.assign(target, value.ty);
            }
            _ => {
                self.expr(expr);
                self.discard(expr.ty, expr.span);
            }
        }
    }

    fn assign(&mut self, target: &Expr<'a>, ty: Ty<'a>) {
        match target.kind {
            ExprKind::Local(id) => self.give(id, target.span),
            ExprKind::Tuple(components) => {
                for (component, ty) in components.iter().zip(ty.components().into_iter().flatten()) {
                    match component {
                        Some(component) => self.assign(component, ty),
                        None => self.discard(ty, target.span),
                    }
                }
            }
            _ => self.expr(target),
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Local(id) => self.take(id, expr.span),
            ExprKind::Assign { .. } | ExprKind::Update { .. } => {
                self.dropped(expr);
                if self.is_linear(expr.ty) {
                    self.fault(expr.span, 21102, "The variable keeps this linear value, so the assignment has none to give. Make it a statement.".to_owned());
                }
            }
            ExprKind::Inert(operands) => operands.iter().for_each(|operand| self.dropped(operand)),
            ExprKind::Then { first, value: second } | ExprKind::Let { value: first, body: second, .. } => {
                self.dropped(first);
                self.expr(second);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.expr(condition);
                self.either(expr.span, [then, otherwise], Self::expr);
            }
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
                self.expr(left);
                self.either(expr.span, [Some(right), None], |walk, way| way.into_iter().for_each(|way| walk.expr(way)));
            }
            _ => expr.each_operand(&mut |operand| self.expr(operand)),
        }
        let ExprKind::Call { callee, arguments } = expr.kind else { return };
        let ends = match *callee {
            Callee::Builtin(Builtin::Revert | Builtin::SelfDestruct) => true,
            Callee::Builtin(Builtin::Assert | Builtin::Require) => {
                matches!(arguments.values[0].kind, ExprKind::Word(word) if word.is_zero())
            }
            Callee::Internal(FunctionRef::Static(id)) | Callee::Generic(id, _) => self.reverting.contains(&id),
            _ => false,
        };
        self.path = self.path.take().filter(|_| !ends);
    }
}
