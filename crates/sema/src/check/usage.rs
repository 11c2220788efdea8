//! What the enclosing expression or statement does with an expression.

use std::cell::OnceCell;

use ferrosol_syntax::ast::{self, Ident};
use smallvec::SmallVec;

use super::Operand;
use crate::ty::Ty;

/// The checked arguments of a call, in source order.
pub(super) type Operands<'a> = SmallVec<[Operand<'a>; 4]>;

/// What is done with an expression.
#[derive(Clone, Copy)]
pub(super) enum Use<'u, 'a> {
    Read,
    /// It is the target of an assignment, `delete`, `++` or `--`.
    Write,
    /// Read where a value of this type is wanted, which only guides inference.
    Expect(Ty<'a>),
    /// Asked for a member, or given type arguments.
    Qualify,
    /// With the type arguments that are written.
    Call(&'u Given<'a>, &'a [Ty<'a>]),
}

impl<'a> Use<'_, 'a> {
    pub(super) fn expected(self) -> Option<Ty<'a>> {
        if let Use::Expect(ty) = self {
            Some(ty)
        } else {
            None
        }
    }

    /// For an expression whose value becomes that of this one.
    pub(super) fn passed_on(self) -> Use<'a, 'a> {
        self.expected().map_or(Use::Read, Use::Expect)
    }
}

/// The arguments of a call.
pub(super) struct Given<'a> {
    pub syntax: &'a [ast::Expr<'a>],
    pub names: &'a [Ident<'a>],
    /// The type that the result is expected to have.
    pub expected: Option<Ty<'a>>,
    pub is_require: bool,
    pub operands: OnceCell<Operands<'a>>,
}

/// A call as inference sees it.
#[derive(Clone, Copy)]
pub(super) struct Site<'s, 'a> {
    /// Those that have been checked so far.
    pub operands: &'s [Operand<'a>],
    pub names: &'a [Ident<'a>],
    pub expected: Option<Ty<'a>>,
    /// The type arguments, if they are written.
    pub written: &'a [Ty<'a>],
}
