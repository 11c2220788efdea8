//! Statements.

use ferrosol_ir::{Failure, LocalWord, Op, Opcode, U256, Value, Values};
use ferrosol_sema::hir::{
    self, Arguments, Builtin, Callee, ClauseKind, EventId, Expr, ExprKind, LocalId, Stmt, StmtKind,
    TryClause,
};
use ferrosol_sema::ty::Ty;
use ferrosol_target::keccak256;

use super::Lowerer;
use crate::options::EvaluationOrder;
use crate::routines::{AbiLayout, Lvalue, LvalueKind, Routine};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn lower_block(&self, block: &hir::Block<'a>) {
        let inner = Lowerer {
            is_checked: self.is_checked && !block.unchecked,
            ..*self
        };
        for statement in block.statements.iter() {
            inner.statement(statement);
        }
        for statement in block.statements.iter() {
            self.end_declaration(statement);
        }
    }

    /// Ends the lives of the variables that a statement declares.
    fn end_declaration(&self, statement: &Stmt<'a>) {
        if let StmtKind::Declare { locals, .. } = statement.kind {
            for &id in locals.iter().flatten() {
                self.end_debug_range(&self.frame.lvalue(id));
            }
        }
    }

    fn statement(&self, statement: &Stmt<'a>) {
        if !self.builder().is_dead() {
            self.with_span(statement.span, || self.statement_kind(statement));
        }
    }

    fn statement_kind(&self, statement: &Stmt<'a>) {
        self.mark();
        let jump = |target: Option<ferrosol_ir::Block>| {
            self.builder()
                .jump(target.expect("a jump has a place to go"), &[])
        };
        match statement.kind {
            StmtKind::Block(ref block) => self.lower_block(block),
            StmtKind::Declare {
                locals,
                value: None,
            } => {
                for &id in locals.iter().flatten() {
                    self.delete(&self.declare_local(id));
                }
            }
            StmtKind::Declare {
                locals,
                value: Some(value),
            } if self.memory.quirks.declares_backwards && locals.len() > 1 => {
                self.bind_locals(
                    locals.iter().copied(),
                    value.ty,
                    &self.finish_copies_backwards(&self.lower_without_copies(value)),
                );
            }
            StmtKind::Declare {
                locals,
                value: Some(value),
            } => {
                let words = self.lower_first_components(
                    value,
                    locals
                        .iter()
                        .rposition(Option::is_some)
                        .map_or(0, |last| last + 1),
                );
                self.bind_locals(locals.iter().copied(), value.ty, &words);
            }
            StmtKind::Expr(expr) => {
                if let Some(tag) = self.coverage_tag(expr) {
                    self.exhibit(self.lower_word(tag));
                }
                self.lower_first_components(expr, 0);
            }
            // Coverage tools take the jump for the way to `else`.
            StmtKind::If {
                condition,
                then,
                otherwise: Some(otherwise),
            } if self.shared.options.follows_source => {
                self.counted_if_else(
                    self.iszero(self.lower_word(condition)),
                    || self.statement(otherwise),
                    || self.statement(then),
                );
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let first = self.new_block();
                let after = self.new_block();
                let second = otherwise.map_or(after, |_| self.new_block());
                self.branch_on(condition, first, second);
                for (block, arm) in [(first, Some(then)), (second, otherwise)] {
                    let Some(arm) = arm else { continue };
                    self.builder().enter(block);
                    self.statement(arm);
                    jump(Some(after));
                }
                self.builder().enter(after);
            }
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => {
                init.inspect(|init| self.statement(init));
                self.for_loop(
                    || condition.map_or(self.value(1), |condition| self.lower_word(condition)),
                    |t| {
                        Lowerer {
                            loop_targets: Some((t.on_break, t.on_continue)),
                            ..*self
                        }
                        .statement(body)
                    },
                    || _ = step.map(|step| self.lower_expr(step)),
                );
                init.inspect(|init| self.end_declaration(init));
            }
            StmtKind::DoWhile { body, condition } => {
                let next = self.new_block();
                let after = self.new_block();
                let header = self.builder().enter_loop();
                Lowerer {
                    loop_targets: Some((after, next)),
                    ..*self
                }
                .statement(body);
                self.builder().fall_into(next);
                let again = self.new_block();
                self.branch_on(condition, again, after);
                self.builder().enter(again);
                jump(Some(header));
                self.builder().enter(after);
            }
            StmtKind::Break => jump(self.loop_targets.map(|targets| targets.0)),
            StmtKind::Continue => jump(self.loop_targets.map(|targets| targets.1)),
            StmtKind::Return(value) => {
                let words = value
                    .map(|value| self.lower_expr(value))
                    .unwrap_or_default();
                let results = self.exit.map_or(&[][..], |exit| exit.1);
                for (&variable, word) in results.iter().zip(words) {
                    self.set(variable, word);
                }
                jump(self.exit.map(|exit| exit.0));
            }
            StmtKind::Emit {
                event,
                ref arguments,
            } => self.emit(event, arguments),
            StmtKind::Revert {
                error,
                ref arguments,
            } => self.revert_with_error(error, arguments, &self.lower_arguments(arguments)),
            StmtKind::Try { call, clauses } => self.try_call(call, clauses),
            StmtKind::Match { values, arms } => self.match_statement(values, arms),
            StmtKind::Assembly(assembly) => self.assembly(assembly),
            StmtKind::Placeholder => self.placeholder.expect("`_` stands in a modifier")(),
        }
    }

    /// The `x` of a statement `abi.encode(x);`, which has no other use than to put a word on the stack. That is how
    /// solidity-coverage tags statements under `viaIR`, where it leaves the optimizer on.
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

    /// Has a word on top of the stack while another is pushed, whatever the optimizer does.
    fn exhibit(&self, word: Value) {
        let span = self.builder().origin.span;
        let [first, second] = [0, 1].map(|index| LocalWord {
            file: span.file,
            position: span.start + index,
        });
        let shown = self.op(Op::DebugValue(first), &[word]);
        let pushed = self.op(Op::DebugValue(second), &[self.value(1)]);
        self.effect(Op::DebugEnd(second), &[pushed]);
        self.effect(Op::DebugEnd(first), &[shown]);
    }

    /// A variable that is being declared. It holds nothing from an earlier round of a loop.
    pub(super) fn declare_local(&self, id: LocalId) -> Lvalue<'a> {
        let lvalue = self.frame.lvalue(id);
        if let LvalueKind::Local {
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

    fn bind_locals(
        &self,
        locals: impl Iterator<Item = Option<LocalId>>,
        ty: Ty<'a>,
        words: &[Value],
    ) {
        for (local, (ty, value)) in
            locals.zip(self.split_values(ty.components().into_iter().flatten(), words))
        {
            local.inspect(|&id| self.store(&self.declare_local(id), ty, value));
        }
    }

    fn emit(&self, id: EventId, arguments: &Arguments<'a>) {
        let event = &self.declarations.events[id];
        let is_indexed = |index: &usize| event.syntax.parameters.variables[*index].indexed;
        let (indexed, plain): (Vec<usize>, Vec<usize>) =
            (0..arguments.values.len()).partition(is_indexed);
        let type_of = |index: usize| self.encoded_type(arguments.values[index].ty, self.coder);
        let topic = |index: usize, value: &[Value]| {
            let ty = type_of(index);
            match ty.is_value_type() {
                true => self.value_to_word(ty, value),
                false if self.is_exposed() => self.hash_encoding(ty, value),
                false => self.hash(ty, value),
            }
        };
        let (topics, values): (Values, _) = match self.shared.options.semantics.order {
            EvaluationOrder::AsWritten => {
                let values = self.lower_arguments(arguments);
                (
                    indexed
                        .iter()
                        .map(|&index| topic(index, &values[index]))
                        .collect(),
                    values,
                )
            }
            // A topic is hashed before the next argument is evaluated, which may change what it refers to.
            EvaluationOrder::Stack => {
                let mut topics: Values = indexed
                    .iter()
                    .rev()
                    .map(|&index| topic(index, &self.lower_expr(&arguments.values[index])))
                    .collect();
                topics.reverse();
                (
                    topics,
                    self.lower_arguments_in_order(arguments, plain.iter().copied()),
                )
            }
        };
        let typed = |&index: &usize| (type_of(index), &values[index][..]);
        let signature = (!event.syntax.anonymous)
            .then(|| self.value(U256::from_be_bytes(keccak256(event.signature))));
        let mut operands: Values = signature.into_iter().chain(topics).collect();
        let topics = operands.len();
        let (encoding, words) =
            self.describe_encoding(AbiLayout::Standard, None, plain.iter().map(typed));
        operands.extend(words);
        self.call_routine(Routine::Log(encoding, topics), &operands, 0);
    }

    fn try_call(&self, call: &Expr<'a>, clauses: &[TryClause<'a>]) {
        let after = self.new_block();
        let run = |clause: &TryClause<'a>, ty: Ty<'a>, words: &[Value]| {
            self.bind_locals(clause.locals.iter().copied().map(Some), ty, words);
            self.with_span(clause.block.span, || self.mark());
            self.lower_block(&clause.block);
            for &id in clause.locals.iter() {
                self.end_debug_range(&self.frame.lvalue(id));
            }
            self.builder().jump(after, &[]);
        };
        let find = |kind| clauses.iter().find(|clause| clause.kind == kind);
        let outcome = self.with_span(call.span, || self.lower_call(call, true));
        self.if_then(outcome[0], || run(&clauses[0], call.ty, &outcome[1..]));
        if let Some(clause) = find(ClauseKind::Error) {
            let reason = self.routine_value(Routine::ErrorReason, &[]);
            self.if_then(reason, || run(clause, Ty::STRING_MEMORY, &[reason]));
        }
        if let Some(clause) = find(ClauseKind::Panic) {
            self.if_then(self.returned_error(Failure::PANIC_SELECTOR, 4 + 32), || {
                run(clause, Ty::UINT256, &[self.mload(4)])
            });
        }
        match find(ClauseKind::Any) {
            Some(clause)
                if clause.locals.is_empty() || !self.has_opcode(Opcode::ReturnDataSize) =>
            {
                run(clause, Ty::UNIT, &[])
            }
            Some(clause) => run(
                clause,
                Ty::BYTES_MEMORY,
                &self.call_routine(Routine::ReturnData, &[], 1),
            ),
            None => self.bubble_failure(self.value(0)),
        }
        self.builder().enter(after);
    }
}
