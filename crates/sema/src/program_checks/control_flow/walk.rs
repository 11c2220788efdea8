//! Definite assignment and reachability analysis of one function, with its modifiers inlined.
//!
//! This is a forward data-flow analysis that runs on the tree, without a control-flow graph. The
//! state at a point is the set of [facts](FlowFact) that hold on *some* path to it, or `None` if no
//! path reaches it. Where paths join, the sets are united.
//!
//! A use of an unassigned variable is not reported at once. It becomes a fact too, and is an error
//! only if it reaches the function's exit. As in solc, a path that reverts is thereby excused.
//!
//! ```text
//! S storage p;          { Unassigned(p) }
//! if (c) p = s;         { } joined with { Unassigned(p) }
//! p.x = 1;              { Unassigned(p), UnassignedUse(p) }     reaches the exit: an error
//! ```
//!
//! A loop needs no fixed point. A variable only ever goes from unassigned to assigned, so the first
//! iteration finds every unassigned use that a later one could.
//!
//! A modifier with several `_`s does need one. As in solc, they all share one copy of the inner
//! code, so control can enter it at one `_` and leave it at any other. The whole function is walked
//! again until the state after that code stops growing.

use ferrosol_source::{Span, with_stack};
use ferrosol_syntax::ast::BinaryOp;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::hir::yul::{self, SolidityRef, YulVariable};
use crate::hir::{
    Arguments, Block, Body, Builtin, Callee, Expr, ExprKind, FunctionId, FunctionRef, LocalId,
    ModifierCall, Program, Stmt, StmtKind,
};
use crate::ty::{DataLocation, Ty, TyKind};

/// Something that holds on at least one path to a point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FlowFact {
    /// The variable that is declared at this span has not been assigned. A span identifies it
    /// because the function and its modifiers number their locals separately.
    Unassigned(Span),
    /// A variable that [needs an assignment](needs_assignment) has been used without one.
    UnassignedUse { span: Span, is_type_parameter: bool },
}

/// The facts at a point, or `None` if the point is unreachable.
type FlowState = Option<SmallVec<[FlowFact; 2]>>;

/// The result of the analysis for one function.
pub(crate) struct FunctionFlow {
    /// The state where the function returns.
    pub(super) at_exit: FlowState,
    /// The pieces of straight-line code that are unreachable. They may overlap.
    pub(super) unreachable: Vec<Span>,
}

impl FunctionFlow {
    /// The flow of a function that has no implementation, and is therefore assumed to return.
    pub(super) fn without_body() -> Self {
        FunctionFlow {
            at_exit: Some(SmallVec::new()),
            unreachable: Vec::new(),
        }
    }

    /// Whether some path leads back to the caller.
    pub(crate) fn can_return(&self) -> bool {
        self.at_exit.is_some()
    }
}

/// What the analysis needs to know about other functions.
pub(super) trait Callees {
    /// Returns the function or modifier that a name in the analyzed code refers to.
    fn resolve(&self, named: FunctionRef) -> FunctionId;

    /// Whether a call of the function can return.
    fn can_return(&mut self, id: FunctionId) -> bool;
}

/// Whether a variable of this type has no default value, and so must be assigned before it is used.
pub(super) fn needs_assignment(ty: Ty) -> bool {
    matches!(*ty, TyKind::Parameter(_))
        || matches!(
            ty.location(),
            Some(DataLocation::Storage { .. } | DataLocation::Calldata | DataLocation::Code { .. })
        )
}

/// Analyzes the function `id`, whose body is `body`.
pub(super) fn analyze<'a>(
    program: &Program<'a>,
    id: FunctionId,
    body: &Body<'a>,
    callees: &mut dyn Callees,
) -> FunctionFlow {
    let results = program.declarations.functions[id].syntax.returns.variables;
    let mut walker = FlowWalker {
        program,
        callees,
        function_body: *body,
        level: ModifierLevel::of_function(*body),
        state: None,
        at_returns: None,
        loops: Vec::new(),
        growing_unreachable: None,
        unreachable: Vec::new(),
        shared_placeholders: FxHashMap::default(),
        has_new_paths: true,
        yul_functions: &[],
    };
    while std::mem::take(&mut walker.has_new_paths) {
        let at_entry = results
            .iter()
            .map(|result| FlowFact::Unassigned(result.span));
        walker.state = Some(at_entry.collect());
        walker.unreachable.clear();
        for call in body.base_calls {
            walker.walk_exprs(call.arguments);
        }
        walker.walk_with_modifiers(body.modifiers);
    }
    FunctionFlow {
        at_exit: walker.state,
        unreachable: walker.unreachable,
    }
}

/// Adds the paths of `other` to those of `into`.
fn join(into: &mut FlowState, other: FlowState) {
    let Some(other) = other else { return };
    let Some(facts) = into else {
        *into = Some(other);
        return;
    };
    for fact in other {
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
}

/// The function or the modifier whose code is being walked.
#[derive(Clone, Copy)]
struct ModifierLevel<'a> {
    body: Body<'a>,
    /// In a modifier, the further modifiers that `_` runs around the function's own code.
    inner: &'a [ModifierCall<'a>],
    has_several_placeholders: bool,
}

impl<'a> ModifierLevel<'a> {
    fn of_function(body: Body<'a>) -> Self {
        ModifierLevel {
            body,
            inner: &[],
            has_several_placeholders: false,
        }
    }
}

/// The joined states at the jumps out of one loop's body.
#[derive(Default)]
struct LoopJumps {
    at_breaks: FlowState,
    at_continues: FlowState,
}

/// The states around the code behind the `_`s of one modifier, which has several.
#[derive(Default)]
struct SharedPlaceholder {
    /// The joined states before all `_`s.
    before: FlowState,
    /// The state after each `_`, as far as it is known.
    after: FlowState,
}

struct FlowWalker<'w, 'a> {
    program: &'w Program<'a>,
    callees: &'w mut dyn Callees,
    function_body: Body<'a>,
    level: ModifierLevel<'a>,
    /// The state at the current point.
    state: FlowState,
    /// The joined states at the `return` statements of the current level.
    at_returns: FlowState,
    /// The enclosing loops, from the outermost.
    loops: Vec<LoopJumps>,
    /// The extent so far of the current piece of straight-line code, if that is unreachable.
    growing_unreachable: Option<Span>,
    /// The finished pieces of unreachable code.
    unreachable: Vec<Span>,
    /// The states for each modifier with several `_`s, by the number of modifiers inside it.
    shared_placeholders: FxHashMap<usize, SharedPlaceholder>,
    /// Whether the current iteration has found a new path out of a shared placeholder.
    has_new_paths: bool,
    /// The functions of the assembly block that is being walked.
    yul_functions: &'a [yul::Function<'a>],
}

/// Paths, branches and loops.
impl FlowWalker<'_, '_> {
    /// Records `span` as unreachable, if the current point is.
    fn note_if_unreachable(&mut self, span: Span) {
        if self.state.is_some() {
            return;
        }
        self.growing_unreachable = Some(match self.growing_unreachable {
            Some(known) if known.file == span.file => Span::new(
                span.file,
                known.start.min(span.start),
                known.end.max(span.end),
            ),
            _ => span,
        });
    }

    /// Ends the current piece of straight-line code.
    fn end_basic_block(&mut self) {
        if let Some(span) = self.growing_unreachable.take() {
            self.unreachable.push(span);
        }
    }

    /// Makes the code that follows unreachable, and returns the state from before.
    fn end_path(&mut self) -> FlowState {
        self.end_basic_block();
        self.state.take()
    }

    /// Walks each branch from the current state, and joins the results.
    fn walk_branches<T>(
        &mut self,
        branches: impl IntoIterator<Item = T>,
        mut walk: impl FnMut(&mut Self, T),
    ) {
        let before = self.end_path();
        let mut after = None;
        for branch in branches {
            self.state = before.clone();
            walk(self, branch);
            join(&mut after, self.end_path());
        }
        self.state = after;
    }

    /// Walks code that may be skipped.
    fn walk_optionally(&mut self, walk: impl Fn(&mut Self)) {
        self.walk_branches([true, false], |walker, is_taken| {
            if is_taken {
                walk(walker);
            }
        });
    }

    /// Walks a loop that tests its condition before each iteration. The value of the condition is
    /// ignored, so the loop may always end there.
    fn walk_loop(
        &mut self,
        condition: impl FnOnce(&mut Self),
        body: impl FnOnce(&mut Self),
        step: impl FnOnce(&mut Self),
    ) {
        self.end_basic_block();
        condition(self);
        let mut after = self.state.clone();
        let at_breaks = self.walk_loop_body(body);
        step(self);
        self.end_basic_block();
        join(&mut after, at_breaks);
        self.state = after;
    }

    /// Walks a loop's body up to the target of `continue`, and returns the state at its `break`s.
    fn walk_loop_body(&mut self, body: impl FnOnce(&mut Self)) -> FlowState {
        self.loops.push(LoopJumps::default());
        body(self);
        self.end_basic_block();
        let jumps = self.loops.pop().unwrap_or_default();
        join(&mut self.state, jumps.at_continues);
        jumps.at_breaks
    }

    fn walk_break(&mut self) {
        let state = self.end_path();
        if let Some(jumps) = self.loops.last_mut() {
            join(&mut jumps.at_breaks, state);
        }
    }

    fn walk_continue(&mut self) {
        let state = self.end_path();
        if let Some(jumps) = self.loops.last_mut() {
            join(&mut jumps.at_continues, state);
        }
    }

    fn record_read(&mut self, id: LocalId, span: Span) {
        let local = self.level.body.locals[id];
        if let Some(facts) = &mut self.state
            && needs_assignment(local.ty)
            && facts.contains(&FlowFact::Unassigned(local.syntax.span))
        {
            let is_type_parameter = matches!(*local.ty, TyKind::Parameter(_));
            facts.push(FlowFact::UnassignedUse {
                span,
                is_type_parameter,
            });
        }
    }

    fn record_assignment(&mut self, id: LocalId) {
        let unassigned = FlowFact::Unassigned(self.level.body.locals[id].syntax.span);
        if let Some(facts) = &mut self.state {
            facts.retain(|fact| *fact != unassigned);
        }
    }
}

/// Modifiers.
impl<'a> FlowWalker<'_, 'a> {
    /// Walks the function's own code inside the given modifiers.
    fn walk_with_modifiers(&mut self, modifiers: &'a [ModifierCall<'a>]) {
        let outer_level = self.level;
        let outer_returns = self.at_returns.take();
        self.level = self.enter_modifier(modifiers);

        self.walk_block(self.level.body.block);
        self.end_basic_block();
        // A `return` leaves only the current level, and continues after the enclosing `_`.
        join(&mut self.state, self.at_returns.take());
        if self.level.has_several_placeholders {
            self.walk_shared_placeholder();
        }

        self.level = outer_level;
        self.at_returns = outer_returns;
    }

    /// Walks the arguments of the modifiers up to the first that has a body, and returns its level.
    /// If there is none, returns the level of the function.
    fn enter_modifier(&mut self, mut modifiers: &'a [ModifierCall<'a>]) -> ModifierLevel<'a> {
        // The arguments refer to the locals of the function.
        self.level = ModifierLevel::of_function(self.function_body);
        while let [call, inner @ ..] = modifiers {
            self.walk_exprs(call.arguments);
            let modifier = self.callees.resolve(call.modifier);
            if let Some(body) = self.program.bodies[modifier] {
                let has_several_placeholders =
                    self.program.function_uses[modifier].placeholders > 1;
                return ModifierLevel {
                    body,
                    inner,
                    has_several_placeholders,
                };
            }
            modifiers = inner;
        }
        self.level
    }

    /// Walks a `_`. If the modifier has several, the inner code is walked later, once for all.
    fn walk_placeholder(&mut self) {
        self.end_basic_block();
        if !self.level.has_several_placeholders {
            self.walk_with_modifiers(self.level.inner);
            return;
        }
        let shared = self
            .shared_placeholders
            .entry(self.level.inner.len())
            .or_default();
        join(&mut shared.before, self.state.take());
        self.state = shared.after.clone();
    }

    /// Walks the code behind all `_`s of the current modifier, whose own code has been walked.
    fn walk_shared_placeholder(&mut self) {
        let key = self.level.inner.len();
        let mut shared = self.shared_placeholders.remove(&key).unwrap_or_default();
        let at_modifier_end = std::mem::replace(&mut self.state, shared.before.take());
        self.walk_with_modifiers(self.level.inner);

        let count_facts = |state: &FlowState| state.as_ref().map(SmallVec::len);
        let known_count = count_facts(&shared.after);
        join(&mut shared.after, self.state.take());
        self.has_new_paths |= count_facts(&shared.after) != known_count;
        self.shared_placeholders.insert(key, shared);
        self.state = at_modifier_end;
    }
}

/// Solidity statements and expressions.
impl<'a> FlowWalker<'_, 'a> {
    fn walk_block(&mut self, block: Block<'a>) {
        self.note_if_unreachable(block.span);
        for statement in block.statements {
            self.walk_statement(statement);
        }
    }

    fn walk_statement(&mut self, statement: &Stmt<'a>) {
        with_stack(|| self.walk_statement_kind(statement))
    }

    fn walk_statement_kind(&mut self, statement: &Stmt<'a>) {
        // These two count as unreachable only through the code that they stand for.
        if !matches!(
            statement.kind,
            StmtKind::Placeholder | StmtKind::Assembly(_)
        ) {
            self.note_if_unreachable(statement.span);
        }
        match statement.kind {
            StmtKind::Block(block) => self.walk_block(block),
            StmtKind::Expr(value)
            | StmtKind::Declare {
                value: Some(value), ..
            } => self.walk_expr(value),
            StmtKind::Declare {
                locals,
                value: None,
            } => self.declare_unassigned(locals),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.walk_expr(condition);
                self.walk_branches([Some(then), otherwise], |walker, branch| {
                    if let Some(branch) = branch {
                        walker.walk_statement(branch);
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
                    |walker| walker.walk_exprs(condition),
                    |walker| walker.walk_statement(body),
                    |walker| walker.walk_exprs(step),
                );
            }
            StmtKind::DoWhile { body, condition } => self.walk_do_while(body, condition),
            StmtKind::Continue => self.walk_continue(),
            StmtKind::Break => self.walk_break(),
            StmtKind::Return(value) => self.walk_return(value),
            StmtKind::Emit { arguments, .. } => self.walk_arguments(arguments),
            StmtKind::Revert { arguments, .. } => {
                self.walk_arguments(arguments);
                self.end_path();
            }
            StmtKind::Try { call, clauses } => {
                self.walk_expr(call);
                self.walk_branches(clauses, |walker, clause| walker.walk_block(clause.block));
            }
            StmtKind::Match { values, arms } => {
                self.walk_exprs(values);
                self.walk_branches(arms, |walker, arm| walker.walk_block(arm.block));
            }
            StmtKind::Assembly(assembly) => self.walk_assembly(&assembly.code),
            StmtKind::Placeholder => self.walk_placeholder(),
        }
    }

    fn declare_unassigned(&mut self, locals: &[Option<LocalId>]) {
        let Some(facts) = &mut self.state else { return };
        for &id in locals.iter().flatten() {
            let local = self.level.body.locals[id];
            let fact = FlowFact::Unassigned(local.syntax.span);
            if needs_assignment(local.ty) && !facts.contains(&fact) {
                facts.push(fact);
            }
        }
    }

    fn walk_do_while(&mut self, body: &Stmt<'a>, condition: &Expr<'a>) {
        self.end_basic_block();
        let at_breaks = self.walk_loop_body(|walker| walker.walk_statement(body));
        self.walk_expr(condition);
        self.end_basic_block();
        join(&mut self.state, at_breaks);
    }

    fn walk_return(&mut self, value: Option<&Expr<'a>>) {
        self.walk_exprs(value);
        let mut state = self.end_path();
        // Returning a value assigns every result.
        if value.is_some()
            && let Some(facts) = &mut state
        {
            facts.retain(|fact| matches!(fact, FlowFact::UnassignedUse { .. }));
        }
        join(&mut self.at_returns, state);
    }

    fn walk_arguments(&mut self, arguments: Arguments<'a>) {
        self.walk_exprs(arguments.as_written());
    }

    fn walk_exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr<'a>>)
    where
        'a: 'e,
    {
        for expr in exprs {
            self.walk_expr(expr);
        }
    }

    fn walk_expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.walk_expr_kind(expr))
    }

    fn walk_expr_kind(&mut self, expr: &Expr<'a>) {
        self.note_if_unreachable(expr.span);
        match expr.kind {
            ExprKind::Local(local) => self.record_read(local, expr.span),
            ExprKind::Assign { target, value } if matches!(*target.ty, TyKind::Parameter(_)) => {
                self.walk_expr(value);
                self.walk_target(target);
            }
            // As in solc, the left side counts as assigned before the right side is read.
            ExprKind::Assign { target, value } => {
                self.walk_target(target);
                self.walk_expr(value);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.walk_expr(condition);
                self.walk_branches([then, otherwise], Self::walk_expr);
            }
            ExprKind::Binary {
                op: BinaryOp::And | BinaryOp::Or,
                left,
                right,
            } => {
                self.walk_expr(left);
                self.walk_optionally(|walker| walker.walk_expr(right));
            }
            _ => expr.for_each_operand(&mut |operand| self.walk_expr(operand)),
        }
        if let ExprKind::Call { callee, .. } = expr.kind {
            self.finish_call(callee);
        }
    }

    /// Walks the left side of an assignment.
    fn walk_target(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Local(local) => self.record_assignment(local),
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.walk_target(component);
                }
            }
            _ => self.walk_expr(target),
        }
    }

    /// Ends the basic block at a call that may revert by design, and the path if it always does.
    fn finish_call(&mut self, callee: &Callee<'a>) {
        let can_return = match *callee {
            Callee::Builtin(Builtin::Revert) => false,
            Callee::Builtin(Builtin::Assert | Builtin::Require)
            | Callee::RequireWithError { .. } => true,
            Callee::Internal(named) => self.callees.can_return(self.callees.resolve(named)),
            Callee::Operator(id) | Callee::Generic(id, _) => self.callees.can_return(id),
            _ => return,
        };
        self.end_basic_block();
        if !can_return {
            self.state = None;
        }
    }
}

/// Inline assembly. Yul functions are not entered, and are assumed to return.
impl<'a> FlowWalker<'_, 'a> {
    fn walk_assembly(&mut self, code: &yul::Code<'a>) {
        self.yul_functions = &code.functions.raw;
        for function in self.yul_functions {
            self.note_if_unreachable(function.span);
        }
        self.walk_yul_block(code.statements);
    }

    fn walk_yul_block(&mut self, statements: &[yul::Stmt<'a>]) {
        for statement in statements {
            self.walk_yul_statement(statement);
            if self.state.is_none() {
                self.note_definitions_after(statement);
            }
        }
    }

    /// Records the function definitions after `statement` as unreachable. solc treats a definition
    /// like any other statement, even if the function is called.
    fn note_definitions_after(&mut self, statement: &yul::Stmt<'a>) {
        for function in self.yul_functions {
            if function.follows == Some(statement.span) {
                self.note_if_unreachable(function.span);
            }
        }
    }

    fn walk_yul_statement(&mut self, statement: &yul::Stmt<'a>) {
        self.note_if_unreachable(statement.span);
        match statement.kind {
            yul::StmtKind::Block(inner) => self.walk_yul_block(inner),
            yul::StmtKind::Expr(value)
            | yul::StmtKind::Let {
                value: Some(value), ..
            } => self.walk_yul_expr(value),
            yul::StmtKind::Assign { targets, value } => {
                self.walk_yul_expr(value);
                for &target in targets {
                    if let YulVariable::Solidity(SolidityRef::Local(local, _)) = target {
                        self.record_assignment(local);
                    }
                }
            }
            yul::StmtKind::If { condition, body } => {
                self.walk_yul_expr(condition);
                self.walk_optionally(|walker| walker.walk_yul_block(body));
            }
            yul::StmtKind::Switch {
                value,
                cases,
                default,
            } => {
                self.walk_yul_expr(value);
                let bodies = cases.iter().map(|case| case.body);
                self.walk_branches(
                    bodies.chain([default.unwrap_or_default()]),
                    Self::walk_yul_block,
                );
            }
            yul::StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                self.walk_yul_block(init);
                self.walk_loop(
                    |walker| walker.walk_yul_expr(condition),
                    |walker| walker.walk_yul_block(body),
                    |walker| walker.walk_yul_block(step),
                );
            }
            yul::StmtKind::Break => self.walk_break(),
            yul::StmtKind::Continue => self.walk_continue(),
            yul::StmtKind::Let { value: None, .. } | yul::StmtKind::Leave => {}
        }
    }

    fn walk_yul_expr(&mut self, expr: &yul::Expr<'a>) {
        match expr.kind {
            yul::ExprKind::Read(YulVariable::Solidity(SolidityRef::Local(local, _))) => {
                self.record_read(local, expr.span)
            }
            yul::ExprKind::Call { callee, arguments } => {
                for argument in arguments.iter().rev() {
                    self.walk_yul_expr(argument);
                }
                if let yul::Callee::Opcode(opcode) = callee
                    && opcode.halts()
                {
                    self.end_path();
                }
            }
            _ => {}
        }
    }
}
