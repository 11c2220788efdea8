//! Statements.

use ferrosol_ir::{Block, Failure, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{
    self, Arguments, Builtin, Callee, ClauseKind, EventId, Expr, ExprKind, LocalId, Stmt, StmtKind,
    TryClause,
};
use ferrosol_sema::ty::Ty;
use ferrosol_target::keccak256;

use super::Lowerer;
use super::assignments::needed_components;
use crate::emitter::LoopTargets;
use crate::options::EvaluationOrder;
use crate::routines::{AbiLayout, Lvalue, LvalueRepr, Routine, local_word};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn lower_block(&self, block: &hir::Block<'a>) {
        let inner = Lowerer {
            is_checked: self.is_checked && !block.unchecked,
            ..*self
        };
        for (index, statement) in block.statements.iter().enumerate() {
            if !inner.declare_return_data_view(statement, &block.statements[index + 1..]) {
                inner.lower_statement(statement);
            }
        }
        for statement in block.statements.iter() {
            self.end_declaration(statement);
        }
    }

    /// Ends the debug ranges of the variables that a statement declares.
    fn end_declaration(&self, statement: &Stmt<'a>) {
        if let StmtKind::Declare { locals, .. } = statement.kind {
            for &id in locals.iter().flatten() {
                self.end_debug_range(&self.frame.lvalue(id));
            }
        }
    }

    /// Lowers a statement, unless it is unreachable.
    fn lower_statement(&self, statement: &Stmt<'a>) {
        if !self.builder().is_unreachable() {
            self.with_span(statement.span, || self.lower_statement_kind(statement));
        }
    }

    fn lower_statement_kind(&self, statement: &Stmt<'a>) {
        self.mark();
        let loop_targets = || self.loop_targets.expect("the statement is in a loop");
        match statement.kind {
            StmtKind::Block(ref block) => self.lower_block(block),
            StmtKind::Declare { locals, value } => self.lower_declaration(locals, value),
            StmtKind::Expr(expr) => {
                if let Some(tag) = self.coverage_tag(expr) {
                    self.show_on_stack(self.lower_word(tag));
                }
                self.lower_first_components(expr, 0);
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => self.lower_if(condition, then, otherwise),
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => self.lower_loop(init, condition, step, body),
            StmtKind::DoWhile { body, condition } => self.lower_do_while(body, condition),
            StmtKind::Break => self.jump(loop_targets().on_break),
            StmtKind::Continue => self.jump(loop_targets().on_continue),
            StmtKind::Return(value) => {
                let target = self.return_target.expect("`return` is in a body");
                if let Some(value) = value {
                    self.set_all(target.results, &self.lower_expr(value));
                }
                self.jump(target.block);
            }
            StmtKind::Emit {
                event,
                ref arguments,
            } => self.lower_emit(event, arguments),
            StmtKind::Revert {
                error,
                ref arguments,
            } => self.revert_with_error(error, arguments, &self.lower_arguments(arguments)),
            StmtKind::Try { call, clauses } => self.lower_try(call, clauses),
            StmtKind::Match { values, arms } => self.lower_match(values, arms),
            StmtKind::Assembly(assembly) => self.lower_assembly(assembly),
            StmtKind::Placeholder => self.placeholder.expect("`_` is in a modifier")(),
        }
    }

    fn lower_declaration(&self, locals: &[Option<LocalId>], value: Option<&Expr<'a>>) {
        let Some(value) = value else {
            for &id in locals.iter().flatten() {
                self.delete(&self.declare_local(id));
            }
            return;
        };
        let words = if self.memory.quirks.declares_backwards && locals.len() > 1 {
            self.finish_copies_backwards(&self.lower_without_copies(value))
        } else {
            self.lower_first_components(value, needed_components(locals))
        };
        self.bind_locals(locals.iter().copied(), value.ty, &words);
    }

    fn lower_if(&self, condition: &Expr<'a>, then: &Stmt<'a>, otherwise: Option<&Stmt<'a>>) {
        if let Some(otherwise) = otherwise
            && self.shared.options.follows_source
        {
            // Coverage tools assume that the jump leads to the `else` branch.
            let is_false = self.iszero(self.lower_word(condition));
            self.counted_if_else(
                is_false,
                || self.lower_statement(otherwise),
                || self.lower_statement(then),
            );
            return;
        }

        let then_block = self.new_block();
        let after = self.new_block();
        let else_block = if otherwise.is_some() {
            self.new_block()
        } else {
            after
        };
        self.branch_on(condition, then_block, else_block);
        let lower_arm = |block: Block, arm: &Stmt<'a>| {
            self.builder().enter(block);
            self.lower_statement(arm);
            self.jump(after);
        };
        lower_arm(then_block, then);
        if let Some(otherwise) = otherwise {
            lower_arm(else_block, otherwise);
        }
        self.builder().enter(after);
    }

    /// Lowers a `for` or a `while` loop.
    fn lower_loop(
        &self,
        init: Option<&Stmt<'a>>,
        condition: Option<&Expr<'a>>,
        step: Option<&Expr<'a>>,
        body: &Stmt<'a>,
    ) {
        if let Some(init) = init {
            self.lower_statement(init);
        }
        let lower_condition =
            || condition.map_or(self.value(1), |condition| self.lower_word(condition));
        let lower_step = || {
            if let Some(step) = step {
                self.lower_expr(step);
            }
        };
        self.for_loop(
            lower_condition,
            |targets| self.lower_loop_body(body, targets),
            lower_step,
        );
        if let Some(init) = init {
            self.end_declaration(init);
        }
    }

    fn lower_do_while(&self, body: &Stmt<'a>, condition: &Expr<'a>) {
        let on_continue = self.new_block();
        let on_break = self.new_block();
        let header = self.builder().enter_loop();
        self.lower_loop_body(
            body,
            LoopTargets {
                on_break,
                on_continue,
            },
        );

        self.builder().fall_into(on_continue);
        let latch = self.new_block();
        self.branch_on(condition, latch, on_break);
        self.builder().enter(latch);
        self.jump(header);
        self.builder().enter(on_break);
    }

    fn lower_loop_body(&self, body: &Stmt<'a>, targets: LoopTargets) {
        let inner = Lowerer {
            loop_targets: Some(targets),
            ..*self
        };
        inner.lower_statement(body);
    }

    /// Returns the `x` of a statement `abi.encode(x);`. Such a statement has no use but to put a
    /// word on the stack. That is how solidity-coverage tags statements under `viaIR`, where it
    /// leaves the optimizer on.
    fn coverage_tag<'e>(&self, expr: &'e Expr<'a>) -> Option<&'e Expr<'a>> {
        let ExprKind::Call {
            callee: &Callee::Builtin(Builtin::Encode),
            arguments,
        } = expr.kind
        else {
            return None;
        };
        let [tag] = arguments.values else { return None };
        let is_plain = matches!(tag.kind, ExprKind::Word(_) | ExprKind::Local(_));
        (is_plain && tag.ty.is_value_type() && self.width(tag.ty) == 1).then_some(tag)
    }

    /// Ensures that `word` is on top of the stack while another word is pushed, whatever the
    /// optimizer does.
    fn show_on_stack(&self, word: Value) {
        let span = self.builder().origin.span;
        let first = local_word(span, 0);
        let second = local_word(span, 1);
        let shown = self.op(Op::DebugValue(first), &[word]);
        let pushed = self.op(Op::DebugValue(second), &[self.value(1)]);
        self.effect(Op::DebugEnd(second), &[pushed]);
        self.effect(Op::DebugEnd(first), &[shown]);
    }

    /// Returns a variable that is being declared. One that a debugger tracks is reset, so that it
    /// does not keep a value from an earlier iteration of a loop alive.
    pub(super) fn declare_local(&self, id: LocalId) -> Lvalue<'a> {
        let lvalue = self.frame.lvalue(id);
        if let LvalueRepr::Local {
            variables,
            declaration: Some(_),
        } = &lvalue.kind
        {
            for &variable in variables.iter() {
                self.set(variable, 0);
            }
        }
        lvalue
    }

    /// Declares variables, and initializes them with the components of a value of type `ty`.
    fn bind_locals(
        &self,
        locals: impl Iterator<Item = Option<LocalId>>,
        ty: Ty<'a>,
        words: &[Value],
    ) {
        let components = self.split_values(ty.components().into_iter().flatten(), words);
        for (local, (ty, value)) in locals.zip(components) {
            if let Some(id) = local {
                self.store(&self.declare_local(id), ty, value);
            }
        }
    }

    fn lower_emit(&self, id: EventId, arguments: &Arguments<'a>) {
        let event = &self.declarations.events[id];
        let is_indexed = |&index: &usize| event.syntax.parameters.variables[index].is_indexed;
        let (indexed, plain): (Vec<usize>, Vec<usize>) =
            (0..arguments.values.len()).partition(is_indexed);
        let type_of = |index: usize| {
            self.encoded_type(self.lowered_type(&arguments.values[index]), self.coder)
        };

        let mut operands = Values::new();
        let values = match self.semantics().order {
            EvaluationOrder::AsWritten => {
                let values = self.lower_arguments(arguments);
                for &index in &indexed {
                    operands.push(self.topic(type_of(index), &values[index]));
                }
                values
            }
            EvaluationOrder::Stack => {
                // Each topic is hashed before the next argument is evaluated, which may change what
                // the topic refers to.
                for &index in indexed.iter().rev() {
                    let value = self.lower_expr(&arguments.values[index]);
                    operands.push(self.topic(type_of(index), &value));
                }
                operands.reverse();
                self.lower_arguments_in_order(arguments, plain.iter().copied())
            }
        };
        if !event.syntax.is_anonymous {
            let signature = U256::from_be_bytes(keccak256(event.signature));
            operands.insert(0, self.value(signature));
        }

        let topic_count = operands.len();
        let data = plain
            .iter()
            .map(|&index| (type_of(index), &values[index][..]));
        let (encoding, words) = self.describe_encoding(AbiLayout::Standard, None, data);
        operands.extend(words);
        self.call_routine(Routine::Log(encoding, topic_count), &operands, 0);
    }

    /// Returns the topic for an indexed argument: a value type itself, and the hash of any other.
    fn topic(&self, ty: Ty<'a>, value: &[Value]) -> Value {
        if ty.is_value_type() {
            self.value_to_word(ty, value)
        } else if self.is_exposed() {
            self.hash_encoding(ty, value)
        } else {
            self.hash(ty, value)
        }
    }

    /// Lowers a `try` statement. The first clause is the one for success.
    fn lower_try(&self, call: &Expr<'a>, clauses: &[TryClause<'a>]) {
        let after = self.new_block();
        let lower_clause = |clause: &TryClause<'a>, ty: Ty<'a>, words: &[Value]| {
            self.bind_locals(clause.locals.iter().copied().map(Some), ty, words);
            self.with_span(clause.block.span, || self.mark());
            self.lower_block(&clause.block);
            for &id in clause.locals.iter() {
                self.end_debug_range(&self.frame.lvalue(id));
            }
            self.jump(after);
        };
        let find_clause = |kind| clauses.iter().find(|clause| clause.kind == kind);

        // Each clause jumps to `after`, so the code that follows a test runs only if that fails.
        let outcome = self.with_span(call.span, || self.lower_call(call, true));
        self.if_then(outcome[0], || {
            lower_clause(&clauses[0], call.ty, &outcome[1..])
        });
        if let Some(clause) = find_clause(ClauseKind::Error) {
            let reason = self.routine_value(Routine::ErrorReason, &[]);
            self.if_then(reason, || {
                lower_clause(clause, Ty::STRING_MEMORY, &[reason])
            });
        }
        if let Some(clause) = find_clause(ClauseKind::Panic) {
            let is_panic = self.returned_error(Failure::PANIC_SELECTOR, 4 + 32);
            self.if_then(is_panic, || {
                lower_clause(clause, Ty::UINT256, &[self.mload(4)])
            });
        }
        match find_clause(ClauseKind::Any) {
            Some(clause)
                if clause.locals.is_empty() || !self.has_opcode(Opcode::ReturnDataSize) =>
            {
                lower_clause(clause, Ty::UNIT, &[])
            }
            Some(clause) => {
                let data = self.routine_value(Routine::ReturnData, &[]);
                lower_clause(clause, Ty::BYTES_MEMORY, &[data]);
            }
            None => self.bubble_failure(self.value(0)),
        }
        self.builder().enter(after);
    }
}
