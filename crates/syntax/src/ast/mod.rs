//! The Solidity syntax tree.
//!
//! The tree lives in an arena, so every node is `Copy` and refers to its children by reference. It
//! has one node for each node of solc's AST, with the same id and source range. The nodes that only
//! the `next` language has are in the submodule `next`.

mod keywords;
mod next;
mod operators;

use ferrosol_source::Span;
pub use keywords::*;
pub use next::*;
pub use operators::*;

pub use crate::ident::Ident;
use crate::yul;

/// The number of a node within its file, counted from one in the order in which solc's parser
/// completes nodes.
///
/// solc's id for the node is this number plus the number of nodes in the files that it parses
/// earlier. Ids never reach the bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// A dotted name such as `a.b.c` that refers to a declaration from outside an expression.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The names between the dots. There is at least one.
    pub segments: &'a [Ident<'a>],
}

/// A NatSpec comment without its comment marks.
#[derive(Clone, Copy, Debug)]
pub struct Doc<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The text, with its tags still unparsed. See [`crate::natspec`].
    pub text: &'a str,
}

/// The root of the tree of one file.
#[derive(Clone, Copy, Debug)]
pub struct SourceUnit<'a> {
    /// The highest id in the file.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The expression after `SPDX-License-Identifier:`, if the file has one.
    pub license: Option<&'a str>,
    /// The directives and declarations, in source order.
    pub items: &'a [Item<'a>],
    /// Whether it has `pragma experimental next`.
    pub is_next: bool,
    /// Every lambda in the file, in the order in which they end.
    pub lambdas: &'a [&'a Function<'a>],
    /// Each `address view` and `address pure`, which the tree holds as a plain `address`. They are
    /// type errors, so they do not keep the file from being analyzed.
    pub invalid_address_types: &'a [Span],
}

/// Something declared in a file or in a contract.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    /// `pragma ..;`
    Pragma(&'a Pragma<'a>),
    /// `import ..;`
    Import(&'a Import<'a>),
    /// `using .. for ..;`
    Using(&'a Using<'a>),
    /// A contract, an interface or a library.
    Contract(&'a Contract<'a>),
    /// A function of any kind, or a modifier.
    Function(&'a Function<'a>),
    /// A state variable or a constant.
    Variable(&'a Variable<'a>),
    /// `struct S { .. }`
    Struct(&'a Struct<'a>),
    /// `enum E { .. }`
    Enum(&'a Enum<'a>),
    /// `type T is ..;`
    ValueType(&'a ValueType<'a>),
    /// `event E(..);`
    Event(&'a Event<'a>),
    /// `error E(..);`
    Error(&'a Error<'a>),
    /// `trait T<X> { .. }` (`next` only).
    Trait(&'a Trait<'a>),
    /// `impl T<X> { .. }` (`next` only).
    Impl(&'a Impl<'a>),
}

/// A `pragma` directive, as a list of tokens.
#[derive(Clone, Copy, Debug)]
pub struct Pragma<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// Whether the first token is a name, and not a keyword, literal or operator.
    pub is_named: bool,
    /// The tokens after `pragma`, strings without their quotes.
    pub tokens: &'a [&'a str],
}

/// An `import` directive.
#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The path as it is written, before remappings apply.
    pub path: &'a str,
    /// Whether it names a module of the standard library, as in `std.vec`, and no file.
    pub is_standard: bool,
    /// Which names the directive brings into scope.
    pub kind: ImportKind<'a>,
}

/// The three forms of `import`.
#[derive(Clone, Copy, Debug)]
pub enum ImportKind<'a> {
    /// `import "f";`
    All,
    /// `import "f" as m;` or `import * as m from "f";`
    Module(Ident<'a>),
    /// `import {a, b as c} from "f";`
    Symbols(&'a [ImportedSymbol<'a>]),
}

/// One entry of `import {a, b as c}`.
#[derive(Clone, Copy, Debug)]
pub struct ImportedSymbol<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The name in the imported file.
    pub name: Ident<'a>,
    /// The name after `as`, which the importing file uses instead.
    pub alias: Option<Ident<'a>>,
}

/// A `using .. for ..` directive.
#[derive(Clone, Copy, Debug)]
pub struct Using<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The functions that become members of the target type.
    pub attached: AttachedFunctions<'a>,
    /// The type after `for`, or `None` for `*`.
    pub target: Option<&'a TypeName<'a>>,
    /// Whether the directive holds in every file.
    pub is_global: bool,
}

/// What stands between `using` and `for`.
#[derive(Clone, Copy, Debug)]
pub enum AttachedFunctions<'a> {
    /// All functions of a library.
    Library(Path<'a>),
    /// Functions, each with the operator that it defines, as written.
    Functions(&'a [(Path<'a>, Option<&'a str>)]),
}

/// A contract, an interface or a library.
#[derive(Clone, Copy, Debug)]
pub struct Contract<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// Which of the three it is.
    pub kind: ContractKind,
    /// Whether it is declared `abstract`.
    pub is_abstract: bool,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The list after `is`, from the most basic contract to the most derived.
    pub bases: &'a [Invocation<'a>],
    /// The `layout at` specifier, if there is one.
    pub layout: Option<LayoutSpecifier<'a>>,
    /// The members, in source order.
    pub items: &'a [Item<'a>],
}

/// A base in an inheritance list, or a modifier or base constructor in a function's header.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The name of the base or modifier.
    pub path: Path<'a>,
    /// The arguments, or `None` if there are no parentheses.
    pub arguments: Option<&'a [Expr<'a>]>,
}

/// `layout at base_slot`
#[derive(Clone, Copy, Debug)]
pub struct LayoutSpecifier<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The slot of the first state variable.
    pub base_slot: &'a Expr<'a>,
}

/// A function of any [kind](FunctionKind), a modifier or a lambda.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The keyword that declares it.
    pub kind: FunctionKind,
    /// `None` for a constructor, a fallback or receive function, and a lambda.
    pub name: Option<Ident<'a>>,
    /// The list in parentheses, which may be empty.
    pub parameters: ParameterList<'a>,
    /// The list after `returns`. Without that keyword it is an empty list.
    pub returns: ParameterList<'a>,
    /// The visibility, if one is written.
    pub visibility: Option<Visibility>,
    /// The state mutability. It is `NonPayable` if none is written.
    pub mutability: Mutability,
    /// Whether it is declared `virtual`.
    pub is_virtual: bool,
    /// The `override` specifier, if there is one.
    pub overrides: Option<Override<'a>>,
    /// The modifiers and base constructor calls in the header, in source order.
    pub modifiers: &'a [Invocation<'a>],
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// Whether it is declared `suffix`, so that it can follow a literal (`next` only).
    pub is_suffix: bool,
    /// `None` if the declaration ends in a semicolon.
    pub body: Option<Block<'a>>,
}

/// A list of parameters or return variables.
#[derive(Clone, Copy, Debug)]
pub struct ParameterList<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The entries, whose names are optional.
    pub variables: &'a [Variable<'a>],
}

/// `override` or `override(A, B)`.
#[derive(Clone, Copy, Debug)]
pub struct Override<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The contracts in parentheses.
    pub bases: &'a [Path<'a>],
}

/// A state variable, constant, field, parameter or local variable.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The declared type.
    pub ty: &'a TypeName<'a>,
    /// `None` for a parameter or payload field without a name.
    pub name: Option<Ident<'a>>,
    /// The data location, if one is written.
    pub location: Option<LocationKeyword>,
    /// The visibility, if one is written.
    pub visibility: Option<Visibility>,
    /// Whether it is `constant`, `immutable` or neither.
    pub mutability: VariableMutability,
    /// The `override` specifier, if there is one.
    pub overrides: Option<Override<'a>>,
    /// Whether it is an event parameter that becomes a topic.
    pub is_indexed: bool,
    /// Whether it is a parameter whose argument must be known at compile time (`next` only).
    pub is_comptime: bool,
    /// The initializer of a state variable or constant. That of a local variable is in its
    /// statement.
    pub value: Option<&'a Expr<'a>>,
}

/// The declaration of a struct type.
#[derive(Clone, Copy, Debug)]
pub struct Struct<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// The fields, in source order.
    pub fields: &'a [Variable<'a>],
}

/// The declaration of an enum type.
#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// Whether it is declared `linear` (`next` only).
    pub is_linear: bool,
    /// The members, in the order of their values.
    pub variants: &'a [Variant<'a>],
}

/// A member of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Variant<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The payload. Empty in classic Solidity.
    pub fields: &'a [Variable<'a>],
}

/// `type Name is Underlying;`
#[derive(Clone, Copy, Debug)]
pub struct ValueType<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The type parameters and their bounds. Empty in classic Solidity.
    pub generics: Generics<'a>,
    /// Whether it is declared `linear` (`next` only).
    pub is_linear: bool,
    /// The type after `is`.
    pub underlying: &'a TypeName<'a>,
}

/// The declaration of an event.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The list in parentheses, which may be empty.
    pub parameters: ParameterList<'a>,
    /// Whether its logs leave out the topic that identifies the event.
    pub is_anonymous: bool,
}

/// The declaration of a custom error.
#[derive(Clone, Copy, Debug)]
pub struct Error<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The NatSpec comment before the declaration.
    pub doc: Option<Doc<'a>>,
    /// The name that is declared.
    pub name: Ident<'a>,
    /// The list in parentheses, which may be empty.
    pub parameters: ParameterList<'a>,
}

/// A type as it is written.
#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The form of the node, with its children.
    pub kind: TypeNameKind<'a>,
}

/// The forms of a [`TypeName`].
#[derive(Clone, Copy, Debug)]
pub enum TypeNameKind<'a> {
    /// A type that is a keyword.
    Elementary(Elementary),
    /// A user-defined type, by its name.
    Named(Path<'a>),
    /// `T[]` or `T[n]`.
    Array {
        /// The type before the brackets.
        element: &'a TypeName<'a>,
        /// `None` for a dynamic array.
        length: Option<&'a Expr<'a>>,
    },
    /// `mapping(K => V)`
    Mapping(&'a MappingTypeName<'a>),
    /// `function (..) returns (..)`
    Function(&'a FunctionTypeName<'a>),
    /// `Name<..>` (`next` only).
    Instance {
        /// The name of the generic declaration.
        generic: &'a Path<'a>,
        /// The types between the angle brackets.
        arguments: &'a [TypeName<'a>],
    },
    /// A type followed by a data location, as an array element, a mapped value, a field or a type
    /// argument (`next` only).
    Located {
        /// The type before the location.
        ty: &'a TypeName<'a>,
        /// Where its data is kept.
        location: LocationKeyword,
    },
    /// The unwritten type of a name in a pattern, which is the type of what the name matches.
    Implied,
}

/// `mapping(key key_name => value value_name)`
#[derive(Clone, Copy, Debug)]
pub struct MappingTypeName<'a> {
    /// An elementary or user-defined type.
    pub key: TypeName<'a>,
    /// The optional name, which the getter gives to its parameter.
    pub key_name: Option<Ident<'a>>,
    /// The type after `=>`.
    pub value: TypeName<'a>,
    /// The optional name, which the getter gives to its result.
    pub value_name: Option<Ident<'a>>,
}

/// The type of a function pointer.
#[derive(Clone, Copy, Debug)]
pub struct FunctionTypeName<'a> {
    /// The list in parentheses, which may be empty.
    pub parameters: ParameterList<'a>,
    /// The list after `returns`. Without that keyword it is an empty list.
    pub returns: ParameterList<'a>,
    /// The visibility, if one is written.
    pub visibility: Option<Visibility>,
    /// The state mutability. It is `NonPayable` if none is written.
    pub mutability: Mutability,
}

/// Statements in braces, with a scope of their own.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// Whether arithmetic within the block wraps around.
    pub is_unchecked: bool,
    /// The statements between the braces, in order.
    pub statements: &'a [Stmt<'a>],
}

/// A statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    /// solc's id for the node. A block statement shares it with its block.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// A NatSpec comment before the statement, which is not a node.
    pub doc: Option<&'a str>,
    /// The form of the node, with its children.
    pub kind: StmtKind<'a>,
}

/// The forms of a [`Stmt`].
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    /// `{ .. }` or `unchecked { .. }`.
    Block(Block<'a>),
    /// A declaration of one local variable, or of a tuple of them.
    Declare {
        /// The variables. `None` is a component that is left out of a tuple.
        variables: &'a [Option<Variable<'a>>],
        /// The initializer, which a tuple always has.
        value: Option<&'a Expr<'a>>,
    },
    /// An expression that is evaluated for its effects.
    Expr(&'a Expr<'a>),
    /// `if (condition) then else otherwise`
    If {
        /// The expression that is tested.
        condition: &'a Expr<'a>,
        /// What runs if the condition holds.
        then: &'a Stmt<'a>,
        /// The statement after `else`.
        otherwise: Option<&'a Stmt<'a>>,
    },
    /// `while (condition) body`
    While {
        /// The expression that is tested.
        condition: &'a Expr<'a>,
        /// The statement that is repeated.
        body: &'a Stmt<'a>,
    },
    /// `do body while (condition);`
    DoWhile {
        /// The statement that is repeated.
        body: &'a Stmt<'a>,
        /// The expression that is tested.
        condition: &'a Expr<'a>,
    },
    /// `for (init; condition; step) body`
    For {
        /// A declaration or an expression statement.
        init: Option<&'a Stmt<'a>>,
        /// `None` if the loop has no test.
        condition: Option<&'a Expr<'a>>,
        /// An expression statement that runs after each iteration.
        step: Option<&'a Stmt<'a>>,
        /// The statement that is repeated.
        body: &'a Stmt<'a>,
    },
    /// `continue;`
    Continue,
    /// `break;`
    Break,
    /// `return;` or `return value;`.
    Return(Option<&'a Expr<'a>>),
    /// `throw;`, which parses but is rejected later.
    Throw,
    /// `emit E(..);`, with the call.
    Emit(&'a Expr<'a>),
    /// `revert E(..);`, with the call.
    Revert(&'a Expr<'a>),
    /// `try call { .. } catch { .. }`
    Try {
        /// The external call or contract creation.
        call: &'a Expr<'a>,
        /// The clause for success, followed by one or more `catch` clauses.
        clauses: &'a [TryClause<'a>],
    },
    /// `assembly { .. }`
    Assembly(&'a Assembly<'a>),
    /// `_;` in a modifier.
    Placeholder,
    /// `match (values) { arms }` (`next` only).
    Match {
        /// The expressions that are matched.
        values: &'a [Expr<'a>],
        /// The cases, in source order.
        arms: &'a [Arm<'a>],
    },
}

/// The success clause or one `catch` clause of a `try` statement.
#[derive(Clone, Copy, Debug)]
pub struct TryClause<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The name after `catch`, such as `Error` or `Panic`.
    pub error_name: Option<Ident<'a>>,
    /// The variables that receive the results or the revert data.
    pub parameters: Option<ParameterList<'a>>,
    /// What runs if the clause is taken.
    pub block: Block<'a>,
}

/// An inline assembly statement.
#[derive(Clone, Copy, Debug)]
pub struct Assembly<'a> {
    /// The strings in parentheses, such as `memory-safe`.
    pub flags: &'a [&'a str],
    /// The Yul code.
    pub block: yul::ast::Block<'a>,
}

/// An expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    /// solc's id for the node.
    pub id: NodeId,
    /// The source range that solc gives the node.
    pub span: Span,
    /// The form of the node, with its children.
    pub kind: ExprKind<'a>,
}

/// The forms of an [`Expr`].
#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A name, `this`, `super`, or the `type` of `type(T)`.
    Ident(&'a str),
    /// `true` or `false`.
    Bool(bool),
    /// A number literal.
    Number {
        /// The number as it is written, underscores included.
        text: &'a str,
        /// The unit after the number, such as `ether`.
        unit: Option<Denomination>,
    },
    /// One or more adjacent string literals.
    String {
        /// The prefix that the literals have.
        kind: StringKind,
        /// Their joined contents, with escapes resolved.
        bytes: &'a [u8],
    },
    /// An elementary type used as an expression. In `payable(x)`, the keyword is the type `address
    /// payable`.
    Type(&'a TypeName<'a>),
    /// Parentheses with any number of components, even one. `None` is a component that is left out.
    Tuple(&'a [Option<&'a Expr<'a>>]),
    /// `[a, b, c]`
    Array(&'a [Expr<'a>]),
    /// A prefix or postfix operator.
    Unary {
        /// The operator, which also tells on which side it stands.
        op: UnaryOp,
        /// What the operator applies to.
        operand: &'a Expr<'a>,
    },
    /// An infix operator other than an assignment.
    Binary {
        /// The operator between the operands.
        op: BinaryOp,
        /// The operand before the operator.
        left: &'a Expr<'a>,
        /// The operand after the operator.
        right: &'a Expr<'a>,
    },
    /// `target = value`, or a compound form such as `target += value`.
    Assign {
        /// The operator of a compound assignment, or `None` for `=`.
        op: Option<BinaryOp>,
        /// The left-hand side.
        target: &'a Expr<'a>,
        /// The right-hand side.
        value: &'a Expr<'a>,
    },
    /// `condition ? then : otherwise`
    Conditional {
        /// The expression that is tested.
        condition: &'a Expr<'a>,
        /// The value if the condition holds.
        then: &'a Expr<'a>,
        /// The value if it does not.
        otherwise: &'a Expr<'a>,
    },
    /// `callee(a, b)` or `callee({x: a, y: b})`. Conversions and struct constructors have this form
    /// too.
    Call {
        /// What is called.
        callee: &'a Expr<'a>,
        /// The arguments, in source order.
        arguments: &'a [Expr<'a>],
        /// The name of each argument. Empty if they are positional.
        names: &'a [Ident<'a>],
    },
    /// `callee{name: value, ..}`
    CallOptions {
        /// What is called.
        callee: &'a Expr<'a>,
        /// The value of each option.
        values: &'a [Expr<'a>],
        /// The name of each option, such as `gas`.
        names: &'a [Ident<'a>],
    },
    /// `new T`, without the arguments of the call that follows.
    New(&'a TypeName<'a>),
    /// `object.member`
    Member {
        /// What stands before the dot.
        object: &'a Expr<'a>,
        /// The name after the dot.
        member: Ident<'a>,
    },
    /// `base[index]`
    Index {
        /// What stands before the brackets.
        base: &'a Expr<'a>,
        /// `None` for empty brackets, as in the type `uint[]`.
        index: Option<&'a Expr<'a>>,
    },
    /// `base[start:end]`
    Slice {
        /// What stands before the brackets.
        base: &'a Expr<'a>,
        /// The first index, if it is written.
        start: Option<&'a Expr<'a>>,
        /// The index after the last, if it is written.
        end: Option<&'a Expr<'a>>,
    },
    /// `name<..>` (`next` only).
    Instance {
        /// The name of the generic declaration.
        generic: &'a Expr<'a>,
        /// The types between the angle brackets.
        arguments: &'a [TypeName<'a>],
    },
    /// A literal with a user-defined suffix, such as `1.5 usd` (`next` only).
    Suffixed {
        /// A number, a boolean or a string.
        literal: &'a Expr<'a>,
        /// The name of the suffix function.
        suffix: &'a Expr<'a>,
    },
    /// `comptime(x)`, which is evaluated at compile time (`next` only).
    Comptime(&'a Expr<'a>),
    /// `lam (..) { .. }`, a function without a name (`next` only).
    Lambda(&'a Function<'a>),
}

impl Item<'_> {
    /// The source range of the whole item.
    pub fn span(&self) -> Span {
        match self {
            Item::Pragma(Pragma { span, .. })
            | Item::Import(Import { span, .. })
            | Item::Using(Using { span, .. })
            | Item::Contract(Contract { span, .. })
            | Item::Function(Function { span, .. })
            | Item::Variable(Variable { span, .. })
            | Item::Struct(Struct { span, .. })
            | Item::Enum(Enum { span, .. })
            | Item::ValueType(ValueType { span, .. })
            | Item::Event(Event { span, .. })
            | Item::Error(Error { span, .. })
            | Item::Trait(Trait { span, .. })
            | Item::Impl(Impl { span, .. }) => *span,
        }
    }
}

impl<'a> Expr<'a> {
    /// Visits the direct subexpressions in source order. Types and lambdas are not entered.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        match self.kind {
            ExprKind::Ident(_)
            | ExprKind::Bool(_)
            | ExprKind::Number { .. }
            | ExprKind::String { .. }
            | ExprKind::Type(_)
            | ExprKind::New(_)
            | ExprKind::Lambda(_) => {}
            ExprKind::Unary { operand, .. }
            | ExprKind::Member {
                object: operand, ..
            }
            | ExprKind::Instance {
                generic: operand, ..
            }
            | ExprKind::Comptime(operand) => visit(operand),
            ExprKind::Binary { left, right, .. }
            | ExprKind::Assign {
                target: left,
                value: right,
                ..
            }
            | ExprKind::Suffixed {
                literal: left,
                suffix: right,
            } => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                visit(condition);
                visit(then);
                visit(otherwise);
            }
            ExprKind::Call {
                callee, arguments, ..
            }
            | ExprKind::CallOptions {
                callee,
                values: arguments,
                ..
            } => {
                visit(callee);
                arguments.iter().for_each(visit);
            }
            ExprKind::Index { base, index } => {
                visit(base);
                index.into_iter().for_each(visit);
            }
            ExprKind::Slice { base, start, end } => {
                visit(base);
                start.into_iter().chain(end).for_each(visit);
            }
            ExprKind::Tuple(components) => components.iter().flatten().copied().for_each(visit),
            ExprKind::Array(elements) => elements.iter().for_each(visit),
        }
    }
}

impl Enum<'_> {
    /// Whether this is an algebraic data type of the `next` language rather than a plain
    /// enumeration: it is linear, is generic, or has a variant with a payload.
    pub fn has_data(&self) -> bool {
        self.is_linear
            || !self.generics.parameters.is_empty()
            || self
                .variants
                .iter()
                .any(|variant| !variant.fields.is_empty())
    }
}

impl<'a> Variable<'a> {
    /// A variable that has nothing but a type.
    pub fn unnamed(id: NodeId, ty: &'a TypeName<'a>) -> Variable<'a> {
        Variable {
            id,
            span: ty.span,
            doc: None,
            ty,
            name: None,
            location: None,
            visibility: None,
            mutability: VariableMutability::Mutable,
            overrides: None,
            is_indexed: false,
            is_comptime: false,
            value: None,
        }
    }

    /// The name, or the empty string if the variable has none.
    pub fn name_text(&self) -> &'a str {
        self.name.map_or("", |name| name.text)
    }
}

impl<'a> TypeName<'a> {
    /// The names of the parameters and of the result of the getter for a public variable of this
    /// type. A name that is not written is empty.
    pub fn getter_names(&self) -> (Vec<&'a str>, &'a str) {
        let text = |name: Option<Ident<'a>>| name.map_or("", |name| name.text);
        let mut parameters = Vec::new();
        let mut result = "";
        let mut layer = self;
        loop {
            match layer.kind {
                TypeNameKind::Mapping(mapping) => {
                    parameters.push(text(mapping.key_name));
                    result = text(mapping.value_name);
                    layer = &mapping.value;
                }
                TypeNameKind::Array { element, .. } => {
                    parameters.push("");
                    layer = element;
                }
                TypeNameKind::Located { ty, .. } => layer = ty,
                _ => return (parameters, result),
            }
        }
    }
}
