//! Lowers Yul code, both inline assembly and the code of objects. As Yul specifies, the arguments
//! of a call are evaluated from right to left.

use std::cell::RefCell;

use ferrosol_ir::{Block, FuncId, Function, Op, Opcode, U256, Value, Values, Variable};
use ferrosol_sema::hir::yul::{
    self, Callee, Case, Code, Expr, ExprKind, SolidityRef, Stmt, StmtKind, VarId, YulVariable,
};
use oxc_index::{IndexVec, index_vec};
use smallvec::smallvec;

use crate::emitter::{Emitter, LoopTargets};

/// The surroundings of Yul code: a Solidity function, or a Yul object.
pub(crate) trait YulHost<'a> {
    /// Reads a name that Solidity declares.
    fn read(&self, emitter: &Emitter, name: SolidityRef) -> Value;

    /// Assigns to a name that Solidity declares.
    fn write(&self, emitter: &Emitter, name: SolidityRef, value: Value);

    /// Returns whether coverage tools must find each statement and each branch in the code.
    fn follows_source(&self) -> bool {
        false
    }

    /// Emits what comes first in a Yul function.
    fn start_function(&self, _: &Emitter) {}

    /// Observes an opcode that is about to be emitted.
    fn note_opcode(&self, _: &Emitter, _: Opcode, _arguments: &[Value]) {}

    /// Emits a built-in that is not an opcode, such as `datasize`.
    fn emit_builtin(&self, emitter: &Emitter, callee: Callee<'a>, arguments: &[Value]) -> Values;
}

#[derive(Clone, Copy)]
struct YulLowerer<'w, 'a> {
    emitter: &'w Emitter,
    host: &'w dyn YulHost<'a>,
    code: &'w Code<'a>,
    /// The IR function for each Yul function.
    ids: &'w IndexVec<yul::FuncId, FuncId>,
    /// The SSA variable for each Yul variable that has been declared so far.
    variables: &'w RefCell<IndexVec<VarId, Option<Variable>>>,
    loop_targets: Option<LoopTargets>,
    /// The block that `leave` jumps to.
    exit: Option<Block>,
}

/// Emits the outermost block of `code`, and returns its functions. The caller has reserved `ids`
/// for those.
pub(crate) fn lower<'a>(
    emitter: &Emitter,
    host: &dyn YulHost<'a>,
    code: &Code<'a>,
    ids: &IndexVec<yul::FuncId, FuncId>,
) -> Vec<Function> {
    let variables = RefCell::new(index_vec![None; code.variable_count]);
    let lowerer = YulLowerer {
        emitter,
        host,
        code,
        ids,
        variables: &variables,
        loop_targets: None,
        exit: None,
    };
    lowerer.lower_block(code.statements);
    code.functions
        .iter()
        .map(|function| lowerer.lower_function(function))
        .collect()
}

impl<'a> YulLowerer<'_, 'a> {
    fn lower_function(&self, function: &yul::Function<'a>) -> Function {
        let result_count = function.returns.len();
        let (emitter, parameters) = Emitter::new(
            function.name,
            function.span,
            function.parameters.len(),
            result_count,
        );
        let mut inner = YulLowerer {
            emitter: &emitter,
            ..*self
        };
        self.host.start_function(&emitter);
        inner.mark();

        let exit = emitter.new_block();
        inner.exit = Some(exit);
        inner.declare(function.parameters, &parameters);
        inner.declare(function.returns, &emitter.zeros(result_count));
        inner.lower_block(function.statements);

        emitter.builder().fall_into(exit);
        let results: Values = function
            .returns
            .iter()
            .map(|&id| emitter.get(inner.variable(id)))
            .collect();
        emitter.builder().ret(&results);
        emitter.finish()
    }

    /// Marks the start of something that coverage tools count.
    fn mark(&self) {
        if self.host.follows_source() {
            self.emitter.effect(Op::Mark, &[]);
        }
    }

    fn declare(&self, ids: &[VarId], values: &[Value]) {
        for (&id, &value) in ids.iter().zip(values) {
            self.variables.borrow_mut()[id] = Some(self.emitter.declare(value));
        }
    }

    fn variable(&self, id: VarId) -> Variable {
        self.variables.borrow()[id].expect("a variable is declared before its use")
    }

    fn lower_block(&self, statements: &[Stmt<'a>]) {
        for statement in statements {
            self.emitter
                .with_span(statement.span, || self.lower_statement(statement));
        }
    }

    fn lower_statement(&self, statement: &Stmt<'a>) {
        let emitter = self.emitter;
        let loop_targets = || self.loop_targets.expect("the statement is in a loop");
        self.mark();
        match statement.kind {
            StmtKind::Block(inner) => self.lower_block(inner),
            StmtKind::Let { variables, value } => {
                let values = match value {
                    Some(value) => self.lower_expr(value),
                    None => emitter.zeros(variables.len()),
                };
                self.declare(variables, &values);
            }
            StmtKind::Assign { targets, value } => {
                for (&target, value) in targets.iter().zip(self.lower_expr(value)) {
                    match target {
                        YulVariable::Yul(id) => emitter.set(self.variable(id), value),
                        YulVariable::Solidity(name) => self.host.write(emitter, name, value),
                    }
                }
            }
            StmtKind::Expr(expr) => {
                self.lower_expr(expr);
            }
            StmtKind::If { condition, body } => self.lower_if(condition, body),
            StmtKind::Switch {
                value,
                cases,
                default,
            } => self.lower_switch(value, cases, default.unwrap_or_default()),
            StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                self.lower_block(init);
                let lower_body = |targets| {
                    let inner = YulLowerer {
                        loop_targets: Some(targets),
                        ..*self
                    };
                    inner.lower_block(body);
                };
                emitter.for_loop(
                    || self.lower_condition(condition),
                    lower_body,
                    || self.lower_block(step),
                );
            }
            StmtKind::Break => emitter.jump(loop_targets().on_break),
            StmtKind::Continue => emitter.jump(loop_targets().on_continue),
            StmtKind::Leave => emitter.jump(self.exit.expect("`leave` is in a function")),
        }
    }

    /// Lowers the word on which a statement branches. Coverage tools count a call there, whose own
    /// instruction may fold into the branch.
    fn lower_condition(&self, condition: &Expr<'a>) -> Value {
        if let ExprKind::Call { .. } = condition.kind {
            self.emitter.with_span(condition.span, || self.mark());
        }
        self.lower_expr(condition)[0]
    }

    fn lower_if(&self, condition: &Expr<'a>, body: &[Stmt<'a>]) {
        let emitter = self.emitter;
        let condition = self.lower_condition(condition);
        if self.host.follows_source() {
            // Coverage tools assume that the body runs when the jump is not taken.
            emitter.counted_if_else(emitter.iszero(condition), || {}, || self.lower_block(body));
        } else {
            emitter.if_then(condition, || self.lower_block(body));
        }
    }

    fn lower_switch(&self, value: &Expr<'a>, cases: &[Case<'a>], default: &[Stmt<'a>]) {
        let emitter = self.emitter;
        let value = self.lower_condition(value);
        let after = emitter.new_block();
        let default_block = emitter.new_block();
        let targets: Vec<(U256, Block)> = cases
            .iter()
            .map(|case| (case.word, emitter.new_block()))
            .collect();

        if self.host.follows_source() {
            // Coverage tools need a branch of its own for each case.
            for (case, &(word, block)) in cases.iter().zip(&targets) {
                let next = emitter.new_block();
                emitter.with_span(case.span, || {
                    // The first mark counts the case, and the second the two arms of its branch.
                    self.mark();
                    let is_match = emitter.eq(value, word);
                    self.mark();
                    emitter.builder().branch(is_match, block, next);
                });
                emitter.builder().enter(next);
            }
            emitter.jump(default_block);
        } else {
            emitter.builder().switch(value, &targets, default_block);
        }

        let lower_case = |block: Block, body: &[Stmt<'a>]| {
            emitter.builder().enter(block);
            self.lower_block(body);
            emitter.jump(after);
        };
        for (case, &(_, block)) in cases.iter().zip(&targets) {
            lower_case(block, case.body);
        }
        lower_case(default_block, default);
        emitter.builder().enter(after);
    }

    fn lower_expr(&self, expr: &Expr<'a>) -> Values {
        let emitter = self.emitter;
        let (callee, arguments) = match expr.kind {
            ExprKind::Word(&word) => return smallvec![emitter.value(word)],
            ExprKind::Read(YulVariable::Yul(id)) => {
                return smallvec![emitter.get(self.variable(id))];
            }
            ExprKind::Read(YulVariable::Solidity(name)) => {
                return smallvec![self.host.read(emitter, name)];
            }
            ExprKind::Call { callee, arguments } => (callee, arguments),
        };
        let mut values: Values = arguments
            .iter()
            .rev()
            .map(|argument| self.lower_expr(argument)[0])
            .collect();
        values.reverse();
        if let Callee::Opcode(opcode) = callee {
            self.host.note_opcode(emitter, opcode, &values);
        }
        emitter.with_span(expr.span, || match callee {
            Callee::Opcode(Opcode::Pop) => Values::new(),
            Callee::Opcode(opcode) if opcode.outputs() == 1 => {
                smallvec![emitter.op(opcode, &values)]
            }
            Callee::Opcode(opcode) => emitter.builder().emit(opcode.into(), &values, 0),
            Callee::Function(id) => {
                emitter.call(self.ids[id], &values, self.code.functions[id].returns.len())
            }
            _ => self.host.emit_builtin(emitter, callee, &values),
        })
    }
}

/// Returns whether an opcode accesses memory at a constant address, and may reach from there to
/// `base` or beyond.
pub(crate) fn reaches_from_fixed_address(
    function: &Function,
    opcode: Opcode,
    arguments: &[Value],
    base: u32,
) -> bool {
    opcode.memory_ranges().iter().any(|range| {
        let Some(start) = function.as_constant(arguments[range.start]) else {
            return false;
        };
        let length = match range.length {
            Some(index) => function.as_constant(arguments[index]).copied(),
            None => Some(U256::from(32)),
        };
        length.is_none_or(|length| !length.is_zero() && start.saturating_add(length) > base)
    })
}
