//! Follows control through each function and its modifiers, to find pointers that are used before
//! they are assigned, results that are never given, and code that cannot run.
//!
//! The walk is over the tree. A variable only ever goes from unassigned to assigned, so one pass
//! through a loop's body sees all that later rounds could.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::BinaryOp;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::hir::yul::{self, Place, SolidityRef};
use crate::hir::{
    Block, Body, Builtin, Callee, Expr, ExprKind, FunctionId, FunctionRef, LocalId, ModifierCall,
    Program, Stmt, StmtKind,
};
use crate::ty::{Location, Ty, TyKind};

/// A fault on the way, which counts only if control goes on to a return.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// Of the variable that is declared here.
    Unassigned(Span),
    /// A use of an unassigned variable, and whether its type is a type parameter.
    Misuse(Span, bool),
}

/// `None` where control cannot be.
type State = Option<SmallVec<[Mark; 2]>>;

#[derive(Default)]
pub(super) struct Findings {
    /// The marks that reach the function's end, if anything does.
    pub at_exit: State,
    /// Stretches of straight code that cannot run. They may overlap.
    pub dead: Vec<Span>,
}

/// What a walk needs to know of other functions.
pub(super) trait Callees {
    fn resolve(&self, named: FunctionRef) -> FunctionId;
    fn can_return(&mut self, id: FunctionId) -> bool;
}

pub(super) fn lacks_zero(ty: Ty) -> bool {
    matches!(*ty, TyKind::Parameter(_))
        || matches!(
            ty.location(),
            Some(Location::Storage { .. } | Location::Calldata | Location::Code { .. })
        )
}

pub(super) fn walk<'a>(
    program: &Program<'a>,
    id: FunctionId,
    body: &Body<'a>,
    callees: &mut dyn Callees,
) -> Findings {
    let function = &program.declarations.functions[id];
    let results = function
        .syntax
        .returns
        .variables
        .iter()
        .map(|result| Mark::Unassigned(result.span));
    let level = Level::function(*body);
    let mut walk = Walk {
        program,
        callees,
        outermost: *body,
        level,
        state: Some(results.collect()),
        exit: None,
        jumps: Vec::new(),
        stretch: None,
        summaries: FxHashMap::default(),
        findings: Findings::default(),
    };
    for argument in body.base_calls.iter().flat_map(|call| call.arguments) {
        walk.expr(argument);
    }
    walk.modified(body.modifiers);
    Findings {
        at_exit: walk.state,
        ..walk.findings
    }
}

fn merge(into: &mut State, other: State) {
    match (into.as_mut(), other) {
        (Some(known), Some(other)) => {
            for mark in other {
                known.extend((!known.contains(&mark)).then_some(mark));
            }
        }
        (None, other) => *into = other,
        (_, None) => {}
    }
}

/// The function or modifier whose code is being walked.
#[derive(Clone, Copy)]
struct Level<'a> {
    body: Body<'a>,
    /// In a modifier, those that `_` runs before the function's own code.
    inner: &'a [ModifierCall<'a>],
    has_several_placeholders: bool,
}

impl<'a> Level<'a> {
    fn function(body: Body<'a>) -> Self {
        Level {
            body,
            inner: &[],
            has_several_placeholders: false,
        }
    }
}

struct Walk<'w, 'a> {
    program: &'w Program<'a>,
    callees: &'w mut dyn Callees,
    outermost: Body<'a>,
    level: Level<'a>,
    state: State,
    exit: State,
    /// For each open loop, the states at its `break`s and at its `continue`s.
    jumps: Vec<[State; 2]>,
    /// The stretch of code that cannot run, while it grows.
    stretch: Option<Span>,
    /// The state after a `_`, by the number of modifiers within it and a state before it that has at most one mark.
    summaries: FxHashMap<(usize, State), State>,
    findings: Findings,
}

impl<'a> Walk<'_, 'a> {
    fn visit(&mut self, span: Span) {
        if self.state.is_none() {
            let known = self
                .stretch
                .filter(|known| known.file == span.file)
                .unwrap_or(span);
            self.stretch = Some(Span::new(
                span.file,
                known.start.min(span.start),
                known.end.max(span.end),
            ));
        }
    }

    /// Ends a stretch of straight code.
    fn split(&mut self) {
        self.findings.dead.extend(self.stretch.take());
    }

    fn stop(&mut self) -> State {
        self.split();
        self.state.take()
    }

    fn modified(&mut self, modifiers: &'a [ModifierCall<'a>]) {
        let outer = (
            std::mem::replace(&mut self.level, Level::function(self.outermost)),
            self.exit.take(),
        );
        if let [call, inner @ ..] = modifiers {
            for argument in call.arguments.iter() {
                self.expr(argument);
            }
            let modifier = self.callees.resolve(call.modifier);
            let Some(body) = self.program.bodies[modifier] else {
                (self.level, self.exit) = outer;
                return self.modified(inner);
            };
            let has_several_placeholders = self.program.function_uses[modifier].placeholders > 1;
            self.level = Level {
                body,
                inner,
                has_several_placeholders,
            };
        }
        self.block(self.level.body.block);
        self.split();
        merge(&mut self.state, self.exit.take());
        (self.level, self.exit) = outer;
    }

    /// Walking the inner code anew at each `_` would be exponential in the number of modifiers. What becomes of a mark
    /// does not depend on the other marks, so that code is walked once for each mark that reaches it.
    fn placeholder(&mut self) {
        self.split();
        if !self.level.has_several_placeholders {
            return self.modified(self.level.inner);
        }
        let before = self.state.take();
        let mut after = self.after_placeholder(before.as_ref().map(|_| SmallVec::new()));
        for mark in before.into_iter().flatten() {
            merge(&mut after, self.after_placeholder(Some(smallvec![mark])));
        }
        self.state = after;
    }

    fn after_placeholder(&mut self, before: State) -> State {
        let key = (self.level.inner.len(), before);
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        }
        self.state = key.1.clone();
        self.modified(self.level.inner);
        self.summaries.insert(key, self.state.clone());
        self.state.take()
    }

    /// Walks each of several ways from the current state, and joins them.
    fn either<T>(&mut self, ways: impl IntoIterator<Item = T>, mut walk: impl FnMut(&mut Self, T)) {
        let start = self.stop();
        let mut end = None;
        for way in ways {
            self.state = start.clone();
            walk(self, way);
            merge(&mut end, self.stop());
        }
        self.state = end;
    }

    /// `test` runs before each round, or if `tests_first` is false after it.
    fn repeat(
        &mut self,
        tests_first: bool,
        test: impl Fn(&mut Self),
        body: impl FnOnce(&mut Self),
        step: impl FnOnce(&mut Self),
    ) {
        self.split();
        let mut after = tests_first.then(|| test(self)).and(self.state.clone());
        self.jumps.push([None, None]);
        body(self);
        self.split();
        let [broken, continued] = self.jumps.pop().unwrap_or_default();
        merge(&mut self.state, continued);
        step(self);
        if !tests_first {
            test(self);
            after = self.state.take();
        }
        self.split();
        merge(&mut after, broken);
        self.state = after;
    }

    fn jump(&mut self, is_continue: bool) {
        let state = self.stop();
        if let Some(targets) = self.jumps.last_mut() {
            merge(&mut targets[usize::from(is_continue)], state);
        }
    }

    fn block(&mut self, block: Block<'a>) {
        self.visit(block.span);
        for statement in block.statements.iter() {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Expr(_) | StmtKind::Placeholder => {}
            _ => self.visit(statement.span),
        }
        let maybe = |expr: Option<&'a Expr<'a>>| {
            move |walk: &mut Self| expr.into_iter().for_each(|expr| walk.expr(expr))
        };
        match statement.kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::Expr(value) => {
                self.visit(statement.span);
                self.expr(value);
            }
            StmtKind::Declare { locals, value } => {
                maybe(value)(self);
                let declared = locals
                    .iter()
                    .flatten()
                    .map(|&id| self.level.body.locals[id])
                    .filter(|local| value.is_none() && lacks_zero(local.ty));
                let marks: SmallVec<_> = declared
                    .map(|local| Mark::Unassigned(local.syntax.span))
                    .collect();
                let reached = self.state.as_ref().map(|_| marks);
                merge(&mut self.state, reached);
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.expr(condition);
                self.either([Some(then), otherwise], |walk, arm| {
                    arm.into_iter().for_each(|arm| walk.statement(arm))
                });
            }
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => {
                init.inspect(|init| self.statement(init));
                self.repeat(
                    true,
                    maybe(condition),
                    |walk| walk.statement(body),
                    maybe(step),
                );
            }
            StmtKind::DoWhile { body, condition } => self.repeat(
                false,
                maybe(Some(condition)),
                |walk| walk.statement(body),
                |_| {},
            ),
            StmtKind::Continue => self.jump(true),
            StmtKind::Break => self.jump(false),
            StmtKind::Return(value) => {
                maybe(value)(self);
                let mut state = self.stop();
                for marks in state.iter_mut().filter(|_| value.is_some()) {
                    marks.retain(|mark| matches!(mark, Mark::Misuse(..)));
                }
                merge(&mut self.exit, state);
            }
            StmtKind::Emit { arguments, .. } => {
                for value in arguments.as_written() {
                    self.expr(value);
                }
            }
            StmtKind::Revert { arguments, .. } => {
                for value in arguments.as_written() {
                    self.expr(value);
                }
                self.stop();
            }
            StmtKind::Try { call, clauses } => {
                self.expr(call);
                self.either(clauses, |walk, clause| walk.block(clause.block));
            }
            StmtKind::Match { values, arms } => {
                for value in values.iter() {
                    self.expr(value);
                }
                self.either(arms, |walk, arm| walk.block(arm.block));
            }
            StmtKind::Assembly(assembly) => self.yul(assembly.code.statements),
            StmtKind::Placeholder => self.placeholder(),
        }
    }

    fn read(&mut self, id: LocalId, span: Span) {
        let local = self.level.body.locals[id];
        if let Some(marks) = self.state.as_mut().filter(|marks| {
            lacks_zero(local.ty) && marks.contains(&Mark::Unassigned(local.syntax.span))
        }) {
            marks.push(Mark::Misuse(
                span,
                matches!(*local.ty, TyKind::Parameter(_)),
            ));
        }
    }

    fn assigned(&mut self, id: LocalId) {
        let mark = Mark::Unassigned(self.level.body.locals[id].syntax.span);
        for marks in self.state.iter_mut() {
            marks.retain(|other| *other != mark);
        }
    }

    fn assign(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Local(local) => self.assigned(local),
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.assign(component);
                }
            }
            _ => self.expr(target),
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &Expr<'a>) {
        self.visit(expr.span);
        match expr.kind {
            ExprKind::Local(local) => self.read(local, expr.span),
            // As in solc, the left side counts as assigned before the right is read.
            ExprKind::Assign { target, value } if !matches!(*target.ty, TyKind::Parameter(_)) => {
                self.assign(target);
                self.expr(value);
            }
            ExprKind::Assign { target, value } => {
                self.expr(value);
                self.assign(target);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.expr(condition);
                self.either([then, otherwise], Self::expr);
            }
            ExprKind::Binary {
                op: BinaryOp::And | BinaryOp::Or,
                left,
                right,
            } => {
                self.expr(left);
                self.either([Some(right), None], |walk, way| {
                    way.into_iter().for_each(|way| walk.expr(way))
                });
            }
            _ => expr.each_operand(&mut |operand| self.expr(operand)),
        }
        let returns = match expr.kind {
            ExprKind::Call {
                callee: Callee::Builtin(Builtin::Revert),
                ..
            } => false,
            ExprKind::Call {
                callee: &Callee::Internal(named),
                ..
            } => self.callees.can_return(self.callees.resolve(named)),
            ExprKind::Call {
                callee: &(Callee::Operator(id) | Callee::Generic(id, _)),
                ..
            } => self.callees.can_return(id),
            ExprKind::Call {
                callee:
                    Callee::Builtin(Builtin::Assert | Builtin::Require)
                    | Callee::RequireWithError { .. },
                ..
            } => true,
            _ => return,
        };
        self.state = self.stop().filter(|_| returns);
    }

    fn yul(&mut self, statements: &[yul::Stmt<'a>]) {
        for statement in statements {
            self.visit(statement.span);
            match statement.kind {
                yul::StmtKind::Block(inner) => self.yul(inner),
                yul::StmtKind::Let { value, .. } => {
                    for value in value {
                        self.yul_expr(value);
                    }
                }
                yul::StmtKind::Expr(value) => self.yul_expr(value),
                yul::StmtKind::Assign { targets, value } => {
                    self.yul_expr(value);
                    for &target in targets {
                        if let Place::Solidity(SolidityRef::Local(local, _)) = target {
                            self.assigned(local);
                        }
                    }
                }
                yul::StmtKind::If { condition, body } => {
                    self.yul_expr(condition);
                    self.either([body, &[]], Self::yul);
                }
                yul::StmtKind::Switch {
                    value,
                    cases,
                    default,
                } => {
                    self.yul_expr(value);
                    self.either(
                        cases
                            .iter()
                            .map(|case| case.body)
                            .chain([default.unwrap_or_default()]),
                        Self::yul,
                    );
                }
                yul::StmtKind::For {
                    init,
                    condition,
                    step,
                    body,
                } => {
                    self.yul(init);
                    self.repeat(
                        true,
                        |walk| walk.yul_expr(condition),
                        |walk| walk.yul(body),
                        |walk| walk.yul(step),
                    );
                }
                yul::StmtKind::Break => self.jump(false),
                yul::StmtKind::Continue => self.jump(true),
                yul::StmtKind::Leave => {}
            }
        }
    }

    fn yul_expr(&mut self, expr: &yul::Expr<'a>) {
        match expr.kind {
            yul::ExprKind::Read(Place::Solidity(SolidityRef::Local(local, _))) => {
                self.read(local, expr.span)
            }
            yul::ExprKind::Call { callee, arguments } => {
                for argument in arguments.iter().rev() {
                    self.yul_expr(argument);
                }
                if let yul::Callee::Opcode(opcode) = callee
                    && opcode.halts()
                {
                    self.stop();
                }
            }
            _ => {}
        }
    }
}
