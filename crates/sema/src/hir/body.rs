//! Typed statements and expressions.
//!
//! Parentheses are gone, overloads are resolved, and number literals are words. An operand always
//! has the type that its context expects, because an [`ExprKind::Convert`] is inserted wherever the
//! language converts.
//!
//! There are two exceptions, which take a reference or a string literal unconverted because they
//! read the data in place: a copy into storage, and a value that is encoded (the arguments of
//! external calls, creations, events, errors, `abi.encode*` and `concat`).

use ferrosol_source::Span;
use ferrosol_syntax::ast::{self, BinaryOp};
use ferrosol_target::{Opcode, U256};
use oxc_index::IndexSlice;

use super::yul;
use crate::ids::{ContractId, ErrorId, EventId, FunctionId, LocalId, TemporaryId, VariableId};
use crate::ty::{Builtin, Ty};

/// A parameter, a result or a local variable.
#[derive(Clone, Copy, Debug)]
pub struct Local<'a> {
    /// The declaration, with the name if there is one.
    pub syntax: &'a ast::Variable<'a>,
    /// The type, including the data location.
    pub ty: Ty<'a>,
    /// Whether anything but its declaration gives it a value.
    pub is_assigned: bool,
}

/// The checked code of a function or a modifier.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// The parameters, then the results, then the declared locals.
    pub locals: &'a IndexSlice<LocalId, [Local<'a>]>,
    /// The modifiers, from the outermost.
    pub modifiers: &'a [ModifierCall<'a>],
    /// The base constructors that a constructor's header gives arguments to.
    pub base_calls: &'a [BaseCall<'a>],
    /// The statements between the braces.
    pub block: Block<'a>,
}

/// The use of a modifier in a function's header.
#[derive(Clone, Copy, Debug)]
pub struct ModifierCall<'a> {
    /// The modifier's name and its arguments.
    pub span: Span,
    /// The modifier, which a derived contract may override.
    pub modifier: FunctionRef,
    /// One value for each parameter.
    pub arguments: &'a [Expr<'a>],
}

/// The arguments for a base constructor, in an inheritance list or a constructor's header.
#[derive(Clone, Copy, Debug)]
pub struct BaseCall<'a> {
    /// The base's name and its arguments.
    pub span: Span,
    /// The contract whose constructor takes the arguments.
    pub base: ContractId,
    /// One value for each parameter.
    pub arguments: &'a [Expr<'a>],
}

/// A function or modifier as the source names it. Which implementation runs may depend on the
/// contract that is being built; see [`Declarations::resolve`](super::Declarations::resolve).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionRef {
    /// Exactly this function, in every contract.
    Static(FunctionId),
    /// The most derived override.
    Virtual(FunctionId),
    /// The next implementation after `from` in the linearization.
    Super {
        /// The function that the name was checked against.
        function: FunctionId,
        /// The contract in which `super` is written.
        from: ContractId,
    },
}

/// A sequence of statements with its own scope.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The source text of the block.
    pub span: Span,
    /// Whether this block itself is marked `unchecked`. Nested blocks do not repeat the flag.
    pub unchecked: bool,
    /// The statements, in order.
    pub statements: &'a [Stmt<'a>],
}

/// A typed statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    /// The source text of the statement.
    pub span: Span,
    /// What the statement does.
    pub kind: StmtKind<'a>,
}

/// The forms of a typed statement.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    /// A nested block.
    Block(Block<'a>),
    /// A declaration of one variable or a tuple of them.
    Declare {
        /// The new variables. `None` skips a component of the value.
        locals: &'a [Option<LocalId>],
        /// The initial value, if one is written.
        value: Option<&'a Expr<'a>>,
    },
    /// An expression whose value is discarded.
    Expr(&'a Expr<'a>),
    /// `if`, with or without `else`.
    If {
        /// A `bool`.
        condition: &'a Expr<'a>,
        /// Runs if the condition is true.
        then: &'a Stmt<'a>,
        /// The `else` branch.
        otherwise: Option<&'a Stmt<'a>>,
    },
    /// `for` and `while`.
    Loop {
        /// Runs once, before the loop.
        init: Option<&'a Stmt<'a>>,
        /// Tested before each iteration. `None` counts as true.
        condition: Option<&'a Expr<'a>>,
        /// Runs after each iteration, and after `continue`.
        step: Option<&'a Expr<'a>>,
        /// The repeated statement.
        body: &'a Stmt<'a>,
    },
    /// `do body while (condition)`.
    DoWhile {
        /// Runs at least once.
        body: &'a Stmt<'a>,
        /// Tested after each iteration.
        condition: &'a Expr<'a>,
    },
    /// Ends the current iteration of the innermost loop.
    Continue,
    /// Leaves the innermost loop.
    Break,
    /// `return`. Several results are one value of tuple type.
    Return(Option<&'a Expr<'a>>),
    /// `emit E(..)`.
    Emit {
        /// The event to log.
        event: EventId,
        /// Its indexed and unindexed values.
        arguments: Arguments<'a>,
    },
    /// `revert E(..)`. The function `revert` is [`Builtin::Revert`].
    Revert {
        /// The custom error to raise.
        error: ErrorId,
        /// The values that are encoded after its selector.
        arguments: Arguments<'a>,
    },
    /// `try` with its `catch` clauses.
    Try {
        /// An external call or a contract creation.
        call: &'a Expr<'a>,
        /// The clause for success, followed by the `catch` clauses.
        clauses: &'a [TryClause<'a>],
    },
    /// A block of inline assembly.
    Assembly(&'a yul::Assembly<'a>),
    /// The `_` of a modifier, which runs the next modifier or the function's body.
    Placeholder,
    /// A `match` statement. It is exhaustive, and no arm is unreachable.
    Match {
        /// The values that are matched.
        values: &'a [Expr<'a>],
        /// The first arm whose patterns match runs.
        arms: &'a [Arm<'a>],
    },
}

/// One arm of a `match`.
#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    /// The source text of the arm.
    pub span: Span,
    /// One pattern for each matched value.
    pub patterns: &'a [Pattern<'a>],
    /// Runs with the variables of the patterns in scope.
    pub block: Block<'a>,
}

/// A pattern in an arm of a `match`.
#[derive(Clone, Copy, Debug)]
pub enum Pattern<'a> {
    /// The wildcard, which matches every value.
    Any,
    /// Matches every value and stores it in a new variable.
    Bind(LocalId),
    /// A number, a boolean or a member of a plain enum.
    Word(&'a U256),
    /// A variant of a data enum.
    Variant {
        /// The index of the variant in its enum.
        tag: u8,
        /// One pattern for each field of the payload.
        fields: &'a [Pattern<'a>],
    },
}

impl Pattern<'_> {
    /// Returns the variables that the pattern binds, from left to right.
    pub fn locals(&self) -> Vec<LocalId> {
        match *self {
            Pattern::Bind(id) => vec![id],
            Pattern::Variant { fields, .. } => fields.iter().flat_map(Pattern::locals).collect(),
            Pattern::Any | Pattern::Word(_) => Vec::new(),
        }
    }
}

/// The success clause or a `catch` clause of a `try` statement.
#[derive(Clone, Copy, Debug)]
pub struct TryClause<'a> {
    /// The outcome that the clause handles.
    pub kind: ClauseKind,
    /// The variables that receive the results or the error data.
    pub locals: &'a [LocalId],
    /// The code that runs for this outcome.
    pub block: Block<'a>,
}

/// The outcome of a call that a [`TryClause`] handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// The call has not reverted.
    Success,
    /// `catch Error(string memory reason)`.
    Error,
    /// `catch Panic(uint code)`.
    Panic,
    /// `catch (bytes memory data)` or a bare `catch`.
    Any,
}

/// A typed expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    /// The source text of the expression.
    pub span: Span,
    /// The type of its value.
    pub ty: Ty<'a>,
    /// How the value is computed.
    pub kind: ExprKind<'a>,
}

/// The forms of a typed expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A constant of a value type, in its stack form: signed integers are sign-extended, and
    /// `bytesN` is left-aligned. Literals, enum members, selectors, `type(T).max` and `interfaceId`
    /// all become this.
    Word(&'a U256),
    /// A string literal, or `type(C).name` under a conversion. Its type is `StringLiteral`.
    Literal(&'a [u8]),
    /// A parameter, a result or a local variable.
    Local(LocalId),
    /// A state variable or a constant.
    Variable(VariableId),
    /// An opcode without operands: `this`, `msg.sender`, `block.number`, `gasleft()` and the like.
    Environment(Opcode),
    /// `msg.data`.
    Calldata,
    /// `msg.sig`.
    Selector,
    /// The address of a library.
    Library(ContractId),
    /// `type(C).creationCode`.
    CreationCode(ContractId),
    /// `type(C).runtimeCode`.
    RuntimeCode(ContractId),
    /// An internal function as a value.
    InternalFunction(FunctionRef),
    /// `address.f` as a value, or a public or external function of the library at `address`.
    ExternalFunction {
        /// The contract or library that has the function.
        address: &'a Expr<'a>,
        /// The four bytes that identify the function.
        selector: u32,
    },
    /// Something without a value at run time, such as a type or a built-in that is not called.
    /// The operands still run.
    ZeroSized(&'a [Expr<'a>]),
    /// Evaluates one expression for its effects and then another, as in `g().f.selector`.
    Sequence {
        /// Its value is discarded.
        first: &'a Expr<'a>,
        /// The value of the whole expression.
        value: &'a Expr<'a>,
    },

    /// Converts to this expression's type, component by component for tuples. `wrap` and `unwrap`
    /// also become this.
    Convert(&'a Expr<'a>),
    /// A tuple, which never has exactly one component. `None` is a gap on the left of an
    /// assignment.
    Tuple(&'a [Option<&'a Expr<'a>>]),
    /// An array literal, `[a, b, c]`.
    Array(&'a [Expr<'a>]),
    /// A call of a struct's constructor, with the fields as arguments.
    Struct(Arguments<'a>),
    /// `new T[](length)`, `new bytes(length)` or `new string(length)`.
    NewArray(&'a Expr<'a>),

    /// `object.field` of a struct.
    Field {
        /// The struct, at any location.
        object: &'a Expr<'a>,
        /// The position of the field in the declaration.
        index: u32,
    },
    /// `base[index]`.
    Index {
        /// An array, a slice, `bytes`, `bytesN` or a mapping.
        base: &'a Expr<'a>,
        /// The position or the key.
        index: &'a Expr<'a>,
    },
    /// `base[start:end]`.
    Slice {
        /// The array that is sliced.
        base: &'a Expr<'a>,
        /// The first index, which defaults to zero.
        start: Option<&'a Expr<'a>>,
        /// The index after the last, which defaults to the length.
        end: Option<&'a Expr<'a>>,
    },
    /// A built-in member that is not a function, such as `array.length`.
    Property {
        /// The value before the dot.
        object: &'a Expr<'a>,
        /// The member after the dot.
        property: Property,
    },

    /// A built-in prefix operator without side effects.
    Unary {
        /// The operator.
        op: UnaryOp,
        /// A value of the same type as the result.
        operand: &'a Expr<'a>,
    },
    /// A built-in binary operator. Whether arithmetic is checked depends on the enclosing block. In
    /// the value of a constant, it depends on the block that reads the constant.
    Binary {
        /// The operator. `&&` and `||` short-circuit.
        op: BinaryOp,
        /// The left operand.
        left: &'a Expr<'a>,
        /// It has the type of `left`, except in shifts and powers.
        right: &'a Expr<'a>,
    },
    /// `condition ? then : otherwise`.
    Conditional {
        /// A `bool`.
        condition: &'a Expr<'a>,
        /// Evaluated only if the condition is true.
        then: &'a Expr<'a>,
        /// Evaluated only if the condition is false.
        otherwise: &'a Expr<'a>,
    },
    /// `target = value`.
    Assign {
        /// An lvalue or a tuple of lvalues.
        target: &'a Expr<'a>,
        /// The value to store.
        value: &'a Expr<'a>,
    },
    /// `target op= value` with a built-in operator.
    CompoundAssign {
        /// The operator, without the `=`.
        op: BinaryOp,
        /// The lvalue that is read and written.
        target: &'a Expr<'a>,
        /// The right operand.
        value: &'a Expr<'a>,
    },
    /// An increment or a decrement.
    IncDec {
        /// `Add` for `++`, and `Sub` for `--`.
        op: BinaryOp,
        /// Whether the result is the old value.
        postfix: bool,
        /// The lvalue that is read and written.
        target: &'a Expr<'a>,
    },
    /// `delete target`, which resets an lvalue to zero.
    Delete(&'a Expr<'a>),

    /// A call of a function or a built-in, or a contract creation.
    Call {
        /// What is called.
        callee: &'a Callee<'a>,
        /// The arguments, including a receiver.
        arguments: Arguments<'a>,
    },

    /// A value of a data enum.
    Variant {
        /// The index of the variant in its enum.
        tag: u8,
        /// The payload.
        fields: Arguments<'a>,
    },
    /// Evaluates `value` once and then `body`, which gives the result.
    Let {
        /// The name by which `body` refers to the value.
        temporary: TemporaryId,
        /// The value that is bound.
        value: &'a Expr<'a>,
        /// The scope of the temporary.
        body: &'a Expr<'a>,
    },
    /// Reads an lvalue and assigns a new value to it, evaluating the lvalue only once.
    Update {
        /// The name by which `value` refers to the old value.
        temporary: TemporaryId,
        /// The lvalue that is read and written.
        target: &'a Expr<'a>,
        /// The new value.
        value: &'a Expr<'a>,
    },
    /// The value that an enclosing `Let` or `Update` has bound.
    Temporary(TemporaryId),
    /// A value of reference type that was computed at compile time.
    ConstData {
        /// The data, in the layout of the `code` location.
        bytes: &'a [u8],
        /// The number of elements, for a dynamic array.
        length: u32,
    },
    /// An expression to evaluate at compile time. Instantiation replaces it by its value.
    Comptime(&'a Expr<'a>),
    /// An anonymous function. Instantiation replaces it by an `InternalFunction`.
    Lambda(FunctionId),
}

/// A prefix operator without side effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`.
    Neg,
    /// `!`.
    Not,
    /// `~`.
    BitNot,
}

/// A built-in member that is read like a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// `.length` of an array, `bytes` or `bytesN`.
    Length,
    /// `.balance` of an address.
    Balance,
    /// `.code` of an address.
    Code,
    /// `.codehash` of an address.
    CodeHash,
    /// `.address` of an external function value.
    Address,
    /// `.selector` of an external function value.
    Selector,
}

/// The arguments of a call, an event, an error or a constructor of a value.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a> {
    /// In the order of the parameters. The `x` of an attached call `x.f(y)` is the first.
    pub values: &'a [Expr<'a>],
    /// Indices into `values` in the order written, if the arguments are named; otherwise empty.
    pub written_order: &'a [u32],
    /// Whether the first value is the `x` of `x.f(y)`.
    pub has_receiver: bool,
}

/// The target of an [`ExprKind::Call`].
#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    /// An internal function that is called by name.
    Internal(FunctionRef),
    /// A user-defined operator.
    Operator(FunctionId),
    /// A generic function or a trait's function, with its type arguments. Instantiation replaces it
    /// by `Internal`.
    Generic(FunctionId, &'a [Ty<'a>]),
    /// A value of internal function type.
    Pointer(&'a Expr<'a>),
    /// A message call through a function value.
    External {
        /// A value of external function type, or a library function that is chosen at run time. Its
        /// type tells which.
        function: &'a Expr<'a>,
        /// The call options, as written.
        options: &'a [CallOption<'a>],
    },
    /// A public or external function of another library, reached by `DELEGATECALL`.
    Library {
        /// The library's function.
        function: FunctionId,
        /// The hash of its signature, which follows the rules for libraries.
        selector: u32,
    },
    /// `new C(..)`.
    Create {
        /// The contract to deploy.
        contract: ContractId,
        /// The call options, as written.
        options: &'a [CallOption<'a>],
    },
    /// `address.call(data)` and its variants.
    LowLevel {
        /// `Call`, `StaticCall` or `DelegateCall`.
        opcode: Opcode,
        /// The account that is called.
        address: &'a Expr<'a>,
        /// The call options, as written.
        options: &'a [CallOption<'a>],
    },
    /// `require(condition, E(..))`. The call's arguments are those of the error.
    RequireWithError {
        /// The call reverts if this is false.
        condition: &'a Expr<'a>,
        /// The custom error to revert with.
        error: ErrorId,
    },
    /// A built-in function. A built-in member, such as `push`, takes its object as the receiver.
    Builtin(Builtin),
}

/// One entry of `f{gas: g, value: v}`.
#[derive(Clone, Copy, Debug)]
pub struct CallOption<'a> {
    /// The name before the colon.
    pub kind: OptionKind,
    /// The expression after the colon.
    pub value: &'a Expr<'a>,
}

/// The name of a call option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OptionKind {
    /// The gas limit of the call.
    Gas,
    /// The wei to send.
    Value,
    /// The salt of a `CREATE2`.
    Salt,
}

impl<'a> Arguments<'a> {
    /// Creates positional arguments without a receiver.
    pub fn positional(values: &'a [Expr<'a>]) -> Self {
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
    /// Calls `visit` with each direct subexpression, from left to right.
    pub fn for_each_operand(&self, visit: &mut impl FnMut(&'a Expr<'a>)) {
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
            | IncDec { target: only, .. }
            | Delete(only) => visit(only),
            Sequence {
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
            } => {
                visit(first);
                visit(second);
            }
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
            } => {
                visit(condition);
                visit(then);
                visit(otherwise);
            }
            Call { callee, arguments } => {
                callee.for_each_operand(visit);
                arguments.as_written().for_each(visit);
            }
        }
    }
}

impl<'a> Callee<'a> {
    /// Calls `visit` with the expression that selects the target, and then with each call option.
    fn for_each_operand(&self, visit: &mut impl FnMut(&'a Expr<'a>)) {
        if let Callee::Pointer(operand)
        | Callee::RequireWithError {
            condition: operand, ..
        }
        | Callee::External {
            function: operand, ..
        }
        | Callee::LowLevel {
            address: operand, ..
        } = *self
        {
            visit(operand);
        }
        if let Callee::External { options, .. }
        | Callee::LowLevel { options, .. }
        | Callee::Create { options, .. } = *self
        {
            for option in options {
                visit(option.value);
            }
        }
    }
}

impl FunctionRef {
    /// Returns the function that the source names, without regard to overrides.
    pub fn declared(self) -> FunctionId {
        let (FunctionRef::Static(id)
        | FunctionRef::Virtual(id)
        | FunctionRef::Super { function: id, .. }) = self;
        id
    }
}
