//! Follows which variables hold a linear value.
//!
//! A fault travels with its path, and counts only if that path returns. Where the path can halt, the faults that use a
//! value which is not there count too. A loop must end each iteration as it began, so one pass through it is enough.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol_source::{ErrorCode, Span, code, with_stack};
use ferrosol_syntax::ast::BinaryOp;
use oxc_index::IndexSlice;

use super::exits::{Exits, assembly_can_halt, assembly_never_returns};
use super::{Fault, confinement, holds_linear};
use crate::hir::{
    Block, Body, Expr, ExprKind, FunctionId, Local, LocalId, Pattern, Program, Stmt, StmtKind,
};
use crate::ty::Ty;

const USE_WITHOUT_VALUE: ErrorCode = code::LINEAR_USE_AFTER_MOVE;
const PATHS_DIFFER: ErrorCode = code::LINEAR_PATHS_DIFFER;

#[derive(Clone, Default)]
struct Path {
    live: BTreeSet<LocalId>,
    /// The live variables that hold no value on some of the ways here, each with the fault that says so.
    doubtful: BTreeMap<LocalId, Fault>,
    faults: BTreeSet<Fault>,
    /// The faults that may have used a value twice, or one that was never made.
    reuses: BTreeSet<Fault>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub faults: BTreeSet<Fault>,
    pub can_halt: bool,
}

pub(super) struct Walk<'w, 'a> {
    program: &'w Program<'a>,
    exits: &'w Exits<'w, 'a>,
    locals: &'w IndexSlice<LocalId, [Local<'a>]>,
    /// `None` where control cannot be.
    path: Option<Path>,
    /// For each open loop, the paths at its `break`s and at its `continue`s.
    jumps: Vec<[Vec<Path>; 2]>,
    /// How many places that can halt have been walked.
    halt_count: usize,
    /// Whether operands are being walked from right to left.
    is_reversed: bool,
    outcome: Outcome,
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(program: &'w Program<'a>, exits: &'w Exits<'w, 'a>, locals: &'w [Local<'a>]) -> Self {
        let locals = IndexSlice::from_slice(locals);
        Walk {
            program,
            exits,
            locals,
            path: Some(Path::default()),
            jumps: Vec::new(),
            halt_count: 0,
            is_reversed: false,
            outcome: Outcome::default(),
        }
    }

    pub(super) fn function(
        program: &'w Program<'a>,
        exits: &'w Exits<'w, 'a>,
        id: FunctionId,
        body: &Body<'a>,
    ) -> Outcome {
        let function = &program.declarations.functions[id];
        let mut walk = Walk::new(program, exits, body.locals.as_raw_slice());
        let parameter_count = function.parameters.len();
        for index in 0..parameter_count {
            walk.give(LocalId::new(index), body.block.span);
        }
        walk.header(body);
        walk.block(&body.block);
        for result in (parameter_count..parameter_count + function.returns.len()).map(LocalId::new)
        {
            walk.take(result, body.locals[result].syntax.span);
        }
        walk.leave();
        walk.outcome
    }

    /// The faults of an initializer, or of an argument in an inheritance list.
    pub(super) fn outside_functions(
        program: &'w Program<'a>,
        exits: &'w Exits<'w, 'a>,
        expr: &Expr<'a>,
    ) -> BTreeSet<Fault> {
        let mut walk = Walk::new(program, exits, &[]);
        walk.expr(expr);
        walk.leave();
        walk.outcome.faults
    }

    /// Only a constructor can have both linear parameters and modifiers. It must pass them on before a modifier runs.
    fn header(&mut self, body: &Body<'a>) {
        for argument in body.base_calls.iter().flat_map(|call| call.arguments) {
            self.expr(argument);
        }
        // The constructors of the bases run next, and some derived contract may add one that halts.
        self.confirm_reuses();
        for call in body.modifiers {
            for argument in call.arguments {
                self.expr(argument);
            }
            if let Some(&id) = self.path.as_ref().and_then(|path| path.live.first()) {
                let message = format!(
                    "A modifier may skip or repeat a body, so {} cannot pass through one. Call a function in the modifier's place.",
                    self.name(id)
                );
                self.outcome
                    .faults
                    .insert((call.span, code::LINEAR_WITH_MODIFIER, message));
            }
            if self.exits.can_halt(call.modifier) {
                self.halt();
            }
        }
    }

    fn halt(&mut self) {
        self.outcome.can_halt = true;
        self.halt_count += 1;
        self.confirm_reuses();
    }

    fn confirm_reuses(&mut self) {
        if let Some(path) = &self.path {
            self.outcome.faults.extend(path.reuses.iter().cloned());
        }
    }

    fn is_linear(&self, ty: Ty<'a>) -> bool {
        holds_linear(&self.program.declarations, ty)
    }

    fn name(&self, id: LocalId) -> String {
        let local = self.locals[id];
        format!(
            "`{}`",
            local.syntax.name.map_or_else(
                || self.program.declarations.show(local.ty),
                |name| name.text.to_owned()
            )
        )
    }

    fn fault(&mut self, span: Span, code: ErrorCode, message: String) {
        let Some(path) = &mut self.path else { return };
        if code == USE_WITHOUT_VALUE {
            path.reuses.insert((span, code, message.clone()));
        }
        path.faults.insert((span, code, message));
    }

    fn give(&mut self, id: LocalId, span: Span) {
        if let Some(path) = &mut self.path {
            path.doubtful.remove(&id);
        }
        if self.is_linear(self.locals[id].ty)
            && self.path.as_mut().is_some_and(|path| !path.live.insert(id))
        {
            self.fault(
                span,
                code::LINEAR_OVERWRITTEN,
                format!(
                    "{} still holds a linear value. Use that before assigning another.",
                    self.name(id)
                ),
            );
        }
    }

    fn take(&mut self, id: LocalId, span: Span) {
        if let Some(path) = &mut self.path {
            path.reuses.extend(path.doubtful.remove(&id));
        }
        if self.is_linear(self.locals[id].ty)
            && self
                .path
                .as_mut()
                .is_some_and(|path| !path.live.remove(&id))
        {
            self.fault(
                span,
                USE_WITHOUT_VALUE,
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
                code::LINEAR_DROPPED,
                "This drops a linear value. Give it a name, and pass it to a function that takes it.".to_owned(),
            );
        }
    }

    fn end_lives(&mut self, locals: impl IntoIterator<Item = LocalId>) {
        for id in locals {
            if self.path.as_mut().is_some_and(|path| path.live.remove(&id)) {
                let message = format!(
                    "{} is linear, and some path leaves it unused. Pass it on or return it.",
                    self.name(id)
                );
                self.fault(self.locals[id].syntax.span, code::LINEAR_UNUSED, message);
            }
        }
    }

    fn leave(&mut self) {
        self.end_lives(self.locals.indices());
        self.outcome
            .faults
            .extend(self.path.take().into_iter().flat_map(|path| path.faults));
    }

    /// Lets another path meet the current one.
    fn meet(&mut self, other: Option<Path>, span: Span) {
        let (mut own, other) = match (self.path.take(), other) {
            (Some(own), Some(other)) => (own, other),
            (own, other) => {
                self.path = own.or(other);
                return;
            }
        };
        let differing: Vec<LocalId> = own
            .live
            .symmetric_difference(&other.live)
            .copied()
            .collect();
        own.live.extend(other.live);
        own.doubtful.extend(other.doubtful);
        own.faults.extend(other.faults);
        own.reuses.extend(other.reuses);
        if let Some(&first) = differing.first() {
            let message = format!(
                "{} holds a value on some ways through this and not on others. Use it on all, or on none.",
                self.name(first)
            );
            let fault = (span, PATHS_DIFFER, message);
            own.doubtful
                .extend(differing.iter().map(|&id| (id, fault.clone())));
            own.faults.insert(fault);
        }
        self.path = Some(own);
    }

    fn either<T>(
        &mut self,
        span: Span,
        ways: impl IntoIterator<Item = T>,
        mut walk: impl FnMut(&mut Self, T),
    ) {
        let start = self.path.take();
        let mut end = None;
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
        let start = self.path.as_ref().map(|path| Path {
            live: path.live.clone(),
            ..Path::default()
        });
        let run_test = |walk: &mut Self| {
            let test = test?;
            walk.expr(test);
            walk.path
                .clone()
                .filter(|_| !matches!(test.kind, ExprKind::Word(word) if !word.is_zero()))
        };
        let before = self.path.clone().unwrap_or_default();
        let mut after = tests_first.then(|| run_test(self)).flatten();
        self.jumps.push(Default::default());
        self.statement(body);
        let [broken, continued] = self.jumps.pop().unwrap_or_default();
        for path in continued {
            self.meet(Some(path), span);
        }
        step.inspect(|step| self.dropped(step));
        if !tests_first {
            after = run_test(self);
        }
        self.meet(start, span);
        if let Some(repeating) = std::mem::replace(&mut self.path, after) {
            self.outcome
                .faults
                .extend(repeating.faults.difference(&before.faults).cloned());
            self.outcome
                .faults
                .extend(repeating.reuses.difference(&before.reuses).cloned());
        }
        for path in broken {
            self.meet(Some(path), span);
        }
    }

    fn block(&mut self, block: &Block<'a>) {
        for statement in block.statements.iter() {
            self.statement(statement);
        }
        for statement in block.statements.iter() {
            self.end_declaration(statement);
        }
    }

    fn end_declaration(&mut self, statement: &Stmt<'a>) {
        if let StmtKind::Declare { locals, .. } = statement.kind {
            self.end_lives(locals.iter().flatten().copied());
        }
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &Stmt<'a>) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => self.block(block),
            StmtKind::Declare {
                locals,
                value: Some(value),
            } => {
                self.expr(value);
                for (local, ty) in locals
                    .iter()
                    .zip(value.ty.components().into_iter().flatten())
                {
                    match *local {
                        Some(id) => self.give(id, span),
                        None => self.discard(ty, span),
                    }
                }
            }
            StmtKind::Expr(expr) => self.dropped(expr),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.expr(condition);
                self.either(span, [Some(then), otherwise], |walk, arm| {
                    for arm in arm {
                        walk.statement(arm);
                    }
                });
            }
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => {
                init.inspect(|init| self.statement(init));
                self.repeat(span, true, condition, body, step);
                init.inspect(|init| self.end_declaration(init));
            }
            StmtKind::DoWhile { body, condition } => {
                self.repeat(span, false, Some(condition), body, None)
            }
            StmtKind::Break | StmtKind::Continue => {
                let is_continue = matches!(statement.kind, StmtKind::Continue);
                for jumps in self.jumps.last_mut() {
                    jumps[usize::from(is_continue)].extend(self.path.take());
                }
            }
            StmtKind::Return(value) => {
                value.inspect(|value| self.expr(value));
                self.leave();
            }
            StmtKind::Emit { arguments, .. } => self.encoded(arguments.values),
            StmtKind::Revert { arguments, .. } => {
                self.encoded(arguments.values);
                self.path = None;
            }
            StmtKind::Try { call, clauses } => {
                self.expr(call);
                self.either(span, clauses, |walk, clause| walk.block(&clause.block));
            }
            StmtKind::Match { values, arms } => {
                for value in values.iter() {
                    self.expr(value);
                }
                self.either(span, arms, |walk, arm| {
                    for (pattern, value) in arm.patterns.iter().zip(values) {
                        walk.pattern(pattern, value.ty, arm.span);
                    }
                    walk.block(&arm.block);
                    walk.end_lives(arm.patterns.iter().flat_map(Pattern::locals));
                });
            }
            StmtKind::Assembly(assembly) => {
                if assembly_can_halt(&assembly.code) {
                    self.halt();
                }
                if assembly_never_returns(assembly.code.statements) {
                    self.path = None;
                }
            }
            // The body that runs here may halt.
            StmtKind::Placeholder => self.confirm_reuses(),
            StmtKind::Declare { value: None, .. } => {}
        }
    }

    fn encoded(&mut self, values: &[Expr<'a>]) {
        for value in values {
            self.expr(value);
            if self.is_linear(value.ty) {
                self.outcome.faults.insert(confinement::fault(value.span));
            }
        }
    }

    fn pattern(&mut self, pattern: &Pattern<'a>, ty: Ty<'a>, span: Span) {
        match *pattern {
            Pattern::Any | Pattern::Word(_) => self.discard(ty, span),
            Pattern::Bind(id) => self.give(id, span),
            Pattern::Variant { tag, fields } => {
                for (field, field_type) in fields
                    .iter()
                    .zip(self.program.declarations.variant_fields(ty, tag.into()))
                {
                    if self.is_linear(field_type) && !self.is_linear(ty) {
                        self.outcome.faults.insert(confinement::fault(span));
                    }
                    self.pattern(field, field_type, span);
                }
            }
        }
    }

    /// An expression whose value is not used.
    fn dropped(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Assign { target, value } => {
                self.expr(value);
                self.locate(target);
                self.assign(target, value.ty);
            }
            ExprKind::Update { target, value, .. } => {
                self.expr(target);
                self.expr(value);
                self.assign(target, value.ty);
            }
            _ => {
                self.expr(expr);
                self.discard(expr.ty, expr.span);
            }
        }
    }

    /// Evaluates the operands of the places in `target`. All of them run before anything is stored.
    fn locate(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Local(_) => {}
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.locate(component);
                }
            }
            _ => self.expr(target),
        }
    }

    fn assign(&mut self, target: &Expr<'a>, ty: Ty<'a>) {
        match target.kind {
            ExprKind::Local(id) => self.give(id, target.span),
            ExprKind::Tuple(components) => {
                for (component, ty) in components.iter().zip(ty.components().into_iter().flatten())
                {
                    match component {
                        Some(component) => self.assign(component, ty),
                        None => self.discard(ty, target.span),
                    }
                }
            }
            _ => {}
        }
    }

    /// Operands do not always run from left to right. That matters if one halts, so then both orders are walked.
    fn operands(&mut self, expr: &Expr<'a>) {
        let mut operands = Vec::new();
        expr.each_operand(&mut |operand| operands.push(operand));
        if self.is_reversed {
            operands.reverse();
        }
        let start = self.path.clone();
        let earlier_halts = self.halt_count;
        for operand in &operands {
            self.expr(operand);
        }
        if operands.len() > 1 && self.halt_count > earlier_halts && !self.is_reversed {
            let end = std::mem::replace(&mut self.path, start);
            self.is_reversed = true;
            self.operands(expr);
            self.is_reversed = false;
            self.path = end;
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &Expr<'a>) {
        self.outcome
            .faults
            .extend(confinement::check(&self.program.declarations, expr));
        match expr.kind {
            ExprKind::Local(id) => self.take(id, expr.span),
            ExprKind::Assign { .. } | ExprKind::Update { .. } => {
                self.dropped(expr);
                if self.is_linear(expr.ty) {
                    self.fault(expr.span, USE_WITHOUT_VALUE, "The variable keeps this linear value, so the assignment has none to give. Make it a statement.".to_owned());
                }
            }
            ExprKind::ZeroSized(operands) => {
                for operand in operands.iter() {
                    self.dropped(operand);
                }
            }
            ExprKind::Then {
                first,
                value: second,
            }
            | ExprKind::Let {
                value: first,
                body: second,
                ..
            } => {
                self.dropped(first);
                self.expr(second);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.expr(condition);
                self.either(expr.span, [then, otherwise], Self::expr);
            }
            ExprKind::Binary {
                op: BinaryOp::And | BinaryOp::Or,
                left,
                right,
            } => {
                self.expr(left);
                self.either(expr.span, [Some(right), None], |walk, way| {
                    way.into_iter().for_each(|way| walk.expr(way))
                });
            }
            _ => self.operands(expr),
        }
        let ExprKind::Call { callee, arguments } = expr.kind else {
            return;
        };
        if self.exits.call_can_halt(callee) {
            self.halt();
        }
        if self.exits.never_returns(
            callee,
            arguments.values.first().map(|argument| argument.kind),
        ) {
            self.path = None;
        }
    }
}
