//! A checked expression, with what the expression around it needs to know.

use ferrosol_source::Span;

use crate::hir::{CallOption, Expr, ExprKind, FunctionRef};
use crate::names::Symbol;
use crate::ty::{CallableKind, Ty};

/// A checked expression, with the facts about it that the typed tree does not keep.
#[derive(Clone, Copy)]
pub(super) struct TypedOperand<'a> {
    pub expr: Expr<'a>,
    /// Whether it may be the value of a constant.
    pub is_constant: bool,
    /// Whether it is an lvalue that may be written to.
    pub is_assignable: bool,
    /// Its span, including any parentheses around it.
    pub written: Span,
    /// The declaration that it names.
    pub symbol: Option<Symbol<'a>>,
    pub member: MemberForm,
    pub target: CallTarget<'a>,
    /// The kind of function that it calls, even if the call has an error. A conversion and a struct
    /// constructor call none.
    pub called: Option<CallableKind>,
    pub lvalue: WriteKind<'a>,
    /// Its type parameters, if it is generic (`next` only).
    pub generic: Option<&'a GenericInfo<'a>>,
}

/// Whether an operand is written as `a.b`, which decides whether its `.selector` is a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberForm {
    NotMember,
    Member,
    /// A function `a.f` whose `a` is constant.
    FunctionOfConstant,
}

/// What is already known about a call of an operand.
#[derive(Clone, Copy, Default)]
pub(super) struct CallTarget<'a> {
    /// The internal function that would run, if the operand names one.
    pub function: Option<FunctionRef>,
    /// The `x` of a callable `x.f`, or the function value that has been given options.
    pub receiver: Option<&'a Expr<'a>>,
    /// The options in braces, as in `f{gas: g}`.
    pub options: &'a [CallOption<'a>],
}

/// How a write to an operand is carried out. In classic Solidity it is always `Plain`.
#[derive(Clone, Copy)]
pub(super) enum WriteKind<'a> {
    Plain,
    /// An element or field that may be a pointer, which `delete` resets whatever its type.
    MaybePointer,
    /// A `c[k]` that is written by calling the function that is bound to `[]=`.
    Subscript(&'a SubscriptParts<'a>),
}

/// The two operands of `container[key]`.
#[derive(Clone, Copy)]
pub(super) struct SubscriptParts<'a> {
    pub container: TypedOperand<'a>,
    pub key: TypedOperand<'a>,
}

/// The type parameters of a generic operand, and their arguments.
#[derive(Clone, Copy)]
pub(super) struct GenericInfo<'a> {
    pub parameters: &'a [Ty<'a>],
    /// The type arguments, once they have been written or inferred.
    pub arguments: Option<&'a [Ty<'a>]>,
}

impl<'a> TypedOperand<'a> {
    pub(super) fn new(span: Span, ty: Ty<'a>, kind: ExprKind<'a>) -> Self {
        let expr = Expr { span, ty, kind };
        TypedOperand {
            expr,
            is_constant: false,
            is_assignable: false,
            member: MemberForm::NotMember,
            written: span,
            symbol: None,
            target: CallTarget::default(),
            called: None,
            generic: None,
            lvalue: WriteKind::Plain,
        }
    }

    /// Builds an operand that has a type but no value at run time, such as the name of a contract.
    pub(super) fn zero_sized(span: Span, ty: Ty<'a>) -> Self {
        TypedOperand::new(span, ty, ExprKind::ZeroSized(&[]))
    }

    /// Stands for an expression whose error has been reported. It is accepted everywhere.
    pub(super) fn error(span: Span) -> Self {
        TypedOperand {
            is_constant: true,
            is_assignable: true,
            ..TypedOperand::zero_sized(span, Ty::ERROR)
        }
    }

    pub(super) fn is_parenthesized(&self) -> bool {
        self.written != self.expr.span
    }

    pub(super) fn constant_if(self, is_constant: bool) -> Self {
        TypedOperand {
            is_constant,
            ..self
        }
    }

    pub(super) fn ty(&self) -> Ty<'a> {
        self.expr.ty
    }

    pub(super) fn span(&self) -> Span {
        self.written
    }

    /// Returns the components of an operand that is written as a tuple. A single value in
    /// parentheses counts as a tuple of one.
    pub(super) fn written_components(&self) -> Option<Vec<Expr<'a>>> {
        match self.expr.kind {
            _ if self.is_parenthesized() => Some(vec![self.expr]),
            ExprKind::Tuple(components) => Some(
                components
                    .iter()
                    .flatten()
                    .map(|&&component| component)
                    .collect(),
            ),
            _ => None,
        }
    }
}

/// The possible meanings of a member access. There are several only for an overloaded name.
pub(super) type MemberCandidates<'a> = smallvec::SmallVec<[TypedOperand<'a>; 1]>;
