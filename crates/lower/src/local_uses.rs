//! Finds how code uses a local variable that refers to an array.
//!
//! Only the forms that are listed here count as reads. Any other mention of the variable, in
//! Solidity or in assembly, is a [`LocalUse::Other`].

use ferrosol_sema::hir::yul::{self, SolidityRef};
use ferrosol_sema::hir::{Builtin, Callee, Expr, ExprKind, LocalId, Property, Stmt, StmtKind};
use ferrosol_sema::ty::Ty;
use ferrosol_source::with_stack;
use indexmap::IndexMap;

/// One use of an array.
#[derive(Clone, Copy)]
pub(crate) enum LocalUse<'a> {
    /// Its length is read.
    Length,
    /// An element is read.
    Element,
    /// Its content is hashed, encoded or sent, from wherever it lies.
    Content,
    /// It is the data of an `abi.decode`, whose result has this type.
    Decoded(Ty<'a>),
    /// The array may be changed, or the reference may be copied or replaced.
    Other,
}

/// Returns the local variable that an expression names, directly or as in `bytes(text)`.
pub(crate) fn named_local(mut expr: &Expr) -> Option<LocalId> {
    loop {
        match expr.kind {
            ExprKind::Local(id) => return Some(id),
            ExprKind::Convert(inner)
                if expr.ty.is_byte_string() && expr.ty.location() == inner.ty.location() =>
            {
                expr = inner;
            }
            _ => return None,
        }
    }
}

/// Collects the uses of one variable.
pub(crate) struct UseFinder<'a> {
    local: LocalId,
    pub uses: Vec<LocalUse<'a>>,
}

impl<'a> UseFinder<'a> {
    pub(crate) fn new(local: LocalId) -> Self {
        UseFinder {
            local,
            uses: Vec::new(),
        }
    }

    pub(crate) fn visit_statements<'s>(&mut self, all: impl IntoIterator<Item = &'s Stmt<'a>>)
    where
        'a: 's,
    {
        for statement in all {
            with_stack(|| self.visit_statement(statement));
        }
    }

    pub(crate) fn visit_exprs<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr<'a>>)
    where
        'a: 'e,
    {
        for expr in all {
            self.visit_operand(expr, LocalUse::Other);
        }
    }

    fn visit_statement(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Block(block) => self.visit_statements(block.statements),
            StmtKind::Declare { value, .. } | StmtKind::Return(value) => self.visit_exprs(value),
            StmtKind::Expr(expr) => self.visit_exprs([expr]),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.visit_exprs([condition]);
                self.visit_statements([then].into_iter().chain(otherwise));
            }
            StmtKind::Loop {
                init,
                condition,
                step,
                body,
            } => {
                self.visit_exprs(condition.into_iter().chain(step));
                self.visit_statements([body].into_iter().chain(init));
            }
            StmtKind::DoWhile { body, condition } => {
                self.visit_statements([body]);
                self.visit_exprs([condition]);
            }
            StmtKind::Emit { arguments, .. } | StmtKind::Revert { arguments, .. } => {
                for argument in arguments.values {
                    self.visit_operand(argument, LocalUse::Content);
                }
            }
            StmtKind::Try { call, clauses } => {
                self.visit_exprs([call]);
                self.visit_statements(clauses.iter().flat_map(|clause| clause.block.statements));
            }
            StmtKind::Match { values, arms } => {
                self.visit_exprs(values);
                self.visit_statements(arms.iter().flat_map(|arm| arm.block.statements));
            }
            StmtKind::Assembly(assembly) => {
                let mut named = IndexMap::new();
                find_locals(assembly.code.statements, &mut named);
                if named.contains_key(&self.local) {
                    self.uses.push(LocalUse::Other);
                }
            }
            StmtKind::Continue | StmtKind::Break | StmtKind::Placeholder => {}
        }
    }

    /// Visits an expression. If it is the variable itself, its context makes the use `usage`.
    fn visit_operand(&mut self, expr: &Expr<'a>, usage: LocalUse<'a>) {
        if named_local(expr) == Some(self.local) {
            self.uses.push(usage);
        } else {
            with_stack(|| self.visit_parts(expr));
        }
    }

    fn visit_parts(&mut self, expr: &Expr<'a>) {
        match expr.kind {
            ExprKind::Property {
                object,
                property: Property::Length,
            } => self.visit_operand(object, LocalUse::Length),
            ExprKind::Index { base, index } => {
                self.visit_operand(base, LocalUse::Element);
                self.visit_exprs([index]);
            }
            ExprKind::Assign { target, value }
            | ExprKind::CompoundAssign { target, value, .. }
            | ExprKind::Update { target, value, .. } => {
                self.visit_target(target);
                self.visit_exprs([value]);
            }
            ExprKind::IncDec { target, .. } | ExprKind::Delete(target) => self.visit_target(target),
            ExprKind::Call { callee, .. } => {
                // The target and the options of a call are never arrays, so any operand that is the
                // variable is an argument.
                let usage = use_of_arguments(callee, expr.ty);
                expr.for_each_operand(&mut |operand| self.visit_operand(operand, usage));
            }
            _ => expr.for_each_operand(&mut |operand| self.visit_exprs([operand])),
        }
    }

    /// Visits an expression that is assigned to.
    fn visit_target(&mut self, target: &Expr<'a>) {
        match target.kind {
            ExprKind::Tuple(components) => {
                for component in components.iter().flatten() {
                    self.visit_target(component);
                }
            }
            ExprKind::Index { base, index } => self.visit_exprs([base, index]),
            _ => self.visit_exprs([target]),
        }
    }
}

/// Returns what a call does with an argument that is an array.
fn use_of_arguments<'a>(callee: &Callee<'a>, result: Ty<'a>) -> LocalUse<'a> {
    match *callee {
        Callee::Builtin(Builtin::Decode) => LocalUse::Decoded(result),
        Callee::Builtin(
            Builtin::Keccak256
            | Builtin::Concat
            | Builtin::Encode
            | Builtin::EncodePacked
            | Builtin::EncodeWithSelector,
        )
        | Callee::External { .. }
        | Callee::Library { .. }
        | Callee::Create { .. }
        | Callee::LowLevel { .. }
        | Callee::RequireWithError { .. } => LocalUse::Content,
        _ => LocalUse::Other,
    }
}

/// Adds the Solidity locals that `statements` name to `found`, each with whether they assign it.
/// Yul functions are not searched, since they cannot name any.
pub(crate) fn find_locals(statements: &[yul::Stmt], found: &mut IndexMap<LocalId, bool>) {
    for statement in statements {
        match statement.kind {
            yul::StmtKind::Block(inner) => find_locals(inner, found),
            yul::StmtKind::Let {
                value: Some(value), ..
            }
            | yul::StmtKind::Expr(value) => find_locals_read(value, found),
            yul::StmtKind::Assign { targets, value } => {
                find_locals_read(value, found);
                for target in targets {
                    if let yul::YulVariable::Solidity(SolidityRef::Local(id, _)) = *target {
                        found.insert(id, true);
                    }
                }
            }
            yul::StmtKind::If { condition, body } => {
                find_locals_read(condition, found);
                find_locals(body, found);
            }
            yul::StmtKind::Switch {
                value,
                cases,
                default,
            } => {
                find_locals_read(value, found);
                for body in cases.iter().map(|case| case.body).chain(default) {
                    find_locals(body, found);
                }
            }
            yul::StmtKind::For {
                init,
                condition,
                step,
                body,
            } => {
                find_locals_read(condition, found);
                for part in [init, body, step] {
                    find_locals(part, found);
                }
            }
            yul::StmtKind::Let { value: None, .. }
            | yul::StmtKind::Break
            | yul::StmtKind::Continue
            | yul::StmtKind::Leave => {}
        }
    }
}

fn find_locals_read(expr: &yul::Expr, found: &mut IndexMap<LocalId, bool>) {
    match expr.kind {
        yul::ExprKind::Read(yul::YulVariable::Solidity(SolidityRef::Local(id, _))) => {
            found.entry(id).or_insert(false);
        }
        yul::ExprKind::Call { arguments, .. } => {
            for argument in arguments {
                find_locals_read(argument, found);
            }
        }
        yul::ExprKind::Read(_) | yul::ExprKind::Word(_) => {}
    }
}
