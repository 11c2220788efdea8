//! Determines how a call can end other than by returning: it may diverge, or it may halt.
//!
//! A call *diverges* if control never comes back from it. It *halts* if it ends the whole external
//! call successfully, by `selfdestruct` or by `return` or `stop` in assembly. Unlike a revert, a
//! halt keeps the effects of the path so far.

use ferrosol_syntax::ast::FunctionKind;
use ferrosol_target::Opcode;
use rustc_hash::FxHashSet;

use crate::hir::{Builtin, Callee, ExprKind, FunctionId, FunctionRef, FunctionRole, Program, yul};
use crate::program_checks::control_flow;

/// What is known about how the calls of a program can end.
pub(super) struct CallExits<'p, 'a> {
    program: &'p Program<'a>,
    /// The functions that do not return in any contract.
    diverging: FxHashSet<FunctionId>,
    /// The functions and modifiers that have so far been found able to halt.
    halting: FxHashSet<FunctionId>,
}

impl<'p, 'a> CallExits<'p, 'a> {
    /// `diverging_as_declared` has the functions that never return in the contract that declares
    /// them. Such a function may still return in a derived contract, through an override of a
    /// function or a modifier, or through another target of `super`.
    pub(super) fn new(
        program: &'p Program<'a>,
        diverging_as_declared: &FxHashSet<FunctionId>,
    ) -> Self {
        let declarations = &program.declarations;
        let mut diverging = diverging_as_declared.clone();
        for (derived, contract) in declarations.contracts.iter_enumerated() {
            let inherited = contract.linearization[1..]
                .iter()
                .flat_map(|&base| &declarations.contracts[base].functions);
            let candidates: Vec<FunctionId> = inherited
                .copied()
                .filter(|id| diverging.contains(id))
                .collect();
            let flows = control_flow::solve(program, Some(derived), &candidates);
            for id in candidates {
                if flows[&id].can_return() {
                    diverging.remove(&id);
                }
            }
        }
        CallExits {
            program,
            diverging,
            halting: FxHashSet::default(),
        }
    }

    /// Records that a function can halt, and returns whether that was not known before.
    pub(super) fn add_halting(&mut self, id: FunctionId) -> bool {
        self.halting.insert(id)
    }

    /// Whether a call certainly diverges. `first_argument` reveals `assert(false)` and the like.
    pub(super) fn never_returns(
        &self,
        callee: &Callee<'a>,
        first_argument: Option<ExprKind<'a>>,
    ) -> bool {
        match *callee {
            Callee::Builtin(Builtin::Revert | Builtin::SelfDestruct) => true,
            Callee::Builtin(Builtin::Assert | Builtin::Require) => {
                first_argument.is_some_and(is_false)
            }
            Callee::RequireWithError { condition, .. } => is_false(condition.kind),
            Callee::Internal(FunctionRef::Static(id)) | Callee::Generic(id, _) => {
                self.diverging.contains(&id)
            }
            _ => false,
        }
    }

    /// Whether a call may halt.
    pub(super) fn call_can_halt(&self, callee: &Callee<'a>) -> bool {
        match *callee {
            Callee::Builtin(Builtin::SelfDestruct) => true,
            Callee::Builtin(Builtin::TraitOperator(_)) | Callee::Pointer(_) => {
                self.any_function_can_halt()
            }
            Callee::Internal(named) => self.can_halt(named),
            Callee::Operator(id) | Callee::Generic(id, _) => self.can_halt(FunctionRef::Static(id)),
            // These run no code of the program, or run it in a separate message call, from
            // which a halt merely returns.
            Callee::Builtin(_)
            | Callee::RequireWithError { .. }
            | Callee::External { .. }
            | Callee::Library { .. }
            | Callee::Create { .. }
            | Callee::LowLevel { .. } => false,
        }
    }

    /// Whether the named function or modifier may halt. If it can be overridden, every function
    /// with that name counts as a possible target.
    pub(super) fn can_halt(&self, named: FunctionRef) -> bool {
        let functions = &self.program.declarations.functions;
        let declared = &functions[named.declared()];
        match named {
            _ if matches!(declared.role, FunctionRole::InTrait(_)) => self.any_function_can_halt(),
            FunctionRef::Static(id) => self.halting.contains(&id),
            _ => self
                .halting
                .iter()
                .any(|&id| functions[id].name == declared.name),
        }
    }

    /// Whether a call with an unknown target, such as a pointer or a trait's function, may halt.
    fn any_function_can_halt(&self) -> bool {
        self.halting
            .iter()
            .any(|&id| self.program.declarations.functions[id].kind == FunctionKind::Function)
    }
}

fn is_false(condition: ExprKind) -> bool {
    matches!(condition, ExprKind::Word(word) if word.is_zero())
}

/// Whether control certainly does not reach the end of the statements. Loops and Yul functions are
/// assumed to terminate normally.
pub(super) fn assembly_never_returns(statements: &[yul::Stmt]) -> bool {
    statements.iter().any(|statement| match statement.kind {
        yul::StmtKind::Expr(expr) => called_opcode(expr).is_some_and(Opcode::halts),
        yul::StmtKind::Block(body) => assembly_never_returns(body),
        yul::StmtKind::Switch { cases, default, .. } => {
            cases.iter().all(|case| assembly_never_returns(case.body))
                && default.is_some_and(assembly_never_returns)
        }
        _ => false,
    })
}

/// Whether an assembly block or one of its functions contains an instruction that halts.
pub(super) fn assembly_can_halt(code: &yul::Code) -> bool {
    contains_halt(code.statements)
        || code
            .functions
            .iter()
            .any(|function| contains_halt(function.statements))
}

/// An opcode that halts has no result, so only statements need to be searched.
fn contains_halt(statements: &[yul::Stmt]) -> bool {
    statements.iter().any(|statement| match statement.kind {
        yul::StmtKind::Expr(expr) => matches!(
            called_opcode(expr),
            Some(Opcode::Return | Opcode::Stop | Opcode::SelfDestruct)
        ),
        yul::StmtKind::Block(body) | yul::StmtKind::If { body, .. } => contains_halt(body),
        yul::StmtKind::Switch { cases, default, .. } => {
            cases.iter().any(|case| contains_halt(case.body)) || default.is_some_and(contains_halt)
        }
        yul::StmtKind::For {
            init, step, body, ..
        } => contains_halt(init) || contains_halt(step) || contains_halt(body),
        yul::StmtKind::Let { .. }
        | yul::StmtKind::Assign { .. }
        | yul::StmtKind::Break
        | yul::StmtKind::Continue
        | yul::StmtKind::Leave => false,
    })
}

fn called_opcode(expr: &yul::Expr) -> Option<Opcode> {
    match expr.kind {
        yul::ExprKind::Call {
            callee: yul::Callee::Opcode(opcode),
            ..
        } => Some(opcode),
        _ => None,
    }
}
