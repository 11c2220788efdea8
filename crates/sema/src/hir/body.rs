//! Typed statements and expressions.
//!
//! Parentheses are gone, overloads are chosen, number literals are words, and an operand always has
//! the type that its place asks for: a [`ExprKind::Convert`] stands wherever the language converts.
//! Two kinds of place take an operand of reference type or a string literal as it is, because they
//! read it where it lies: a copy into storage, and an ABI position (the arguments of external
//! calls, creations, events, errors, `abi.encode*` and `concat`).

use ferrosol_source::Span;
use ferrosol_syntax::ast::{self, BinaryOp};
use ferrosol_target::{Opcode, U256};
use oxc_index::{IndexSlice, define_index_type};

use super::{ContractId, ErrorId, EventId, FunctionId, VariableId, yul};
use crate::ty::Ty;

define_index_type! {
    /// A variable of one body: first the parameters, then the results, then the declared locals.
    pub struct LocalId = u32;
}

define_index_type! { pub struct TemporaryId = u32; }

#[derive(Clone, Copy, Debug)]
pub struct Local<'a> {
    pub syntax: &'a ast::Variable<'a>,
    pub ty: Ty<'a>,
    /// Whether anything but its declaration gives it a value.
    pub is_assigned: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub locals: &'a IndexSlice<LocalId, [Local<'a>]>,
    pub modifiers: &'a [ModifierCall<'a>],
    /// The base constructors that a constructor's header gives arguments to.
    pub base_calls: &'a [BaseCall<'a>],
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct ModifierCall<'a> {
    pub span: Span,
    pub modifier: FunctionRef,
    pub arguments: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct BaseCall<'a> {
    pub span: Span,
    pub base: ContractId,
    pub arguments: &'a [Expr<'a>],
}

/// A function or modifier as the source names it. The contract being built decides which runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionRef {
    Static(FunctionId),
    /// The most derived override.
    Virtual(FunctionId),
    /// The next implementation after `from` in the linearization.
    Super {
        function: FunctionId,
        from: ContractId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub span: Span,
    pub unchecked: bool,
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
    Declare {
        locals: &'a [Option<LocalId>],
        value: Option<&'a Expr<'a>>,
    },
    Expr(&'a Expr<'a>),
    If {
        condition: &'a Expr<'a>,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
    },
    /// `for` and `while`.
    Loop {
        init: Option<&'a Stmt<'a>>,
        condition: Option<&'a Expr<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Stmt<'a>,
    },
    DoWhile {
        body: &'a Stmt<'a>,
        condition: &'a Expr<'a>,
    },
    Continue,
    Break,
    Return(Option<&'a Expr<'a>>),
    Emit {
        event: EventId,
        arguments: Arguments<'a>,
    },
    Revert {
        error: ErrorId,
        arguments: Arguments<'a>,
    },
    /// The first clause is the one for success.
    Try {
        call: &'a Expr<'a>,
        clauses: &'a [TryClause<'a>],
    },
    Assembly(&'a yul::Assembly<'a>),
    Placeholder,
    /// Some arm fits, and each can.
    Match {
        values: &'a [Expr<'a>],
        arms: &'a [Arm<'a>],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    pub span: Span,
    /// One for each value.
    pub patterns: &'a [Pattern<'a>],
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Pattern<'a> {
    Any,
    Bind(LocalId),
    /// A number, a boolean or a member of a plain enum.
    Word(&'a U256),
    Variant {
        tag: u8,
        fields: &'a [Pattern<'a>],
    },
}

impl Pattern<'_> {
    pub fn locals(&self) -> Vec<LocalId> {
        match *self {
            Pattern::Bind(id) => vec![id],
            Pattern::Variant { fields, .. } => fields.iter().flat_map(Pattern::locals).collect(),
            Pattern::Any | Pattern::Word(_) => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TryClause<'a> {
    pub kind: ClauseKind,
    pub locals: &'a [LocalId],
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Success,
    Error,
    Panic,
    /// `catch (bytes memory data)` or a bare `catch`.
    Any,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub ty: Ty<'a>,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A known value of a value type, as on the stack: sign-extended, `bytesN` left-aligned.
    /// Literals, enum members, selectors, `type(T).max` and `interfaceId` all end here.
    Word(&'a U256),
    /// A string literal, or `type(C).name` under a conversion. Its type is `StringLiteral`.
    Literal(&'a [u8]),
    Local(LocalId),
    Variable(VariableId),
    /// An opcode without operands: `this`, `msg.sender`, `block.number`, `gasleft()` and the like.
    Environment(Opcode),
    /// `msg.data`.
    Calldata,
    /// `msg.sig`.
    Selector,
    /// The address of a library.
    Library(ContractId),
    CreationCode(ContractId),
    RuntimeCode(ContractId),
    /// An internal function as a value.
    InternalFunction(FunctionRef),
    /// `address.f` as a value, or a public or external function of the library at `address`.
    ExternalFunction {
        address: &'a Expr<'a>,
        selector: u32,
    },
    /// Something without a value at run time, such as a type or a built-in that is not called.
    /// The operands still run.
    ZeroSized(&'a [Expr<'a>]),
    /// Runs `first` and drops its value: the `g()` of `g().f.selector`.
    Then {
        first: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },

    /// To this expression's type, component by component for tuples. Also `wrap` and `unwrap`.
    Convert(&'a Expr<'a>),
    /// Never of one component. `None` is a gap on the left of an assignment.
    Tuple(&'a [Option<&'a Expr<'a>>]),
    Array(&'a [Expr<'a>]),
    Struct(Arguments<'a>),
    /// `new T[](length)`, `new bytes(length)` or `new string(length)`.
    NewArray(&'a Expr<'a>),

    Field {
        object: &'a Expr<'a>,
        index: u32,
    },
    /// Of an array, slice, `bytes`, `bytesN` or mapping.
    Index {
        base: &'a Expr<'a>,
        index: &'a Expr<'a>,
    },
    Slice {
        base: &'a Expr<'a>,
        start: Option<&'a Expr<'a>>,
        end: Option<&'a Expr<'a>>,
    },
    Property {
        object: &'a Expr<'a>,
        property: Property,
    },

    Unary {
        op: UnaryOp,
        operand: &'a Expr<'a>,
    },
    /// Both operands have one type, except in shifts and powers. Whether arithmetic is checked
    /// depends on the enclosing block; in a constant's value, on the block that reads it.
    Binary {
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Conditional {
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
    },
    Assign {
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    CompoundAssign {
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `++` (`op` is `Add`) or `--`.
    Step {
        op: BinaryOp,
        postfix: bool,
        target: &'a Expr<'a>,
    },
    Delete(&'a Expr<'a>),

    Call {
        callee: &'a Callee<'a>,
        arguments: Arguments<'a>,
    },

    /// A value of a data enum.
    Variant {
        tag: u8,
        fields: Arguments<'a>,
    },
    /// `body`, in which `temporary` stands for the value.
    Let {
        temporary: TemporaryId,
        value: &'a Expr<'a>,
        body: &'a Expr<'a>,
    },
    /// Assigns `value`, in which `temporary` stands for what the target held.
    Update {
        temporary: TemporaryId,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Temporary(TemporaryId),
    /// Data that the compiler has computed, as it lies in code. `length` is that of a dynamic array.
    ConstData {
        bytes: &'a [u8],
        length: u32,
    },
    /// Instantiation replaces this and the next.
    Comptime(&'a Expr<'a>),
    Lambda(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Of an array, `bytes` or `bytesN`.
    Length,
    Balance,
    Code,
    CodeHash,
    /// Of an external function value, as is `Selector`.
    Address,
    Selector,
}

#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a> {
    /// In the order of the parameters. The `x` of an attached call `x.f(y)` is the first.
    pub values: &'a [Expr<'a>],
    /// Indices into `values` in the order written, if the arguments are named; otherwise empty.
    pub written_order: &'a [u32],
    /// Whether the first value is the `x` of `x.f(y)`.
    pub has_receiver: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    Internal(FunctionRef),
    /// A user-defined operator.
    Operator(FunctionId),
    /// A function with type parameters, or one of a trait. Instantiation replaces it.
    Generic(FunctionId, &'a [Ty<'a>]),
    /// A value of internal function type.
    Pointer(&'a Expr<'a>),
    /// A value of external function type, or a library's function that is chosen at run time. The type tells which.
    External {
        function: &'a Expr<'a>,
        options: &'a [CallOption<'a>],
    },
    /// A public or external function of another library, reached by `DELEGATECALL`.
    Library {
        function: FunctionId,
        selector: u32,
    },
    Create {
        contract: ContractId,
        options: &'a [CallOption<'a>],
    },
    /// `address.call(data)`; `opcode` is `Call`, `StaticCall` or `DelegateCall`.
    LowLevel {
        opcode: Opcode,
        address: &'a Expr<'a>,
        options: &'a [CallOption<'a>],
    },
    /// `require(condition, E(..))`. The call's arguments are those of the error.
    RequireWithError {
        condition: &'a Expr<'a>,
        error: ErrorId,
    },
    /// A built-in member takes its object as a receiver.
    Builtin(Builtin),
}

#[derive(Clone, Copy, Debug)]
pub struct CallOption<'a> {
    pub kind: OptionKind,
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OptionKind {
    Gas,
    Value,
    Salt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Assert,
    Require,
    Revert,
    Keccak256,
    Sha256,
    Ripemd160,
    Ecrecover,
    Erc7201,
    AddMod,
    MulMod,
    BlockHash,
    BlobHash,
    SelfDestruct,
    Send,
    Transfer,
    Push,
    Pop,
    /// `bytes.concat` and `string.concat`.
    Concat,
    Encode,
    EncodePacked,
    /// Also `abi.encodeCall`, with its selector and arguments spelled out.
    EncodeWithSelector,
    EncodeWithSignature,
    /// Takes the data alone; the call's type says what to decode.
    Decode,
    /// An operator that a trait gives a type parameter. It is always checked.
    Operate(BinaryOp),
}

impl<'a> Arguments<'a> {
    /// In the order of the parameters, and without a receiver.
    pub fn plain(values: &'a [Expr<'a>]) -> Self {
        Arguments {
            values,
            written_order: &[],
            has_receiver: false,
        }
    }

    /// The values in the order in which they are written.
    pub fn as_written(self) -> impl Iterator<Item = &'a Expr<'a>> {
        let index_at = move |place| {
            self.written_order
                .get(place)
                .map_or(place, |&index| index as usize)
        };
        (0..self.values.len()).map(move |place| &self.values[index_at(place)])
    }
}

impl<'a> Expr<'a> {
    /// Calls `visit` with each expression directly within this one, from left to right.
    pub fn each_operand(&self, visit: &mut impl FnMut(&'a Expr<'a>)) {
        use ExprKind::*;
        match self.kind {
            Word(_)
            | Literal(_)
            | Local(_)
            | Variable(_)
            | Environment(_)
            | Calldata
            | Selector
            | Library(_)
            | CreationCode(_)
            | RuntimeCode(_)
            | InternalFunction(_)
            | Temporary(_)
            | ConstData { .. }
            | Lambda(_) => {}
            ExternalFunction { address: only, .. }
            | Convert(only)
            | Comptime(only)
            | NewArray(only)
            | Field { object: only, .. }
            | Property { object: only, .. }
            | Unary { operand: only, .. }
            | Step { target: only, .. }
            | Delete(only) => visit(only),
            Then {
                first,
                value: second,
            }
            | Let {
                value: first,
                body: second,
                ..
            }
            | Update {
                target: first,
                value: second,
                ..
            }
            | Index {
                base: first,
                index: second,
            }
            | Binary {
                left: first,
                right: second,
                ..
            }
            | Assign {
                target: first,
                value: second,
            }
            | CompoundAssign {
                target: first,
                value: second,
                ..
            } => [first, second].into_iter().for_each(visit),
            ZeroSized(all) | Array(all) => all.iter().for_each(visit),
            Struct(fields) | Variant { fields, .. } => fields.as_written().for_each(visit),
            Tuple(components) => components.iter().copied().flatten().for_each(visit),
            Slice { base, start, end } => [Some(base), start, end]
                .into_iter()
                .flatten()
                .for_each(visit),
            Conditional {
                condition,
                then,
                otherwise,
            } => [condition, then, otherwise].into_iter().for_each(visit),
            Call { callee, arguments } => {
                let (first, options): (_, &[CallOption]) = match *callee {
                    Callee::Pointer(first)
                    | Callee::RequireWithError {
                        condition: first, ..
                    } => (Some(first), &[]),
                    Callee::External {
                        function: first,
                        options,
                    }
                    | Callee::LowLevel {
                        address: first,
                        options,
                        ..
                    } => (Some(first), options),
                    Callee::Create { options, .. } => (None, options),
                    _ => (None, &[]),
                };
                first
                    .into_iter()
                    .chain(options.iter().map(|option| option.value))
                    .chain(arguments.as_written())
                    .for_each(visit);
            }
        }
    }
}

impl FunctionRef {
    /// The function that the source names, whatever overrides it.
    pub fn declared(self) -> FunctionId {
        let (FunctionRef::Static(id)
        | FunctionRef::Virtual(id)
        | FunctionRef::Super { function: id, .. }) = self;
        id
    }
}
