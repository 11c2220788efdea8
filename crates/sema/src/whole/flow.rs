//! Follows control through each body, to find pointers that are used before they are assigned,
//! results that are never given, and code that cannot run.
//!
//! The walk is over the tree. A variable only ever goes from unassigned to assigned, so one pass
//! through a loop's body sees all that later rounds could.

use ferrosol_source::{Phase, Span};
use ferrosol_syntax::ast::{BinaryOp, FunctionKind};
use ferrosol_target::Opcode;
use oxc_index::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::hir::yul::{self, Place, SolidityRef};
use crate::hir::{
    Block, Body, Builtin, Callee, ContractId, Expr, ExprKind, FunctionId, FunctionRef, LocalId, Program, Stmt, StmtKind,
};
use crate::report::Reporter;
use crate::ty::Location;

/// How deep calls are followed to learn whether a function always reverts.
const MOST_DEPTH: usize = 64;

/// The variables of interest that may be unassigned; `None` where control cannot be.
type State = Option<SmallVec<[LocalId; 4]>>;

fn merge(into: &mut State, other: State) {
    match (into.as_mut(), other) {
        (Some(known), Some(other)) => {
            other.into_iter().for_each(|local| known.extend((!known.contains(&local)).then_some(local)))
        }
        (None, other) => *into = other,
        (_, None) => {}
    }
}

pub(super) fn check(program: &Program, report: &mut Reporter) {
    report.phase = Phase::ControlFlow;
    let mut returns = index_vec![None; program.bodies.len()];
    for id in program.bodies.indices() {
        can_return(program, id, 0, &mut returns, report);
    }
}

/// Checks a function once, and gives whether some path through it does not revert.
fn can_return(
    program: &Program,
    id: FunctionId,
    depth: usize,
    known: &mut IndexVec<FunctionId, Option<bool>>,
    report: &mut Reporter,
) -> bool {
    let function = &program.declarations.functions[id];
    let (None, Some(body), true) = (known[id], &program.bodies[id], depth < MOST_DEPTH) else {
        return known[id].unwrap_or(true);
    };
    known[id] = Some(true);
    let results = (0..function.returns.len()).map(|index| LocalId::new(function.parameters.len() + index));
    let state = Some(results.clone().collect());
    let contract = function.scope.contract;
    let mut walk = Walk {
        program,
        body,
        contract,
        depth,
        known,
        report,
        state,
        exit: None,
        ends_call: false,
        jumps: Vec::new(),
        dead: None,
        misuses: Vec::new(),
    };
    // A modifier may skip the body, or never let it end.
    let skips = body.modifiers.iter().any(|call| walk.may_skip(call.modifier));
    let skipped = walk.state.clone().filter(|_| skips);
    walk.block(&body.block);
    walk.flush_dead();
    let Walk { state, mut exit, ends_call, misuses, .. } = walk;
    merge(&mut exit, state);
    merge(&mut exit, skipped);
    for span in misuses.into_iter().filter(|_| exit.is_some()) {
        report.type_error(3464, span, "This pointer may be used before it is assigned.");
    }
    for local in results
        .filter(|local| exit.as_ref().is_some_and(|unassigned| unassigned.contains(local)))
        .map(|id| &body.locals[id])
    {
        if is_pointer(local.ty.location()) {
            report.type_error(3464, local.syntax.span, "This pointer may be returned without being assigned.");
        } else if local.syntax.name.is_none() && !body.block.statements.is_empty() {
            report.warning(
                6321,
                local.syntax.span,
                "Some path returns no value for this result. Add a `return`, or name it.",
            );
        }
    }
    *known[id].insert(exit.is_some() || ends_call || function.kind == FunctionKind::Modifier)
}

fn is_pointer(location: Option<Location>) -> bool {
    matches!(location, Some(Location::Storage { .. } | Location::Calldata))
}

struct Walk<'w, 'a> {
    program: &'w Program<'a>,
    body: &'w Body<'a>,
    contract: Option<ContractId>,
    depth: usize,
    known: &'w mut IndexVec<FunctionId, Option<bool>>,
    report: &'w mut Reporter,
    state: State,
    exit: State,
    /// Whether assembly can end the whole call successfully.
    ends_call: bool,
    /// For each open loop, the states at its `break`s and at its `continue`s.
    jumps: Vec<[State; 2]>,
    /// The stretch of code that cannot run, while it grows.
    dead: Option<Span>,
    misuses: Vec<Span>,
}

impl<'a> Walk<'_, 'a> {
    fn flush_dead(&mut self) {
        self.dead.take().inspect(|&span| _ = self.report.warning(5740, span, "This code can never run."));
    }

    /// Whether control can reach the code at `span`, which is otherwise noted.
    fn reaches(&mut self, span: Span) -> bool {
        match self.state {
            Some(_) => self.flush_dead(),
            None => self.dead = Some(self.dead.map_or(span, |first| first.to(span))),
        }
        self.state.is_some()
    }

    fn may_skip(&mut self, modifier: FunctionRef) -> bool {
        fn always_runs_body(statement: &Stmt) -> bool {
            match statement.kind {
                StmtKind::Placeholder | StmtKind::Revert { .. } => true,
                StmtKind::Expr(Expr {
                    kind: ExprKind::Call { callee: Callee::Builtin(Builtin::Revert), .. }, ..
                }) => true,
                StmtKind::Block(block) => block
                    .statements
                    .iter()
                    .take_while(|it| !matches!(it.kind, StmtKind::Return(_)))
                    .any(always_runs_body),
                StmtKind::If { then, otherwise: Some(otherwise), .. } => {
                    always_runs_body(then) && always_runs_body(otherwise)
                }
                StmtKind::DoWhile { body, .. } => always_runs_body(body),
                _ => false,
            }
        }
        let body = &self.program.bodies[self.resolve(modifier)];
        body.is_some_and(|body| !always_runs_body(&Stmt { span: body.block.span, kind: StmtKind::Block(body.block) }))
    }

    fn resolve(&self, named: FunctionRef) -> FunctionId {
        match (named, self.contract) {
            (_, Some(contract)) => self.program.declarations.resolve(contract, named),
            (FunctionRef::Static(id) | FunctionRef::Virtual(id) | FunctionRef::Super { function: id, .. }, None) => id,
        }
    }

    /// Walks each of several ways from the current state, and joins them.
    fn either<T>(&mut self, ways: impl IntoIterator<Item = T>, mut walk: impl FnMut(&mut Self, T)) {
        let (start, mut end) = (self.state.take(), None);
        for way in ways {
            self.state = start.clone();
            walk(self, way);
            self.flush_dead();
            merge(&mut end, self.state.take());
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
        let mut after = tests_first.then(|| test(self)).and(self.state.clone());
        self.jumps.push([None, None]);
        body(self);
        self.flush_dead();
        let [broken, continued] = self.jumps.pop().unwrap_or_default();
        merge(&mut self.state, continued);
        step(self);
        if !tests_first {
            test(self);
            after = self.state.take();
        }
        self.flush_dead();
        merge(&mut after, broken);
        self.state = after;
    }

    fn jump(&mut self, is_continue: bool) {
        let state = self.state.take();
        self.jumps
            .last_mut()
            .into_iter()
            .for_each(|targets| merge(&mut targets[usize::from(is_continue)], state.clone()));
    }

    fn block(&mut self, block: &Block<'a>) {
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        let span = if let StmtKind::Expr(expr) = statement.kind { expr.span } else { statement.span };
        if !self.reaches(span) {
            return;
        }
        let tested = |condition: Option<&'a Expr<'a>>| {
            move |walk: &mut Self| condition.into_iter().for_each(|it| walk.reached_expr(it))
        };
        match statement.kind {
            StmtKind::Block(ref block) => self.block(block),
            StmtKind::Declare { value: Some(value), .. } | StmtKind::Expr(value) => self.expr(value),
            StmtKind::Declare { locals, value: None } => {
                let pointers =
                    locals.iter().flatten().filter(|&&local| is_pointer(self.body.locals[local].ty.location()));
                self.state.iter_mut().for_each(|unassigned| unassigned.extend(pointers.clone().copied()));
            }
            StmtKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.either([Some(then), otherwise], |walk, arm| arm.into_iter().for_each(|arm| walk.statement(arm)));
            }
            StmtKind::Loop { init, condition, step, body } => {
                init.inspect(|init| self.statement(init));
                self.repeat(true, tested(condition), |walk| walk.statement(body), tested(step));
            }
            StmtKind::DoWhile { body, condition } => {
                self.repeat(false, tested(Some(condition)), |walk| walk.statement(body), |_| {})
            }
            StmtKind::Continue => self.jump(true),
            StmtKind::Break => self.jump(false),
            StmtKind::Return(value) => {
                value.inspect(|value| self.expr(value));
                let state =
                    self.state.take().map(|unassigned| if value.is_some() { SmallVec::new() } else { unassigned });
                merge(&mut self.exit, state);
            }
            StmtKind::Emit { arguments, .. } => arguments.values.iter().for_each(|value| self.expr(value)),
            StmtKind::Revert { arguments, .. } => {
                arguments.values.iter().for_each(|value| self.expr(value));
                self.state = None;
            }
            StmtKind::Try { call, clauses } => {
                self.expr(call);
                self.either(clauses, |walk, clause| walk.block(&clause.block));
            }
            StmtKind::Assembly(assembly) => self.yul(assembly.code.statements),
            StmtKind::Placeholder => {}
        }
    }

    fn reached_expr(&mut self, expr: &Expr<'a>) {
        if self.reaches(expr.span) {
            self.expr(expr);
        }
    }

    fn read(&mut self, local: LocalId, span: Span) {
        if is_pointer(self.body.locals[local].ty.location())
            && self.state.as_ref().is_some_and(|it| it.contains(&local))
        {
            self.misuses.push(span);
        }
    }

    fn assigned(&mut self, local: LocalId) {
        self.state.iter_mut().for_each(|unassigned| unassigned.retain(|other| *other != local));
    }

    fn assign(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Local(local) => self.assigned(local),
            ExprKind::Tuple(components) => components.iter().flatten().for_each(|component| self.assign(component)),
            _ => self.expr(target),
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Local(local) => self.read(local, expr.span),
            ExprKind::Assign { target, value } => {
                self.expr(value);
                self.assign(target);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.expr(condition);
                self.either([then, otherwise], Self::expr);
            }
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
                self.expr(left);
                self.either([Some(right), None], |walk, way| way.into_iter().for_each(|way| walk.expr(way)));
            }
            _ => expr.each_operand(&mut |operand| self.expr(operand)),
        }
        let returns = match expr.kind {
            ExprKind::Call { callee: Callee::Builtin(Builtin::Revert), .. } => false,
            ExprKind::Call { callee: &Callee::Internal(named), .. } => {
                can_return(self.program, self.resolve(named), self.depth + 1, self.known, self.report)
            }
            _ => true,
        };
        self.state.take_if(|_| !returns);
    }

    fn yul(&mut self, statements: &[yul::Stmt<'a>]) {
        for statement in statements {
            if !self.reaches(statement.span) {
                continue;
            }
            match statement.kind {
                yul::StmtKind::Block(inner) => self.yul(inner),
                yul::StmtKind::Let { value, .. } => value.into_iter().for_each(|value| self.yul_expr(value)),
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
                    self.either([body, &[]], |walk, way| walk.yul(way));
                }
                yul::StmtKind::Switch { value, cases, default } => {
                    self.yul_expr(value);
                    self.either(cases.iter().map(|case| case.1).chain([default.unwrap_or_default()]), |walk, way| {
                        walk.yul(way)
                    });
                }
                yul::StmtKind::For { init, condition, step, body } => {
                    self.yul(init);
                    self.repeat(true, |walk| walk.yul_expr(condition), |walk| walk.yul(body), |walk| walk.yul(step));
                }
                yul::StmtKind::Break => self.jump(false),
                yul::StmtKind::Continue => self.jump(true),
                yul::StmtKind::Leave => {}
            }
        }
    }

    fn yul_expr(&mut self, expr: &yul::Expr<'a>) {
        match expr.kind {
            yul::ExprKind::Read(Place::Solidity(SolidityRef::Local(local, _))) => self.read(local, expr.span),
            yul::ExprKind::Call { callee, arguments } => {
                arguments.iter().rev().for_each(|argument| self.yul_expr(argument));
                if let yul::Callee::Opcode(opcode) = callee
                    && opcode.halts()
                {
                    self.ends_call |=
                        self.state.take().is_some() && !matches!(opcode, Opcode::Revert | Opcode::Invalid);
                }
            }
            _ => {}
        }
    }
}
