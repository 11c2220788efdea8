//! The Yul syntax tree. It lives in an arena, and its nodes have no ids.

use ferrosol_source::Span;
use ferrosol_target::U256;

/// A name. In inline assembly its text includes a suffix such as `.slot`.
pub use crate::ident::Ident;

/// A unit of code, with the objects and data that it can refer to by name.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    /// The source range that solc gives the node.
    pub span: Span,
    /// The string after `object`.
    pub name: &'a str,
    /// The block after `code`.
    pub code: Block<'a>,
    /// The nested objects and data sections, in source order.
    pub children: &'a [ObjectChild<'a>],
}

/// A part of an object, other than its code.
#[derive(Clone, Copy, Debug)]
pub enum ObjectChild<'a> {
    /// A nested object, such as the runtime code within the creation code.
    Object(Object<'a>),
    /// `data "name" "bytes"`
    Data {
        /// The name by which `dataoffset` and `datasize` refer to the section.
        name: &'a str,
        /// The contents, with escapes or hex digits decoded.
        bytes: &'a [u8],
    },
}

/// Statements in braces, with a scope of their own.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The source range that solc gives the node.
    pub span: Span,
    /// The statements between the braces, in order.
    pub statements: &'a [Stmt<'a>],
}

/// A statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    /// The source range that solc gives the node.
    pub span: Span,
    /// The form of the node, with its children.
    pub kind: StmtKind<'a>,
}

/// The forms of a [`Stmt`].
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    /// A nested block, which has its own scope.
    Block(Block<'a>),
    /// `let a, b := value`
    Let {
        /// The variables that are declared.
        names: &'a [Ident<'a>],
        /// `None` if the variables start at zero.
        value: Option<&'a Expr<'a>>,
    },
    /// `a, b := value`
    Assign {
        /// The variables that are assigned to.
        names: &'a [Ident<'a>],
        /// An expression with one value for each variable.
        value: &'a Expr<'a>,
    },
    /// A call that is made for its effects.
    Expr(&'a Expr<'a>),
    /// `if condition { .. }`
    If {
        /// The expression that is tested.
        condition: &'a Expr<'a>,
        /// What runs if the condition is not zero.
        body: Block<'a>,
    },
    /// switch value case .. default ..
    Switch {
        /// The expression that is compared with each case.
        value: &'a Expr<'a>,
        /// At least one case. Only the last can be `default`.
        cases: &'a [Case<'a>],
    },
    /// `for { init } condition { step } { body }`
    For(&'a For<'a>),
    /// The definition of a function.
    Function(&'a Function<'a>),
    /// Ends the innermost loop.
    Break,
    /// Jumps to the step of the innermost loop.
    Continue,
    /// Returns from the innermost function.
    Leave,
}

/// One `case` of a `switch`, or its `default`.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// The source range that solc gives the node.
    pub span: Span,
    /// The literal after `case`, or `None` for `default`.
    pub value: Option<&'a Literal<'a>>,
    /// What runs if the case is taken.
    pub body: Block<'a>,
}

/// The parts of a `for` loop.
#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    /// Runs once. Its variables are in scope in the other parts.
    pub init: Block<'a>,
    /// The loop ends when this is zero.
    pub condition: Expr<'a>,
    /// Runs after each iteration.
    pub step: Block<'a>,
    /// The only part that may contain `break` and `continue`.
    pub body: Block<'a>,
}

/// `function name(parameters) -> returns { body }`
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The variables that receive the arguments.
    pub parameters: &'a [Ident<'a>],
    /// The variables whose final values are the results.
    pub returns: &'a [Ident<'a>],
    /// The code, which cannot use variables from outside the function.
    pub body: Block<'a>,
}

/// An expression.
#[derive(Clone, Copy, Debug)]
pub enum Expr<'a> {
    /// A constant.
    Literal(&'a Literal<'a>),
    /// The value of a variable.
    Ident(Ident<'a>),
    /// A call of a built-in or user-defined function.
    Call {
        /// From the name to the closing parenthesis.
        span: Span,
        /// What is called.
        callee: Ident<'a>,
        /// The arguments in source order. They are evaluated from right to left.
        arguments: &'a [Expr<'a>],
    },
}

/// A constant that is written out.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    /// The source range that solc gives the node.
    pub span: Span,
    /// The form of the node, with its children.
    pub kind: LiteralKind<'a>,
}

/// The value of a [`Literal`].
#[derive(Clone, Copy, Debug)]
pub enum LiteralKind<'a> {
    /// `true` or `false`.
    Bool(bool),
    /// A number, or `None` if it does not fit in a word.
    Number(Option<U256>),
    /// A plain or hex string, decoded.
    String(&'a [u8]),
}
