//! The move checker, which tracks which local variables hold a linear value.
//!
//! This is a forward data-flow analysis on the tree. The state is the set of *live* variables,
//! which are those that hold a value. Assigning to a variable makes it live, and reading it moves
//! the value out. It is an error to assign to a live variable, to read one that is not live, to let
//! a live one go out of scope, or to join paths that have different live sets.
//!
//! ```text
//! Debt d = borrow(1);     live: { d }
//! if (c) repay(d);        live: { } on one path and { d } on the other: an error
//! ```
//!
//! An error is not reported at once. It travels with its path, and counts only if that path
//! returns: with `if (c) repay(d); else revert();` the example is accepted, and so is any misuse
//! that is certain to be followed by a revert.
//!
//! A path can also [halt](super::exits), which keeps its effects. It may then leave values unused,
//! but it must not have used a value that did not exist. Errors of that kind are called *reuses*.
//!
//! A loop must end each iteration with the live set with which it began, so one pass is enough.

use std::collections::{BTreeMap, BTreeSet};

use ferrosol_source::{Span, code, with_stack};
use ferrosol_syntax::ast::BinaryOp;
use oxc_index::IndexSlice;

use super::exits::{CallExits, assembly_can_halt, assembly_never_returns};
use super::{LinearError, confinement, holds_linear};
use crate::hir::{
    Arguments, Arm, Block, Body, Callee, Expr, ExprKind, FunctionId, Local, LocalId, Pattern,
    Program, Stmt, StmtKind,
};
use crate::ty::Ty;

/// The result of checking one piece of code.
#[derive(Default)]
pub(super) struct CheckedMoves {
    /// The errors that count.
    pub errors: BTreeSet<LinearError>,
    /// Whether the code can halt, given what is known so far about its callees.
    pub can_halt: bool,
}

/// Checks the function or modifier `id`, whose body is `body`.
pub(super) fn check_function<'a>(
    program: &Program<'a>,
    exits: &CallExits<'_, 'a>,
    id: FunctionId,
    body: &Body<'a>,
) -> CheckedMoves {
    let function = &program.declarations.functions[id];
    let first_result = function.parameters.len();
    let results = first_result..first_result + function.returns.len();

    let mut checker = MoveChecker::new(program, exits, body.locals.as_raw_slice());
    for parameter in (0..first_result).map(LocalId::new) {
        checker.move_into(parameter, body.block.span);
    }
    checker.walk_header(body);
    checker.walk_block(&body.block);
    for result in results.map(LocalId::new) {
        checker.move_out_of(result, body.locals[result].syntax.span);
    }
    checker.return_to_caller();
    checker.checked
}

/// Checks an expression outside any function: an initializer, or an argument in an inheritance
/// list.
pub(super) fn check_expr<'a>(
    program: &Program<'a>,
    exits: &CallExits<'_, 'a>,
    expr: &Expr<'a>,
) -> BTreeSet<LinearError> {
    let mut checker = MoveChecker::new(program, exits, &[]);
    checker.walk_expr(expr);
    checker.return_to_caller();
    checker.checked.errors
}

/// The state at a reachable point, joined over all paths to it.
#[derive(Clone, Default)]
struct MoveState {
    /// The variables that hold a linear value on some path.
    live: BTreeSet<LocalId>,
    /// The live variables that hold no value on some other path, each with the error of that join.
    /// Reading one turns the error into a reuse.
    maybe_moved: BTreeMap<LocalId, LinearError>,
    /// The errors that count if control goes on to return.
    pending_errors: BTreeSet<LinearError>,
    /// Those of the errors that may have used a value twice, or one that was never created. They
    /// also count if control goes on to halt.
    pending_reuses: BTreeSet<LinearError>,
}

/// The states at the jumps out of one loop's body.
#[derive(Default)]
struct JumpStates {
    at_breaks: Vec<MoveState>,
    at_continues: Vec<MoveState>,
}

/// The parts of a loop that repeat.
#[derive(Clone, Copy)]
struct RepeatedCode<'a> {
    /// The condition of a `for` or `while` loop.
    test_before: Option<&'a Expr<'a>>,
    body: &'a Stmt<'a>,
    step: Option<&'a Expr<'a>>,
    /// The condition of a `do` loop.
    test_after: Option<&'a Expr<'a>>,
}

struct MoveChecker<'w, 'a> {
    program: &'w Program<'a>,
    exits: &'w CallExits<'w, 'a>,
    locals: &'w IndexSlice<LocalId, [Local<'a>]>,
    /// The state at the current point, or `None` if that is unreachable.
    state: Option<MoveState>,
    /// The enclosing loops, from the outermost.
    loops: Vec<JumpStates>,
    /// The number of possible halts that have been walked.
    halt_count: usize,
    /// Whether operands are being walked from right to left.
    is_reversed: bool,
    checked: CheckedMoves,
}

/// The transitions of the state.
impl<'w, 'a> MoveChecker<'w, 'a> {
    fn new(
        program: &'w Program<'a>,
        exits: &'w CallExits<'w, 'a>,
        locals: &'w [Local<'a>],
    ) -> Self {
        MoveChecker {
            program,
            exits,
            locals: IndexSlice::from_slice(locals),
            state: Some(MoveState::default()),
            loops: Vec::new(),
            halt_count: 0,
            is_reversed: false,
            checked: CheckedMoves::default(),
        }
    }

    fn is_linear(&self, ty: Ty<'a>) -> bool {
        holds_linear(&self.program.declarations, ty)
    }

    /// Quotes a variable for a message. One without a name is described by its type.
    fn describe(&self, id: LocalId) -> String {
        let local = self.locals[id];
        match local.syntax.name {
            Some(name) => format!("`{}`", name.text),
            None => format!("`{}`", self.program.declarations.show(local.ty)),
        }
    }

    /// Adds an error that counts only if the current path returns.
    fn defer_error(&mut self, error: LinearError) {
        if let Some(state) = &mut self.state {
            state.pending_errors.insert(error);
        }
    }

    /// Adds an error that counts if the current path returns or halts.
    fn defer_reuse(&mut self, span: Span, message: impl Into<String>) {
        let error = LinearError::new(code::LINEAR_USE_AFTER_MOVE, span, message);
        if let Some(state) = &mut self.state {
            state.pending_reuses.insert(error.clone());
        }
        self.defer_error(error);
    }

    /// Makes the reuses on the current path count.
    fn confirm_reuses(&mut self) {
        if let Some(state) = &self.state {
            self.checked
                .errors
                .extend(state.pending_reuses.iter().cloned());
        }
    }

    fn record_possible_halt(&mut self) {
        self.checked.can_halt = true;
        self.halt_count += 1;
        self.confirm_reuses();
    }

    /// Stores a value in a variable, which must not hold one.
    fn move_into(&mut self, id: LocalId, span: Span) {
        let is_linear = self.is_linear(self.locals[id].ty);
        let Some(state) = &mut self.state else { return };
        state.maybe_moved.remove(&id);
        if is_linear && !state.live.insert(id) {
            let message = format!(
                "{} still holds a linear value. Use that before assigning another.",
                self.describe(id)
            );
            self.defer_error(LinearError::new(code::LINEAR_OVERWRITTEN, span, message));
        }
    }

    /// Takes the value out of a variable, which must hold one.
    fn move_out_of(&mut self, id: LocalId, span: Span) {
        let is_linear = self.is_linear(self.locals[id].ty);
        let Some(state) = &mut self.state else { return };
        if let Some(error) = state.maybe_moved.remove(&id) {
            state.pending_reuses.insert(error);
        }
        if is_linear && !state.live.remove(&id) {
            let message = format!(
                "{} holds no value here: it has been moved, or was never assigned. Assign it first.",
                self.describe(id)
            );
            self.defer_reuse(span, message);
        }
    }

    /// Drops a value, which must not be linear.
    fn drop_value(&mut self, ty: Ty<'a>, span: Span) {
        if self.is_linear(ty) {
            self.defer_error(LinearError::new(code::LINEAR_DROPPED, span, "This drops a linear value. Give it a name, and pass it to a function that takes it."));
        }
    }

    /// Ends the scope of variables, which must not hold a value.
    fn end_scope(&mut self, locals: impl IntoIterator<Item = LocalId>) {
        for id in locals {
            if let Some(state) = &mut self.state
                && state.live.remove(&id)
            {
                let message = format!(
                    "{} is linear, and some path leaves it unused. Pass it on or return it.",
                    self.describe(id)
                );
                self.defer_error(LinearError::new(
                    code::LINEAR_UNUSED,
                    self.locals[id].syntax.span,
                    message,
                ));
            }
        }
    }

    /// Ends the current path with a return, which makes all of its errors count.
    fn return_to_caller(&mut self) {
        self.end_scope(self.locals.indices());
        if let Some(state) = self.state.take() {
            self.checked.errors.extend(state.pending_errors);
        }
    }

    /// Joins `other` into the current state. The construct at `span` is blamed if they differ.
    fn join(&mut self, other: Option<MoveState>, span: Span) {
        let Some(other) = other else { return };
        let Some(mut state) = self.state.take() else {
            self.state = Some(other);
            return;
        };
        let differing: Vec<LocalId> = state
            .live
            .symmetric_difference(&other.live)
            .copied()
            .collect();
        state.live.extend(other.live);
        state.maybe_moved.extend(other.maybe_moved);
        state.pending_errors.extend(other.pending_errors);
        state.pending_reuses.extend(other.pending_reuses);

        if let Some(&first) = differing.first() {
            let message = format!(
                "{} holds a value on some paths through this and not on others. Use it on all, or on none.",
                self.describe(first)
            );
            let error = LinearError::new(code::LINEAR_PATHS_DIFFER, span, message);
            for id in differing {
                state.maybe_moved.insert(id, error.clone());
            }
            state.pending_errors.insert(error);
        }
        self.state = Some(state);
    }

    /// Walks each branch from the current state, and joins the results.
    fn walk_branches<T>(
        &mut self,
        span: Span,
        branches: impl IntoIterator<Item = T>,
        mut walk: impl FnMut(&mut Self, T),
    ) {
        let before = self.state.take();
        let mut after = None;
        for branch in branches {
            self.state = before.clone();
            walk(self, branch);
            self.join(after, span);
            after = self.state.take();
        }
        self.state = after;
    }
}

/// Statements.
impl<'a> MoveChecker<'_, 'a> {
    /// Walks the arguments of base constructors and modifiers. Only a constructor can have both
    /// linear parameters and modifiers, and it must pass the parameters on before a modifier runs.
    fn walk_header(&mut self, body: &Body<'a>) {
        for call in body.base_calls {
            self.walk_exprs(call.arguments);
        }
        // The base constructors run next, and a derived contract may add one that halts.
        self.confirm_reuses();

        for call in body.modifiers {
            self.walk_exprs(call.arguments);
            if let Some(state) = &self.state
                && let Some(&id) = state.live.first()
            {
                let message = format!(
                    "A modifier may skip or repeat a body, so {} cannot pass through one. Call a function in the modifier's place.",
                    self.describe(id)
                );
                self.checked.errors.insert(LinearError::new(
                    code::LINEAR_WITH_MODIFIER,
                    call.span,
                    message,
                ));
            }
            if self.exits.can_halt(call.modifier) {
                self.record_possible_halt();
            }
        }
    }

    fn walk_block(&mut self, block: &Block<'a>) {
        for statement in block.statements {
            self.walk_statement(statement);
        }
        for statement in block.statements {
            self.end_scope_of_declaration(statement);
        }
    }

    fn end_scope_of_declaration(&mut self, statement: &Stmt<'a>) {
        if let StmtKind::Declare { locals, .. } = statement.kind {
            self.end_scope(locals.iter().flatten().copied());
        }
    }

    fn walk_statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.walk_statement_kind(statement))
    }

    fn walk_statement_kind(&mut self, statement: &Stmt<'a>) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(ref block) => self.walk_block(block),
            StmtKind::Declare { value: None, .. } => {}
            StmtKind::Declare {
                locals,
                value: Some(value),
            } => self.walk_declaration(locals, value, span),
            StmtKind::Expr(expr) => self.walk_discarded(expr),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.walk_expr(condition);
                self.walk_branches(span, [Some(then), otherwise], |checker, branch| {
                    if let Some(branch) = branch {
                        checker.walk_statement(branch);
                    }
                });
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
                self.walk_loop(
                    span,
                    RepeatedCode {
                        test_before: condition,
                        body,
                        step,
                        test_after: None,
                    },
                );
                if let Some(init) = init {
                    self.end_scope_of_declaration(init);
                }
            }
            StmtKind::DoWhile { body, condition } => {
                self.walk_loop(
                    span,
                    RepeatedCode {
                        test_before: None,
                        body,
                        step: None,
                        test_after: Some(condition),
                    },
                );
            }
            StmtKind::Break => {
                if let Some(jumps) = self.loops.last_mut() {
                    jumps.at_breaks.extend(self.state.take());
                }
            }
            StmtKind::Continue => {
                if let Some(jumps) = self.loops.last_mut() {
                    jumps.at_continues.extend(self.state.take());
                }
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    self.walk_expr(value);
                }
                self.return_to_caller();
            }
            StmtKind::Emit { arguments, .. } => self.walk_encoded(arguments.values),
            StmtKind::Revert { arguments, .. } => {
                self.walk_encoded(arguments.values);
                self.state = None;
            }
            StmtKind::Try { call, clauses } => {
                self.walk_expr(call);
                self.walk_branches(span, clauses, |checker, clause| {
                    checker.walk_block(&clause.block)
                });
            }
            StmtKind::Match { values, arms } => {
                self.walk_exprs(values);
                self.walk_branches(span, arms, |checker, arm| checker.walk_arm(arm, values));
            }
            StmtKind::Assembly(assembly) => {
                if assembly_can_halt(&assembly.code) {
                    self.record_possible_halt();
                }
                if assembly_never_returns(assembly.code.statements) {
                    self.state = None;
                }
            }
            // The code that runs in place of `_` may halt.
            StmtKind::Placeholder => self.confirm_reuses(),
        }
    }

    fn walk_declaration(&mut self, locals: &[Option<LocalId>], value: &Expr<'a>, span: Span) {
        self.walk_expr(value);
        let types = value.ty.components().into_iter().flatten();
        for (&local, ty) in locals.iter().zip(types) {
            match local {
                Some(id) => self.move_into(id, span),
                None => self.drop_value(ty, span),
            }
        }
    }

    fn walk_loop(&mut self, span: Span, code: RepeatedCode<'a>) {
        let live_at_entry = self.state.as_ref().map(|state| MoveState {
            live: state.live.clone(),
            ..MoveState::default()
        });
        let before = self.state.clone().unwrap_or_default();

        let mut at_exit = None;
        if let Some(test) = code.test_before {
            at_exit = self.walk_loop_test(test);
        }
        self.loops.push(JumpStates::default());
        self.walk_statement(code.body);
        let jumps = self.loops.pop().unwrap_or_default();
        for state in jumps.at_continues {
            self.join(Some(state), span);
        }
        if let Some(step) = code.step {
            self.walk_discarded(step);
        }
        if let Some(test) = code.test_after {
            at_exit = self.walk_loop_test(test);
        }

        // The back edge must restore the live set. This pass does not follow it any further, so
        // the errors that have arisen within the loop count at once.
        self.join(live_at_entry, span);
        if let Some(repeating) = self.state.take() {
            let new_errors = repeating.pending_errors.difference(&before.pending_errors);
            let new_reuses = repeating.pending_reuses.difference(&before.pending_reuses);
            self.checked
                .errors
                .extend(new_errors.chain(new_reuses).cloned());
        }

        self.state = at_exit;
        for state in jumps.at_breaks {
            self.join(Some(state), span);
        }
    }

    /// Walks the condition of a loop, and returns the state in which it ends the loop.
    fn walk_loop_test(&mut self, test: &Expr<'a>) -> Option<MoveState> {
        self.walk_expr(test);
        let is_always_true = matches!(test.kind, ExprKind::Word(word) if !word.is_zero());
        if is_always_true {
            None
        } else {
            self.state.clone()
        }
    }

    /// Walks the arguments of an event or an error, none of which may be linear.
    fn walk_encoded(&mut self, values: &[Expr<'a>]) {
        for value in values {
            self.walk_expr(value);
            if self.is_linear(value.ty) {
                self.checked
                    .errors
                    .insert(confinement::escape_error(value.span));
            }
        }
    }

    fn walk_arm(&mut self, arm: &Arm<'a>, values: &[Expr<'a>]) {
        for (pattern, value) in arm.patterns.iter().zip(values) {
            self.bind_pattern(pattern, value.ty, arm.span);
        }
        self.walk_block(&arm.block);
        self.end_scope(arm.patterns.iter().flat_map(Pattern::locals));
    }

    /// Moves the parts of a matched value of type `ty` into the variables of `pattern`.
    fn bind_pattern(&mut self, pattern: &Pattern<'a>, ty: Ty<'a>, span: Span) {
        match *pattern {
            Pattern::Any | Pattern::Word(_) => self.drop_value(ty, span),
            Pattern::Bind(id) => self.move_into(id, span),
            Pattern::Variant { tag, fields } => {
                let field_types = self.program.declarations.variant_fields(ty, tag.into());
                for (field, field_type) in fields.iter().zip(field_types) {
                    // An enum that is not linear can be copied, and so would its linear field be.
                    if self.is_linear(field_type) && !self.is_linear(ty) {
                        self.checked.errors.insert(confinement::escape_error(span));
                    }
                    self.bind_pattern(field, field_type, span);
                }
            }
        }
    }
}

/// Expressions.
impl<'a> MoveChecker<'_, 'a> {
    fn walk_exprs(&mut self, exprs: &[Expr<'a>]) {
        for expr in exprs {
            self.walk_expr(expr);
        }
    }

    /// Walks an expression whose value is moved to its context.
    fn walk_expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.walk_expr_kind(expr))
    }

    fn walk_expr_kind(&mut self, expr: &Expr<'a>) {
        if let Some(error) = confinement::check(&self.program.declarations, expr) {
            self.checked.errors.insert(error);
        }
        match expr.kind {
            ExprKind::Local(id) => self.move_out_of(id, expr.span),
            ExprKind::Assign { .. } | ExprKind::Update { .. } => {
                self.walk_discarded(expr);
                if self.is_linear(expr.ty) {
                    self.defer_reuse(expr.span, "The variable keeps this linear value, so the assignment has none to give. Make it a statement.");
                }
            }
            ExprKind::ZeroSized(operands) => {
                for operand in operands {
                    self.walk_discarded(operand);
                }
            }
            ExprKind::Sequence {
                first,
                value: second,
            }
            | ExprKind::Let {
                value: first,
                body: second,
                ..
            } => {
                self.walk_discarded(first);
                self.walk_expr(second);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.walk_expr(condition);
                self.walk_branches(expr.span, [then, otherwise], Self::walk_expr);
            }
            ExprKind::Binary {
                op: BinaryOp::And | BinaryOp::Or,
                left,
                right,
            } => {
                self.walk_expr(left);
                self.walk_branches(expr.span, [Some(right), None], |checker, branch| {
                    if let Some(branch) = branch {
                        checker.walk_expr(branch);
                    }
                });
            }
            ExprKind::Call { callee, arguments } => {
                self.walk_operands(expr);
                self.finish_call(callee, arguments);
            }
            _ => self.walk_operands(expr),
        }
    }

    fn finish_call(&mut self, callee: &Callee<'a>, arguments: Arguments<'a>) {
        if self.exits.call_can_halt(callee) {
            self.record_possible_halt();
        }
        let first_argument = arguments.values.first().map(|argument| argument.kind);
        if self.exits.never_returns(callee, first_argument) {
            self.state = None;
        }
    }

    /// Walks the operands of `expr`. They do not always run from left to right. That matters only
    /// if one of them can halt, and in that case the opposite order is checked too.
    fn walk_operands(&mut self, expr: &Expr<'a>) {
        let mut operands = Vec::new();
        expr.for_each_operand(&mut |operand| operands.push(operand));
        if self.is_reversed {
            operands.reverse();
        }

        let before = self.state.clone();
        let earlier_halts = self.halt_count;
        for operand in &operands {
            self.walk_expr(operand);
        }

        if operands.len() > 1 && self.halt_count > earlier_halts && !self.is_reversed {
            let after = std::mem::replace(&mut self.state, before);
            self.is_reversed = true;
            self.walk_operands(expr);
            self.is_reversed = false;
            self.state = after;
        }
    }

    /// Walks an expression whose value is not used.
    fn walk_discarded(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Assign { target, value } => {
                self.walk_expr(value);
                self.walk_target_operands(target);
                self.assign(target, value.ty);
            }
            ExprKind::Update { target, value, .. } => {
                self.walk_expr(target);
                self.walk_expr(value);
                self.assign(target, value.ty);
            }
            _ => {
                self.walk_expr(expr);
                self.drop_value(expr.ty, expr.span);
            }
        }
    }

    /// Walks the operands of the lvalues in `target`. All of them run before anything is stored.
    fn walk_target_operands(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Local(_) => {}
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.walk_target_operands(component);
                }
            }
            _ => self.walk_expr(target),
        }
    }

    /// Moves a value of type `ty` into the variables of `target`.
    fn assign(&mut self, target: &Expr<'a>, ty: Ty<'a>) {
        match target.kind {
            ExprKind::Local(id) => self.move_into(id, target.span),
            ExprKind::Tuple(components) => {
                let types = ty.components().into_iter().flatten();
                for (component, ty) in components.iter().zip(types) {
                    match component {
                        Some(component) => self.assign(component, ty),
                        None => self.drop_value(ty, target.span),
                    }
                }
            }
            _ => {}
        }
    }
}
