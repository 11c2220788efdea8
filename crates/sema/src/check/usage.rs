//! What the enclosing expression or statement does with an expression.

use std::cell::OnceCell;

use ferrosol_syntax::ast::{self, Ident};

use super::TypedOperand;
use crate::ty::Ty;

/// The checked arguments of a call, in source order. Operands are large and the list is moved
/// several times, so it is cheaper on the heap than inline.
pub(super) type CheckedArguments<'a> = Vec<TypedOperand<'a>>;

/// How the enclosing code uses an expression.
#[derive(Clone, Copy)]
pub(super) enum ExprUsage<'u, 'a> {
    /// Its value is read.
    Read,
    /// It is the target of an assignment, `delete`, `++` or `--`.
    Write,
    /// It is read where this type is expected. The type only guides inference, and is not enforced.
    Expect(Ty<'a>),
    /// It is followed by a member name or by type arguments.
    Qualify,
    /// It is called with these arguments, and with the type arguments that are written.
    Call(&'u LazyArguments<'a>, &'a [Ty<'a>]),
}

impl<'a> ExprUsage<'_, 'a> {
    pub(super) fn expected(self) -> Option<Ty<'a>> {
        if let ExprUsage::Expect(ty) = self {
            Some(ty)
        } else {
            None
        }
    }

    /// Returns the usage for a subexpression whose value becomes that of this one.
    pub(super) fn passed_on(self) -> ExprUsage<'a, 'a> {
        self.expected().map_or(ExprUsage::Read, ExprUsage::Expect)
    }
}

/// The arguments of a call, which are checked once, when they are first needed.
pub(super) struct LazyArguments<'a> {
    pub syntax: &'a [ast::Expr<'a>],
    pub names: &'a [Ident<'a>],
    /// The type that the result is expected to have.
    pub expected: Option<Ty<'a>>,
    /// Whether the callee is written as `require`, whose second argument may be an error.
    pub is_require: bool,
    pub operands: OnceCell<CheckedArguments<'a>>,
}

/// The facts about a call that overload resolution and type inference use.
#[derive(Clone, Copy)]
pub(super) struct CallInputs<'s, 'a> {
    /// The arguments that have been checked so far.
    pub operands: &'s [TypedOperand<'a>],
    pub names: &'a [Ident<'a>],
    pub expected: Option<Ty<'a>>,
    /// The type arguments, if they are written.
    pub written: &'a [Ty<'a>],
}

impl<'s, 'a> CallInputs<'s, 'a> {
    /// Describes a call with no argument names, no type arguments and no expected result.
    pub(super) fn positional(operands: &'s [TypedOperand<'a>]) -> Self {
        CallInputs {
            operands,
            names: &[],
            expected: None,
            written: &[],
        }
    }
}
