//! The Solidity syntax tree. It lives in an arena, and has one node for each node of solc's AST.

mod next;

use ferrosol_source::Span;
pub use next::*;

use crate::yul;

/// solc's id of a node, less the number of nodes in the files that it parses earlier: a count from
/// one in the order in which solc's parser completes nodes. Ids never reach the bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// `a.b.c` where a declaration is named outside an expression.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    pub id: NodeId,
    pub span: Span,
    pub segments: &'a [Ident<'a>],
}

/// A NatSpec comment without its comment marks.
#[derive(Clone, Copy, Debug)]
pub struct Doc<'a> {
    pub id: NodeId,
    pub span: Span,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceUnit<'a> {
    /// The highest id in the file.
    pub id: NodeId,
    pub span: Span,
    pub license: Option<&'a str>,
    pub items: &'a [Item<'a>],
    /// Whether it has `pragma experimental next`.
    pub is_next: bool,
    pub lambdas: &'a [&'a Function<'a>],
}

/// Something declared in a file or in a contract.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Pragma(&'a Pragma<'a>),
    Import(&'a Import<'a>),
    Using(&'a Using<'a>),
    Contract(&'a Contract<'a>),
    Function(&'a Function<'a>),
    Variable(&'a Variable<'a>),
    Struct(&'a Struct<'a>),
    Enum(&'a Enum<'a>),
    ValueType(&'a ValueType<'a>),
    Event(&'a Event<'a>),
    Error(&'a Error<'a>),
    Trait(&'a Trait<'a>),
    Impl(&'a Impl<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Pragma<'a> {
    pub id: NodeId,
    pub span: Span,
    /// Whether the first token is a name, and not a keyword, literal or operator.
    pub is_named: bool,
    /// The tokens after `pragma`, strings without their quotes.
    pub tokens: &'a [&'a str],
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub id: NodeId,
    pub span: Span,
    pub path: &'a str,
    /// Whether it names a module of the standard library, as in `std.vec`, and no file.
    pub is_standard: bool,
    pub kind: ImportKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ImportKind<'a> {
    /// `import "f";`
    All,
    /// `import "f" as m;` or `import * as m from "f";`
    Module(Ident<'a>),
    /// `import {a, b as c} from "f";`
    Symbols(&'a [ImportedSymbol<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct ImportedSymbol<'a> {
    pub id: NodeId,
    pub name: Ident<'a>,
    pub alias: Option<Ident<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Using<'a> {
    pub id: NodeId,
    pub span: Span,
    pub attached: Attached<'a>,
    /// `None` for `*`.
    pub target: Option<&'a TypeName<'a>>,
    pub global: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Attached<'a> {
    Library(Path<'a>),
    /// Functions, each with the operator that it defines, as written.
    Functions(&'a [(Path<'a>, Option<&'a str>)]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractKind {
    Contract,
    Interface,
    Library,
}

#[derive(Clone, Copy, Debug)]
pub struct Contract<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub kind: ContractKind,
    pub is_abstract: bool,
    pub name: Ident<'a>,
    pub bases: &'a [Invocation<'a>],
    pub layout: Option<LayoutSpecifier<'a>>,
    pub items: &'a [Item<'a>],
}

/// A base in an inheritance list, or a modifier or base constructor in a function's header.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    pub id: NodeId,
    pub span: Span,
    pub path: Path<'a>,
    /// `None` without parentheses.
    pub arguments: Option<&'a [Expr<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct LayoutSpecifier<'a> {
    pub id: NodeId,
    pub span: Span,
    pub base_slot: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Function,
    Constructor,
    Fallback,
    Receive,
    Modifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Visibility {
    Private,
    Internal,
    Public,
    External,
}

/// Ordered from the most restrictive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mutability {
    Pure,
    View,
    NonPayable,
    Payable,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub kind: FunctionKind,
    pub name: Option<Ident<'a>>,
    pub parameters: ParameterList<'a>,
    pub returns: ParameterList<'a>,
    pub visibility: Option<Visibility>,
    pub mutability: Mutability,
    pub is_virtual: bool,
    pub overrides: Option<Override<'a>>,
    pub modifiers: &'a [Invocation<'a>],
    pub generics: Generics<'a>,
    pub is_suffix: bool,
    pub body: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct ParameterList<'a> {
    pub id: NodeId,
    pub span: Span,
    pub variables: &'a [Variable<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Override<'a> {
    pub id: NodeId,
    pub span: Span,
    pub bases: &'a [Path<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataLocation {
    Storage,
    Transient,
    Memory,
    Calldata,
    Code,
    Slice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableMutability {
    Mutable,
    Immutable,
    Constant,
}

/// A state variable, constant, field, parameter or local variable.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub ty: &'a TypeName<'a>,
    pub name: Option<Ident<'a>>,
    pub location: Option<DataLocation>,
    pub visibility: Option<Visibility>,
    pub mutability: VariableMutability,
    pub overrides: Option<Override<'a>>,
    pub indexed: bool,
    pub is_comptime: bool,
    /// Of a state variable or constant; a local's is in its statement.
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Struct<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub generics: Generics<'a>,
    pub fields: &'a [Variable<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub generics: Generics<'a>,
    pub is_linear: bool,
    pub variants: &'a [Variant<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Variant<'a> {
    pub id: NodeId,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub fields: &'a [Variable<'a>],
}

/// `type Name is Underlying;`
#[derive(Clone, Copy, Debug)]
pub struct ValueType<'a> {
    pub id: NodeId,
    pub span: Span,
    pub name: Ident<'a>,
    pub generics: Generics<'a>,
    pub is_linear: bool,
    pub underlying: &'a TypeName<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub parameters: ParameterList<'a>,
    pub anonymous: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Error<'a> {
    pub id: NodeId,
    pub span: Span,
    pub doc: Option<Doc<'a>>,
    pub name: Ident<'a>,
    pub parameters: ParameterList<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    pub id: NodeId,
    pub span: Span,
    pub kind: TypeNameKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeNameKind<'a> {
    Elementary(Elementary),
    Named(Path<'a>),
    Array {
        element: &'a TypeName<'a>,
        length: Option<&'a Expr<'a>>,
    },
    Mapping(&'a MappingTypeName<'a>),
    Function(&'a FunctionTypeName<'a>),
    /// `Name<..>`
    Instance {
        generic: &'a Path<'a>,
        arguments: &'a [TypeName<'a>],
    },
    /// An element, a mapped value, a payload or a type argument that names its location.
    Located {
        ty: &'a TypeName<'a>,
        location: DataLocation,
    },
    /// Of a name in a pattern, which has the type of what it matches.
    Implied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elementary {
    Bool,
    Address {
        payable: bool,
    },
    Int {
        signed: bool,
        bits: u16,
    },
    Fixed {
        signed: bool,
        bits: u16,
        decimals: u8,
    },
    FixedBytes(u8),
    Bytes,
    String,
}

#[derive(Clone, Copy, Debug)]
pub struct MappingTypeName<'a> {
    pub key: TypeName<'a>,
    pub key_name: Option<Ident<'a>>,
    pub value: TypeName<'a>,
    pub value_name: Option<Ident<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionTypeName<'a> {
    pub parameters: ParameterList<'a>,
    pub returns: ParameterList<'a>,
    pub visibility: Option<Visibility>,
    pub mutability: Mutability,
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub id: NodeId,
    pub span: Span,
    pub unchecked: bool,
    pub statements: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    /// A block statement and its block are one node.
    pub id: NodeId,
    pub span: Span,
    /// A NatSpec comment before the statement, which is not a node.
    pub doc: Option<&'a str>,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Block(Block<'a>),
    /// `None` is a component left out of a tuple.
    Declare {
        variables: &'a [Option<Variable<'a>>],
        value: Option<&'a Expr<'a>>,
    },
    Expr(&'a Expr<'a>),
    If {
        condition: &'a Expr<'a>,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
    },
    While {
        condition: &'a Expr<'a>,
        body: &'a Stmt<'a>,
    },
    DoWhile {
        body: &'a Stmt<'a>,
        condition: &'a Expr<'a>,
    },
    /// `step` is an expression statement.
    For {
        init: Option<&'a Stmt<'a>>,
        condition: Option<&'a Expr<'a>>,
        step: Option<&'a Stmt<'a>>,
        body: &'a Stmt<'a>,
    },
    Continue,
    Break,
    Return(Option<&'a Expr<'a>>),
    Throw,
    /// Holds a call.
    Emit(&'a Expr<'a>),
    /// Holds a call.
    Revert(&'a Expr<'a>),
    /// The first clause is the one for success.
    Try {
        call: &'a Expr<'a>,
        clauses: &'a [TryClause<'a>],
    },
    Assembly(&'a Assembly<'a>),
    /// `_;` in a modifier.
    Placeholder,
    Match {
        values: &'a [Expr<'a>],
        arms: &'a [Arm<'a>],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct TryClause<'a> {
    pub id: NodeId,
    pub span: Span,
    pub error_name: Option<Ident<'a>>,
    pub parameters: Option<ParameterList<'a>>,
    pub block: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Assembly<'a> {
    /// The strings in parentheses, such as `memory-safe`.
    pub flags: &'a [&'a str],
    pub block: yul::ast::Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A name, `this`, `super`, or the `type` of `type(T)`.
    Ident(&'a str),
    Bool(bool),
    /// The text as written, underscores included.
    Number {
        text: &'a str,
        unit: Option<Denomination>,
    },
    /// Adjacent literals joined, and escapes resolved.
    String {
        kind: StringKind,
        bytes: &'a [u8],
    },
    /// An elementary type used as an expression. The `payable` of `payable(x)` is `address payable`.
    Type(&'a TypeName<'a>),
    /// Parentheses with any number of components, one included.
    Tuple(&'a [Option<&'a Expr<'a>>]),
    Array(&'a [Expr<'a>]),
    Unary {
        op: UnaryOp,
        operand: &'a Expr<'a>,
    },
    Binary {
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Assign {
        op: Option<BinaryOp>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Conditional {
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
    },
    /// `names` is empty, or names each argument.
    Call {
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        names: &'a [Ident<'a>],
    },
    CallOptions {
        callee: &'a Expr<'a>,
        values: &'a [Expr<'a>],
        names: &'a [Ident<'a>],
    },
    New(&'a TypeName<'a>),
    Member {
        object: &'a Expr<'a>,
        member: Ident<'a>,
    },
    Index {
        base: &'a Expr<'a>,
        index: Option<&'a Expr<'a>>,
    },
    Slice {
        base: &'a Expr<'a>,
        start: Option<&'a Expr<'a>>,
        end: Option<&'a Expr<'a>>,
    },
    /// `name<..>`
    Instance {
        generic: &'a Expr<'a>,
        arguments: &'a [TypeName<'a>],
    },
    /// `1.5 usd`
    Suffixed {
        literal: &'a Expr<'a>,
        suffix: &'a Expr<'a>,
    },
    Comptime(&'a Expr<'a>),
    Lambda(&'a Function<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringKind {
    Plain,
    Unicode,
    Hex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denomination {
    Wei,
    Gwei,
    Ether,
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Years,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Not,
    BitNot,
    Delete,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Shl,
    Shr,
    /// `>>>`, which parses but applies to no type.
    UnsignedShr,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Item<'_> {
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

impl DataLocation {
    pub fn keyword(self) -> &'static str {
        [
            "storage",
            "transient",
            "memory",
            "calldata",
            "code",
            "slice",
        ][self as usize]
    }
}

impl Enum<'_> {
    /// Whether its values are more than small numbers.
    pub fn has_data(&self) -> bool {
        self.is_linear
            || !self.generics.parameters.is_empty()
            || self.variants.iter().any(|it| !it.fields.is_empty())
    }
}

impl<'a> Variable<'a> {
    /// One with nothing but a type.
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
            indexed: false,
            is_comptime: false,
            value: None,
        }
    }

    /// Empty if the variable has no name.
    pub fn name_text(&self) -> &'a str {
        self.name.map_or("", |name| name.text)
    }
}

impl<'a> TypeName<'a> {
    /// For a public variable of this type: the names of its getter's parameters, and that of its result.
    pub fn getter_names(&self) -> (Vec<&'a str>, &'a str) {
        let text = |name: Option<Ident<'a>>| name.map_or("", |name| name.text);
        let mut parameters = Vec::new();
        let mut result = "";
        let mut layer = self;
        loop {
            (layer, result) = match layer.kind {
                TypeNameKind::Mapping(mapping) => {
                    parameters.push(text(mapping.key_name));
                    (&mapping.value, text(mapping.value_name))
                }
                TypeNameKind::Array { element, .. } => {
                    parameters.push("");
                    (element, result)
                }
                TypeNameKind::Located { ty, .. } => (ty, result),
                _ => return (parameters, result),
            };
        }
    }
}
