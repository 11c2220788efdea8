//! The Yul tree after name resolution, for inline assembly and for standalone Yul objects.

use ferrosol_source::Span;
use ferrosol_target::{Opcode, U256};
use oxc_index::{IndexSlice, define_index_type};

use crate::ids::{ContractId, LocalId, VariableId};

define_index_type! {
    /// A variable of one [`Code`], numbered across all its functions.
    pub struct VarId = u32;
}
define_index_type! {
    /// A function of one [`Code`].
    pub struct FuncId = u32;
}

/// A block of inline assembly in a Solidity function.
#[derive(Clone, Copy, Debug)]
pub struct Assembly<'a> {
    /// The Yul code between the braces.
    pub code: Code<'a>,
    /// Whether the block has the `memory-safe` flag or comment.
    pub marked_memory_safe: bool,
}

/// A Yul object: code together with the objects and data that it can refer to.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    /// The name by which `datasize` and `dataoffset` refer to it.
    pub name: &'a str,
    /// The code that runs.
    pub code: Code<'a>,
    /// The nested objects and data sections, in source order.
    pub children: &'a [Child<'a>],
}

/// An entry of an [`Object`] that follows its code.
#[derive(Clone, Copy, Debug)]
pub enum Child<'a> {
    /// A nested object.
    Object(Object<'a>),
    /// A data section.
    Data {
        /// The name by which `datasize` and `dataoffset` refer to it.
        name: &'a str,
        /// The contents of the section.
        bytes: &'a [u8],
    },
}

/// An outermost block, with the functions defined anywhere in it.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The source text of the block.
    pub span: Span,
    /// The statements, without the function definitions.
    pub statements: &'a [Stmt<'a>],
    /// The functions of all nesting levels.
    pub functions: &'a IndexSlice<FuncId, [Function<'a>]>,
    /// Every [`VarId`] in the code is below this number.
    pub variable_count: usize,
}

/// A Yul function definition.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The source text of the definition.
    pub span: Span,
    /// The span of the last statement before the definition in the same block, if there is one.
    pub follows: Option<Span>,
    /// The declared name. Functions in different blocks may share one.
    pub name: &'a str,
    /// The variables that receive the arguments.
    pub parameters: &'a [VarId],
    /// The variables whose final values are the results.
    pub returns: &'a [VarId],
    /// The body.
    pub statements: &'a [Stmt<'a>],
}

/// A Yul statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    /// The source text of the statement.
    pub span: Span,
    /// What the statement does.
    pub kind: StmtKind<'a>,
}

/// The forms of a Yul statement.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    /// A nested block.
    Block(&'a [Stmt<'a>]),
    /// `let a, b := value`.
    Let {
        /// The new variables.
        variables: &'a [VarId],
        /// Without a value, the variables start at zero.
        value: Option<&'a Expr<'a>>,
    },
    /// `a, b := value`.
    Assign {
        /// One variable for each result of the value.
        targets: &'a [YulVariable],
        /// The expression on the right.
        value: &'a Expr<'a>,
    },
    /// A call that has no results.
    Expr(&'a Expr<'a>),
    /// `if`, which has no `else` in Yul.
    If {
        /// Any word other than zero counts as true.
        condition: &'a Expr<'a>,
        /// Runs if the condition is true.
        body: &'a [Stmt<'a>],
    },
    /// `switch`. Control does not fall through from one case to the next.
    Switch {
        /// The word that selects the case.
        value: &'a Expr<'a>,
        /// The cases, whose words are distinct.
        cases: &'a [Case<'a>],
        /// Runs if no case matches.
        default: Option<&'a [Stmt<'a>]>,
    },
    /// `for { init } condition { step } { body }`.
    For {
        /// Runs once. Its variables are in scope throughout the loop.
        init: &'a [Stmt<'a>],
        /// Tested before each iteration.
        condition: &'a Expr<'a>,
        /// Runs after each iteration, and after `continue`.
        step: &'a [Stmt<'a>],
        /// The repeated statements.
        body: &'a [Stmt<'a>],
    },
    /// Leaves the innermost loop.
    Break,
    /// Ends the current iteration of the innermost loop.
    Continue,
    /// Returns from the enclosing Yul function.
    Leave,
}

/// One case of a `switch`.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// The value of the case's literal.
    pub word: U256,
    /// Where the case is written.
    pub span: Span,
    /// Runs if the switch's value equals `word`.
    pub body: &'a [Stmt<'a>],
}

/// A variable that Yul code reads or assigns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YulVariable {
    /// A variable that the Yul code declares.
    Yul(VarId),
    /// A declaration of the surrounding Solidity code.
    Solidity(SolidityRef),
}

/// A Solidity variable that inline assembly names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolidityRef {
    /// A parameter, a result or a local variable, or one word of it.
    Local(LocalId, Option<Suffix>),
    /// The value of a constant, or the slot or offset of a state variable. Never assigned.
    Variable(VariableId, Option<Suffix>),
    /// The address of a library.
    Library(ContractId),
}

/// The member that selects one word of a Solidity variable, as in `x.slot`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suffix {
    /// The slot of a variable in storage.
    Slot,
    /// The byte offset within a slot, or the start of an array in calldata.
    Offset,
    /// The length of a dynamic array in calldata.
    Length,
    /// The address of an external function value.
    Address,
    /// The selector of an external function value.
    Selector,
}

/// A Yul expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    /// The source text of the expression.
    pub span: Span,
    /// How the value is computed.
    pub kind: ExprKind<'a>,
}

/// The forms of a Yul expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A literal.
    Word(&'a U256),
    /// The value of a variable.
    Read(YulVariable),
    /// A call of a built-in or of a Yul function.
    Call {
        /// What is called.
        callee: Callee<'a>,
        /// They are evaluated from right to left. Arguments that a built-in takes as literals are
        /// part of `callee` instead.
        arguments: &'a [Expr<'a>],
    },
}

/// The target of a Yul call.
#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    /// A built-in that is one EVM instruction.
    Opcode(Opcode),
    /// A function that the code defines.
    Function(FuncId),
    /// `datasize`. The path is a list of indices into `children`, from the current object down. It
    /// is empty for the object itself.
    DataSize(&'a [u32]),
    /// `dataoffset`, with the same kind of path as `DataSize`.
    DataOffset(&'a [u32]),
    /// `setimmutable`, with the name of the immutable.
    SetImmutable(&'a [u8]),
    /// `loadimmutable`, with the name of the immutable.
    LoadImmutable(&'a [u8]),
    /// `linkersymbol`, with the qualified name of a library.
    LinkerSymbol(&'a [u8]),
    /// `memoryguard`, with the size of the memory that the code reserves for itself.
    MemoryGuard(&'a U256),
    /// `verbatim_Ni_Mo`, which inserts raw bytecode.
    Verbatim {
        /// The bytecode.
        bytes: &'a [u8],
        /// The `M`: how many words the bytecode leaves on the stack.
        results: u8,
    },
}
