//! Yul with every name resolved.

use ferrosol_source::Span;
use ferrosol_target::{Opcode, U256};
use oxc_index::{IndexSlice, define_index_type};

use super::{ContractId, LocalId, VariableId};

define_index_type! {
    /// A variable of one [`Code`], numbered across all its functions.
    pub struct VarId = u32;
}
define_index_type! { pub struct FuncId = u32; }

#[derive(Clone, Copy, Debug)]
pub struct Assembly<'a> {
    pub code: Code<'a>,
    /// Whether the block has the `memory-safe` flag or comment.
    pub marked_memory_safe: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    pub name: &'a str,
    pub code: Code<'a>,
    pub children: &'a [Child<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Child<'a> {
    Object(Object<'a>),
    Data { name: &'a str, bytes: &'a [u8] },
}

/// An outermost block, with the functions defined anywhere in it.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub span: Span,
    pub statements: &'a [Stmt<'a>],
    pub functions: &'a IndexSlice<FuncId, [Function<'a>]>,
    pub variable_count: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub span: Span,
    pub name: &'a str,
    pub parameters: &'a [VarId],
    pub returns: &'a [VarId],
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub span: Span,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Block(&'a [Stmt<'a>]),
    Let {
        variables: &'a [VarId],
        value: Option<&'a Expr<'a>>,
    },
    Assign {
        targets: &'a [Place],
        value: &'a Expr<'a>,
    },
    Expr(&'a Expr<'a>),
    If {
        condition: &'a Expr<'a>,
        body: &'a [Stmt<'a>],
    },
    Switch {
        value: &'a Expr<'a>,
        cases: &'a [Case<'a>],
        default: Option<&'a [Stmt<'a>]>,
    },
    For {
        init: &'a [Stmt<'a>],
        condition: &'a Expr<'a>,
        step: &'a [Stmt<'a>],
        body: &'a [Stmt<'a>],
    },
    Break,
    Continue,
    Leave,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub word: U256,
    pub span: Span,
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Yul(VarId),
    Solidity(SolidityRef),
}

/// A Solidity variable that inline assembly names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolidityRef {
    Local(LocalId, Option<Suffix>),
    /// The value of a constant, or the slot or offset of a state variable. Never assigned.
    Variable(VariableId, Option<Suffix>),
    /// The address of a library.
    Library(ContractId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suffix {
    Slot,
    Offset,
    Length,
    Address,
    Selector,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Word(&'a U256),
    Read(Place),
    /// The arguments leave out those that a built-in takes as literals.
    Call {
        callee: Callee<'a>,
        arguments: &'a [Expr<'a>],
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    Opcode(Opcode),
    Function(FuncId),
    /// Indices into `children`, from the current object down; empty for the object itself.
    DataSize(&'a [u32]),
    DataOffset(&'a [u32]),
    SetImmutable(&'a [u8]),
    LoadImmutable(&'a [u8]),
    LinkerSymbol(&'a [u8]),
    MemoryGuard(&'a U256),
    Verbatim {
        bytes: &'a [u8],
        results: u8,
    },
}
