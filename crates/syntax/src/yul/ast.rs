//! The Yul syntax tree.

use ferrosol_source::Span;
use ferrosol_target::U256;

/// A name. In inline assembly its text includes a suffix such as `.slot`.
pub use crate::ast::Ident;

#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    pub span: Span,
    pub name: &'a str,
    pub code: Block<'a>,
    pub children: &'a [Child<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Child<'a> {
    Object(Object<'a>),
    Data { name: &'a str, bytes: &'a [u8] },
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub span: Span,
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub span: Span,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Block(Block<'a>),
    Let {
        names: &'a [Ident<'a>],
        value: Option<&'a Expr<'a>>,
    },
    Assign {
        names: &'a [Ident<'a>],
        value: &'a Expr<'a>,
    },
    Expr(&'a Expr<'a>),
    If {
        condition: &'a Expr<'a>,
        body: Block<'a>,
    },
    Switch {
        value: &'a Expr<'a>,
        cases: &'a [Case<'a>],
    },
    For(&'a For<'a>),
    Function(&'a Function<'a>),
    Break,
    Continue,
    Leave,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub span: Span,
    /// `None` for `default`.
    pub value: Option<&'a Literal<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub init: Block<'a>,
    pub condition: Expr<'a>,
    pub step: Block<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: Ident<'a>,
    pub parameters: &'a [Ident<'a>],
    pub returns: &'a [Ident<'a>],
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Expr<'a> {
    Literal(&'a Literal<'a>),
    Ident(Ident<'a>),
    Call {
        span: Span,
        callee: Ident<'a>,
        arguments: &'a [Expr<'a>],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    pub span: Span,
    pub kind: LiteralKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum LiteralKind<'a> {
    Bool(bool),
    /// `None` if the number does not fit in a word.
    Number(Option<U256>),
    String(&'a [u8]),
}
