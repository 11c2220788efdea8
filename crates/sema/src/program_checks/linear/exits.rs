//! What a call can do other than return: never come back, or halt.
//!
//! To halt is to end the whole external call with success, by `selfdestruct`, or by `return` or `stop` in assembly.
//! Unlike a revert, that keeps the effects of the path so far.

use ferrosol_syntax::ast::FunctionKind;
use ferrosol_target::Opcode;
use rustc_hash::FxHashSet;

use crate::hir::{Builtin, Callee, ExprKind, FunctionId, FunctionRef, FunctionRole, Program, yul};
use crate::program_checks::returns;

pub(super) struct Exits<'p, 'a> {
    program: &'p Program<'a>,
    /// The functions that return in no contract.
    diverging: FxHashSet<FunctionId>,
    /// The functions and modifiers that are so far known to be able to halt.
    halting: FxHashSet<FunctionId>,
}

impl<'p, 'a> Exits<'p, 'a> {
    /// `reverting` are the functions that never return in the contract that declares them. One of them may yet return
    /// in a derived contract, through an override of a function or a modifier, or through another target of `super`.
    pub(super) fn new(program: &'p Program<'a>, reverting: &FxHashSet<FunctionId>) -> Self {
        let declarations = &program.declarations;
        let mut diverging = reverting.clone();
        for (heir, contract) in declarations.contracts.iter_enumerated() {
            let inherited = contract.linearization[1..]
                .iter()
                .flat_map(|&base| &declarations.contracts[base].functions);
            let candidates: Vec<FunctionId> = inherited
                .copied()
                .filter(|id| diverging.contains(id))
                .collect();
            let findings = returns::solve(program, Some(heir), &candidates);
            for id in candidates {
                if findings[&id].at_exit.is_some() {
                    diverging.remove(&id);
                }
            }
        }
        Exits {
            program,
            diverging,
            halting: FxHashSet::default(),
        }
    }

    /// Gives whether this is news.
    pub(super) fn add_halting(&mut self, id: FunctionId) -> bool {
        self.halting.insert(id)
    }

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

    pub(super) fn call_can_halt(&self, callee: &Callee<'a>) -> bool {
        match *callee {
            Callee::Builtin(Builtin::SelfDestruct) => true,
            Callee::Builtin(Builtin::Operate(_)) | Callee::Pointer(_) => {
                self.any_function_can_halt()
            }
            Callee::Internal(named) => self.can_halt(named),
            Callee::Operator(id) | Callee::Generic(id, _) => self.can_halt(FunctionRef::Static(id)),
            // These run no code of the program, or run it in a call of its own, which a halt only returns from.
            Callee::Builtin(_)
            | Callee::RequireWithError { .. }
            | Callee::External { .. }
            | Callee::Library { .. }
            | Callee::Create { .. }
            | Callee::LowLevel { .. } => false,
        }
    }

    /// Where the code that runs is chosen later, every function of that name is a candidate.
    pub(super) fn can_halt(&self, named: FunctionRef) -> bool {
        let functions = &self.program.declarations.functions;
        let declared = &functions[named.declared()];
        match named {
            _ if matches!(declared.role, FunctionRole::Required(_)) => self.any_function_can_halt(),
            FunctionRef::Static(id) => self.halting.contains(&id),
            _ => self
                .halting
                .iter()
                .any(|&id| functions[id].name == declared.name),
        }
    }

    /// A pointer, or an operation of a trait, may stand for any function.
    fn any_function_can_halt(&self) -> bool {
        self.halting
            .iter()
            .any(|&id| self.program.declarations.functions[id].kind == FunctionKind::Function)
    }
}

fn is_false(condition: ExprKind) -> bool {
    matches!(condition, ExprKind::Word(word) if word.is_zero())
}

/// Whether control surely does not reach the end of the statements. Loops and functions are taken to come back.
pub(super) fn assembly_never_returns(statements: &[yul::Stmt]) -> bool {
    statements.iter().any(|statement| match statement.kind {
        yul::StmtKind::Expr(expr) => {
            matches!(expr.kind, yul::ExprKind::Call { callee: yul::Callee::Opcode(opcode), .. } if opcode.halts())
        }
        yul::StmtKind::Block(body) => assembly_never_returns(body),
        yul::StmtKind::Switch { cases, default, .. } => {
            cases.iter().all(|case| assembly_never_returns(case.body)) && default.is_some_and(assembly_never_returns)
        }
        _ => false,
    })
}

pub(super) fn assembly_can_halt(code: &yul::Code) -> bool {
    has_halt(code.statements)
        || code
            .functions
            .iter()
            .any(|function| has_halt(function.statements))
}

/// A halting opcode has no result, so it is always a statement.
fn has_halt(statements: &[yul::Stmt]) -> bool {
    statements.iter().any(|statement| match statement.kind {
        yul::StmtKind::Expr(expr) => matches!(
            expr.kind,
            yul::ExprKind::Call {
                callee: yul::Callee::Opcode(Opcode::Return | Opcode::Stop | Opcode::SelfDestruct),
                ..
            }
        ),
        yul::StmtKind::Block(body) | yul::StmtKind::If { body, .. } => has_halt(body),
        yul::StmtKind::Switch { cases, default, .. } => {
            cases.iter().any(|case| has_halt(case.body)) || default.is_some_and(has_halt)
        }
        yul::StmtKind::For {
            init, step, body, ..
        } => has_halt(init) || has_halt(step) || has_halt(body),
        yul::StmtKind::Let { .. }
        | yul::StmtKind::Assign { .. }
        | yul::StmtKind::Break
        | yul::StmtKind::Continue
        | yul::StmtKind::Leave => false,
    })
}
