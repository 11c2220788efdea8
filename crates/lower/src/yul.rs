//! Yul code, inline and in objects. Operands are evaluated from right to left.

use ferrosol_ir::{Block, FuncId, Function, Op, Opcode, U256, Value, Values, Variable};
use ferrosol_sema::hir::yul::{
    self, Callee, Code, Expr, ExprKind, Place, SolidityRef, Stmt, StmtKind, VarId,
};
use oxc_index::{IndexVec, index_vec};
use smallvec::smallvec;

use crate::emitter::Emitter;

/// What Yul code refers to outside itself.
pub(crate) trait Host<'a> {
    fn read(&self, emitter: &Emitter, name: SolidityRef) -> Value;
    fn write(&self, emitter: &Emitter, name: SolidityRef, value: Value);
    /// Whether coverage tools are to find each statement and each branch in the code.
    fn follows_source(&self) -> bool {
        false
    }
    /// Emits what comes first in a Yul function.
    fn start_function(&self, _: &Emitter) {}
    /// Is told of each opcode that is emitted.
    fn note_opcode(&self, _: &Emitter, _: Opcode, _arguments: &[Value]) {}
    /// A built-in other than an opcode.
    fn special(&self, emitter: &Emitter, callee: Callee<'a>, arguments: &[Value]) -> Values;
}

#[derive(Clone, Copy)]
struct YulLowerer<'w, 'a> {
    emitter: &'w Emitter,
    host: &'w dyn Host<'a>,
    code: &'w Code<'a>,
    ids: &'w IndexVec<yul::FuncId, FuncId>,
    variables: &'w std::cell::RefCell<IndexVec<VarId, Option<Variable>>>,
    loop_targets: Option<(Block, Block)>,
    exit: Option<Block>,
}

/// Emits the outermost block of `code`, and gives its functions, for which `ids` are reserved.
pub(crate) fn lower<'a>(
    emitter: &Emitter,
    host: &dyn Host<'a>,
    code: &Code<'a>,
    ids: &IndexVec<yul::FuncId, FuncId>,
) -> Vec<Function> {
    let variables = std::cell::RefCell::new(index_vec![None; code.variable_count]);
    let outer = YulLowerer {
        emitter,
        host,
        code,
        ids,
        variables: &variables,
        loop_targets: None,
        exit: None,
    };
    outer.statements(code.statements);
    let lower_function = |function: &yul::Function<'a>| {
        let (emitter, parameters) = Emitter::new(
            function.name,
            function.span,
            function.parameters.len(),
            function.returns.len(),
        );
        host.start_function(&emitter);
        if host.follows_source() {
            emitter.effect(Op::Mark, &[]);
        }
        let exit = emitter.new_block();
        let walker = YulLowerer {
            emitter: &emitter,
            exit: Some(exit),
            ..outer
        };
        walker.declare(function.parameters, &parameters);
        walker.declare(function.returns, &emitter.zeros(function.returns.len()));
        walker.statements(function.statements);
        emitter.builder().fall_into(exit);
        let results: Values = function
            .returns
            .iter()
            .map(|&id| emitter.get(walker.variable(id)))
            .collect();
        emitter.builder().ret(&results);
        emitter.finish()
    };
    code.functions.iter().map(lower_function).collect()
}

impl<'a> YulLowerer<'_, 'a> {
    fn declare(&self, ids: &[VarId], values: &[Value]) {
        for (&id, &value) in ids.iter().zip(values) {
            self.variables.borrow_mut()[id] = Some(self.emitter.declare(value));
        }
    }

    fn variable(&self, id: VarId) -> Variable {
        self.variables.borrow()[id].expect("a variable is declared before its use")
    }

    fn statements(&self, statements: &[Stmt<'a>]) {
        for statement in statements.iter() {
            self.emitter
                .with_span(statement.span, || self.statement(statement));
        }
    }

    fn statement(&self, statement: &Stmt<'a>) {
        let emitter = self.emitter;
        let jump = |target: Option<Block>| {
            emitter
                .builder()
                .jump(target.expect("a jump has a place to go"), &[])
        };
        if self.host.follows_source() {
            emitter.effect(Op::Mark, &[]);
        }
        match statement.kind {
            StmtKind::Block(inner) => self.statements(inner),
            StmtKind::Let { variables, value } => self.declare(
                variables,
                &value.map_or_else(
                    || emitter.zeros(variables.len()),
                    |value| self.lower_expr(value),
                ),
            ),
            StmtKind::Assign { targets, value } => {
                for (&target, value) in targets.iter().zip(self.lower_expr(value)) {
                    match target {
                        Place::Yul(id) => emitter.set(self.variable(id), value),
                        Place::Solidity(name) => self.host.write(emitter, name, value),
                    }
                }
            }
            StmtKind::Expr(expr) => _ = self.lower_expr(expr),
            // Coverage tools take the way on which the jump is not taken for the body.
            StmtKind::If { condition, body } if self.host.follows_source() => emitter
                .counted_if_else(
                    emitter.iszero(self.lower_expr(condition)[0]),
                    || {},
                    || self.statements(body),
                ),
            StmtKind::If { condition, body } => {
                emitter.if_then(self.lower_expr(condition)[0], || self.statements(body))
            }
            StmtKind::Switch {
                value,
                cases,
                default,
            } => {
                let value = self.lower_expr(value)[0];
                let after = emitter.new_block();
                let otherwise = emitter.new_block();
                let blocks: Vec<(U256, Block)> = cases
                    .iter()
                    .map(|case| (case.word, emitter.new_block()))
                    .collect();
                if self.host.follows_source() {
                    for (case, &(word, block)) in cases.iter().zip(&blocks) {
                        let next = emitter.new_block();
                        emitter.with_span(case.span, || {
                            // The first mark counts the case, and the second makes its branch a decision.
                            emitter.effect(Op::Mark, &[]);
                            let matches = emitter.eq(value, word);
                            emitter.effect(Op::Mark, &[]);
                            emitter.builder().branch(matches, block, next)
                        });
                        emitter.builder().enter(next);
                    }
                    jump(Some(otherwise));
                } else {
                    emitter.builder().switch(value, &blocks, otherwise);
                }
                for (block, body) in blocks
                    .iter()
                    .map(|case| case.1)
                    .zip(cases.iter().map(|case| case.body))
                    .chain([(otherwise, default.unwrap_or_default())])
                {
                    emitter.builder().enter(block);
                    self.statements(body);
                    jump(Some(after));
                }
                emitter.builder().enter(after);
            }
            StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                self.statements(init);
                let body = |t: crate::emitter::LoopTargets| {
                    YulLowerer {
                        loop_targets: Some((t.on_break, t.on_continue)),
                        ..*self
                    }
                    .statements(body)
                };
                emitter.for_loop(
                    || self.lower_expr(condition)[0],
                    body,
                    || self.statements(step),
                );
            }
            StmtKind::Break => jump(self.loop_targets.map(|targets| targets.0)),
            StmtKind::Continue => jump(self.loop_targets.map(|targets| targets.1)),
            StmtKind::Leave => jump(self.exit),
        }
    }

    fn lower_expr(&self, expr: &Expr<'a>) -> Values {
        let emitter = self.emitter;
        let (callee, arguments) = match expr.kind {
            ExprKind::Word(&word) => return smallvec![emitter.value(word)],
            ExprKind::Read(Place::Yul(id)) => return smallvec![emitter.get(self.variable(id))],
            ExprKind::Read(Place::Solidity(name)) => {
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
            _ => self.host.special(emitter, callee, &values),
        })
    }
}

/// Whether an opcode uses a constant address, and may reach from there to `base` or past it.
pub(crate) fn reaches_from_fixed_address(
    function: &Function,
    opcode: Opcode,
    arguments: &[Value],
    base: u32,
) -> bool {
    opcode.memory_ranges().iter().any(|range| {
        let length = range.length.map_or(Some(U256::from(32)), |index| {
            function.as_constant(arguments[index]).copied()
        });
        function
            .as_constant(arguments[range.start])
            .is_some_and(|start| {
                length.is_none_or(|length| !length.is_zero() && start.saturating_add(length) > base)
            })
    })
}
